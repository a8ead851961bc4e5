// Godot 3 and 4, in 2D and 3D: scenes and navigation resources, in text or binary. See reader.h.
#pragma once

#include "formats/reader.h"

bool godot_recognizes(const mesh_source *source);
bool godot_read(const mesh_source *source, mesh *out, problem *why);
