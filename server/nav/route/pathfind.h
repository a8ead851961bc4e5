// Routes that the index does not have, over any costs, doors, links and obstacles. They are near
// the cheapest. Millimetres.
#pragma once

#include "nav/route/query.h"

// Fills `path` only if it finds one. Gives up only when the budget is spent.
search_result pathfind(route_query *query, nav_path *path);
