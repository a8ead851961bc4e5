#include "formats/unity/prefabs.h"

#include <unistd.h>

#define NESTING_LIMIT 64
// What the root of a model has had since 2019.
#define MODEL_ROOT_OBJECT 919132149155446097
#define MODEL_ROOT_TRANSFORM (-8679921383154817045)

typedef ARRAY(const unity_record *) record_list;

// One instance, as it is put into the hierarchy of the file that has it.
typedef struct placing {
    const unity_instance *instance;
    record_list aliases;
    const unity_hierarchy *source; // NULL if it is left out.
    unity_hierarchy stand_in;
    uint32_t first_node;
} placing;

const char *unity_short_path(const unity_library *library, const char *path) {
    size_t length = strlen(library->index->root);
    bool is_within = strncmp(path, library->index->root, length) == 0 && path[length] == '/';
    return is_within ? path + length + 1 : path;
}

static bool is_serialized(const char *path) {
    return unity_has_extension(path, ".prefab") || unity_has_extension(path, ".asset") ||
           unity_has_extension(path, ".unity");
}

bool unity_library_load(unity_library *library, const unity_guid *guid, unity_file **out,
                        const char **path, problem *why) {
    *out = NULL;
    if (!unity_index_find(library->index, guid, path, why))
        return false;
    if (!*path)
        return true;
    unity_file *file = id_map_get(&library->files, (uintptr_t)*path);
    if (!file) {
        file = unity_file_new(NULL);
        id_map_put(&library->files, (uintptr_t)*path, file);
        char *meta = memory_format("%s.meta", *path);
        mesh_needs_file(library->out, meta);
        free(meta);
        if (!is_serialized(*path) || access(*path, F_OK) != 0)
            return true;
        file->path = *path;
        mesh_needs_file(library->out, *path);
        if (!unity_document_load(*path, &library->bytes_left, &file->document, why) &&
            !file->document.predates_5)
            return false;
    }
    *out = file->path ? file : NULL;
    return true;
}

static const char *name_of(const unity_instance *instance) {
    for (uint32_t i = 0; i < instance->overrides.count; i++) {
        const unity_override *each = &instance->overrides.items[i];
        if (each->path && strcmp(each->path, "m_Name") == 0)
            return each->value;
    }
    return "";
}

static void note_absence(unity_library *library, const unity_instance *instance, const char *path,
                         const char *cause) {
    if (library->absent.count > MESH_NOTE_LIMIT)
        return;
    for (uint32_t i = 0; i < library->absent.count; i++)
        if (strcmp(library->absent.items[i].digits, instance->prefab.digits) == 0)
            return;
    array_push(&library->absent, instance->prefab);
    array_push(&library->absences,
               memory_format("the prefab of \"%.100s\" (%s%sguid %s) %s, so any navigation in it "
                             "is left out",
                             name_of(instance), path ? unity_short_path(library, path) : "",
                             path ? ", " : "", instance->prefab.digits, cause));
}

static int sign_of_root_object(const char *path) {
    return strcmp(path, "m_Name") == 0 ? 2 : strcmp(path, "m_IsActive") == 0;
}

static int sign_of_root_transform(const char *path) {
    if (strcmp(path, "m_RootOrder") == 0)
        return 8;
    return strncmp(path, "m_LocalPosition.", 16) == 0 || strncmp(path, "m_LocalRotation.", 16) == 0;
}

// The editor overrides a root's name and whole placement, and lists a target's overrides together.
static int64_t likely_root(const placing *p, int64_t usual, int (*sign)(const char *path)) {
    const unity_override *all = p->instance->overrides.items;
    int64_t best = usual;
    for (int64_t i = 0, signs = 0, most = 0; i < p->instance->overrides.count; i++) {
        if (all[i].target == usual)
            return usual;
        signs = i && all[i].target == all[i - 1].target ? signs : 0;
        signs += all[i].path ? sign(all[i].path) : 0;
        best = signs > most ? all[i].target : best;
        most = LARGER(most, signs);
    }
    return best;
}

// Returns the object, which its transform follows.
static uint32_t add_stand_in(unity_hierarchy *out, uint32_t father) {
    unity_node place = unity_node_new(NODE_TRANSFORM);
    place.related[TO_OWNER] = out->nodes.count;
    place.related[TO_FATHER] = father;
    place.is_guessed = father != UNITY_NO_NODE;
    array_push(&out->nodes, unity_node_new(NODE_OBJECT));
    array_push(&out->nodes, place);
    return place.related[TO_OWNER];
}

