#include "wire/frame.h"

#include <string.h>

#define SWAP_BYTES (256u << 10)

enum {
    LENGTH_BYTES_LIMIT = 5
};

void bytes_append(byte_array *out, const void *data, size_t size) {
    if (size == 0)
        return;
    array_reserve(out, out->count + size);
    memcpy(out->items + out->count, data, size);
    out->count += (uint32_t)size;
}

static const uint8_t *take(wire_bytes *input, size_t size) {
    const uint8_t *taken = input->data;
    input->data += size;
    input->size -= size;
    return taken;
}

static frame_status read_length(frame_reader *reader, wire_bytes *input, uint32_t limit) {
    while (input->size > 0) {
        uint8_t byte = *take(input, 1);
        uint64_t length = reader->length | (uint64_t)(byte & 0x7f) << 7 * reader->length_bytes++;
        if (length > limit)
            return FRAME_TOO_LARGE;
        reader->length = (uint32_t)length;
        if (byte < 0x80)
            return FRAME_READY;
        if (reader->length_bytes == LENGTH_BYTES_LIMIT)
            return FRAME_TOO_LARGE;
    }
    return FRAME_NEED_MORE;
}

frame_status frame_next(frame_reader *reader, wire_bytes *input, uint32_t limit,
                        wire_bytes *frame) {
    if (!reader->in_body) {
        if (reader->split.items)
            array_free(&reader->split);
        frame_status status = read_length(reader, input, limit);
        if (status != FRAME_READY)
            return status;
        reader->in_body = true;
    }
    if (reader->split.count == 0 && input->size >= reader->length) {
        frame->data = take(input, reader->length);
    } else {
        size_t missing = reader->length - reader->split.count;
        size_t size = missing < input->size ? missing : input->size;
        if (size > 0)
            bytes_append(&reader->split, take(input, size), size);
        if (size < missing)
            return FRAME_NEED_MORE;
        frame->data = reader->split.items;
    }
    frame->size = reader->length;
    *reader = (frame_reader){.split = reader->split};
    return FRAME_READY;
}

void frame_reader_free(frame_reader *reader) {
    free(reader->split.items);
    *reader = (frame_reader){0};
}

size_t frame_encode(byte_array *out, const ProtobufCMessage *message) {
    size_t size = protobuf_c_message_get_packed_size(message);
    array_reserve(out, out->count + LENGTH_BYTES_LIMIT + size);
    uint8_t *start = out->items + out->count, *at = start;
    for (; size >= 0x80; size >>= 7)
        *at++ = (uint8_t)(size | 0x80);
    *at++ = (uint8_t)size;
    at += protobuf_c_message_pack(message, at);
    out->count += (uint32_t)(at - start);
    return (size_t)(at - start);
}

void bytes_move(byte_array *out, byte_array *from) {
    if (from->count < SWAP_BYTES || from->count < out->count) {
        bytes_append(out, from->items, from->count);
    } else {
        byte_array front = *out;
        *out = *from;
        *from = front;
        if (front.count) {
            array_reserve(out, out->count + front.count);
            memmove(out->items + front.count, out->items, out->count);
            memcpy(out->items, front.items, front.count);
            out->count += front.count;
        }
    }
    from->count = 0;
}
