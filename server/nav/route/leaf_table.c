// Measures a leaf by joining the points that see each other over ground of one cost. That is exact
// but where the cost changes: there, ways cross only at a few points of each edge.

#include "base/sets.h"
#include "nav/route/cell_table.h"

// Points along a change of cost are this share of the leaf's side apart.
#define COST_POINT_SPACING 0.125f

// A point of the square, on or in one polygon.
typedef struct leaf_point {
    nav_xz at;
    uint32_t number;
    uint32_t next; // In the same polygon.
} leaf_point;

typedef struct leaf_edge {
    nav_xz from;
    uint32_t vertex;
    uint32_t beyond; // The leaf's polygon that a straight way may go on into, or NAV_NONE.
    uint32_t twin;
} leaf_edge;

typedef struct leaf_polygon {
    uint32_t number;
    uint32_t first_edge, edge_count; // They are listed twice over. None if it is barred.
    uint32_t first_point;            // Besides its corners.
    float cost;
} leaf_polygon;

typedef struct leaf_cone {
    uint32_t polygon, entry; // The edge that it comes in by.
    nav_xz right, left;
} leaf_cone;

typedef struct leaf_link {
    uint32_t ends[2];
    uint32_t number; // The tree's.
} leaf_link;

typedef struct survey {
    const cell_tree *tree;
    const route_cell *cell;
    const cell_plan *plan;
    ground_prices prices;
    cost_square *square;
    leaf_polygon *polygons;
    ARRAY(leaf_edge) edges;
    ARRAY(leaf_point) points;
    ARRAY(leaf_link) links;
    ARRAY(leaf_cone) cones;
    uint32_t *vertex_sets; // Those that an open door joins.
    uint32_t *posts;       // Each one's point.
    uint32_t point_count;
    bool may_bend[LEAF_POINT_LIMIT]; // Or is a post.
} survey;

// NULL if it is barred, or another leaf's.
static leaf_polygon *find_polygon(const survey *s, uint32_t number) {
    if (number == NAV_NONE || s->tree->leaves[number] != s->tree->leaves[s->polygons->number])
        return NULL;
    leaf_polygon *polygon = s->polygons;
    while (polygon->number != number)
        polygon++;
    return polygon->cost < 0 ? NULL : polygon;
}

static uint32_t new_point(survey *s) {
    s->may_bend[s->point_count] = true;
    return s->point_count++;
}

static uint32_t put_point(survey *s, leaf_polygon *polygon, nav_xz at, uint32_t number) {
    if (polygon) {
        array_push(&s->points, (leaf_point){at, number, polygon->first_point});
        polygon->first_point = s->points.count - 1;
    }
    return number;
}

static uint32_t add_spot(survey *s, nav_spot spot) {
    return put_point(s, find_polygon(s, spot.polygon), nav_xz_of(spot.position), new_point(s));
}

static void add_edges(survey *s, leaf_polygon *own) {
    const nav_polygon *shape = nav_polygon_at(s->tree->surface, own->number);
    const uint16_t *vertices = s->tree->vertices;
    own->first_edge = s->edges.count;
    own->edge_count = shape->edge_count;
    for (uint32_t i = 0; i < shape->edge_count; i++) {
        const nav_edge *edge = &shape->edges[i];
        leaf_polygon *far = find_polygon(s, edge->neighbour);
        bool is_alike = far && far->cost == own->cost;
        array_push(&s->edges,
                   (leaf_edge){edge->from, vertices[shape->first_edge + i],
                               is_alike ? (uint32_t)(far - s->polygons) : NAV_NONE, edge->twin});
        if (!far)
            continue;
        sets_unite(
            s->vertex_sets, vertices[shape->first_edge + next_vertex(shape, i)],
            vertices[nav_polygon_at(s->tree->surface, far->number)->first_edge + edge->twin]);
        if (far->cost <= own->cost)
            continue;
        xz_segment border = xz_segment_of_edge(edge);
        uint32_t count = points_within(border, COST_POINT_SPACING * s->cell->side);
        for (uint32_t k = 0; k < count && s->point_count < LEAF_POINT_LIMIT; k++) {
            nav_xz at = point_within(border, k, count);
            put_point(s, far, at, put_point(s, own, at, new_point(s)));
        }
    }
    for (uint32_t i = 0; i < own->edge_count; i++)
        array_push(&s->edges, s->edges.items[own->first_edge + i]);
}

