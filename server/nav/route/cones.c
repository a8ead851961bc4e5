#include "nav/route/cones.h"

#include "nav/route/crossing.h"
#include "nav/route/fan.h"
#include "nav/route/marks.h"

// Polygons that a cone may cross between two estimates.
#define SLIP_LIMIT 8

typedef struct cone_search {
    route_query *query;
    const nav_view *view;
    nav_scratch *scratch;
    nav_xz target;
    double limit;
    held_item held;
    bool met_wide_link;
} cone_search;

// What the source of a cone is, while the cone is followed.
typedef struct viewpoint {
    nav_xz at;
    double length;
    uint32_t bend;
} viewpoint;

static inline void offer(cone_search *s, route_cone cone, outlook way) {
    if (way.spent + way.rest > s->limit)
        return;
    array_push(&s->scratch->cones, cone);
    route_heap_offer(&s->scratch->heap, &s->held, way.spent + way.rest,
                     s->scratch->cones.count - 1);
}

static inline bool cone_holds(const route_cone *cone, nav_xz step) {
    return (xz_cross(cone->right, step) | xz_cross(step, cone->left)) >= 0;
}

// How far along the edge from `start` to `end` a ray meets it, as a fraction.
static inline double ray_fraction(nav_xz ray, nav_xz start, nav_xz end) {
    double before = (double)xz_cross(start, ray);
    return before / (before + (double)xz_cross(ray, end));
}

static void cross_edge(cone_search *s, viewpoint eye, const route_cone *cone,
                       const nav_polygon *polygon, uint32_t number) {
    const nav_edge *edge = &polygon->edges[number];
    nav_side far = nav_cross(s->view, edge);
    if (far.polygon == NAV_NONE)
        return;
    nav_xz start = xz_step(eye.at, edge[0].from), end = xz_step(eye.at, edge[1].from);
    route_cone next = {CONE_THROUGH_EDGE,
                       cone->source,
                       far.polygon,
                       far.edge,
                       xz_choose(xz_cross(cone->right, start) < 0, cone->right, start),
                       xz_choose(xz_cross(end, cone->left) < 0, cone->left, end)};
    xz_segment gate = xz_segment_of_edge(edge);
    double width = xz_distance(gate.ends[0], gate.ends[1]);
    edge_offset target = offset_of(s->target, gate);
    outlook way =
        outlook_across(offset_of(eye.at, gate), target, width, ray_fraction(next.right, start, end),
                       ray_fraction(next.left, start, end));
    way.spent += eye.length;
    offer(s, next, way);
    const nav_polygon *beyond = nav_polygon_at(s->view->surface, far.polygon);
    fetch_line(beyond->edges);
    fetch_line(beyond->edges + beyond->edge_count);
}

// The cone's side grazes the vertex. Whether a wall stands there is found out if its turn comes.
static void graze(cone_search *s, viewpoint eye, const route_cone *cone, uint32_t vertex,
                  bool leftwards) {
    const nav_polygon *polygon = nav_polygon_at(s->view->surface, cone->polygon);
    offer(s,
          (route_cone){leftwards ? CONE_ROUND_LEFT : CONE_ROUND_RIGHT, eye.bend, cone->polygon,
                       .part = vertex},
          (outlook){eye.length + xz_distance(eye.at, polygon->edges[vertex].from),
                    xz_distance(polygon->edges[vertex].from, s->target)});
}

static void look_at_edges(cone_search *s, viewpoint eye, const route_cone *cone) {
    const nav_polygon *polygon = nav_polygon_at(s->view->surface, cone->polygon);
    int64_t has_right = cone->right.x || cone->right.z, has_left = cone->left.x || cone->left.z;
    bool has_entry = cone->part != NAV_NONE;
    for (uint32_t i = has_entry ? next_vertex(polygon, cone->part) : 0,
                  left = polygon->edge_count - has_entry;
         left; left--, i = next_vertex(polygon, i)) {
        nav_xz start = xz_step(eye.at, polygon->edges[i].from);
        nav_xz end = xz_step(eye.at, polygon->edges[i + 1].from);
        int64_t facing = xz_cross(start, end);
        if (facing > 0) {
            if (xz_cross(cone->right, end) >= has_right && xz_cross(start, cone->left) >= has_left)
                cross_edge(s, eye, cone, polygon, i);
            continue;
        }
        nav_xz span = xz_step(start, end);
        if (cone_holds(cone, start) && (facing < 0 || xz_dot(start, span) > 0))
            graze(s, eye, cone, i, false);
        if (cone_holds(cone, end) && (facing < 0 || xz_dot(end, span) < 0))
            graze(s, eye, cone, next_vertex(polygon, i), true);
    }
    query_spend(s->query, 1 + polygon->edge_count / 8);
}

