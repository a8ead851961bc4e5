// Walking by waypoints, once or round and round: each leg starts as the one before it arrives. An
// agent has a `patrol` only while it does. The loop's thread.
#pragma once

#include "world/move/moves.h"

// The request's first leg has been committed.
void patrol_start(agent *mover, const move_request *request);
const move_request *patrol_step(const agent *mover);
// These three accept an agent that has none.
void patrol_note_step(agent *mover);
void patrol_stop(room *self, agent *mover);
// Its move is no longer its leg, which it takes up again when it can.
void patrol_interrupt(room *self, agent *mover);
// As in a move_observer.
bool patrol_arrives(room *self, agent *mover, const arrived_event *arrived);
void patrol_check(room *self, agent *mover);
