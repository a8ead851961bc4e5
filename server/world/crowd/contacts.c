// Who keeps clear of whom, and when they would touch.
#include "world/core/alarms.h"
#include "world/crowd/private.h"
#include "world/vision/visibility.h"

// Shares of the distance at which two touch: for those that are stalled, and for those that must
// come apart.
#define SQUEEZED_SHARE 0.91
#define TANGLED_SHARE 0.88
// Corners are rounded, so a move that was planned clear may come this much nearer.
#define ROUNDING_MM 4
// One that keeps its way still stops this long before it would run into the other.
#define LAST_MOMENT_MS 250
#define PUSHED_REACTION_MS 900
// Of two that close on each other, the one that does less of it waits this long for the other.
#define COURTESY_MS 50
// Those that wait within this many sizes of a body try again when it moves.
#define WAITING_RANGE 1.9
#define NEIGHBOUR_LIMIT 48

bool can_steer(const agent *mover) {
    return !mover->owner && !is_held(mover) && moves_cruising_speed(mover);
}

static bool is_tangible(const room *self, const agent *mover) {
    return self->now >= mover->body->intangible_until &&
           (moves_may_steer(mover) || !is_moving(self, mover));
}

bool is_solid_to(const room *self, const agent *other, const agent *mover) {
    return is_tangible(self, other) && !visibility_gives_away(self, mover, other);
}

static bool is_on_link(const room *self, const agent *mover) {
    return published_move(mover)->link_segment_count &&
           forecast_piece_at(forecast_of(mover), (double)self->now)->airborne;
}

bool pushes(const room *self, const agent *first, const agent *second) {
    if (!can_steer(second) || is_on_link(self, second))
        return false;
    if (first->owner)
        return !is_idle(second) || first->traits.priority >= second->traits.priority;
    return first->traits.priority > second->traits.priority || is_on_link(self, first);
}

static double gap_between(const room *self, const agent *a, const agent *b) {
    double gap = (double)a->radius + b->radius;
    return !a->owner && !b->owner && (is_stalled(self, a) || is_stalled(self, b))
               ? gap * SQUEEZED_SHARE
               : gap;
}

static bool is_other_body(const agent *mover, const agent *other) {
    return other != mover && other->frame == mover->frame && has_body(other);
}

void wake_body(room *self, agent *mover, double time) {
    uint64_t due = time > (double)self->now ? (uint64_t)time : self->now;
    if (due < mover->alarms[ALARM_STEERING])
        alarm_set(self, mover, ALARM_STEERING, due);
}

// How fast the first comes at the second, in arbitrary units.
static double approach_of(const agent *first, const agent *second, double time) {
    const forecast_piece *piece = forecast_piece_at(forecast_of(first), time);
    return nav_point_dot(
        flat(piece->velocity),
        offset_to(flat(piece_point(piece, time)), flat(forecast_point(forecast_of(second), time))));
}

// When it must act on a contact; INFINITY if that is for the other to do.
static double reaction_time(const room *self, const agent *mover, const agent *other, double time) {
    if (!can_steer(mover) || !is_solid_to(self, other, mover))
        return INFINITY;
    if (pushes(self, other, mover) && time < forecast_of(other)->stops)
        return LARGER(time - PUSHED_REACTION_MS, replan_time(self, mover->body->planned_at));
    if (time >= forecast_of(mover)->stops + 1)
        return INFINITY;
    double last_stop = last_stop_before(forecast_of(mover), time);
    if (last_stop < time)
        return last_stop < (double)self->now ? time - REACTION_MS : last_stop - REACTION_MS;
    if (pushes(self, mover, other) && !is_stalled(self, mover))
        return time - LAST_MOMENT_MS;
    bool is_at_fault = approach_of(mover, other, time) >= approach_of(other, mover, time);
    return time - REACTION_MS + (is_at_fault ? 0 : COURTESY_MS);
}

// Two that set out together from one place never close, and never part either.
static double touch_time(room *self, const forecast *a, const forecast *b, double since,
                         double until, double gap) {
    double time = first_contact(self, a, b, since, until, gap);
    const forecast_piece *first = forecast_piece_at(a, since),
                         *second = forecast_piece_at(b, since);
    nav_point apart = offset_to(flat(piece_point(first, since)), flat(piece_point(second, since)));
    double deep = gap * TANGLED_SHARE * SQUEEZED_SHARE;
    if (nav_point_dot(apart, apart) >= deep * deep || first->airborne || second->airborne)
        return time;
    nav_point parting = offset_to(flat(first->velocity), flat(second->velocity));
    bool stay_together = 16 * nav_point_dot(parting, parting) <
                         nav_point_dot(flat(first->velocity), flat(first->velocity));
    return stay_together && share_floor(self, a, b, since) ? since : time;
}

