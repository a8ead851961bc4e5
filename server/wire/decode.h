// Bytes to a protobuf-c message, in bounded memory and with the checks that protobuf-c leaves out.
// One thread at a time for each arena.
#pragma once

#include <stdalign.h>

#include "base/problem.h"
#include "wire/frame.h"

enum {
    DECODE_DEPTH_LIMIT = 16,
    DECODE_KEPT_BYTES = 16384, // The message of a larger frame can be kept.
};

// Holds the last message decoded. Ordinary messages fit in the arena itself; larger ones borrow
// from the heap until the next decode. Set the limits and zero `spill`; the rest needs no setting
// up.
typedef struct decode_arena {
    size_t limit;         // Bytes of heap that one message may borrow.
    uint32_t field_limit; // Of one message, with those of its parts; 0 is none.
    struct decode_spill *spill;
    size_t borrowed;
    bool exhausted;
    bool has_unread_fields; // The last message had one that is unknown, or two members of a oneof.
    uint8_t *next, *end;
    alignas(max_align_t) uint8_t own[8192];
} decode_arena;

// From best to worst.
typedef enum decode_status {
    DECODE_OK,
    // With these three the message is given too, so that a refusal can carry its id or sequence.
    DECODE_UNKNOWN_ENUM,
    DECODE_BAD_TEXT, // A string is not UTF-8 or holds a NUL: use none of the message's strings.
    DECODE_TOO_MANY_FIELDS, // It is given only up to the top-level field that passes the limit.
    DECODE_MALFORMED,       // Not such a message, nested too deeply, or too large for the arena.
} decode_status;

// `*message` is NULL or lives in the arena until its next use; never free it. Unknown fields are
// allowed, and kept: do not relay the message. `why` is set unless the result is DECODE_OK.
decode_status decode_message(decode_arena *arena, const ProtobufCMessageDescriptor *type,
                             wire_bytes frame, ProtobufCMessage **message, problem *why);
// Gives back what the arena borrowed. It can be used again.
void decode_arena_release(decode_arena *arena);

// The message of a frame over DECODE_KEPT_BYTES is wholly in the arena's `spill`. It lasts for as
// long as that is retained. Retaining gives its size in bytes; releasing accepts NULL.
size_t decode_spill_retain(struct decode_spill *spill);
void decode_spill_release(struct decode_spill *spill);
