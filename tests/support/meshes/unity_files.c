#include <string.h>

#include "support/meshes/files.h"

// A type tree, a word a node: its depth, a letter for its kind, and its name. Capitals align.
// s: members. v: a vector. a: an array. f: float. i: int. l: 64 bits. h: 16. b: a byte.
#define VECTOR3(depth) " " #depth "fx " #depth "fy " #depth "fz"
#define MESH_START                                                                                 \
    "0sBase 1im_ObjectHideFlags 1vm_Name 2AArray 3isize 3bdata "                                   \
    "1vm_NavMeshTiles 2aArray 3isize 3sdata 4Vm_MeshData 5aArray 6isize 6bdata "
#define MESH_MIDDLE                                                                                \
    " 1vm_HeightMeshes 2aArray 3isize 3sdata 4vm_Vertices 5aArray 6isize 6sdata" VECTOR3(          \
        7) " 4vm_Indices 5aArray 6isize 6idata 1vm_OffMeshLinks 2aArray 3isize 3sdata "            \
           "4sm_Start" VECTOR3(5) " 4sm_End" VECTOR3(5) " 4fm_Radius 4hm_LinkType 4bm_Area "       \
                                                        "4bm_LinkDirection"

static const char old_mesh_type[] =
    MESH_START "1sm_NavMeshParams 2fwalkableClimb 2fcellSize" MESH_MIDDLE;
static const char new_mesh_type[] =
    MESH_START "1sm_NavMeshBuildSettings 2fagentClimb 2fcellSize 2sdebug 3Bm_Flags" MESH_MIDDLE
               " 1sm_Rotation" VECTOR3(2) " 2fw 1sm_Position" VECTOR3(2) " 1im_AgentTypeID";
static const char link_type[] = "0sBase 1im_AgentTypeID 1fm_StartPoint 1fm_EndPoint";

static const float height_vertices[][3] = {{-20, 0.1f, -20}, {-20, 0.1f, 60}, {60, 0.1f, -20},
                                           {1, 0.3f, 1},     {1, 0.3f, 3},    {3, 0.3f, 1},
                                           {0, 3, 0},        {0, 3, 9},       {9, 3, 0}};

static file_writer tile_blob(tile_sketch tile) {
    return detour_tile_file((detour_style){.tile_version = UNITY_TILE_VERSION, .corner_slots = 6},
                            tile);
}

static void align(file_writer *w, uint32_t unit) {
    put_zeros(w, -w->bytes.count % unit);
}

static void put_type(file_writer *w, uint32_t version, int32_t class_id, bool is_stripped,
                     const char *tree) {
    file_writer nodes = {0}, names = {0};
    uint32_t count = 0;
    for (const char *word = tree; *word; count++) {
        size_t length = strcspn(word, " ");
        char kind = (char)(word[1] | 32);
        put_number(&nodes, 1, 2);
        put_number(&nodes, (uint64_t)(word[0] - '0'), 1);
        put_number(&nodes, kind == 'a', 1);
        bool built_in = strncmp(word + 2, "m_Name ", 7) == 0;
        PUT_WORDS(&nodes, 0x80000000 | (kind == 'f' ? 161 : 9999),
                  built_in ? 0x80000000 | 427 : names.bytes.count,
                  strchr("fi", kind) ? 4
                  : kind == 'l'      ? 8
                  : kind == 'h'      ? 2
                  : kind == 'b'      ? 1
                                     : UINT32_MAX,
                  count, kind == word[1] ? 0 : 0x4000);
        put_zeros(&nodes, version >= 19 ? 8 : 0);
        put_bytes(&names, word + 2, length - 2);
        put_zeros(&names, 1);
        word += length + strspn(word + length, " ");
    }
    PUT_WORDS(w, (uint32_t)class_id);
    put_number(w, is_stripped, version >= 17 ? 3 : version == 16);
    put_zeros(w, class_id == 114 || class_id < 0 ? 32 : 16);
    PUT_WORDS(w, count, names.bytes.count);
    put_part(w, nodes);
    put_part(w, names);
    put_zeros(w, version >= 21 ? 4 : 0);
}

