// A move that cannot get where it was sent: its arrival says so, and the battle server's goes on
// when a way opens.
#include "nav/locate.h"
#include "world/core/alarms.h"
#include "world/move/private.h"
#include "world/space/sides.h"

void moves_block(agent *mover) {
    active_goal *goal = &mover->moves->goal;
    goal->is_blocked = true;
    goal->awaits_way = is_routed(goal->strategy) && !goal->flees;
}

bool moves_is_blocked(const agent *mover) {
    return mover->moves->goal.is_blocked;
}

bool moves_goal_is_in_reach(room *self, const agent *mover) {
    if (goal_is_ashore(mover))
        return false;
    const agent_profile *profile = profile_of(self, mover);
    const nav_view *view = view_of(self, mover);
    path_point at = path_point_of(self, mover);
    nav_spot from = path_of(mover).corners[at.segment + at.airborne].spot, to;
    const active_goal *goal = &mover->moves->goal;
    charge(self, WORK_TO_TRACE);
    if ((goal->comes_near || goal->range) && nav_is_open(view, from.polygon))
        return approach_point(self, mover, from, goal->point, goal->range, goal->stopping_distance)
            .is_near_enough;
    return nav_is_open(view, from.polygon) &&
           nav_sample(view, goal->point, profile->sample_radius, profile->sample_height, &to) &&
           nav_reaches(view, from.polygon, reachable_side(view, from, to).polygon);
}

bool moves_may_go_on(room *self, const agent *mover) {
    const active_goal *goal = &mover->moves->goal;
    return goal->awaits_way && goal->is_servers && !moves_are_waiting(mover) &&
           moves_goal_is_in_reach(self, mover);
}

void request_fall_short(const room *self, const agent *mover, move_request *request, vec3 end) {
    if (aims_freely(request)) {
        request->comes_near = true;
        return;
    }
    request->true_goal = (optional_vec3){true, mover->moves->goal.point};
    request->true_stopping_distance = request->intent.stopping_distance;
    request->intent.target.value = to_wire(profile_of(self, mover), end);
    request->intent.stopping_distance = 0;
    request->corrections |= CORRECTION_CUT_SHORT;
}

void note_if_blocked(const agent *mover, const pending_move *started, active_goal *goal) {
    const move_request *request = &started->request;
    uint32_t strategy = request->intent.strategy;
    goal->is_blocked = is_routed(strategy)
                           ? request->corrections & CORRECTION_CUT_SHORT
                           : started->wall_normal.is_set && strategy != STRATEGY_SLIDE;
    // A follower has its own way of trying again.
    goal->awaits_way =
        (started->is_partial && !request->intent.target_agent) || request->true_goal.is_set;
    if (request->true_goal.is_set) {
        goal->is_ashore = true_goal_is_ashore(mover, started);
        goal->point = request->true_goal.value;
        goal->stopping_distance = request->true_stopping_distance;
    }
}

// At a worker, or once it has landed.
static bool seeks_way_on(const agent_moves *own) {
    return own->pending ? own->pending->request.sender.kind == SENDER_ROOM
                        : own->waiting.count && is_repeat(&own->waiting.items[0]);
}

bool arrival_is_put_off(agent *mover) {
    agent_moves *own = mover->moves;
    own->goal.owes_arrival = own->goal.is_blocked && seeks_way_on(own);
    return own->goal.owes_arrival;
}

void settle_arrival(room *self, agent *mover) {
    agent_moves *own = mover->moves;
    if (own->goal.owes_arrival && !own->pending && !seeks_way_on(own)) {
        own->goal.owes_arrival = false;
        alarm_set(self, mover, ALARM_ARRIVAL, self->now);
    }
}
