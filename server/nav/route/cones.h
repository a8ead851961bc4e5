// A* over view cones: what the start, or a corner or link end on the way, sees through an edge.
// It ignores costs, and its routes are taut. Millimetres.
#pragma once

#include "nav/route/query.h"

// Gives up at a wide link. With a weight of 1 the route is the shortest. `*last` is the scratch's
// bend at the target.
search_result cones_search(route_query *query, search_effort effort, uint32_t *last);
