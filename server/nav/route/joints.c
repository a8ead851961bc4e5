#include "nav/route/joints.h"

#include "nav/polygon.h"

#define REFRACTION_ROUND_LIMIT 32
#define LINK_ROUNDS 4
// Nearer than this to a segment's end, a point would only add a second corner beside it.
#define END_SNAP_MM 3

typedef struct slide {
    double along, off; // A point's place along a segment, and its distance from that line.
    double cost;
} slide;

// Snell's law: where the cost of the walk from a to b by way of the line is least. Newton's method
// from `guess`, bisecting where it would overshoot.
static double refraction_point(slide a, slide b, double guess) {
    if (a.cost == b.cost)
        return a.off + b.off > 0 ? a.along + (b.along - a.along) * a.off / (a.off + b.off)
                                 : (a.along + b.along) / 2;
    double low = lesser(a.along, b.along), high = greater(a.along, b.along);
    double at = greater(low, lesser(guess, high));
    for (int round = 0; round < REFRACTION_ROUND_LIMIT && high - low > 1; round++) {
        double run_a = at - a.along, run_b = at - b.along;
        double over_a = 1 / sqrt(run_a * run_a + a.off * a.off + 1e-3);
        double over_b = 1 / sqrt(run_b * run_b + b.off * b.off + 1e-3);
        double slope = a.cost * run_a * over_a + b.cost * run_b * over_b;
        double curve = a.cost * (a.off * a.off + 1e-3) * over_a * over_a * over_a +
                       b.cost * (b.off * b.off + 1e-3) * over_b * over_b * over_b;
        double step = slope / curve;
        if (fabs(step) * greater(over_a, over_b) < 0.01)
            return at - step;
        *(slope > 0 ? &high : &low) = at;
        at = at - step > low && at - step < high ? at - step : (low + high) / 2;
    }
    return at;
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

void joint_set(const route_query *query, route_passage *passage, int end, double along) {
    int side = passage->link == NAV_NONE ? passage_cheaper_side(passage) : end;
    passage->points[end] = point_on_gate(
        nav_polygon_at(query->view->surface, passage->polygons[side]), passage->gates[end], along);
}

static void place_end(const route_query *query, route_passage *passage, int end, nav_xz before,
                      double before_cost, nav_xz after, double after_cost) {
    xz_segment gate = passage->gates[end];
    if (!xz_segment_is_point(gate))
        joint_set(query, passage, end,
                  refraction_point(slide_of(gate, before, before_cost),
                                   slide_of(gate, after, after_cost),
                                   xz_distance(gate.ends[0], passage->points[end])));
}

// Sets the passage's points to the cheapest for a walk from `before` to `after`.
static void place(const route_query *query, route_passage *passage, nav_xz before, nav_xz after) {
    place_end(query, passage, 0, before, passage->costs[0], after, passage->costs[1]);
    if (passage->link == NAV_NONE)
        return;
    double link_cost = query_link_cost(query, passage->link);
    for (int round = 0; round < LINK_ROUNDS; round++) {
        nav_xz departure = passage->points[0];
        place_end(query, passage, 1, departure, link_cost, after, passage->costs[1]);
        // Across a hinge the two points are all but one, and each would hold the other in place.
        if (xz_distance(departure, passage->points[1]) < END_SNAP_MM)
            return;
        place_end(query, passage, 0, before, passage->costs[0], passage->points[1], link_cost);
        if (nav_xz_equal(departure, passage->points[0]))
            return;
    }
}

bool joints_slide(route_query *query) {
    nav_scratch *scratch = query->scratch;
    route_turn *turns = scratch->turns.items;
    bool moved = false;
    for (uint32_t i = 1; i + 1 < scratch->turns.count; i++) {
        if (turns[i].kind != TURN_JOINT)
            continue;
        route_passage *passage = &scratch->passages.items[turns[i].passage];
        bool is_link = passage->link != NAV_NONE;
        memcpy(passage->kept, passage->points, sizeof passage->kept);
        place(query, passage, turns[i - 1 - is_link].at, turns[i + 1].at);
        turns[i].at = passage->points[is_link];
        moved |= memcmp(passage->kept, passage->points, sizeof passage->kept) != 0;
        query_spend(query, 1);
    }
    return moved;
}

void joints_retreat(route_query *query, bool halfway) {
    for (uint32_t i = 0; i < query->scratch->passages.count; i++) {
        route_passage *passage = &query->scratch->passages.items[i];
        for (int end = 0; passage->is_joint && end <= (passage->link != NAV_NONE); end++) {
            nav_xz moved = xz_step(passage->kept[end], passage->points[end]);
            nav_xz middle = {passage->kept[end].x + moved.x / 2,
                             passage->kept[end].z + moved.z / 2};
            passage->points[end] = passage->kept[end];
            if (halfway)
                joint_set(query, passage, end, xz_distance(passage->gates[end].ends[0], middle));
        }
    }
}
