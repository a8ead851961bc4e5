// Any journal is refused with a reason or replayed, with the recorded settings and with others.
// Checksums would stop nearly every mutation, so a valid file's blocks are mutated uncompressed.
#include <string.h>
#include <zstd.h>

#include "journal/replay.h"

#define RAW_LIMIT (1 << 16)
#define MATCH_LIMIT_MS 600000

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t size_limit) __attribute__((weak));

static const map_generation *load_yard(void *context, const wanted_map *wanted, problem *why) {
    (void)context;
    return map_load("yard", "tests/fixtures/journal/yard.json", wanted->profiles,
                    wanted->profile_count, why);
}

// A chase that lasts for hours is honest work, not a hang.
static bool is_short(const uint8_t *data, size_t size) {
    problem why;
    FILE *stream = fmemopen((void *)data, size, "rb");
    journal_reader *reader = journal_reader_new(stream, &why);
    bool fits = true;
    const Navgate__V1__JournalStep *step;
    while (reader && fits && journal_read(reader, &step, &why) == READ_STEP) {
        uint64_t start = journal_reader_header(reader)->time;
        fits = step->time < start || step->time - start < MATCH_LIMIT_MS;
    }
    journal_reader_free(reader);
    fclose(stream);
    return fits;
}

static void replay_bytes(const uint8_t *data, size_t size, const world_settings *settings) {
    problem why = {""};
    FILE *stream = fmemopen((void *)data, size, "rb");
    journal_reader *reader = journal_reader_new(stream, &why);
    replay_options options = {.settings = settings, .load_map = load_yard};
    replay_result result = {0};
    if (!(reader && journal_replay(reader, &options, &result, &why)) && !strchr(why.text, ';'))
        abort();
    replay_result_free(&result);
    journal_reader_free(reader);
    fclose(stream);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0 || !is_short(data, size))
        return 0;
    agent_profile profile = agent_profile_default();
    world_settings other = {&profile, 1, movement_settings_default()};
    other.movement.lag_credit_ms = 50;
    replay_bytes(data, size, size % 2 ? &other : NULL);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t size_limit, unsigned seed) {
    static uint8_t raw[RAW_LIMIT];
    const size_t start = JOURNAL_SIGNATURE_SIZE + 1;
    size_t raw_size = size > start ? ZSTD_decompress(raw, sizeof raw, data, size) : 0;
    if (seed % 16 == 0 || ZSTD_isError(raw_size) || raw_size == 0 || size_limit <= start)
        return LLVMFuzzerMutate(data, size, size_limit);
    // In place and a little at a time, which mostly leaves the lengths around it true.
    size_t offset = (seed / 16) % raw_size, span = raw_size - offset < 4 ? raw_size - offset : 4;
    LLVMFuzzerMutate(raw + offset, span, span);
    size_t packed = ZSTD_compress(data + start, size_limit - start, raw, raw_size, 1);
    return ZSTD_isError(packed) ? size : start + packed;
}
