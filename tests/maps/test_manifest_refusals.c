// What a manifest may not say, and that config/manifest.schema.json agrees with the loader.
#include <stdio.h>
#include <string.h>

#include "support/map_files.h"
#include "support/schema.h"

#define PART(members) "{'parts': [{'file': 'floor.obj', " members "}]}"
#define MAP(members) "{'parts': [{'name': 'hall', 'file': 'floor.obj'}], " members "}"
#define ENDS "'start': [1, 0, 1], 'end': [9, 0, 9]"
#define LINK(members) MAP("'links': [{" ENDS ", " members "}]")
#define DOOR(members) MAP("'doors': [{'name': 'gate', " members "}]")
#define SIGHT(members) MAP("'sight': [{'center': [1, 0, 1], " members "}]")
#define SIXTY_FOUR "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

typedef struct example {
    const char *text, *error;
} example;

// Those with no error are accepted.
static const example within_the_schema[] = {
    {"{'parts': [{'file': 'floor.obj'}]}", NULL},
    {MAP("'$schema': 'manifest.schema.json', 'weld': 10, 'links': [], 'doors': []"), NULL},
    {PART("'name': '" SIXTY_FOUR "', 'position': [-100000, 100000, 0], 'mirror_x': false, "
          "'rotation': [0, 0, 0, 1.009], 'area': 63, 'agent_type': -2147483648, 'removed': true"),
     NULL},
    {PART("'area': 3.0, 'agent_type': 2147483647"), NULL},
    {LINK("'name': 'a b', 'start_part': 'hall', 'end_part': 'hall', 'width': 1000, 'reach': 100, "
          "'area': 0, 'bidirectional': false, 'cost': 1000000, 'agent_type': 0"),
     NULL},
    {LINK("'cost': 1, 'width': 0, 'reach': 0"), NULL},
    {LINK("'cost': -0.5"), NULL},
    {DOOR("'part': 'hall', 'closed': true"), NULL},
    {DOOR("'area': 0"), NULL},
    {DOOR("'box': {'min': [0, -1, 0], 'max': [10, 1, 10]}"), NULL},
    {MAP("'links': [{'name': 'hop', " ENDS "}], 'doors': [{'name': 'hop', 'link': 'hop'}]"), NULL},
    {SIGHT("'blocks': false, 'radius': 1000, 'half_angle_degrees': 180, 'height': 2"), NULL},
    {SIGHT("'blocks': true, 'points': [[0, 0, 0], [4, 0, 0], [0, 0, 4]]"), NULL},

    {SIGHT("'radius': 1"), "sight[0].blocks: missing"},
    {SIGHT("'blocks': true, 'radius': 1001"), "sight[0].radius: is 1001"},
    {SIGHT("'blocks': true, 'points': [[0, 0]]"), "sight[0].points[0]"},
    {"[]", "the top level: is an array"},
    {"{}", "parts: list at least one"},
    {"{'parts': []}", "parts: list at least one"},
    {"{'parts': {}}", "parts: is an object; give an array"},
    {"{'parts': ['floor.obj']}", "parts[0]: is \"floor.obj\"; give an object"},
    {"{'parts': [{}]}", "parts[0].file: missing"},
    {"{'parts': [{'file': ''}]}", "parts[0].file: has 0 bytes"},
    {"{'parts': [{'file': 'rooms\\tower.obj'}]}", "write / for a backslash"},
    {MAP("'Weld': 1"), "Weld: unknown key; did you mean \"weld\"?"},
    {MAP("'$schema': 1"), "$schema: is 1"},
    {MAP("'weld': -0.1"), "weld: is -0.1; give a number from 0 to 10"},
    {MAP("'weld': 10.1"), "weld: is 10.1"},
    {MAP("'weld': true"), "weld: is true"},
    {MAP("'links': null"), "links: is null"},
    {PART("'postion': [0, 0, 0]"), "parts[0].postion: unknown key; did you mean \"position\"?"},
    {PART("'name': '" SIXTY_FOUR "x'"), "parts[0].name: has 65 bytes"},
    {PART("'name': 'hall\\n'"), "parts[0].name: holds a control character"},
    {PART("'object': 23800000"), "parts[0].object: is 23800000; give a string"},
    {PART("'position': [0, 0]"), "parts[0].position: give an array of exactly 3"},
    {PART("'position': {'x': 0, 'y': 0, 'z': 0}"), "parts[0].position: give an array"},
    {PART("'position': [0, '1', 0]"), "parts[0].position[1]: is \"1\""},
    {PART("'position': [100001, 0, 0]"), "parts[0].position[0]: is 100001"},
    {PART("'rotation': [0, 90, 0]"), "parts[0].rotation: is not a rotation"},
    {PART("'rotation': [0, 0, 0, 1.5]"), "parts[0].rotation: is not a rotation"},
    {PART("'mirror_x': 'true'"), "parts[0].mirror_x: is \"true\"; give true or false"},
    {PART("'removed': 1"), "parts[0].removed: is 1"},
    {PART("'area': 64"), "parts[0].area: is 64; give a whole number from 0 to 63"},
    {PART("'area': -1"), "parts[0].area: is -1"},
    {PART("'area': 1.5"), "parts[0].area: is 1.5"},
    {PART("'agent_type': 2147483648"), "parts[0].agent_type: is 2147483648"},
    {MAP("'links': [{'start': [1, 0, 1]}]"), "links[0].end: missing"},
    {MAP("'links': [{'end': [1, 0, 1]}]"), "links[0].start: missing"},
    {LINK("'one_way': true"), "links[0].one_way: unknown key"},
    {LINK("'width': -1"), "links[0].width: is -1"},
    {LINK("'width': 1001"), "links[0].width: is 1001"},
    {LINK("'reach': 101"), "links[0].reach: is 101"},
    {LINK("'area': 64"), "links[0].area: is 64"},
    {LINK("'cost': 0"), "links[0].cost: is 0; give 1 or more, or -1"},
    {LINK("'cost': 0.5"), "links[0].cost: is 0.5"},
    {LINK("'cost': 1000001"), "links[0].cost: is 1000001"},
    {LINK("'bidirectional': 0"), "links[0].bidirectional: is 0"},
    {LINK("'end_part': 0"), "links[0].end_part: is 0"},
    {MAP("'doors': [{'part': 'hall'}]"), "doors[0].name: missing"},
    {DOOR("'closed': true"), "doors[0]: give exactly one of"},
    {DOOR("'part': 'hall', 'area': 0"), "doors[0]: give exactly one of"},
    {DOOR("'area': 0, 'open': true"), "doors[0].open: unknown key"},
    {DOOR("'area': 0, 'closed': 'yes'"), "doors[0].closed: is \"yes\""},
    {DOOR("'area': 64"), "doors[0].area: is 64"},
    {DOOR("'box': {'min': [0, 0, 0]}"), "doors[0].box.max: missing"},
    {DOOR("'box': {'min': [0, 0, 0], 'max': [9, 9, 9], 'size': 1}"), "box.size: unknown key"},
};

