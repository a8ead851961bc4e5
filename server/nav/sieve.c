#include "nav/sieve.h"

// What is near a point lies in one slab or two.
#define LEAST_SHIFT 6
#define NEAR_PLACES (2 * SIEVE_NEAR_MM)
_Static_assert(2 * NEAR_PLACES <= 1 << LEAST_SHIFT, "a slab is wider than what is near");

typedef struct place_range {
    int32_t low, high;
} place_range;

static place_range range_of(const nav_triangle *triangles, uint32_t count, int direction) {
    place_range range = {INT32_MAX, INT32_MIN};
    for (uint32_t i = 0; i < count; i++)
        for (int k = 0; k < 3; k++) {
            int32_t place = sieve_place(nav_xz_of(triangles[i].corners[k]), direction);
            range = (place_range){SMALLER(range.low, place), LARGER(range.high, place)};
        }
    return range;
}

nav_sieve sieve_make(const nav_triangle *triangles, uint32_t count, uint8_t *rows) {
    nav_sieve sieve = {.rows = rows};
    for (int direction = 0; direction < NAV_SIEVE_DIRECTIONS && sieve_bytes(count); direction++) {
        place_range whole = range_of(triangles, count, direction);
        uint8_t shift = LEAST_SHIFT;
        // A slab at one side of the polygon may as well share its number with one at the other.
        while ((whole.high - whole.low) >> shift > SIEVE_SLABS * 3 / 2)
            shift++;
        sieve.shifts[direction] = shift;
        for (uint32_t i = 0; i < count; i++) {
            place_range own = range_of(&triangles[i], 1, direction);
            for (int32_t slab = own.low >> shift; slab <= own.high >> shift; slab++)
                rows[sieve_row_of(slab, direction, count) + i / 8] |= (uint8_t)(1u << i % 8);
        }
    }
    return sieve;
}

uint64_t sieve_sift_near(const nav_polygon *polygon, nav_xz point, uint32_t first) {
    uint32_t count = polygon->triangle_count;
    uint64_t left = UINT64_MAX >> (SIEVE_WORD_BITS - SMALLER(count - first, SIEVE_WORD_BITS));
    for (int direction = 0; direction < NAV_SIEVE_DIRECTIONS && sieve_bytes(count); direction++) {
        uint64_t either = 0;
        for (int32_t off = -NEAR_PLACES; off <= NEAR_PLACES; off += 2 * NEAR_PLACES) {
            int32_t slab =
                (sieve_place(point, direction) + off) >> polygon->sieve.shifts[direction];
            either |= sieve_word(polygon->sieve.rows + sieve_row_of(slab, direction, count), first);
        }
        left &= either;
    }
    return left;
}
