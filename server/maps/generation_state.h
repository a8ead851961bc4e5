// What a generation is made of, for the files that load, change and restore one. All of it is
// constant once made, but for the views and the counts. Any thread.
#pragma once

#include <stdatomic.h>

#include "maps/generation.h"
#include "maps/profile_set.h"
#include "maps/version.h"

// What all generations of one loading share.
typedef struct map_source {
    atomic_uint references;
    char *name;
    map_version_text version;
    map_plan plan;
    const nav_surface *surface;
    profile_set profiles;
    point3 (*mesh_bounds)[2];   // Per mesh: least and most.
    shape_grid sight_shapes[2]; // Those that sight crosses, and those that block it.
} map_source;

// Where the parts stand; generations that differ only in their doors share it.
typedef struct map_ground {
    atomic_uint references;
    const nav_surface *surface;
    map_placement *placements;
    index_array unwelded; // The parts that glided when it was built.
} map_ground;

struct map_generation {
    atomic_uint references;
    map_source *source;
    map_ground *ground;
    nav_door_set closed;
    index_array gliding;
    const obstacle_set *obstacles;
    // Per profile, in the world and then on each gliding part; see view_number. NULL until asked
    // for.
    // With obstacles, as many again follow that have none.
    _Atomic(nav_view *) *views;
    // Per distinct profile: the guide of the latest view before this generation, or NULL.
    const route_guide **guides;
};

void map_source_release(map_source *source);
void map_ground_release(map_ground *ground);
// Takes over `surface` and `placements`. No generation refers to it yet.
map_ground *map_ground_new(const nav_surface *surface, map_placement *placements);
const map_generation *generation_new(map_source *source, map_ground *ground,
                                     const nav_door_set *closed, const obstacle_set *obstacles);
// So that its views measure only what has changed since `map`.
const map_generation *generation_after(const map_generation *map, map_ground *ground,
                                       const nav_door_set *closed, const obstacle_set *obstacles);
void mark_door(nav_door_set *set, uint32_t door, bool closed);
// The source's own surface if it has none yet, and else a patch of it.
const nav_surface *surface_with(const map_source *source, const map_placement *placements,
                                const index_array *gliding, problem *why);
map_placement *planned_placements(const map_plan *plan);
bool placement_check(const map_plan *plan, uint32_t part, map_placement *placement, problem *why);
