// What the reader makes of a scene's objects, prefabs and components.
#include <string.h>
#include <unistd.h>

#include "support/meshes/reading.h"
#include "support/meshes/unity_project.h"

// clang-format off
#define FLOOR OBJECT(1, 2, "Floor", 0, XYZ(0, 0, 0)) SURFACE(3, 1, ASSET(a1))

static int new_project(void **state) {
    (void)state;
    unity_project_new();
    unity_asset("Room.prefab", GUID(b1), EXAMPLE_PREFAB);
    return 0;
}

static const char *scene_file(const char *text) {
    return unity_asset("Scenes/Level.unity", GUID(c1), text);
}

#define READ(objects) must_read(scene_file(YAML objects), NULL)
#define REFUSAL(objects) refusal_of(scene_file(YAML objects), NULL)

static const mesh_link *link_named(const mesh *m, const char *name) {
    for (uint32_t i = 0; i < m->links.count; i++)
        if (strcmp(m->links.items[i].name, name) == 0)
            return &m->links.items[i];
    stop_test(__FILE__, __LINE__, name);
}

TEST(a_surface_takes_its_objects_place_and_turn_but_no_scale) {
    mesh m = READ(
        OBJECT(1, 2, "Top", 0, XYZ(100, 0, 0)) QUARTER_TURN FIELD(m_LocalScale, XYZ(2, 3, 2))
        OBJECT(3, 4, "Floor", 2, XYZ(0, 1, 5)) SURFACE(5, 3, ASSET(a1)));
    require(m.surfaces.count == 1);
    assert_string_equal(m.surfaces.items->name, "Top/Floor");
    assert_point(m.surfaces.items->min, 110, 3, -10);
    assert_point(m.surfaces.items->max, 120, 3, 0);
    assert_true(m.has_agent_type && m.agent_type == 0 && m.is_hashed_whole);
    assert_int_equal(m.notes.count, 0);
    mesh_free(&m);
}

TEST(a_parent_that_mirrors_turns_its_children_the_other_way) {
    mesh m = READ(
        OBJECT(1, 2, "Top", 0, XYZ(0, 0, 0)) FIELD(m_LocalScale, XYZ(-1, 1, 1))
        OBJECT(3, 4, "Floor", 2, XYZ(5, 0, 0)) QUARTER_TURN SURFACE(5, 3, ASSET(a1)));
    assert_point(m.surfaces.items->min, -15, 0, 0);
    mesh_free(&m);
}

TEST(only_what_is_active_counts_beside_the_older_bake) {
    mesh m = READ(
        "--- !u!196 &9\nNavMeshSettings:\n" FIELD(m_NavMeshData, ASSET(a3)) FLOOR
        SURFACE(4, 1, ASSET(a1)) FIELD(m_Enabled, "0") SURFACE(5, 1, REF(0))
        OBJECT_IF(0, 10, 11, "Off", 0, XYZ(0, 0, 0))
        OBJECT(12, 13, "Child", 11, XYZ(0, 0, 0)) SURFACE(14, 12, ASSET(a1))
        COMPONENT(208, 15, 1) FIELD(m_Carve, "0")
        SCRIPT(16, 1, GUID(ee)) FIELD(m_AgentTypeID, "0") FIELD(m_NavMeshData, ASSET(a1)));
    require(m.surfaces.count == 2 && m.obstacles.count == 0);
    assert_string_equal(m.surfaces.items[1].name, "(scene settings)");
    assert_point(m.surfaces.items[1].max, 1, 2, 3);
    assert_near(m.polygons.items[1].cost, 5, 0);
    assert_int_equal(mesh_count_islands(&m), 2);
    assert_contains(mesh_notes(&m), "surface \"Floor\" has no data");
    assert_contains(mesh_notes(&m), "\"Floor\" has a script with the fields of a surface");
    mesh_free(&m);
}

TEST(a_surface_that_stands_on_edge_is_counted_but_not_walked) {
    mesh m = READ(FLOOR OBJECT(4, 5, "Wall", 0, XYZ(20, 0, 0))
                  FIELD(m_LocalRotation, "{x: 0, y: 0, z: 1, w: 1}") SURFACE(6, 4, ASSET(a1)));
    assert_true(!m.polygons.items[0].disabled && m.polygons.items[1].disabled);
    assert_contains(mesh_notes(&m), "\"Wall\" stands on edge");
    mesh_free(&m);
}

