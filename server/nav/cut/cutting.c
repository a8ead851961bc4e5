#include "nav/cut/cutting.h"

#include "nav/cut/floor.h"

// Steps of the inner loops that take about as long as a step of a search.
#define STEPS_PER_WORK 128
#define ROOM_FOR_A_FEW(array) array_reserve(array, 1000 / sizeof *(array)->items)

static void empty_cut(void *block) {
    struct nav_cut *cut = block;
    shared_table_free(&cut->surface.piece_blocks);
    shared_table_free(&cut->polygons);
    shared_table_free(&cut->labels);
    shared_release(cut->sections);
    shared_release(cut->links);
    array_free(&cut->recut);
    array_free(&cut->changes);
    nav_surface_release(cut->surface.uncut);
}

static void share_pieces(struct nav_cut *cut, const nav_surface *from) {
    cut->surface.piece_blocks = shared_table_copy(&from->piece_blocks);
    cut->polygons = shared_table_copy(&from->cut->polygons);
    cut->labels = shared_table_copy(&from->cut->labels);
    cut->sections = shared_retain(from->cut->sections);
}

// The lists that every change fills, which would each grow several times.
static void make_room(nav_cutting *c) {
    ROOM_FOR_A_FEW(&c->touched);
    ROOM_FOR_A_FEW(&c->turnover.fresh);
    ROOM_FOR_A_FEW(&c->turnover.bereaved);
    ROOM_FOR_A_FEW(&c->sides);
    ROOM_FOR_A_FEW(&c->rims);
    ROOM_FOR_A_FEW(&c->faces.edges);
    ROOM_FOR_A_FEW(&c->faces.faces);
    ROOM_FOR_A_FEW(&c->snapper.segments);
    ROOM_FOR_A_FEW(&c->snapper.outlines);
    ROOM_FOR_A_FEW(&c->snapper.pixels);
    ROOM_FOR_A_FEW(&c->snapper.visits);
    ROOM_FOR_A_FEW(&c->snapper.sorting);
}

nav_cutting *nav_cutting_begin(const nav_surface *surface, uint64_t work_limit) {
    struct nav_cut *cut = shared_new(sizeof *cut, empty_cut);
    cut->surface = *surface;
    cut->surface.cut = cut;
    cut->is_first_cut = !surface->cut;
    cut->surface.has_replaced_polygons = true;
    cut->surface.first_piece = nav_surface_retain(surface->uncut)->polygon_count;
    if (surface->cut) {
        share_pieces(cut, surface);
        cut->links = shared_retain(surface->cut->links);
    }
    nav_cutting *c = NEW(nav_cutting, 1);
    make_room(c);
    c->cut = cut;
    c->work_limit = work_limit;
    c->snapper.step_limit =
        work_limit < UINT32_MAX ? (work_limit + 1) * STEPS_PER_WORK : UINT64_MAX;
    c->surface = &cut->surface;
    c->before = nav_surface_retain(surface);
    return c;
}

nav_cutting *nav_cutting_begin_on(const nav_surface *surface, const nav_surface *uncut,
                                  uint64_t work_limit) {
    if (surface->uncut == uncut || !surface->cut)
        return nav_cutting_begin(surface->cut ? surface : uncut, work_limit);
    nav_cutting *c = nav_cutting_begin(uncut, work_limit);
    struct nav_cut *cut = c->cut;
    share_pieces(cut, surface);
    cut->surface.polygon_count = surface->polygon_count;
    cut->surface.section_count = surface->section_count;
    if (cut->sections)
        cut->surface.borders = surface->borders;
    nav_cut_polygons(surface, &cut->recut);
    nav_cut_changes(surface, surface->uncut, &cut->changes);
    return c;
}

