// Straight walks over the ground, exact in XZ. They cross no link and never change floors. A walk
// may graze a corner or run along a wall. Millimetres; every point must be within
// COORDINATE_LIMIT_MM, and every starting spot open. Nothing is kept; any thread.
#pragma once

#include "nav/path.h"
#include "nav/polygon.h"

typedef struct nav_hit {
    bool blocked;  // A wall came before the target's XZ.
    nav_spot spot; // The farthest point reached.
    vec3 normal;   // Of that wall, pointing back at the ground, of length 1000; else zero.
} nav_hit;

nav_hit nav_trace(const nav_view *view, nav_spot from, nav_xz to);
// The same, but quicker where it fails: false at a wall, else the spot at `to`.
bool nav_walks_to(const nav_view *view, nav_spot from, nav_xz to, nav_spot *out);
// Whether the straight walk from `from` ends on `to` itself, not above or below it.
bool nav_sees(const nav_view *view, nav_spot from, nav_spot to);
// Whether two spots with the same XZ are one place, though they may name different polygons.
bool nav_same_place(const nav_view *view, nav_spot a, nav_spot b);
// The spot at `fraction` (0 to 1) of the straight walk between two spots that see each other, or
// would if rounding had not made their line clip a wall.
nav_spot nav_along(const nav_view *view, nav_spot from, nav_spot to, double fraction);

static inline nav_point flat_spot(nav_spot spot) {
    return nav_point_of(nav_xz_of(spot.position));
}

#define NAV_SLIDE_CORNER_LIMIT 32

// Walks towards `to`. At a wall, what is left of the step is projected onto the wall, and the first
// direction is taken up again where the wall ends. Replaces `path`; one corner means no movement.
// The result has the last spot, and is `blocked` if any wall turned or stopped the walk.
nav_hit nav_slide(const nav_view *view, nav_spot from, nav_xz to, nav_path *path);
