// Clients ship the map version. A change that fails a test here locks them all out.
#include <openssl/sha.h>
#include <stdio.h>
#include <string.h>

#include "maps/version.h"
#include "support/map_files.h"
#include "support/meshes/reading.h"

static void put_integers(file_writer *out, const int64_t *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        put_number(out, (uint64_t)values[i], 8);
}

#define PUT(out, ...)                                                                              \
    put_integers(out, (int64_t[]){__VA_ARGS__}, COUNT_OF(((int64_t[]){__VA_ARGS__})))

static void put_counted(file_writer *out, const void *bytes, size_t size) {
    PUT(out, (int64_t)size);
    put_bytes(out, bytes, size);
}

TEST(the_version_is_the_hash_that_the_manual_specifies) {
    scratch_file("triangle.obj", "v 0 0 0\nv 0 0 8\nv 8 0.0016 0\nf 1 2 3\n");
    const char *path = MANIFEST(
        "{'parts': [{'name': 'hall', 'file': 'triangle.obj', 'position': [1, -2, 3.5], "
        "'rotation': [0, -0.6, 0, 0.8], 'mirror_x': true, 'area': 2, 'agent_type': -7}],"
        "'weld': 0.25, 'links': [{'name': 'hop', 'start': [1, 0, 1], 'end': [2, 0, 3], 'area': 3,"
        "'end_part': 'hall', 'width': 1.5, 'cost': 2, 'bidirectional': false}], 'doors': ["
        "{'name': 'a', 'link': 'hop'}, {'name': 'b', 'closed': true, 'box': {'min': [0, 1, 2], "
        "'max': [3, 4, 5]}}], 'sight': [{'blocks': true, 'center': [1, 2, 3], 'height': 4, "
        "'direction': [5, 6, 7], 'points': [[0, 0, 0], [1, 0, 0], [0, 0, 2]]}]}");
    file_writer shape = {0}, whole = {0};
    uint8_t digest[SHA256_DIGEST_LENGTH];
    PUT(&shape, 1, 3, 0, 0, 0, 0, 0, 8000, 8000, 2, 0, 1, 0, 0, 0);
    SHA256(shape.bytes.items, shape.bytes.count, digest);
    put_counted(&whole, "navgate map 1", 13);
    PUT(&whole, 1);
    put_counted(&whole, "hall", 4);
    put_counted(&whole, digest, sizeof digest);
    PUT(&whole, 1000, -2000, 3500, 0, 600000, 0, -800000, 1, 0, 1 << 2, 1, -7);
    PUT(&whole, 250);
    PUT(&whole, 1, 1000, 0, 1000, 2000, 0, 3000, 1 << 3, 0, -1, 0, 1500, 500, 2000, 0, 0);
    PUT(&whole, 2);
    put_counted(&whole, "a", 1);
    PUT(&whole, 0, 1, 0);
    put_counted(&whole, "b", 1);
    PUT(&whole, 1, 3, 0, 1000, 2000, 3000, 4000, 5000);
    PUT(&whole, 1, 1000, 2000, 3000, 5000, 7000, 4000, 0, 0, 0, 0, 3, 0, 0, 1000, 0, 0, 2000);
    SHA256(whole.bytes.items, whole.bytes.count, digest);
    array_free(&shape.bytes);
    array_free(&whole.bytes);
    map_version_text expected;
    for (size_t i = 0; i < sizeof digest; i++)
        snprintf(&expected.digits[2 * i], 3, "%02x", digest[i]);
    assert_string_equal(version_of(path).digits, expected.digits);
}

TEST(the_arenas_version_is_pinned) {
    assert_string_equal(version_of("navdata/arena.json").digits,
                        "8c9350447b88123e5a37ba1a5de7fdf94fd05f367ce674f77a3eeb66a7a0ce0d");
}

TEST(the_versions_of_real_files_are_pinned) {
    static const char *const pins[][2] = {
        {"detour/godetour_offmesh.bin", "b55019c7b624e550a3869db3"},
        {"detour/rnjs_tiled.bin", "d0b20632667230214de1c076"},
        {"godot/g3-demo-level.tscn", "6dfc00537a1caeb26fc2f5a6"},
        {"godot/g4-layers-link-nested.tscn", "5c6b3f8dd31146340adb0ed7"},
        {"godot/g4-compressed.res", "f8897cd255e5d2215c8abfa7"},
        {"obj/maze.obj", "d789b0db8b75aae6be5b7b0e"},
        {"unity/u2017-drop-links.asset", "b3fa9bfafeca35e255918b84"},
        {"unity/u2018-yaml-dungeon-tile.prefab", "bcef8e92d706dea47afbc6be"},
        {"unity/u2019.4-floors-offset.asset", "c973d6020a487614f25dc8e4"},
        {"unity/u6-village-heightmesh.asset", "73631f4192f2ee726c8e3fcb"},
    };
    for (size_t i = 0; i < COUNT_OF(pins); i++)
        assert_memory_equal(version_of(sample_path(pins[i][0])).digits, pins[i][1], 24);
}

