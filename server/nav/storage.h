// What a surface owns beyond its public fields, for nav/ itself.
#pragma once

#include <stdatomic.h>

#include "nav/grid.h"
#include "nav/nearby.h"
#include "nav/view.h"

struct nav_storage {
    atomic_uint references;
    // The surface's own polygons: all of them, or those that a patch adds.
    ARRAY(nav_polygon) polygons;
    ARRAY(nav_edge) edges;
    ARRAY(nav_triangle) triangles; // Each turns left, or has no area.
    byte_array sieve_rows;
    nav_grid grid;
    nearby_tree nearby;
    // Per region, a second part that it needs: the far side of a gap that a weld bridges.
    index_array region_partners;
    // Per part. Box doors choose their polygons here, wherever a part is moved to later.
    transform *placements;
    // Edge e of replaced_polygons[i] is now redirects[first_redirects[i] + e].
    index_array first_redirects;
    ARRAY(nav_side) redirects;
};

// Fills `landings_by_polygon` and `landing_filter`, which are empty.
void nav_index_landings(nav_surface *surface);
