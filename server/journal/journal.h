// Records one room. Every function does without a journal when given NULL, so a host makes the
// same calls whether or not journals are on. None of them blocks or fails. The loop's thread.
#pragma once

#include "journal/store.h"
#include "protocol/decode_input.h"
#include "world/snapshot.h"

typedef struct journal journal;

// With what room_new is given. NULL if `store` is.
journal *journal_begin(journal_store *store, const char *room_name, const room_setup *setup,
                       uint64_t now);
// The same with what room_restore is given. The host's part of the snapshot is left out.
journal *journal_begin_restored(journal_store *store, const char *room_name,
                                const room_setup *setup, const snapshot *saved,
                                room_restart restart);
// In place of room_skip_until and room_take, for every input. Unless the input is INPUT_ADVANCE,
// the room does at once what is due by `time`. `wall_clock` is 0 for a room that is on time.
void journal_begin_step(journal *self, room *target, uint64_t time, uint64_t wall_clock,
                        const decoded_input *decoded);
// Once room_catch_up has returned true.
void journal_end_step(journal *self);
// From the room's listener, for every output with its frame, before acting on it.
void journal_note(journal *self, const room_output *output, wire_bytes frame);
// After the room's last input. Frees it.
void journal_end(journal *self);
