// Reading a cut surface.
#include "nav/cut/storage.h"

#define SLIVER_CROSSING_LIMIT 16

static bool is_piece(const nav_surface *surface, uint32_t polygon) {
    return polygon >= surface->first_piece;
}

bool nav_is_cut(const nav_surface *surface, uint32_t whole) {
    return cut_polygon_of(surface, whole) != NULL;
}

bool nav_is_replaced(const nav_surface *surface, uint32_t polygon) {
    if (is_piece(surface, polygon))
        return nav_polygon_at(surface, polygon)->edge_count == 0;
    return nav_is_cut(surface, polygon) || indices_find(&surface->replaced_polygons, polygon);
}

static nav_side redirect_in_patch(const nav_surface *surface, nav_side side) {
    const uint32_t *replaced = indices_find(&surface->replaced_polygons, side.polygon);
    if (!replaced)
        return side;
    const struct nav_storage *storage = surface->storage;
    uint32_t first = storage->first_redirects.items[replaced - surface->replaced_polygons.items];
    return storage->redirects.items[first + side.edge];
}

nav_side nav_redirect(const nav_surface *surface, nav_side side) {
    if (surface->replaced_polygons.count)
        side = redirect_in_patch(surface, side);
    if (is_piece(surface, side.polygon))
        return side;
    const cut_polygon *cut = cut_polygon_of(surface, side.polygon);
    return cut ? cut->heirs[side.edge] : side;
}

uint32_t nav_whole_of(const nav_surface *surface, uint32_t polygon) {
    return is_piece(surface, polygon) ? nav_block_of(surface, polygon)->whole : polygon;
}

uint32_t nav_section_in_cut(const nav_surface *surface, uint32_t polygon) {
    if (is_piece(surface, polygon)) {
        const nav_piece_block *block = nav_block_of(surface, polygon);
        return block ? block->sections[nav_place_in_block(surface, polygon)] : 0;
    }
    const cut_labels *labels = shared_table_get(&surface->cut->labels, polygon / LABELS_PER_BLOCK);
    uint32_t section = labels ? labels->sections[polygon % LABELS_PER_BLOCK] : NAV_NONE;
    return section == NAV_NONE ? nav_polygon_at(surface, polygon)->region : section;
}

uint32_t nav_region_of_section(const nav_surface *surface, uint32_t section) {
    return section < surface->regions.count
               ? section
               : surface->cut->sections->regions.items[section - surface->regions.count];
}

bool cut_connects_alike(const nav_surface *a, const nav_surface *b) {
    return (a->cut ? a->cut->sections : NULL) == (b->cut ? b->cut->sections : NULL) &&
           a->links.items == b->links.items;
}

typedef struct piece_visit {
    const nav_surface *surface;
    nav_box box;
    nav_visitor *visit;
    void *context;
} piece_visit;

// NOLINTNEXTLINE(misc-no-recursion): each level halves the box.
static void visit_cell(const piece_visit *v, const cut_cell *cell) {
    if (!boxes_meet(cell->box, v->box))
        return;
    for (int half = 0; half < 2 && cell->halves[0]; half++)
        visit_cell(v, cell->halves[half]);
    for (uint32_t i = 0; i < cell->blocks.count; i++) {
        uint32_t first = cut_first_of_block(v->surface, cell->blocks.items[i]);
        const nav_piece_block *block = nav_block_of(v->surface, first);
        for (uint32_t k = 0; k < block->count; k++)
            if (nav_box_meets(v->box, &block->pieces[k]))
                v->visit(v->context, first + k);
    }
}

void cut_visit_pieces(const nav_surface *surface, uint32_t whole, nav_box box, nav_visitor *visit,
                      void *context) {
    const cut_polygon *cut = cut_polygon_of(surface, whole);
    if (cut)
        visit_cell(&(piece_visit){surface, box, visit, context}, cut->root);
    else
        visit(context, whole);
}

static void append(void *context, uint32_t polygon) {
    index_array *list = context;
    array_push(list, polygon);
}

typedef struct whole_visit {
    piece_visit pieces;
    index_array cut; // Put off, since the grid may name a polygon many times.
} whole_visit;

static void visit_whole(void *context, uint32_t whole) {
    whole_visit *v = context;
    if (nav_is_cut(v->pieces.surface, whole))
        array_push(&v->cut, whole);
    else
        v->pieces.visit(v->pieces.context, whole);
}

void cut_visit(const nav_surface *surface, nav_box box, nav_visitor *visit, void *context) {
    whole_visit v = {{surface, box, visit, context}, {0}};
    nav_visit(surface->uncut, box_grown(box, CUT_ROUNDING), visit_whole, &v);
    indices_sort_unique(&v.cut);
    for (uint32_t i = 0; i < v.cut.count; i++)
        cut_visit_pieces(surface, v.cut.items[i], box, visit, context);
    array_free(&v.cut);
}

void nav_pieces_of(const nav_surface *surface, uint32_t whole, index_array *out) {
    const nav_box everywhere = {{INT32_MIN, INT32_MIN}, {INT32_MAX, INT32_MAX}};
    cut_visit_pieces(surface, whole, everywhere, append, out);
}

void nav_cut_polygons(const nav_surface *surface, index_array *out) {
    out->count = 0;
    for (uint64_t whole = 0; surface->cut && shared_table_next(&surface->cut->polygons, &whole);
         whole++)
        array_push(out, (uint32_t)whole);
}

