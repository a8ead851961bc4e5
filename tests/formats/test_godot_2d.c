// Godot's 2D regions, links and tiles. Scenes are written with ' for ".
#include <string.h>

#include "base/json.h"
#include "support/map_files.h"
#include "support/meshes/reading.h"

#define POLYGON(id, vertices, polygons)                                                            \
    "[sub_resource type='NavigationPolygon' id='" id "']\nvertices = PackedVector2Array(" vertices \
    ")\npolygons = [" polygons "]\n"
#define SCENE "[gd_scene format=3]\n"
#define SQUARE POLYGON("square", "0, 0, 100, 0, 100, 100, 0, 100", "[0, 1, 2, 3]")
#define ROOT "[node name='Root' type='Node2D']\n"
#define LEVEL SCENE SQUARE ROOT
#define NODE(name, type, parent) "[node name='" name "' type='" type "' parent='" parent "']\n"
#define REGION(name, parent)                                                                       \
    NODE(name, "NavigationRegion2D", parent) "navigation_polygon = SubResource('square')\n"
#define PLACE(xy) "position = Vector2(" xy ")\n"

// Tile 0:0 is the whole cell, 1:0 a corner of it, and 2:0 the whole cell on two navigation layers.
// Tile 3:0 is only an outline, and 4:0 the whole cell in two triangles. Source 1 is of scenes.
#define TILE_SET_PARTS                                                                             \
    POLYGON("whole", "-50, -50, 50, -50, 50, 50, -50, 50", "[0, 1, 2, 3]")                         \
    POLYGON("halves", "-50, -50, 50, -50, 50, 50, -50, 50", "[0, 1, 2], [0, 2, 3]")                \
    POLYGON("corner", "10, 20, 50, 20, 50, 50", "[0, 1, 2]")                                       \
    "[sub_resource type='NavigationPolygon' id='outline']\n"                                       \
    "vertices = PackedVector2Array(0, 0, 9, 0, 9, 9)\n"                                            \
    "[sub_resource type='TileSetAtlasSource' id='atlas']\n"                                        \
    "0:0/0/navigation_layer_0/polygon = SubResource('whole')\n"                                    \
    "0:0/7/navigation_layer_1/polygon = SubResource('corner')\n"                                   \
    "1:0/0/navigation_layer_0/polygon = SubResource('corner')\n"                                   \
    "2:0/0/navigation_layer_0/polygon = SubResource('whole')\n"                                    \
    "2:0/0/navigation_layer_1/polygon = SubResource('whole')\n"                                    \
    "3:0/0/navigation_layer_0/polygon = SubResource('outline')\n"                                  \
    "4:0/0/navigation_layer_0/polygon = SubResource('halves')\n"                                   \
    "[sub_resource type='TileSetScenesCollectionSource' id='scenes']\n"
#define TILE_SET_PROPERTIES                                                                        \
    "tile_size = Vector2i(100, 100)\nnavigation_layer_0/layers = 1\nnavigation_layer_1/layers = "  \
    "4\n"                                                                                          \
    "sources/0 = SubResource('atlas')\nsources/1 = SubResource('scenes')\n"
#define TILE_SET TILE_SET_PARTS "[sub_resource type='TileSet' id='set']\n" TILE_SET_PROPERTIES
#define TILED SCENE TILE_SET ROOT
#define TILE_MAP NODE("Map", "TileMap", ".") "tile_set = SubResource('set')\nformat = 2\n"
#define LAYER(n, records) "layer_" #n "/tile_data = PackedInt32Array(" records ")\n"
#define CELL(x, y, source, tile) #x ", 0, " #y ", 0, " #source ", 0, " #tile ", 0, 0, 0, 0, 0, "
#define TILE_LAYER(name, cells)                                                                    \
    NODE(name, "TileMapLayer", ".")                                                                \
    "tile_set = SubResource('set')\ntile_map_data = PackedByteArray(0, 0, " cells ")\n"

static const char *scene_file(const char *text) {
    return quoted_file("scene.tscn", "%s", text);
}

