// A small map drawn in a test, with a view that has route tables and a bare one to route on.
// Metres, but for the results. All zeros is an empty yard. For a test program's main thread.
#pragma once

#include "nav/route.h"

#define YARD_PART_LIMIT 4

// A rectangle whose height runs from y0 at x0 to y1 at x1.
typedef struct yard_slab {
    double x0, z0, x1, z1, y0, y1;
    int area;
    uint32_t part;
} yard_slab;

typedef struct yard {
    ARRAY(yard_slab) slabs;
    ARRAY(nav_link_plan) links;
    ARRAY(nav_door_plan) doors;
    double weld;

    mesh meshes[YARD_PART_LIMIT];
    nav_part_plan parts[YARD_PART_LIMIT];
    nav_layout layout;
    const nav_surface *surface;
    nav_profile profile;
    nav_tables *tables;
    nav_view *views[2]; // With route tables, then bare.
    nav_scratch *scratch;
    nav_path path;
} yard;

void yard_add(yard *y, yard_slab slab);
// Covers the slab with flat square tiles.
void yard_add_tiles(yard *y, yard_slab slab, double tile_size);
// A two-way link of no width, for the caller to change before it adds another.
nav_link_plan *yard_add_link(yard *y, point3 start, point3 end);
// Takes the first part from OBJ text instead of slabs.
void yard_read(yard *y, const char *obj);
// `profile` may be NULL.
void yard_build(yard *y, const nav_profile *profile);
// Makes the views again, on the yard's surface or a patch of it. `closed` may be NULL.
void yard_look(yard *y, const nav_surface *surface, const nav_door_set *closed);
void yard_free(yard *y);

nav_spot yard_spot(const yard *y, point3 point);
// Asks both views, checks that they agree and that what they give can be walked, and keeps the
// first view's path.
nav_outcome yard_ask(yard *y, nav_request request);
// The XZ length in millimetres of a route that must exist.
double yard_length(yard *y, point3 from, point3 to);
