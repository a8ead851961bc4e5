#include "nav/route/cost_field.h"

#include "nav/fetch.h"
#include "nav/route/heap.h"
#include "nav/route/processor.h"

// Of a table, so many are asked for early. The processor follows a longer run by itself.
#define FETCHED_COSTS 2048
#define UNKNOWN (2 * NO_WAY)
// What opening a cell, or unfolding across an edge, counts as.
#define BATCHES_PER_CELL 24
#define BATCHES_PER_UNFOLDING 4

// The cost from points to a goal that is `first` and `last` from the ends of an edge, and beyond
// it. The points are `along` the edge and `off` it. All are costs, not lengths.
static inline lanes unfold(lanes first, lanes last, float width, lanes along, lanes off) {
    lanes back = width - along, off_squared = off * off;
    lanes round = lanes_min(first + lanes_sqrt(along * along + off_squared),
                            last + lanes_sqrt(back * back + off_squared));
    lanes goal_along = ((first - last) * (first + last) + width * width) * (0.5f / width);
    lanes goal_off =
        lanes_sqrt(lanes_max((first - goal_along) * (first + goal_along), lanes_of(0)));
    lanes run = along - goal_along, rise = goal_off + off;
    lanes crossing = along * goal_off + goal_along * off;
    lanes straight = lanes_sqrt(run * run + rise * rise);
    lane_ints crosses = (crossing >= 0) & (crossing <= width * rise) & (goal_off + off > 0) &
                        (lanes_max(goal_along, -goal_along) <= first * 1.002f);
    return lanes_choose(crosses, lanes_min(straight, round), round);
}

// The same where the ground beyond costs only `share` of that before, and the way bends.
static inline lanes refract(lanes first, lanes last, float width, float share, lanes along,
                            lanes off) {
    lanes slope = (last - first) * (1 / width);
    lanes crossing =
        along - off * slope / lanes_sqrt(lanes_max(1 - slope * slope, lanes_of(1e-6f)));
    crossing = lanes_min(lanes_max(crossing, lanes_of(0)), lanes_of(width));
    lanes part = crossing * (1 / width), run = along - crossing;
    lanes squared = first * first + part * (last - first) * (last + first) -
                    share * share * crossing * (width - crossing);
    return lanes_sqrt(lanes_max(squared, lanes_of(0))) + lanes_sqrt(run * run + off * off);
}

// An edge, as seen from some points.
typedef struct edge_view {
    float width;
    float far_share, least_share; // The price beyond, and the least of all, over the price before.
    lanes along, off;
    uint32_t vertices[2];
} edge_view;

static inline edge_view view_edge(const cost_field *field, const nav_polygon *polygon,
                                  uint32_t number, nav_xz origin, lanes x, lanes z) {
    const nav_edge *edge = &polygon->edges[number];
    const uint16_t *vertices = field->tree->vertices + polygon->first_edge;
    nav_xz span = xz_step(edge[0].from, edge[1].from), out = xz_step(edge->from, origin);
    float price = field->guide->base->prices[polygon->region];
    float width = sqrtf((float)xz_dot(span, span)), scale = price / width;
    x = (x + (float)out.x) * scale;
    z = (z + (float)out.z) * scale;
    float far_price =
        price > 1 && edge->neighbour != NAV_NONE
            ? field->guide->base
                  ->prices[nav_polygon_at(field->tree->surface, edge->neighbour)->region]
            : price;
    return (edge_view){width * price,
                       far_price < 0 ? 1 : far_price / price,
                       1 / price,
                       x * (float)span.x + z * (float)span.z,
                       lanes_max(z * (float)span.x - x * (float)span.z, lanes_of(0)),
                       {vertices[number], vertices[next_vertex(polygon, number)]}};
}

static inline lanes cost_to_start(const edge_view *edge) {
    return lanes_sqrt(edge->along * edge->along + edge->off * edge->off);
}

static inline lanes cost_over(const edge_view *edge, lanes first, lanes last) {
    if (edge->far_share < 1) {
        // A way may run along the cheaper side, which a leaf's table lacks if that is another's.
        float run = edge->far_share * edge->width;
        return refract(lanes_min(first, last + run), lanes_min(last, first + run), edge->width,
                       edge->far_share, edge->along, edge->off);
    }
    lanes unfolded = unfold(first, last, edge->width, edge->along, edge->off);
    if (edge->least_share >= 1)
        return unfolded;
    // Cheaper ground may lie just beyond a sliver.
    return lanes_min(unfolded,
                     refract(first, last, edge->width, edge->least_share, edge->along, edge->off));
}

