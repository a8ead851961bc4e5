#include "navgate/ctl/fields.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"

const char *enum_short_name(const ProtobufCEnumDescriptor *type, const ProtobufCEnumValue *value) {
    static char name[64];
    const char *rest = value->name;
    // SyncKind's values start with SYNC_KIND_: a word for each capital.
    for (const char *c = type->short_name; *c; c++)
        if (isupper((unsigned char)*c) && strchr(rest, '_'))
            rest = strchr(rest, '_') + 1;
    snprintf(name, sizeof name, "%s", rest);
    for (char *c = name; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return name;
}

bool field_is_nested(const ProtobufCFieldDescriptor *field) {
    return field->type == PROTOBUF_C_TYPE_MESSAGE &&
           field->descriptor != &navgate__v1__vec3__descriptor &&
           field->descriptor != &navgate__v1__quaternion__descriptor;
}

bool field_takes_commas(const ProtobufCFieldDescriptor *field) {
    return field->label == PROTOBUF_C_LABEL_REPEATED && field->type != PROTOBUF_C_TYPE_MESSAGE &&
           field->type != PROTOBUF_C_TYPE_STRING;
}

size_t field_item_size(const ProtobufCFieldDescriptor *field) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_BYTES:
        return sizeof(ProtobufCBinaryData);
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_MESSAGE:
        return sizeof(void *);
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_SINT64:
    case PROTOBUF_C_TYPE_SFIXED64:
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_FIXED64:
    case PROTOBUF_C_TYPE_DOUBLE:
        return sizeof(uint64_t);
    default:
        return sizeof(uint32_t);
    }
}

char *text_join(char *list, const char *separator, const char *item) {
    char *longer = memory_format("%s%s%s", list ? list : "", list ? separator : "", item);
    free(list);
    return longer;
}

static char *enum_form(const ProtobufCEnumDescriptor *type) {
    char *list = NULL;
    for (unsigned i = 0; i < type->n_values; i++)
        if (!strstr(type->values[i].name, "UNSPECIFIED"))
            list = text_join(list, "|", enum_short_name(type, &type->values[i]));
    return list;
}

char *field_form(const ProtobufCMessageDescriptor *type, const ProtobufCFieldDescriptor *field) {
    if (field->type == PROTOBUF_C_TYPE_ENUM)
        return enum_form(field->descriptor);
    const char *item = field_is_nested(field)                                ? "JSON"
                       : field->descriptor == &navgate__v1__vec3__descriptor ? "X,Y,Z"
                       : field->type == PROTOBUF_C_TYPE_MESSAGE              ? "X,Y,Z,W"
                       : field->type == PROTOBUF_C_TYPE_STRING               ? "TEXT"
                       : field->type == PROTOBUF_C_TYPE_BYTES                ? "HEX"
                       : field->type == PROTOBUF_C_TYPE_BOOL
                           ? "true|false"
                           : unit_placeholder(unit_of(type, field).unit);
    if (field_takes_commas(field))
        return memory_format("%s,%s,...", item, item);
    bool is_list = field->label == PROTOBUF_C_LABEL_REPEATED && !field_is_nested(field);
    return memory_format("%s%s", item, is_list ? " (once for each)" : "");
}

// Ends the listing of a message that holds its own kind.
enum {
    LISTED_DEPTH = 4
};

static void add_forms(cJSON *forms, const ProtobufCMessageDescriptor *type, const char *prefix,
                      int depth) {
    for (const ProtobufCFieldDescriptor *field = type->fields;
         field < type->fields + type->n_fields; field++) {
        char *path = memory_format("%s%s", prefix, field->name);
        const ProtobufCMessageDescriptor *inner = field->descriptor;
        if (field_is_nested(field) && inner->n_fields && depth < LISTED_DEPTH) {
            path = text_join(path, "", field->label == PROTOBUF_C_LABEL_REPEATED ? ".N." : ".");
            add_forms(forms, inner, path, depth + 1);
        } else {
            char *form = field_form(type, field);
            cJSON_AddStringToObject(forms, path, form);
            free(form);
        }
        free(path);
    }
}

cJSON *message_forms(const ProtobufCMessageDescriptor *type) {
    cJSON *forms = cJSON_CreateObject();
    add_forms(forms, type, "", 0);
    return forms;
}
