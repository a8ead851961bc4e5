// What route tables hold. Constant once built; any thread.
#pragma once

#include "nav/route/index.h"
#include "nav/route/landmarks.h"

struct nav_tables {
    nav_view *view;     // With every door open.
    route_index *index; // NULL where it would not fit.
    portal_graph *graph;
    bool borrows; // Those three are other tables'.
    route_landmarks landmarks;
};
