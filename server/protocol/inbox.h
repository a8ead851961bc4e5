// Inputs that wait for their room, in order. Each keeps its message's own bytes and is decoded
// again when its time comes, unless it is large, so a new request needs no code here. All zeros is
// an empty one, which its maker owns. One thread at a time.
#pragma once

#include "protocol/decode_input.h"

// Of the requests that wait for a worker to change the ground.
#define HELD_REQUEST_LIMIT 16384
#define HELD_BYTE_LIMIT ((size_t)32 << 20)
#define HELD_TOO_MANY "too many requests wait for a change of ground; slow down"

typedef struct inbox_item {
    struct inbox_item *next;
    uint64_t arrived;
    input_kind kind;
    uint32_t player_id;
    request_tag tag;
    // What no message holds.
    union {
        job_done_input job_done;
        uint32_t stall_length;
        struct {
            const map_generation *generation;
            world_settings settings;
        } map;
    };
    decoded_input *kept; // A large message, as it was decoded.
    size_t kept_bytes;
    uint32_t size;
    bool has_message;
    uint8_t bytes[];
} inbox_item;

typedef struct inbox {
    inbox_item *first, *last;
    uint32_t count;
    size_t bytes; // Of memory.
} inbox;

void inbox_push(inbox *self, const decoded_input *decoded, uint64_t arrived);
// The oldest, which the caller frees; or NULL.
inbox_item *inbox_pop(inbox *self);
// `out` borrows from the item and the arena.
void inbox_item_open(const inbox_item *item, decode_arena *arena, decoded_input *out);
// A job is not the item's to free.
void inbox_item_free(inbox_item *item);

static inline bool inbox_holds_too_many(const inbox *self) {
    return self->count >= HELD_REQUEST_LIMIT || self->bytes > HELD_BYTE_LIMIT;
}
