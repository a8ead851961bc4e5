// Whether a shape reaches an agent's height, or is on its floor. Millimetres and milliseconds. The
// loop's thread.
#pragma once

#include "nav/shape.h"
#include "nav/view.h"
#include "world/core/room_state.h"

// Nearer in height than this, two places are on one floor. Otherwise the ground between decides.
#define SAME_FLOOR_MM 1000
// A point may be so far over its floor, as the centre of a blast is.
#define OVER_FLOOR_MM 2500
// A mesh ends short of its walls, so a blast against one is over no ground.
#define BESIDE_FLOOR_MM 2000

// The ground within `radius` sideways that a point belongs to: that at about its height, or else
// that under it, or else that over it.
bool floor_of_point(const nav_view *view, vec3 point, uint32_t radius, nav_spot *out);

// `height` is the shape's. `position` is the agent's at `time`, near the shape in XZ. Both points
// are in the world, as on the wire.
bool shape_reaches_floor(room *self, vec3 centre, uint32_t height, const agent *mover,
                         vec3 position, uint64_t time);
