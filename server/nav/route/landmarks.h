// The cost from a few far-flung points to every vertex. The difference between two places' costs
// bounds the way between them from below, whatever doors are shut and obstacles cut, since those
// only make routes dearer. The costs are near the least, not exact, so they steer a search and rule
// nothing out. Constant once built; any thread.
#pragma once

#include "nav/route/portal_graph.h"

// A row of them fills a cache line. Twice as many save only a tenth of the steps.
#define LANDMARK_COUNT 32

typedef struct landmark_row {
    int16_t distances[LANDMARK_COUNT];
} landmark_row;

typedef struct route_landmarks {
    const portal_graph *graph; // Borrowed.
    // Per vertex; NULL on a surface too small to need them, or too slow to survey.
    landmark_row *rows;
    float unit;     // Of the distances, in millimetres of the cheapest ground.
    nav_view *view; // With the costs that they were measured by.
} route_landmarks;

// The least and the greatest distances that a place may have.
typedef struct landmark_range {
    landmark_row near, far;
} landmark_range;

// How landmarks apply to one view.
struct landmark_fit {
    float units[2];     // What a unit of distance costs at least: ignoring costs, and heeding them.
    landmark_row slack; // What parts that have been moved may save.
};

route_landmarks landmarks_build(const portal_graph *graph, const nav_profile *profile);
void landmarks_free(route_landmarks *landmarks);
// For a view of their surface, or of a patch of it. The caller frees it. NULL if there are none.
landmark_fit *landmarks_fit(const route_landmarks *landmarks, const nav_view *view);
// For a point in or beside a polygon of their surface.
landmark_row landmarks_row_at(const route_landmarks *landmarks, const nav_polygon *polygon,
                              nav_xz point);

// The least distance between two places that are connected.
static inline int16_t landmarks_bound(const landmark_row *row, const landmark_range *target) {
    int16_t bound = 0;
#pragma GCC unroll 4
    for (int i = 0; i < LANDMARK_COUNT; i++) {
        int16_t outwards = (int16_t)(target->near.distances[i] - row->distances[i]);
        int16_t inwards = (int16_t)(row->distances[i] - target->far.distances[i]);
        int16_t gap = (int16_t)(outwards > inwards ? outwards : inwards);
        bound = (int16_t)(gap > bound ? gap : bound);
    }
    return bound;
}
