// Where each object of an expanded hierarchy stands in the world, and whether it is active.
// Metres. One thread at a time.
#pragma once

#include "formats/unity/file.h"

typedef struct unity_pose {
    transform whole; // With its scale.
    quaternion rotation;
    uint32_t place;  // Its transform's node.
    bool is_present; // Neither it nor an ancestor is removed.
    bool is_active, is_guessed, is_orphan;
} unity_pose;

typedef struct unity_poses {
    const unity_node_array *nodes; // Borrowed.
    uint32_t *transforms;          // Per object's node, or UNITY_NO_NODE.
} unity_poses;

// False if objects are their own ancestors, or nested too deep. Free it even then.
bool unity_poses_open(unity_poses *poses, const unity_node_array *nodes, problem *why);
void unity_poses_free(unity_poses *poses);

// Of a transform or an object, or of a component's object. One that has none is not present.
unity_pose unity_pose_of(const unity_poses *poses, uint32_t node);
// Such as "Level/Doors/Gate". The caller frees it.
char *unity_path_of(const unity_poses *poses, const unity_pose *pose);

static inline transform unity_unscaled(const unity_pose *pose) {
    return transform_of(pose->whole.offset, pose->rotation, false);
}
