// What the ground does to a line of sight. Millimetres. Nothing is kept; any thread.
#pragma once

#include "nav/outline.h"
#include "nav/view.h"

// Whether the line keeps to open ground and ends on the floor of `to`. It may leave the ground in
// the `gaps`, which rise by their starts and may overlap.
bool nav_ground_lets_see(const nav_view *view, nav_spot from, nav_spot to, const nav_span *gaps,
                         uint32_t gap_count);
// Whether a shape stands on the floor under a point that is within its outline.
bool nav_shape_is_on_floor(const nav_view *view, const nav_shape *shape, vec3 point);
