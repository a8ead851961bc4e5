// Routes on small maps whose answers are known.

#include <stdio.h>

#include "base/random.h"
#include "nav/locate.h"
#include "nav/route/tables.h"
#include "nav/trace.h"
#include "support/route_dense.h"
#include "support/route_reference.h"
#include "support/route_yard.h"
#include "support/testing.h"

#define AT(x, y, z) ((point3){x, y, z})
#define FLAT(west, south, east, north, ...)                                                        \
    ((yard_slab){.x0 = (west), .z0 = (south), .x1 = (east), .z1 = (north), __VA_ARGS__})

static nav_request between(const yard *y, point3 from, point3 to) {
    return (nav_request){.from = yard_spot(y, from), .to = yard_spot(y, to)};
}

static uint32_t links_crossed(const nav_path *path) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < path->count; i++)
        count += path->items[i].link != NAV_NONE;
    return count;
}

static void add_two_islands(yard *y) {
    yard_add_tiles(y, FLAT(0, 0, 10, 10), 5);
    yard_add_tiles(y, FLAT(15, 0, 25, 10), 5);
}

// A 30 m square with a 10 m hole in its middle.
static void add_ring(yard *y) {
    yard_add_tiles(y, FLAT(0, 0, 30, 10), 10);
    yard_add_tiles(y, FLAT(0, 20, 30, 30), 10);
    yard_add(y, FLAT(0, 10, 10, 20));
    yard_add(y, FLAT(20, 10, 30, 20));
}

// Rows 20 m long, joined at alternate ends.
static void add_switchbacks(yard *y, int rows) {
    for (int row = 0; row < rows; row++) {
        yard_add(y, FLAT(0, 2 * row, 20, 2 * row + 1));
        yard_add(y, FLAT(row % 2 ? 0 : 19, 2 * row + 1, row % 2 ? 1 : 20, 2 * row + 2));
    }
}

TEST(a_route_to_the_floor_above_takes_the_ramp) {
    yard y = {0};
    yard_add(&y, FLAT(0, 0, 20, 10));
    yard_add(&y, FLAT(0, 0, 20, 10, .y0 = 3, .y1 = 3));
    yard_add(&y, FLAT(20, 0, 25, 4, .y1 = 1.5));
    yard_add(&y, FLAT(25, 0, 28, 10, .y0 = 1.5, .y1 = 1.5));
    yard_add(&y, FLAT(20, 6, 25, 10, .y0 = 3, .y1 = 1.5));
    yard_build(&y, NULL);
    assert_near(yard_length(&y, AT(2, 0, 5), AT(3, 3, 5)),
                1000 * (hypot(18, 1) + 5 + 2 + 5 + hypot(17, 1)), 1);
    nav_request claim = between(&y, AT(2, 0, 5), AT(2, 3, 5));
    claim.max_length = 5000;
    assert_int_equal(yard_ask(&y, claim), NAV_TOO_LONG);
    yard_free(&y);
}

TEST(a_route_winds_round_the_pole_of_a_spiral_stair) {
    char obj[4096];
    int size = 0;
    // Twelve steps of a quarter turn each, round a pole 0.2 m square.
    static const int signs[][2] = {{1, 1}, {-1, 1}, {-1, -1}, {1, -1}};
    for (int step = 0; step <= 12; step++) {
        const int *sign = signs[step % 4];
        size += snprintf(obj + size, sizeof obj - (size_t)size, "v %g %d %g\nv %d %d %d\n%s",
                         0.1 * sign[0], step, 0.1 * sign[1], 5 * sign[0], step, 5 * sign[1],
                         step ? "f -4 -3 -1 -2\n" : "");
    }
    yard y = {0};
    yard_read(&y, obj);
    yard_build(&y, NULL);
    assert_near(yard_length(&y, AT(5, 0, 5), AT(5, 12, 5)), 2 * 1000 * hypot(5.1, 4.9) + 10 * 200,
                1);
    yard_free(&y);
}

