#include "world/fairness/claim.h"

#include "nav/locate.h"
#include "nav/trace.h"
#include "world/fairness/private.h"
#include "world/space/trajectory.h"

// Each search is also bounded by the length allowed, which is seldom more than a few metres.
#define CLAIM_BUDGET 20000u
// A claim this near the height of the ground that a straight walk ends on means that ground.
#define SAME_FLOOR_MM 200

typedef struct claim_check {
    room *room;
    const agent *mover;
    const nav_view *view;
    bool view_is_past;
    path_point at;
    nav_spot believed, shown;
    double allowance, credit, leash;
} claim_check;

static odometer odometer_now(const room *self, const agent *mover) {
    odometer reading = mover->fairness->odometer;
    odometer_advance(&reading, &mover->fairness->pace, &self->movement, self->now);
    return reading;
}

static uint32_t lag_window(const room *self) {
    return LARGER(self->movement.lag_credit_ms, self->movement.slow_grace_ms);
}

// An owner who follows the announced move by the server's clock is behind by its connection's whole
// delay, which the credit does not cover. And the battle server may lead it faster than its pace.
static double lag_now(const room *self, const agent *mover) {
    uint32_t window = lag_window(self);
    double at_pace = pace_distance(&mover->fairness->pace, &self->movement,
                                   (int64_t)self->now - window, (int64_t)self->now);
    bool is_led = mover->fairness->terms.fixed_speed && !mover->fairness->terms.runs_to_end;
    return is_led ? fmax(at_pace, motion_of(mover)->speed * (window / 1000.0)) : at_pace;
}

double claim_lag_behind(const room *self, const agent *mover) {
    // A stand, or an ended move told again on a new epoch, leaves nothing to catch up with.
    if (!motion_of(mover)->speed)
        return 0;
    double lag = lag_now(self, mover);
    if (mover->fairness->terms.asked_speed)
        lag = fmin(lag, mover->fairness->terms.asked_speed * (lag_window(self) / 1000.0));
    uint64_t rested = is_moving(self, mover) ? 0 : self->now - motion_of(mover)->end_time;
    double caught_up = (double)rested * motion_of(mover)->speed / 1000;
    return fmax(0, lag + odometer_now(self, mover).behind - caught_up);
}

double claim_lag_ahead(const room *self, const agent *mover) {
    return lag_now(self, mover) + odometer_now(self, mover).ahead;
}

double claim_lead_from_slows(const room *self, const agent *mover) {
    odometer reading = odometer_now(self, mover);
    double credit = pace_credit(&mover->fairness->pace, &self->movement, self->now);
    pace_reading speeds = pace_read(&mover->fairness->pace, &self->movement, (int64_t)self->now);
    bool was_slowed =
        speeds.highest > speeds.current || reading.ahead > 0 || reading.reserve > credit + 1;
    return was_slowed ? reading.ahead + reading.reserve : 0;
}

double claim_unspent_in_place(const room *self, const agent *mover) {
    odometer reading = odometer_now(self, mover);
    if (mover->fairness->terms.runs_to_end)
        return reading.reserve;
    double walked = polyline_walked(path_of(mover), path_point_of(self, mover));
    return fmax(0, reading.progress - walked) + reading.reserve;
}

// Infinite if it is longer than the limit.
static double searched_walk(const claim_check *check, nav_spot from, nav_spot to, double limit) {
    nav_request request = {
        .from = from,
        .to = to,
        .budget = CLAIM_BUDGET,
        .ignore_costs = true,
        .max_length = (uint32_t)fmin(limit + 1, UINT32_MAX),
    };
    nav_path *path = &check->room->other_path;
    if (nav_route(check->view, check->room->scratch, &request, path) != NAV_COMPLETE)
        return INFINITY;
    double length = nav_path_length_xz(path);
    return length <= limit ? length : INFINITY;
}

static double walk(const claim_check *check, nav_spot from, nav_spot to, double limit) {
    double straight = vec3_distance_xz(from.position, to.position);
    if (straight > limit || !nav_is_open(check->view, from.polygon) ||
        !nav_is_open(check->view, to.polygon))
        return INFINITY;
    return nav_sees(check->view, from, to) ? straight : searched_walk(check, from, to, limit);
}

