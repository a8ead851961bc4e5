// Getting out of another's way: to the side if there is room, and else back along that way. One
// that is hemmed in passes the request on.
#include "nav/trace.h"
#include "world/crowd/following.h"
#include "world/crowd/private.h"
#include "world/vision/visibility.h"

// In the asker's diameters.
#define WAY_LENGTH 5.0
#define HOLDING_RANGE 6.0
#define CLEARANCE 1.05
#define YIELD_MS 1000
#define LONGEST_YIELD_MS 8000
#define CHECK_MS 300
#define CLAIM_MS 3000
#define LONGEST_DEADLOCK 12
#define HOME_WAIT_MS 700
#define HOME_TRIES 6

bool may_yield_to(const room *self, const agent *other, const agent *asker) {
    return can_steer(other) && other->traits.priority <= asker->traits.priority &&
           !visibility_gives_away(self, other, asker);
}

static uint64_t claim_of(const room *self, const agent *mover) {
    return self->now < mover->body->claim_ends ? mover->body->claimed_at : ROOM_NEVER;
}

static bool goes_before(const room *self, const agent *a, const agent *b) {
    if (a->traits.priority != b->traits.priority)
        return a->traits.priority > b->traits.priority;
    if (claim_of(self, a) != claim_of(self, b))
        return claim_of(self, a) < claim_of(self, b);
    return a->body->least_left != b->body->least_left ? a->body->least_left < b->body->least_left
                                                      : a->id < b->id;
}

bool leads_deadlock(const room *self, const agent *mover) {
    const agent *other = mover;
    for (int i = 0; i < LONGEST_DEADLOCK; i++) {
        other = other->body->blocker ? find_agent(self, other->body->blocker) : NULL;
        if (other == mover)
            return true;
        if (!other || !has_body(other) || is_idle(other) || goes_before(self, other, mover))
            return false;
    }
    return false;
}

static way way_of(const room *self, const agent *asker) {
    const body *own = asker->body;
    const forecast *ahead = forecast_of(asker);
    polyline route = is_idle(asker) || !moves_is_held_up(asker)
                         ? ahead->path
                         : (polyline){own->route.items, own->route.count};
    uint32_t next = forecast_piece_at(ahead, (double)self->now)->segment + 1;
    if (route.corners != ahead->path.corners)
        next = SMALLER(next, own->cut_segment + 1);
    way needed = {{position_of_body(self, asker)}, 1, asker->radius};
    // No more than its viewers are told of it.
    double left = motion_of(asker)->speed / 1000.0 * INDEX_LOOKAHEAD_MS;
    if (!asker->owner)
        left = LARGER(left, WAY_LENGTH * 2 * asker->radius);
    for (; next < route.count && left > 0 && needed.count < WAY_POINT_LIMIT; next++) {
        nav_point from = needed.points[needed.count - 1], to = flat_spot(route.corners[next].spot);
        double length = nav_point_distance(from, to);
        needed.points[needed.count++] =
            length > left ? nav_point_between(from, to, left / length) : to;
        left -= length;
    }
    return needed;
}

static void request_yield(room *self, agent *other, yielding request) {
    yielding *own = &other->body->yield;
    bool is_busy = self->now < own->until;
    if ((is_busy && own->claimed_at < request.claimed_at) ||
        claim_of(self, other) < request.claimed_at)
        return;
    request.began =
        is_busy && own->asker == request.asker && request.is_passed_on ? own->began : self->now;
    request.until = self->now + YIELD_MS;
    *own = request;
    other->body->claim_ends = 0;
    if (!other->body->is_thinking)
        wake_body(self, other, replan_time(self, other->body->thought_at));
}

void ask_to_yield(room *self, agent *asker, agent *other) {
    body *own = asker->body;
    // One that will not stop goes before all who have only asked.
    bool insists = pushes(self, asker, other);
    if (!insists) {
        own->claimed_at = self->now < own->claim_ends ? own->claimed_at : self->now;
        own->claim_ends = self->now + CLAIM_MS;
    }
    request_yield(self, other,
                  (yielding){.asker = asker->id,
                             .claimed_at = insists ? 0 : own->claimed_at,
                             .way = way_of(self, asker)});
}

