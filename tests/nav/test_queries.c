#include "nav/locate.h"
#include "nav/polygon.h"
#include "nav/trace.h"
#include "support/ground.h"
#include "support/testing.h"

static const point3 origin = {0, 0, 0};

// Floors at y 0 and 3 over x 0..20, z 0..10, joined by a ramp that doubles back beyond x 20.
static const char two_floors[] = "v 0 0 0\nv 20 0 0\nv 20 0 5\nv 20 0 10\nv 0 0 10\n"
                                 "v 0 3 0\nv 20 3 0\nv 20 3 5\nv 20 3 10\nv 0 3 10\n"
                                 "v 26 1.5 0\nv 26 1.5 5\nv 26 1.5 10\nv 30 1.5 0\nv 30 1.5 10\n"
                                 "f 1 2 3 4 5\nf 6 7 8 9 10\nf 2 11 12 3\nf 8 12 13 9\n"
                                 "f 11 14 15 13 12\n";

static void assert_at(nav_spot spot, int32_t x, int32_t y, int32_t z) {
    assert_int_equal(spot.position.x, x);
    assert_int_equal(spot.position.y, y);
    assert_int_equal(spot.position.z, z);
}

TEST(sampling_never_widens_its_search) {
    test_ground g = {0};
    ground_add_floor(&g, 10, 10, origin);
    ground_build(&g);
    nav_spot spot;
    assert_false(nav_sample(g.view, (vec3){11000, 0, 5000}, 300, 1000, &spot));
    assert_false(nav_sample(g.view, (vec3){5000, 1500, 5000}, 300, 1000, &spot));
    assert_false(
        nav_sample(g.view, (vec3){INT32_MAX, 0, INT32_MIN}, UINT32_MAX, UINT32_MAX, &spot));
    assert_true(nav_sample(g.view, (vec3){10200, 0, 5000}, 300, 1000, &spot));
    assert_at(spot, 10000, 0, 5000);
    assert_true(nav_sample(g.view, (vec3){-99000000, 0, 5000}, UINT32_MAX, 1000, &spot));
    assert_at(spot, 0, 0, 5000);
    ground_free(&g);
}

TEST(sampling_takes_the_nearer_floor_and_keeps_xz_on_a_slope) {
    test_ground g = {0};
    ground_add_obj(&g, two_floors, origin);
    ground_build(&g);
    nav_spot spot;
    assert_true(nav_sample(g.view, (vec3){5000, 1600, 5000}, 300, 2000, &spot));
    assert_at(spot, 5000, 3000, 5000);
    assert_true(nav_sample(g.view, (vec3){25990, 2300, 1000}, 300, 1000, &spot));
    assert_at(spot, 25990, 1498, 1000);
    ground_free(&g);
}

TEST(a_straight_walk_keeps_to_its_floor) {
    test_ground g = {0};
    ground_add_obj(&g, two_floors, origin);
    ground_build(&g);
    nav_spot below = ground_spot(g.view, 2, 0, 5);
    assert_false(nav_sees(g.view, below, ground_spot(g.view, 3, 3, 5)));
    assert_false(nav_same_place(g.view, below, ground_spot(g.view, 2, 3, 5)));
    assert_at(nav_trace(g.view, below, (nav_xz){3000, 5000}).spot, 3000, 0, 5000);
    ground_free(&g);
}

TEST(a_walk_along_a_slit_may_take_either_side) {
    test_ground g = {0};
    ground_add_obj(&g, two_floors, origin);
    ground_build(&g);
    nav_spot landing = ground_spot(g.view, 29, 1.5, 5);
    for (int floor = 0; floor <= 3; floor += 3) {
        nav_spot end = ground_spot(g.view, 17, floor, 5);
        assert_true(nav_sees(g.view, landing, end));
        assert_true(nav_sees(g.view, end, landing));
        assert_at(nav_along(g.view, landing, end, 0.5), 23000, 750 + 500 * floor, 5000);
    }
    ground_free(&g);
}

TEST(a_line_that_clips_walls_by_rounding_is_followed_past_them) {
    test_ground g = {0};
    // Two teeth reach 1 mm across z = 5.
    ground_add_obj(&g,
                   "v 0 0 0\nv 10 0 0\nv 20 0 0\nv 30 0 0\nv 30 0 9\nv 20 0 4.999\nv 16 0 9\n"
                   "v 14 0 9\nv 10 0 4.999\nv 0 0 9\nf 1 2 9 10\nf 2 3 6 7 8 9\nf 3 4 5 6\n",
                   origin);
    ground_build(&g);
    nav_spot from = ground_spot(g.view, 0, 0, 5), to = ground_spot(g.view, 30, 0, 5);
    assert_false(nav_sees(g.view, from, to));
    for (int32_t x = 3000; x < 30000; x += 6000)
        assert_at(nav_along(g.view, from, to, x / 30000.0), x, 0, 5000);
    ground_free(&g);
}

