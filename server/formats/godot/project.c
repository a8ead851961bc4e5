#include "formats/godot/project.h"

#include <string.h>
#include <unistd.h>

#include "base/random.h"
#include "formats/godot/binary.h"

#define FILE_COUNT_LIMIT 20000u
#define NEWEST_FORMAT 4

uint64_t godot_hash(uint64_t scope, const char *name, size_t length) {
    uint64_t hash = hash_u64(scope + 1);
    for (size_t i = 0; i < length; i++)
        hash = hash_u64(hash ^ (uint8_t)name[i]);
    return hash;
}

uint64_t godot_hash_id(godot_value id) {
    char *text = godot_string(id);
    uint64_t hash = godot_hash(0, text, strlen(text));
    free(text);
    return hash;
}

bool godot_text_recognizes(const mesh_source *source) {
    const char *start = godot_skip_blank((const char *)source->data);
    return strncmp(start, "[gd_scene", 9) == 0 || strncmp(start, "[gd_resource", 12) == 0;
}

typedef struct parsing {
    godot_project *project;
    godot_file *file;
    godot_value main_type;
} parsing;

static bool read_first_section(parsing *p, const godot_section *section, problem *why) {
    double format = NEWEST_FORMAT;
    if (!godot_number(section->values[KEY_FORMAT], &format, why))
        return false;
    if (format < 2 || format > NEWEST_FORMAT)
        return FAIL(why, "text format %g is not supported; save it with Godot 3 or 4", format);
    p->file->is_scene = godot_is(section->tag, "gd_scene");
    p->main_type = section->values[KEY_TYPE];
    return true;
}

static godot_resource *new_resource(const godot_file *file, godot_value type,
                                    const godot_section *section) {
    godot_resource resource = {file,
                               type,
                               section->properties,
                               section->values[KEY_VERTICES],
                               section->values[KEY_POLYGONS],
                               NULL};
    return memory_copy(&resource, 1, sizeof resource);
}

static godot_external *new_external(const godot_value *values) {
    godot_external external = {.written = godot_string(values[KEY_PATH]),
                               .uid = godot_uid(values[KEY_UID])};
    if (strncmp(external.written, "uid://", 6) == 0)
        external.uid = godot_uid(values[KEY_PATH]);
    return memory_copy(&external, 1, sizeof external);
}

static bool add_resource(parsing *p, const godot_section *section, bool external, problem *why) {
    id_map *map = external ? &p->file->externals : &p->file->resources;
    uint64_t id = godot_hash_id(section->values[KEY_ID]);
    if (id_map_get(map, id))
        return FAIL(why, "two resources have the same id" DAMAGED);
    if (external)
        id_map_put(map, id, new_external(section->values));
    else
        id_map_put(map, id, new_resource(p->file, section->values[KEY_TYPE], section));
    return true;
}

static bool keep_section(void *context, const godot_section *section, problem *why) {
    parsing *p = context;
    const godot_value *values = section->values;
    if (++p->project->node_count > GODOT_NODE_LIMIT)
        return FAIL(why, "more than %u nodes and resources; give a scene with only the navigation",
                    GODOT_NODE_LIMIT);
    if (godot_is(section->tag, "gd_scene") || godot_is(section->tag, "gd_resource"))
        return read_first_section(p, section, why);
    if (godot_is(section->tag, "ext_resource"))
        return add_resource(p, section, true, why);
    if (godot_is(section->tag, "sub_resource") && godot_is_navigation_type(values[KEY_TYPE]))
        return add_resource(p, section, false, why);
    if (godot_is(section->tag, "resource") && godot_is_navigation_type(p->main_type) &&
        !p->file->main_resource)
        p->file->main_resource = new_resource(p->file, p->main_type, section);
    if (godot_is(section->tag, "node"))
        array_push(&p->file->nodes, *section);
    return true;
}

// Puts the text in place of the bytes, in `file` and in `source`.
static bool rewrite_as_text(godot_project *project, godot_file *file, mesh_source *source,
                            problem *why) {
    godot_rewrite rewrite;
    bool ok = godot_binary_rewrite(source, project->bytes_left, &rewrite, why);
    project->bytes_left -= rewrite.text.count;
    free(file->text);
    source->data = file->text = rewrite.text.items;
    source->size = rewrite.text.count;
    file->is_binary = true;
    file->has_doubles = rewrite.has_doubles;
    return ok;
}