TEST(overrides_reach_through_variants_and_nested_prefabs) {
    unity_asset("Variant.prefab", GUID(b2), YAML
        INSTANCE(64, b1, 0) SET(6, m_EndPoint.z, 2) SET(6, m_Width, 1) SET(99, m_Width, 9)
        OVERRIDE(3, m_NavMeshData, "", ASSET(a3)) STRIPPED(4, 7, 64, 2));
    unity_asset("Wing.prefab", GUID(b3), YAML
        OBJECT(1, 2, "Wing", 0, XYZ(0, 0, 0)) INSTANCE(128, b2, 2) SET(7, m_LocalPosition.z, 20));
    // The link is 6 ^ 64 ^ 128, and the room's transform 7 ^ 128.
    mesh m = READ(INSTANCE(5, b3, 0) SET(2, m_LocalPosition.x, 100) SET(198, m_Width, 3)
                  SET(135, m_LocalPosition.y, 4));
    require(m.surfaces.count == 1 && m.links.count == 1);
    assert_point(m.surfaces.items->min, 100, 4, 20);
    assert_int_equal(m.polygons.items->areas, 1 << 3);
    assert_point(link_named(&m, "Wing/Room/Exit")->end, 113, 4, 27);
    assert_near(m.links.items->width, 3, 0);
    mesh_free(&m);
}

TEST(an_instance_may_lose_and_gain_objects_and_components) {
    mesh m = READ(
        INSTANCE(10, b1, 0) REMOVE(m_RemovedComponents, 6)
        INSTANCE(20, b1, 0) SET(2, m_LocalPosition.x, 20) REMOVE(m_RemovedGameObjects, 4)
        STRIPPED(4, 21, 20, 5) OBJECT(22, 23, "Lost", 21, XYZ(0, 0, 0)) SURFACE(24, 22, ASSET(a1))
        INSTANCE(30, b1, 0) SET(1, m_IsActive, 0)
        INSTANCE(40, b1, 0) SET(2, m_LocalPosition.x, 40) SET(3, m_Enabled, 0) SET(4, m_Name, Way)
        STRIPPED(1, 41, 40, 4) CARVING(42, 41, 0, XYZ(1, 1, 1)));
    require(m.surfaces.count == 2 && m.links.count == 1 && m.obstacles.count == 1);
    assert_string_equal(m.obstacles.items->name, "Room/Way");
    assert_point(m.obstacles.items->centre, 50, 0, 5);
    mesh_free(&m);
}

TEST(prefabs_from_before_2018_3_have_other_keys) {
    mesh m = READ(
        "--- !u!1001 &10\nPrefab:\n" FIELD(m_ParentPrefab, "{fileID: 1, guid: " GUID(b1) "}")
        "  m_Modification:\n    m_Modifications:\n" SET(2, m_LocalPosition.x, 7)
        "--- !u!1 &11 stripped\nGameObject:\n" FIELD(m_PrefabParentObject, REF(1))
        FIELD(m_PrefabInternal, REF(10)) CARVING(12, 11, 0, XYZ(1, 1, 1)));
    require(m.obstacles.count == 1);
    assert_point(m.obstacles.items->centre, 7, 0, 0);
    mesh_free(&m);
}

TEST(a_binary_scene_has_instances_too) {
    for (uint32_t version = 14; version <= 22; version++) {
        mesh m = must_read(unity_asset_bytes("B.unity", GUID(c2), unity_binary_scene(version)), NULL);
        require(m.obstacles.count == 1 && m.links.count == 1);
        assert_point(m.surfaces.items->min, 40, 0, 0);
        assert_point(m.obstacles.items->centre, 45, 1, 5);
        assert_near(m.obstacles.items->length, 4, 1e-9);
        mesh_free(&m);
    }
}

TEST(a_models_root_is_placed_by_its_overrides) {
    unity_asset("Hill.fbx", GUID(d1), "Kaydara FBX");
    mesh m = READ(
        INSTANCE(10, d1, 0) SET(100002, m_Name, Hill) SET(400000, m_LocalPosition.x, 3)
        SET(400002, m_LocalPosition.x, 30) SET(400002, m_LocalPosition.y, 1)
        STRIPPED(1, 11, 10, 100002) SURFACE(12, 11, ASSET(a1))
        STRIPPED(1, 13, 10, 100004) CARVING(14, 13, 0, XYZ(1, 1, 1)));
    assert_point(m.surfaces.items->min, 30, 1, 0);
    assert_int_equal(m.notes.count, 1);
    assert_contains(mesh_notes(&m), "\"Hill\" is inside a model");
    mesh_free(&m);
}