// Of a model or a missing prefab only the root is known, by its overrides. What else the file
// refers to is taken to stand where the root does.
static void make_stand_in(placing *p, const char *path) {
    unity_hierarchy *out = &p->stand_in;
    uint32_t root = add_stand_in(out, UNITY_NO_NODE);
    out->nodes.items[root].name = path ? strrchr(path, '/') + 1 : "";
    unity_hierarchy_name(out, likely_root(p, MODEL_ROOT_OBJECT, sign_of_root_object), root);
    unity_hierarchy_name(out, likely_root(p, MODEL_ROOT_TRANSFORM, sign_of_root_transform),
                         root + 1);
    for (uint32_t i = 0; i < p->aliases.count; i++) {
        const unity_record *alias = p->aliases.items[i];
        unity_kind kind = alias->node.kind;
        if (alias->is_stripped && (kind == NODE_OBJECT || kind == NODE_TRANSFORM) &&
            unity_hierarchy_find(out, alias->source_id) == UNITY_NO_NODE)
            unity_hierarchy_name(out, alias->source_id,
                                 add_stand_in(out, root + 1) + (kind == NODE_TRANSFORM));
    }
    p->source = out;
}

static bool expand(unity_library *library, unity_file *file, int depth, problem *why);

// NOLINTNEXTLINE(misc-no-recursion): NESTING_LIMIT deep.
static bool find_source(unity_library *library, placing *p, int depth, problem *why) {
    unity_file *prefab;
    const char *path;
    if (!unity_library_load(library, &p->instance->prefab, &prefab, &path, why))
        return false;
    if (prefab && !prefab->document.predates_5) {
        p->source = &prefab->hierarchy;
        return prefab->is_expanded || expand(library, prefab, depth + 1, why) ||
               FAIL_WITHIN(why, "%s", unity_short_path(library, path));
    }
    if (prefab || !path || is_serialized(path))
        note_absence(library, p->instance, path,
                     prefab ? "was saved before Unity 5" : "is missing");
    // Some files have a whole copy of each object of an instance.
    bool has_copies = false;
    for (uint32_t i = 0; i < p->aliases.count; i++)
        has_copies |= !p->aliases.items[i]->is_stripped;
    if (!has_copies)
        make_stand_in(p, path);
    return true;
}

static bool count_nodes(unity_library *library, uint64_t count, problem *why) {
    library->nodes_made += count;
    return library->nodes_made <= UNITY_NODE_LIMIT ||
           FAIL(why, UNITY_TOO_MANY_NODES, UNITY_NODE_LIMIT);
}

static void copy_source(placing *p, unity_hierarchy *out) {
    const unity_hierarchy *source = p->source;
    p->first_node = out->nodes.count;
    out->has_navigation |= source->has_navigation;
    for (uint32_t i = 0; i < source->nodes.count; i++) {
        unity_node node = source->nodes.items[i];
        for (int k = 0; k < RELATION_COUNT; k++)
            node.related[k] += node.related[k] == UNITY_NO_NODE ? 0 : p->first_node;
        array_push(&out->nodes, node);
    }
    for (uint32_t i = 0; i < source->places.capacity; i++) {
        int64_t id = (int64_t)source->places.slots[i].key;
        if (source->places.slots[i].value && id)
            unity_hierarchy_name(out, (id ^ p->instance->id) & INT64_MAX,
                                 p->first_node + unity_hierarchy_find(source, id));
    }
}

static uint32_t node_in(const placing *p, int64_t source_id) {
    uint32_t node = p && p->source ? unity_hierarchy_find(p->source, source_id) : UNITY_NO_NODE;
    return node == UNITY_NO_NODE ? node : p->first_node + node;
}

static void add_records(unity_file *file, const id_map *placings) {
    unity_hierarchy *out = &file->hierarchy;
    index_array own = {0};
    uint32_t first = out->nodes.count;
    for (uint32_t i = 0; i < file->records.count; i++) {
        const unity_record *record = &file->records.items[i];
        uint32_t node =
            node_in(id_map_get(placings, (uint64_t)record->instance_id), record->source_id);
        if (node == UNITY_NO_NODE) {
            node = out->nodes.count;
            array_push(&own, i);
            array_push(&out->nodes, record->node);
            // What it stands for has gone from the prefab, and takes what was added to it along.
            array_last(&out->nodes)->is_removed = record->is_stripped;
            out->has_navigation |= record->node.kind >= NODE_SURFACE;
        }
        unity_hierarchy_name(out, record->id, node);
    }
    for (uint32_t i = 0; i < own.count; i++) {
        const int64_t *ids = file->records.items[own.items[i]].related_ids;
        unity_node *node = &out->nodes.items[first + i];
        for (int k = 0; k < RELATION_COUNT; k++)
            node->related[k] = unity_hierarchy_find(out, ids[k]);
        node->is_orphan = node->kind == NODE_TRANSFORM && ids[TO_FATHER] &&
                          node->related[TO_FATHER] == UNITY_NO_NODE;
    }
    array_free(&own);
}

