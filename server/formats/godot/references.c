// What the ExtResource(...) and SubResource(...) values of a file stand for.
#include <string.h>
#include <unistd.h>

#include "formats/godot/project.h"

static char *path_as_written(const godot_project *project, const godot_file *from,
                             const char *written) {
    return strncmp(written, "res://", 6) == 0 ? memory_format("%s/%s", project->root, written + 6)
                                              : path_beside(from->path, written);
}

// With no project.godot there is no telling which folders belong to the project.
static const godot_uid_owner *owner_of(godot_project *project, uint64_t uid) {
    if (project->has_settings && !project->uids.is_searched &&
        !godot_uids_search(&project->uids, project->root))
        mesh_note(project->out,
                  "only %u of the project's files were searched for uids; put a .gdignore in "
                  "folders that the game does not use",
                  GODOT_SEARCH_LIMIT);
    return id_map_get(&project->uids.owners, uid);
}

// The project is searched only if the file at the path does not declare the uid.
static void follow_uid(godot_project *project, godot_external *external) {
    uint64_t declared = godot_uid_of_file(external->path);
    if (declared == external->uid)
        return;
    const godot_uid_owner *owner = owner_of(project, external->uid);
    if (owner) {
        free(external->path);
        external->path = memory_format("%s", owner->path);
    }
    if ((!owner && !declared) || !godot_is_news(project, "uid", external->written))
        return;
    if (!owner)
        mesh_note(project->out,
                  "%s is read by its path, but has another uid than the one asked for; if the file "
                  "that was meant has moved, copy it and project.godot too",
                  external->written);
    else
        mesh_note(project->out, "%s is found by its uid at res:/%s%s", external->written,
                  owner->path + strlen(project->root),
                  owner->is_shared ? ", the first of several that have it; remove the copies" : "");
}

const godot_external *godot_find_external(godot_project *project, const godot_file *from,
                                          godot_value reference) {
    godot_value id = godot_arguments(reference, "ExtResource");
    godot_external *external = id.start ? id_map_get(&from->externals, godot_hash_id(id)) : NULL;
    if (!external || external->path)
        return external;
    // "file::id" is a resource inside another file.
    const char *mark = strstr(external->written, "::");
    char *file = memory_format("%.*s", mark ? (int)(mark - external->written) : INT32_MAX,
                               external->written);
    external->inner = mark ? mark + 2 : NULL;
    external->path = path_as_written(project, from, file);
    if (external->uid &&
        (godot_kind_of(file) != GODOT_IMPORTED_FILE || strncmp(file, "uid://", 6) == 0))
        follow_uid(project, external);
    free(file);
    return external;
}

static bool is_of_type(const godot_resource *resource, const char *type) {
    const char *name = resource->type.start;
    return strncmp(name + (*name == '"'), type, strlen(type)) == 0;
}

static bool load_resource(godot_project *project, const godot_external *external, const char *type,
                          godot_resource **out, problem *why) {
    if (access(external->path, F_OK) != 0)
        return FAIL(why, "it is missing; copy it to %s%s", external->path,
                    project->has_settings ? "" : ", or copy project.godot too, which marks res://");
    godot_file *file;
    if (!godot_load(project, external->path, &file, why))
        return false;
    const char *inner = external->inner;
    *out = inner ? id_map_get(&file->resources, godot_hash(0, inner, strlen(inner)))
                 : file->main_resource;
    return (*out && is_of_type(*out, type)) ||
           FAIL(why, "it is not a %s; assign one and save the scene again", type);
}

bool godot_find_resource(godot_project *project, const godot_file *from, godot_value reference,
                         const char *type, const char *role, godot_resource **out, problem *why) {
    const godot_external *external = godot_find_external(project, from, reference);
    if (external)
        return load_resource(project, external, type, out, why) ||
               FAIL_WITHIN(why, "%s %s", role, external->written);
    godot_value id = godot_arguments(reference, "SubResource");
    *out = id.start ? id_map_get(&from->resources, godot_hash_id(id)) : NULL;
    return (*out && is_of_type(*out, type)) ||
           FAIL(why, "its %s is missing from the file" DAMAGED, role);
}

bool godot_shape_of(godot_resource *resource, const mesh **out, problem *why) {
    *out = resource->shape;
    if (*out)
        return true;
    const godot_shape_text text = {resource->vertices, resource->polygons,
                                   godot_is(resource->type, "NavigationPolygon"),
                                   resource->file->has_doubles};
    *out = resource->shape = NEW(mesh, 1);
    if (!godot_text_mesh(&text, resource->shape, why))
        return false;
    // So text looks when cut between the two. In 2D, so does an outline that crosses itself.
    return text.polygons.start || !(*out)->vertices.count || text.is_2d ||
           resource->file->is_binary || FAIL(why, "a mesh has vertices but no polygons" DAMAGED);
}

bool godot_find_shape(godot_project *project, const godot_file *from, godot_value reference,
                      bool is_2d, const mesh **out, problem *why) {
    godot_resource *resource;
    *out = NULL;
    if (!godot_is_something(reference))
        return true;
    if (!godot_find_resource(project, from, reference,
                             is_2d ? "NavigationPolygon" : "NavigationMesh",
                             is_2d ? "navigation polygon" : "navigation mesh", &resource, why))
        return false;
    if (!godot_shape_of(resource, out, why))
        return resource->file != from && FAIL_WITHIN(why, "%s", resource->file->path);
    if ((*out)->polygons.count == 0)
        *out = NULL;
    return true;
}
