#include "journal/inputs.h"

#include "journal/format_1.h"
#include "journal/points.h"
#include "journal/rules.h"

// Packing a larger request again would hold the loop for milliseconds, so it is kept as it came.
#define REPACKED_BYTE_LIMIT (32u << 10)

// The inputs that the host makes itself.
static const struct {
    input_kind kind;
    Navgate__V1__JournalInput__Kind stored;
} own_kinds[] = {
    {INPUT_ADVANCE, JOURNAL_KIND(ADVANCE)},
    {INPUT_JOB_DONE, JOURNAL_KIND(JOB_DONE)},
    {INPUT_PLAYER_CONNECTED, JOURNAL_KIND(PLAYER_CONNECTED)},
    {INPUT_PLAYER_DISCONNECTED, JOURNAL_KIND(PLAYER_DISCONNECTED)},
    {INPUT_DAEMON_STALLED, JOURNAL_KIND(DAEMON_STALLED)},
    {INPUT_CLOSE, JOURNAL_KIND(CLOSE)},
};

// Packing it again also drops every member of a oneof but the last, such as a Hello's ticket.
static void drop_unknown_fields(ProtobufCMessage *message) {
    message->n_unknown_fields = 0;
    const ProtobufCFieldDescriptor *fields = message->descriptor->fields;
    for (const ProtobufCFieldDescriptor *field = fields;
         field < fields + message->descriptor->n_fields; field++) {
        if (field->type != PROTOBUF_C_TYPE_MESSAGE)
            continue;
        void *member = (char *)message + field->offset;
        const void *quantifier = (char *)message + field->quantifier_offset;
        if (field->label == PROTOBUF_C_LABEL_REPEATED) {
            for (size_t i = 0; i < *(const size_t *)quantifier; i++)
                drop_unknown_fields((*(ProtobufCMessage ***)member)[i]);
        } else if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF
                       ? *(const uint32_t *)quantifier == field->id
                       : *(void **)member != NULL) {
            drop_unknown_fields(*(ProtobufCMessage **)member);
        }
    }
}

// protobuf-c writes a field that it does not know as it is given: its length, and then its bytes.
static ProtobufCMessageUnknownField as_it_came(wire_bytes request, byte_array *storage) {
    size_t length = request.size;
    for (; length >= 0x80; length >>= 7)
        array_push(storage, (uint8_t)(length | 0x80));
    array_push(storage, (uint8_t)length);
    bytes_append(storage, request.data, request.size);
    uint32_t field = protobuf_c_message_descriptor_get_field_by_name(
                         &navgate__v1__journal_input__descriptor, "request")
                         ->id;
    return (ProtobufCMessageUnknownField){field, PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED,
                                          storage->count, storage->items};
}

void input_put(byte_array *out, Navgate__V1__JournalStep step, const decoded_input *decoded) {
    const room_input *input = &decoded->input;
    Navgate__V1__JournalInput stored = NAVGATE__V1__JOURNAL_INPUT__INIT;
    Navgate__V1__JournalDetails details = NAVGATE__V1__JOURNAL_DETAILS__INIT;
    stored.player_id = input->player_id;
    for (size_t i = 0; i < COUNT_OF(own_kinds); i++)
        if (own_kinds[i].kind == input->kind)
            stored.kind = own_kinds[i].stored;
    byte_array storage = {0};
    ProtobufCMessageUnknownField large;
    if (decoded->message && !decoded->is_all_read)
        drop_unknown_fields(decoded->message);
    if (is_request(input->kind) && decoded->is_all_read &&
        decoded->bytes.size > REPACKED_BYTE_LIMIT) {
        large = as_it_came(decoded->bytes, &storage);
        stored.kind = JOURNAL_KIND(REQUEST);
        stored.base.unknown_fields = &large;
        stored.base.n_unknown_fields = 1;
    } else if (is_request(input->kind)) {
        stored.kind = JOURNAL_KIND(REQUEST);
        stored.request = (Navgate__V1__Request *)decoded->message;
    } else if (decoded->message) {
        stored.kind = JOURNAL_KIND(CLIENT_MESSAGE);
        stored.client_message = (Navgate__V1__ClientMessage *)decoded->message;
    }
    if (input->kind == INPUT_JOB_DONE) {
        details.job_id = room_job_id(input->job_done.job);
        details.not_run = input->job_done.not_run;
        stored.details = &details;
    } else if (input->kind == INPUT_DAEMON_STALLED) {
        details.duration = input->stall_length;
        stored.details = &details;
    } else if (input->kind == INPUT_CHANGE_MAP) {
        details.rules =
            rules_encode(input->change_map.map.generation, &input->change_map.map.settings);
        stored.details = &details;
    }
    stored.repeats_nothing = input->kind == INPUT_CLIENT_MOVE && input->move.repeats_nothing;
    step.input = &stored;
    journal_pack(out, &step.base);
    array_free(&storage);
    rules_message_free(details.rules);
}

