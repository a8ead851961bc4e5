#include "nav/route/portal_search.h"

#include "nav/route/estimate.h"
#include "nav/route/portal_edges.h"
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

// A point is near a portal within these shares of its width from its middle.
#define NEAR_ALONG 0.48f
#define NEAR_WAY_IN_OFF 0.4f
#define NEAR_TARGET_OFF 0.3f
#define EVEN_SHARES ((lanes){0, 1.0f / 3, 2.0f / 3, 1})

typedef struct search {
    route_query *query;
    const nav_view *view;
    const nav_surface *surface;
    nav_scratch *scratch;
    route_estimate estimate;
    portal_graph graph; // Borrowed.
    const float *region_costs;
    float dearest; // Ground that costs more counts as this.
    route_portal *portals;
    uint32_t portal_count, portal_room;
    uint32_t *portal_numbers;
    uint64_t *met;
    route_ranking *ranking;
    ranked_item first; // In the ranking.
    ranked_item bound; // Ways that must cost this much are dropped.
    float weight;
    lane_ints start; // X and Z, twice.
    lanes target;    // From the start: zeros, then X and Z.
    // Of the polygon being crossed:
    uint32_t leaf;           // NAV_NONE if it has no vertices of one.
    const float *leaf_costs; // NULL unless it has, and the guide steers.
    uint32_t ground;         // Otherwise; see estimate_ground_under.
    int64_t steps, step_limit;
} search;

// One portal's front on its way across one of its sides.
typedef struct crossing {
    portal_front front;
    uint32_t source;
    nav_xz entry; // Where the source starts, as an edge of the polygon being crossed.
    lanes foci;   // X and Z from the start: of the source's cheapest sample, and of the target.
} crossing;

static inline route_portal *portal_at(const search *s, uint32_t number) {
    return &s->portals[number];
}

static inline bool has_steps_left(const search *s) {
    return s->steps <= s->step_limit;
}

// Costs change least evenly where a portal passes close to the way in, or to the target.
// `places` has those two, each along the portal and away from it.
static inline lanes sample_shares(lanes places) {
    lanes off = lanes_abs(places - (lanes){0.5f, 0, 0.5f, 0});
    lane_ints near = off < (lanes){NEAR_ALONG, NEAR_WAY_IN_OFF, NEAR_ALONG, NEAR_TARGET_OFF};
    near &= LANES_PICK(near, 1, 0, 3, 2);
    if (!lanes_bits(near))
        return EVEN_SHARES;
    lanes own = LANES_PICK(places, 0, 0, 2, 2), other = LANES_PICK(places, 2, 2, 0, 0);
    lanes beside = other * 0.6f + lanes_choose(other > 0.5f, lanes_of(0), lanes_of(0.4f));
    lanes both = lanes_choose(near, own, beside), swapped = LANES_PICK(both, 2, 2, 0, 0);
    lanes inner =
        __builtin_shufflevector(lanes_min(both, swapped), lanes_max(both, swapped), 0, 1, 6, 7);
    return __builtin_shufflevector(EVEN_SHARES, inner, 0, 5, 6, 3);
}

// Takes up the costs of the leaf that has a polygon's vertices.
static inline void enter_leaf(search *s, uint32_t leaf) {
    if (leaf == s->leaf || !s->estimate.field)
        return;
    s->leaf = leaf;
    s->leaf_costs = leaf == NAV_NONE ? NULL : cost_field_in_leaf(s->estimate.field, leaf);
}

// For portals that have no vertices.
static inline void leave_leaves(search *s, uint32_t polygon) {
    enter_leaf(s, NAV_NONE);
    if (s->estimate.field)
        s->ground = estimate_ground_under(&s->estimate, polygon);
}

static inline lanes with_guide(search *s, const route_portal *portal, lanes shares,
                               lanes straight) {
    if (!s->estimate.field)
        return straight;
    return lanes_max(s->leaf_costs ? estimate_between(&s->estimate, portal, shares, s->leaf_costs)
                                   : estimate_over(&s->estimate, portal, s->ground),
                     straight);
}

