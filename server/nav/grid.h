// Finds polygons by place, for nav/ itself. The cells wrap around, so a map of far-flung parts
// needs no more of them than a compact one. Millimetres. Constant once built; any thread.
#pragma once

#include "nav/surface.h"

typedef struct nav_grid {
    uint32_t first_polygon, polygon_count;
    uint32_t shift; // A cell's side is 2 to this power.
    uint32_t column_bits, row_bits;
    uint32_t *first_entry; // Per cell, and one more.
    uint32_t *entries;     // Polygons.
} nav_grid;

// Indexes `count` polygons, numbered from `first`. The grid owns its arrays.
void nav_grid_build(nav_grid *grid, const nav_polygon *polygons, uint32_t first, uint32_t count);
void nav_grid_free(nav_grid *grid);
size_t nav_grid_bytes(const nav_grid *grid);

static inline uint32_t nav_grid_cell(const nav_grid *grid, int32_t column, int32_t row) {
    return ((uint32_t)row & ((1u << grid->row_bits) - 1)) << grid->column_bits |
           ((uint32_t)column & ((1u << grid->column_bits) - 1));
}

typedef struct nav_box {
    nav_xz min, max;
} nav_box;

// The box of a segment or point, grown by any `radius` and cut to the range of coordinates.
nav_box nav_box_around(nav_xz a, nav_xz b, double radius);

static inline bool nav_box_meets(nav_box box, const nav_polygon *polygon) {
    return box.min.x <= polygon->max.x && box.max.x >= polygon->min.x &&
           box.min.z <= polygon->max.z && box.max.z >= polygon->min.z;
}

typedef void nav_visitor(void *context, uint32_t polygon);

// Visits every polygon that meets the box, disabled ones and those that a patch replaced too, and
// maybe some near it. A polygon may be visited more than once. The work is never much above one
// pass over the surface.
void nav_visit(const nav_surface *surface, nav_box box, nav_visitor *visit, void *context);
// The same polygons, each once and in rising order. Replaces `out`.
void nav_collect(const nav_surface *surface, nav_box box, index_array *out);