#define LINK_ON(id, place, component, name)                                                        \
    OBJECT(id, place, name, 0, XYZ(5, 0, 5)) QUARTER_TURN FIELD(m_LocalScale, XYZ(3, 3, 3))        \
    LINK(component, id, XYZ(0, 0, 1), XYZ(0, 0, 2))

TEST(each_form_of_link_finds_its_ends_and_cost) {
    mesh m = READ(FLOOR OBJECT(4, 5, "Mark", 0, XYZ(1, 0, 2))
        LINK_ON(10, 11, 12, "old") FIELD(m_CostModifier, "0") FIELD(m_Bidirectional, "0")
        LINK_ON(20, 21, 22, "2.0") FIELD(m_StartTransform, REF(21)) FIELD(m_EndTransform, REF(5))
        FIELD(m_CostModifier, "3") FIELD(m_Width, "2")
        LINK_ON(30, 31, 32, "new") FIELD(m_StartTransform, REF(31)) FIELD(m_EndTransform, REF(5))
        FIELD(m_SerializedVersion, "1") FIELD(m_CostModifier, "3") FIELD(m_Area, "3")
        LINK_ON(40, 41, 42, "set") FIELD(m_SerializedVersion, "1") FIELD(m_CostModifier, "4")
        FIELD(m_IsOverridingCost, "1") FIELD(m_Activated, "0")
        LINK_ON(50, 51, 52, "barred") FIELD(m_Area, "1")
        COMPONENT(191, 60, 4) FIELD(m_Start, REF(5)) FIELD(m_End, REF(11)) FIELD(m_AreaIndex, "2")
        FIELD(m_CostOverride, "-1") FIELD(m_BiDirectional, "0")
        COMPONENT(191, 61, 1) FIELD(m_Start, REF(5)) FIELD(m_End, REF(0)));
    const struct {
        const char *name;
        double start_x, end_x, end_z, fixed_cost, cost;
        uint64_t areas;
        bool both_ways;
    } links[] = {{"old", 6, 7, 5, 1, 1, 1, false}, {"2.0", 6, 1, 4, 3, 1, 1, true},
                 {"new", 5, 1, 2, 0, 5, 8, true},  {"set", 6, 7, 5, 4, 1, 0, true},
                 {"barred", 6, 7, 5, 0, 1, 0, true}, {"Mark", 1, 5, 5, 0, 2, 4, false}};
    assert_int_equal(m.links.count, COUNT_OF(links));
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        const mesh_link *link = link_named(&m, links[i].name);
        assert_near(link->start.x, links[i].start_x, 1e-4);
        assert_point(link->end, links[i].end_x, 0, links[i].end_z);
        assert_true(link->fixed_cost == links[i].fixed_cost && link->cost == links[i].cost);
        assert_true(link->areas == links[i].areas && link->bidirectional == links[i].both_ways);
    }
    assert_near(link_named(&m, "2.0")->width, 2, 0);
    assert_contains(mesh_notes(&m), "link \"old\" has a cost of 0, which is taken as 1");
    assert_contains(mesh_notes(&m), "link \"Floor\" lacks its start or its end");
    mesh_free(&m);
}

TEST(obstacles_take_their_objects_scale_and_lean) {
    mesh m = READ(FLOOR
        OBJECT(10, 11, "Post", 0, XYZ(1, 0, 0)) FIELD(m_LocalScale, XYZ(1, 4, -3))
        CARVING(12, 10, 0, XYZ(0.5, 1, 0.5)) FIELD(m_Center, XYZ(0, 1, -1))
        OBJECT(20, 21, "Log", 0, XYZ(2, 0, 0)) FIELD(m_LocalRotation, "{x: 0, y: 0, z: 1, w: 1}")
        CARVING(22, 20, 0, XYZ(0.5, 2, 0.5))
        OBJECT(30, 31, "Die", 0, XYZ(3, 0, 0)) FIELD(m_LocalRotation, "{x: 1, y: 0, z: 2, w: 4}")
        CARVING(32, 30, 1, XYZ(1, 1, 1)));
    require(m.obstacles.count == 3);
    const mesh_obstacle *post = m.obstacles.items, *log = post + 1, *die = post + 2;
    assert_point(post->centre, 1, 4, 3);
    assert_true(post->radius == 1.5 && post->half_height == 4);
    assert_true(post->clearances.items->sideways == 0.5 && post->clearances.items->downward == 2);
    assert_near(fabs(log->direction.x), 1, 1e-9);
    assert_near(log->half_height, 0.5, 1e-9);
    for (uint32_t i = 0; i < log->point_count; i++)
        assert_near(hypot(log->points[i].x, fabs(log->points[i].z) - 1.5), 0.505, 0.005);
    require(die->point_count == 6);
    double twice_area = 0;
    for (uint32_t i = 0; i < 6; i++)
        twice_area += die->points[i].x * die->points[(i + 1) % 6].z -
                      die->points[i].z * die->points[(i + 1) % 6].x;
    // A cube's shadow is a face times its height in edges.
    assert_near(fabs(twice_area) / 2, 4 * die->half_height, 1e-6);
    mesh_free(&m);
}