TEST(an_open_floor_gives_two_corners) {
    yard y = {0};
    yard_add_tiles(&y, FLAT(0, 0, 100, 100), 10);
    yard_build(&y, NULL);
    assert_near(yard_length(&y, AT(1, 0, 1), AT(99, 0, 37)), 104403, 1);
    assert_int_equal(y.path.count, 2);
    yard_length(&y, AT(0, 0, 0), AT(100, 0, 100));
    assert_int_equal(y.path.count, 2);
    assert_near(yard_length(&y, AT(20, 0, 20), AT(20, 0, 20)), 0, 0);
    assert_int_equal(y.path.count, 2);
    yard_free(&y);
}

TEST(ground_that_touches_at_a_corner_is_not_connected_there) {
    yard y = {0};
    yard_add(&y, FLAT(0, 0, 10, 10));
    yard_add(&y, FLAT(10, 10, 20, 20));
    yard_add(&y, FLAT(0, -5, 25, 0));
    yard_add(&y, FLAT(20, 0, 25, 20));
    yard_build(&y, NULL);
    assert_near(yard_length(&y, AT(9, 0, 9), AT(11, 0, 11)), 1000 * (2 * hypot(1, 9) + 20), 1);
    yard_free(&y);
}

TEST(a_spent_budget_is_never_called_unreachable) {
    yard y = {0};
    add_switchbacks(&y, 40);
    yard_build(&y, NULL);
    double length = yard_length(&y, AT(0.5, 0, 0.5), AT(10, 0, 78.5));
    nav_request request = between(&y, AT(0.5, 0, 0.5), AT(10, 0, 78.5));
    for (int bare = 0; bare < 2; bare++) {
        for (request.budget = 0;
             nav_route(y.views[bare], y.scratch, &request, &y.path) == NAV_OUT_OF_BUDGET;
             request.budget++)
            assert_int_equal(y.path.count, 0);
        assert_true(request.budget > 20);
        assert_in_range(nav_scratch_work(y.scratch), request.budget, request.budget + 1);
        assert_near(nav_path_length_xz(&y.path), length, 0.001);
    }
    yard_free(&y);
}

TEST(a_route_of_too_many_corners_is_refused) {
    yard y = {0};
    add_switchbacks(&y, NAV_PATH_CORNER_LIMIT / 2 + 10);
    yard_build(&y, NULL);
    assert_int_equal(
        yard_ask(&y, between(&y, AT(1, 0, 0.5), AT(10, 0, NAV_PATH_CORNER_LIMIT + 10.5))),
        NAV_OUT_OF_BUDGET);
    yard_free(&y);
}

TEST(an_unreachable_target_is_refused_with_no_search) {
    yard y = {0};
    add_two_islands(&y);
    yard_build(&y, NULL);
    nav_request request = between(&y, AT(2, 0, 5), AT(20, 0, 5));
    assert_int_equal(nav_route(y.views[0], y.scratch, &request, &y.path), NAV_UNREACHABLE);
    yard_free(&y);
}

TEST(approach_ends_at_the_nearest_ground_and_stays_there) {
    yard y = {0};
    add_two_islands(&y);
    yard_build(&y, NULL);
    nav_request request = between(&y, AT(2, 0, 1), AT(20, 0, 6));
    request.approach = true;
    assert_int_equal(yard_ask(&y, request), NAV_PARTIAL);
    request.from = array_last(&y.path)->spot;
    assert_true(vec3_equal(request.from.position, (vec3){10000, 0, 6000}));
    assert_int_equal(yard_ask(&y, request), NAV_PARTIAL);
    assert_int_equal(y.path.count, 1);
    yard_free(&y);
}

