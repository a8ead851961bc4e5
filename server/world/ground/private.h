// What the changes of ground keep and share. Only this folder includes it.
#pragma once

#include "world/core/emit.h"
#include "world/crowd/following.h"
#include "world/ground/ground.h"
#include "world/ground/repair.h"
#include "world/space/trajectory.h"

typedef struct door_outline {
    bool known;
    nav_xz min, max;
    uint32_t first_polygon, polygon_count; // In `door_polygons`.
} door_outline;

typedef struct room_ground {
    bool is_placing;
    door_outline *door_outlines; // By door, each measured when it first closes.
    index_array door_polygons;
} room_ground;

// Takes over the reference to `map`. The one before it stays alive, for fairness.
void adopt_map(room *self, const map_generation *map);
void reply_with_map(room *self, const room_input *input);
// From the generation before the room's present one, with no part moved.
ground_change change_for(const room *self, const agent *mover, const map_generation *before,
                         uint32_t profile_before);