static file_writer mesh_object(uint32_t version, const unity_sketch *m) {
    file_writer w = {0};
    PUT_WORDS(&w, 0, (uint32_t)strlen(m->name));
    put_text(&w, "%s", m->name);
    align(&w, 4);
    PUT_WORDS(&w, m->tile_count);
    for (uint32_t i = 0; i < m->tile_count; i++) {
        file_writer blob = tile_blob(m->tiles[i]);
        PUT_WORDS(&w, blob.bytes.count);
        put_part(&w, blob);
    }
    PUT_FLOATS(&w, 0.5f, 0.125f);
    put_zeros(&w, version >= 17 ? 4 : 0);
    PUT_WORDS(&w, m->has_height_mesh);
    if (m->has_height_mesh) {
        PUT_WORDS(&w, COUNT_OF(height_vertices));
        for (size_t i = 0; i < COUNT_OF(height_vertices); i++)
            put_floats(&w, height_vertices[i], 3);
        PUT_WORDS(&w, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8);
    }
    PUT_WORDS(&w, m->has_link);
    if (m->has_link) {
        PUT_FLOATS(&w, 1, 0, 1, 12, 0, 1, 0.4f);
        put_bytes(&w, "\2\0\2\1", 4);
    }
    if (version >= 17) {
        PUT_FLOATS(&w, 0, 1, 0, 0, 1, 2, 3);
        PUT_WORDS(&w, (uint32_t)-7);
    }
    return w;
}

static void put_object(file_writer *table, file_writer *data, uint32_t version, int64_t id,
                       uint32_t type, file_writer object) {
    align(table, 4);
    align(data, 8);
    put_number(table, (uint64_t)id, 8);
    put_number(table, data->bytes.count, version >= 22 ? 8 : 4);
    PUT_WORDS(table, object.bytes.count, type);
    put_zeros(table, version == 14 ? 4 : version == 15 ? 5 : version == 16 ? 3 : 0);
    put_part(data, object);
}

static file_writer start_file(uint32_t version) {
    file_writer w = {0};
    put_zeros(&w, version >= 22 ? 48 : 20);
    put_bytes(&w, "2020.3.1f1\0\xfe\xff\xff\xff\1", 16);
    return w;
}

static file_writer finish_file(file_writer w, file_writer data, uint32_t version) {
    align(&w, 16);
    uint32_t data_offset = w.bytes.count;
    put_part(&w, data);
    w.big_endian = true;
    patch_number(&w, 8, version, 4);
    patch_number(&w, version >= 22 ? 28 : 4, w.bytes.count, 4);
    patch_number(&w, version >= 22 ? 36 : 12, data_offset, 4);
    return w;
}

file_writer unity_binary_file(uint32_t version, const unity_sketch *meshes, uint32_t count,
                              uint32_t link_components) {
    file_writer w = start_file(version), data = {0};
    PUT_WORDS(&w, 2);
    put_type(&w, version, version >= 16 ? 114 : -1, false, link_type);
    put_type(&w, version, 238, false, version >= 17 ? new_mesh_type : old_mesh_type);
    PUT_WORDS(&w, count + link_components);
    for (uint32_t i = 0; i < link_components; i++) {
        file_writer link = {0};
        put_zeros(&link, 12);
        put_object(&w, &data, version, 11400000 + i, version >= 16 ? 0 : UINT32_MAX, link);
    }
    for (uint32_t i = 0; i < count; i++)
        put_object(&w, &data, version, meshes[i].id, version >= 16 ? 1 : 238,
                   mesh_object(version, &meshes[i]));
    return finish_file(w, data, version);
}

#define POINTER(depth, inner, name) " " #depth "s" name " " #inner "im_FileID " #inner "lm_PathID"
#define STRING(name) " 5v" name " 6AArray 7isize 7bdata"

static void put_pointer(file_writer *w, uint32_t file, int64_t id) {
    PUT_WORDS(w, file);
    put_number(w, (uint64_t)id, 8);
}

static file_writer instance_object(void) {
    file_writer w = {0};
    put_pointer(&w, 0, 0);
    PUT_WORDS(&w, 1);
    put_pointer(&w, 1, 2);
    PUT_WORDS(&w, 17);
    put_text(&w, "m_LocalPosition.x");
    align(&w, 4);
    PUT_WORDS(&w, 2, '4' | '0' << 8);
    put_pointer(&w, 0, 0);
    put_pointer(&w, 1, 100100000);
    return w;
}

