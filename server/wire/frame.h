// Frames: a varint byte count, then one message. One thread at a time for each reader and buffer.
#pragma once

#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>

#include "base/array.h"

// Borrowed bytes.
typedef struct wire_bytes {
    const uint8_t *data;
    size_t size;
} wire_bytes;

// All zeros is a new one. It holds memory only while a frame is split between inputs, and then in
// proportion to what has arrived, not to what was announced.
typedef struct frame_reader {
    byte_array split;
    uint32_t length;
    uint8_t length_bytes;
    bool in_body;
} frame_reader;

typedef enum frame_status {
    FRAME_READY,
    FRAME_NEED_MORE, // `input` is used up.
    FRAME_TOO_LARGE, // The length is over the limit or is no 32-bit varint. Read no further.
} frame_status;

// Takes one frame of at most `limit` bytes (under 1 GB) off the front of `input`. Call it until it
// returns something other than FRAME_READY. `frame` points into the input or the reader, and is
// valid until the next call.
frame_status frame_next(frame_reader *reader, wire_bytes *input, uint32_t limit, wire_bytes *frame);
// Whether the bytes so far end inside a frame.
static inline bool frame_is_unfinished(const frame_reader *reader) {
    return reader->length_bytes > 0;
}
void frame_reader_free(frame_reader *reader);

// Appends the message as a frame, and returns the number of bytes added.
size_t frame_encode(byte_array *out, const ProtobufCMessage *message);
void bytes_append(byte_array *out, const void *data, size_t size);
// Appends `from` and leaves it empty. When it is large they swap buffers, since memory that was
// never touched costs ten times as much to fill.
void bytes_move(byte_array *out, byte_array *from);
