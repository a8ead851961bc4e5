// An outline seen from above, and how far it reaches up and down. Millimetres. Plain values; any
// thread.
#pragma once

#include "base/problem.h"
#include "nav/surface.h"

#define NAV_SHAPE_POINT_LIMIT 32
// For a radius, a width, a length, and each coordinate of a point.
#define NAV_SHAPE_SIZE_LIMIT 1000000

// Has a `radius`, or a `width` and a `length`, or `points`.
typedef struct nav_shape {
    vec3 centre;
    nav_xz direction; // Where its own +Z points. Zero: the world's.
    uint32_t height;  // Above and below the centre. 0: the floor at the centre, however it slopes.
    uint32_t radius;
    uint32_t half_angle_degrees; // Unless 0, makes the circle a sector round `direction`.
    uint32_t width, length;      // Along its own X and Z.
    uint32_t point_count;
    nav_xz points[NAV_SHAPE_POINT_LIMIT]; // From the centre, along its own axes; either way round.
} nav_shape;

// Every other function takes only shapes that pass.
bool nav_shape_check(const nav_shape *shape, problem *why);
// No point of it is further from its centre, in XZ.
double nav_shape_reach(const nav_shape *shape);
