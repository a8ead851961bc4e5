#include "world/crowd/following.h"

#include "world/core/alarms.h"
#include "world/core/beats.h"
#include "world/core/emit.h"
#include "world/crowd/chase.h"

// While the prey does as was assumed, a follower only looks whether it has fallen behind.
#define STEADY_INTERVAL_MS 1000
// At the end of a move it plans again at once, but never in a tight loop.
#define LEAST_INTERVAL_MS 20
// A moving prey may stray by this much, or by this part of the follower's lag if that is more.
#define STRAY_MM 500
#define STRAY_SHARE 0.25
#define SETTLED_STRAY_MM 10
// A change of velocity counts as the stray that it comes to in this time.
#define ANTICIPATION_MS 500
#define STEADY_STRAY_MM 5
// In slacks: the lag at which it runs again, and that at which it no longer counts as caught up.
#define FALLEN_BEHIND 1.5
#define LEFT_BEHIND 3
// One that the crowd kept from its place has the places given out again, so many times.
#define PLACE_RETRY_LIMIT 3
// More followers than this are told of their prey's move by a task.
#define FEW_FOLLOWERS 64

static following *following_of(agent *mover) {
    if (!mover->following)
        mover->following = NEW(following, 1);
    return mover->following;
}

static bool is_following(const agent *mover) {
    return mover->following && mover->following->prey;
}

const move_request *follow_step(const agent *mover) {
    return is_following(mover) ? &mover->following->step : NULL;
}

bool follow_share_pack(const agent *first, const agent *second) {
    return is_following(first) && is_following(second) && first->following->has_place &&
           second->following->has_place && first->following->prey == second->following->prey;
}

static void check_by(room *self, agent *mover, uint64_t due) {
    charge(self, WORK_TO_VISIT);
    due = next_period(self, LARGER(due, self->now));
    if (due < mover->alarms[ALARM_ORDER])
        alarm_set(self, mover, ALARM_ORDER, due);
}

static void plan_soon(room *self, agent *mover) {
    mover->following->must_plan = true;
    check_by(self, mover, mover->following->plan.time + LEAST_INTERVAL_MS);
}

// Gives the next.
static agent *prompt(room *self, agent *mover) {
    following *own = mover->following;
    own->is_prompted = true;
    check_by(self, mover, own->has_place ? own->prey->following->pack.reacts_at : own->quiet_until);
    return own->next;
}

typedef struct horde_call {
    uint32_t prey_id; // 0 once it has begun.
    agent *next;
} horde_call;

static bool call_next_follower(room *self, void *state) {
    horde_call *call = state;
    const agent *prey = call->prey_id ? find_agent(self, call->prey_id) : NULL;
    call->prey_id = 0;
    if (prey)
        call->next = prey->following->first_follower;
    if (call->next)
        call->next = prompt(self, call->next);
    return !call->next;
}

void follow_note_prey(room *self, const agent *prey) {
    if (!prey->following)
        return;
    pack *places = &prey->following->pack;
    if (self->now > places->reacts_at)
        places->reacts_at = LARGER(self->now, places->reacts_at + CHASE_INTERVAL_MS);
    if (prey->following->follower_count > FEW_FOLLOWERS) {
        ((horde_call *)task_start(self, call_next_follower, sizeof(horde_call)))->prey_id =
            prey->id;
        return;
    }
    for (agent *mover = prey->following->first_follower; mover;)
        mover = prompt(self, mover);
}

// Any one follower with a body sees to the places of all.
static void outdate_places(room *self, const agent *prey) {
    pack *places = &prey->following->pack;
    agent *mover = prey->following->first_follower;
    if (places->is_stale)
        return;
    for (; mover && !has_body(mover); mover = mover->following->next)
        charge(self, WORK_TO_VISIT);
    places->is_stale = mover;
    if (mover)
        check_by(self, mover, places->formed + CHASE_INTERVAL_MS);
    else
        places->edge = 0;
}

