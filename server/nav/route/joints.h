// Where a route crosses a wide link or a change of cost. Such a point may slide along a segment,
// so no funnel finds it. Millimetres.
#pragma once

#include "nav/route/query.h"

// The polygon that one of a passage's points stands in. At an edge, there is only end 0.
static inline const nav_polygon *joint_polygon(const route_query *query,
                                               const route_passage *passage, int end) {
    int side = passage->link == NAV_NONE ? passage_cheaper_side(passage) : end;
    return nav_polygon_at(query->view->surface, passage->polygons[side]);
}

// Puts one of the passage's points `along` its gate. Beside an edge of a sliver it may be outside
// its polygon, until joints_settle.
void joint_set(const route_query *query, route_passage *passage, int end, double along);

typedef struct slide_result {
    bool moved;
    double saving;    // Of the route's cost, if the turns stand.
    bool turns_stand; // The turns still make a walk through the corridor.
} slide_result;

// Moves each joint, and its turn, to its best place between the turns on either side, unless it
// is on an edge and would save no more than `least_saving`.
slide_result joints_slide(route_query *query, double least_saving);
// Moves into its polygon each joint that is outside. False if none is.
bool joints_settle(route_query *query);
// Takes each joint half of the way back to where it was before the last slide, or all of it.
void joints_retreat(route_query *query, bool halfway);
