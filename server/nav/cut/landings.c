// Moves the ends of links onto the pieces under them. An end that obstacles cover has no landing.
#include <string.h>

#include "nav/cut/cutting.h"

// A wide end keeps a piece only if this much of it is there.
#define LEAST_STRETCH 2

static void empty_links(void *block) {
    cut_links *links = block;
    free(links->links);
    free(links->landings);
    free(links->landings_by_polygon);
    array_free(&links->strays);
}

typedef struct wide_landing {
    nav_surface *surface;
    const nav_landing *whole;
} wide_landing;

static void land_on_piece(void *context, uint32_t piece) {
    wide_landing *wide = context;
    const nav_polygon *shape = nav_polygon_at(wide->surface, piece);
    nav_landing landing = *wide->whole;
    nav_point a = nav_point_of(nav_xz_of(landing.spots[0].position));
    nav_point b = nav_point_of(nav_xz_of(landing.spots[1].position));
    double fractions[2];
    // It may run along a wall that rounding has moved.
    if (!nav_polygon_clip(shape, a, b, 0.75, fractions) ||
        (fractions[1] - fractions[0]) * nav_point_distance(a, b) < LEAST_STRETCH)
        return;
    for (int i = 0; i < 2; i++)
        landing.spots[i] =
            nav_spot_at(wide->surface, piece,
                        nav_polygon_nearest(shape, nav_point_between(a, b, fractions[i])));
    array_push(&wide->surface->landings, landing);
}

// False if its own polygon has no ground for it.
static bool land_again(nav_surface *surface, nav_landing landing) {
    uint32_t whole = landing.spots[0].polygon, count = surface->landings.count;
    nav_xz a = nav_xz_of(landing.spots[0].position), b = nav_xz_of(landing.spots[1].position);
    if (!nav_is_cut(surface, whole))
        array_push(&surface->landings, landing);
    else if (!nav_xz_equal(a, b))
        cut_visit_pieces(surface, whole, box_grown(box_of_segment(a, b), 1), land_on_piece,
                         &(wide_landing){surface, &landing});
    if (surface->landings.count > count)
        return true;
    if (nav_carry_spot(surface->uncut, surface, &landing.spots[0])) {
        landing.spots[1] = landing.spots[0];
        array_push(&surface->landings, landing);
    }
    return cut_piece_holding(surface, whole, a) != NAV_NONE;
}

static bool is_beside_recut(nav_cutting *c, uint32_t whole) {
    const index_array *recut = &c->cut->recut;
    nav_box box = box_grown(box_of_polygon(nav_polygon_at(c->surface, whole)), CUT_ROUNDING);
    c->work += recut->count / 64;
    for (uint32_t i = 0; i < recut->count; i++)
        if (nav_box_meets(box, nav_polygon_at(c->surface, recut->items[i])))
            return true;
    return false;
}

// Lists the uncut polygons whose landings may have moved, and the strays that stay as they are.
static void find_unsettled(nav_cutting *c, index_array *unsettled, index_array *strays) {
    for (uint32_t i = 0, count = 0; i < c->cut->recut.count; i++) {
        nav_landings_on(c->surface->uncut, c->cut->recut.items[i], &count);
        if (count)
            array_push(unsettled, c->cut->recut.items[i]);
    }
    for (uint32_t i = 0; c->cut->links && i < c->cut->links->strays.count; i++) {
        uint32_t stray = c->cut->links->strays.items[i];
        index_array *list = is_beside_recut(c, stray) ? unsettled : strays;
        array_push(list, stray);
    }
    indices_sort_unique(unsettled);
}

static void land_end(nav_cutting *c, uint32_t link, uint32_t end, const index_array *unsettled,
                     index_array *strays) {
    nav_surface *surface = c->surface;
    const nav_link *uncut = &surface->uncut->links.items[link],
                   *old = &c->before->links.items[link];
    const nav_landing *planned = surface->uncut->landings.items + uncut->first_landing[end];
    bool is_unsettled = false;
    for (uint32_t i = 0; i < uncut->landing_count[end]; i++)
        is_unsettled |= indices_find(unsettled, planned[i].spots[0].polygon) != NULL;
    for (uint32_t i = 0; is_unsettled && i < uncut->landing_count[end]; i++)
        if (!land_again(surface, planned[i]))
            array_push(strays, planned[i].spots[0].polygon);
    for (uint32_t i = 0; !is_unsettled && i < old->landing_count[end]; i++)
        array_push(&surface->landings, c->before->landings.items[old->first_landing[end] + i]);
}

// Takes over `strays`.
static void keep_links(nav_cutting *c, index_array strays) {
    nav_surface *surface = c->surface;
    surface->landings_by_polygon = (index_array){0};
    memset(surface->landing_filter, 0, sizeof surface->landing_filter);
    nav_index_landings(surface);
    shared_release(c->cut->links);
    cut_links *own = c->cut->links = shared_new(sizeof *own, empty_links);
    own->links = surface->links.items;
    own->landings = surface->landings.items;
    own->landings_by_polygon = surface->landings_by_polygon.items;
    own->strays = strays;
    indices_sort_unique(&own->strays);
}

void landings_update(nav_cutting *c) {
    index_array unsettled = {0}, strays = {0};
    find_unsettled(c, &unsettled, &strays);
    if (!unsettled.count) {
        array_free(&strays);
        return;
    }
    nav_surface *surface = c->surface;
    surface->links.items =
        memory_copy(surface->links.items, surface->links.count, sizeof(nav_link));
    memset(&surface->landings, 0, sizeof surface->landings);
    array_reserve(&surface->landings, c->before->landings.count + 8);
    for (uint32_t i = 0; i < 2 * surface->links.count; i++) {
        uint32_t link = i / 2, end = i % 2, first = surface->landings.count;
        if (nav_link_is_attached(&surface->uncut->links.items[link]))
            land_end(c, link, end, &unsettled, &strays);
        surface->links.items[link].first_landing[end] = first;
        surface->links.items[link].landing_count[end] = surface->landings.count - first;
    }
    keep_links(c, strays);
    array_free(&unsettled);
    c->work += surface->links.count / 2;
}
