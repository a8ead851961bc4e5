// Makes a cell's pieces, and joins them to the ground around them.
#include <string.h>

#include "nav/cut/cutting.h"
#include "nav/cut/twins.h"

static size_t block_size(uint32_t edge_count) {
    return sizeof(nav_piece_block) + edge_count * sizeof(nav_edge);
}

static void *clone_block(const void *original) {
    const nav_piece_block *block = original;
    const nav_polygon *last = &block->pieces[block->count - 1];
    nav_piece_block *copy = shared_copy(
        block, block_size((uint32_t)(last->edges - block->edges) + last->edge_count + 1));
    for (uint32_t i = 0; i < block->count; i++)
        copy->pieces[i].edges = copy->edges + (block->pieces[i].edges - block->edges);
    return copy;
}

nav_piece_block *pieces_edit(nav_cutting *c, uint32_t piece) {
    return shared_table_edit(&c->surface->piece_blocks,
                             (piece - c->surface->first_piece) / NAV_PIECES_PER_BLOCK, clone_block);
}

// Makes crossing `side` lead to `far`. The edges of a whole polygon are constant, so for those it
// is the cut polygon beyond that says where they lead.
static void point_at(nav_cutting *c, nav_side side, nav_side far) {
    const nav_surface *surface = c->surface;
    if (side.polygon < surface->first_piece) {
        const nav_edge *edge = &nav_polygon_at(surface, side.polygon)->edges[side.edge];
        nav_side beyond = cut_far_side(surface->uncut, edge);
        if (nav_is_cut(surface, beyond.polygon))
            cells_open(c, beyond.polygon)->heirs[beyond.edge] = far;
        return;
    }
    nav_piece_block *block = pieces_edit(c, side.polygon);
    const nav_polygon *piece = &block->pieces[nav_place_in_block(surface, side.polygon)];
    nav_edge *edges = block->edges + (piece->edges - block->edges);
    edges[side.edge].neighbour = far.polygon;
    edges[side.edge].twin = far.polygon == NAV_NONE ? EDGE_IS_LOOSE : far.edge;
    edges[piece->edge_count] = edges[0];
}

void pieces_detach(nav_cutting *c, uint32_t whole) {
    const nav_polygon *shape = nav_polygon_at(c->surface, whole);
    uint32_t section = nav_section_of(c->surface, whole);
    sections_note_going(c, section);
    for (uint32_t i = 0; i < shape->edge_count; i++) {
        nav_side far = cut_far_side(c->surface, &shape->edges[i]);
        if (far.polygon == NAV_NONE)
            continue;
        sections_note_parting(c, section, far.polygon);
        point_at(c, far, NO_SIDE);
        point_at(c, (nav_side){whole, i}, NO_SIDE);
    }
}

void pieces_drop(nav_cutting *c, cut_cell *cell) {
    c->work += 2 * (uint64_t)cell->blocks.count;
    while (cell->blocks.count)
        array_push(&c->dropped, cell->blocks.items[--cell->blocks.count]);
}

// Appends to `sides` those that lead into the block.
static void list_ways_in(nav_cutting *c, uint32_t key) {
    uint32_t first = cut_first_of_block(c->surface, key);
    const nav_piece_block *block = nav_block_of(c->surface, first);
    for (uint32_t k = 0; k < block->count; k++) {
        const nav_polygon *piece = &block->pieces[k];
        sections_note_going(c, block->sections[k]);
        for (const nav_edge *edge = piece->edges; edge < piece->edges + piece->edge_count; edge++) {
            if (edge->neighbour == NAV_NONE || edge->neighbour - first < NAV_PIECES_PER_BLOCK)
                continue;
            sections_note_parting(c, block->sections[k], edge->neighbour);
            array_push(&c->sides, (nav_side){edge->neighbour, edge->twin});
        }
    }
}

// They all go at once, so that no block is copied only to go next.
void pieces_clear_dropped(nav_cutting *c) {
    c->sides.count = 0;
    for (uint32_t i = 0; i < c->dropped.count; i++)
        list_ways_in(c, c->dropped.items[i]);
    for (uint32_t i = 0; i < c->dropped.count; i++)
        shared_table_put(&c->surface->piece_blocks, c->dropped.items[i], NULL);
    for (uint32_t i = 0; i < c->sides.count; i++)
        if (nav_polygon_at(c->surface, c->sides.items[i].polygon)->edge_count)
            point_at(c, c->sides.items[i], NO_SIDE);
}