TEST(a_length_limit_is_exact) {
    yard y = {0};
    add_ring(&y);
    yard_build(&y, NULL);
    nav_request request = between(&y, AT(7, 0, 14), AT(23, 0, 14));
    request.max_length = 20000;
    assert_int_equal(yard_ask(&y, request), NAV_COMPLETE);
    request.max_length = 19999;
    assert_int_equal(yard_ask(&y, request), NAV_TOO_LONG);
    yard_free(&y);
}

TEST(a_length_limit_counts_the_height_of_a_link) {
    for (int width = 0; width <= 1; width++) {
        yard y = {0};
        yard_add(&y, FLAT(0, 0, 10, 10));
        yard_add(&y, FLAT(0, 0, 10, 10, .y0 = 12, .y1 = 12));
        yard_add(&y, FLAT(12, 0, 14, 10, .y0 = 6, .y1 = 6));
        yard_add_link(&y, AT(1, 0, 5), AT(1, 12, 5))->width = width;
        yard_add_link(&y, AT(9, 0, 5), AT(13, 6, 5));
        yard_add_link(&y, AT(1, 12, 5), AT(13, 6, 5));
        yard_build(&y, NULL);
        nav_request claim = between(&y, AT(1, 0, 5), AT(1, 12, 5));
        claim.max_length = 11999;
        assert_int_equal(yard_ask(&y, claim), NAV_TOO_LONG);
        claim.max_length = 12001;
        assert_int_equal(yard_ask(&y, claim), NAV_COMPLETE);
        // Seen from above, the way by the ladder is as short.
        claim = between(&y, AT(1, 0, 5), AT(13, 6, 5));
        claim.max_length = 30000;
        assert_int_equal(yard_ask(&y, claim), NAV_COMPLETE);
        assert_near(nav_path_walk_length(&y.path), 1000 * (8 + hypot(4, 6)), 1);
        yard_free(&y);
    }
}

TEST(a_long_link_is_used) {
    yard y = {0};
    yard_add_tiles(&y, FLAT(0, 0, 10, 10), 2);
    yard_add_tiles(&y, FLAT(30, 0, 40, 10), 2);
    yard_add_link(&y, AT(5, 0, 5), AT(35, 0, 5));
    yard_build(&y, NULL);
    assert_near(yard_length(&y, AT(2, 0, 1), AT(38, 0, 9)), 40000, 1);
    assert_int_equal(y.path.count, 4);
    assert_int_equal(y.path.items[1].link, 0);
    yard_length(&y, AT(35, 0, 5), AT(5, 0, 5));
    assert_int_equal(y.path.count, 2);
    assert_int_equal(y.path.items[0].link, 0);
    yard_free(&y);
}

TEST(a_hundred_links_leave_a_seam_walkable) {
    yard y = {0};
    yard_add_tiles(&y, FLAT(0, 0, 20, 10), 10);
    for (int i = 0; i < 100; i++)
        yard_add_link(&y, AT(9, 0, 0.05 + 0.1 * i), AT(11, 0, 0.05 + 0.1 * i));
    yard_build(&y, NULL);
    for (uint32_t i = 0; i < 100; i++)
        assert_true(nav_link_is_open(y.views[0], i));
    assert_near(yard_length(&y, AT(1, 0, 5.05), AT(19, 0, 5.05)), 18000, 0);
    assert_int_equal(y.path.count, 2);
    assert_near(yard_length(&y, AT(19, 0, 2), AT(1, 0, 2)), 18000, 0);
    yard_free(&y);
}

TEST(a_drop_leads_down_and_never_up) {
    yard y = {0};
    yard_add(&y, FLAT(0, 0, 30, 10, .y0 = 4, .y1 = 4));
    yard_add(&y, FLAT(30, 0, 40, 10, .y0 = 4));
    yard_add(&y, FLAT(40, 0, 45, 20));
    yard_add(&y, FLAT(0, 11, 40, 20));
    yard_add_link(&y, AT(5, 4, 9.5), AT(5, 0, 11.5))->shape.bidirectional = false;
    yard_build(&y, NULL);
    assert_near(yard_length(&y, AT(5, 4, 5), AT(5, 0, 15)), 10000, 1);
    assert_int_equal(y.path.items[1].link, 0);
    assert_true(yard_length(&y, AT(5, 0, 15), AT(5, 4, 5)) > 70000);
    assert_int_equal(links_crossed(&y.path), 0);
    nav_request claim = between(&y, AT(5, 0, 11.5), AT(5, 4, 9.5));
    claim.max_length = 10000;
    assert_int_equal(yard_ask(&y, claim), NAV_TOO_LONG);
    yard_free(&y);
}

