// Times obstacles beside Detour, and measures how exactly they are cut.
// Usage: bench-obstacles NAVMESH [LEVEL.obj]. With the level that the navmesh was baked from, it
// compares with Detour's tile cache; without, it measures how costs grow.

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "bench/obstacles/in_daemon.h"
#include "bench/obstacles/tile_cache.h"
#include "formats/reader.h"
#include "maps/generation.h"
#include "nav/locate.h"
#include "nav/trace.h"
#include "protocol/encode.h"
#include "world/room.h"

#define BOX_WIDTH 4000
#define BOX_LENGTH 1000
#define BOX_COUNT 300
#define STANDING_COUNT 2000
#define STANDING_SEED 9
#define COPY_COUNT 10
#define COPY_STEP 2000000
#define ROUNDS 7
#define TRIES_PER_BOX 100
#define FORGETTING_MS 2000
// Where edges are compared, no other wall is within this, and so none within WALL_REACH on either
// navmesh.
#define CLEARANCE 3600
#define WALL_REACH 3000
#define WALL_STEP 50

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void insist(bool ok, const problem *why) {
    if (ok)
        return;
    (void)fprintf(stderr, "%s\n", why->text);
    abort();
}

// The copies stand side by side.
static const map_generation *load(const char *path, uint32_t copies, bool with_tables) {
    problem why;
    map_plan plan;
    insist(map_plan_read(path, &plan, &why), &why);
    for (uint32_t i = 1; i < copies; i++) {
        map_part copy = plan.parts.items[0];
        copy.name = memory_format("copy %u", i);
        copy.file = memory_format("%s", path);
        copy.placement.position.x += COPY_STEP / 1000.0 * i;
        array_push(&plan.parts, copy);
    }
    nav_profile profile = nav_profile_open();
    const map_generation *map = map_from_plan(path, &plan, &profile, 1,
                                              (map_options){.without_tables = !with_tables}, &why);
    insist(map, &why);
    return map;
}

// A room with one player, whose outputs are encoded as they would be for the wire.
typedef struct site {
    room *room;
    nav_scratch *scratch;
    encoder encoder;
    ARRAY(room_job *) jobs;
    uint64_t now;
    double longest_step, worker_time;
} site;

static void hear(void *context, const room_output *output) {
    site *self = context;
    encode_output(&self->encoder, "bench", output);
    if (output->kind == OUTPUT_JOB)
        array_push(&self->jobs, output->job);
    if (output->kind == OUTPUT_REPLY && output->reply->refusal.reason) {
        problem why;
        insist(FAIL(&why, "%s", output->reply->refusal.detail), &why);
    }
}

// Long enough passes for the room to free the ground that it had before.
static void apply(site *self, room_input input) {
    self->now += FORGETTING_MS;
    room_apply(self->room, self->now, &input);
    while (self->jobs.count) {
        input = (room_input){INPUT_JOB_DONE, .job_done.job = self->jobs.items[--self->jobs.count]};
        room_job_run(input.job_done.job, self->scratch);
        room_apply(self->room, self->now, &input);
    }
}

static site *site_open(const map_generation *map) {
    site *self = NEW(site, 1);
    agent_profile profile = agent_profile_default();
    self->scratch = nav_scratch_new();
    room_setup setup = {map,
                        {&profile, 1, movement_settings_default()},
                        .scratch = self->scratch,
                        .listener = hear,
                        .context = self};
    self->room = room_new(&setup, ++self->now);
    apply(self, (room_input){INPUT_ADMIT_PLAYER, .admit_player.player_id = 1});
    apply(self, (room_input){INPUT_PLAYER_CONNECTED, .player_id = 1});
    return self;
}

static void site_close(site *self) {
    room_free(self->room);
    nav_scratch_free(self->scratch);
    array_free(&self->jobs);
    encoder_free(&self->encoder);
    free(self);
}

