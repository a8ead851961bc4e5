#include "formats/unity/scene.h"

#include "formats/unity/import.h"

#define COMPONENT_LIMIT 65536
// For all the files of one scene.
#define SCENE_BYTES_LIMIT ((size_t)2 << 30)

static bool is_switched_on(const unity_node *node) {
    return node->kind >= NODE_SURFACE && !node->is_removed && node->numbers[IS_ENABLED] != 0 &&
           (node->kind != NODE_OBSTACLE || node->numbers[OBSTACLE_CARVES] != 0);
}

static bool is_within(const char *path, const char *top) {
    size_t length = strlen(top);
    return strncmp(path, top, length) == 0 && (!path[length] || path[length] == '/');
}

static bool is_sound(const unity_component *component) {
    double sum = quaternion_dot(component->pose.rotation, component->pose.rotation);
    for (int i = 0; i < NODE_NUMBER_COUNT; i++)
        sum += component->node->numbers[i];
    point3 corner = transform_apply(&component->pose.whole, (point3){1, 1, 1});
    return isfinite(sum + corner.x + corner.y + corner.z);
}

static bool add_component(unity_import *import, unity_component component, problem *why) {
    if (component.pose.is_orphan)
        mesh_note(import->out,
                  "a parent of \"%s\" is not in its file, so it may be misplaced" DAMAGED,
                  component.name);
    if (!is_sound(&component))
        return FAIL(why, "\"%s\" or a parent of it has a value that is not a number" DAMAGED,
                    component.name);
    if (component.pose.is_guessed)
        mesh_note(import->out,
                  "\"%s\" is inside a model or a missing prefab, whose inner placements are "
                  "unknown; they are taken to be its root's",
                  component.name);
    if (component.node->kind == NODE_UNKNOWN_SCRIPT)
        mesh_note(import->out,
                  "\"%s\" has a script with the fields of a surface or a link, which is neither "
                  "Unity's nor NavMeshPlus's; it is not imported",
                  component.name);
    array_push(&import->components, component);
    return true;
}

// With `top`, only those at or under that object.
static bool list_components(unity_import *import, const char *top, problem *why) {
    const unity_node_array *nodes = &import->scene->hierarchy.nodes;
    bool ok = true;
    uint32_t count = 0, lost = 0;
    for (uint32_t i = 0; ok && i < nodes->count; i++) {
        if (!is_switched_on(&nodes->items[i]))
            continue;
        if (++count > COMPONENT_LIMIT)
            return FAIL(why, "it has more than %d surfaces, links and obstacles; split the level",
                        COMPONENT_LIMIT);
        unity_component component = {&nodes->items[i], unity_pose_of(&import->poses, i), NULL};
        bool is_older_bake = component.node->kind == NODE_SCENE_BAKE;
        lost += component.pose.place == UNITY_NO_NODE && !is_older_bake;
        char *path = unity_path_of(&import->poses, &component.pose);
        if ((component.pose.is_active || is_older_bake) && (!top || is_within(path, top))) {
            component.name = mesh_keep_name(import->out, is_older_bake ? "(scene settings)" : path);
            ok = add_component(import, component, why);
        }
        free(path);
    }
    if (lost)
        mesh_note(import->out,
                  "surfaces, links and obstacles that are left out, since the objects that they "
                  "were on are not in their files: %u",
                  lost);
    return ok;
}

static bool explain_emptiness(const unity_import *import, const char *top, uint32_t first_note,
                              problem *why) {
    if (import->out->notes.count > first_note)
        return FAIL(why, "it has no ground: %s", import->out->notes.items[first_note]);
    if (top)
        return FAIL(why,
                    "it has no surface at or under \"%.100s\"; set \"object\" to an object's path, "
                    "such as \"Level/Floor\"",
                    top);
    if (import->library.absences.count)
        return FAIL(why, "it has no ground, and %s", import->library.absences.items[0]);
    return FAIL(why, "it has no NavMeshData and no active surface; bake one and save the scene");
}

static bool import_scene(unity_import *import, const mesh_source *source, problem *why) {
    mesh *out = import->out;
    if (!unity_document_read(source, &import->scene->document, why) ||
        !unity_expand(&import->library, import->scene, why) ||
        !unity_poses_open(&import->poses, &import->scene->hierarchy.nodes, why) ||
        !unity_read_areas(import, why))
        return false;
    uint32_t first_note = out->notes.count;
    if (!list_components(import, source->object, why) || !unity_add_surfaces(import, why))
        return false;
    if (!out->polygons.count)
        return explain_emptiness(import, source->object, first_note, why);
    if (!unity_add_links(import, why) || !unity_add_obstacles(import, why))
        return false;
    for (uint32_t i = 0; i < import->library.absences.count; i++)
        mesh_note(out, "%s", import->library.absences.items[i]);
    return true;
}

bool unity_read_scene(const mesh_source *source, unity_index *index, const int64_t *anchor,
                      mesh *out, problem *why) {
    unity_import import = {.library = {.index = index, .out = out, .bytes_left = SCENE_BYTES_LIMIT},
                           .scene = unity_file_new(source->path),
                           .anchor = anchor,
                           .out = out};
    out->root = memory_format("%s", index->root);
    bool ok = import_scene(&import, source, why);
    for (uint32_t i = 0; i < import.bakes.count; i++) {
        mesh_free(&import.bakes.items[i]->content);
        free(import.bakes.items[i]);
    }
    array_free(&import.bakes);
    array_free(&import.agents);
    array_free(&import.components);
    unity_poses_free(&import.poses);
    unity_file_free(import.scene);
    unity_library_free(&import.library);
    return ok;
}
