#include "formats/reader.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define TOO_MANY "more than %u %s; split the level into several maps, or bake it coarser"

mesh_source mesh_source_of(const char *path, const uint8_t *data, size_t size, const char *object) {
    mesh_source source = {.path = path, .data = data, .size = size, .object = object};
    if (mesh_source_starts_with(&source, "\xef\xbb\xbf")) {
        source.data += 3;
        source.size -= 3;
    }
    return source;
}

bool mesh_source_starts_with(const mesh_source *source, const char *start) {
    size_t length = strlen(start);
    return source->size >= length && memcmp(source->data, start, length) == 0;
}

bool mesh_source_check(const mesh_source *source, problem *why) {
    static const struct {
        const char *start, *refusal;
    } known[] = {
        {"version https://git-lfs",
         "a Git LFS pointer, not the file itself; run `git lfs pull` where it was checked out"},
        {"UnityFS", "a Unity asset bundle; use the .asset or .prefab that the editor saved"},
        {"GDPC", "a Godot pack; use the .tscn, .tres or .res that the editor saved"},
        {"\xff\xfe", "UTF-16 text; save it as UTF-8"},
        {"\xfe\xff", "UTF-16 text; save it as UTF-8"},
        {"\x1f\x8b", "a gzip archive; unpack it first"},
        {"PK\x03\x04", "a zip archive; unpack it first"},
        {"glTF", "a glTF model, not a navmesh; make one from it with `navgate bake`"},
        {"Kaydara FBX", "an FBX model, not a navmesh; make one from it with `navgate bake`"},
    };
    if (source->size == 0)
        return FAIL(why, "the file is empty; save or copy it again");
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (mesh_source_starts_with(source, known[i].start))
            return FAIL(why, "%s", known[i].refusal);
    return true;
}

bool mesh_check_point(point3 p, problem *why) {
    return point3_in_range(p) ||
           FAIL(why,
                "the point (%g, %g, %g) is not within %d km of the origin; check that the file is "
                "undamaged and in metres",
                p.x, p.y, p.z, COORDINATE_LIMIT_MM / 1000000);
}

bool mesh_add_vertex(mesh *out, point3 p, problem *why) {
    if (out->vertices.count >= MESH_ITEM_LIMIT)
        return FAIL(why, TOO_MANY, MESH_ITEM_LIMIT, "vertices");
    if (!mesh_check_point(p, why))
        return false;
    array_push(&out->vertices, p);
    return true;
}

bool mesh_add_polygon(mesh *out, uint32_t corner_count, uint64_t areas, problem *why) {
    if (out->polygons.count >= MESH_POLYGON_LIMIT)
        return FAIL(why, TOO_MANY, MESH_POLYGON_LIMIT, "polygons");
    if (out->corners.count > MESH_ITEM_LIMIT)
        return FAIL(why, TOO_MANY, MESH_ITEM_LIMIT, "corners");
    if (corner_count < 3)
        return FAIL(why, "a polygon has %u corners and needs 3" DAMAGED, corner_count);
    if (corner_count > MESH_CORNER_LIMIT)
        return FAIL(why, "a polygon has more than %d corners; triangulate it", MESH_CORNER_LIMIT);
    array_push(&out->polygons, (mesh_polygon){.first_corner = out->corners.count - corner_count,
                                              .corner_count = corner_count,
                                              .first_triangle = out->polygon_triangles.count,
                                              .areas = areas});
    return true;
}

bool mesh_add_detail(mesh *out, mesh_triangle triangle, problem *why) {
    if (out->triangles.count >= MESH_ITEM_LIMIT)
        return FAIL(why, TOO_MANY, MESH_ITEM_LIMIT, "height triangles");
    array_push(&out->polygon_triangles, out->triangles.count);
    array_push(&out->triangles, triangle);
    array_last(&out->polygons)->triangle_count++;
    return true;
}

bool mesh_add_link(mesh *out, mesh_link link, problem *why) {
    if (out->links.count >= MESH_POLYGON_LIMIT)
        return FAIL(why, TOO_MANY, MESH_POLYGON_LIMIT, "links");
    if (!mesh_check_point(link.start, why) || !mesh_check_point(link.end, why))
        return FAIL_WITHIN(why, "a link");
    point3 reach = {link.reach_sideways, link.reach_vertically, 0};
    if (!point3_in_range(reach) || reach.x < 0 || reach.y < 0)
        return FAIL(why, "a link has a radius of %g and a climb of %g" DAMAGED, reach.x, reach.y);
    array_push(&out->links, link);
    return true;
}

void mesh_needs_file(mesh *out, const char *path) {
    array_push(&out->files, memory_format("%s", path));
}

void mesh_note(mesh *out, const char *format, ...) {
    if (out->notes.count == MESH_NOTE_LIMIT)
        array_push(&out->notes, memory_format("further notes are left out"));
    if (out->notes.count > MESH_NOTE_LIMIT)
        return;
    problem raw, line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw.text, sizeof raw.text, format, arguments);
    va_end(arguments);
    problem_set(&line, "%s", raw.text); // Replaces control characters.
    array_push(&out->notes, memory_format("%s", line.text));
}