static room_input setting(const obstacle_input *first, size_t count) {
    return (room_input){INPUT_CHANGE_OBSTACLES, .change_obstacles.set = {first, count, NULL}};
}

static room_input removing(const uint32_t *ids, size_t count) {
    return (room_input){INPUT_CHANGE_OBSTACLES, .change_obstacles.removed = {ids, count}};
}

static bool is_clear(const nav_view *view, nav_spot spot, double clearance) {
    for (int i = 0; clearance > 0 && i < 90; i++) {
        nav_xz to = {spot.position.x + (int32_t)(clearance * cos(i * M_PI / 45)),
                     spot.position.z + (int32_t)(clearance * sin(i * M_PI / 45))};
        if (nav_trace(view, spot, to).blocked)
            return false;
    }
    return true;
}

// Turned anyhow, evenly over the ground. Fewer, if it has too little that is so clear.
static obstacle_array scatter(const map_generation *map, uint32_t count, double clearance,
                              uint64_t seed) {
    const nav_view *view = map_view(map, 0);
    vec3 min = view->surface->min, max = view->surface->max;
    random_state random = {seed};
    obstacle_array boxes = {0};
    for (uint32_t tries = 0; boxes.count < count && tries < TRIES_PER_BOX * count; tries++) {
        vec3 point = {min.x + (int32_t)random_below(&random, (uint32_t)(max.x - min.x)),
                      min.y + (int32_t)random_below(&random, (uint32_t)(max.y - min.y)),
                      min.z + (int32_t)random_below(&random, (uint32_t)(max.z - min.z))};
        double turn = random_unit(&random) * M_PI;
        nav_spot spot;
        if (!nav_sample(view, point, 0, UINT32_MAX, &spot) || !is_clear(view, spot, clearance))
            continue;
        nav_shape box = {spot.position,
                         {(int32_t)(1e6 * sin(turn)), (int32_t)(1e6 * cos(turn))},
                         .width = BOX_WIDTH,
                         .length = BOX_LENGTH};
        array_push(&boxes,
                   (obstacle_input){(uint32_t)(seed << 16) + boxes.count, true, .shape = box});
    }
    return boxes;
}

// Microseconds for a change, half of them adding and half removing.
static double time_ours(site *self, const obstacle_array *boxes) {
    double start = microseconds();
    for (uint32_t i = 0; i < boxes->count; i++) {
        apply(self, setting(&boxes->items[i], 1));
        apply(self, removing(&boxes->items[i].id, 1));
    }
    return (microseconds() - start) / boxes->count / 2;
}

// At least one box stands throughout, since removing a room's last obstacle costs nothing.
static site *site_with(const map_generation *map, const map_generation *scattered_over,
                       uint32_t standing, int32_t shift) {
    site *self = site_open(map);
    obstacle_array boxes = scatter(scattered_over, standing, 0, STANDING_SEED);
    for (uint32_t i = 0; i < boxes.count; i++)
        boxes.items[i].shape.centre.x += shift;
    apply(self, setting(boxes.items, boxes.count));
    array_free(&boxes);
    return self;
}

static void add_to_cache(tile_cache *cache, const nav_shape *box) {
    tile_cache_add_box(cache, vec3_to_metres(box->centre), BOX_WIDTH / 1000.0, BOX_LENGTH / 1000.0,
                       atan2(box->direction.x, box->direction.z));
}

static double time_tile_cache(tile_cache *cache, const obstacle_array *boxes) {
    double start = microseconds();
    for (uint32_t i = 0; i < boxes->count; i++) {
        add_to_cache(cache, &boxes->items[i].shape);
        tile_cache_remove_box(cache);
    }
    return (microseconds() - start) / boxes->count / 2;
}

typedef struct edge_error {
    const nav_shape *box;
    double sum, count, worst; // Millimetres.
} edge_error;

