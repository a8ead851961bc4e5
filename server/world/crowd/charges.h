// Moves that stop on contact. Each is published whole, and has an alarm for the moment at which it
// first touches a body, solved again whenever either changes course. The loop's thread.
#pragma once

#include "world/core/room_state.h"

void charges_close(room *self);
// A request of the agent's has been committed.
void charges_note_move(room *self, agent *mover);
// Its move or its body has changed, whether it charges or may be in the way of one that does.
void charges_note_body(room *self, const agent *mover);
void charges_remove_agent(room *self, agent *mover);
// On ALARM_CONTACT.
void charges_check(room *self, agent *mover);
