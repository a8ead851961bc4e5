// What fairness keeps. Only this folder includes it.
#pragma once

#include "world/fairness/fairness.h"
#include "world/fairness/pace.h"

typedef struct grant {
    grant_input terms;
    uint64_t lapses; // By age or revocation.
    bool revoked;
} grant;

typedef struct agent_fairness {
    pace pace;
    odometer odometer;
    move_terms terms; // Of the committed move.
    uint64_t excused_until;
    ARRAY(grant) grants;
} agent_fairness;

typedef struct past_map {
    const map_generation *map;
    uint64_t until;
} past_map;

typedef struct room_fairness {
    ARRAY(past_map) past_maps;
} room_fairness;