static void measure_wall(void *context, point3 from, point3 to) {
    edge_error *error = context;
    const nav_shape *box = error->box;
    double turn = atan2(box->direction.x, box->direction.z);
    int steps = 1 + (int)(hypot(to.x - from.x, to.z - from.z) * 1000 / WALL_STEP);
    for (int i = 0; i < steps; i++) {
        double x = (from.x + (to.x - from.x) * i / steps) * 1000 - box->centre.x;
        double y = (from.y + (to.y - from.y) * i / steps) * 1000 - box->centre.y;
        double z = (from.z + (to.z - from.z) * i / steps) * 1000 - box->centre.z;
        double across = fabs(x * cos(turn) - z * sin(turn)) - BOX_WIDTH / 2.0;
        double along = fabs(x * sin(turn) + z * cos(turn)) - BOX_LENGTH / 2.0;
        if (hypot(x, z) > WALL_REACH || fabs(y) > 1500)
            continue;
        double distance = fabs(fmax(across, along));
        error->sum += distance;
        error->count++;
        error->worst = fmax(error->worst, distance);
    }
}

static void measure_our_walls(const nav_view *view, edge_error *error) {
    nav_xz centre = nav_xz_of(error->box->centre);
    index_array near = {0};
    nav_collect(view->surface, nav_box_around(centre, centre, WALL_REACH), &near);
    for (uint32_t i = 0; i < near.count; i++) {
        const nav_polygon *piece = nav_polygon_at(view->surface, near.items[i]);
        for (const nav_edge *edge = piece->edges; edge < piece->edges + piece->edge_count; edge++)
            if (nav_cross(view, edge).polygon == NAV_NONE)
                measure_wall(error,
                             vec3_to_metres(
                                 nav_spot_at(view->surface, near.items[i], edge[0].from).position),
                             vec3_to_metres(
                                 nav_spot_at(view->surface, near.items[i], edge[1].from).position));
    }
    array_free(&near);
}

static void compare_edges(const map_generation *clean, tile_cache *cache,
                          const obstacle_array *boxes) {
    edge_error ours = {0}, theirs = {0};
    site *self = site_open(clean);
    for (uint32_t i = 0; i < boxes->count; i++) {
        ours.box = theirs.box = &boxes->items[i].shape;
        apply(self, setting(&boxes->items[i], 1));
        measure_our_walls(map_view(room_current_map(self->room).map, 0), &ours);
        apply(self, removing(&boxes->items[i].id, 1));
        add_to_cache(cache, theirs.box);
        tile_cache_visit_walls(cache, vec3_to_metres(theirs.box->centre), WALL_REACH / 1000.0,
                               measure_wall, &theirs);
        tile_cache_remove_box(cache);
    }
    site_close(self);
    printf("  Error of a cut edge: mean %.2f mm, worst %.2f mm; tile cache: %.0f and %.0f mm\n",
           ours.sum / ours.count, ours.worst, theirs.sum / theirs.count, theirs.worst);
}

static void compare_with_tile_cache(const char *path, const char *level_path) {
    problem why;
    mesh level;
    insist(mesh_read_file(level_path, NULL, &level, &why), &why);
    tile_cache *cache = tile_cache_bake(&level);
    const map_generation *map = load(path, 1, true);
    obstacle_array boxes = scatter(map, BOX_COUNT, 0, 1),
                   apart = scatter(map, BOX_COUNT, CLEARANCE, 2);
    if (apart.count)
        compare_edges(map, cache, &apart);
    site *self = site_with(map, map, 1, 0);
    double ours = INFINITY, theirs = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        ours = fmin(ours, time_ours(self, &boxes));
        theirs = fmin(theirs, time_tile_cache(cache, &boxes));
    }
    printf("  Adding or removing a box: %.1f us; tile cache: %.1f us, %.1f times as long\n", ours,
           theirs, theirs / ours);
    array_free(&boxes);
    array_free(&apart);
    site_close(self);
    map_release(map);
    tile_cache_free(cache);
    mesh_free(&level);
}

