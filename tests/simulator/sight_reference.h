// Lines of sight by brute force, sharing no code with the room's. Millimetres. One thread.
#pragma once

#include "simulator/match.h"

// Between two points on the world's ground.
certainty line_is_clear(const sim_match *self, vec3 from, vec3 to);
