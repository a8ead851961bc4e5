// navgate bake: what each setting does to the ground, and the file that it writes.
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "nav/locate.h"
#include "support/level_files.h"
#include "support/stock_detour.h"

#define ARENA_SOURCE "navdata/source/arena.obj", "--settings", "navdata/source/arena.bake.json"

static bool crosses(program_run bake, double far_height) {
    return walk_length(baked_map(bake), AT(2, 0, 5), AT(8, far_height, 5)) > 0;
}

static uint64_t areas_at(const map_generation *map, point3 point) {
    nav_spot spot;
    require(nav_sample(map_view(map, 0), point3_to_mm(point), 0, 500, &spot));
    return nav_region_of(map_surface(map), spot.polygon)->areas;
}

TEST(the_arena_is_what_its_source_bakes_to_on_any_number_of_threads) {
    const char *single = scratch_path("single.navmesh");
    assert_status(NAVGATE("bake", ARENA_SOURCE, "--threads", "1", "-o", single), 0);
    const map_generation *fresh = baked_map(BAKE(ARENA_SOURCE, "--threads", "5"));
    assert_status(RUN("cmp", single, BAKED), 0);
    const map_generation *kept = must_load("navdata/arena.navmesh", NULL);
    // Releases of Recast cut polygons differently, so the ground is compared, not the bytes.
    int walkable = 0, disputed = 0;
    random_state random = {1};
    for (int i = 0; i < 5000; i++) {
        double x = random_unit(&random) * 40, y = random_unit(&random) * 4;
        double z = random_unit(&random) * 30;
        walkable += has_ground(kept, x, y, z);
        disputed += has_ground(kept, x, y, z) != has_ground(fresh, x, y, z);
    }
    map_release(kept);
    assert_true(walkable > 1000);
    assert_true(disputed <= walkable / 100);
}

TEST(stock_detour_loads_the_file_and_walks_across_its_tiles) {
    assert_status(BAKE(ARENA_SOURCE), 0);
    detour_reference *detour = stock_detour_load(BAKED);
    require(detour);
    detour_route route = detour_reference_route(detour, AT(30, 0, 4), AT(4, 3, 24), AT(1, 1, 1));
    assert_int_equal(route.outcome, DETOUR_COMPLETE);
    assert_near(route.corners[route.corner_count - 1][1], 3, 0.01);
    assert_near(detour_route_length_xz(&route), 43, 2);
    detour_reference_free(detour);
}

TEST(ground_lies_at_its_own_height_and_a_radius_from_the_edge) {
    const map_generation *map =
        baked_map(BAKE(LEVEL({"deck", {-5000, 6.8, 100}, {-4990, 7, 110}}), "--agent-radius", "1"));
    const nav_surface *surface = map_surface(map);
    assert_near(ground_height(map, AT(-4995, 7, 105)), 7, 0.002);
    assert_in_range(surface->min.z, 101000, 101400);
    assert_in_range(surface->max.z, 108600, 109000);
}

TEST(the_radius_decides_which_gaps_are_passable) {
    const char *level = LEVEL(GROUND_BOX, {"north", {4.9, 0, 0}, {5.1, 3, 4.5}},
                              {"south", {4.9, 0, 5.5}, {5.1, 3, 10}});
    assert_true(crosses(BAKE(level, "--agent-radius", "0.3"), 0));
    assert_false(crosses(BAKE(level, "--agent-radius", "0.6"), 0));
}

TEST(the_height_decides_what_can_be_walked_under) {
    const char *level = LEVEL(GROUND_BOX, {"beam", {4, 1.5, 0}, {6, 1.7, 10}});
    assert_true(crosses(BAKE(level, "--agent-height", "1.4"), 0));
    assert_false(crosses(BAKE(level, "--agent-height", "1.6"), 0));
}

TEST(the_climb_decides_which_steps_are_taken) {
    const char *level = LEVEL(GROUND_BOX, {"step", {5, 0, 0}, {10, 0.4, 10}});
    assert_true(crosses(BAKE(level), 0.4));
    assert_false(crosses(BAKE(level, "--agent-climb", "0.35"), 0.4));
}

