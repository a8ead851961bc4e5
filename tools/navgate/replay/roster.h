// Writes a match's players and agents into a timeline: who they are, how they move, and who is told
// of whom. Milliseconds. The caller owns it. One thread.
#pragma once

#include "navgate/replay/timeline.h"
#include "world/room.h"

typedef struct roster roster;

// The timeline is borrowed, and begins at `start`.
roster *roster_new(timeline *tracks, uint64_t start);
void roster_free(roster *self);
// For each output of a replay, whose room's clock reads `time` on the timeline.
void roster_observe(roster *self, const room *source, uint64_t time, const room_output *output);
// After the last.
void roster_finish(roster *self);
