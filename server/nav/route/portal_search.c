#include "nav/route/portal_search.h"

#include "nav/route/estimate.h"
#include "nav/route/processor.h"

// The estimate of the rest of the way is raised by this, so that the search follows one of many
// ways that all but tie.
#define ASTAR_WEIGHT 1.03f
// A cheaper way is passed on only if it saves this share of the cost of walking the portal's width,
// or this share of the whole route's.
#define LEAST_SAVING 0.015f
#define LEAST_SAVING_OF_ROUTE 0.002f
// A way with a length limit may yet be shortened, so the search looks this far past the limit.
#define LIMIT_SLACK 1.25f
// Carrying a front to one portal is a step.
#define STEPS_PER_WORK 3

// A portal this many times as wide as the way in gets a sample beside that.
#define NARROW_RATIO 3
// A point is near a portal within these shares of its width from its middle.
#define NEAR_ALONG 0.48f
#define NEAR_OFF 0.3f

typedef struct search {
    route_query *query;
    const nav_view *view;
    const nav_surface *surface;
    nav_scratch *scratch;
    route_estimate estimate;
    portal_graph graph; // Borrowed.
    const float *region_costs;
    route_portal *portals;
    uint32_t *portal_numbers;
    uint64_t *met;
    float weight;
    float bound;     // Ways that must cost this much are dropped.
    bool is_changed; // Some polygons are not as the graph has them.
    held_item held;
    nav_xz start;
    int64_t steps, step_limit;
} search;

// One portal's front on its way across one of its sides.
typedef struct crossing {
    portal_front front;
    uint32_t source;
    uint32_t key;
    uint32_t leaf; // Of the polygon being crossed, if the graph has it.
    float narrow;  // The source counts as a point for portals wider than this.
} crossing;

static inline route_portal *portal_at(const search *s, uint32_t number) {
    return &s->portals[number];
}

static inline bool has_steps_left(const search *s) {
    return s->steps <= s->step_limit;
}

// NULL if this search has not met it.
static inline route_portal *find_portal(const search *s, uint32_t key) {
    return key_is_met(s->met, key) ? portal_at(s, s->portal_numbers[key]) : NULL;
}

// Costs change least evenly where a portal passes close to a narrow way in, or to the target.
static inline lanes sample_shares(const search *s, const portal_edge *edge, nav_xz way_in, float x,
                                  float z) {
    nav_xz origin = edge->ends.ends[0], target = s->estimate.target;
    lane_ints points = {way_in.x, way_in.z, target.x, target.z};
    lanes out = __builtin_convertvector(
                    points - (lane_ints){origin.x, origin.z, origin.x, origin.z}, lanes) *
                edge->inverse_width;
    // Along the portal and away from it, for each point, as shares of its width.
    lanes place = out * x + __builtin_shufflevector(out, out, 1, 0, 3, 2) * (lanes){z, -z, z, -z};
    lanes off = place - (lanes){0.5f, 0, 0.5f, 0};
    int near =
        lanes_bits(lanes_max(off, -off) < (lanes){NEAR_ALONG, NEAR_OFF, NEAR_ALONG, NEAR_OFF});
    near &= near >> 1;
    if (!(near & 5))
        return (lanes){0, 1.0f / 3, 2.0f / 3, 1};
    float first = place[near & 1 ? 0 : 2], second = place[near & 4 ? 2 : 0];
    if (fabsf(first - second) < 0.01f)
        second = first > 0.5f ? first * 0.6f : 0.4f + first * 0.6f;
    return (lanes){0, SMALLER(first, second), LARGER(first, second), 1};
}

