// Zones: who is inside each, when that changes, and what it does to them. Crossings are solved from
// published moves a second ahead, and wait for their moments. A room that has set no zone keeps
// nothing, and every function here accepts that. The loop's thread.
#pragma once

#include "world/core/room_state.h"

// Starts a task that frees the zones, after the one that frees the agents.
void zones_shut_down(room *self);
// Before its agents are freed.
void zones_close(room *self);

void zones_set(room *self, const room_input *input);
void zones_remove(room *self, const room_input *input);
// Adds them in rising order of id. They borrow from the room until its next input.
void zones_list(const room *self, zone_state_array *out);

// When zones_wake is next needed. It comes before anything else that is due then.
uint64_t zones_due(const room *self);
void zones_wake(room *self);

// Once it is in the index, and before anybody is told of it.
void zones_add_agent(room *self, agent *mover);
// It leaves every zone, and those that go with it end. May start a task.
void zones_remove_agent(room *self, agent *mover);
// The same, saying nothing.
void zones_free_agent(room *self, agent *mover);
// After its teams may have changed.
void zones_note_teams(room *self, agent *mover);
// After a gliding part has been sent somewhere else. May start a task.
void zones_note_glide(room *self);

// Sets the speed that it has outside every zone, and re-times it.
void zones_set_base_speed(room *self, agent *mover, uint32_t speed);
