// How a body with a goal gets on: straight, by a detour, more slowly, or not just now. A course
// costs the way that it leaves to go at the planner's horizon, or where it has to stop.
#include "world/crowd/private.h"

// In sizes: what a new course must gain over one that is still good, and what is good enough.
#define GAIN_TO_CHANGE 1.25
#define GOOD_ENOUGH 0.3
#define LONG_DETOUR 3.75
#define SHORT_DETOUR 1.25
// Against a crowd that comes the other way, a millimetre to the right is worth several ahead.
#define OPPOSITE (-0.7) // A cosine.
#define KEEPING_RIGHT 4.0
#define LEANING_RIGHT 0.02
#define MOST_RIGHT 1.9
// What being run into costs, against standing still from then on.
#define PUSH_COST 2.5
#define RETRY_MS 400
#define SLOWEST_RETRY_MS 1500
#define GATHERING_MS 400
#define LONGEST_GATHERING_MS 3000
// It walks through the others when its queue has not moved for the first, or it for the second.
#define LAST_RESORT_MS 20000
#define STARVATION_MS 120000
#define QUEUE_RANGE 2.5
#define PASSING_SIZES 2.5

typedef struct choice {
    const planner *plan;
    double keeping_right;
    double cost; // To beat.
    bool is_found;
    course best;
    contact best_contact;
} choice;

bool comes_against(const planner *plan, const agent *other, nav_point position) {
    return !is_idle(other) &&
           nav_point_dot(offset_to(plan->position, position), plan->heading) > 0 &&
           nav_point_dot(other->body->bearing, plan->body->bearing) < OPPOSITE;
}

static bool meets_a_crowd(const planner *plan) {
    const room_crowd *own = plan->room->crowd;
    uint32_t count = 0;
    for (uint32_t i = 0; i < own->neighbours.count && count < ONCOMING_CROWD; i++)
        count +=
            comes_against(plan, own->neighbours.items[i].other, own->neighbours.items[i].position);
    return count == ONCOMING_CROWD;
}

static double cost_at(const choice *self, point3 point, uint32_t next) {
    const planner *plan = self->plan;
    double right = nav_point_dot(offset_to(plan->position, flat(point)), right_of(plan->heading)),
           most = MOST_RIGHT * plan->size;
    return way_left(plan, point, next) - self->keeping_right * LARGER(-most, SMALLER(right, most));
}

static double cost_of_push(const planner *plan, contact met) {
    return met.pushes ? PUSH_COST * plan->speed / 1000 * (plan->horizon - met.time) : 0;
}

static double cost_of_course(const choice *self, const course *tried, const forecast *ahead,
                             double until) {
    uint32_t segment = forecast_piece_at(ahead, until)->segment;
    uint32_t next = tried->join + (segment > tried->turn_count ? segment - tried->turn_count : 0);
    return cost_at(self, forecast_point(ahead, until),
                   SMALLER(next, self->plan->body->route.count - 1));
}

static contact try_course(choice *self, course tried) {
    const planner *plan = self->plan;
    const forecast *ahead = course_forecast(plan, &tried);
    if (tried.turn_count &&
        cost_of_course(self, &tried, ahead, plan->horizon) >= self->cost + LEAST_STEP * plan->size)
        return (contact){.time = INFINITY};
    contact met = forecast_contact(plan, ahead, PADDING);
    double until = met.other ? met.time : plan->horizon;
    if (met.other && !met.pushes)
        until = stop_before_bottleneck(plan, ahead, until);
    bool is_cut = until < SMALLER(met.time, plan->horizon);
    if ((met.other || is_cut) &&
        (until - plan->now) * tried.speed / 1000 < LEAST_STEP * SMALLER(plan->size, plan->left))
        return met;
    double cost = cost_of_course(self, &tried, ahead, until) + cost_of_push(plan, met);
    if (cost >= self->cost)
        return met;
    // A contact that is further off may never come, since the other has time to act too.
    if (is_cut || met.time < plan->now + REACTION_MS + 2 * REPLAN_MS)
        tried.stop_at = met.pushes ? until - REPLAN_MS : until;
    self->cost = cost;
    self->best = tried;
    self->best_contact = met;
    self->is_found = true;
    return met;
}

