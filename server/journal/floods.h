// Keeps a flood out of a journal. A player's request that left no trace is worth keeping, to
// explain a dispute, but only up to an allowance; past that it is counted instead. The loop's
// thread.
//
// A request that has to wait leaves no trace only if a later one replaces it, so its step is in
// doubt for a while, and the steps after it are held back to keep their order.
#pragma once

#include "base/id_map.h"
#include "journal/store.h"

// All zeros is a new one.
typedef struct flood_filter {
    id_map players;
    index_array counted; // The players who have a count that is not yet written.
    uint64_t counts_written;
    struct held_step *first, *last;
    id_map doubtful; // By agent.
} flood_filter;

// Whether the player's allowance covers a step of that size, which is then taken from it.
bool flood_allows(flood_filter *self, uint32_t player_id, size_t size, uint64_t now);
void flood_count(flood_filter *self, uint32_t player_id);
// Appends the counts so far as fields of a JournalStep, if there are any, and no more often than
// once a second unless `is_last`.
bool flood_put_counts(flood_filter *self, byte_array *step, uint64_t now, bool is_last);

// Holds a step back if it, or one before it, is in doubt: whether it did. `doubtful_agent` is 0, or
// the agent whose request it has.
bool flood_hold(flood_filter *self, wire_bytes step, uint32_t doubtful_agent, uint64_t now);
// Ends the doubt over the agent's last request, which is dropped or kept. False if there was none.
bool flood_settle(flood_filter *self, uint32_t agent_id, bool drops);
// Writes the steps that nothing doubtful comes before. False once the journal has stopped.
bool flood_release(flood_filter *self, journal_file *file, uint64_t now);
// After a release with a `now` of UINT64_MAX.
void flood_filter_free(flood_filter *self);
