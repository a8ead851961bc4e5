// The loop that a guide's costs are read in.

#include "base/fetch.h"
#include "nav/route/cell_table.h"

static void lower_by_row(float *costs, size_t size, const packed_cost *row, float added) {
    for (size_t i = 0; i < size; i += COST_BATCH)
        for (size_t k = 0; k < COST_BATCH; k++)
            costs[i + k] = SMALLER(cost_unpack(row[i + k]) + added, costs[i + k]);
}

#ifdef __x86_64__
#include <immintrin.h>

__attribute__((target("avx2"))) static inline __m256 unpack_batch(const packed_cost *row) {
    __m256i bits = _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)row));
    return _mm256_castsi256_ps(
        _mm256_or_si256(_mm256_slli_epi32(bits, PACKED_SHIFT), _mm256_set1_epi32(PACKED_BIAS)));
}

#define ROWS_AT_ONCE 64
#define BATCHES_AT_ONCE 4

// Keeps a few batches of the costs in registers while it reads the rows whose bits are set.
__attribute__((target("avx2"), always_inline)) static inline void
lower_batches(float *costs, size_t size, const packed_cost *rows, const float *added,
              uint64_t wanted, size_t batch_count) {
    __m256 least[BATCHES_AT_ONCE];
#pragma GCC unroll 4
    for (size_t i = 0; i < batch_count; i++)
        least[i] = _mm256_loadu_ps(costs + i * COST_BATCH);
    for (; wanted; wanted &= wanted - 1) {
        size_t row = (size_t)__builtin_ctzll(wanted);
#pragma GCC unroll 4
        for (size_t i = 0; i < batch_count; i++)
            least[i] = _mm256_min_ps(unpack_batch(rows + row * size + i * COST_BATCH) + added[row],
                                     least[i]);
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < batch_count; i++)
        _mm256_storeu_ps(costs + i * COST_BATCH, least[i]);
}

// Gives the same bits as the plain loop, which compilers run at half this width.
__attribute__((target("avx2"))) static uint32_t lower_with_avx2(float *costs, size_t size,
                                                                const packed_cost *rows,
                                                                const float *added,
                                                                uint32_t row_count) {
    uint64_t wanted = 0;
    for (uint32_t i = 0; i < row_count; i += COST_BATCH)
        wanted |= (uint64_t)_mm256_movemask_ps(
                      _mm256_cmp_ps(_mm256_loadu_ps(added + i), _mm256_set1_ps(NO_WAY), _CMP_LT_OQ))
                  << i;
    size_t at = 0, stride = (size_t)BATCHES_AT_ONCE * COST_BATCH;
    for (; at + stride <= size; at += stride)
        lower_batches(costs + at, size, rows + at, added, wanted, BATCHES_AT_ONCE);
    if ((size - at) / COST_BATCH == 3)
        lower_batches(costs + at, size, rows + at, added, wanted, 3);
    else if ((size - at) / COST_BATCH == 2)
        lower_batches(costs + at, size, rows + at, added, wanted, 2);
    else if (at < size)
        lower_batches(costs + at, size, rows + at, added, wanted, 1);
    return (uint32_t)__builtin_popcountll(wanted);
}

#define MOST_BATCHES 10

__attribute__((target("avx2"), always_inline)) static inline void
begin_batches(float *costs, size_t size, const packed_cost *rows, const float *above,
              const uint16_t *slots, float *added, size_t row_count, size_t batch_count) {
    __m256 least[MOST_BATCHES];
#pragma GCC unroll 10
    for (size_t i = 0; i < batch_count; i++)
        least[i] = _mm256_set1_ps(UNKNOWN_COST);
    for (size_t row = 0; row < row_count; row++, rows += size) {
        __m256 cost = _mm256_set1_ps(above[slots[row]]);
        added[row] = cost[0];
#pragma GCC unroll 10
        for (size_t i = 0; i < batch_count; i++)
            least[i] = _mm256_min_ps(unpack_batch(rows + i * COST_BATCH) + cost, least[i]);
    }
#pragma GCC unroll 10
    for (size_t i = 0; i < batch_count; i++)
        _mm256_storeu_ps(costs + i * COST_BATCH, least[i]);
}

__attribute__((target("avx2"))) static void
begin_with_avx2(float *costs, size_t size, const packed_cost *rows, const float *above,
                const uint16_t *slots, float *added, size_t row_count) {
    size_t at = 0;
    do {
#define BEGIN_BATCHES(count)                                                                       \
    case count:                                                                                    \
        begin_batches(costs + at, size, rows + at, above, slots, added, row_count, count);         \
        break
        switch (SMALLER((size - at) / COST_BATCH, MOST_BATCHES)) {
            BEGIN_BATCHES(0);
            BEGIN_BATCHES(1);
            BEGIN_BATCHES(2);
            BEGIN_BATCHES(3);
            BEGIN_BATCHES(4);
            BEGIN_BATCHES(5);
            BEGIN_BATCHES(6);
            BEGIN_BATCHES(7);
            BEGIN_BATCHES(8);
            BEGIN_BATCHES(9);
            BEGIN_BATCHES(10);
        default:
            break;
        }
    } while ((at += (size_t)MOST_BATCHES * COST_BATCH) < size);
}
#endif

void costs_begin(float *costs, uint32_t size, const packed_cost *rows, const float *above,
                 const uint16_t *slots, float *added, uint32_t row_count) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        begin_with_avx2(costs, size, rows, above, slots, added, row_count);
        return;
    }
#endif
    for (uint32_t i = 0; i < size; i++)
        costs[i] = UNKNOWN_COST;
    for (uint32_t row = 0; row < row_count; row++, rows += size) {
        added[row] = above[slots[row]];
        lower_by_row(costs, size, rows, added[row]);
    }
}

uint32_t costs_lower(float *costs, uint32_t size, const packed_cost *rows, const float *added,
                     uint32_t row_count) {
    uint32_t read = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        for (size_t row = 0; row < row_count; row += ROWS_AT_ONCE)
            read += lower_with_avx2(costs, size, rows + row * size, added + row,
                                    (uint32_t)SMALLER(row_count - row, ROWS_AT_ONCE));
        return read;
    }
#endif
    for (uint32_t row = 0; row < row_count; row++, rows += size) {
        if (added[row] >= NO_WAY)
            continue;
        lower_by_row(costs, size, rows, added[row]);
        read++;
    }
    return read;
}