static const example beyond_the_schema[] = {
    {SIGHT("'blocks': true, 'width': 1"), "sight[0]: the box has no size"},
    {"{'parts': [{'file': 'floor.obj'}]", "line 1"},
    {"{'parts': [{'file': 'floor.obj'},]}", "line 1"},
    {"// the hall\n{'parts': [{'file': 'floor.obj'}]}", "line 1"},
    {MAP("'weld': 1, 'weld': 2"), "weld"},
    {LINK("'cost': NaN"), "line 1"},
    {LINK("'cost': 1e999"), "links[0].cost: the number is too large"},
    {"{'parts': [{'file': 'gone.obj'}]}", "gone.obj: No such file"},
    {"{'parts': [{'file': '.'}]}", "not a regular file"},
    {"{'parts': [{'file': 'map.json'}]}", "manifests do not nest"},
    {"{'parts': [{'file': 'floor.obj'}, {'file': 'pointer.asset'}]}", "git lfs pull"},
    {"{'parts': [{'file': 'upright.obj'}]}", "\"rotation\": [-0.7071, 0, 0, 0.7071]"},
    {"{'parts': [{'name': 'a', 'file': 'floor.obj'}, {'name': 'a', 'file': 'floor.obj'}]}",
     "parts[1].name: parts[0] has the same name"},
    {PART("'rotation': [0, 0, 0, 0]"), "parts[0].rotation: is not a rotation"},
    {PART("'rotation': [0, 1, 0, 1]"), "parts[0].rotation: is not a rotation"},
    {PART("'rotation': [0.7071, 0, 0, 0.7071]"), "its rotation stands the mesh on edge"},
    {PART("'name': 'far', 'position': [99995, 0, 0]"), "\"far\""},
    {MAP("'links': [{'name': 'a', " ENDS "}, {'name': 'a', " ENDS "}]"),
     "links[1].name: links[0] has the same name"},
    {LINK("'start_part': 'Hall'"), "links[0].start_part: no part is named \"Hall\""},
    {MAP("'links': [{'start': [1, 0, 1], 'end': [12, 0, 5]}]"),
     "link \"links[0]\": its end at 12,0,5 reaches no ground that it may use; the nearest of any "
     "kind is "
     "2.000 m away, at 10,0,5"},
    {MAP("'links': [{'start': [1, 1.5, 1], 'end': [5, 0, 5]}]"), "its start at 1,1.5,1"},
    {MAP("'links': [{'start': [1, 0, 1], 'end': [500, 0, 5]}]"), "none within 100 m"},
    {"{'parts': [{'file': 'floor.obj', 'agent_type': 1}], 'links': [{" ENDS ", 'agent_type': 2}]}",
     "its start at 1,0,1 reaches no ground that it may use"},
    {MAP("'doors': [{'name': 'a', 'area': 0}, {'name': 'a', 'area': 0}]"),
     "doors[1].name: doors[0] has the same name"},
    {DOOR("'part': 'vault'"), "doors[0].part: no part is named \"vault\""},
    {DOOR("'link': 'hall'"), "doors[0].link: no link is named \"hall\""},
    {DOOR("'area': 5"), "\"gate\" selects nothing: no polygon has its area"},
    {DOOR("'box': {'min': [0, -1, 0], 'max': [1, 1, 1]}"), "no polygon's centre lies in its box"},
    {DOOR("'box': {'min': [9, -1, 0], 'max': [1, 1, 9]}"), "\"min\" exceeds \"max\""},
};

