// Writing protobuf fields without protobuf-c, for messages that are frequent or large. The caller
// makes room for them. Only this folder includes it.
#pragma once

#include "base/assert.h"
#include "protocol/parts.h"

#define VARINT32_BYTES 5
#define ATTACHMENT_LIMIT 3 // To one message.

static inline uint8_t *put_varint(uint8_t *at, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at = (uint8_t)value;
    return at + 1;
}

static inline uint32_t zigzag(int32_t value) {
    return (uint32_t)value << 1 ^ (value < 0 ? UINT32_MAX : 0);
}

static inline uint8_t *put_number(uint8_t *at, uint32_t field, uint64_t value) {
    return value ? put_varint(put_varint(at, field << 3), value) : at;
}

// Gives where the content starts, after one byte for its length.
static inline uint8_t *open_field(uint8_t *at, uint32_t field) {
    return put_varint(at, field << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED) + 1;
}

// Gives the content's end, which moves if its length needs more bytes.
static inline uint8_t *close_field(uint8_t *content, uint8_t *end) {
    size_t size = (size_t)(end - content), more = 0;
    for (size_t rest = size >> 7; rest; rest >>= 7)
        more++;
    if (more)
        memmove(content + more, content, size);
    put_varint(content - 1, size);
    return end + more;
}

static inline uint8_t *put_point(uint8_t *at, uint32_t field, optional_vec3 point) {
    if (!point.is_set)
        return at;
    uint8_t *content = open_field(at, field);
    at = put_number(content, 1, zigzag(point.value.x));
    at = put_number(at, 2, zigzag(point.value.y));
    return close_field(content, put_number(at, 3, zigzag(point.value.z)));
}

static inline uint8_t *put_numbers(uint8_t *at, uint32_t field, const uint32_t *numbers,
                                   uint32_t count) {
    if (!count)
        return at;
    uint8_t *content = at = open_field(at, field);
    for (uint32_t i = 0; i < count; i++)
        at = put_varint(at, numbers[i]);
    return close_field(content, at);
}

static inline uint8_t *put_bytes(uint8_t *at, uint32_t field, const void *data, size_t size) {
    if (!size)
        return at;
    uint8_t *content = open_field(at, field);
    return close_field(content, mempcpy(content, data, size));
}

// Gives where the content of a ServerMessage's body starts.
static inline uint8_t *open_frame(encoder *self, uint32_t body_case, size_t size) {
    array_reserve(&self->frame, size);
    return open_field(self->frame.items + 1, body_case);
}

static inline wire_bytes close_frame(encoder *self, uint8_t *body, uint8_t *end) {
    end = close_field(self->frame.items + 1, close_field(body, end));
    return (wire_bytes){self->frame.items, (size_t)(end - self->frame.items)};
}

// protobuf-c writes the first tag, and then the bytes as they are.
static inline void attach(encoder *self, ProtobufCMessage *message, uint32_t field, uint8_t *bytes,
                          const uint8_t *end) {
    if (!message->n_unknown_fields)
        message->unknown_fields = TAKE(self, ProtobufCMessageUnknownField, ATTACHMENT_LIMIT);
    ASSERT(message->n_unknown_fields < ATTACHMENT_LIMIT);
    message->unknown_fields[message->n_unknown_fields++] = (ProtobufCMessageUnknownField){
        field, PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED, (size_t)(end - bytes), bytes};
}
