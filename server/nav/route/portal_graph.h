// The edges between a surface's polygons, laid out for the portal search: no walls, and all that a
// step reads side by side. Millimetres. Constant once built; any thread.
#pragma once

#include "base/fetch.h"
#include "base/lanes.h"
#include "nav/cut/storage.h"
#include "nav/route/cells.h"

// An edge, as one of its two polygons has it.
typedef struct portal_gate {
    xz_segment ends;
    uint16_t leaf_vertices[2]; // Or NO_VERTEX, on ground that no leaf has.
    uint32_t key;              // The lower of the surface's two numbers for it.
} portal_gate;

typedef struct portal_edge {
    portal_gate gate;
    nav_side far; // In the graph, this may since have been replaced.
    float width, inverse_width;
    uint32_t far_region;
    uint32_t far_edges : 31; // Where those of the far polygon start in the graph, or 0.
    uint32_t leads_into_pocket : 1;
} portal_edge;

typedef ARRAY(portal_edge) portal_edges;

// An end of an edge, and what the polygons that are connected there have in common: its height
// times VERTEX_HEIGHT_STEP, plus these flags.
typedef int32_t portal_vertex;

enum {
    VERTEX_HAS_HEIGHT = 1, // All of them agree on it.
    VERTEX_IS_AT_WALL = 2,
    VERTEX_HEIGHT_STEP = 4,
};

static inline int32_t vertex_height(portal_vertex vertex) {
    return (vertex & -VERTEX_HEIGHT_STEP) / VERTEX_HEIGHT_STEP;
}

// A polygon.
typedef struct portal_node {
    uint32_t first_edge, end_edge;
    uint32_t leaf; // The tree's, or NAV_NONE.
    // A pocket is ground with no link and one way in, from a polygon of its own region. A route
    // enters it only to end there. This is its first polygon, or NAV_NONE.
    uint32_t pocket;
} portal_node;

typedef struct portal_graph {
    const nav_surface *surface; // Borrowed.
    const cell_tree *tree;      // Borrowed; may be NULL.
    uint32_t polygon_count;
    portal_edges edges;            // Leaf by leaf, and one more.
    portal_node *nodes;            // Per polygon, and one more.
    ARRAY(portal_vertex) vertices; // Two for each edge.
} portal_graph;

// The view has no closed door and no patch.
portal_graph *portal_graph_build(const nav_view *view, const cell_tree *tree);
void portal_graph_free(portal_graph *graph);
size_t portal_graph_bytes(const portal_graph *graph);

// Whether a polygon of the graph has been replaced. It is nav_is_replaced, but quicker.
static inline bool portal_graph_is_stale_at(const nav_surface *surface, uint32_t polygon) {
    return surface->replaced_polygons.count ? nav_is_replaced(surface, polygon)
                                            : cut_polygon_of(surface, polygon) != NULL;
}

static inline bool portal_edge_starts_at(const portal_edge *edge, nav_xz point) {
    return memcmp(&edge->gate.ends, &point, sizeof point) == 0;
}

static inline void portal_graph_fetch_edges(const portal_graph *graph, uint32_t first) {
#pragma GCC unroll 3
    for (size_t line = 0; line < 3; line++)
        fetch_line((const char *)&graph->edges.items[first] + line * CACHE_LINE_BYTES);
}

// Asks early for what lies beyond an edge.
static inline void portal_graph_fetch(const portal_graph *graph, const portal_edge *edge) {
    fetch_line(&graph->nodes[SMALLER(edge->far.polygon, graph->polygon_count)]);
    portal_graph_fetch_edges(graph, edge->far_edges);
}

static inline portal_edge portal_edge_along(xz_segment ends, uint32_t key, nav_side far,
                                            uint32_t far_region) {
    nav_xz span = xz_step(ends.ends[0], ends.ends[1]);
    float width = sqrtf((float)xz_dot(span, span));
    return (portal_edge){{ends, {NO_VERTEX, NO_VERTEX}, key},
                         far,
                         width,
                         1 / float_max(width, 1),
                         far_region,
                         0,
                         false};
}
