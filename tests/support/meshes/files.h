// Writes small navmesh files in each format, byte by byte, for tests and as fuzzers' seeds.
// The caller frees what these return. Any thread.
#pragma once

#include <stdbool.h>

#include "base/array.h"

typedef struct file_writer {
    byte_array bytes; // Followed by a NUL.
    bool big_endian;
} file_writer;

void put_bytes(file_writer *w, const void *bytes, size_t size);
void put_zeros(file_writer *w, size_t size);
void put_number(file_writer *w, uint64_t value, size_t size);
void put_floats(file_writer *w, const float *values, size_t count);
void put_words(file_writer *w, const uint32_t *values, size_t count);
__attribute__((format(printf, 2, 3))) void put_text(file_writer *w, const char *format, ...);
// Overwrites what is already at `offset`.
void patch_number(file_writer *w, size_t offset, uint64_t value, size_t size);
// Appends `part` and frees it.
void put_part(file_writer *w, file_writer part);

#define PUT_FLOATS(w, ...) put_floats(w, (float[]){__VA_ARGS__}, COUNT_OF(((float[]){__VA_ARGS__})))
#define PUT_WORDS(w, ...)                                                                          \
    put_words(w, (uint32_t[]){__VA_ARGS__}, COUNT_OF(((uint32_t[]){__VA_ARGS__})))

// A level 10 m square, cut into strips that run along X from border to border. Each has four detail
// triangles round a vertex 0.25 m above its middle. The agent climbs 0.5 m.
typedef struct tile_sketch {
    int32_t x, z, layer;
    float y;
    uint32_t strips;
    uint8_t area;
    bool disabled;
    bool has_link; // One way, in area 5, from its middle to 30 m further along X. Not in Unity.
} tile_sketch;

#define UNITY_TILE_VERSION 16

typedef struct detour_style {
    uint32_t set_version, tile_version, corner_slots;
    bool big_endian, wide_references;
} detour_style;

#define STOCK_DETOUR ((detour_style){1, 7, 6, false, false})

file_writer detour_tile_file(detour_style style, tile_sketch tile);
file_writer detour_set_file(detour_style style, const tile_sketch *tiles, uint32_t count);
// AzerothCore's header has 56 bytes, and others' 20.
file_writer detour_mmtile_file(tile_sketch sketch, size_t header_size);

// Placed at (1, 2, 3), half a turn about Y, for agent type -7.
typedef struct unity_sketch {
    int64_t id;
    const char *name;
    const tile_sketch *tiles;
    uint32_t tile_count;
    bool has_link; // Both ways, in area 2, from (1, 0, 1) to (12, 0, 1).
    // Over the first tile: a floor at 0.1, a step at 0.3 and a roof at 3, in that order.
    bool has_height_mesh;
    // Unless 0, a text file has this radius, a height of 2 m and this agent type.
    float agent_radius;
    int32_t agent_type;
} unity_sketch;

// Versions before 17 get the layout of Unity 5.0, which has no placement or agent type.
file_writer unity_binary_file(uint32_t version, const unity_sketch *meshes, uint32_t count,
                              uint32_t link_components);
file_writer unity_text_file(const unity_sketch *meshes, uint32_t count, uint32_t link_components);
// An instance of the prefab with the guid b1000…, whose root is object 1 with transform 2. It
// stands at x = 40, and has gained a carving box of 2 by 4 m at (5, 1, 5).
file_writer unity_binary_scene(uint32_t version);

// Two triangles that make the square from (0, 1, 0) to (4, 1, 4), after metadata of many types.
file_writer godot_resource_file(bool big_endian, bool doubles, bool compressed);
// The same square, as the properties of a NavigationMesh.
#define GODOT_SQUARE                                                                               \
    "vertices = PackedVector3Array(0, 1, 0, 4, 1, 0, 4, 1, 4, 0, 1, 4)\n"                          \
    "polygons = [PackedInt32Array(0, 1, 2), PackedInt32Array(0, 2, 3)]\n"

// A scene in 2D, with the uid "uid://bc": a scaled region, a layer of two tiles, a link, and an
// instance of res://room.tscn that moves its "Floor". GODOT_2D_SCENE is the same in text.
file_writer godot_scene_file(bool compressed);
extern const char GODOT_2D_SCENE[];

// The square from (0, 1, 0) to (4, 1, 4), as mesh 0 of a glTF file. `members` has the scenes and
// nodes, with ' for ". The buffer is at `uri`, or with none, the file is a .glb that holds it.
file_writer gltf_file(const char *members, const char *uri);
file_writer gltf_buffer_file(void);
#define GLTF_ONE_NODE "'scenes': [{'nodes': [0]}], 'nodes': [{'name': 'Floor', 'mesh': 0}]"
#define GLTF_BUFFER_URI                                                                            \
    "data:application/octet-stream;base64,"                                                        \
    "AAAAAAAAgD8AAAAAAACAQAAAgD8AAAAAAACAQAAAgD8AAIBAAAAAAAAAgD8AAIBAAAABAAIAAAACAAMA"

typedef void example_visitor(const char *reader, const char *name, const file_writer *file);
// A few good files for every reader. None needs another file in order to load.
void each_example_file(example_visitor *visit);
