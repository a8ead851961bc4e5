// Chooses the points through which ways from one leaf to another are measured. Any thread.
#pragma once

#include "nav/route/cells.h"

// Fills the plans of the leaves, whose vertices have their numbers. False if one has too many.
// With `thins`, tables are smaller and a little less exact.
bool cells_place_posts(cell_tree *tree, const nav_view *view, bool thins);
