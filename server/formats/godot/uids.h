// Finds a project's scenes and resources by the uids that they declare, as the engine does before
// it tries a path. It owns its strings; all zeros has found nothing. One thread at a time.
#pragma once

#include "base/id_map.h"
#include "formats/reader.h"

#define GODOT_SEARCH_LIMIT 1000000u // Files and folders.

typedef struct godot_uid_owner {
    char *path;     // Of several, the first in byte order.
    bool is_shared; // Another file declares it too.
} godot_uid_owner;

typedef struct godot_uids {
    id_map owners;
    bool is_searched;
} godot_uids;

typedef enum godot_file_kind {
    GODOT_TEXT_FILE,
    GODOT_BINARY_FILE,
    GODOT_IMPORTED_FILE, // A model, say.
} godot_file_kind;

// By its extension, as the engine tells.
godot_file_kind godot_kind_of(const char *path);
// 0 if the file declares none, or cannot be read.
uint64_t godot_uid_of_file(const char *path);
// Reads the start of each scene and resource under `root`. False if it stopped at the limit.
bool godot_uids_search(godot_uids *uids, const char *root);
void godot_uids_free(godot_uids *uids);