// The least that a course can cost, at a share of full speed.
static double least_cost(const choice *self, double share) {
    const planner *plan = self->plan;
    double reach = share * plan->speed / 1000 * (plan->horizon - plan->now);
    return LARGER(0, plan->left - reach) - self->keeping_right * MOST_RIGHT * plan->size;
}

static void try_detours(choice *self) {
    static const double speed_shares[] = {1, 0.6, 0.3}, lengths[] = {LONG_DETOUR, SHORT_DETOUR};
    const planner *plan = self->plan;
    course detours[TURN_COUNT * COUNT_OF(lengths)];
    uint32_t count = 0;
    double enough = least_cost(self, 1) + GOOD_ENOUGH * plan->size;
    for (uint32_t i = 0; i < COUNT_OF(detours) && self->cost >= enough; i++) {
        double length =
            SMALLER(lengths[i % 2] * plan->size, LARGER(plan->left, SHORT_DETOUR * plan->size));
        nav_point direction = turned(plan->heading, i / 2);
        nav_spot turn;
        if (!is_hemmed_in(plan, direction) && take_step(plan, direction, length, &turn) &&
            course_by(plan, turn, &detours[count]))
            try_course(self, detours[count++]);
    }
    for (size_t pass = 1; pass < COUNT_OF(speed_shares); pass++) {
        enough = least_cost(self, speed_shares[pass]) + LEAST_STEP * plan->size / 6;
        for (uint32_t i = 0; i < count && self->cost >= enough; i++) {
            detours[i].speed = LARGER(1, (uint32_t)(plan->speed * speed_shares[pass]));
            try_course(self, detours[i]);
        }
    }
}

// What a new course has to beat.
static double cost_to_beat(const choice *self, contact ahead, bool is_new_order) {
    const planner *plan = self->plan;
    const agent *mover = plan->mover;
    forecast *held = &plan->room->crowd->forecast;
    forecast_make(held, mover, path_of(mover), motion_of(mover), plan->now, plan->horizon);
    contact met = forecast_contact(plan, held, 0);
    if (ahead.time < met.time)
        met = ahead;
    double until = SMALLER(met.time, plan->horizon);
    double cost = cost_at(self, forecast_point(held, until), next_corner(plan, held, until)) +
                  cost_of_push(plan, met);
    bool is_ending =
        met.time < plan->now + REACTION_MS + REPLAN_MS || held->stops < plan->now + 2 * REPLAN_MS;
    return cost - (is_new_order ? 0
                   : is_ending  ? LEAST_STEP * SMALLER(plan->size, plan->left)
                                : GAIN_TO_CHANGE * plan->size);
}

static void note_progress(const planner *plan) {
    body *own = plan->body;
    if (plan->left < own->least_left - LEAST_STEP * plan->size) {
        own->progressed_at = own->queue_moved_at = plan->room->now;
        own->least_left = plan->left;
    }
    const room_crowd *crowd = plan->room->crowd;
    for (uint32_t i = 0; i < crowd->neighbours.count; i++) {
        const neighbour *each = &crowd->neighbours.items[i];
        if (!is_idle(each->other) &&
            nav_point_distance(plan->position, each->position) < QUEUE_RANGE * each->gap)
            own->queue_moved_at = LARGER(own->queue_moved_at, each->other->body->queue_moved_at);
    }
}

static bool has_waited_too_long(const planner *plan) {
    return plan->room->now >= plan->body->queue_moved_at + LAST_RESORT_MS ||
           plan->room->now >= plan->body->progressed_at + STARVATION_MS;
}