static mesh read_scene(const char *text) {
    return must_read(scene_file(text), NULL);
}

// Where the first polygon's second corner ends up. Frees the mesh.
static void assert_corner(mesh m, double x, double z) {
    assert_point(mesh_corner(&m, 0, 1), x, 0, z);
    mesh_free(&m);
}

static double route_in(const char *path, const nav_profile *profile, point3 from, point3 to) {
    const map_generation *map = must_load(path, profile);
    double length = walk_length(map, from, to);
    map_release(map);
    return length;
}

TEST(transforms_compose_up_to_a_parent_that_is_no_canvas_item) {
    assert_corner(
        read_scene(LEVEL PLACE("1000, 0") "rotation = 1.5707964\nscale = Vector2(2, 3)\n" REGION(
            "R", ".") PLACE("0, 100")),
        7, 2);
    assert_corner(read_scene(LEVEL "skew = 0.5235988\n" REGION("R", ".") PLACE("0, 200")), 0,
                  sqrt(3));
    assert_corner(
        read_scene(LEVEL REGION("R", ".") "transform = Transform2D(0, 1, -1, 0, 300, 0)\n"), 3, 1);
    assert_corner(read_scene(LEVEL PLACE("500, 0") REGION("R", ".") "top_level = true\n"), 1, 0);
    assert_corner(read_scene(LEVEL PLACE("500, 0") NODE("N", "Node", ".") REGION("R", "N")), 1, 0);
    assert_corner(read_scene(LEVEL PLACE("500, 0") NODE(
                      "N", "CanvasLayer", ".") "scale = Vector2(2, 2)\n" REGION("R", "N")),
                  1, 0);
    assert_corner(
        read_scene(LEVEL PLACE("500, 0") NODE(
            "N", "Panel", ".") "offset_left = 100.0\noffset_top = 200.0\nscale = Vector2(2, "
                               "2)\npivot_offset = Vector2(50, 0)\n" REGION("R", "N")),
        7.5, 2);
}

TEST(a_part_may_set_the_scale_and_the_engines_settings_scale_with_it) {
    const char *path = scene_file(LEVEL REGION("A", ".") REGION("B", ".") PLACE("101, 20"));
    assert_near(route_in(path, NULL, AT(0.5, 0, 0.5), AT(1.5, 0, 0.5)), 1, 0.002);
    path = quoted_file("map.json", "{'parts': [{'file': 'scene.tscn', 'pixels_per_metre': 10}]}");
    assert_near(route_in(path, NULL, AT(5, 0, 5), AT(15, 0, 5)), 10, 0.002);
    scene_file(LEVEL REGION("A", ".") REGION("B", ".") PLACE("102, 20"));
    assert_near(route_in(path, NULL, AT(5, 0, 5), AT(15, 0, 5)), NO_ROUTE, 0);
    assert_fails(
        NAVGATE("inspect", MANIFEST("{'parts': [{'file': 'floor.obj', 'pixels_per_metre': 10}]}")),
        1, "leave out \"pixels_per_metre\"");
}

TEST(a_level_wider_than_the_limit_in_metres_loads_in_pixels) {
    assert_corner(read_scene(SCENE POLYGON("square", "0, 0, 200000, 0, 0, 9", "[0, 1, 2], []")
                                 ROOT REGION("R", ".")),
                  2000, 0);
}

#define LINKED(gap)                                                                                \
    LEVEL REGION("A", ".") REGION("B", ".") PLACE("300, 0") NODE("L", "NavigationLink2D", ".")     \
        PLACE("0, 50") "start_position = Vector2(10" gap ", 0)\nend_position = Vector2(300, 0)\n"

TEST(a_link_needs_ground_within_the_projects_radius) {
    const point3 west = {0, 0, 0.5}, east = {4, 0, 0.5};
    assert_near(route_in(scene_file(LINKED("3")), NULL, east, west), 4, 0.002);
    assert_near(route_in(scene_file(LINKED("3") "bidirectional = false\n"), NULL, east, west),
                NO_ROUTE, 0);
    assert_near(route_in(scene_file(LINKED("5")), NULL, west, east), NO_ROUTE, 0);
    scratch_file("far/project.godot", "[navigation]\n2d/default_link_connection_radius=6\n");
    assert_near(route_in(quoted_file("far/a.tscn", LINKED("5")), NULL, west, east), 4, 0.002);
}

