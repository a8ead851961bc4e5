// Unity's SerializedFile. Each type's layout is stored in the file, and drives the reading.
#include "formats/unity/document.h"

#define OLDEST_VERSION 14
#define NEWEST_VERSION 22
#define ALIGN_AFTER 0x4000u
// Names with this bit are built into the engine and absent from the file.
#define BUILT_IN 0x80000000u
#define BUILT_IN_FLOAT (BUILT_IN | 161)
#define GUID_SIZE 16

typedef struct type_node {
    const char *name;
    uint32_t size, span; // `span` counts itself and all below it.
    uint8_t depth;
    bool is_array, is_float, aligns;
} type_node;

typedef struct type {
    int32_t class_id;
    uint32_t first_node, node_count;
    bool is_link_script, may_navigate, is_stripped;
} type;

typedef struct serialized_file {
    cursor metadata;
    uint32_t version;
    uint64_t data_offset, fields_left;
    ARRAY(type) types;
    ARRAY(type_node) nodes;
    unity_document *out;
} serialized_file;

bool unity_binary_recognizes(const mesh_source *source) {
    cursor c = {.data = source->data, .size = source->size, .big_endian = true};
    cursor_seek(&c, 8);
    uint32_t version = cursor_u32(&c);
    return version >= 5 && version < 100;
}

static bool read_header(serialized_file *file, problem *why) {
    cursor *c = &file->metadata;
    cursor_seek(c, 4);
    uint64_t size = cursor_u32(c);
    file->version = cursor_u32(c);
    file->data_offset = cursor_u32(c);
    bool big_endian = cursor_u32(c) >> 24;
    file->out->predates_5 = file->version < OLDEST_VERSION;
    if (file->out->predates_5)
        return FAIL(why, "saved before Unity 5; bake it again in a newer editor");
    if (file->version > NEWEST_VERSION)
        return FAIL(why,
                    "Unity file version %u is newer than any known (%d); export the navmesh as "
                    "an OBJ",
                    file->version, NEWEST_VERSION);
    if (file->version >= 22) {
        cursor_take(c, 4);
        size = cursor_u64(c);
        file->data_offset = cursor_u64(c);
        cursor_take(c, 8);
    }
    if (c->overrun || size != c->size || file->data_offset > size)
        return FAIL(why,
                    "it has %zu bytes where its header says %llu" DAMAGED
                    " (and see that Git does not convert its line ends)",
                    c->size, (unsigned long long)size);
    c->big_endian = false;
    cursor_take(c, strlen((const char *)c->data + c->at) + 1 + 4); // The editor and platform.
    if (big_endian || !cursor_u8(c))
        return FAIL(why, "it has no type information, as in a built game; use the file that the "
                         "editor saved");
    return true;
}

static const char *name_at(const cursor *names, uint32_t reference) {
    static const struct {
        uint32_t number;
        const char *name;
    } built_in[] = {{349, "m_Enabled"},
                    {374, "m_GameObject"},
                    {427, "m_Name"},
                    {452, "m_PrefabInternal"},
                    {469, "m_PrefabParentObject"},
                    {490, "m_Script"},
                    {1093, "m_CorrespondingSourceObject"},
                    {1121, "m_PrefabInstance"}};
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        if (reference == (BUILT_IN | built_in[i].number))
            return built_in[i].name;
    return reference < names->size ? (const char *)names->data + reference : "";
}

static type_node read_type_node(cursor c, const cursor *names) {
    type_node node = {0};
    cursor_take(&c, 2);
    node.depth = cursor_u8(&c);
    node.is_array = cursor_u8(&c) & 1;
    uint32_t type_name = cursor_u32(&c);
    node.is_float = type_name == BUILT_IN_FLOAT || strcmp(name_at(names, type_name), "float") == 0;
    node.name = name_at(names, cursor_u32(&c));
    node.size = cursor_u32(&c);
    cursor_take(&c, 4);
    node.aligns = cursor_u32(&c) & ALIGN_AFTER;
    return node;
}

static void measure_spans(type_node *nodes, uint32_t count) {
    for (uint32_t i = count; i-- > 0;) {
        uint32_t end = i + 1;
        while (end < count && nodes[end].depth > nodes[i].depth)
            end += nodes[end].span;
        nodes[i].span = end - i;
    }
}

static bool has_member(const type_node *root, const char *name) {
    for (const type_node *node = root + 1; node < root + root->span; node += node->span)
        if (strcmp(node->name, name) == 0)
            return true;
    return false;
}