static void forget_chase(following *own) {
    *own = (following){.first_follower = own->first_follower,
                       .follower_count = own->follower_count,
                       .pack = own->pack};
}

void follow_stop(room *self, agent *mover) {
    following *own = mover->following;
    if (!own || !(own->prey || own->has_lost_prey))
        return;
    agent *prey = own->prey;
    if (own->previous)
        own->previous->following->next = own->next;
    else if (prey)
        prey->following->first_follower = own->next;
    if (own->next)
        own->next->following->previous = own->previous;
    if (prey)
        prey->following->follower_count--;
    if (prey && (own->has_place || has_body(mover))) {
        prey->following->pack.is_stale = false; // This may be the one that was to see to it.
        outdate_places(self, prey);
    }
    forget_chase(own);
    alarm_set(self, mover, ALARM_ORDER, ROOM_NEVER);
}

void follow_start(room *self, agent *mover, const move_request *request) {
    agent *prey = find_agent(self, request->intent.target_agent);
    if (!prey)
        return;
    following *own = following_of(mover);
    own->prey = prey;
    own->next = following_of(prey)->first_follower;
    if (own->next)
        own->next->following->previous = mover;
    prey->following->first_follower = mover;
    prey->following->follower_count++;
    own->step = moves_step_of(request);
    follow_note_step(mover, request);
    if (has_body(mover))
        outdate_places(self, prey);
    check_by(self, mover, self->now);
}

typedef struct dismissal {
    agent *next;
    frame_id frame;
    vec3 last_seen;
} dismissal;

static bool dismiss_next_follower(room *self, void *state) {
    dismissal *all = state;
    agent *mover = all->next;
    following *own = mover->following;
    all->next = own->next;
    own->prey = own->next = own->previous = NULL;
    own->has_lost_prey = own->is_on_course && own->plan.gait != GAIT_DIRECT;
    own->plan.prey = point_in_frame(self, all->last_seen, all->frame, mover->frame);
    alarm_set(self, mover, ALARM_ORDER, own->has_lost_prey ? self->now : ROOM_NEVER);
    if (!own->has_lost_prey)
        forget_chase(own);
    charge(self, WORK_TO_VISIT);
    return !all->next;
}

void follow_remove_agent(room *self, agent *mover) {
    follow_stop(self, mover);
    if (mover->following && mover->following->first_follower)
        *(dismissal *)task_start(self, dismiss_next_follower, sizeof(dismissal)) =
            (dismissal){mover->following->first_follower, mover->frame,
                        sight_prey(self, mover->frame, mover).point};
}

void follow_interrupt(room *self, agent *mover) {
    if (!is_following(mover)) {
        follow_stop(self, mover);
        return;
    }
    mover->following->is_on_course = false;
    plan_soon(self, mover);
}

void follow_note_step(agent *mover, const move_request *step) {
    if (!is_following(mover))
        return;
    following *own = mover->following;
    own->plan = step->chase;
    own->is_on_course = true;
    own->must_plan = false;
    if (own->told == NEWS_BLOCKED && !moves_is_blocked(mover))
        own->told = NEWS_NONE;
}

void follow_note_speed(room *self, agent *mover) {
    if (is_following(mover) && mover->following->plan.gait != GAIT_DIRECT)
        plan_soon(self, mover);
}

void follow_note_body(room *self, agent *mover) {
    if (mover->following && mover->following->first_follower)
        outdate_places(self, mover);
    if (!is_following(mover) || !(has_body(mover) || mover->following->has_place))
        return;
    mover->following->has_place &= has_body(mover);
    mover->following->prey->following->pack.is_stale = false;
    outdate_places(self, mover->following->prey);
}

void follow_note_ground(room *self, agent *mover) {
    if (!is_following(mover) || !(moves_is_blocked(mover) || mover->following->must_plan))
        return;
    mover->following->must_plan = true;
    check_by(self, mover, mover->following->quiet_until);
}

