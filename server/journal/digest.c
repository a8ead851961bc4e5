#include "journal/digest.h"

#include <endian.h>
#include <string.h>

#include "base/random.h"

uint64_t digest_add(uint64_t digest, const room_output *output, wire_bytes frame) {
    // A request that a flood replaced may not be stored, nor then its refusal.
    if (!frame.size || (output->kind == OUTPUT_REJECTED && output->rejected->successor))
        return digest;
    // A sum, since the order of an audience means nothing.
    for (uint32_t i = 0; i < output->player_count; i++)
        digest += hash_u64(output->players[i]);
    for (size_t at = 0; at < frame.size; at += sizeof digest) {
        uint64_t word = 0;
        memcpy(&word, frame.data + at, SMALLER(sizeof word, frame.size - at));
        digest = hash_u64(digest + le64toh(word));
    }
    return digest | 1;
}
