// An agent's version gate: it numbers intents, and lets only the latest one's path become visible.
// It owns its copy of that path. The loop's thread.
#pragma once

#include "world/space/motion.h"

typedef struct gate {
    uint64_t life; // Tells this agent from earlier ones with the same id.
    uint64_t latest, committed;
    nav_path path;
} gate;

// What work carries with it, to be let back in.
typedef struct version_token {
    uint64_t life, version;
    uint32_t generation;
} version_token;

// In the order in which they are checked.
typedef enum gate_result {
    GATE_PASSED,
    GATE_STALE_VERSION,
    GATE_OLD_GENERATION,
    GATE_INCOMPLETE_PATH,
} gate_result;

// Issues the next version, which voids every earlier token.
version_token gate_begin(gate *self, uint32_t generation);
gate_result gate_check(const gate *self, version_token token, uint32_t generation);
// A token commits once. A refusal changes nothing.
gate_result gate_commit(gate *self, version_token token, uint32_t generation, bool complete,
                        const nav_path *path);
gate_result gate_commit_standing(gate *self, version_token token, uint32_t generation,
                                 nav_spot spot);
// The same path under a new version.
gate_result gate_commit_again(gate *self, version_token token, uint32_t generation);
// Fits the committed path to changed ground. The caller commits it again if anyone could tell.
void gate_repair(gate *self, const nav_path *path);
void gate_free(gate *self);

// Valid until the next commit.
static inline polyline gate_path(const gate *self) {
    return (polyline){self->path.items, self->path.count};
}
