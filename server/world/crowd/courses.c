// A steered body's route, and the courses that leave it and join it again.
#include <string.h>

#include "nav/locate.h"
#include "nav/trace.h"
#include "world/crowd/private.h"

#define LEAST_SIZE_MM 200
// It plans as far ahead as it takes to walk this many sizes, within limits.
#define PLANNED_SIZES 7.5
#define LONGEST_PLAN_MS 10000
// A route's next corners may be cut. Over mixed costs only near ones are, since it bends for a
// reason.
#define SHORTCUT_CORNERS 3
#define NEAR_SIZES 8
#define BEARING_RADII 30
#define NUDGE_TRIES 8
#define SAME_HEIGHT_MM 50
#define STOP_MARGIN_MS 10
// A body does not cross a link only to stop this soon after it, where the next one would land.
#define LANDING_MS 50

nav_point turned(nav_point heading, uint32_t turn) {
    // Cosines and sines are written out, since libraries differ in their last bits.
    static const nav_point angles[] = {
        {0.992809, 0.119712},  {0.955336, 0.295520},  {0.852525, 0.522687},
        {0.659983, 0.751280},  {0.362358, 0.932039},  {0, 1},
        {-0.504846, 0.863209}, {-0.904072, 0.427380}, {1, 0}};
    nav_point angle = angles[turn / 2];
    return nav_point_plus((nav_point){heading.x * angle.x, heading.z * angle.x}, right_of(heading),
                          turn % 2 ? -angle.z : angle.z);
}

static void copy_path(nav_path *to, const nav_corner *corners, uint32_t count) {
    array_reserve(to, to->count + count);
    if (count)
        memcpy(to->items + to->count, corners, count * sizeof *corners);
    to->count += count;
}

static void take_bearing(agent *mover, nav_spot from, uint32_t next) {
    const nav_path *route = &mover->body->route;
    nav_point at = flat_spot(from);
    for (double left = BEARING_RADII * mover->radius; left > 0 && next < route->count; next++) {
        nav_point corner = flat_spot(route->items[next].spot);
        double length = nav_point_distance(at, corner);
        at = length > left ? nav_point_between(at, corner, left / length) : corner;
        left -= length;
    }
    mover->body->bearing = direction_to(flat_spot(from), at);
}

static void take_route(room *self, agent *mover) {
    body *own = mover->body;
    own->route.count = 0;
    copy_path(&own->route, path_of(mover).corners, path_of(mover).count);
    own->cut_segment = NAV_NONE;
    own->route_view = view_id_of(self, mover);
}

void adopt_move(room *self, agent *mover) {
    body *own = mover->body;
    *own = (body){.route = {own->route.items, 0, own->route.capacity},
                  .goal_number = moves_goal_number(mover),
                  .seen_version = own->seen_version,
                  .is_thinking = own->is_thinking,
                  .intangible_until = own->is_untangling ? 0 : own->intangible_until,
                  .yield = own->yield,
                  .bottleneck.probed_to = INFINITY,
                  .least_left = INFINITY,
                  .progressed_at = self->now,
                  .queue_moved_at = self->now};
    if (!moves_may_steer(mover) || is_standing(published_move(mover)->strategy))
        return;
    own->goal = (optional_vec3){true, polyline_end(path_of(mover)).position};
    if (!is_moving(self, mover))
        return;
    own->least_left = published_move(mover)->distance;
    take_route(self, mover);
    take_bearing(mover, own->route.items[0].spot, 1);
}

uint32_t next_corner(const planner *plan, const forecast *committed, double time) {
    const body *own = plan->body;
    uint32_t segment = SMALLER(forecast_piece_at(committed, time)->segment, own->cut_segment);
    return SMALLER(segment + 1, own->route.count - 1);
}

