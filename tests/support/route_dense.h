// The cheapest routes that turn only at many even points along each edge and landing: a slow search
// that shares no code with the route finder. The true cheapest cost a little less.
// Millimetres. One thread at a time.
#pragma once

#include "nav/path.h"

typedef struct dense_search dense_search;

// With this many points on each edge, its ends included. The view must outlive it.
dense_search *dense_search_new(const nav_view *view, uint32_t points_per_edge);
void dense_search_free(dense_search *search);
// Infinite if there is no route. A search from the same start as the last one goes on from there.
double dense_search_cost(dense_search *search, nav_spot from, nav_spot to);

// The cost of walking a path that is known to be walkable, polygon by polygon. Ground within 2 mm
// of a cheaper polygon costs as that does.
double path_cost(const nav_view *view, const nav_path *path);
