// A portal is an edge between two polygons, or a link's landing. A search keeps the cost of
// reaching four samples along it, and takes the cost between two samples to change evenly. So a way
// may cross it anywhere, at any angle, and bends at a change of cost as light does.
// Millimetres. One thread at a time.
#pragma once

#include "nav/route/lanes.h"
#include "nav/route/plane.h"

// Rounding must never take a falling cost below the sample that it falls to.
#define SLOPE_MARGIN 0.999999f

typedef struct route_portal {
    lanes along; // Each sample's distance from its first end, rising from 0 to the width.
    lanes spent; // The least known cost from the start.
    lanes rest;  // The estimated cost from there to the target.
    // Twice the number of the portal that the way came from, plus the side that it came by.
    lane_ints parents;
    xz_segment ends;
    uint32_t vertices[2]; // As in a portal_edge of its first polygon.
    float direction[2];   // Of length 1.
    // Its two sides. The second is NAV_NONE at the start and the target, and for a landing's link.
    uint32_t polygons[2];
    float costs[2];    // Per millimetre, on each side.
    uint32_t key;      // An edge's own; or the surface's count of edges, and the landing's number.
    float cost_across; // Of walking its width, on the cheaper side.
    float priority;    // At which it is queued, or infinity.
    uint8_t pending;   // Bit n: side n has yet to learn of a cheaper way.
    uint8_t visits;    // By the way back from the target.
} route_portal;

// A portal's costs, made ready to be carried over ground of one cost. Lane n is the stretch from
// sample n to the next.
typedef struct portal_front {
    lanes start, end, spent, slope;
    lanes slant; // How far along the portal the cheapest way runs for each millimetre away from it.
    nav_xz origin;
    float direction[2], cost;
} portal_front;

// Where points lie from a portal's line.
typedef struct portal_offsets {
    lanes along, off;
} portal_offsets;

static inline portal_front front_of(const route_portal *portal, float cost) {
    lanes end = lanes_next(portal->along), next = lanes_next(portal->spent);
    lanes slope =
        (next - portal->spent) * SLOPE_MARGIN / lanes_max(end - portal->along, lanes_of(1e-3f));
    lanes across = lanes_max(cost * cost - slope * slope, lanes_of(cost * cost * 1e-6f));
    return (portal_front){portal->along,
                          end,
                          portal->spent,
                          slope,
                          slope / lanes_sqrt(across),
                          portal->ends.ends[0],
                          {portal->direction[0], portal->direction[1]},
                          cost};
}

// Of the points that are `along` another portal. `rise` is a height that counts as distance too.
static inline portal_offsets front_offsets(const portal_front *front, const route_portal *other,
                                           lanes along, float rise) {
    nav_xz step = xz_step(front->origin, other->ends.ends[0]);
    lanes x = (float)step.x + other->direction[0] * along;
    lanes z = (float)step.z + other->direction[1] * along;
    lanes off = x * front->direction[1] - z * front->direction[0];
    return (portal_offsets){x * front->direction[0] + z * front->direction[1],
                            rise ? lanes_sqrt(off * off + rise * rise) : lanes_max(off, -off)};
}

// Per stretch, the cost of reaching a point from it, and where the way leaves it.
static inline lanes front_reach_one(const portal_front *f, float along, float off, lanes *leaves) {
    *leaves = lanes_min(lanes_max(along - off * f->slant, f->start), f->end);
    lanes run = along - *leaves;
    return f->spent + f->slope * (*leaves - f->start) + f->cost * lanes_sqrt(run * run + off * off);
}

static inline lanes front_reach_from(const portal_front *f, int stretch, portal_offsets to) {
    lanes start = lanes_of(f->start[stretch]);
    lanes leaves = lanes_min(lanes_max(to.along - to.off * f->slant[stretch], start),
                             lanes_of(f->end[stretch]));
    lanes run = to.along - leaves;
    return f->spent[stretch] + f->slope[stretch] * (leaves - start) +
           f->cost * lanes_sqrt(run * run + to.off * to.off);
}

// Every step costs something even after rounding, so that no way can lead back to itself.
static inline lanes lanes_stepped(lanes spent) {
    return spent * 1.0000005f + 0.01f;
}

// The cost of reaching each of four points.
static inline lanes front_reach(const portal_front *front, portal_offsets to) {
    lanes reached = lanes_min(front_reach_from(front, 0, to), front_reach_from(front, 1, to));
    return lanes_stepped(lanes_min(reached, front_reach_from(front, 2, to)));
}

static inline bool portal_is_edge(const route_portal *portal) {
    return portal->polygons[1] != NAV_NONE;
}
