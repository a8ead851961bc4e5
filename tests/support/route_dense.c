#include "support/route_dense.h"

#include <string.h>

#include "nav/polygon.h"

#define BORDER_MM 2

// An edge between two open polygons, or a landing.
typedef struct segment {
    nav_point ends[2];
    uint32_t polygons[2]; // The second is NAV_NONE at a landing.
    uint32_t landing;
} segment;

typedef struct queued {
    double cost;
    uint32_t point;
} queued;

struct dense_search {
    const nav_view *view;
    uint32_t points_per_edge;
    ARRAY(segment) segments;  // The landings come first, under their own numbers.
    index_array *segments_of; // Per polygon.
    double *costs;            // Per point.
    index_array reached;
    ARRAY(queued) heap;
    nav_spot from;
};

static double ground_cost(const nav_view *view, uint32_t polygon) {
    return view->region_costs[nav_polygon_at(view->surface, polygon)->region];
}

static void add_segment(dense_search *s, segment added, bool is_open) {
    for (int side = 0; side < 2 && is_open && added.polygons[side] != NAV_NONE; side++)
        array_push(&s->segments_of[added.polygons[side]], s->segments.count);
    array_push(&s->segments, added);
}

dense_search *dense_search_new(const nav_view *view, uint32_t points_per_edge) {
    const nav_surface *surface = view->surface;
    dense_search *s = NEW(dense_search, 1);
    *s = (dense_search){view, points_per_edge, .from = {.polygon = NAV_NONE}};
    s->segments_of = NEW(index_array, surface->polygon_count);
    for (uint32_t i = 0; i < surface->landings.count; i++) {
        const nav_spot *spots = surface->landings.items[i].spots;
        segment added = {{nav_point_of(nav_xz_of(spots[0].position)),
                          nav_point_of(nav_xz_of(spots[1].position))},
                         {spots->polygon, NAV_NONE},
                         i};
        add_segment(s, added, nav_is_open(view, spots->polygon));
    }
    for (uint32_t i = 0; i < surface->polygon_count; i++) {
        if (!nav_is_open(view, i))
            continue;
        const nav_polygon *polygon = nav_polygon_at(surface, i);
        for (const nav_edge *e = polygon->edges; e < polygon->edges + polygon->edge_count; e++) {
            uint32_t far = nav_cross(view, e).polygon;
            segment added = {
                {nav_point_of(e[0].from), nav_point_of(e[1].from)}, {i, far}, NAV_NONE};
            if (far != NAV_NONE && far > i)
                add_segment(s, added, true);
        }
    }
    s->costs = NEW(double, (size_t)s->segments.count *points_per_edge);
    for (uint32_t i = 0; i < s->segments.count * points_per_edge; i++)
        s->costs[i] = INFINITY;
    return s;
}

void dense_search_free(dense_search *s) {
    for (uint32_t i = 0; i < s->view->surface->polygon_count; i++)
        array_free(&s->segments_of[i]);
    free(s->segments_of);
    free(s->costs);
    array_free(&s->segments);
    array_free(&s->reached);
    array_free(&s->heap);
    free(s);
}

static void enqueue(dense_search *s, queued item) {
    array_push(&s->heap, item);
    queued *items = s->heap.items;
    uint32_t at = s->heap.count - 1;
    for (; at && items[(at - 1) / 2].cost > item.cost; at = (at - 1) / 2)
        items[at] = items[(at - 1) / 2];
    items[at] = item;
}

static queued dequeue(dense_search *s) {
    queued *items = s->heap.items, first = items[0], last = items[--s->heap.count];
    uint32_t at = 0;
    for (uint32_t child = 1; child < s->heap.count; at = child, child = 2 * at + 1) {
        child += items[child + 1].cost < items[child].cost;
        if (items[child].cost >= last.cost)
            break;
        items[at] = items[child];
    }
    items[at] = last;
    return first;
}

static nav_point point_of(const dense_search *s, uint32_t number, uint32_t step) {
    const nav_point *ends = s->segments.items[number].ends;
    return nav_point_between(ends[0], ends[1], step * (1.0 / (s->points_per_edge - 1)));
}

static void reach_segment(dense_search *s, uint32_t number, nav_point from, double spent,
                          double cost) {
    for (uint32_t step = 0; step < s->points_per_edge; step++) {
        uint32_t point = number * s->points_per_edge + step;
        if (s->costs[point] <= spent)
            continue;
        double total = spent + cost * nav_point_distance(from, point_of(s, number, step));
        if (total + 1e-6 >= s->costs[point])
            continue;
        if (isinf(s->costs[point]))
            array_push(&s->reached, point);
        s->costs[point] = total;
        enqueue(s, (queued){total, point});
    }
}

static void cross_polygon(dense_search *s, uint32_t polygon, nav_point from, double spent) {
    const index_array *around = &s->segments_of[polygon];
    for (uint32_t i = 0; i < around->count; i++)
        reach_segment(s, around->items[i], from, spent, ground_cost(s->view, polygon));
}