TEST(a_route_goes_round_a_costly_region_unless_the_profile_prices_its_layer) {
    const char *path =
        scene_file(LEVEL REGION("West", ".") REGION("Mud", ".")
                       PLACE("100, 0") "travel_cost = 50.0\n" REGION("East", ".") PLACE("200, 0")
                           REGION("Road", ".") PLACE("0, 100") "scale = Vector2(3, 1)\n");
    assert_near(route_in(path, NULL, AT(0.5, 0, 0.5), AT(2.5, 0, 0.5)), 1 + M_SQRT2, 0.1);
    nav_profile profile = nav_profile_open();
    profile.costs[0] = 1;
    assert_near(route_in(path, &profile, AT(0.5, 0, 0.5), AT(2.5, 0, 0.5)), 2, 0.002);
}

TEST(the_version_covers_costs_and_joins_but_not_the_order_of_cells) {
    const char *const scenes[] = {LINKED("3"),
                                  LINKED("3") "travel_cost = 2.0\n",
                                  LEVEL REGION("A", ".") REGION("B", ".") PLACE("101, 20"),
                                  LEVEL REGION("A", ".") REGION("B", ".")
                                      PLACE("101, 20") "use_edge_connections = false\n",
                                  TILED TILE_MAP LAYER(0, "0, 0, 0, 1, 0, 0"),
                                  TILED TILE_MAP LAYER(0, "1, 65536, 0, 1, 0, 0, 0, 0, 0")};
    const char *versions[COUNT_OF(scenes)];
    for (size_t i = 0; i < COUNT_OF(scenes); i++)
        versions[i] =
            text_at(json_output(NAVGATE("inspect", scene_file(scenes[i]), "--json")), "version");
    assert_string_not_equal(versions[0], versions[1]);
    assert_string_not_equal(versions[2], versions[3]);
    assert_string_equal(versions[4], versions[5]);
}

TEST(each_tile_shape_layout_and_axis_places_its_cells) {
    // The cell (3, -5) in tiles, before rows overlap: by offset axis and layout.
    static const double places[2][6][2] = {
        {{3.5, -5}, {3, -5}, {0.5, -5}, {1.5, -7}, {-1, -8}, {4, -2}},
        {{3, -4.5}, {3, -5}, {1, -2.5}, {3, -3.5}, {-2, -4}, {8, -1}}};
    static const double overlaps[] = {1, 0.5, 1, 0.75};
    for (int i = 0; i < 4 * 2 * 6; i++) {
        int shape = i / 12, axis = i / 6 % 2, layout = i % 6;
        const char *path = quoted_file(
            "scene.tscn",
            SCENE TILE_SET
            "tile_size = Vector2i(200, 100)\n"
            "tile_shape = %d\ntile_offset_axis = %d\ntile_layout = %d\n" ROOT TILE_MAP LAYER(
                0, "%d, 0, 0"),
            shape, axis, layout, -5 * 65536 + 3);
        double place[2] = {3, -5};
        for (int k = 0; shape && k < 2; k++)
            place[k] = places[axis][layout][k] * (k == axis ? 1 : overlaps[shape]);
        assert_corner(must_read(path, NULL), 2 * (place[0] + 0.5) + 0.5, place[1]);
    }
}

TEST(hexagons_join_on_every_side) {
    mesh m = read_scene(SCENE POLYGON("hex", "0, -50, 50, -25, 50, 25, 0, 50, -50, 25, -50, -25",
                                      "[0, 1, 2, 3, 4, 5]") TILE_SET
                        "tile_shape = 3\nsources/0 = SubResource('hexes')\n[sub_resource "
                        "type='TileSetAtlasSource' id='hexes']\n"
                        "0:0/0/navigation_layer_0/polygon = SubResource('hex')\n" ROOT TILE_LAYER(
                            "T", CELL(1, 0, 0, 0) CELL(2, 0, 0, 0) CELL(0, 1, 0, 0) CELL(1, 1, 0, 0)
                                     CELL(2, 1, 0, 0) CELL(1, 2, 0, 0) CELL(2, 2, 0, 0)));
    assert_true(m.polygons.count == 7 && m.joins.count == 12);
    mesh_free(&m);
}

