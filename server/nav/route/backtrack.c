// Follows a search's costs down from the target to the start.

#include "base/assert.h"
#include "nav/polygon.h"
#include "nav/route/corridor.h"
#include "nav/route/joints.h"
#include "nav/route/portal_search.h"
#include "nav/route/processor.h"
#include "nav/sieve.h"

#define PORTALS_PER_WORK 4
// Costs between samples are not exact, so the best legs may lead in a circle.
#define VISIT_LIMIT 6
#define TIE_SHARE 5e-4f
// Nearer than this to a sample, a waypoint is on it.
#define SAMPLE_SNAP_MM 1

// A point of the way, between samples `stretch` and the next of a portal.
typedef struct waypoint {
    uint32_t portal;
    int stretch;
    float along;
} waypoint;

// The way to a waypoint from the one before.
typedef struct leg {
    waypoint from;
    uint32_t side; // Of the later waypoint's portal.
    float spent;
} leg;

static int cheaper_sample(const route_portal *portal, int stretch) {
    return stretch < LANE_COUNT - 1 && portal->spent[stretch + 1] < portal->spent[stretch]
               ? stretch + 1
               : stretch;
}

// The leg that runs along a portal to one of its samples.
static leg leg_along(const route_portal *portal, uint32_t number, int sample, uint32_t side) {
    lanes run = portal->along - portal->along[sample];
    lanes spent = portal->spent + portal->costs[side] * lanes_max(run, -run);
    int from = lanes_least_lane(
        lanes_choose(portal->spent < portal->spent[sample], spent, lanes_of(INFINITY)));
    return (leg){{number, from, portal->along[from]}, side, spent[from]};
}

// The cheapest leg to a point of a portal from the parent of one of its samples.
static leg leg_by(const route_query *query, uint32_t number, float along, int sample) {
    const route_portal *portals = query->scratch->portals.items, *portal = &portals[number];
    uint32_t parent = (uint32_t)portal->parents[sample] / 2;
    uint32_t side = (uint32_t)portal->parents[sample] % 2;
    if (parent == START_PORTAL && !lanes_bits(portal->parents != portal->parents[0]))
        return (leg){{START_PORTAL, 0, 0}, side, 0};
    if (parent == number) {
        leg found = leg_along(portal, number, sample, side);
        found.spent = portal->spent[found.from.stretch] +
                      portal->costs[side] * fabsf(along - found.from.along);
        return found;
    }
    bool by_link = portal->polygons[side] == NAV_NONE;
    portal_front front = front_of(&portals[parent], portal->costs[side]);
    portal_offsets to = front_offsets(&front, portal->frame, lanes_of(along),
                                      by_link ? portals_rise(query, &portals[parent], portal) : 0);
    front_stretch all = {front.start, front.length, front.spent, front.slope, front.slant};
    lanes leaves, spent = stretch_reach(&all, to.along - front.start, to.off, &leaves) * front.cost;
    leaves += front.start;
    spent[LANE_COUNT - 1] = INFINITY;
    int stretch = lanes_least_lane(spent);
    return (leg){{parent, stretch, leaves[stretch]}, side, spent[stretch]};
}

// The leg that set the cheaper of the samples beside the waypoint. It leads to a cheaper one still.
static leg sure_leg_to(const route_query *query, waypoint at) {
    const route_portal *portal = &query->scratch->portals.items[at.portal];
    int cheaper = cheaper_sample(portal, at.stretch);
    return leg_by(query, at.portal, portal->along[cheaper], cheaper);
}

// Portals that share a vertex tie there, and beside it each may seem cheaper by way of the other.
// A run along the portal, or a leg from one that the way back has yet to visit, leads on.
static float weight_of(const route_query *query, leg way, waypoint at) {
    if (way.from.portal == at.portal)
        return way.spent * (1 - TIE_SHARE);
    uint32_t visits = query->scratch->portals.items[way.from.portal].visits;
    return way.spent * (visits > 1 ? 2 : visits ? 1 + TIE_SHARE : 1);
}

static leg best_leg_to(const route_query *query, waypoint at) {
    const route_portal *portal = &query->scratch->portals.items[at.portal];
    // Most portals have one parent, and then the next leg need not wait for this one's place.
    if (!lanes_bits(portal->parents != portal->parents[0]))
        return leg_by(query, at.portal, at.along, 0);
    int first = at.stretch, second = SMALLER(first + 1, LANE_COUNT - 1);
    if (at.along - portal->along[first] < SAMPLE_SNAP_MM)
        second = first;
    else if (portal->along[second] - at.along < SAMPLE_SNAP_MM)
        first = second;
    leg best = leg_by(query, at.portal, at.along, first);
    if (portal->parents[first] == portal->parents[second] && best.from.portal != at.portal)
        return best;
    leg rival = leg_by(query, at.portal, at.along, second);
    return weight_of(query, rival, at) < weight_of(query, best, at) ? rival : best;
}

