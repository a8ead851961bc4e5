#include "journal/format_1.h"

#include <string.h>

#define PAIR(NAME) [JOURNAL_KIND(NAME)] = NAVGATE__V1__REQUEST__BODY_##NAME

uint32_t format_1_body_case(uint32_t kind) {
    static const uint32_t cases[] = {
        PAIR(ADMIT_PLAYER),  PAIR(REMOVE_PLAYER),  PAIR(GET_ROOM),        PAIR(SPAWN_AGENT),
        PAIR(DESPAWN_AGENT), PAIR(GET_AGENT),      PAIR(MOVE_AGENT),      PAIR(SET_SPEED),
        PAIR(SET_CONDITION), PAIR(SET_VISIBILITY), PAIR(SET_PROFILE),     PAIR(SET_OWNER),
        PAIR(GRANT),         PAIR(REVOKE_GRANT),   PAIR(GET_POSITIONS),   PAIR(SET_DOOR),
        PAIR(PLACE_PART),    PAIR(CHANGE_MAP),     PAIR(SAMPLE_POSITION), PAIR(FIND_PATH),
        PAIR(RAYCAST),       PAIR(RANDOM_POINT),
    };
    return kind < COUNT_OF(cases) ? cases[kind] : 0;
}

// Most fields were stored under their own names.
static const char *stored_name(const char *name) {
    static const char *const others[][2] = {
        {"profile", "name"},          {"door", "name"},          {"part", "name"},
        {"map_version", "name"},      {"center", "position"},    {"direction", "face"},
        {"reachable_from", "source"}, {"range", "max_distance"}, {"lifetime", "duration"},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strcmp(name, others[i][0]) == 0)
            return others[i][1];
    return name;
}

#define LAST_MOVE_FIELD 14

// Format 1 had no such fields, though it stored others under their names.
static bool is_newer(const ProtobufCMessageDescriptor *type,
                     const ProtobufCFieldDescriptor *field) {
    return (type == &navgate__v1__move_begin__descriptor && field->id > LAST_MOVE_FIELD) ||
           (type == &navgate__v1__placement__descriptor && strcmp(field->name, "duration") == 0);
}

static size_t size_of(const ProtobufCFieldDescriptor *field) {
    if (field->label == PROTOBUF_C_LABEL_REPEATED || field->type == PROTOBUF_C_TYPE_STRING ||
        field->type == PROTOBUF_C_TYPE_MESSAGE)
        return sizeof(void *);
    if (field->type == PROTOBUF_C_TYPE_BYTES)
        return sizeof(ProtobufCBinaryData);
    return field->type == PROTOBUF_C_TYPE_UINT64 ? sizeof(uint64_t) : sizeof(uint32_t);
}

static void copy_fields(const ProtobufCMessage *stored, ProtobufCMessage *body) {
    for (uint32_t i = 0; stored && i < body->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *to = &body->descriptor->fields[i];
        const ProtobufCFieldDescriptor *from = protobuf_c_message_descriptor_get_field_by_name(
            stored->descriptor, stored_name(to->name));
        if (!from || from->label != to->label || size_of(from) != size_of(to) ||
            is_newer(body->descriptor, to))
            continue;
        memcpy((char *)body + to->offset, (const char *)stored + from->offset, size_of(to));
        if (to->label == PROTOBUF_C_LABEL_REPEATED)
            memcpy((char *)body + to->quantifier_offset,
                   (const char *)stored + from->quantifier_offset, sizeof(size_t));
    }
}

// The caller frees it, and not what it points to.
static void *body_for(const ProtobufCMessageDescriptor *outer, uint32_t body_case,
                      const Navgate__V1__JournalInput *input) {
    const ProtobufCMessageDescriptor *type =
        protobuf_c_message_descriptor_get_field(outer, body_case)->descriptor;
    ProtobufCMessage *body = (ProtobufCMessage *)NEW(uint8_t, type->sizeof_message);
    protobuf_c_message_init(type, body);
    copy_fields(&input->base, body);
    copy_fields((const ProtobufCMessage *)input->details, body);
    return body;
}

// Every member of a oneof is at one address, so any of them can take the body.
static void put_request(const Navgate__V1__JournalInput *input, byte_array *out) {
    Navgate__V1__Request request = NAVGATE__V1__REQUEST__INIT;
    Navgate__V1__Quaternion turn = NAVGATE__V1__QUATERNION__INIT;
    request.id = input->request_id;
    request.body_case = (Navgate__V1__Request__BodyCase)format_1_body_case((uint32_t)input->kind);
    request.place_part = body_for(request.base.descriptor, request.body_case, input);
    if (input->kind == JOURNAL_KIND(PLACE_PART) && input->details &&
        input->details->n_rotation == 4) {
        const double *q = input->details->rotation;
        turn = (Navgate__V1__Quaternion){turn.base, (float)q[0], (float)q[1], (float)q[2],
                                         (float)q[3]};
        request.place_part->rotation = &turn;
    }
    journal_pack(out, &request.base);
    free(request.place_part);
}

static void put_client_message(const Navgate__V1__JournalInput *input, byte_array *out) {
    Navgate__V1__ClientMessage message = NAVGATE__V1__CLIENT_MESSAGE__INIT;
    message.body_case = input->kind == JOURNAL_KIND(CLIENT_MOVE)
                            ? NAVGATE__V1__CLIENT_MESSAGE__BODY_MOVE_BEGIN
                            : NAVGATE__V1__CLIENT_MESSAGE__BODY_MAP_LOADED;
    message.move_begin = body_for(message.base.descriptor, message.body_case, input);
    journal_pack(out, &message.base);
    free(message.move_begin);
}

Navgate__V1__JournalInput__Kind format_1_message(const Navgate__V1__JournalInput *input,
                                                 byte_array *out) {
    if (input->kind == JOURNAL_KIND(CLIENT_MOVE) || input->kind == JOURNAL_KIND(MAP_LOADED)) {
        put_client_message(input, out);
        return JOURNAL_KIND(CLIENT_MESSAGE);
    }
    if (!format_1_body_case((uint32_t)input->kind))
        return input->kind;
    put_request(input, out);
    return JOURNAL_KIND(REQUEST);
}
