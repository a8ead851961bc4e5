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
#define TURNS 40
#define TEAM_PLAYERS 10
#define START_MS 1000
#define SQUARE_METRES_EACH_WALL 400

typedef struct trial {
    const char *name;
    vision_settings vision;
    uint32_t agent_seconds; // Played at every size, in each turn.
} trial;

static const trial trials[] = {
    {"25 m", {.view_radius = VIEW_RADIUS_MM}, 8000},
    {"25 m and walls", {VIEW_RADIUS_MM, false, true}, 1000},
    {"25 m, team vision and walls", {VIEW_RADIUS_MM, true, true}, 8000},
    {"None", {0}, 8000},
};

typedef struct counts {
    uint64_t moves, messages;
} counts;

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

typedef struct arena {
    room_setup setup;
    agent_profile profile;
    room *place;
    uint32_t agents, clicks;
    int32_t side;
    uint64_t now;
    random_state random;
    counts seen;
    double microseconds;
} arena;

static void arena_open(arena *self, uint32_t agents, vision_settings vision) {
    *self = (arena){.profile = agent_profile_default(),
                    .agents = agents,
                    .side = round_to_int(sqrt(agents * SQUARE_METRES_EACH) * 1000),
                    .random = {1}};
    self->setup = (room_setup){
        square_map(self->side / 1000.0, &self->profile.ground, vision.walls_block_sight),
        {&self->profile, 1, movement_settings_default()},
        vision.view_radius,
        .team_vision = vision.team_vision,
        .walls_block_sight = vision.walls_block_sight,
        .scratch = nav_scratch_new(),
        .listener = count_output,
        .context = &self->seen};
    self->place = room_new(&self->setup, START_MS);
    populate(self->place, agents, vision.team_vision, self->side, &self->random);
    self->seen = (counts){0};
}

// Every agent is sent somewhere once a second, by its player if it has one.
static void arena_play(arena *self, uint32_t agent_seconds) {
    double started = cpu_microseconds();
    for (uint32_t end = self->clicks + agent_seconds; self->clicks < end; self->clicks++) {
        self->now = START_MS + (uint64_t)self->clicks * 1000 / self->agents;
        move_intent walk = {self->clicks % self->agents + 1, self->clicks + 1,
                            .strategy = STRATEGY_NAV_MOVE};
        vec3 from;
        room_agent_position(self->place, walk.agent_id, &from);
        walk.target = somewhere(&self->random, from, WALK_MM, self->side);
        room_apply(self->place, self->now,
                   self->setup.team_vision && walk.agent_id > TEAM_PLAYERS
                       ? &(room_input){INPUT_MOVE_AGENT, .move_agent.intent = walk}
                       : &(room_input){INPUT_CLIENT_MOVE, walk.agent_id, .move = walk});
    }
    self->microseconds += cpu_microseconds() - started;
}

// Says whether the room sleeps once all stand.
static bool arena_close(arena *self) {
    room_apply(self->place, self->now + 60000, &(room_input){.kind = INPUT_ADVANCE});
    bool sleeps = room_next_wake(self->place) == ROOM_NEVER;
    room_free(self->place);
    map_release(self->setup.map);
    nav_scratch_free(self->setup.scratch);
    return sleeps;
}

// The sizes take turns, so that whatever else the machine does slows both.
static void print_trial(const trial *each) {
    static const uint32_t sizes[] = {200, 2000};
    arena rooms[COUNT_OF(sizes)];
    for (size_t size = 0; size < COUNT_OF(sizes); size++)
        arena_open(&rooms[size], sizes[size], each->vision);
    for (size_t i = 0; i < TURNS * COUNT_OF(sizes); i++)
        arena_play(&rooms[i % COUNT_OF(sizes)], each->agent_seconds);
    double first = rooms[0].microseconds / (double)rooms[0].seen.moves;
    for (arena *one = rooms; one < rooms + COUNT_OF(sizes); one++) {
        double moves = (double)one->seen.moves;
        printf("| %s | %u | %.1f µs | %.2f | %.0f |", each->name, one->agents,
               one->microseconds / moves, one->microseconds / moves / first,
               (double)one->seen.messages / moves);
        printf(" %s |\n", arena_close(one) ? "never" : "YES");
    }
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
