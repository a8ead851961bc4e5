#include "navgate/ctl/fields.h"

#include <math.h>
#include <string.h>

#include "base/json.h"
#include "base/memory.h"

// One field of one message.
typedef struct slot {
    ProtobufCMessage *message;
    const ProtobufCFieldDescriptor *field;
} slot;

ProtobufCMessage *message_new(const ProtobufCMessageDescriptor *type) {
    ProtobufCMessage *message = memory_new(1, type->sizeof_message);
    protobuf_c_message_init(type, message);
    return message;
}

static bool is_list(slot at) {
    return at.field->label == PROTOBUF_C_LABEL_REPEATED;
}

static void *member_of(slot at) {
    return (char *)at.message + at.field->offset;
}

// A list's count, or a oneof's case.
static void *quantifier_of(slot at) {
    return (char *)at.message + at.field->quantifier_offset;
}

static bool no_such_field(const ProtobufCMessageDescriptor *type, const char *name, problem *why) {
    char *known = NULL;
    for (unsigned i = 0; i < type->n_fields; i++)
        known = text_join(known, ", ", type->fields[i].name);
    problem_set(why, "there is no field \"%s\"; it takes %s", name, known ? known : "none");
    free(known);
    return false;
}

static bool find_slot(ProtobufCMessage *message, const char *name, slot *out, problem *why) {
    const ProtobufCMessageDescriptor *type = message->descriptor;
    *out = (slot){message, protobuf_c_message_descriptor_get_field_by_name(type, name)};
    if (!out->field)
        return no_such_field(type, name, why);
    if (!(out->field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF))
        return true;
    uint32_t *chosen = quantifier_of(*out);
    if (*chosen && *chosen != out->field->id)
        return FAIL(why, "give %s or %s, not both",
                    protobuf_c_message_descriptor_get_field(type, *chosen)->name, name);
    *chosen = out->field->id;
    return true;
}

// Where the next value goes: the field itself, or a new item at the end of its list.
static void *next_value(slot at) {
    if (!is_list(at))
        return member_of(at);
    char **items = member_of(at);
    size_t *count = quantifier_of(at), size = field_item_size(at.field);
    *items = memory_resize(*items, *count + 1, size);
    return memset(*items + (*count)++ * size, 0, size);
}

static ProtobufCMessage *next_message(slot at) {
    ProtobufCMessage **inner = next_value(at);
    if (!*inner)
        *inner = message_new(at.field->descriptor);
    return *inner;
}

static bool refuse_value(slot at, const char *path, const char *given, problem *why) {
    char *form = field_form(at.message->descriptor, at.field);
    problem_set(why, "\"%s\" is not valid or not in range; write %s=%s", given, path, form);
    free(form);
    return false;
}

static bool assign_text(slot at, const char *text) {
    unit in = unit_of(at.message->descriptor, at.field).unit;
    if (field_is_nested(at.field) || in == UNIT_MM_STEPS) // Only results have steps.
        return false;
    if (!field_takes_commas(at.field))
        return value_parse(at.field, in, text, next_value(at));
    char *items = memory_format("%s", text);
    bool is_valid = true;
    for (char *rest = items; rest && is_valid;)
        is_valid = value_parse(at.field, in, strsep(&rest, ","), next_value(at));
    free(items);
    return is_valid;
}

// As the shell would write it, or NULL. From 2^53 a double may have rounded the digits given.
static char *json_as_text(const cJSON *value) {
    if (cJSON_IsString(value))
        return memory_format("%s", value->valuestring);
    if (cJSON_IsBool(value))
        return memory_format("%s", cJSON_IsTrue(value) ? "true" : "false");
    if (cJSON_IsNumber(value) && fabs(value->valuedouble) < 0x1p53)
        return memory_format("%.17g", value->valuedouble);
    char *numbers = NULL;
    for (const cJSON *item = cJSON_IsArray(value) ? value->child : NULL; item; item = item->next) {
        char number[32];
        snprintf(number, sizeof number, "%.17g", cJSON_GetNumberValue(item));
        numbers = text_join(numbers, ",", number);
    }
    return numbers;
}