TEST(a_cell_may_be_swapped_and_then_mirrored) {
    static const double corners[][2] = {{50, 20}, {-50, 20}, {50, -20}, {-50, -20},
                                        {20, 50}, {-20, 50}, {20, -50}, {-20, -50}};
    for (int flags = 0; flags < 8; flags++) {
        mesh m = must_read(
            quoted_file("scene.tscn", TILED TILE_MAP LAYER(0, "0, 0, %d"), (flags << 12 | 7) << 16),
            NULL);
        assert_int_equal(m.polygons.items->areas, 4);
        assert_corner(m, 0.5 + corners[flags][0] / 100, 0.5 + corners[flags][1] / 100);
    }
}

TEST(only_a_tile_maps_first_layer_is_walked_unless_another_is_asked_for) {
    const char *path = scene_file(
        TILED TILE_MAP LAYER(0, "0, 0, 0") LAYER(1, "1, 0, 0")
            LAYER(2, "2, 0, 0") "layer_2/enabled = false\n" LAYER(
                3,
                "3, 0, 0") "layer_3/navigation_enabled = false\n" TILE_LAYER("Off",
                                                                             CELL(4, 0, 0,
                                                                                  0)) "navigation_"
                                                                                      "enabled = "
                                                                                      "false\n");
    mesh m = must_read(path, NULL);
    require(m.polygons.count == 2);
    assert_true(!m.polygons.items[0].disabled && m.polygons.items[1].disabled && !m.joins.count);
    assert_contains(mesh_notes(&m), "\"Map\" has navigation on layer 1");
    mesh_free(&m);
    m = must_read(path, "Map/layer_1");
    assert_true(m.polygons.count == 1 && !m.polygons.items->disabled);
    assert_corner(m, 2, 0);
    assert_contains(refusal_of(path, "Off/layer_1"), "no node");
}

#define ROW(tile) CELL(0, 0, 0, tile) CELL(1, 0, 0, tile) CELL(2, 0, 0, tile)

TEST(tiles_that_repeat_each_other_are_one_floor_with_the_layers_of_all) {
    const char *path =
        scene_file(TILED TILE_LAYER("Rug", CELL(1, 0, 0, 0)) TILE_LAYER("Floor", ROW(2)));
    const cJSON *report = json_output(NAVGATE("inspect", path, "--json"));
    assert_int_equal(number_at(report, "polygons"), 7);
    assert_int_equal(number_at(report, "disabled_polygons"), 4);
    assert_int_equal(number_at(report, "islands"), 1);
    assert_status(NAVGATE("render", path, "-o", scratch_path("tiles.svg")), 0);
    const char *picture = RUN("cat", scratch_path("tiles.svg")).out;
    // The copies come after the first tile in the file, and are drawn under it.
    const char *first = strstr(picture, "island 1,"), *copy = strstr(picture, "island 2,");
    assert_true(first && copy && copy < first);
    for (uint64_t areas = 1; areas <= 4; areas *= 4)
        assert_near(
            route_in(path, &(nav_profile){.areas = areas}, AT(0.5, 0, 0.2), AT(2.5, 0, 0.2)), 2,
            0.002);
}

TEST(tiles_that_overlap_in_other_ways_stay_connected) {
    const char *path =
        scene_file(TILED TILE_LAYER("Rug", CELL(1, 0, 0, 4)) TILE_LAYER("Floor", ROW(0)));
    assert_int_equal(number_at(json_output(NAVGATE("inspect", path, "--json")), "islands"), 1);
    assert_near(route_in(path, NULL, AT(0.5, 0, 0.2), AT(2.5, 0, 0.2)), 2, 0.002);
}

