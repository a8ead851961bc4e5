// The files that a Godot scene reaches, each read and parsed once. The project owns them, and they
// last as long as it does. One thread at a time.
#pragma once

#include "formats/godot/settings.h"
#include "formats/godot/text.h"
#include "formats/godot/uids.h"

#define GODOT_NODE_LIMIT 250000u

typedef struct godot_file godot_file;

// One of the types that godot_is_navigation_type names.
typedef struct godot_resource {
    const godot_file *file;
    godot_value type, properties, vertices, polygons;
    mesh *shape; // Once godot_shape_of has read it.
} godot_resource;

// What an ExtResource(...) stands for.
typedef struct godot_external {
    char *written; // Its path, as the file has it.
    uint64_t uid;
    char *path;        // On disk, where the file may be missing.
    const char *inner; // The id of a resource inside that file, or NULL.
} godot_external;

struct godot_file {
    char *path;
    uint8_t *text; // NULL when it is the caller's.
    bool is_scene, is_binary, has_doubles;
    bool is_open; // It is being instanced, so to meet it again is a cycle.
    ARRAY(godot_section) nodes;
    id_map externals, resources; // By godot_hash of their ids.
    godot_resource *main_resource;
};

typedef struct godot_project {
    char *root; // The folder that res:// stands for.
    bool has_settings;
    godot_settings settings;
    id_map files;
    godot_uids uids;
    size_t bytes_left;
    uint32_t node_count;
    mesh *out;    // Borrowed, for its notes and its list of files.
    id_map noted; // By godot_hash of what they name.
} godot_project;

// Names are told apart by this alone: among GODOT_NODE_LIMIT, two collide once in 500 million.
uint64_t godot_hash(uint64_t scope, const char *name, size_t length);
bool godot_text_recognizes(const mesh_source *source);

// Takes the user's file, whose bytes must outlive the project. Free the project even on failure.
bool godot_project_open(godot_project *project, const mesh_source *source, mesh *out,
                        godot_file **file, problem *why);
void godot_project_free(godot_project *project);
bool godot_load(godot_project *project, const char *path, godot_file **out, problem *why);
// True only the first time, so that a file that many nodes use gets one note.
bool godot_is_news(godot_project *project, const char *subject, const char *written);

// Finds it by its uid, or else by its path. NULL unless `from` lists that ExtResource(...).
const godot_external *godot_find_external(godot_project *project, const godot_file *from,
                                          godot_value reference);
// What a SubResource(...) or ExtResource(...) in `from` stands for. Its type must begin with
// `type`, and `role` is what a refusal calls it.
bool godot_find_resource(godot_project *project, const godot_file *from, godot_value reference,
                         const char *type, const char *role, godot_resource **out, problem *why);
// The vertices and polygons of a NavigationMesh or a NavigationPolygon.
bool godot_shape_of(godot_resource *resource, const mesh **out, problem *why);
// Both steps. An unset or null reference gives NULL, as does a resource with no polygons.
bool godot_find_shape(godot_project *project, const godot_file *from, godot_value reference,
                      bool is_2d, const mesh **out, problem *why);
// Of a resource's id, as a header or a reference writes it.
uint64_t godot_hash_id(godot_value id);