// How far the prey is from where the plan has it.
static double stray_of(const room *self, const chase_plan *plan, const sighting *seen) {
    bool anticipates = plan->expects_turn || plan->gait != GAIT_DIRECT;
    double ahead = anticipates ? ANTICIPATION_MS : 0;
    nav_point assumed =
        nav_point_plus(flat_point(plan->prey), (nav_point){plan->speed_x, plan->speed_z},
                       (double)(self->now - plan->time) + ahead);
    double stray =
        nav_point_distance(assumed, nav_point_plus(flat_point(seen->point), seen->velocity, ahead));
    return plan->gait == GAIT_DIRECT ? fmax(stray, abs(seen->point.y - plan->prey.y)) : stray;
}

static bool is_outdated(const room *self, const agent *mover, const sighting *seen, double stray,
                        double lag) {
    const chase_plan *plan = &mover->following->plan;
    if (seen->stands)
        return plan->gait != GAIT_DIRECT || stray > SETTLED_STRAY_MM;
    if (stray > fmax(STRAY_MM, lag * STRAY_SHARE))
        return true;
    if (plan->gait == GAIT_WAITING)
        return time_prey_leaves(self, mover, seen) <= (double)self->now + 1;
    return plan->gait == GAIT_PACING && !plan->drifts_in &&
           lag > FALLEN_BEHIND * chase_slack(mover);
}

// Whether that is news.
static bool tell(following *own, chase_news news, vec3 position) {
    bool is_news = own->told != news;
    if (is_news) {
        own->told = news;
        own->told_at = position;
    }
    return is_news;
}

bool follow_arrives(room *self, agent *mover, const arrived_event *arrived) {
    if (!is_following(mover))
        return true;
    following *own = mover->following;
    if (!own->is_on_course) {
        plan_soon(self, mover);
        return true;
    }
    sighting seen = sight_prey(self, mover->frame, own->prey);
    const chase_plan *plan = &own->plan;
    double stray = stray_of(self, plan, &seen), lag = chase_lag(self, mover, &seen);
    if (arrived->blocked && plan->gait == GAIT_DIRECT && !plan->takes_place)
        return tell(own, NEWS_BLOCKED, arrived->position);
    bool is_over = seen.stands && plan->gait == GAIT_DIRECT && stray <= SETTLED_STRAY_MM;
    if (plan->takes_place && is_over && misses_place(own, lag) &&
        own->prey->following->pack.retries < PLACE_RETRY_LIMIT) {
        own->prey->following->pack.retries += !own->prey->following->pack.is_stale;
        outdate_places(self, own->prey);
    }
    if (arrived->blocked || plan->gait == GAIT_CLOSING || plan->gait == GAIT_PACING)
        plan_soon(self, mover);
    if (arrived->blocked)
        return false;
    // Coming to rest somewhere else is worth telling too.
    if (is_over && vec3_distance(own->told_at, arrived->position) > STRAY_MM)
        own->told = NEWS_NONE;
    return (is_over || lag <= chase_slack(mover)) && tell(own, NEWS_CAUGHT_UP, arrived->position);
}

// One that was near enough to keep pace from the start has had no move end.
static void tell_if_keeping_pace(room *self, agent *mover, double lag) {
    following *own = mover->following;
    if (own->told == NEWS_CAUGHT_UP && lag > LEFT_BEHIND * chase_slack(mover) &&
        !own->plan.takes_place)
        own->told = NEWS_NONE;
    if (!own->is_on_course || own->plan.gait != GAIT_PACING || lag > chase_slack(mover) ||
        own->told == NEWS_CAUGHT_UP)
        return;
    arrived_event arrived = {mover->id, published_move(mover)->version,
                             .position = agent_world_position(self, mover, self->now)};
    tell(own, NEWS_CAUGHT_UP, arrived.position);
    emit(self, &(room_output){.kind = OUTPUT_ARRIVED, .arrived = arrived});
}

