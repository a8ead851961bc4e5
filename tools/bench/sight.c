// What visibility costs as a room grows at one density. CPU time, on one thread. See
// docs/vision.md.
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/random.h"
#include "world/room.h"

#define SQUARE_METRES_EACH 100
#define VIEW_RADIUS_MM 25000
#define WALK_MM 20000
#define ROUNDS 3
#define TEAM_PLAYERS 10
#define START_MS 1000
#define SQUARE_METRES_EACH_WALL 400

typedef struct trial {
    const char *name;
    vision_settings vision;
    uint32_t agent_seconds; // Played at every size, in each round.
} trial;

static const trial trials[] = {
    {"25 m", {.view_radius = VIEW_RADIUS_MM}, 120000},
    {"25 m and walls", {VIEW_RADIUS_MM, false, true}, 20000},
    {"25 m, team vision and walls", {VIEW_RADIUS_MM, true, true}, 120000},
    {"None", {0}, 120000},
};

typedef struct counts {
    uint64_t moves, messages;
} counts;

typedef struct measure {
    double microseconds, messages; // For an agent in a second.
    bool sleeps;
} measure;

static void count_output(void *context, const room_output *output) {
    counts *seen = context;
    seen->moves += output->kind == OUTPUT_MOVE;
    seen->messages += output->player_count;
}

static double cpu_microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static const map_generation *square_map(double side, const nav_profile *profile, bool has_walls) {
    char *text = memory_format("v 0 0 0\nv 0 0 %f\nv %f 0 %f\nv %f 0 0\nf 1 2 3 4\n", side, side,
                               side, side);
    map_plan plan = {0};
    array_push(&plan.meshes, {0});
    array_push(&plan.parts, {.name = memory_format("square"), .placement.rotation.w = 1});
    random_state random = {2};
    for (uint32_t i = 0; has_walls && i < side * side / SQUARE_METRES_EACH_WALL; i++) {
        nav_shape wall = {.width = 1000, .length = 8000, .direction = {(int32_t)i % 5 - 2, 1}};
        wall.centre.x = (int32_t)random_below(&random, (uint32_t)(side * 1000));
        wall.centre.z = (int32_t)random_below(&random, (uint32_t)(side * 1000));
        array_push(&plan.sight, {wall, true});
    }
    problem why;
    const map_generation *map = NULL;
    if (mesh_read_bytes("square.obj", (const uint8_t *)text, strlen(text), NULL,
                        &plan.meshes.items[0].content, &why))
        map = map_from_plan("square", &plan, profile, 1, (map_options){0}, &why);
    free(text);
    if (!map) {
        fprintf(stderr, "%s\n", why.text);
        exit(1);
    }
    return map;
}

static int32_t near(random_state *random, int32_t centre, int32_t reach, int32_t side) {
    int32_t low = LARGER(0, centre - reach), high = SMALLER(side, centre + reach);
    return low + (int32_t)random_below(random, (uint32_t)(high - low));
}

static optional_vec3 somewhere(random_state *random, vec3 centre, int32_t reach, int32_t side) {
    int32_t x = near(random, centre.x, reach, side);
    return (optional_vec3){true, {x, 0, near(random, centre.z, reach, side)}};
}

static void populate(room *place, uint32_t agents, bool has_teams, int32_t side,
                     random_state *random) {
    for (uint32_t id = 1; id <= agents; id++) {
        spawn_agent_input spawn = {id, id, "", somewhere(random, (vec3){0}, side, side),
                                   .speed = 5000};
        spawn.traits.teams = has_teams ? 1u << id % 2 : 0;
        spawn.owner = !has_teams || id <= TEAM_PLAYERS ? id : 0;
        if (spawn.owner) {
            room_apply(
                place, START_MS,
                &(room_input){INPUT_ADMIT_PLAYER, .admit_player = {id, has_teams ? id % 2 : 0}});
            room_apply(place, START_MS, &(room_input){INPUT_PLAYER_CONNECTED, .player_id = id});
        }
        room_apply(place, START_MS, &(room_input){INPUT_SPAWN_AGENT, .spawn_agent = spawn});
    }
}

// Every agent is sent somewhere once a second, by its player if it has one.
static measure play(uint32_t agents, const trial *rules) {
    vision_settings vision = rules->vision;
    int32_t side = round_to_int(sqrt(agents * SQUARE_METRES_EACH) * 1000);
    agent_profile profile = agent_profile_default();
    counts seen = {0};
    random_state random = {1};
    room_setup setup = {square_map(side / 1000.0, &profile.ground, vision.walls_block_sight),
                        {&profile, 1, movement_settings_default()},
                        vision.view_radius,
                        .team_vision = vision.team_vision,
                        .walls_block_sight = vision.walls_block_sight,
                        .scratch = nav_scratch_new(),
                        .listener = count_output,
                        .context = &seen};
    room *place = room_new(&setup, START_MS);
    populate(place, agents, vision.team_vision, side, &random);
    seen = (counts){0};
    uint64_t now = START_MS;
    double started = cpu_microseconds();
    for (uint32_t click = 0; click < rules->agent_seconds; click++) {
        now = START_MS + (uint64_t)click * 1000 / agents;
        move_intent walk = {click % agents + 1, click + 1, .strategy = STRATEGY_NAV_MOVE};
        vec3 from;
        room_agent_position(place, walk.agent_id, &from);
        walk.target = somewhere(&random, from, WALK_MM, side);
        room_apply(place, now,
                   vision.team_vision && walk.agent_id > TEAM_PLAYERS
                       ? &(room_input){INPUT_MOVE_AGENT, .move_agent.intent = walk}
                       : &(room_input){INPUT_CLIENT_MOVE, walk.agent_id, .move = walk});
    }
    measure result = {.microseconds = (cpu_microseconds() - started) / (double)seen.moves,
                      .messages = (double)seen.messages / (double)seen.moves};
    room_apply(place, now + 60000, &(room_input){.kind = INPUT_ADVANCE});
    result.sleeps = room_next_wake(place) == ROOM_NEVER;
    room_free(place);
    map_release(setup.map);
    nav_scratch_free(setup.scratch);
    return result;
}

// The sizes take turns, and each one's best round counts.
static void print_trial(const trial *each) {
    static const uint32_t sizes[] = {200, 2000};
    measure best[COUNT_OF(sizes)];
    for (size_t i = 0; i < ROUNDS * COUNT_OF(sizes); i++) {
        size_t size = i % COUNT_OF(sizes);
        measure result = play(sizes[size], each);
        if (i == size || result.microseconds < best[size].microseconds)
            best[size] = result;
    }
    for (size_t size = 0; size < COUNT_OF(sizes); size++)
        printf("| %s | %u | %.1f µs | %.2f | %.0f | %s |\n", each->name, sizes[size],
               best[size].microseconds, best[size].microseconds / best[0].microseconds,
               best[size].messages, best[size].sleeps ? "never" : "YES");
}

// An argument picks the rows of that name.
int main(int argc, char **argv) {
    printf("| Sight | Agents | CPU an agent-second | Against 200 agents | Messages an "
           "agent-second | Wakes once all stand |\n|---|---|---|---|---|---|\n");
    for (const trial *each = trials; each < trials + COUNT_OF(trials); each++)
        if (argc < 2 || strcmp(argv[1], each->name) == 0)
            print_trial(each);
    return 0;
}
