// A shape as convex rings on the lattice, which together hold all of it. Millimetres. Once
// floor_find has seen it, a ring is constant and shared; any thread.
#pragma once

#include "nav/cut/plane.h"

typedef struct cut_ring {
    shared_header header;
    uint64_t serial;     // Its obstacle's.
    uint32_t number;     // Among that obstacle's rings.
    bool cuts_all_under; // It spares no polygon that it meets, such as one on another floor.
    nav_polygon outline; // Only its edges and its bounds in XZ.
    nav_edge edges[];
} cut_ring;

// Holds a reference to each.
typedef ARRAY(const cut_ring *) ring_array;

void rings_add_obstacle(ring_array *rings, nav_obstacle obstacle);
// The convex hull of one or more rings.
const cut_ring *rings_hull(const ring_array *rings);
void rings_clear(ring_array *rings);
void rings_free(ring_array *rings);

static inline int ring_order(const cut_ring *a, const cut_ring *b) {
    return a->serial != b->serial ? ORDER(a->serial, b->serial) : ORDER(a->number, b->number);
}
