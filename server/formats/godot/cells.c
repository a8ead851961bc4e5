#include "formats/godot/cells.h"

#include "base/random.h"

// How many of the edges that share two cells are tried against each other.
#define CROWD_LIMIT 32u
#define LEAST_DEPTH 1e-4 // Metres.

typedef struct keyed {
    uint64_t key;
    uint32_t index;
} keyed;

static int compare_keyed(const void *left, const void *right) {
    const keyed *a = left, *b = right;
    return a->key != b->key ? ORDER(a->key, b->key) : ORDER(a->index, b->index);
}

// In floats, as in the engine, so that a corner on a cell's border falls on the same side.
static uint64_t cell_along(double place, double cell_size) {
    return (uint64_t)(int64_t)floorf((float)place / (float)fmin(fmax(cell_size, 1e-4), 1e6));
}

static uint64_t cell_of(const godot_regions *all, const godot_map_settings *map, point3 p) {
    const double units = all->units_per_metre, size = map->cell_size * map->cell_scale;
    uint64_t key = hash_u64(cell_along(p.x * units, size) + 1);
    key = hash_u64(key + cell_along(p.y * units, map->cell_height * map->cell_scale));
    return hash_u64(key + cell_along(p.z * units, size));
}

// The same in whatever order its polygons and their corners come.
static uint64_t fingerprint(const godot_regions *all, const godot_region *region, const mesh *m) {
    uint64_t whole = hash_u64((uint64_t)region->map << 32 | (uint32_t)(region->cost * 1000));
    for (uint32_t i = 0; i < region->polygon_count; i++) {
        uint32_t polygon = region->first_polygon + i;
        uint64_t corners = 0;
        for (uint32_t k = 0; k < m->polygons.items[polygon].corner_count; k++)
            corners += cell_of(all, &region->settings, mesh_corner(m, polygon, k));
        whole += hash_u64(corners);
    }
    return whole;
}

static void restate(const godot_region *region, mesh *out) {
    for (uint32_t i = 0; i < region->polygon_count; i++) {
        out->polygons.items[region->first_polygon + i].areas = region->layers;
        out->polygons.items[region->first_polygon + i].disabled = !region->enabled;
    }
}

void godot_merge_copies(godot_regions *all, mesh *out) {
    godot_region *regions = all->regions.items;
    ARRAY(keyed) order = {0};
    for (uint32_t i = 0; i < all->regions.count; i++)
        if (regions[i].enabled)
            array_push(&order, {fingerprint(all, &regions[i], out), i});
    array_sort(&order, compare_keyed);
    uint32_t copies = 0;
    for (uint32_t first = 0, i = 1; i < order.count; i++) {
        godot_region *kept = &regions[order.items[first].index];
        godot_region *copy = &regions[order.items[i].index];
        if (order.items[i].key != order.items[first].key) {
            first = i;
            continue;
        }
        kept->layers |= copy->layers;
        kept->settings.edge_connections |= copy->settings.edge_connections;
        copy->enabled = false;
        restate(kept, out);
        restate(copy, out);
        copies++;
    }
    if (copies)
        mesh_note(out,
                  "%u tiles or regions repeat others and are counted as disabled; those others "
                  "take their layers",
                  copies);
    array_free(&order);
}

static double turn(point3 a, point3 b, point3 c) {
    return (b.x - a.x) * (c.z - a.z) - (b.z - a.z) * (c.x - a.x);
}

// Whether the polygon has ground on the far side of the edge, as seen from the edge's own polygon.
static bool lies_beyond(const mesh *m, const seam_edge *edge, uint32_t polygon) {
    point3 a = mesh_corner(m, edge->polygon, edge->edge);
    point3 b = mesh_corner(m, edge->polygon, edge->edge + 1);
    double inside = 0,
           least = LEAST_DEPTH * sqrt((b.x - a.x) * (b.x - a.x) + (b.z - a.z) * (b.z - a.z));
    for (uint32_t i = 0; i < m->polygons.items[edge->polygon].corner_count; i++)
        inside += turn(a, mesh_corner(m, edge->polygon, i), mesh_corner(m, edge->polygon, i + 1));
    for (uint32_t i = 0; i < m->polygons.items[polygon].corner_count; i++)
        if (turn(a, b, mesh_corner(m, polygon, i)) * ORDER(inside, 0) < -least)
            return true;
    return false;
}

// Where regions overlap, more than two edges share their cells. Each takes one partner if it can,
// and before all one on a layer of its own, so that each region's ground stays in one piece.
typedef enum join_round {
    SAME_LAYER,
    ANY_LAYER,
    ALREADY_JOINED,
    ROUND_COUNT
} join_round;

static bool may_join(const mesh *m, const seam_edge *a, const seam_edge *b, join_round round) {
    return a->polygon != b->polygon &&
           (round != SAME_LAYER ||
            m->polygons.items[a->polygon].areas & m->polygons.items[b->polygon].areas) &&
           lies_beyond(m, a, b->polygon) && lies_beyond(m, b, a->polygon);
}

static void join_crowd(const seam_edge *edges, const keyed *crowd, uint32_t count, bool *is_joined,
                       mesh *out) {
    for (join_round round = SAME_LAYER; round < ROUND_COUNT; round++)
        for (uint32_t i = 0; i < count; i++)
            for (uint32_t k = 0; k < count && !is_joined[crowd[i].index]; k++) {
                uint32_t a = crowd[i].index, b = crowd[k].index;
                if (is_joined[b] != (round == ALREADY_JOINED) ||
                    !may_join(out, &edges[a], &edges[b], round))
                    continue;
                joins_add(out, &edges[a], &edges[b]);
                is_joined[a] = is_joined[b] = true;
            }
}

uint32_t godot_join_by_cells(const godot_regions *all, seam_edge *edges, uint32_t count,
                             mesh *out) {
    const godot_map_settings *map = &all->regions.items[edges->group].settings;
    keyed *order = NEW(keyed, count);
    bool *is_joined = NEW(bool, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = (keyed){cell_of(all, map, edges[i].from) + cell_of(all, map, edges[i].to), i};
    qsort(order, count, sizeof *order, compare_keyed);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && end - first < CROWD_LIMIT && order[end].key == order[first].key)
            end++;
        join_crowd(edges, order + first, end - first, is_joined, out);
    }
    uint32_t open = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!is_joined[i])
            edges[open++] = edges[i];
    free(is_joined);
    free(order);
    return open;
}
