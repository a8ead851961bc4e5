#include "nav/locate.h"
#include "nav/trace.h"
#include "support/ground.h"
#include "support/testing.h"

static const point3 origin = {0, 0, 0};

static bool sees(const test_ground *g, point3 a, point3 b) {
    return nav_sees(g->view, ground_spot(g->view, a.x, a.y, a.z),
                    ground_spot(g->view, b.x, b.y, b.z));
}

static bool reaches(const nav_view *view, point3 a, point3 b) {
    return nav_reaches(view, ground_spot(view, a.x, a.y, a.z).polygon,
                       ground_spot(view, b.x, b.y, b.z).polygon);
}

static nav_link_plan link_between(point3 start, point3 end, double width) {
    return (nav_link_plan){{.start = start,
                            .end = end,
                            .reach_sideways = 0.5,
                            .reach_vertically = 1,
                            .areas = 1,
                            .bidirectional = true},
                           {NAV_NONE, NAV_NONE},
                           width,
                           -1,
                           {0}};
}

TEST(a_concave_face_is_cut_into_convex_ones) {
    test_ground g = {0};
    ground_add_obj(&g, "v 0 0 0\nv 6 0 0\nv 6 0 2\nv 2 0 2\nv 2 0 6\nv 0 0 6\nf 1 2 3 4 5 6\n",
                   origin);
    ground_build(&g);
    assert_near(ground_area(g.view), 20, 1e-9);
    assert_true(sees(&g, (point3){5, 0, 1}, (point3){0.5, 0, 1}));
    assert_false(sees(&g, (point3){5, 0, 1}, (point3){1, 0, 5}));
    ground_free(&g);
}

TEST(a_t_junction_is_open_only_where_both_sides_have_ground) {
    test_ground g = {0};
    ground_add_obj(&g,
                   "v 0 0 0\nv 10 0 0\nv 10 0 10\nv 0 0 10\nv 20 0 0\nv 20 0 2\nv 10 0 2\n"
                   "f 1 2 3 4\nf 2 5 6 7\n",
                   origin);
    ground_build(&g);
    assert_true(sees(&g, (point3){9, 0, 1}, (point3){11, 0, 1}));
    nav_hit hit = nav_trace(g.view, ground_spot(g.view, 9, 0, 8), (nav_xz){11000, 8000});
    assert_true(hit.blocked);
    assert_true(vec3_equal(hit.spot.position, (vec3){10000, 0, 8000}));
    assert_true(vec3_equal(hit.normal, (vec3){-1000, 0, 0}));
    ground_free(&g);
}

TEST(an_upright_riser_joins_two_treads) {
    test_ground g = {0};
    ground_add_obj(&g,
                   "v 0 0 0\nv 1 0 0\nv 1 0 2\nv 0 0 2\nv 1 .2 0\nv 1 .2 2\nv 2 .2 0\nv 2 .2 2\n"
                   "f 1 2 3 4\nf 2 5 6\nf 2 6 3\nf 5 7 8 6\n",
                   origin);
    ground_build(&g);
    assert_int_equal(g.surface->links.count, 0);
    assert_true(sees(&g, (point3){0.5, 0, 0.1}, (point3){1.5, 0.2, 1.9}));
    ground_free(&g);
}

TEST(a_face_with_no_area_still_joins_its_neighbours) {
    test_ground g = {0};
    ground_add_obj(&g,
                   "v 0 0 0\nv 4 0 0\nv 8 0 0\nv 4 0 4\nv 4 0 -4\n"
                   "f 1 3 4\nf 1 2 3\nf 1 5 2\nf 2 5 3\n",
                   origin);
    ground_build(&g);
    assert_near(ground_area(g.view), 32, 1e-9);
    assert_true(sees(&g, (point3){3, 0, 1}, (point3){3, 0, -1}));
    assert_true(sees(&g, (point3){5, 0, 1}, (point3){5, 0, -1}));
    ground_free(&g);
}

TEST(a_fold_is_joined_by_a_hinge) {
    test_ground g = {0};
    ground_add_obj(&g,
                   "v 0 0 0\nv 10 0 0\nv 10 0 2\nv 0 0 2\nv 0 4 0\nv 0 4 2\nf 1 2 3 4\nf 2 5 6 3\n",
                   origin);
    ground_build(&g);
    assert_int_equal(g.surface->links.count, 1);
    assert_int_equal(g.surface->links.items[0].origin, NAV_LINK_HINGE);
    assert_true(reaches(g.view, (point3){0, 0, 1}, (point3){0, 4, 1}));
    assert_false(sees(&g, (point3){0, 0, 1}, (point3){0, 4, 1}));
    ground_free(&g);
}

