// A scene or a prefab of a project, with all that it refers to, as one mesh. See reader.h.
#pragma once

#include "formats/unity/project.h"

// The index is open on the file's project. Unless `anchor` is NULL, the result is in the space of
// that mesh of the file itself.
bool unity_read_scene(const mesh_source *source, unity_index *index, const int64_t *anchor,
                      mesh *out, problem *why);
