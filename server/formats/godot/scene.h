// A Godot scene as the engine would build it: one tree, with instanced scenes in place and their
// overrides applied. It owns its nodes, and borrows from the project. One thread at a time.
#pragma once

#include "formats/godot/project.h"

#define GODOT_NO_NODE UINT32_MAX

typedef struct godot_node {
    char *name;
    uint32_t parent, depth;
    // As last set. With no KEY_TYPE, the node is in a scene that was not opened.
    godot_value values[KEY_COUNT];
    const godot_file *files[KEY_TILE_SET - KEY_MESH + 1]; // Whose ids its references use.
    ARRAY(godot_value) tile_layers; // The properties of each section that sets a TileMap's layers.
    bool is_placed;
    transform world;
} godot_node;

typedef struct godot_scene {
    godot_project *project;
    ARRAY(godot_node) nodes; // The root first, and parents before their children.
    id_map children;
    size_t work;
    bool opens_binary;
    ARRAY(const char *) unopened; // The paths of the binary scenes passed over, as written.
} godot_scene;

// Any other scene that it skips gets a note. Free the scene even on failure.
bool godot_scene_build(godot_scene *scene, godot_project *project, godot_file *file,
                       bool opens_binary, problem *why);
void godot_note_skipped(godot_scene *scene, const char *written, const char *reason);
void godot_scene_free(godot_scene *scene);
// By its path from the root, or GODOT_NO_NODE.
uint32_t godot_scene_find(const godot_scene *scene, const char *path);
// The caller frees it.
char *godot_node_path(const godot_scene *scene, uint32_t node);
// Notes `node "<its path>" <remark>`.
__attribute__((format(printf, 3, 4))) void godot_note_node(const godot_scene *scene, uint32_t node,
                                                           const char *format, ...);
// Each works out the node's `world`; a scene is placed by one or by the other. In 2D, the plane is
// XZ and the unit is a pixel.
bool godot_node_place(godot_scene *scene, uint32_t node, problem *why);
bool godot_node_place_2d(godot_scene *scene, uint32_t node, problem *why);
// Whether its type ends with one of `endings`.
bool godot_type_ends_with(const godot_node *node, const char *const *endings, size_t count);
// Notes that a node's own transform is unknown, if it is.
void godot_note_unknown_place(const godot_scene *scene, const godot_node *node, godot_key place);

static inline const godot_file *godot_file_of(const godot_node *node, godot_key reference) {
    return node->files[reference - KEY_MESH];
}
