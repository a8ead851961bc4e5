// navgate path, on the landmarks that navdata/README.md promises.
#include "support/map_files.h"

#define ARENA "navdata/arena.json"
#define PATH(...) json_output(NAVGATE("path", ARENA, __VA_ARGS__, "--json"))
#define assert_distance(route, metres, tolerance)                                                  \
    assert_near(number_at(route, "distance"), metres, tolerance)

TEST(a_route_goes_round_a_pillar_and_its_distance_is_that_of_its_corners) {
    const cJSON *route = PATH("5,0,10", "15,0,10");
    assert_string_equal(text_at(route, "status"), "complete");
    assert_true(count_at(route, "corners") > 2);
    double length = 0;
    for (const cJSON *at = json_at(route, "corners.0"); at->next; at = at->next)
        length += hypot(number_at(at, "0") - number_at(at->next, "0"),
                        number_at(at, "2") - number_at(at->next, "2"));
    assert_distance(route, length, 0.001);
    assert_distance(route, 10.5, 0.2);
}

TEST(the_drop_leads_down_and_the_ramp_back_up) {
    const cJSON *down = PATH("6,3,25", "6,0,15"), *up = PATH("6,0,15", "6,3,25");
    assert_distance(down, 7 + 3 * M_SQRT2, 0.002);
    assert_int_equal(number_at(down, "link_segments.0"), 1);
    assert_int_equal(count_at(up, "link_segments"), 0);
    assert_true(number_at(up, "distance") > 30);
    assert_contains(NAVGATE("path", ARENA, "6,3,25", "6,0,15").out, "6,3,21  then by link drop\n");
}

TEST(the_ledge_gives_a_partial_route) {
    assert_string_equal(text_at(PATH("30,0,15", "36,4,27"), "status"), "partial");
}

TEST(doors_areas_and_costs_turn_a_route) {
#define THROUGH_THE_GATE "21,0,10", "29,0,10"
    assert_distance(PATH(THROUGH_THE_GATE), 8, 0.001);
    assert_distance(PATH(THROUGH_THE_GATE, "--close", "gate"), 33, 0.5);
    assert_distance(PATH(THROUGH_THE_GATE, "--close", "gate", "--open", "gate"), 8, 0.001);
    assert_distance(PATH(THROUGH_THE_GATE, "--areas", "0,3"), 33, 0.5);
    assert_distance(PATH(THROUGH_THE_GATE, "--cost", "2,100"), 33, 1);
}

TEST(obstacles_come_from_options_or_a_file) {
    const char *square = floor_file("square.obj", 20, 20);
#define ACROSS(...) NAVGATE("path", square, "2,0,10", "18,0,10", __VA_ARGS__)
    assert_distance(json_output(ACROSS("--obstacle", "10,0,10,4,4", "--json")), 16.649, 0.001);
    assert_distance(json_output(ACROSS("--obstacle", "10,0,10,4,4", "--radius", "0.5", "--json")),
                    17.02, 0.01);
    assert_distance(json_output(ACROSS("--obstacle", "10,0,10,6,4,90", "--json")), 4 + 2 * sqrt(45),
                    0.001);
    assert_distance(json_output(ACROSS("--obstacle", "10,0,10,2", "--json")), 16.51, 0.01);
    const char *file = quoted_file(
        "room.json",
        "{'room': {'agents': [], 'obstacles': ["
        "{'shape': {'center': [10, 0, 10], 'points': [[0, 0, -6], [1, 0, 0], [0, 0, 6]]}},"
        "{'shape': {'center': [5, 0, 10], 'radius': 9}, 'ignored_by': ['default']}]}}");
    assert_distance(json_output(ACROSS("--obstacles", file, "--json")), 20, 0.001);
    assert_fails(ACROSS("--obstacle", "2,0,10,1"), 1,
                 "is on ground that cannot be used: it is at 2,0,10, under an obstacle");
    assert_fails(ACROSS("--obstacle", "2,0,10"), 2, "X,Y,Z,RADIUS");
    assert_fails(ACROSS("--obstacle", "2,0,10,0"), 2, "no size");
    assert_fails(ACROSS("--obstacles", quoted_file("bad.json", "[{'obstacle_id': 4}]")), 1,
                 "obstacle 4 has no shape");
    assert_fails(ACROSS("--obstacles", quoted_file("bad.json", "7")), 1, "no list");
}

