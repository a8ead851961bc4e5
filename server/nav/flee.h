// The point within a walk that is farthest from a threat, as the crow flies. A walk is measured as
// by nav_path_walk_length, and areas' costs do not count. Millimetres. Nothing is kept; any thread.
#pragma once

#include "nav/route.h"

// It looks round no more corners than this, the most promising first.
#define NAV_FLEE_CORNER_LIMIT 512

typedef struct nav_flight {
    nav_spot from; // Open in the view.
    nav_xz threat;
    uint32_t walk;
} nav_flight;

// Both replace `path`. The first is quick, and true only if nothing bars the way straight off. The
// second suits a worker. It gives NAV_COMPLETE, with two equal corners for one that is cornered, or
// NAV_OUT_OF_BUDGET.
bool nav_flee_straight(const nav_view *view, const nav_flight *flight, nav_path *path);
nav_outcome nav_flee(const nav_view *view, nav_scratch *scratch, const nav_flight *flight,
                     nav_path *path);