// There is room for it.
static inline route_portal *add_portal(search *s, const crossing *c, const portal_edge *edge,
                                       uint32_t polygon, float cost, float far_cost) {
    nav_xz way_in = edge->width > c->narrow ? c->front.origin : s->start;
    nav_scratch *scratch = s->scratch;
    s->portal_numbers[edge->key] = scratch->portals.count;
    key_meet(s->met, edge->key);
    route_portal *portal = portal_at(s, scratch->portals.count++);
    nav_xz span = xz_step(edge->ends.ends[0], edge->ends.ends[1]);
    float x = edge->width > 0 ? (float)span.x * edge->inverse_width : 1;
    float z = (float)span.z * edge->inverse_width;
    lanes shares = sample_shares(s, edge, way_in, x, z);
    // Field by field, since clearing the whole of it first would take as long as all the rest.
    portal->along = shares * edge->width;
    portal->spent = lanes_of(INFINITY);
    portal->ends = edge->ends;
    memcpy(portal->vertices, edge->vertices, sizeof portal->vertices);
    portal->direction[0] = x;
    portal->direction[1] = z;
    portal->polygons[0] = polygon;
    portal->polygons[1] = edge->far;
    portal->costs[0] = cost;
    portal->costs[1] = far_cost;
    portal->key = edge->key;
    portal->cost_across = edge->width * SMALLER(cost, far_cost);
    portal->priority = INFINITY;
    portal->pending = portal->visits = 0;
    portal->rest = estimate_at_portal(&s->estimate, portal, edge, c->leaf, shares);
    return portal;
}

static inline void make_room(search *s, uint32_t portal_count) {
    s->portals =
        array_reserve(&s->scratch->portals, (size_t)s->scratch->portals.count + portal_count);
}

// Carries the front to a portal, which it comes to by `side`.
static inline void relax(search *s, const crossing *c, route_portal *portal, uint32_t side,
                         float rise) {
    lanes spent = front_reach(&c->front, front_offsets(&c->front, portal, portal->along, rise));
    lane_ints cheaper = spent < portal->spent;
    lanes saving = lanes_min(lanes_of(LEAST_SAVING * portal->cost_across),
                             LEAST_SAVING_OF_ROUTE * (spent + portal->rest));
    lane_ints matters = spent * 1.00001f + saving < portal->spent;
    if (!lanes_bits(matters))
        return;
    portal->spent = lanes_min(spent, portal->spent);
    portal->parents = lane_ints_choose(cheaper, (lane_ints){0} + (int32_t)(2 * c->source + side),
                                       portal->parents);
    portal->pending |= (uint8_t)(2 >> side);
    float priority =
        lanes_least(lanes_choose(matters, spent + s->weight * portal->rest, lanes_of(INFINITY)));
    if (priority < portal->priority && priority < s->bound) {
        portal->priority = priority;
        route_heap_offer(&s->scratch->heap, &s->held, priority, (uint32_t)(portal - s->portals));
    }
}

typedef struct edge_list {
    const portal_edge *first, *end;
} edge_list;

OUT_OF_LINE static edge_list edges_now(search *s, uint32_t polygon) {
    portal_edges *edges = &s->scratch->changed_edges;
    edges->count = 0;
    portal_edges_of(s->view, s->query->graph, polygon, edges);
    array_push(edges, (portal_edge){.key = NAV_NONE});
    s->steps += edges->count + nav_polygon_at(s->surface, polygon)->edge_count / 8;
    return (edge_list){edges->items, array_last(edges)};
}

// One more edge may be read after the list's end.
static inline edge_list edges_of(search *s, uint32_t polygon) {
    if (polygon >= s->graph.polygon_count)
        return edges_now(s, polygon);
    const portal_node *node = &s->graph.nodes[polygon];
    edge_list list = {s->graph.edges.items + node->first_edge,
                      s->graph.edges.items + node->end_edge};
    for (const portal_edge *edge = list.first; s->is_changed && edge < list.end; edge++)
        if (nav_is_replaced(s->surface, edge->far))
            return edges_now(s, polygon);
    return list;
}

static inline void cross_edges(search *s, const crossing *c, uint32_t polygon) {
    edge_list edges = edges_of(s, polygon);
    s->steps += edges.end - edges.first;
    if (!has_steps_left(s))
        return;
    make_room(s, (uint32_t)(edges.end - edges.first));
    // Where the source comes in the list cannot be foreseen, so it is stepped over with no branch.
    for (const portal_edge *edge = edges.first; (edge += edge->key == c->key) < edges.end; edge++) {
        float far_cost = s->region_costs[edge->far_region];
        if (far_cost < 0)
            continue;
        route_portal *portal = find_portal(s, edge->key);
        if (!portal) {
            if (s->graph.polygon_count)
                portal_graph_fetch(&s->graph, edge->far);
            portal =
                add_portal(s, c, edge, polygon, c->front.cost, s->query->weighted ? far_cost : 1);
        }
        relax(s, c, portal, portal->polygons[0] != polygon, 0);
    }
}