static bool assign_json(slot at, const cJSON *value, problem *why);

static bool assign_object(ProtobufCMessage *message, const cJSON *object, problem *why) {
    slot at;
    for (const cJSON *member = object->child; member; member = member->next)
        if (!find_slot(message, member->string, &at, why) || !assign_json(at, member, why))
            return false;
    return true;
}

static bool assign_json_item(slot at, const cJSON *value, problem *why) {
    if (field_is_nested(at.field) && cJSON_IsObject(value))
        return assign_object(next_message(at), value, why) ||
               FAIL_WITHIN(why, "%s", at.field->name);
    bool fits = !cJSON_IsArray(value) || at.field->type == PROTOBUF_C_TYPE_MESSAGE;
    char *text = fits ? json_as_text(value) : NULL;
    bool is_valid = text && assign_text(at, text);
    free(text);
    if (is_valid)
        return true;
    char *given = cJSON_PrintUnformatted(value);
    refuse_value(at, at.field->name, given, why);
    cJSON_free(given);
    return false;
}

static bool assign_json(slot at, const cJSON *value, problem *why) {
    if (!is_list(at) || !cJSON_IsArray(value))
        return assign_json_item(at, value, why);
    for (const cJSON *item = value->child; item; item = item->next)
        if (!assign_json_item(at, item, why))
            return false;
    return true;
}

// `index` names an item of the list, or the one that would come next.
static ProtobufCMessage *item_at(slot at, const char *index, problem *why) {
    size_t count = *(size_t *)quantifier_of(at), digits = strspn(index, "0123456789");
    size_t number = digits && !index[digits] ? strtoul(index, NULL, 10) : SIZE_MAX;
    if (number < count)
        return (*(ProtobufCMessage ***)member_of(at))[number];
    if (number == count)
        return next_message(at);
    problem_set(why, "%s is a list, numbered from 0 with no gap; its next item is %s.%zu",
                at.field->name, at.field->name, count);
    return NULL;
}

// Makes the messages along the way, and cuts `path` up.
static bool follow_path(ProtobufCMessage *message, char *path, slot *out, problem *why) {
    while (find_slot(message, strsep(&path, "."), out, why)) {
        if (!path)
            return true;
        if (!field_is_nested(out->field))
            return FAIL(why, "%s has no fields of its own", out->field->name);
        message = is_list(*out) ? item_at(*out, strsep(&path, "."), why) : next_message(*out);
        if (!message)
            return false;
        if (!path)
            return FAIL(why, "name a field after the item's number, as in %s.0.FIELD=VALUE",
                        out->field->name);
    }
    return false;
}

static bool assign_at(slot at, const char *path, const char *assignment, problem *why) {
    const char *equals = strchr(assignment, '='), *text = equals ? equals + 1 : "true";
    if (at.field->type == PROTOBUF_C_TYPE_MESSAGE && (*text == '{' || *text == '[')) {
        cJSON *value = json_parse(text, strlen(text), why);
        bool is_valid = value ? assign_json(at, value, why) : FAIL_WITHIN(why, "%s", path);
        cJSON_Delete(value);
        return is_valid;
    }
    return ((equals || at.field->type == PROTOBUF_C_TYPE_BOOL) && assign_text(at, text)) ||
           refuse_value(at, path, assignment, why);
}

bool message_assign(ProtobufCMessage *message, const char *assignment, problem *why) {
    char *path = memory_format("%.*s", (int)strcspn(assignment, "="), assignment);
    char *steps = memory_format("%s", path);
    slot at;
    bool is_valid = follow_path(message, steps, &at, why) && assign_at(at, path, assignment, why);
    free(steps);
    free(path);
    return is_valid;
}
