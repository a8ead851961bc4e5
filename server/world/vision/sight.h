// Lines of sight, past the mesh's walls, shut doors, the map's sight shapes and the obstacles that
// block sight. Any room may ask, and pays nothing until it does. Millimetres. The loop's thread.
#pragma once

#include "world/core/room_state.h"

// One end of a line. It holds until the ground changes.
typedef struct sight_point {
    vec3 in_world;
    frame_id frame;
    nav_spot spot; // In that frame. Over no ground, its polygon is NAV_NONE.
} sight_point;

// Any point of the world that is in range. The hole that it may be in hides nothing.
sight_point sight_point_at(room *self, vec3 point);
// The same, but one that is just off the ground looks from the nearest.
sight_point sight_point_of_centre(room *self, vec3 centre);
// Where an agent is now.
sight_point sight_point_of(room *self, const agent *subject);
// It charges for its work, which grows with the line's length.
bool sight_is_clear(room *self, const sight_point *from, const sight_point *to);

// After the room's map has changed in anything but its obstacles.
void sight_note_map(room *self);
// After that obstacle has come, gone or moved. Says whether any line may have changed.
bool sight_note_obstacle(room *self, uint32_t id);
void sight_close(room *self);
