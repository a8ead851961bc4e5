// A crowd played by the real rules, with workers that answer at once. Main thread only.
#pragma once

#include "maps/generation.h"
#include "support/crowds/scene.h"

typedef struct room_result {
    crowd_result seen;
    uint64_t passes;         // The last resort.
    uint32_t extra_arrivals; // Beyond one for each walker that was sent once.
} room_result;

// On one of the five scenes' own ground.
room_result crowd_play_scene(const crowd_scene *scene);
// Walkers of mixed radii and speeds, somewhere on the map, half of them to one point. An obstacle
// comes and goes among them. False if no place there has room for a crowd.
bool crowd_play_on_map(const map_generation *map, uint64_t seed, room_result *out);
