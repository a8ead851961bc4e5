// navgate render. xmllint reads the pictures, so each must also be well-formed.
#include <string.h>

#include "support/map_files.h"

#define PICTURE scratch_path("picture.svg")
#define RENDER(...) NAVGATE("render", __VA_ARGS__, "-o", PICTURE)
#define TEXTS(words) "//*[local-name()='text'][not(@stroke)][contains(., '" words "')]"
#define FLOOR(number) TEXTS("Floor " #number) "/.."

static long count(const char *xpath) {
    char *query = memory_format("count(%s)", xpath);
    program_run run = RUN("xmllint", "--xpath", query, PICTURE);
    free(query);
    assert_status(run, 0);
    return strtol(run.out, NULL, 10);
}

TEST(the_manuals_picture_is_what_the_command_draws) {
    assert_status(RENDER("navdata/arena.json", "--from", "30,0,4", "--to", "4,3,24"), 0);
    if (RUN("cmp", PICTURE, "docs/arena.svg").status != 0)
        fail_msg("docs/arena.svg is out of date; run make docs/arena.svg, and look at it");
}

TEST(stacked_floors_are_drawn_apart_and_a_raised_one_shows_its_height) {
    assert_status(RENDER(MANIFEST("{'parts': [{'name': 'attic', 'file': 'floor.obj', 'position': "
                                  "[2, 6, 2]}, {'name': 'hall', 'file': 'floor.obj'}, {'name': "
                                  "'loft', 'file': 'floor.obj', 'position': [5, 3, 5]}, {'name': "
                                  "'ledge', 'file': 'floor.obj', 'position': [30, 8.5, 0]}]}")),
                  0);
    assert_int_equal(count(TEXTS("Floor ")), 3);
    assert_int_equal(count(FLOOR(1) "/*/*[starts-with(., 'hall,') or starts-with(., 'ledge,')]"),
                     2);
    assert_int_equal(count(FLOOR(2) "/*/*[starts-with(., 'loft,')]"), 1);
    assert_int_equal(count(FLOOR(3) "/*/*[starts-with(., 'attic,')]"), 1);
    assert_int_equal(count(TEXTS("Y 8.5")), 1);
}

TEST(ground_that_climbs_on_from_an_upper_floor_is_drawn_with_it) {
    scratch_file("stair.obj", "v 0 0 0\nv 0 0 10\nv 10 5 10\nv 10 5 0\nf 1 2 3 4\n");
    assert_status(
        RENDER(MANIFEST("{'weld': 0.01, 'parts': [{'name': 'hall', 'file': 'floor.obj'},"
                        "{'name': 'loft', 'file': 'floor.obj', 'position': [0, 3, 0]},"
                        "{'name': 'stair', 'file': 'stair.obj', 'position': [10, 3, 0]}]}")),
        0);
    assert_int_equal(count(FLOOR(2) "/*/*[starts-with(., 'stair,')]"), 1);
}

TEST(areas_and_islands_have_colours_of_their_own) {
#define GROUND(part) "//*[*[starts-with(., '" part ",')]]"
#define SAME_FILL(a, b) GROUND(a) "[@fill = " GROUND(b) "/@fill]"
    const char *path =
        MANIFEST("{'weld': 0.01, 'parts': [{'name': 'a', 'file': 'floor.obj'},"
                 "{'name': 'b', 'file': 'floor.obj', 'position': [10, 0, 0], 'area': 63},"
                 "{'name': 'c', 'file': 'floor.obj', 'position': [30, 0, 0]}]}");
    assert_status(RENDER(path), 0);
    assert_int_equal(count(SAME_FILL("a", "b")), 0);
    assert_int_equal(count(SAME_FILL("a", "c")), 1);
    assert_int_equal(count(TEXTS("area 63")), 1);
    assert_int_equal(count("//*[@class='gap'][contains(., '10.000 m apart')]"), 1);
    assert_status(RENDER(path, "--islands"), 0);
    assert_int_equal(count(SAME_FILL("a", "b")), 1);
    assert_int_equal(count(SAME_FILL("a", "c")), 0);
}

