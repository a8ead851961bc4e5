// The objects and components that bear on navigation, with only the properties that do.
// Plain values; any thread.
#pragma once

#include "formats/unity/document.h"

#define UNITY_NO_NODE UINT32_MAX

typedef enum unity_kind {
    NODE_OTHER,
    NODE_OBJECT,
    NODE_TRANSFORM,
    // Navigation's own components follow.
    NODE_SURFACE,
    NODE_SURFACE_2D,
    NODE_SCENE_BAKE,
    NODE_LINK,
    NODE_OFF_MESH_LINK,
    NODE_OBSTACLE,
    NODE_UNKNOWN_SCRIPT, // It has the fields of a surface or a link.
} unity_kind;

// Places in `numbers`. Kinds share them. A point takes three, and a rotation four.
enum {
    IS_ENABLED,

    LOCAL_POSITION = 1,
    LOCAL_ROTATION = 4,
    LOCAL_SCALE = 8,

    LINK_START = 1,
    LINK_END = 4,
    LINK_WIDTH = 7,
    LINK_COST,
    LINK_OVERRIDES_COST,
    LINK_IS_TWO_WAY,
    LINK_AREA,
    LINK_AGENT_TYPE,
    LINK_IS_ACTIVATED,
    LINK_VERSION,
    NODE_NUMBER_COUNT,

    OBSTACLE_CENTRE = 1,
    OBSTACLE_EXTENTS = 4,
    OBSTACLE_IS_BOX = 7,
    OBSTACLE_CARVES,
};

// Places in `related`.
enum {
    TO_OWNER,
    TO_FATHER,
    TO_START = 1,
    TO_END,
    RELATION_COUNT
};

typedef struct unity_file unity_file;

typedef struct unity_node {
    unity_kind kind;
    bool is_removed;
    bool is_orphan;   // Its file lacks its father.
    bool is_guessed;  // It stands in for an object inside a model or a missing prefab.
    const char *name; // An object's. Borrowed.
    uint32_t related[RELATION_COUNT];        // Other nodes, or UNITY_NO_NODE.
    const struct unity_data_reference *data; // A surface's, or NULL. Borrowed.
    double numbers[NODE_NUMBER_COUNT];
} unity_node;

typedef ARRAY(unity_node) unity_node_array;

typedef struct unity_data_reference {
    unity_reference target;
    unity_file *holder;
} unity_data_reference;

// What one property of a node sets.
typedef struct unity_property {
    const char *path;
    enum {
        SETS_NUMBER,
        SETS_RELATION,
        SETS_NAME,
        SETS_DATA
    } sets;
    uint32_t place;
    uint32_t axis_count; // Unless 0, it is a vector, and its axes are set one by one.
} unity_property;

unity_kind unity_kind_of(const unity_document *document, const unity_object *object,
                         const unity_field *fields);
// With the engine's defaults, and related to nothing.
unity_node unity_node_new(unity_kind kind);
// They end with one that has no path.
const unity_property *unity_properties_of(unity_kind kind);
// For an override's path, such as "m_EndPoint.z". False if navigation does not depend on it.
bool unity_find_property(unity_kind kind, const char *path, unity_property *out);

static inline point3 unity_node_point(const unity_node *node, int first) {
    return (point3){node->numbers[first], node->numbers[first + 1], node->numbers[first + 2]};
}
