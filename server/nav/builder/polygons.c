#include "nav/builder/assembly.h"
#include "nav/sieve.h"

// Gives each half-edge its polygon and its place in it. Polygons follow the draft's order.
static nav_side *number_faces(assembly *a, uint32_t first, index_array *faces) {
    const fabric *f = &a->fabric;
    nav_side *sides = NEW(nav_side, f->count);
    bool *is_seen = NEW(bool, f->count);
    uint32_t draft_count = a->draft.polygons.count;
    uint32_t *ends = a->first_pieces = NEW(uint32_t, draft_count + 1);
    index_array found = {0};
    for (uint32_t i = 0; i < f->count; i++) {
        if (is_seen[i] || !fabric_is_face(&f->items[i]))
            continue;
        for (uint32_t edge = i; !is_seen[edge]; edge = f->items[edge].next)
            is_seen[edge] = true;
        array_push(&found, i);
        ends[f->items[i].owner]++;
    }
    ends[0] += first;
    for (uint32_t i = 1; i <= draft_count; i++)
        ends[i] += ends[i - 1];
    array_reserve(faces, found.count);
    faces->count = found.count;
    while (found.count) {
        uint32_t start = found.items[--found.count], edge = start, place = 0;
        uint32_t polygon = --ends[f->items[start].owner];
        faces->items[polygon - first] = start;
        do
            sides[edge] = (nav_side){polygon, place++};
        while ((edge = f->items[edge].next) != start);
    }
    array_free(&found);
    free(is_seen);
    return sides;
}

static void list_replaced(assembly *a) {
    struct nav_storage *storage = a->surface->storage;
    for (uint32_t i = 0; i < a->draft.polygons.count; i++) {
        const draft_polygon *copy = &a->draft.polygons.items[i];
        if (copy->original == NAV_NONE || !copy->corner_count)
            continue;
        array_push(&a->surface->replaced_polygons, copy->original);
        a->surface->has_replaced_polygons = true;
        array_push(&storage->first_redirects, storage->redirects.count);
        for (uint32_t edge = 0; edge < copy->corner_count; edge++)
            array_push(&storage->redirects, (nav_side){NAV_NONE, 0});
    }
}

// An edge takes over from one of a replaced polygon, and keeps that one's neighbour.
static nav_side take_over(nav_surface *surface, const half_edge *outside, nav_side own) {
    struct nav_storage *storage = surface->storage;
    const index_array *replaced = &surface->replaced_polygons;
    uint32_t first =
        storage->first_redirects.items[indices_find(replaced, outside->next) - replaced->items];
    storage->redirects.items[first + outside->previous] = own;
    const nav_edge *old = &nav_polygon_at(surface, outside->next)->edges[outside->previous];
    return (nav_side){old->neighbour, old->twin};
}

static void add_edges(assembly *a, const nav_side *sides, uint32_t start) {
    const half_edge *edges = a->fabric.items;
    struct nav_storage *storage = a->surface->storage;
    uint32_t first = storage->edges.count, edge = start;
    do {
        uint32_t twin = edges[edge].twin;
        nav_side far = twin == NAV_NONE ? (nav_side){NAV_NONE, 0}
                       : fabric_is_face(&edges[twin])
                           ? sides[twin]
                           : take_over(a->surface, &edges[twin], sides[edge]);
        array_push(&storage->edges, (nav_edge){edges[edge].from, far.polygon, far.edge});
    } while ((edge = edges[edge].next) != start);
    array_push(&storage->edges, storage->edges.items[first]);
}

static void widen(vec3 *min, vec3 *max, vec3 point) {
    *min = (vec3){SMALLER(min->x, point.x), SMALLER(min->y, point.y), SMALLER(min->z, point.z)};
    *max = (vec3){LARGER(max->x, point.x), LARGER(max->y, point.y), LARGER(max->z, point.z)};
}

