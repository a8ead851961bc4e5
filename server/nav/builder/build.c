// A surface and a patch of one go through the same stages: draft, fabric, assembly.
#include "nav/builder/assembly.h"

static nav_surface *surface_new(void) {
    nav_surface *surface = NEW(nav_surface, 1);
    surface->storage = NEW(struct nav_storage, 1);
    atomic_init(&surface->storage->references, 1);
    surface->uncut = surface;
    surface->first_piece = NAV_NONE;
    return surface;
}

static bool run_stages(assembly *a, problem *why) {
    const nav_layout *layout = a->layout;
    for (uint32_t part = 0; part < layout->part_count; part++)
        if ((!a->changed_parts || a->changed_parts[part]) &&
            !draft_add_part(&a->draft, layout, part, why))
            return false;
    if (layout->weld > 0 && a->surface->base)
        draft_copy_surroundings(&a->draft, a->surface, a->gone_regions, layout->weld * 1000);
    if ((layout->weld > 0 && !draft_weld(&a->draft, layout, why)) ||
        !fabric_stitch(&a->draft, &a->fabric, why) ||
        !fabric_make_convex(&a->draft, &a->fabric, why))
        return false;
    assemble_polygons(a);
    assemble_regions(a);
    struct nav_storage *storage = a->surface->storage;
    nearby_build(&storage->nearby, storage->polygons.items, storage->grid.first_polygon,
                 storage->grid.polygon_count);
    return assemble_links(a, why);
}

static const nav_surface *complete(assembly *a, problem *why) {
    bool built = run_stages(a, why);
    draft_free(&a->draft);
    array_free(&a->fabric);
    free(a->first_pieces);
    free(a->gone_regions);
    a->surface->section_count = a->surface->regions.count;
    if (!built)
        nav_surface_release(a->surface);
    return built ? a->surface : NULL;
}

const nav_surface *nav_surface_build(const nav_layout *layout, problem *why) {
    if (layout->part_count > NAV_PART_LIMIT || layout->door_count > NAV_DOOR_LIMIT) {
        problem_set(why, "a map may have at most %d parts and %d doors; split it", NAV_PART_LIMIT,
                    NAV_DOOR_LIMIT);
        return NULL;
    }
    assembly a = {.surface = surface_new(), .layout = layout};
    a.surface->storage->placements = NEW(transform, layout->part_count);
    for (uint32_t part = 0; part < layout->part_count; part++)
        a.surface->storage->placements[part] = layout->parts[part].placement;
    return complete(&a, why);
}

static void inherit_regions(assembly *a) {
    nav_surface *surface = a->surface;
    const nav_surface *base = surface->base;
    a->gone_regions = NEW(bool, base->regions.count);
    for (uint32_t i = 0; i < base->regions.count; i++) {
        nav_region region = base->regions.items[i];
        a->gone_regions[i] = a->changed_parts[region.part] ||
                             a->changed_parts[base->storage->region_partners.items[i]];
        region.disabled |= a->gone_regions[i];
        array_push(&surface->regions, region);
    }
    for (uint32_t i = 0; i < base->borders.count; i++) {
        nav_border border = base->borders.items[i];
        if (!a->gone_regions[border.sections[0]] && !a->gone_regions[border.sections[1]])
            array_push(&surface->borders, border);
    }
    for (uint32_t i = 0; i < base->doors.count; i++) {
        const nav_door *old = &base->doors.items[i];
        nav_door door = {.link = old->link};
        for (uint32_t k = 0; k < old->regions.count; k++)
            array_push(&door.regions, old->regions.items[k]);
        array_push(&surface->doors, door);
    }
}

const nav_surface *nav_surface_patch(const nav_surface *base, const nav_layout *layout,
                                     const bool *changed, problem *why) {
    assembly a = {.surface = surface_new(), .layout = layout, .changed_parts = changed};
    a.surface->base = nav_surface_retain(base);
    a.surface->base_polygons = base->base_polygons;
    a.surface->base_polygon_count = a.surface->polygon_count = base->polygon_count;
    a.surface->edge_count = base->edge_count;
    a.surface->min = base->min;
    a.surface->max = base->max;
    inherit_regions(&a);
    return complete(&a, why);
}