TEST(spelling_does_not_change_the_version) {
    map_version_text plain = version_of(floor_file("floor.obj", 10, 10));
    scratch_file("saved again/my floor.obj", "\xef\xbb\xbf# from Windows\r\nv 10.0002 0 0\r\n"
                                             "v 1e1 -0 10\r\nv 0 0 10.0\r\nv 0 0 0\r\nv 7 7 7\r\n"
                                             "f 4 3 2 1\r\n");
    static const char *const same[] = {
        "{'parts': [{'file': 'floor.obj'}]}",
        "\xef\xbb\xbf\r\n{\r\n\t'doors': [],\r\n\t'parts': [{'file': 'floor.obj'}]\r\n}\r\n",
        "{'parts': [{'file': 'saved again/my floor.obj'}], '$schema': 'x', 'weld': 0.0}",
        "{'parts': [{'rotation': [0, 0, 0, -1], 'position': [0, -0.0001, 0], 'mirror_x': false,"
        "'file': 'floor.obj'}]}",
    };
    for (size_t i = 0; i < COUNT_OF(same); i++)
        assert_string_equal(version_of(MANIFEST("%s", same[i])).digits, plain.digits);
}

TEST(every_change_of_meaning_changes_the_version) {
#define PART(members) "{'parts': [{'file': 'floor.obj'" members "}]}"
#define MAP(members) "{'parts': [{'name': 'p', 'file': 'floor.obj'}], " members "}"
#define LINK(members) MAP("'links': [{'start': [1, 0, 1], 'end': [2, 0, 2]" members "}]")
    static const char *const texts[] = {
        PART(""),
        "{'parts': [{'file': 'wider.obj'}]}",
        "{'parts': [{'file': 'floor.obj'}, {'file': 'floor.obj'}]}",
        PART(", 'name': 'p'"),
        PART(", 'position': [0, 0.001, 0]"),
        PART(", 'rotation': [0, 0.001, 0, 1]"),
        PART(", 'mirror_x': true"),
        PART(", 'removed': true"),
        PART(", 'area': 63"),
        PART(", 'agent_type': 0"),
        PART(", 'agent_type': 1"),
        MAP("'weld': 0.001"),
        MAP("'links': [{'start': [2, 0, 2], 'end': [1, 0, 1]}]"),
        LINK(""),
        LINK(", 'start_part': 'p'"),
        LINK(", 'end_part': 'p'"),
        LINK(", 'width': 1"),
        LINK(", 'reach': 1"),
        LINK(", 'cost': 1"),
        LINK(", 'area': 1"),
        LINK(", 'agent_type': 0"),
        LINK(", 'bidirectional': false"),
        MAP("'doors': [{'name': 'a', 'area': 0}]"),
        MAP("'doors': [{'name': 'b', 'area': 0}]"),
        MAP("'doors': [{'name': 'a', 'area': 1}]"),
        MAP("'doors': [{'name': 'a', 'area': 0, 'closed': true}]"),
        MAP("'doors': [{'name': 'a', 'part': 'p'}]"),
        MAP("'doors': [{'name': 'a', 'box': {'min': [0, 0, 0], 'max': [9, 9, 9]}}]"),
        MAP("'doors': [{'name': 'a', 'box': {'min': [0, 0, 0], 'max': [9, 9, 8]}}]"),
    };
    floor_file("wider.obj", 10.001, 10);
    map_version_text versions[COUNT_OF(texts)];
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        versions[i] = version_of(MANIFEST("%s", texts[i]));
        for (size_t k = 0; k < i; k++)
            if (strcmp(versions[i].digits, versions[k].digits) == 0)
                fail_msg("%s has the version of %s", texts[i], texts[k]);
    }
}

TEST(one_mesh_in_two_encodings_has_one_version) {
    tile_sketch tile = {.strips = 2, .has_link = true};
    detour_style other = STOCK_DETOUR;
    other.big_endian = other.wide_references = true;
    assert_string_equal(version_of(saved("a", detour_set_file(STOCK_DETOUR, &tile, 1))).digits,
                        version_of(saved("b", detour_set_file(other, &tile, 1))).digits);
    tile.has_link = false;
    unity_sketch sketch = {.id = 1, .name = "Level", .tiles = &tile, .tile_count = 1};
    assert_string_equal(version_of(saved("a", unity_binary_file(22, &sketch, 1, 0))).digits,
                        version_of(saved("b", unity_text_file(&sketch, 1, 0))).digits);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_version_is_the_hash_that_the_manual_specifies),
        cmocka_unit_test(the_arenas_version_is_pinned),
        cmocka_unit_test(the_versions_of_real_files_are_pinned),
        cmocka_unit_test(spelling_does_not_change_the_version),
        cmocka_unit_test(every_change_of_meaning_changes_the_version),
        cmocka_unit_test(one_mesh_in_two_encodings_has_one_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