// Gives its distance from the way, and how far along the way that is.
static double distance_from(const way *needed, nav_point point, double *along) {
    double nearest = nav_point_distance(needed->points[0], point), walked = 0;
    *along = 0;
    for (uint32_t i = 1; i < needed->count; i++) {
        nav_point from = needed->points[i - 1], to = needed->points[i],
                  on = nav_segment_nearest(from, to, point);
        double distance = nav_point_distance(on, point);
        if (distance < nearest) {
            nearest = distance;
            *along = walked + nav_point_distance(from, on);
        }
        walked += nav_point_distance(from, to);
    }
    return nearest;
}

bool is_yielding(room *self, agent *mover) {
    yielding *own = &mover->body->yield;
    const agent *asker = self->now < own->until ? find_agent(self, own->asker) : NULL;
    if (!asker || !has_body(asker) || !is_solid_to(self, asker, mover) ||
        asker->frame != mover->frame) {
        own->until = 0;
        return false;
    }
    if (own->is_passed_on)
        return true;
    own->way = way_of(self, asker);
    double along, reach = HOLDING_RANGE * (asker->radius + mover->radius);
    nav_point position = position_of_body(self, mover);
    distance_from(&own->way, position, &along);
    bool is_coming =
        along > 0 && nav_point_distance(own->way.points[0], position) <
                         LARGER(reach, motion_of(asker)->speed / 1000.0 * INDEX_LOOKAHEAD_MS);
    own->until = is_coming && self->now < own->began + LONGEST_YIELD_MS ? self->now + YIELD_MS : 0;
    return own->until;
}

// Any place that is clear of the way is better than any that is not.
static double cost_of_place(const planner *plan, nav_point point) {
    const way *needed = &plan->body->yield.way;
    double along, lack = CLEARANCE * (needed->radius + plan->mover->radius) -
                         distance_from(needed, point, &along);
    double step = nav_point_distance(plan->position, point);
    return lack <= 0 ? step : 100 * plan->size + 2 * lack - along + step / 4;
}

typedef struct escape {
    double cost;
    course course;
    agent *blocker;
    nav_point end;
} escape;

static void try_escape(const planner *plan, nav_point direction, double length, escape *best,
                       escape *wished) {
    nav_spot end;
    if (!take_step(plan, direction, length, &end))
        return;
    double cost = cost_of_place(plan, flat_spot(end));
    if (cost >= best->cost)
        return;
    course tried = {{end}, 1, plan->body->route.count, plan->speed, INFINITY};
    const forecast *ahead = course_forecast(plan, &tried);
    contact met = forecast_contact(plan, ahead, PADDING);
    if (met.other && !met.pushes) {
        if (cost < wished->cost && met.other->id != plan->body->yield.asker && can_steer(met.other))
            *wished = (escape){cost, tried, met.other, flat_spot(end)};
        tried.stop_at = met.time;
        nav_point stop = flat(forecast_point(ahead, met.time));
        cost = nav_point_distance(plan->position, stop) < LEAST_STEP * plan->size / 2
                   ? INFINITY
                   : cost_of_place(plan, stop);
    } else if (met.pushes && met.time < ahead->stops) {
        cost += 50 * plan->size;
    }
    if (cost < best->cost)
        *best = (escape){.cost = cost, .course = tried};
}

static void step_aside(const planner *plan, course step) {
    body *own = plan->body;
    if (is_idle(plan->mover)) {
        if (!own->home.is_set &&
            !follow_share_pack(plan->mover, find_agent(plan->room, own->yield.asker)))
            own->home = (optional_vec3){true, plan->here.position};
        own->failed_tries = 0;
        course_commit(plan, &step);
        return;
    }
    course onward;
    if (!course_by(plan, step.turns[0], &onward) &&
        !nav_sees(plan->view, step.turns[0], plan->here))
        return;
    double takes = vec3_distance(plan->here.position, step.turns[0].position) * 1000 / plan->speed;
    onward.stop_at = SMALLER(step.stop_at, plan->now + floor(takes));
    course_commit(plan, &onward);
}

