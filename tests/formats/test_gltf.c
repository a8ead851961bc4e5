#include <string.h>

#include "support/map_files.h"
#include "support/meshes/reading.h"

#define NODES(list) "'scenes': [{'nodes': [0]}], 'nodes': [" list "]"
#define UPRIGHT "'rotation': [0.70711, 0, 0, 0.70711]"

static const char *glb(const char *members) {
    return saved("level.glb", gltf_file(members, NULL));
}

// The text form, with one piece replaced by another of the same length.
static const char *edited(const char *old, const char *new) {
    file_writer file = gltf_file(GLTF_ONE_NODE, GLTF_BUFFER_URI);
    char *place = strstr((char *)file.bytes.items, old);
    require(place && strlen(old) == strlen(new));
    while (*new)
        *place++ = *new ++;
    return saved("edited.gltf", file);
}

static uint32_t polygons_in(const char *path, const char *object) {
    mesh m = must_read(path, object);
    uint32_t count = m.polygons.count;
    mesh_free(&m);
    return count;
}

TEST(a_buffer_may_be_inside_embedded_or_beside) {
    mesh binary = must_read(glb(GLTF_ONE_NODE), NULL);
    assert_true(binary.polygons.count == 2 && binary.joins.count == 1 && binary.is_hashed_whole);
    const char *beside =
        saved("web/level.gltf",
              gltf_file(GLTF_ONE_NODE ", 'images': [{'uri': 'absent.png'}, {}]", "my%20level.bin"));
    assert_contains(refusal_of(beside, NULL), "web/my level.bin");
    scratch_file("web/my level.bin", "version https://git-lfs.github.com/spec/v1\n");
    assert_contains(refusal_of(beside, NULL), "my level.bin: a Git LFS pointer");
    saved("web/my level.bin", gltf_buffer_file());
    const char *paths[] = {saved("whole.gltf", gltf_file(GLTF_ONE_NODE, GLTF_BUFFER_URI)), beside};
    for (uint32_t i = 0; i < COUNT_OF(paths); i++) {
        mesh m = must_read(paths[i], NULL);
        assert_same_mesh(&m, &binary);
        assert_int_equal(m.files.count, i);
        mesh_free(&m);
    }
    mesh_free(&binary);
}

TEST(the_text_form_is_a_map_or_a_part_although_it_is_json) {
    const char *paths[] = {
        saved("floor.gltf", gltf_file(GLTF_ONE_NODE, GLTF_BUFFER_URI)),
        quoted_file("map.json", "{'parts': [{'name': 'asset', 'file': 'floor.gltf'}]}")};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const map_generation *map = must_load(paths[i], NULL);
        assert_walk(map, AT(4, 1, 0), AT(0, 1, 3), 5);
        map_release(map);
    }
}

TEST(nodes_place_their_meshes_and_their_children) {
    mesh m = must_read(
        glb(NODES("{'children': [1], 'translation': [100, 0, 0], 'rotation': [0, 1, 0, 0], "
                  "'scale': [2, 1, 1]},"
                  "{'mesh': 0, 'matrix': [0, 0, -1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 5, 6, 7, 1]}")),
        NULL);
    assert_point(mesh_corner(&m, 0, 1), 90, 7, -3);
    mesh_free(&m);
}

TEST(fans_strips_and_plain_lists_are_triangles_and_lines_are_noted) {
    assert_int_equal(polygons_in(glb(NODES("{'mesh': 2}")), NULL), 1);
    mesh fan = must_read(glb(NODES("{'mesh': 1, 'children': [1]}, {'mesh': 3}")), NULL);
    mesh strip = must_read(glb(NODES("{'mesh': 4}")), NULL);
    require(fan.polygons.count == 2 && strip.polygons.count == 2);
    assert_point(mesh_corner(&fan, 1, 0), 0, 1, 0);
    assert_point(mesh_corner(&strip, 1, 0), 4, 1, 0);
    assert_contains(mesh_notes(&fan), "1 primitives that are not triangles");
    mesh_free(&fan);
    mesh_free(&strip);
}

