// What the ground saves: doors, parts and obstacles. See core/saved.h.
#pragma once

#include "world/core/saved.h"

extern const saved_type saved_ground;

// What was at a worker is forgotten. Dockings and expiries start again by themselves.
void ground_note_restart(room *self);
