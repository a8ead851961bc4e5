#include <stdio.h>

#include "support/meshes/reading.h"

#define SCENE "[gd_scene format=3]\n"
#define SQUARE "[sub_resource type=\"NavigationMesh\" id=\"m\"]\n" GODOT_SQUARE
#define RESOURCE "[gd_resource type=\"NavigationMesh\" format=3]\n[resource]\n"
#define USES(path) "[ext_resource path=\"" path "\" id=\"m\"]\n"
#define ROOT "[node name=\"Root\" type=\"Node3D\"]\n"
#define NODE(name, type, parent)                                                                   \
    "[node name=\"" name "\" type=\"" type "\" parent=\"" parent "\"]\n"
#define BARE_REGION(name, parent) NODE(name, "NavigationRegion3D", parent)
#define REGION(name, parent) BARE_REGION(name, parent) "navigation_mesh = SubResource(\"m\")\n"
#define EXTERNAL_REGION BARE_REGION("R", ".") "navigation_mesh = ExtResource(\"m\")\n"
#define INSTANCE(name) "[node name=\"" name "\" parent=\".\" instance=ExtResource(\"m\")]\n"
#define AT(xyz) "transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, " xyz ")\n"
#define LEVEL SCENE SQUARE ROOT

static mesh read_scene(const char *text) {
    return must_read(scratch_file("scene.tscn", text), NULL);
}

static uint32_t islands_at(const char *path) {
    mesh m = must_read(path, NULL);
    uint32_t count = mesh_count_islands(&m);
    mesh_free(&m);
    return count;
}

static uint32_t islands_in(const char *text) {
    return islands_at(scratch_file("scene.tscn", text));
}

// Where the first square's corner (4, 1, 0) ends up.
static void assert_corner(const char *text, double x, double y, double z) {
    mesh m = read_scene(text);
    assert_point(mesh_corner(&m, 0, 1), x, y, z);
    mesh_free(&m);
}

TEST(every_kind_of_resource_reads_the_same) {
    mesh text = must_read(scratch_file("mesh.tres", RESOURCE GODOT_SQUARE), NULL);
    assert_true(text.polygons.count == 2 && text.joins.count == 1);
    for (int i = 0; i < 8; i++) {
        mesh m = must_read(saved("mesh.res", godot_resource_file(i & 1, i & 2, i & 4)), NULL);
        assert_same_mesh(&m, &text);
        mesh_free(&m);
    }
    const char *const spellings[] = {
        "[gd_resource format=2 type=\"NavigationMesh\"]\n[resource]\n"
        "vertices = PoolVector3Array( 0, 1, 0, 4, 1, 0, 4, 1, 4, 0, 1, 4 )\n"
        "polygons = [ PoolIntArray( 0, 1, 2 ), PoolIntArray( 0, 2, 3 ) ]",
        "; first [\n" RESOURCE
        "source = \"\\\"\n[node]\\\\\"\nmeta = {\n\"a\": \n[1, \")\"] ; )\n}\n"
        "\"vertices\" = PackedVector3Array(0, 1, 0, 4e0, 1, 0,\n4, 1.0, 4, 0, 1, 4) ; last\n"
        "polygons = Array[PackedInt32Array]([PackedInt32Array(0, 1, 2), [0, 2, 3],])\n",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        mesh m = read_scene(spellings[i]);
        assert_same_mesh(&m, &text);
        mesh_free(&m);
    }
    mesh_free(&text);
}

TEST(transforms_apply_from_the_region_up_to_the_root) {
    assert_corner(
        LEVEL AT("100, 0, 0") NODE(
            "Turn", "Node3D",
            ".") "transform = Transform3D(0, 0, 2, 0, 1, 0, -2, 0, 0, 0, 10, 0)\n" REGION("R",
                                                                                          "Turn")
            AT("1, 0, 3") NODE("Child", "Node3D", "Turn/R") AT("9, 9, 9"),
        106, 11, -10);
}

