// The triangles of one glTF primitive. Any thread.
#pragma once

#include "formats/gltf/model.h"
#include "formats/reader.h"

// False for points and lines, and for a primitive with no positions.
bool gltf_has_triangles(gltf_primitive primitive);
bool gltf_add_triangles(const gltf_model *model, gltf_primitive primitive, const transform *world,
                        mesh *out, problem *why);
