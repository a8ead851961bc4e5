// The slow reference for obstacles, which shares no code with the cutting. Millimetres. Any thread.
#pragma once

#include "nav/polygon.h"
#include "nav/shape.h"

static inline double segment_distance(nav_point a, nav_point b, nav_point point) {
    return nav_point_distance(nav_segment_nearest(a, b, point), point);
}

// From the shape's outline; negative inside it.
double shape_distance(const nav_shape *shape, double x, double z);