static void add_posts_and_links(survey *s) {
    for (uint32_t i = 0; i < s->plan->posts.count; i++) {
        const cell_post *post = &s->plan->posts.items[i];
        if (post->vertex != NO_VERTEX && find_polygon(s, post->spot.polygon))
            s->posts[i] = post->vertex;
        else
            s->posts[i] = add_spot(s, post->spot);
        if (post->link != NAV_NONE) {
            array_push(&s->links, (leaf_link){{s->posts[i], new_point(s)}, post->link});
            s->posts[i] = array_last(&s->links)->ends[1];
        }
    }
    for (uint32_t i = 0; i < s->plan->links.count; i++) {
        const nav_spot *ends = s->tree->links.items[s->plan->links.items[i]].ends;
        uint32_t start = add_spot(s, ends[0]);
        array_push(&s->links, (leaf_link){{start, add_spot(s, ends[1])}, s->plan->links.items[i]});
    }
}

// A way bends at a vertex only where a wall or a change of cost ends a fan of several polygons.
static void find_bends(survey *s) {
    for (uint32_t i = 0; i < s->edges.count; i++)
        s->edges.items[i].vertex = sets_find(s->vertex_sets, s->edges.items[i].vertex);
    uint8_t corners[LEAF_POINT_LIMIT] = {0};
    bool is_bounded[LEAF_POINT_LIMIT] = {false};
    for (const leaf_polygon *p = s->polygons; p < s->polygons + s->plan->polygon_count; p++)
        for (uint32_t i = 0; i < p->edge_count; i++) {
            const leaf_edge *edge = &s->edges.items[p->first_edge + i];
            corners[edge->vertex]++;
            is_bounded[edge->vertex] |= edge->beyond == NAV_NONE;
        }
    for (uint32_t i = 0; i < s->cell->inner_count; i++)
        s->may_bend[i] = is_bounded[i] && corners[i] > 1;
    for (uint32_t i = 0; i < s->plan->posts.count; i++)
        if (s->posts[i] < s->cell->inner_count) {
            s->posts[i] = sets_find(s->vertex_sets, s->posts[i]);
            s->may_bend[s->posts[i]] = true;
        }
}

// A point as the eye of a cone has it.
typedef struct sighting {
    nav_xz step;
    int64_t past_right, short_of_left; // Neither is negative within the cone.
} sighting;

static inline sighting sight(leaf_cone cone, nav_xz eye, nav_xz point) {
    nav_xz step = xz_step(eye, point);
    return (sighting){step, xz_cross(cone.right, step), xz_cross(step, cone.left)};
}

static inline void join_if_seen(float *cost, sighting point, float price) {
    // Which are seen cannot be foreseen, so this has no branch.
    static const float barriers[] = {0, INFINITY};
    float length = price * sqrtf((float)xz_dot(point.step, point.step));
    *cost = SMALLER(*cost, length + barriers[(point.past_right | point.short_of_left) < 0]);
}

static void look_from(survey *s, uint32_t first_polygon, nav_xz eye, uint32_t point) {
    float *row = square_row(s->square, point), price = s->polygons[first_polygon].cost;
    leaf_cone cone = {.polygon = first_polygon};
    for (uint32_t has_entry = 0, count = 0;; has_entry = 1, cone = s->cones.items[--count]) {
        const leaf_polygon *polygon = &s->polygons[cone.polygon];
        for (uint32_t i = polygon->first_point; i != NAV_NONE; i = s->points.items[i].next)
            join_if_seen(&row[s->points.items[i].number], sight(cone, eye, s->points.items[i].at),
                         price);
        leaf_cone *cones = array_reserve(&s->cones, count + polygon->edge_count);
        const leaf_edge *edge = &s->edges.items[polygon->first_edge + cone.entry + has_entry];
        const leaf_edge *last = edge + polygon->edge_count - has_entry;
        for (sighting start = sight(cone, eye, edge->from), end; edge < last; edge++, start = end) {
            end = sight(cone, eye, edge[1].from);
            join_if_seen(&row[edge[1].vertex], end, price);
            cones[count] = (leaf_cone){edge->beyond, edge->twin,
                                       xz_choose(start.past_right < 0, cone.right, start.step),
                                       xz_choose(end.short_of_left < 0, cone.left, end.step)};
            // Nor can the edges that it leaves by.
            count += (uint32_t)((edge->beyond != NAV_NONE) & (xz_cross(start.step, end.step) > 0) &
                                (end.past_right >= has_entry) & (start.short_of_left >= has_entry));
        }
        if (!count)
            return;
    }
}

