// Single-use permissions to dash, jump or teleport. The loop's thread.
#pragma once

#include "world/core/room_state.h"

void grants_give(room *self, const room_input *input);
void grants_revoke(room *self, const room_input *input);

// The terms of the grant that an intent may spend if it arrived then, or NULL.
const grant_input *grant_for(const agent *holder, const move_intent *intent, uint64_t arrived);
// Notes that the owner may have predicted a move whose grant lapsed before it could have heard.
void grant_missed(room *self, agent *holder, const move_intent *intent, uint64_t arrived);
void grant_spend(agent *holder, uint32_t grant_id);
void grants_clear(agent *holder);
// Those that it can still spend, with what is left of their lifetimes. Gives how many.
uint32_t grants_list(const room *self, const agent *holder, grant_input out[AGENT_GRANT_LIMIT]);
