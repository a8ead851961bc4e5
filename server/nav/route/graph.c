#include "nav/route/build.h"
#include "nav/route/fan.h"

// Bounds the memory and time of labelling where every corner sees thousands of others.
#define ARC_LIMIT 4000000
#define WEDGE_TEST_LIMIT 200000000

// Per node, the ports that see it, in rising order.
typedef struct watchers {
    uint32_t *first;
    index_array ports;
} watchers;

static int compare_ports(const void *a, const void *b) {
    return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

static bool find_watchers(watchers *out, const route_index *index, const nav_view *view) {
    uint32_t *listed_for = NEW(uint32_t, 2 * index->nodes.count);
    index_array fan = {0};
    size_t tests = 0;
    uint32_t node = 0;
    array_reserve(&out->ports, 1);
    for (; node < index->nodes.count && out->ports.count <= ARC_LIMIT && tests <= WEDGE_TEST_LIMIT;
         node++) {
        nav_xz point = index->points.items[node];
        fan_around(view, index->nodes.items[node].spot.polygon, point, &fan);
        for (uint32_t i = 0; i < fan.count; i++) {
            const uint32_t *first = &index->first_wedge[fan.items[i]];
            tests += first[1] - first[0];
            for (uint32_t j = first[0]; j < first[1]; j++) {
                visible_wedge wedge = index->wedges[j];
                if (wedge.port / 2 == node || listed_for[wedge.port] == node + 1 ||
                    !visible_wedge_holds(index, wedge, point))
                    continue;
                listed_for[wedge.port] = node + 1;
                array_push(&out->ports, wedge.port);
            }
        }
        out->first[node + 1] = out->ports.count;
        qsort(out->ports.items + out->first[node], out->ports.count - out->first[node],
              sizeof(uint32_t), compare_ports);
    }
    free(listed_for);
    array_free(&fan);
    return node == index->nodes.count;
}

static bool port_sees(const watchers *seen, uint32_t port, uint32_t node) {
    return bsearch(&port, seen->ports.items + seen->first[node],
                   seen->first[node + 1] - seen->first[node], sizeof port, compare_ports) != NULL;
}

typedef struct loose_arc {
    uint32_t from, to;
    bool touches;
} loose_arc;

typedef ARRAY(loose_arc) loose_arcs;

// Two ports are joined when each sees the other's node.
static void list_arcs(loose_arcs *arcs, const route_index *index, const watchers *seen) {
    for (uint32_t node = 0; node < index->nodes.count; node++) {
        if (node < index->link_node_count)
            array_push(arcs, (loose_arc){2 * node + 1, 2 * (node ^ 1) + 1, true});
        for (uint32_t i = seen->first[node]; i < seen->first[node + 1]; i++) {
            uint32_t from = seen->ports.items[i], before = arcs->count;
            for (uint32_t port = 2 * node; port < 2 * node + 2; port++)
                if (port_sees(seen, port, from / 2))
                    array_push(arcs, (loose_arc){from, port, true});
            if (arcs->count == before)
                array_push(arcs, (loose_arc){from, 2 * node, false});
        }
    }
}

static void file_by_port(index_graph *graph, const loose_arcs *arcs) {
    const nav_xz *points = graph->index->points.items;
    uint32_t port_count = 2 * graph->index->nodes.count;
    uint32_t *first = graph->first_arc = NEW(uint32_t, port_count + 1);
    for (uint32_t i = 0; i < arcs->count; i++)
        first[arcs->items[i].from]++;
    for (uint32_t i = 0; i < port_count; i++)
        first[i + 1] += first[i];
    array_reserve(&graph->arcs, arcs->count);
    graph->arcs.count = arcs->count;
    for (uint32_t i = 0; i < arcs->count; i++) {
        loose_arc arc = arcs->items[i];
        graph->arcs.items[--first[arc.from]] =
            (graph_arc){arc.to, arc.touches, xz_distance(points[arc.from / 2], points[arc.to / 2])};
    }
}

// Whether the ground at a corner spans a whole turn or more, as at the pole of a spiral stair.
static bool winds_round(const nav_view *view, nav_spot corner) {
    const nav_polygon *polygon = nav_polygon_at(view->surface, corner.polygon);
    nav_xz at = nav_xz_of(corner.position);
    fan_blade blade = {corner.polygon, 0};
    while (!nav_xz_equal(polygon->edges[blade.vertex].from, at))
        blade.vertex++;
    nav_xz wall = polygon->edges[blade.vertex + 1].from;
    bool is_past_half = false;
    do {
        polygon = nav_polygon_at(view->surface, blade.polygon);
        int64_t turn =
            nav_turn(at, wall, polygon->edges[fan_exit(polygon, blade.vertex, true)].from);
        if (is_past_half && turn >= 0)
            return true;
        is_past_half |= turn <= 0;
    } while (fan_turn(view, &blade, true));
    return false;
}

static void describe_nodes(index_graph *graph, const nav_view *view) {
    const route_index *index = graph->index;
    graph->any_turn = NEW(bool, index->nodes.count);
    graph->one_way = NEW(bool, index->link_node_count / 2);
    for (uint32_t i = 0; i < index->nodes.count; i++) {
        const index_node *node = &index->nodes.items[i];
        graph->any_turn[i] = node->link != NAV_NONE || winds_round(view, node->spot);
        if (node->link != NAV_NONE && !view->surface->links.items[node->link].bidirectional)
            graph->is_directed = graph->one_way[i / 2] = true;
    }
}

bool graph_build(index_graph *graph, const route_index *index, const nav_view *view) {
    *graph = (index_graph){.index = index};
    watchers seen = {.first = NEW(uint32_t, index->nodes.count + 1)};
    bool fits = find_watchers(&seen, index, view);
    if (fits) {
        loose_arcs arcs = {0};
        list_arcs(&arcs, index, &seen);
        file_by_port(graph, &arcs);
        array_free(&arcs);
        describe_nodes(graph, view);
    }
    free(seen.first);
    array_free(&seen.ports);
    return fits;
}

void graph_free(index_graph *graph) {
    free(graph->first_arc);
    array_free(&graph->arcs);
    free(graph->one_way);
    free(graph->any_turn);
}