static nav_point direction_of_way(const planner *plan) {
    const way *needed = &plan->body->yield.way;
    double along, walked = 0;
    distance_from(needed, plan->position, &along);
    for (uint32_t i = 1; i < needed->count; i++) {
        walked += nav_point_distance(needed->points[i - 1], needed->points[i]);
        if (walked > along + LEAST_STEP * plan->size)
            return direction_to(plan->position, needed->points[i]);
    }
    return direction_to(needed->points[0], plan->position);
}

double make_way(planner *plan) {
    static const double lengths[] = {0.6, 1.25, 2.5, 4};
    room *self = plan->room;
    agent *mover = plan->mover;
    const yielding *own = &plan->body->yield;
    plan->size = LARGER(plan->size, (double)mover->radius + own->way.radius);
    plan->body->blocker = own->asker;
    contact ahead = forecast_contact(plan, forecast_of(mover), 0);
    bool goes_on = is_moving(self, mover) && !is_idle(mover) && !moves_is_held_up(mover);
    bool must_stop = goes_on || (ahead.other && !ahead.pushes &&
                                 ahead.time <= plan->now + REACTION_MS + REPLAN_MS);
    double held =
        cost_of_place(plan, must_stop ? plan->position : flat_spot(polyline_end(path_of(mover))));
    escape best = {.cost = held - LEAST_STEP * plan->size * (is_moving(self, mover) ? 3 : 0.5)},
           wished = best;
    double to_beat = best.cost;
    if (held > 50 * plan->size) {
        nav_point along = direction_of_way(plan);
        for (uint32_t i = 0;
             i < TURN_COUNT * COUNT_OF(lengths) && best.cost > lengths[i / TURN_COUNT] * plan->size;
             i++)
            try_escape(plan, turned(along, i % TURN_COUNT), lengths[i / TURN_COUNT] * plan->size,
                       &best, &wished);
    }
    if (best.cost < to_beat)
        step_aside(plan, best.course);
    if (must_stop && plan->body->planned_at != self->now)
        stop_at(plan, goes_on ? plan->now : ahead.time);
    const agent *asker = find_agent(self, own->asker);
    if (best.cost > 50 * plan->size && wished.blocker && wished.cost < best.cost &&
        may_yield_to(self, wished.blocker, asker)) {
        yielding passed_on = *own;
        passed_on.is_passed_on = true;
        passed_on.way = (way){{plan->position, wished.end}, 2, mover->radius};
        request_yield(self, wished.blocker, passed_on);
    }
    return plan->now + CHECK_MS;
}

// By one that is near, and on its way.
static bool is_wanted(const planner *plan, nav_point point) {
    const room_crowd *own = plan->room->crowd;
    for (uint32_t i = 0; i < own->neighbours.count; i++) {
        const neighbour *each = &own->neighbours.items[i];
        if (is_idle(each->other) && !is_moving(plan->room, each->other))
            continue;
        way needed = way_of(plan->room, each->other);
        double along;
        if (distance_from(&needed, point, &along) < each->gap)
            return true;
    }
    return false;
}

double go_home(planner *plan) {
    body *own = plan->body;
    double due = (double)own->planned_at + HOME_WAIT_MS * (1 + own->failed_tries);
    if (plan->now < due)
        return due;
    course back = {.turn_count = 1, .speed = plan->speed, .stop_at = INFINITY};
    bool can_walk =
        nav_walks_to(plan->view, plan->here, nav_xz_of(own->home.value), &back.turns[0]);
    if (can_walk) {
        const forecast *ahead = course_forecast(plan, &back);
        if (!forecast_contact(plan, ahead, PADDING).other &&
            !is_wanted(plan, flat_spot(back.turns[0]))) {
            course_commit(plan, &back);
            can_walk = false;
        }
    }
    own->home.is_set = can_walk && ++own->failed_tries < HOME_TRIES;
    return own->home.is_set ? plan->now + HOME_WAIT_MS : INFINITY;
}