TEST(top_level_and_plain_nodes_cut_the_chain) {
    assert_corner(LEVEL AT("100, 0, 0") REGION("R", ".") AT("1, 0, 0") "top_level = true\n", 5, 1,
                  0);
    assert_corner(LEVEL AT("100, 0, 0") NODE("N", "Node", ".") REGION("R", "N"), 4, 1, 0);
    assert_corner(LEVEL AT("100, 0, 0")
                      NODE("N", "Node2D", ".") "position = Vector2(1, 1)\n" REGION("R", "N"),
                  4, 1, 0);
    assert_corner(LEVEL AT("100, 0, 0") NODE("N", "GridMap", ".") REGION("R", "N"), 104, 1, 0);
}

TEST(position_rotation_and_scale_stand_in_for_a_transform) {
    assert_corner(LEVEL REGION("R", ".") "position = Vector3(1, 2, 3)\nscale = Vector3(2, 3, 1)\n"
                                         "rotation = Vector3(0, 1.5707964, 0)\n",
                  1, 5, -5);
    assert_corner(LEVEL REGION("R", ".") "rotation_degrees = Vector3(90, 90, 0)\n", 1, 0, -4);
    assert_corner(LEVEL REGION("R", ".") "rotation_degrees = Vector3(90, 90, 0)\n"
                                         "rotation_order = 0\n",
                  0, 4, 1);
    assert_corner(LEVEL REGION("R", ".") "quaternion = Quaternion(0, 1, 0, 0)\n", -4, 1, 0);
}

// Two triangles of one mesh, whose copies of one corner are (4, 0, 4) and `corner`.
static uint32_t islands_with_corner(const char *name, const char *corner) {
    char *text = memory_format(
        RESOURCE "vertices = PackedVector3Array(0, 0, 0, 4, 0, 0, 4, 0, 4, 4, 0, 0, 8, 0, 0, %s)\n"
                 "polygons = [PackedInt32Array(0, 1, 2), PackedInt32Array(3, 4, 5)]\n",
        corner);
    const char *path = scratch_file(name, text);
    free(text);
    return islands_at(path);
}

TEST(corners_in_one_cell_of_the_map_are_one_corner) {
    assert_int_equal(islands_with_corner("a.tres", "4, 0, 4"), 1);
    assert_int_equal(islands_with_corner("a.tres", "4.0001, 0, 4"), 1);
    assert_int_equal(islands_with_corner("a.tres", "4.2, 0.2, 4.2"), 1);
    assert_int_equal(islands_with_corner("a.tres", "4.25, 0, 4"), 2);
    assert_int_equal(islands_with_corner("a.tres", "4, 0.25, 4"), 2);
    assert_int_equal(islands_with_corner("a.tres", "4, 0, 2"), 2);
    scratch_file("fine/project.godot", "[navigation]\n3d/default_cell_size=0.5\n"
                                       "3d/merge_rasterizer_cell_scale=0.1\n");
    assert_int_equal(islands_with_corner("fine/a.tres", "4.04, 0, 4"), 1);
    assert_int_equal(islands_with_corner("fine/a.tres", "4.06, 0, 4"), 2);
}

TEST(the_two_sides_of_a_strip_narrower_than_a_cell_are_not_joined) {
    mesh m = read_scene(RESOURCE
                        "vertices = PackedVector3Array(0, 0, 0, 4, 0, 0, 4, 0, 0.1, 0, 0, 0.1)\n"
                        "polygons = [[0, 1, 2], [0, 2, 3]]\n");
    assert_int_equal(m.joins.count, 1);
    mesh_free(&m);
}

#define PAIR(xyz) LEVEL REGION("A", ".") REGION("B", ".") AT(xyz)
#define NO_EDGES "use_edge_connections = false\n"

TEST(regions_join_within_the_margin) {
    assert_int_equal(islands_in(PAIR("4.25, 0, 1")), 1);
    assert_int_equal(islands_in(PAIR("4.26, 0, 1")), 2);
    assert_int_equal(islands_in(PAIR("4.2, 0.2, 1")), 2);
    assert_int_equal(islands_in(PAIR("4, 0, 4")), 2);
    assert_int_equal(islands_in(PAIR("4.1, 0, 1") NO_EDGES), 2);
    assert_int_equal(islands_in(PAIR("4.1, 0, 0") NO_EDGES), 1);
    assert_int_equal(islands_in(PAIR("4, 0, 0") NO_EDGES), 1);
}

