// Changing the ground under a room's agents, and repairing their moves to fit. The loop's thread.
#pragma once

#include "world/core/room_state.h"

void ground_open(room *self);
// The last thing that a room does. It hands what would be slow to free to the workers.
void ground_shut_down(room *self);
void ground_close(room *self);

void ground_set_door(room *self, const room_input *input);
// room_is_placing until it is answered, unless it starts a glide with little to cut.
void ground_place_part(room *self, const room_input *input);
void ground_change_map(room *self, const room_input *input);
// room_is_placing until it is answered, if it is too large for the loop.
void ground_change_obstacles(room *self, const room_input *input);
// Another profile is other ground, for that agent alone.
refusal ground_change_profile(room *self, agent *mover, uint32_t profile);

// When a part that has ended its glide is next to join the ground there, or ROOM_NEVER; and that.
uint64_t ground_docking_due(const room *self);
void ground_start_docking(room *self);

// When an obstacle's lifetime next ends, or ROOM_NEVER; and the removal of those that have.
uint64_t ground_expiry_due(const room *self);
void ground_expire(room *self);

typedef ARRAY(obstacle_state) obstacle_state_array;

// Those that stand, in rising order of id. They are valid until the ground changes.
void ground_list_obstacles(room *self, obstacle_state_array *out);
// Tells a player who has just connected of them, as a task.
void ground_greet(room *self, const player *newcomer);

// When a RoomMap that was held back is due, or ROOM_NEVER; and its sending.
uint64_t ground_map_due(const room *self);
void ground_send_map(room *self);
