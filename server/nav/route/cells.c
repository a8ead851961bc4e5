#include "nav/route/cells.h"

#include "base/sets.h"
#include "nav/route/cell_table.h"
#include "nav/route/dissect.h"
#include "nav/route/posts.h"

#define FEWEST_POLYGONS 128
#define NARROW_LINK_MM 500
// 128 MB of tables, and the additions that filling them takes: some seconds' worth.
#define COST_COUNT_LIMIT (64u << 20)
#define MEASURING_LIMIT 1e11
// Tables with more than both, as on open ground in small polygons, are made with fewer posts.
#define AMPLE_COSTS 2000000u
#define AMPLE_COSTS_PER_POLYGON 100u

// Of the ends and middles of the open landings at one end of a link: the one that is nearest to a
// point, or with a `sign` of -1 the farthest.
static nav_spot landing_spot(const nav_view *view, const nav_link *link, int end, nav_xz point,
                             double sign) {
    nav_spot best = {0};
    double least = INFINITY;
    for (uint32_t i = 0; i < link->landing_count[end]; i++) {
        const nav_landing *landing = &view->surface->landings.items[link->first_landing[end] + i];
        xz_segment gate = xz_segment_of_landing(landing);
        nav_xz places[] = {gate.ends[0], gate.ends[1], point_within(gate, 0, 1)};
        for (size_t k = 0; k < COUNT_OF(places) && nav_is_open(view, landing->spots->polygon); k++)
            if (sign * xz_distance(places[k], point) < least) {
                least = sign * xz_distance(places[k], point);
                best = (nav_spot){{places[k].x, 0, places[k].z}, landing->spots->polygon};
            }
    }
    return best;
}

// A wide link is crossed in its middle, and from either side of one end to either of the other.
static void list_crossings(cell_tree *tree, const nav_view *view, uint32_t number) {
    const nav_link *link = &view->surface->links.items[number];
    nav_spot middles[2], sides[2][2];
    double width = 0;
    for (int end = 0; end < 2; end++) {
        middles[end] = landing_spot(view, link, end, nav_xz_of(link->ends[end]), 1);
        sides[end][0] = landing_spot(view, link, end, nav_xz_of(middles[end].position), -1);
        sides[end][1] = landing_spot(view, link, end, nav_xz_of(sides[end][0].position), -1);
        width = greater(width, vec3_distance_xz(sides[end][0].position, sides[end][1].position));
    }
    array_push(&tree->links, (cell_link){{middles[0], middles[1]}, number, (float)width / 2});
    for (int i = 0; i < 4 && width > NARROW_LINK_MM; i++)
        array_push(&tree->links,
                   (cell_link){{sides[0][i / 2], sides[1][i % 2]}, number, (float)width / 2});
}

// Returns its area.
static double note_leaf(cell_tree *tree, uint32_t leaf) {
    cell_plan *plan = &tree->plans.items[leaf];
    double area = 0;
    for (uint32_t i = 0; i < plan->polygon_count; i++) {
        uint32_t number = tree->polygons.items[plan->first_polygon + i];
        const nav_polygon *polygon = nav_polygon_at(tree->surface, number);
        index_array *leaves = &tree->regions[polygon->region].leaves;
        tree->leaves[number] = leaf;
        tree->regions[polygon->region].polygon_count++;
        if (!leaves->count || *array_last(leaves) != leaf)
            array_push(leaves, leaf);
        for (const nav_edge *e = polygon->edges + 2; e < polygon->edges + polygon->edge_count; e++)
            area += (double)nav_turn(polygon->edges->from, e[-1].from, e->from) / 2;
    }
    tree->cells.items[leaf].side = (float)sqrt(area) + 1;
    return area;
}

