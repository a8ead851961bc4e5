// An agent's life, from spawn to despawn, and the battle server's changes to it. The loop's thread.
#pragma once

#include "world/core/room_state.h"

void agents_open(room *self);
// Says nothing.
void agents_close(room *self);
// As a task: refuses what they have waiting, and frees them.
void agents_shut_down(room *self, refusal why);

void agents_spawn(room *self, const room_input *input);
void agents_despawn(room *self, const room_input *input);
void agents_set_speed(room *self, const room_input *input);
void agents_set_condition(room *self, const room_input *input);
void agents_set_visibility(room *self, const room_input *input);
void agents_set_profile(room *self, const room_input *input);
void agents_set_traits(room *self, const room_input *input);
void agents_set_owner(room *self, const room_input *input);

// Does whatever has fallen due.
void agent_wake(room *self, agent *mover);
