// What one navmesh file says, whatever its format. Metres, in the file's own space.
// A mesh owns its arrays; once read it is constant, and any thread may use it.
//
// Readers guarantee that every index is valid, every point is in range (point3_in_range), and every
// polygon has 3 to MESH_CORNER_LIMIT corners. Polygons may wind either way or have no area.
#pragma once

#include "base/array.h"
#include "base/geometry.h"
#include "base/problem.h"

#define MESH_CORNER_LIMIT 256
#define MESH_AREA_COUNT 64
#define MESH_COST_LIMIT 1000000.0f

typedef struct mesh_polygon {
    uint32_t first_corner, corner_count; // In `corners`. Edge i runs from corner i to the next.
    // In `polygon_triangles`. The first that covers a point gives its height, else the nearest.
    // With none, heights come from the polygon's own corners.
    uint32_t first_triangle, triangle_count;
    uint64_t areas; // Bit n: area n.
    bool disabled;  // Counted, but never walked on.
    float cost;     // Per metre, 1 to MESH_COST_LIMIT, where a profile gives none. 0: its area's.
} mesh_polygon;

typedef struct mesh_triangle {
    uint32_t vertices[3];
} mesh_triangle;

// Two edges that can be crossed both ways, where they overlap. Listed once per pair. They need not
// share vertices: they may overlap in part, or have a gap between them.
typedef struct mesh_join {
    uint32_t polygons[2], edges[2];
} mesh_join;

typedef struct mesh_link {
    point3 start, end;
    double reach_sideways, reach_vertically; // How far from each end its ground may be.
    uint64_t areas;                          // None: its file switches it off.
    bool reach_is_round;                     // And no farther than `reach_sideways` in 3D.
    bool bidirectional;
    float cost; // As a polygon's.
} mesh_link;

typedef struct mesh {
    const char *format; // Static: "detour", "unity", "godot", "gltf" or "obj".
    ARRAY(point3) vertices;
    index_array corners; // Into `vertices`.
    ARRAY(mesh_polygon) polygons;
    ARRAY(mesh_triangle) triangles; // Height detail, as the file stores it.
    index_array polygon_triangles;  // Into `triangles`.
    ARRAY(mesh_join) joins;
    ARRAY(mesh_link) links;
    point3 position; // The placement stored in the file, not yet applied.
    quaternion rotation;
    bool is_in_pixels; // The file is, and has been scaled.
    bool has_agent_type;
    int32_t agent_type;
    ARRAY(char *) notes; // What was seen and not imported, a line each, for the user.
    ARRAY(char *) files; // The others that were read for it, and that it needs to be read again.
    // Of a kind that release 0.1 could not read, so a map version is free to cover all of it.
    bool is_hashed_whole;
} mesh;

// Tells the format by content. `object` picks one of several meshes, or is NULL.
// On failure `why` names the file and `out` holds nothing.
bool mesh_read_file(const char *path, const char *object, mesh *out, problem *why);
// The same for bytes already read, followed by a NUL. `path` locates the files that they refer to.
bool mesh_read_bytes(const char *path, const uint8_t *data, size_t size, const char *object,
                     mesh *out, problem *why);
void mesh_free(mesh *owned);
// Twice a polygon's area as seen along each axis, signed by its winding.
point3 mesh_polygon_normal(const mesh *content, const mesh_polygon *polygon);