TEST(parts_that_touch_join_only_by_weld) {
    const double gaps[] = {0, 0.004, 0.2, -0.2, 0.3};
    for (size_t i = 0; i < 2 * COUNT_OF(gaps); i++) {
        test_ground g = {.layout.weld = i % 2 ? 0.25 : 0};
        ground_add_floor(&g, 10, 10, origin);
        ground_add_floor(&g, 10, 2, (point3){10 + gaps[i / 2], 0, 4});
        ground_build(&g);
        assert_int_equal(sees(&g, (point3){1, 0, 5}, (point3){15, 0, 5}),
                         i % 2 && gaps[i / 2] < 0.25);
        nav_hit hit = nav_trace(g.view, ground_spot(g.view, 1, 0, 3), (nav_xz){15000, 3000});
        assert_int_equal(hit.spot.position.x, 10000);
        ground_free(&g);
    }
}

TEST(a_weld_is_one_opening_however_many_polygons_it_spans) {
    test_ground g = {.layout.weld = 0.25};
    ground_add_floor(&g, 10, 10, origin);
    ground_add_obj(&g,
                   "v 0 0 0\nv 5 0 0\nv 5 0 5\nv 0 0 5\nv 5 0 10\nv 0 0 10\nf 1 2 3 4\nf 4 3 5 6\n",
                   (point3){10.2, 0, 0});
    ground_build(&g);
    assert_true(sees(&g, (point3){10.1, 0, 1}, (point3){10.1, 0, 9}));
    assert_near(ground_area(g.view), 152, 1e-9);
    ground_free(&g);
}

TEST(a_wide_link_lands_along_the_ground_that_it_has) {
    test_ground g = {0};
    ground_add_floor(&g, 10, 10, origin);
    ground_add_floor(&g, 10, 10, (point3){15, 0, 0});
    nav_link_plan links[] = {link_between((point3){10.2, 0, 1}, (point3){16, 0, 1}, 6),
                             link_between((point3){5, 0, 5}, (point3){12.5, 0, 5}, 0)};
    g.layout.links = links;
    g.layout.link_count = 2;
    ground_build(&g);
    const nav_link *wide = &g.surface->links.items[0];
    const nav_spot *spots = g.surface->landings.items[wide->first_landing[0]].spots;
    assert_true(vec3_equal(spots[0].position, (vec3){10000, 0, 0}));
    assert_true(vec3_equal(spots[1].position, (vec3){10000, 0, 4000}));
    assert_false(nav_link_is_attached(&g.surface->links.items[1]));
    assert_true(reaches(g.view, (point3){1, 0, 1}, (point3){20, 0, 1}));
    ground_free(&g);
}

TEST(a_link_for_all_lands_on_the_ground_of_each_agent_type) {
    test_ground g = {0};
    ground_add_floor(&g, 10, 10, origin)->agent_type = (nav_agent_type){true, 1};
    ground_add_floor(&g, 10, 10, origin)->agent_type = (nav_agent_type){true, -2};
    ground_add_floor(&g, 10, 10, (point3){15, 0, 0});
    nav_link_plan link = link_between((point3){9, 0, 1}, (point3){16, 0, 1}, 0);
    link.shape.bidirectional = false;
    g.layout.links = &link;
    g.layout.link_count = 1;
    ground_build(&g);
    for (int32_t type = -2; type <= 1; type += 3) {
        nav_profile profile = nav_profile_open();
        profile.agent_type = (nav_agent_type){true, type};
        nav_view *view = nav_view_new(g.surface, &profile, NULL, NULL);
        assert_near(ground_area(view), 200, 1e-9);
        assert_true(reaches(view, (point3){1, 0, 1}, (point3){20, 0, 1}));
        assert_false(reaches(view, (point3){20, 0, 1}, (point3){1, 0, 1}));
        nav_view_free(view);
    }
    ground_free(&g);
}

TEST(a_closed_door_parts_an_island) {
    test_ground g = {.layout.weld = 0.1};
    for (int i = 0; i < 3; i++)
        ground_add_floor(&g, 10, 10, (point3){10.05 * i, 0, 0});
    nav_door_plan door = {NAV_DOOR_BOX, 0, {14, -1, 4}, {16, 1, 6}};
    g.layout.doors = &door;
    g.layout.door_count = 1;
    ground_build(&g);
    nav_profile profile = nav_profile_open();
    nav_view *shut = nav_view_new(g.surface, &profile, &(nav_door_set){.words = {1}}, NULL);
    assert_true(shut->has_closed_door);
    assert_near(ground_area(shut), 200, 1e-9);
    assert_false(reaches(shut, (point3){1, 0, 1}, (point3){25, 0, 1}));
    assert_true(reaches(g.view, (point3){1, 0, 1}, (point3){25, 0, 1}));
    nav_view_free(shut);
    ground_free(&g);
}