// On foot, since a link may pass right over ground that is far from its landing.
static bool is_before_link(const claim_check *check, vec3 claimed) {
    const agent_profile *profile = profile_of(check->room, check->mover);
    const nav_corner *link = &path_of(check->mover).corners[check->at.segment];
    nav_spot spot;
    return nav_sample(check->view, claimed, profile->sample_radius, profile->sample_height,
                      &spot) &&
           walk(check, link[0].spot, spot, check->leash) <
               walk(check, link[1].spot, spot, check->leash);
}

// In the air, the agent counts as shown at one end, on a leash that is shorter by the way there.
static claim_check open_check(room *self, const agent *mover, vec3 claimed) {
    polyline route = path_of(mover);
    odometer reading = odometer_now(self, mover);
    claim_check check = {.room = self, .mover = mover, .view = view_of(self, mover)};
    check.at = path_point_of(self, mover);
    check.shown = polyline_spot(route, check.view, check.at);
    check.credit = pace_credit(&mover->fairness->pace, &self->movement, self->now);
    check.allowance = reading.reserve;
    if (mover->fairness->terms.runs_to_end) {
        check.believed = polyline_end(route);
    } else {
        check.believed = route.corners[0].spot;
        check.allowance += fmax(reading.progress, polyline_walked(route, check.at));
    }
    check.leash = fmax(self->movement.leash, lag_now(self, mover));
    check.leash += fmax(reading.ahead, reading.behind);
    if (!check.at.airborne)
        return check;
    if (!is_before_link(&check, claimed))
        check.shown = route.corners[check.at.segment + 1].spot;
    check.leash = fmax(0, check.leash - vec3_distance(check.at.point, check.shown.position));
    return check;
}

bool claim_is_before_link(room *self, const agent *mover, vec3 claimed) {
    claim_check check = open_check(self, mover, claimed);
    return vec3_equal(check.shown.position, path_of(mover).corners[check.at.segment].spot.position);
}

// Along the announced move and then across to the claim: no search, however long the move.
static double walk_along_move(const claim_check *check, nav_spot claimed) {
    polyline route = path_of(check->mover);
    if (check->view_is_past || check->mover->fairness->terms.runs_to_end || route.count < 2)
        return INFINITY;
    path_point nearest = polyline_start(route);
    double gap = INFINITY, walked = 0;
    for (uint32_t i = 0; i + 1 < route.count && walked <= check->allowance; i++) {
        vec3 from = route.corners[i].spot.position, to = route.corners[i + 1].spot.position;
        double fraction = nearest_fraction(from, to, claimed.position);
        path_point near = fraction < 1 ? polyline_point(route, i, fraction, false)
                                       : polyline_point(route, i + 1, 0, false);
        double distance = vec3_distance(near.point, claimed.position);
        if (distance < gap && !near.airborne) {
            gap = distance;
            nearest = near;
        }
        walked += vec3_distance_xz(from, to);
    }
    walked = polyline_walked(route, nearest);
    nav_spot turn = polyline_spot(route, check->view, nearest);
    return walked + walk(check, turn, claimed, check->allowance - walked);
}

static double walk_from_believed(const claim_check *check, nav_spot claimed) {
    double along_move = walk_along_move(check, claimed);
    if (check->allowance - along_move >= check->credit)
        return along_move; // A shorter walk could leave no more in reserve.
    return fmin(along_move, walk(check, check->believed, claimed, check->allowance));
}

static bool is_on_leash(const claim_check *check, nav_spot claimed) {
    if (walk(check, check->shown, claimed, check->leash) <= check->leash)
        return true;
    // A late owner may still be above a one-way link that the agent has only just gone down.
    if (walk(check, claimed, check->shown, check->leash) > check->leash)
        return false;
    polyline route = path_of(check->mover);
    path_point before =
        polyline_before(route, check->at, claim_lag_behind(check->room, check->mover));
    nav_spot earlier = polyline_spot(route, check->view, before);
    return !check->mover->fairness->terms.runs_to_end &&
           walk(check, earlier, claimed, check->leash) <= check->leash;
}

