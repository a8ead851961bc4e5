// Each cut is the least that parts the two outer thirds of a cell, along the best of eight
// directions. A maximum flow finds it.

#include "nav/route/dissect.h"

#include "base/random.h"

#define LEAF_POLYGON_LIMIT 64

typedef enum polygon_role {
    ROLE_OUTSIDE,
    ROLE_MIDDLE,
    ROLE_SOURCE,
    ROLE_SINK
} polygon_role;

// Arcs 2n and 2n + 1 are the two ways over one edge or link.
typedef struct flow_arc {
    uint32_t to, next;
    int32_t flow;
} flow_arc;

typedef struct flow_node {
    nav_xz middle;
    uint32_t first_arc;
    uint32_t came_by, pass; // The arc by which that pass reached it.
    polygon_role role;
    bool is_in_first_half;
} flow_node;

typedef struct dissection {
    flow_node *nodes; // Per polygon.
    ARRAY(flow_arc) arcs;
    uint32_t pass;
    uint64_t *keys;
    index_array queue;
} dissection;

static void connect(dissection *d, uint32_t a, uint32_t b) {
    array_push(&d->arcs, (flow_arc){b, d->nodes[a].first_arc, 0});
    d->nodes[a].first_arc = d->arcs.count - 1;
    array_push(&d->arcs, (flow_arc){a, d->nodes[b].first_arc, 0});
    d->nodes[b].first_arc = d->arcs.count - 1;
}

static void connect_all(dissection *d, cell_tree *tree, const nav_view *view) {
    const nav_surface *surface = view->surface;
    for (uint32_t i = 0; i < surface->polygon_count; i++) {
        const nav_polygon *polygon = nav_polygon_at(surface, i);
        d->nodes[i].first_arc = NAV_NONE;
        if (!nav_is_open(view, i))
            continue;
        d->nodes[i].middle = xz_middle_of(polygon);
        array_push(&tree->polygons, i);
        for (uint32_t k = 0; k < polygon->edge_count; k++)
            if (nav_cross(view, &polygon->edges[k]).polygon < i)
                connect(d, i, polygon->edges[k].neighbour);
    }
    for (uint32_t i = 0; i < tree->links.count; i++)
        connect(d, tree->links.items[i].ends[0].polygon, tree->links.items[i].ends[1].polygon);
}

// Puts the `wanted` lowest keys first. All differ.
static void select_lowest(uint64_t *keys, uint32_t count, uint32_t wanted) {
    for (uint32_t low = 0, high = count; high - low > 1 && low < wanted && wanted < high;) {
        uint32_t place = low + (uint32_t)(hash_u64(keys[low] + high) % (high - low)), below = low;
        uint64_t pivot = keys[place];
        keys[place] = keys[high - 1];
        for (uint32_t i = low; i + 1 < high; i++) {
            uint64_t key = keys[i];
            keys[i] = keys[below];
            keys[below] = key;
            below += key < pivot;
        }
        keys[high - 1] = keys[below];
        keys[below] = pivot;
        if (below < wanted)
            low = below + 1;
        else
            high = below;
    }
}

static void cast_roles(dissection *d, const uint32_t *polygons, uint32_t count, nav_xz direction) {
    for (uint32_t i = 0; i < count; i++) {
        int64_t along = xz_dot(d->nodes[polygons[i]].middle, direction) + INT32_MAX;
        d->keys[i] = (uint64_t)along << 32 | polygons[i];
    }
    uint32_t third = count / 3;
    select_lowest(d->keys, count, third);
    select_lowest(d->keys + third, count - third, count - 2 * third);
    d->queue.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        flow_node *node = &d->nodes[(uint32_t)d->keys[i]];
        node->role = i < third ? ROLE_SOURCE : i < count - third ? ROLE_MIDDLE : ROLE_SINK;
    }
    for (uint32_t i = 0; i < count; i++) {
        const flow_node *node = &d->nodes[polygons[i]];
        bool is_exposed = false;
        for (uint32_t arc = node->first_arc; arc != NAV_NONE; arc = d->arcs.items[arc].next) {
            d->arcs.items[arc].flow = 0;
            is_exposed |= d->nodes[d->arcs.items[arc].to].role != ROLE_SOURCE;
        }
        if (is_exposed && node->role == ROLE_SOURCE)
            array_push(&d->queue, polygons[i]);
    }
}