TEST(quantized_positions_are_read) {
    // As shorts, the second vertex starts with the two halves of the float 4.
    mesh m = must_read(
        edited("5126, \"count\": 4, \"type\": \"VEC3\"", "5122, \"count\": 4, \"type\": \"VEC3\""),
        "Floor");
    assert_point(mesh_corner(&m, 0, 1), 0, 0x4080, 0);
    mesh_free(&m);
}

TEST(a_navmesh_is_picked_from_a_level_and_a_level_alone_is_refused) {
#define LEVEL(floor)                                                                               \
    NODES("{'name': 'Wall', 'mesh': 1, 'children': [1], " UPRIGHT "}, {'name': '" floor            \
          "', 'mesh': 2, 'rotation': [-0.70711, 0, 0, 0.70711]}")
    assert_contains(refusal_of(glb(LEVEL("Floor")), NULL), "navgate bake");
    assert_int_equal(polygons_in(glb(LEVEL("Floor")), "Floor"), 1);
    assert_contains(refusal_of(glb(LEVEL("Floor")), "Roof"), "no mesh named \"Roof\"");
    mesh m = must_read(glb(LEVEL("Level_NavMesh")), NULL);
    assert_int_equal(m.polygons.count, 1);
    assert_contains(mesh_notes(&m), "1 meshes with no \"navmesh\"");
    mesh_free(&m);
}

TEST(what_cannot_be_read_says_why) {
    const char *const members[][2] = {
        {NODES("{'name': 'Loop', 'children': [0]}"), "\"Loop\" is in a cycle"},
        {NODES("{'children': [7]}"), "node 7 is missing"},
        {NODES("{'mesh': 9}"), "node 0 is missing or not valid"},
        {NODES("{'mesh': 3}"), "no triangles"},
        {NODES("{'mesh': 0, 'scale': [1e9, 1, 1]}"), "within 100 km"},
        {"'nodes': []", "no scene"},
        {GLTF_ONE_NODE ", 'extensionsRequired': ['KHR_draco_mesh_compression']", "KHR_draco"},
        {GLTF_ONE_NODE ", 'extensionsUsed': ['EXT_mesh_gpu_instancing']", "gpu_instancing"},
    };
    for (size_t i = 0; i < COUNT_OF(members); i++)
        assert_contains(refusal_of(glb(members[i][0]), NULL), members[i][1]);
    assert_contains(refusal_of(edited("2.0", "1.0"), NULL), "export it as glTF 2");
    assert_contains(refusal_of(edited("\"count\": 4", "\"count\": 5"), NULL), "accessor 0");
    assert_contains(refusal_of(edited("\"count\": 4", "\"count\": 3"), NULL), "vertex 3 of 3");
    assert_contains(refusal_of(edited("Offset\": 48", "Offset\": 52"), NULL), "accessor 1");
    assert_contains(refusal_of(edited("Length\": 60", "Length\": 64"), NULL), "not valid glTF");
}

TEST(a_browser_games_navmesh_has_the_ground_of_its_obj) {
    const char *path = sample_path("gltf/level.nav.glb");
    mesh m = must_read(path, NULL), obj = must_read(sample_path("gltf/level.nav.obj"), NULL);
    require(m.polygons.count == 552 && obj.polygons.count == 552);
    for (uint32_t i = 0; i < 3 * 552; i++) {
        point3 corner = mesh_corner(&obj, i / 3, i % 3);
        assert_point(mesh_corner(&m, i / 3, i % 3), corner.x, corner.y, corner.z);
    }
    assert_int_equal(mesh_count_islands(&m), mesh_count_islands(&obj));
    mesh_free(&m);
    mesh_free(&obj);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_buffer_may_be_inside_embedded_or_beside),
        cmocka_unit_test(the_text_form_is_a_map_or_a_part_although_it_is_json),
        cmocka_unit_test(nodes_place_their_meshes_and_their_children),
        cmocka_unit_test(fans_strips_and_plain_lists_are_triangles_and_lines_are_noted),
        cmocka_unit_test(quantized_positions_are_read),
        cmocka_unit_test(a_navmesh_is_picked_from_a_level_and_a_level_alone_is_refused),
        cmocka_unit_test(what_cannot_be_read_says_why),
        cmocka_unit_test(a_browser_games_navmesh_has_the_ground_of_its_obj),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
