// What the rest of the way to one target should cost, by the straight line and the guide.
// Millimetres. For the length of one search.
#pragma once

#include "nav/route/query.h"

typedef struct route_estimate {
    cost_field *field; // NULL if there is no guide to steer by.
    const nav_surface *surface;
    float unit; // What a unit of the field costs at least.
    float cap;  // The field's costs count as no more, since it may be wrong that there is no way.
    float whole_way; // From the start, by the field.
    float least_cost;
    // Any way ends with this many millimetres of the target's ground, and each costs this much
    // more.
    float last_stretch, surcharge;
    nav_xz target;
    uint32_t target_polygon; // Before it was cut.
    bool skips_pockets;
    uint32_t target_pocket;
} route_estimate;

static inline bool estimate_rules_out(const route_estimate *estimate, const portal_edge *edge) {
    return (edge->leads_into_pocket & estimate->skips_pockets) &&
           edge->far.polygon != estimate->target_pocket;
}

// By the straight line alone.
route_estimate estimate_begin(const route_query *query);
// Takes up the view's guide if it can. The field's `read` then has the work done. False if
// the budget is too small to try.
bool estimate_follow_guide(route_estimate *estimate, const route_query *query);
// The polygon of the guide's that a polygon is, or was cut from; NAV_NONE if the guide knows
// nothing of use there.
uint32_t estimate_ground_under(const route_estimate *estimate, uint32_t polygon);

// For the samples of a portal that has no vertices of a leaf, over that ground.
static inline lanes estimate_over(const route_estimate *estimate, const route_portal *portal,
                                  uint32_t ground) {
    if (ground == NAV_NONE)
        return lanes_of(0);
    lanes costs =
        (portal_is_edge(portal) && !polygon_has_landing(estimate->field->tree->surface, ground)
             ? cost_field_at
             : cost_field_at_least)(estimate->field, ground, portal->gate.ends.ends[0],
                                    portal->frame[2] * portal->along,
                                    portal->frame[3] * portal->along);
    return estimate->unit * lanes_min(costs, lanes_of(estimate->cap));
}

// For points that are `along` a line from the one that is nearest to the target, at `off`.
static inline lanes estimate_straight(const route_estimate *estimate, lanes along, float off) {
    lanes distance = lanes_sqrt(along * along + off * off);
    return estimate->least_cost * distance +
           estimate->surcharge * lanes_min(distance, lanes_of(estimate->last_stretch));
}

// Between a portal's ends the cost may sag, the more so the less of its width their difference
// accounts for, and the nearer the target is. A sag of 2 would allow for the worst. `costs` are
// those of the leaf that has the portal's vertices.
static inline lanes estimate_between(const route_estimate *estimate, const route_portal *portal,
                                     lanes shares, const float *costs) {
    lanes cap = lanes_of(estimate->cap), width = LANES_PICK(portal->along, 3, 3, 3, 3);
    lanes first = estimate->unit * lanes_min(lanes_of(costs[portal->gate.leaf_vertices[0]]), cap);
    lanes last = estimate->unit * lanes_min(lanes_of(costs[portal->gate.leaf_vertices[1]]), cap);
    lanes across = width * float_min(portal->costs[0], portal->costs[1]), rise = last - first;
    lanes sag = (1.2f + 0.8f * across / (first + last + across)) * (across - lanes_abs(rise));
    return first + shares * (rise - sag + sag * shares);
}
