#include "nav/route/labeller.h"

// Labels and arcs read: some seconds' worth.
#define WORK_LIMIT 600000000u
// On real maps, the first of every so many hubs make a fifth to a third of the labels.
#define EARLY_HUB_DIVISOR 64
// Stored lengths are floats. A way is dropped only if it is longer by more than their error.
#define TIE_FACTOR (1 - 5e-7)

static void set_root_labels(labeller *l, uint32_t root, bool backwards, bool clear) {
    for (uint32_t port = 2 * root; port < 2 * root + 2; port++) {
        const draft_labels *labels = &l->drafts[backwards][port];
        for (uint32_t i = 0; i < labels->count; i++) {
            float *via = &l->via_hub[labels->items[i].hub];
            *via = clear ? INFINITY : (float)lesser(*via, labels->items[i].length);
        }
    }
}

static bool hub_is_shorter(labeller *l, const draft_labels *labels, float length) {
    l->work += labels->count;
    for (uint32_t i = 0; i < labels->count; i++)
        if (l->via_hub[labels->items[i].hub] + labels->items[i].length < length)
            return true;
    return false;
}

// Whether a shorter way to the port's node is known than the one that arrives by the port.
static bool is_beaten(labeller *l, uint32_t port, bool backwards) {
    double length = l->lengths[port] * TIE_FACTOR;
    const draft_labels *drafts = l->drafts[!backwards];
    return l->shortest[port / 2] < length || hub_is_shorter(l, &drafts[port], (float)length) ||
           hub_is_shorter(l, &drafts[port ^ 1], (float)length);
}

static bool may_leave(const index_graph *graph, uint32_t port, bool backwards) {
    uint32_t node = port / 2;
    bool by_link = node < graph->index->link_node_count && port % 2;
    return !by_link || !graph->one_way[node / 2] || node % 2 == backwards;
}

static void follow_arcs(labeller *l, uint32_t arrival, bool backwards) {
    const index_graph *graph = l->graph;
    const nav_xz *points = graph->index->points.items;
    uint32_t port = arrival ^ 1, node = port / 2;
    if (!may_leave(graph, port, backwards))
        return;
    // A shortest way turns towards the corner's walls. With no step in, every turn passes.
    nav_xz in = {0, 0};
    if (l->parents[arrival] != NAV_NONE && !graph->any_turn[node])
        in = port % 2 ? xz_step(points[node], points[l->parents[arrival] / 2])
                      : xz_step(points[l->parents[arrival] / 2], points[node]);
    l->work += graph->first_arc[port + 1] - graph->first_arc[port];
    for (uint32_t i = graph->first_arc[port]; i < graph->first_arc[port + 1]; i++) {
        const graph_arc *arc = &graph->arcs.items[i];
        uint32_t far = arc->port / 2;
        double length = l->lengths[arrival] + arc->length;
        if (length * TIE_FACTOR > l->shortest[far])
            continue;
        if (isinf(l->shortest[far]))
            array_push(&l->touched, far);
        l->shortest[far] = lesser(l->shortest[far], length);
        if (!arc->touches || l->is_hub[far] || length >= l->lengths[arc->port] - 1e-7 ||
            xz_cross(in, xz_step(points[node], points[far])) < 0)
            continue;
        l->lengths[arc->port] = length;
        l->parents[arc->port] = arrival;
        route_heap_push(&l->heap, length, arc->port);
    }
}

static void forget_search(labeller *l) {
    for (uint32_t i = 0; i < l->touched.count; i++) {
        size_t node = l->touched.items[i];
        l->shortest[node] = l->lengths[2 * node] = l->lengths[2 * node + 1] = INFINITY;
        l->is_settled[2 * node] = l->is_settled[2 * node + 1] = false;
    }
    l->touched.count = l->arrivals.count = 0;
}

void labeller_search(labeller *l, uint32_t root, bool backwards) {
    forget_search(l);
    set_root_labels(l, root, backwards, false);
    array_push(&l->touched, root);
    l->shortest[root] = 0;
    for (uint32_t port = 2 * root; port < 2 * root + 2; port++) {
        l->lengths[port] = 0;
        l->parents[port] = NAV_NONE;
        array_push(&l->arrivals, port);
    }
    follow_arcs(l, 2 * root, backwards);
    follow_arcs(l, 2 * root + 1, backwards);
    while (l->heap.count) {
        uint32_t port = route_heap_pop(&l->heap);
        if (l->is_settled[port])
            continue;
        l->is_settled[port] = true;
        if (is_beaten(l, port, backwards))
            continue;
        array_push(&l->arrivals, port);
        follow_arcs(l, port, backwards);
    }
    set_root_labels(l, root, backwards, true);
}

