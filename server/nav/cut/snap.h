// Snap rounding. Every corner and crossing of the outlines in a cell makes its pixel hot, and every
// edge is bent through the centres of the hot pixels that it meets. Bent edges never cross, so what
// they bound is exact and on the lattice, and within 0.71 mm of where it was. Slivers may collapse,
// but no gap opens. Millimetres; one thread at a time.
#pragma once

#include "nav/cut/storage.h"

// An edge of the polygon or of a ring, or a side of the cell. The ground is on its left.
typedef struct snap_segment {
    nav_xz from, to;
    nav_box box;
    bool is_wall;        // Otherwise other ground may lie beyond it.
    bool is_side;        // Of the cell.
    bool cuts_all_under; // Of its ring.
} snap_segment;

// The segments of one convex outline that matter to the cell, in order.
typedef struct snap_outline {
    uint32_t first, end;
    nav_box box;
    enum {
        OUTLINE_OF_POLYGON,
        OUTLINE_OF_CELL,
        OUTLINE_OF_RING
    } kind;
} snap_outline;

typedef struct snap_pixel {
    nav_xz at;
    uint32_t first_visit; // NAV_NONE if no outline passes through it.
    // Of the segments through it that may have ground beyond, but for the polygon's that end in it.
    uint32_t shared_count;
    uint16_t origin, seen; // Flags that snap.c keeps.
    bool is_off_ground;    // All of it is in a ring, or out of the polygon.
} snap_pixel;

// A corner of a bent outline.
typedef struct snap_visit {
    nav_xz at;
    uint32_t pixel;         // NAV_NONE out of the cell.
    uint32_t before, after; // Along the outline.
    uint32_t next_at_pixel; // Those of one outline come together.
    uint32_t outline;
    bool is_ring, is_wall; // `is_wall` is of the stretch that leaves it.
} snap_visit;

// All zeros is an empty one. It keeps its memory from one cell to the next.
typedef struct snapper {
    nav_box box; // Holds all of the cell's ground.
    ARRAY(snap_segment) segments;
    ARRAY(snap_outline) outlines;
    ARRAY(snap_pixel) pixels; // In the order of X, then Z.
    ARRAY(snap_visit) visits;
    key_array sorting;   // Scratch.
    uint64_t steps;      // Of inner loops, in all its uses.
    uint64_t step_limit; // Past it, a cell is left with no pixel.
} snapper;

// Finds the cell's hot pixels, and bends its outlines through them and through its pins.
void snap_cell(snapper *s, const nav_polygon *polygon, const cut_cell *cell);
// After snap_cell: replaces `out` with the point_key of each pixel that the cell's neighbours must
// bend to, and might not find for themselves. They are in order.
void snap_list_pins(const snapper *s, key_array *out);
void snap_free(snapper *s);
