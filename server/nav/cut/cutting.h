// The stages of adding or removing one obstacle, in the order in which cutting.c runs them.
// An obstacle becomes convex rings (rings.h), which go into the cells of the polygons under it
// (storage.h). Each cell's outlines are snap-rounded (snap.h), and pins make neighbours bend alike.
// The rim of the ground that is left (rims.h) is divided into convex faces (faces.h), which become
// the pieces. Millimetres; one thread at a time.
#pragma once

#include "nav/cut/rims.h"

typedef struct pin_change {
    uint32_t polygon;
    cut_pin pin;
} pin_change;

// What the sections stage needs to know of the polygons that went and came.
typedef struct turnover {
    index_array fresh;      // Pieces, and polygons that are whole again.
    index_array bereaved;   // Neighbours of those that went, in the same region.
    index_array bystanders; // Those in other regions.
    index_array sections;   // Of those that went.
    key_array borders;      // That those that went had a share in.
} turnover;

struct nav_cutting {
    struct nav_cut *cut;
    nav_surface *surface; // The cut's.
    const nav_surface *before;
    uint64_t work, work_limit;
    uint64_t steps; // Of inner loops, besides the snapper's and the faces'.
    bool is_crowded;
    ring_array rings;    // The obstacle's.
    index_array touched; // Uncut polygons.
    ARRAY(pin_change) pin_changes;
    key_array wanted_pins;       // By one cell.
    uint32_t stout_polygons[32]; // Some that are known to be no slivers, each plus 1.
    index_array dropped;         // Blocks.
    turnover turnover;
    ARRAY(nav_side) sides;
    snapper snapper;
    face_edge_array rims; // Of the leaves that are about to be cut.
    face_set faces;
};

// Once this is true, any stage may stop where it is, and no later one runs.
static inline bool cutting_has_failed(const nav_cutting *c) {
    return c->is_crowded || nav_cutting_work(c) > c->work_limit;
}

// cells.c
// The polygon's record, for changing. If it was whole, it no longer is.
cut_polygon *cells_open(nav_cutting *c, uint32_t whole);
// Adds or removes a ring, and halves or joins cells to suit.
void cells_change_ring(nav_cutting *c, uint32_t whole, const cut_ring *ring, bool adding);
// The cells that changed ask for their pins.
void cells_ask_for_pins(nav_cutting *c, uint32_t whole);
void cells_change_pin(nav_cutting *c, uint32_t whole, cut_pin change);
// The cells that changed are cut, or the polygon is made whole if nothing is left to cut it.
void cells_cut(nav_cutting *c, uint32_t whole);

// pins.c
// These two change a leaf's `own_pins`, and note the difference for pins_apply. The first comes
// straight after the leaf's snap_cell.
void pins_renew(nav_cutting *c, uint32_t whole, cut_cell *cell);
void pins_withdraw(nav_cutting *c, uint32_t whole, cut_cell *cell);
void pins_apply(nav_cutting *c);

// pieces.c
// Parts a polygon that is about to be cut from its neighbours.
void pieces_detach(nav_cutting *c, uint32_t whole);
// A leaf gives up its pieces. They stay in the surface until pieces_clear_dropped.
void pieces_drop(nav_cutting *c, cut_cell *cell);
void pieces_clear_dropped(nav_cutting *c);
void pieces_make(nav_cutting *c, uint32_t whole, cut_cell *cell);
// Joins a fresh polygon to its neighbours.
void pieces_attach(nav_cutting *c, uint32_t polygon);
// The block of a piece, for changing.
nav_piece_block *pieces_edit(nav_cutting *c, uint32_t piece);

// sections.c
// Notes the section of a polygon that is about to go, and each neighbour that it has.
void sections_note_going(nav_cutting *c, uint32_t section);
void sections_note_parting(nav_cutting *c, uint32_t own, uint32_t neighbour);
// Gives the fresh polygons their sections, and parts or joins sections where a way shut or opened.
void sections_update(nav_cutting *c);

// landings.c; once, after the last obstacle.
void landings_update(nav_cutting *c);
