// Pairing rows with columns at the least total cost. Nothing is kept; any thread.
#pragma once

#include <stdint.h>

// `costs` has `rows` rows of `columns` finite costs, and there are no fewer columns than rows.
// Gives each row a column of its own, and returns how many costs it read.
uint64_t assign_cheapest(const double *costs, uint32_t rows, uint32_t columns, uint32_t *chosen);
