#include "nav/route/portal_graph.h"

#include "base/sets.h"

void portal_edges_of(const nav_view *view, const portal_graph *graph, uint32_t number,
                     portal_edges *out) {
    const nav_polygon *polygon = nav_polygon_at(view->surface, number);
    for (uint32_t i = 0; i < polygon->edge_count; i++) {
        uint32_t next = next_vertex(polygon, i);
        nav_side far = nav_cross(view, &polygon->edges[i]);
        if (far.polygon == NAV_NONE)
            continue;
        const nav_polygon *beyond = nav_polygon_at(view->surface, far.polygon);
        portal_edge edge =
            portal_edge_along(xz_segment_of_edge(&polygon->edges[i]),
                              SMALLER(polygon->first_edge + i, beyond->first_edge + far.edge));
        edge.far = far.polygon;
        edge.far_region = beyond->region;
        if (graph && number < graph->surface->polygon_count) {
            edge.vertices[0] = graph->vertex_of_edge[polygon->first_edge + i];
            edge.vertices[1] = graph->vertex_of_edge[polygon->first_edge + next];
        }
        if (graph && graph->tree && number < graph->surface->polygon_count) {
            edge.leaf_vertices[0] = graph->tree->vertices[polygon->first_edge + i];
            edge.leaf_vertices[1] = graph->tree->vertices[polygon->first_edge + next];
        }
        array_push(out, edge);
    }
}

static uint32_t *join_corners(const nav_view *view) {
    const nav_surface *surface = view->surface;
    uint32_t *sets = sets_new(surface->edge_count);
    for (uint32_t i = 0; i < surface->polygon_count; i++) {
        const nav_polygon *polygon = nav_polygon_at(surface, i);
        for (uint32_t k = 0; k < polygon->edge_count && nav_is_open(view, i); k++) {
            nav_side far = nav_cross(view, &polygon->edges[k]);
            if (far.polygon != NAV_NONE)
                sets_unite(sets, polygon->first_edge + next_vertex(polygon, k),
                           nav_polygon_at(surface, far.polygon)->first_edge + far.edge);
        }
    }
    return sets;
}

static void number_vertices(portal_graph *graph, const nav_view *view) {
    uint32_t *sets = join_corners(view);
    graph->vertex_of_edge = NEW(uint32_t, view->surface->edge_count);
    array_push(&graph->vertices, (portal_vertex){0});
    for (uint32_t i = 0; i < view->surface->polygon_count; i++) {
        const nav_polygon *polygon = nav_polygon_at(view->surface, i);
        for (uint32_t k = 0; k < polygon->edge_count && nav_is_open(view, i); k++) {
            uint32_t *number = &graph->vertex_of_edge[sets_find(sets, polygon->first_edge + k)];
            int32_t height = nav_height(polygon, polygon->edges[k].from);
            if (!*number) {
                *number = graph->vertices.count;
                array_push(&graph->vertices, (portal_vertex){height, true, false});
            }
            graph->vertex_of_edge[polygon->first_edge + k] = *number;
            portal_vertex *vertex = &graph->vertices.items[*number];
            vertex->has_height &= vertex->height == height;
            vertex->is_at_wall |= nav_cross(view, &polygon->edges[k]).polygon == NAV_NONE;
        }
    }
    free(sets);
}

portal_graph *portal_graph_build(const nav_view *view, const cell_tree *tree) {
    portal_graph *graph = NEW(portal_graph, 1);
    graph->surface = view->surface;
    graph->tree = tree;
    graph->polygon_count = view->surface->polygon_count;
    number_vertices(graph, view);
    graph->nodes = NEW(portal_node, graph->polygon_count + 1);
    for (uint32_t i = 0; i < (tree ? tree->polygons.count : graph->polygon_count); i++) {
        uint32_t polygon = tree ? tree->polygons.items[i] : i, first = graph->edges.count;
        if (nav_is_open(view, polygon))
            portal_edges_of(view, graph, polygon, &graph->edges);
        graph->nodes[polygon] =
            (portal_node){first, graph->edges.count, tree ? tree->leaves[polygon] : NAV_NONE};
    }
    array_push(&graph->edges, (portal_edge){.key = NAV_NONE});
    graph->edges.capacity = graph->edges.count;
    graph->edges.items =
        memory_resize(graph->edges.items, graph->edges.capacity, sizeof(portal_edge));
    return graph;
}

void portal_graph_free(portal_graph *graph) {
    array_free(&graph->edges);
    array_free(&graph->vertices);
    free(graph->nodes);
    free(graph->vertex_of_edge);
    free(graph);
}

size_t portal_graph_bytes(const portal_graph *graph) {
    return graph->edges.count * sizeof(portal_edge) +
           graph->vertices.capacity * sizeof(portal_vertex) +
           graph->polygon_count * sizeof(portal_node) +
           graph->surface->edge_count * sizeof(uint32_t);
}
