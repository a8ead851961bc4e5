// The battle server's questions. Each is answered now, or when a worker has. The loop's thread.
#pragma once

#include "world/core/saved.h"

// The seed is for random points that bring none.
void queries_open(room *self, uint64_t seed);
void queries_close(room *self);
// Those that were at workers are forgotten.
void queries_note_restart(room *self);
extern const saved_type saved_queries;

// Of the ground.
void query_sample_position(room *self, const room_input *input);
void query_find_path(room *self, const room_input *input);
void query_raycast(room *self, const room_input *input);
void query_random_point(room *self, const room_input *input);

// Of who is in the room.
void query_room(room *self, const room_input *input);
void query_agent(room *self, const room_input *input);
void query_positions(room *self, const room_input *input);
void query_area(room *self, const room_input *input);