// Unlike sampling, this cannot pick the far side of a wall that the claim lies exactly on.
static bool walks_straight_to(const claim_check *check, nav_spot from, vec3 claimed,
                              nav_spot *out) {
    if (!nav_is_open(check->view, from.polygon) ||
        vec3_distance_xz(from.position, claimed) > check->leash)
        return false;
    nav_hit hit = nav_trace(check->view, from, nav_xz_of(claimed));
    uint32_t rise = (uint32_t)abs(hit.spot.position.y - claimed.y);
    *out = hit.spot;
    return !hit.blocked && rise <= SAME_FLOOR_MM &&
           rise <= profile_of(check->room, check->mover)->sample_height;
}

static claim_ruling judge(const claim_check *check, vec3 claimed) {
    const agent_profile *profile = profile_of(check->room, check->mover);
    claim_ruling ruling = {.unspent = check->allowance};
    bool from_believed = walks_straight_to(check, check->believed, claimed, &ruling.spot);
    bool from_shown =
        !from_believed && walks_straight_to(check, check->shown, claimed, &ruling.spot);
    ruling.on_ground = from_believed || from_shown ||
                       nav_sample(check->view, claimed, profile->sample_radius,
                                  profile->sample_height, &ruling.spot);
    if (!ruling.on_ground) {
        ruling.broken_rule = "ground";
        return ruling;
    }
    // On past ground, the owner's route may be nowhere near the one that was announced.
    if (!check->view_is_past && !from_shown && !is_on_leash(check, ruling.spot)) {
        ruling.broken_rule = "leash";
        return ruling;
    }
    double spent = from_believed ? vec3_distance_xz(check->believed.position, claimed)
                                 : walk_from_believed(check, ruling.spot);
    if (spent > check->allowance)
        ruling.broken_rule = "odometer";
    else
        ruling.unspent -= spent;
    return ruling;
}

claim_ruling claim_judge(room *self, const agent *mover, vec3 claimed) {
    claim_check check = open_check(self, mover, claimed);
    return judge(&check, claimed);
}

static bool find_again(const claim_check *past, nav_spot *spot) {
    const agent_profile *profile = profile_of(past->room, past->mover);
    return nav_sample(past->view, spot->position, profile->sample_radius, profile->sample_height,
                      spot);
}

bool claim_is_excused(room *self, const agent *mover, vec3 claimed) {
    if (self->now < mover->fairness->excused_until)
        return true;
    claim_check present = open_check(self, mover, claimed);
    for (uint32_t i = 0; i < self->fairness->past_maps.count; i++) {
        claim_check past = present;
        past.view = map_view(self->fairness->past_maps.items[i].map, mover->profile);
        past.view_is_past = true;
        past.shown.polygon = NAV_NONE;
        if (find_again(&past, &past.believed) && !judge(&past, claimed).broken_rule)
            return true;
    }
    return false;
}

void claim_excuse_if_misled(const room *self, agent *mover, const move_intent *intent) {
    const agent_profile *profile = profile_of(self, mover);

    if (intent->relative)
        return;
    vec3 source = intent->source.is_set ? to_ground(profile, intent->source.value)
                                        : path_point_of(self, mover).point;
    vec3 target = to_ground(profile, intent->target.value);
    for (uint32_t i = 0; i < self->fairness->past_maps.count; i++) {
        const nav_view *view = map_view(self->fairness->past_maps.items[i].map, mover->profile);
        nav_spot from, to;
        if (nav_sample(view, source, profile->sample_radius, profile->sample_height, &from) &&
            nav_sample(view, target, profile->sample_radius, profile->sample_height, &to) &&
            (is_flight(intent->strategy) || nav_reaches(view, from.polygon, to.polygon)))
            fairness_excuse(self, mover);
    }
}

bool claim_still_holds(room *self, const agent *mover, nav_spot claimed) {
    claim_check check = open_check(self, mover, claimed.position);
    return is_on_leash(&check, claimed);
}
