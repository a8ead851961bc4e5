// Opens a .gltf or .glb, with the buffers that it names. Any thread.
#pragma once

#include "formats/gltf/model.h"
#include "formats/reader.h"

// Lists the buffers' files in `out`. NULL on failure.
gltf_model *gltf_open(const mesh_source *source, mesh *out, problem *why);
