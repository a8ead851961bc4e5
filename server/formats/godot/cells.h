// Godot takes all the corners in one cell of its map for the same corner. Any thread.
#pragma once

#include "formats/godot/regions.h"

// In 2D, layers of tiles repeat each other's ground, and one point must not lie on two floors. Of
// regions that match corner for corner, the first takes the layers of all, and the others are
// disabled.
void godot_merge_copies(godot_regions *all, mesh *out);
// Joins those edges of one map whose ends are in the same two cells. Returns how many are still
// open, having moved them to the front in their order.
uint32_t godot_join_by_cells(const godot_regions *all, seam_edge *edges, uint32_t count, mesh *out);
