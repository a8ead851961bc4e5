// Following another agent: a new route only when it has strayed from where the last one led. The
// loop's thread.
#pragma once

#include "world/move/moves.h"

// Starts, continues and ends following, as committed requests ask.
extern const move_observer following_observer;

// For an agent that leaves. Its followers finish the moves that they are on.
void follow_remove_agent(room *self, agent *mover);
// Says nothing.
void follow_free_agent(agent *mover);
void follow_stop(room *self, agent *mover);
// If it follows someone, it routes again soon, whether or not the leader has moved.
void follow_retry(room *self, agent *mover);
// The same, if its last route fell short.
void follow_retry_if_blocked(room *self, agent *mover);
// On ALARM_FOLLOW.
void follow_check(room *self, agent *mover);
