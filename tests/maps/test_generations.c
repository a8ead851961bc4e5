// A change makes a new generation, and leaves the old one as it was.
#include <pthread.h>

#include "nav/locate.h"
#include "support/map_files.h"

#define UPRIGHT ((quaternion){.w = 1})

// A hall, and a ferry that carries one end of a link. A third part starts out removed.
static const map_generation *load_harbour(void) {
    return must_load(
        MANIFEST(
            "{'parts': [{'name': 'hall', 'file': 'floor.obj'},"
            "{'name': 'ferry', 'file': 'floor.obj', 'position': [20, 0, 0]},"
            "{'name': 'annex', 'file': 'floor.obj', 'position': [-20, 0, 0], "
            "'removed': true}],"
            "'links': [{'name': 'plank', 'start': [9, 0, 5], 'end': [1, 0, 5], "
            "'end_part': 'ferry'}, {'start': [1, 0, 5], 'end': [-11, 0, 5]}],"
            "'doors': [{'name': 'gate', 'link': 'plank'}, {'name': 'seal', 'part': 'annex'}]}"),
        NULL);
}

static const map_generation *placed(const map_generation *map, const char *part,
                                    map_placement placement) {
    problem why;
    const map_generation *next = map_with_placement(map, map_find_part(map, part), placement, &why);
    require(next);
    return next;
}

TEST(a_door_switch_shares_the_surface_and_the_tables) {
    const map_generation *open = load_harbour();
    const map_generation *shut = map_with_door(open, map_find_door(open, "gate"), true);
    assert_ptr_equal(map_surface(shut), map_surface(open));
    assert_non_null(map_view(shut, 0)->tables);
    assert_ptr_equal(map_view(shut, 0)->tables, map_view(open, 0)->tables);
    assert_string_equal(map_version(shut), map_version(open));
    assert_walk(open, AT(5, 0, 5), AT(25, 0, 5), 20);
    map_release(open);
    assert_int_equal(map_generations_alive(), 1);
    assert_walk(shut, AT(5, 0, 5), AT(25, 0, 5), NO_ROUTE);
    assert_int_equal(map_find_door(shut, "Gate"), NAV_NONE);
    map_release(shut);
    assert_int_equal(map_generations_alive(), 0);
}

TEST(profiles_with_the_same_ground_and_costs_share_a_view) {
    nav_profile profiles[4] = {nav_profile_open(), nav_profile_open(), nav_profile_open(),
                               nav_profile_open()};
    profiles[1].costs[9] = 5; // The map has no such area.
    profiles[2].costs[0] = 5;
    profiles[3].areas = 2;
    problem why;
    const map_generation *map =
        map_load("floor", floor_file("floor.obj", 10, 10), profiles, COUNT_OF(profiles), &why);
    require(map);
    assert_ptr_equal(map_view(map, 0), map_view(map, 1));
    assert_near(map_view(map, 2)->region_costs[0], 5, 0);
    assert_false(nav_is_open(map_view(map, 3), 0));
    map_release(map);
}

TEST(a_moved_part_takes_its_link_and_keeps_its_doors) {
    const map_generation *first = load_harbour();
    const map_generation *shut = map_with_door(first, map_find_door(first, "gate"), true);
    const map_generation *moved =
        placed(shut, "ferry", (map_placement){{50, 0, 0}, UPRIGHT, false});
    const map_generation *open = map_with_door(moved, map_find_door(first, "gate"), false);
    assert_walk(moved, AT(5, 0, 5), AT(55, 0, 5), NO_ROUTE);
    assert_walk(open, AT(5, 0, 5), AT(55, 0, 5), 50);
    assert_false(has_ground(open, 25, 0, 5));
    assert_walk(first, AT(5, 0, 5), AT(25, 0, 5), 20);
    assert_true(map_part_is_changed(open, map_find_part(open, "ferry")));
    assert_false(map_part_is_changed(open, map_find_part(open, "hall")));
    assert_string_equal(map_version(open), map_version(first));

    const map_generation *back = placed(open, "ferry", (map_placement){{20, 0, 0}, UPRIGHT, false});
    assert_ptr_equal(map_surface(back), map_surface(first));
    const map_generation *all[] = {first, shut, moved, open, back};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        map_release(all[i]);
    assert_int_equal(map_generations_alive(), 0);
}

static bool has_ground_in(const map_generation *map, const char *part, point3 point) {
    nav_spot spot;
    const nav_view *view = map_view_in(map, 0, frame_of_part(map_find_part(map, part)));
    return nav_sample(view, point3_to_mm(point), 0, 10, &spot);
}

