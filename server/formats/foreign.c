#include "formats/foreign.h"

#include "formats/cursor.h"

#define AS_OBJ "export its polygons as an OBJ, in metres with Y up"
#define BAKE "make one from it with `navgate bake`"
#define SET_HEADER_SIZE 40
#define UNREAL_4_HEADER_SIZE 116

static bool holds(const mesh_source *source, const char *text) {
    return memmem(source->data, source->size, text, strlen(text));
}

const char *foreign_file_refusal(const mesh_source *source) {
    static const struct {
        const char *start, *refusal;
    } known[] = {
        {"UnityFS", "a Unity asset bundle; use the scene or .asset that the editor saved"},
        {"UnityWeb", "a Unity web build; use the scene or .asset that the editor saved"},
        {"GDPC", "a Godot pack; use the scene that the editor saved"},
        {"GDEC", "an encrypted Godot file; use the scene that the editor saved"},
        {"; Engine configuration file", "a Godot project's settings; give one of its scenes"},
        {"[remap]", "Godot's record of an imported file; give the scene that uses that file"},
        {"\xc1\x83\x2a\x9e", "an Unreal package, whose navmesh is not read; " AS_OBJ},
        {"\xce\xfa\xed\xfe", "a Source engine .nav, which is not read; " AS_OBJ},
        {"VMAP_", "a MaNGOS-family collision file; give the .mmap or .mmtile made from it"},
        {"MAPS", "a MaNGOS-family terrain file; give the .mmap or .mmtile made from it"},
        {"Kaydara FBX", "an FBX model, not a navmesh; " BAKE},
        {"; FBX", "an FBX model, not a navmesh; " BAKE},
        {"BLENDER", "a Blender file; export its navmesh as glTF or OBJ"},
        {"ply\n", "a PLY model; if it is a navmesh, save it as an OBJ, or else " BAKE},
        {"ply\r", "a PLY model; if it is a navmesh, save it as an OBJ, or else " BAKE},
        {"\x89PNG", "a picture, not a navmesh; give the scene or navmesh that the game loads"},
        {"\xff\xfe", "UTF-16 text; save it as UTF-8"},
        {"\xfe\xff", "UTF-16 text; save it as UTF-8"},
        {"\x1f\x8b", "a gzip archive; unpack it first"},
        {"PK\x03\x04", "a zip archive; unpack it first"},
        {"\x28\xb5\x2f\xfd", "a Zstandard archive; unpack it first"},
        {"\xfd"
         "7zXZ",
         "an xz archive; unpack it first"},
        {"7z\xbc\xaf", "a 7-Zip archive; unpack it first"},
    };
    if (mesh_source_starts_with(source, "PK\x03\x04") && holds(source, "meta.json") &&
        holds(source, "graph0"))
        return "an A* Pathfinding Project graph cache, which is not read; export a recast graph "
               "with \"Export to .obj file\" in its inspector, or give a navmesh graph's source "
               "mesh as an OBJ, or use `navgate bake` on the level";
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (mesh_source_starts_with(source, known[i].start))
            return known[i].refusal;
    return NULL;
}

static bool starts_a_tile(cursor c, size_t offset) {
    cursor_seek(&c, offset);
    const uint8_t *magic = cursor_take(&c, 4);
    return magic && memcmp(magic, "VAND", 4) == 0;
}

// Bounds, with a first vertex that lies on or about their ground.
static bool has_bounds_at(cursor c, size_t offset) {
    float bounds[6], vertex[3];
    cursor_seek(&c, offset);
    cursor_floats(&c, bounds, 6);
    cursor_seek(&c, UNREAL_4_HEADER_SIZE);
    cursor_floats(&c, vertex, 3);
    bool fits = !c.overrun;
    for (int axis = 0; axis < 3; axis += 2)
        fits = fits && bounds[axis] < bounds[axis + 3] && vertex[axis] >= bounds[axis] - 1 &&
               vertex[axis] <= bounds[axis + 3] + 1;
    return fits;
}

static bool has_counts_at(cursor c, size_t offset, int count) {
    cursor_seek(&c, offset);
    while (count--)
        if (cursor_u32(&c) > UINT16_MAX)
            return false;
    return true;
}

// Unreal 4 adds four counts to the tile's header, for segment links and clusters: after the bounds,
// or in its first releases three of them before. A stock tile has its first vertices there.
static bool is_unreal_4_tile(cursor tile) {
    cursor c = tile;
    cursor_seek(&c, 100);
    const uint8_t *added = cursor_take(&c, 16), zeros[16] = {0};
    return added && memcmp(added, zeros, sizeof zeros) != 0 &&
           ((has_counts_at(tile, 100, 4) && has_bounds_at(tile, 72)) ||
            (has_counts_at(tile, 56, 4) && has_counts_at(tile, 112, 1) && has_bounds_at(tile, 84)));
}

// Unreal 5 keeps the grid in doubles, after a number of settings that varies. Its tiles are square.
static bool has_unreal_5_grid(cursor c) {
    for (size_t offset = 36; offset <= 128; offset += 4) {
        cursor_seek(&c, offset);
        double width = cursor_f64(&c), depth = cursor_f64(&c);
        uint32_t tile_limit = cursor_u32(&c);
        if (width == depth && width >= 1 && width <= 1e6 && tile_limit && tile_limit <= 1u << 28)
            return true;
    }
    return false;
}

const char *foreign_detour_refusal(const mesh_source *source) {
    cursor c = {.data = source->data, .size = source->size};
    bool is_set = mesh_source_starts_with(source, "TESM");
    // Where the first tile is after a 32-bit reference, and after a 64-bit one with its padding.
    const size_t offsets[] = {0, SET_HEADER_SIZE + 8, SET_HEADER_SIZE + 12, SET_HEADER_SIZE + 16};
    for (size_t i = 0; i < (is_set ? COUNT_OF(offsets) : 1); i++)
        if (starts_a_tile(c, offsets[i]))
            return is_unreal_4_tile(
                       (cursor){.data = c.data + offsets[i], .size = c.size - offsets[i]})
                       ? "Unreal Engine 4's navmesh tiles, which differ from Detour's and are not "
                         "read; " AS_OBJ
                       : NULL;
    return is_set && has_unreal_5_grid(c) ? "Unreal Engine 5's navmesh tiles, which differ from "
                                            "Detour's and are not read; " AS_OBJ
                                          : NULL;
}
