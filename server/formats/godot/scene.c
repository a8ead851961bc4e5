#include "formats/godot/scene.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define TREE_DEPTH_LIMIT 256
#define INSTANCE_DEPTH_LIMIT 64
// In bytes of the values applied, however often their scene is instanced.
#define WORK_LIMIT ((size_t)64 << 20)
#define TOO_LARGE "its instanced scenes make too many nodes; give a scene with only the navigation"

static uint32_t find_child(const godot_scene *scene, uint32_t parent, const char *name,
                           size_t length) {
    const uint32_t *child = id_map_get(&scene->children, godot_hash(parent, name, length));
    return child ? *child : GODOT_NO_NODE;
}

static bool add_node(godot_scene *scene, uint32_t parent, const char *name, size_t length,
                     uint32_t *out, problem *why) {
    uint32_t depth = parent == GODOT_NO_NODE ? 0 : scene->nodes.items[parent].depth + 1;
    if (scene->nodes.count == GODOT_NODE_LIMIT)
        return FAIL(why, TOO_LARGE);
    if (depth > TREE_DEPTH_LIMIT)
        return FAIL(why, "nodes nest more than %d deep; flatten the scene", TREE_DEPTH_LIMIT);
    *out = scene->nodes.count;
    array_push(&scene->nodes, (godot_node){.name = memory_format("%.*s", (int)length, name),
                                           .parent = parent,
                                           .depth = depth});
    // Of two siblings with one name, Godot renames the later.
    if (find_child(scene, parent, name, length) == GODOT_NO_NODE)
        id_map_put(&scene->children, godot_hash(parent, name, length),
                   memory_copy(out, 1, sizeof *out));
    return true;
}

// The length of the next name in a path, which is moved to its start; 0 at the end.
static size_t next_name(const char **path) {
    for (;; ++*path) {
        *path += strspn(*path, "/");
        size_t length = strcspn(*path, "/");
        if (length != 1 || **path != '.')
            return length;
    }
}

uint32_t godot_scene_find(const godot_scene *scene, const char *path) {
    uint32_t node = 0;
    for (size_t length; node != GODOT_NO_NODE && (length = next_name(&path)); path += length)
        node = find_child(scene, node, path, length);
    return node;
}

// A path can run through the nodes of a scene that was not opened; they are added with no type.
static bool descend(godot_scene *scene, godot_value written, uint32_t *node, problem *why) {
    char *whole = godot_string(written);
    const char *path = whole;
    bool ok = true;
    for (size_t length; ok && (length = next_name(&path)); path += length) {
        uint32_t child = find_child(scene, *node, path, length);
        if (child == GODOT_NO_NODE)
            ok = add_node(scene, *node, path, length, &child, why);
        *node = child;
    }
    free(whole);
    return ok;
}

static bool node_for(godot_scene *scene, const godot_value *values, uint32_t *node, problem *why) {
    if (!values[KEY_PARENT].start || !values[KEY_NAME].start)
        return FAIL(why, "a node other than the root has no parent or no name" DAMAGED);
    if (!descend(scene, values[KEY_PARENT], node, why))
        return false;
    if (!values[KEY_TYPE].start && !values[KEY_INSTANCE].start)
        return descend(scene, values[KEY_NAME], node, why);
    char *name = godot_string(values[KEY_NAME]);
    bool ok = add_node(scene, *node, name, strlen(name), node, why);
    free(name);
    return ok;
}

static void apply(godot_scene *scene, uint32_t index, const godot_file *file,
                  const godot_section *section) {
    godot_node *node = &scene->nodes.items[index];
    const godot_value *values = section->values;
    for (int key = KEY_POSITION; values[KEY_TRANSFORM].start && key <= KEY_SKEW; key++)
        node->values[key] = (godot_value){0};
    for (int key = 0; key < KEY_COUNT; key++)
        if (values[key].start) {
            node->values[key] = values[key];
            // A collision shape's own vertices and polygons are never read, and tiles count apart.
            scene->work += key < KEY_VERTICES ? (size_t)(values[key].end - values[key].start) : 0;
        }
    for (int key = KEY_MESH; key <= KEY_TILE_SET; key++)
        if (values[key].start)
            node->files[key - KEY_MESH] = file;
    if (values[KEY_TILE_LAYERS].start)
        array_push(&node->tile_layers, section->properties);
}

void godot_note_skipped(godot_scene *scene, const char *written, const char *reason) {
    if (godot_is_news(scene->project, "skipped", written))
        mesh_note(scene->project->out,
                  "the instanced scene %s is skipped, with any navigation in it: %s", written,
                  reason);
}

