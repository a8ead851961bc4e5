// A shape seen from above, made ready to be asked what it holds. Its edge is inside it. Points are
// offsets from its centre along the world's axes, in millimetres. Plain values; any thread.
#pragma once

#include "nav/polygon.h"
#include "nav/shape.h"

#define NAV_SPAN_LIMIT (NAV_SHAPE_POINT_LIMIT / 2 + 1)

typedef struct nav_outline {
    bool is_circle;
    double radius;      // Of a circle or a sector; else 0.
    nav_point min, max; // Its bounds.
    nav_point forward;  // Of length 1.
    double cosine;      // Of a sector's half angle.
    // A box's or a polygon's. A sector has the end of one side, its centre, and the other end.
    uint32_t corner_count;
    nav_point corners[NAV_SHAPE_POINT_LIMIT];
} nav_outline;

// Fractions of a segment.
typedef struct nav_span {
    double from, to;
} nav_span;

// `shape` has passed nav_shape_check.
void nav_outline_make(nav_outline *self, const nav_shape *shape);
bool nav_outline_holds(const nav_outline *self, nav_point point);
// To its edge, from inside or outside.
double nav_outline_edge_distance(const nav_outline *self, nav_point point);
// The stretches of a to b that are inside, in order. One that only touches at a point is left out.
// If a is b, that is all of it or none.
uint32_t nav_outline_spans(const nav_outline *self, nav_point a, nav_point b,
                           nav_span out[NAV_SPAN_LIMIT]);