TEST(a_one_way_link_to_an_island_has_no_way_back) {
    yard y = {0};
    add_two_islands(&y);
    yard_add_link(&y, AT(9, 0, 5), AT(16, 0, 5))->shape.bidirectional = false;
    yard_build(&y, NULL);
    assert_near(yard_length(&y, AT(2, 0, 5), AT(20, 0, 5)), 18000, 1);
    assert_int_equal(yard_ask(&y, between(&y, AT(20, 0, 5), AT(2, 0, 5))), NAV_UNREACHABLE);
    yard_free(&y);
}

TEST(links_chain_through_one_point_and_straight_up) {
    yard y = {0};
    for (int floor = 0; floor < 3; floor++)
        yard_add(&y, FLAT(0, 0, 10, 10, .y0 = 5 * floor, .y1 = 5 * floor));
    yard_add_link(&y, AT(5, 0, 5), AT(5, 5, 5));
    yard_add_link(&y, AT(5, 5, 5), AT(5, 10, 5));
    yard_build(&y, NULL);
    assert_near(yard_length(&y, AT(1, 0, 5), AT(2, 10, 5)), 7000, 0);
    assert_int_equal(y.path.count, 5);
    assert_int_equal(links_crossed(&y.path), 2);
    yard_free(&y);
}

TEST(a_wide_link_is_crossed_where_the_route_is_shortest) {
    yard y = {0};
    add_two_islands(&y);
    yard_add_link(&y, AT(9, 0, 5), AT(16, 0, 5))->width = 6;
    yard_build(&y, NULL);
    assert_near(yard_length(&y, AT(1, 0, 2), AT(24, 0, 7)), 1000 * hypot(23, 5), 1);
    assert_near(yard_length(&y, AT(1, 0, 0), AT(24, 0, 0)), 1000 * (2 * hypot(8, 2) + 7), 1);
    assert_near(yard_length(&y, AT(24, 0, 3), AT(8, 0, 10)), 1000 * (hypot(15, 5) + hypot(1, 2)),
                1);
    // From beyond the landing, the way back to it is a reflection.
    assert_near(yard_length(&y, AT(10, 0, 3), AT(20, 0, 7)), 1000 * hypot(12, 4), 1);
    nav_request claim = between(&y, AT(8, 0, 3), AT(17, 0, 7));
    claim.max_length = (uint32_t)(1000 * hypot(9, 4)) + 2;
    assert_int_equal(yard_ask(&y, claim), NAV_COMPLETE);
    yard_free(&y);
}

TEST(a_wide_link_leads_there_and_back_to_other_ground) {
    yard y = {0};
    yard_add(&y, FLAT(0, 0, 10, 4));
    yard_add(&y, FLAT(0, 6, 10, 10));
    yard_add(&y, FLAT(15, 0, 25, 10));
    yard_add_link(&y, AT(9, 0, 5), AT(16, 0, 5))->width = 6;
    yard_build(&y, NULL);
    nav_request request = between(&y, AT(5, 0, 4), AT(5, 0, 6));
    require(nav_reaches(y.views[0], request.from.polygon, request.to.polygon));
    assert_int_equal(yard_ask(&y, request), NAV_COMPLETE);
    assert_int_equal(links_crossed(&y.path), 2);
    assert_near(nav_path_length_xz(&y.path), 2000 * (4 + hypot(7, 1)), 10);
    request.max_length = 23000;
    assert_int_equal(yard_ask(&y, request), NAV_COMPLETE);
    yard_free(&y);
}

