// From a map's files to its first generation.
#include "maps/faults.h"
#include "maps/generation_state.h"

// Parts that start out removed count as present, since links and doors may be waiting for them.
static bool check_links_and_doors(const map_source *source, problem *why) {
    map_placement *placements = planned_placements(&source->plan);
    for (uint32_t i = 0; i < source->plan.parts.count; i++)
        placements[i].removed = false;
    const nav_surface *whole = surface_with(source, placements, NULL, why);
    bool ok = whole && manifest_takes_effect(&source->plan, whole, why);
    nav_surface_release(whole);
    free(placements);
    return ok;
}

static const map_generation *first_generation(map_source *source, map_options options,
                                              problem *why) {
    map_placement *placements = planned_placements(&source->plan);
    source->surface = surface_with(source, placements, NULL, why);
    obstacle_ground ground = {source->surface, &source->profiles, placements, &(index_array){0},
                              &source->plan};
    const obstacle_set *obstacles;
    if (!source->surface || !(options.with_faults || check_links_and_doors(source, why)) ||
        !obstacle_set_from_plan(ground, &obstacles, why)) {
        free(placements);
        return NULL;
    }
    if (!options.without_tables)
        profile_set_build_tables(&source->profiles, source->surface);
    nav_door_set closed = {0};
    for (uint32_t i = 0; i < source->plan.doors.count; i++)
        mark_door(&closed, i, source->plan.doors.items[i].closed);
    const map_generation *map =
        generation_new(source, map_ground_new(nav_surface_retain(source->surface), placements),
                       &closed, obstacles);
    shared_release(obstacles);
    // The guides follow the doors that start out shut now, and not on the loop.
    for (uint32_t i = 0; i < source->profiles.count && !options.without_tables; i++)
        map_view(map, i);
    return map;
}

static void measure_meshes(map_source *source) {
    source->mesh_bounds = memory_new(source->plan.meshes.count, sizeof *source->mesh_bounds);
    for (uint32_t i = 0; i < source->plan.meshes.count; i++) {
        const mesh *content = &source->plan.meshes.items[i].content;
        point3 *least = &source->mesh_bounds[i][0], *most = &source->mesh_bounds[i][1];
        for (uint32_t k = 0; k < content->vertices.count; k++) {
            point3 p = content->vertices.items[k];
            *least =
                k ? (point3){fmin(least->x, p.x), fmin(least->y, p.y), fmin(least->z, p.z)} : p;
            *most = k ? (point3){fmax(most->x, p.x), fmax(most->y, p.y), fmax(most->z, p.z)} : p;
        }
    }
}

const map_generation *map_from_plan(const char *name, map_plan *plan, const nav_profile *profiles,
                                    uint32_t profile_count, map_options options, problem *why) {
    map_source *source = NEW(map_source, 1);
    atomic_init(&source->references, 1);
    source->name = memory_format("%s", name);
    source->version = map_plan_version(plan);
    source->plan = *plan;
    *plan = (map_plan){0};
    source->profiles = profile_set_of(&source->plan, profiles, profile_count);
    measure_meshes(source);
    for (uint32_t i = 0; i < source->plan.sight.count; i++) {
        const map_sight_shape *each = &source->plan.sight.items[i];
        shape_grid_add(&source->sight_shapes[each->blocks], shape_filing_of(&each->shape, i));
    }
    const map_generation *map = first_generation(source, options, why);
    map_source_release(source);
    return map;
}

const map_generation *map_load_with(const char *name, const char *path, const nav_profile *profiles,
                                    uint32_t profile_count, map_options options, problem *why) {
    map_plan plan;
    if (!map_plan_read(path, &plan, why))
        return NULL;
    const map_generation *map = map_from_plan(name, &plan, profiles, profile_count, options, why);
    if (!map)
        problem_prefix(why, "%s", path);
    return map;
}

const map_generation *map_load(const char *name, const char *path, const nav_profile *profiles,
                               uint32_t profile_count, problem *why) {
    return map_load_with(name, path, profiles, profile_count, (map_options){0}, why);
}

bool map_is_sound(const map_generation *map, problem *why) {
    return check_links_and_doors(map->source, why);
}
