// A map as a room has it at one moment: its doors, its parts' placements, its obstacles and a view
// per profile. A change makes a new generation that shares the rest. Constant and reference
// counted, so any thread may hold one; every function that returns one gives the caller a
// reference.
#pragma once

#include "maps/obstacles.h"
#include "maps/plan.h"
#include "nav/shape_grid.h"
#include "nav/view.h"

typedef struct map_generation map_generation;

typedef struct map_options {
    bool without_tables; // Loads sooner; routes are slower, and may be a little longer.
    bool with_faults;    // Accepts a manifest's unattached links and empty doors, to show them.
} map_options;

// Loads a navmesh file or a manifest and builds its route tables, which may take seconds.
// NULL on failure. Views are numbered as `profiles` are.
const map_generation *map_load(const char *name, const char *path, const nav_profile *profiles,
                               uint32_t profile_count, problem *why);
const map_generation *map_load_with(const char *name, const char *path, const nav_profile *profiles,
                                    uint32_t profile_count, map_options options, problem *why);
// The same from a plan, which it takes over whether it succeeds or not.
const map_generation *map_from_plan(const char *name, map_plan *plan, const nav_profile *profiles,
                                    uint32_t profile_count, map_options options, problem *why);
// Whether it would load without `with_faults`.
bool map_is_sound(const map_generation *map, problem *why);
const map_generation *map_retain(const map_generation *map);
// Accepts NULL.
void map_release(const map_generation *map);
// In the whole process.
uint32_t map_generations_alive(void);

// What these return lives as long as the generation.
const char *map_name(const map_generation *map);
// Absolute; empty for a plan that no file gave.
const char *map_path(const map_generation *map);
// 64 hexadecimal digits. Doors switched and parts placed since loading do not change it.
const char *map_version(const map_generation *map);
// Whether they have one version, and so the same parts, though each may be of its own loading.
bool map_is_same_level(const map_generation *a, const map_generation *b);
// Made when it is first asked for. Profiles with the same ground and costs get the same one.
const nav_view *map_view(const map_generation *map, uint32_t profile);
// The same for those who ride a gliding part. For one that does not glide, the world's.
const nav_view *map_view_in(const map_generation *map, uint32_t profile, frame_id frame);
// These two have no obstacle cut out of them.
const nav_view *map_bare_view_in(const map_generation *map, uint32_t profile, frame_id frame);
const nav_surface *map_surface(const map_generation *map);
// The surface of the profile's views. Its polygons' numbers mean nothing to another profile.
const nav_surface *map_surface_for(const map_generation *map, uint32_t profile);
const map_plan *map_plan_of(const map_generation *map);
// By their places in the plan's `sight`: those that block it, or else those that it crosses.
const shape_grid *map_sight_shapes(const map_generation *map, bool blocking);
// All ground that no door shuts, whoever may walk it, with no obstacle. The caller frees it.
nav_view *map_new_sight_view(const map_generation *map, frame_id frame);

uint32_t map_door_count(const map_generation *map);
const char *map_door_name(const map_generation *map, uint32_t door);
// NAV_NONE if there is none of that name.
uint32_t map_find_door(const map_generation *map, const char *name);
bool map_door_is_closed(const map_generation *map, uint32_t door);
// Cheap enough for the loop. Polygons keep their numbers.
const map_generation *map_with_door(const map_generation *map, uint32_t door, bool closed);
// About what the views of such a generation cost to make, in steps of a search.
uint64_t map_door_work(const map_generation *map, uint32_t door);

uint32_t map_part_count(const map_generation *map);
const char *map_part_name(const map_generation *map, uint32_t part);
// NAV_NONE if there is none of that name.
uint32_t map_find_part(const map_generation *map, const char *name);
map_placement map_part_placement(const map_generation *map, uint32_t part);
// Whether it stands anywhere but where the map's own files put it.
bool map_part_is_changed(const map_generation *map, uint32_t part);
// From the part's own space to the world, with its mirroring.
transform map_part_transform(const map_generation *map, uint32_t part);
// The same without the mirroring: from the frame that clients know.
transform map_part_pose(const map_generation *map, uint32_t part);
// The corners of the box round its mesh, in that frame.
void map_part_bounds(const map_generation *map, uint32_t part, point3 corners[8]);
// In rising order. The surface keeps each where it set out from, which is its placement here.
const index_array *map_gliding_parts(const map_generation *map);
// Obstacles that reach from the part to other ground, or the other way, are cut again, as by
// map_with_obstacles. Its next placement ends the glide.
const map_generation *map_with_gliding_part(const map_generation *map, uint32_t part,
                                            obstacle_work *work, problem *why);
// For a worker. NULL on failure. Polygons of the base surface keep their numbers; those that a
// patch added (see nav_surface) are numbered anew.
const map_generation *map_with_placement(const map_generation *map, uint32_t part,
                                         map_placement placement, problem *why);

// NULL if none stands. A map's first generation has those that its scenes bring.
const obstacle_set *map_obstacles(const map_generation *map);
const map_generation *map_without_obstacles(const map_generation *map);
// NULL if a limit is passed. nav_carry_spot finds a spot again on the new ground.
const map_generation *map_with_obstacles(const map_generation *map, const obstacle_change *change,
                                         obstacle_work *work, problem *why);

// A part that is not as the map's files have it.
typedef struct part_record {
    uint32_t part;
    map_placement placement;
    bool glides;
    bool is_unwelded; // It glided when the surface was last built.
} part_record;

// All that a generation differs in from its map's first. It owns its arrays.
typedef struct map_record {
    index_array closed_doors;
    ARRAY(part_record) parts;
    ARRAY(obstacle_record) obstacles;
} map_record;

// False if the part has nothing to record.
bool map_record_part(const map_generation *map, uint32_t part, part_record *out);
// From the map's first generation. As slow as its placements and cuts are. NULL on failure.
const map_generation *map_from_record(const map_generation *first, const map_record *record,
                                      problem *why);
void map_record_free(map_record *record);