TEST(a_costly_link_is_shunned_unless_costs_are_ignored) {
    yard y = {0};
    add_ring(&y);
    yard_add_link(&y, AT(9, 0, 15), AT(21, 0, 15))->cost = 5;
    yard_build(&y, NULL);
    assert_near(yard_length(&y, AT(5, 0, 15), AT(25, 0, 15)), 1000 * (2 * hypot(5, 5) + 10), 1);
    nav_request request = between(&y, AT(5, 0, 15), AT(25, 0, 15));
    request.ignore_costs = true;
    assert_int_equal(yard_ask(&y, request), NAV_COMPLETE);
    assert_near(nav_path_length_xz(&y.path), 20000, 1);
    yard_free(&y);
}

TEST(a_route_refracts_into_costly_ground) {
    yard y = {0};
    yard_add(&y, FLAT(0, 0, 30, 100));
    yard_add(&y, FLAT(30, 0, 70, 100, .area = 1));
    nav_profile profile = nav_profile_open();
    profile.costs[1] = 4.0f / 3;
    yard_build(&y, &profile);
    // Sines of 4/5 and 3/5 obey Snell's law.
    assert_near(yard_length(&y, AT(0, 0, 3), AT(70, 0, 73)), 100000, 2);
    assert_int_equal(y.path.count, 3);
    assert_near(y.path.items[1].spot.position.z, 43000, 10);
    yard_free(&y);
}

TEST(a_route_skirts_ground_that_costs_a_thousand) {
    yard y = {0};
    add_ring(&y);
    yard_add(&y, FLAT(10, 10, 20, 20, .area = 1));
    nav_profile profile = nav_profile_open();
    profile.costs[1] = 1000;
    yard_build(&y, &profile);
    assert_near(yard_length(&y, AT(7, 0, 14), AT(23, 0, 14)), 20000, 1);
    assert_int_equal(y.path.count, 4);
    assert_near(yard_length(&y, AT(7, 0, 14), AT(19, 0, 14)), 5000 + 10000 + 4000 + 1000, 10);
    yard_free(&y);
}

TEST(a_route_along_a_wall_of_many_vertices_takes_work_in_proportion) {
    yard y = {0};
    yard_add_tiles(&y, FLAT(0, 0, 1000, 1), 1);
    yard_add(&y, FLAT(999, 1, 1000, 5, .area = 1));
    nav_profile profile = nav_profile_open();
    profile.costs[1] = 3;
    yard_build(&y, &profile);
    for (int wall = 0; wall < 2; wall++) {
        assert_near(yard_length(&y, AT(0, 0, wall), AT(999, 0, 4)), 1002000, 2);
        assert_in_range(nav_scratch_work(y.scratch), 100, 2000);
    }
    yard_free(&y);
}

TEST(a_straight_walk_spends_the_budget_too) {
    yard y = {0};
    yard_add_tiles(&y, FLAT(0, 0, 10000, 1), 1);
    yard_build(&y, NULL);
    nav_request request = between(&y, AT(0, 0, 0.5), AT(10000, 0, 0.5));
    assert_int_equal(yard_ask(&y, request), NAV_COMPLETE);
    request.budget = NAV_BUDGET_QUICK;
    assert_int_equal(yard_ask(&y, request), NAV_OUT_OF_BUDGET);
    yard_free(&y);
}

