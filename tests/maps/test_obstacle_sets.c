// What obstacles do to a map: to its routes, floors, links, parts and profiles.
#include "nav/locate.h"
#include "support/map_files.h"
#include "support/obstacle_yard.h"

static map_obstacle box(uint32_t id, point3 centre, double width, double length) {
    return (map_obstacle){.id = id,
                          .shape = {point3_to_mm(centre), .width = (uint32_t)(width * 1000),
                                    .length = (uint32_t)(length * 1000)}};
}

// Both release `map`.
static const map_generation *changed(const map_generation *map, obstacle_change change) {
    problem why;
    const map_generation *next =
        map_with_obstacles(map, &change, &(obstacle_work){UINT64_MAX, 0}, &why);
    require(next);
    map_release(map);
    return next;
}

static const map_generation *with(const map_generation *map, map_obstacle obstacle) {
    return changed(map, (obstacle_change){.set = &obstacle, .set_count = 1});
}

static const map_generation *square(void) {
    return must_load(floor_file("square.obj", 20, 20), NULL);
}

static bool stands_at(const map_generation *map, uint32_t profile, point3 point) {
    nav_spot spot;
    return nav_sample(map_view(map, profile), point3_to_mm(point), 0, 100, &spot);
}

TEST(a_route_goes_round_a_building_and_removing_it_restores_the_map) {
    const map_generation *map = with(square(), box(7, AT(10, 0, 10), 4, 4));
    assert_walk(map, AT(2, 0, 10), AT(18, 0, 10), 16.649);
    map = with(map, box(7, AT(10, 0, 3), 4, 4));
    assert_int_equal(obstacle_set_count(map_obstacles(map)), 1);
    assert_walk(map, AT(2, 0, 10), AT(18, 0, 10), 16);
    map = changed(map, (obstacle_change){.removed = (uint32_t[]){7, 8}, .removed_count = 2});
    assert_null(map_obstacles(map));
    assert_ptr_equal(map_view(map, 0)->surface, map_surface(map));
    map_release(map);
    assert_int_equal(map_generations_alive(), 0);
}

TEST(obstacles_that_touch_leave_no_gap_at_any_angle) {
    // Each is 10.625 m long, so that both centres are on whole millimetres.
    static const nav_xz steps[] = {
        {0, 10625}, {6375, 8500}, {2975, 10200}, {5000, 9375}, {3740, 9945}};
    for (size_t i = 0; i < 2 * COUNT_OF(steps); i++) {
        nav_xz step = {steps[i / 2].x * (i % 2 ? -1 : 1), steps[i / 2].z};
        const map_generation *map = square();
        for (int32_t side = -1; side <= 1; side += 2) {
            map_obstacle half = box((uint32_t)(side + 2), AT(10, 0, 10), 0.333, 21.25);
            half.shape.centre.x += side * step.x;
            half.shape.centre.z += side * step.z;
            half.shape.direction = step;
            map = with(map, half);
        }
        assert_walk(map, AT(1, 0, 10), AT(19, 0, 10), NO_ROUTE);
        map_release(map);
    }
}

TEST(each_profile_keeps_its_radius_and_may_ignore_an_obstacle) {
    nav_profile profiles[3] = {nav_profile_open(), nav_profile_open(), nav_profile_open()};
    profiles[1].radius = 500;
    problem why;
    const map_generation *map =
        map_load("square", floor_file("square.obj", 20, 20), profiles, 3, &why);
    require(map);
    map = with(map, box(1, AT(10, 0, 10), 4, 4));
    assert_ptr_equal(map_view(map, 0), map_view(map, 2));
    assert_true(stands_at(map, 0, AT(8, 0, 10)));
    assert_false(stands_at(map, 0, AT(8.001, 0, 10)));
    assert_true(stands_at(map, 1, AT(7.5, 0, 10)));
    assert_false(stands_at(map, 1, AT(7.501, 0, 10)));
    map_obstacle ward = box(2, AT(3, 0, 3), 2, 2);
    ward.ignored_by[0] = 1 << 2;
    map = with(map, ward);
    assert_false(stands_at(map, 0, AT(3, 0, 3)));
    assert_true(stands_at(map, 2, AT(3, 0, 3)));
    assert_false(stands_at(map, 2, AT(10, 0, 10)));
    map_release(map);
}