// The ground has changed under a route of which only the start was committed, and so repaired.
static bool find_route_again(planner *plan) {
    body *own = plan->body;
    nav_path *route = &own->route;
    if (route->count < 2)
        return false;
    uint32_t next = SMALLER(own->cut_segment, route->count - 2) + 1;
    nav_path *path = &plan->room->crowd->path;
    path->count = 0;
    copy_path(path, path_of(plan->mover).corners, path_of(plan->mover).count);
    own->cut_segment = path->count - 1;
    charge(plan->room, (uint64_t)WORK_TO_TRACE * (route->count - next));
    bool holds = route->items[next - 1].link == NAV_NONE;
    for (; holds && next < route->count; next++) {
        nav_corner corner = route->items[next];
        holds = corner.link == NAV_NONE &&
                nav_sample(plan->view, corner.spot.position, 0, SAME_HEIGHT_MM, &corner.spot) &&
                nav_sees(plan->view, array_last(path)->spot, corner.spot);
        array_push(path, corner);
    }
    route->count = 0;
    copy_path(route, path->items, holds ? path->count : 0);
    own->route_view = view_id_of(plan->room, plan->mover);
    return holds;
}

static bool may_cut(const planner *plan, const nav_corner *corner) {
    return corner->link == NAV_NONE &&
           (plan->view->uniform_costs ||
            nav_point_distance(plan->position, flat_spot(corner->spot)) < NEAR_SIZES * plan->size);
}

// Rounding may put it just behind a corner that its route grazes. A little further on it is not.
static bool see_next_corner(planner *plan, uint32_t next) {
    const nav_corner *corners = plan->body->route.items;
    nav_spot from = corners[next - 1].spot, to = corners[next].spot;
    double fraction =
        polyline_nearest_fraction((polyline){corners, next + 1}, next - 1, plan->here.position);
    double step = 1 / fmax(1, vec3_distance_xz(from.position, to.position));
    for (int tried = 1; !nav_sees(plan->view, plan->here, to); tried++) {
        if (tried > NUDGE_TRIES)
            return false;
        plan->here = nav_along(plan->view, from, to, fmin(1, fraction + tried * tried * step));
    }
    return true;
}

static bool find_target(planner *plan) {
    const nav_path *route = &plan->body->route;
    uint32_t next = next_corner(plan, forecast_of(plan->mover), plan->now);
    // It waits at the start of a link.
    if (route->items[next - 1].link != NAV_NONE) {
        plan->target = next - 1;
        return nav_sees(plan->view, plan->here, route->items[next - 1].spot);
    }
    uint32_t last = next;
    while (last + 1 < route->count && last + 1 < next + SHORTCUT_CORNERS &&
           may_cut(plan, &route->items[last]))
        last++;
    charge(plan->room, (uint64_t)WORK_TO_TRACE * (1 + last - next));
    for (plan->target = last; plan->target > next; plan->target--)
        if (nav_sees(plan->view, plan->here, route->items[plan->target].spot))
            return true;
    return see_next_corner(plan, next);
}

static bool find_way(planner *plan) {
    body *own = plan->body;
    if (own->route_view != view_id_of(plan->room, plan->mover)) {
        if (!moves_is_held_up(plan->mover))
            take_route(plan->room, plan->mover);
        else if (!find_route_again(plan))
            return false;
    }
    if (own->route.count < 2 || !find_target(plan))
        return false;
    const nav_corner *corners = own->route.items;
    for (uint32_t i = plan->target; i + 1 < own->route.count; i++)
        plan->rest += vec3_distance(corners[i].spot.position, corners[i + 1].spot.position);
    charge(plan->room, own->route.count / SCANNED_PER_UNIT);
    take_bearing(plan->mover, plan->here, plan->target);
    uint32_t ahead = plan->target;
    plan->left = plan->rest + vec3_distance(plan->here.position, corners[ahead].spot.position);
    ahead += ahead + 1 < own->route.count &&
             nav_xz_equal(nav_xz_of(plan->here.position), nav_xz_of(corners[ahead].spot.position));
    plan->heading = direction_to(flat_spot(plan->here), flat_spot(corners[ahead].spot));
    return true;
}

