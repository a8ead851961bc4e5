// A body's life, and what it does each time that it wakes.
#include "world/core/alarms.h"
#include "world/crowd/following.h"
#include "world/crowd/orders.h"
#include "world/crowd/private.h"

#define LANDING_NOTICE_MS 250
#define SLOWEST_CROSSING 20 // A part of its speed.

void crowd_close(room *self) {
    room_crowd *own = self->crowd;
    if (!own)
        return;
    array_free(&own->found);
    array_free(&own->neighbours);
    array_free(&own->path);
    array_free(&own->forecast.pieces);
    free(own);
}

uint64_t room_crowd_passes(const room *self) {
    return self->crowd ? self->crowd->passes : 0;
}

void body_free(agent *mover) {
    if (mover->body)
        array_free(&mover->body->route);
    free(mover->body);
    mover->body = NULL;
}

void body_fit(room *self, agent *mover) {
    mover->radius =
        mover->traits.radius ? mover->traits.radius : profile_of(self, mover)->ground.radius;
    mover->has_body = mover->radius && mover->condition != CONDITION_DEAD;
    if (has_body(mover) && !mover->body)
        mover->body = NEW(body, 1);
    if (mover->body && !self->crowd)
        self->crowd = NEW(room_crowd, 1);
}

bool body_update(room *self, agent *mover) {
    uint32_t before = mover->radius;
    body_fit(self, mover);
    if (has_body(mover))
        mover->body->seen_version = 0;
    index_update(self, mover);
    if (mover->body)
        alarm_set(self, mover, ALARM_STEERING, self->now);
    orders_note_body(self, mover);
    return mover->radius != before;
}

void body_note_sighting(room *self, agent *mover) {
    if (!has_body(mover))
        return;
    mover->body->seen_version = 0;
    alarm_set(self, mover, ALARM_STEERING, self->now);
}

static void notice_new_goal(room *self, agent *mover) {
    body *own = mover->body;
    if (own->goal_number != moves_goal_number(mover))
        adopt_move(self, mover);
    else if (!is_idle(mover) && !moves_is_held_up(mover) && !is_moving(self, mover))
        own->route.count = 0;
}

// One that is no longer steered goes on to where it was sent, as any other agent would.
static void release(room *self, agent *mover) {
    if (moves_is_held_up(mover) && !moves_are_waiting(mover)) {
        move_request repeat = moves_repeat_request(self, mover);
        moves_submit(self, mover, &repeat);
    }
    mover->body->route.count = 0;
    mover->body->goal_number = 0;
}

static double next_look(const room *self, const agent *mover, double acts_at) {
    if (!is_moving(self, mover))
        return acts_at;
    uint64_t routine = SMALLER(beat_by(self, self->now + INDEX_LOOKAHEAD_MS - REACTION_MS),
                               motion_of(mover)->end_time);
    return SMALLER(acts_at, (double)routine);
}

static bool is_on_course(const agent *mover) {
    return !moves_is_held_up(mover) && !mover->body->must_change_lane &&
           motion_of(mover)->speed == moves_cruising_speed(mover);
}

// Gives when it should think again, even if no contact comes.
static double choose_course(room *self, agent *mover, contact ahead, bool must_act,
                            bool is_new_order) {
    body *own = mover->body;
    if (must_act && ahead.pushes && is_idle(mover))
        ask_to_yield(self, ahead.other, mover);
    bool yields = is_yielding(self, mover), tangled = !yields && is_tangled(self, mover);
    bool is_content =
        is_idle(mover) ? !own->home.is_set || is_moving(self, mover) : is_on_course(mover);
    if (is_content && !must_act && !yields && !tangled)
        return INFINITY;
    planner plan;
    if (!planner_open(&plan, self, mover, ahead.other))
        return replan_time(self, self->now);
    // Stopping is always possible, and at any moment.
    bool has_just_planned = self->now < own->planned_at + REPLAN_MS && !is_new_order;
    if (has_just_planned || (is_idle(mover) && !yields && must_act)) {
        if (must_act && !ahead.pushes && (is_idle(mover) || ahead.time < plan.now + 2 * REPLAN_MS))
            stop_at(&plan, ahead.time);
        return replan_time(self, has_just_planned ? own->planned_at : self->now);
    }
    gather_neighbours(&plan);
    if (yields)
        return make_way(&plan);
    if (is_idle(mover))
        return tangled ? untangle(&plan) : go_home(&plan);
    double again = walk_on(&plan, ahead, is_new_order);
    return tangled && !is_moving(self, mover) && is_stalled(self, mover) ? untangle(&plan) : again;
}

