#include "nav/surface.h"

#include "base/sets.h"
#include "nav/storage.h"

const nav_polygon nav_no_polygon;

const nav_surface *nav_surface_retain(const nav_surface *surface) {
    if (surface->cut)
        shared_retain(surface->cut);
    else
        atomic_fetch_add(&surface->storage->references, 1);
    return surface;
}

static void destroy(nav_surface *surface) {
    struct nav_storage *storage = surface->storage;
    array_free(&storage->polygons);
    array_free(&storage->edges);
    array_free(&storage->triangles);
    array_free(&storage->sieve_rows);
    nav_grid_free(&storage->grid);
    nearby_free(&storage->nearby);
    array_free(&storage->region_partners);
    free(storage->placements);
    array_free(&storage->first_redirects);
    array_free(&storage->redirects);
    free(storage);
    for (uint32_t i = 0; i < surface->doors.count; i++)
        array_free(&surface->doors.items[i].regions);
    array_free(&surface->doors);
    array_free(&surface->regions);
    array_free(&surface->borders);
    array_free(&surface->links);
    array_free(&surface->landings);
    array_free(&surface->changed_links);
    array_free(&surface->replaced_polygons);
    array_free(&surface->landings_by_polygon);
    free(surface);
}

void nav_surface_release(const nav_surface *surface) {
    if (surface && surface->cut) {
        shared_release(surface->cut);
        return;
    }
    while (surface && atomic_fetch_sub(&surface->storage->references, 1) == 1) {
        const nav_surface *base = surface->base;
        destroy((nav_surface *)surface);
        surface = base;
    }
}

#define BYTES_OF(array) ((size_t)(array).count * sizeof *(array).items)

size_t nav_surface_bytes(const nav_surface *surface) {
    const struct nav_storage *storage = surface->storage;
    return sizeof *surface + BYTES_OF(storage->polygons) + BYTES_OF(storage->edges) +
           BYTES_OF(storage->triangles) + BYTES_OF(storage->sieve_rows) +
           nav_grid_bytes(&storage->grid) + nearby_bytes(&storage->nearby) +
           BYTES_OF(surface->regions) + BYTES_OF(surface->borders) + BYTES_OF(surface->links) +
           BYTES_OF(surface->landings) + BYTES_OF(surface->landings_by_polygon);
}

const uint32_t *nav_landings_on(const nav_surface *surface, uint32_t polygon, uint32_t *count) {
    const uint32_t *sorted = surface->landings_by_polygon.items;
    *count = 0;
    if (!nav_may_have_landing(surface, polygon))
        return sorted;
    uint32_t total = surface->landings_by_polygon.count, low = 0, high = total;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (surface->landings.items[sorted[middle]].spots[0].polygon < polygon)
            low = middle + 1;
        else
            high = middle;
    }
    while (high < total && surface->landings.items[sorted[high]].spots[0].polygon == polygon)
        high++;
    *count = high - low;
    return sorted + low;
}

void nav_index_landings(nav_surface *surface) {
    key_array keys = {0};
    for (uint32_t i = 0; i < surface->landings.count; i++) {
        const nav_landing *landing = &surface->landings.items[i];
        uint64_t polygon = landing->spots[0].polygon;
        if (!nav_link_is_attached(&surface->links.items[landing->link]))
            continue;
        array_push(&keys, polygon << 32 | i);
        surface->landing_filter[polygon / 64 % 64] |= (uint64_t)1 << polygon % 64;
    }
    keys_sort(&keys);
    for (uint32_t i = 0; i < keys.count; i++)
        array_push(&surface->landings_by_polygon, (uint32_t)keys.items[i]);
    array_free(&keys);
}

uint32_t nav_label_islands(const nav_surface *surface, uint32_t *labels) {
    uint32_t *sets = sets_new(surface->regions.count), count = 0;
    for (uint32_t i = 0; i < surface->borders.count; i++)
        sets_unite(sets, surface->borders.items[i].sections[0],
                   surface->borders.items[i].sections[1]);
    // Whatever its file joins is one island, even where only a hinge could do it.
    for (uint32_t i = 0; i < surface->links.count; i++) {
        const nav_link *link = &surface->links.items[i];
        if (link->origin != NAV_LINK_HINGE || !nav_link_is_attached(link))
            continue;
        const nav_landing *landings = surface->landings.items;
        sets_unite(
            sets,
            nav_polygon_at(surface, landings[link->first_landing[0]].spots[0].polygon)->region,
            nav_polygon_at(surface, landings[link->first_landing[1]].spots[0].polygon)->region);
    }
    for (uint32_t region = 0; region < surface->regions.count; region++) {
        uint32_t first = sets_find(sets, region);
        labels[region] = first == region ? count++ : labels[first];
    }
    free(sets);
    return count;
}
