// What a room saves of itself, its players and its agents. See core/saved.h.
#pragma once

#include "world/core/saved.h"

// One struct's share of SavedRoom's fields.
typedef struct saved_section {
    const saved_type *type;
    size_t pointer; // The offset in the room of the pointer to it, which may be NULL. 0: the room.
} saved_section;

// In rising order of field number, which is the order in which they are restored. The last has no
// type.
extern const saved_section saved_sections[];
extern const saved_type saved_room, saved_spawns, saved_agent;
extern const saved_adapter saved_agents;

// When an alarm, a docking or an expiry is next due.
uint64_t room_next_due(const room *self);
// All that a restart does to a room with no player connected and no job out, whose clock has still
// to get to `restart.now`. A restored room has been through it.
void room_note_restart(room *self, room_restart restart);
