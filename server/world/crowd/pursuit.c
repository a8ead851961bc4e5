// Where a follower goes, and how fast. It takes its prey to keep its present velocity until a wall
// stops it, so its own route tells nobody where the prey will turn.
#include "nav/locate.h"
#include "nav/trace.h"
#include "world/crowd/chase.h"
#include "world/crowd/following.h"

#define LOOKAHEAD_MS 6000
#define LEAST_LOOKAHEAD_MS 100
// With a wall between them, the straight line says little of when they will meet.
#define BLIND_LOOKAHEAD_MS 1000
#define SLACK_MM 400
#define SLACK_WITH_BODY_MM 1000
#define ROUNDING_MM 10
// Steering must not take two bodies that keep their distance for two that collide.
#define BODY_CLEARANCE 1.05
// The prey is coming at a follower whose bearing has a cosine above this.
#define AHEAD 0.3
// The longest circle of followers that is seen to be one.
#define CIRCLE_LIMIT 64

typedef struct pursuit {
    room *room;
    const agent *mover;
    const nav_view *view;
    move_request *request;
    sighting seen;
    nav_spot from, prey, prey_end; // The last is where the prey will be when the plan runs out,
    double lasts;                  // so long from now.
    nav_point offset;              // Of the follower from the prey.
    double speed, distance;
    vec3 aim;
} pursuit;

sighting sight_prey(const room *self, frame_id frame, const agent *prey) {
    polyline route = path_of(prey);
    const motion *moving = motion_of(prey);
    path_point at = path_point_of(self, prey);
    sighting seen = {.point = agent_position(self, prey), .stands = !is_moving(self, prey)};
    uint32_t horizon = self->movement.route_horizon_ms;
    // A slice would show a landing that is this near.
    if (at.airborne &&
        (!horizon || motion_time_at(moving, route, at.segment + 1) <= self->now + horizon)) {
        seen.point = agent_footing(self, prey);
    } else if (!seen.stands && prey->frame == frame && at.segment + 1 < route.count &&
               !is_grantable(published_move(prey)->strategy) &&
               published_move(prey)->strategy != STRATEGY_KNOCKBACK) {
        vec3 from = route.corners[at.segment].spot.position,
             to = route.corners[at.segment + 1].spot.position;
        double scale = moving->speed / 1000.0 / fmax(1, vec3_distance(from, to));
        seen.velocity = (nav_point){(to.x - from.x) * scale, (to.z - from.z) * scale};
    }
    seen.point = point_in_frame(self, seen.point, prey->frame, frame);
    return seen;
}

double chase_distance(const agent *mover, const agent *prey, const move_request *order) {
    double asked = LARGER(order->given.range, order->given.stopping_distance);
    double bodies = (double)mover->radius + (has_body(prey) ? prey->radius : 0);
    return has_body(mover) ? fmax(asked, BODY_CLEARANCE * bodies) : asked;
}

// One that has no place among those who do keeps outside them.
static double distance_kept(const agent *mover, const agent *prey, const move_request *order) {
    double distance = chase_distance(mover, prey, order);
    if (!order->is_step || !has_body(mover) || mover->following->prey != prey)
        return distance;
    if (mover->following->has_place)
        return point_length(mover->following->place);
    double edge = prey->following->pack.edge;
    return edge > 0 ? fmax(distance, edge + mover->radius) : distance;
}

double chase_lag(const room *self, const agent *mover, const sighting *seen) {
    const following *own = mover->following;
    nav_point offset = offset_from(self, mover, seen);
    return own->plan.takes_place
               ? nav_point_distance(offset, own->place)
               : point_length(offset) - distance_kept(mover, own->prey, &own->step);
}

double chase_slack(const agent *mover) {
    return has_body(mover) ? SLACK_WITH_BODY_MM : SLACK_MM;
}

double time_prey_leaves(const room *self, const agent *mover, const sighting *seen) {
    const following *own = mover->following;
    nav_point offset = offset_from(self, mover, seen);
    double distance = distance_kept(mover, own->prey, &own->step);
    double squared = nav_point_dot(seen->velocity, seen->velocity),
           closing = nav_point_dot(offset, seen->velocity);
    double root =
        closing * closing - squared * (nav_point_dot(offset, offset) - distance * distance);
    return squared > 0 ? (double)self->now + fmax(0, closing + sqrt(fmax(0, root))) / squared
                       : INFINITY;
}

