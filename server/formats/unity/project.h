// A Unity project on disk: its root, and the file that each guid stands for. These block.
// One thread at a time.
#pragma once

#include "base/id_map.h"
#include "formats/unity/document.h"

// Reads .meta files only as they are needed. All zeros is an empty one.
typedef struct unity_index {
    char *root;
    uint32_t stages_done;
    bool is_listed, has_listed_cache;
    ARRAY(struct unity_asset) assets; // In the order of their paths.
    id_map by_guid;
} unity_index;

// The folder that holds the Assets of a file's project, or NULL. The caller frees it.
char *unity_project_root(const char *path);

// Keeps what the index knows if that is of the same project.
void unity_index_open(unity_index *index, const char *root);
void unity_index_free(unity_index *index);
// `*path` is NULL if no .meta has the guid, and else lasts as long as the index is of this project.
// The file itself may be missing.
bool unity_index_find(unity_index *index, const unity_guid *guid, const char **path, problem *why);
// Lists the scenes and prefabs that refer to a file, as far as they can be found, for a note.
problem unity_index_users(unity_index *index, const char *path);

bool unity_has_extension(const char *path, const char *extension);
