#include "nav/route/cell_table.h"

#include "base/lanes.h"
#include "nav/route/processor.h"

#define PIVOTS_AT_ONCE 4

HOT_LOOP void square_reset(cost_square *square, uint32_t point_count) {
    square->side = padded(point_count);
    size_t count = (size_t)square->side * square->side;
    float *costs = array_reserve(&square->costs, count);
    for (size_t i = 0; i < count; i += COST_BATCH)
        for (size_t k = 0; k < COST_BATCH; k++)
            costs[i + k] = INFINITY;
    for (uint32_t i = 0; i < point_count; i++)
        square_row(square, i)[i] = 0;
}

static inline void lower_row(float *restrict row, const float *restrict by, float added,
                             size_t count) {
    for (size_t i = 0; i < count; i += COST_BATCH)
        for (size_t k = 0; k < COST_BATCH; k++)
            row[i + k] = SMALLER(by[i + k] + added, row[i + k]);
}

static inline void lower_row_by_four(float *restrict row, const float *restrict a,
                                     const float *restrict b, const float *restrict c,
                                     const float *restrict d, lanes added, size_t count) {
    for (size_t i = 0; i < count; i += COST_BATCH)
        for (size_t k = 0; k < COST_BATCH; k++) {
            float first = SMALLER(a[i + k] + added[0], b[i + k] + added[1]);
            float second = SMALLER(c[i + k] + added[2], d[i + k] + added[3]);
            row[i + k] = SMALLER(SMALLER(first, second), row[i + k]);
        }
}

// The pivots' own rows are closed among themselves, so their order does not matter.
static inline void close_row(cost_square *square, uint32_t number, const uint32_t *pivots) {
    float *row = square_row(square, number);
    lanes added = {row[pivots[0]], row[pivots[1]], row[pivots[2]], row[pivots[3]]};
    bool is_pivot = (number == pivots[0]) | (number == pivots[1]) | (number == pivots[2]) |
                    (number == pivots[3]);
    if (!is_pivot && lanes_bits(added < NO_WAY))
        lower_row_by_four(row, square_row(square, pivots[0]), square_row(square, pivots[1]),
                          square_row(square, pivots[2]), square_row(square, pivots[3]), added,
                          square->side);
}

static inline void close_singly(cost_square *square, const uint32_t *rows, uint32_t row_count,
                                const uint32_t *pivots, uint32_t pivot_count) {
    for (const uint32_t *pivot = pivots; pivot < pivots + pivot_count; pivot++)
        for (uint32_t i = 0; i < row_count; i++) {
            float *row = square_row(square, rows[i]);
            if (row[*pivot] < NO_WAY && rows[i] != *pivot)
                lower_row(row, square_row(square, *pivot), row[*pivot], square->side);
        }
}

HOT_LOOP void square_close(cost_square *square, const uint32_t *rows, uint32_t row_count,
                           const uint32_t *pivots, uint32_t pivot_count) {
    for (; pivot_count >= PIVOTS_AT_ONCE; pivot_count -= PIVOTS_AT_ONCE, pivots += PIVOTS_AT_ONCE) {
        close_singly(square, pivots, PIVOTS_AT_ONCE, pivots, PIVOTS_AT_ONCE);
        for (uint32_t i = 0; i < row_count; i++)
            close_row(square, rows[i], pivots);
    }
    close_singly(square, rows, row_count, pivots, pivot_count);
}

HOT_LOOP void costs_pack(const float *costs, uint32_t count, packed_cost *out) {
    for (size_t i = 0; i < count; i += COST_BATCH) {
        int32_t bits[COST_BATCH];
        memcpy(bits, costs + i, sizeof bits);
        for (size_t k = 0; k < COST_BATCH; k++) {
            int32_t packed =
                (bits[k] - (int32_t)PACKED_BIAS + (1 << (PACKED_SHIFT - 1))) >> PACKED_SHIFT;
            out[i + k] = (packed_cost)SMALLER(LARGER(packed, 0), UINT16_MAX);
        }
    }
}

static void add_child(const cell_tree *tree, const route_cell *child, const packed_cost *table,
                      cost_square *square) {
    const uint16_t *slots = tree->slots.items + child->first_slot;
    for (uint32_t to = 0; to < child->outer_count; table += cell_table_across_row(child, to++)) {
        float *row = square_row(square, slots[to]), *column = square->costs.items + slots[to];
        for (uint32_t from = 0; child->is_directed && from < child->outer_count; from++)
            row[slots[from]] = SMALLER(cost_unpack(table[from]), row[slots[from]]);
        for (size_t from = 0, side = square->side; !child->is_directed && from < to; from++) {
            float cost = cost_unpack(table[from]), *opposite = &column[slots[from] * side];
            row[slots[from]] = SMALLER(cost, row[slots[from]]);
            *opposite = SMALLER(cost, *opposite);
        }
    }
}

void cell_table_join(const cell_tree *tree, const route_cell *cell,
                     const packed_cost *const children[2], cost_square *square, packed_cost *out) {
    uint32_t outer_size = padded(cell->outer_count), inner_size = padded(cell->inner_count);
    square_reset(square, outer_size + cell->inner_count);
    for (uint32_t child = 0; child < 2; child++)
        add_child(tree, &tree->cells.items[cell->first_child + child], children[child], square);
    uint32_t count = (uint32_t)cell->outer_count + cell->inner_count, *rows = NEW(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        rows[i] = i < cell->outer_count ? i : i - cell->outer_count + outer_size;
    square_close(square, rows, count, rows + cell->outer_count, cell->inner_count);
    free(rows);
    for (uint32_t i = 0; i < cell->outer_count; out += cell_table_across_row(cell, i++))
        costs_pack(square_row(square, i), cell_table_across_row(cell, i), out);
    for (uint32_t i = 0; i < cell->outer_count; i++, out += inner_size)
        costs_pack(square_row(square, i) + outer_size, inner_size, out);
    costs_pack(square_row(square, outer_size), cell->inner_count * square->side, out);
}