TEST(separate_navigation_maps_never_join) {
    assert_int_equal(islands_in(LEVEL NODE("One", "Navigation", ".") NODE("Two", "Navigation", ".")
                                    REGION("A", "One") REGION("B", "Two") AT("4, 0, 0")),
                     2);
    assert_int_equal(islands_in(LEVEL NODE("One", "Navigation",
                                           ".") "edge_connection_margin = 1.0\n" REGION("A", "One")
                                    REGION("B", "One") AT("4.9, 0, 0")),
                     1);
}

TEST(the_projects_settings_and_root_are_used) {
    scratch_file("game/project.godot",
                 "; Engine configuration\nconfig_version=5\n[input]\njump={\n\"events\": "
                 "[Object(InputEventKey,\"a\":1)\n]\n}\n[navigation]\n"
                 "3d/default_edge_connection_margin=0.5\n3d/default_link_connection_radius=2.0\n");
    assert_int_equal(islands_at(scratch_file("game/levels/gap.tscn", PAIR("4.5, 0, 0"))), 1);
    saved("game/nav/my mesh.res", godot_resource_file(false, false, true));
    mesh m = must_read(scratch_file("game/levels/deep/one.tscn",
                                    SCENE USES("res://nav/my mesh.res")
                                        ROOT EXTERNAL_REGION NODE("L", "NavigationLink3D", ".")),
                       NULL);
    require(m.polygons.count == 2 && m.links.count == 1);
    assert_near(m.links.items->reach_sideways, 2, 0);
    mesh_free(&m);
}

TEST(an_external_mesh_is_found_or_refused) {
    const char *path =
        scratch_file("loose/one.tscn", SCENE USES("res://mesh.tres") ROOT EXTERNAL_REGION);
    assert_contains(refusal_of(path, NULL), "navigation mesh res://mesh.tres: it is missing");
    scratch_file("loose/mesh.tres", "version https://git-lfs.github.com/spec/v1\n");
    assert_contains(refusal_of(path, NULL), "mesh.tres: a Git LFS pointer");
    scratch_file("loose/mesh.tres", "[gd_resource type=\"BoxMesh\" format=3]\n[resource]\n");
    assert_contains(refusal_of(path, NULL), "not a NavigationMesh");
    scratch_file("loose/mesh.tres", RESOURCE GODOT_SQUARE);
    assert_int_equal(islands_at(path), 1);
    scratch_file("loose/holder.tscn", LEVEL);
    assert_int_equal(islands_at(scratch_file("loose/sub/two.tscn",
                                             SCENE USES("../holder.tscn::m") ROOT EXTERNAL_REGION)),
                     1);
}

TEST(layers_are_areas_and_a_disabled_region_is_not_walked) {
    mesh m = read_scene(
        LEVEL REGION("A", ".") "navigation_layers = 4294967295\ntravel_cost = 2.0\n" REGION("B",
                                                                                            ".")
            AT("4, 0, 0") "enabled = false\nnavigation_layers = 6\n" BARE_REGION("Later", "B"));
    require(m.polygons.count == 4);
    assert_true(m.polygons.items[0].areas == UINT32_MAX && !m.polygons.items[0].disabled);
    assert_true(m.polygons.items[2].areas == 6 && m.polygons.items[2].disabled);
    assert_contains(mesh_notes(&m), "\"B\" is disabled");
    assert_contains(mesh_notes(&m), "\"B/Later\" has no polygons");
    mesh_free(&m);
}

TEST(travel_costs_are_kept_and_what_is_not_imported_is_noted) {
    mesh m =
        read_scene(LEVEL REGION("Mud", ".") "travel_cost = 4.0\n" REGION("Road", ".")
                       AT("4, 0, 0") "travel_cost = 0.5\nenter_cost = 1.0\n" NODE(
                           "Ladder", "NavigationLink3D",
                           ".") "travel_cost = 3.0\n" NODE("Crate", "NavigationObstacle3D", "Mud")
                           NODE("Minimap", "NavigationRegion2D", "."));
    require(m.polygons.count == 4 && m.links.count == 1);
    assert_true(m.polygons.items[0].cost == 4 && m.polygons.items[2].cost == 0);
    assert_true(m.links.items->cost == 3 && !m.is_hashed_whole);
    assert_int_equal(m.notes.count, 4);
    assert_contains(mesh_notes(&m), "\"Road\" has a travel_cost of 0.5, which is taken as 1");
    assert_contains(mesh_notes(&m), "\"Road\" has an enter_cost");
    assert_contains(mesh_notes(&m), "\"Mud/Crate\" is an obstacle");
    assert_contains(mesh_notes(&m), "\"Minimap\" is 2D");
    mesh_free(&m);
}

