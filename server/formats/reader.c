#include "formats/reader.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"
#include "formats/foreign.h"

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

bool mesh_source_is_pulled(const mesh_source *source, problem *why) {
    return !mesh_source_starts_with(source, "version https://git-lfs") ||
           FAIL(why, "a Git LFS pointer, not the file itself; run `git lfs pull` where it was "
                     "checked out");
}

bool mesh_source_check(const mesh_source *source, problem *why) {
    if (source->size == 0)
        return FAIL(why, "the file is empty; save or copy it again");
    const char *refusal = foreign_file_refusal(source);
    return refusal ? FAIL(why, "%s", refusal) : mesh_source_is_pulled(source, why);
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

const char *mesh_keep_name(mesh *out, const char *text) {
    size_t size = strlen(text);
    if (size > MESH_NAME_LIMIT) {
        text += size - MESH_NAME_LIMIT;
        size = MESH_NAME_LIMIT;
    }
    char *name = memory_format("%s", text);
    for (size_t at = 0, step; at < size; at += LARGER(step, 1)) {
        step = utf8_character_size((const uint8_t *)name + at, size - at);
        if (!step || (uint8_t)name[at] < ' ' || name[at] == '\x7f')
            name[at] = '?';
    }
    array_push(&out->names, name);
    return name;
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
