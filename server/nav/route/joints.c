#include "nav/route/joints.h"

#include "nav/polygon.h"

#define SETTLE_ROUND_LIMIT 24
#define LINK_ROUNDS 4
// Nearer than this to a segment's end, a point would only add a second corner beside it.
#define END_SNAP_MM 3

typedef struct slide {
    double along, off; // A point's place along a segment, and its distance from that line.
    double cost;
} slide;

// Snell's law, by bisection: where the cost of the walk from a to b by way of the line is least.
static double refraction_point(slide a, slide b) {
    if (a.cost == b.cost)
        return a.off + b.off > 0 ? a.along + (b.along - a.along) * a.off / (a.off + b.off)
                                 : (a.along + b.along) / 2;
    double near_a = a.along, near_b = b.along;
    while (fabs(near_a - near_b) > 0.5) {
        double middle = (near_a + near_b) / 2;
        double run_a = (middle - a.along) * (middle - a.along);
        double run_b = (middle - b.along) * (middle - b.along);
        if (a.cost * a.cost * run_a * (run_b + b.off * b.off) <
            b.cost * b.cost * run_b * (run_a + a.off * a.off))
            near_a = middle;
        else
            near_b = middle;
    }
    return (near_a + near_b) / 2;
}

// A whole-millimetre point of the polygon, next to the one `along` the gate. Beside a sliver's
// edge there may be none but the gate's ends.
static nav_xz point_on_gate(const nav_polygon *polygon, xz_segment gate, double along) {
    double length = xz_distance(gate.ends[0], gate.ends[1]);
    nav_xz nearer_end = gate.ends[along > length / 2];
    if (along < END_SNAP_MM || along > length - END_SNAP_MM)
        return nearer_end;
    nav_xz span = xz_step(gate.ends[0], gate.ends[1]);
    nav_xz point = {gate.ends[0].x + round_to_int(span.x * along / length),
                    gate.ends[0].z + round_to_int(span.z * along / length)};
    static const nav_xz nudges[] = {{0, 0}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}};
    for (size_t i = 0; i < COUNT_OF(nudges); i++) {
        nav_xz nudged = {point.x + nudges[i].x, point.z + nudges[i].z};
        if (nav_polygon_holds(polygon, nudged))
            return nudged;
    }
    return nearer_end;
}

static slide slide_of(xz_segment gate, nav_xz point, double cost) {
    nav_xz span = xz_step(gate.ends[0], gate.ends[1]), out = xz_step(gate.ends[0], point);
    double length = sqrt((double)xz_dot(span, span));
    return (slide){(double)xz_dot(span, out) / length, fabs((double)xz_cross(span, out)) / length,
                   cost};
}

static void place_end(const route_query *query, route_passage *passage, int end, nav_xz before,
                      double before_cost, nav_xz after, double after_cost) {
    xz_segment gate = passage->gates[end];
    if (xz_segment_is_point(gate)) {
        passage->points[end] = gate.ends[0];
        return;
    }
    double along =
        refraction_point(slide_of(gate, before, before_cost), slide_of(gate, after, after_cost));
    passage->points[end] =
        point_on_gate(nav_polygon_at(query->view->surface, passage->polygons[end]), gate, along);
}

void joint_place(const route_query *query, route_passage *passage, nav_xz before, nav_xz after,
                 double after_cost) {
    double before_cost = query_ground_cost(query, passage->polygons[0]);
    place_end(query, passage, 0, before, before_cost, after, after_cost);
    if (passage->link == NAV_NONE) {
        passage->points[1] = passage->points[0];
        return;
    }
    double link_cost = query_link_cost(query, passage->link);
    for (int round = 0; round < LINK_ROUNDS; round++) {
        nav_xz departure = passage->points[0];
        place_end(query, passage, 1, departure, link_cost, after, after_cost);
        // Across a hinge the two points are all but one, and each would hold the other in place.
        if (xz_distance(departure, passage->points[1]) < END_SNAP_MM)
            return;
        place_end(query, passage, 0, before, before_cost, passage->points[1], link_cost);
        if (nav_xz_equal(departure, passage->points[0]))
            return;
    }
}

route_passage passage_by_edge(uint32_t polygon, xz_segment edge, uint32_t far) {
    return (route_passage){.polygons = {polygon, far}, .gates = {edge, edge}, .link = NAV_NONE};
}

route_passage passage_by_link(const nav_landing *departure, const nav_landing *arrival) {
    return (route_passage){
        .polygons = {departure->spots[0].polygon, arrival->spots[0].polygon},
        .gates = {xz_segment_of_landing(departure), xz_segment_of_landing(arrival)},
        .link = departure->link,
    };
}

static route_passage passage_into(const route_query *query, const route_step *step) {
    const nav_surface *surface = query->view->surface;
    if (step->departure != NAV_NONE)
        return passage_by_link(&surface->landings.items[step->departure],
                               &surface->landings.items[step->entry]);
    const nav_edge *entry = &nav_polygon_at(surface, step->polygon)->edges[step->entry];
    return passage_by_edge(query->scratch->steps.items[step->previous].polygon,
                           (xz_segment){{entry[1].from, entry[0].from}}, step->polygon);
}

