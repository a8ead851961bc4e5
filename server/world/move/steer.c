// Changing the way that an agent takes, while its goal stays.
#include "world/core/alarms.h"
#include "world/fairness/claim.h"
#include "world/move/private.h"

bool moves_may_steer(const agent *mover) {
    return !mover->moves->goal.terms.runs_to_end && !moves_stop_on_contact(mover);
}

bool moves_is_held_up(const agent *mover) {
    return mover->moves->steering == STEERED_SHORT;
}

uint64_t moves_goal_number(const agent *mover) {
    return mover->moves->goal_number;
}

uint32_t moves_cruising_speed(const agent *mover) {
    const move_terms *terms = &mover->moves->goal.terms;
    if (!terms->asked_speed || terms->runs_to_end)
        return mover->speed;
    return terms->fixed_speed ? terms->asked_speed : SMALLER(terms->asked_speed, mover->speed);
}

static void tell_steering(room *self, agent *mover) {
    publish_move(self, mover, 0);
    moves_restart_search(self, mover);
}

void moves_steer(room *self, agent *mover, const nav_path *path, uint32_t speed,
                 steering_kind kind) {
    agent_moves *own = mover->moves;
    bool is_untold = own->unpublished;
    new_move next = {.token = gate_begin(&own->gate, self->generation),
                     .path = path,
                     .frame = mover->frame,
                     .complete = true,
                     .fields = *published_move(mover),
                     .goal = own->goal,
                     .balance = claim_balance_in_place(self, mover),
                     .is_steered = true,
                     .steering = kind};
    agent_move *move = &next.fields;
    if (kind == STEERED_ASIDE) {
        next.goal.terms = (move_terms){0};
        next.goal.knocked_back = false;
        *move = (agent_move){.strategy = STRATEGY_LINE,
                             .face = move->face,
                             .extra = move->extra,
                             .extra_size = move->extra_size};
    } else {
        move->strategy = own->goal.strategy;
        move->face = kind == STEERED_TO_GOAL ? own->goal.face : (optional_vec3){0};
    }
    move->sync = is_untold ? published_move(mover)->sync : SYNC_UPDATE;
    move->start_time = self->now;
    move->speed = speed;
    commit_move(self, mover, &next);
    if (!is_untold)
        tell_steering(self, mover);
}

void moves_steer_speed(room *self, agent *mover, uint32_t speed) {
    bool is_untold = mover->moves->unpublished;
    commit_remainder(self, mover, speed, 0);
    if (!is_untold)
        tell_steering(self, mover);
}

void moves_settle(room *self, agent *mover) {
    mover->moves->steering = STEERED_TO_GOAL;
    alarm_set(self, mover, ALARM_ARRIVAL, LARGER(self->now, motion_of(mover)->end_time));
}

void moves_route_again(room *self, agent *mover) {
    if (moves_are_waiting(mover))
        return;
    uint64_t goal_number = mover->moves->goal_number;
    for (int tried = 0; tried < 2; tried++) {
        move_request repeat = moves_repeat_request(self, mover);
        repeat.comes_near |= tried > 0;
        moves_submit(self, mover, &repeat);
        if (mover->moves->goal_number != goal_number || !moves_is_held_up(mover) ||
            moves_are_waiting(mover))
            return;
    }
    moves_block(mover);
    moves_settle(self, mover);
}
