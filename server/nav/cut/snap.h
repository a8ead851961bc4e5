// Snap rounding. Every corner and crossing of the outlines in a cell makes its pixel hot, and every
// edge is bent through the centres of the hot pixels that it meets. Bent edges never cross, so what
// they bound is exact and on the lattice, and within 0.71 mm of where it was. Slivers may collapse,
// but no gap opens. Millimetres; one thread at a time.
#pragma once

#include "nav/cut/faces.h"
#include "nav/cut/storage.h"

// From its lower end to its higher, in the order of their keys.
typedef struct snap_segment {
    nav_xz low, high;
    nav_box box;
    int32_t weight; // What crossing it from right to left adds to the depth. Ground has depth 0.
    uint32_t outline;
    bool is_wall;
} snap_segment;

// A stretch of one or more bent segments, between two hot pixels.
typedef struct snap_fragment {
    uint32_t low, high;
    int32_t weight;
    bool is_wall;
} snap_fragment;

// All zeros is an empty one. It keeps its memory from one cell to the next.
typedef struct snapper {
    nav_box box;
    int32_t outer_depth;
    ARRAY(snap_segment) segments; // Those that meet the box.
    ARRAY(snap_segment) beneath;  // Those that pass it at a lower Z, and only count for depth.
    key_array pixels, stretches, chain;
    ARRAY(snap_fragment) fragments;
    uint64_t steps; // Of inner loops, in all its uses.
} snapper;

// Finds the cell's own hot pixels. False if it has no ground, and so none that matter.
bool snap_load(snapper *s, const nav_polygon *polygon, const cut_cell *cell);
// After snap_load: replaces the faces' edges with the outline of the cell's ground.
void snap_outline(snapper *s, const cut_cell *cell, face_set *out);
void snap_free(snapper *s);
