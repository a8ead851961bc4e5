// Agents' bodies. The loop's thread.
#pragma once

#include "world/core/room_state.h"

// After a change of anything that bears on its body: traits, profile, condition, owner or hiding.
// Gives whether its radius changed.
bool body_update(room *self, agent *mover);
void body_free(room *self, agent *mover);
