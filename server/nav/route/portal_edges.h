// The edges of a polygon as a view has them now, for ground that a portal graph lacks. Any thread.
#pragma once

#include "nav/route/portal_graph.h"

#define NO_ENTRY ((nav_xz){INT32_MIN, 0})

// Bit n: edge n is neither a wall nor the way in. Which are cannot be foreseen, so this has no
// branch.
static inline uint64_t exits_among(const nav_edge *edges, uint32_t count, nav_xz entry) {
    uint64_t exits = 0;
    while (count--)
        exits = 2 * exits + ((edges[count].neighbour != NAV_NONE) &
                             (memcmp(&edges[count].from, &entry, sizeof entry) != 0));
    return exits;
}

// Sets where an edge leads, or returns NULL. Most of a piece's lead to another of the same block,
// which needs no looking up.
static inline const nav_polygon *polygon_beyond(const nav_surface *surface, uint32_t number,
                                                const nav_polygon *polygon, nav_side *far) {
    uint32_t place = nav_place_in_block(surface, number),
             far_place = far->polygon - (number - place);
    if (number >= surface->first_piece && far_place < NAV_PIECES_PER_BLOCK)
        return polygon - place + far_place;
    if (surface->has_replaced_polygons)
        *far = nav_redirect(surface, *far);
    return far->polygon == NAV_NONE ? NULL : nav_polygon_at(surface, far->polygon);
}

// Lists the edges of any open polygon, with no vertices, but for the one that starts at `entry`.
// There must be room for one more than it has. Returns the list's end.
static inline portal_edge *portal_edges_list(const nav_view *view, uint32_t number,
                                             const nav_polygon *polygon, nav_xz entry,
                                             portal_edge *next) {
    for (uint32_t first = 0; first < polygon->edge_count; first += 64)
        for (uint64_t exits = exits_among(polygon->edges + first,
                                          SMALLER(polygon->edge_count - first, 64), entry);
             exits; exits &= exits - 1) {
            uint32_t i = first + (uint32_t)__builtin_ctzll(exits);
            nav_side far = {polygon->edges[i].neighbour, polygon->edges[i].twin};
            const nav_polygon *beyond = polygon_beyond(view->surface, number, polygon, &far);
            if (!beyond)
                continue;
            fetch_line(beyond->edges);
            uint32_t key = SMALLER(polygon->first_edge + i, beyond->first_edge + far.edge);
            *next =
                portal_edge_along(xz_segment_of_edge(&polygon->edges[i]), key, far, beyond->region);
            next += view->region_costs[beyond->region] >= 0;
        }
    next->gate.ends.ends[0] = (nav_xz){0};
    return next;
}

// The same, replacing `out`.
static inline void portal_edges_of(const nav_view *view, uint32_t number,
                                   const nav_polygon *polygon, nav_xz entry, portal_edges *out) {
    portal_edge *first = array_reserve(out, polygon->edge_count + 1);
    out->count = (uint32_t)(portal_edges_list(view, number, polygon, entry, first) - first);
}
