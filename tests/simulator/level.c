#include "simulator/level.h"

#include <string.h>

#include "maps/manifest.h"
#include "nav/locate.h"
#include "nav/trace.h"
#include "simulator/dice.h"

#define NEARBY_MM 20
#define ARENA "navdata/arena.json"
#define HARBOUR "tests/fixtures/harbour/harbour.json"
#define SIGHT_SHAPE_COUNT 12

typedef struct sample_level {
    const char *name, *file;
    bool is_detour;
    bool without_tables; // So that its long routes go to the workers.
} sample_level;

static const sample_level sample_levels[] = {
    {"navtest", "detour/recast4j_navtest_ref64.bin", true, false},
    {"dungeon", "detour/recast4j_dungeon_ref32.bin", true, false},
    {"drops", "unity/u2017-drop-links.asset", false, false},
    {"floors", "unity/u2021-floors-areas.asset", false, false},
    {"maze", "unity/u2019.3-maze.asset", false, false},
    {"links", "godot/g4-links.tscn", false, false},
    {"iron-harvest", "benchmarks/iron-harvest.obj", false, true},
};

void level_profiles(agent_profile profiles[LEVEL_PROFILE_COUNT]) {
    profiles[0] = profiles[1] = agent_profile_default();
    strcpy(profiles[1].name, "wary");
    profiles[1].ground.areas &= ~(uint64_t)(1u << 3);
    profiles[1].ground.radius = 400;
    profiles[1].ground.costs[2] = profiles[1].ground.costs[4] = 3;
}

static const map_generation *from_plan(const char *name, map_plan *plan, bool without_tables,
                                       problem *why) {
    agent_profile profiles[LEVEL_PROFILE_COUNT];
    level_profiles(profiles);
    nav_profile grounds[] = {profiles[0].ground, profiles[1].ground};
    return map_from_plan(name, plan, grounds, LEVEL_PROFILE_COUNT,
                         (map_options){.without_tables = without_tables}, why);
}

static const map_generation *from_file(const char *name, const char *path, bool without_tables,
                                       problem *why) {
    map_plan plan;
    return map_plan_read(path, &plan, why) ? from_plan(name, &plan, without_tables, why) : NULL;
}

// Takes over the text. Its paths count from the arena's folder.
static const map_generation *from_text(const char *name, char *manifest, bool without_tables,
                                       problem *why) {
    map_plan plan = {0};
    bool parsed = manifest_parse((const uint8_t *)manifest, strlen(manifest), &plan, why) &&
                  map_plan_read_meshes(&plan, ARENA, why);
    free(manifest);
    if (parsed)
        return from_plan(name, &plan, without_tables, why);
    map_plan_free(&plan);
    return NULL;
}

static point3 random_centre(const nav_view *view, random_state *random) {
    uint32_t polygon;
    do
        polygon = random_below(random, view->surface->polygon_count);
    while (!nav_is_open(view, polygon));
    return vec3_to_metres(nav_centre(view->surface, polygon).position);
}

static char *door_around(const char *name, point3 at) {
    return memory_format(
        "{\"name\": \"%s\", \"box\": {\"min\": [%f, %f, %f], \"max\": [%f, %f, %f]}}", name,
        at.x - 1, at.y - 1, at.z - 1, at.x + 1, at.y + 1, at.z + 1);
}

// Most let sight cross the walls under them, and the rest block it.
static char *sight_shapes(const nav_view *bare, random_state *random) {
    char *list = memory_format("%s", "");
    for (int i = 0; i < SIGHT_SHAPE_COUNT; i++) {
        point3 at = random_centre(bare, random);
        char *longer = memory_format(
            "%s%s{\"blocks\": %s, \"center\": [%f, %f, %f], \"direction\": [%d, 0, 9], %s}", list,
            i ? "," : "", i % 3 ? "false" : "true", at.x, at.y, at.z, i,
            i % 2 ? "\"radius\": 3" : "\"width\": 2, \"length\": 9");
        free(list);
        list = longer;
    }
    return list;
}

static char *furnish(const char *path, const nav_view *bare) {
    random_state random = {1};
    point3 foot = random_centre(bare, &random);
    char *first = door_around("first", random_centre(bare, &random));
    char *second = door_around("second", random_centre(bare, &random));
    char *shapes = sight_shapes(bare, &random);
    char *manifest = memory_format(
        "{\"parts\": [{\"name\": \"level\", \"file\": \"%s\"},"
        " {\"name\": \"platform\", \"file\": \"platform.obj\", \"position\": [%f, %f, %f]}],"
        " \"links\": [{\"name\": \"ladder\", \"start\": [%f, %f, %f], \"end\": [-1.5, 0, 0],"
        " \"end_part\": \"platform\"}],"
        " \"doors\": [%s, %s, {\"name\": \"hatch\", \"link\": \"ladder\"}], \"sight\": [%s]}",
        path, foot.x + 5, foot.y + 2.3, foot.z, foot.x, foot.y, foot.z, first, second, shapes);
    free(shapes);
    free(first);
    free(second);
    return manifest;
}

