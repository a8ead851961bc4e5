#include "formats/unity/file.h"

static const void *keep(unity_file *file, const void *bytes, size_t size) {
    array_push(&file->blocks, memory_copy(bytes, size, 1));
    return *array_last(&file->blocks);
}

static const char *keep_text(unity_file *file, const char *text) {
    return keep(file, text, strlen(text) + 1);
}

// NULL for none.
static const unity_data_reference *keep_reference(unity_file *file, const unity_field *field) {
    unity_data_reference made = {unity_reference_in(&file->document, field), file};
    return made.target.id ? keep(file, &made, sizeof made) : NULL;
}

static int64_t id_in(const unity_file *file, const unity_field *field) {
    return unity_reference_in(&file->document, field).id;
}

// Unity 2018.3 renamed the references between prefabs.
static const unity_field *either_member(const unity_field *parent, const char *name,
                                        const char *older_name) {
    const unity_field *member = unity_member(parent, name);
    return member ? member : unity_member(parent, older_name);
}

static void read_property(unity_file *file, const unity_property *property,
                          const unity_field *fields, unity_record *out) {
    static const char *const axes[] = {"x", "y", "z", "w"};
    const unity_field *field = unity_member(fields, property->path);
    if (!field)
        return;
    if (property->sets == SETS_NAME)
        out->node.name = keep_text(file, unity_text(fields, property->path));
    else if (property->sets == SETS_DATA)
        out->node.data = keep_reference(file, field);
    else if (property->sets == SETS_RELATION)
        out->related_ids[property->place] = id_in(file, field);
    else if (!property->axis_count)
        out->node.numbers[property->place] = field->number;
    for (uint32_t i = 0; i < property->axis_count && i < COUNT_OF(axes); i++)
        out->node.numbers[property->place + i] = unity_number(field, axes[i]);
}

static void add_record(unity_file *file, const unity_object *object, const unity_field *fields) {
    unity_record record = {
        .id = object->id,
        .instance_id = id_in(file, either_member(fields, "m_PrefabInstance", "m_PrefabInternal")),
        .source_id = id_in(
            file, either_member(fields, "m_CorrespondingSourceObject", "m_PrefabParentObject")),
        .is_stripped = object->is_stripped,
        .node = unity_node_new(unity_kind_of(&file->document, object, fields))};
    for (const unity_property *each = unity_properties_of(record.node.kind); each->path; each++)
        read_property(file, each, fields, &record);
    if (record.node.kind != NODE_OTHER || record.is_stripped)
        array_push(&file->records, record);
}

// The root order only tells which transform is a model's root.
static bool may_matter(const char *path) {
    unity_property property;
    for (unity_kind kind = NODE_OBJECT; kind < NODE_UNKNOWN_SCRIPT; kind++)
        if (unity_find_property(kind, path, &property))
            return true;
    return strcmp(path, "m_RootOrder") == 0;
}

static void add_removals(unity_file *file, const unity_field *list, unity_instance *instance) {
    for (const unity_field *item = NULL; (item = unity_next(list, item));)
        array_push(&instance->overrides, {.target = id_in(file, item)});
}

// Before 2018.3 a prefab held one of these about itself, with no source.
static void add_instance(unity_file *file, int64_t id, const unity_field *fields) {
    const unity_field *source = either_member(fields, "m_SourcePrefab", "m_ParentPrefab");
    const unity_field *changes = unity_member(fields, "m_Modification");
    unity_instance instance = {.id = id,
                               .parent_id = id_in(file, unity_member(changes, "m_TransformParent")),
                               .prefab = unity_reference_in(&file->document, source).file};
    if (!instance.prefab.digits[0])
        return;
    const unity_field *list = unity_member(changes, "m_Modifications");
    for (const unity_field *item = NULL; (item = unity_next(list, item));)
        if (may_matter(unity_text(item, "propertyPath")))
            array_push(&instance.overrides,
                       {id_in(file, unity_member(item, "target")),
                        keep_text(file, unity_text(item, "propertyPath")),
                        keep_text(file, unity_text(item, "value")),
                        keep_reference(file, unity_member(item, "objectReference"))});
    add_removals(file, unity_member(changes, "m_RemovedComponents"), &instance);
    add_removals(file, unity_member(changes, "m_RemovedGameObjects"), &instance);
    array_push(&file->instances, instance);
}

static bool visit(void *context, const unity_document *document, const unity_object *object,
                  const unity_field *fields, problem *why) {
    (void)document;
    unity_file *file = context;
    if (file->records.count + file->instances.count >= UNITY_NODE_LIMIT)
        return FAIL(why, UNITY_TOO_MANY_NODES, UNITY_NODE_LIMIT);
    if (object->class_id == UNITY_PREFAB_INSTANCE)
        add_instance(file, object->id, fields);
    else
        add_record(file, object, fields);
    return true;
}

unity_file *unity_file_new(const char *path) {
    unity_file *file = NEW(unity_file, 1);
    file->path = path;
    file->document = (unity_document){.visit = visit, .context = file};
    return file;
}

void unity_file_free(unity_file *file) {
    for (uint32_t i = 0; i < file->blocks.count; i++)
        free(file->blocks.items[i]);
    for (uint32_t i = 0; i < file->instances.count; i++)
        array_free(&file->instances.items[i].overrides);
    array_free(&file->blocks);
    array_free(&file->instances);
    array_free(&file->records);
    unity_hierarchy_free(&file->hierarchy);
    unity_document_free(&file->document);
    free(file);
}

void unity_hierarchy_name(unity_hierarchy *hierarchy, int64_t id, uint32_t node) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the nodes move as they grow.
    id_map_put(&hierarchy->places, (uint64_t)id, (void *)((uintptr_t)node + 1));
}

uint32_t unity_hierarchy_find(const unity_hierarchy *hierarchy, int64_t id) {
    return id ? (uint32_t)((uintptr_t)id_map_get(&hierarchy->places, (uint64_t)id) - 1)
              : UNITY_NO_NODE;
}

void unity_hierarchy_free(unity_hierarchy *hierarchy) {
    array_free(&hierarchy->nodes);
    id_map_free(&hierarchy->places);
}