TEST(the_slope_decides_which_ramps_are_ground) {
    const char *level = scratch_file("ramp.obj", "v 0 0 0\nv 0 0 10\nv 4 0 10\nv 4 0 0\nv 6 2 10\n"
                                                 "v 6 2 0\nv 10 2 10\nv 10 2 0\n"
                                                 "f 1 2 3 4\nf 4 3 5 6\nf 6 5 7 8\n");
    assert_true(crosses(BAKE(level), 2));
    assert_false(crosses(BAKE(level, "--agent-slope", "44"), 2));
}

TEST(a_small_island_is_dropped_even_across_tiles) {
    const char *level = LEVEL(GROUND_BOX, {"stump", {14.5, -0.2, 2.5}, {17.5, 0, 5.5}});
    assert_true(has_ground(baked_map(BAKE(level, "--tile-size", "4")), 16, 0, 4));
    const map_generation *map =
        baked_map(BAKE(level, "--tile-size", "4", "--min-region-area", "5"));
    assert_false(has_ground(map, 16, 0, 4));
    assert_walk(map, AT(1, 0, 1), AT(9, 0, 7), 10);
}

TEST(tiles_join_whatever_their_size_and_regions) {
    const char *level = LEVEL({"field", {0, -0.2, 0}, {30, 0, 30}});
    program_run small = BAKE(level, "--tile-size", "5", "--json");
    assert_int_equal(number_at(json_output(small), "tiles"), 36);
    assert_walk(baked_map(small), AT(1, 0, 1), AT(29, 0, 22), 35);
    program_run whole = BAKE(level, "--tile-size", "30", "--monotone", "--json");
    assert_int_equal(number_at(json_output(whole), "tiles"), 1);
    assert_walk(baked_map(whole), AT(1, 0, 1), AT(29, 0, 22), 35);
}

TEST(volumes_set_areas_and_block) {
    const char *settings = quoted_file(
        "bake.json",
        "{'volumes': [{'box': {'min': [0, 0, 0], 'max': [4, 1, 4]}, 'area': 63},"
        "{'prism': {'outline': [[6, 0], [10, 0], [10, 10], [9, 10], [8, 2], [6, 2]], 'bottom': -1,"
        "'top': 0}, 'area': 1}, {'box': {'min': [4, -1, 5], 'max': [6, 1, 7]}, 'block': true}]}");
    const map_generation *map =
        baked_map(BAKE(LEVEL(GROUND_BOX), "--settings", settings, "--volume", "2:0,-1,0,2,1,2"));
    assert_int_equal(areas_at(map, AT(3, 0, 3)), UINT64_C(1) << 63);
    assert_int_equal(areas_at(map, AT(1, 0, 1)), 1 << 2);
    assert_int_equal(areas_at(map, AT(2, 0, 8)), 1);
    assert_int_equal(areas_at(map, AT(7, 0, 1)), 1 << 1);
    assert_int_equal(areas_at(map, AT(7, 0, 4)), 1);
    assert_false(has_ground(map, 6.1, 0, 6));
    assert_false(crosses(BAKE(LEVEL(GROUND_BOX), "--volume", "block:4,-1,0,6,1,10"), 0));
}

TEST(a_volume_marks_only_its_own_floor_and_must_hold_some_ground) {
    const char *level = LEVEL(GROUND_BOX, {"loft", {0, 2.8, 0}, {10, 3, 10}});
    const map_generation *map = baked_map(BAKE(level, "--volume", "9:0,3,0,4,4,4"));
    assert_int_equal(areas_at(map, AT(2, 3, 2)), 1 << 9);
    assert_int_equal(areas_at(map, AT(2, 0, 2)), 1);
    assert_fails(BAKE(level, "--volume", "9:0,1,0,4,2,4"), 1, "at 0,1,0 holds no ground");
    assert_fails(BAKE(level, "--volume", "block:-9,0,0,-5,2,4"), 1, "at -9,0,0 holds no ground");
}

TEST(a_volume_that_could_slip_between_cells_is_refused) {
    const char *level = LEVEL(GROUND_BOX);
    assert_fails(BAKE(level, "--volume", "block:5.1,-1,0,5.2,1,10"), 2, "thinner than a cell");
    assert_false(
        crosses(BAKE(level, "--volume", "block:5.1,-1,0,5.2,1,10", "--cell-size", "0.1"), 0));
}

