#include "world/core/alarms.h"

_Static_assert(ROOM_NEVER == DEADLINE_NEVER, "alarms are deadlines");

void alarms_reschedule(room *self, agent *owner) {
    uint64_t due = ROOM_NEVER;
    for (int i = 0; i < ALARM_COUNT; i++)
        due = SMALLER(due, owner->alarms[i]);
    deadline_set(&self->alarms, &owner->next_alarm, due);
}

void alarm_set(room *self, agent *owner, alarm_kind kind, uint64_t due) {
    if (owner->alarms[kind] == due)
        return;
    owner->alarms[kind] = due;
    alarms_reschedule(self, owner);
}

void alarms_restored(room *self, agent *owner) {
    owner->next_alarm.rank = owner->id;
    alarms_reschedule(self, owner);
}

void alarms_clear(room *self, agent *owner) {
    for (int i = 0; i < ALARM_COUNT; i++)
        owner->alarms[i] = ROOM_NEVER;
    owner->next_alarm.rank = owner->id;
    deadline_set(&self->alarms, &owner->next_alarm, DEADLINE_NEVER);
}

bool alarm_rings(const room *self, agent *owner, alarm_kind kind) {
    if (owner->alarms[kind] > self->now)
        return false;
    owner->alarms[kind] = ROOM_NEVER;
    return true;
}

agent *alarms_first_agent(const room *self) {
    return OWNER_OF(schedule_first(&self->alarms), agent, next_alarm);
}
