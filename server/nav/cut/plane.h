// Exact tests on the lattice of whole millimetres. A point's pixel is the square of what rounds to
// it. Any thread.
#pragma once

#include "nav/cut.h"
#include "nav/polygon.h"

// Keys are in the order of X, then Z.
static inline uint64_t point_key(nav_xz point) {
    return (uint64_t)((uint32_t)point.x ^ 0x80000000u) << 32 | ((uint32_t)point.z ^ 0x80000000u);
}

static inline nav_xz point_of_key(uint64_t key) {
    return (nav_xz){(int32_t)((uint32_t)(key >> 32) ^ 0x80000000u),
                    (int32_t)((uint32_t)key ^ 0x80000000u)};
}

static inline nav_box box_of_segment(nav_xz a, nav_xz b) {
    return (nav_box){{SMALLER(a.x, b.x), SMALLER(a.z, b.z)}, {LARGER(a.x, b.x), LARGER(a.z, b.z)}};
}

static inline nav_box box_of_polygon(const nav_polygon *polygon) {
    return (nav_box){nav_xz_of(polygon->min), nav_xz_of(polygon->max)};
}

static inline nav_box box_union(nav_box a, nav_box b) {
    return (nav_box){{SMALLER(a.min.x, b.min.x), SMALLER(a.min.z, b.min.z)},
                     {LARGER(a.max.x, b.max.x), LARGER(a.max.z, b.max.z)}};
}

// They meet, or else it holds no point.
static inline nav_box box_overlap(nav_box a, nav_box b) {
    return (nav_box){{LARGER(a.min.x, b.min.x), LARGER(a.min.z, b.min.z)},
                     {SMALLER(a.max.x, b.max.x), SMALLER(a.max.z, b.max.z)}};
}

static inline nav_box box_grown(nav_box box, int32_t by) {
    return (nav_box){{box.min.x - by, box.min.z - by}, {box.max.x + by, box.max.z + by}};
}

static inline bool box_holds(nav_box box, nav_xz point) {
    return (point.x >= box.min.x) & (point.x <= box.max.x) & (point.z >= box.min.z) &
           (point.z <= box.max.z);
}

static inline bool boxes_meet(nav_box a, nav_box b) {
    return (a.min.x <= b.max.x) & (a.max.x >= b.min.x) & (a.min.z <= b.max.z) &
           (a.max.z >= b.min.z);
}

// The box as a polygon, which has only edges and bounds, and keeps a pointer to `edges`.
static inline nav_polygon polygon_of_box(nav_box box, nav_edge edges[5]) {
    edges[0] = edges[4] = (nav_edge){.from = box.min};
    edges[1] = (nav_edge){.from = {box.max.x, box.min.z}};
    edges[2] = (nav_edge){.from = box.max};
    edges[3] = (nav_edge){.from = {box.min.x, box.max.z}};
    return (nav_polygon){.edges = edges,
                         .edge_count = 4,
                         .min = {box.min.x, 0, box.min.z},
                         .max = {box.max.x, 0, box.max.z}};
}

// A pixel has its two lower sides, and so one of its corners.
static inline bool segment_meets_pixel(nav_xz a, nav_xz b, nav_xz pixel) {
    int64_t twice_turn = 2 * nav_turn(a, b, pixel), x = b.x - a.x, z = b.z - a.z;
    return (llabs(twice_turn) < llabs(x) + llabs(z) || twice_turn == x - z) &&
           box_holds(box_of_segment(a, b), pixel);
}

// Whether the edge must bend to pass through the pixel's centre.
static inline bool edge_is_pinned_by(const nav_edge *edge, nav_xz pixel) {
    return !nav_xz_equal(edge[0].from, pixel) && !nav_xz_equal(edge[1].from, pixel) &&
           segment_meets_pixel(edge[0].from, edge[1].from, pixel);
}

static inline bool signs_differ(int64_t a, int64_t b) {
    return ((a ^ b) < 0) & (a != 0) & (b != 0);
}

static inline bool has_separating_edge(const nav_polygon *polygon, const nav_polygon *other) {
    for (uint32_t i = 0; i < polygon->edge_count; i++) {
        nav_xz a = polygon->edges[i].from, b = polygon->edges[i + 1].from;
        uint32_t beyond = 0;
        while (beyond < other->edge_count && nav_turn(a, b, other->edges[beyond].from) < 0)
            beyond++;
        if (beyond == other->edge_count)
            return true;
    }
    return false;
}

// Touching counts.
static inline bool polygons_meet(const nav_polygon *a, const nav_polygon *b) {
    return nav_box_meets(box_of_polygon(a), b) && !has_separating_edge(a, b) &&
           !has_separating_edge(b, a);
}

static inline bool polygon_covers(const nav_polygon *outer, const nav_polygon *inner) {
    nav_box box = box_of_polygon(outer);
    if (!box_holds(box, nav_xz_of(inner->min)) || !box_holds(box, nav_xz_of(inner->max)))
        return false;
    for (uint32_t i = 0; i < inner->edge_count; i++)
        if (!nav_polygon_holds(outer, inner->edges[i].from))
            return false;
    return true;
}
