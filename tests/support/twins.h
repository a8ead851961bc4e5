// A room that is saved and restored, beside the one that it was saved from. That one is put through
// the same restart with all its memory, and gets the same inputs, so the two must say the same.
// One thread.
#pragma once

#include <stdio.h>

#include "base/id_map.h"
#include "protocol/encode.h"
#include "world/snapshot.h"

typedef struct twin {
    struct twins *pair;
    room *room;
    byte_array said; // During the present input: each frame, and a digest of who got it.
} twin;

// It must not move.
typedef struct twins {
    room_setup setup;
    twin playing; // Only its outputs reach the setup's listener.
    twin original;
    id_map original_jobs;
    encoder encoder;
    bool has_differed; // Since the last restart.
    problem difference;
    // Obstacles that are cut again leave the same ground in other pieces, on which a position may
    // be rounded the other way. That ends a comparison, and is only counted. It must stay rare.
    bool was_cut;
    uint32_t restarts_on_cut_ground, rounded_apart;
} twins;

void twins_open(twins *self, const room_setup *setup, uint64_t now);
void twins_close(twins *self);
// As room_apply. A job is the playing room's.
void twins_apply(twins *self, uint64_t now, const room_input *input);
// Replaces `playing.room`, with no player connected. The caller frees the jobs that it has out.
void twins_restart(twins *self, uint64_t now, uint32_t outage, uint32_t lost);
// Replaces both with the room of a snapshot. False, changing nothing, if that is refused.
bool twins_restore(twins *self, const byte_array *sealed, room_restart restart, problem *why);

// Sealed, with nothing of a host's. The caller frees it.
byte_array save_room(room *saved);
// Its map, obstacles, zones and agents, a line for each. Fixtures have these lines.
void print_room(room *printed, FILE *out);
// NULL if it is refused.
room *restore_room(const room_setup *setup, const byte_array *sealed, room_restart restart,
                   problem *why);
