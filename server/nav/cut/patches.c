// When a cut can be kept while a part moves under it.
#include <string.h>

#include "nav/cut/storage.h"

static bool have_same_regions(const nav_surface *a, const nav_surface *b) {
    if (a->regions.count != b->regions.count || a->borders.count != b->borders.count ||
        (a->borders.count &&
         memcmp(a->borders.items, b->borders.items, a->borders.count * sizeof(nav_border)) != 0))
        return false;
    for (uint32_t i = 0; i < a->regions.count; i++)
        if (a->regions.items[i].disabled != b->regions.items[i].disabled)
            return false;
    for (uint32_t i = a->base_polygon_count; i < a->polygon_count; i++)
        if (nav_polygon_at(a, i)->region != nav_polygon_at(b, i)->region)
            return false;
    return true;
}

bool nav_patches_are_alike(const nav_surface *a, const nav_surface *b) {
    return a->base && a->base == b->base && !a->replaced_polygons.count &&
           !b->replaced_polygons.count && a->polygon_count == b->polygon_count &&
           a->edge_count == b->edge_count && have_same_regions(a, b);
}

typedef struct patch_search {
    uint32_t first_added;
    bool found;
} patch_search;

static void note_if_added(void *context, uint32_t polygon) {
    patch_search *search = context;
    search->found |= polygon >= search->first_added;
}

nav_box nav_shape_cut_box(const nav_shape *shape, uint32_t margin) {
    // Its curves are cut from outside, and its corners rounded outwards.
    double reach = (nav_shape_reach(shape) + margin) * 1.2 + 2 * CUT_ROUNDING;
    return nav_box_around(nav_xz_of(shape->centre), nav_xz_of(shape->centre), reach);
}

bool nav_shape_may_meet_patch(const nav_surface *patch, const nav_shape *shape, uint32_t margin) {
    patch_search search = {patch->base_polygon_count, false};
    nav_visit(patch, nav_shape_cut_box(shape, margin), note_if_added, &search);
    return search.found;
}