static void add_hub(labeller *l, uint32_t node, uint32_t rank) {
    l->is_hub[node] = true;
    for (int backwards = 0; backwards <= l->graph->is_directed; backwards++) {
        labeller_search(l, node, backwards);
        for (uint32_t i = 0; i < l->arrivals.count; i++) {
            uint32_t port = l->arrivals.items[i];
            uint32_t next = l->parents[port] == NAV_NONE ? port : l->parents[port];
            array_push(&l->drafts[!backwards][port],
                       (draft_label){(uint16_t)rank, (uint16_t)next, (float)l->lengths[port]});
        }
        l->label_count += l->arrivals.count;
    }
}

// Hubs are chosen in growing batches, each from a sample of the ways that are still without one.
static bool add_hubs(labeller *l, size_t label_limit) {
    uint32_t count = l->graph->index->nodes.count, rank = 0;
    index_array chosen = {0};
    while (rank < count && l->label_count <= label_limit && l->work <= WORK_LIMIT) {
        if (rank == chosen.count)
            labeller_choose_hubs(l, 16 + rank, &chosen);
        add_hub(l, chosen.items[rank], rank);
        // The first hubs take a known share of the room, so most failures can be foreseen.
        if (++rank <= count / EARLY_HUB_DIVISOR && l->label_count > label_limit / 3)
            break;
    }
    array_free(&chosen);
    return rank == count && l->label_count <= label_limit;
}

static bool pack_labels(index_labels *out, const draft_labels *drafts, uint32_t port_count) {
    out->first = NEW(uint32_t, port_count + 1);
    for (uint32_t port = 0; port < port_count; port++)
        out->first[port + 1] = out->first[port] + drafts[port].count;
    index_label *label = out->items = NEW(index_label, out->first[port_count]);
    for (uint32_t port = 0; port < port_count; port++)
        for (uint32_t i = 0; i < drafts[port].count; i++) {
            draft_label draft = drafts[port].items[i];
            double length = (double)draft.length * INDEX_UNITS_PER_MM + 0.5;
            if (length > INDEX_LENGTH_LIMIT)
                return false;
            *label++ = (index_label){draft.hub, draft.next, (uint32_t)length};
        }
    return true;
}

static labeller labeller_of(const index_graph *graph) {
    uint32_t count = graph->index->nodes.count;
    labeller l = {.graph = graph,
                  .is_hub = NEW(bool, count),
                  .parents = NEW(uint32_t, 2 * count),
                  .lengths = NEW(double, 2 * count),
                  .is_settled = NEW(bool, 2 * count),
                  .shortest = NEW(double, count),
                  .via_hub = NEW(float, count)};
    l.drafts[0] = NEW(draft_labels, 2 * count);
    l.drafts[1] = graph->is_directed ? NEW(draft_labels, 2 * count) : l.drafts[0];
    for (size_t i = 0; i < count; i++)
        l.shortest[i] = l.lengths[2 * i] = l.lengths[2 * i + 1] = l.via_hub[i] = INFINITY;
    return l;
}

static void labeller_free(labeller *l) {
    for (int side = 0; side <= l->graph->is_directed; side++) {
        for (uint32_t port = 0; port < 2 * l->graph->index->nodes.count; port++)
            array_free(&l->drafts[side][port]);
        free(l->drafts[side]);
    }
    free(l->is_hub);
    free(l->parents);
    free(l->lengths);
    free(l->is_settled);
    free(l->shortest);
    free(l->via_hub);
    array_free(&l->arrivals);
    array_free(&l->touched);
    array_free(&l->heap);
}

bool labels_build(route_index *index, const index_graph *graph) {
    uint32_t port_count = 2 * index->nodes.count;
    labeller l = labeller_of(graph);
    bool fits = add_hubs(&l, (INDEX_BYTE_LIMIT - index->bytes) / sizeof(index_label));
    for (int side = 0; fits && side <= graph->is_directed; side++) {
        fits = pack_labels(&index->labels[side], l.drafts[side], port_count);
        index->bytes += port_count * sizeof(uint32_t);
    }
    if (!graph->is_directed)
        index->labels[1] = index->labels[0];
    index->bytes += l.label_count * sizeof(index_label);
    labeller_free(&l);
    return fits;
}