TEST(an_obstacle_cuts_its_own_floor_all_the_way_up_a_slope) {
    // A ramp that rises 5 m in 10, with one level floor over it and one under it.
    const char *path =
        scratch_file("floors.obj", "v 0 0 0\nv 10 5 0\nv 10 5 10\nv 0 0 10\nv 20 10 0\nv 20 10 10\n"
                                   "v 0 -3 0\nv 20 -3 0\nv 20 -3 10\nv 0 -3 10\n"
                                   "v 0 13 0\nv 20 13 0\nv 20 13 10\nv 0 13 10\n"
                                   "f 1 2 3 4\nf 2 5 6 3\nf 7 8 9 10\nf 11 12 13 14\n");
    const map_generation *map = with(must_load(path, NULL), box(1, AT(10, 5, 5), 18, 2));
    assert_false(stands_at(map, 0, AT(1.5, 0.75, 5)));
    assert_false(stands_at(map, 0, AT(18.5, 9.25, 5)));
    assert_true(stands_at(map, 0, AT(10, -3, 5)));
    assert_true(stands_at(map, 0, AT(10, 13, 5)));
    map_obstacle tall = box(1, AT(10, 9, 5), 2, 2);
    tall.shape.height = 4500;
    map = with(map, tall);
    assert_false(stands_at(map, 0, AT(10, 5, 5)));
    assert_false(stands_at(map, 0, AT(10, 13, 5)));
    assert_true(stands_at(map, 0, AT(10, -3, 5)));
    map_release(map);
}

TEST(a_wall_has_no_hole_where_its_floor_runs_on_under_a_ramp) {
    const char *path = scratch_file(
        "ramp.obj", "v 0 0 0\nv 10 0 0\nv 10 0 4\nv 0 0 4\nv 20 5 0\nv 20 5 4\n"
                    "v 14 0 0\nv 30 0 0\nv 30 0 4\nv 14 0 4\nf 1 2 3 4\nf 2 5 6 3\nf 7 8 9 10\n");
    const map_generation *map = with(must_load(path, NULL), box(1, AT(9, 0, 2), 36, 1));
    assert_false(stands_at(map, 0, AT(18, 4, 2)));
    assert_false(stands_at(map, 0, AT(25, 0, 2)));
    map_release(map);
}

TEST(nor_at_the_foot_of_a_ramp_that_is_high_beside_its_centre) {
    const char *path = scratch_file(
        "foot.obj", "v 0 0 0\nv 4 0 0\nv 4 0 4\nv 0 0 4\nv 5 5 0\nv 15 0 0\nv 15 0 4\nv 5 5 4\n"
                    "v 20 0 0\nv 20 0 4\nf 1 2 3 4\nf 5 6 7 8\nf 6 9 10 7\n");
    const map_generation *map = with(must_load(path, NULL), box(1, AT(2, 0, 2), 40, 1));
    assert_false(stands_at(map, 0, AT(17, 0, 2)));
    assert_true(stands_at(map, 0, AT(17, 0, 3)));
    map_release(map);
}

TEST(an_obstacle_closes_the_link_under_it_and_goes_with_its_part) {
    const map_generation *map = must_load(
        MANIFEST("{'parts': [{'name': 'hall', 'file': 'floor.obj'},"
                 "{'name': 'ferry', 'file': 'floor.obj', 'position': [20, 0, 0]}],"
                 "'links': [{'start': [9, 0, 5], 'end': [1, 0, 5], 'end_part': 'ferry'}]}"),
        NULL);
    map = with(map, box(1, AT(21, 0, 5), 1, 3));
    assert_walk(map, AT(5, 0, 5), AT(25, 0, 5), NO_ROUTE);
    problem why;
    map_placement turned = {{50, 0, 0}, {0, M_SQRT1_2, 0, M_SQRT1_2}, false};
    const map_generation *moved =
        map_with_placement(map, map_find_part(map, "ferry"), turned, &why);
    require(moved);
    assert_false(stands_at(moved, 0, AT(56.4, 0, -1)));
    assert_true(stands_at(moved, 0, AT(55, 0, -1.6)));
    assert_walk(moved, AT(5, 0, 5), AT(55, 0, -5), NO_ROUTE);
    moved = changed(moved, (obstacle_change){.removed = (uint32_t[]){1}, .removed_count = 1});
    assert_true(walk_length(moved, AT(5, 0, 5), AT(55, 0, -5)) > 0);
    map_release(moved);
    map_release(map);
}