static void read_type(serialized_file *file) {
    cursor *c = &file->metadata;
    type t = {.class_id = (int32_t)cursor_u32(c), .first_node = file->nodes.count};
    bool is_script = file->version >= 16 ? t.class_id == UNITY_SCRIPT : t.class_id < 0;
    t.is_stripped = file->version >= 16 && cursor_u8(c);
    cursor_take(c, file->version >= 17 ? 2 : 0);
    cursor_take(c, is_script ? 32 : 16); // Hashes.
    size_t node_size = file->version >= 19 ? 32 : 24;
    t.node_count = cursor_count(c, node_size);
    uint32_t names_size = cursor_u32(c);
    cursor nodes = cursor_part(c, t.node_count * node_size), names = cursor_part(c, names_size);
    if (file->version >= 21)
        cursor_take(c, 4 * (uint64_t)cursor_u32(c)); // Dependencies.
    if (c->overrun || t.node_count == 0)
        return;
    for (uint32_t i = 0; i < t.node_count; i++)
        array_push(&file->nodes, read_type_node(cursor_part(&nodes, node_size), &names));
    type_node *root = &file->nodes.items[t.first_node];
    measure_spans(root, t.node_count);
    // A binary file names a script only by a hash, so NavMeshLink is known by its fields.
    t.is_link_script = has_member(root, "m_StartPoint") && has_member(root, "m_EndPoint") &&
                       has_member(root, "m_AgentTypeID");
    t.may_navigate = has_member(root, "m_StartPoint") || has_member(root, "m_NavMeshData") ||
                     has_member(root, "m_NavMesh");
    array_push(&file->types, t);
}

static bool read_field(serialized_file *file, const type_node *node, cursor *c, int depth,
                       problem *why);

static void read_number(const type_node *node, cursor *c, unity_field *out) {
    if (node->size == 4)
        out->number = node->is_float ? (double)cursor_f32(c) : (int32_t)cursor_u32(c);
    else if (node->size < 4)
        out->number = (double)cursor_unsigned(c, node->size);
    else if (node->size == 8)
        out->id = (int64_t)cursor_u64(c);
    else
        cursor_take(c, node->size);
}

static bool read_array(serialized_file *file, const type_node *array, uint32_t field, cursor *c,
                       int depth, problem *why) {
    if (array->span < 3 || array[1].span != 1)
        return FAIL(why, "an array's type has no element" DAMAGED);
    const type_node *element = array + 2;
    uint32_t count = cursor_count(c, 1);
    bool ok = true;
    if (element->span == 1) {
        cursor part = cursor_part(c, (uint64_t)count * element->size);
        unity_set_bytes(&file->out->fields.items[field], part.data, part.size);
    } else {
        for (uint32_t i = 0; ok && i < count; i++)
            ok = read_field(file, element, c, depth + 1, why);
    }
    if (array->aligns)
        cursor_align(c);
    return ok;
}

static bool read_field(serialized_file *file, const type_node *node, cursor *c, int depth,
                       problem *why) {
    unity_document *out = file->out;
    uint32_t field;
    if (depth > UNITY_DEPTH_LIMIT || !file->fields_left)
        return FAIL(why, "its type cannot be one of Unity's" DAMAGED);
    file->fields_left--;
    if (!unity_add_field(out, node->name, &field, why))
        return false;
    bool ok = true;
    if (node->span == 1)
        read_number(node, c, &out->fields.items[field]);
    else if (node->is_array || (node[1].is_array && node[1].span + 1 == node->span))
        ok = read_array(file, node + !node->is_array, field, c, depth, why);
    else
        for (const type_node *member = node + 1; ok && member < node + node->span;
             member += member->span)
            ok = read_field(file, member, c, depth + 1, why);
    if (node->aligns)
        cursor_align(c);
    out->fields.items[field].span = out->fields.count - field;
    return ok && (!c->overrun || FAIL(why, "a value runs past its end" DAMAGED));
}

// A stripped object may end after its references, though its type goes on. A script's own fields
// may be of kinds that no type describes, and so is read only as far as it goes.
static bool read_root(serialized_file *file, const unity_object *object, const type_node *root,
                      cursor *c, problem *why) {
    unity_document *out = file->out;
    if (read_field(file, root, c, 0, why))
        return true;
    return (object->is_stripped || object->class_id == UNITY_SCRIPT) && c->overrun &&
           out->fields.count > object->root;
}