static void measure_growth(const map_generation *map, const char *path) {
    const map_generation *large = load(path, COPY_COUNT, false);
    struct {
        const char *name;
        site *site;
        double time;
    } cases[] = {
        {"Adding or removing a box", site_with(map, map, 1, 0), INFINITY},
        {"On ten copies of the map", site_with(large, map, 1, 0), INFINITY},
        {"With 2,000 standing on another copy", site_with(large, map, STANDING_COUNT, COPY_STEP),
         INFINITY},
        {"Among 2,000", site_with(map, map, STANDING_COUNT, 0), INFINITY},
    };
    obstacle_array boxes = scatter(map, BOX_COUNT, 0, 1);
    for (int round = 0; round < ROUNDS; round++)
        for (size_t i = 0; i < COUNT_OF(cases); i++)
            cases[i].time = fmin(cases[i].time, time_ours(cases[i].site, &boxes));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        printf("  %s: %.1f us, %.2f times the first\n", cases[i].name, cases[i].time,
               cases[i].time / cases[0].time);
        site_close(cases[i].site);
    }
    obstacle_array standing = scatter(map, STANDING_COUNT, 0, STANDING_SEED);
    double served[2];
    time_in_daemon(path, &boxes, &standing, served);
    printf("  Through the daemon: %.1f us; among 2,000: %.1f us, %.2f times that\n", served[0],
           served[1], served[1] / served[0]);
    array_free(&standing);
    array_free(&boxes);
    map_release(large);
}

// In the smallest slices that a host can ask for, each of which holds the loop.
static void catch_up_timed(site *self) {
    for (bool is_done = false; !is_done;) {
        double start = microseconds();
        is_done = room_catch_up(self->room, self->now, 1);
        self->longest_step = fmax(self->longest_step, microseconds() - start);
    }
}

static void apply_timed(site *self, room_input input) {
    self->now += FORGETTING_MS;
    catch_up_timed(self);
    for (;;) {
        double start = microseconds();
        room_take(self->room, &input);
        self->longest_step = fmax(self->longest_step, microseconds() - start);
        catch_up_timed(self);
        if (!self->jobs.count)
            return;
        input = (room_input){INPUT_JOB_DONE, .job_done.job = self->jobs.items[--self->jobs.count]};
        start = microseconds();
        room_job_run(input.job_done.job, self->scratch);
        self->worker_time += microseconds() - start;
    }
}

static void measure_largest_batch(const map_generation *map) {
    site *self = site_open(map);
    obstacle_array boxes = scatter(map, MAP_OBSTACLE_LIMIT, 0, 3);
    index_array ids = {0};
    for (uint32_t i = 0; i < boxes.count; i++)
        array_push(&ids, boxes.items[i].id);
    apply_timed(self, setting(boxes.items, boxes.count));
    double cutting = self->worker_time;
    apply_timed(self, (room_input){INPUT_PLAYER_CONNECTED, .player_id = 1});
    apply_timed(self, (room_input){.kind = INPUT_GET_ROOM});
    apply_timed(self, removing(ids.items, ids.count));
    apply_timed(self, (room_input){.kind = INPUT_ADVANCE});
    printf("  A batch of %u: %.0f ms on a worker; the loop's longest step, until all are gone: "
           "%.1f ms\n",
           boxes.count, cutting / 1000, self->longest_step / 1000);
    array_free(&ids);
    array_free(&boxes);
    site_close(self);
}

int main(int argc, char **argv) {
    if (argc < 2 || argc > 3) {
        (void)fputs("usage: bench-obstacles NAVMESH [LEVEL.obj]\n", stderr);
        return 2;
    }
    printf("%s\n", basename(argv[argc - 1]));
    if (argc == 3) {
        compare_with_tile_cache(argv[1], argv[2]);
        return 0;
    }
    const map_generation *map = load(argv[1], 1, false);
    measure_growth(map, argv[1]);
    measure_largest_batch(map);
    map_release(map);
    return 0;
}
