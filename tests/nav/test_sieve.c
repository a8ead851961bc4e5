// A sieve may pass too many triangles, but never too few.

#include "base/random.h"
#include "nav/sieve.h"
#include "support/testing.h"

#define TRIANGLE_LIMIT 150

static int32_t near_to(random_state *random, int32_t centre, uint32_t reach) {
    return centre - (int32_t)reach + (int32_t)random_below(random, 2 * reach + 1);
}

static bool has_bit(uint64_t word, uint32_t triangle) {
    return word >> triangle % SIEVE_WORD_BITS & 1;
}

// Returns how many triangles a corner is taken for, on average.
static double check_sieve(random_state *random, uint32_t count, nav_xz centre, uint32_t reach) {
    nav_triangle triangles[TRIANGLE_LIMIT];
    for (uint32_t i = 0; i < count; i++) {
        nav_xz at = {near_to(random, centre.x, reach), near_to(random, centre.z, reach)};
        for (int k = 0; k < 3; k++)
            triangles[i].corners[k] =
                (vec3){near_to(random, at.x, reach / 8), 0, near_to(random, at.z, reach / 8)};
    }
    uint8_t *rows = NEW(uint8_t, sieve_bytes(count) + SIEVE_WORD_BITS / 8);
    nav_polygon polygon = {.triangles = triangles,
                           .sieve = sieve_make(triangles, count, rows),
                           .triangle_count = count};
    double passed = 0;
    for (uint32_t i = 0; i < 3 * count; i++) {
        uint32_t triangle = i / 3, first = triangle - triangle % SIEVE_WORD_BITS;
        nav_xz corner = nav_xz_of(triangles[triangle].corners[i % 3]);
        nav_xz beside = {near_to(random, corner.x, SIEVE_NEAR_MM),
                         near_to(random, corner.z, SIEVE_NEAR_MM)};
        assert_true(has_bit(sieve_sift(&polygon, corner, first), triangle));
        assert_true(has_bit(sieve_sift_near(&polygon, beside, first), triangle));
        passed += __builtin_popcountll(sieve_sift(&polygon, corner, first));
    }
    free(rows);
    return passed / (3 * count);
}

TEST(a_triangle_is_passed_for_the_points_in_and_beside_it) {
    random_state random = {1};
    const nav_xz far_corner = {-COORDINATE_LIMIT_MM + 100000, COORDINATE_LIMIT_MM - 100000};
    for (uint32_t count = 1; count <= TRIANGLE_LIMIT; count++) {
        check_sieve(&random, count, (nav_xz){0, 0}, 100);
        assert_true(check_sieve(&random, count, far_corner, 50000) < 5);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_triangle_is_passed_for_the_points_in_and_beside_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
