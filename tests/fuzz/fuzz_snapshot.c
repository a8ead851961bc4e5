// Any snapshot is refused with a reason, or gives a room that plays on and can be saved again.
// The checksum would stop nearly every mutation, so each input is sealed anew.
#include <string.h>

#include "support/busy_match.h"
#include "support/snapshot_mutation.h"

#define PLAY_MS 1500
#define SEED_COUNT 64

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t size_limit) __attribute__((weak));

static void open_match(busy_match *match, uint64_t seed) {
    static const map_generation *map;
    agent_profile profiles[2];
    map = map ? map : busy_map(profiles);
    busy_match_open(match, map, seed, 1000000);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    snapshot opened;
    problem why = {""};
    byte_array sealed = {0};
    if (snapshot_open((snapshot_bytes){data, size}, &opened, &why))
        size = opened.room.size;
    bytes_append(&sealed, data, size);
    snapshot_seal(&sealed, (snapshot_bytes){0});
    busy_match match;
    open_match(&match, size);
    if (busy_match_restore(&match, &sealed, &why)) {
        busy_match_play(&match, PLAY_MS);
        busy_match_restart(&match, 1, 0);
    } else if (!strchr(why.text, ';')) {
        abort();
    }
    busy_match_close(&match);
    array_free(&sealed);
    return 0;
}

static void write_seed(uint64_t seed, byte_array *out) {
    busy_match match;
    open_match(&match, seed);
    busy_match_play(&match, 8000);
    room_save(match.twins.playing.room, out);
    busy_match_play(&match, 1);
    busy_match_close(&match);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t size_limit, unsigned seed) {
    random_state random = {seed};
    byte_array next = {0};
    if (seed % 8 == 0)
        return LLVMFuzzerMutate(data, size, size_limit);
    if (seed % 128 == 1)
        write_seed(random_below(&random, SEED_COUNT), &next);
    else
        mutate_snapshot((snapshot_bytes){data, size}, &random, &next);
    if (next.count && next.count <= size_limit)
        memcpy(data, next.items, size = next.count);
    array_free(&next);
    return size;
}
