// Files that real editors saved, against figures that were worked out without this code.
#include <cjson/cJSON.h>
#include <string.h>

#include "support/meshes/reading.h"

static double figure(const cJSON *expected, const char *key) {
    return cJSON_GetNumberValue(cJSON_GetObjectItem(expected, key));
}

static double area_xz(const mesh *m) {
    double total = 0;
    for (uint32_t p = 0; p < m->polygons.count; p++) {
        double twice = 0;
        for (uint32_t k = 0; k < m->polygons.items[p].corner_count; k++) {
            point3 a = mesh_corner(m, p, k), b = mesh_corner(m, p, k + 1);
            twice += a.x * b.z - b.x * a.z;
        }
        total += fabs(twice) / 2;
    }
    return total;
}

static void check_bounds(const mesh *m, const cJSON *bounds, bool placed) {
    transform t = placed ? transform_of(m->position, m->rotation, false) : transform_identity();
    double limits[2][3] = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (uint32_t i = 0; i < m->corners.count; i++) {
        point3 p = transform_apply(&t, m->vertices.items[m->corners.items[i]]);
        for (int axis = 0; axis < 3; axis++) {
            double value = (double[]){p.x, p.y, p.z}[axis];
            limits[0][axis] = fmin(limits[0][axis], value);
            limits[1][axis] = fmax(limits[1][axis], value);
        }
    }
    for (int i = 0; i < 6; i++)
        assert_near(limits[i / 3][i % 3],
                    cJSON_GetArrayItem(cJSON_GetArrayItem(bounds, i / 3), i % 3)->valuedouble,
                    0.001);
}

static void check_areas(const mesh *m, const cJSON *areas) {
    uint64_t found = 0, wanted = 0;
    for (uint32_t i = 0; i < m->polygons.count; i++)
        found |= m->polygons.items[i].areas;
    for (const cJSON *area = areas->child; area; area = area->next)
        wanted |= UINT64_C(1) << area->valueint;
    assert_int_equal(found, wanted);
}

static void check_figures(const char *path, const cJSON *expected) {
    mesh m = must_read(path, NULL);
    assert_near(m.polygons.count, figure(expected, "polygons"), 0);
    assert_near(area_xz(&m), figure(expected, "area_m2"), 0.011);
    if (cJSON_HasObjectItem(expected, "islands"))
        assert_near(mesh_count_islands(&m), figure(expected, "islands"), 0);
    if (cJSON_HasObjectItem(expected, "links"))
        assert_near(m.links.count, figure(expected, "links"), 0);
    if (cJSON_HasObjectItem(expected, "areas"))
        check_areas(&m, cJSON_GetObjectItem(expected, "areas"));
    bool is_2d = cJSON_HasObjectItem(expected, "note");
    if (is_2d)
        assert_near(fabs(transform_of(m.position, m.rotation, false).rows[1][1]), 1, 0.001);
    if (cJSON_HasObjectItem(expected, "bounds"))
        check_bounds(&m, cJSON_GetObjectItem(expected, "bounds"), !is_2d);
    mesh_free(&m);
}

TEST(every_sample_gives_its_figures_or_its_refusal) {
    file_bytes file;
    problem why;
    require(file_read(sample_path("expected.json"), 1 << 20, &file, &why));
    cJSON *all = cJSON_Parse((const char *)file.data);
    require(all && all->child);
    for (const cJSON *expected = all->child; expected; expected = expected->next) {
        const char *path = sample_path(expected->string);
        const char *refusal = cJSON_GetStringValue(cJSON_GetObjectItem(expected, "refused"));
        print_message("%s\n", expected->string);
        if (refusal)
            assert_contains(refusal_of(path, NULL), refusal);
        else if (cJSON_HasObjectItem(expected, "objects"))
            assert_contains(refusal_of(path, NULL), "\"object\"");
        else
            check_figures(path, expected);
    }
    cJSON_Delete(all);
    free(file.data);
}

TEST(each_of_several_unity_meshes_is_picked_by_its_id) {
    const char *path = sample_path("unity/u5.5-three-objects-first-empty.asset");
    const char *const ids[] = {"238703217851234868", "238755646918240070"};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        assert_contains(refusal_of(path, NULL), ids[i]);
        mesh m = must_read(path, ids[i]);
        assert_int_equal(m.polygons.count, 4);
        mesh_free(&m);
    }
    assert_contains(refusal_of(path, "23800000"), "has no polygons");
}

TEST(one_mesh_saved_in_two_ways_reads_the_same) {
    const char *const pairs[][2] = {
        {"godot/g4-compressed.res", "godot/g4-demo-binary.res"},
        {"godot/external-mesh/navmesh.tscn", "godot/external-mesh/navmesh.res"},
        {"detour/recast4j_dungeon_ref32.bin", "detour/recast4j_dungeon_ref64.bin"},
        {"detour/recast4j_native_be.bin", "detour/recast4j_native_le.bin"},
        {"unity/u2018-yaml-dungeon-tile.prefab", "unity/u2019.3-binary-dungeon-tile.prefab"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        const char *first = sample_path(pairs[i][0]), *second = sample_path(pairs[i][1]);
        mesh a = must_read(first, NULL), b = must_read(second, NULL);
        assert_same_mesh(&a, &b);
        if (strcmp(a.format, "unity") == 0) {
            assert_contains(mesh_notes(&a), "4 NavMeshLink components");
            assert_contains(mesh_notes(&b), "4 NavMeshLink components");
        }
        mesh_free(&a);
        mesh_free(&b);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sample_gives_its_figures_or_its_refusal),
        cmocka_unit_test(each_of_several_unity_meshes_is_picked_by_its_id),
        cmocka_unit_test(one_mesh_saved_in_two_ways_reads_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
