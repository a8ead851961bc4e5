// Whether a shape reaches an agent's height, or is on its floor. Millimetres and milliseconds. The
// loop's thread.
#pragma once

#include "nav/shape.h"
#include "world/core/room_state.h"

// Nearer in height than this, two places are on one floor. Otherwise the ground between decides.
#define SAME_FLOOR_MM 1000

// `height` is the shape's. `position` is the agent's at `time`, near the shape in XZ. Both points
// are in the world, as on the wire.
bool shape_reaches_floor(room *self, vec3 centre, uint32_t height, const agent *mover,
                         vec3 position, uint64_t time);
