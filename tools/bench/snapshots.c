// What saving and restoring rooms costs. CPU time, on one thread. See docs/snapshots.md.
#include <stdio.h>
#include <time.h>

#include "nav/locate.h"
#include "world/snapshot.h"

#define START_MS 10000000
#define PLAY_MS 2000
#define TICK_MS 50
#define WALK_MM 20000
#define SLICE_WORK 4000 // What the host lets a room do at once.

typedef struct population {
    const char *name;
    uint32_t rooms, players, agents, radius, obstacles;
    uint32_t ticks_per_move;
} population;

static ARRAY(room_job *) jobs;
static random_state dice;

static void keep_job(void *context, const room_output *output) {
    (void)context;
    if (output->kind == OUTPUT_JOB)
        array_push(&jobs, output->job);
}

static double cpu_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void apply(const room_setup *setup, room *match, uint64_t now, room_input input) {
    room_apply(match, now, &input);
    while (jobs.count) {
        room_job *job = jobs.items[--jobs.count];
        room_job_run(job, setup->scratch);
        room_apply(match, now, &(room_input){INPUT_JOB_DONE, .job_done = {job, false}});
    }
}

static optional_vec3 ground_near(const room_setup *setup, vec3 centre, uint32_t reach) {
    nav_ring ring = {centre, .max_distance = reach, .reachable_from = NAV_NONE};
    nav_spot spot = {0};
    bool is_found = nav_random_point(map_view(setup->map, 0), &ring, &dice, &spot);
    return (optional_vec3){is_found, spot.position};
}

static optional_vec3 anywhere(const room_setup *setup) {
    const nav_surface *surface = map_surface(setup->map);
    vec3 centre = nav_centre(surface, random_below(&dice, surface->polygon_count)).position;
    return ground_near(setup, centre, WALK_MM);
}

static room *play(const room_setup *setup, const population *size) {
    room *match = room_new(setup, START_MS);
    for (uint32_t id = 1; id <= size->players; id++)
        apply(setup, match, START_MS,
              (room_input){INPUT_ADMIT_PLAYER, .admit_player = {id, id % 2}});
    for (uint32_t id = 1; id <= size->agents; id++) {
        spawn_agent_input spawn = {id,
                                   id <= size->players ? id : 0,
                                   "",
                                   anywhere(setup),
                                   .speed = 5000,
                                   .traits.radius = size->radius};
        apply(setup, match, START_MS, (room_input){INPUT_SPAWN_AGENT, .spawn_agent = spawn});
    }
    obstacle_input *posts = NEW(obstacle_input, size->obstacles);
    for (uint32_t i = 0; i < size->obstacles; i++)
        posts[i] = (obstacle_input){
            i + 1, true, {anywhere(setup).value, .width = 500, .length = 500}, .lifetime = 0};
    apply(setup, match, START_MS,
          (room_input){INPUT_CHANGE_OBSTACLES,
                       .change_obstacles.set = {posts, size->obstacles, NULL}});
    free(posts);
    for (uint32_t tick = 0; tick < PLAY_MS / TICK_MS; tick++)
        for (uint32_t id = 1 + tick % size->ticks_per_move; id <= size->agents;
             id += size->ticks_per_move) {
            vec3 at = {0};
            room_agent_position(match, id, &at);
            move_intent order = {id, .strategy = STRATEGY_NAV_MOVE,
                                 .target = ground_near(setup, at, WALK_MM)};
            apply(setup, match, START_MS + tick * TICK_MS,
                  (room_input){INPUT_MOVE_AGENT, .move_agent.intent = order});
        }
    return match;
}

static bool measure(const room_setup *setup, const population *size) {
    room **rooms = NEW(room *, size->rooms);
    byte_array *saved = NEW(byte_array, size->rooms);
    for (uint32_t i = 0; i < size->rooms; i++)
        rooms[i] = play(setup, size);
    double began = cpu_ms(), longest = 0, bytes = 0;
    for (uint32_t i = 0; i < size->rooms; i++) {
        room_save(rooms[i], &saved[i]);
        for (bool is_done = false; !is_done;) {
            double slice_began = cpu_ms();
            is_done = room_catch_up(rooms[i], room_time(rooms[i]), SLICE_WORK);
            longest = fmax(longest, cpu_ms() - slice_began);
        }
        snapshot_seal(&saved[i], (snapshot_bytes){0});
        bytes += saved[i].count;
    }
    double saving = cpu_ms() - began, restoring = 0;
    bool ok = true;
    problem why;
    for (uint32_t i = 0; i < size->rooms; i++) {
        snapshot opened;
        room_free(rooms[i]);
        began = cpu_ms();
        ok = ok && snapshot_open((snapshot_bytes){saved[i].items, saved[i].count}, &opened, &why);
        rooms[i] = ok ? room_restore(setup, &opened, (room_restart){.now = START_MS}, &why) : NULL;
        restoring += cpu_ms() - began;
        ok = rooms[i];
    }
    if (ok)
        printf("| %s | %.1f MB | %.0f ms | %.2f ms | %.0f ms |\n", size->name, bytes / 1e6, saving,
               longest, restoring);
    else
        fprintf(stderr, "%s\n", why.text);
    for (uint32_t i = 0; i < size->rooms; i++) {
        room_free(rooms[i]);
        array_free(&saved[i]);
    }
    free(rooms);
    free(saved);
    return ok;
}

int main(int count, char **arguments) {
    static const population sizes[] = {
        {"1,000 rooms of 10, each with a new move every 150 ms", 1000, 10, 10, 0, 0, 3},
        {"One of 20,000 bodies, 2,000 players and 8,192 obstacles", 1, ROOM_PLAYER_LIMIT,
         ROOM_AGENT_LIMIT, 200, MAP_OBSTACLE_LIMIT, PLAY_MS / TICK_MS},
    };
    agent_profile profile = agent_profile_default();
    problem why = {"usage: snapshots NAVMESH"};
    room_setup setup = {count == 2 ? map_load("map", arguments[1], &profile.ground, 1, &why) : NULL,
                        {&profile, 1, movement_settings_default()},
                        .listener = keep_job};
    if (!setup.map) {
        fprintf(stderr, "%s\n", why.text);
        return 1;
    }
    setup.scratch = nav_scratch_new();
    printf("| Rooms | Size | Saving | Its longest slice | Restoring |\n|---|---|---|---|---|\n");
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(sizes); i++)
        ok = measure(&setup, &sizes[i]);
    nav_scratch_free(setup.scratch);
    map_release(setup.map);
    array_free(&jobs);
    return !ok;
}
