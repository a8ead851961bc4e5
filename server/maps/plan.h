// What a map's files say: its meshes, and where its parts, links and doors stand. Metres.
// A plan owns all that it points to. Once loaded it is constant, and any thread may use it.
#pragma once

#include "nav/shape.h"

#define MANIFEST_NAME_LIMIT 64 // Bytes in the name of a part, link or door.
#define MAP_FILE_LIMIT (1u << 30)
#define MAP_DIGEST_SIZE 32
#define MAP_SIGHT_SHAPE_LIMIT 4096
#define MAP_OBSTACLE_LIMIT 8192
#define MAP_FIRST_OBSTACLE_ID 0x80000000u

typedef struct map_placement {
    point3 position;     // Metres.
    quaternion rotation; // Of unit length.
    bool removed;
} map_placement;

// One mesh of one file, however many parts place it.
typedef struct map_mesh {
    char *path; // With no symbolic links.
    const char *object;
    double pixels_per_metre;
    mesh content;
} map_mesh;

typedef struct map_part {
    char *name;
    char *file, *object;     // As the manifest writes them; `object` may be NULL.
    double pixels_per_metre; // 0 unless the manifest gives it.
    uint32_t mesh;           // In the plan's `meshes`.
    bool is_placed;          // By the manifest, rather than by its file.
    bool is_typed;           // Likewise for its agent type.
    map_placement placement;
    bool mirror_x;
    uint64_t areas; // Unless 0, replaces its polygons' own.
    float cost;     // Of those areas, if its project gives one; or 0.
    nav_agent_type agent_type;
} map_part;

// One that every room starts with.
typedef struct planned_obstacle {
    const mesh_obstacle *source;
    uint32_t part;
    nav_shape shape; // Millimetres, in the world.
} planned_obstacle;

typedef struct map_door {
    char *name;
    bool closed;
} map_door;

// In millimetres. One that does not block lets sight cross the holes under it.
typedef struct map_sight_shape {
    nav_shape shape;
    bool blocks;
} map_sight_shape;

typedef struct map_plan {
    char *path; // Absolute; NULL for a plan that no file gave.
    bool is_manifest;
    ARRAY(map_mesh) meshes;
    ARRAY(map_part) parts;
    ARRAY(nav_link_plan) links;
    ARRAY(char *) link_names;
    ARRAY(nav_door_plan) door_shapes;
    ARRAY(map_door) doors;
    ARRAY(map_sight_shape) sight;
    ARRAY(planned_obstacle) obstacles; // Their ids count from MAP_FIRST_OBSTACLE_ID.
    double weld;
} map_plan;

// Reads a navmesh file, or a manifest and the files that it names. On failure `why` names the file
// and `out` holds nothing.
bool map_plan_read(const char *path, map_plan *out, problem *why);
// Reads the meshes of a parsed manifest that lies at `path`.
bool map_plan_read_meshes(map_plan *plan, const char *path, problem *why);
// Takes what the manifest left unsaid from the part's file.
void map_part_take_defaults(map_part *part, const mesh *content);
void map_plan_free(map_plan *plan);

// NAV_NONE if there is none of that name.
uint32_t map_plan_find_part(const map_plan *plan, const char *name);
uint32_t map_plan_find_door(const map_plan *plan, const char *name);

// Whatever stands under one of their ids is that obstacle, even once it has been moved. Else NULL.
static inline const mesh_obstacle *map_plan_obstacle(const map_plan *plan, uint32_t id) {
    uint32_t place = id - MAP_FIRST_OBSTACLE_ID;
    return place < plan->obstacles.count ? plan->obstacles.items[place].source : NULL;
}

// The area or agent type that the editor calls so, or NULL.
const mesh_label *map_plan_find_area(const map_plan *plan, const char *name);
const mesh_label *map_plan_find_agent_type(const map_plan *plan, const char *name);
// What the editor calls that agent type, or NULL.
const char *map_plan_agent_type_name(const map_plan *plan, int32_t id);

static inline bool map_same_pose(map_placement a, map_placement b) {
    return a.position.x == b.position.x && a.position.y == b.position.y &&
           a.position.z == b.position.z && a.rotation.x == b.rotation.x &&
           a.rotation.y == b.rotation.y && a.rotation.z == b.rotation.z &&
           a.rotation.w == b.rotation.w;
}

static inline const mesh *map_plan_mesh(const map_plan *plan, uint32_t part) {
    return &plan->meshes.items[plan->parts.items[part].mesh].content;
}

// Whether, turned so, the mesh shows too little of itself from above to be walked on.
bool mesh_stands_on_edge(const mesh *content, quaternion rotation, bool mirror_x);
