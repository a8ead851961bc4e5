#include "formats/mesh.h"

#include "formats/detour.h"
#include "formats/gltf/gltf.h"
#include "formats/godot/godot.h"
#include "formats/obj.h"
#include "formats/unity/unity.h"

typedef struct format {
    const char *name;
    bool (*recognizes)(const mesh_source *source);
    bool (*read)(const mesh_source *source, mesh *out, problem *why);
    bool has_objects;
} format;

// OBJ has no signature, so it comes last.
static const format formats[] = {
    {"detour", detour_recognizes, detour_read, false},
    {"godot", godot_recognizes, godot_read, true},
    {"gltf", gltf_recognizes, gltf_read, true},
    {"unity", unity_recognizes, unity_read, true},
    {"obj", obj_recognizes, obj_read, false},
};

static bool read_source(const mesh_source *source, mesh *out, problem *why) {
    if (!mesh_source_check(source, why))
        return false;
    for (const format *f = formats; f < formats + COUNT_OF(formats); f++) {
        if (!f->recognizes(source))
            continue;
        if (source->object && !f->has_objects)
            return FAIL(why, "a file in the %s format holds one mesh; leave out \"object\"",
                        f->name);
        out->format = f->name;
        if (!f->read(source, out, why))
            return false;
        if (source->pixels_per_metre > 0 && !out->is_in_pixels)
            return FAIL(why, "it is not a Godot 2D map; leave out \"pixels_per_metre\"");
        return out->polygons.count ||
               FAIL(why, "it holds no polygons; bake the navmesh and save it again");
    }
    return FAIL(why, "not a known navmesh format; give a Unity or Godot scene or navmesh, a Detour "
                     "tile set, a glTF file or an OBJ");
}

bool mesh_read_source(const mesh_source *source, mesh *out, problem *why) {
    *out = (mesh){.rotation = {.w = 1}};
    if (source->size > MESH_FILE_LIMIT)
        return FAIL(why, "%s: %zu bytes is over the limit of %zu; split the level into parts",
                    source->path, source->size, MESH_FILE_LIMIT);
    if (read_source(source, out, why))
        return true;
    mesh_free(out);
    return FAIL_WITHIN(why, "%s", source->path);
}

bool mesh_read_bytes(const char *path, const uint8_t *data, size_t size, const char *object,
                     mesh *out, problem *why) {
    mesh_source source = mesh_source_of(path, data, size, object);
    return mesh_read_source(&source, out, why);
}

bool mesh_read_file(const char *path, const char *object, mesh *out, problem *why) {
    *out = (mesh){0};
    file_bytes file;
    if (!file_read(path, MESH_FILE_LIMIT, &file, why))
        return false;
    bool ok = mesh_read_bytes(path, file.data, file.size, object, out, why);
    free(file.data);
    return ok;
}

float mesh_area_cost(const mesh *content, uint64_t areas) {
    for (uint32_t i = 0; i < content->area_labels.count; i++)
        if (areas >> content->area_labels.items[i].id & 1)
            return content->area_labels.items[i].cost;
    return 0;
}

// NOLINTNEXTLINE(misc-no-recursion): a first reading has none of its own.
void mesh_free(mesh *owned) {
    for (uint32_t i = 0; i < owned->notes.count; i++)
        free(owned->notes.items[i]);
    array_free(&owned->notes);
    for (uint32_t i = 0; i < owned->files.count; i++)
        free(owned->files.items[i]);
    array_free(&owned->files);
    for (uint32_t i = 0; i < owned->names.count; i++)
        free(owned->names.items[i]);
    array_free(&owned->names);
    for (uint32_t i = 0; i < owned->obstacles.count; i++)
        array_free(&owned->obstacles.items[i].clearances);
    array_free(&owned->obstacles);
    array_free(&owned->surfaces);
    array_free(&owned->area_labels);
    array_free(&owned->agent_type_labels);
    if (owned->first_reading)
        mesh_free(owned->first_reading);
    free(owned->first_reading);
    free(owned->root);
    array_free(&owned->vertices);
    array_free(&owned->corners);
    array_free(&owned->polygons);
    array_free(&owned->triangles);
    array_free(&owned->polygon_triangles);
    array_free(&owned->joins);
    array_free(&owned->links);
    *owned = (mesh){0};
}

point3 mesh_polygon_normal(const mesh *content, const mesh_polygon *polygon) {
    const uint32_t *corners = &content->corners.items[polygon->first_corner];
    point3 normal = {0}, a = content->vertices.items[corners[polygon->corner_count - 1]];
    for (uint32_t i = 0; i < polygon->corner_count; i++) {
        point3 b = content->vertices.items[corners[i]];
        normal.x += (a.y - b.y) * (a.z + b.z);
        normal.y += (a.z - b.z) * (a.x + b.x);
        normal.z += (a.x - b.x) * (a.y + b.y);
        a = b;
    }
    return normal;
}