TEST(a_2d_games_y_is_z_whatever_the_depth) {
    mesh m = READ(
        OBJECT(1, 2, "Floor", 0, XYZ(3, 4, 9)) FIELD(m_LocalRotation, "{x: -1, y: 0, z: 0, w: 1}")
        SCRIPT(3, 1, "e04976799df50f54ba128eff723155a7") FIELD(m_NavMeshData, ASSET(a1))
        OBJECT(4, 5, "Way", 0, XYZ(5, 6, -2)) SCRIPT(6, 4, "9b9acdb93a5f98644a2e18d4884f04e2")
        FIELD(m_StartPoint, XYZ(0, 0, 0)) FIELD(m_EndPoint, XYZ(1, 2, 0))
        CARVING(7, 4, 1, XYZ(1, 2, 0.1)));
    assert_point(m.surfaces.items->min, 3, 0, 4);
    assert_point(m.surfaces.items->max, 13, 0, 14);
    assert_point(m.links.items->end, 6, 0, 8);
    assert_point(m.obstacles.items->centre, 5, 0, 6);
    assert_near(m.obstacles.items->length, 4, 1e-6);
    mesh_free(&m);
}

TEST(an_object_picks_part_of_a_scene) {
    const char *path = scene_file(EXAMPLE_SCENE);
    mesh m = must_read(path, "Level/East");
    assert_true(m.surfaces.count == 1 && m.links.count == 0 && m.obstacles.count == 0);
    mesh_free(&m);
    assert_contains(refusal_of(path, "Level/Ea"), "no surface at or under \"Level/Ea\"");
}

TEST(cycles_and_pointers_are_refused_by_name) {
    unity_asset("A.prefab", GUID(b2), YAML INSTANCE(1, b3, 0));
    unity_asset("B.prefab", GUID(b3), YAML INSTANCE(1, b2, 0));
    assert_contains(REFUSAL(FLOOR INSTANCE(9, b2, 0)),
                    "Assets/A.prefab: Assets/B.prefab: Assets/A.prefab: the prefab holds an "
                    "instance of itself, in a cycle");
    assert_contains(REFUSAL(OBJECT(1, 2, "Knot", 2, XYZ(0, 0, 0))), "parents of \"Knot\" form a cycle");
    unity_asset("Big.asset", GUID(a4), "version https://git-lfs.example.invalid/spec/v1\n");
    assert_contains(REFUSAL(FLOOR SURFACE(4, 1, ASSET(a4))), "Big.asset: a Git LFS pointer");
    unity_asset("B.prefab", GUID(b3), "version https://git-lfs.example.invalid/spec/v1\n");
    assert_contains(REFUSAL(FLOOR INSTANCE(9, b2, 0)), "B.prefab: a Git LFS pointer");
    assert_contains(REFUSAL(OBJECT(1, 2, "Far", 0, XYZ(NaN, 0, 0)) SURFACE(3, 1, ASSET(a1))),
                    "\"Far\" or a parent of it has a value that is not a number");
}

TEST(prefabs_that_multiply_are_refused) {
    for (int i = 0; i < 4; i++) {
        file_writer file = {0};
        put_text(&file, "%s", YAML OBJECT(1, 2, "Box", 0, XYZ(0, 0, 0)) SURFACE(3, 1, ASSET(a1)));
        for (int k = 1; i && k <= 100; k++)
            put_text(&file, "--- !u!1001 &%d\nPrefabInstance:\n  m_SourcePrefab: {fileID: 1, guid: e%031d}\n",
                     k << (8 * i - 6), i - 1);
        char name[] = "0.prefab", guid[] = GUID(e0);
        name[0] = guid[31] = (char)('0' + i);
        if (i == 3)
            assert_contains(refusal_of(unity_asset_bytes(name, guid, file), NULL), "more than 2000000 objects");
        else
            unity_asset_bytes(name, guid, file);
    }
}

