#include "support/meshes/guarantees.h"

#include <stdio.h>
#include <string.h>

static bool all_below(const uint32_t *indices, uint32_t count, uint32_t limit) {
    for (uint32_t i = 0; i < count; i++)
        if (indices[i] >= limit)
            return false;
    return true;
}

static bool polygon_is_valid(const mesh *m, const mesh_polygon *p) {
    return p->corner_count >= 3 && p->corner_count <= MESH_CORNER_LIMIT &&
           (uint64_t)p->first_corner + p->corner_count <= m->corners.count &&
           (uint64_t)p->first_triangle + p->triangle_count <= m->polygon_triangles.count;
}

static bool join_is_valid(const mesh *m, const mesh_join *j) {
    return all_below(j->polygons, 2, m->polygons.count) && j->polygons[0] != j->polygons[1] &&
           j->edges[0] < m->polygons.items[j->polygons[0]].corner_count &&
           j->edges[1] < m->polygons.items[j->polygons[1]].corner_count;
}

static bool link_is_valid(const mesh_link *link) {
    return point3_in_range(link->start) && point3_in_range(link->end) &&
           isfinite(link->reach_sideways + link->reach_vertically) && link->reach_sideways >= 0 &&
           link->reach_vertically >= 0 && link->width >= 0 && link->width <= 1000;
}

const char *mesh_broken_promise(const mesh *m) {
    quaternion rotation = m->rotation;
    if (!m->format || !m->polygons.count || !point3_in_range(m->position) ||
        !quaternion_normalize(&rotation))
        return "a mesh has a format, polygons and a placement";
    if (!all_below(m->corners.items, m->corners.count, m->vertices.count) ||
        !all_below(m->polygon_triangles.items, m->polygon_triangles.count, m->triangles.count))
        return "indices are valid";
    for (uint32_t i = 0; i < m->vertices.count; i++)
        if (!point3_in_range(m->vertices.items[i]))
            return "vertices are in range";
    for (uint32_t i = 0; i < m->polygons.count; i++)
        if (!polygon_is_valid(m, &m->polygons.items[i]))
            return "polygons are valid";
    for (uint32_t i = 0; i < m->triangles.count; i++)
        if (!all_below(m->triangles.items[i].vertices, 3, m->vertices.count))
            return "triangles are valid";
    for (uint32_t i = 0; i < m->joins.count; i++)
        if (!join_is_valid(m, &m->joins.items[i]))
            return "joins are valid";
    for (uint32_t i = 0; i < m->links.count; i++)
        if (!link_is_valid(&m->links.items[i]))
            return "links are valid";
    return NULL;
}

static const char *broken_refusal(const char *path, const mesh *m, const problem *why) {
    if (strncmp(why->text, path, strlen(path)) != 0)
        return "a refusal names the file";
    return m->vertices.items || m->polygons.items || m->notes.items ? "a refusal leaves nothing"
                                                                    : NULL;
}

bool mesh_try_bytes(const char *path, const uint8_t *data, size_t size,
                    bool (*recognizes)(const mesh_source *source)) {
    // A block of the exact size, so that a sanitizer sees any read past the NUL.
    uint8_t *copy = memcpy(NEW(uint8_t, size + 1), data, size);
    mesh_source source = mesh_source_of(path, copy, size, NULL);
    if (recognizes && !recognizes(&source)) {
        free(copy);
        return false;
    }
    mesh m;
    problem why = {0};
    bool loaded = mesh_read_bytes(path, copy, size, NULL, &m, &why);
    free(copy);
    const char *broken = loaded ? mesh_broken_promise(&m) : broken_refusal(path, &m, &why);
    if (broken) {
        fprintf(stderr, "%s breaks the promise that %s. %s\n", path, broken, why.text);
        abort();
    }
    mesh_free(&m);
    return loaded;
}