HOT_LOOP lanes cost_field_at(cost_field *field, uint32_t polygon, nav_xz origin, lanes x, lanes z) {
    uint32_t leaf = field->tree->leaves[polygon];
    const float *costs = cost_field_in_leaf(field, leaf);
    bool has_other_exit =
        cost_field_has_goal(field, leaf) || polygon_has_landing(field->tree->surface, polygon);
    const nav_polygon *shape = nav_polygon_at(field->tree->surface, polygon);
    lanes least = lanes_of(UNKNOWN);
    for (uint32_t i = 0; i < shape->edge_count; i++) {
        if (shape->edges[i].neighbour == NAV_NONE && !has_other_exit)
            continue;
        edge_view edge = view_edge(field, shape, i, origin, x, z);
        least = lanes_min(least, cost_over(&edge, lanes_of(costs[edge.vertices[0]]),
                                           lanes_of(costs[edge.vertices[1]])));
    }
    field->read += BATCHES_PER_UNFOLDING * shape->edge_count;
    return least;
}

lanes cost_field_at_least(cost_field *field, uint32_t polygon, nav_xz origin, lanes x, lanes z) {
    const float *costs = cost_field_in_leaf(field, field->tree->leaves[polygon]);
    const nav_polygon *shape = nav_polygon_at(field->tree->surface, polygon);
    lanes most = lanes_of(0);
    for (uint32_t i = 0; i < shape->edge_count; i++) {
        edge_view edge = view_edge(field, shape, i, origin, x, z);
        most = lanes_max(most, costs[edge.vertices[0]] - cost_to_start(&edge));
    }
    field->read += BATCHES_PER_UNFOLDING * shape->edge_count;
    return most;
}

static inline bool is_open(const cost_field *field, uint32_t cell) {
    return field->cells.items[cell].spreading == field->spreading;
}

static inline float *costs_of(const cost_field *field, uint32_t cell) {
    return field->costs.items + field->cells.items[cell].first_cost;
}

static inline void open_cell(cost_field *field, uint32_t cell) {
    size_t first = field->costs.count, count = cell_point_count(&field->tree->cells.items[cell]);
    float *costs = array_reserve(&field->costs, first + count) + first;
    for (size_t i = 0; i < count; i += COST_BATCH)
        for (size_t k = 0; k < COST_BATCH; k++)
            costs[i + k] = UNKNOWN;
    field->cells.items[cell] = (field_cell){field->spreading, (uint32_t)first, false, false};
    field->costs.count += (uint32_t)count;
    field->read += BATCHES_PER_CELL;
}

static inline lanes column_of(const packed_cost *block, uint32_t stride, uint32_t vertex,
                              uint32_t first, uint32_t count) {
    lanes costs;
    for (uint32_t k = 0; k < LANE_COUNT; k++)
        costs[k] = cost_unpack(block[SMALLER(first + k, count - 1) * stride + vertex]);
    return costs;
}

// Sets the cost from each post of a leaf to a spot in it. `block` has those to its vertices.
static inline void measure_to(cost_field *field, nav_spot spot, const packed_cost *block,
                              float *costs) {
    uint32_t leaf = field->tree->leaves[spot.polygon];
    const route_cell *cell = &field->tree->cells.items[leaf];
    const nav_polygon *polygon = nav_polygon_at(field->tree->surface, spot.polygon);
    uint32_t stride = padded(cell->inner_count), count = cell->outer_count;
    // A link may land inside the polygon, and then its vertices give only a bound.
    bool has_landing = polygon_has_landing(field->tree->surface, spot.polygon);
    for (uint32_t i = 0; i < padded(count); i++)
        costs[i] = has_landing ? 0 : UNKNOWN;
    for (uint32_t i = 0; i < polygon->edge_count; i++) {
        if (polygon->edges[i].neighbour == NAV_NONE && !has_landing)
            continue;
        edge_view edge =
            view_edge(field, polygon, i, nav_xz_of(spot.position), lanes_of(0), lanes_of(0));
        for (uint32_t post = 0; post < count; post += LANE_COUNT) {
            lanes known = lanes_at(costs + post);
            lanes first = column_of(block, stride, edge.vertices[0], post, count);
            lanes last = column_of(block, stride, edge.vertices[1], post, count);
            known = has_landing ? lanes_max(known, first - cost_to_start(&edge))
                                : lanes_min(known, cost_over(&edge, first, last));
            lanes_put(costs + post, known);
        }
    }
    field->read += BATCHES_PER_UNFOLDING * polygon->edge_count * padded(count) / LANE_COUNT;
}

