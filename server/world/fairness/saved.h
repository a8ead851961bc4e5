// What fairness saves, and what a restart does to it. See core/saved.h.
#pragma once

#include "world/core/saved.h"

extern const saved_type saved_terms, saved_balance, saved_agent_fairness, saved_room_fairness;

// Nobody was heard for `outage`, up to the time `resumed`.
void fairness_note_restart(room *self, uint64_t resumed, uint32_t outage);
// Its owner may have acted on what the room has lost. Until it can have heard of the room as that
// is at `told`, its first claim that fails is corrected but is no offence.
void fairness_excuse_restart(const room *self, agent *mover, uint64_t told);
