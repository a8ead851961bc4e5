// The obstacles that stand in a generation, and the ground that they leave to each profile.
// Millimetres. A set is constant and shared (base/shared.h); NULL is the empty one. Any thread.
#pragma once

#include "maps/profile_set.h"
#include "nav/cut.h"

#define MAP_PROFILE_LIMIT 256
#define MAP_GLIDE_LIMIT 256

typedef struct map_obstacle {
    uint32_t id;
    uint64_t ignored_by[MAP_PROFILE_LIMIT / 64]; // A bit for each profile that walks through it.
    frame_id frame; // Unless the world's, it stands on that gliding part, at its berth.
    bool blocks_sight;
    // Set by the map.
    uint32_t part;   // That it stands on and goes with, or NAV_NONE.
    bool is_removed; // That part is, so it cuts nothing.
    nav_shape shape; // Where it stands now.
} map_obstacle;

// Removals come first. Removing an id that is not in use does nothing.
typedef struct obstacle_change {
    const map_obstacle *set; // Their shapes have passed nav_shape_check.
    const uint32_t *removed;
    uint32_t set_count, removed_count;
} obstacle_change;

// In the units of a route's budget.
typedef struct obstacle_work {
    uint64_t limit, spent; // A change that fails with `spent` above `limit` only lacked work.
} obstacle_work;

typedef struct obstacle_set obstacle_set;

// What obstacles stand on.
typedef struct obstacle_ground {
    const nav_surface *surface; // Not cut.
    const profile_set *profiles;
    const map_placement *placements;
    const index_array *gliding_parts;
    const map_plan *plan; // May be NULL.
} obstacle_ground;

// False if a limit is passed. Otherwise `*out` is the caller's.
bool obstacle_set_change(const obstacle_set *set, obstacle_ground ground,
                         const obstacle_change *change, obstacle_work *work,
                         const obstacle_set **out, problem *why);
// The same obstacles once parts have been placed anew. Only those near a part that has been moved
// are cut again, if nav_patches_are_alike; otherwise all.
bool obstacle_set_move(const obstacle_set *set, obstacle_ground ground, const obstacle_set **out,
                       problem *why);
// The same obstacles once a part has set out on a glide, so that each cuts only the ground of its
// own frame. As obstacle_set_change.
bool obstacle_set_part_frames(const obstacle_set *set, obstacle_ground ground, obstacle_work *work,
                              const obstacle_set **out, problem *why);

// All that a set knows of one obstacle.
typedef struct obstacle_record {
    uint32_t gliding_count, gliding_parts[MAP_GLIDE_LIMIT]; // When it was last cut.
    // As it was set, and where its part was then.
    vec3 first_centre;
    nav_xz first_direction;
    map_placement first_placement;
    map_obstacle obstacle;
} obstacle_record;

// Of one that a set has given.
void obstacle_record_of(const map_obstacle *obstacle, obstacle_record *out);
// Whether it has that obstacle, just so, and cut while no part glided.
bool obstacle_set_has_record(const obstacle_set *set, const obstacle_record *record);
// As obstacle_set_change. Their ids differ.
bool obstacle_set_from_records(const obstacle_record *records, uint32_t count,
                               obstacle_ground ground, const obstacle_set **out, problem *why);

// Those that the plan brings, on parts that stand as it has them.
bool obstacle_set_from_plan(obstacle_ground ground, const obstacle_set **out, problem *why);

uint32_t obstacle_set_count(const obstacle_set *set);
// The most that its cuts have had since they were begun, for all profiles.
uint64_t obstacle_set_piece_count(const obstacle_set *set);
// NULL if absent. It lives as long as the set.
const map_obstacle *obstacle_set_find(const obstacle_set *set, uint32_t id);
// The one with the lowest id above `id`, or NULL.
const map_obstacle *obstacle_set_after(const obstacle_set *set, uint32_t id);
// These two are for a set that is not empty.
const nav_surface *obstacle_set_surface(const obstacle_set *set, uint32_t profile);
// The first profile that has the same ground as this one, at the same costs.
uint32_t obstacle_set_first_alike(const obstacle_set *set, uint32_t profile);

static inline bool obstacle_is_ignored_by(const map_obstacle *obstacle, uint32_t profile) {
    return obstacle->ignored_by[profile / 64] >> profile % 64 & 1;
}

static inline uint32_t obstacle_ignorer_count(const map_obstacle *obstacle) {
    uint32_t count = 0;
    for (size_t i = 0; i < COUNT_OF(obstacle->ignored_by); i++)
        count += (uint32_t)__builtin_popcountll(obstacle->ignored_by[i]);
    return count;
}
