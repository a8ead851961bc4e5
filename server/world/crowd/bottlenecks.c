// Bodies that wait in the mouth of a narrow place jam it, so they wait a little way back. Such
// places are found by measuring the ground across the route.
#include "nav/trace.h"
#include "world/crowd/private.h"

// In diameters: the width of ground that counts as narrow, the distance between measurements, and
// how far from the mouth to wait.
#define NARROW 2.0
#define PROBE_STEP 0.5
#define WAITING_DISTANCE 2.75
#define PROBES_AT_ONCE 32
#define BACKING_STEPS 16
// In diameters: the widest corridor in which crowds keep to lanes, and how far they look down it.
#define CORRIDOR_WIDTH 8.0
#define CORRIDOR_VIEW 50.0
#define CORRIDOR_LOOK_MS 700
#define LANE_MS 1500

static bool measure_across(const planner *plan, nav_spot spot, nav_point direction, double narrow,
                           nav_point *middle) {
    nav_point right = right_of(direction), centre = flat_spot(spot);
    charge(plan->room, WORK_TO_TRACE);
    nav_hit first = nav_trace(plan->view, spot,
                              nav_point_round_in_range(nav_point_plus(centre, right, narrow)));
    if (!first.blocked)
        return false;
    double left = narrow - nav_point_distance(centre, flat_spot(first.spot));
    nav_hit second =
        nav_trace(plan->view, spot, nav_point_round_in_range(nav_point_plus(centre, right, -left)));
    *middle = nav_point_between(flat_spot(first.spot), flat_spot(second.spot), 0.5);
    return second.blocked;
}

static void probe_route(const planner *plan, double diameter) {
    bottleneck *own = &plan->body->bottleneck;
    const nav_path *route = &plan->body->route;
    double as_far_as =
        plan->left - plan->speed / 1000.0 * INDEX_LOOKAHEAD_MS - WAITING_DISTANCE * diameter;
    nav_corner from = {plan->here, NAV_NONE};
    double from_left = plan->left;
    own->probed_to = SMALLER(own->probed_to, plan->left);
    uint32_t next = plan->target;
    for (int probes = 0; !own->is_found && own->probed_to > as_far_as && next < route->count &&
                         probes < PROBES_AT_ONCE;) {
        nav_spot to = route->items[next].spot;
        double length = vec3_distance(from.spot.position, to.position);
        if (own->probed_to <= from_left - length) {
            from_left -= length;
            from = route->items[next++];
            continue;
        }
        probes++;
        own->mouth = flat_spot(from.spot);
        bool is_narrow =
            from.link != NAV_NONE ||
            measure_across(
                plan, nav_along(plan->view, from.spot, to, (from_left - own->probed_to) / length),
                direction_to(flat_spot(from.spot), flat_spot(to)), NARROW * diameter, &own->mouth);
        own->is_found = is_narrow && !own->is_inside;
        own->is_inside = is_narrow;
        own->left = own->probed_to;
        own->probed_to -= PROBE_STEP * diameter;
    }
}

double stop_before_bottleneck(const planner *plan, const forecast *ahead, double time) {
    bottleneck *own = &plan->body->bottleneck;
    double diameter = 2.0 * plan->mover->radius, distance = WAITING_DISTANCE * diameter;
    own->is_found &= plan->left > own->left - diameter;
    probe_route(plan, diameter);
    if (!own->is_found || own->left < diameter ||
        nav_point_distance(plan->position, own->mouth) < distance ||
        nav_point_distance(flat(forecast_point(ahead, time)), own->mouth) >= distance)
        return time;
    double outside = plan->now;
    for (int i = 0; i < BACKING_STEPS && time - outside > 1; i++) {
        double middle = (outside + time) / 2;
        *(nav_point_distance(flat(forecast_point(ahead, middle)), own->mouth) < distance + 5
              ? &time
              : &outside) = middle;
    }
    return outside;
}

static bool is_coming_down_corridor(const planner *plan, const agent *other, double width) {
    nav_point position = position_of_body(plan->room, other),
              offset = offset_to(plan->position, position);
    double rise = forecast_point(forecast_of(other), plan->now).y - plan->here.position.y;
    return other->frame == plan->mover->frame && has_body(other) &&
           fabs(nav_point_dot(offset, right_of(plan->heading))) < width &&
           fabs(rise) < 1000 + nav_point_dot(offset, plan->heading) / 2 &&
           comes_against(plan, other, position) && is_solid_to(plan->room, other, plan->mover);
}

bool faces_corridor_crowd(const planner *plan) {
    room *self = plan->room;
    body *own = plan->body;
    double diameter = 2.0 * plan->mover->radius, width = CORRIDOR_WIDTH * diameter;
    nav_point middle;
    own->must_change_lane = false;
    if (self->now < own->looked_down_corridor_at + CORRIDOR_LOOK_MS)
        return self->now < own->keeps_right_until;
    own->looked_down_corridor_at = self->now;
    if (!measure_across(plan, plan->here, plan->heading, width, &middle))
        return false;
    nav_point end = nav_point_plus(plan->position, plan->heading,
                                   SMALLER(plan->left - plan->rest, CORRIDOR_VIEW * diameter));
    entry_array *found = &self->crowd->found;
    index_find(self,
               (flat_box){SMALLER(middle.x, end.x) - width / 2,
                          SMALLER(middle.z, end.z) - width / 2, LARGER(middle.x, end.x) + width / 2,
                          LARGER(middle.z, end.z) + width / 2},
               found);
    charge(self, found->count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < found->count; i++)
        if (is_coming_down_corridor(plan, found->items[i]->mover, width))
            found->items[count++] = found->items[i];
    if (count < ONCOMING_CROWD)
        return self->now < own->keeps_right_until;
    own->keeps_right_until = self->now + LANE_MS;
    for (uint32_t i = 0; i < count; i++) {
        agent *other = found->items[i]->mover;
        if (self->now < other->body->keeps_right_until || !is_solid_to(self, plan->mover, other))
            continue;
        other->body->keeps_right_until = self->now + LANE_MS;
        other->body->looked_down_corridor_at = 0;
        other->body->must_change_lane = true;
        wake_body(self, other, replan_time(self, other->body->thought_at));
    }
    return true;
}
