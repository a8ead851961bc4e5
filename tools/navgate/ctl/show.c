#include "navgate/ctl/fields.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"

static cJSON *metres(double x, double y, double z) {
    return cJSON_CreateDoubleArray((double[]){x / 1000, y / 1000, z / 1000}, 3);
}

static cJSON *corners_to_json(const int32_t *steps, size_t count) {
    cJSON *corners = cJSON_CreateArray();
    double at[3] = {0};
    for (size_t i = 0; i < count; i++) {
        at[i % 3] += steps[i];
        if (i % 3 == 2)
            cJSON_AddItemToArray(corners, metres(at[0], at[1], at[2]));
    }
    return corners;
}

static cJSON *bits_to_json(const ProtobufCEnumDescriptor *type, uint32_t bits) {
    cJSON *names = cJSON_CreateArray();
    for (unsigned i = 0; i < type->n_values; i++)
        if (bits & (uint32_t)type->values[i].value)
            cJSON_AddItemToArray(names,
                                 cJSON_CreateString(enum_short_name(type, &type->values[i])));
    return names;
}

static cJSON *bytes_to_json(const ProtobufCBinaryData *bytes) {
    char *text = NEW(char, 2 * bytes->len + 1);
    for (size_t i = 0; i < bytes->len; i++)
        snprintf(text + 2 * i, 3, "%02x", bytes->data[i]);
    cJSON *value = cJSON_CreateString(text);
    free(text);
    return value;
}

// As digits, since a double would round it.
static cJSON *wide_to_json(uint64_t number, bool is_signed, double scale) {
    if (scale != 1)
        return cJSON_CreateNumber((is_signed ? (double)(int64_t)number : (double)number) / scale);
    char text[24];
    snprintf(text, sizeof text, is_signed ? "%" PRId64 : "%" PRIu64, number);
    return cJSON_CreateRaw(text);
}

// Without the digits that only widening it to a double adds.
static cJSON *float_to_json(double number) {
    char text[24];
    snprintf(text, sizeof text, "%.7g", number);
    return cJSON_CreateNumber(strtod(text, NULL));
}

static cJSON *enum_to_json(const ProtobufCEnumDescriptor *type, int number) {
    const ProtobufCEnumValue *value = protobuf_c_enum_descriptor_get_value(type, number);
    return value ? cJSON_CreateString(enum_short_name(type, value)) : cJSON_CreateNumber(number);
}

// NULL for an absent message.
static cJSON *value_to_json(const ProtobufCFieldDescriptor *field, field_unit in,
                            const void *member) {
    double scale = unit_scale(in.unit);
    switch (field->type) {
    case PROTOBUF_C_TYPE_UINT32:
    case PROTOBUF_C_TYPE_FIXED32:
        return in.bits ? bits_to_json(in.bits, *(const uint32_t *)member)
                       : cJSON_CreateNumber(*(const uint32_t *)member / scale);
    case PROTOBUF_C_TYPE_INT32:
    case PROTOBUF_C_TYPE_SINT32:
    case PROTOBUF_C_TYPE_SFIXED32:
        return cJSON_CreateNumber(*(const int32_t *)member / scale);
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_FIXED64:
        return wide_to_json(*(const uint64_t *)member, false, scale);
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_SINT64:
    case PROTOBUF_C_TYPE_SFIXED64:
        return wide_to_json(*(const uint64_t *)member, true, scale);
    case PROTOBUF_C_TYPE_FLOAT:
        return float_to_json(*(const float *)member / scale);
    case PROTOBUF_C_TYPE_DOUBLE:
        return cJSON_CreateNumber(*(const double *)member / scale);
    case PROTOBUF_C_TYPE_BOOL:
        return cJSON_CreateBool(*(const protobuf_c_boolean *)member);
    case PROTOBUF_C_TYPE_ENUM:
        return enum_to_json(field->descriptor, *(const int *)member);
    case PROTOBUF_C_TYPE_STRING:
        return cJSON_CreateString(*(char *const *)member);
    case PROTOBUF_C_TYPE_BYTES:
        return bytes_to_json(member);
    case PROTOBUF_C_TYPE_MESSAGE:
        return *(void *const *)member ? message_to_json(*(ProtobufCMessage *const *)member) : NULL;
    }
    return NULL;
}

static cJSON *list_to_json(const ProtobufCFieldDescriptor *field, field_unit in, const char *items,
                           size_t count) {
    if (in.unit == UNIT_MM_STEPS)
        return corners_to_json((const int32_t *)items, count);
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < count; i++)
        cJSON_AddItemToArray(list, value_to_json(field, in, items + i * field_item_size(field)));
    return list;
}