TEST(a_part_out_of_range_is_refused_by_name) {
    test_ground g = {0};
    ground_add_floor(&g, 10, 10, (point3){99995, 0, 0})->name = "outpost";
    problem why;
    assert_null(nav_surface_build(&g.layout, &why));
    assert_contains(why.text, "outpost");
    ground_free(&g);
}

// Corners on a coarse lattice and joins at random: folds, heaps, duplicates and flat faces.
static void make_tangle(mesh *m, random_state *random) {
    double step = random_below(random, 2) ? 0.001 : 0.4;
    for (int i = 0; i < 12; i++)
        array_push(&m->vertices, (point3){step * random_below(random, 6), random_below(random, 2),
                                          step * random_below(random, 6)});
    for (int i = 0; i < 10; i++) {
        uint32_t count = 3 + random_below(random, 4);
        array_push(
            &m->polygons,
            (mesh_polygon){.first_corner = m->corners.count, .corner_count = count, .areas = 1});
        while (count--)
            array_push(&m->corners, random_below(random, m->vertices.count));
    }
    for (int i = 0; i < 25; i++) {
        mesh_join join;
        for (int side = 0; side < 2; side++) {
            join.polygons[side] = random_below(random, m->polygons.count);
            join.edges[side] =
                random_below(random, m->polygons.items[join.polygons[side]].corner_count);
        }
        array_push(&m->joins, join);
    }
}

TEST(any_tangle_gives_a_sound_surface) {
    for (uint64_t seed = 0; seed < 2000; seed++) {
        random_state random = {seed};
        test_ground g = {.layout = {.part_count = 1}};
        make_tangle(&g.meshes[0], &random);
        g.parts[0] = (nav_part_plan){"tangle", &g.meshes[0], .placement = transform_identity()};
        g.layout.parts = g.parts;
        ground_build(&g);
        for (uint32_t i = 0; i < g.surface->polygon_count; i++) {
            nav_spot from = nav_centre(g.surface, i);
            nav_xz to = {(int32_t)random_below(&random, 2000), (int32_t)random_below(&random, 8)};
            assert_true(nav_sees(g.view, from, nav_trace(g.view, from, to).spot));
        }
        ground_free(&g);
    }
}

// Turning a tiled mesh takes its T-junctions off the lattice.
TEST(a_real_mesh_keeps_its_ground_and_islands_however_it_is_placed) {
    const char *names[] = {"detour/rnjs_tiled.bin", "unity/u2021-floors-areas.asset",
                           "unity/u5.6-large-terrain.asset", "godot/g4-large.tres"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = sample_path(names[i]);
        test_ground as_saved = {0}, turned = {0};
        ground_add_file(&as_saved, path, origin);
        ground_add_file(&turned, path, origin)->placement =
            transform_of((point3){5000, 3, -5000}, (quaternion){0, sin(0.3), 0, cos(0.3)}, true);
        ground_build(&as_saved);
        ground_build(&turned);
        assert_near(ground_area(turned.view) / ground_area(as_saved.view), 1, 1e-4);
        assert_int_equal(turned.view->island_count, as_saved.view->island_count);
        assert_int_equal(turned.surface->links.count, as_saved.surface->links.count);
        ground_free(&as_saved);
        ground_free(&turned);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_concave_face_is_cut_into_convex_ones),
        cmocka_unit_test(a_t_junction_is_open_only_where_both_sides_have_ground),
        cmocka_unit_test(an_upright_riser_joins_two_treads),
        cmocka_unit_test(a_face_with_no_area_still_joins_its_neighbours),
        cmocka_unit_test(a_fold_is_joined_by_a_hinge),
        cmocka_unit_test(parts_that_touch_join_only_by_weld),
        cmocka_unit_test(a_weld_is_one_opening_however_many_polygons_it_spans),
        cmocka_unit_test(a_wide_link_lands_along_the_ground_that_it_has),
        cmocka_unit_test(a_link_for_all_lands_on_the_ground_of_each_agent_type),
        cmocka_unit_test(a_closed_door_parts_an_island),
        cmocka_unit_test(a_part_out_of_range_is_refused_by_name),
        cmocka_unit_test(any_tangle_gives_a_sound_surface),
        cmocka_unit_test(a_real_mesh_keeps_its_ground_and_islands_however_it_is_placed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
