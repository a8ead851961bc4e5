#include "world/core/alarms.h"

_Static_assert(ROOM_NEVER == DEADLINE_NEVER, "alarms are deadlines");

static void schedule_first_alarm(room *self, agent *owner) {
    uint64_t due = ROOM_NEVER;
    for (int i = 0; i < ALARM_COUNT; i++)
        due = SMALLER(due, owner->alarms[i]);
    deadline_set(&self->alarms, &owner->next_alarm, due);
}

void alarm_set(room *self, agent *owner, alarm_kind kind, uint64_t due) {
    if (owner->alarms[kind] == due)
        return;
    owner->alarms[kind] = due;
    schedule_first_alarm(self, owner);
}

void alarms_restored(room *self, agent *owner) {
    owner->next_alarm.rank = owner->id;
    schedule_first_alarm(self, owner);
}

void alarms_clear(room *self, agent *owner) {
    for (int i = 0; i < ALARM_COUNT; i++)
        owner->alarms[i] = ROOM_NEVER;
    owner->next_alarm.rank = owner->id;
    deadline_set(&self->alarms, &owner->next_alarm, DEADLINE_NEVER);
}

bool alarm_rings(room *self, agent *owner, alarm_kind kind) {
    if (owner->alarms[kind] > self->now)
        return false;
    alarm_set(self, owner, kind, ROOM_NEVER);
    return true;
}

agent *alarms_first_agent(const room *self) {
    return OWNER_OF(schedule_first(&self->alarms), agent, next_alarm);
}