static cJSON *rotation_to_json(const Navgate__V1__Quaternion *q) {
    cJSON *list = cJSON_CreateArray();
    const float parts[] = {q->x, q->y, q->z, q->w};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        cJSON_AddItemToArray(list, cJSON_CreateNumber(round(parts[i] * 1e7) / 1e7));
    return list;
}

cJSON *message_to_json(const ProtobufCMessage *message) {
    const ProtobufCMessageDescriptor *type = message->descriptor;
    if (type == &navgate__v1__vec3__descriptor) {
        const NavgateVec3 *point = (const NavgateVec3 *)message;
        return metres(point->x, point->y, point->z);
    }
    if (type == &navgate__v1__quaternion__descriptor)
        return rotation_to_json((const Navgate__V1__Quaternion *)message);
    cJSON *object = cJSON_CreateObject();
    for (unsigned i = 0; i < type->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &type->fields[i];
        const void *member = (const char *)message + field->offset;
        const void *quantifier = (const char *)message + field->quantifier_offset;
        if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF &&
            *(const uint32_t *)quantifier != field->id)
            continue;
        field_unit in = unit_of(type, field);
        cJSON *value =
            field->label == PROTOBUF_C_LABEL_REPEATED
                ? list_to_json(field, in, *(void *const *)member, *(const size_t *)quantifier)
                : value_to_json(field, in, member);
        if (value)
            cJSON_AddItemToObject(object, field->name, value);
    }
    return object;
}

static bool is_plain_word(const char *text) {
    for (const char *c = text; *c; c++)
        if ((unsigned char)*c <= ' ' || *c == '"' || *c == 0x7f)
            return false;
    return *text;
}

// Any other text is quoted and escaped, so that a name cannot pass for output.
static void print_value(FILE *out, const cJSON *value) {
    if (cJSON_IsString(value) && is_plain_word(value->valuestring)) {
        fputs(value->valuestring, out);
    } else if (cJSON_IsArray(value)) {
        for (const cJSON *item = value->child; item; item = item->next) {
            print_value(out, item);
            fputs(!item->next ? "" : cJSON_IsArray(item) ? " > " : ",", out);
        }
    } else {
        char *text = cJSON_PrintUnformatted(value);
        fputs(text, out);
        cJSON_free(text);
    }
}

static bool is_empty(const cJSON *value) {
    return (cJSON_IsArray(value) && !value->child) ||
           (cJSON_IsString(value) && !*value->valuestring);
}

static void print_entry(FILE *out, const char *key, const cJSON *value, int depth) {
    if (cJSON_IsArray(value) && cJSON_IsObject(value->child)) {
        for (const cJSON *item = value->child; item; item = item->next)
            print_entry(out, key, item, depth);
    } else if (cJSON_IsObject(value)) {
        fprintf(out, "%*s%s:\n", 2 * depth, "", key);
        print_outline(out, value, depth + 1);
    } else if (!is_empty(value)) {
        fprintf(out, "%*s%s: ", 2 * depth, "", key);
        print_value(out, value);
        fputc('\n', out);
    }
}

void print_outline(FILE *out, const cJSON *object, int depth) {
    for (const cJSON *member = object->child; member; member = member->next)
        print_entry(out, member->string, member, depth);
}

static void print_paths(FILE *out, const char *prefix, const cJSON *parent) {
    int index = 0;
    for (const cJSON *member = parent->child; member; member = member->next, index++) {
        if (is_empty(member) || (cJSON_IsNumber(member) && member->valuedouble == 0))
            continue;
        char *path = member->string ? memory_format("%s%s", prefix, member->string)
                                    : memory_format("%s%d", prefix, index);
        if (cJSON_IsObject(member) || cJSON_IsObject(member->child)) {
            path = text_join(path, "", ".");
            print_paths(out, path, member);
        } else {
            fprintf(out, " %s=", path);
            print_value(out, member);
        }
        free(path);
    }
}

void print_event(FILE *out, const cJSON *event) {
    for (const cJSON *member = event->child; member; member = member->next) {
        fprintf(out, "%s%s", member == event->child ? "" : " ", member->string);
        if (cJSON_IsObject(member)) {
            print_paths(out, "", member);
        } else {
            fputc('=', out);
            print_value(out, member);
        }
    }
    fputc('\n', out);
}
