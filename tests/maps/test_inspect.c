// navgate inspect: a map's figures, and why its parts do not join.
#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "base/random.h"
#include "support/map_files.h"
#include "support/meshes/reading.h"
#include "support/navgated.h"

static const cJSON *inspect(const char *path) {
    return json_output(NAVGATE("inspect", path, "--json"));
}

static void check_figures(const cJSON *report, const cJSON *expected) {
    static const char *const exact[] = {"polygons", "islands", "links", "areas"};
    for (size_t i = 0; i < COUNT_OF(exact); i++)
        if (cJSON_HasObjectItem(expected, exact[i]))
            assert_true(
                cJSON_Compare(json_at(report, exact[i]), json_at(expected, exact[i]), true));
    assert_near(number_at(report, "area_m2"), number_at(expected, "area_m2"), 0.011);
    for (int i = 0; i < 6 && cJSON_HasObjectItem(expected, "bounds"); i++) {
        char place[32];
        snprintf(place, sizeof place, "bounds.%d.%d", i / 3, i % 3);
        assert_near(number_at(report, place), number_at(expected, place), 0.001);
    }
    assert_int_equal(number_at(report, "unattached_links"), 0);
}

static void check_sample(const char *path, const cJSON *expected) {
    if (cJSON_HasObjectItem(expected, "refused")) {
        assert_fails(NAVGATE("inspect", path), 1, text_at(expected, "refused"));
    } else if (cJSON_HasObjectItem(expected, "objects")) {
        assert_fails(NAVGATE("inspect", path), 1, "\"238703217851234868\"");
        const char *picked =
            MANIFEST("{'parts': [{'file': '%s', 'object': '238755646918240070'}]}", path);
        assert_int_equal(number_at(inspect(picked), "polygons"),
                         number_at(expected, "objects.2.polygons"));
    } else if (cJSON_HasObjectItem(expected, "note")) {
        assert_near(number_at(inspect(path), "area_m2"), number_at(expected, "area_m2"), 0.011);
        check_figures(
            inspect(MANIFEST("{'parts': [{'file': '%s', 'rotation': [0, 0, 0, 1]}]}", path)),
            expected);
    } else {
        check_figures(inspect(path), expected);
    }
}

TEST(every_sample_gives_its_figures_or_its_refusal) {
    problem why;
    const cJSON *all = keep_until_exit(json_read_file(sample_path("expected.json"), &why));
    require(all && all->child);
    for (const cJSON *expected = all->child; expected; expected = expected->next) {
        print_message("%s\n", expected->string);
        check_sample(sample_path(expected->string), expected);
    }
    assert_int_equal(number_at(inspect(sample_path("godot/g4-compressed.res")), "polygons"), 137);
}

TEST(a_manifests_figures_are_of_its_parts_as_placed) {
    const char *path = MANIFEST(
        "{'parts': [{'name': 'hall', 'file': 'floor.obj'}, {'name': 'slope', 'file': 'floor.obj',"
        "'position': [20, 1, 0], 'rotation': [0, 0, 0.258819, 0.965926], 'area': 7},"
        "{'name': 'later', 'file': 'floor.obj', 'position': [90, 0, 0], 'removed': true}],"
        "'links': [{'start': [9, 0, 5], 'end': [20, 1, 5]},"
        "{'name': 'ferry', 'start': [9, 0, 5], 'end': [1, 0, 1], 'end_part': 'later'}],"
        "'doors': [{'name': 'gate', 'area': 7, 'closed': true}]}");
    const cJSON *report = inspect(path);
    assert_int_equal(number_at(report, "polygons"), 2);
    assert_near(number_at(report, "area_m2"), 186.6, 0.01);
    assert_near(number_at(report, "bounds.1.0"), 28.66, 0.001);
    assert_near(number_at(report, "bounds.1.1"), 6, 0.001);
    assert_int_equal(number_at(report, "islands"), 2);
    assert_int_equal(number_at(report, "areas.1"), 7);
    assert_int_equal(number_at(report, "links"), 2);
    assert_int_equal(number_at(report, "unattached_links"), 1);
    assert_int_equal(count_at(report, "unjoined"), 0);

    program_run text = NAVGATE("inspect", path);
    assert_contains(text.out, text_at(report, "version"));
    assert_contains(text.out, "bounds            0,0,0 to 28.66,6,10\n");
    assert_contains(text.out, "later: obj, 1 polygon, at 90,0,0, removed\n");
    assert_contains(text.out, "gate: closed\n");
    assert_contains(text.out, "ferry: it waits for a part that starts out removed\n");
}

TEST(a_loose_link_is_a_fact_in_an_engines_file_and_an_error_in_a_manifest) {
    tile_sketch tiles[] = {{.strips = 1, .has_link = true},
                           {.x = 1, .strips = 2, .disabled = true}};
    const cJSON *report = inspect(saved("level.bin", detour_set_file(STOCK_DETOUR, tiles, 2)));
    assert_int_equal(number_at(report, "polygons"), 3);
    assert_int_equal(number_at(report, "disabled_polygons"), 2);
    assert_int_equal(number_at(report, "links"), 1);
    assert_int_equal(number_at(report, "unattached_links"), 1);
    assert_contains(text_at(report, "link_faults.0.reason"), "its end at 35,");
    assert_int_equal(
        number_at(inspect(MANIFEST("{'parts': [{'file': 'level.bin'}]}")), "unattached_links"), 1);
    assert_fails(NAVGATE("inspect", MANIFEST("{'parts': [{'file': 'level.bin'}], 'links': [{'name':"
                                             "'hop', 'start': [5, 0, 5], 'end': [35, 0, 5]}]}")),
                 1, "link \"hop\": its end at 35,0,5 reaches no ground");
}