// The cheapest way leaves at the critical angle, runs along the border and comes back the same way.
TEST(a_route_within_dear_ground_leaves_it_however_it_is_divided) {
    static const double tile_sizes[] = {100, 50, 20, 5};
    for (size_t i = 0; i < COUNT_OF(tile_sizes); i++) {
        yard y = {0};
        yard_add_tiles(&y, FLAT(0, 0, 100, 100, .area = 1), tile_sizes[i]);
        yard_add_tiles(&y, FLAT(0, -100, 100, 0), tile_sizes[i]);
        nav_profile profile = nav_profile_open();
        profile.costs[1] = 10;
        yard_build(&y, &profile);
        yard_length(&y, AT(7, 0, 1), AT(91, 0, 2));
        assert_near(path_cost(y.views[0], &y.path), 84000 + 3000 * sqrt(99), 100);
        yard_length(&y, AT(7, 0, 6), AT(13, 0, 6));
        assert_int_equal(y.path.count, 2);
        yard_free(&y);
    }
}

// The best way in is often by a side that does not face the start.
TEST(a_route_to_a_target_in_a_large_dear_polygon_is_the_cheapest) {
    yard y = {0};
    yard_add(&y, FLAT(60, 60, 120, 120, .area = 1));
    yard_add_tiles(&y, FLAT(0, 0, 180, 60), 10);
    yard_add_tiles(&y, FLAT(0, 120, 180, 180), 10);
    yard_add_tiles(&y, FLAT(0, 60, 60, 120), 10);
    yard_add_tiles(&y, FLAT(120, 60, 180, 120), 10);
    nav_profile profile = nav_profile_open();
    profile.costs[1] = 4;
    yard_build(&y, &profile);
    assert_non_null(y.views[0]->guide);
    dense_search *dense = dense_search_new(y.views[0], 16);
    const point3 starts[] = {AT(3, 0, 7), AT(55, 0, 93), AT(171, 0, 128), AT(63, 0, 71)};
    random_state random = {1};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        for (int target = 0; target < 25; target++) {
            double x = 61 + 58 * random_unit(&random), z = 61 + 58 * random_unit(&random);
            nav_request request = between(&y, starts[i], AT(x, 0, z));
            request.budget = NAV_BUDGET_FULL;
            assert_int_equal(nav_route(y.views[0], y.scratch, &request, &y.path), NAV_COMPLETE);
            double best = dense_search_cost(dense, request.from, request.to);
            assert_near(path_cost(y.views[0], &y.path), best, 0.01 * best);
        }
    dense_search_free(dense);
    yard_free(&y);
}

TEST(polygons_with_no_area_end_no_search) {
    yard y = {0};
    yard_read(&y, "v 0 0 0\nv 0 0 10\nv 10 0 10\nv 10 0 0\nv 10 0 5\nv 20 0 10\nv 20 0 5\nv 5 0 0\n"
                  "f 1 2 3 4\nf 4 3 5\nf 5 3 6 7\nf 1 4 8\nf 1 1 1\nf 4 5 3\n");
    yard_build(&y, NULL);
    assert_near(yard_length(&y, AT(7, 0, 1), AT(19, 0, 5)), 14000, 1);
    yard_free(&y);
}

TEST(routes_hold_at_the_limit_of_coordinates) {
    yard y = {0};
    yard_add(&y, FLAT(-100000, -100000, 100000, -99000));
    yard_add(&y, FLAT(99000, -99000, 100000, 99000));
    yard_add(&y, FLAT(-100000, 99000, 100000, 100000));
    yard_build(&y, NULL);
    assert_near(yard_length(&y, AT(-100000, 0, -100000), AT(-100000, 0, 100000)),
                1000 * (2 * hypot(199000, 1000) + 198000), 1);
    nav_request request = between(&y, AT(-100000, 0, -100000), AT(-100000, 0, 100000));
    request.max_length = request.budget = UINT32_MAX;
    assert_int_equal(yard_ask(&y, request), NAV_COMPLETE);
    yard_free(&y);
}

TEST(the_guide_is_left_out_where_a_polygon_has_thousands_of_ways_in) {
    yard y = {0};
    yard_add(&y, FLAT(0, 0, 4000, 10));
    yard_add_tiles(&y, FLAT(0, 10, 4000, 11), 1);
    for (int i = 0; i < 2000; i++)
        yard_add_link(&y, AT(2 * i + 0.5, 0, 10.5), AT(2 * i + 0.5, 0, 2))->cost = 1;
    nav_profile profile = nav_profile_open();
    profile.costs[0] = 10;
    yard_build(&y, &profile);
    assert_null(y.tables->guide);
    assert_near(yard_length(&y, AT(0, 0, 11), AT(1, 0, 11)), 1000, 1);
    yard_free(&y);
}

