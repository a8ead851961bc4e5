#include "nav/locate.h"
#include "nav/trace.h"
#include "support/ground.h"
#include "support/testing.h"

enum {
    WEST,
    EAST,
    PLATFORM
};

// Two banks with a 4 m gap, and a platform that can span it.
static void add_banks(test_ground *g, point3 platform) {
    ground_add_obj(g,
                   "v 0 0 0\nv 10 0 0\nv 10 0 10\nv 0 0 10\nv 10 0 20\nv 0 0 20\n"
                   "f 1 2 3\nf 1 3 4\nf 4 3 5\nf 4 5 6\n",
                   (point3){0, 0, 0});
    ground_add_floor(g, 10, 20, (point3){14, 0, 0});
    ground_add_floor(g, 3.9, 3, platform);
}

static nav_view *view_of_patch(test_ground *g, uint32_t part) {
    bool changed[GROUND_PART_LIMIT] = {false};
    changed[part] = true;
    problem why;
    const nav_surface *patch = nav_surface_patch(g->surface, &g->layout, changed, &why);
    require(patch);
    nav_profile profile = nav_profile_open();
    nav_view *view = nav_view_new(patch, &profile, NULL, NULL);
    nav_surface_release(patch);
    ground_check(view);
    return view;
}

static bool banks_are_joined(const nav_view *view) {
    return nav_reaches(view, ground_spot(view, 1, 0, 1).polygon,
                       ground_spot(view, 20, 0, 1).polygon);
}

TEST(a_moved_part_welds_where_it_is_and_not_where_it_was) {
    test_ground g = {.layout.weld = 0.1};
    add_banks(&g, (point3){10.05, 0, 1});
    ground_build(&g);
    g.parts[PLATFORM].placement.offset.z = 9;
    nav_view *moved = view_of_patch(&g, PLATFORM);
    assert_true(nav_sees(moved, ground_spot(moved, 1, 0, 9.5), ground_spot(moved, 20, 0, 11)));
    assert_int_equal(
        nav_trace(moved, ground_spot(moved, 1, 0, 2), (nav_xz){20000, 2000}).spot.position.x,
        10000);
    assert_near(ground_area(moved), 412, 1e-9);
    g.parts[PLATFORM].removed = true;
    nav_view *removed = view_of_patch(&g, PLATFORM);
    assert_false(banks_are_joined(removed));
    assert_near(ground_area(removed), 400, 1e-9);
    assert_true(nav_sees(g.view, ground_spot(g.view, 1, 0, 2), ground_spot(g.view, 20, 0, 2)));
    nav_view_free(moved);
    nav_view_free(removed);
    ground_free(&g);
}

TEST(links_move_with_their_part_and_attach_again) {
    test_ground g = {0};
    add_banks(&g, (point3){10, 0, 40});
    const nav_link_plan links[] = {
        {{{1, 0, 1}, {-1, 0, 1}, 0.5, 1, 1, .bidirectional = true},
         {PLATFORM, PLATFORM},
         0,
         -1,
         {0}},
        {{{9, 0, 5}, {11, 0, 5}, 0.5, 1, 1, .bidirectional = true},
         {NAV_NONE, NAV_NONE},
         0,
         -1,
         {0}},
        {{{3, 0, 1}, {15, 0, 5}, 0.5, 1, 1, .bidirectional = true},
         {PLATFORM, NAV_NONE},
         0,
         -1,
         {0}},
        {{{1, 0, 1}, {1, 0, 19}, 0.5, 1, 1, .bidirectional = true},
         {NAV_NONE, NAV_NONE},
         0,
         -1,
         {0}},
    };
    g.layout.links = links;
    g.layout.link_count = COUNT_OF(links);
    ground_build(&g);
    assert_false(banks_are_joined(g.view));
    g.parts[PLATFORM].placement.offset.z = 4;
    nav_view *moved = view_of_patch(&g, PLATFORM);
    assert_true(banks_are_joined(moved));
    assert_true(vec3_equal(moved->surface->links.items[2].ends[0], (vec3){13000, 0, 5000}));
    assert_null(indices_find(&moved->surface->changed_links, 3));
    nav_view_free(moved);
    ground_free(&g);
}