// Fills in the next portal but for its costs from the start. There is room for it.
static inline route_portal *add_portal(search *s, const crossing *c, const portal_edge *edge,
                                       uint32_t polygon, float cost, float far_cost, bool is_edge) {
    s->portal_numbers[edge->gate.key] = s->portal_count;
    key_meet(s->met, edge->gate.key);
    route_portal *portal = portal_at(s, s->portal_count++);
    lane_ints corners;
    memcpy(&corners, &edge->gate.ends, sizeof corners);
    lanes ends = __builtin_convertvector(corners - s->start, lanes);
    lanes span = __builtin_convertvector(
        LANES_PICK(corners, 2, 3, 2, 3) - LANES_PICK(corners, 0, 1, 0, 1), lanes);
    lanes width = lanes_of(edge->width);
    if (!is_edge && edge->width == 0)
        span = (lanes){1, 0, 1, 0};
    lanes frame = __builtin_shufflevector(ends, span * edge->inverse_width, 0, 1, 6, 7);
    lanes places = axes_turn(axes_of(frame), c->foci - LANES_PICK(ends, 0, 1, 0, 1));
    lanes shares = sample_shares(places * edge->inverse_width), along = shares * width;
    lanes straight = estimate_straight(&s->estimate, along - places[2], places[3]);
    // Field by field, since clearing the whole of it first would take as long as all the rest.
    portal->along = along;
    portal->frame = frame;
    portal->gate = edge->gate;
    portal->polygons[0] = polygon;
    portal->polygons[1] = edge->far.polygon;
    portal->costs[0] = cost;
    portal->costs[1] = far_cost;
    portal->priorities[0] = portal->priorities[1] = INFINITY;
    portal->far_edge = edge->far.edge;
    portal->visits = 0;
    portal->rest = s->weight * with_guide(s, portal, shares, straight);
    return portal;
}

OUT_OF_LINE static void grow(search *s, uint32_t count) {
    ranking_widen(s->ranking, count);
    s->portal_room = ranking_size(s->ranking);
    s->portals = array_reserve(&s->scratch->portals, s->portal_room);
}

static inline void make_room(search *s, uint32_t added) {
    if (s->portal_count + added > s->portal_room)
        grow(s, s->portal_count + added);
}

static inline void rank(search *s, ranked_item item) {
    ranking_lower(s->ranking, ranked_number(item) / 2, item);
    s->first = SMALLER(s->first, item);
}

// An item names a portal and one of its sides.
static inline ranked_item item_of(const route_portal *portal, uint32_t number, uint32_t side) {
    return ranked_item_of(portal->priorities[side], 2 * number + side);
}

static inline ranked_item sooner_item_of(const route_portal *portal, uint32_t number) {
    return item_of(portal, number, portal->priorities[1] <= portal->priorities[0]);
}

// Queues one side of a portal, unless it is to come sooner already.
static inline void queue_side(search *s, uint32_t number, uint32_t side, float priority) {
    route_portal *portal = portal_at(s, number);
    portal->priorities[side] = float_min(portal->priorities[side], priority);
    rank(s, sooner_item_of(portal, number));
}

static inline lanes reach(const crossing *c, const route_portal *portal, float rise) {
    return front_reach(&c->front, front_offsets(&c->front, portal->frame, portal->along, rise));
}

static inline lane_ints parent_of(const crossing *c, uint32_t side) {
    return (lane_ints){0} + (int32_t)(2 * c->source + side);
}

// Carries the front to the portal that has just been added, which it comes to by its first side.
static inline ranked_item reach_first(search *s, const crossing *c, route_portal *portal) {
    portal->spent = reach(c, portal, 0);
    portal->parents = parent_of(c, 0);
    portal->priorities[1] = lanes_least(portal->spent + portal->rest);
    return item_of(portal, s->portal_count - 1, 1);
}

// Carries the front to any portal, which it comes to by `side`.
static inline void relax(search *s, const crossing *c, uint32_t number, uint32_t side, float rise) {
    route_portal *portal = portal_at(s, number);
    lanes spent = reach(c, portal, rise), whole = spent + portal->rest;
    float across = portal->along[LANE_COUNT - 1] * float_min(portal->costs[0], portal->costs[1]);
    lanes saving = lanes_min(lanes_of(LEAST_SAVING * across), LEAST_SAVING_OF_ROUTE * whole);
    lane_ints matters = spent * 1.00001f + saving < portal->spent;
    if (!lanes_bits(matters))
        return;
    portal->parents = lane_ints_choose(spent < portal->spent, parent_of(c, side), portal->parents);
    portal->spent = lanes_min(spent, portal->spent);
    queue_side(s, number, !side, lanes_least(lanes_choose(matters, whole, lanes_of(INFINITY))));
}

