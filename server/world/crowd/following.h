// Following another agent: when a follower plans again, and what the battle server hears of it.
// Each of these accepts an agent that follows nobody. The loop's thread.
#pragma once

#include "world/move/moves.h"

// The request's first move has been committed.
void follow_start(room *self, agent *mover, const move_request *request);
void follow_stop(room *self, agent *mover);
void follow_remove_agent(room *self, agent *mover);
// Its move may no longer be its chase, which it takes up again when it can.
void follow_interrupt(room *self, agent *mover);

// Each is told after the thing that it names has changed.
void follow_note_step(agent *mover, const move_request *step);
void follow_note_speed(room *self, agent *mover);
void follow_note_body(room *self, agent *mover);
void follow_note_ground(room *self, agent *mover);
void follow_note_prey(room *self, const agent *prey);

// NULL unless it follows somebody.
const move_request *follow_step(const agent *mover);
// Whether both have places round one prey.
bool follow_share_pack(const agent *first, const agent *second);

// As in a move_observer.
vec3 follow_aim(room *self, agent *mover, const agent *prey, move_request *request);
bool follow_arrives(room *self, agent *mover, const arrived_event *arrived);
void follow_check(room *self, agent *mover);
