// A rider's goal that is not on its part. It is kept as a point of the world, and marked so, since
// the same numbers may name a place on the deck, which the surface keeps at its berth.
#include "nav/locate.h"
#include "world/move/private.h"

static bool is_at_parts(const room *self, vec3 point, uint32_t part, bool avoids_it) {
    const index_array own = {.items = &part, .count = 1};
    nav_spot ground;
    return nav_nearest_of_parts(map_surface(self->map)->uncut, point, GOAL_ON_GROUND_MM,
                                avoids_it ? map_gliding_parts(self->map) : &own, avoids_it,
                                &ground);
}

void moves_note_departure(room *self, agent *mover, bool ends_aboard) {
    active_goal *goal = &mover->moves->goal;
    goal->is_ashore = false;
    if (!is_routed(goal->strategy) || goal->flees)
        return;
    uint32_t part = part_of_frame(mover->frame);
    bool on_deck = is_at_parts(self, goal->point, part, false),
         on_shore = is_at_parts(self, goal->point, part, true);
    charge(self, 2 * WORK_TO_TRACE);
    // Where the ground does not tell, the route does.
    goal->is_ashore =
        on_deck != on_shore ? on_shore : !ends_aboard || (goal->is_blocked && !on_deck);
}

bool goal_is_ashore(const agent *mover) {
    return mover->moves->goal.is_ashore && mover->frame != WORLD_FRAME;
}

bool true_goal_is_ashore(const agent *mover, const pending_move *started) {
    return started->request.true_goal.is_set && started->frame != WORLD_FRAME &&
           (!is_repeat(&started->request) || mover->moves->goal.is_ashore);
}

refusal aim_at_shore(room *self, const agent *mover, move_request *request) {
    request->target_frame = mover->frame;
    request->aim = point_in_frame(self, mover->moves->goal.point, WORLD_FRAME, mover->frame);
    return aims_freely(request) ? not_refused()
                                : walk_towards_frame(self, mover, request, request->aim);
}

static bool aims_off_deck(room *self, const agent *mover, const move_request *request) {
    const agent_profile *profile = profile_of(self, mover);
    nav_spot deck;
    charge(self, WORK_TO_TRACE);
    return request->part != mover->frame &&
           !nav_sample(map_bare_view_in(self->map, mover->profile, mover->frame), request->aim,
                       profile->sample_radius, profile->sample_height, &deck);
}

void keep_aim_ashore(room *self, const agent *mover, move_request *request) {
    // An order that lasts aims again by itself.
    if (mover->frame == WORLD_FRAME || request->true_goal.is_set || request->is_step ||
        request->intent.target_agent ||
        !(is_repeat(request) ? goal_is_ashore(mover) : aims_off_deck(self, mover, request)))
        return;
    vec3 goal = is_repeat(request) ? mover->moves->goal.point
                                   : point_in_frame(self, request->aim, mover->frame, WORLD_FRAME);
    request->true_goal = (optional_vec3){true, goal};
    request->true_stopping_distance = request->intent.stopping_distance;
}
