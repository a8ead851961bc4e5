#include <string.h>

#include "support/meshes/reading.h"

static const tile_sketch tiles[] = {
    {.strips = 1}, {.x = 1, .y = 0.5f, .strips = 3, .area = 31}, {.x = 2}};
static const unity_sketch level = {23800000,        "Level",          tiles,
                                   COUNT_OF(tiles), .has_link = true, .has_height_mesh = true};

static const char *changed_text(const char *from, const char *to) {
    file_writer original = unity_text_file(&level, 1, 0), changed = {0};
    const char *text = (const char *)original.bytes.items, *at = strstr(text, from);
    require(at);
    put_text(&changed, "%.*s%s%s", (int)(at - text), text, to, at + strlen(from));
    array_free(&original.bytes);
    return saved("changed.prefab", changed);
}

TEST(a_mesh_gives_its_areas_links_placement_and_agent_type) {
    mesh m = must_read(saved("level.prefab", unity_text_file(&level, 1, 0)), NULL);
    assert_string_equal(m.format, "unity");
    require(m.polygons.count == 4 && m.links.count == 1);
    assert_int_equal(m.joins.count, 5);
    assert_int_equal(m.polygons.items[3].areas, 1u << 31);
    assert_point(m.links.items->start, 1, 0, 1);
    assert_point(m.links.items->end, 12, 0, 1);
    assert_near(m.links.items->reach_sideways, 0.4, 1e-6);
    assert_true(m.links.items->areas == 1 << 2 && m.links.items->bidirectional);
    assert_point(m.position, 1, 2, 3);
    assert_point(m.rotation, 0, 1, 0);
    assert_true(m.has_agent_type && m.agent_type == -7);
    assert_int_equal(m.notes.count, 1);
    assert_contains(mesh_notes(&m), "a scene may move it or add links");
    mesh_free(&m);
}

TEST(every_binary_version_reads_like_the_text) {
    mesh text = must_read(saved("level.prefab", unity_text_file(&level, 1, 3)), NULL);
    assert_contains(mesh_notes(&text), "3 NavMeshLink components are not imported");
    assert_contains(mesh_notes(&text), "not in a Unity project");
    for (uint32_t version = 14; version <= 22; version++) {
        mesh m = must_read(saved("level.asset", unity_binary_file(version, &level, 1, 3)), NULL);
        bool placed = version >= 17;
        assert_same_mesh(&m, &text);
        assert_contains(mesh_notes(&m), "3 NavMeshLink components");
        assert_near(m.position.z, placed ? 3 : 0, 0);
        assert_near(m.rotation.w, placed ? 0 : 1, 0);
        assert_int_equal(m.has_agent_type, placed);
        assert_int_equal(m.agent_type, placed ? -7 : 0);
        mesh_free(&m);
    }
    mesh_free(&text);
}

TEST(tiles_join_across_the_climb_and_no_more) {
    for (uint32_t islands = 1; islands <= 2; islands++) {
        const tile_sketch step[] = {{.strips = 1},
                                    {.z = 1, .y = islands == 1 ? 0.5f : 0.51f, .strips = 1}};
        const unity_sketch sketch = {.name = "Step", .tiles = step, .tile_count = 2};
        mesh m = must_read(saved("step.asset", unity_binary_file(22, &sketch, 1, 0)), NULL);
        assert_int_equal(mesh_count_islands(&m), islands);
        mesh_free(&m);
    }
}

TEST(the_height_mesh_comes_first_with_steps_above_floors_and_no_roof) {
    mesh m = must_read(saved("level.asset", unity_binary_file(22, &level, 1, 0)), NULL);
    const mesh_polygon *first = m.polygons.items;
    const double heights[] = {0.3, 0.1, 0, 0, 0, 0};
    require(first->triangle_count == COUNT_OF(heights));
    for (uint32_t i = 0; i < first->triangle_count; i++) {
        mesh_triangle t = m.triangles.items[m.polygon_triangles.items[first->first_triangle + i]];
        assert_near(m.vertices.items[t.vertices[0]].y, heights[i], 1e-6);
    }
    assert_int_equal(m.polygons.items[1].triangle_count, 5);
    mesh_free(&m);
}

