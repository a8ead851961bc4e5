#include "nav/route/shortcut.h"

#include "nav/polygon.h"
#include "nav/route/fan.h"
#include "nav/trace.h"

#define POLYGONS_PER_WORK 4
#define EDGES_PER_WORK 128

// Where a line leaves a polygon that it meets: across an edge, or at the vertex where one starts.
typedef struct line_exit {
    uint32_t edge;
    bool at_vertex;
} line_exit;

static inline line_exit exit_of(const nav_polygon *polygon, nav_xz from, nav_xz to) {
    int64_t side = nav_turn(from, to, polygon->edges[0].from), farthest = INT64_MIN;
    line_exit exit = {0, true};
    for (uint32_t i = 0; i < polygon->edge_count; i++) {
        int64_t next = nav_turn(from, to, polygon->edges[i + 1].from);
        if (side < 0 && next > 0)
            return (line_exit){i, false};
        if (side == 0 && nav_dot(from, to, from, polygon->edges[i].from) > farthest) {
            farthest = nav_dot(from, to, from, polygon->edges[i].from);
            exit.edge = i;
        }
        side = next;
    }
    return exit;
}

static bool is_cheapest(const route_query *query, uint32_t polygon) {
    return query_ground_cost(query, polygon) <= query->least_cost;
}

static inline bool spend_step(route_query *query, uint32_t *steps, uint32_t edge_count) {
    return query_spend(query, (++*steps % POLYGONS_PER_WORK == 0) + edge_count / EDGES_PER_WORK);
}

static bool leads_on(const nav_polygon *polygon, nav_xz point, nav_xz to) {
    for (const nav_edge *edge = polygon->edges; edge < polygon->edges + polygon->edge_count; edge++)
        if (nav_turn(edge[0].from, edge[1].from, point) == 0 &&
            nav_turn(edge[0].from, edge[1].from, to) < 0)
            return false;
    return true;
}

// The cheapest ground that a walk goes on into from a point on a polygon's outline, or NAV_NONE.
static uint32_t polygon_onward(route_query *query, uint32_t polygon, nav_xz point, nav_xz to) {
    index_array *fan = &query->scratch->fan;
    fan_around(query->view, polygon, point, fan);
    query_spend(query, fan->count / 4);
    for (uint32_t i = 0; i < fan->count; i++)
        if (is_cheapest(query, fan->items[i]) &&
            leads_on(nav_polygon_at(query->view->surface, fan->items[i]), point, to))
            return fan->items[i];
    return NAV_NONE;
}

// The edge that the walk leaves a polygon by. NULL at a wall or a vertex, or if the walk ends here.
static inline const portal_edge *edge_onward(const portal_graph *graph, const portal_node *node,
                                             nav_xz from, nav_xz to) {
    for (uint32_t i = node->first_edge; i < node->end_edge; i++) {
        const portal_edge *edge = &graph->edges.items[i];
        const nav_xz *ends = edge->gate.ends.ends;
        portal_graph_fetch(graph, edge);
        if ((nav_turn(from, to, ends[0]) & -nav_turn(from, to, ends[1])) < 0)
            return nav_turn(ends[0], ends[1], to) < 0 ? edge : NULL;
    }
    return NULL;
}

// The graph's edges lie closer together than the surface's, and a search would read them next. This
// goes as far as they lead, and returns the polygon there; NAV_NONE if the walk has failed.
static uint32_t walk_graph(route_query *query, uint32_t at, nav_xz from, nav_spot end,
                           uint32_t *steps) {
    const portal_graph *graph = query->graph;
    if (!graph || at >= graph->polygon_count || query->view->surface->has_replaced_polygons)
        return at;
    while (at != end.polygon) {
        const portal_node *node = &graph->nodes[at];
        const portal_edge *edge = edge_onward(graph, node, from, nav_xz_of(end.position));
        if (!edge)
            break;
        if (!spend_step(query, steps, node->end_edge - node->first_edge) ||
            query->view->region_costs[edge->far_region] < 0 ||
            query_region_cost(query, edge->far_region) > query->least_cost)
            return NAV_NONE;
        at = edge->far.polygon;
    }
    return at;
}

bool shortcut_is_cheapest(route_query *query, nav_spot start, nav_spot end) {
    nav_xz from = nav_xz_of(start.position), to = nav_xz_of(end.position);
    if (nav_xz_equal(from, to))
        return nav_same_place(query->view, start, end);
    uint32_t at = start.polygon;
    if (!is_cheapest(query, at))
        at = polygon_onward(query, at, from, to);
    for (uint32_t steps = 0; at != NAV_NONE && is_cheapest(query, at);) {
        // The first polygon has just been read, to locate the start.
        if (steps)
            at = walk_graph(query, at, from, end, &steps);
        if (at == end.polygon || at == NAV_NONE)
            return at == end.polygon;
        const nav_polygon *polygon = nav_polygon_at(query->view->surface, at);
        if (!spend_step(query, &steps, polygon->edge_count))
            return false;
        line_exit exit = exit_of(polygon, from, to);
        const nav_edge *edge = &polygon->edges[exit.edge];
        if (exit.at_vertex ? nav_dot(from, to, edge->from, to) <= 0
                           : nav_turn(edge[0].from, edge[1].from, to) >= 0)
            return nav_same_place(query->view, (nav_spot){end.position, at}, end);
        at = exit.at_vertex ? polygon_onward(query, at, edge->from, to)
                            : nav_cross(query->view, edge).polygon;
    }
    return false;
}

static bool goes_straight(const nav_corner *before, const nav_corner *corner,
                          const nav_corner *after) {
    nav_xz at = nav_xz_of(corner->spot.position);
    nav_xz in = xz_step(nav_xz_of(before->spot.position), at);
    nav_xz out = xz_step(at, nav_xz_of(after->spot.position));
    return xz_cross(in, out) == 0 && xz_dot(in, out) >= 0;
}

static bool is_needless(route_query *query, const nav_corner *before, const nav_corner *corner,
                        const nav_corner *after) {
    if (before->link != NAV_NONE || corner->link != NAV_NONE ||
        !goes_straight(before, corner, after))
        return false;
    route_query any_ground = *query;
    any_ground.least_cost = INFINITY;
    bool sees = shortcut_is_cheapest(&any_ground, before->spot, after->spot);
    query->budget = any_ground.budget;
    return sees;
}

// A walk of no length to or from a link adds only a corner.
static bool merge_with_link(const route_query *query, nav_path *path, uint32_t kept,
                            nav_corner corner) {
    nav_corner *last = &path->items[kept - 1];
    if (last->link != NAV_NONE ||
        !nav_xz_equal(nav_xz_of(last->spot.position), nav_xz_of(corner.spot.position)))
        return false;
    bool follows_link = kept > 1 && last[-1].link != NAV_NONE;
    if ((corner.link == NAV_NONE && !follows_link) ||
        !nav_same_place(query->view, last->spot, corner.spot))
        return false;
    last->link = corner.link;
    if (kept > 1)
        last->spot = corner.spot;
    return true;
}

void shortcut_straights(route_query *query, nav_path *path) {
    uint32_t kept = 1;
    for (uint32_t i = 1; i < path->count && query->budget >= 0; i++) {
        nav_corner corner = path->items[i];
        while (kept > 1 &&
               is_needless(query, &path->items[kept - 2], &path->items[kept - 1], &corner))
            kept--;
        if (!merge_with_link(query, path, kept, corner))
            path->items[kept++] = corner;
    }
    path->count = kept;
}
