// One scene, prefab or asset: what it says, and its hierarchy once its prefab instances have been
// expanded. It owns its arrays and texts. One thread at a time.
#pragma once

#include "base/id_map.h"
#include "formats/unity/nodes.h"

#define UNITY_NODE_LIMIT 2000000u
#define UNITY_TOO_MANY_NODES                                                                       \
    "it has more than %u objects with its prefabs; keep the navigation in a scene of its own"

// An object as its file has it.
typedef struct unity_record {
    int64_t id;
    int64_t related_ids[RELATION_COUNT];
    int64_t instance_id, source_id; // Unless 0, it stands for that object of that prefab instance.
    bool is_stripped;
    unity_node node;
} unity_record;

typedef struct unity_override {
    int64_t target;
    const char *path, *value; // No path: it removes its target.
    const unity_data_reference *reference;
} unity_override;

typedef struct unity_instance {
    int64_t id, parent_id;
    unity_guid prefab;
    ARRAY(unity_override) overrides;
} unity_instance;

typedef struct unity_hierarchy {
    unity_node_array nodes;
    id_map places; // By id: one more than its place in `nodes`.
    bool has_navigation;
} unity_hierarchy;

struct unity_file {
    const char *path; // Borrowed.
    unity_document document;
    ARRAY(unity_record) records;
    ARRAY(unity_instance) instances;
    ARRAY(void *) blocks; // What its records and instances point to.
    bool is_open;         // It is being expanded, so to meet it again is a cycle.
    bool is_expanded;
    unity_hierarchy hierarchy;
};

// Its document is ready to be read into.
unity_file *unity_file_new(const char *path);
void unity_file_free(unity_file *file);

void unity_hierarchy_name(unity_hierarchy *hierarchy, int64_t id, uint32_t node);
// UNITY_NO_NODE if there is none.
uint32_t unity_hierarchy_find(const unity_hierarchy *hierarchy, int64_t id);
void unity_hierarchy_free(unity_hierarchy *hierarchy);
