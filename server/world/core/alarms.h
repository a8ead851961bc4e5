// When each agent next needs the room's attention. One with no alarm costs nothing.
#pragma once

#include "world/core/room_state.h"

// ROOM_NEVER clears it.
void alarm_set(room *self, agent *owner, alarm_kind kind, uint64_t due);
// Also for a new agent.
void alarms_clear(room *self, agent *owner);
// For one whose `alarms` have been read from a snapshot.
void alarms_restored(room *self, agent *owner);
// Clears the alarm if it is due, and says whether it was. Most are set again at once, so the agent
// keeps its place in the room's schedule until then, or until the second of these.
bool alarm_rings(const room *self, agent *owner, alarm_kind kind);
void alarms_reschedule(room *self, agent *owner);
// The agent whose alarm is next, of a room that has one.
agent *alarms_first_agent(const room *self);

static inline uint64_t alarms_next(const room *self) {
    return schedule_next(&self->alarms);
}
