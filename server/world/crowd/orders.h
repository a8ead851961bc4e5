// Orders that outlast a move: chases, walks by waypoints, and charges. This is how the rest of the
// room reaches them. The loop's thread.
#pragma once

#include "world/move/moves.h"

// As in a move_observer. These start, continue and end orders, as committed requests ask.
void orders_note_commit(room *self, agent *mover, const move_request *request);
void orders_note_publish(room *self, const agent *mover);
void orders_note_step(agent *mover, const move_request *step);
bool orders_arrive(room *self, agent *mover, const arrived_event *arrived);

// After the last agent is freed.
void orders_close(room *self);
// For an agent that leaves. Its followers go to where it last was.
void orders_remove_agent(room *self, agent *mover);
// Says nothing.
void orders_free_agent(agent *mover);
// At its death.
void orders_end(room *self, agent *mover);
// Its condition or speed has changed, which may have stopped its move, or may let it go on.
void orders_note_mobility(room *self, agent *mover);
// It has gained or lost a body, or that has changed.
void orders_note_body(room *self, agent *mover);
// A follower that could not get through tries again.
void orders_note_ground(room *self, agent *mover);
// What it next asks for, on a chase or a walk by waypoints; NULL if it is on neither.
const move_request *orders_step(const agent *mover);
// On ALARM_ORDER.
void orders_check(room *self, agent *mover);