TEST(links_show_their_direction_and_a_loose_one_is_red_and_an_error) {
    program_run run = RENDER(MANIFEST(
        "{'parts': [{'file': 'floor.obj'}], 'links': [{'name': 'both', 'start': [1, 0, 1], 'end': "
        "[9, 0, 1]}, {'name': 'one', 'start': [1, 0, 5], 'end': [9, 0, 5], 'bidirectional': false},"
        "{'name': 'loose', 'start': [9, 0, 9], 'end': [19, 0, 9]}]}"));
    assert_fails(run, 1, "the daemon would refuse this map: link \"loose\"");
    assert_int_equal(count("//*[@class='link'][*='both']/*[@marker-end][@marker-start]"), 1);
    assert_int_equal(count("//*[@class='link'][*='one']/*[@marker-end][not(@marker-start)]"), 1);
    assert_int_equal(count("//*[@class='fault'][*='loose'][@stroke='#e11d1d']"), 1);
    assert_int_equal(count(TEXTS("unattached link")), 1);
}

TEST(an_obstacle_is_drawn_on_the_floor_that_it_cuts) {
    assert_status(RENDER("navdata/arena.json", "--obstacle", "6,0,25,1", "--from", "2,0,25", "--to",
                         "10,0,25"),
                  0);
    assert_int_equal(count(TEXTS("Floor ")), 2);
    assert_int_equal(count("//*[@class='obstacles']"), 1);
    assert_int_equal(count(TEXTS("obstacle")), 1);
}

TEST(names_stay_text) {
    floor_file("<b>&.obj", 5, 5);
    assert_status(RENDER(quoted_file("<i>&\x01\xff.json",
                                     "{'parts': [{'name': '<script>\\'&amp;', 'file': '<b>&.obj'},"
                                     "{'name': ']]>\\uffff', 'file': '<b>&.obj', 'position': "
                                     "[9, 0, 0]}], 'doors': [{'name': '</svg>', 'area': 0}]}")),
                  0);
    assert_int_equal(count("//*[local-name()='script' or local-name()='i']"), 0);
    assert_int_equal(count(TEXTS("<script>\"&amp;")), 1);
    assert_int_equal(count(TEXTS("</svg>")), 1);
}

TEST(a_map_with_every_part_removed_is_an_empty_picture) {
    assert_status(RENDER(MANIFEST("{'parts': [{'file': 'floor.obj', 'removed': true}]}")), 0);
    assert_int_equal(count(TEXTS("Floor 1")), 1);
    assert_int_equal(count(TEXTS("island")), 0);
}

TEST(real_maps_are_drawn) {
    const char *tower = sample_path("detour/godetour_solo.bin");
    assert_status(RENDER(tower, "--from", "18.14,-2.37,-21.32", "--to", "-19.2,-2.37,24.8"), 0);
    assert_int_equal(count(TEXTS("Floor ")), 3);
    assert_int_equal(count("//*[@class='route']"), 3);
    assert_status(RENDER(sample_path("unity/u2018-jump-links.asset")), 0);
    assert_int_equal(count("//*[@class='link']"), 302);
}

TEST(it_never_writes_over_the_map) {
    const char *path = MANIFEST("{'parts': [{'file': 'floor.obj'}]}");
    assert_fails(NAVGATE("render", path, "-o", path), 2, "one of its inputs");
    assert_fails(NAVGATE("render", path, "-o", scratch_path("floor.obj")), 2, "one of its inputs");
    assert_fails(NAVGATE("render", path), 2, "-o FILE.svg");
    assert_fails(RENDER(path, "--from", "1,0,1"), 2, "both --from and --to");
    assert_fails(NAVGATE("render", path, "-o", scratch_path("no/such.svg")), 1, "folder exists");
    map_release(must_load(path, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_manuals_picture_is_what_the_command_draws),
        cmocka_unit_test(stacked_floors_are_drawn_apart_and_a_raised_one_shows_its_height),
        cmocka_unit_test(ground_that_climbs_on_from_an_upper_floor_is_drawn_with_it),
        cmocka_unit_test(areas_and_islands_have_colours_of_their_own),
        cmocka_unit_test(links_show_their_direction_and_a_loose_one_is_red_and_an_error),
        cmocka_unit_test(an_obstacle_is_drawn_on_the_floor_that_it_cuts),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(a_map_with_every_part_removed_is_an_empty_picture),
        cmocka_unit_test(real_maps_are_drawn),
        cmocka_unit_test(it_never_writes_over_the_map),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
