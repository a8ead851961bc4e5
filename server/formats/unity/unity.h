// Unity's scenes, prefabs and bare NavMeshData, binary or YAML. See reader.h.
#pragma once

#include "formats/reader.h"

bool unity_recognizes(const mesh_source *source);
bool unity_read(const mesh_source *source, mesh *out, problem *why);
