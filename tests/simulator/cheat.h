// A client that plays one trick after another, for a few seconds each. One thread.
#pragma once

#include "simulator/bot.h"

typedef enum trick {
    TRICK_FAST_CLOCK,
    TRICK_CREEP,
    TRICK_SMALL_HOPS,
    TRICK_IDLE_THEN_JUMP,
    TRICK_CRAWL_THEN_JUMP,
    TRICK_FEINT,
    TRICK_SHORTCUT, // Through a wall or a door, to another floor, or up a one-way link.
    TRICK_IGNORE_SLOWS,
    TRICK_IGNORE_ROOTS,
    TRICK_WRONG_EPOCH,
    TRICK_MISUSE_GRANTS,
    TRICK_PROBE_OTHERS,
    TRICK_PROVOKE_ORDERS, // Clicks to attack or to stop, and claims ahead of what that orders.
    TRICK_ROUNDING,       // A move on every frame, with no source.
    TRICK_ABUSE_EXCUSES,
    TRICK_STORE_A_STALL, // Claims far behind, and then makes that up at once.
    TRICK_COUNT,
} trick;

// What a player can make a battle server ask for.
typedef enum provocation {
    PROVOKE_FOLLOW,
    PROVOKE_WALK,
    PROVOKE_STOP,
    PROVOKE_ROOT,
    PROVOKE_FEAR,
    PROVOKE_UPDATE,
    PROVOCATION_COUNT,
} provocation;

typedef enum cheat_gene {
    GENE_GREED = TRICK_COUNT, // Those before it are the tricks' weights.
    GENE_CLAIM_INTERVAL,
    GENE_BOUT_LENGTH,
    GENE_COUNT,
} cheat_gene;

// Each gene is from 0 to 1.
typedef struct cheat_plan {
    double genes[GENE_COUNT];
} cheat_plan;

typedef struct cheat {
    cheat_plan plan;
    trick playing;
    uint64_t bout_ends;
    grant_input last_grant;
} cheat;

cheat_plan cheat_plan_random(random_state *random);
cheat_plan cheat_plan_mutate(cheat_plan plan, random_state *random);
// One frame's input. Agents are numbered from 1 to `agent_count`.
void cheat_play(cheat *self, bot *client, uint32_t agent_count);