TEST(the_index_is_given_up_where_one_node_sees_too_much) {
    yard y = {0};
    // A link's end looks through every gap of a fence at every strip behind it.
    yard_add(&y, FLAT(0, -2000, 4000, 0));
    for (int i = 0; i < 2000; i++) {
        yard_add(&y, FLAT(2 * i, 0, 2 * i + 1, 0.01));
        yard_add(&y, FLAT(0, 0.01 + 0.1 * i, 4000, 0.11 + 0.1 * i));
    }
    yard_add_link(&y, AT(2000, 0, -1900), AT(2000, 0, -1800));
    yard_build(&y, NULL);
    assert_null(index_build(y.tables->view));
    yard_free(&y);
}

TEST(a_closed_door_turns_only_the_routes_that_meet_it) {
    yard y = {0};
    add_ring(&y);
    array_push(&y.doors, (nav_door_plan){NAV_DOOR_BOX, 0, {11, -1, 1}, {19, 1, 9}});
    yard_build(&y, NULL);
    yard_look(&y, y.surface, &(nav_door_set){.words = {1}});
    assert_near(yard_length(&y, AT(7, 0, 14), AT(23, 0, 14)), 1000 * (2 * hypot(3, 6) + 10), 1);
    assert_near(yard_length(&y, AT(7, 0, 16), AT(23, 0, 16)), 20000, 1);
    yard_look(&y, y.surface, NULL);
    assert_near(yard_length(&y, AT(7, 0, 14), AT(23, 0, 14)), 20000, 1);
    yard_free(&y);
}

static void move_part(yard *y, uint32_t part, point3 offset, bool removed) {
    y->parts[part].placement.offset = offset;
    y->parts[part].removed = removed;
    bool changed[YARD_PART_LIMIT] = {false};
    changed[part] = true;
    problem why;
    const nav_surface *patch = nav_surface_patch(y->surface, &y->layout, changed, &why);
    require(patch);
    yard_look(y, patch, NULL);
    nav_surface_release(patch);
}

TEST(a_bridge_welded_in_later_shortens_routes) {
    yard y = {.weld = 0.05};
    add_ring(&y);
    yard_add(&y, FLAT(110, 13, 120, 15, .part = 1));
    yard_build(&y, NULL);
    assert_near(yard_length(&y, AT(5, 0, 25), AT(25, 0, 9)), 1000 * (hypot(15, 5) + hypot(5, 11)),
                1);
    move_part(&y, 1, AT(-100, 0, 0), false);
    assert_near(yard_length(&y, AT(7, 0, 19), AT(23, 0, 9)), 10000 + hypot(10000, 2000), 1);
    assert_near(yard_length(&y, AT(5, 0, 21), AT(25, 0, 9)),
                1000 * (hypot(5, 6) + hypot(10, 2) + hypot(5, 4)), 1);
    move_part(&y, 1, AT(0, 0, 0), true);
    assert_near(yard_length(&y, AT(7, 0, 14), AT(23, 0, 14)), 20000, 1);
    yard_free(&y);
}