static bool is_pushed(const room *self, const agent *mover, const agent *other, double time) {
    return time < forecast_of(other)->stops && pushes(self, other, mover);
}

static void offer_room(room *self, const agent *mover, agent *other) {
    if (forecast_of(other)->stops <= (double)self->now + 1 && moves_is_held_up(other) &&
        !is_moving(self, other) &&
        nav_point_distance(position_of_body(self, mover), position_of_body(self, other)) <
            WAITING_RANGE * (mover->radius + other->radius))
        wake_body(self, other, (double)next_period(self, (uint64_t)replan_time(self, self->now)));
}

contact look_ahead(room *self, agent *mover, bool has_new_move, double *acts_at) {
    const forecast *own = forecast_of(mover);
    double now = (double)self->now, until = forecast_horizon(own, now + INDEX_LOOKAHEAD_MS);
    entry_array *found = &self->crowd->found;
    contact first = {.time = INFINITY};
    *acts_at = INFINITY;
    if (!is_tangible(self, mover))
        return first;
    bool makes_room = has_new_move && is_moving(self, mover);
    index_find(
        self,
        forecast_box(own, now, until, mover->radius * (makes_room ? 2 * WAITING_RANGE - 1 : 1)),
        found);
    charge(self, found->count);
    for (uint32_t i = 0; i < found->count; i++) {
        agent *other = found->items[i]->mover;
        if (!is_other_body(mover, other))
            continue;
        if (makes_room)
            offer_room(self, mover, other);
        double gap = (double)mover->radius + other->radius;
        double time = touch_time(self, own, forecast_of(other), now, until, gap - ROUNDING_MM);
        if (!isinf(time) && !mover->owner && !other->owner)
            time = touch_time(self, own, forecast_of(other), now, until,
                              gap_between(self, mover, other) - ROUNDING_MM);
        if (isinf(time) || !is_tangible(self, other))
            continue;
        // One that moves looks ahead for itself.
        double reacts = has_new_move || !is_moving(self, other)
                            ? reaction_time(self, other, mover, time)
                            : INFINITY;
        if (!isinf(reacts))
            wake_body(self, other,
                      LARGER(in_good_time(self, reacts),
                             has_new_move ? 0 : replan_time(self, other->body->thought_at)));
        reacts = reaction_time(self, mover, other, time);
        bool pushed = is_pushed(self, mover, other, time);
        if (!pushed && !is_on_link(self, mover))
            time = last_stop_before(own, time);
        // One that it can stop for comes first, since that must not be missed.
        bool is_first = pushed == first.pushes || !first.other ? time < first.time
                        : pushed ? first.time > now + REACTION_MS + REPLAN_MS && time < first.time
                                 : time <= now + REACTION_MS + REPLAN_MS || time < first.time;
        if (!isinf(reacts) && is_first)
            first = (contact){time, other, .pushes = pushed};
        *acts_at = SMALLER(*acts_at, reacts);
    }
    return first;
}

bool is_tangled(room *self, agent *mover) {
    double now = (double)self->now;
    if (is_moving(self, mover))
        return false;
    entry_array *found = &self->crowd->found;
    point3 position = forecast_point(forecast_of(mover), now);
    index_find(self, box_around(position, mover->radius), found);
    charge(self, found->count / SCANNED_PER_UNIT);
    for (uint32_t i = 0; i < found->count; i++) {
        agent *other = found->items[i]->mover;
        if (!is_other_body(mover, other) || is_moving(self, other) ||
            nav_point_distance(flat(position), position_of_body(self, other)) >=
                TANGLED_SHARE * (mover->radius + other->radius) ||
            !share_floor(self, forecast_of(mover), forecast_of(other), now))
            continue;
        if (can_steer(mover) && is_solid_to(self, other, mover) &&
            !(pushes(self, mover, other) && is_solid_to(self, mover, other)))
            return true;
        if (can_steer(other) && is_solid_to(self, mover, other))
            wake_body(self, other, (double)other->body->thought_at + 1);
    }
    return false;
}

static void add_neighbour(room_crowd *own, neighbour next) {
    if (own->neighbours.count < NEIGHBOUR_LIMIT)
        array_push(&own->neighbours, next);
    else if (next.soonest >= array_last(&own->neighbours)->soonest)
        return;
    neighbour *at = array_last(&own->neighbours);
    for (; at > own->neighbours.items && at[-1].soonest > next.soonest; at--)
        *at = at[-1];
    *at = next;
}

