// The least costs between a cell's points, by ways that stay in the cell. They are in millimetres
// of the cheapest ground. A row holds the costs from a list of points to one point.
// One thread at a time.
#pragma once

#include <string.h>

#include "nav/route/cells.h"

// A float with 5 bits of exponent and 11 of fraction. These order as their costs do.
typedef uint16_t packed_cost;

#define PACKED_SHIFT 12
#define PACKED_BIAS 0x40000000u
// Anything from here up means that there is no way.
#define NO_WAY 4e9f
#define UNKNOWN_COST (2 * NO_WAY)

static inline float cost_unpack(packed_cost packed) {
    uint32_t bits = (uint32_t)packed << PACKED_SHIFT | PACKED_BIAS;
    float cost;
    memcpy(&cost, &bits, sizeof cost);
    return cost;
}

// Lowers each of the costs to the least sum of a row's cost and that row's `added`. The rows follow
// each other, and those that add NO_WAY are not read. `size` is padded, and so is `added`, with
// NO_WAY. Returns how many rows were read.
uint32_t costs_lower(float *costs, uint32_t size, const packed_cost *rows, const float *added,
                     uint32_t row_count);

// The same for costs that have no way yet, reading every row. Row n adds `above[slots[n]]`, which
// is also put in `added[n]`.
void costs_begin(float *costs, uint32_t size, const packed_cost *rows, const float *above,
                 const uint16_t *slots, float *added, uint32_t row_count);

// A table has three blocks of rows. The first has a row for each outer post, from the outer posts.
// Unless the cell is directed, each row stops at its own post.
static inline uint32_t cell_table_across_row(const route_cell *cell, uint32_t post) {
    return padded(cell->is_directed ? cell->outer_count : post + 1);
}

// The second has a row for each outer post, from the inner points. In a cell with children, the
// third has a row for each inner post, from all points. In a directed leaf it is like the second,
// for the opposite way.
static inline uint32_t cell_table_third_block(const route_cell *cell) {
    return cell->across_size + cell->outer_count * padded(cell->inner_count);
}

static inline uint32_t cell_table_size(const route_cell *cell) {
    return cell_table_third_block(cell) +
           (cell->first_child   ? cell->inner_count * cell_point_count(cell)
            : cell->is_directed ? cell->outer_count * padded(cell->inner_count)
                                : 0);
}

// A square of costs, row after row, on its way to a table.
typedef struct cost_square {
    ARRAY(float) costs;
    uint32_t side; // Padded.
} cost_square;

static inline float *square_row(const cost_square *square, uint32_t to) {
    return square->costs.items + (size_t)to * square->side;
}

// With no way between any two points.
void square_reset(cost_square *square, uint32_t point_count);
// Lets the ways to the points in `rows` pass through those in `pivots`, which are among them.
void square_close(cost_square *square, const uint32_t *rows, uint32_t row_count,
                  const uint32_t *pivots, uint32_t pivot_count);
// `count` is padded.
void costs_pack(const float *costs, uint32_t count, packed_cost *out);

// From the first blocks of its children's tables.
void cell_table_join(const cell_tree *tree, const route_cell *cell,
                     const packed_cost *const children[2], cost_square *square, packed_cost *out);

// Costs per millimetre, negative where barred.
typedef struct ground_prices {
    const float *regions;
    const float *open_regions; // With every door open.
    const float *links;        // Per link of the tree.
} ground_prices;

void leaf_table_measure(const cell_tree *tree, uint32_t leaf, ground_prices prices,
                        cost_square *square, packed_cost *out);
