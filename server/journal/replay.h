// Runs a journal's inputs through a real room, and compares what it says with what was recorded.
// Times here are milliseconds since the room was made, or since its snapshot. One thread.
#pragma once

#include "journal/comparison.h"
#include "journal/reader.h"
#include "world/room.h"

// A room that was busy and got no input for twice this long was not being served.
#define REPLAY_SILENCE_LIMIT_MS (24u * 3600 * 1000)

typedef struct wanted_map {
    const char *name, *version;
    const char *path; // Where the daemon loaded it from.
    const nav_profile *profiles;
    uint32_t profile_count;
} wanted_map;

typedef struct replay_options {
    const world_settings *settings; // NULL: as recorded.
    // Gives a reference to the map of that version, or NULL.
    const map_generation *(*load_map)(void *context, const wanted_map *wanted, problem *why);
    // Optional. What the replayed room says, starting with its map and what its snapshot has. A
    // reply's `tag.connection` is the agent that its request named.
    void (*observe)(void *context, const room *source, uint64_t time, const room_output *output);
    void *context;
} replay_options;

// A player's requests that changed nothing, and were only counted.
typedef struct unstored_requests {
    uint32_t player_id;
    uint64_t count;
} unstored_requests;

typedef struct replay_result {
    uint64_t start; // On the server's clock.
    uint64_t duration, input_count;
    uint64_t verdict_count; // This and those below count the replayed ones.
    uint64_t move_count, violation_count, refusal_counts[REASON_COUNT];
    ARRAY(unstored_requests) unstored; // By player, in the order first met.
    char lacking_profile[PROFILE_NAME_LIMIT +
                         1]; // One that was recorded, but is not in the options.
    comparison compared;
} replay_result;

// As verdict_of, for what `observe` is given: a reply has the agent that its request named.
bool replayed_verdict(const room_output *output, verdict *out);

// False if the journal is damaged or its map cannot be had; changed verdicts are no failure here.
bool journal_replay(journal_reader *reader, const replay_options *options, replay_result *result,
                    problem *why);
// Also after a failure.
void replay_result_free(replay_result *result);
