#include "nav/nearby.h"

#define FANOUT 8u
// Rounding may put ground this far outside the polygon that it was cut from.
#define ROUNDING_MM 3

static uint64_t spread_bits(uint32_t value) {
    uint64_t bits = value;
    bits = (bits | bits << 8) & 0x00ff00ff;
    bits = (bits | bits << 4) & 0x0f0f0f0f;
    bits = (bits | bits << 2) & 0x33333333;
    return (bits | bits << 1) & 0x55555555;
}

static nearby_box box_of(const nav_polygon *polygon) {
    return (nearby_box){polygon->min, polygon->max, (uint64_t)1 << polygon->region % 64};
}

static nearby_box joined(nearby_box a, nearby_box b) {
    return (nearby_box){
        {SMALLER(a.min.x, b.min.x), SMALLER(a.min.y, b.min.y), SMALLER(a.min.z, b.min.z)},
        {LARGER(a.max.x, b.max.x), LARGER(a.max.y, b.max.y), LARGER(a.max.z, b.max.z)},
        a.regions | b.regions};
}

// Along a Z-order curve through their lowest corners.
static void order_polygons(nearby_tree *tree, const nav_polygon *polygons, uint32_t first) {
    nearby_box all = box_of(polygons);
    for (uint32_t i = 1; i < tree->polygon_count; i++)
        all = joined(all, box_of(&polygons[i]));
    int32_t step = (LARGER(all.max.x - all.min.x, all.max.z - all.min.z) >> 16) + 1;
    key_array keys = {0};
    for (uint32_t i = 0; i < tree->polygon_count; i++) {
        uint64_t place = spread_bits((uint32_t)((polygons[i].min.x - all.min.x) / step)) |
                         spread_bits((uint32_t)((polygons[i].min.z - all.min.z) / step)) << 1;
        array_push(&keys, place << 32 | (first + i));
    }
    keys_sort(&keys);
    tree->polygons = NEW(uint32_t, tree->polygon_count);
    for (uint32_t i = 0; i < keys.count; i++)
        tree->polygons[i] = (uint32_t)keys.items[i];
    array_free(&keys);
}

// How many polygons or boxes the boxes of a level hold between them.
static uint32_t count_under(const nearby_tree *tree, uint32_t level) {
    return level ? tree->first_box[level] - tree->first_box[level - 1] : tree->polygon_count;
}

void nearby_build(nearby_tree *tree, const nav_polygon *polygons, uint32_t first, uint32_t count) {
    *tree = (nearby_tree){.polygon_count = count};
    if (!count)
        return;
    order_polygons(tree, polygons, first);
    do {
        count = (count + FANOUT - 1) / FANOUT;
        tree->first_box[tree->level_count + 1] = tree->first_box[tree->level_count] + count;
        tree->level_count++;
    } while (count > 1);
    tree->boxes = NEW(nearby_box, tree->first_box[tree->level_count]);
    for (uint32_t level = 0; level < tree->level_count; level++)
        for (uint32_t i = 0; i < count_under(tree, level); i++) {
            nearby_box child = level ? tree->boxes[tree->first_box[level - 1] + i]
                                     : box_of(&polygons[tree->polygons[i] - first]);
            nearby_box *parent = &tree->boxes[tree->first_box[level] + i / FANOUT];
            *parent = i % FANOUT ? joined(*parent, child) : child;
        }
}

void nearby_free(nearby_tree *tree) {
    free(tree->polygons);
    free(tree->boxes);
}

size_t nearby_bytes(const nearby_tree *tree) {
    return tree->polygon_count * sizeof *tree->polygons +
           tree->first_box[tree->level_count] * sizeof *tree->boxes;
}

// Infinite if nothing in the box is wanted.
static double distance_to(const nearby_box *box, const nearby_search *s) {
    double x = gap_to_range(s->point.x, box->min.x - ROUNDING_MM, box->max.x + ROUNDING_MM);
    double y = gap_to_range(s->point.y, box->min.y, box->max.y);
    double z = gap_to_range(s->point.z, box->min.z - ROUNDING_MM, box->max.z + ROUNDING_MM);
    return !(box->regions & s->regions) || y > s->height || x * x + z * z > s->radius * s->radius
               ? INFINITY
               : sqrt(x * x + y * y + z * z);
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than NEARBY_LEVEL_LIMIT.
static void visit_box(const nearby_tree *tree, const nearby_search *s, uint32_t level,
                      uint32_t box) {
    uint32_t first = box * FANOUT, count = SMALLER(FANOUT, count_under(tree, level) - first);
    double distances[FANOUT] = {0};
    for (uint32_t i = 0; i < count; i++)
        if (level)
            distances[i] = distance_to(&tree->boxes[tree->first_box[level - 1] + first + i], s);
        else
            s->visit(s->context, tree->polygons[first + i]);
    while (level) {
        uint32_t nearest = 0;
        for (uint32_t i = 1; i < count; i++)
            nearest = distances[i] < distances[nearest] ? i : nearest;
        if (distances[nearest] >= *s->distance)
            return;
        distances[nearest] = INFINITY;
        visit_box(tree, s, level - 1, first + nearest);
    }
}

void nearby_visit(const nearby_tree *tree, const nearby_search *search) {
    if (tree->level_count)
        visit_box(tree, search, tree->level_count - 1, 0);
}
