// Work that need not happen at an exact moment is done on the room's beat. Waking the daemon and
// writing to a socket cost far more than such work does, and this way many agents share them.
// Milliseconds on the room's clock. The loop's thread.
#pragma once

#include "world/core/room_state.h"

#define LONGEST_BEAT_MS 40u
// A larger room beats faster, so that one beat's work keeps no player waiting.
#define AGENT_MS_PER_BEAT 20000u

// It divides the longest.
static inline uint32_t beat_length(const room *self) {
    uint32_t length = LONGEST_BEAT_MS;
    while (length > 1 && length * self->agents.count > AGENT_MS_PER_BEAT)
        length /= 2;
    return length;
}

static inline uint64_t since_beat(const room *self, uint64_t time) {
    return (time + LONGEST_BEAT_MS - self->beat_phase) % beat_length(self);
}

// For what may be early: the last beat by `time`, or `time` itself if no beat is still to come.
static inline uint64_t beat_by(const room *self, uint64_t time) {
    uint64_t early = since_beat(self, time);
    return time > self->now + early ? time - early : time;
}

// For what may be late: the first beat from `time` on.
static inline uint64_t beat_from(const room *self, uint64_t time) {
    uint64_t latest = time + beat_length(self) - 1;
    return latest - since_beat(self, latest);
}