static void join_ground(survey *s) {
    for (uint32_t i = 0; i < s->plan->polygon_count; i++) {
        const leaf_polygon *polygon = &s->polygons[i];
        for (uint32_t k = 0; k < polygon->edge_count; k++) {
            const leaf_edge *edge = &s->edges.items[polygon->first_edge + k];
            if (s->may_bend[edge->vertex] || s->cell->is_directed)
                look_from(s, i, edge->from, edge->vertex);
        }
        for (uint32_t k = polygon->first_point; k != NAV_NONE; k = s->points.items[k].next)
            look_from(s, i, s->points.items[k].at, s->points.items[k].number);
    }
}

static void join_links(survey *s) {
    for (uint32_t i = 0; i < s->links.count; i++) {
        const leaf_link *own = &s->links.items[i];
        const cell_link *link = &s->tree->links.items[own->number];
        float price = s->prices.links[own->number];
        float cost =
            price * (float)vec3_distance_xz(link->ends[0].position, link->ends[1].position);
        // Too low a cost only slows a search, where too high a one would hide the link from it.
        for (int end = 0; end < 2; end++)
            cost -= link->slack *
                    s->prices.open_regions[nav_polygon_at(s->tree->surface, link->ends[end].polygon)
                                               ->region];
        cost = LARGER(cost, 0);
        int ways = price < 0 ? 0 : 1 + s->tree->surface->links.items[link->number].bidirectional;
        for (int way = 0; way < ways; way++) {
            float *known = &square_row(s->square, own->ends[!way])[own->ends[way]];
            *known = SMALLER(*known, cost);
        }
    }
}

static void close_square(survey *s) {
    uint32_t points[LEAF_POINT_LIMIT], count = 0;
    for (uint32_t i = 0; i < s->point_count; i++)
        if (s->may_bend[i])
            points[count++] = i;
    uint32_t pivot_count = count;
    for (uint32_t i = 0; i < s->point_count && s->cell->is_directed; i++)
        if (!s->may_bend[i])
            points[count++] = i;
    square_close(s->square, points, count, points, pivot_count);
}

// The costs to a post from some points, or from it to them. Returns the row's end.
static packed_cost *write_row(const survey *s, uint32_t post, const uint32_t *points,
                              uint32_t count, bool is_opposite, packed_cost *out) {
    float row[LEAF_POINT_LIMIT];
    for (uint32_t i = 0; i < count; i++)
        row[i] = is_opposite ? square_row(s->square, points[i])[s->posts[post]]
                             : square_row(s->square, s->posts[post])[points[i]];
    for (uint32_t i = count; i < padded(count); i++)
        row[i] = INFINITY;
    costs_pack(row, padded(count), out);
    return out + padded(count);
}

void leaf_table_measure(const cell_tree *tree, uint32_t leaf, ground_prices prices,
                        cost_square *square, packed_cost *out) {
    const route_cell *cell = &tree->cells.items[leaf];
    const cell_plan *plan = &tree->plans.items[leaf];
    survey s = {tree, cell, plan, prices, square, .point_count = cell->inner_count};
    s.polygons = NEW(leaf_polygon, plan->polygon_count);
    s.vertex_sets = sets_new(cell->inner_count);
    s.posts = NEW(uint32_t, cell->outer_count);
    for (uint32_t i = 0; i < plan->polygon_count; i++) {
        uint32_t number = tree->polygons.items[plan->first_polygon + i];
        s.polygons[i] =
            (leaf_polygon){number, .first_point = NAV_NONE,
                           .cost = prices.regions[nav_polygon_at(tree->surface, number)->region]};
    }
    add_posts_and_links(&s);
    for (uint32_t i = 0; i < plan->polygon_count; i++)
        if (s.polygons[i].cost >= 0)
            add_edges(&s, &s.polygons[i]);
    find_bends(&s);
    square_reset(square, s.point_count);
    join_ground(&s);
    join_links(&s);
    close_square(&s);
    for (uint32_t i = 0; i < cell->inner_count; i++)
        s.vertex_sets[i] = sets_find(s.vertex_sets, i);
    for (uint32_t post = 0; post < cell->outer_count; post++)
        out = write_row(&s, post, s.posts, cell->is_directed ? cell->outer_count : post + 1, false,
                        out);
    for (int is_opposite = 0; is_opposite <= cell->is_directed; is_opposite++)
        for (uint32_t post = 0; post < cell->outer_count; post++)
            out = write_row(&s, post, s.vertex_sets, cell->inner_count, is_opposite, out);
    free(s.polygons);
    free(s.vertex_sets);
    free(s.posts);
    array_free(&s.edges);
    array_free(&s.points);
    array_free(&s.links);
    array_free(&s.cones);
}
