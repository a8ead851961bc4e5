#include "nav/route/cost_field.h"

#include "base/fetch.h"
#include "nav/route/heap.h"
#include "nav/route/processor.h"

// Of a table, so many are asked for early. The processor follows a longer run by itself.
#define FETCHED_BYTES 4096
#define LINES_AT_ONCE 8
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

// As `refract` does, with all that does not depend on the point worked out.
static inline field_exit exit_over(const portal_edge *edge, float price, float far_price,
                                   const float *costs) {
    const nav_xz *ends = edge->gate.ends.ends;
    float first = costs[edge->gate.leaf_vertices[0]], last = costs[edge->gate.leaf_vertices[1]];
    float run = float_min(price, far_price) * edge->width;
    first = float_min(first, last + run);
    last = float_min(last, first + run);
    float slope = (last - first) * edge->inverse_width;
    return (field_exit){ends[0],
                        {(float)(ends[1].x - ends[0].x) * edge->inverse_width,
                         (float)(ends[1].z - ends[0].z) * edge->inverse_width},
                        edge->width,
                        slope / sqrtf(float_max(price * price - slope * slope, 1e-6f)),
                        {first * first, slope * (last + first) - edge->width}};
}

OUT_OF_LINE static void list_exits(cost_field *field, uint32_t polygon) {
    const portal_node *node = &field->graph->nodes[polygon];
    const float *costs = cost_field_in_leaf(field, node->leaf),
                *prices = field->guide->base->prices;
    const portal_edge *edges = field->graph->edges.items + node->first_edge;
    field->exits_polygon = polygon;
    field->exits_price = prices[nav_polygon_at(field->tree->surface, polygon)->region];
    field->exits.count = node->end_edge - node->first_edge;
    field_exit *exits = array_reserve(&field->exits, field->exits.count);
    for (uint32_t i = 0; i < field->exits.count; i++)
        exits[i] = exit_over(&edges[i], field->exits_price, prices[edges[i].far_region], costs);
    field->read += BATCHES_PER_UNFOLDING * field->exits.count;
}

