// Where a claim is judged: on the ground, on the leash, and within the odometer's allowance.
#include "nav/locate.h"
#include "nav/trace.h"
#include "world/fairness/private.h"

// For all the searches of one check. Each is also bounded by the length allowed, which is seldom
// more than a few metres.
#define CLAIM_BUDGET 20000u
// A claim this near the height of the ground that a straight walk ends on means that ground.
#define SAME_FLOOR_MM 200
// A claim that is late by less than this share of a credit is jitter, which the reserve absorbs.
#define LATE_SHARE 0.1
// For so long after one stall, a connection is expected to stall again.
#define STALL_MEMORY_MS 10000

claim_balance claim_balance_in_place(const room *self, const agent *mover) {
    odometer reading = odometer_now(self, mover);
    claim_balance balance = {.unspent = reading.reserve, .overrun = mover->fairness->overrun};
    if (!mover->fairness->terms.runs_to_end)
        balance.unspent +=
            fmax(0, reading.progress - polyline_walked(path_of(mover), path_point_of(self, mover)));
    return balance;
}

// How much further than the move's speed allows the spot is, on that segment.
static double overrun_at(const room *self, const agent *mover, uint32_t segment, nav_spot spot) {
    polyline route = path_of(mover);
    const motion *moving = motion_of(mover);
    double walked = polyline_walked(route, (path_point){.segment = segment}) +
                    vec3_distance_xz(route.corners[segment].spot.position, spot.position) -
                    polyline_walked(route, moving->start);
    return mover->fairness->overrun + walked -
           (double)(self->now - moving->start_time) * moving->speed / 1000;
}

claim_balance claim_start_in_place(const room *self, const agent *mover, nav_spot *spot) {
    claim_balance balance = claim_balance_in_place(self, mover);
    polyline route = path_of(mover);
    if (!mover->owner || route.count == 1 || !motion_of(mover)->speed ||
        mover->fairness->terms.runs_to_end)
        return balance;
    path_point at = path_point_of(self, mover);
    balance.overrun = overrun_at(self, mover, at.segment, *spot);
    if (balance.overrun >= 1) {
        path_point back = polyline_before(route, at, balance.overrun);
        if (!back.airborne) {
            *spot = polyline_spot(route, view_of(self, mover), back);
            balance.overrun = overrun_at(self, mover, back.segment, *spot);
        }
    }
    balance.overrun = fmax(-1, balance.overrun);
    return balance;
}

static double searched_walk(const claim_check *check, nav_spot from, nav_spot to, double limit) {
    uint32_t *steps_left = &check->room->fairness->search_steps_left;
    if (!*steps_left)
        return INFINITY;
    nav_request request = {
        .from = from,
        .to = to,
        .budget = *steps_left,
        .ignore_costs = true,
        .max_length = (uint32_t)fmin(limit + 1, UINT32_MAX),
    };
    nav_path *path = &check->room->other_path;
    nav_outcome outcome = charged_route(check->room, check->view, &request, path);
    *steps_left -= SMALLER(*steps_left, nav_scratch_work(check->room->scratch));
    if (outcome != NAV_COMPLETE)
        return INFINITY;
    double length = polyline_walk_length((polyline){path->items, path->count});
    return length <= limit ? length : INFINITY;
}

double walk_between(const claim_check *check, nav_spot from, nav_spot to, double limit) {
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
    double limit = check->leash + pace_within(check->room, check->mover, STALL_LIMIT_MS);
    return nav_sample(check->view, claimed, profile->sample_radius, profile->sample_height,
                      &spot) &&
           walk_between(check, link[0].spot, spot, limit) <
               walk_between(check, link[1].spot, spot, limit);
}

// What is left of a backlog's, and the pace that went to waste while the daemon was not reading.
static double catch_up_for(const room *self, const agent *mover, const odometer *reading,
                           vec3 claimed) {
    const catch_up *own = &mover->fairness->catch_up;
    double distance = 0;
    if (self->now < own->until && vec3_distance_xz(own->anchor, claimed) <=
                                      own->reach + fairness_pace_since(self, mover, own->since))
        distance = own->distance;
    if (mover->fairness->stall_seen != self->fairness->stall_ended)
        distance += fmin(reading->wasted, pace_within(self, mover, recent_stall(self)));
    return distance;
}

