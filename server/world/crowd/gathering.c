// Many that are sent to one point stop round it, in a heap and not in a queue.
#include "world/crowd/following.h"
#include "world/crowd/private.h"

// A heap of n bodies is about this many diameters times the root of n in radius.
#define HEAP_RADIUS 0.62
#define SIDESTEP_LIMIT 4
#define SIDESTEP_SIZES 2.0
// Turns, as `turned` counts them, from about 50 degrees to a right angle.
#define FIRST_SIDEWAYS_TURN 6
#define LAST_SIDEWAYS_TURN 11
#define WIDEST_HEAP_SIZES 20

bool has_taken_its_goal(const planner *plan, const agent *other) {
    vec3 goal = plan->body->goal.value;
    double gap = (double)plan->mover->radius + other->radius;
    if (is_moving(plan->room, other) || !is_idle(other))
        return false;
    if (follow_share_pack(plan->mover, other))
        return true;
    if (other->body->goal.is_set && !other->owner &&
        vec3_distance(other->body->goal.value, goal) < gap)
        return true;
    return !may_yield_to(plan->room, other, plan->mover) &&
           vec3_distance(polyline_end(path_of(other)).position, goal) < gap;
}

bool is_at_a_gathering(const planner *plan) {
    const room_crowd *own = plan->room->crowd;
    for (uint32_t i = 0; i < own->neighbours.count; i++) {
        const neighbour *each = &own->neighbours.items[i];
        if (nav_point_distance(plan->position, each->position) <
                each->gap + 1.5 * LEAST_STEP * plan->size &&
            has_taken_its_goal(plan, each->other) &&
            share_floor(plan->room, forecast_of(plan->mover), forecast_of(each->other), plan->now))
            return true;
    }
    return false;
}

bool is_in_a_tail(const planner *plan) {
    room *self = plan->room;
    entry_array *found = &self->crowd->found;
    vec3 goal = plan->body->goal.value;
    if (plan->left < 2 * plan->size || plan->left > WIDEST_HEAP_SIZES * plan->size)
        return false;
    index_find(self, box_around((point3){goal.x, 0, goal.z}, plan->left), found);
    charge(self, found->count);
    double area = 0;
    for (uint32_t i = 0; i < found->count; i++) {
        const agent *other = found->items[i]->mover;
        if (other != plan->mover && other->frame == plan->mover->frame && has_body(other) &&
            is_solid_to(self, other, plan->mover) && has_taken_its_goal(plan, other))
            area += 4.0 * other->radius * other->radius;
    }
    return plan->left > HEAP_RADIUS * sqrt(area);
}

bool walk_round_gathering(const planner *plan) {
    body *own = plan->body;
    if (own->sidesteps == SIDESTEP_LIMIT)
        return false;
    double length = SIDESTEP_SIZES * plan->size;
    double arrives = plan->now + length * 1000 / plan->speed;
    for (uint32_t turn = FIRST_SIDEWAYS_TURN; turn <= LAST_SIDEWAYS_TURN; turn++) {
        nav_spot beside;
        course step;
        if (!take_step(plan, turned(plan->heading, turn ^ plan->mover->id % 2), length, &beside) ||
            !course_by(plan, beside, &step))
            continue;
        step.stop_at = forecast_contact(plan, course_forecast(plan, &step), PADDING).time;
        if (step.stop_at < arrives)
            continue;
        own->sidesteps++;
        course_commit(plan, &step);
        return true;
    }
    return false;
}