// Sends a unit along the way that ends with the arc, unless this pass has filled some of it.
static bool augment(dissection *d, uint32_t last) {
    flow_arc *arcs = d->arcs.items;
    for (int sending = 0; sending < 2; sending++)
        for (uint32_t arc = last;;) {
            if (!sending && arcs[arc].flow > 0)
                return false;
            arcs[arc].flow += sending;
            arcs[arc ^ 1].flow -= sending;
            const flow_node *before = &d->nodes[arcs[arc ^ 1].to];
            if (before->role == ROLE_SOURCE)
                break;
            arc = before->came_by;
        }
    return true;
}

// One search from all the sources, which are first in the queue. Returns the units sent.
static uint32_t send_flow(dissection *d, uint32_t source_count) {
    uint32_t sent = 0;
    d->pass++;
    d->queue.count = source_count;
    for (uint32_t i = 0; i < d->queue.count; i++)
        for (uint32_t arc = d->nodes[d->queue.items[i]].first_arc; arc != NAV_NONE;
             arc = d->arcs.items[arc].next) {
            flow_node *node = &d->nodes[d->arcs.items[arc].to];
            if (d->arcs.items[arc].flow > 0 || node->pass == d->pass)
                continue;
            if (node->role == ROLE_SINK)
                sent += augment(d, arc);
            if (node->role != ROLE_MIDDLE)
                continue;
            node->pass = d->pass;
            node->came_by = arc;
            array_push(&d->queue, d->arcs.items[arc].to);
        }
    return sent;
}

// Puts the first half's polygons first, and returns their count.
static uint32_t halve(dissection *d, uint32_t *polygons, uint32_t count) {
    static const nav_xz directions[] = {{1, 0}, {0, 1}, {1, 1},  {1, -1},
                                        {2, 1}, {1, 2}, {2, -1}, {1, -2}};
    uint32_t least = UINT32_MAX, first_count = 0;
    for (size_t way = 0; way < COUNT_OF(directions); way++) {
        cast_roles(d, polygons, count, directions[way]);
        uint32_t source_count = d->queue.count, cut = 0;
        for (uint32_t sent = 1; sent && cut < least; cut += sent)
            sent = send_flow(d, source_count);
        for (uint32_t i = 0; i < count && cut < least; i++) {
            flow_node *node = &d->nodes[polygons[i]];
            node->is_in_first_half = node->role == ROLE_SOURCE || node->pass == d->pass;
        }
        least = SMALLER(least, cut);
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t polygon = polygons[i];
        d->nodes[polygon].role = ROLE_OUTSIDE;
        if (d->nodes[polygon].is_in_first_half) {
            polygons[i] = polygons[first_count];
            polygons[first_count++] = polygon;
        }
    }
    return first_count;
}

void cells_dissect(cell_tree *tree, const nav_view *view) {
    dissection d = {.nodes = NEW(flow_node, view->surface->polygon_count),
                    .keys = NEW(uint64_t, view->surface->polygon_count)};
    connect_all(&d, tree, view);
    array_push(&tree->cells, (route_cell){.parent = NAV_NONE});
    array_push(&tree->plans, (cell_plan){.polygon_count = tree->polygons.count});
    for (uint32_t i = 0; i < tree->cells.count; i++) {
        uint32_t first = tree->plans.items[i].first_polygon;
        uint32_t count = tree->plans.items[i].polygon_count;
        if (count <= LEAF_POLYGON_LIMIT)
            continue;
        uint32_t half = halve(&d, tree->polygons.items + first, count);
        tree->cells.items[i].first_child = tree->cells.count;
        for (uint32_t second = 0; second < 2; second++) {
            array_push(&tree->cells, (route_cell){.parent = i});
            array_push(&tree->plans, (cell_plan){.first_polygon = first + second * half,
                                                 .polygon_count = second ? count - half : half});
        }
    }
    free(d.nodes);
    free(d.keys);
    array_free(&d.arcs);
    array_free(&d.queue);
}
