// Plane geometry on one polygon of a surface, for nav/ itself. Millimetres; any thread.
#pragma once

#include "base/fetch.h"
#include "nav/surface.h"

// A point in XZ that need not be on the millimetre lattice.
typedef struct nav_point {
    double x, z;
} nav_point;

static inline nav_point nav_point_of(nav_xz point) {
    nav_point exact = {point.x, point.z};
    return exact;
}

static inline nav_xz nav_point_round(nav_point point) {
    nav_xz rounded = {round_to_int(point.x), round_to_int(point.z)};
    return rounded;
}

// A point that is out of range stops at the limit.
static inline nav_xz nav_point_round_in_range(nav_point point) {
    const double limit = COORDINATE_LIMIT_MM;
    nav_point within = {fmax(-limit, fmin(point.x, limit)), fmax(-limit, fmin(point.z, limit))};
    return nav_point_round(within);
}

static inline nav_point nav_point_between(nav_point a, nav_point b, double fraction) {
    nav_point between = {a.x + (b.x - a.x) * fraction, a.z + (b.z - a.z) * fraction};
    return between;
}

static inline double nav_point_distance(nav_point a, nav_point b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.z - b.z) * (a.z - b.z));
}

static inline double nav_point_dot(nav_point a, nav_point b) {
    return a.x * b.x + a.z * b.z;
}

static inline nav_point nav_point_plus(nav_point point, nav_point step, double times) {
    return (nav_point){point.x + step.x * times, point.z + step.z * times};
}

// How far along a to b, from 0 to 1, the point nearest to `point` is.
static inline double nav_segment_fraction(nav_point a, nav_point b, nav_point point) {
    double x = b.x - a.x, z = b.z - a.z, squared = x * x + z * z;
    double along = (point.x - a.x) * x + (point.z - a.z) * z;
    return along <= 0 ? 0 : along >= squared ? 1 : along / squared;
}

static inline nav_point nav_segment_nearest(nav_point a, nav_point b, nav_point point) {
    return nav_point_between(a, b, nav_segment_fraction(a, b, point));
}

// The dot product of a to b with c to d. Exact.
static inline int64_t nav_dot(nav_xz a, nav_xz b, nav_xz c, nav_xz d) {
    return (int64_t)(b.x - a.x) * (d.x - c.x) + (int64_t)(b.z - a.z) * (d.z - c.z);
}

// The outline counts as inside.
static inline bool nav_polygon_holds(const nav_polygon *polygon, nav_xz point) {
    for (uint32_t i = 0; i < polygon->edge_count; i++)
        if (nav_turn(polygon->edges[i].from, polygon->edges[i + 1].from, point) < 0)
            return false;
    return true;
}

// A lattice point of the polygon within `reach` steps of `point` on both axes; the nearest, if any.
bool nav_polygon_settle(const nav_polygon *polygon, nav_point point, int32_t reach, nav_xz *out);
// The polygon's point nearest to `point`, to a millimetre or so unless the polygon is a sliver.
nav_xz nav_polygon_nearest(const nav_polygon *polygon, nav_point point);
// The fractions of a to b between which it is within `margin` of every edge's inner side.
bool nav_polygon_clip(const nav_polygon *polygon, nav_point a, nav_point b, double margin,
                      double fractions[2]);