OUT_OF_LINE static route_portal *landing_portal(search *s, const crossing *c, uint32_t number) {
    route_portal *portal = find_portal(s, s->surface->edge_count + number);
    s->steps++;
    if (portal)
        return portal;
    const nav_landing *landing = &s->surface->landings.items[number];
    uint32_t polygon = landing->spots[0].polygon;
    portal_edge edge =
        portal_edge_along(xz_segment_of_landing(landing), s->surface->edge_count + number);
    s->steps += 2 + nav_polygon_at(s->surface, polygon)->edge_count / 8;
    make_room(s, 1);
    return add_portal(s, c, &edge, polygon, query_ground_cost(s->query, polygon),
                      query_link_cost(s->query, landing->link));
}

static bool may_depart(const search *s, const nav_landing *landing) {
    return nav_link_is_open(s->view, landing->link) &&
           (landing->end == 0 || s->surface->links.items[landing->link].bidirectional);
}

OUT_OF_LINE static void reach_landings(search *s, const crossing *c, uint32_t polygon) {
    uint32_t count;
    const uint32_t *here = nav_landings_on(s->surface, polygon, &count);
    s->steps += count / 4;
    for (uint32_t i = 0; i < count && has_steps_left(s); i++)
        if (may_depart(s, &s->surface->landings.items[here[i]])) {
            route_portal *portal = landing_portal(s, c, here[i]);
            if (portal != portal_at(s, c->source))
                relax(s, c, portal, 0, 0);
        }
}

float portals_rise(const route_query *query, const route_portal *from, const route_portal *to) {
    if (!query->counts_link_height)
        return 0;
    const nav_spot *a = portal_landing(query, from)->spots;
    const nav_spot *b = portal_landing(query, to)->spots;
    return (float)(a[0].position.y + a[1].position.y - b[0].position.y - b[1].position.y) / 2;
}

OUT_OF_LINE static void cross_link(search *s, const crossing *c, const nav_landing *departure) {
    const nav_link *link = &s->surface->links.items[departure->link];
    uint32_t far_end = !departure->end;
    if (!may_depart(s, departure))
        return;
    for (uint32_t i = 0; i < link->landing_count[far_end] && has_steps_left(s); i++) {
        uint32_t arrival = link->first_landing[far_end] + i;
        if (!nav_is_open(s->view, s->surface->landings.items[arrival].spots[0].polygon))
            continue;
        route_portal *portal = landing_portal(s, c, arrival);
        relax(s, c, portal, 1, portals_rise(s->query, portal_at(s, c->source), portal));
        // Going straight back over a wide link may lead to ground that nothing else does.
        if (link->landing_count[!far_end] > 1)
            portal->pending |= 2;
    }
}

static void cross_polygon(search *s, crossing *c, uint32_t polygon) {
    c->leaf = polygon < s->graph.polygon_count ? s->graph.nodes[polygon].leaf : NAV_NONE;
    if (polygon == s->query->to.polygon)
        relax(s, c, portal_at(s, TARGET_PORTAL), 0, 0);
    cross_edges(s, c, polygon);
    if (nav_may_have_landing(s->surface, polygon))
        reach_landings(s, c, polygon);
}

// A way may run along the cheaper side of a portal, and then turn back into the dearer.
static void run_along(const search *s, route_portal *portal, uint32_t number) {
    int32_t side = portal_is_edge(portal) && portal->costs[1] < portal->costs[0];
    // A joint here would stand in that polygon.
    fetch_ahead(nav_polygon_at(s->surface, portal->polygons[side]), sizeof(nav_polygon) - 1);
    lanes spent = lanes_of(INFINITY);
#pragma GCC unroll 4
    for (int from = 0; from < LANE_COUNT; from++) {
        lanes run = portal->along - portal->along[from];
        spent = lanes_min(spent, portal->spent[from] + portal->costs[side] * lanes_max(run, -run));
    }
    spent = lanes_stepped(spent);
    lane_ints cheaper = spent * 1.0001f < portal->spent;
    portal->spent = lanes_choose(cheaper, spent, portal->spent);
    portal->parents =
        lane_ints_choose(cheaper, (lane_ints){0} + ((int32_t)(2 * number) + side), portal->parents);
    portal->pending |= (uint8_t)((lanes_bits(cheaper) != 0) << !side);
}