TEST(what_a_file_holds_but_was_not_imported_is_noted_once) {
    tile_sketch tile = {.strips = 1};
    unity_sketch sketch = {.id = 1, .name = "Room", .tiles = &tile, .tile_count = 1};
    saved("room.prefab", unity_text_file(&sketch, 1, 3));
    const cJSON *report = inspect(MANIFEST(
        "{'parts': [{'file': 'room.prefab'}, {'file': 'room.prefab', 'position': [30, 0, 0]}]}"));
    assert_int_equal(count_at(report, "notes"), 1);
    assert_contains(text_at(report, "notes.0"), "room.prefab: 3 NavMeshLink components");
}

// `east` is more members for the second part, and `rest` for the manifest.
static const char *two_rooms(const char *east, const char *rest) {
    return MANIFEST("{'parts': [{'name': 'west', 'file': 'floor.obj', 'agent_type': 1},"
                    "{'name': 'east', 'file': 'floor.obj', %s}]%s}",
                    east, rest);
}

TEST(each_way_of_not_joining_has_its_own_words) {
    static const char *const cases[][3] = {
        {"'position': [10, 0, 0]", "",
         "their edges touch, but without \"weld\" only links join parts; set \"weld\" to 0.01, or "
         "add a link from [9.75, 0, 5] to [10.25, 0, 5]"},
        {"'position': [10.3, 0, 0]", ", 'weld': 0.25",
         "their nearest edges are 0.300 m apart; set \"weld\" to 0.31, or add a link"},
        {"'position': [10, 3, 0]", "", "3.000 m apart, 3.000 m of it in height; add a link"},
        {"'position': [40, 0, 0]", "", "30.000 m apart; add a link from [10, 0, 5] to [40, 0, 5]"},
        {"'position': [10, 0, 10]", ", 'weld': 0.25", "they meet only at a point"},
        {"'position': [6, 0, 3]", ", 'weld': 0.25", "they overlap"},
        {"'position': [12, 0, 0], 'agent_type': 2", "", "different agent types, 1 and 2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        program_run run = NAVGATE("inspect", two_rooms(cases[i][0], cases[i][1]));
        assert_status(run, 0);
        assert_contains(run.out, "\"west\" and \"east\" do not join: ");
        assert_contains(run.out, cases[i][2]);
    }
}

static void assert_joined(const char *east, const char *rest) {
    const map_generation *map = must_load(two_rooms(east, rest), NULL);
    transform placement = map_part_transform(map, 1);
    double length = walk_length(map, AT(5, 0, 5), transform_apply(&placement, AT(5, 0, 5)));
    map_release(map);
    if (length < 0)
        fail_msg("%s%s does not join them", east, rest);
}

TEST(the_remedies_that_it_gives_join_the_parts) {
    random_state random = {7};
    int welds = 0, links = 0;
    for (int i = 0; i < 40; i++) {
        double gap = i % 4 ? random_unit(&random) * 2.5 : 0, turn = i % 3 ? 0 : gap / 100;
        char east[200], rest[200];
        snprintf(east, sizeof east, "'position': [%g, %g, %g], 'rotation': [0, %g, 0, 1]", 10 + gap,
                 i % 5 ? 0 : random_unit(&random), random_unit(&random) * 24 - 12, turn);
        const char *reason = text_at(inspect(two_rooms(east, "")), "unjoined.0.reason");
        const char *weld = strstr(reason, "set \"weld\" to "), *start = strstr(reason, "from [");
        if (weld) {
            snprintf(rest, sizeof rest, ", 'weld': %g", strtod(weld + 14, NULL));
            assert_joined(east, rest);
            welds++;
        }
        if (start) {
            const char *end = strstr(start, " to [");
            require(end);
            snprintf(rest, sizeof rest, ", 'links': [{'start': %.*s, 'end': %s}]",
                     (int)(end - start - 5), start + 5, end + 4);
            assert_joined(east, rest);
            links++;
        }
    }
    assert_true(welds >= 15);
    assert_int_equal(links, 40);
}

TEST(only_groups_of_parts_that_are_cut_off_are_reported) {
    const cJSON *report =
        inspect(MANIFEST("{'weld': 0.01, 'parts': [{'name': 'a', 'file': 'floor.obj'},"
                         "{'name': 'b', 'file': 'floor.obj', 'position': [10, 0, 0]},"
                         "{'name': 'c', 'file': 'floor.obj', 'position': [25, 0, 0]},"
                         "{'name': 'd', 'file': 'floor.obj', 'position': [45, 0, 0]}],"
                         "'links': [{'start': [34, 0, 5], 'end': [46, 0, 5]}]}"));
    assert_int_equal(count_at(report, "unjoined"), 1);
    assert_string_equal(text_at(report, "unjoined.0.parts.0"), "b");
    assert_string_equal(text_at(report, "unjoined.0.parts.1"), "c");
    assert_near(number_at(report, "unjoined.0.start.0"), 20, 0);
    assert_near(number_at(report, "unjoined.0.end.0"), 25, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sample_gives_its_figures_or_its_refusal),
        cmocka_unit_test(a_manifests_figures_are_of_its_parts_as_placed),
        cmocka_unit_test(a_loose_link_is_a_fact_in_an_engines_file_and_an_error_in_a_manifest),
        cmocka_unit_test(what_a_file_holds_but_was_not_imported_is_noted_once),
        cmocka_unit_test(each_way_of_not_joining_has_its_own_words),
        cmocka_unit_test(the_remedies_that_it_gives_join_the_parts),
        cmocka_unit_test(only_groups_of_parts_that_are_cut_off_are_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
