// Narrows a polygon's height triangles down to the one or two that may hold a point. The ground is
// cut into slabs along four directions, and each slab has a bit for each triangle that reaches into
// it. The slabs' numbers wrap around. Millimetres. Any thread.
#pragma once

#include <endian.h>
#include <string.h>

#include "base/fetch.h"
#include "nav/surface.h"

#define SIEVE_SLABS 16
#define SIEVE_NEAR_MM 16
// So many triangles are sifted at a time. The bytes of one word may be read past a sieve's end.
#define SIEVE_WORD_BITS 64
// It is quicker to try each of fewer.
#define SIEVE_FEWEST_TRIANGLES 4

static inline size_t sieve_row_bytes(uint32_t triangle_count) {
    return triangle_count < SIEVE_FEWEST_TRIANGLES ? 0 : (triangle_count + 7) / 8;
}

static inline size_t sieve_bytes(uint32_t triangle_count) {
    return sieve_row_bytes(triangle_count) * NAV_SIEVE_DIRECTIONS * SIEVE_SLABS;
}

// `rows` has sieve_bytes of zeros, which the sieve then borrows.
nav_sieve sieve_make(const nav_triangle *triangles, uint32_t count, uint8_t *rows);

static inline int32_t sieve_place(nav_xz point, int direction) {
    const int32_t places[] = {point.x, point.z, point.x + point.z, point.x - point.z};
    return places[direction];
}

static inline size_t sieve_row_of(int32_t slab, int direction, uint32_t triangle_count) {
    return (size_t)(direction * SIEVE_SLABS + (slab & (SIEVE_SLABS - 1))) *
           sieve_row_bytes(triangle_count);
}

static inline const uint8_t *sieve_row_at(const nav_polygon *polygon, nav_xz point, int direction) {
    int32_t slab = sieve_place(point, direction) >> polygon->sieve.shifts[direction];
    return polygon->sieve.rows + sieve_row_of(slab, direction, polygon->triangle_count);
}

static inline uint64_t sieve_word(const uint8_t *row, uint32_t first) {
    uint64_t word;
    memcpy(&word, row + first / 8, sizeof word);
    return le64toh(word);
}

// Bit n: triangle `first` + n may hold the point. `first` is a multiple of SIEVE_WORD_BITS.
static inline uint64_t sieve_sift(const nav_polygon *polygon, nav_xz point, uint32_t first) {
    uint32_t count = SMALLER(polygon->triangle_count - first, SIEVE_WORD_BITS);
    uint64_t left = UINT64_MAX >> (SIEVE_WORD_BITS - count);
    if (polygon->triangle_count < SIEVE_FEWEST_TRIANGLES)
        return left;
#pragma GCC unroll 4
    for (int direction = 0; direction < NAV_SIEVE_DIRECTIONS; direction++)
        left &= sieve_word(sieve_row_at(polygon, point, direction), first);
    return left;
}

// The same for those that may come within SIEVE_NEAR_MM of it.
uint64_t sieve_sift_near(const nav_polygon *polygon, nav_xz point, uint32_t first);

// Asks early for what nav_height will read first.
static inline void sieve_fetch(const nav_polygon *polygon, nav_xz point) {
    if (polygon->triangle_count < SIEVE_FEWEST_TRIANGLES) {
        fetch_line(polygon->triangles);
        return;
    }
#pragma GCC unroll 4
    for (int direction = 0; direction < NAV_SIEVE_DIRECTIONS; direction++)
        fetch_line(sieve_row_at(polygon, point, direction));
}

// And for what it will read next.
static inline void sieve_fetch_triangle(const nav_polygon *polygon, nav_xz point) {
    uint32_t last = SMALLER(polygon->triangle_count, SIEVE_WORD_BITS) - 1;
    uint64_t left = sieve_sift(polygon, point, 0);
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++, left = left & (left - 1) ? left & (left - 1) : left) {
        const nav_triangle *triangle =
            &polygon->triangles[__builtin_ctzll(left | (uint64_t)1 << last)];
        fetch_line(triangle);
        fetch_line((const char *)(triangle + 1) - 1);
    }
}
