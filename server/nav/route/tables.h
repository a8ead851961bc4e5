// What route tables hold. Constant once built; any thread.
#pragma once

#include "nav/route/guide.h"
#include "nav/route/index.h"

struct nav_tables {
    nav_view *view;     // With every door open.
    route_index *index; // NULL where it would not fit.
    cell_tree *tree;    // Likewise, and on a surface too small to need one.
    portal_graph *graph;
    bool borrows;      // Those four are other tables'.
    guide_base *guide; // NULL if there is no tree.
};