TEST(a_profile_from_the_config_brings_its_areas_and_offset) {
    const char *config =
        quoted_file("config.json", "{'maps': {'m': 'm.obj'}, 'profiles': {'bat': {'areas': [0], "
                                   "'base_offset': 1.5}}}");
    const cJSON *route = PATH("21,1.5,10", "29,1.5,10", "--config", config, "--profile", "bat");
    assert_distance(route, 33, 0.5);
    assert_near(number_at(route, "corners.1.1"), 1.5, 0.001);
    assert_fails(NAVGATE("path", ARENA, THROUGH_THE_GATE, "--config", config), 1, "--profile bat");
}

TEST(negative_coordinates_are_not_taken_for_options) {
    const char *path = MANIFEST("{'parts': [{'file': 'floor.obj', 'position': [-10, 0, -10]}]}");
    assert_distance(json_output(NAVGATE("path", path, "-1,0,-1", "-4,0,-5", "--json")), 5, 0);
}

TEST(a_point_off_the_mesh_is_explained) {
    assert_fails(NAVGATE("path", ARENA, "5,0,10", "43,0,19"), 1,
                 "the target is off the mesh: the nearest ground is 2.000 m away, at 43,0,17");
    assert_fails(NAVGATE("path", ARENA, "36,0,4", "5,0,10", "--areas", "0"), 1,
                 "in an area that the profile may not use");
    assert_fails(NAVGATE("path", ARENA, "25,0,10", "5,0,10", "--close", "gate"), 1,
                 "in a closed door");
    assert_fails(NAVGATE("path", ARENA, "5000,0,10", "5,0,10"), 1, "by over 100 m");
    assert_fails(NAVGATE("path", MANIFEST("{'parts': [{'file': 'floor.obj', 'agent_type': 1}]}"),
                         "1,0,1", "2,0,2", "--agent-type", "-2"),
                 1, "serves another agent type");
}

TEST(bad_arguments_are_named) {
    assert_fails(NAVGATE("path", ARENA, "5,10", "15,0,10"), 2, "FROM must be X,Y,Z");
    assert_fails(NAVGATE("path", ARENA, "5,0,10", "1e9,0,0"), 2, "TO must be within");
    assert_fails(NAVGATE("path", ARENA, THROUGH_THE_GATE, "--areas", "0,64"), 2, "--areas");
    assert_fails(NAVGATE("path", ARENA, THROUGH_THE_GATE, "--cost", "2,0.5"), 2, "--cost");
    assert_fails(NAVGATE("path", ARENA, THROUGH_THE_GATE, "--profile", "bat"), 2, "--config");
    assert_fails(NAVGATE("path", ARENA, THROUGH_THE_GATE, "--close", "gat"), 1, "no door \"gat\"");
    assert_fails(NAVGATE("path", "gone.json", THROUGH_THE_GATE), 1, "gone.json: No such file");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_route_goes_round_a_pillar_and_its_distance_is_that_of_its_corners),
        cmocka_unit_test(the_drop_leads_down_and_the_ramp_back_up),
        cmocka_unit_test(the_ledge_gives_a_partial_route),
        cmocka_unit_test(doors_areas_and_costs_turn_a_route),
        cmocka_unit_test(obstacles_come_from_options_or_a_file),
        cmocka_unit_test(a_profile_from_the_config_brings_its_areas_and_offset),
        cmocka_unit_test(negative_coordinates_are_not_taken_for_options),
        cmocka_unit_test(a_point_off_the_mesh_is_explained),
        cmocka_unit_test(bad_arguments_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