// Field by field, since clearing the whole of it first would take as long as all the rest.
static inline void fill_edge_passage(const route_query *query, route_passage *passage,
                                     const route_portal *portal, size_t side) {
    uint32_t vertex = portal->graph_edge == NAV_NONE ? NAV_NONE : 2 * portal->graph_edge;
#pragma GCC unroll 2
    for (size_t k = 0; k < 2; k++) {
        passage->polygons[k] = portal->polygons[side ^ k];
        passage->gates[0].ends[k] = portal->gate.ends.ends[side ^ k];
        passage->vertices[k] = vertex | (uint32_t)(side ^ k);
        passage->costs[k] = portal->costs[side ^ k];
    }
    passage->link = NAV_NONE;
    passage->is_joint = false;
    if (vertex != NAV_NONE)
        fetch_line(&query->graph->vertices.items[vertex]);
}

static void add_edge_passage(route_query *query, waypoint at, uint32_t side) {
    const route_portal *portal = &query->scratch->portals.items[at.portal];
    route_passages *passages = &query->scratch->passages;
    // Stepping into ground that is no cheaper, and straight back, gains nothing.
    const route_passage *last = passages->count ? array_last(passages) : NULL;
    if (last && last->polygons[1] == portal->polygons[side] && last->link == NAV_NONE &&
        portal->costs[!side] >= portal->costs[side]) {
        passages->count--;
        return;
    }
    route_passage *passage = array_reserve(passages, passages->count + 1) + passages->count;
    passages->count++;
    fill_edge_passage(query, passage, portal, side);
    if (portal->costs[0] == portal->costs[1])
        return;
    passage->is_joint = true;
    joint_set(query, passage, 0, side ? portal->along[3] - at.along : at.along);
    const nav_polygon *polygon = joint_polygon(query, passage, 0);
    fetch_ahead(polygon->edges, 4 * sizeof(nav_edge));
    sieve_fetch(polygon, passage->points[0]);
}

static void add_link_passage(route_query *query, waypoint departure, waypoint arrival) {
    const route_portal *portals = query->scratch->portals.items;
    const route_portal *from = &portals[departure.portal], *to = &portals[arrival.portal];
    route_passage passage = {
        .polygons = {from->polygons[0], to->polygons[0]},
        .gates = {from->gate.ends, to->gate.ends},
        .vertices = {NAV_NONE, NAV_NONE},
        .costs = {from->costs[0], to->costs[0]},
        .link = portal_landing(query, from)->link,
        .is_joint = true,
    };
    joint_set(query, &passage, 0, departure.along);
    joint_set(query, &passage, 1, arrival.along);
    array_push(&query->scratch->passages, passage);
}

static inline void reverse_order(route_passages *passages) {
    for (uint32_t a = 0, b = passages->count; a + 1 < b; a++, b--)
        SWAP(passages->items[a], passages->items[b - 1]);
}

HOT_LOOP bool corridor_trace(route_query *query) {
    route_passages *passages = &query->scratch->passages;
    passages->count = 0;
    bool circles = false;
    waypoint at = {TARGET_PORTAL, 0, 0};
    uint32_t onward = query->to.polygon; // What the way goes on into, or NAV_NONE for a link.
    for (uint32_t steps = 1; at.portal != START_PORTAL; steps++) {
        if (!query_spend(query, steps % PORTALS_PER_WORK == 0))
            return false;
        route_portal *portal = &query->scratch->portals.items[at.portal];
        circles |= ++portal->visits > VISIT_LIMIT;
        leg before = circles ? sure_leg_to(query, at) : best_leg_to(query, at);
        uint32_t crossed = portal->polygons[before.side];
        if (crossed == NAV_NONE)
            add_link_passage(query, before.from, at);
        else if (portal_is_edge(portal) && crossed != onward)
            add_edge_passage(query, at, before.side);
        onward = crossed;
        at = before.from;
    }
    ASSERT(onward == query->from.polygon);
    reverse_order(passages);
    return true;
}

void corridor_reverse(route_passages *passages) {
    reverse_order(passages);
    for (route_passage *p = passages->items; p < passages->items + passages->count; p++) {
        SWAP(p->polygons[0], p->polygons[1]);
        SWAP(p->vertices[0], p->vertices[1]);
        SWAP(p->costs[0], p->costs[1]);
        if (p->link == NAV_NONE) {
            SWAP(p->gates[0].ends[0], p->gates[0].ends[1]);
        } else {
            SWAP(p->gates[0], p->gates[1]);
            SWAP(p->points[0], p->points[1]);
        }
    }
}
