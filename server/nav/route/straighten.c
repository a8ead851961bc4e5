// A search's corridor may pass a vertex in open ground on the wrong side, and its joints are only
// near their best places.

#include "nav/route/corridor.h"
#include "nav/route/fan.h"
#include "nav/route/joints.h"

#define ROUND_LIMIT 32
// Joints are left alone once sliding them saves less than this share of the route's cost times the
// square of its count of turns. A round on a long route takes long and hardly matters.
#define LEAST_SAVING 1.5e-5
// Unless it is the only turn, a joint stays where moving it would save less of the route's cost.
#define LEAST_JOINT_SAVING 2e-4

static bool passage_touches(const route_passage *passage, const route_turn *turn) {
    return !passage->is_joint &&
           nav_xz_equal(passage->gates[0].ends[turn->kind == TURN_LEFT], turn->at);
}

// Lists in `detour` the passages that lead round the other side of a turn's vertex, from before
// passage `first` to after `last`. False if a wall or other costs are there.
static bool go_round(route_query *query, const route_turn *turn, const route_passage *first,
                     const route_passage *last) {
    const nav_surface *surface = query->view->surface;
    route_passages *detour = &query->scratch->detour;
    bool leftwards = turn->kind == TURN_RIGHT;
    fan_blade blade = {first->polygons[0], 0};
    while (
        !nav_xz_equal(nav_polygon_at(surface, blade.polygon)->edges[blade.vertex].from, turn->at))
        blade.vertex++;
    detour->count = 0;
    while (blade.polygon != last->polygons[1]) {
        uint32_t from = blade.polygon;
        const nav_polygon *polygon = nav_polygon_at(surface, from);
        const nav_edge *edge = &polygon->edges[fan_exit(polygon, blade.vertex, leftwards)];
        if (!fan_turn(query->view, &blade, leftwards) ||
            query_ground_cost(query, blade.polygon) != first->costs[0] ||
            !query_spend(query, detour->count % 8 == 7))
            return false;
        array_push(detour, (route_passage){.polygons = {from, blade.polygon},
                                           .gates = {xz_segment_of_edge(edge)},
                                           .vertices = {NAV_NONE, NAV_NONE},
                                           .costs = {first->costs[0], first->costs[0]},
                                           .link = NAV_NONE});
    }
    return true;
}

static void append_all(route_passages *passages, const route_passage *first,
                       const route_passage *end) {
    for (; first < end; first++)
        corridor_append(passages, first);
}

// Moves the corridor across every vertex in open ground that its walk turns at. False if none.
static bool cross_vertices(route_query *query) {
    nav_scratch *scratch = query->scratch;
    const route_passage *passages = scratch->passages.items, *copied = passages;
    const route_passage *end = passages + scratch->passages.count;
    scratch->rebuilt.count = 0;
    for (uint32_t i = 1; i + 1 < scratch->turns.count; i++) {
        const route_turn *turn = &scratch->turns.items[i];
        const route_passage *first = &passages[turn->passage], *last = first;
        if (turn->kind > TURN_LEFT || (query_vertex(query, turn) & VERTEX_IS_AT_WALL) ||
            first < copied || first->is_joint || nav_turn(turn[-1].at, turn->at, turn[1].at) == 0)
            continue;
        while (last + 1 < end && passage_touches(last + 1, turn))
            last++;
        if (!go_round(query, turn, first, last))
            continue;
        append_all(&scratch->rebuilt, copied, first);
        append_all(&scratch->rebuilt, scratch->detour.items,
                   scratch->detour.items + scratch->detour.count);
        copied = last + 1;
    }
    query_spend(query, scratch->turns.count / 12);
    if (copied == passages)
        return false;
    append_all(&scratch->rebuilt, copied, end);
    SWAP(scratch->passages, scratch->rebuilt);
    return true;
}

// A long slide may catch the route on a corner that it cleared before, so it is tried shorter.
static double slide(route_query *query, double cost) {
    double slid = corridor_pull(query);
    for (int retreat = 0; retreat < 3 && slid > cost; retreat++) {
        joints_retreat(query, retreat < 2);
        slid = corridor_pull(query);
    }
    return slid;
}

double corridor_straighten(route_query *query) {
    double cost = corridor_pull(query);
    bool may_slide = true;
    for (int round = 0; round < ROUND_LIMIT && query->budget >= 0; round++) {
        if (cross_vertices(query)) {
            cost = corridor_pull(query);
            continue;
        }
        double turns = query->scratch->turns.count;
        double least_saving = query->weighted ? LEAST_SAVING * turns * turns * cost : 0.1;
        slide_result slid = may_slide
                                ? joints_slide(query, turns > 3 ? LEAST_JOINT_SAVING * cost : 0)
                                : (slide_result){0};
        if (!slid.moved)
            break;
        double after = slid.turns_stand ? cost - slid.saving : slide(query, cost);
        may_slide = cost - after > least_saving;
        cost = after;
    }
    return joints_settle(query) ? corridor_pull(query) : cost;
}