TEST(polygons_that_touch_at_a_corner_are_not_joined) {
    test_ground g = {0};
    ground_add_obj(&g,
                   "v 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0 1\nv 2 0 1\nv 2 0 2\nv 1 0 2\n"
                   "f 1 2 3 4\nf 3 5 6 7\n",
                   origin);
    ground_build(&g);
    nav_hit hit = nav_trace(g.view, ground_spot(g.view, 0, 0, 0), (nav_xz){2000, 2000});
    assert_true(hit.blocked);
    assert_at(hit.spot, 1000, 0, 1000);
    ground_free(&g);
}

TEST(a_slide_follows_a_wall_and_resumes_past_its_end) {
    test_ground g = {0};
    ground_add_obj(&g, "v 0 0 0\nv 20 0 0\nv 20 0 20\nv 6 0 20\nv 6 0 2\nv 0 0 2\nf 1 2 3 4 5 6\n",
                   origin);
    ground_build(&g);
    nav_path path = {0};
    nav_hit hit = nav_slide(g.view, ground_spot(g.view, 1, 0, 1), (nav_xz){9000, 9000}, &path);
    assert_true(hit.blocked);
    assert_int_equal(path.count, 4);
    assert_at(path.items[1].spot, 2000, 0, 2000);
    assert_at(path.items[2].spot, 6000, 0, 2000);
    assert_at(hit.spot, 9000, 0, 5000);
    hit = nav_slide(g.view, ground_spot(g.view, 1, 0, 2), (nav_xz){1000, 9000}, &path);
    assert_int_equal(path.count, 1);
    assert_true(vec3_equal(hit.normal, (vec3){0, 0, -1000}));
    assert_at(nav_slide(g.view, hit.spot, (nav_xz){-5000, 9000}, &path).spot, 0, 0, 2000);
    array_free(&path);
    ground_free(&g);
}

static void add_two_islands(test_ground *g) {
    ground_add_floor(g, 10, 10, origin);
    ground_add_floor(g, 10, 10, (point3){15, 0, 0});
    ground_build(g);
}

TEST(the_last_and_the_nearest_ground_respect_reachability) {
    test_ground g = {0};
    add_two_islands(&g);
    nav_spot start = ground_spot(g.view, 2, 0, 5), spot;
    assert_true(nav_last_ground(g.view, start.position, (vec3){30000, 0, 5000}, NAV_NONE, &spot));
    assert_at(spot, 25000, 0, 5000);
    assert_true(
        nav_last_ground(g.view, start.position, (vec3){20000, 0, 5000}, start.polygon, &spot));
    assert_at(spot, 10000, 0, 5000);
    assert_true(nav_nearest(g.view, (vec3){90000000, 0, 5000}, start.polygon, &spot));
    assert_at(spot, 10000, 0, 5000);
    ground_free(&g);
}

TEST(random_points_are_uniform_and_reachable) {
    test_ground g = {0};
    add_two_islands(&g);
    random_state random = {3};
    nav_ring ring = {{12500, 0, 5000}, 0, UINT32_MAX, {0, 0}, 0, .reachable_from = NAV_NONE};
    ring.reachable_from = ground_spot(g.view, 2, 0, 5).polygon;
    uint32_t counts[16] = {0};
    nav_spot spot;
    for (int i = 0; i < 16000; i++) {
        require(nav_random_point(g.view, &ring, &random, &spot) && spot.position.x <= 10000);
        counts[spot.position.x * 4 / 10001 * 4 + spot.position.z * 4 / 10001]++;
    }
    for (int cell = 0; cell < 16; cell++)
        assert_near(counts[cell], 1000, 130);
    ring.max_distance = 2400;
    assert_false(nav_random_point(g.view, &ring, &random, &spot));
    ground_free(&g);
}