// Its move ran on ahead of a prey that is gone.
static void go_to_last_sighting(room *self, agent *mover) {
    following *own = mover->following;
    move_request step = own->step;
    step.is_step = false;
    step.intent.target_agent = 0;
    step.intent.relative = false;
    step.intent.target = (optional_vec3){true, to_wire(profile_of(self, mover), own->plan.prey)};
    step.intent.speed = step.given.speed;
    step.intent.range = step.given.range;
    step.intent.stopping_distance = step.given.stopping_distance;
    forget_chase(own);
    if (!moves_are_waiting(mover))
        moves_submit(self, mover, &step);
}

static void look_again(room *self, agent *mover, const sighting *seen, bool is_steady) {
    following *own = mover->following;
    const agent *prey = own->prey;
    if (moves_are_waiting(mover) || prey->frame != mover->frame)
        check_by(self, mover, self->now + CHASE_INTERVAL_MS);
    if (seen->stands)
        return;
    uint64_t turns =
        motion_time_at(motion_of(prey), path_of(prey),
                       SMALLER(path_point_of(self, prey).segment + 1, path_of(prey).count - 1));
    uint64_t due =
        SMALLER(beat_by(self, self->now + (is_steady ? STEADY_INTERVAL_MS : CHASE_INTERVAL_MS)),
                LARGER(turns + (turns < motion_of(prey)->end_time), own->quiet_until));
    due = LARGER(due, self->now + 1);
    if (own->plan.gait == GAIT_WAITING)
        due = (uint64_t)fmin((double)due, fmax(ceil(time_prey_leaves(self, mover, seen)),
                                               (double)(self->now + LEAST_INTERVAL_MS)));
    check_by(self, mover, due);
}

void follow_check(room *self, agent *mover) {
    following *own = mover->following;
    if (own && own->has_lost_prey)
        go_to_last_sighting(self, mover);
    if (!is_following(mover))
        return;
    agent *prey = own->prey;
    bool waits_out_pauses =
        own->plan.gait == GAIT_PACING || (own->has_place && own->plan.gait != GAIT_DIRECT);
    uint64_t has_stopped =
        motion_of(prey)->end_time + (own->has_place ? PAUSE_WITH_PLACE_MS : PAUSE_MS);
    if (!is_moving(self, prey) && self->now < has_stopped && waits_out_pauses) {
        check_by(self, mover, has_stopped);
        return;
    }
    if (has_body(mover) && !places_refresh(self, prey, plan_soon))
        check_by(self, mover, prey->following->pack.formed + CHASE_INTERVAL_MS);
    // A knockback's arrival wakes it, and so does whatever lets it walk again.
    if (!moves_full_speed(mover, &own->step) ||
        (published_move(mover)->strategy == STRATEGY_KNOCKBACK && is_moving(self, mover)))
        return;
    sighting seen = sight_prey(self, mover->frame, prey);
    double stray = stray_of(self, &own->plan, &seen), lag = chase_lag(self, mover, &seen);
    bool plans = !moves_are_waiting(mover) &&
                 (own->must_plan || is_outdated(self, mover, &seen, stray, lag));
    bool is_steady = own->plan.gait != GAIT_DIRECT && stray < STEADY_STRAY_MM;
    if (plans || own->is_prompted || !(is_steady || seen.stands))
        own->quiet_until = self->now + CHASE_INTERVAL_MS;
    own->is_prompted = false;
    if (plans) {
        move_request step = own->step;
        bool kept_pace = own->plan.gait == GAIT_PACING;
        own->must_plan = true; // Until it is committed.
        moves_submit(self, mover, &step);
        if (kept_pace && own->plan.expects_turn)
            own->quiet_until = self->now + LEAST_INTERVAL_MS;
        is_steady = own->plan.gait != GAIT_DIRECT;
    }
    tell_if_keeping_pace(self, mover, lag);
    look_again(self, mover, &seen, is_steady);
}
