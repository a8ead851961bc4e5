// What vision saves. Who sees whom is worked out again as players come back. See core/saved.h.
#pragma once

#include "world/core/saved.h"

extern const saved_type saved_agent_visibility, saved_room_visibility;

// With no player connected. A room with fog then looks at every agent.
void visibility_note_restart(room *self);