// In the air, the agent counts as being at one end, on a leash that is shorter by the way there.
claim_check open_check(room *self, const agent *mover, vec3 claimed) {
    polyline route = path_of(mover);
    odometer reading = odometer_now(self, mover);
    claim_check check = {.room = self, .mover = mover, .view = view_of(self, mover)};
    self->fairness->search_steps_left = CLAIM_BUDGET;
    check.at = path_point_of(self, mover);
    check.published = polyline_spot(route, check.view, check.at);
    check.credit = pace_credit(&mover->fairness->pace, &self->movement, self->now);
    check.catch_up = catch_up_for(self, mover, &reading, claimed);
    check.allowance = reading.reserve + check.catch_up;
    if (mover->fairness->terms.runs_to_end) {
        check.believed = polyline_end(route);
    } else {
        check.believed = route.corners[0].spot;
        check.allowance += progress_at(&reading, mover, check.at);
    }
    check.leash = leash_now(self, mover, check.catch_up);
    if (!check.at.airborne)
        return check;
    if (!is_before_link(&check, claimed))
        check.published = route.corners[check.at.segment + 1].spot;
    check.leash = fmax(0, check.leash - vec3_distance(check.at.point, check.published.position));
    return check;
}

bool claim_is_before_link(room *self, const agent *mover, vec3 claimed) {
    claim_check check = open_check(self, mover, claimed);
    return vec3_equal(check.published.position,
                      path_of(mover).corners[check.at.segment].spot.position);
}

bool project_on_route(const claim_check *check, vec3 claimed, double least, double most,
                      route_projection *out) {
    polyline route = path_of(check->mover);
    if (check->view_is_past || check->mover->fairness->terms.runs_to_end)
        return false;
    path_point nearest = {0};
    double gap = INFINITY, walked = 0;
    for (uint32_t i = 0; i + 1 < route.count && walked <= most; i++) {
        double length = polyline_segment_walk(route, i);
        double fraction = polyline_nearest_fraction(route, i, claimed);
        if (length > 0)
            fraction = fmin(fmax(fraction, (least - walked) / length), (most - walked) / length);
        path_point near = fraction < 1 ? polyline_point(route, i, fraction, false)
                                       : polyline_point(route, i + 1, 0, false);
        walked += length;
        double distance = vec3_distance(near.point, claimed);
        if (walked >= least && distance < gap && !near.airborne) {
            gap = distance;
            nearest = near;
        }
    }
    if (isinf(gap))
        return false;
    *out = (route_projection){polyline_spot(route, check->view, nearest),
                              polyline_walked(route, nearest)};
    return true;
}

// Along the announced move and then across to the claim needs no search, however long the move.
static double walk_from_believed(const claim_check *check, nav_spot claimed) {
    route_projection beside;
    double along = INFINITY;
    if (project_on_route(check, claimed.position, 0, check->allowance, &beside))
        along = beside.walked +
                walk_between(check, beside.spot, claimed, check->allowance - beside.walked);
    if (check->allowance - along >= check->credit)
        return along; // A shorter walk could leave no more in reserve.
    return fmin(along, walk_between(check, check->believed, claimed, check->allowance));
}

// From a point that the agent has been led that far from.
static double unspent_from(const claim_check *check, vec3 point, double led, nav_spot claimed) {
    const agent_profile *profile = profile_of(check->room, check->mover);
    double allowance = claim_balance_in_place(check->room, check->mover).unspent + led;
    nav_spot from;
    if (!nav_sample(check->view, point, profile->sample_radius, profile->sample_height, &from))
        return -1;
    // The ground there may be gone, and the way to the nearest is not free.
    allowance -= vec3_distance_xz(point, from.position);
    return allowance - walk_between(check, from, claimed, allowance);
}

