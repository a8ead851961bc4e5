// Finds the polygons nearest to a point first, however far away they are, for nav/ itself. It is a
// tree of boxes. Millimetres. Constant once built; any thread.
#pragma once

#include "nav/surface.h"

#define NEARBY_LEVEL_LIMIT 12

typedef struct nearby_box {
    vec3 min, max;
    uint64_t regions; // Bit (region % 64): some polygon in it may be of that region.
} nearby_box;

typedef struct nearby_tree {
    uint32_t *polygons; // Neighbours in space are neighbours here.
    nearby_box *boxes;  // Level by level, from those that hold polygons up to the root.
    uint32_t polygon_count, level_count;
    uint32_t first_box[NEARBY_LEVEL_LIMIT + 1];
} nearby_tree;

// Indexes `count` polygons, numbered from `first`. The tree owns its arrays.
void nearby_build(nearby_tree *tree, const nav_polygon *polygons, uint32_t first, uint32_t count);
void nearby_free(nearby_tree *tree);
size_t nearby_bytes(const nearby_tree *tree);

typedef struct nearby_search {
    vec3 point;
    double radius, height;  // Sideways and vertically.
    const double *distance; // In 3D. `visit` lowers it as it finds ground.
    uint64_t regions;       // As in a box.
    void (*visit)(void *context, uint32_t polygon);
    void *context;
} nearby_search;

// Visits every polygon that may be within all three limits, and of such a region.
void nearby_visit(const nearby_tree *tree, const nearby_search *search);

static inline double gap_to_range(int32_t value, int32_t min, int32_t max) {
    return value < min ? min - value : value > max ? value - max : 0;
}