#define WITH_UID(uid, xyz)                                                                         \
    "[gd_scene format=3 uid=\"uid://" uid "\"]\n" SQUARE ROOT REGION("R", ".") AT(xyz)
#define ASKS_FOR(uid, path)                                                                        \
    SCENE "[ext_resource uid=\"uid://" uid "\" path=\"" path "\" id=\"m\"]\n" ROOT INSTANCE("A")

static void assert_found(const char *scene, double x, const char *note) {
    mesh m = must_read(scratch_file("moved/level.tscn", scene), NULL);
    assert_near(mesh_corner(&m, 0, 0).x, x, 0);
    assert_int_equal(m.notes.count, note != NULL);
    assert_contains(mesh_notes(&m), note ? note : "");
    mesh_free(&m);
}

TEST(a_uid_comes_before_a_path) {
    scratch_file("moved/room.tscn", WITH_UID("other", "10, 0, 0"));
    scratch_file("moved/rooms/new.tscn", WITH_UID("room1", "20, 0, 0"));
    assert_found(ASKS_FOR("room1", "res://room.tscn"), 10, "has another uid");
    scratch_file("moved/project.godot", "");
    // None of these is part of the project, and each comes first by name.
    scratch_file("moved/.godot/a.tscn", WITH_UID("room1", "30, 0, 0"));
    scratch_file("moved/backup/a.tscn", WITH_UID("room1", "40, 0, 0"));
    scratch_file("moved/backup/.gdignore", "");
    scratch_file("moved/demo/a.tscn", WITH_UID("room1", "50, 0, 0"));
    scratch_file("moved/demo/project.godot", "");
    assert_found(ASKS_FOR("room1", "res://room.tscn"), 20, "by its uid at res://rooms/new.tscn");
    assert_found(ASKS_FOR("room1", "res://gone.tscn"), 20, "by its uid");
    assert_found(ASKS_FOR("room1", "uid://room1"), 20, "by its uid");
    assert_found(ASKS_FOR("other", "res://room.tscn"), 10, NULL);
    assert_found(ASKS_FOR("unknown", "res://room.tscn"), 10, "has another uid");
    scratch_file("moved/copy.tscn", WITH_UID("room1", "60, 0, 0"));
    assert_found(ASKS_FOR("room1", "res://rooms/new.tscn"), 20, NULL);
    assert_found(ASKS_FOR("room1", "res://gone.tscn"), 60, "the first of several");
}

TEST(a_binary_file_is_found_by_its_uid) {
    scratch_file("packed/project.godot", "");
    for (int compressed = 0; compressed < 2; compressed++) {
        saved("packed/new/level.scn", godot_scene_file(compressed));
        mesh m = must_read(scratch_file("packed/a.tscn", ASKS_FOR("bc", "res://old.scn")), NULL);
        require(m.polygons.count == 3 && m.files.count == 2);
        assert_contains(m.files.items[0], "packed/project.godot");
        assert_contains(m.files.items[1], "packed/new/level.scn");
        mesh_free(&m);
    }
}

TEST(a_text_scene_with_3d_ground_passes_over_binary_scenes) {
    saved("flat.scn", godot_scene_file(false));
    mesh m = read_scene(SCENE USES("res://flat.scn") SQUARE ROOT REGION("R", ".") INSTANCE("A"));
    assert_true(m.polygons.count == 2 && !m.is_hashed_whole);
    assert_contains(mesh_notes(&m), "res://flat.scn is skipped");
    mesh_free(&m);
}