// A search's newest portal is often its next, so the best of the new ones is returned, not ranked.
static inline ranked_item cross_edges(search *s, const crossing *c, uint32_t polygon) {
    const portal_edge *edges;
    uint32_t at = 0, end, off_graph = 0;
    if (polygon < s->graph.polygon_count) {
        const portal_node *node = &s->graph.nodes[polygon];
        edges = s->graph.edges.items;
        at = node->first_edge;
        end = node->end_edge;
        enter_leaf(s, node->leaf);
    } else {
        const nav_polygon *shape = nav_polygon_at(s->surface, polygon);
        portal_edges_of(s->view, polygon, shape, c->entry, &s->scratch->changed_edges);
        edges = s->scratch->changed_edges.items;
        end = s->scratch->changed_edges.count;
        off_graph = NAV_NONE;
        leave_leaves(s, polygon);
        s->steps += end + shape->edge_count / 8;
    }
    s->steps += end - at;
    make_room(s, end - at);
    ranked_item held = NOTHING_RANKED;
    // Where the source comes in the list cannot be foreseen, so it is stepped over with no branch.
    for (; (at += portal_edge_starts_at(&edges[at], c->entry)) < end; at++) {
        const portal_edge *edge = &edges[at];
        float far_cost = s->region_costs[edge->far_region];
        if (far_cost < 0 || estimate_rules_out(&s->estimate, edge))
            continue;
        if (key_is_met(s->met, edge->gate.key)) {
            uint32_t number = s->portal_numbers[edge->gate.key];
            uint32_t side = portal_at(s, number)->polygons[0] != polygon;
            // It may still name the polygon that this one replaced.
            portal_at(s, number)->polygons[side] = polygon;
            relax(s, c, number, side, 0);
            continue;
        }
        portal_graph_fetch(&s->graph, edge);
        route_portal *portal =
            add_portal(s, c, edge, polygon, c->front.cost, float_min(far_cost, s->dearest), true);
        portal->graph_edge = at | off_graph;
        ranked_item item = reach_first(s, c, portal);
        if (held != NOTHING_RANKED)
            rank(s, LARGER(item, held));
        held = SMALLER(item, held);
    }
    return held;
}

// Returns the portal's number.
OUT_OF_LINE static uint32_t landing_portal(search *s, const crossing *c, uint32_t number) {
    uint32_t key = s->surface->edge_count + number;
    s->steps++;
    if (key_is_met(s->met, key))
        return s->portal_numbers[key];
    const nav_landing *landing = &s->surface->landings.items[number];
    uint32_t polygon = landing->spots[0].polygon;
    portal_edge edge =
        portal_edge_along(xz_segment_of_landing(landing), key, (nav_side){NAV_NONE, 0}, 0);
    s->steps += 2 + nav_polygon_at(s->surface, polygon)->edge_count / 8;
    make_room(s, 1);
    leave_leaves(s, polygon);
    route_portal *portal = add_portal(s, c, &edge, polygon, query_ground_cost(s->query, polygon),
                                      query_link_cost(s->query, landing->link), false);
    portal->spent = lanes_of(INFINITY);
    portal->parents = (lane_ints){0};
    return s->portal_count - 1;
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
            uint32_t number = landing_portal(s, c, here[i]);
            if (number != c->source)
                relax(s, c, number, 0, 0);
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
        uint32_t number = landing_portal(s, c, arrival);
        const route_portal *portal = portal_at(s, number);
        relax(s, c, number, 1, portals_rise(s->query, portal_at(s, c->source), portal));
        // Going straight back over a wide link may lead to ground that nothing else does.
        if (link->landing_count[!far_end] > 1)
            queue_side(s, number, 1, portal->priorities[0]);
    }
}

// A way may run along the cheaper side of a portal, and then turn back into the dearer.
static inline void run_along(route_portal *portal, uint32_t number, uint32_t side) {
    lanes spent = lanes_of(INFINITY);
#pragma GCC unroll 4
    for (int from = 0; from < LANE_COUNT; from++)
        spent = lanes_min(spent,
                          portal->spent[from] +
                              portal->costs[side] * lanes_abs(portal->along - portal->along[from]));
    spent = spent * STEP_FACTOR + STEP_COST;
    lane_ints cheaper = spent * 1.0001f < portal->spent;
    portal->spent = lanes_choose(cheaper, spent, portal->spent);
    portal->parents =
        lane_ints_choose(cheaper, (lane_ints){0} + (int32_t)(2 * number + side), portal->parents);
    float priority = lanes_least(lanes_choose(cheaper, spent + portal->rest, lanes_of(INFINITY)));
    portal->priorities[!side] = float_min(portal->priorities[!side], priority);
}