static void check_loading(const char *path, const char *error) {
    problem why = {""};
    const map_generation *map = map_load("test", path, NULL, 0, &why);
    map_release(map);
    if (!error && !map)
        fail_msg("%s", why.text);
    if (error && map)
        fail_msg("it loaded, though: %s", error);
    if (error) {
        assert_contains(why.text, path);
        assert_contains(why.text, error);
    }
    assert_int_equal(map_generations_alive(), 0);
}

TEST(the_loader_and_the_schema_accept_the_same_manifests) {
    const char *paths[COUNT_OF(within_the_schema)];
    floor_file("floor.obj", 10, 10);
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        char name[32];
        snprintf(name, sizeof name, "%zu.json", i);
        paths[i] = quoted_file(name, "%s", within_the_schema[i].text);
        check_loading(paths[i], within_the_schema[i].error);
    }
    bool accepted[COUNT_OF(paths)];
    schema_judge("config/manifest.schema.json", paths, COUNT_OF(paths), accepted);
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (accepted[i] != !within_the_schema[i].error)
            fail_msg("the schema disagrees about %s", within_the_schema[i].text);
}

TEST(what_only_the_loader_can_see_is_refused_with_its_place) {
    scratch_file("pointer.asset", "version https://git-lfs.github.com/spec/v1\nsize 12\n");
    scratch_file("upright.obj", "v 0 0 0\nv 9 0 0\nv 9 9 0\nf 1 2 3\n");
    for (size_t i = 0; i < COUNT_OF(beyond_the_schema); i++)
        check_loading(MANIFEST("%s", beyond_the_schema[i].text), beyond_the_schema[i].error);
}

// A manifest whose `key` has `count` items; `item` takes the item's number.
static const char *with_many(const char *key, const char *item, uint32_t count) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    require(out);
    for (uint32_t i = 0; i < count; i++)
        fprintf(out, "%s{'name': '%u', %s}", i ? "," : "", i, item);
    fclose(out);
    const char *path = strcmp(key, "parts") ? MANIFEST(MAP("'%s': [%s]"), key, text)
                                            : MANIFEST("{'parts': [%s]}", text);
    free(text);
    return path;
}

TEST(lists_have_limits) {
    check_loading(with_many("doors", "'area': 0", NAV_DOOR_LIMIT), NULL);
    check_loading(with_many("doors", "'area': 0", NAV_DOOR_LIMIT + 1), "give at most 1024");
    check_loading(with_many("parts", "'file': 'floor.obj'", NAV_PART_LIMIT + 1), "at most 4096");
    check_loading(with_many("links", ENDS, 16385), "give at most 16384");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_loader_and_the_schema_accept_the_same_manifests),
        cmocka_unit_test(what_only_the_loader_can_see_is_refused_with_its_place),
        cmocka_unit_test(lists_have_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