bool planner_open(planner *plan, room *self, agent *mover, const agent *blocker) {
    const nav_view *view = view_of(self, mover);
    if (!blocker && mover->body->blocker)
        blocker = find_agent(self, mover->body->blocker);
    uint32_t widest = LARGER(mover->radius, blocker ? blocker->radius : 0);
    *plan = (planner){self,
                      mover,
                      mover->body,
                      view,
                      (double)self->now,
                      .here = polyline_spot(path_of(mover), view, path_point_of(self, mover)),
                      .heading = {1, 0},
                      .speed = moves_cruising_speed(mover),
                      .size = LARGER(LEAST_SIZE_MM, mover->radius + widest)};
    double window = PLANNED_SIZES * plan->size * 1000 / plan->speed;
    plan->horizon = plan->now + LARGER(INDEX_LOOKAHEAD_MS, SMALLER(window, LONGEST_PLAN_MS));
    charge(self, WORK_TO_TRACE);
    if (!nav_is_open(view, plan->here.polygon))
        return false;
    if (!is_idle(mover) && !find_way(plan)) {
        mover->body->route.count = 0;
        moves_route_again(self, mover);
        return false;
    }
    plan->position = flat_spot(plan->here);
    return true;
}

double way_left(const planner *plan, point3 point, uint32_t next) {
    const nav_corner *corners = plan->body->route.items;
    double rest = plan->rest;
    next = LARGER(next, plan->target);
    for (uint32_t i = plan->target; i < next; i++)
        rest -= vec3_distance(corners[i].spot.position, corners[i + 1].spot.position);
    vec3 corner = corners[next].spot.position;
    double x = corner.x - point.x, y = corner.y - point.y, z = corner.z - point.z;
    return rest + sqrt(x * x + y * y + z * z);
}

bool take_step(const planner *plan, nav_point direction, double length, nav_spot *out) {
    nav_point end = nav_point_plus(plan->position, direction, length);
    nav_hit hit = nav_trace(plan->view, plan->here, nav_point_round_in_range(end));
    charge(plan->room, WORK_TO_TRACE / 2);
    *out = hit.spot;
    if (hit.blocked) {
        nav_point normal = {hit.normal.x / 1000.0, hit.normal.z / 1000.0};
        double depth = nav_point_dot(offset_to(end, flat_spot(hit.spot)), normal);
        nav_spot beside;
        if (nav_walks_to(plan->view, plan->here,
                         nav_point_round_in_range(nav_point_plus(end, normal, depth + 3)), &beside))
            *out = beside;
        else if (!nav_sees(plan->view, plan->here, *out))
            return false;
    }
    return nav_point_distance(plan->position, flat_spot(*out)) >=
           SMALLER(length, LEAST_STEP * plan->size) / 2;
}

bool course_by(const planner *plan, nav_spot turn, course *out) {
    const nav_path *route = &plan->body->route;
    *out = (course){{turn}, 1, 0, plan->speed, INFINITY};
    if (!route->count)
        return true;
    const nav_corner *target = &route->items[plan->target];
    double to_target = plan->left - plan->rest, near = NEAR_SIZES * plan->size;
    charge(plan->room, WORK_TO_TRACE);
    out->join = plan->target + 1;
    if (to_target < near && out->join < route->count && target->link == NAV_NONE &&
        nav_sees(plan->view, turn, target[1].spot))
        return true;
    out->join = plan->target;
    if (nav_sees(plan->view, turn, target->spot))
        return true;
    out->turn_count = 2;
    if (to_target > near) {
        out->turns[1] = nav_along(plan->view, plan->here, target->spot, near * 0.75 / to_target);
        if (nav_sees(plan->view, turn, out->turns[1]) &&
            nav_sees(plan->view, out->turns[1], target->spot))
            return true;
    }
    out->turns[1] = plan->here;
    return false;
}

// Only as much of the route as is within `reach`.
static nav_path *lay_course(const planner *plan, const course *chosen, double reach) {
    const nav_path *route = &plan->body->route;
    nav_path *path = &plan->room->crowd->path;
    path->count = 0;
    array_push(path, {plan->here, NAV_NONE});
    for (uint32_t i = 0; i < chosen->turn_count; i++)
        array_push(path, {chosen->turns[i], NAV_NONE});
    for (uint32_t i = chosen->join;
         i < route->count && (reach > 0 || array_last(path)->link != NAV_NONE); i++) {
        reach -= vec3_distance(array_last(path)->spot.position, route->items[i].spot.position);
        if (array_last(path)->link != NAV_NONE)
            reach = LARGER(reach, INDEX_LOOKAHEAD_MS * (chosen->speed / 1000.0));
        array_push(path, route->items[i]);
    }
    return path;
}

static motion motion_along(const planner *plan, polyline path, uint32_t speed) {
    return (motion){.start_time = plan->room->now,
                    .end_time = ROOM_NEVER,
                    .speed = speed,
                    .start.point = path.corners[0].spot.position};
}