TEST(what_is_missing_is_noted_by_name) {
    unlink(unity_asset("Gone.prefab", GUID(b2), YAML));
    unlink(unity_project_path("ProjectSettings/NavMeshAreas.asset"));
    mesh m = READ(FLOOR SURFACE(4, 1, ASSET(ff)) INSTANCE(10, b2, 0) SET(1, m_Name, Tower)
                  INSTANCE(20, fe, 0) OVERRIDE(1, m_Name, "\"Hut \\uD83C\\uDFE0\"", REF(0))
                  OBJECT(30, 31, "Stray", 77, XYZ(0, 0, 0)) CARVING(32, 30, 0, XYZ(1, 1, 1))
                  CARVING(33, 78, 0, XYZ(1, 1, 1)));
    const char *notes = mesh_notes(&m);
    assert_contains(notes, "\"Tower\" (Assets/Gone.prefab, guid " GUID(b2) ") is missing");
    assert_contains(notes, "\"Hut ??\" (guid " GUID(fe) ") is missing");
    assert_contains(notes, "surface \"Floor\" (guid " GUID(ff) ") is missing");
    assert_contains(notes, "NavMeshAreas.asset is missing");
    assert_contains(notes, "a parent of \"Stray\" is not in its file");
    assert_contains(notes, "are not in their files: 1");
    assert_near(mesh_area_cost(&m, 1 << 2), 2, 0);
    mesh_free(&m);
    assert_contains(REFUSAL(OBJECT(1, 2, "Floor", 0, XYZ(0, 0, 0)) SURFACE(3, 1, ASSET(ff))),
                    "no ground: the data of surface \"Floor\"");
    assert_contains(refusal_of(scratch_file("alone.unity", YAML FLOOR), NULL), "not in a Unity project");
}

TEST(the_root_is_the_projects_own_assets_and_hidden_folders_are_passed_over) {
    unity_asset("A~/Copy.asset", GUID(a1), "old");
    assert_int_equal(symlink("..", unity_project_path("Assets/Bakes/Up")), 0);
    mesh m = must_read(unity_asset("Store/Assets/Demo.unity", GUID(c2), YAML FLOOR), NULL);
    assert_int_equal(m.notes.count, 0);
    mesh_free(&m);
}

TEST(a_bare_asset_names_the_scenes_that_use_it) {
    mesh m = must_read(unity_project_path("Assets/Bakes/Floor.asset"), NULL);
    assert_contains(mesh_notes(&m), "used by Assets/Room.prefab\n");
    mesh_free(&m);
    scene_file(YAML FLOOR);
    unity_asset("Other.unity", GUID(c2), YAML);
    m = must_read(unity_project_path("Assets/Bakes/Floor.asset"), NULL);
    assert_contains(mesh_notes(&m), "a scene may move it or add links, obstacles and costs");
    assert_contains(mesh_notes(&m), "used by Assets/Scenes/Level.unity\n");
    mesh_free(&m);
}
// clang-format on

#define IN_A_PROJECT(test) cmocka_unit_test_setup(test, new_project)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_A_PROJECT(a_surface_takes_its_objects_place_and_turn_but_no_scale),
        IN_A_PROJECT(a_parent_that_mirrors_turns_its_children_the_other_way),
        IN_A_PROJECT(only_what_is_active_counts_beside_the_older_bake),
        IN_A_PROJECT(a_surface_that_stands_on_edge_is_counted_but_not_walked),
        IN_A_PROJECT(overrides_reach_through_variants_and_nested_prefabs),
        IN_A_PROJECT(an_instance_may_lose_and_gain_objects_and_components),
        IN_A_PROJECT(prefabs_from_before_2018_3_have_other_keys),
        IN_A_PROJECT(a_binary_scene_has_instances_too),
        IN_A_PROJECT(a_models_root_is_placed_by_its_overrides),
        IN_A_PROJECT(each_form_of_link_finds_its_ends_and_cost),
        IN_A_PROJECT(obstacles_take_their_objects_scale_and_lean),
        IN_A_PROJECT(a_2d_games_y_is_z_whatever_the_depth),
        IN_A_PROJECT(an_object_picks_part_of_a_scene),
        IN_A_PROJECT(cycles_and_pointers_are_refused_by_name),
        IN_A_PROJECT(prefabs_that_multiply_are_refused),
        IN_A_PROJECT(what_is_missing_is_noted_by_name),
        IN_A_PROJECT(the_root_is_the_projects_own_assets_and_hidden_folders_are_passed_over),
        IN_A_PROJECT(a_bare_asset_names_the_scenes_that_use_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
