// What a surface is built from: placed parts, links and doors. Metres. The caller owns it all, and
// a surface points to nothing in it but links' names. Any thread.
#pragma once

#include "formats/mesh.h"

#define NAV_NONE UINT32_MAX
#define NAV_PART_LIMIT 4096
#define NAV_DOOR_LIMIT 1024
#define NAV_LINK_LIMIT 262144
#define NAV_POLYGON_LIMIT 4000000

typedef mesh_agent_type nav_agent_type;

typedef struct nav_part_plan {
    const char *name; // For messages.
    const mesh *mesh;
    transform placement; // Applied as it is; the mesh's stored placement is not.
    uint64_t areas;      // Unless 0, replaces the areas of all its polygons.
    float cost;          // Unless 0, replaces their costs.
    // For what has none of its own in the mesh. What has another is disabled.
    nav_agent_type agent_type;
    bool removed;
    bool glides; // Nothing is welded to it, and only its own links' ends stand on it.
} nav_part_plan;

static inline nav_agent_type nav_agent_type_in(const nav_part_plan *part, nav_agent_type own) {
    return own.is_set ? own : part->agent_type;
}

typedef struct nav_link_plan {
    mesh_link shape;
    // Whose frame the start and the end are in, or NAV_NONE. An end stands on that part if it can.
    uint32_t parts[2];
    double width;
    double cost; // Negative: its area's.
    nav_agent_type agent_type;
} nav_link_plan;

typedef enum nav_door_kind {
    NAV_DOOR_PART,
    NAV_DOOR_LINK,
    NAV_DOOR_AREA,
    NAV_DOOR_BOX, // The polygons whose centres lie in it.
} nav_door_kind;

typedef struct nav_door_plan {
    nav_door_kind kind;
    uint32_t index; // Of the part, link or area.
    point3 min, max;
} nav_door_plan;

typedef struct nav_layout {
    const nav_part_plan *parts;
    const nav_link_plan *links; // The meshes' own links are not listed here.
    const nav_door_plan *doors;
    uint32_t part_count, link_count, door_count;
    double weld; // Open edges of different parts join within this margin. 0: never.
} nav_layout;
