// What the readers share. Each one fills an empty mesh and, on failure, leaves it for mesh.c to
// free and leaves the file's name for mesh.c to add. Any thread.
#pragma once

#include "base/file.h"
#include "formats/mesh.h"

#define MESH_FILE_LIMIT ((size_t)512 << 20)
#define MESH_POLYGON_LIMIT 4000000u
// Each of vertices, corners, triangles, joins and links.
#define MESH_ITEM_LIMIT 32000000u
#define MESH_NOTE_LIMIT 100u

// Borrowed. A NUL follows the data, and a UTF-8 byte order mark is already skipped.
typedef struct mesh_source {
    const char *path;
    const uint8_t *data;
    size_t size;
    const char *object;
    double pixels_per_metre;         // For a file that is in pixels. 0: its manifest gives none.
    bool has_listed_links;           // Its manifest lists links, or doors that stand for obstacles.
    struct unity_index *unity_index; // Unless NULL, shared by a manifest's parts.
} mesh_source;

// The remedy for a file that breaks its own format.
#define DAMAGED "; the file is damaged or cut short, so save or copy it again"

mesh_source mesh_source_of(const char *path, const uint8_t *data, size_t size, const char *object);
// As mesh_read_bytes.
bool mesh_read_source(const mesh_source *source, mesh *out, problem *why);
bool mesh_source_starts_with(const mesh_source *source, const char *start);
// False for a Git LFS pointer.
bool mesh_source_is_pulled(const mesh_source *source, problem *why);
// False for that too, and for any other file that can hold no navmesh as it stands.
bool mesh_source_check(const mesh_source *source, problem *why);

bool mesh_check_point(point3 p, problem *why);
bool mesh_add_vertex(mesh *out, point3 p, problem *why);
// The polygon's corners are the last `corner_count` pushed onto `corners`.
bool mesh_add_polygon(mesh *out, uint32_t corner_count, uint64_t areas, problem *why);
// Adds a height triangle to the last polygon.
bool mesh_add_detail(mesh *out, mesh_triangle triangle, problem *why);
bool mesh_add_link(mesh *out, mesh_link link, problem *why);
__attribute__((format(printf, 2, 3))) void mesh_note(mesh *out, const char *format, ...);
// A copy that lasts as long as the mesh: printable UTF-8, and only the end of a long text.
const char *mesh_keep_name(mesh *out, const char *text);
// Lists a file besides the source that the mesh depends on. It may be listed twice.
void mesh_needs_file(mesh *out, const char *path);

// Corners count on past the last, so corner `edge + 1` is always an edge's end.
static inline point3 mesh_corner(const mesh *m, uint32_t polygon, uint32_t corner) {
    const mesh_polygon *p = &m->polygons.items[polygon];
    return m->vertices.items[m->corners.items[p->first_corner + corner % p->corner_count]];
}