TEST(random_points_are_found_in_the_thinnest_rings_and_sectors) {
    test_ground g = {0};
    add_two_islands(&g);
    random_state random = {4};
    const nav_ring rings[] = {
        {{5000, 0, 5000}, 3000, 3000, {0, 0}, 0, .reachable_from = NAV_NONE},
        {{5000, 0, 5000}, 0, 0, {0, 0}, 0, .reachable_from = NAV_NONE},
        {{12500, 0, 5000}, 0, 2501, {1, 0}, 45, .reachable_from = NAV_NONE},
        {{5000, 0, 5000}, 1000, 4000, {-3, 1}, 0, .reachable_from = NAV_NONE},
        {{5000, 0, 5000}, 1000, 4000, {0, -7}, 135, .reachable_from = NAV_NONE},
        {{-50000000, 0, 5000}, 50005000, 50005000, {0, 0}, 0, .reachable_from = NAV_NONE},
    };
    for (size_t i = 0; i < 20 * COUNT_OF(rings); i++) {
        const nav_ring *ring = &rings[i / 20];
        nav_spot spot;
        require(nav_random_point(g.view, ring, &random, &spot));
        double distance = vec3_distance_xz(spot.position, ring->centre);
        assert_true(distance > ring->min_distance - 1.0 && distance < ring->max_distance + 1.0);
        double bearing = atan2(spot.position.z - ring->centre.z, spot.position.x - ring->centre.x);
        double off = remainder(bearing - atan2(ring->direction.z, ring->direction.x), 2 * M_PI);
        if (ring->direction.x || ring->direction.z)
            assert_true(fabs(off) * 180 / M_PI < ring->half_angle_degrees + 0.05);
    }
    ground_free(&g);
}

static nav_spot corner_or_centre(const nav_surface *surface, random_state *random) {
    uint32_t polygon = random_below(random, surface->polygon_count);
    nav_xz corner = nav_polygon_at(surface, polygon)->edges[random_below(random, 3)].from;
    return random_below(random, 2) ? nav_centre(surface, polygon)
                                   : nav_spot_at(surface, polygon, corner);
}

static void assert_on_ground(const nav_view *view, nav_spot spot) {
    nav_spot again;
    assert_true(
        nav_polygon_holds(nav_polygon_at(view->surface, spot.polygon), nav_xz_of(spot.position)));
    assert_true(nav_sample(view, spot.position, 0, 20, &again));
}

static void check_walks(const nav_view *view, random_state *random, nav_path *path) {
    nav_spot from = corner_or_centre(view->surface, random);
    nav_xz to = nav_xz_of(corner_or_centre(view->surface, random).position);
    nav_hit hit = nav_trace(view, from, to);
    assert_on_ground(view, hit.spot);
    assert_true(nav_sees(view, from, hit.spot) && nav_sees(view, hit.spot, from));
    nav_point start = nav_point_of(nav_xz_of(from.position));
    nav_point end = nav_point_of(nav_xz_of(hit.spot.position));
    assert_near(nav_point_distance(nav_segment_nearest(start, nav_point_of(to), end), end), 0, 2.2);
    double fraction = random_unit(random);
    nav_spot between = nav_along(view, from, hit.spot, fraction);
    assert_on_ground(view, between);
    assert_near(nav_point_distance(nav_point_between(start, end, fraction),
                                   nav_point_of(nav_xz_of(between.position))),
                0, 2.2);
    nav_slide(view, from, to, path);
    assert_true(nav_path_length_xz(path) <=
                nav_point_distance(start, nav_point_of(to)) + 3 * path->count);
    for (uint32_t i = 1; i < path->count; i++)
        assert_true(nav_sees(view, path->items[i - 1].spot, path->items[i].spot));
}

TEST(walks_between_corners_of_real_meshes_stay_on_the_ground) {
    const char *names[] = {"benchmarks/iron-harvest.obj", "detour/rnjs_tiled.bin",
                           "unity/u2021-floors-areas.asset", "godot/g3-large-terrain.tscn"};
    for (size_t i = 0; i < 2 * COUNT_OF(names); i++) {
        const char *path = sample_path(names[i / 2]);
        double turn = i % 2 ? 0.3 : 0;
        test_ground g = {0};
        ground_add_file(&g, path, origin)->placement =
            transform_of(origin, (quaternion){0, sin(turn), 0, cos(turn)}, false);
        ground_build(&g);
        random_state random = {i};
        nav_path slide = {0};
        for (int walk = 0; walk < 5000; walk++)
            check_walks(g.view, &random, &slide);
        array_free(&slide);
        ground_free(&g);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sampling_never_widens_its_search),
        cmocka_unit_test(sampling_takes_the_nearer_floor_and_keeps_xz_on_a_slope),
        cmocka_unit_test(a_straight_walk_keeps_to_its_floor),
        cmocka_unit_test(a_walk_along_a_slit_may_take_either_side),
        cmocka_unit_test(a_line_that_clips_walls_by_rounding_is_followed_past_them),
        cmocka_unit_test(polygons_that_touch_at_a_corner_are_not_joined),
        cmocka_unit_test(a_slide_follows_a_wall_and_resumes_past_its_end),
        cmocka_unit_test(the_last_and_the_nearest_ground_respect_reachability),
        cmocka_unit_test(random_points_are_uniform_and_reachable),
        cmocka_unit_test(random_points_are_found_in_the_thinnest_rings_and_sectors),
        cmocka_unit_test(walks_between_corners_of_real_meshes_stay_on_the_ground),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
