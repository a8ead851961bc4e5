// Numbered shapes by place; all zeros is an empty one. It keeps only their bounds. Millimetres.
// Any thread may search one that no other changes.
#pragma once

#include "base/id_map.h"
#include "nav/grid.h"
#include "nav/shape.h"

typedef struct shape_filing {
    nav_box box;
    uint32_t number;
} shape_filing;

typedef ARRAY(shape_filing) shape_cell;

typedef struct shape_grid {
    id_map cells;
    shape_cell oversized;
    uint32_t count;
} shape_grid;

// Takes only a shape that has passed nav_shape_check.
shape_filing shape_filing_of(const nav_shape *shape, uint32_t number);
void shape_grid_add(shape_grid *self, shape_filing filing);
// As it was added.
void shape_grid_remove(shape_grid *self, shape_filing filing);
void shape_grid_free(shape_grid *self);
// Replaces `out` with the numbers of those that the segment may meet. Gives how many cells and
// shapes it has read.
uint32_t shape_grid_find(const shape_grid *self, nav_xz from, nav_xz to, index_array *out);
