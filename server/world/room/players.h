// A room's players: who is admitted, who is connected, and which map each has loaded. The loop's
// thread.
#pragma once

#include "world/core/room_state.h"

void players_admit(room *self, const room_input *input);
void players_remove(room *self, const room_input *input);
// These ignore a player that is not admitted.
void players_connect(room *self, uint32_t id);
void players_disconnect(room *self, uint32_t id);
void players_load_map(room *self, uint32_t id, const char *version);
void players_close(room *self);