TEST(one_of_several_meshes_must_be_picked) {
    const unity_sketch meshes[] = {{.id = 1, .name = "Empty", .tiles = tiles + 2, .tile_count = 1},
                                   {.id = -9007199254740993, .name = "Small", tiles, 1},
                                   {.id = 3, .name = "Large", tiles, 2}};
    const char *const paths[] = {saved("several.asset", unity_binary_file(21, meshes, 3, 0)),
                                 saved("several.prefab", unity_text_file(meshes, 3, 0))};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        assert_contains(refusal_of(paths[i], NULL),
                        "\"-9007199254740993\" (Small, 1 polygons), \"3\" (Large, 4 polygons)");
        assert_contains(refusal_of(paths[i], "1"), "has no polygons");
        assert_contains(refusal_of(paths[i], "4"), "is not in it");
        mesh by_id = must_read(paths[i], "-9007199254740993");
        mesh by_name = must_read(paths[i], "Large");
        assert_int_equal(by_id.polygons.count, 1);
        assert_int_equal(by_name.polygons.count, 4);
        mesh_free(&by_id);
        mesh_free(&by_name);
    }
    mesh only = must_read(saved("one.asset", unity_binary_file(21, meshes, 2, 0)), NULL);
    assert_int_equal(only.polygons.count, 1);
    mesh_free(&only);
    assert_contains(refusal_of(saved("empty.asset", unity_binary_file(21, meshes, 1, 0)), NULL),
                    "has no polygons; bake");
    assert_contains(refusal_of(saved("scene.unity", unity_text_file(NULL, 0, 1)), NULL),
                    "no NavMeshData");
}

TEST(what_is_not_imported_is_reported) {
    mesh m = must_read(changed_text("--- !u!114", "--- !u!191 &8\nOffMeshLink:\n--- !u!208"), NULL);
    assert_contains(mesh_notes(&m), "1 OffMeshLink component is not imported");
    assert_contains(mesh_notes(&m), "1 NavMeshObstacle component");
    mesh_free(&m);
    m = must_read(changed_text("m_Heightmaps: []", "m_Heightmaps:\n  - position: {x: 0}"), NULL);
    assert_contains(mesh_notes(&m), "terrain heightmaps");
    mesh_free(&m);
}

TEST(binary_files_that_cannot_be_read_say_why) {
    const struct {
        size_t offset;
        uint8_t value;
        const char *refusal;
    } cases[] = {{11, 9, "saved before Unity 5"},
                 {11, 23, "version 23 is newer"},
                 {4, 1, "where its header says"},
                 {35, 0, "built game"},
                 {39, 0x7f, "table of types"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        file_writer file = unity_binary_file(17, &level, 1, 0);
        patch_number(&file, cases[i].offset, cases[i].value, 1);
        assert_contains(refusal_of(saved("bad.asset", file), NULL), cases[i].refusal);
    }
}

TEST(damaged_text_says_why) {
    const char *const cases[][3] = {
        {"56414e44", "56414e4", "line 14: m_MeshData is not whole bytes"},
        {"56414e4410", "56414e4411", "tile version 17"},
        {"  m_OffMeshLinks", "  m_Other", "no list m_OffMeshLinks"},
        {"  m_Rotation", "  m_Other", "m_Rotation"},
        {"y: 1, z: 0, w: 0", "y: 2, z: 0, w: 0", "m_Rotation"},
        {"agentClimb: 0.5", "agentClimb: NaN", "step height"},
        {"m_Area: 2", "m_Area: 64", "no valid area"},
        {"m_Radius: 0.4", "m_Radius: -1", "radius"},
        {"x: 12", "x: 1e30", "within 100 km"},
        {"m_Indices: 00", "m_Indices: 09", "vertex that does not exist"},
        {"-7", "4294967296", "agent type"},
        {"  m_Heightmaps", "<<<<<<< HEAD\n  m_Heightmaps", "line "},
        {"m_Name: Level", "m_Name: *alias", "not as Unity writes"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(refusal_of(changed_text(cases[i][0], cases[i][1]), NULL), cases[i][2]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mesh_gives_its_areas_links_placement_and_agent_type),
        cmocka_unit_test(every_binary_version_reads_like_the_text),
        cmocka_unit_test(tiles_join_across_the_climb_and_no_more),
        cmocka_unit_test(the_height_mesh_comes_first_with_steps_above_floors_and_no_roof),
        cmocka_unit_test(one_of_several_meshes_must_be_picked),
        cmocka_unit_test(what_is_not_imported_is_reported),
        cmocka_unit_test(binary_files_that_cannot_be_read_say_why),
        cmocka_unit_test(damaged_text_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