TEST(a_gliding_part_has_a_view_of_its_own_and_leaves_its_berth_free) {
    const map_generation *first =
        must_load(MANIFEST("{'weld': 0.5, 'parts': [{'name': 'pier', 'file': 'floor.obj'},"
                           "{'name': 'one', 'file': 'floor.obj', 'position': [10.2, 0, 0]},"
                           "{'name': 'two', 'file': 'floor.obj', 'position': [50, 0, 0]}]}"),
                  NULL);
    const map_generation *away = map_with_gliding_part(first, map_find_part(first, "one"),
                                                       &(obstacle_work){0}, &(problem){""});
    assert_ptr_equal(map_surface(away), map_surface(first));
    assert_walk(first, AT(5, 0, 5), AT(15, 0, 5), 10);
    assert_false(has_ground(away, 15, 0, 5));
    assert_true(has_ground_in(away, "one", AT(15, 0, 5)));
    assert_false(has_ground_in(away, "one", AT(5, 0, 5)));
    assert_false(has_ground_in(away, "one", AT(10.1, 0, 5)));
    assert_false(has_ground_in(away, "pier", AT(10.1, 0, 5)));

    const map_generation *taken =
        placed(away, "two", (map_placement){{10.2, 0, 0}, UPRIGHT, false});
    assert_walk(taken, AT(5, 0, 5), AT(15, 0, 5), 10);
    assert_true(has_ground_in(taken, "one", AT(15, 0, 5)));
    const map_generation *docked =
        placed(taken, "one", (map_placement){{-10, 0, 0}, UPRIGHT, false});
    assert_int_equal(map_gliding_parts(docked)->count, 0);
    assert_walk(docked, AT(-5, 0, 5), AT(15, 0, 5), 20);
    const map_generation *all[] = {first, away, taken, docked};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        map_release(all[i]);
}

TEST(a_part_that_starts_out_removed_arrives_with_its_link_and_door) {
    const map_generation *first = load_harbour();
    assert_false(has_ground(first, -15, 0, 5));
    const map_generation *added =
        placed(first, "annex", (map_placement){{-20, 0, 0}, UPRIGHT, false});
    assert_walk(added, AT(5, 0, 5), AT(-15, 0, 5), 20);
    const map_generation *sealed = map_with_door(added, map_find_door(added, "seal"), true);
    assert_false(has_ground(sealed, -15, 0, 5));
    map_release(first);
    map_release(added);
    map_release(sealed);
}

TEST(a_bad_placement_is_refused_by_name) {
    const struct {
        map_placement placement;
        const char *error;
    } cases[] = {
        {{{NAN, 0, 0}, UPRIGHT, false}, "out of range"},
        {{{99999, 0, 0}, UPRIGHT, false}, "origin"},
        {{{0, 0, 0}, {0, 0, 0, 0}, false}, "the rotation is not one"},
        {{{0, 0, 0}, {NAN, 0, 0, 1}, false}, "the rotation is not one"},
        {{{0, 0, 0}, {M_SQRT1_2, 0, 0, M_SQRT1_2}, false}, "on edge"},
    };
    const map_generation *map = load_harbour();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        problem why;
        assert_null(map_with_placement(map, map_find_part(map, "ferry"), cases[i].placement, &why));
        assert_contains(why.text, "\"ferry\"");
        assert_contains(why.text, cases[i].error);
    }
    assert_int_equal(map_generations_alive(), 1);
    map_release(map);
}

// Takes over a reference, and returns its last generation.
static void *sail(void *start) {
    const map_generation *map = start;
    for (int step = 1; map && step <= 200; step++) {
        problem why;
        const map_generation *switched = map_with_door(map, 0, step % 2);
        map_release(map);
        map = map_with_placement(switched, 1, (map_placement){{20 + step, 0, 0}, UPRIGHT, false},
                                 &why);
        map_release(switched);
    }
    return (void *)map;
}

TEST(threads_change_one_map_apart) {
    const map_generation *map = load_harbour();
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        require(pthread_create(&threads[i], NULL, sail, (void *)map_retain(map)) == 0);
    map_release(map);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *last = NULL;
        require(pthread_join(threads[i], &last) == 0 && last);
        assert_walk(last, AT(5, 0, 5), AT(225, 0, 5), 220);
        map_release(last);
    }
    assert_int_equal(map_generations_alive(), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_door_switch_shares_the_surface_and_the_tables),
        cmocka_unit_test(profiles_with_the_same_ground_and_costs_share_a_view),
        cmocka_unit_test(a_moved_part_takes_its_link_and_keeps_its_doors),
        cmocka_unit_test(a_gliding_part_has_a_view_of_its_own_and_leaves_its_berth_free),
        cmocka_unit_test(a_part_that_starts_out_removed_arrives_with_its_link_and_door),
        cmocka_unit_test(a_bad_placement_is_refused_by_name),
        cmocka_unit_test(threads_change_one_map_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
