// Divides ground into convex faces, adding no point. The ground may have holes and slits, and may
// touch itself at a corner. Millimetres; one thread at a time.
#pragma once

#include "nav/cut/plane.h"

#define FACE_EDGE_LIMIT 32

// Has the ground on its left. It stands for the corner at `from` too.
typedef struct face_edge {
    nav_xz from, to;
    uint32_t next, previous;
    uint32_t twin; // NAV_NONE on the ground's outline.
    bool is_wall;  // An obstacle's; the rest of the outline may lead on to other ground.
    bool is_listed;
} face_edge;

// All zeros is an empty one. It keeps its memory from one use to the next.
typedef struct face_set {
    ARRAY(face_edge) edges;
    index_array faces; // An edge of each.
    key_array order;
    uint64_t steps; // Of inner loops, in all its uses.
} face_set;

static inline void faces_add_outline(face_set *set, nav_xz from, nav_xz to, bool is_wall) {
    array_push(&set->edges, (face_edge){from, to, NAV_NONE, NAV_NONE, NAV_NONE, is_wall, false});
}

// `edges` is the outline, in any order. Edges meet only at their ends.
void faces_divide(face_set *set);
void faces_free(face_set *set);
