// A* over portals, for any costs, doors and links. It reads the view as it is and keeps nothing, so
// a change of ground costs it no preparation. Millimetres.
#pragma once

#include "nav/route/query.h"

// The numbers of the two portals that every search begins with, each a single point.
#define START_PORTAL 0u
#define TARGET_PORTAL 1u

// Leaves the scratch's portals for corridor_trace. Gives up only when the budget is spent.
search_result portals_search(route_query *query);

// Reaches every portal connected to the query's start, taking all links both ways, and enough walls
// that every vertex is on one or the other. False if the budget ran out.
bool portals_flood(route_query *query);

static inline const nav_landing *portal_landing(const route_query *query,
                                                const route_portal *portal) {
    return &query->view->surface->landings.items[portal->key - query->view->surface->edge_count];
}

// The height that a link between two portals counts as distance.
float portals_rise(const route_query *query, const route_portal *from, const route_portal *to);