// Lists the passages, last first. False if none of them can slide.
static bool list_passages(route_query *query, uint32_t arrived) {
    nav_scratch *scratch = query->scratch;
    const route_step *steps = scratch->steps.items;
    bool slides = false;
    scratch->passages.count = 0;
    for (const route_step *step = &steps[steps[arrived].previous]; step->previous != NAV_NONE;
         step = &steps[step->previous]) {
        route_passage passage = passage_into(query, step);
        if (step->joint != NAV_NONE) {
            const route_bend *bend = &scratch->tree.items[step->joint];
            passage.is_joint = true;
            passage.points[1] = bend->at;
            passage.points[0] =
                passage.link == NAV_NONE ? bend->at : scratch->tree.items[bend->parent].at;
            slides |=
                !xz_segment_is_point(passage.gates[0]) || !xz_segment_is_point(passage.gates[1]);
        }
        array_push(&scratch->passages, passage);
    }
    return slides;
}

// Pulls the route tight between its joints, and returns the bend at the target.
static uint32_t pull(route_query *query) {
    nav_scratch *scratch = query->scratch;
    route_tree *tree = &scratch->tree;
    route_funnel funnel = funnel_at(tree_restart(tree, query->from));
    double cost = query_ground_cost(query, query->from.polygon);
    for (uint32_t i = scratch->passages.count; i--;) {
        route_passage *passage = &scratch->passages.items[i];
        if (passage->is_joint) {
            passage->bend =
                funnel_reach(tree, funnel, passage->points[0], passage->polygons[0], cost);
            if (passage->link != NAV_NONE)
                passage->bend = tree_add(tree,
                                         (route_bend){passage->points[1], passage->bend,
                                                      passage->polygons[1], passage->link, 0},
                                         query_link_cost(query, passage->link));
            funnel = funnel_at(passage->bend);
            cost = query_ground_cost(query, passage->polygons[1]);
        }
        if (passage->link == NAV_NONE)
            funnel = funnel_through(tree, funnel, passage->gates[0], passage->polygons[0], cost);
    }
    query_spend(query, scratch->passages.count / 2);
    query_pay_for_tree(query);
    return funnel_reach(tree, funnel, nav_xz_of(query->to.position), query->to.polygon, cost);
}

// Moves each joint to its best place between the corners on either side, from the target back.
static void slide_joints(route_query *query, uint32_t last) {
    nav_scratch *scratch = query->scratch;
    route_bend *bends = scratch->tree.items;
    for (uint32_t i = 0; i < scratch->passages.count; i++) {
        route_passage *passage = &scratch->passages.items[i];
        if (!passage->is_joint)
            continue;
        while (bends[last].parent != passage->bend)
            last = bends[last].parent;
        uint32_t first = passage->link == NAV_NONE ? passage->bend : bends[passage->bend].parent;
        memcpy(passage->kept, passage->points, sizeof passage->kept);
        joint_place(query, passage, bends[bends[first].parent].at, bends[last].at,
                    query_ground_cost(query, passage->polygons[1]));
        bends[first].at = passage->points[0];
        last = first;
        query_spend(query, 2);
    }
}

// Takes each joint half of the way back to where it was, or all of it.
static void retreat_joints(route_query *query, bool halfway) {
    for (uint32_t i = 0; i < query->scratch->passages.count; i++) {
        route_passage *passage = &query->scratch->passages.items[i];
        for (int end = 0; passage->is_joint && end < 2; end++) {
            nav_xz moved = xz_step(passage->kept[end], passage->points[end]);
            nav_xz middle = {passage->kept[end].x + moved.x / 2,
                             passage->kept[end].z + moved.z / 2};
            xz_segment gate = passage->gates[end];
            uint32_t polygon = passage->polygons[passage->link == NAV_NONE ? 0 : end];
            passage->points[end] =
                halfway ? point_on_gate(nav_polygon_at(query->view->surface, polygon), gate,
                                        xz_distance(gate.ends[0], middle))
                        : passage->kept[end];
        }
    }
}

uint32_t joints_settle(route_query *query, uint32_t arrived) {
    nav_scratch *scratch = query->scratch;
    if (!list_passages(query, arrived))
        return scratch->steps.items[arrived].funnel.apex;
    uint32_t last = pull(query);
    for (int round = 0; round < SETTLE_ROUND_LIMIT && query->budget >= 0; round++) {
        double before = scratch->tree.items[last].cost;
        slide_joints(query, last);
        last = pull(query);
        // A long slide may catch the route on a corner that it cleared before.
        for (int retreat = 0; retreat < 4 && scratch->tree.items[last].cost > before; retreat++) {
            retreat_joints(query, retreat < 3);
            last = pull(query);
        }
        if (before - scratch->tree.items[last].cost < 0.1)
            break;
    }
    return last;
}
