#include "world/crowd/patrol.h"

#include "world/core/alarms.h"
#include "world/core/work.h"
#include "world/crowd/saved.h"
#include "world/move/saved.h"
#include "world/space/trajectory.h"

// A loop whose stops are all in one place must not spin.
#define SHORTEST_LAP_MS 250
#define RETRY_MS 250

typedef struct patrol {
    move_request step;
    uint64_t lap_began;
    bool is_on_leg; // The committed move is the present leg, and has not arrived there.
    bool has_told_blocked;
} patrol;

void patrol_start(agent *mover, const move_request *request) {
    mover->patrol = NEW(patrol, 1);
    *mover->patrol = (patrol){.step = moves_step_of(request), .is_on_leg = true};
}

const move_request *patrol_step(const agent *mover) {
    return &mover->patrol->step;
}

void patrol_stop(room *self, agent *mover) {
    if (!mover->patrol)
        return;
    free(mover->patrol);
    mover->patrol = NULL;
    alarm_set(self, mover, ALARM_ORDER, ROOM_NEVER);
}

void patrol_interrupt(room *self, agent *mover) {
    if (!mover->patrol)
        return;
    mover->patrol->is_on_leg = false;
    alarm_set(self, mover, ALARM_ORDER, LARGER(self->now, motion_of(mover)->end_time));
}

void patrol_note_step(agent *mover) {
    if (mover->patrol)
        mover->patrol->is_on_leg = true;
}

bool patrol_arrives(room *self, agent *mover, const arrived_event *arrived) {
    patrol *own = mover->patrol;
    if (!own->is_on_leg)
        return true;
    bool was_blocked = own->has_told_blocked;
    own->has_told_blocked = arrived->blocked;
    if (arrived->blocked)
        return !was_blocked;
    uint32_t leg;
    if (!moves_next_leg(mover, &leg)) {
        patrol_stop(self, mover);
        return true;
    }
    uint64_t due = self->now;
    if (leg == 0)
        due = own->lap_began = next_period(self, LARGER(due, own->lap_began + SHORTEST_LAP_MS));
    own->is_on_leg = false;
    alarm_set(self, mover, ALARM_ORDER, due);
    return false;
}

// A leg that is refused, as when the workers are busy, is asked for again.
void patrol_check(room *self, agent *mover) {
    if (mover->patrol->is_on_leg || !moves_full_speed(mover, &mover->patrol->step))
        return;
    if (!moves_are_waiting(mover)) {
        move_request step = mover->patrol->step;
        moves_submit(self, mover, &step);
    }
    if (!mover->patrol->is_on_leg)
        alarm_set(self, mover, ALARM_ORDER, next_period(self, self->now + RETRY_MS));
}

static void patrol_restored(loading *from, void *value) {
    const move_request *step = &((patrol *)value)->step;
    load_requires(from,
                  step->sender.kind == SENDER_ROOM && step->itinerary == ITINERARY_ACTIVE &&
                      moves_can_serve(from->agent, step->itinerary) && !step->intent.target_agent,
                  "its patrol has no waypoints");
}

// clang-format off
#define SAVED_STRUCT patrol
SAVED_TYPE(saved_patrol, "SavedPatrol", patrol_restored,
    SAVE(1, step, AS(saved_request)),
    SAVE(2, lap_began, AS_TIME),
    SAVE(3, is_on_leg, AS_FLAG),
    SAVE(4, has_told_blocked, AS_FLAG));
// clang-format on
