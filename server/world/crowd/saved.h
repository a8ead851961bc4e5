// What bodies and orders save. See core/saved.h.
#pragma once

#include "world/core/saved.h"

extern const saved_type saved_body, saved_following, saved_patrol, saved_flat_box;
// Of an agent: the box that its charge sweeps.
extern const saved_adapter saved_charge;

// Once its moves are.
void crowd_restored(loading *from, agent *mover);
// Once all agents are there.
void followers_restored(loading *from);
