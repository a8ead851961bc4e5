// Halves a surface again and again where few edges and links cross. One thread at a time.
#pragma once

#include "nav/route/cells.h"

// Fills the tree's `polygons`, and its cells' children, parents and ranges.
void cells_dissect(cell_tree *tree, const nav_view *view);
