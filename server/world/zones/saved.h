// What zones save: themselves, and who is inside each. Crossings that lie ahead are solved again.
// See core/saved.h.
#pragma once

#include "world/core/saved.h"

extern const saved_type saved_room_zones, saved_agent_zones;
// Of a room, whether it has ever had a zone; and of an agent, its saved_agent_zones.
extern const saved_adapter saved_has_zones, saved_visits;

// Once all agents are there.
void zones_restored(loading *from);
// Every zone and every agent looks again.
void zones_note_restart(room *self);
