#include "nav/route/portal_graph.h"

#include "base/sets.h"
#include "nav/route/portal_edges.h"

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

// Per edge of the surface, the vertex at which it starts.
static portal_vertex *survey_vertices(const nav_view *view) {
    const nav_surface *surface = view->surface;
    uint32_t *sets = join_corners(view);
    portal_vertex *vertices = NEW(portal_vertex, surface->edge_count);
    bool *is_met = NEW(bool, surface->edge_count);
    for (uint32_t i = 0; i < surface->polygon_count; i++) {
        const nav_polygon *polygon = nav_polygon_at(surface, i);
        for (uint32_t k = 0; k < polygon->edge_count && nav_is_open(view, i); k++) {
            uint32_t number = sets_find(sets, polygon->first_edge + k);
            int32_t height = nav_height(polygon, polygon->edges[k].from);
            if (!is_met[number])
                vertices[number] = height * VERTEX_HEIGHT_STEP + VERTEX_HAS_HEIGHT;
            is_met[number] = true;
            if (vertex_height(vertices[number]) != height)
                vertices[number] &= ~VERTEX_HAS_HEIGHT;
            if (nav_cross(view, &polygon->edges[k]).polygon == NAV_NONE)
                vertices[number] |= VERTEX_IS_AT_WALL;
        }
    }
    for (uint32_t i = 0; i < surface->edge_count; i++)
        vertices[i] = vertices[sets_find(sets, i)];
    free(is_met);
    free(sets);
    return vertices;
}

static void add_edges(portal_graph *graph, const portal_edges *edges,
                      const portal_vertex *vertices) {
    for (uint32_t i = 0; i < edges->count; i++) {
        portal_edge edge = edges->items[i];
        const nav_edge *back =
            &nav_polygon_at(graph->surface, edge.far.polygon)->edges[edge.far.edge];
        const nav_polygon *own = nav_polygon_at(graph->surface, back->neighbour);
        for (int end = 0; end < 2; end++) {
            uint32_t number = own->first_edge + (end ? next_vertex(own, back->twin) : back->twin);
            array_push(&graph->vertices, vertices[number]);
            edge.gate.leaf_vertices[end] = graph->tree ? graph->tree->vertices[number] : NO_VERTEX;
        }
        array_push(&graph->edges, edge);
    }
}

// Its one edge to ground that is not yet known to be in a pocket, if that makes it part of one.
static const portal_edge *only_way_out(const portal_graph *graph, uint32_t polygon) {
    const portal_node *node = &graph->nodes[polygon];
    const portal_edge *found = NULL;
    for (uint32_t i = node->first_edge; i < node->end_edge; i++)
        if (graph->nodes[graph->edges.items[i].far.polygon].pocket == NAV_NONE)
            found = &graph->edges.items[i];
    return found && found->far_region == nav_polygon_at(graph->surface, polygon)->region &&
                   !polygon_has_landing(graph->surface, polygon)
               ? found
               : NULL;
}

// Peels the map from its dead ends inwards. Until the end, `pocket` is each polygon's way out.
static void find_pockets(portal_graph *graph) {
    portal_node *nodes = graph->nodes;
    uint32_t *ways_out = NEW(uint32_t, graph->polygon_count);
    index_array peeled = {0};
    for (uint32_t i = 0; i < graph->polygon_count; i++)
        ways_out[i] = nodes[i].end_edge - nodes[i].first_edge;
    for (uint32_t i = 0; i < graph->polygon_count; i++) {
        const portal_edge *way;
        for (uint32_t at = i; ways_out[at] == 1 && (way = only_way_out(graph, at));
             at = way->far.polygon) {
            nodes[at].pocket = way->far.polygon;
            ways_out[at] = 0;
            ways_out[way->far.polygon]--;
            array_push(&peeled, at);
        }
    }
    while (peeled.count) {
        uint32_t at = peeled.items[--peeled.count], outer = nodes[nodes[at].pocket].pocket;
        nodes[at].pocket = outer == NAV_NONE ? at : outer;
    }
    for (uint32_t i = 0; i < graph->polygon_count; i++)
        for (uint32_t k = nodes[i].first_edge; k < nodes[i].end_edge && nodes[i].pocket == NAV_NONE;
             k++)
            graph->edges.items[k].leads_into_pocket =
                nodes[graph->edges.items[k].far.polygon].pocket != NAV_NONE;
    array_free(&peeled);
    free(ways_out);
}

portal_graph *portal_graph_build(const nav_view *view, const cell_tree *tree) {
    portal_graph *graph = NEW(portal_graph, 1);
    graph->surface = view->surface;
    graph->tree = tree;
    graph->polygon_count = view->surface->polygon_count;
    portal_vertex *vertices = survey_vertices(view);
    portal_edges edges = {0};
    graph->nodes = NEW(portal_node, graph->polygon_count + 1);
    for (uint32_t i = 0; i < (tree ? tree->polygons.count : graph->polygon_count); i++) {
        uint32_t polygon = tree ? tree->polygons.items[i] : i, first = graph->edges.count;
        if (nav_is_open(view, polygon)) {
            portal_edges_of(view, polygon, nav_polygon_at(view->surface, polygon), NO_ENTRY,
                            &edges);
            add_edges(graph, &edges, vertices);
        }
        graph->nodes[polygon] = (portal_node){first, graph->edges.count,
                                              tree ? tree->leaves[polygon] : NAV_NONE, NAV_NONE};
    }
    free(vertices);
    array_free(&edges);
    for (portal_edge *e = graph->edges.items; e < graph->edges.items + graph->edges.count; e++)
        e->far_edges = graph->nodes[e->far.polygon].first_edge & INT32_MAX;
    find_pockets(graph);
    array_push(&graph->edges, (portal_edge){0});
    graph->edges.capacity = graph->edges.count;
    graph->edges.items =
        memory_resize(graph->edges.items, graph->edges.capacity, sizeof(portal_edge));
    graph->vertices.capacity = graph->vertices.count;
    graph->vertices.items =
        memory_resize(graph->vertices.items, graph->vertices.capacity, sizeof(portal_vertex));
    return graph;
}

void portal_graph_free(portal_graph *graph) {
    array_free(&graph->edges);
    array_free(&graph->vertices);
    free(graph->nodes);
    free(graph);
}

size_t portal_graph_bytes(const portal_graph *graph) {
    return graph->edges.count * sizeof(portal_edge) +
           graph->vertices.capacity * sizeof(portal_vertex) +
           graph->polygon_count * sizeof(portal_node);
}