// Each step of following starts where the server has the agent, and its owner is still behind that,
// on the steps before. Gives what is left if the claim is judged from there; negative if it fails.
static double unspent_from_trail(const claim_check *check, nav_spot claimed) {
    room *self = check->room;
    uint64_t since = check->mover->fairness->led_since;
    if (!check->mover->fairness->is_led || check->view_is_past)
        return -1;
    vec3 later = agent_position(self, check->mover), nearest = later;
    double led = 0, led_from_nearest = 0;
    for (uint64_t ago = TRAIL_STEP_MS;
         ago <= ROOM_HISTORY_MS && since + ago < self->now + TRAIL_STEP_MS; ago += TRAIL_STEP_MS) {
        vec3 earlier = agent_trail_at(self, check->mover, LARGER(since, self->now - ago));
        led += vec3_distance_xz(earlier, later);
        later = earlier;
        if (vec3_distance(earlier, claimed.position) < vec3_distance(nearest, claimed.position)) {
            nearest = earlier;
            led_from_nearest = led;
        }
        charge(self, WORK_TO_WAKE);
    }
    double unspent = unspent_from(check, nearest, led_from_nearest, claimed);
    // It may have kept to a step that the room has since turned away from.
    return unspent >= 0 ? unspent : unspent_from(check, later, led, claimed);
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

// What is left beyond a credit goes on as catch-up, if it was that already or a stall explains it.
static void note_catch_up(const claim_check *check, claim_ruling *ruling) {
    claim_balance *balance = &ruling->balance;
    double excess = balance->unspent - check->credit;
    double late = excess - check->catch_up > check->credit * LATE_SHARE
                      ? distance_behind(check, ruling->spot)
                      : 0;
    balance->catch_up = fmax(0, fmin(excess, check->catch_up + late));
    balance->published = check->at.point;
}

claim_ruling judge_claim(const claim_check *check, vec3 claimed) {
    const agent_profile *profile = profile_of(check->room, check->mover);
    claim_ruling ruling = {.balance = {.unspent = check->allowance - check->catch_up,
                                       .overrun = check->mover->fairness->overrun}};
    bool from_believed = walks_straight_to(check, check->believed, claimed, &ruling.spot);
    bool from_published =
        !from_believed && walks_straight_to(check, check->published, claimed, &ruling.spot);
    ruling.on_ground = from_believed || from_published ||
                       nav_sample(check->view, claimed, profile->sample_radius,
                                  profile->sample_height, &ruling.spot);
    if (!ruling.on_ground) {
        ruling.broken_rule = "ground";
        return ruling;
    }
    // On past ground, the owner's route may be nowhere near the one that was announced.
    if (!check->view_is_past && !from_published && !is_on_leash(check, ruling.spot)) {
        ruling.broken_rule = "leash";
        return ruling;
    }
    double spent = from_believed ? vec3_distance_xz(check->believed.position, claimed)
                                 : walk_from_believed(check, ruling.spot);
    double unspent = fmax(check->allowance - spent, unspent_from_trail(check, ruling.spot));
    if (unspent < 0) {
        ruling.broken_rule = "odometer";
        return ruling;
    }
    ruling.balance.unspent = unspent;
    note_catch_up(check, &ruling);
    return ruling;
}

claim_ruling claim_judge(room *self, const agent *mover, vec3 claimed) {
    claim_check check = open_check(self, mover, claimed);
    charge(self, WORK_TO_TRACE);
    return judge_claim(&check, claimed);
}

bool claim_is_early(room *self, const agent *mover, vec3 claimed, uint64_t received) {
    const agent_fairness *own = mover->fairness;
    if (!own->stalled || received > own->stalled + STALL_MEMORY_MS || !self->movement.enforce ||
        self->now + self->movement.lag_credit_ms >= received + STALL_LIMIT_MS)
        return false;
    claim_ruling ruling = claim_judge(self, mover, claimed);
    if (!ruling.broken_rule || !ruling.on_ground)
        return false;
    double apart = vec3_distance_xz(path_point_of(self, mover).point, claimed);
    return apart > SAME_PLACE_MM && apart <= pace_within(self, mover, STALL_LIMIT_MS) &&
           (is_moving(self, mover) || apart <= fairness_credit(self, mover)) &&
           !claim_is_excused(self, mover, claimed);
}