// When one that runs at `speed` from `offset` can first be within `distance` of the prey.
static double time_to_meet(nav_point offset, nav_point velocity, double speed, double distance) {
    double excess = nav_point_dot(offset, offset) - distance * distance;
    double closing = nav_point_dot(offset, velocity) + speed * distance;
    double root = closing * closing - (nav_point_dot(velocity, velocity) - speed * speed) * excess;
    return root >= 0 && closing + sqrt(root) > 0 ? fmax(0, excess) / (closing + sqrt(root))
                                                 : INFINITY;
}

static bool walks(const pursuit *self, nav_spot from, nav_point to, nav_spot *out) {
    charge(self->room, WORK_TO_TRACE);
    return nav_walks_to(self->view, from, nav_point_round_in_range(to), out);
}

static bool sees(const pursuit *self, nav_spot to) {
    charge(self->room, WORK_TO_TRACE);
    return nav_sees(self->view, self->from, to);
}

static nav_spot prey_after(const pursuit *self, double time) {
    return time >= self->lasts
               ? self->prey_end
               : nav_along(self->view, self->prey, self->prey_end, time / self->lasts);
}

static void go(pursuit *self, chase_gait gait, nav_spot to, double stopping_distance) {
    self->request->chase.gait = gait;
    self->request->intent.stopping_distance = saturate(stopping_distance);
    self->request->intent.range = 0;
    self->aim = to.position;
}

static void keep_pace(pursuit *self, nav_spot to, double length, double stopping_distance) {
    go(self, GAIT_PACING, to, stopping_distance);
    self->request->intent.speed =
        LARGER(1, saturate(1000 * fmin(self->speed, length / self->lasts)));
}

// Ends at `offset` from the prey, so it makes up a little lag on the way.
static bool keep_station(pursuit *self, nav_point offset) {
    nav_spot end;
    if (!walks(self, self->prey_end, nav_point_plus(flat_point(self->prey_end.position), offset, 1),
               &end) ||
        !sees(self, end))
        return false;
    keep_pace(self, end, vec3_distance(self->from.position, end.position), 0);
    return true;
}

static bool run_with_place(pursuit *self, nav_point station) {
    nav_point astray = nav_point_plus(self->offset, station, -1);
    if (point_length(astray) <= chase_slack(self->mover))
        return keep_station(self, station);
    // The outer rings drift in at steady speeds, so each can count on the course of the one ahead.
    if (!self->mover->following->is_in_first_ring && keep_station(self, station))
        return self->request->chase.drifts_in = true;
    nav_spot prey = prey_after(self, time_to_meet(astray, self->seen.velocity, self->speed, 0));
    nav_spot end;
    if (!walks(self, prey, nav_point_plus(flat_point(prey.position), station, 1), &end) ||
        !sees(self, end))
        return false;
    go(self, GAIT_CLOSING, end, 0);
    return true;
}

static bool stand_at_place(pursuit *self, nav_point station) {
    nav_spot end;
    if (!walks(self, self->prey, nav_point_plus(flat_point(self->prey.position), station, 1), &end))
        return false;
    go(self, GAIT_DIRECT, end, 0);
    if (!self->request->given.face.is_set)
        self->request->intent.face =
            (optional_vec3){true, {round_to_int(-station.x), 0, round_to_int(-station.z)}};
    return true;
}

static bool is_within_walk(const pursuit *self, double limit) {
    nav_request request = {self->from, self->prey, NAV_BUDGET_QUICK, .max_length = saturate(limit)};
    return point_length(self->offset) <= limit &&
           (sees(self, self->prey) || charged_route(self->room, self->view, &request,
                                                    &self->room->other_path) == NAV_COMPLETE);
}

// Two that kept pace with each other would walk off together.
static bool is_followed_by(const agent *mover, const agent *prey) {
    for (int hops = 0; hops < CIRCLE_LIMIT && prey && prey != mover; hops++)
        prey = prey->following ? prey->following->prey : NULL;
    return prey == mover;
}

// On the side where it is.
static nav_point at_distance(const pursuit *self) {
    return nav_point_plus((nav_point){0}, self->offset,
                          self->distance / fmax(1, point_length(self->offset)));
}

static void run_after(pursuit *self, bool is_mutual) {
    const nav_point velocity = self->seen.velocity;
    double gap = point_length(self->offset), slack = chase_slack(self->mover);
    bool is_ahead = nav_point_dot(self->offset, velocity) > AHEAD * gap * point_length(velocity);
    bool stays = is_mutual || (is_ahead && self->distance > SLACK_MM);
    if (is_within_walk(self, self->distance + (stays ? ROUNDING_MM : slack))) {
        if (stays || gap < self->distance - slack) {
            go(self, GAIT_WAITING, self->prey, self->distance + slack);
        } else if (!keep_station(self, at_distance(self))) {
            keep_pace(self, self->prey_end,
                      vec3_distance(self->prey.position, self->prey_end.position), self->distance);
        }
        return;
    }
    if (is_mutual && !is_ahead)
        return;
    double meeting = time_to_meet(self->offset, velocity, self->speed, self->distance);
    nav_spot prey = prey_after(self, meeting);
    if (sees(self, prey))
        go(self, GAIT_CLOSING, prey, self->distance);
    else if (!is_ahead && !self->request->given.range && meeting <= LOOKAHEAD_MS)
        go(self, GAIT_CLOSING, prey_after(self, fmin(meeting, BLIND_LOOKAHEAD_MS)), self->distance);
}