// A link's end that is given in a part's frame may stand on the ground beside that part.
TEST(a_platform_carries_its_own_gangway) {
    test_ground g = {0};
    add_banks(&g, (point3){10.05, 0, 40});
    const nav_link_plan links[] = {
        {{{1, 0, 1}, {-1, 0, 1}, 0.5, 1, 1, .bidirectional = true},
         {PLATFORM, PLATFORM},
         0,
         -1,
         {0}},
        {{{3, 0, 1}, {5, 0, 1}, 0.5, 1, 1, .bidirectional = true},
         {PLATFORM, PLATFORM},
         0,
         -1,
         {0}},
    };
    g.layout.links = links;
    g.layout.link_count = COUNT_OF(links);
    ground_build(&g);
    assert_false(banks_are_joined(g.view));
    g.parts[PLATFORM].placement.offset.z = 4;
    nav_view *moved = view_of_patch(&g, PLATFORM);
    assert_true(banks_are_joined(moved));
    nav_view_free(moved);
    ground_free(&g);
}

TEST(a_box_door_stays_with_the_polygons_that_it_chose) {
    test_ground g = {0};
    add_banks(&g, (point3){10, 0, 1});
    nav_door_plan door = {NAV_DOOR_BOX, 0, {11, -1, 2}, {13, 1, 3}};
    g.layout.doors = &door;
    g.layout.door_count = 1;
    ground_build(&g);
    g.parts[PLATFORM].placement.offset.z = 50;
    nav_view *moved = view_of_patch(&g, PLATFORM);
    nav_profile profile = nav_profile_open();
    nav_view *shut = nav_view_new(moved->surface, &profile, &(nav_door_set){.words = {1}}, NULL);
    assert_near(ground_area(shut), 400, 1e-9);
    nav_view_free(shut);
    nav_view_free(moved);
    ground_free(&g);
}

TEST(a_patch_agrees_with_a_whole_build) {
    random_state random = {7};
    test_ground base = {.layout.weld = 0.25};
    add_banks(&base, (point3){10.05, 0, 40});
    ground_build(&base);
    for (int i = 0; i < 500; i++) {
        double turn = (random_unit(&random) - 0.5) * 0.04;
        base.parts[PLATFORM].placement =
            transform_of((point3){9.7 + random_unit(&random) * 0.7, 0, random_unit(&random) * 17},
                         (quaternion){0, sin(turn), 0, cos(turn)}, false);
        nav_view *patched = view_of_patch(&base, PLATFORM);
        test_ground whole = {.layout.weld = 0.25};
        add_banks(&whole, (point3){0, 0, 0});
        whole.parts[PLATFORM].placement = base.parts[PLATFORM].placement;
        ground_build(&whole);
        assert_int_equal(banks_are_joined(patched), banks_are_joined(whole.view));
        assert_near(ground_area(patched), ground_area(whole.view), 1);
        ground_free(&whole);
        nav_view_free(patched);
    }
    ground_free(&base);
}

TEST(a_patch_on_a_real_map_touches_only_its_surroundings) {
    const char *path = sample_path("benchmarks/iron-harvest.obj");
    test_ground g = {.layout.weld = 0.5};
    ground_add_file(&g, path, (point3){0, 0, 0});
    ground_add_floor(&g, 3, 3, (point3){0, 50, 0});
    ground_build(&g);
    random_state random = {1};
    uint32_t welded = 0;
    for (int i = 0; i < 100; i++) {
        uint32_t polygon = random_below(&random, g.surface->polygon_count);
        nav_xz corner = nav_polygon_at(g.surface, polygon)->edges[0].from;
        double turn = random_unit(&random) * M_PI;
        g.parts[1].placement =
            transform_of(vec3_to_metres(nav_spot_at(g.surface, polygon, corner).position),
                         (quaternion){0, sin(turn), 0, cos(turn)}, false);
        nav_view *view = view_of_patch(&g, 1);
        assert_in_range(view->surface->polygon_count - g.surface->polygon_count, 1, 200);
        welded += view->surface->replaced_polygons.count > 0;
        nav_view_free(view);
    }
    assert_true(welded > 20);
    ground_free(&g);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_moved_part_welds_where_it_is_and_not_where_it_was),
        cmocka_unit_test(links_move_with_their_part_and_attach_again),
        cmocka_unit_test(a_platform_carries_its_own_gangway),
        cmocka_unit_test(a_box_door_stays_with_the_polygons_that_it_chose),
        cmocka_unit_test(a_patch_agrees_with_a_whole_build),
        cmocka_unit_test(a_patch_on_a_real_map_touches_only_its_surroundings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