// NULL if there is none. Older files name a type by its class, and newer ones by its place.
static const type *find_type(const serialized_file *file, uint32_t reference) {
    if (file->version >= 16)
        return reference < file->types.count ? &file->types.items[reference] : NULL;
    for (uint32_t i = 0; i < file->types.count; i++)
        if (file->types.items[i].class_id == (int32_t)reference)
            return &file->types.items[i];
    return NULL;
}

// What follows an object's type in the table.
static size_t tail_size(const serialized_file *file) {
    static const uint8_t sizes[] = {4, 5, 3};
    return file->version < 17 ? sizes[file->version - OLDEST_VERSION] : 0;
}

// They follow the table of objects, which `c` is at.
static void read_externals(const serialized_file *file, cursor c, uint32_t object_count) {
    for (uint32_t i = 0; i < object_count; i++) {
        cursor_align(&c);
        cursor_take(&c, (file->version >= 22 ? 24 : 20) + tail_size(file));
    }
    for (uint32_t scripts = cursor_count(&c, 12); scripts; scripts--) {
        cursor_take(&c, 4);
        cursor_align(&c);
        cursor_take(&c, 8);
    }
    for (uint32_t left = cursor_count(&c, GUID_SIZE + 6); left && !c.overrun; left--) {
        unity_guid guid = {0};
        cursor_take(&c, strlen((const char *)c.data + c.at) + 1);
        for (size_t i = 0; i < GUID_SIZE; i++) {
            uint8_t byte = cursor_u8(&c);
            guid.digits[2 * i] = "0123456789abcdef"[byte & 15];
            guid.digits[2 * i + 1] = "0123456789abcdef"[byte >> 4];
        }
        cursor_take(&c, 4);
        cursor_take(&c, strlen((const char *)c.data + c.at) + 1);
        array_push(&file->out->externals, guid);
    }
}

static bool read_object(serialized_file *file, uint64_t *bytes_left, problem *why) {
    cursor *c = &file->metadata;
    cursor_align(c);
    long long id = (long long)cursor_u64(c);
    uint64_t start = cursor_unsigned(c, file->version >= 22 ? 8 : 4);
    uint32_t size = cursor_u32(c);
    const type *t = find_type(file, cursor_u32(c));
    const uint8_t *tail = cursor_take(c, tail_size(file));

    cursor whole = {.data = c->data, .size = c->size, .at = file->data_offset};
    cursor_take(&whole, start);
    cursor bytes = cursor_part(&whole, size);
    if (c->overrun || !t || bytes.overrun || size > *bytes_left)
        return FAIL(why, "at offset %zu, the table of objects is not valid" DAMAGED, c->at);
    *bytes_left -= size;
    bool ends_in_flag = file->version == 15 || file->version == 16;
    unity_object object = {id, file->out->fields.count,
                           t->class_id < 0 ? UNITY_SCRIPT : t->class_id,
                           ends_in_flag ? tail[tail_size(file) - 1] != 0 : t->is_stripped};
    if (!object.is_stripped)
        unity_count_component(file->out, object.class_id, t->is_link_script);
    if (!unity_wants(file->out, &object, t->may_navigate))
        return true;
    if (!read_root(file, &object, &file->nodes.items[t->first_node], &bytes, why))
        return FAIL_WITHIN(why, "object %lld", id);
    if (object.class_id == UNITY_NAVMESH_DATA && cursor_left(&bytes) >= 4)
        return FAIL(why, "object %lld is longer than its type" DAMAGED, id);
    return unity_take_object(file->out, &object, object.root, why);
}

static bool read_tables(serialized_file *file, problem *why) {
    cursor *c = &file->metadata;
    uint32_t type_count = cursor_count(c, 28);
    for (uint32_t i = 0; i < type_count && i <= INT16_MAX; i++)
        read_type(file);
    uint32_t object_count = cursor_count(c, 20);
    if (c->overrun || file->types.count != type_count)
        return FAIL(why, "the table of types is not valid" DAMAGED);
    read_externals(file, *c, object_count);
    uint64_t bytes_left = c->size;
    for (uint32_t i = 0; i < object_count; i++)
        if (!read_object(file, &bytes_left, why))
            return false;
    return true;
}

bool unity_binary_read(const mesh_source *source, unity_document *out, problem *why) {
    serialized_file file = {
        .metadata = {.data = source->data, .size = source->size, .big_endian = true},
        .fields_left = 2 * source->size,
        .out = out};
    bool ok = read_header(&file, why) && read_tables(&file, why);
    array_free(&file.types);
    array_free(&file.nodes);
    return ok;
}