// Ways to a goal in a large polygon need not pass near its vertices, nor through a post. On dear
// ground that counts for much, so the posts around it get the benefit of the doubt.
static inline void favour_near_posts(cost_field *field, nav_spot spot, float *costs) {
    const cell_tree *tree = field->tree;
    const nav_polygon *polygon = nav_polygon_at(tree->surface, spot.polygon);
    float price = field->guide->base->prices[polygon->region];
    if (price <= 1)
        return;
    uint32_t leaf = tree->leaves[spot.polygon];
    const cell_plan *plan = &tree->plans.items[leaf];
    float reach = (float)vec3_distance_xz(polygon->min, polygon->max) / 2;
    float stretch = POST_SPACING / 2 * tree->cells.items[leaf].side;
    for (uint32_t i = 0; i < plan->posts.count; i++) {
        const cell_post *post = &plan->posts.items[i];
        nav_xz step = xz_step(nav_xz_of(spot.position), nav_xz_of(post->spot.position));
        float squared = (float)xz_dot(step, step);
        if (squared > reach * reach || costs[i] >= NO_WAY)
            continue;
        if (post->vertex == NO_VERTEX)
            squared = float_max(squared - stretch * stretch, squared / 9);
        costs[i] = float_min(costs[i], price * sqrtf(squared));
    }
    field->read += plan->posts.count;
}

static inline void plant(cost_field *field, const field_goal *goal) {
    uint32_t leaf = field->tree->leaves[goal->spot.polygon];
    const route_cell *cell = &field->tree->cells.items[leaf];
    uint32_t outer_size = padded(cell->outer_count), inner_size = padded(cell->inner_count);
    uint32_t size = cell_table_size(cell), block_size = cell->outer_count * inner_size;
    const packed_cost *block =
        guide_costs(field->guide, leaf, size - block_size, size, &field->buffer);
    fetch_ahead(block, block_size * sizeof *block);
    float *own = array_reserve(&field->added, outer_size + 1);
    measure_to(field, goal->spot, block, own);
    favour_near_posts(field, goal->spot, own);
    field->cells.items[leaf].has_goal = true;
    float *costs = costs_of(field, leaf);
    for (uint32_t i = 0; i < cell->outer_count; i++)
        costs[i] = SMALLER(own[i] + goal->cost, costs[i]);
    for (uint32_t i = outer_size; i < outer_size + inner_size; i += LANE_COUNT)
        lanes_put(costs + i, lanes_min(lanes_of(goal->cost), lanes_at(costs + i)));
}

// The first of the least. `count` is padded, and not 0.
static inline uint32_t place_of_least(const float *costs, uint32_t count) {
    lanes least = lanes_at(costs);
    for (uint32_t i = LANE_COUNT; i < count; i += LANE_COUNT)
        least = lanes_min(least, lanes_at(costs + i));
    least = lanes_of(lanes_least(least));
    uint32_t first = 0;
    while (!lanes_bits(lanes_at(costs + first) == least))
        first += LANE_COUNT;
    return first + (uint32_t)lanes_least_lane(lanes_at(costs + first));
}

static inline void carry_up(cost_field *field, uint32_t number) {
    const route_cell *cell = &field->tree->cells.items[number];
    uint32_t outer_size = padded(cell->outer_count), size = cell_point_count(cell);
    float *costs = costs_of(field, number);
    for (uint32_t child = cell->first_child; child < cell->first_child + 2; child++) {
        const route_cell *half = &field->tree->cells.items[child];
        const uint16_t *slots = field->tree->slots.items + half->first_slot;
        uint32_t count = is_open(field, child) ? half->outer_count : 0;
        for (uint32_t i = 0; i < count; i++)
            costs[slots[i]] = SMALLER(costs_of(field, child)[i], costs[slots[i]]);
    }
    const float *inner = costs + outer_size;
    uint32_t inner_size = size - outer_size;
    uint32_t least = inner_size ? place_of_least(inner, inner_size) : 0;
    if (!inner_size || inner[least] >= NO_WAY)
        return;
    const packed_cost *rows = guide_costs(field->guide, number, cell_table_third_block(cell),
                                          cell_table_size(cell), &field->buffer);
    float *added = array_reserve(&field->added, inner_size);
    const packed_cost *to_least = rows + (size_t)least * size + outer_size;
    // A post whose best way leads through another, or all but, adds nothing to that one's row.
    for (uint32_t i = 0; i < inner_size; i += LANE_COUNT) {
        lanes own = lanes_at(inner + i);
        lanes between = {cost_unpack(to_least[i]), cost_unpack(to_least[i + 1]),
                         cost_unpack(to_least[i + 2]), cost_unpack(to_least[i + 3])};
        lanes_put(added + i,
                  lanes_choose(own < inner[least] + 0.995f * between, own, lanes_of(UNKNOWN)));
    }
    added[least] = inner[least];
    field->read +=
        costs_lower(costs, size, rows, added, cell->inner_count) * (size / COST_BATCH + 1);
}