TEST(links_are_placed_with_their_nodes) {
    mesh m = read_scene(LEVEL REGION("A", ".") NODE("Drop", "NavigationLink3D", ".") AT(
        "5, 4, 0") "bidirectional = false\nnavigation_layers = 4\nend_position = Vector3(-3, -4, "
                   "0)\n" NODE("Old", "NavigationLink3D",
                               "Drop") "start_location = Vector3(0, 0, 1)\nenabled = false\n");
    require(m.links.count == 2);
    const mesh_link *drop = m.links.items, *old = drop + 1;
    assert_point(drop->start, 5, 4, 0);
    assert_point(drop->end, 2, 0, 0);
    assert_point(old->start, 5, 4, 1);
    assert_true(drop->areas == 4 && !drop->bidirectional && drop->reach_sideways == 1 &&
                drop->reach_is_round);
    assert_true(old->areas == 0 && old->bidirectional);
    mesh_free(&m);
}

TEST(instances_are_placed_and_overridden) {
    scratch_file("room.tscn", LEVEL AT("50, 0, 0") REGION("Floor", ".") AT("0, 0, 1"));
    scratch_file(
        "heir.tscn",
        SCENE USES("res://room.tscn") "[node name=\"Heir\" instance=ExtResource(\"m\")]\n");
    const char *path = scratch_file(
        "scene.tscn", SCENE USES("res://heir.tscn") ROOT INSTANCE("Kept") INSTANCE("Moved")
                          AT("54, 0, 0") "[node name=\"Floor\" parent=\"Moved\" "
                                         "index=\"0\"]\nnavigation_layers = 2\n");
    mesh m = must_read(path, NULL);
    require(m.polygons.count == 4);
    assert_point(mesh_corner(&m, 0, 0), 50, 1, 1);
    assert_point(mesh_corner(&m, 2, 0), 54, 1, 1);
    assert_true(m.polygons.items[0].areas == 1 && m.polygons.items[2].areas == 2);
    assert_true(mesh_count_islands(&m) == 1 && m.notes.count == 0);
    mesh_free(&m);

    m = must_read(path, "Moved/Floor");
    assert_int_equal(m.polygons.count, 2);
    assert_point(mesh_corner(&m, 0, 0), 54, 1, 1);
    mesh_free(&m);
    assert_contains(refusal_of(path, "Nowhere"), "no node \"Nowhere\"");
}

TEST(an_instance_that_cannot_be_opened_is_reported_once) {
    mesh m = read_scene(SCENE USES("res://gone.tscn") SQUARE ROOT INSTANCE("A") AT("7, 0, 0")
                            INSTANCE("B") REGION("R", "A/Inner"));
    assert_int_equal(m.notes.count, 2);
    assert_contains(mesh_notes(&m), "res://gone.tscn is skipped");
    assert_contains(mesh_notes(&m), "under \"Inner\"");
    assert_point(mesh_corner(&m, 0, 0), 7, 1, 0);
    mesh_free(&m);
    assert_contains(
        refusal_of(scratch_file("only.tscn", SCENE USES("res://level.glb") ROOT INSTANCE("A")),
                   NULL),
        "res://level.glb is skipped");
}

TEST(a_damaged_instance_is_refused) {
    scratch_file("cut.tscn", LEVEL "transform = Transform3D(1, 0");
    const char *path = scratch_file("outer.tscn", SCENE USES("res://cut.tscn")
                                                      SQUARE ROOT REGION("R", ".") INSTANCE("A"));
    assert_contains(refusal_of(path, NULL), "cut.tscn: line 6");
}

TEST(a_cycle_of_scenes_is_refused) {
    scratch_file("b.tscn", SCENE USES("res://./a.tscn") ROOT INSTANCE("A"));
    const char *path = scratch_file("a.tscn", SCENE USES("res://b.tscn") ROOT INSTANCE("B"));
    assert_contains(refusal_of(path, NULL), "in res://b.tscn: a cycle of scenes");
}

TEST(scenes_that_multiply_without_end_are_refused) {
    const char *path = scratch_file("fan0.tscn", LEVEL);
    for (int i = 1; i <= 40; i++) {
        char name[32], text[256];
        snprintf(name, sizeof name, "fan%d.tscn", i);
        snprintf(text, sizeof text, SCENE USES("fan%d.tscn") ROOT INSTANCE("A") INSTANCE("B"),
                 i - 1);
        path = scratch_file(name, text);
    }
    assert_contains(refusal_of(path, NULL), "too many nodes");
}

