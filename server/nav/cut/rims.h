// The rim of a cell's ground: those stretches of its bent outlines that have ground on their left.
// Millimetres; one thread at a time.
#pragma once

#include "nav/cut/faces.h"
#include "nav/cut/snap.h"

// After snap_cell: appends the rim's edges, linked by numbers that count from the first of them.
// Their order depends on the ground alone.
void rim_trace(snapper *s, face_edge_array *out);
