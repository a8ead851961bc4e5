// Finds the ground beyond an edge of a cut surface from where the edge lies. Any thread.
#pragma once

#include "nav/cut/storage.h"

// The side that runs the other way along an edge of `whole`, or of one of its pieces; or NO_SIDE.
// Adds the steps of its inner loops to `*steps`.
nav_side twin_of_edge(const nav_surface *surface, uint32_t whole, const nav_edge *edge,
                      uint64_t *steps);
