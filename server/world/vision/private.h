// What visibility keeps. Only this folder includes it.
#pragma once

#include "world/core/room_state.h"

typedef struct agent_visibility {
    uint32_t hidden_from;
    // The rest is used only in a room with a view radius.
    struct grid_cell *cell;
    uint32_t slot;
    nav_xz position;
    player_array viewers;
} agent_visibility;

typedef struct room_visibility {
    uint32_t view_radius;
    id_map cells;
    uint64_t stamp;
    audience audience; // Scratch.
} room_visibility;
