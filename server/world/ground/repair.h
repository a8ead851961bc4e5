// Repairing an agent's path when the ground changes. It gets a new Move only if anyone could tell.
#pragma once

#include "world/ground/footing.h"
#include "world/move/moves.h"

// An agent whose new move has not been told yet.
typedef struct repaired_agent {
    agent *mover;
    bool reroutes;
    move_request reroute;
} repaired_agent;

typedef ARRAY(repaired_agent) repaired_list;

// Tells nobody: telling looks at other agents, which may still stand on the old ground.
// The room and the agent already have the view `change->after`. With `announce`, the move is sent
// again on a new epoch even if it is the same.
void repair_agent(room *self, agent *mover, const ground_change *change, bool announce,
                  repaired_list *unpublished);
// For a rider whose part has no ground for it any more: it stands on the world's nearest.
void repair_set_down(room *self, agent *mover, const ground_change *change,
                     repaired_list *unpublished);
// After any repair of its own: lists it if it was blocked and can now go on.
void repair_if_way_opened(room *self, agent *mover, repaired_list *unpublished);
// Once every agent is on the new ground.
void repair_publish(room *self, repaired_agent *repaired);