static double pass_through(const planner *plan) {
    room *self = plan->room;
    body *own = plan->body;
    self->crowd->passes++;
    own->intangible_until =
        self->now + 1 + (uint64_t)(PASSING_SIZES * plan->size * 1000 / plan->speed);
    own->is_untangling = false;
    course_commit(plan, &(course){.join = plan->target, .speed = plan->speed, .stop_at = INFINITY});
    return (double)own->intangible_until;
}

// It stands, and can do no better.
static double wait_behind(const planner *plan, agent *blocker) {
    room *self = plan->room;
    body *own = plan->body;
    uint64_t waited = self->now - own->progressed_at;
    if (waited >= GATHERING_MS && is_at_a_gathering(plan)) {
        if (waited < LONGEST_GATHERING_MS && is_in_a_tail(plan))
            return walk_round_gathering(plan) ? (double)motion_of(plan->mover)->end_time
                                              : retry_time(self, RETRY_MS);
        own->route.count = own->blocker = 0;
        moves_settle(self, plan->mover);
        return INFINITY;
    }
    if (has_waited_too_long(plan))
        return pass_through(plan);
    if (blocker && !is_idle(blocker) && may_yield_to(plan->room, blocker, plan->mover) &&
        (comes_against(plan, blocker, position_of_body(self, blocker))
             ? self->now < own->claim_ends ||
                   (waited >= STALL_MS && leads_deadlock(self, plan->mover))
             : self->now >= own->queue_moved_at + STALL_MS && leads_deadlock(self, plan->mover)))
        ask_to_yield(self, plan->mover, blocker);
    return retry_time(self, LARGER(RETRY_MS, SMALLER(waited / 2, SLOWEST_RETRY_MS)));
}

double walk_on(planner *plan, contact ahead, bool is_new_order) {
    room *self = plan->room;
    agent *mover = plan->mover;
    note_progress(plan);
    bool keeps_right = faces_corridor_crowd(plan) || meets_a_crowd(plan);
    choice options = {plan, keeps_right ? KEEPING_RIGHT : LEANING_RIGHT, .best_contact = ahead};
    options.cost = cost_to_beat(&options, ahead, is_new_order);
    contact direct = try_course(
        &options, (course){.join = plan->target, .speed = plan->speed, .stop_at = INFINITY});
    plan->body->blocker = direct.other ? direct.other->id : 0;
    // Detours that lead nowhere must not keep it from gathering, or from the last resort.
    bool is_circling =
        direct.other && (has_waited_too_long(plan) ||
                         (self->now >= plan->body->progressed_at + LONGEST_GATHERING_MS &&
                          has_taken_its_goal(plan, direct.other)));
    if ((direct.other || keeps_right) && !is_circling && (!direct.is_at_landing || ahead.pushes))
        try_detours(&options);
    if (options.is_found)
        course_commit(plan, &options.best);
    else if (ahead.other && !ahead.pushes && ahead.time <= plan->now + REACTION_MS + REPLAN_MS)
        stop_at(plan, stop_before_bottleneck(plan, forecast_of(mover), ahead.time));

    contact left_over = options.best_contact;
    if (left_over.pushes && left_over.time < plan->now + REACTION_MS)
        ask_to_yield(self, left_over.other, mover);
    bool is_stopped = options.is_found ? left_over.other != NULL : moves_is_held_up(mover);
    if (is_stopped && direct.other && direct.time < plan->now + REACTION_MS &&
        is_idle(direct.other) && may_yield_to(plan->room, direct.other, mover) &&
        !has_taken_its_goal(plan, direct.other))
        ask_to_yield(self, mover, direct.other);
    if (!is_moving(self, mover))
        return moves_is_held_up(mover) ? wait_behind(plan, direct.other) : INFINITY;
    double end = (double)motion_of(mover)->end_time;
    if (moves_is_held_up(mover))
        return SMALLER(retry_time(self, RETRY_MS),
                       end > plan->now + 2 * REPLAN_MS ? in_good_time(self, end - REPLAN_MS) : end);
    return motion_of(mover)->speed == plan->speed ? INFINITY : retry_time(self, RETRY_MS);
}
