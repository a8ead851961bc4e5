// What a journal keeps of a room's outputs: the decisions; digest.h covers the rest. The fields are
// those of JournalVerdict. Plain values. Any thread.
#pragma once

#include "journal/format.h"
#include "world/output.h"

typedef enum verdict_kind {
    VERDICT_MOVE = NAVGATE__V1__JOURNAL_VERDICT__KIND__KIND_MOVE,
    VERDICT_REJECTED = NAVGATE__V1__JOURNAL_VERDICT__KIND__KIND_REJECTED,
    VERDICT_VIOLATION = NAVGATE__V1__JOURNAL_VERDICT__KIND__KIND_VIOLATION,
    VERDICT_ARRIVED = NAVGATE__V1__JOURNAL_VERDICT__KIND__KIND_ARRIVED,
    VERDICT_REPLY = NAVGATE__V1__JOURNAL_VERDICT__KIND__KIND_REPLY,
    VERDICT_JOB = NAVGATE__V1__JOURNAL_VERDICT__KIND__KIND_JOB,
    VERDICT_CROSSING = NAVGATE__V1__JOURNAL_VERDICT__KIND__KIND_CROSSING,
    VERDICT_DIGEST, // Only in a comparison: a step's digest in `flags`, and its number in `id`.
} verdict_kind;

// In the flags of a move, above its corrections: its ends are in the frame of the part that it
// rides.
#define VERDICT_IN_PART_FRAME (1u << 16)

typedef struct verdict {
    verdict_kind kind;
    uint32_t agent_id, player_id, sequence;
    uint64_t id, start_time;
    uint32_t reason, subject, flags, epoch, duration, distance;
    optional_vec3 from, to;
} verdict;

// False for an output that decides nothing.
bool verdict_of(const room_output *output, verdict *out);
// Appends it as a field of a JournalStep.
void verdict_put(byte_array *step, const verdict *said);
// False for a kind that this release does not have.
bool verdict_decode(const Navgate__V1__JournalVerdict *message, verdict *out);
// The static name of a violation's `subject`, such as "leash".
const char *verdict_rule_name(uint32_t rule);
