#include "support/route_reference.h"

#include "nav/locate.h"
#include "nav/trace.h"
#include "support/testing.h"

typedef struct stop {
    double x, z;
    nav_spot spot;
    uint32_t landing; // Or NAV_NONE.
    double cost, rest;
    bool done;
} stop;

typedef ARRAY(stop) stop_array;

static stop stop_at(nav_spot spot, uint32_t landing) {
    return (stop){spot.position.x, spot.position.z, spot, landing, INFINITY, 0, false};
}

static double gap(const stop *a, const stop *b) {
    return sqrt((a->x - b->x) * (a->x - b->x) + (a->z - b->z) * (a->z - b->z));
}

// The link that leads from one stop to the other, or NAV_NONE.
static uint32_t link_between(const nav_view *view, const stop *a, const stop *b) {
    if (a->landing == NAV_NONE || b->landing == NAV_NONE)
        return NAV_NONE;
    const nav_landing *from = &view->surface->landings.items[a->landing];
    const nav_landing *to = &view->surface->landings.items[b->landing];
    bool allowed = from->end == 0 || view->surface->links.items[from->link].bidirectional;
    return from->link == to->link && from->end != to->end && allowed ? from->link : NAV_NONE;
}

static stop *next_stop(const stop_array *stops) {
    stop *best = NULL;
    for (stop *s = stops->items; s < stops->items + stops->count; s++)
        if (!s->done && isfinite(s->cost) && (!best || s->cost + s->rest < best->cost + best->rest))
            best = s;
    if (best)
        best->done = true;
    return best;
}

static bool landing_is_open(const nav_view *view, const nav_landing *landing) {
    return nav_link_is_open(view, landing->link) && nav_is_open(view, landing->spots[0].polygon);
}

static void add_if_near(stop_array *stops, stop added, double limit) {
    added.rest = gap(&added, &stops->items[1]);
    if (gap(&stops->items[0], &added) + added.rest <= limit)
        array_push(stops, added);
}

static void add_wall_vertices(const nav_view *view, stop_array *stops, double limit) {
    for (uint32_t i = 0; i < view->surface->polygon_count; i++) {
        const nav_polygon *polygon = nav_polygon_at(view->surface, i);
        for (uint32_t k = 0; k < polygon->edge_count && nav_is_open(view, i); k++) {
            nav_xz at = polygon->edges[k].from;
            if (nav_cross(view, &polygon->edges[k]).polygon == NAV_NONE)
                add_if_near(stops, stop_at((nav_spot){{at.x, 0, at.z}, i}, NAV_NONE), limit);
        }
    }
}

double reference_length(const nav_view *view, nav_spot from, nav_spot to, double limit) {
    stop_array stops = {0};
    array_push(&stops, stop_at(from, NAV_NONE));
    array_push(&stops, stop_at(to, NAV_NONE));
    add_wall_vertices(view, &stops, limit);
    for (uint32_t i = 0; i < view->surface->landings.count; i++)
        for (int end = 0; end < 2 && landing_is_open(view, &view->surface->landings.items[i]);
             end++)
            add_if_near(&stops, stop_at(view->surface->landings.items[i].spots[end], i), limit);
    stops.items[0].cost = 0;
    for (stop *at; (at = next_stop(&stops)) && at != &stops.items[1];)
        for (stop *s = stops.items; s < stops.items + stops.count; s++) {
            double cost = at->cost + gap(at, s);
            if (cost < s->cost && cost + s->rest <= limit &&
                (link_between(view, at, s) != NAV_NONE || nav_sees(view, at->spot, s->spot)))
                s->cost = cost;
        }
    double length = stops.items[1].cost;
    array_free(&stops);
    return length;
}

static bool is_on_link_end(const nav_view *view, uint32_t number, int end, vec3 point) {
    const nav_link *link = &view->surface->links.items[number];
    for (uint32_t i = 0; i < link->landing_count[end]; i++) {
        const nav_spot *spots = view->surface->landings.items[link->first_landing[end] + i].spots;
        if (vec3_distance_xz(spots[0].position, point) +
                vec3_distance_xz(point, spots[1].position) <
            vec3_distance_xz(spots[0].position, spots[1].position) + 3)
            return true;
    }
    return false;
}

static bool crosses_link(const nav_view *view, uint32_t link, int from_end, vec3 from, vec3 to) {
    return is_on_link_end(view, link, from_end, from) && is_on_link_end(view, link, !from_end, to);
}

void assert_walkable(const nav_view *view, const nav_path *path, nav_spot from, nav_spot to) {
    require(path->count >= 2);
    assert_true(nav_same_place(view, path->items[0].spot, from));
    assert_true(nav_same_place(view, array_last(path)->spot, to));
    assert_int_equal(array_last(path)->link, NAV_NONE);
    for (const nav_corner *c = path->items; c + 1 < path->items + path->count; c++) {
        vec3 start = c[0].spot.position, end = c[1].spot.position;
        assert_true(nav_is_open(view, c[1].spot.polygon));
        if (c->link == NAV_NONE) {
            assert_false(nav_trace(view, c->spot, nav_xz_of(end)).blocked);
            assert_true(nav_sees(view, c[0].spot, c[1].spot));
            continue;
        }
        assert_true(nav_link_is_open(view, c->link));
        assert_true(crosses_link(view, c->link, 0, start, end) ||
                    (view->surface->links.items[c->link].bidirectional &&
                     crosses_link(view, c->link, 1, start, end)));
    }
}
