#include "nav/cut/twins.h"

#include "nav/cut/halving.h"

#define SLIVER_CROSSING_LIMIT 256

static uint32_t edge_between(const nav_polygon *polygon, nav_xz from, nav_xz to) {
    for (uint32_t i = 0; i < polygon->edge_count; i++)
        if (point_key(polygon->edges[i].from) == point_key(from) &&
            nav_xz_equal(polygon->edges[i + 1].from, to))
            return i;
    return NAV_NONE;
}

// Among a polygon's pieces, or its own edges if it is not cut.
static nav_side side_between(const nav_surface *surface, uint32_t whole, nav_xz from, nav_xz to) {
    const cut_polygon *cut = cut_polygon_of(surface, whole);
    if (!cut) {
        uint32_t edge = edge_between(nav_polygon_at(surface, whole), from, to);
        return edge == NAV_NONE ? NO_SIDE : (nav_side){whole, edge};
    }
    const cut_cell *leaf = halving_leaf_left_of(cut->root, from, to);
    for (uint32_t i = 0; i < leaf->blocks.count; i++) {
        uint32_t first = cut_first_of_block(surface, leaf->blocks.items[i]);
        const nav_piece_block *block = nav_block_of(surface, first);
        for (uint32_t k = 0, edge; k < block->count; k++)
            if ((edge = edge_between(&block->pieces[k], from, to)) != NAV_NONE)
                return (nav_side){first + k, edge};
    }
    return NO_SIDE;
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
nav_side twin_of_edge(const nav_surface *surface, uint32_t whole, const nav_edge *edge) {
    nav_xz from = edge[0].from, to = edge[1].from;
    bool may_be_on_side = (from.x == to.x || from.z == to.z) && nav_is_cut(surface, whole);
    nav_side found = may_be_on_side ? side_between(surface, whole, to, from) : NO_SIDE;
    for (int i = 0; i < SLIVER_CROSSING_LIMIT && found.polygon == NAV_NONE; i++) {
        whole = whole_beyond(surface->uncut, whole, from, to);
        if (whole == NAV_NONE)
            break;
        found = side_between(surface, whole, to, from);
    }
    return found;
}
