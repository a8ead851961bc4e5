// Agents' bodies, and the steering that keeps them apart. A move is committed only as far as it
// touches nobody, so steering is a matter of ordinary moves. An agent with no body costs nothing
// here. The loop's thread.
#pragma once

#include "world/move/moves.h"

// It passes what it hears on to the orders.
extern const move_observer crowd_observer;

// After the last agent is freed.
void crowd_close(room *self);

// After a change of anything that bears on its body: traits, profile, condition, owner or hiding.
// Gives whether its radius changed.
bool body_update(room *self, agent *mover);
// A sighting_observer: whom it may keep clear of, and who of it, depends on who sees it.
void body_note_sighting(room *self, agent *mover);
void body_free(agent *mover);
// On ALARM_STEERING.
void body_steer(room *self, agent *mover);
