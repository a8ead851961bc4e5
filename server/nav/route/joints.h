// Where a route crosses a wide link or a change of cost. Such a point may slide along a segment,
// so no funnel finds it. Millimetres.
#pragma once

#include "nav/route/query.h"

// Puts one of the passage's points `along` its gate. At an edge, there is only end 0.
void joint_set(const route_query *query, route_passage *passage, int end, double along);
// Moves each joint to its best place between the turns on either side. False if none moved. The
// turns are then out of date.
bool joints_slide(route_query *query);
// Takes each joint half of the way back to where it was before the last slide, or all of it.
void joints_retreat(route_query *query, bool halfway);
