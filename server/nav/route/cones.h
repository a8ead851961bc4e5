// A* over view cones: what the start, or a corner or link end on the way, sees through an edge.
// It ignores costs, and its route is exactly the shortest. Millimetres.
#pragma once

#include "nav/route/query.h"

// Gives up at a wide link, or after spending `allowance`. Fills `path` only if it finds one.
search_result cones_search(route_query *query, uint32_t allowance, nav_path *path);
