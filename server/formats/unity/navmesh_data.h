// One NavMeshData object: a bake, in its own space. Metres. Any thread.
#pragma once

#include "formats/unity/document.h"

// What a mesh was baked for.
typedef struct unity_agent {
    double radius, height, climb, cell_size;
} unity_agent;

unity_agent unity_agent_of(const unity_field *data);
// Fills an empty mesh, which may get no polygons.
bool unity_add_mesh(const unity_field *data, mesh *out, problem *why);
// The same from the only one with polygons, or else the one whose id or name is `wanted`.
bool unity_add_chosen_mesh(const unity_document *document, const char *wanted, int64_t *id,
                           mesh *out, problem *why);