file_writer unity_binary_scene(uint32_t version) {
    static const int32_t classes[] = {1001, 1, 208};
    // clang-format off
    static const char *const types[] = {
        "0sBase 1sm_Modification" POINTER(2, 3, "m_TransformParent")
        " 2vm_Modifications 3aArray 4isize 4sdata" POINTER(5, 6, "target") STRING("propertyPath")
        STRING("value") POINTER(5, 6, "objectReference") POINTER(1, 2, "m_SourcePrefab"),
        "0sBase" POINTER(1, 2, "m_CorrespondingSourceObject") POINTER(1, 2, "m_PrefabInstance"),
        "0sBase" POINTER(1, 2, "m_GameObject") " 1Bm_Enabled 1im_Shape 1sm_Extents" VECTOR3(2)
        " 1Bm_Carve 1sm_Center" VECTOR3(2)};
    // clang-format on
    file_writer w = start_file(version), data = {0}, objects[3] = {instance_object()};
    put_pointer(&objects[1], 1, 1);
    put_pointer(&objects[1], 0, 10);
    put_pointer(&objects[2], 0, 11);
    PUT_WORDS(&objects[2], 1, 1);
    PUT_FLOATS(&objects[2], 1, 1, 2);
    PUT_WORDS(&objects[2], 1);
    PUT_FLOATS(&objects[2], 5, 1, 5);
    PUT_WORDS(&w, 3);
    for (uint32_t i = 0; i < 3; i++)
        put_type(&w, version, classes[i], i == 1, types[i]);
    PUT_WORDS(&w, 3);
    for (uint32_t i = 0; i < 3; i++) {
        put_object(&w, &data, version, 10 + i, version >= 16 ? i : (uint32_t)classes[i],
                   objects[i]);
        if (version == 15 || version == 16)
            patch_number(&w, w.bytes.count - 1, i == 1, 1);
    }
    PUT_WORDS(&w, 0, 1);
    put_bytes(&w, "\0\x1b\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0", 17);
    put_zeros(&w, 5);
    return finish_file(w, data, version);
}

static void put_hex(file_writer *w, file_writer blob) {
    for (uint32_t i = 0; i < blob.bytes.count; i++)
        put_text(w, "%02x", blob.bytes.items[i]);
    put_text(w, "\n");
    array_free(&blob.bytes);
}

static void put_text_height_mesh(file_writer *w) {
    put_text(w, "  - m_Vertices:\n");
    for (size_t i = 0; i < COUNT_OF(height_vertices); i++)
        put_text(w, "    - {x: %g, y: %g, z: %g}\n", height_vertices[i][0], height_vertices[i][1],
                 height_vertices[i][2]);
    file_writer indices = {0};
    PUT_WORDS(&indices, 0, 1, 2, 3, 4, 5, 6, 7, 8);
    put_text(w, "    m_Indices: ");
    put_hex(w, indices);
}

static void put_text_mesh(file_writer *w, const unity_sketch *m) {
    put_text(w, "--- !u!238 &%lld\nNavMeshData:\n  m_Name: %s\n  m_NavMeshTiles:%s\n",
             (long long)m->id, m->name, m->tile_count ? "" : " []");
    for (uint32_t i = 0; i < m->tile_count; i++) {
        put_text(w, "  - m_MeshData: ");
        put_hex(w, tile_blob(m->tiles[i]));
    }
    put_text(w, "  m_NavMeshBuildSettings:\n    agentClimb: 0.5\n    cellSize: 1.25e-1\n");
    if (m->agent_radius > 0)
        put_text(w, "    agentRadius: %g\n    agentHeight: 2\n", m->agent_radius);
    put_text(w, "  m_Heightmaps: []\n  m_HeightMeshes:%s\n", m->has_height_mesh ? "" : " []");
    if (m->has_height_mesh)
        put_text_height_mesh(w);
    put_text(w, "  m_OffMeshLinks:%s\n",
             m->has_link
                 ? "\n  - m_Start: {x: 1, y: 0, z: 1}\n    m_End: {x: 12, y: 0,\n      z: 1}"
                   "\n    m_Radius: 0.4\n    m_LinkType: 2\n    m_Area: 2\n"
                   "    m_LinkDirection: 1"
                 : " []");
    put_text(w,
             "  m_SourceBounds:\n    m_Center: {x: 0, y: 0, z: 0}\n"
             "  m_Rotation: {x: 0, y: 1, z: 0, w: 0}\n  m_Position: {x: 1, y: 2, z: 3}\n"
             "  m_AgentTypeID: %d\n",
             m->agent_radius > 0 ? m->agent_type : -7);
}

file_writer unity_text_file(const unity_sketch *meshes, uint32_t count, uint32_t link_components) {
    file_writer w = {0};
    put_text(&w, "%%YAML 1.1\n%%TAG !u! tag:unity3d.com,2011:\n"
                 "--- !u!238 &5 stripped\nNavMeshData:\n  m_PrefabInstance: {fileID: 1}\n"
                 "--- !u!114 &6\nMonoBehaviour:\n  m_AgentTypeID: 99\n  note: 'not: [yaml\n");
    for (uint32_t i = 0; i < link_components; i++)
        put_text(&w,
                 "--- !u!114 &%u\nMonoBehaviour:\n  m_Script: {fileID: 11500000, guid: "
                 "6eeb5dc026fdf4b488bc7ae0138ab719, type: 3}\n",
                 100 + i);
    for (uint32_t i = 0; i < count; i++)
        put_text_mesh(&w, &meshes[i]);
    return w;
}
