// The shortest walk through a corridor's gates, from joint to joint.

#include "nav/route/corridor.h"
#include "nav/route/processor.h"

#define PASSAGES_PER_WORK 8

// The turns that the way to one end of the latest gate makes after the last settled turn.
typedef struct chain {
    route_turn *first, *end;
} chain;

typedef struct funnel {
    route_turn *apex; // The last settled turn.
    chain sides[2];   // Right, then left.
    double cost;      // As far as the apex.
    float ground_cost;
} funnel;

static inline void settle(funnel *f, route_turn turn, double cost) {
    f->cost += cost * xz_distance(f->apex->at, turn.at);
    *++f->apex = turn;
}

static inline void extend(funnel *f, int left, route_turn turn) {
    chain *own = &f->sides[left], *other = &f->sides[!left];
    int64_t sign = left ? 1 : -1;
    if (own->end > own->first && nav_xz_equal(own->end[-1].at, turn.at))
        return;
    for (; own->end > own->first; own->end--) {
        nav_xz before = own->end - 1 > own->first ? own->end[-2].at : f->apex->at;
        if (sign * nav_turn(before, own->end[-1].at, turn.at) > 0)
            break;
    }
    if (own->end == own->first)
        while (other->end > other->first &&
               sign * nav_turn(f->apex->at, other->first->at, turn.at) < 0)
            settle(f, *other->first++, f->ground_cost);
    *own->end++ = turn;
}

static inline void pass_gate(funnel *f, const route_passage *passage, uint32_t number) {
    const nav_xz *ends = passage->gates[0].ends;
    extend(f, 0, (route_turn){ends[0], passage->polygons[1], number, TURN_RIGHT});
    extend(f, 1, (route_turn){ends[1], passage->polygons[1], number, TURN_LEFT});
}

// Ends the walk at a point in the polygon that it has come to, and starts the next one there.
static void arrive(funnel *f, route_turn turn) {
    chain *left = &f->sides[1];
    if (left->end > left->first && nav_xz_equal(left->end[-1].at, turn.at))
        left->end--;
    extend(f, 1, turn);
    while (left->first < left->end)
        settle(f, *left->first++, f->ground_cost);
    f->sides[0].first = f->sides[0].end;
}

static void pass_joint(route_query *query, funnel *f, const route_passage *passage,
                       uint32_t number) {
    if (passage->link != NAV_NONE) {
        arrive(f, (route_turn){passage->points[0], passage->polygons[0], number, TURN_DEPARTURE});
        settle(f, (route_turn){passage->points[1], passage->polygons[1], number, TURN_JOINT},
               query_link_cost(query, passage->link));
    } else {
        int side = passage_cheaper_side(passage);
        if (side == 1)
            pass_gate(f, passage, number);
        arrive(f, (route_turn){passage->points[0], passage->polygons[side], number, TURN_JOINT});
        if (side == 0)
            pass_gate(f, passage, number);
    }
    f->ground_cost = passage->costs[1];
}

HOT_LOOP double corridor_pull(route_query *query) {
    nav_scratch *scratch = query->scratch;
    const route_passages *passages = &scratch->passages;
    size_t room = 2 * (size_t)passages->count + 2;
    array_reserve(&scratch->turns, 2 * room);
    array_reserve(&scratch->chains, 2 * room);
    route_turn *right = scratch->chains.items, *left = right + room;
    funnel f = {scratch->turns.items,
                {{right, right}, {left, left}},
                0,
                query_ground_cost(query, query->from.polygon)};
    *f.apex = (route_turn){nav_xz_of(query->from.position), query->from.polygon, 0, TURN_END};
    for (uint32_t i = 0; i < passages->count; i++)
        if (passages->items[i].is_joint)
            pass_joint(query, &f, &passages->items[i], i);
        else
            pass_gate(&f, &passages->items[i], i);
    arrive(&f, (route_turn){nav_xz_of(query->to.position), query->to.polygon, 0, TURN_END});
    scratch->turns.count = (uint32_t)(f.apex - scratch->turns.items) + 1;
    query_spend(query, 1 + passages->count / PASSAGES_PER_WORK);
    return f.cost;
}
