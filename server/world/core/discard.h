// Ground that thousands of obstacles have cut takes milliseconds to free, so a worker does that.
// The loop's thread.
#pragma once

#include "world/core/room_state.h"

bool map_is_heavy(const map_generation *map);
// Takes over the reference. The room does not wait for the job, and ignores its return.
void discard_map(room *self, const map_generation *map);
