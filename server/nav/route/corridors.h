// A* over corridors of polygons, for what view cones cannot express: costs and wide links. Each
// corridor carries its funnel, so the cost of reaching an edge is the true cost along that
// corridor. Only a few are kept for each edge, so the work is at most linear in the map, and the
// route is near the cheapest. Millimetres.
#pragma once

#include "nav/route/query.h"

// `*last` is the scratch's bend at the target.
search_result corridors_search(route_query *query, search_effort effort, uint32_t *last);

// Sets the distance to the start of each edge of every polygon connected to `from`, taking all
// links both ways, and lists those polygons in `reached`. Their distances are infinite beforehand.
// Returns what is left of the budget; if that is negative, the distances are incomplete.
int64_t corridors_flood(const nav_view *view, nav_scratch *scratch, nav_spot from, int64_t budget,
                        float *distances, index_array *reached);
