#include "support/meshes/files.h"

static const char scene[] =
    "[gd_scene load_steps=3 format=3]\n"
    "[ext_resource type=\"PackedScene\" path=\"res://room.tscn\" id=\"1\"]\n"
    "[sub_resource type=\"NavigationMesh\" id=\"m\"]\n" GODOT_SQUARE
    "[node name=\"Root\" type=\"Node3D\"]\n"
    "rotation = Vector3(0, 1.5, 0)\nscale = Vector3(2, 1, 2)\nmetadata/x = {\n\"a\": [1]\n}\n"
    "[node name=\"A\" type=\"NavigationRegion3D\" parent=\".\"]\n"
    "navigation_mesh = SubResource(\"m\")\nnavigation_layers = 3\ntravel_cost = 2.0\n"
    "[node name=\"B\" type=\"NavigationRegion3D\" parent=\"A\"]\n"
    "transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 4.1, 0, 1)\n"
    "navigation_mesh = SubResource(\"m\")\nuse_edge_connections = true\ntop_level = false\n"
    "[node name=\"Room\" parent=\".\" instance=ExtResource(\"1\")]\n"
    "quaternion = Quaternion(0, 1, 0, 0)\n"
    "[node name=\"A\" parent=\"Room\" index=\"0\"]\nenabled = false\n"
    "[node name=\"L\" type=\"NavigationLink3D\" parent=\"A/B\"]\n"
    "bidirectional = false\nend_position = Vector3(-3, 1, 2)\n";

static const char room[] = "[gd_scene format=2]\n"
                           "[sub_resource type=\"NavigationMesh\" id=1]\n" GODOT_SQUARE
                           "[node name=\"Root\" type=\"Navigation\"]\n"
                           "[node name=\"A\" type=\"NavigationMeshInstance\" parent=\".\"]\n"
                           "navmesh = SubResource( 1 )\n";

static const char tile_map[] =
    "[gd_scene format=3]\n"
    "[sub_resource type=\"NavigationPolygon\" id=\"p\"]\n"
    "vertices = PackedVector2Array(0, -8, 8, 0, 0, 8, -8, 0)\npolygons = [[0, 1, 2, 3]]\n"
    "[sub_resource type=\"TileSetAtlasSource\" id=\"a\"]\n"
    "0:0/0/navigation_layer_0/polygon = SubResource(\"p\")\n"
    "0:0/0/navigation_layer_1/polygon = SubResource(\"p\")\n"
    "[sub_resource type=\"TileSet\" id=\"s\"]\n"
    "tile_shape = 1\ntile_layout = 5\ntile_offset_axis = 1\nsources/0 = SubResource(\"a\")\n"
    "navigation_layer_0/layers = 1\nnavigation_layer_1/layers = 2\n"
    "[node name=\"Root\" type=\"Control\"]\noffset_left = 3.0\npivot_offset = Vector2(1, 2)\n"
    "[node name=\"Map\" type=\"TileMap\" parent=\".\"]\n"
    "rotation = 0.5\nskew = 0.1\nformat = 2\ntile_set = SubResource(\"s\")\n"
    "layer_0/tile_data = PackedInt32Array(0, 0, 0, 1, 0, 268435456, -65536, 0, 0)\n"
    "layer_1/enabled = true\nlayer_1/tile_data = PackedInt32Array(0, 0, 0)\n";

static const char gltf_nodes[] =
    "'scenes': [{'nodes': [0]}],\n'nodes': [{'name': 'NavMesh', 'mesh': 0, 'children': [1], "
    "'rotation': [0, 1, 0, 0], 'scale': [2, 1, 2]}, {'mesh': 0, 'translation': [4, 0, 0]}]";

static const char obj[] = "# floor\nv 0 0 0\nv 4 0 0\nv 4 0 4\nv 0 0 4\nf 1/1/1 2/2/2 3//3 4\n"
                          "g wing\nv 4 0 1\nv 8 0 1,5\nv 4.001 0 3\nf -3 -2 \\\n -1\n";

static file_writer text_file(const char *text) {
    file_writer w = {0};
    put_text(&w, "%s", text);
    return w;
}

void each_example_file(example_visitor *visit) {
    const tile_sketch tiles[] = {{.strips = 2}, {.x = 1, .strips = 1, .area = 3}};
    const tile_sketch linked[] = {{.strips = 2, .has_link = true}, {.z = 1, .strips = 1}};
    const unity_sketch unity = {23800000, "Level",          tiles,
                                2,        .has_link = true, .has_height_mesh = true};
    struct {
        const char *reader, *name;
        file_writer file;
    } examples[] = {
        {"detour", "stock.bin", detour_set_file(STOCK_DETOUR, linked, 2)},
        {"detour", "port.bin",
         detour_set_file((detour_style){0x8802, 0x8809, 8, true, true}, linked, 2)},
        {"detour", "bare.bin", detour_tile_file((detour_style){1, 6, 6, false, true}, tiles[0])},
        {"detour", "0003232.mmtile", detour_mmtile_file(tiles[0], 20)},
        {"detour", "0003233.mmtile", detour_mmtile_file(tiles[0], 56)},
        {"unity_binary", "old.asset", unity_binary_file(15, &unity, 1, 1)},
        {"unity_binary", "new.asset", unity_binary_file(22, &unity, 1, 1)},
        {"unity_text", "text.prefab", unity_text_file(&unity, 1, 1)},
        {"godot_binary", "plain.res", godot_resource_file(false, false, false)},
        {"godot_binary", "packed.res", godot_resource_file(false, true, true)},
        {"godot_binary", "flat.scn", godot_scene_file(false)},
        {"godot_text", "flat.tscn", text_file(GODOT_2D_SCENE)},
        {"godot_text", "tiles.tscn", text_file(tile_map)},
        {"godot_text", "level.tscn", text_file(scene)},
        {"godot_text", "room.tscn", text_file(room)},
        {"godot_text", "mesh.tres",
         text_file("[gd_resource type=\"NavigationMesh\" format=3]\n[resource]\n" GODOT_SQUARE)},
        {"gltf", "floor.glb", gltf_file(gltf_nodes, NULL)},
        {"gltf_text", "floor.gltf", gltf_file(gltf_nodes, GLTF_BUFFER_URI)},
        {"obj", "floor.obj", text_file(obj)},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        visit(examples[i].reader, examples[i].name, &examples[i].file);
        array_free(&examples[i].file.bytes);
    }
}
