// Distances from a few far-flung points to every corner of every polygon. The difference between
// two places' distances bounds the way between them from below, for any costs and doors, since
// those only make routes longer. The distances are near the shortest, not exact, so they steer a
// search and rule nothing out.
// Millimetres. Constant once built; any thread.
#pragma once

#include "nav/view.h"

#define LANDMARK_COUNT 16

typedef struct landmark_row {
    int16_t distances[LANDMARK_COUNT];
} landmark_row;

typedef struct route_landmarks {
    // For the corner where each edge starts; NULL on a surface too small to need them, or too
    // large or slow to survey.
    landmark_row *rows;
    double unit;
    double mean_edge_length;
} route_landmarks;

// The least and the greatest distances that a point inside a polygon may have.
typedef struct landmark_range {
    landmark_row near, far;
} landmark_range;

// The caller frees `rows`.
route_landmarks landmarks_build(const nav_view *view);
landmark_range landmarks_range(const route_landmarks *landmarks, const nav_polygon *polygon,
                               nav_xz point);

// From the start of the surface's edge of that number, to a point that is connected to it.
static inline double landmarks_bound(const route_landmarks *landmarks, uint32_t edge,
                                     const landmark_range *target) {
    const int16_t *distances = landmarks->rows[edge].distances;
    int16_t bound = 0;
    for (int i = 0; i < LANDMARK_COUNT; i++) {
        int16_t outwards = (int16_t)(target->near.distances[i] - distances[i]);
        int16_t inwards = (int16_t)(distances[i] - target->far.distances[i]);
        int16_t gap = (int16_t)(outwards > inwards ? outwards : inwards);
        bound = (int16_t)(gap > bound ? gap : bound);
    }
    return bound * landmarks->unit;
}
