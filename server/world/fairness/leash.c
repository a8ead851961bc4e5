// How far from where the others see an agent its owner may say that it is.
#include "world/fairness/private.h"

// A client's own path may round a corner a little differently.
#define ON_ROUTE_MM 500

static uint32_t lag_window(const room *self) {
    return LARGER(self->movement.lag_credit_ms, self->movement.slow_grace_ms);
}

// The battle server may lead an agent faster than its pace.
static double covered_within(const room *self, const agent *mover, uint32_t window) {
    const move_terms *terms = &mover->fairness->terms;
    double at_pace = pace_within(self, mover, window);
    bool is_led = terms->fixed_speed && !terms->runs_to_end;
    return is_led ? fmax(at_pace, motion_of(mover)->speed * (window / 1000.0)) : at_pace;
}

// An owner who follows the announced move by the server's clock is behind by its connection's whole
// delay, which the credit does not cover.
double base_leash(const room *self, const agent *mover) {
    return fmax(self->movement.leash, covered_within(self, mover, lag_window(self)));
}

// How much the room's own steps have doubled back lately. An owner who has not heard of such a turn
// has gone on the other way.
static double drift_from_steps(const room *self, const agent *mover) {
    const agent_fairness *own = mover->fairness;
    if (!own->is_led || motion_of(mover)->start_time + lag_window(self) < self->now)
        return 0;
    vec3 here = agent_position(self, mover), later = here;
    double led = 0;
    for (uint64_t ago = TRAIL_STEP_MS; ago <= ROOM_HISTORY_MS && own->led_since + ago <= self->now;
         ago += TRAIL_STEP_MS) {
        vec3 earlier = agent_trail_at(self, mover, self->now - ago);
        led += vec3_distance_xz(earlier, later);
        later = earlier;
    }
    return fmax(0, led - vec3_distance_xz(later, here));
}

// An owner who turned while the daemon was not reading has gone one way, and its agent the other.
double leash_now(const room *self, const agent *mover, double catching_up) {
    odometer reading = odometer_now(self, mover);
    double base = base_leash(self, mover);
    double drift = fmax(reading.ahead, reading.behind) + drift_from_steps(self, mover);
    uint32_t stall =
        mover->fairness->stall_seen == self->fairness->stall_ended ? 0 : recent_stall(self);
    return base + fmin(base, drift + catching_up) + 2 * pace_within(self, mover, stall);
}

double claim_lag_ahead(const room *self, const agent *mover) {
    return covered_within(self, mover, lag_window(self)) + odometer_now(self, mover).ahead;
}

double claim_lead_from_slows(const room *self, const agent *mover) {
    const pace *speeds = &mover->fairness->pace;
    odometer reading = odometer_now(self, mover);
    double credit = pace_credit(speeds, &self->movement, self->now);
    pace_reading now = pace_read(speeds, &self->movement, (int64_t)self->now);
    bool was_slowed =
        now.highest > now.current || reading.ahead > 0 || reading.reserve > credit + 1;
    return was_slowed ? reading.ahead + reading.reserve : 0;
}

static double most_behind(const room *self, const agent *mover) {
    const motion *moving = motion_of(mover);
    uint32_t window = LARGER(STALL_LIMIT_MS, lag_window(self)) + recent_stall(self);
    uint32_t asked = mover->fairness->terms.asked_speed;
    double behind = covered_within(self, mover, window);
    if (asked)
        behind = fmin(behind, asked * (window / 1000.0));
    uint64_t rested = is_moving(self, mover) ? 0 : self->now - moving->end_time;
    // A stand, or an ended move told again on a new epoch, leaves nothing to catch up with.
    return moving->speed ? behind - (double)rested * moving->speed / 1000 : 0;
}

// Where it is on the route between two distances from the announced position, which are negative
// behind that. NAN if it is not.
static double offset_on_route(const claim_check *check, nav_spot claimed, double from, double to) {
    double walked = polyline_walked(path_of(check->mover), check->at);
    route_projection beside;
    if (from >= to ||
        !project_on_route(check, claimed.position, walked + from, walked + to, &beside) ||
        walk_between(check, beside.spot, claimed, ON_ROUTE_MM) > ON_ROUTE_MM)
        return NAN;
    return beside.walked - walked;
}

double distance_behind(const claim_check *check, nav_spot claimed) {
    double offset = offset_on_route(check, claimed, -most_behind(check->room, check->mover), 0);
    return offset < 0 ? -offset : 0;
}

// A late owner may still be above a one-way link that the agent has only just gone down.
static bool is_above_link(const claim_check *check, nav_spot claimed) {
    const room *self = check->room;
    polyline route = path_of(check->mover);
    double behind = most_behind(self, check->mover);
    if (behind <= 0 || check->mover->fairness->terms.runs_to_end ||
        walk_between(check, claimed, check->published, check->leash) > check->leash)
        return false;
    path_point before = polyline_before(route, check->at, fmin(behind, check->leash));
    return walk_between(check, polyline_spot(route, check->view, before), claimed, check->leash) <=
           check->leash;
}

bool is_on_leash(const claim_check *check, nav_spot claimed) {
    return walk_between(check, check->published, claimed, check->leash) <= check->leash ||
           distance_behind(check, claimed) > 0 ||
           (check->catch_up > 0 &&
            offset_on_route(check, claimed, 0, check->catch_up + check->credit) > 0) ||
           is_above_link(check, claimed);
}

bool claim_still_holds(room *self, const agent *mover, nav_spot claimed) {
    claim_check check = open_check(self, mover, claimed.position);
    return is_on_leash(&check, claimed);
}
