// tinygltf's model, as plain views that last as long as it does. It checks no index or offset, so
// each of these is false for one that leads nowhere. One thread at a time.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "base/file.h"

typedef struct gltf_model gltf_model;

typedef struct gltf_indices {
    const int *items;
    size_t count;
} gltf_indices;

typedef struct gltf_node {
    const char *name, *mesh_name;
    int mesh;                                              // Negative: none.
    const double *matrix, *translation, *rotation, *scale; // Each may be NULL.
    gltf_indices children;
    size_t primitive_count;
} gltf_node;

typedef struct gltf_primitive {
    int mode;
    int positions, indices; // Accessors; negative if absent.
} gltf_primitive;

// Element i starts at data + i * stride, and all of them lie within their buffer.
typedef struct gltf_accessor {
    const uint8_t *data;
    size_t count, stride, component_size;
    int component_type, components;
    bool is_normalized;
} gltf_accessor;

// Gives the bytes of the buffer that has this decoded URI.
typedef bool gltf_buffer_reader(void *context, const char *uri, file_bytes *out, problem *why);

// NULL on failure.
gltf_model *gltf_model_load(const char *json, gltf_buffer_reader *read, void *context,
                            problem *why);
void gltf_model_free(gltf_model *model);

size_t gltf_model_node_count(const gltf_model *model);
// Of the default scene, or else the first.
bool gltf_model_roots(const gltf_model *model, gltf_indices *out);
bool gltf_model_node(const gltf_model *model, int index, gltf_node *out);
// `node` came from gltf_model_node, and `index` is below its count.
gltf_primitive gltf_model_primitive(const gltf_model *model, const gltf_node *node, size_t index);
bool gltf_model_accessor(const gltf_model *model, int index, gltf_accessor *out);

#ifdef __cplusplus
}
#endif
