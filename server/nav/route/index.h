// The route index: every shortest route of a surface, for one profile with all doors open.
//
// Its nodes are the corners that a route can bend round, and the ends of links that have no width.
// A route enters a node by one of its two ports and leaves by the other: node n has ports 2n and
// 2n + 1. A corner's ports are the two wedges in which a line can touch it without meeting its
// walls. A link end's even port faces the ground and its odd port the link.
//
// Millimetres. Constant once built; any thread.
#pragma once

#include "nav/route/query.h"

#define INDEX_BYTE_LIMIT ((size_t)16 << 20)
#define INDEX_NODE_LIMIT 32767
#define INDEX_POINT_LIMIT 65536
#define INDEX_UNITS_PER_MM 16
// 134 km, so that two lengths add up in 32 bits.
#define INDEX_LENGTH_LIMIT INT32_MAX

typedef struct index_node {
    nav_spot spot;
    uint32_t link; // NAV_NONE at a corner.
} index_node;

// The part of a polygon that a port sees: what lies between two rays from its node. Each ray goes
// through one of `points`; the node's own point sets no bound.
typedef struct visible_wedge {
    uint16_t port, right, left;
} visible_wedge;

// A shortest way from a port to a hub. Any shortest route has a hub that both its ends list.
typedef struct index_label {
    uint16_t hub;  // By rank; a port's labels rise in it.
    uint16_t next; // The port by which the way leaves its next node.
    uint32_t length;
} index_label;

typedef struct index_labels {
    uint32_t *first; // Per port, and one more.
    index_label *items;
} index_labels;

typedef struct route_index {
    const nav_view *view;     // What it was built from. Borrowed.
    ARRAY(index_node) nodes;  // The ends of a link are neighbours: its start, then its end.
    uint32_t link_node_count; // These come first.
    ARRAY(nav_xz) points;     // The nodes', then others that rays go through.
    uint32_t *first_wedge;    // Per polygon, and one more.
    visible_wedge *wedges;    // A polygon's are in order of their nodes' distance from its middle.
    index_labels labels[2];   // Away from a port, and towards it. The same without one-way links.
    index_array wide_links;   // Left out.
    size_t bytes;
} route_index;

// NULL if it would pass a limit. The view has no closed door and no patch.
route_index *index_build(const nav_view *view);
// Accepts NULL.
void index_free(route_index *index);

// The shortest route on the base surface between two spots that do not see each other. False if
// the index holds none, or the budget is spent.
bool index_route(const route_index *index, route_query *query, nav_path *path);

static inline bool visible_wedge_holds(const route_index *index, visible_wedge wedge,
                                       nav_xz point) {
    const nav_xz *points = index->points.items;
    nav_xz node = points[wedge.port / 2], out = xz_step(node, point);
    return (xz_cross(xz_step(node, points[wedge.right]), out) |
            xz_cross(out, xz_step(node, points[wedge.left]))) >= 0;
}