TEST(what_the_file_cannot_show_is_noted) {
    mesh m = read_scene(TILED TILE_LAYER(
        "T",
        CELL(0, 0, 0, 0) CELL(1, 0, 0, 3) CELL(2, 0, 1, 0) CELL(3, 0, 9, 0) CELL(
            4, 0, 0,
            9)) "script = ExtResource('1')\n" NODE("Old", "TileMap",
                                                   ".") "format = 1\n" NODE("Rock",
                                                                            "NavigationObstacle2D",
                                                                            "."));
    assert_true(m.polygons.count == 1 && m.notes.count == 5);
    const char *const notes[] = {
        "\"T\" has a script", "1 cells that are scenes", "1 cells whose navigation polygon",
        "\"Old\" is a TileMap that Godot 4 did not save", "\"Rock\" is an obstacle"};
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        assert_contains(mesh_notes(&m), notes[i]);
    mesh_free(&m);
}

TEST(an_heir_overrides_single_layers_and_finds_its_own_tile_set) {
    quoted_file("base.tscn", SCENE ROOT NODE("Map", "TileMap", ".")
                                 LAYER(0, "5, 0, 0") "layer_0/enabled = false\n");
    const char *path =
        scene_file(SCENE "[ext_resource path='res://base.tscn' id='1']\n[ext_resource "
                         "path='res://set.tres' id='2']\n"
                         "[node name='Heir' instance=ExtResource('1')]\n[node name='Map' "
                         "parent='.']\ntile_set = ExtResource('2')\nlayer_0/enabled = true\n");
    assert_contains(refusal_of(path, NULL), "the tiles of res://set.tres are skipped");
    scratch_file("set.tres", "version https://git-lfs.github.com/spec/v1\n");
    assert_contains(refusal_of(path, NULL), "set.tres: a Git LFS pointer");
    const char *set =
        quoted_file("set.tres", "[gd_resource type='TileSet' format=3]\n" TILE_SET_PARTS
                                "[resource]\n" TILE_SET_PROPERTIES);
    assert_corner(must_read(path, NULL), 6, 0);
    assert_contains(refusal_of(set, NULL), "give the scene that uses it");
}

TEST(a_binary_scene_reads_as_its_text_does) {
    quoted_file("both/room.tscn",
                LEVEL NODE("Inner", "Node2D", ".") PLACE("900, 0") REGION("Floor", "Inner"));
    mesh text = must_read(scratch_file("both/level.tscn", GODOT_2D_SCENE), NULL);
    require(text.polygons.count == 4 && text.links.count == 1);
    assert_point(mesh_corner(&text, 1, 0), -2, 0, 0);
    assert_point(mesh_corner(&text, 3, 0), 9.02, 0, 0.03);
    for (int compressed = 0; compressed < 2; compressed++) {
        mesh m = must_read(saved("both/level.scn", godot_scene_file(compressed)), NULL);
        assert_same_mesh(&m, &text);
        assert_true(m.polygons.items->cost == 2.5f);
        mesh_free(&m);
    }
    mesh_free(&text);
}