const index_array *nav_recut_polygons(const nav_surface *surface) {
    return &surface->cut->recut;
}

void nav_cut_changes(const nav_surface *before, const nav_surface *after, nav_box_array *out) {
    if (before == after)
        return;
    for (uint32_t i = 0; after->cut && i < after->cut->changes.count; i++)
        array_push(out, after->cut->changes.items[i]);
    const cut_polygon *cut;
    bool loses_all = before->cut && (!after->cut || after->cut->is_first_cut);
    for (uint64_t whole = 0; loses_all && (cut = shared_table_next(&before->cut->polygons, &whole));
         whole++)
        array_push(out, cut->root->box);
}

typedef struct spot_search {
    const nav_surface *surface;
    nav_xz point, nearest;
    uint32_t polygon;
    int64_t squared; // The distance to `nearest`.
} spot_search;

static void try_holding(void *context, uint32_t polygon) {
    spot_search *s = context;
    if (s->polygon == NAV_NONE && nav_polygon_holds(nav_polygon_at(s->surface, polygon), s->point))
        s->polygon = polygon;
}

uint32_t cut_piece_holding(const nav_surface *surface, uint32_t whole, nav_xz point) {
    spot_search s = {surface, point, point, NAV_NONE, 0};
    if (!nav_is_cut(surface, whole))
        return whole;
    cut_visit_pieces(surface, whole, (nav_box){point, point}, try_holding, &s);
    return s.polygon;
}

static void try_near(void *context, uint32_t polygon) {
    spot_search *s = context;
    nav_xz near;
    if (s->squared &&
        nav_polygon_settle(nav_polygon_at(s->surface, polygon), nav_point_of(s->point),
                           CUT_ROUNDING, &near) &&
        nav_dot(near, s->point, near, s->point) < s->squared)
        *s = (spot_search){s->surface, s->point, near, polygon,
                           nav_dot(near, s->point, near, s->point)};
}

// Rounding may have given the point to a neighbour, or to no one.
static void search_around(spot_search *s, uint32_t whole) {
    uint32_t near[SLIVER_CROSSING_LIMIT] = {whole}, count = 1;
    nav_point point = nav_point_of(s->point);
    for (uint32_t i = 0; i < count && s->squared; i++) {
        cut_visit_pieces(s->surface, near[i],
                         box_grown((nav_box){s->point, s->point}, CUT_ROUNDING), try_near, s);
        const nav_polygon *shape = nav_polygon_at(s->surface, near[i]);
        for (uint32_t k = 0; k < shape->edge_count && count < SLIVER_CROSSING_LIMIT; k++) {
            uint32_t next = cut_far_side(s->surface->uncut, &shape->edges[k]).polygon;
            nav_point on_edge = nav_segment_nearest(nav_point_of(shape->edges[k].from),
                                                    nav_point_of(shape->edges[k + 1].from), point);
            bool is_new = next != NAV_NONE && nav_point_distance(on_edge, point) <= CUT_ROUNDING;
            for (uint32_t seen = 0; seen < count; seen++)
                is_new &= near[seen] != next;
            if (is_new)
                near[count++] = next;
        }
    }
}

// Where an obstacle touches a wall or another, ground on both sides of them holds the same point.
typedef struct side_search {
    spot_search *spot;
    nav_point inward; // From the point into the ground that it was on.
    bool is_settled;
} side_search;

static nav_point towards_middle(const nav_polygon *polygon, nav_xz from) {
    nav_point sum = {0, 0};
    for (uint32_t i = 0; i < polygon->edge_count; i++)
        sum = nav_point_plus(sum, nav_point_of(polygon->edges[i].from), 1);
    return nav_point_plus(sum, nav_point_of(from), -(double)polygon->edge_count);
}

static void try_same_side(void *context, uint32_t polygon) {
    side_search *s = context;
    if (s->is_settled)
        return;
    const nav_polygon *shape = nav_polygon_at(s->spot->surface, polygon);
    bool leads_in = true;
    for (uint32_t i = 0; i < shape->edge_count; i++) {
        nav_xz a = shape->edges[i].from, b = shape->edges[i + 1].from;
        int64_t turn = nav_turn(a, b, s->spot->point);
        if (turn < 0)
            return;
        leads_in &= turn > 0 || (b.x - a.x) * s->inward.z >= (b.z - a.z) * s->inward.x;
    }
    if (leads_in || s->spot->polygon == NAV_NONE)
        s->spot->polygon = polygon;
    s->is_settled = leads_in;
}

bool nav_carry_spot(const nav_surface *from, const nav_surface *to, nav_spot *spot) {
    uint32_t whole = nav_whole_of(from, spot->polygon);
    nav_xz point = nav_xz_of(spot->position);
    spot_search s = {to, point, point, NAV_NONE, CUT_ROUNDING * CUT_ROUNDING + 1};
    side_search side = {&s, towards_middle(nav_polygon_at(from, spot->polygon), point), false};
    if (spot->polygon < to->polygon_count && !nav_is_replaced(to, spot->polygon) &&
        nav_whole_of(to, spot->polygon) == whole)
        try_same_side(&side, spot->polygon);
    if (!side.is_settled)
        cut_visit_pieces(to, whole, (nav_box){point, point}, try_same_side, &side);
    if (s.polygon == NAV_NONE)
        search_around(&s, whole);
    if (s.polygon == NAV_NONE)
        return false;
    *spot = (nav_spot){{s.nearest.x, spot->position.y, s.nearest.z}, s.polygon};
    return true;
}