// Keeps the list in rising order. A cell that is open has been listed.
static inline void list_cell(cost_field *field, uint32_t cell) {
    if (is_open(field, cell))
        return;
    open_cell(field, cell);
    array_push(&field->pending, cell);
    for (uint32_t *at = array_last(&field->pending); at > field->pending.items && at[-1] > cell;
         at--) {
        at[0] = at[-1];
        at[-1] = cell;
    }
}

HOT_LOOP void cost_field_spread(cost_field *field, const route_guide *guide,
                                const field_goal *goals, uint32_t goal_count) {
    const cell_tree *tree = guide->base->tree;
    if (++field->spreading == 0 || field->cells.count < tree->cells.count) {
        array_reserve(&field->cells, tree->cells.count);
        field->cells.count = tree->cells.count;
        memset(field->cells.items, 0, field->cells.count * sizeof(field_cell));
        field->spreading = 1;
    }
    field->guide = guide;
    field->tree = tree;
    field->costs.count = 0;
    list_cell(field, 0);
    for (uint32_t i = 0; i < goal_count; i++) {
        list_cell(field, tree->leaves[goals[i].spot.polygon]);
        plant(field, &goals[i]);
    }
    while (field->pending.count) {
        uint32_t cell = field->pending.items[--field->pending.count];
        if (tree->cells.items[cell].first_child)
            carry_up(field, cell);
        if (cell)
            list_cell(field, tree->cells.items[cell].parent);
    }
    field->cells.items[0].is_final = true;
}

static inline void carry_down(cost_field *field, uint32_t number) {
    const route_cell *cell = &field->tree->cells.items[number];
    bool has_own_costs = is_open(field, number);
    if (!has_own_costs)
        open_cell(field, number);
    field->cells.items[number].is_final = true;
    const uint16_t *slots = field->tree->slots.items + cell->first_slot;
    const float *above = costs_of(field, cell->parent);
    uint32_t outer_count = cell->outer_count, outer_size = padded(outer_count);
    float *costs = costs_of(field, number), *added = costs;
    if (has_own_costs)
        added =
            memcpy(array_reserve(&field->added, outer_size + 1), costs, outer_size * sizeof *costs);
    for (uint32_t i = 0; i < outer_count; i++)
        added[i] = above[slots[i]];
    for (uint32_t i = 0; i < outer_size && has_own_costs; i += LANE_COUNT) {
        lanes cost = lanes_at(added + i), known = lanes_at(costs + i);
        lanes_put(added + i, lanes_choose(cost < known * 0.999f, cost, lanes_of(UNKNOWN)));
        lanes_put(costs + i, lanes_min(cost, known));
    }
    const packed_cost *rows = guide_costs(field->guide, number, cell_table_across_size(cell),
                                          cell_table_third_block(cell), &field->buffer);
    uint32_t inner_size = padded(cell->inner_count);
    field->read += costs_lower(costs + outer_size, inner_size, rows, added, outer_count) *
                   (inner_size / COST_BATCH + 1);
}

static inline void fetch_rows(const packed_cost *rows, uint32_t count) {
    for (uint32_t i = 0; i < SMALLER(count, FETCHED_COSTS); i += CACHE_LINE_BYTES / sizeof *rows)
        __builtin_prefetch(rows + i);
}

HOT_LOOP void cost_field_settle(cost_field *field, uint32_t cell) {
    for (; !is_open(field, cell) || !field->cells.items[cell].is_final;
         cell = field->tree->cells.items[cell].parent) {
        const route_cell *own = &field->tree->cells.items[cell];
        array_push(&field->pending, cell);
        fetch_ahead(field->tree->slots.items + own->first_slot,
                    own->outer_count * sizeof(uint16_t));
        if (!is_open(field, cell))
            fetch_rows(field->guide->base->costs + own->first_cost + cell_table_across_size(own),
                       own->outer_count * padded(own->inner_count));
    }
    while (field->pending.count)
        carry_down(field, field->pending.items[--field->pending.count]);
}

void cost_field_free(cost_field *field) {
    array_free(&field->cells);
    array_free(&field->costs);
    array_free(&field->buffer);
    array_free(&field->pending);
    array_free(&field->added);
}
