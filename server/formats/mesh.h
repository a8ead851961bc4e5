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

#define MESH_NAME_LIMIT 255 // Bytes of UTF-8.
#define MESH_OUTLINE_LIMIT 32

typedef struct mesh_agent_type {
    bool is_set; // Unset matches every type.
    int32_t id;
} mesh_agent_type;

static inline bool agent_types_match(mesh_agent_type a, mesh_agent_type b) {
    return !a.is_set || !b.is_set || a.id == b.id;
}

typedef struct mesh_polygon {
    uint32_t first_corner, corner_count; // In `corners`. Edge i runs from corner i to the next.
    // In `polygon_triangles`. The first that covers a point gives its height, else the nearest.
    // With none, heights come from the polygon's own corners.
    uint32_t first_triangle, triangle_count;
    uint64_t areas; // Bit n: area n.
    bool disabled;  // Counted, but never walked on.
    float cost;     // Per metre, 1 to MESH_COST_LIMIT, where a profile gives none. 0: 1.
    mesh_agent_type agent_type; // Set only in a mesh that has ground for several.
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
    float cost;       // As a polygon's.
    float fixed_cost; // Unless 0, what it costs every profile.
    double width;
    mesh_agent_type agent_type; // Unset: the mesh's.
    const char *name;           // In the mesh's `names`, or NULL.
} mesh_link;

// One of the bakes that a scene places.
typedef struct mesh_surface {
    const char *name;
    uint32_t polygon_count;
    mesh_agent_type agent_type;
    double agent_radius;
    double area; // In its own plane.
    point3 min, max;
} mesh_surface;

// How an obstacle is grown for the ground of one agent type.
typedef struct mesh_clearance {
    mesh_agent_type agent_type;
    double sideways, downward;
} mesh_clearance;

// Upright. It has a `radius`, or a `width` and a `length`, or a convex outline.
typedef struct mesh_obstacle {
    const char *name;
    point3 centre, direction; // Its length lies along `direction`, which is level.
    double half_height, radius, width, length;
    uint32_t point_count;
    point3 points[MESH_OUTLINE_LIMIT]; // From the centre, with `direction` as +Z.
    ARRAY(mesh_clearance) clearances;
} mesh_obstacle;

// What the editor calls an area or an agent type.
typedef struct mesh_label {
    const char *name;
    int32_t id;
    float cost; // An area's.
} mesh_label;

typedef ARRAY(mesh_label) mesh_label_array;

typedef struct mesh {
    const char *format; // Static: "detour", "unity", "godot", "gltf" or "obj".
    ARRAY(point3) vertices;
    index_array corners; // Into `vertices`.
    ARRAY(mesh_polygon) polygons;
    ARRAY(mesh_triangle) triangles; // Height detail, as the file stores it.
    index_array polygon_triangles;  // Into `triangles`.
    ARRAY(mesh_join) joins;
    ARRAY(mesh_link) links;
    ARRAY(mesh_surface) surfaces;
    ARRAY(mesh_obstacle) obstacles;
    mesh_label_array area_labels, agent_type_labels;
    ARRAY(char *) names; // Owns those of all the above.
    point3 position;     // The placement stored in the file, not yet applied.
    quaternion rotation;
    bool is_in_pixels; // The file is, and has been scaled.
    bool has_agent_type;
    int32_t agent_type;
    ARRAY(char *) notes; // What was seen and not imported, a line each, for the user.
    ARRAY(char *) files; // The others that were read for it, and that it needs to be read again.
    // Of a kind that release 0.1 could not read, so a map version is free to cover all of it.
    bool is_hashed_whole;
    // Unless NULL, what that release read of the file. It stands for this one in a map version.
    struct mesh *first_reading;
    char *root; // Unless NULL, the folder within which its files must keep their places.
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
// What its project says that the lowest of those areas costs, or 0.
float mesh_area_cost(const mesh *content, uint64_t areas);
