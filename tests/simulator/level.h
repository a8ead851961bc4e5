// The maps that matches are played on, each with doors and a platform. One thread.
#pragma once

#include "base/random.h"
#include "maps/generation.h"
#include "support/detour_reference.h"
#include "world/settings.h"

#define LEVEL_PROFILE_COUNT 2

// Owns all that it points to, but for its name.
typedef struct level {
    const char *name;
    const map_generation *map;
    const map_generation *other_map; // What a match changes to.
    bool is_harbour;                 // Its parts run to a timetable, and nothing else changes.
    detour_reference *detour;        // NULL unless it is a Detour file.
} level;

typedef ARRAY(level) level_array;

// "default", and "wary", which shuns one area, pays more for the others and keeps clear of
// obstacles.
void level_profiles(agent_profile profiles[LEVEL_PROFILE_COUNT]);
// The repository's arena, and the sample navmeshes if that folder is not NULL. With `only`, just
// the level of that name, which may also be "harbour".
bool levels_load(level_array *levels, const char *samples, const char *only, problem *why);
void levels_free(level_array *levels);

// Somewhere worth going: in the open, in a corner, or at a link. False if there is no such ground.
bool level_pick_spot(const nav_view *view, random_state *random, vec3 centre, uint32_t radius,
                     uint32_t reachable_from, nav_spot *out);