void input_put_completed(byte_array *out, Navgate__V1__JournalStep step, const decoded_input *input,
                         const move_intent *completed) {
    Navgate__V1__ClientMessage message = *(Navgate__V1__ClientMessage *)input->message;
    Navgate__V1__MoveBegin begin = *message.move_begin;
    Navgate__V1__Vec3 target, face;
    begin.strategy = (Navgate__V1__Strategy)completed->strategy;
    begin.target = point_encode(completed->target, &target);
    begin.face = point_encode(completed->face, &face);
    begin.relative = completed->relative;
    begin.range = completed->range;
    begin.part = (char *)completed->part;
    message.move_begin = &begin;
    decoded_input filled = {input->input, &message.base, input->bytes, input->is_all_read, NULL};
    filled.input.move.repeats_nothing = true;
    input_put(out, step, &filled);
}

static bool read_message(Navgate__V1__JournalInput__Kind kind, input_storage *storage,
                         decoded_input *out) {
    problem ignored;
    wire_bytes bytes = {storage->bytes.items, storage->bytes.count};
    (kind == JOURNAL_KIND(REQUEST) ? decode_request : decode_client_message)(&storage->arena, bytes,
                                                                             out, &ignored);
    return out->input.kind != INPUT_ADVANCE;
}

static bool read_own(const Navgate__V1__JournalInput *message, room_input *out) {
    for (size_t i = 0; i < COUNT_OF(own_kinds); i++) {
        if (own_kinds[i].stored != message->kind)
            continue;
        out->kind = own_kinds[i].kind;
        if (out->kind == INPUT_JOB_DONE)
            out->job_done.not_run = message->details && message->details->not_run;
        if (out->kind == INPUT_DAEMON_STALLED)
            out->stall_length = message->details ? message->details->duration : 0;
        return true;
    }
    return false;
}

bool input_read(const Navgate__V1__JournalInput *message, input_storage *storage,
                decoded_input *out) {
    *out = (decoded_input){.input.kind = INPUT_ADVANCE};
    if (!message)
        return true;
    storage->bytes.count = 0;
    Navgate__V1__JournalInput__Kind kind = format_1_message(message, &storage->bytes);
    if (message->kind == JOURNAL_KIND(REQUEST) && message->request)
        journal_pack(&storage->bytes, &message->request->base);
    if (message->kind == JOURNAL_KIND(CLIENT_MESSAGE) && message->client_message)
        journal_pack(&storage->bytes, &message->client_message->base);
    bool has_message = kind == JOURNAL_KIND(REQUEST) || kind == JOURNAL_KIND(CLIENT_MESSAGE);
    bool is_known = has_message ? read_message(kind, storage, out) : read_own(message, &out->input);
    out->input.player_id = message->player_id;
    if (out->input.kind == INPUT_CLIENT_MOVE)
        out->input.move.repeats_nothing = message->repeats_nothing;
    return is_known;
}
