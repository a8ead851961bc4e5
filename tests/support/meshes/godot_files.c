#include <string.h>
#include <zstd.h>

#include "support/meshes/files.h"

#define BLOCK_SIZE 128u

static void put_string(file_writer *w, const char *text) {
    PUT_WORDS(w, (uint32_t)strlen(text) + 1);
    put_bytes(w, text, strlen(text) + 1);
}

static void put_reals(file_writer *w, bool doubles, const float *values, size_t count) {
    for (size_t i = 0; doubles && i < count; i++) {
        double value = values[i];
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        put_number(w, bits, 8);
    }
    put_floats(w, values, doubles ? 0 : count);
}

static void put_metadata(file_writer *w, bool doubles) {
    PUT_WORDS(w, 26, 3, 5); // A dictionary of three pairs.
    put_string(w, "key");
    PUT_WORDS(w, 30, 3, 2, 1, 1, 24, 3, 0); // [true, null, an external object]
    PUT_WORDS(w, 31, 5, 0, 0, 12);          // Five bytes, padded; then a Vector3.
    put_reals(w, doubles, (float[]){1, 2, 3}, 3);
    PUT_WORDS(w, 22); // A node path of one name.
    put_number(w, 1, 2);
    put_number(w, 0x8000, 2);
    PUT_WORDS(w, 0x80000002);
    put_bytes(w, "a", 2);
    PUT_WORDS(w, 34, 1);
    put_string(w, "listed");
}

static void put_resource(file_writer *w, bool doubles) {
    PUT_WORDS(w, w->big_endian, 0, 4, 3, 6);
    put_string(w, "NavigationMesh");
    PUT_WORDS(w, 0, 0, doubles ? 15 : 11, 0, 0);
    put_string(w, "ScriptClass");
    put_zeros(w, 44);
    PUT_WORDS(w, 3);
    put_string(w, "metadata/extra");
    put_string(w, "vertices");
    put_string(w, "polygons");
    PUT_WORDS(w, 1);
    put_string(w, "Script");
    put_string(w, "res://mesh.gd");
    PUT_WORDS(w, 0, 0, 1);
    put_string(w, "local://mesh");
    put_number(w, w->bytes.count + 8, 8);
    put_string(w, "NavigationMesh");
    PUT_WORDS(w, 3, 0);
    put_metadata(w, doubles);
    PUT_WORDS(w, 1, 35, 4);
    put_reals(w, doubles, (float[]){0, 1, 0, 4, 1, 0, 4, 1, 4, 0, 1, 4}, 12);
    PUT_WORDS(w, 2, 30, 0x80000002, 32, 3, 0, 1, 2, 32, 3, 0, 2, 3);
    put_text(w, "RSRC");
}

static file_writer compress(file_writer plain) {
    file_writer w = {0}, blocks = {0};
    uint32_t total = plain.bytes.count;
    put_text(&w, "RSCC");
    PUT_WORDS(&w, 2, BLOCK_SIZE, total);
    for (uint32_t at = 0; at <= total; at += BLOCK_SIZE) {
        uint8_t packed[ZSTD_COMPRESSBOUND(BLOCK_SIZE)];
        size_t size = ZSTD_compress(packed, sizeof packed, plain.bytes.items + at,
                                    total - at < BLOCK_SIZE ? total - at : BLOCK_SIZE, 3);
        PUT_WORDS(&w, (uint32_t)size);
        put_bytes(&blocks, packed, size);
    }
    put_part(&w, blocks);
    put_text(&w, "RSCC");
    array_free(&plain.bytes);
    return w;
}

file_writer godot_resource_file(bool big_endian, bool doubles, bool compressed) {
    file_writer w = {.big_endian = big_endian};
    put_bytes(&w, "RSRC", compressed ? 0 : 4);
    put_resource(&w, doubles);
    return compressed ? compress(w) : w;
}

const char GODOT_2D_SCENE[] =
    "[gd_scene format=4 uid=\"uid://bc\"]\n"
    "[ext_resource type=\"PackedScene\" path=\"res://room.tscn\" id=\"1\"]\n"
    "[sub_resource type=\"NavigationPolygon\" id=\"p\"]\n"
    "vertices = PackedVector2Array(-50, -50, 50, -50, 50, 50.1, -50, 50)\n"
    "polygons = Array[PackedInt32Array]([PackedInt32Array(0, 1, 2, 3)])\n"
    "[sub_resource type=\"TileSetAtlasSource\" id=\"a\"]\n"
    "1:2/0/navigation_layer_0/polygon = SubResource(\"p\")\n"
    "[sub_resource type=\"TileSet\" id=\"s\"]\n"
    "tile_size = Vector2i(100, 100)\nnavigation_layer_0/layers = 4294967295\n"
    "sources/3 = SubResource(\"a\")\n"
    "[node name=\"Root\" type=\"Node2D\"]\n"
    "[node name=\"A \\\"b\\\"\" type=\"NavigationRegion2D\" parent=\".\"]\n"
    "scale = Vector2(2, 3)\nnavigation_polygon = SubResource(\"p\")\ntravel_cost = 2.5\n"
    "[node name=\"Tiles\" type=\"TileMapLayer\" parent=\"A \\\"b\\\"\"]\n"
    "tile_set = SubResource(\"s\")\n"
    "tile_map_data = PackedByteArray(\"AAD//wAAAwABAAIAAAD+/wAAAwABAAIAABA=\")\n"
    "[node name=\"Link\" type=\"NavigationLink2D\" parent=\".\"]\n"
    "end_position = Vector2(2, 3)\nbidirectional = false\n"
    "[node name=\"Room\" parent=\".\" instance=ExtResource(\"1\")]\n"
    "[node name=\"Floor\" parent=\"Room/Inner\"]\nposition = Vector2(2, 3)\n";

