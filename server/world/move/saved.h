// What moves save, and what a restart does to them. See core/saved.h.
#pragma once

#include "world/core/saved.h"
#include "world/move/request.h"

extern const saved_type saved_chase_plan, saved_request, saved_agent_moves, saved_room_moves;

// Gives the agent's trajectory its path, once both have been read.
void moves_restored(loading *from, agent *mover);
// Whether the agent has the waypoints that the request refers to.
bool moves_can_serve(const agent *mover, itinerary_kind walked);
// Once the agent is whole. If the config or the release has changed the ground under its path, it
// stands on the nearest ground, and sets out for its goal again.
void moves_fit_to_ground(const loading *from, agent *mover);
// Its requests' connections are gone, and its search is made again. Its version and its epoch rise
// by `leap`.
void moves_note_restart(room *self, agent *mover, uint32_t leap);