// Unites the corners of a leaf that meet, unless a door or a part's leaving could come between.
static uint32_t *join_corners(const cell_tree *tree, const nav_view *view) {
    const nav_surface *surface = tree->surface;
    bool *is_door = NEW(bool, surface->regions.count);
    for (uint32_t i = 0; i < surface->doors.count; i++)
        for (uint32_t k = 0; k < surface->doors.items[i].regions.count; k++)
            is_door[surface->doors.items[i].regions.items[k]] = true;
    uint32_t *sets = sets_new(surface->edge_count);
    for (uint32_t i = 0; i < surface->polygon_count; i++) {
        const nav_polygon *polygon = nav_polygon_at(surface, i);
        for (uint32_t k = 0; k < polygon->edge_count; k++) {
            nav_side far = nav_cross(view, &polygon->edges[k]);
            if (far.polygon == NAV_NONE || tree->leaves[far.polygon] != tree->leaves[i])
                continue;
            const nav_polygon *beyond = nav_polygon_at(surface, far.polygon);
            if (polygon->region == beyond->region ||
                (!is_door[polygon->region] && !is_door[beyond->region] &&
                 nav_region_of(surface, i)->part == nav_region_of(surface, far.polygon)->part))
                sets_unite(sets, polygon->first_edge + next_vertex(polygon, k),
                           beyond->first_edge + far.edge);
        }
    }
    free(is_door);
    return sets;
}

static bool number_vertices(cell_tree *tree, const nav_view *view) {
    uint32_t *sets = join_corners(tree, view);
    bool fits = true;
    memset(tree->vertices, 0xff, tree->surface->edge_count * sizeof *tree->vertices);
    for (uint32_t i = 0; i < tree->polygons.count; i++) {
        const nav_polygon *polygon = nav_polygon_at(tree->surface, tree->polygons.items[i]);
        route_cell *leaf = &tree->cells.items[tree->leaves[tree->polygons.items[i]]];
        for (uint32_t k = 0; k < polygon->edge_count && fits; k++) {
            uint16_t *vertex = &tree->vertices[sets_find(sets, polygon->first_edge + k)];
            if (*vertex == NO_VERTEX)
                *vertex = leaf->inner_count++;
            tree->vertices[polygon->first_edge + k] = *vertex;
            fits = leaf->inner_count <= LEAF_POINT_LIMIT;
        }
    }
    free(sets);
    return fits;
}

// `outers` has each cell's outer posts, in rising order. Those that both children have are inner.
static bool join_children(cell_tree *tree, uint32_t number, index_array *outers) {
    route_cell *cell = &tree->cells.items[number];
    const index_array *children = &outers[cell->first_child];
    index_array inner = {0};
    for (int child = 0; child < 2; child++)
        for (uint32_t i = 0; i < children[child].count; i++) {
            uint32_t post = children[child].items[i];
            index_array *list = indices_find(&children[!child], post) ? &inner : &outers[number];
            array_push(list, post);
        }
    indices_sort_unique(&inner);
    indices_sort_unique(&outers[number]);
    for (uint32_t child = 0; child < 2; child++) {
        tree->cells.items[cell->first_child + child].first_slot = tree->slots.count;
        for (uint32_t i = 0; i < children[child].count; i++) {
            const uint32_t *outer = indices_find(&outers[number], children[child].items[i]);
            ptrdiff_t slot = outer ? outer - outers[number].items
                                   : indices_find(&inner, children[child].items[i]) - inner.items +
                                         padded(outers[number].count);
            array_push(&tree->slots, (uint16_t)slot);
        }
    }
    bool fits = outers[number].count + inner.count <= CELL_POINT_LIMIT;
    cell->inner_count = (uint16_t)inner.count;
    array_free(&inner);
    return fits;
}