// The graph's edges lead to the polygons that the map began with. False if nothing is there now.
static inline bool look_up_far_side(const search *s, route_portal *portal) {
    if (portal->polygons[1] >= s->graph.polygon_count ||
        !portal_graph_is_stale_at(s->surface, portal->polygons[1]))
        return true;
    uint32_t far =
        nav_redirect(s->surface, (nav_side){portal->polygons[1], portal->far_edge}).polygon;
    if (far == NAV_NONE || nav_is_barred(s->view, far))
        return false;
    portal->polygons[1] = far;
    portal->costs[1] = query_ground_cost(s->query, far);
    return true;
}

static inline crossing crossing_from(const search *s, const route_portal *portal, uint32_t number,
                                     uint32_t side) {
    float along = portal->along[lanes_least_lane(portal->spent)];
    lanes cheapest = portal->frame + LANES_PICK(portal->frame, 2, 3, 2, 3) * along;
    return (crossing){front_of(portal, portal->costs[side]), number,
                      portal_is_edge(portal) ? portal->gate.ends.ends[side] : NO_ENTRY,
                      __builtin_shufflevector(cheapest, s->target, 0, 1, 6, 7)};
}

// What is rare has a crossing of its own, so that the common one need not be kept in memory.
OUT_OF_LINE static void cross_by_links(search *s, uint32_t number, uint32_t side) {
    const route_portal *portal = portal_at(s, number);
    uint32_t polygon = portal->polygons[side];
    crossing c = crossing_from(s, portal, number, side);
    if (polygon == NAV_NONE)
        cross_link(s, &c, portal_landing(s->query, portal));
    else
        reach_landings(s, &c, polygon);
}

// Returns an item that has yet to be ranked.
static inline ranked_item expand(search *s, uint32_t number, uint32_t side) {
    route_portal *portal = portal_at(s, number);
    portal->priorities[side] = INFINITY;
    if (s->surface->has_replaced_polygons && !look_up_far_side(s, portal))
        return NOTHING_RANKED;
    // A joint here would stand in the cheaper polygon.
    if (portal->costs[0] != portal->costs[1] && portal_is_edge(portal))
        fetch_ahead(
            nav_polygon_at(s->surface, portal->polygons[portal->costs[1] < portal->costs[0]]),
            sizeof(nav_polygon) - 1);
    if (portal_is_edge(portal) && portal->costs[side] < portal->costs[!side]) {
        run_along(portal, number, side);
        rank(s, item_of(portal, number, !side));
    }
    uint32_t polygon = portal->polygons[side];
    ranked_item held = NOTHING_RANKED;
    if (polygon != NAV_NONE) {
        crossing c = crossing_from(s, portal, number, side);
        if (polygon == s->query->to.polygon) {
            relax(s, &c, TARGET_PORTAL, 0, 0);
            // No way out of it and back can be cheaper.
            if (c.front.cost <= s->estimate.least_cost)
                return NOTHING_RANKED;
        }
        held = cross_edges(s, &c, polygon);
    }
    if (polygon == NAV_NONE || nav_may_have_landing(s->surface, polygon))
        cross_by_links(s, number, side);
    return held;
}

// Gives up once it has taken more than so many steps in all, and may be run on from there.
HOT_LOOP static search_result run(search *s, int64_t step_limit) {
    for (ranked_item held = NOTHING_RANKED;; s->steps++) {
        uint32_t number = ranked_number(held);
        if (held >= s->first || held >= s->bound || s->steps > step_limit) {
            if (held != NOTHING_RANKED)
                rank(s, held);
            number = ranked_number(s->first);
            if (s->first >= s->bound)
                return SEARCH_NOTHING;
            if (s->steps > step_limit)
                return SEARCH_GAVE_UP;
            if (number / 2 == TARGET_PORTAL)
                return SEARCH_FOUND;
            s->first = ranking_set(s->ranking, number / 2,
                                   item_of(portal_at(s, number / 2), number / 2, !(number % 2)));
        }
        held = expand(s, number / 2, number % 2);
    }
}