// It cannot stop on a link, so it slows while its landing is taken. Gives when to think again.
static double cross_link(room *self, agent *mover, contact ahead, double lands) {
    double now = (double)self->now;
    uint32_t speed = motion_of(mover)->speed / 2;
    if (!can_steer(mover) || !moves_may_steer(mover) || ahead.time > lands + 1 ||
        speed < moves_cruising_speed(mover) / SLOWEST_CROSSING)
        return ceil(lands);
    if (lands > now + LANDING_NOTICE_MS)
        return lands - LANDING_NOTICE_MS;
    moves_steer_speed(self, mover, speed);
    return now + REPLAN_MS;
}

static void think(room *self, agent *mover, bool is_new_order) {
    body *own = mover->body;
    double now = (double)self->now, acts_at, again = INFINITY;
    bool has_new_move = own->seen_version != published_move(mover)->version;
    own->is_thinking = true;
    own->thought_at = self->now;
    if (!has_new_move)
        index_refresh(self, mover);
    own->seen_version = published_move(mover)->version;
    if (mover->owner)
        release(self, mover);
    else
        notice_new_goal(self, mover);
    contact ahead = look_ahead(self, mover, has_new_move, &acts_at);
    const forecast_piece *piece = forecast_piece_at(forecast_of(mover), now);
    if (piece->airborne) {
        again = cross_link(self, mover, ahead, piece->until);
    } else if (self->now < own->intangible_until) {
        again = (double)own->intangible_until;
    } else if (can_steer(mover) && (moves_may_steer(mover) || !is_moving(self, mover))) {
        bool must_act = acts_at <= now + REPLAN_MS || (is_new_order && ahead.other);
        again = choose_course(self, mover, ahead, must_act, is_new_order);
    } else {
        is_tangled(self, mover);
    }
    if (!mover->owner && own->goal_number != moves_goal_number(mover))
        again = now; // It has been routed again.
    if (own->seen_version != published_move(mover)->version) {
        own->seen_version = published_move(mover)->version;
        ahead = look_ahead(self, mover, true, &acts_at);
    }
    double soonest = SMALLER(replan_time(self, self->now), ahead.pushes ? INFINITY : ahead.time);
    again = SMALLER(again, next_look(self, mover, LARGER(in_good_time(self, acts_at), soonest)));
    alarm_set(self, mover, ALARM_STEERING,
              isinf(again) ? ROOM_NEVER : LARGER((uint64_t)again, self->now + 1));
    own->is_thinking = false;
}

void body_steer(room *self, agent *mover) {
    if (has_body(mover)) {
        think(self, mover, false);
        return;
    }
    release(self, mover);
    body_free(mover);
}

// Before anybody is told, so that an order that needs a detour is still one move.
static void on_committed(room *self, agent *mover, const move_request *request) {
    orders_note_commit(self, mover, request);
    if (!has_body(mover) || mover->owner || mover->body->is_thinking)
        return;
    body *own = mover->body;
    uint64_t progressed_at = own->progressed_at, queue_moved_at = own->queue_moved_at;
    // A new step of the same order does not end its wait.
    bool was_waiting =
        request->sender.kind == SENDER_ROOM && !is_idle(mover) && own->cut_segment != NAV_NONE;
    adopt_move(self, mover);
    if (was_waiting) {
        own->progressed_at = progressed_at;
        own->queue_moved_at = queue_moved_at;
    }
    // A teleport or a stop is told as it is, whatever must follow it.
    if (is_idle(mover))
        own->seen_version = 0;
    else
        think(self, mover, true);
}

static void on_published(room *self, const agent *mover) {
    orders_note_publish(self, mover);
    if (has_body(mover) && !mover->body->is_thinking &&
        mover->body->seen_version != published_move(mover)->version)
        alarm_set(self, find_agent(self, mover->id), ALARM_STEERING, self->now);
}

const move_observer crowd_observer = {on_committed, on_published, follow_aim, orders_note_step,
                                      orders_arrive};