static void apply_override(const unity_override *change, const unity_hierarchy *all,
                           unity_node *node) {
    unity_property property;
    node->is_removed |= !change->path;
    if (!change->path || !unity_find_property(node->kind, change->path, &property))
        return;
    if (property.sets == SETS_NUMBER)
        node->numbers[property.place] = unity_parse_number(change->value);
    else if (property.sets == SETS_NAME)
        node->name = change->value;
    else if (property.sets == SETS_DATA)
        node->data = change->reference;
    else
        node->related[property.place] =
            unity_hierarchy_find(all, change->reference ? change->reference->target.id : 0);
}

static void modify(const placing *p, unity_hierarchy *out) {
    uint32_t father = unity_hierarchy_find(out, p->instance->parent_id);
    for (uint32_t i = 0; i < p->source->nodes.count; i++) {
        unity_node *node = &out->nodes.items[p->first_node + i];
        if (node->kind == NODE_TRANSFORM && node->related[TO_FATHER] == UNITY_NO_NODE) {
            node->related[TO_FATHER] = father;
            node->is_orphan |= p->instance->parent_id && father == UNITY_NO_NODE;
        }
    }
    for (uint32_t i = 0; i < p->instance->overrides.count; i++) {
        const unity_override *change = &p->instance->overrides.items[i];
        uint32_t target = node_in(p, change->target);
        if (target != UNITY_NO_NODE)
            apply_override(change, out, &out->nodes.items[target]);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): NESTING_LIMIT deep.
static bool place_all(unity_library *library, unity_file *file, placing *placings,
                      const id_map *by_id, int depth, problem *why) {
    for (placing *p = placings; p < placings + file->instances.count; p++) {
        if (!find_source(library, p, depth, why))
            return false;
        // Most of a scene is scenery that nothing else in it hangs on.
        if (p->source && !depth && !p->source->has_navigation && !p->aliases.count)
            p->source = NULL;
        if (p->source &&
            !count_nodes(library, LARGER(p->source->nodes.count, p->source->places.count), why))
            return false;
    }
    if (!count_nodes(library, file->records.count, why))
        return false;
    for (placing *p = placings; p < placings + file->instances.count; p++)
        if (p->source)
            copy_source(p, &file->hierarchy);
    add_records(file, by_id);
    for (const placing *p = placings; p < placings + file->instances.count; p++)
        if (p->source)
            modify(p, &file->hierarchy);
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): NESTING_LIMIT deep.
static bool expand(unity_library *library, unity_file *file, int depth, problem *why) {
    if (file->is_open)
        return FAIL(why, "the prefab holds an instance of itself, in a cycle; remove one of them");
    if (depth > NESTING_LIMIT)
        return FAIL(why, "prefabs are nested more than %d deep; unpack some", NESTING_LIMIT);
    placing *placings = NEW(placing, file->instances.count);
    id_map by_id = {0};
    for (uint32_t i = 0; i < file->instances.count; i++) {
        placings[i].instance = &file->instances.items[i];
        id_map_put(&by_id, (uint64_t)placings[i].instance->id, &placings[i]);
    }
    for (uint32_t i = 0; i < file->records.count; i++) {
        const unity_record *record = &file->records.items[i];
        placing *p = id_map_get(&by_id, (uint64_t)record->instance_id);
        if (p && record->source_id)
            array_push(&p->aliases, record);
    }
    file->is_open = true;
    file->is_expanded = place_all(library, file, placings, &by_id, depth, why);
    file->is_open = false;
    for (uint32_t i = 0; i < file->instances.count; i++) {
        array_free(&placings[i].aliases);
        unity_hierarchy_free(&placings[i].stand_in);
    }
    free(placings);
    id_map_free(&by_id);
    return file->is_expanded;
}

bool unity_expand(unity_library *library, unity_file *file, problem *why) {
    return expand(library, file, 0, why);
}

void unity_library_free(unity_library *library) {
    for (uint32_t i = 0; i < library->files.capacity; i++)
        if (library->files.slots[i].value)
            unity_file_free(library->files.slots[i].value);
    for (uint32_t i = 0; i < library->absences.count; i++)
        free(library->absences.items[i]);
    id_map_free(&library->files);
    array_free(&library->absences);
    array_free(&library->absent);
}