static uint32_t bend_to(cone_search *s, uint32_t parent, nav_xz at, uint32_t polygon,
                        uint32_t link) {
    const route_bend *before = &s->scratch->bends.items[parent];
    double length = xz_distance(before->at, at);
    if (link != NAV_NONE && s->query->counts_link_height)
        length = vec3_distance(nav_spot_at(s->view->surface, before->polygon, before->at).position,
                               nav_spot_at(s->view->surface, polygon, at).position);
    array_push(&s->scratch->bends,
               (route_bend){at, parent, polygon, link, before->length + length});
    return s->scratch->bends.count - 1;
}

static void cross_link(cone_search *s, viewpoint eye, const nav_landing *departure) {
    const nav_link *link = &s->view->surface->links.items[departure->link];
    uint32_t number = link->first_landing[!departure->end];
    nav_spot near = departure->spots[0], far = s->view->surface->landings.items[number].spots[0];
    if (!nav_is_open(s->view, far.polygon))
        return;
    uint32_t bend = bend_to(s, eye.bend, nav_xz_of(near.position), near.polygon, NAV_NONE);
    bend = bend_to(s, bend, nav_xz_of(far.position), far.polygon, departure->link);
    offer(s, (route_cone){CONE_FROM_LANDING, bend, far.polygon, .part = number},
          (outlook){s->scratch->bends.items[bend].length,
                    xz_distance(nav_xz_of(far.position), s->target)});
}

static void look_at_links(cone_search *s, viewpoint eye, const route_cone *cone) {
    const nav_surface *surface = s->view->surface;
    uint32_t count;
    const uint32_t *here = nav_landings_on(surface, cone->polygon, &count);
    for (uint32_t i = 0; i < count && query_spend(s->query, 1); i++) {
        const nav_landing *landing = &surface->landings.items[here[i]];
        const nav_link *link = &surface->links.items[landing->link];
        if (!nav_link_is_open(s->view, landing->link) || (landing->end && !link->bidirectional))
            continue;
        if (link_has_width(surface, link))
            s->met_wide_link = true;
        else if (cone_holds(cone, xz_step(eye.at, nav_xz_of(landing->spots[0].position))))
            cross_link(s, eye, landing);
    }
}

// Moves the cone on if all of it leaves its polygon by one edge and it grazes nothing. Most cones
// are that narrow, and an estimate would cost more than the step.
static inline bool slip_through(cone_search *s, viewpoint eye, route_cone *cone) {
    if (cone->part == NAV_NONE)
        return false;
    const nav_polygon *polygon = nav_polygon_at(s->view->surface, cone->polygon);
    uint32_t first = next_vertex(polygon, cone->part), exit = first;
    while (xz_cross(cone->right, xz_step(eye.at, polygon->edges[exit + 1].from)) < 0)
        exit = next_vertex(polygon, exit);
    const nav_edge *edge = &polygon->edges[exit];
    nav_xz start = xz_step(eye.at, edge[0].from), end = xz_step(eye.at, edge[1].from);
    nav_xz first_step = xz_step(eye.at, polygon->edges[first].from);
    nav_xz last_step = xz_step(eye.at, polygon->edges[cone->part].from);
    if (xz_cross(end, cone->left) > 0 || xz_cross(start, end) <= 0 ||
        (exit != first && xz_cross(cone->right, first_step) == 0) ||
        (next_vertex(polygon, exit) != cone->part && xz_cross(last_step, cone->left) == 0))
        return false;
    nav_side far = nav_cross(s->view, edge);
    if (far.polygon == NAV_NONE)
        return false;
    cone->polygon = far.polygon;
    cone->part = far.edge;
    query_spend(s->query, exit / 8);
    return true;
}

static void follow(cone_search *s, route_cone cone) {
    const route_bend *source = &s->scratch->bends.items[cone.source];
    viewpoint eye = {source->at, source->length, cone.source};
    for (int slips = 1;; slips++) {
        if (cone.polygon == s->query->to.polygon && cone_holds(&cone, xz_step(eye.at, s->target)))
            offer(s, (route_cone){CONE_ARRIVED, .source = eye.bend},
                  (outlook){eye.length + xz_distance(eye.at, s->target), 0});
        if (nav_may_have_landing(s->view->surface, cone.polygon))
            look_at_links(s, eye, &cone);
        if (slips == SLIP_LIMIT || !slip_through(s, eye, &cone))
            break;
    }
    look_at_edges(s, eye, &cone);
}

