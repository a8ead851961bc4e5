// A navmesh saved as the triangles of a glTF 2 file, text or binary. See reader.h.
#pragma once

#include "formats/reader.h"

bool gltf_recognizes(const mesh_source *source);
bool gltf_read(const mesh_source *source, mesh *out, problem *why);