static bool parse_file(godot_project *project, godot_file *file, mesh_source source, problem *why) {
    if (!mesh_source_check(&source, why))
        return false;
    if (godot_binary_recognizes(&source) && !rewrite_as_text(project, file, &source, why))
        return false;
    if (!godot_text_recognizes(&source))
        return FAIL(why, "not a Godot scene or resource" DAMAGED);
    parsing p = {.project = project, .file = file};
    return godot_text_visit(&source, keep_section, &p, why) &&
           (!file->is_scene || file->nodes.count || FAIL(why, "a scene with no nodes" DAMAGED));
}

// One file under two spellings is still one file, or a cycle could hide.
static uint64_t identity_of(const char *path) {
    char *real = realpath(path, NULL);
    uint64_t hash = godot_hash(0, real ? real : path, strlen(real ? real : path));
    free(real);
    return hash;
}

static godot_file *add_file(godot_project *project, const char *path) {
    godot_file *file = NEW(godot_file, 1);
    file->path = memory_format("%s", path);
    id_map_put(&project->files, identity_of(path), file);
    return file;
}

bool godot_load(godot_project *project, const char *path, godot_file **out, problem *why) {
    *out = id_map_get(&project->files, identity_of(path));
    if (*out)
        return true;
    if (project->files.count == FILE_COUNT_LIMIT)
        return FAIL(why, "it reaches more than %u files; give a scene with only the navigation",
                    FILE_COUNT_LIMIT);
    file_bytes bytes;
    if (!file_read(path, project->bytes_left, &bytes, why))
        return false;
    project->bytes_left -= bytes.size;
    *out = add_file(project, path);
    (*out)->text = bytes.data;
    mesh_needs_file(project->out, path);
    return parse_file(project, *out, mesh_source_of(path, bytes.data, bytes.size, NULL), why) ||
           FAIL_WITHIN(why, "%s", path);
}

bool godot_is_news(godot_project *project, const char *subject, const char *written) {
    uint64_t key = godot_hash(godot_hash(0, subject, strlen(subject)), written, strlen(written));
    bool is_news = !id_map_get(&project->noted, key);
    id_map_put(&project->noted, key, project);
    return is_news;
}

// The nearest folder at or above the scene's that holds project.godot, else the scene's own.
static bool find_root(godot_project *project, const char *scene_path, problem *why) {
    project->root = path_beside(scene_path, ".");
    char *folder = realpath(project->root, NULL);
    bool ok = true;
    while (folder && !project->has_settings) {
        char *settings = memory_format("%s/project.godot", folder), *slash = strrchr(folder, '/');
        project->has_settings = access(settings, F_OK) == 0;
        if (project->has_settings) {
            free(project->root);
            project->root = memory_format("%s", folder);
            mesh_needs_file(project->out, settings);
            ok = godot_read_settings(settings, &project->settings, why);
        }
        free(settings);
        if (!slash)
            break;
        *slash = 0;
    }
    free(folder);
    return ok;
}

bool godot_project_open(godot_project *project, const mesh_source *source, mesh *out,
                        godot_file **file, problem *why) {
    *project = (godot_project){.settings = godot_default_settings(),
                               .bytes_left = MESH_FILE_LIMIT - source->size,
                               .out = out};
    *file = add_file(project, source->path);
    if (!parse_file(project, *file, *source, why))
        return false;
    bool ok = find_root(project, source->path, why);
    if (ok || (*file)->is_scene)
        return ok;
    // A resource needs nothing of its project but the size of the map's cells.
    mesh_note(out, "the project's settings are not applied: %s", why->text);
    project->settings = godot_default_settings();
    return true;
}

static void free_resource(godot_resource *resource) {
    if (resource && resource->shape) {
        mesh_free(resource->shape);
        free(resource->shape);
    }
    free(resource);
}

static void free_external(godot_external *external) {
    if (external) {
        free(external->written);
        free(external->path);
    }
    free(external);
}

static void free_file(godot_file *file) {
    for (uint32_t i = 0; i < file->externals.capacity; i++)
        free_external(file->externals.slots[i].value);
    for (uint32_t i = 0; i < file->resources.capacity; i++)
        free_resource(file->resources.slots[i].value);
    id_map_free(&file->externals);
    id_map_free(&file->resources);
    array_free(&file->nodes);
    free_resource(file->main_resource);
    free(file->text);
    free(file->path);
    free(file);
}

void godot_project_free(godot_project *project) {
    for (uint32_t i = 0; i < project->files.capacity; i++)
        if (project->files.slots[i].value)
            free_file(project->files.slots[i].value);
    id_map_free(&project->files);
    id_map_free(&project->noted);
    godot_uids_free(&project->uids);
    free(project->root);
}
