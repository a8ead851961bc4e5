// The tables' landmarks, set for one target. Millimetres. For the length of one search.
#pragma once

#include "nav/fetch.h"
#include "nav/route/tables.h"

typedef struct route_compass {
    const route_landmarks *landmarks; // NULL if there are none to steer by.
    landmark_range target;
    uint32_t edge_count; // A patch's own edges come after these, and have no landmarks.
    double patch_floor;
} route_compass;

// Landmarks are not exact, so only weighted A* has them.
static inline route_compass compass_of(const route_query *query, search_effort effort) {
    const nav_tables *tables = query->view->tables;
    const nav_surface *surface = query->view->surface;
    if (effort.weight == 1 || !tables || !tables->landmarks.rows ||
        query->to.polygon >= surface->base_polygon_count)
        return (route_compass){0};
    return (route_compass){&tables->landmarks,
                           landmarks_range(&tables->landmarks,
                                           nav_polygon_at(surface, query->to.polygon),
                                           nav_xz_of(query->to.position)),
                           tables->view->surface->edge_count, query->patch_floor};
}

// About the least length to the target from a corner, for a way that is `length` long at `from` and
// goes straight to it; 0 if nothing is known.
static inline double compass_rest(const route_compass *compass, const nav_polygon *polygon,
                                  uint32_t vertex, nav_xz from, double length) {
    if (polygon->first_edge >= compass->edge_count)
        return 0;
    double rest =
        landmarks_bound(compass->landmarks, polygon->first_edge + vertex, &compass->target);
    // Landmarks know nothing of the short cuts that a patch may have brought.
    if (compass->patch_floor < INFINITY)
        rest = lesser(rest, compass->patch_floor - length -
                                xz_distance(from, polygon->edges[vertex].from));
    return rest;
}

static inline void compass_fetch(const route_compass *compass, const nav_polygon *polygon) {
    if (polygon->first_edge < compass->edge_count)
        fetch_ahead(&compass->landmarks->rows[polygon->first_edge], 3 * sizeof(landmark_row));
}