TEST(tiles_that_cannot_be_read_say_why) {
#define DATA(bytes)                                                                                \
    TILED NODE("T", "TileMapLayer", ".") "tile_map_data = PackedByteArray(" bytes ")\n"
    const char *const cases[][2] = {
        {TILED TILE_LAYER("T", CELL(0, 0, 0, 9)), "none of its tiles has navigation"},
        {DATA("1, 0"), "node \"T\": its tile data is of version 1"},
        {DATA("0, 0, 1"), "stops inside a cell"},
        {DATA("0, 256"), "an integer that fits"},
        {DATA("'AA*A'"), "expected base64"},
        {SCENE TILE_SET "tile_shape = 4\n" ROOT TILE_MAP LAYER(0, "0, 0, 0"), "tile_shape is 4"},
        {TILED TILE_MAP LAYER(1024, "0, 0, 0"), "more than 1024 layers"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(refusal_of(scene_file(cases[i][0]), NULL), cases[i][1]);
}

static void widen(double bounds[2][2], const cJSON *pieces) {
    for (const cJSON *piece = pieces->child; piece; piece = piece->next)
        for (int axis = 0; axis < 2; axis++) {
            bounds[0][axis] =
                fmin(bounds[0][axis], number_at(piece, axis ? "bounds.0.1" : "bounds.0.0"));
            bounds[1][axis] =
                fmax(bounds[1][axis], number_at(piece, axis ? "bounds.1.1" : "bounds.1.0"));
        }
}

static point3 in_metres(const cJSON *pixels) {
    return (point3){number_at(pixels, "0") / 100, 0, number_at(pixels, "1") / 100};
}

static void check_project(const char *path, const cJSON *expected) {
    const cJSON *report = json_output(NAVGATE("inspect", path, "--json"));
    double bounds[2][2] = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    widen(bounds, json_at(expected, "regions"));
    widen(bounds, json_at(expected, "tile_layers"));
    const char *const places[] = {"bounds.0.0", "bounds.0.2", "bounds.1.0", "bounds.1.2"};
    for (int i = 0; i < 4; i++)
        assert_near(number_at(report, places[i]), bounds[i / 2][i % 2] / 100, 0.001);
    assert_near(number_at(report, "polygons"), number_at(expected, "polygons"), 0);
    assert_near(number_at(report, "area_m2"), number_at(expected, "area") / 1e4, 0.006);
    assert_near(number_at(report, "links"), number_at(expected, "link_count"), 0);
    assert_near(number_at(report, "islands"), 1 + number_at(expected, "link_count"), 0);
    for (const cJSON *link = json_at(expected, "links")->child; link; link = link->next) {
        point3 start = in_metres(json_at(link, "start")), end = in_metres(json_at(link, "end"));
        assert_near(route_in(path, NULL, start, end), hypot(end.x - start.x, end.z - start.z),
                    0.002);
    }
}

TEST(real_projects_give_their_figures) {
    cJSON *all = json_read_file(sample_path("../projects/expected.json"), &(problem){0});
    if (!all)
        skip_because("the sample projects are missing; they belong beside the sample navmeshes");
    int checked = 0;
    for (const cJSON *expected = all->child; expected; expected = expected->next) {
        if (strncmp(expected->string, "godot-", 6) != 0)
            continue;
        char *name =
            memory_format("../projects/%s/%s", expected->string, text_at(expected, "scene"));
        check_project(sample_path(name), expected);
        free(name);
        checked++;
    }
    assert_true(checked >= 4);
    cJSON_Delete(all);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transforms_compose_up_to_a_parent_that_is_no_canvas_item),
        cmocka_unit_test(a_part_may_set_the_scale_and_the_engines_settings_scale_with_it),
        cmocka_unit_test(a_level_wider_than_the_limit_in_metres_loads_in_pixels),
        cmocka_unit_test(a_link_needs_ground_within_the_projects_radius),
        cmocka_unit_test(a_route_goes_round_a_costly_region_unless_the_profile_prices_its_layer),
        cmocka_unit_test(the_version_covers_costs_and_joins_but_not_the_order_of_cells),
        cmocka_unit_test(each_tile_shape_layout_and_axis_places_its_cells),
        cmocka_unit_test(hexagons_join_on_every_side),
        cmocka_unit_test(a_cell_may_be_swapped_and_then_mirrored),
        cmocka_unit_test(only_a_tile_maps_first_layer_is_walked_unless_another_is_asked_for),
        cmocka_unit_test(tiles_that_repeat_each_other_are_one_floor_with_the_layers_of_all),
        cmocka_unit_test(tiles_that_overlap_in_other_ways_stay_connected),
        cmocka_unit_test(what_the_file_cannot_show_is_noted),
        cmocka_unit_test(an_heir_overrides_single_layers_and_finds_its_own_tile_set),
        cmocka_unit_test(a_binary_scene_reads_as_its_text_does),
        cmocka_unit_test(tiles_that_cannot_be_read_say_why),
        cmocka_unit_test(real_projects_give_their_figures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