static inline void add_end(search *s, nav_spot end, lanes frame, float spent) {
    route_portal *portal = portal_at(s, s->portal_count++);
    portal->along = portal->rest = lanes_of(0);
    portal->spent = lanes_of(spent);
    portal->frame = frame;
    portal->gate.ends.ends[0] = nav_xz_of(end.position);
    portal->polygons[0] = end.polygon;
    portal->polygons[1] = NAV_NONE;
    portal->costs[0] = portal->costs[1] = query_ground_cost(s->query, end.polygon);
    portal->priorities[0] = spent;
    portal->priorities[1] = INFINITY;
    portal->parents = (lane_ints){0};
    portal->visits = 0;
}

static void begin(search *s, route_query *query, const route_estimate *estimate) {
    static const portal_node no_node;
    static const portal_edge no_edge;
    nav_scratch *scratch = query->scratch;
    nav_xz start = nav_xz_of(query->from.position);
    nav_xz target = xz_step(start, nav_xz_of(query->to.position));
    bool is_limited = isfinite(query->max_length);
    query_reserve_keys(query);
    s->query = query;
    s->view = query->view;
    s->surface = query->view->surface;
    s->scratch = scratch;
    s->estimate = *estimate;
    s->graph = query->graph ? *query->graph
                            : (portal_graph){.nodes = (portal_node *)&no_node,
                                             .edges.items = (portal_edge *)&no_edge};
    s->region_costs = query->view->region_costs;
    s->dearest = query->weighted ? INFINITY : 1;
    s->portal_numbers = scratch->portal_numbers;
    s->met = scratch->met;
    s->ranking = &scratch->ranking;
    s->bound = ranked_item_of(is_limited ? (float)query->max_length * LIMIT_SLACK + 5000 : INFINITY,
                              UINT32_MAX);
    s->weight = is_limited ? 1 : ASTAR_WEIGHT;
    s->start = (lane_ints){start.x, start.z, start.x, start.z};
    s->target = (lanes){0, 0, (float)target.x, (float)target.z};
    s->leaf = s->ground = NAV_NONE;
    s->leaf_costs = NULL;
    s->steps = s->portal_count = 0;
    s->step_limit = (query->budget + 1) * STEPS_PER_WORK - 1;
    ranking_clear(s->ranking);
    s->portal_room = ranking_size(s->ranking);
    s->portals = array_reserve(&scratch->portals, s->portal_room);
    add_end(s, query->from, (lanes){0, 0, 1, 0}, 0);
    add_end(s, query->to, (lanes){(float)target.x, (float)target.z, 1, 0}, INFINITY);
    s->first = ranked_item_of(0, 2 * START_PORTAL);
}

// Raises the estimates of the portals met so far to the guide's. False if the budget forbids.
HOT_LOOP static bool take_up_guide(search *s) {
    if (!estimate_follow_guide(&s->estimate, s->query))
        return false;
    for (uint32_t i = TARGET_PORTAL + 1; i < s->portal_count && s->estimate.field; i++) {
        route_portal *portal = portal_at(s, i);
        float *priorities = portal->priorities;
        if (portal->gate.leaf_vertices[0] == NO_VERTEX)
            leave_leaves(s, portal->polygons[0]);
        else
            enter_leaf(s, s->graph.nodes[portal->polygons[0]].leaf);
        portal->rest =
            s->weight * with_guide(s, portal,
                                   portal->along / float_max(portal->along[LANE_COUNT - 1], 1),
                                   portal->rest / s->weight);
        float priority = lanes_least(portal->spent + portal->rest);
        priorities[0] = float_max(priorities[0], priority);
        priorities[1] = float_max(priorities[1], priority);
        ranking_put(s->ranking, i, sooner_item_of(portal, i));
    }
    s->first = ranking_replay_all(s->ranking);
    s->steps += s->portal_count;
    return true;
}

search_result portals_search(route_query *query, const route_estimate *estimate, int64_t patience) {
    search s;
    begin(&s, query, estimate);
    search_result result = run(&s, SMALLER(patience * STEPS_PER_WORK, s.step_limit));
    if (result == SEARCH_GAVE_UP && has_steps_left(&s) && take_up_guide(&s))
        result = run(&s, s.step_limit);
    for (uint32_t i = TARGET_PORTAL + 1; i < s.portal_count; i++)
        key_forget(s.met, s.portals[i].gate.key);
    query->scratch->portals.count = s.portal_count;
    query->budget -= s.steps / STEPS_PER_WORK;
    return query->budget < 0 ? SEARCH_GAVE_UP : result;
}