static const map_generation *cut_anew(const map_generation *map) {
    const map_generation *fresh = map_without_obstacles(map);
    for (const map_obstacle *each = obstacle_set_after(map_obstacles(map), 0); each;
         each = obstacle_set_after(map_obstacles(map), each->id))
        fresh = with(fresh, *each);
    return fresh;
}

TEST(a_part_that_moves_step_by_step_has_only_the_obstacles_near_it_cut_again) {
    floor_file("hall.obj", 60, 20);
    const map_generation *map =
        must_load(MANIFEST("{'parts': [{'name': 'hall', 'file': 'hall.obj'}, {'name': 'yard', "
                           "'file': 'floor.obj', 'position': [-20, 0, 0]},"
                           "{'name': 'lift', 'file': 'floor.obj', 'position': [40, 3, 0]}],"
                           "'links': [{'start': [1, 0, 5], 'end': [1, 0, 5], 'end_part': 'lift'}, "
                           "{'start': [3, 0, 5], 'end': [-12, 0, 5]}]}"),
                  NULL);
    random_state random = {1};
    map = with(map, box(1, AT(-15, 0, 5), 1, 11));
    map = with(map, box(2, AT(45, 3, 5), 1, 12));
    for (uint32_t step = 0; step < 60; step++) {
        map_obstacle any =
            box(3 + step % 20, AT(60 * random_unit(&random), 0, 20 * random_unit(&random)), 1,
                25 * random_unit(&random) + 1);
        any.shape.height = step % 2 * 5000;
        map = with(map, any);
        problem why;
        double turn = 0.3 * random_unit(&random);
        map_placement next = {
            {20 + 30 * random_unit(&random), 3, 5}, {0, sin(turn), 0, cos(turn)}, false};
        const map_generation *moved =
            map_with_placement(map, map_find_part(map, "lift"), next, &why);
        require(moved);
        const map_generation *fresh = cut_anew(moved);
        assert_int_equal(ground_digest(map_view(moved, 0)), ground_digest(map_view(fresh, 0)));
        yard_check_structure(&(obstacle_yard){.view = (nav_view *)map_view(moved, 0)});
        assert_int_equal(obstacle_set_find(map_obstacles(moved), 1) ==
                             obstacle_set_find(map_obstacles(map), 1),
                         step > 0);
        map_release(fresh);
        map_release(map);
        map = moved;
    }
    map_release(map);
}

TEST(a_change_that_passes_its_limit_of_work_changes_nothing) {
    const map_generation *map = square();
    map_obstacle one = box(1, AT(10, 0, 10), 4, 4);
    obstacle_work work = {1, 0};
    problem why;
    assert_null(
        map_with_obstacles(map, &(obstacle_change){.set = &one, .set_count = 1}, &work, &why));
    assert_true(work.spent > work.limit);
    assert_walk(map, AT(2, 0, 10), AT(18, 0, 10), 16);
    map_release(map);
    assert_int_equal(map_generations_alive(), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_route_goes_round_a_building_and_removing_it_restores_the_map),
        cmocka_unit_test(obstacles_that_touch_leave_no_gap_at_any_angle),
        cmocka_unit_test(each_profile_keeps_its_radius_and_may_ignore_an_obstacle),
        cmocka_unit_test(an_obstacle_cuts_its_own_floor_all_the_way_up_a_slope),
        cmocka_unit_test(a_wall_has_no_hole_where_its_floor_runs_on_under_a_ramp),
        cmocka_unit_test(nor_at_the_foot_of_a_ramp_that_is_high_beside_its_centre),
        cmocka_unit_test(an_obstacle_closes_the_link_under_it_and_goes_with_its_part),
        cmocka_unit_test(a_part_that_moves_step_by_step_has_only_the_obstacles_near_it_cut_again),
        cmocka_unit_test(a_change_that_passes_its_limit_of_work_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
