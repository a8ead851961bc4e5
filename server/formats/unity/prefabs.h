// The files that a scene reaches, each read once, and the expansion of its prefab instances.
// A library owns its files. One thread at a time.
#pragma once

#include "formats/unity/file.h"
#include "formats/unity/project.h"

typedef struct unity_library {
    unity_index *index; // Borrowed.
    mesh *out;          // Borrowed; it is told which files are needed.
    id_map files;       // By the address of their paths in the index.
    size_t bytes_left;
    uint64_t nodes_made;
    ARRAY(char *) absences; // A note for each prefab that could not be read.
    ARRAY(unity_guid) absent;
} unity_library;

// `*out` is NULL if the project lacks the file, and `*path` too if it lacks even its .meta.
bool unity_library_load(unity_library *library, const unity_guid *guid, unity_file **out,
                        const char **path, problem *why);
// Fills the file's hierarchy. Instances that can have no effect on navigation are left out.
bool unity_expand(unity_library *library, unity_file *file, problem *why);
// From the project's root.
const char *unity_short_path(const unity_library *library, const char *path);
void unity_library_free(unity_library *library);
