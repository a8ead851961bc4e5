// From a search's portals to a route: the corridor of polygons that it found, pulled tight.
// Millimetres. All of these work on the query's scratch.
#pragma once

#include "nav/route/query.h"

// Lists the passages of the way that portals_search found. False if the budget ran out.
bool corridor_trace(route_query *query);
// Makes the passages those of the way back. They must have no one-way link.
void corridor_reverse(route_passages *passages);
// Sets the turns to those of the shortest walk through the passages that keeps to their joints, and
// returns its cost.
double corridor_pull(route_query *query);
// Pulls the corridor, and changes it until its walk gets no cheaper. Returns its cost.
double corridor_straighten(route_query *query);

// Drops the last passage instead if this one only leads back through it.
static inline void corridor_append(route_passages *passages, const route_passage *passage) {
    const route_passage *last = passages->count ? array_last(passages) : NULL;
    if (last && !last->is_joint && !passage->is_joint && last->polygons[0] == passage->polygons[1])
        passages->count -= 1;
    else
        array_push(passages, *passage);
}
