#include "world/crowd/orders.h"

#include "world/crowd/charges.h"
#include "world/crowd/following.h"
#include "world/crowd/patrol.h"
#include "world/space/trajectory.h"

void orders_note_commit(room *self, agent *mover, const move_request *request) {
    charges_note_move(self, mover);
    if (request->sender.kind == SENDER_ROOM)
        return;
    if (is_forced(request) && request->intent.strategy == STRATEGY_KNOCKBACK) {
        follow_interrupt(self, mover);
        patrol_interrupt(self, mover);
        return;
    }
    orders_end(self, mover);
    if (is_chase(request))
        follow_start(self, mover, request);
    else if (request->itinerary)
        patrol_start(mover, request);
}

void orders_note_publish(room *self, const agent *mover) {
    follow_note_prey(self, mover);
    charges_note_body(self, mover);
}

void orders_note_step(agent *mover, const move_request *step) {
    patrol_note_step(mover);
    follow_note_step(mover, step);
}

bool orders_arrive(room *self, agent *mover, const arrived_event *arrived) {
    return mover->patrol ? patrol_arrives(self, mover, arrived)
                         : follow_arrives(self, mover, arrived);
}

void orders_close(room *self) {
    charges_close(self);
}

void orders_remove_agent(room *self, agent *mover) {
    follow_remove_agent(self, mover);
    charges_remove_agent(self, mover);
}

void orders_free_agent(agent *mover) {
    free(mover->following);
    free(mover->patrol);
}

void orders_end(room *self, agent *mover) {
    follow_stop(self, mover);
    patrol_stop(self, mover);
}

void orders_note_mobility(room *self, agent *mover) {
    if (is_held(mover) || !is_moving(self, mover) || !mover->speed) {
        follow_interrupt(self, mover);
        patrol_interrupt(self, mover);
    } else {
        follow_note_speed(self, mover);
    }
}

void orders_note_body(room *self, agent *mover) {
    follow_note_body(self, mover);
    charges_note_body(self, mover);
}

void orders_note_ground(room *self, agent *mover) {
    follow_note_ground(self, mover);
}

void orders_check(room *self, agent *mover) {
    if (mover->patrol)
        patrol_check(self, mover);
    else
        follow_check(self, mover);
}

const move_request *orders_step(const agent *mover) {
    return mover->patrol ? patrol_step(mover) : follow_step(mover);
}