static void expand(search *s, uint32_t number) {
    route_portal *portal = portal_at(s, number);
    if (portal->costs[0] != portal->costs[1])
        run_along(s, portal, number);
    crossing c;
    c.leaf = NAV_NONE;
    c.source = number;
    c.key = portal->key;
    c.narrow = NARROW_RATIO * portal->along[LANE_COUNT - 1];
    portal->priority = INFINITY;
    uint32_t pending = portal->pending;
    for (portal->pending = 0; pending; pending &= pending - 1) {
        int side = __builtin_ctz(pending);
        portal = portal_at(s, number);
        c.front = front_of(portal, portal->costs[side]);
        if (portal->polygons[side] != NAV_NONE)
            cross_polygon(s, &c, portal->polygons[side]);
        else
            cross_link(s, &c, portal_landing(s->query, portal));
    }
}

static route_portal *add_end(search *s, uint32_t key, nav_spot end) {
    nav_xz at = nav_xz_of(end.position);
    float cost = query_ground_cost(s->query, end.polygon);
    array_push(&s->scratch->portals, (route_portal){.spent = lanes_of(INFINITY),
                                                    .ends = {{at, at}},
                                                    .direction = {1, 0},
                                                    .polygons = {end.polygon, NAV_NONE},
                                                    .costs = {cost, cost},
                                                    .key = key,
                                                    .priority = INFINITY});
    return array_last(&s->scratch->portals);
}

static void begin(search *s) {
    nav_scratch *scratch = s->scratch;
    uint32_t end_keys = query_reserve_keys(s->query);
    scratch->portals.count = scratch->heap.count = 0;
    route_portal *start = add_end(s, end_keys, s->query->from);
    start->spent = lanes_of(0);
    start->pending = 1;
    start->priority = 0;
    s->held = (held_item){route_heap_item(0, START_PORTAL), START_PORTAL};
    add_end(s, end_keys + 1, s->query->to);
    s->portals = scratch->portals.items;
    s->portal_numbers = scratch->portal_numbers;
    s->met = scratch->met;
}

HOT_LOOP static search_result run(search *s) {
    route_heap *heap = &s->scratch->heap;
    while (heap->count || s->held.item != NOTHING_HELD) {
        uint32_t number = route_heap_take(heap, &s->held);
        if (number == TARGET_PORTAL)
            return SEARCH_FOUND;
        if (portal_at(s, number)->priority < INFINITY)
            expand(s, number);
        s->steps++;
        if (!has_steps_left(s))
            return SEARCH_GAVE_UP;
    }
    return SEARCH_NOTHING;
}

search_result portals_search(route_query *query, const route_estimate *estimate,
                             int64_t allowance) {
    search s = {.query = query,
                .view = query->view,
                .surface = query->view->surface,
                .scratch = query->scratch,
                .estimate = *estimate,
                .region_costs = query->view->region_costs,
                .weight = ASTAR_WEIGHT,
                .bound = INFINITY,
                .is_changed = query->view->surface->has_replaced_polygons,
                .start = nav_xz_of(query->from.position)};
    if (query->graph)
        s.graph = *query->graph;
    if (isfinite(query->max_length)) {
        s.weight = 1;
        s.bound = (float)query->max_length * LIMIT_SLACK + 5000;
    }
    s.step_limit = (SMALLER(allowance, query->budget) + 1) * STEPS_PER_WORK - 1;
    begin(&s);
    search_result result = run(&s);
    for (uint32_t i = 0; i < s.scratch->portals.count; i++)
        key_forget(s.met, s.portals[i].key);
    query->budget -= s.steps / STEPS_PER_WORK;
    return query->budget < 0 ? SEARCH_GAVE_UP : result;
}
