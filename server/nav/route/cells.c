#include "nav/route/cells.h"

#include "base/sets.h"
#include "nav/route/cell_table.h"
#include "nav/route/dissect.h"

#define FEWEST_POLYGONS 128
#define NARROW_LINK_MM 500
// 128 MB of tables, and the additions that filling them takes: some seconds' worth.
#define COST_COUNT_LIMIT (64u << 20)
#define MEASURING_LIMIT 1e11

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

typedef struct post_maker {
    cell_tree *tree;
    ARRAY(struct { cell_post sides[2]; }) posts;
    bool fits;
} post_maker;

static void add_post(post_maker *m, cell_post near, cell_post far) {
    const uint32_t *leaves = m->tree->leaves;
    cell_plan *plans[] = {&m->tree->plans.items[leaves[near.spot.polygon]],
                          &m->tree->plans.items[leaves[far.spot.polygon]]};
    // Two edges in a row have one post between them.
    for (uint32_t i = 0; near.vertex != NO_VERTEX && i < plans[0]->posts.count; i++) {
        const cell_post *own = &plans[0]->posts.items[i];
        const cell_post *sides = m->posts.items[own->number].sides;
        const cell_post *other = &sides[sides[0].spot.polygon == own->spot.polygon];
        if (own->vertex == near.vertex && other->vertex == far.vertex &&
            leaves[other->spot.polygon] == leaves[far.spot.polygon])
            return;
    }
    m->fits &= LARGER(plans[0]->posts.count, plans[1]->posts.count) < LEAF_POINT_LIMIT;
    if (!m->fits)
        return;
    near.number = far.number = m->posts.count;
    array_push(&m->posts, {{near, far}});
    array_push(&plans[0]->posts, near);
    array_push(&plans[1]->posts, far);
}

static cell_post post_at(uint32_t polygon, nav_xz at, uint16_t vertex) {
    return (cell_post){{{at.x, 0, at.z}, polygon}, .link = NAV_NONE, .vertex = vertex};
}

static void add_edge_posts(post_maker *m, nav_side near, nav_side far) {
    const cell_tree *tree = m->tree;
    const nav_polygon *own = nav_polygon_at(tree->surface, near.polygon);
    const nav_polygon *other = nav_polygon_at(tree->surface, far.polygon);
    xz_segment edge = xz_segment_of_edge(&own->edges[near.edge]);
    for (int end = 0; end < 2; end++) {
        uint32_t here = own->first_edge + (end ? next_vertex(own, near.edge) : near.edge);
        uint32_t there = other->first_edge + (end ? far.edge : next_vertex(other, far.edge));
        add_post(m, post_at(near.polygon, edge.ends[end], tree->vertices[here]),
                 post_at(far.polygon, edge.ends[end], tree->vertices[there]));
    }
    uint32_t count = points_within(
        edge, POST_SPACING * SMALLER(tree->cells.items[tree->leaves[near.polygon]].side,
                                     tree->cells.items[tree->leaves[far.polygon]].side));
    for (uint32_t i = 0; i < count; i++) {
        nav_xz at = point_within(edge, i, count);
        add_post(m, post_at(near.polygon, at, NO_VERTEX), post_at(far.polygon, at, NO_VERTEX));
    }
}

static void add_link(post_maker *m, uint32_t number) {
    cell_tree *tree = m->tree;
    const cell_link *link = &tree->links.items[number];
    uint32_t leaf = tree->leaves[link->ends[0].polygon];
    tree->cells.items[leaf].is_directed |= !tree->surface->links.items[link->number].bidirectional;
    if (leaf == tree->leaves[link->ends[1].polygon])
        array_push(&tree->plans.items[leaf].links, number);
    else
        add_post(m, (cell_post){link->ends[0], .link = number, .vertex = NO_VERTEX},
                 (cell_post){link->ends[1], .link = NAV_NONE, .vertex = NO_VERTEX});
}

static bool place_posts(cell_tree *tree, const nav_view *view) {
    post_maker m = {tree, .fits = true};
    array_reserve(&m.posts, tree->cells.count);
    for (uint32_t i = 0; i < tree->polygons.count && m.fits; i++) {
        uint32_t number = tree->polygons.items[i];
        const nav_polygon *polygon = nav_polygon_at(tree->surface, number);
        for (uint32_t k = 0; k < polygon->edge_count; k++) {
            nav_side far = nav_cross(view, &polygon->edges[k]);
            if (far.polygon < number && tree->leaves[far.polygon] != tree->leaves[number])
                add_edge_posts(&m, (nav_side){number, k}, far);
        }
    }
    for (uint32_t i = 0; i < tree->links.count && m.fits; i++)
        add_link(&m, i);
    array_free(&m.posts);
    for (cell_plan *plan = tree->plans.items; plan < tree->plans.items + tree->plans.count; plan++)
        if (plan->posts.count) {
            plan->posts.capacity = plan->posts.count;
            plan->posts.items =
                memory_resize(plan->posts.items, plan->posts.count, sizeof(cell_post));
        }
    return m.fits;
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
        cell->first_cost = tree->cost_count;
        tree->cost_count += cell_table_size(cell);
        reading += (double)plan->polygon_count * cell->inner_count * cell_point_count(cell);
        measuring += (double)cell->inner_count * cell_point_count(cell) * cell_point_count(cell);
        fits &= tree->cost_count <= COST_COUNT_LIMIT && measuring <= MEASURING_LIMIT;
    }
    for (uint32_t i = 0; i < tree->cells.count; i++)
        array_free(&outers[i]);
    free(outers);
    tree->reading_per_route = (uint32_t)(reading / COST_BATCH / LARGER(tree->polygons.count, 1));
    return fits;
}

cell_tree *cell_tree_build(const nav_view *view) {
    const nav_surface *surface = view->surface;
    if (surface->polygon_count < FEWEST_POLYGONS)
        return NULL;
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
    if (number_vertices(tree, view) && place_posts(tree, view) && lay_out_tables(tree))
        return tree;
    cell_tree_free(tree);
    return NULL;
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