// Numbers the faces from `first` that fit in a block, and gives it room for their edges.
static void add_block(nav_cutting *c, cut_cell *cell, uint32_t first) {
    nav_surface *surface = c->surface;
    const face_set *set = &c->faces;
    // The table's way to a dropped block has been copied already.
    uint32_t key = c->dropped.count ? c->dropped.items[--c->dropped.count]
                                    : shared_table_first_free(&surface->piece_blocks);
    uint32_t edge_count = 0;
    uint32_t count = SMALLER(set->faces.count - first, NAV_PIECES_PER_BLOCK);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t start = set->faces.items[first + i], at = start, place = 0;
        do
            c->sides.items[at] = (nav_side){cut_first_of_block(surface, key) + i, place++};
        while ((at = set->edges.items[at].next) != start);
        edge_count += place + 1;
    }
    nav_piece_block *block = shared_new(block_size(edge_count), NULL);
    block->count = count;
    shared_table_put(&surface->piece_blocks, key, block);
    array_push(&cell->blocks, key);
    surface->polygon_count = LARGER(surface->polygon_count, cut_first_of_block(surface, key + 1));
}

static nav_polygon piece_of_face(const nav_cutting *c, const nav_polygon *whole, uint32_t start,
                                 nav_edge *edges) {
    nav_polygon piece = *whole;
    const face_edge *all = c->faces.edges.items;
    nav_box box = {all[start].from, all[start].from};
    uint32_t at = start;
    piece.edge_count = 0;
    do {
        const face_edge *edge = &all[at];
        nav_side far = edge->twin != NAV_NONE
                           ? c->sides.items[edge->twin]
                           : (nav_side){NAV_NONE, edge->is_wall ? EDGE_IS_WALL : EDGE_IS_LOOSE};
        edges[piece.edge_count++] = (nav_edge){edge->from, far.polygon, far.edge};
        box = box_union(box, (nav_box){edge->from, edge->from});
    } while ((at = all[at].next) != start);
    edges[piece.edge_count] = edges[0];
    piece.edges = edges;
    piece.first_edge = c->surface->uncut->edge_count +
                       (c->sides.items[start].polygon - c->surface->first_piece) * FACE_EDGE_LIMIT;
    piece.min = (vec3){box.min.x, whole->min.y, box.min.z};
    piece.max = (vec3){box.max.x, whole->max.y, box.max.z};
    return piece;
}

void pieces_make(nav_cutting *c, uint32_t whole, cut_cell *cell) {
    const nav_polygon *polygon = nav_polygon_at(c->surface, whole);
    c->work++;
    if (!cell->rim_edge_count)
        return;
    c->faces.edges.count = cell->rim_edge_count;
    memcpy(array_reserve(&c->faces.edges, cell->rim_edge_count),
           c->rims.items + cell->first_rim_edge, cell->rim_edge_count * sizeof(face_edge));
    faces_divide(&c->faces);
    array_reserve(&c->sides, c->faces.edges.count);
    for (uint32_t first = 0; first < c->faces.faces.count; first += NAV_PIECES_PER_BLOCK)
        add_block(c, cell, first);
    for (uint32_t i = 0; i < cell->blocks.count; i++) {
        uint32_t first = cut_first_of_block(c->surface, cell->blocks.items[i]);
        nav_piece_block *block = (nav_piece_block *)nav_block_of(c->surface, first);
        nav_edge *edges = block->edges;
        block->whole = whole;
        for (uint32_t k = 0; k < block->count; k++) {
            uint32_t face = c->faces.faces.items[i * NAV_PIECES_PER_BLOCK + k];
            block->pieces[k] = piece_of_face(c, polygon, face, edges);
            edges += block->pieces[k].edge_count + 1;
            array_push(&c->turnover.fresh, first + k);
        }
    }
    c->work += 4 + 2 * (uint64_t)c->faces.faces.count;
}

static bool is_loose(const nav_surface *surface, uint32_t polygon, const nav_edge *edge) {
    if (polygon >= surface->first_piece)
        return (edge->neighbour == NAV_NONE) & (edge->twin == EDGE_IS_LOOSE);
    return edge->neighbour != NAV_NONE && cut_far_side(surface, edge).polygon == NAV_NONE;
}

void pieces_attach(nav_cutting *c, uint32_t polygon) {
    const nav_surface *surface = c->surface;
    const nav_polygon *shape = nav_polygon_at(surface, polygon);
    for (nav_side side = {polygon, 0}; side.edge < shape->edge_count; side.edge++) {
        if (!is_loose(surface, polygon, &shape->edges[side.edge]))
            continue;
        nav_side far = twin_of_edge(surface, nav_whole_of(surface, polygon),
                                    &shape->edges[side.edge], &c->steps);
        if (far.polygon != NAV_NONE &&
            is_loose(surface, far.polygon,
                     &nav_polygon_at(surface, far.polygon)->edges[far.edge])) {
            point_at(c, side, far);
            point_at(c, far, side);
        }
    }
}