// With a name of its own, which is not in the file's table.
static void put_name(file_writer *w, const char *name) {
    PUT_WORDS(w, 0x80000000u | (uint32_t)(strlen(name) + 1));
    put_bytes(w, name, strlen(name) + 1);
}

static void put_key(file_writer *w, const char *key) {
    PUT_WORDS(w, 5);
    put_string(w, key);
}

static void put_scene_values(file_writer *w) {
    PUT_WORDS(w, 30, 7, 10);
    PUT_FLOATS(w, 2, 3);
    PUT_WORDS(w, 24, 2, 0, 4);
    PUT_FLOATS(w, 2.5f);
    PUT_WORDS(w, 24, 2, 2, 31, 26);
    const int16_t cells[] = {0, -1, 0, 3, 1, 2, 0, -2, 0, 3, 1, 2, 4096, 0}; // The last is padding.
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        put_number(w, (uint16_t)cells[i], 2);
    PUT_WORDS(w, 2, 0, 24, 3, 0);
}

static void put_bundle(file_writer *w) {
    static const char *const names[] = {"Root",
                                        "Node2D",
                                        "A \"b\"",
                                        "NavigationRegion2D",
                                        "scale",
                                        "navigation_polygon",
                                        "travel_cost",
                                        "Tiles",
                                        "TileMapLayer",
                                        "tile_set",
                                        "tile_map_data",
                                        "Link",
                                        "NavigationLink2D",
                                        "end_position",
                                        "bidirectional",
                                        "Room",
                                        "Floor",
                                        "position"};
    const uint32_t none = UINT32_MAX, untyped = INT32_MAX, first_path = 1u << 30;
    PUT_WORDS(w, 26, 5);
    put_key(w, "names");
    PUT_WORDS(w, 34, COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        put_string(w, names[i]);
    put_key(w, "variants");
    put_scene_values(w);
    put_key(w, "node_count");
    PUT_WORDS(w, 3, 6);
    put_key(w, "nodes");
    PUT_WORDS(w, 32, 59);
    // Parent, owner, type, name, instance; the properties' names and values; the groups.
    PUT_WORDS(w, none, none, 1, 0, none, 0, 1, 0);
    PUT_WORDS(w, 0, 0, 3, 2, none, 3, 4, 0, 5, 1, 6, 2, 0);
    PUT_WORDS(w, 1, 0, 8, 7, none, 2, 9, 3, 10, 4, 0);
    PUT_WORDS(w, 0, 0, 12, 11, none, 2, 13, 0, 14, 5, 0);
    PUT_WORDS(w, 0, 0, untyped, 15, 6, 0, 0);
    PUT_WORDS(w, first_path, 0, untyped, 16 | 1 << 18, none, 1, 17, 0, 0);
    put_key(w, "node_paths");
    PUT_WORDS(w, 30, 1, 22, 2);
    put_name(w, "Room");
    put_name(w, "Inner");
}

// Starts the resource, and points its entry of the table here.
static void start_resource(file_writer *w, size_t entry, const char *type, uint32_t properties) {
    patch_number(w, entry, w->bytes.count, 8);
    put_string(w, type);
    PUT_WORDS(w, properties);
}

static void put_scene_resources(file_writer *w) {
    size_t entries[4];
    PUT_WORDS(w, COUNT_OF(entries));
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        put_string(w, "local://x");
        entries[i] = w->bytes.count;
        put_zeros(w, 8);
    }
    start_resource(w, entries[0], "NavigationPolygon", 2);
    put_name(w, "vertices");
    PUT_WORDS(w, 37, 4);
    PUT_FLOATS(w, -50, -50, 50, -50, 50, 50.1f, -50, 50);
    put_name(w, "polygons");
    PUT_WORDS(w, 30, 1, 32, 4, 0, 1, 2, 3);
    start_resource(w, entries[1], "TileSetAtlasSource", 1);
    put_name(w, "1:2/0/navigation_layer_0/polygon");
    PUT_WORDS(w, 24, 2, 0);
    start_resource(w, entries[2], "TileSet", 3);
    put_name(w, "tile_size");
    PUT_WORDS(w, 45, 100, 100);
    put_name(w, "navigation_layer_0/layers");
    PUT_WORDS(w, 40, UINT32_MAX, 0);
    put_name(w, "sources/3");
    PUT_WORDS(w, 24, 2, 1);
    start_resource(w, entries[3], "PackedScene", 1);
    put_name(w, "_bundled");
    put_bundle(w);
}

file_writer godot_scene_file(bool compressed) {
    file_writer w = {0};
    put_bytes(&w, "RSRC", compressed ? 0 : 4);
    PUT_WORDS(&w, 0, 0, 4, 3, 6);
    put_string(&w, "PackedScene");
    PUT_WORDS(&w, 0, 0, 3, 1 * 34 + 2, 0);
    put_zeros(&w, 44);
    PUT_WORDS(&w, 0, 1);
    put_string(&w, "PackedScene");
    put_string(&w, "res://room.tscn");
    PUT_WORDS(&w, UINT32_MAX, UINT32_MAX);
    put_scene_resources(&w);
    put_text(&w, "RSRC");
    return compressed ? compress(w) : w;
}
