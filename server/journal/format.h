// The file around a journal's messages: a signature, then blocks. A block is one checksummed zstd
// frame of whole entries, and an entry is one field of navgate.v1.Journal. Any thread.
#pragma once

#include "navgate/v1/journal.pb-c.h"
#include "wire/frame.h"

// A frame that zstd skips, so that `zstd -d` reads a journal. The format's number follows it.
#define JOURNAL_SIGNATURE "\x5e\x2a\x4d\x18\x10\0\0\0navgate-journal"
#define JOURNAL_SIGNATURE_SIZE (sizeof JOURNAL_SIGNATURE - 1)
// Rises only for a change that an older reader would misread.
#define JOURNAL_FORMAT 2
// Bytes of entries in one block, before compression.
#define JOURNAL_BLOCK_LIMIT (32u << 20)

// Field numbers in Journal, and then in JournalStep.
typedef enum journal_field {
    ENTRY_HEADER = 1,
    ENTRY_STEP = 2,
    ENTRY_END = 3,
    ENTRY_BLOCK = 4,
    STEP_VERDICT = 3,
    STEP_UNSTORED = 6,
} journal_field;

#define LENGTH_DELIMITED 2
#define JOURNAL_KIND(NAME) NAVGATE__V1__JOURNAL_INPUT__KIND__KIND_##NAME

// Appends a message as a field of the one being built in `out`.
static inline void journal_put(byte_array *out, journal_field field,
                               const ProtobufCMessage *message) {
    array_push(out, (uint8_t)(field << 3 | LENGTH_DELIMITED));
    frame_encode(out, message);
}

// Appends a message's fields, with nothing in front.
static inline void journal_pack(byte_array *out, const ProtobufCMessage *message) {
    array_reserve(out, out->count + protobuf_c_message_get_packed_size(message));
    out->count += (uint32_t)protobuf_c_message_pack(message, out->items + out->count);
}