static bool can_open(godot_scene *scene, const godot_external *external) {
    struct stat status;
    godot_file_kind kind = godot_kind_of(external->path);
    if (kind == GODOT_IMPORTED_FILE && strncmp(external->written, "uid://", 6) != 0)
        godot_note_skipped(scene, external->written,
                           "it is a model; if it has navigation, save it as a .tscn");
    else if (stat(external->path, &status) != 0)
        godot_note_skipped(
            scene, external->written,
            "the file is missing; if it has navigation, copy it and project.godot too");
    else if (kind == GODOT_BINARY_FILE && !scene->opens_binary)
        array_push(&scene->unopened, external->written);
    else
        return true;
    return false;
}

static bool instantiate(godot_scene *scene, godot_file *file, uint32_t root, int depth,
                        problem *why);

static bool add_instance(godot_scene *scene, const godot_file *from, godot_value reference,
                         uint32_t node, int depth, problem *why) {
    const godot_external *external = godot_find_external(scene->project, from, reference);
    if (!external)
        return FAIL(why, "a node is an instance of a scene that the file does not list" DAMAGED);
    const char *written = external->written;
    scene->work += strlen(external->path) + 256;
    if (!can_open(scene, external))
        return true;
    godot_file *file;
    if (!godot_load(scene->project, external->path, &file, why))
        return false;
    if (file->is_open)
        return FAIL(why, "a cycle of scenes: %s is instanced inside itself; remove that instance",
                    written);
    if (!file->is_scene)
        return FAIL(why, "%s is instanced but is not a scene" DAMAGED, written);
    if (depth == INSTANCE_DEPTH_LIMIT)
        return FAIL(why, "scenes nest more than %d deep; flatten them", INSTANCE_DEPTH_LIMIT);
    if (instantiate(scene, file, node, depth + 1, why))
        return true;
    // Past a few names, the chain would crowd out the cause.
    return depth < 4 && FAIL_WITHIN(why, "in %s", written);
}

static bool instantiate(godot_scene *scene, godot_file *file, uint32_t root, int depth,
                        problem *why) {
    file->is_open = true;
    for (uint32_t i = 0; i < file->nodes.count; i++) {
        const godot_value *values = file->nodes.items[i].values;
        uint32_t node = root;
        if (++scene->work > WORK_LIMIT)
            return FAIL(why, TOO_LARGE);
        if (i == 0 && values[KEY_PARENT].start)
            return FAIL(why, "the scene has no root node" DAMAGED);
        if (i > 0 && !node_for(scene, values, &node, why))
            return false;
        if (values[KEY_INSTANCE].start &&
            !add_instance(scene, file, values[KEY_INSTANCE], node, depth, why))
            return false;
        if (values[KEY_PLACEHOLDER].start) {
            char *written = godot_string(values[KEY_PLACEHOLDER]);
            godot_note_skipped(scene, written,
                               "it is a placeholder; if it has navigation, give it as a "
                               "part of its own");
            free(written);
        }
        apply(scene, node, file, &file->nodes.items[i]);
    }
    file->is_open = false;
    return true;
}

bool godot_scene_build(godot_scene *scene, godot_project *project, godot_file *file,
                       bool opens_binary, problem *why) {
    *scene = (godot_scene){.project = project, .opens_binary = opens_binary};
    char *name = godot_string(file->nodes.items[0].values[KEY_NAME]);
    uint32_t root;
    bool ok = add_node(scene, GODOT_NO_NODE, name, strlen(name), &root, why);
    free(name);
    return ok && instantiate(scene, file, root, 0, why);
}

void godot_scene_free(godot_scene *scene) {
    for (uint32_t i = 0; i < scene->nodes.count; i++) {
        free(scene->nodes.items[i].name);
        array_free(&scene->nodes.items[i].tile_layers);
    }
    for (uint32_t i = 0; i < scene->children.capacity; i++)
        free(scene->children.slots[i].value);
    array_free(&scene->nodes);
    id_map_free(&scene->children);
    array_free(&scene->unopened);
}

char *godot_node_path(const godot_scene *scene, uint32_t node) {
    const godot_node *n = &scene->nodes.items[node];
    if (n->depth <= 1)
        return memory_format("%.100s", n->name);
    char *above = godot_node_path(scene, n->parent);
    char *path = memory_format("%.300s/%.100s", above, n->name);
    free(above);
    return path;
}

void godot_note_node(const godot_scene *scene, uint32_t node, const char *format, ...) {
    if (scene->project->out->notes.count > MESH_NOTE_LIMIT)
        return;
    char *path = godot_node_path(scene, node), remark[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(remark, sizeof remark, format, arguments);
    va_end(arguments);
    mesh_note(scene->project->out, "node \"%s\" %s", path, remark);
    free(path);
}
