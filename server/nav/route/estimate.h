// What the rest of the way to one target should cost, by the straight line and the landmarks.
// Millimetres. For the length of one search. All zeros estimates 0 everywhere.
#pragma once

#include "nav/route/query.h"
#include "nav/route/tables.h"

typedef struct route_estimate {
    landmark_range range;             // The target's.
    const route_landmarks *landmarks; // NULL if there are none to steer by.
    const nav_surface *surface;
    float unit; // What a unit of the landmarks' distances costs at least.
    float least_cost;
    nav_xz target;
} route_estimate;

// How far, in the landmarks' unit, a spot's distances may be from what its polygon's corners
// suggest: much, deep in dear ground. Infinite if landmarks cannot steer towards it.
double estimate_doubt(const route_query *query, nav_spot end);
void estimate_begin(route_estimate *estimate, const route_query *query);
// The cost from a point in a polygon by the landmarks, or 0.
float estimate_at_point(const route_estimate *estimate, uint32_t polygon, nav_xz point);

static inline lanes estimate_straight(const route_estimate *estimate, const route_portal *portal) {
    nav_xz step = xz_step(estimate->target, portal->ends.ends[0]);
    lanes x = (float)step.x + portal->direction[0] * portal->along;
    lanes z = (float)step.z + portal->direction[1] * portal->along;
    return estimate->least_cost * lanes_sqrt(x * x + z * z);
}

// Between a portal's ends the cost may sag, the more so the less of its width their difference
// accounts for, and the nearer the target is. A sag of 2 would allow for the worst.
static inline lanes estimate_between(const route_estimate *estimate, const route_portal *portal,
                                     lanes shares, float first, float last) {
    float width = portal->cost_across, rise = last - first;
    float sag = (1.2f + 0.8f * width / (first + last + width + 1)) * (width - fabsf(rise));
    lanes between = first + shares * (rise - sag + sag * shares);
    return lanes_max(between, estimate_straight(estimate, portal));
}

static inline float estimate_at_end(const route_estimate *estimate, const route_portal *portal,
                                    int end) {
    if (portal->vertices[0] == NAV_NONE)
        return estimate_at_point(estimate, portal->polygons[0], portal->ends.ends[end]);
    const landmark_row *row = &estimate->landmarks->rows[portal->vertices[end]];
    return estimate->unit * (float)landmarks_bound(row, &estimate->range);
}

// For each of a portal's samples, which are at these shares of its width.
static inline lanes estimate_at_portal(const route_estimate *estimate, const route_portal *portal,
                                       lanes shares) {
    if (!estimate->landmarks)
        return estimate_straight(estimate, portal);
    return estimate_between(estimate, portal, shares, estimate_at_end(estimate, portal, 0),
                            estimate_at_end(estimate, portal, 1));
}