HOT_LOOP lanes cost_field_at(cost_field *field, uint32_t polygon, nav_xz origin, lanes x, lanes z) {
    if (polygon != field->exits_polygon)
        list_exits(field, polygon);
    lanes least = lanes_of(UNKNOWN_COST);
    for (const field_exit *e = field->exits.items; e < field->exits.items + field->exits.count;
         e++) {
        lanes out_x = x + (float)(origin.x - e->start.x),
              out_z = z + (float)(origin.z - e->start.z);
        lanes along = out_x * e->direction[0] + out_z * e->direction[1];
        lanes off = out_z * e->direction[0] - out_x * e->direction[1];
        lanes crossing =
            lanes_min(lanes_max(along - off * e->slant, lanes_of(0)), lanes_of(e->width));
        lanes squared = e->squares[0] + crossing * (e->squares[1] + crossing);
        lanes run = along - crossing;
        least = lanes_min(least, lanes_sqrt(lanes_max(squared, lanes_of(0))) +
                                     field->exits_price * lanes_sqrt(run * run + off * off));
    }
    field->read += BATCHES_PER_UNFOLDING * field->exits.count;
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

// Returns its costs, which are not set.
static inline float *open_cell(cost_field *field, uint32_t cell, bool is_final) {
    uint32_t first = field->costs.count;
    field->cells.items[cell] = (field_cell){field->spreading, first, is_final, false};
    field->costs.count += cell_point_count(&field->tree->cells.items[cell]);
    field->read += BATCHES_PER_CELL;
    return field->costs.items + first;
}

static inline lanes lanes_unpack(lane_ints packed) {
    return (lanes)(packed << PACKED_SHIFT | (int32_t)PACKED_BIAS);
}

// Of four rows, each given by where it starts.
static inline lanes column_of(const packed_cost *const rows[LANE_COUNT], uint32_t vertex) {
    return lanes_unpack(
        (lane_ints){rows[0][vertex], rows[1][vertex], rows[2][vertex], rows[3][vertex]});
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
        costs[i] = has_landing ? 0 : UNKNOWN_COST;
    for (uint32_t i = 0; i < polygon->edge_count; i++) {
        if (polygon->edges[i].neighbour == NAV_NONE && !has_landing)
            continue;
        edge_view edge =
            view_edge(field, polygon, i, nav_xz_of(spot.position), lanes_of(0), lanes_of(0));
        for (uint32_t post = 0; post < count; post += LANE_COUNT) {
            lanes known = lanes_at(costs + post);
            const packed_cost *rows[LANE_COUNT];
#pragma GCC unroll 4
            for (uint32_t k = 0; k < LANE_COUNT; k++)
                rows[k] = block + (size_t)SMALLER(post + k, count - 1) * stride;
            lanes first = column_of(rows, edge.vertices[0]),
                  last = column_of(rows, edge.vertices[1]);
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
        if (!is_open(field, child))
            continue;
        const float *own = costs_of(field, child);
        for (size_t i = 0, count = half->outer_count; i < count; i++)
            costs[slots[i]] = SMALLER(own[i], costs[slots[i]]);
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
        uint16_t __attribute__((vector_size(8))) packed;
        memcpy(&packed, to_least + i, sizeof packed);
        lanes between = lanes_unpack(__builtin_convertvector(packed, lane_ints));
        lanes_put(added + i,
                  lanes_choose(own < inner[least] + 0.995f * between, own, lanes_of(UNKNOWN_COST)));
    }
    added[least] = inner[least];
    field->read +=
        costs_lower(costs, size, rows, added, cell->inner_count) * (size / COST_BATCH + 1);
}

// Keeps the list in rising order. A cell that is open has been listed.
static inline void list_cell(cost_field *field, uint32_t cell) {
    if (is_open(field, cell))
        return;
    float *costs = open_cell(field, cell, false);
    for (size_t i = 0; i < cell_point_count(&field->tree->cells.items[cell]); i += COST_BATCH)
        for (size_t k = 0; k < COST_BATCH; k++)
            costs[i + k] = UNKNOWN_COST;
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
    field->exits_polygon = NAV_NONE;
    field->costs.count = 0;
    array_reserve(&field->costs, tree->point_count);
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

static inline const packed_cost *rows_from_outside(cost_field *field, uint32_t number) {
    const route_cell *cell = &field->tree->cells.items[number];
    return guide_costs(field->guide, number, cell->across_size, cell_table_third_block(cell),
                       &field->buffer);
}

// For a cell with a goal in it. Few of its posts have a cheaper way outside.
OUT_OF_LINE static void carry_back_in(cost_field *field, uint32_t number) {
    const route_cell *cell = &field->tree->cells.items[number];
    field->cells.items[number].is_final = true;
    const uint16_t *slots = field->tree->slots.items + cell->first_slot;
    const float *above = costs_of(field, cell->parent);
    uint32_t outer_size = padded(cell->outer_count), inner_size = padded(cell->inner_count);
    float *costs = costs_of(field, number), *added = array_reserve(&field->added, outer_size + 1);
    int is_lowered = 0;
    for (uint32_t i = 0; i < outer_size; i += LANE_COUNT) {
        // The slots past its last are another cell's, or padding.
        lane_ints is_own = (lane_ints){0, 1, 2, 3} < (int32_t)(cell->outer_count - i);
        const uint16_t *slot = slots + i;
        lanes known = lanes_at(costs + i);
        lanes cost = {above[slot[0] & is_own[0]], above[slot[1] & is_own[1]],
                      above[slot[2] & is_own[2]], above[slot[3] & is_own[3]]};
        lane_ints is_cheaper = is_own & (cost < known * 0.999f);
        lanes_put(added + i, lanes_choose(is_cheaper, cost, lanes_of(UNKNOWN_COST)));
        lanes_put(costs + i, lanes_choose(is_cheaper, cost, known));
        is_lowered |= lanes_bits(is_cheaper);
    }
    if (is_lowered)
        field->read += costs_lower(costs + outer_size, inner_size, rows_from_outside(field, number),
                                   added, cell->outer_count) *
                       (inner_size / COST_BATCH + 1);
}

static inline void carry_down(cost_field *field, uint32_t number) {
    if (is_open(field, number)) {
        carry_back_in(field, number);
        return;
    }
    const route_cell *cell = &field->tree->cells.items[number];
    uint32_t inner_size = padded(cell->inner_count);
    float *costs = open_cell(field, number, true);
    costs_begin(costs + padded(cell->outer_count), inner_size, rows_from_outside(field, number),
                costs_of(field, cell->parent), field->tree->slots.items + cell->first_slot, costs,
                cell->outer_count);
    field->read += cell->outer_count * (inner_size / COST_BATCH + 1);
}

HOT_LOOP void cost_field_settle(cost_field *field, uint32_t cell) {
    uint32_t unsettled[CELL_DEPTH_LIMIT], count = 0;
    for (; !is_open(field, cell) || !field->cells.items[cell].is_final;
         cell = field->tree->cells.items[cell].parent) {
        const route_cell *own = &field->tree->cells.items[cell];
        unsettled[count++] = cell;
        fetch_line(field->tree->slots.items + own->first_slot);
        if (is_open(field, cell))
            continue;
        const char *rows =
            (const char *)(field->guide->base->costs + own->first_cost + own->across_size);
        const char *end =
            rows + SMALLER(own->outer_count * padded(own->inner_count) * sizeof(packed_cost),
                           FETCHED_BYTES);
        for (; rows < end; rows += LINES_AT_ONCE * CACHE_LINE_BYTES)
#pragma GCC unroll 8
            for (size_t line = 0; line < LINES_AT_ONCE; line++)
                fetch_line(rows + line * CACHE_LINE_BYTES);
    }
    while (count)
        carry_down(field, unsettled[--count]);
}

void cost_field_free(cost_field *field) {
    array_free(&field->cells);
    array_free(&field->costs);
    array_free(&field->buffer);
    array_free(&field->pending);
    array_free(&field->added);
    array_free(&field->exits);
}
