#include "formats/godot/regions.h"

#include "formats/godot/cells.h"

// Two regions' copies of a corner differ by the rounding of their transforms.
#define SAME_CORNER 0.002

static bool add_shape(const godot_regions *all, godot_region region, const mesh *shape,
                      const transform *world, mesh *out, problem *why) {
    uint32_t first_vertex = out->vertices.count;
    for (uint32_t i = 0; i < shape->vertices.count; i++)
        if (!mesh_add_vertex(
                out, godot_to_metres(all, transform_apply(world, shape->vertices.items[i])), why))
            return false;
    for (uint32_t i = 0; i < shape->polygons.count; i++) {
        const mesh_polygon *p = &shape->polygons.items[i];
        for (uint32_t k = 0; k < p->corner_count; k++)
            array_push(&out->corners, first_vertex + shape->corners.items[p->first_corner + k]);
        if (!mesh_add_polygon(out, p->corner_count, region.layers, why))
            return false;
        array_last(&out->polygons)->disabled = !region.enabled;
        array_last(&out->polygons)->cost = region.cost;
    }
    return true;
}

bool godot_regions_add(godot_regions *all, godot_region region, const mesh *shape,
                       const transform *world, mesh *out, problem *why) {
    region.first_polygon = out->polygons.count;
    region.polygon_count = shape->polygons.count;
    if (!add_shape(all, region, shape, world, out, why))
        return false;
    seam_edge_array edges = {0};
    for (uint32_t polygon = region.first_polygon; polygon < out->polygons.count; polygon++)
        joins_list_edges(out, polygon, all->regions.count, &edges);
    array_push(&all->regions, region);
    bool ok = joins_add_exact(out, &edges, why);
    for (uint32_t i = 0; i < edges.count; i++)
        array_push(&all->open_edges, edges.items[i]);
    array_free(&edges);
    return ok;
}

static bool same_corner(point3 a, point3 b) {
    return fabs(a.x - b.x) <= SAME_CORNER && fabs(a.y - b.y) <= SAME_CORNER &&
           fabs(a.z - b.z) <= SAME_CORNER;
}

static bool same_edge(const seam_edge *a, const seam_edge *b) {
    return (same_corner(a->from, b->from) && same_corner(a->to, b->to)) ||
           (same_corner(a->from, b->to) && same_corner(a->to, b->from));
}

// Edges with the same ends join whatever the settings. Only those left open join by the margin.
static bool join_by_margin(const godot_regions *all, const seam_edge *edges, uint32_t count,
                           mesh *out, problem *why) {
    const godot_region *regions = all->regions.items;
    if (count == 0 || edges[0].group == edges[count - 1].group)
        return true;
    seam_array seams = {0};
    bool *closed = NEW(bool, count);
    double margin = regions[edges->group].settings.edge_margin / all->units_per_metre;
    bool ok = seams_find(edges, count, fmax(margin, SAME_CORNER), &seams);
    for (uint32_t i = 0; ok && i < seams.count; i++) {
        const uint32_t *pair = seams.items[i].edges;
        if (same_edge(&edges[pair[0]], &edges[pair[1]]))
            closed[pair[0]] = closed[pair[1]] = true;
    }
    for (uint32_t i = 0; ok && i < seams.count; i++) {
        const uint32_t *pair = seams.items[i].edges;
        const seam_edge *a = &edges[pair[0]], *b = &edges[pair[1]];
        if (same_edge(a, b) ||
            (!closed[pair[0]] && !closed[pair[1]] && regions[a->group].settings.edge_connections &&
             regions[b->group].settings.edge_connections))
            joins_add(out, a, b);
    }
    free(closed);
    array_free(&seams);
    return ok || FAIL(why, "too many regions lie within the edge connection margin of each other; "
                           "remove the duplicates, or lower the margin");
}

static int compare_by_map(const void *left, const void *right, void *context) {
    const godot_region *regions = context;
    const seam_edge *a = left, *b = right;
    if (regions[a->group].map != regions[b->group].map)
        return ORDER(regions[a->group].map, regions[b->group].map);
    return a->polygon != b->polygon ? ORDER(a->polygon, b->polygon) : ORDER(a->edge, b->edge);
}

bool godot_regions_join(godot_regions *all, mesh *out, problem *why) {
    godot_region *regions = all->regions.items;
    seam_edge *edges = all->open_edges.items;
    if (out->is_in_pixels)
        godot_merge_copies(all, out);
    uint32_t count = 0;
    for (uint32_t i = 0; i < all->open_edges.count; i++)
        if (regions[edges[i].group].enabled)
            edges[count++] = edges[i];
    if (count)
        qsort_r(edges, count, sizeof *edges, compare_by_map, regions);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && regions[edges[end].group].map == regions[edges[first].group].map)
            end++;
        uint32_t open = godot_join_by_cells(all, edges + first, end - first, out);
        if (!join_by_margin(all, edges + first, open, out, why))
            return false;
    }
    return true;
}

void godot_regions_free(godot_regions *all) {
    array_free(&all->regions);
    array_free(&all->open_edges);
}
