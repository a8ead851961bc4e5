// A portal is an edge between two polygons, or a link's landing. A search keeps the cost of
// reaching four samples along it, and takes the cost between two samples to change evenly. So a way
// may cross it anywhere, at any angle, and bends at a change of cost as light does.
// Millimetres. One thread at a time.
#pragma once

#include "base/lanes.h"
#include "nav/route/portal_graph.h"

// Rounding must never take a falling cost below the sample that it falls to.
#define SLOPE_MARGIN 0.999999f

typedef struct route_portal {
    lanes along; // Each sample's distance from its first end, rising from 0 to the width.
    lanes spent; // The least known cost from the start.
    lanes rest;  // The estimated cost from there to the target.
    // Twice the number of the portal that the way came from, plus the side that it came by.
    lane_ints parents;
    // X and Z of its first end, from the search's start, and of its direction, of length 1.
    lanes frame;
    // As its first polygon has it. A landing's key is its number plus the surface's count of edges.
    portal_gate gate;
    uint32_t far_edge;   // Which of the second polygon's it is, until that has been looked up.
    uint32_t graph_edge; // Or NAV_NONE.
    // Its two sides. The second is NAV_NONE at the start and the target, and for a landing's link.
    uint32_t polygons[2];
    float costs[2];      // Per millimetre, on each side.
    float priorities[2]; // At which each side is to learn of a cheaper way, or infinity.
    uint32_t visits;     // By the way back from the target.
} route_portal;

// Turns steps in X and Z into steps along a portal and away from it, two at a time.
typedef struct portal_axes {
    lanes straight, swapped;
} portal_axes;

static inline portal_axes axes_of(lanes frame) {
    return (portal_axes){LANES_PICK(frame, 2, 2, 2, 2),
                         LANES_PICK(frame, 3, 3, 3, 3) * (lanes){1, -1, 1, -1}};
}

static inline lanes axes_turn(portal_axes axes, lanes steps) {
    return steps * axes.straight + LANES_PICK(steps, 1, 0, 3, 2) * axes.swapped;
}

// A portal's costs, made ready to be carried over ground of one cost, and counted in millimetres of
// that. Lane n is the stretch from sample n to the next.
typedef struct portal_front {
    lanes start, length, spent, slope;
    lanes slant; // How far along the portal the cheapest way runs for each millimetre away from it.
    lanes origin; // The portal's frame, with no direction.
    portal_axes axes;
    float cost;
} portal_front;

// One stretch of a front, in every lane.
typedef struct front_stretch {
    lanes start, length, spent, slope, slant;
} front_stretch;

// Where points lie from a portal's line.
typedef struct portal_offsets {
    lanes along, off;
} portal_offsets;

static inline portal_front front_of(const route_portal *portal, float cost) {
    lanes length = lanes_next(portal->along) - portal->along;
    lanes rise = (lanes_next(portal->spent) - portal->spent) * SLOPE_MARGIN;
    lanes level = lanes_max(length, lanes_of(1e-3f)) * cost;
    lanes across = lanes_max((level - rise) * (level + rise), level * level * 1e-6f);
    return (portal_front){portal->along,
                          length,
                          portal->spent / cost,
                          rise / level,
                          rise / lanes_sqrt(across),
                          portal->frame * (lanes){1, 1, 0, 0},
                          axes_of(portal->frame),
                          cost};
}

static inline front_stretch stretch_of(const portal_front *f, int n) {
    return (front_stretch){lanes_of(f->start[n]), lanes_of(f->length[n]), lanes_of(f->spent[n]),
                           lanes_of(f->slope[n]), lanes_of(f->slant[n])};
}

// Of the points that are `along` another portal. `rise` is a height that counts as distance too.
static inline portal_offsets front_offsets(const portal_front *front, lanes frame, lanes along,
                                           float rise) {
    lanes turned = axes_turn(front->axes, frame - front->origin);
    lanes off = turned[1] + turned[3] * along;
    return (portal_offsets){turned[0] + turned[2] * along,
                            rise ? lanes_sqrt(off * off + rise * rise) : lanes_abs(off)};
}

// The cost of reaching points from stretches, in millimetres of the front's ground, and how far
// along each stretch the way leaves it. `along` is from the stretch's start.
static inline lanes stretch_reach(const front_stretch *s, lanes along, lanes off, lanes *leaves) {
    *leaves = lanes_min(lanes_max(along - off * s->slant, lanes_of(0)), s->length);
    lanes run = along - *leaves;
    return s->spent + s->slope * *leaves + lanes_sqrt(run * run + off * off);
}

// Every step costs something even after rounding, so that no way can lead back to itself.
#define STEP_FACTOR 1.0000007f
#define STEP_COST 0.01f

// The cost of reaching each of four points.
static inline lanes front_reach(const portal_front *f, portal_offsets to) {
    front_stretch stretches[] = {stretch_of(f, 0), stretch_of(f, 1), stretch_of(f, 2)};
    lanes leaves, least = stretch_reach(&stretches[0], to.along, to.off, &leaves);
    least = lanes_min(least, stretch_reach(&stretches[1], to.along - f->start[1], to.off, &leaves));
    least = lanes_min(least, stretch_reach(&stretches[2], to.along - f->start[2], to.off, &leaves));
    return least * (f->cost * STEP_FACTOR) + STEP_COST;
}

static inline bool portal_is_edge(const route_portal *portal) {
    return portal->polygons[1] != NAV_NONE;
}