TEST(filters_choose_the_objects_that_count) {
    const char *level = LEVEL(GROUND_BOX, {"Prop wall [1]", {4.9, 0, 0}, {5.1, 3, 10}});
    assert_false(crosses(BAKE(level), 0));
    assert_true(crosses(BAKE(level, "--exclude", "Prop*"), 0));
    assert_true(crosses(BAKE(level, "--exclude", "Prop wall [1]"), 0));
    assert_true(crosses(BAKE(level, "--include", "gr?und"), 0));
    assert_true(crosses(
        BAKE(level, "-s", quoted_file("bake.json", "{'include': ['*'], 'exclude': ['*wall*']}")),
        0));
    assert_fails(BAKE(level, "--exclude", "prop*"), 1, "no object matches \"prop*\"");
    assert_fails(BAKE(level, "--exclude", "*"), 1, "no triangles to bake");
}

TEST(an_objs_groups_go_with_their_object_and_its_lines_may_be_indented) {
    const char *level = scratch_file(
        "grouped.obj", "o Floor\ng stone\n  v 0 0 0\n\tv 0 0 10\nv 10 0 10\nv 10 0 0\n f 1 2 3 4\n"
                       "o Big wall\ng brick\nv 5 0 0\nv 5 3 0\nv 5 3 10\nv 5 0 10\nf 5 6 7 8");
    assert_false(crosses(BAKE(level), 0));
    assert_true(crosses(BAKE(level, "--exclude", "Big wall"), 0));
    assert_true(crosses(BAKE(level, "--exclude", "brick"), 0));
    assert_true(crosses(BAKE(level, "--include", "Floor"), 0));
    assert_fails(BAKE(scratch_file("blank.obj", "  ")), 1, "cannot be read");
}

TEST(flags_override_the_settings_file) {
    const char *level = LEVEL(GROUND_BOX, {"beam", {4, 1.5, 0}, {6, 1.7, 10}});
    const char *settings = quoted_file("my bake.json", "\xef\xbb\xbf{\r\n'agent_height': 1\r\n}");
    assert_true(crosses(BAKE(level, "--settings", settings), 0));
    assert_false(crosses(BAKE(level, "--agent-height", "2", "--settings", settings), 0));
}

TEST(bad_settings_are_named) {
    static const char *const cases[][2] = {
        {"{'agent_radios': 1}", "did you mean \"agent_radius\"?"},
        {"{'agent_slope': 90}", "agent_slope: is 90; give a number from 0 to 85"},
        {"{'z_up': 'yes'}", "z_up: is \"yes\""},
        {"{'exclude': 'Prop*'}", "exclude: is \"Prop*\"; give an array"},
        {"{'volumes': [{'area': 1}]}", "volumes[0]: give either \"box\" or \"prism\""},
        {"{'volumes': [{'box': {'min': [0, 0, 0], 'max': [1, 1, 1]}}]}", "either an \"area\""},
        {"{'volumes': [{'box': {'min': [0, 0, 0]}, 'area': 1}]}", "volumes[0].box.max: missing"},
        {"{'volumes': [{'prism': {'outline': [[0, 0]], 'bottom': 0, 'top': 1}, 'area': 1}]}",
         "three corners or more"},
        {"[]", "the top level: is an array"},
    };
    const char *level = LEVEL(GROUND_BOX);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(BAKE(level, "-s", quoted_file("bake.json", "%s", cases[i][0])), 1,
                     cases[i][1]);
    assert_fails(BAKE(level, "--agent-radius", "0,5"), 2, "--agent-radius must be a number");
    assert_fails(BAKE(level, "--agent-climb", "2"), 2, "must be less than its height");
    assert_fails(BAKE(level, "--tile-size", "1"), 2, "the tile size must be");
    assert_fails(BAKE(level, "--volume", "64:0,0,0,1,1,1"), 2, "--volume must be");
    assert_fails(NAVGATE("bake", level), 2, "-o FILE");
    assert_fails(NAVGATE("bake", level, "-o", level), 2, "one of its inputs");
}

TEST(an_error_that_recast_only_logs_fails_the_bake_and_spares_the_old_file) {
    level_box storeys[70];
    for (size_t i = 0; i < COUNT_OF(storeys); i++)
        storeys[i] = (level_box){"storey", {0, 3.0 * (double)i - 0.2, 0}, {3, 3.0 * (double)i, 3}};
    scratch_file("baked.navmesh", "the last good bake");
    assert_fails(BAKE(level_file(storeys, COUNT_OF(storeys)), "--tile-size", "4"), 1,
                 "too many layers");
    assert_string_equal(RUN("cat", BAKED).out, "the last good bake");
    assert_null(strstr(RUN("ls", scratch_path("")).out, ".tmp"));
}