const forecast *course_forecast(const planner *plan, const course *chosen) {
    forecast *ahead = &plan->room->crowd->forecast;
    const nav_path *path =
        lay_course(plan, chosen, (plan->horizon - plan->now + REPLAN_MS) * chosen->speed / 1000);
    polyline line = {path->items, path->count};
    motion moving = motion_along(plan, line, chosen->speed);
    forecast_make(ahead, plan->mover, line, &moving, plan->now, plan->horizon);
    return ahead;
}

// Gives the segment that it then ends on. The new end sees the corners on both sides of it.
static uint32_t cut_path(const planner *plan, nav_path *path, uint32_t speed, double time) {
    polyline line = {path->items, path->count};
    motion moving = motion_along(plan, line, speed);
    path_point at = motion_at(&moving, line, (uint64_t)LARGER(time, plan->now));
    if (at.segment + 1 == path->count)
        return NAV_NONE;
    nav_corner *corner = &path->items[at.segment];
    double step = 1 / fmax(1, vec3_distance_xz(corner[0].spot.position, corner[1].spot.position));
    path->count = at.segment + 1;
    if (corner->link == NAV_NONE) {
        for (int tried = 0; tried < NUDGE_TRIES && at.fraction > (tried * tried + 1) * step;
             tried++) {
            nav_spot end = nav_along(plan->view, corner[0].spot, corner[1].spot,
                                     at.fraction - tried * tried * step);
            if (nav_sees(plan->view, corner[0].spot, end) &&
                nav_sees(plan->view, end, corner[1].spot)) {
                path->items[path->count++].spot = end;
                break;
            }
        }
    }
    array_last(path)->link = NAV_NONE;
    charge(plan->room, 2 * WORK_TO_TRACE);
    return at.segment;
}

double last_stop_before(const forecast *ahead, double time) {
    const forecast_piece *piece = forecast_piece_at(ahead, time);
    for (; piece >= ahead->pieces.items && (piece->airborne || piece->since > time - LANDING_MS);
         piece--)
        if (piece->airborne)
            return piece->since + 1;
    return time;
}

void course_commit(const planner *plan, const course *chosen) {
    body *own = plan->body;
    double stops = isinf(chosen->stop_at)
                       ? INFINITY
                       : last_stop_before(course_forecast(plan, chosen), chosen->stop_at);
    nav_path *path = lay_course(plan, chosen, INFINITY);
    bool has_goal = !is_idle(plan->mover);
    own->route.count = 0;
    copy_path(&own->route, path->items, has_goal ? path->count : 0);
    own->cut_segment = isinf(stops) ? NAV_NONE : cut_path(plan, path, chosen->speed, stops);
    own->planned_at = plan->room->now;
    if (path->count == 1 && moves_is_held_up(plan->mover) && !is_moving(plan->room, plan->mover) &&
        own->cut_segment != NAV_NONE)
        return;
    moves_steer(plan->room, plan->mover, path, chosen->speed,
                !has_goal                      ? STEERED_ASIDE
                : own->cut_segment == NAV_NONE ? STEERED_TO_GOAL
                                               : STEERED_SHORT);
}

void stop_at(const planner *plan, double time) {
    body *own = plan->body;
    const forecast *committed = forecast_of(plan->mover);
    course rest = {.speed = motion_of(plan->mover)->speed,
                   .stop_at = own->cut_at == plan->room->now
                                  ? plan->now
                                  : SMALLER(time, committed->stops) - STOP_MARGIN_MS};
    uint64_t planned_at = own->planned_at;
    own->cut_at = plan->room->now;
    if (is_idle(plan->mover)) {
        rest.turns[rest.turn_count++] = polyline_end(path_of(plan->mover));
        if (!nav_sees(plan->view, plan->here, rest.turns[0]))
            rest.turn_count = 0;
    } else {
        rest.join = next_corner(plan, committed, plan->now);
        if (rest.join > plan->target ||
            !nav_sees(plan->view, plan->here, own->route.items[rest.join].spot)) {
            rest.join = plan->target;
            rest.stop_at = plan->now;
        }
    }
    course_commit(plan, &rest);
    own->planned_at = planned_at;
}
