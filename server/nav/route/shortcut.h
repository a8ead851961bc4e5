// Straight walks between a route's corners. Millimetres.
#pragma once

#include "nav/route/query.h"

// Whether there is a straight walk, all of it over the query's cheapest ground. A walk along the
// border of two costs pays the lower. Unlike nav_sees, it spends the budget and stops with it.
bool shortcut_is_cheapest(route_query *query, nav_spot from, nav_spot to);
// Drops the corners at which the path neither turns nor meets a link.
void shortcut_straights(route_query *query, nav_path *path);