TEST(a_level_that_cannot_be_baked_is_refused_with_the_remedy) {
    assert_fails(BAKE(LEVEL({"crate", {0, 0, 0}, {0.5, 0.5, 0.5}})), 1,
                 "no ground is walkable in its 0.5 by 0.5 m");
    assert_fails(BAKE(LEVEL({"in centimetres", {0, 0, 0}, {90000, 1, 90000}})), 1, "--scale");
    assert_fails(BAKE(LEVEL(GROUND_BOX, {"mast", {1, 0, 1}, {2, 900, 2}})), 1, "the cell height");
}

TEST(progress_is_shown_only_on_a_terminal) {
    const char *level = LEVEL(GROUND_BOX);
    char *line = memory_format("'%s' bake '%s' -o '%s' --tile-size 5 --threads 1",
                               program_path("navgate"), level, BAKED);
    program_run on_terminal = RUN("script", "--quiet", "--return", "--command", line, "/dev/null");
    free(line);
    assert_status(on_terminal, 0);
    assert_contains(on_terminal.out, "Baking tiles 2/4 (50%)");
    assert_string_equal(BAKE(level).err, "");
}

TEST(recasts_own_routes_run_on_our_bake_in_stock_detour_and_here) {
    const char *cases = sample_path("geometry/nav_mesh_test.txt");
    const map_generation *map = baked_map(BAKE(sample_path("geometry/nav_test.obj"),
                                               "--agent-radius", "0.6", "--agent-climb", "0.9"));
    problem why;
    file_bytes file;
    detour_reference *detour = stock_detour_load(BAKED);
    require(detour && file_read(cases, 1 << 20, &file, &why));
    int count = 0;
    for (char *at = (char *)file.data; (at = strstr(at, "\npf ")); count++) {
        double c[6];
        at += 4;
        for (size_t i = 0; i < COUNT_OF(c); i++)
            c[i] = strtod(at, &at);
        point3 from = {c[0], c[1], c[2]}, to = {c[3], c[4], c[5]};
        detour_route theirs = detour_reference_route(detour, from, to, AT(0.3, 1, 0.3));
        assert_int_equal(theirs.outcome, DETOUR_COMPLETE);
        double ours = walk_length(map, from, to);
        assert_true(ours >= hypot(to.x - from.x, to.z - from.z) - 0.6);
        assert_true(ours <= detour_route_length_xz(&theirs) + 0.05);
    }
    assert_int_equal(count, 21);
    free(file.data);
    detour_reference_free(detour);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_arena_is_what_its_source_bakes_to_on_any_number_of_threads),
        cmocka_unit_test(stock_detour_loads_the_file_and_walks_across_its_tiles),
        cmocka_unit_test(ground_lies_at_its_own_height_and_a_radius_from_the_edge),
        cmocka_unit_test(the_radius_decides_which_gaps_are_passable),
        cmocka_unit_test(the_height_decides_what_can_be_walked_under),
        cmocka_unit_test(the_climb_decides_which_steps_are_taken),
        cmocka_unit_test(the_slope_decides_which_ramps_are_ground),
        cmocka_unit_test(a_small_island_is_dropped_even_across_tiles),
        cmocka_unit_test(tiles_join_whatever_their_size_and_regions),
        cmocka_unit_test(volumes_set_areas_and_block),
        cmocka_unit_test(a_volume_marks_only_its_own_floor_and_must_hold_some_ground),
        cmocka_unit_test(a_volume_that_could_slip_between_cells_is_refused),
        cmocka_unit_test(filters_choose_the_objects_that_count),
        cmocka_unit_test(an_objs_groups_go_with_their_object_and_its_lines_may_be_indented),
        cmocka_unit_test(flags_override_the_settings_file),
        cmocka_unit_test(bad_settings_are_named),
        cmocka_unit_test(an_error_that_recast_only_logs_fails_the_bake_and_spares_the_old_file),
        cmocka_unit_test(a_level_that_cannot_be_baked_is_refused_with_the_remedy),
        cmocka_unit_test(progress_is_shown_only_on_a_terminal),
        cmocka_unit_test(recasts_own_routes_run_on_our_bake_in_stock_detour_and_here),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