static void cross_link(dense_search *s, const nav_landing *landing, nav_point from, double spent) {
    const nav_link *link = &s->view->surface->links.items[landing->link];
    if (!nav_link_is_open(s->view, landing->link) || (landing->end && !link->bidirectional))
        return;
    for (uint32_t i = 0; i < link->landing_count[!landing->end]; i++) {
        uint32_t far = link->first_landing[!landing->end] + i;
        if (nav_is_open(s->view, s->segments.items[far].polygons[0]))
            reach_segment(s, far, from, spent, s->view->link_costs[landing->link]);
    }
}

static void settle_next(dense_search *s) {
    queued next = dequeue(s);
    if (next.cost > s->costs[next.point])
        return;
    const segment *on = &s->segments.items[next.point / s->points_per_edge];
    nav_point at = point_of(s, next.point / s->points_per_edge, next.point % s->points_per_edge);
    cross_polygon(s, on->polygons[0], at, next.cost);
    if (on->landing == NAV_NONE)
        cross_polygon(s, on->polygons[1], at, next.cost);
    else
        cross_link(s, &s->view->surface->landings.items[on->landing], at, next.cost);
}

static double cost_so_far(const dense_search *s, nav_spot to) {
    double cost = ground_cost(s->view, to.polygon);
    double best = s->from.polygon == to.polygon
                      ? cost * vec3_distance_xz(s->from.position, to.position)
                      : INFINITY;
    const index_array *around = &s->segments_of[to.polygon];
    for (uint32_t i = 0; i < around->count; i++)
        for (uint32_t step = 0; step < s->points_per_edge; step++)
            best = fmin(best, s->costs[around->items[i] * s->points_per_edge + step] +
                                  cost * nav_point_distance(point_of(s, around->items[i], step),
                                                            nav_point_of(nav_xz_of(to.position))));
    return best;
}

double dense_search_cost(dense_search *s, nav_spot from, nav_spot to) {
    if (from.polygon != s->from.polygon || !vec3_equal(from.position, s->from.position)) {
        for (uint32_t i = 0; i < s->reached.count; i++)
            s->costs[s->reached.items[i]] = INFINITY;
        s->reached.count = s->heap.count = 0;
        s->from = from;
        cross_polygon(s, from.polygon, nav_point_of(nav_xz_of(from.position)), 0);
    }
    while (s->heap.count && s->heap.items[0].cost < cost_so_far(s, to))
        for (int i = 0; i < 64 && s->heap.count; i++)
            settle_next(s);
    return cost_so_far(s, to);
}

// The shares of a straight walk between which it is in or beside a polygon.
typedef struct stretch {
    uint32_t polygon;
    double shares[2];
} stretch;

typedef ARRAY(stretch) stretch_array;

static void add_stretch(const nav_view *view, stretch_array *found, uint32_t polygon, nav_point a,
                        nav_point b) {
    stretch added = {.polygon = polygon};
    for (uint32_t i = 0; i < found->count; i++)
        if (found->items[i].polygon == polygon)
            return;
    if (nav_polygon_clip(nav_polygon_at(view->surface, polygon), a, b, BORDER_MM, added.shares))
        array_push(found, added);
}

static double mean_cost(const nav_view *view, nav_spot from, nav_spot to) {
    nav_point a = nav_point_of(nav_xz_of(from.position)), b = nav_point_of(nav_xz_of(to.position));
    stretch_array found = {0};
    add_stretch(view, &found, from.polygon, a, b);
    for (uint32_t i = 0; i < found.count; i++) {
        const nav_polygon *polygon = nav_polygon_at(view->surface, found.items[i].polygon);
        for (uint32_t k = 0; k < polygon->edge_count; k++)
            if (nav_cross(view, &polygon->edges[k]).polygon != NAV_NONE)
                add_stretch(view, &found, nav_cross(view, &polygon->edges[k]).polygon, a, b);
    }
    double total = 0;
    for (double done = 0; done < 1;) {
        double next = 1, cost = INFINITY;
        for (const stretch *s = found.items; s < found.items + found.count; s++) {
            if (s->shares[1] > done)
                next = fmin(next, s->shares[s->shares[0] <= done]);
            if (s->shares[0] <= done && s->shares[1] > done)
                cost = fmin(cost, ground_cost(view, s->polygon));
        }
        total += cost * (next - done);
        done = next;
    }
    array_free(&found);
    return total;
}

double path_cost(const nav_view *view, const nav_path *path) {
    double cost = 0;
    for (const nav_corner *c = path->items; c + 1 < path->items + path->count; c++) {
        double length = vec3_distance_xz(c[0].spot.position, c[1].spot.position);
        if (length > 0)
            cost += length * (c->link != NAV_NONE ? view->link_costs[c->link]
                                                  : mean_cost(view, c[0].spot, c[1].spot));
    }
    return cost;
}
