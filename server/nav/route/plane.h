// Arithmetic on points and steps in XZ. Millimetres; products are exact. Any thread.
#pragma once

#include "nav/view.h"

static inline nav_xz xz_step(nav_xz from, nav_xz to) {
    return (nav_xz){to.x - from.x, to.z - from.z};
}

static inline int64_t xz_cross(nav_xz a, nav_xz b) {
    return (int64_t)a.x * b.z - (int64_t)a.z * b.x;
}

static inline int64_t xz_dot(nav_xz a, nav_xz b) {
    return (int64_t)a.x * b.x + (int64_t)a.z * b.z;
}

static inline double xz_distance(nav_xz a, nav_xz b) {
    nav_xz step = xz_step(a, b);
    return sqrt((double)xz_dot(step, step));
}

// Unlike fmin and fmax, these compile to one instruction.
static inline double lesser(double a, double b) {
    return a < b ? a : b;
}

static inline double greater(double a, double b) {
    return a > b ? a : b;
}

// Which way it goes cannot be foreseen, so this has no branch.
static inline nav_xz xz_choose(bool first, nav_xz a, nav_xz b) {
    int32_t mask = -(int32_t)first;
    return (nav_xz){(a.x & mask) | (b.x & ~mask), (a.z & mask) | (b.z & ~mask)};
}

static inline nav_xz xz_middle_of(const nav_polygon *polygon) {
    return (nav_xz){polygon->min.x + (polygon->max.x - polygon->min.x) / 2,
                    polygon->min.z + (polygon->max.z - polygon->min.z) / 2};
}

static inline double xz_distance_to_box(nav_xz point, nav_xz min, nav_xz max) {
    nav_xz nearest = {LARGER(min.x, SMALLER(point.x, max.x)),
                      LARGER(min.z, SMALLER(point.z, max.z))};
    return xz_distance(point, nearest);
}

typedef struct xz_segment {
    nav_xz ends[2];
} xz_segment;

static inline xz_segment xz_segment_of_edge(const nav_edge *edge) {
    return (xz_segment){{edge[0].from, edge[1].from}};
}

static inline xz_segment xz_segment_of_landing(const nav_landing *landing) {
    return (xz_segment){
        {nav_xz_of(landing->spots[0].position), nav_xz_of(landing->spots[1].position)}};
}

static inline bool xz_segment_is_point(xz_segment segment) {
    return nav_xz_equal(segment.ends[0], segment.ends[1]);
}

static inline bool link_has_width(const nav_surface *surface, const nav_link *link) {
    for (int end = 0; end < 2; end++)
        if (link->landing_count[end] > 1 ||
            !xz_segment_is_point(
                xz_segment_of_landing(&surface->landings.items[link->first_landing[end]])))
            return true;
    return false;
}

static inline bool polygon_has_landing(const nav_surface *surface, uint32_t polygon) {
    uint32_t count = 0;
    if (nav_may_have_landing(surface, polygon))
        nav_landings_on(surface, polygon, &count);
    return count;
}

static inline uint32_t next_vertex(const nav_polygon *polygon, uint32_t vertex) {
    return (vertex + 1) * (vertex + 1 < polygon->edge_count);
}

static inline double xz_distance_to_segment(nav_xz point, xz_segment segment) {
    nav_xz along = xz_step(segment.ends[0], segment.ends[1]);
    nav_xz out = xz_step(segment.ends[0], point);
    int64_t reach = xz_dot(along, out), squared_length = xz_dot(along, along);
    if (reach <= 0 || reach >= squared_length)
        return xz_distance(point, segment.ends[reach > 0]);
    return fabs((double)xz_cross(along, out)) / sqrt((double)squared_length);
}