static bool lay_out_tables(cell_tree *tree) {
    index_array *outers = NEW(index_array, tree->cells.count);
    double measuring = 0, reading = 0;
    bool fits = true;
    for (uint32_t i = tree->cells.count; i-- && fits;) {
        route_cell *cell = &tree->cells.items[i];
        const cell_plan *plan = &tree->plans.items[i];
        for (uint32_t k = 0; k < plan->posts.count; k++)
            array_push(&outers[i], plan->posts.items[k].number);
        fits = cell->first_child
                   ? join_children(tree, i, outers)
                   : cell->inner_count + 2 * (plan->posts.count + plan->links.count) <=
                         LEAF_POINT_LIMIT;
        cell->outer_count = (uint16_t)outers[i].count;
        for (uint32_t post = 0; post < cell->outer_count; post++)
            cell->across_size += cell_table_across_row(cell, post);
        if (i)
            tree->cells.items[cell->parent].is_directed |= cell->is_directed;
        cell->first_cost = tree->cost_count;
        tree->point_count += cell_point_count(cell);
        tree->cost_count += cell_table_size(cell);
        reading += (double)plan->polygon_count * cell->inner_count * cell_point_count(cell);
        measuring += (double)cell->inner_count * cell_point_count(cell) * cell_point_count(cell);
        fits &= tree->cost_count <= COST_COUNT_LIMIT && measuring <= MEASURING_LIMIT;
    }
    for (uint32_t i = 0; i < tree->cells.count; i++)
        array_free(&outers[i]);
    free(outers);
    for (int i = 0; i < COST_BATCH; i++)
        array_push(&tree->slots, 0);
    tree->reading_per_route = (uint32_t)(reading / COST_BATCH / LARGER(tree->polygons.count, 1));
    return fits;
}

static cell_tree *build(const nav_view *view, bool thins_posts) {
    const nav_surface *surface = view->surface;
    cell_tree *tree = NEW(cell_tree, 1);
    tree->surface = surface;
    tree->leaves = NEW(uint32_t, surface->polygon_count);
    tree->vertices = NEW(uint16_t, surface->edge_count);
    tree->regions = NEW(cell_region, surface->regions.count);
    memset(tree->leaves, 0xff, surface->polygon_count * sizeof *tree->leaves);
    for (uint32_t i = 0; i < surface->links.count; i++)
        if (nav_link_is_open(view, i))
            list_crossings(tree, view, i);
    cells_dissect(tree, view);
    double area = 0;
    for (uint32_t i = 0; i < tree->cells.count; i++)
        if (!tree->cells.items[i].first_child)
            area += note_leaf(tree, i);
    tree->polygon_side = (float)sqrt(area / LARGER(tree->polygons.count, 1)) + 1;
    if (number_vertices(tree, view) && cells_place_posts(tree, view, thins_posts) &&
        lay_out_tables(tree))
        return tree;
    cell_tree_free(tree);
    return NULL;
}

cell_tree *cell_tree_build(const nav_view *view) {
    uint32_t polygon_count = view->surface->polygon_count;
    if (polygon_count < FEWEST_POLYGONS)
        return NULL;
    cell_tree *tree = build(view, false);
    if (tree && tree->cost_count <= LARGER(AMPLE_COSTS, AMPLE_COSTS_PER_POLYGON * polygon_count))
        return tree;
    cell_tree_free(tree);
    return build(view, true);
}

void cell_tree_free(cell_tree *tree) {
    if (!tree)
        return;
    for (uint32_t i = 0; i < tree->plans.count; i++) {
        array_free(&tree->plans.items[i].posts);
        array_free(&tree->plans.items[i].links);
    }
    for (uint32_t i = 0; i < tree->surface->regions.count; i++)
        array_free(&tree->regions[i].leaves);
    array_free(&tree->cells);
    array_free(&tree->plans);
    array_free(&tree->polygons);
    array_free(&tree->links);
    array_free(&tree->slots);
    free(tree->leaves);
    free(tree->vertices);
    free(tree->regions);
    free(tree);
}

size_t cell_tree_bytes(const cell_tree *tree) {
    const nav_surface *surface = tree->surface;
    size_t bytes = tree->cells.capacity * (sizeof(route_cell) + sizeof(cell_plan)) +
                   tree->links.capacity * (sizeof(cell_link) + sizeof(uint32_t)) +
                   ((size_t)tree->polygons.capacity + surface->polygon_count) * sizeof(uint32_t) +
                   ((size_t)tree->slots.capacity + surface->edge_count) * sizeof(uint16_t);
    for (uint32_t i = 0; i < tree->plans.count; i++)
        bytes += tree->plans.items[i].posts.capacity * sizeof(cell_post);
    for (uint32_t i = 0; i < surface->regions.count; i++)
        bytes += sizeof(cell_region) + tree->regions[i].leaves.capacity * sizeof(uint32_t);
    return bytes;
}