static bool load_sample(level *self, const char *folder, const sample_level *sample, problem *why) {
    char *path = memory_format("%s/%s", folder, sample->file);
    const map_generation *bare = from_file(sample->name, path, true, why);
    if (bare)
        self->map = from_text(sample->name, furnish(map_path(bare), map_view(bare, 0)),
                              sample->without_tables, why);
    if (self->map)
        self->other_map = from_file("arena", ARENA, false, why);
    if (self->other_map && sample->is_detour)
        self->detour = detour_reference_open(path, why);
    map_release(bare);
    free(path);
    return self->other_map && (self->detour || !sample->is_detour);
}

// Its other map has every wall a little to one side, and every polygon under another number.
static bool load_arena(level *self, problem *why) {
    static const char shifted[] =
        "{\"parts\": [{\"name\": \"platform\", \"file\": \"platform.obj\", \"position\": [43, 0, "
        "9]},"
        " {\"name\": \"arena\", \"file\": \"arena.navmesh\", \"position\": [0.7, 0, -1.1]}],"
        " \"doors\": [{\"name\": \"gate\", \"area\": 2}]}";
    self->map = from_file("arena", ARENA, false, why);
    if (self->map)
        self->other_map = from_text("shifted", memory_format("%s", shifted), false, why);
    if (self->other_map)
        self->detour = detour_reference_open("navdata/arena.navmesh", why);
    return self->detour;
}

static bool adds(level_array *levels, const char *name, const char *only) {
    if (only && strcmp(only, name) != 0)
        return false;
    array_push(levels, {.name = name});
    return true;
}

bool levels_load(level_array *levels, const char *samples, const char *only, problem *why) {
    if (only && adds(levels, "harbour", only)) {
        array_last(levels)->is_harbour = true;
        array_last(levels)->map = from_file("harbour", HARBOUR, false, why);
        return array_last(levels)->map;
    }
    if (adds(levels, "arena", only) && !load_arena(array_last(levels), why))
        return false;
    for (size_t i = 0; samples && i < COUNT_OF(sample_levels); i++)
        if (adds(levels, sample_levels[i].name, only) &&
            !load_sample(array_last(levels), samples, &sample_levels[i], why))
            return false;
    return levels->count || FAIL(why,
                                 "no level is named \"%s\"; all but \"arena\" and \"harbour\" need "
                                 "the sample navmeshes",
                                 only);
}

void levels_free(level_array *levels) {
    for (uint32_t i = 0; i < levels->count; i++) {
        map_release(levels->items[i].map);
        map_release(levels->items[i].other_map);
        detour_reference_free(levels->items[i].detour);
    }
    array_free(levels);
}

// Where two pieces of ground touch, a point does not say which of them is meant.
static bool is_shared(const nav_view *view, nav_spot corner) {
    for (int i = 0; i < 9; i++) {
        vec3 point = corner.position;
        point.x += (i % 3 - 1) * NEARBY_MM;
        point.z += (i / 3 - 1) * NEARBY_MM;
        nav_spot near;
        if (nav_sample(view, point, NEARBY_MM, 2 * NEARBY_MM, &near) &&
            !nav_sees(view, corner, near))
            return true;
    }
    return false;
}

bool level_pick_spot(const nav_view *view, random_state *random, vec3 centre, uint32_t radius,
                     uint32_t reachable_from, nav_spot *out) {
    const nav_surface *surface = view->surface;
    if (surface->landings.count && chance(random, 0.3)) {
        *out = surface->landings.items[random_below(random, surface->landings.count)].spots[0];
        if (nav_is_open(view, out->polygon) && vec3_distance(out->position, centre) <= radius &&
            (reachable_from == NAV_NONE || nav_reaches(view, reachable_from, out->polygon)))
            return true;
    }
    nav_ring ring = {.centre = centre, .max_distance = radius, .reachable_from = reachable_from};
    if (!nav_random_point(view, &ring, random, out))
        return false;
    const nav_polygon *polygon = nav_polygon_at(surface, out->polygon);
    nav_spot corner = nav_spot_at(surface, out->polygon,
                                  polygon->edges[random_below(random, polygon->edge_count)].from);
    if (chance(random, 0.3) && !is_shared(view, corner))
        *out = corner;
    return true;
}
