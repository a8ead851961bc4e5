// What a cut surface holds beyond its public fields, for nav/ itself. Each block is shared with the
// surfaces made before and after it, and constant while it is. Millimetres.
#pragma once

#include "nav/cut/rings.h"
#include "nav/storage.h"

// Rounding moves a wall by less, and puts a piece less far outside the polygon that it came from.
#define CUT_ROUNDING 2

#define NO_SIDE ((nav_side){NAV_NONE, 0})

// A pixel that the edges passing through it bend to, since something has a corner in it.
typedef struct cut_pin {
    nav_xz at;
    int32_t count; // Of the cells that ask for it.
} cut_pin;

// A cell has the rings that come this near its box, since they may meet a pixel on its side.
#define CELL_MARGIN 1

// Bits for the edges of polygon_of_box.
enum {
    SIDE_LOW_Z = 1,
    SIDE_HIGH_X = 2,
    SIDE_HIGH_Z = 4,
    SIDE_LOW_X = 8,
};

// The rings that meet a cell's box and do not cover it, and those of their edges whose bounds do.
typedef struct cell_load {
    int32_t rings, edges;
} cell_load;

// The share of a polygon that is in a box. One that many outlines cross is halved, so that a change
// among thousands of obstacles on one polygon cuts only those near it again.
typedef struct cut_cell {
    shared_header header;
    nav_box box;
    uint32_t inner_sides; // Those that halving made. The others are clear of the polygon.
    cell_load load;
    bool needs_pins, needs_cut; // It or a cell under it; only during a change.
    bool is_traced;             // It has a rim in the cutting's `rims`; only during a change.
    uint32_t first_rim_edge, rim_edge_count;
    struct cut_cell *halves[2]; // NULL in a leaf.
    ring_array rings;           // Those that meet it, unless they meet one of its halves.
    // Only leaves have what follows.
    ARRAY(cut_pin) pins;
    key_array own_pins; // The points that it asks for, in order.
    index_array blocks; // Of its pieces.
} cut_cell;

typedef struct cut_polygon {
    shared_header header;
    cut_cell *root;
    uint32_t edge_count;
    nav_side heirs[]; // Per edge: what the polygon beyond it borders on, while that one is not cut.
} cut_polygon;

#define LABELS_PER_BLOCK 16

typedef struct cut_labels {
    shared_header header;
    uint32_t sections[LABELS_PER_BLOCK]; // NAV_NONE: its region's first.
} cut_labels;

// A piece's edge with no neighbour has one of these for its `twin`.
enum {
    EDGE_IS_WALL,
    EDGE_IS_LOOSE, // No obstacle bounds it, so it joins whatever ground comes to lie beyond it.
};

typedef struct cut_sections {
    shared_header header;
    index_array regions; // Of the sections after the regions' own; NAV_NONE where unused.
    ARRAY(nav_border) borders;
} cut_sections;

// Owns the arrays of these names that the surface shows.
typedef struct cut_links {
    shared_header header;
    nav_link *links;
    nav_landing *landings;
    uint32_t *landings_by_polygon;
    // Uncut polygons with a landing that none of their pieces holds, so that a neighbour's may; in
    // order.
    index_array strays;
} cut_links;

struct nav_cut {
    shared_header header;
    nav_surface surface;
    shared_table polygons; // A cut_polygon for each that is cut.
    shared_table labels;   // The sections of those that are not.
    // NULL while they are the uncut surface's.
    cut_sections *sections;
    cut_links *links;
    index_array recut;
    nav_box_array changes;
    bool is_first_cut; // It was made from the uncut surface.
};

static inline const cut_polygon *cut_polygon_of(const nav_surface *surface, uint32_t whole) {
    return surface->cut ? shared_table_get(&surface->cut->polygons, whole) : NULL;
}

static inline uint32_t cut_first_of_block(const nav_surface *surface, uint32_t block) {
    return surface->first_piece + block * NAV_PIECES_PER_BLOCK;
}

// The far side of an edge, for any profile; its polygon is NAV_NONE at a wall or disabled ground.
static inline nav_side cut_far_side(const nav_surface *surface, const nav_edge *edge) {
    nav_side far = {edge->neighbour, edge->twin};
    if (far.polygon >= surface->first_piece)
        return far;
    if (surface->has_replaced_polygons)
        far = nav_redirect(surface, far);
    if (far.polygon != NAV_NONE && nav_region_of(surface, far.polygon)->disabled)
        far.polygon = NAV_NONE;
    return far;
}

// Visits the pieces of a polygon that meet the box, or the polygon itself if it is not cut.
void cut_visit_pieces(const nav_surface *surface, uint32_t whole, nav_box box, nav_visitor *visit,
                      void *context);
// nav_visit for a cut surface.
void cut_visit(const nav_surface *surface, nav_box box, nav_visitor *visit, void *context);
// The piece that holds the point, or NAV_NONE. A polygon that is not cut is returned as it is.
uint32_t cut_piece_holding(const nav_surface *surface, uint32_t whole, nav_xz point);
// Whether two cuts of one surface have the same sections, borders and links.
bool cut_connects_alike(const nav_surface *a, const nav_surface *b);
