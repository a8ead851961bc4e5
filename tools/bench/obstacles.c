// Times obstacles beside Detour, and measures how exactly they are cut.
// Usage: bench-obstacles NAVMESH [LEVEL.obj]. With the level that the navmesh was baked from, it
// compares with Detour's tile cache; without, it measures how costs grow.

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "bench/tile_cache.h"
#include "formats/reader.h"
#include "maps/generation.h"
#include "nav/locate.h"
#include "nav/trace.h"

#define BOX_WIDTH 4000
#define BOX_LENGTH 1000
#define BOX_COUNT 300
#define STANDING_COUNT 2000
#define COPY_COUNT 10
#define ROUNDS 7
// Where edges are compared, no other wall is within this, and so none within WALL_REACH on either
// navmesh.
#define CLEARANCE 3600
#define WALL_REACH 3000
#define WALL_STEP 50

typedef ARRAY(map_obstacle) obstacle_array;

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
        copy.placement.position.x += 2000.0 * i;
        array_push(&plan.parts, copy);
    }
    nav_profile profile = nav_profile_open();
    const map_generation *map = map_from_plan(path, &plan, &profile, 1,
                                              (map_options){.without_tables = !with_tables}, &why);
    insist(map, &why);
    return map;
}

// With the new view, and without the old generation: all that a room does with its map.
static void change(const map_generation **map, obstacle_change wanted) {
    problem why;
    const map_generation *next =
        map_with_obstacles(*map, &wanted, &(obstacle_work){UINT64_MAX, 0}, &why);
    insist(next, &why);
    map_view(next, 0);
    map_release(*map);
    *map = next;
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

// Turned anyhow, evenly over the ground.
static obstacle_array scatter(const map_generation *map, uint32_t count, double clearance,
                              uint64_t seed) {
    const nav_view *view = map_view(map, 0);
    vec3 min = view->surface->min, max = view->surface->max;
    random_state random = {seed};
    obstacle_array boxes = {0};
    while (boxes.count < count) {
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
                   (map_obstacle){.id = (uint32_t)(seed << 16) + boxes.count, .shape = box});
    }
    return boxes;
}

// Microseconds for a change, half of them adding and half removing.
static double time_ours(const map_generation **map, const obstacle_array *boxes) {
    double start = microseconds();
    for (uint32_t i = 0; i < boxes->count; i++) {
        change(map, (obstacle_change){.set = &boxes->items[i], .set_count = 1});
        change(map, (obstacle_change){.removed = &boxes->items[i].id, .removed_count = 1});
    }
    return (microseconds() - start) / boxes->count / 2;
}

// One box stands far from the rest throughout, since removing a room's last obstacle costs nothing.
static void keep_one_standing(const map_generation **map) {
    obstacle_array one = scatter(*map, 1, 0, 9);
    change(map, (obstacle_change){.set = one.items, .set_count = 1});
    array_free(&one);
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
    for (uint32_t i = 0; i < boxes->count; i++) {
        ours.box = theirs.box = &boxes->items[i].shape;
        const map_generation *map = map_retain(clean);
        change(&map, (obstacle_change){.set = &boxes->items[i], .set_count = 1});
        measure_our_walls(map_view(map, 0), &ours);
        map_release(map);
        add_to_cache(cache, theirs.box);
        tile_cache_visit_walls(cache, vec3_to_metres(theirs.box->centre), WALL_REACH / 1000.0,
                               measure_wall, &theirs);
        tile_cache_remove_box(cache);
    }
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
    compare_edges(map, cache, &apart);
    keep_one_standing(&map);
    double ours = INFINITY, theirs = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        ours = fmin(ours, time_ours(&map, &boxes));
        theirs = fmin(theirs, time_tile_cache(cache, &boxes));
    }
    printf("  Adding or removing a box: %.1f us; tile cache: %.1f us, %.1f times as long\n", ours,
           theirs, theirs / ours);
    array_free(&boxes);
    array_free(&apart);
    map_release(map);
    tile_cache_free(cache);
    mesh_free(&level);
}

static void measure_growth(const char *path) {
    const map_generation *maps[3] = {load(path, 1, false), NULL, load(path, COPY_COUNT, false)};
    obstacle_array boxes = scatter(maps[0], BOX_COUNT, 0, 1),
                   standing = scatter(maps[0], STANDING_COUNT, 0, 2);
    maps[1] = map_retain(maps[0]);
    change(&maps[1], (obstacle_change){.set = standing.items, .set_count = standing.count});
    keep_one_standing(&maps[0]);
    keep_one_standing(&maps[2]);
    double times[3] = {INFINITY, INFINITY, INFINITY};
    for (int i = 0; i < 3 * ROUNDS; i++)
        times[i % 3] = fmin(times[i % 3], time_ours(&maps[i % 3], &boxes));
    printf("  Adding or removing a box: %.1f us\n", times[0]);
    printf("  With %d standing: %.1f us, %.2f times as long\n", STANDING_COUNT, times[1],
           times[1] / times[0]);
    printf("  On %d copies of the map: %.1f us, %.2f times as long\n", COPY_COUNT, times[2],
           times[2] / times[0]);
    for (int i = 0; i < 3; i++)
        map_release(maps[i]);
    array_free(&boxes);
    array_free(&standing);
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
    measure_growth(argv[1]);
    return 0;
}
