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
} route_estimate;

// By the straight line alone.
route_estimate estimate_begin(const route_query *query);
// Takes up the view's guide if it can. The field's `read` then has the work done.
void estimate_follow_guide(route_estimate *estimate, const route_query *query);
// For a portal that has no vertices of a leaf.
lanes estimate_off_leaves(const route_estimate *estimate, const route_portal *portal);

static inline lanes estimate_straight(const route_estimate *estimate, const route_portal *portal) {
    nav_xz step = xz_step(estimate->target, portal->ends.ends[0]);
    lanes x = (float)step.x + portal->direction[0] * portal->along;
    lanes z = (float)step.z + portal->direction[1] * portal->along;
    lanes distance = lanes_sqrt(x * x + z * z);
    return estimate->least_cost * distance +
           estimate->surcharge * lanes_min(distance, lanes_of(estimate->last_stretch));
}

// Between a portal's ends the cost may sag, the more so the less of its width their difference
// accounts for, and the nearer the target is. A sag of 2 would allow for the worst.
static inline lanes estimate_between(const route_estimate *estimate, const route_portal *portal,
                                     lanes shares, float first, float last) {
    first = estimate->unit * SMALLER(first, estimate->cap);
    last = estimate->unit * SMALLER(last, estimate->cap);
    float width = portal->cost_across, rise = last - first;
    float sag = (1.2f + 0.8f * width / (first + last + width + 1)) * (width - fabsf(rise));
    return first + shares * (rise - sag + sag * shares);
}

// For each of the samples of the edge's portal, which are at these shares of its width. `leaf` is
// the one that has the edge's vertices.
static inline lanes estimate_at_portal(const route_estimate *estimate, const route_portal *portal,
                                       const portal_edge *edge, uint32_t leaf, lanes shares) {
    lanes straight = estimate_straight(estimate, portal);
    if (!estimate->field)
        return straight;
    if (edge->leaf_vertices[0] == NO_VERTEX)
        return lanes_max(estimate_off_leaves(estimate, portal), straight);
    const float *costs = cost_field_in_leaf(estimate->field, leaf);
    return lanes_max(estimate_between(estimate, portal, shares, costs[edge->leaf_vertices[0]],
                                      costs[edge->leaf_vertices[1]]),
                     straight);
}
