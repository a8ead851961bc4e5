#include "formats/unity/document.h"

#include <ctype.h>

bool unity_document_read(const mesh_source *source, unity_document *out, problem *why) {
    if (unity_text_recognizes(source))
        return unity_text_read(source, out, why);
    return unity_binary_recognizes(source) ? unity_binary_read(source, out, why)
                                           : FAIL(why, "not a Unity file" DAMAGED);
}

bool unity_document_load(const char *path, size_t *bytes_left, unity_document *out, problem *why) {
    file_bytes file;
    if (!file_read(path, *bytes_left, &file, why))
        return false;
    *bytes_left -= file.size;
    mesh_source source = mesh_source_of(path, file.data, file.size, NULL);
    bool ok = mesh_source_check(&source, why) && unity_document_read(&source, out, why);
    free(file.data);
    return ok || FAIL_WITHIN(why, "%s", path);
}

bool unity_add_field(unity_document *document, const char *name, uint32_t *index, problem *why) {
    if (document->fields.count >= UNITY_FIELD_LIMIT)
        return FAIL(why, "more than %u values; bake it without a height mesh", UNITY_FIELD_LIMIT);
    unity_field field = {.span = 1, .number = NAN};
    memcpy(field.name, name, strnlen(name, sizeof field.name - 1));
    *index = document->fields.count;
    array_push(&document->fields, field);
    return true;
}

void unity_set_bytes(unity_field *field, const uint8_t *bytes, size_t size) {
    field->bytes = memcpy(NEW(uint8_t, size + 1), bytes, size);
    field->size = size;
}

void unity_count_component(unity_document *document, int64_t class_id, bool is_link_script) {
    document->link_components += class_id == UNITY_SCRIPT && is_link_script;
    document->off_mesh_link_components += class_id == UNITY_OFF_MESH_LINK;
    document->obstacle_components += class_id == UNITY_OBSTACLE;
    document->has_game_objects |= class_id == UNITY_GAME_OBJECT;
}

bool unity_wants(const unity_document *document, const unity_object *object, bool may_navigate) {
    switch (object->class_id) {
    case UNITY_NAVMESH_DATA:
        return !object->is_stripped;
    case UNITY_SCRIPT:
        return document->visit && (may_navigate || object->is_stripped);
    case UNITY_GAME_OBJECT:
    case UNITY_TRANSFORM:
    case UNITY_RECT_TRANSFORM:
    case UNITY_AREA_TABLE:
    case UNITY_OFF_MESH_LINK:
    case UNITY_SCENE_BAKE:
    case UNITY_OBSTACLE:
    case UNITY_PREFAB_INSTANCE:
        return document->visit;
    default:
        return false;
    }
}

static void drop_fields(unity_document *document, uint32_t first) {
    while (document->fields.count > first)
        free(document->fields.items[--document->fields.count].bytes);
}

bool unity_take_object(unity_document *document, const unity_object *object, uint32_t first,
                       problem *why) {
    if (object->class_id == UNITY_NAVMESH_DATA) {
        array_push(&document->meshes, *object);
        return true;
    }
    bool ok = document->visit(document->context, document, object,
                              &document->fields.items[object->root], why);
    drop_fields(document, first);
    return ok;
}

void unity_document_free(unity_document *document) {
    drop_fields(document, 0);
    array_free(&document->externals);
    array_free(&document->fields);
    array_free(&document->meshes);
}

const unity_field *unity_next(const unity_field *parent, const unity_field *previous) {
    if (!parent)
        return NULL;
    const unity_field *next = previous ? previous + previous->span : parent + 1;
    return next < parent + parent->span ? next : NULL;
}

const unity_field *unity_member(const unity_field *parent, const char *name) {
    const unity_field *member = unity_next(parent, NULL);
    while (member && strcmp(member->name, name) != 0)
        member = unity_next(parent, member);
    return member;
}

double unity_number(const unity_field *parent, const char *name) {
    const unity_field *member = unity_member(parent, name);
    return member ? member->number : NAN;
}

point3 unity_point(const unity_field *vector) {
    return (point3){unity_number(vector, "x"), unity_number(vector, "y"),
                    unity_number(vector, "z")};
}

const char *unity_text(const unity_field *parent, const char *name) {
    const unity_field *member = unity_member(parent, name);
    return member && member->bytes ? (const char *)member->bytes : "";
}

unity_reference unity_reference_in(const unity_document *document, const unity_field *field) {
    const unity_field *id = unity_member(field, "fileID");
    if (id)
        return (unity_reference){id->id, unity_guid_of(unity_text(field, "guid"))};
    id = unity_member(field, "m_PathID");
    double file = unity_number(field, "m_FileID");
    if (id && file == 0)
        return (unity_reference){.id = id->id};
    if (id && file >= 1 && file <= document->externals.count)
        return (unity_reference){id->id, document->externals.items[(uint32_t)file - 1]};
    return (unity_reference){0};
}

unity_guid unity_guid_of(const char *text) {
    unity_guid guid = {0};
    for (size_t i = 0; i < sizeof guid.digits - 1; i++) {
        if (!isxdigit((unsigned char)text[i]))
            return (unity_guid){0};
        guid.digits[i] = (char)tolower(text[i]);
    }
    return guid;
}

double unity_parse_number(const char *text) {
    char *end;
    double number = strtod(text, &end);
    if (end == text || *end)
        return NAN;
    return text[strspn(text, "-0123456789")] == 0 ? number : (double)strtof(text, NULL);
}
