// A* over portals, for any costs, doors and links. It reads the view as it is and keeps nothing, so
// a change of ground costs it no preparation. Millimetres.
#pragma once

#include "nav/route/estimate.h"

// The numbers of the two portals that every search begins with, each a single point.
#define START_PORTAL 0u
#define TARGET_PORTAL 1u

#define ENDLESS_PATIENCE UINT32_MAX

// Leaves the scratch's portals for corridor_trace. Once it has spent `patience` of the budget, the
// estimate, which must then have no field, takes up the view's guide.
search_result portals_search(route_query *query, const route_estimate *estimate, int64_t patience);

static inline const nav_landing *portal_landing(const route_query *query,
                                                const route_portal *portal) {
    return &query->view->surface->landings
                .items[portal->gate.key - query->view->surface->edge_count];
}

// The height that a link between two portals counts as distance.
float portals_rise(const route_query *query, const route_portal *from, const route_portal *to);