TEST(a_platform_takes_its_links_along) {
    yard y = {0};
    add_ring(&y);
    yard_add(&y, FLAT(12, 11, 18, 13, .part = 1));
    for (int side = -1; side <= 1; side += 2) {
        nav_link_plan *link = yard_add_link(&y, AT(15 + 2 * side, 0, 12), AT(15 + 6 * side, 0, 16));
        link->parts[0] = 1;
    }
    yard_build(&y, NULL);
    assert_near(yard_length(&y, AT(9, 0, 16), AT(21, 0, 16)), 1000 * (2 * hypot(4, 4) + 4), 1);
    move_part(&y, 1, AT(0, 0, 4), false);
    assert_near(yard_length(&y, AT(9, 0, 16), AT(21, 0, 16)), 12000, 1);
    move_part(&y, 1, AT(0, 0, 0), true);
    assert_near(yard_length(&y, AT(9, 0, 16), AT(21, 0, 16)), 1000 * (2 * hypot(1, 4) + 10), 1);
    yard_free(&y);
}

TEST(profiles_share_tables_when_they_see_the_same_ground) {
    yard y = {0};
    add_ring(&y);
    yard_add(&y, FLAT(10, 10, 20, 20, .area = 1));
    yard_add_link(&y, AT(1, 0, 1), AT(29, 0, 29))->shape.areas = 4;
    yard_build(&y, NULL);
    nav_profile other = nav_profile_open();
    other.costs[1] = 3;
    other.areas = 7;
    assert_true(nav_tables_serve_both(y.surface, &y.profile, &other));
    other.areas = 5;
    assert_false(nav_tables_serve_both(y.surface, &y.profile, &other));
    other.areas = 3;
    assert_false(nav_tables_serve_both(y.surface, &y.profile, &other));
    yard_free(&y);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_route_to_the_floor_above_takes_the_ramp),
        cmocka_unit_test(a_route_winds_round_the_pole_of_a_spiral_stair),
        cmocka_unit_test(an_open_floor_gives_two_corners),
        cmocka_unit_test(ground_that_touches_at_a_corner_is_not_connected_there),
        cmocka_unit_test(a_spent_budget_is_never_called_unreachable),
        cmocka_unit_test(a_route_of_too_many_corners_is_refused),
        cmocka_unit_test(an_unreachable_target_is_refused_with_no_search),
        cmocka_unit_test(approach_ends_at_the_nearest_ground_and_stays_there),
        cmocka_unit_test(a_length_limit_is_exact),
        cmocka_unit_test(a_length_limit_counts_the_height_of_a_link),
        cmocka_unit_test(a_long_link_is_used),
        cmocka_unit_test(a_hundred_links_leave_a_seam_walkable),
        cmocka_unit_test(a_drop_leads_down_and_never_up),
        cmocka_unit_test(a_one_way_link_to_an_island_has_no_way_back),
        cmocka_unit_test(links_chain_through_one_point_and_straight_up),
        cmocka_unit_test(a_wide_link_is_crossed_where_the_route_is_shortest),
        cmocka_unit_test(a_wide_link_leads_there_and_back_to_other_ground),
        cmocka_unit_test(a_costly_link_is_shunned_unless_costs_are_ignored),
        cmocka_unit_test(a_route_refracts_into_costly_ground),
        cmocka_unit_test(a_route_skirts_ground_that_costs_a_thousand),
        cmocka_unit_test(a_route_along_a_wall_of_many_vertices_takes_work_in_proportion),
        cmocka_unit_test(a_straight_walk_spends_the_budget_too),
        cmocka_unit_test(a_route_within_dear_ground_leaves_it_however_it_is_divided),
        cmocka_unit_test(a_route_to_a_target_in_a_large_dear_polygon_is_the_cheapest),
        cmocka_unit_test(polygons_with_no_area_end_no_search),
        cmocka_unit_test(routes_hold_at_the_limit_of_coordinates),
        cmocka_unit_test(the_guide_is_left_out_where_a_polygon_has_thousands_of_ways_in),
        cmocka_unit_test(the_index_is_given_up_where_one_node_sees_too_much),
        cmocka_unit_test(a_closed_door_turns_only_the_routes_that_meet_it),
        cmocka_unit_test(a_bridge_welded_in_later_shortens_routes),
        cmocka_unit_test(a_platform_takes_its_links_along),
        cmocka_unit_test(profiles_share_tables_when_they_see_the_same_ground),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