static void give_heights_and_bounds(assembly *a, nav_polygon *polygon, const draft_polygon *from,
                                    nav_sieve sieve) {
    if (from->original == NAV_NONE) {
        polygon->triangles = a->surface->storage->triangles.items + from->first_triangle;
        polygon->sieve = sieve;
        polygon->triangle_count = from->triangle_count;
    } else {
        polygon->triangles = nav_polygon_at(a->surface, from->original)->triangles;
        polygon->sieve = nav_polygon_at(a->surface, from->original)->sieve;
        polygon->triangle_count = nav_polygon_at(a->surface, from->original)->triangle_count;
    }
    nav_xz corner = polygon->edges[0].from;
    polygon->min = polygon->max = (vec3){corner.x, polygon->triangles[0].corners[0].y, corner.z};
    for (uint32_t i = 0; i < 3 * polygon->triangle_count; i++)
        widen(&polygon->min, &polygon->max,
              (vec3){corner.x, polygon->triangles[i / 3].corners[i % 3].y, corner.z});
    for (uint32_t i = 0; i < polygon->edge_count; i++)
        widen(&polygon->min, &polygon->max,
              (vec3){polygon->edges[i].from.x, polygon->min.y, polygon->edges[i].from.z});
}

// One for each polygon of the draft that has triangles of its own. The caller frees the list.
static nav_sieve *make_sieves(assembly *a) {
    struct nav_storage *storage = a->surface->storage;
    const draft_polygon *drafts = a->draft.polygons.items;
    size_t size = SIEVE_WORD_BITS / 8;
    for (uint32_t i = 0; i < a->draft.polygons.count; i++)
        size += drafts[i].original == NAV_NONE ? sieve_bytes(drafts[i].triangle_count) : 0;
    uint8_t *rows = NEW(uint8_t, size);
    storage->sieve_rows = (byte_array){rows, (uint32_t)size, (uint32_t)size};
    nav_sieve *sieves = NEW(nav_sieve, a->draft.polygons.count);
    for (uint32_t i = 0; i < a->draft.polygons.count; i++) {
        if (drafts[i].original != NAV_NONE)
            continue;
        sieves[i] = sieve_make(storage->triangles.items + drafts[i].first_triangle,
                               drafts[i].triangle_count, rows);
        rows += sieve_bytes(drafts[i].triangle_count);
    }
    return sieves;
}

void assemble_polygons(assembly *a) {
    nav_surface *surface = a->surface;
    struct nav_storage *storage = surface->storage;
    uint32_t first = surface->polygon_count;
    index_array faces = {0};
    nav_side *sides = number_faces(a, first, &faces);
    list_replaced(a);
    storage->triangles.count = a->draft.triangles.count;
    storage->triangles.items =
        memory_copy(a->draft.triangles.items, a->draft.triangles.count, sizeof(nav_triangle));
    nav_sieve *sieves = make_sieves(a);
    for (uint32_t i = 0; i < faces.count; i++) {
        uint32_t before = storage->edges.count;
        add_edges(a, sides, faces.items[i]);
        uint32_t count = storage->edges.count - before - 1;
        array_push(&storage->polygons,
                   (nav_polygon){.edge_count = count, .first_edge = surface->edge_count});
        surface->edge_count += count;
    }
    const nav_edge *edges = storage->edges.items;
    for (uint32_t i = 0; i < faces.count; i++) {
        nav_polygon *polygon = &storage->polygons.items[i];
        const draft_polygon *from = &a->draft.polygons.items[a->fabric.items[faces.items[i]].owner];
        polygon->edges = edges;
        edges += polygon->edge_count + 1;
        polygon->source = from->source;
        give_heights_and_bounds(a, polygon, from, sieves[from - a->draft.polygons.items]);
        if (first + i == 0)
            surface->min = surface->max = polygon->min;
        widen(&surface->min, &surface->max, polygon->min);
        widen(&surface->min, &surface->max, polygon->max);
    }
    free(sieves);
    surface->polygon_count += faces.count;
    if (surface->base)
        surface->added_polygons = storage->polygons.items;
    else {
        surface->base_polygons = storage->polygons.items;
        surface->base_polygon_count = faces.count;
    }
    nav_grid_build(&storage->grid, storage->polygons.items, first, faces.count);
    array_free(&faces);
    free(sides);
}
