// Seeded yards of 1 m squares, where lines graze corners and routes tie far more than on real maps.
// For a test program's main thread.
#pragma once

#include "base/random.h"
#include "support/route_yard.h"

typedef struct grid_recipe {
    int side, holes_in_100, areas, links;
    double link_width;
} grid_recipe;

// The yard has yet to be built.
yard grid_of(grid_recipe recipe, random_state *random);
// In metres, a multiple of a half.
point3 grid_random_point(random_state *random, int side);
// On a vertex, the middle of an edge or the middle of a square.
nav_spot grid_random_spot(const yard *y, random_state *random);