static route_cone whole_polygon(uint32_t source, uint32_t polygon) {
    return (route_cone){CONE_THROUGH_EDGE, source, polygon, .part = NAV_NONE};
}

static void look_all_round(cone_search *s, uint32_t bend) {
    const route_bend *source = &s->scratch->bends.items[bend];
    index_array *fan = &s->scratch->fan;
    fan_around(s->view, source->polygon, source->at, fan);
    for (uint32_t i = 0; i < fan->count; i++)
        follow(s, whole_polygon(bend, fan->items[i]));
}

// Whether no way to this corner or landing has been as short.
static bool is_shortest(cone_search *s, uint32_t key, double length) {
    route_mark *mark = marks_get(s->scratch, key);
    if (length >= mark->length - LENGTH_TIE)
        return false;
    mark->length = length;
    return true;
}

// Looks from a corner into the shadow that its wall casts.
static void turn_corner(cone_search *s, route_cone grazing, bool leftwards) {
    fan_blade blade = {grazing.polygon, grazing.part};
    nav_xz at = nav_polygon_at(s->view->surface, blade.polygon)->edges[blade.vertex].from;
    const route_bend *source = &s->scratch->bends.items[grazing.source];
    uint32_t wall = fan_wall(s->view, blade, leftwards);
    query_spend(s->query, 1);
    if (wall == NAV_NONE ||
        !is_shortest(s, 2 * wall + leftwards, source->length + xz_distance(source->at, at)))
        return;
    nav_xz onward = xz_step(source->at, at);
    route_cone first =
        whole_polygon(bend_to(s, grazing.source, at, blade.polygon, NAV_NONE), blade.polygon);
    *(leftwards ? &first.right : &first.left) = onward;
    follow(s, first);
    while (fan_turn(s->view, &blade, leftwards))
        follow(s, whole_polygon(first.source, blade.polygon));
}

static void write_path(const route_query *query, uint32_t last, nav_path *path) {
    const route_bend *bends = query->scratch->bends.items;
    uint32_t count = 0, link = NAV_NONE;
    for (uint32_t bend = last; bend != NAV_NONE; bend = bends[bend].parent)
        count++;
    array_reserve(path, count);
    path->count = count;
    for (uint32_t bend = last; bend != NAV_NONE; bend = bends[bend].parent) {
        nav_spot spot =
            bend == last ? query->to
            : bend == 0  ? query->from
                         : nav_spot_at(query->view->surface, bends[bend].polygon, bends[bend].at);
        path->items[--count] = (nav_corner){spot, link};
        link = bends[bend].link;
    }
}

search_result cones_search(route_query *query, uint32_t allowance, nav_path *path) {
    nav_scratch *scratch = query->scratch;
    cone_search s = {.query = query,
                     .view = query->view,
                     .scratch = scratch,
                     .target = nav_xz_of(query->to.position),
                     .held = {NOTHING_HELD},
                     .limit = query->max_length + 1};
    int64_t budget_floor = LARGER(query->budget - allowance, 0);
    scratch->cones.count = scratch->heap.count = scratch->bends.count = 0;
    marks_restart(scratch);
    array_push(&scratch->bends, (route_bend){nav_xz_of(query->from.position), NAV_NONE,
                                             query->from.polygon, NAV_NONE, 0});
    look_all_round(&s, 0);
    while (query->budget >= budget_floor && !s.met_wide_link) {
        if (!scratch->heap.count && s.held.item == NOTHING_HELD)
            return SEARCH_NOTHING;
        route_cone cone = scratch->cones.items[route_heap_take(&scratch->heap, &s.held)];
        switch (cone.kind) {
        case CONE_THROUGH_EDGE:
            follow(&s, cone);
            break;
        case CONE_ROUND_RIGHT:
        case CONE_ROUND_LEFT:
            turn_corner(&s, cone, cone.kind == CONE_ROUND_LEFT);
            break;
        case CONE_FROM_LANDING:
            if (is_shortest(&s, LANDING_KEYS + cone.part, scratch->bends.items[cone.source].length))
                look_all_round(&s, cone.source);
            break;
        case CONE_ARRIVED:
            write_path(query, bend_to(&s, cone.source, s.target, query->to.polygon, NAV_NONE),
                       path);
            return SEARCH_FOUND;
        }
    }
    return SEARCH_GAVE_UP;
}
