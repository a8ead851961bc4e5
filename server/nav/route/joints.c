#include "nav/route/joints.h"

#include "nav/polygon.h"
#include "nav/route/processor.h"
#include "nav/sieve.h"

#define REFRACTION_ROUND_LIMIT 32
#define LINK_ROUNDS 4
// A step that turns neither leg by more, in radians, is the last.
#define NEAR_ENOUGH 0.01
// Nearer than this to a segment's end, a point would only add a second corner beside it.
#define END_SNAP_MM 3

typedef struct slide {
    double along, off; // A point's place along a segment, and its distance from that line.
    double cost;
} slide;

// Of the walk from one point to another by way of a place on a line, and its derivatives.
typedef struct walk_cost {
    double cost, slope, curve;
    double nearness; // The inverse of the shorter leg's length.
} walk_cost;

static inline walk_cost cost_by(slide a, slide b, double at) {
    double_pair run = at - (double_pair){a.along, b.along}, off = {a.off, b.off};
    double_pair off_squared = off * off + 1e-3, squared = run * run + off_squared;
    double_pair over = 1 / (double_pair){sqrt(squared[0]), sqrt(squared[1])};
    double_pair scale = over * (double_pair){a.cost, b.cost};
    double_pair cost = scale * squared, slope = scale * run,
                curve = scale * off_squared * over * over;
    return (walk_cost){cost[0] + cost[1], slope[0] + slope[1], curve[0] + curve[1],
                       greater(over[0], over[1])};
}

