#include "nav/cut/twins.h"

#include "nav/cut/halving.h"

// That may lie between an edge and its twin.
#define COLLAPSED_POLYGON_LIMIT 256

static uint32_t edge_between(const nav_polygon *polygon, nav_xz from, nav_xz to) {
    for (uint32_t i = 0; i < polygon->edge_count; i++)
        if (nav_xz_equal(polygon->edges[i].from, from) &&
            nav_xz_equal(polygon->edges[i + 1].from, to))
            return i;
    return NAV_NONE;
}

static nav_side side_in_leaf(const nav_surface *surface, const cut_cell *leaf, nav_xz from,
                             nav_xz to, uint64_t *steps) {
    for (uint32_t i = 0; i < leaf->blocks.count; i++) {
        uint32_t first = cut_first_of_block(surface, leaf->blocks.items[i]);
        const nav_piece_block *block = nav_block_of(surface, first);
        *steps += block->count;
        for (uint32_t k = 0; k < block->count; k++) {
            nav_box box = box_of_polygon(&block->pieces[k]);
            if (!(box_holds(box, from) & box_holds(box, to)))
                continue;
            *steps += block->pieces[k].edge_count / 4;
            uint32_t edge = edge_between(&block->pieces[k], from, to);
            if (edge != NAV_NONE)
                return (nav_side){first + k, edge};
        }
    }
    return NO_SIDE;
}

// Among a polygon's pieces, or its own edges if it is not cut.
static nav_side side_in_polygon(const nav_surface *surface, uint32_t whole, nav_xz from, nav_xz to,
                                uint64_t *steps) {
    const cut_polygon *cut = cut_polygon_of(surface, whole);
    if (cut)
        return side_in_leaf(surface, halving_leaf_left_of(cut->root, from, to), from, to, steps);
    uint32_t edge = edge_between(nav_polygon_at(surface, whole), from, to);
    return edge == NAV_NONE ? NO_SIDE : (nav_side){whole, edge};
}

// In another cell of the same polygon.
static nav_side side_across_divide(const nav_surface *surface, uint32_t whole, nav_xz from,
                                   nav_xz to, uint64_t *steps) {
    const cut_polygon *cut =
        from.x == to.x || from.z == to.z ? cut_polygon_of(surface, whole) : NULL;
    const cut_cell *leaf = cut ? halving_leaf_left_of(cut->root, from, to) : NULL;
    if (!leaf || leaf == halving_leaf_left_of(cut->root, to, from))
        return NO_SIDE;
    return side_in_leaf(surface, leaf, from, to, steps);
}

// The polygon beyond the edge that was bent through `from` and then `to`, or NAV_NONE.
static uint32_t whole_beyond(const nav_surface *uncut, uint32_t whole, nav_xz from, nav_xz to) {
    const nav_polygon *shape = nav_polygon_at(uncut, whole);
    for (uint32_t i = 0; i < shape->edge_count; i++) {
        nav_xz a = shape->edges[i].from, b = shape->edges[i + 1].from;
        if (segment_meets_pixel(a, b, from) && segment_meets_pixel(a, b, to) &&
            nav_dot(a, b, from, to) > 0)
            return cut_far_side(uncut, &shape->edges[i]).polygon;
    }
    return NAV_NONE;
}

// It is in another cell of the same polygon or in the next polygon, unless that is a sliver which
// has collapsed there.
nav_side twin_of_edge(const nav_surface *surface, uint32_t whole, const nav_edge *edge,
                      uint64_t *steps) {
    nav_xz from = edge[0].from, to = edge[1].from;
    nav_side found = side_across_divide(surface, whole, to, from, steps);
    for (int i = 0; i < COLLAPSED_POLYGON_LIMIT && found.polygon == NAV_NONE; i++) {
        *steps += nav_polygon_at(surface, whole)->edge_count;
        whole = whole_beyond(surface->uncut, whole, from, to);
        if (whole == NAV_NONE)
            break;
        found = side_in_polygon(surface, whole, to, from, steps);
    }
    return found;
}
