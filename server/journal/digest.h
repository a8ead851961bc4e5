// A short hash of all that a room sent in one step: each frame, byte for byte, and who got it. So a
// replay compares every output, and a new one needs no code in the journal. Any thread.
#pragma once

#include "wire/frame.h"
#include "world/output.h"

// Starts from 0, which stands for no output.
uint64_t digest_add(uint64_t digest, const room_output *output, wire_bytes frame);

// As a step stores it.
static inline uint32_t digest_stored(uint64_t digest) {
    return digest ? (uint32_t)(digest >> 32) | 1 : 0;
}
