// Divides ground into convex faces, adding no point. The ground may have holes and slits, and may
// touch itself at a corner. Millimetres; one thread at a time.
#pragma once

#include "nav/cut/plane.h"

#define FACE_EDGE_LIMIT 32

// Has the ground on its left. It stands for the corner at `from` too.
typedef struct face_edge {
    nav_xz from, to;
    uint32_t next, previous;
    uint32_t twin; // NAV_NONE on the ground's rim.
    bool is_wall;  // An obstacle's or the map's; the rest of the rim may lead on to other ground.
    bool is_listed;
} face_edge;

typedef ARRAY(face_edge) face_edge_array;

// All zeros is an empty one. It keeps its memory from one use to the next.
typedef struct face_set {
    face_edge_array edges;
    index_array faces; // An edge of each.
    uint64_t steps;    // Of inner loops, in all its uses.
} face_set;

// `edges` is the rim, linked by `next` and `previous`. Edges meet only at their ends.
void faces_divide(face_set *set);
void faces_free(face_set *set);