// Snell's law: where the cost of the walk from a to b by way of the line is least. Newton's method
// from `at`, where the walk is `here`, bisecting where it would overshoot.
static inline double refraction_point(slide a, slide b, double at, walk_cost here) {
    if (a.cost == b.cost)
        return a.off + b.off > 0 ? a.along + (b.along - a.along) * a.off / (a.off + b.off)
                                 : (a.along + b.along) / 2;
    double low = lesser(at, lesser(a.along, b.along)),
           high = greater(at, greater(a.along, b.along));
    for (int round = 0; round < REFRACTION_ROUND_LIMIT && high - low > 1; round++) {
        double step = here.slope / here.curve;
        if (fabs(step) * here.nearness < NEAR_ENOUGH)
            return at - step;
        *(here.slope > 0 ? &high : &low) = at;
        at = at - step > low && at - step < high ? at - step : (low + high) / 2;
        here = cost_by(a, b, at);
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

// Within a millimetre of the edge, on it or on its cheaper side.
static inline nav_xz point_beside_edge(const route_passage *passage, double along, double length) {
    const nav_xz *ends = passage->gates[0].ends;
    if (along < END_SNAP_MM || along > length - END_SNAP_MM)
        return ends[along > length / 2];
    nav_xz span = xz_step(ends[0], ends[1]);
    double share = along / length;
    nav_xz out = {round_to_int(span.x * share), round_to_int(span.z * share)};
    // The first polygon is on the edge's left.
    int32_t sign = 1 - 2 * passage_cheaper_side(passage);
    int32_t nudge = sign * (sign * xz_cross(span, out) < 0), along_x = abs(span.x) > abs(span.z);
    out.z += along_x * nudge * ORDER(span.x, 0);
    out.x -= !along_x * nudge * ORDER(span.z, 0);
    return (nav_xz){ends[0].x + out.x, ends[0].z + out.z};
}

void joint_set(const route_query *query, route_passage *passage, int end, double along) {
    xz_segment gate = passage->gates[end];
    passage->points[end] =
        passage->link == NAV_NONE
            ? point_beside_edge(passage, along, xz_distance(gate.ends[0], gate.ends[1]))
            : point_on_gate(joint_polygon(query, passage, end), gate, along);
}

static void place_end(const route_query *query, route_passage *passage, int end, nav_xz before,
                      double before_cost, nav_xz after, double after_cost) {
    xz_segment gate = passage->gates[end];
    if (xz_segment_is_point(gate))
        return;
    slide a = slide_of(gate, before, before_cost), b = slide_of(gate, after, after_cost);
    double at = xz_distance(gate.ends[0], passage->points[end]);
    joint_set(query, passage, end, refraction_point(a, b, at, cost_by(a, b, at)));
}

// Sets the passage's points to the cheapest for a walk from `before` to `after`.
OUT_OF_LINE static void place_link(const route_query *query, route_passage *passage, nav_xz before,
                                   nav_xz after) {
    place_end(query, passage, 0, before, passage->costs[0], after, passage->costs[1]);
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

// The number of the first gate after a turn. A turn round a vertex is at that gate's end.
static inline uint32_t gate_after(const nav_scratch *scratch, const route_turn *turn) {
    const route_passage *passages = scratch->passages.items;
    if (turn->kind == TURN_END)
        return turn == scratch->turns.items ? 0 : scratch->passages.count;
    return turn->passage +
           (turn->kind == TURN_JOINT && passage_cheaper_side(&passages[turn->passage]));
}

// Whether the line from a turn to the next passes through the gates between, and no link. It may
// say no where it does.
static inline bool leg_stands(const nav_scratch *scratch, const route_turn *turn) {
    const route_passage *passages = scratch->passages.items;
    bool stands = true;
    for (uint32_t i = gate_after(scratch, turn), end = gate_after(scratch, turn + 1); i < end;
         i++) {
        int64_t right = nav_turn(turn[0].at, turn[1].at, passages[i].gates[0].ends[0]);
        int64_t left = nav_turn(turn[0].at, turn[1].at, passages[i].gates[0].ends[1]);
        stands &= (right <= 0) & (left >= 0) & (left > right) & (passages[i].link == NAV_NONE);
    }
    return stands;
}

// Whether the walk is still caught on the turn, if that is round a vertex.
static inline bool is_taut(const route_turn *turn) {
    return turn->kind > TURN_LEFT ||
           (nav_turn(turn[-1].at, turn->at, turn[1].at) > 0) == (turn->kind == TURN_LEFT);
}

// Moves a joint to the cheapest place on its edge. Returns what it saves, or 0 if that is
// not worth moving for.
static inline float slide_on_edge(route_passage *passage, nav_xz before, nav_xz after,
                                  float least_saving) {
    const nav_xz *ends = passage->gates[0].ends;
    nav_xz span = xz_step(ends[0], ends[1]), from = xz_step(ends[0], before),
           to = xz_step(ends[0], after);
    float width = sqrtf((float)xz_dot(span, span)), over = 1 / width;
    float at = (float)xz_dot(span, xz_step(ends[0], passage->points[0])) * over;
    slide a = {(float)xz_dot(span, from) * over, fabsf((float)xz_cross(span, from)) * over,
               passage->costs[0]};
    slide b = {(float)xz_dot(span, to) * over, fabsf((float)xz_cross(span, to)) * over,
               passage->costs[1]};
    walk_cost here = cost_by(a, b, at);
    // The cost is convex, so no more can be saved than its slope promises.
    double room = here.slope > 0 ? at - greater(lesser(a.along, b.along), 0)
                                 : lesser(greater(a.along, b.along), width) - at;
    if (fabs(here.slope) * room <= least_saving)
        return 0;
    double best = greater(0, lesser(refraction_point(a, b, at, here), width));
    float saving = (float)(here.cost - cost_by(a, b, best).cost);
    if (saving <= least_saving)
        return 0;
    passage->points[0] = point_beside_edge(passage, best, width);
    return saving;
}

HOT_LOOP slide_result joints_slide(route_query *query, double least_saving) {
    nav_scratch *scratch = query->scratch;
    route_turn *turns = scratch->turns.items;
    slide_result result = {.turns_stand = true};
    for (route_turn *turn = turns + 1; turn + 1 < turns + scratch->turns.count; turn++) {
        if (turn->kind != TURN_JOINT)
            continue;
        route_passage *passage = &scratch->passages.items[turn->passage];
        memcpy(passage->kept, passage->points, sizeof passage->kept);
        query_spend(query, 1);
        if (passage->link != NAV_NONE) {
            place_link(query, passage, turn[-2].at, turn[1].at);
            turn->at = passage->points[1];
            bool moved = memcmp(passage->kept, passage->points, sizeof passage->kept) != 0;
            result.moved |= moved;
            result.turns_stand &= !moved;
            continue;
        }
        sieve_fetch_triangle(joint_polygon(query, passage, 0), passage->points[0]);
        float saving = slide_on_edge(passage, turn[-1].at, turn[1].at, (float)least_saving);
        if (saving == 0)
            continue;
        turn->at = passage->points[0];
        result.moved = true;
        result.saving += saving;
        result.turns_stand = result.turns_stand && is_taut(turn - 1) && is_taut(turn + 1) &&
                             leg_stands(scratch, turn - 1) && leg_stands(scratch, turn);
    }
    return result;
}

bool joints_settle(route_query *query) {
    bool moved = false;
    for (uint32_t i = 1; i + 1 < query->scratch->turns.count; i++) {
        const route_turn *turn = &query->scratch->turns.items[i];
        route_passage *passage = &query->scratch->passages.items[turn->passage];
        if (turn->kind != TURN_JOINT || passage->link != NAV_NONE)
            continue;
        const nav_polygon *polygon = joint_polygon(query, passage, 0);
        if (nav_polygon_holds(polygon, passage->points[0]))
            continue;
        passage->points[0] = point_on_gate(
            polygon, passage->gates[0], xz_distance(passage->gates[0].ends[0], passage->points[0]));
        moved = true;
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
