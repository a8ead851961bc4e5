// The version gate by itself. test_versions.c has it inside a room.
#include "support/testing.h"
#include "world/move/gate.h"

#define GENERATION 7

static nav_corner corners[3];

static const nav_path *path_to(int32_t x, uint32_t count) {
    static nav_path path;
    for (uint32_t i = 0; i < count; i++)
        corners[i] = (nav_corner){{{i + 1 == count ? x : 0, 0, 0}, 0}, NAV_NONE};
    path = (nav_path){corners, count, COUNT_OF(corners)};
    return &path;
}

static gate_result commit(gate *self, version_token token, int32_t x) {
    return gate_commit(self, token, GENERATION, true, path_to(x, 2));
}

static int32_t committed_end(const gate *self) {
    polyline route = gate_path(self);
    return route.corners[route.count - 1].spot.position.x;
}

TEST(versions_rise_by_one_in_the_order_of_intent) {
    gate self = {.life = 1};
    version_token first = gate_begin(&self, GENERATION), second = gate_begin(&self, GENERATION);
    assert_int_equal(first.version, 1);
    assert_int_equal(second.version, 2);
    assert_int_equal(commit(&self, second, 20), GATE_PASSED);
    assert_int_equal(commit(&self, first, 10), GATE_STALE_VERSION);
    assert_int_equal(self.committed, 2);
    gate_commit_again(&self, gate_begin(&self, GENERATION), GENERATION);
    assert_int_equal(self.committed, 3);
    assert_int_equal(gate_begin(&self, GENERATION).version, 4);
    gate_free(&self);
}

TEST(only_the_latest_commits_in_whatever_order_results_come) {
    static const int orders[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                    {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    for (size_t o = 0; o < COUNT_OF(orders); o++) {
        gate self = {.life = 1};
        version_token tokens[3];
        for (int i = 0; i < 3; i++)
            tokens[i] = gate_begin(&self, GENERATION);
        for (int i = 0; i < 3; i++)
            assert_int_equal(commit(&self, tokens[orders[o][i]], orders[o][i]),
                             orders[o][i] == 2 ? GATE_PASSED : GATE_STALE_VERSION);
        assert_int_equal(committed_end(&self), 2);
        gate_free(&self);
    }
}

TEST(an_old_result_is_stale_before_it_is_anything_else) {
    gate self = {.life = 1};
    version_token old = gate_begin(&self, GENERATION);
    gate_begin(&self, GENERATION);
    assert_int_equal(gate_commit(&self, old, GENERATION, false, path_to(1, 2)), GATE_STALE_VERSION);
    assert_int_equal(gate_commit(&self, old, GENERATION, true, path_to(1, 0)), GATE_STALE_VERSION);
    assert_int_equal(gate_commit(&self, old, GENERATION + 1, true, path_to(1, 2)),
                     GATE_STALE_VERSION);
    assert_int_equal(gate_commit_standing(&self, old, GENERATION, (nav_spot){0}),
                     GATE_STALE_VERSION);
    assert_int_equal(gate_path(&self).count, 0);
}

TEST(a_one_point_or_partial_path_is_incomplete_and_touches_nothing) {
    gate self = {.life = 1};
    commit(&self, gate_begin(&self, GENERATION), 10);
    version_token next = gate_begin(&self, GENERATION);
    assert_int_equal(gate_commit(&self, next, GENERATION, true, path_to(20, 1)),
                     GATE_INCOMPLETE_PATH);
    assert_int_equal(gate_commit(&self, next, GENERATION, false, path_to(20, 3)),
                     GATE_INCOMPLETE_PATH);
    assert_int_equal(self.committed, 1);
    assert_int_equal(gate_path(&self).count, 2);
    assert_int_equal(committed_end(&self), 10);
    gate_free(&self);
}

TEST(the_committed_path_is_a_copy_that_is_handed_out_const) {
    gate self = {.life = 1};
    commit(&self, gate_begin(&self, GENERATION), 10);
    corners[1].spot.position.x = 99;
    assert_int_equal(committed_end(&self), 10);
    _Static_assert(_Generic(gate_path(&self).corners, const nav_corner * : true, default : false),
                   "a reader could change the path");
    gate_free(&self);
}

TEST(a_token_commits_once) {
    gate self = {.life = 1};
    version_token token = gate_begin(&self, GENERATION);
    assert_int_equal(commit(&self, token, 10), GATE_PASSED);
    assert_int_equal(commit(&self, token, 20), GATE_STALE_VERSION);
    assert_int_equal(committed_end(&self), 10);
    gate_free(&self);
}

TEST(a_stand_voids_work_in_flight) {
    gate self = {.life = 1};
    version_token flying = gate_begin(&self, GENERATION);
    gate_commit_standing(&self, gate_begin(&self, GENERATION), GENERATION,
                         (nav_spot){{5, 0, 0}, 0});
    assert_int_equal(commit(&self, flying, 10), GATE_STALE_VERSION);
    assert_int_equal(committed_end(&self), 5);
    gate_free(&self);
}

TEST(an_earlier_lifes_token_is_stale_though_its_version_matches) {
    gate earlier = {.life = 1}, later = {.life = 2};
    version_token old = gate_begin(&earlier, GENERATION);
    assert_int_equal(gate_begin(&later, GENERATION).version, old.version);
    assert_int_equal(commit(&later, old, 10), GATE_STALE_VERSION);
}

TEST(an_old_generation_never_commits) {
    gate self = {.life = 1};
    version_token token = gate_begin(&self, GENERATION - 1);
    assert_int_equal(commit(&self, token, 10), GATE_OLD_GENERATION);
    assert_int_equal(gate_commit(&self, token, GENERATION, false, path_to(10, 1)),
                     GATE_OLD_GENERATION);
    assert_int_equal(gate_commit_standing(&self, token, GENERATION, (nav_spot){0}),
                     GATE_OLD_GENERATION);
    assert_int_equal(gate_path(&self).count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(versions_rise_by_one_in_the_order_of_intent),
        cmocka_unit_test(only_the_latest_commits_in_whatever_order_results_come),
        cmocka_unit_test(an_old_result_is_stale_before_it_is_anything_else),
        cmocka_unit_test(a_one_point_or_partial_path_is_incomplete_and_touches_nothing),
        cmocka_unit_test(the_committed_path_is_a_copy_that_is_handed_out_const),
        cmocka_unit_test(a_token_commits_once),
        cmocka_unit_test(a_stand_voids_work_in_flight),
        cmocka_unit_test(an_earlier_lifes_token_is_stale_though_its_version_matches),
        cmocka_unit_test(an_old_generation_never_commits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