// Whether both are on ground of the follower's, with a way between.
static bool find_footing(pursuit *self) {
    const agent_profile *profile = profile_of(self->room, self->mover);
    charge(self->room, WORK_TO_TRACE);
    self->from = footing_spot(self->room, self->mover);
    return nav_is_open(self->view, self->from.polygon) &&
           nav_sample(self->view, self->seen.point, profile->sample_radius, profile->sample_height,
                      &self->prey) &&
           nav_reaches(self->view, self->from.polygon, self->prey.polygon);
}

static void trace_prey(pursuit *self, nav_spot from) {
    nav_point end = nav_point_plus(flat_point(from.position), self->seen.velocity, LOOKAHEAD_MS);
    charge(self->room, WORK_TO_TRACE);
    nav_spot reached = nav_trace(self->view, from, nav_point_round_in_range(end)).spot;
    double lasts =
        vec3_distance_xz(from.position, reached.position) / point_length(self->seen.velocity);
    if (lasts < self->lasts + LEAST_LOOKAHEAD_MS)
        return;
    self->prey = from;
    self->prey_end = reached;
    self->lasts = lasts;
}

// Routes graze corners and run along walls, where rounding stops a line that one beside it passes.
static bool look_ahead(pursuit *self) {
    const nav_spot prey = self->prey;
    nav_point across = {-self->seen.velocity.z, self->seen.velocity.x};
    trace_prey(self, prey);
    for (int side = -1; side <= 1 && self->lasts < BLIND_LOOKAHEAD_MS; side += 2) {
        nav_spot beside;
        if (walks(self, prey,
                  nav_point_plus(flat_point(prey.position), across,
                                 side * ROUNDING_MM / point_length(across)),
                  &beside))
            trace_prey(self, beside);
    }
    return self->lasts > 0;
}

// It ran on a little while it made sure that its prey had stopped, and takes that back.
static bool has_overrun(const pursuit *self) {
    double inside = self->distance - point_length(self->offset);
    return self->request->is_step && self->mover->following->plan.gait == GAIT_PACING &&
           inside > 1 && inside < self->distance && inside <= self->speed * PAUSE_MS + ROUNDING_MM;
}

vec3 follow_aim(room *self, agent *mover, const agent *prey, move_request *request) {
    sighting seen = sight_prey(self, mover->frame, prey);
    pursuit plan = {self,
                    mover,
                    view_of(self, mover),
                    request,
                    seen,
                    .offset = offset_from(self, mover, &seen),
                    .speed = moves_full_speed(mover, request) / 1000.0,
                    .distance = distance_kept(mover, prey, request),
                    .aim = seen.point};
    move_intent *intent = &request->intent;
    intent->speed = request->given.speed;
    intent->face.is_set = request->given.face.is_set;
    intent->range = request->given.range ? saturate(plan.distance) : 0;
    intent->stopping_distance = request->given.range ? 0 : saturate(plan.distance);
    request->chase =
        (chase_plan){.time = self->now, .prey = seen.point, .expects_turn = seen.stands};
    bool has_place = request->is_step && mover->following->has_place;
    bool walks_on = point_length(seen.velocity) > 0;
    bool settles = seen.stands && (has_place || has_overrun(&plan));
    if (!(walks_on || settles) || !find_footing(&plan))
        return plan.aim;
    if (settles && !has_place) {
        stand_at_place(&plan, at_distance(&plan));
    } else if (settles) {
        request->chase.takes_place = stand_at_place(&plan, mover->following->place);
    } else if (look_ahead(&plan)) {
        bool is_mutual = is_followed_by(mover, prey);
        request->chase.takes_place =
            has_place && !is_mutual && run_with_place(&plan, mover->following->place);
        if (!request->chase.takes_place)
            run_after(&plan, is_mutual);
    } else {
        request->chase.expects_turn = true;
    }
    if (request->chase.gait != GAIT_DIRECT) {
        request->chase.speed_x = (float)seen.velocity.x;
        request->chase.speed_z = (float)seen.velocity.z;
    }
    return plan.aim;
}