TEST(text_that_cannot_be_read_says_why) {
    const char *const cases[][2] = {
        {LEVEL, "no navigation region"},
        {SCENE, "no nodes"},
        {RESOURCE, "bake it in the editor"},
        {LEVEL BARE_REGION("R", "."), "bake it in the editor"},
        {SCENE ROOT REGION("R", "."), "node \"R\": its navigation mesh is missing"},
        {LEVEL NODE("R", "NavigationRegion2D", "."), "bake it in the editor"},
        {"[gd_scene format=5]\n", "format 5"},
        {SCENE SQUARE SQUARE ROOT, "line 5: two resources"},
        {LEVEL ROOT, "no parent"},
        {LEVEL "<<<<<<< HEAD\n", "merge conflict"},
        {LEVEL "text = \"open\n", "never closed"},
        {LEVEL REGION("R", ".") AT("1, 2"), "transform of \"R\""},
        {LEVEL REGION("R", ".") AT("1e9, 0, 0"), "within 100 km"},
        {LEVEL REGION("R", ".") "navigation_layers = 4294967296\n", "32 layers"},
        {RESOURCE "vertices = PackedVector3Array(0, 1, nan)\n", "a number at \"nan"},
        {RESOURCE "vertices = PackedVector3Array(0, 1, 2)\n", "vertices but no polygons"},
        {RESOURCE "polygons = [PackedInt32Array(0, 1, 2)]\n", "vertex 0 of 0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(refusal_of(scratch_file("bad.tscn", cases[i][0]), NULL), cases[i][1]);
}

TEST(binary_files_that_cannot_be_read_say_why) {
    file_writer file = godot_resource_file(false, false, true);
    patch_number(&file, 4, 1, 4);
    assert_contains(refusal_of(saved("deflate.res", file), NULL), "as a .tscn or .tres");
    file = godot_resource_file(false, false, true);
    patch_number(&file, 12, 500 << 20, 4);
    assert_contains(refusal_of(saved("large.res", file), NULL), "does not unpack");
    file = godot_resource_file(false, false, false);
    patch_number(&file, file.bytes.count - 8, 4, 4);
    assert_contains(refusal_of(saved("index.res", file), NULL), "vertex 4 of 4");
    file = (file_writer){0};
    PUT_WORDS(&file, 0x43525352, 0, 0, 4, 3, 6, 8);
    put_bytes(&file, "BoxMesh", 8);
    put_zeros(&file, 20);
    assert_contains(refusal_of(saved("box.res", file), NULL), "of type \"BoxMesh\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_resource_reads_the_same),
        cmocka_unit_test(transforms_apply_from_the_region_up_to_the_root),
        cmocka_unit_test(top_level_and_plain_nodes_cut_the_chain),
        cmocka_unit_test(position_rotation_and_scale_stand_in_for_a_transform),
        cmocka_unit_test(corners_in_one_cell_of_the_map_are_one_corner),
        cmocka_unit_test(the_two_sides_of_a_strip_narrower_than_a_cell_are_not_joined),
        cmocka_unit_test(regions_join_within_the_margin),
        cmocka_unit_test(separate_navigation_maps_never_join),
        cmocka_unit_test(the_projects_settings_and_root_are_used),
        cmocka_unit_test(an_external_mesh_is_found_or_refused),
        cmocka_unit_test(layers_are_areas_and_a_disabled_region_is_not_walked),
        cmocka_unit_test(travel_costs_are_kept_and_what_is_not_imported_is_noted),
        cmocka_unit_test(a_uid_comes_before_a_path),
        cmocka_unit_test(a_binary_file_is_found_by_its_uid),
        cmocka_unit_test(a_text_scene_with_3d_ground_passes_over_binary_scenes),
        cmocka_unit_test(links_are_placed_with_their_nodes),
        cmocka_unit_test(instances_are_placed_and_overridden),
        cmocka_unit_test(an_instance_that_cannot_be_opened_is_reported_once),
        cmocka_unit_test(a_damaged_instance_is_refused),
        cmocka_unit_test(a_cycle_of_scenes_is_refused),
        cmocka_unit_test(scenes_that_multiply_without_end_are_refused),
        cmocka_unit_test(text_that_cannot_be_read_says_why),
        cmocka_unit_test(binary_files_that_cannot_be_read_say_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
