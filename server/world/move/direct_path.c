// The path that each strategy makes, where no search is needed.
#include "nav/doors.h"
#include "nav/locate.h"
#include "nav/trace.h"
#include "world/move/private.h"
#include "world/space/sides.h"

#define LANDING_TRIES 12
#define NUDGE_TRIES 32
#define ROUNDING_MM 2
#define SURPRISE_MM 50

static void two_corners(nav_path *path, nav_spot from, nav_spot to) {
    path->count = 0;
    array_push(path, {from, NAV_NONE});
    if (!vec3_equal(from.position, to.position))
        array_push(path, {to, NAV_NONE});
}

static void walk_straight(const nav_view *view, const grant_input *given, pending_move *started,
                          nav_path *path) {
    const move_intent *intent = &started->request.intent;
    vec3 from = started->source.position, to = started->goal;
    double asked = vec3_distance_xz(from, to), length = fmax(0, asked - intent->stopping_distance);
    if (given && length > given->range) {
        length = given->range;
        started->request.corrections |= CORRECTION_CUT_SHORT;
    }
    if (length < asked)
        to = vec3_between(from, to, length / asked);
    nav_hit hit;
    if (intent->strategy == STRATEGY_SLIDE) {
        hit = nav_slide(view, started->source, nav_xz_of(to), path);
    } else {
        hit = nav_trace(view, started->source, nav_xz_of(to));
        two_corners(path, started->source, hit.spot);
    }
    if (hit.blocked) {
        started->request.corrections |= CORRECTION_CUT_SHORT;
        started->wall_normal = (optional_vec3){true, hit.normal};
    }
}

// The ground under the line may be far above or below it, and so out of range after all.
nav_spot last_ground_in_range(const nav_view *view, const nav_view *bare, nav_spot from, vec3 to,
                              double range, uint32_t reachable_from) {
    double fraction = fmin(1, range / fmax(1, vec3_distance(from.position, to)));
    for (int i = 0; i < LANDING_TRIES; i++) {
        nav_spot landing;
        if (!nav_last_ground_over(view, bare, from.position,
                                  vec3_between(from.position, to, fraction), reachable_from,
                                  &landing))
            break;
        double distance = vec3_distance(from.position, landing.position);
        if (distance <= range + ROUNDING_MM)
            return landing;
        fraction *= fmin(range / distance, i < LANDING_TRIES / 2 ? 1 : 0.7);
    }
    return from;
}

// How far along the line, from 0 to 1, the first shut door is; above 1 if there is none.
static double first_shut_door(const map_generation *map, const nav_view *view, vec3 from, vec3 to) {
    if (!view->has_closed_door)
        return INFINITY;
    const nav_surface *surface = view->surface;
    bool *is_shut = NEW(bool, surface->regions.count);
    for (uint32_t door = 0; door < surface->doors.count; door++)
        for (uint32_t i = 0;
             map_door_is_closed(map, door) && i < surface->doors.items[door].regions.count; i++)
            is_shut[surface->doors.items[door].regions.items[i]] = true;
    double fraction = nav_first_shut_door(view, is_shut, from, to);
    free(is_shut);
    return fraction;
}

// Obstacles are passed over, so what it could have walked to is judged as if there were none.
static void fly_straight(const map_generation *map, const agent *mover, const grant_input *given,
                         pending_move *started, nav_path *path) {
    const nav_view *view = map_view_in(map, mover->profile, mover->frame);
    const nav_view *bare = map_bare_view_in(map, mover->profile, mover->frame);
    nav_spot from = started->source, to = reachable_side(view, from, started->request.target);
    double asked = vec3_distance(from.position, to.position);
    double range = fmax(0, asked - started->request.intent.stopping_distance);
    uint32_t reachable_from = given && !given->land_anywhere ? from.polygon : NAV_NONE;
    double most = given ? (double)given->range : INFINITY;
    if (reachable_from != NAV_NONE) {
        double door = first_shut_door(map, bare, from.position, to.position);
        started->is_unforeseen = door <= 1 && door * asked < fmin(most, range);
        most = started->is_unforeseen ? door * asked : most;
    }
    bool too_far = range > most;
    bool cut_off =
        reachable_from != NAV_NONE && !nav_reaches(bare, nav_whole_of(view->surface, from.polygon),
                                                   nav_whole_of(view->surface, to.polygon));
    if (too_far)
        range = most;
    if (too_far || cut_off)
        started->request.corrections |= CORRECTION_CUT_SHORT;
    if (range < asked || cut_off)
        to = last_ground_in_range(view, bare, from, to.position, range, reachable_from);
    two_corners(path, from, to);
}

static void direct_path_on(const map_generation *map, const agent *mover, pending_move *started,
                           nav_path *path) {
    const nav_view *view = map_view_in(map, mover->profile, mover->frame);
    const grant_input *given = request_grant(mover, &started->request);
    if (is_standing(started->request.intent.strategy))
        two_corners(path, started->source, started->source);
    else if (is_flight(started->request.intent.strategy))
        fly_straight(map, mover, given, started, path);
    else
        walk_straight(view, given, started, path);
}

void direct_path(room *self, const agent *mover, pending_move *started, nav_path *path) {
    direct_path_on(self->map, mover, started, path);
    charge(self, (uint64_t)WORK_TO_TRACE * path->count);
}

bool direct_path_surprises_owner(room *self, const agent *mover, const pending_move *started,
                                 vec3 end) {
    const agent_profile *profile = profile_of(self, mover);
    const map_generation *map;
    for (uint32_t i = 0; (map = fairness_past_map(self, i)); i++) {
        const nav_view *view = map_view_in(map, mover->profile, mover->frame);
        charge(self, WORK_TO_TRACE);
        pending_move predicted = *started;
        if (!nav_sample(view, started->source.position, 0, profile->sample_height,
                        &predicted.source))
            continue;
        if (is_flight(started->request.intent.strategy) &&
            !nav_sample(view, started->goal, 0, profile->sample_height, &predicted.request.target))
            continue;
        direct_path_on(map, mover, &predicted, &self->other_path);
        if (vec3_distance(array_last(&self->other_path)->spot.position, end) > SURPRISE_MM)
            return true;
    }
    return false;
}

// Rounding may put a point behind a corner that the segment grazes. One a little further on is not.
static nav_spot spot_seen_from_start(const nav_view *view, const nav_corner *segment,
                                     double fraction) {
    nav_spot from = segment[0].spot, to = segment[1].spot;
    double step = 1 / fmax(1, vec3_distance_xz(from.position, to.position));
    for (int tried = 0; tried < NUDGE_TRIES; tried++) {
        nav_spot spot = nav_along(view, from, to, fraction + tried * tried * step);
        if (nav_sees(view, from, spot))
            return spot;
    }
    return to;
}

void path_end_at(const nav_view *view, nav_path *path, path_point stop) {
    if (stop.fraction > 0 && !stop.airborne)
        path->items[stop.segment + 1].spot =
            spot_seen_from_start(view, &path->items[stop.segment], stop.fraction);
    path->count = stop.segment + (stop.fraction > 0 ? 2 : 1);
    array_last(path)->link = NAV_NONE;
}

void path_stop_short(const nav_view *view, nav_path *path, uint32_t distance) {
    polyline route = {path->items, path->count};
    path_point end = polyline_point(route, route.count - 1, 0, false);
    if (distance)
        path_end_at(view, path, polyline_before(route, end, distance));
}
