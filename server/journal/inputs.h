// A room's inputs, to and from a journal's steps. A peer's message is kept as it is, so a new
// request needs no code here. Any thread.
#pragma once

#include "journal/format.h"
#include "protocol/decode_input.h"

// Appends the step's own fields, with the input. The input's message loses its unknown fields,
// which could hold anything.
void input_put(byte_array *out, Navgate__V1__JournalStep step, const decoded_input *decoded);

// The same for a player's move, with what it repeated filled in from `completed`.
void input_put_completed(byte_array *out, Navgate__V1__JournalStep step, const decoded_input *input,
                         const move_intent *completed);

// What a step's input borrows from, until the next. Zero it, and set the arena's limit.
typedef struct input_storage {
    byte_array bytes;
    decode_arena arena;
} input_storage;

// Of either format; `message` may be NULL. A job and a new map are left for the caller to fill in.
// False for one that this release does not have.
bool input_read(const Navgate__V1__JournalInput *message, input_storage *storage,
                decoded_input *out);
