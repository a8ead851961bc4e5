// Adds one row at a time along a shortest augmenting path, with prices that keep the reduced costs
// from going negative.
#include "world/crowd/assignment.h"

#include <math.h>
#include <stdbool.h>

#include "base/assert.h"
#include "base/memory.h"

#define NOBODY UINT32_MAX

typedef struct column {
    double price, distance;
    uint32_t row, reached_from; // Both are rows.
    bool is_settled;
} column;

// Ends at the nearest column that no row has yet.
static uint32_t search_from(const double *costs, uint32_t row, column *all, uint32_t count,
                            uint64_t *read) {
    for (uint32_t i = 0; i < count; i++) {
        all[i].distance = INFINITY;
        all[i].is_settled = false;
    }
    for (double base = 0;; *read += count) {
        const double *own = costs + (size_t)row * count;
        uint32_t nearest = NOBODY;
        for (uint32_t i = 0; i < count; i++) {
            if (all[i].is_settled)
                continue;
            if (base + own[i] - all[i].price < all[i].distance) {
                all[i].distance = base + own[i] - all[i].price;
                all[i].reached_from = row;
            }
            if (nearest == NOBODY || all[i].distance < all[nearest].distance)
                nearest = i;
        }
        ASSERT(nearest != NOBODY);
        all[nearest].is_settled = true;
        row = all[nearest].row;
        if (row == NOBODY)
            return nearest;
        base = all[nearest].distance - (costs[(size_t)row * count + nearest] - all[nearest].price);
    }
}

uint64_t assign_cheapest(const double *costs, uint32_t rows, uint32_t columns, uint32_t *chosen) {
    ASSERT(rows <= columns);
    column *all = NEW(column, columns);
    uint64_t read = (uint64_t)rows * columns;
    for (uint32_t i = 0; i < columns; i++)
        all[i].row = NOBODY;
    for (uint32_t row = 0; row < rows; row++) {
        uint32_t taken = search_from(costs, row, all, columns, &read);
        double length = all[taken].distance;
        for (uint32_t i = 0; i < columns; i++)
            if (all[i].is_settled)
                all[i].price += all[i].distance - length;
        chosen[row] = NOBODY;
        while (taken != NOBODY) {
            uint32_t taker = all[taken].row = all[taken].reached_from, given_up = chosen[taker];
            chosen[taker] = taken;
            taken = given_up;
        }
    }
    free(all);
    return read;
}
