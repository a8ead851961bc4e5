#include "formats/joins.h"

#define SHARING_LIMIT 16
// Exports keep about seven digits, so the copies of one vertex can differ by this much.
#define COINCIDENT 0.002
#define LINE_WIDTH 1e-5
#define HEAPED "too many polygons lie on top of each other; remove the duplicates"

static int compare_points(point3 a, point3 b) {
    return a.x != b.x ? ORDER(a.x, b.x) : a.z != b.z ? ORDER(a.z, b.z) : ORDER(a.y, b.y);
}

void joins_list_edges(const mesh *m, uint32_t polygon, uint32_t group, seam_edge_array *edges) {
    for (uint32_t i = 0; i < m->polygons.items[polygon].corner_count; i++) {
        point3 a = mesh_corner(m, polygon, i), b = mesh_corner(m, polygon, i + 1);
        int order = compare_points(a, b);
        if (order)
            array_push(edges, (seam_edge){order < 0 ? a : b, order < 0 ? b : a, group, polygon, i});
    }
}

static int compare_ends(const seam_edge *a, const seam_edge *b) {
    int order = compare_points(a->from, b->from);
    return order ? order : compare_points(a->to, b->to);
}

static int compare_edges(const void *left, const void *right) {
    const seam_edge *a = left, *b = right;
    int order = compare_ends(a, b);
    if (order)
        return order;
    return a->polygon != b->polygon ? ORDER(a->polygon, b->polygon) : ORDER(a->edge, b->edge);
}

void joins_add(mesh *out, const seam_edge *a, const seam_edge *b) {
    if (a->polygon != b->polygon)
        array_push(&out->joins, (mesh_join){{a->polygon, b->polygon}, {a->edge, b->edge}});
}

bool joins_add_exact(mesh *out, seam_edge_array *edges, problem *why) {
    array_sort(edges, compare_edges);
    seam_edge *all = edges->items;
    uint32_t open = 0;
    for (uint32_t first = 0, end = 0; first < edges->count; first = end) {
        for (end = first + 1; end < edges->count && !compare_ends(&all[first], &all[end]); end++) {
            if (end - first == SHARING_LIMIT || out->joins.count > MESH_ITEM_LIMIT)
                return FAIL(why, "at (%g, %g, %g), " HEAPED, all[end].from.x, all[end].from.y,
                            all[end].from.z);
            for (uint32_t other = first; other < end; other++)
                joins_add(out, &all[other], &all[end]);
        }
        if (end == first + 1)
            all[open++] = all[first];
    }
    edges->count = open;
    return true;
}

static bool add_near(mesh *out, const seam_edge_array *edges, problem *why) {
    if (edges->count == 0)
        return true;
    seam_array seams = {0};
    bool ok = seams_find(edges->items, edges->count, COINCIDENT, &seams);
    for (uint32_t i = 0; ok && i < seams.count; i++)
        joins_add(out, &edges->items[seams.items[i].edges[0]],
                  &edges->items[seams.items[i].edges[1]]);
    array_free(&seams);
    return ok || FAIL(why, HEAPED);
}

static bool is_a_line(const mesh *m, uint32_t polygon) {
    point3 origin = mesh_corner(m, polygon, 0), a = {0}, normal = {0};
    double reach_squared = 0;
    for (uint32_t i = 1; i < m->polygons.items[polygon].corner_count; i++) {
        point3 p = mesh_corner(m, polygon, i), b = {p.x - origin.x, p.y - origin.y, p.z - origin.z};
        normal.x += a.y * b.z - a.z * b.y;
        normal.y += a.z * b.x - a.x * b.z;
        normal.z += a.x * b.y - a.y * b.x;
        reach_squared = fmax(reach_squared, b.x * b.x + b.y * b.y + b.z * b.z);
        a = b;
    }
    return normal.x * normal.x + normal.y * normal.y + normal.z * normal.z <=
           reach_squared * LINE_WIDTH * LINE_WIDTH;
}

bool joins_add_coincident(mesh *out, problem *why) {
    seam_edge_array edges = {0};
    // A face no wider than a line is passed over, so that those on either side join each other.
    for (uint32_t polygon = 0; polygon < out->polygons.count; polygon++)
        if (!is_a_line(out, polygon))
            joins_list_edges(out, polygon, polygon, &edges);
    bool ok = joins_add_exact(out, &edges, why) && add_near(out, &edges, why);
    array_free(&edges);
    return ok;
}