void gather_neighbours(const planner *plan) {
    room *self = plan->room;
    room_crowd *own = self->crowd;
    const agent *mover = plan->mover;
    double speed = plan->speed / 1000.0, window = plan->horizon - plan->now;
    index_find(
        self,
        box_around((point3){plan->position.x, 0, plan->position.z}, speed * window + mover->radius),
        &own->found);
    charge(self, own->found.count / 2);
    own->neighbours.count = 0;
    for (uint32_t i = 0; i < own->found.count; i++) {
        agent *other = own->found.items[i]->mover;
        if (!is_other_body(mover, other))
            continue;
        neighbour next = {other, position_of_body(self, other), .latest = plan->horizon};
        double its_speed = motion_of(other)->speed / 1000.0;
        double moves_for = LARGER(0, SMALLER(forecast_of(other)->stops - plan->now, window));
        double apart = nav_point_distance(plan->position, next.position) -
                       1.05 * (mover->radius + other->radius);
        double wait = LARGER(apart / (speed + its_speed), (apart - its_speed * moves_for) / speed);
        next.soonest = plan->now + wait;
        if (wait > window ||
            (own->neighbours.count == NEIGHBOUR_LIMIT &&
             next.soonest >= array_last(&own->neighbours)->soonest) ||
            !is_solid_to(self, other, mover))
            continue;
        next.gap = gap_between(self, mover, other);
        next.pushes = moves_for > 0 && pushes(self, other, mover);
        if (pushes(self, mover, other) && !is_stalled(self, mover))
            next.latest = plan->now + LAST_MOMENT_MS + 2 * REPLAN_MS;
        add_neighbour(own, next);
    }
}

// Those at the far end of a link are not among the neighbours.
static contact contact_at_landing(const planner *plan, const forecast *ahead, double padding) {
    room *self = plan->room;
    entry_array *found = &self->crowd->found;
    contact first = {.time = INFINITY};
    const forecast_piece *link = ahead->pieces.items;
    while (link < array_last(&ahead->pieces) && !link->airborne)
        link++;
    if (!link->airborne || link->since > plan->horizon)
        return first;
    double until = link->until + REACTION_MS;
    index_find(self, forecast_box(ahead, link->until, until, plan->mover->radius), found);
    charge(self, found->count);
    for (uint32_t i = 0; i < found->count; i++) {
        agent *other = found->items[i]->mover;
        if (!is_other_body(plan->mover, other) || !is_solid_to(self, other, plan->mover))
            continue;
        double time =
            first_contact(self, ahead, forecast_of(other), link->since, SMALLER(until, first.time),
                          gap_between(self, plan->mover, other) * (1 + padding));
        if (time < first.time)
            first = (contact){time, other, .is_at_landing = true};
    }
    first.time = first.other ? link->since + 1 : INFINITY;
    return first;
}

contact forecast_contact(const planner *plan, const forecast *ahead, double padding) {
    room *self = plan->room;
    contact first = contact_at_landing(plan, ahead, padding);
    const neighbour *all = self->crowd->neighbours.items;
    uint32_t i = 0;
    for (; i < self->crowd->neighbours.count && all[i].soonest < first.time; i++) {
        const neighbour *each = &all[i];
        double until = SMALLER(first.time, each->pushes ? each->latest
                                                        : SMALLER(each->latest, ahead->stops + 1));
        if (each->soonest >= until)
            continue;
        double time = touch_time(self, ahead, forecast_of(each->other), plan->now, until,
                                 each->gap * (1 + padding) - (padding > 0 ? 0 : ROUNDING_MM));
        if (time < first.time)
            first = (contact){time, each->other,
                              .pushes = each->pushes && time < forecast_of(each->other)->stops};
    }
    charge(self, 1 + i / 4);
    return first;
}

bool is_hemmed_in(const planner *plan, nav_point direction) {
    const room_crowd *own = plan->room->crowd;
    double step = LEAST_STEP * SMALLER(plan->size, plan->left);
    nav_point end = nav_point_plus(plan->position, direction, step);
    double until = plan->now + step * 1000 / plan->speed;
    for (uint32_t i = 0; i < own->neighbours.count && own->neighbours.items[i].soonest < until;
         i++) {
        const neighbour *each = &own->neighbours.items[i];
        nav_point apart = offset_to(end, each->position);
        const forecast *its = forecast_of(each->other);
        if (its->stops <= plan->now && each->latest > until &&
            nav_point_dot(apart, apart) < each->gap * each->gap &&
            nav_point_dot(offset_to(plan->position, each->position), direction) > 0 &&
            abs(polyline_end(its->path).position.y - plan->here.position.y) < plan->size)
            return true;
    }
    return false;
}
