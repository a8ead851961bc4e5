// When and where a cell is halved. Both depend only on its polygon and its rings, and not on the
// order in which those came. Millimetres; any thread.
#pragma once

#include "nav/cut/storage.h"

// The box of a polygon's first cell.
nav_box halving_first_box(const nav_polygon *polygon);
// Adds a ring to a cell's load, or takes it off with a `change` of -1. False if it misses the box.
bool halving_weigh(cell_load *load, nav_box box, const cut_ring *ring, int32_t change);
bool halving_is_due(const cut_cell *cell);
// It is too small to halve, and has more outlines than NAV_CUT_CROWDING_LIMIT.
bool halving_is_crowded(const cut_cell *cell);
// Gives `half` its box and sides. The box is no larger than the polygon needs.
void halving_shape(const cut_cell *cell, const nav_polygon *polygon, bool is_upper, cut_cell *half);
// The leaf under a cell that has the ground on the left of an edge.
const cut_cell *halving_leaf_left_of(const cut_cell *cell, nav_xz from, nav_xz to);
