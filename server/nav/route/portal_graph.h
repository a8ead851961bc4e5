// The edges between a surface's polygons, laid out for the portal search: no walls, and all that a
// step reads side by side. Millimetres. Constant once built; any thread.
#pragma once

#include "nav/fetch.h"
#include "nav/route/cells.h"

// An edge, as one of its two polygons has it.
typedef struct portal_edge {
    xz_segment ends;
    uint32_t vertices[2]; // Its ends' numbers, or NAV_NONE on ground that the graph does not have.
    uint16_t leaf_vertices[2]; // Or NO_VERTEX, on ground that no leaf has.
    float width, inverse_width;
    uint32_t key; // The lower of the surface's two numbers for it.
    uint32_t far, far_region;
} portal_edge;

typedef ARRAY(portal_edge) portal_edges;

// Where polygons that are connected there share a corner.
typedef struct portal_vertex {
    int32_t height;
    bool has_height; // All of them agree on it.
    bool is_at_wall;
} portal_vertex;

// A polygon.
typedef struct portal_node {
    uint32_t first_edge, end_edge;
    uint32_t leaf; // The tree's, or NAV_NONE.
} portal_node;

typedef struct portal_graph {
    const nav_surface *surface; // Borrowed.
    const cell_tree *tree;      // Borrowed; may be NULL.
    uint32_t polygon_count;
    portal_edges edges;       // Leaf by leaf, and one more.
    portal_node *nodes;       // Per polygon, and one more.
    uint32_t *vertex_of_edge; // Where each edge of the surface starts. Vertex 0 is barred ground's.
    ARRAY(portal_vertex) vertices;
} portal_graph;

// The view has no closed door and no patch.
portal_graph *portal_graph_build(const nav_view *view, const cell_tree *tree);
void portal_graph_free(portal_graph *graph);
size_t portal_graph_bytes(const portal_graph *graph);

// Appends a polygon's edges as a view has them now. `graph` may be NULL.
void portal_edges_of(const nav_view *view, const portal_graph *graph, uint32_t number,
                     portal_edges *out);

// Asks early for the edges of a polygon, which may be one that the graph does not have.
static inline void portal_graph_fetch(const portal_graph *graph, uint32_t polygon) {
    polygon = SMALLER(polygon, graph->polygon_count);
    const char *edges = (const char *)&graph->edges.items[graph->nodes[polygon].first_edge];
    for (int line = 0; line < 3; line++)
        __builtin_prefetch(edges + line * CACHE_LINE_BYTES);
}

static inline portal_edge portal_edge_along(xz_segment ends, uint32_t key) {
    float width = (float)xz_distance(ends.ends[0], ends.ends[1]);
    return (portal_edge){ends,
                         {NAV_NONE, NAV_NONE},
                         {NO_VERTEX, NO_VERTEX},
                         width,
                         1 / LARGER(width, 1),
                         key,
                         NAV_NONE,
                         0};
}