static void change_rings(nav_cutting *c, nav_obstacle obstacle, bool adding) {
    rings_clear(&c->rings);
    rings_add_obstacle(&c->rings, obstacle);
    c->work += 4 * c->rings.count +
               floor_find(c->surface->uncut, &obstacle, &c->rings, c->work_limit, &c->touched);
    for (uint32_t i = 0; i < c->touched.count && !cutting_has_failed(c); i++) {
        const nav_polygon *polygon = nav_polygon_at(c->surface, c->touched.items[i]);
        for (uint32_t k = 0; k < c->rings.count; k++)
            if (c->rings.count == 1 || polygons_meet(&c->rings.items[k]->outline, polygon))
                cells_change_ring(c, c->touched.items[i], c->rings.items[k], adding);
    }
}

static void change(nav_cutting *c, nav_obstacle obstacle, bool adding) {
    c->rims.count = c->dropped.count = 0;
    change_rings(c, obstacle, adding);
    for (uint32_t i = 0; i < c->touched.count && !cutting_has_failed(c); i++)
        cells_ask_for_pins(c, c->touched.items[i]);
    if (cutting_has_failed(c))
        return;
    pins_apply(c);
    pieces_clear_dropped(c);
    indices_sort_unique(&c->touched);
    for (uint32_t i = 0; i < c->touched.count && !cutting_has_failed(c); i++)
        cells_cut(c, c->touched.items[i]);
    if (cutting_has_failed(c))
        return;
    for (uint32_t i = 0; i < c->turnover.fresh.count && !cutting_has_failed(c); i++)
        pieces_attach(c, c->turnover.fresh.items[i]);
    if (!cutting_has_failed(c))
        sections_update(c);
}

static bool check_limits(const nav_cutting *c, problem *why) {
    if (c->is_crowded)
        return FAIL(why, "more than %d outlines would pass through one spot; remove some there",
                    NAV_CUT_CROWDING_LIMIT);
    return !cutting_has_failed(c) ||
           FAIL(why,
                "it is too much to cut at once; send fewer obstacles at a time, or smaller ones");
}

bool nav_cutting_add(nav_cutting *c, nav_obstacle obstacle, problem *why) {
    uint32_t before = c->surface->polygon_count;
    change(c, obstacle, true);
    uint32_t after = c->surface->polygon_count;
    if (after > before && after - c->surface->first_piece > NAV_PIECE_LIMIT)
        return FAIL(why, "the ground would be in over %d pieces; remove some obstacles",
                    NAV_PIECE_LIMIT);
    return check_limits(c, why);
}

bool nav_cutting_remove(nav_cutting *c, nav_obstacle obstacle, problem *why) {
    change(c, obstacle, false);
    return check_limits(c, why);
}

uint64_t nav_cutting_work(const nav_cutting *c) {
    return c->work + (c->steps + c->snapper.steps + c->faces.steps) / STEPS_PER_WORK;
}

const nav_surface *nav_cutting_finish(nav_cutting *c) {
    nav_surface *surface = c->surface;
    const nav_surface *result = !c->cut->polygons.root ? surface->uncut
                                : c->cut->recut.count  ? surface
                                                       : c->before;
    if (result == surface) {
        indices_sort_unique(&c->cut->recut);
        landings_update(c);
        surface->edge_count = surface->uncut->edge_count +
                              (surface->polygon_count - surface->first_piece) * FACE_EDGE_LIMIT;
    }
    nav_surface_retain(result);
    nav_cutting_abandon(c);
    return result;
}

void nav_cutting_abandon(nav_cutting *c) {
    shared_release(c->cut);
    nav_surface_release(c->before);
    rings_free(&c->rings);
    array_free(&c->touched);
    array_free(&c->pin_changes);
    array_free(&c->wanted_pins);
    array_free(&c->turnover.fresh);
    array_free(&c->turnover.bereaved);
    array_free(&c->turnover.bystanders);
    array_free(&c->turnover.sections);
    array_free(&c->turnover.borders);
    array_free(&c->sides);
    array_free(&c->rims);
    array_free(&c->dropped);
    snap_free(&c->snapper);
    faces_free(&c->faces);
    free(c);
}
