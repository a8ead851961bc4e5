// Requests that involve a moving part: points given in one frame for an agent that is in another,
// and targets on ground that moves against the agent's own.
#include "nav/locate.h"
#include "world/fairness/claim.h"
#include "world/move/private.h"

#define SWEEP_STEPS 32
#define UNDERFOOT_MM 10

// A request is late, and does not say where its sender had each part. These are the likely ways
// from its points to the agent's frame, the likeliest first. The claim is judged whichever is
// taken, so the choice gains a cheat nothing.
typedef struct readings {
    transform items[3];
    uint32_t count;
} readings;

void name_part(room *self, move_request *request) {
    const char *name = request->intent.part;
    if (!name || !*name)
        return;
    uint32_t part = map_find_part(self->map, name);
    charge(self, map_part_count(self->map) / SCANNED_PER_UNIT);
    request->part = part == NAV_NONE ? NO_SUCH_PART : frame_of_part(part);
}

static uint64_t earliest_view(const room *self) {
    return self->now - SMALLER(self->now, client_lag_limit(self));
}

static transform reading_at(const room *self, const agent *mover, uint32_t part, uint64_t time) {
    transform to_world =
        part ? part_pose_at(self, part_of_frame(part), time) : transform_identity();
    transform from_world = frame_to_world(self, mover->frame, time);
    from_world = transform_inverse(&from_world);
    return transform_compose(&from_world, &to_world);
}

static double gap_to_agent(const room *self, const agent *mover, const transform *reading,
                           vec3 claimed) {
    vec3 position = to_wire(profile_of(self, mover), path_point_of(self, mover).point);
    return vec3_distance(transform_point(reading, claimed), position);
}

// It may have been sent before its sender heard that the part underfoot had set out.
static readings read_from_world(const room *self, const agent *mover, const move_request *request) {
    readings found = {{reading_at(self, mover, 0, self->now)}, 1};
    uint32_t part = part_underfoot(self, mover);
    transform berth;
    if (!part || !part_departed_since(self, part_of_frame(part), earliest_view(self), &berth))
        return found;
    transform pose = map_part_pose(self->map, part_of_frame(part));
    berth = transform_inverse(&berth);
    transform at_berth = transform_compose(&pose, &berth), now = found.items[0];
    vec3 claimed = request->given.source.value;
    double gap = gap_to_agent(self, mover, &now, claimed);
    bool is_fresh =
        gap <= (mover->frame ? SAME_PLACE_MM : gap_to_agent(self, mover, &at_berth, claimed));
    return is_fresh ? (readings){{now, at_berth}, 2} : (readings){{at_berth, now}, 2};
}

// The agent is not on the part that the request names, which may have moved since it was sent.
static readings read_from_other_part(room *self, const agent *mover, const move_request *request) {
    readings found = {0};
    if (mover->frame == WORLD_FRAME && !frames_find_glide(self, part_of_frame(request->part)))
        found.items[found.count++] = reading_at(self, mover, request->part, self->now);
    double nearest = INFINITY;
    uint64_t span = self->now - earliest_view(self);
    for (uint64_t step = 0; step <= SWEEP_STEPS; step++) {
        transform reading =
            reading_at(self, mover, request->part, self->now - span * step / SWEEP_STEPS);
        double gap = gap_to_agent(self, mover, &reading, request->given.source.value);
        if (gap < nearest) {
            nearest = gap;
            found.items[found.count] = reading;
        }
    }
    found.count++;
    charge(self, (uint64_t)WORK_TO_VISIT * SWEEP_STEPS);
    const map_generation *oldest = fairness_past_map(self, 0);
    bool is_same_map = oldest && map_is_same_level(oldest, self->map);
    found.items[found.count++] =
        map_part_pose(is_same_map ? oldest : self->map, part_of_frame(request->part));
    return found;
}

static readings readings_of(room *self, const agent *mover, const move_request *request) {
    uint32_t part = request->part;
    if (part && part == part_underfoot(self, mover))
        return (readings){{map_part_pose(self->map, part_of_frame(part))}, 1};
    if (!request->intent.source.is_set)
        return (readings){{reading_at(self, mover, part, self->now)}, 1};
    return part ? read_from_other_part(self, mover, request)
                : read_from_world(self, mover, request);
}

static vec3 claim_read(const room *self, const agent *mover, const move_request *request,
                       const transform *reading) {
    return to_ground(profile_of(self, mover),
                     transform_point(reading, request->given.source.value));
}

// Or else the likeliest.
static const transform *first_that_holds(room *self, const agent *mover,
                                         const move_request *request, const readings *ways) {
    for (uint32_t i = 0; ways->count > 1 && i < ways->count; i++)
        if (!claim_judge(self, mover, claim_read(self, mover, request, &ways->items[i]))
                 .broken_rule)
            return &ways->items[i];
    return ways->items;
}

bool involves_a_part(const room *self, const move_request *request) {
    return request->sender.kind != SENDER_ROOM && (request->part || frames_were_used(self));
}

refusal bring_into_frame(room *self, const agent *mover, move_request *request) {
    if (!involves_a_part(self, request))
        return not_refused();
    if (request->part == NO_SUCH_PART)
        return refused_as(REASON_NOT_FOUND, "the map has no part of that name; see its manifest");
    readings ways = readings_of(self, mover, request);
    const transform *reading = first_that_holds(self, mover, request, &ways);
    move_intent *intent = &request->intent;
    intent->source.value = transform_point(reading, request->given.source.value);
    intent->face.value = transform_direction(reading, request->given.face.value);
    // A target on the part that was named has moved on with it.
    transform aim = request->part && ways.count > 1 && !intent->relative
                        ? reading_at(self, mover, request->part, self->now)
                        : *reading;
    if (intent->relative)
        aim.offset = (point3){0, 0, 0};
    intent->target.value = transform_point(&aim, request->given.target.value);
    return not_refused();
}

static transform pose_on(const map_generation *map, uint32_t part) {
    return part ? map_part_pose(map, part_of_frame(part)) : transform_identity();
}

static bool is_gliding_on(const map_generation *map, uint32_t part) {
    const index_array *gliding = map_gliding_parts(map);
    for (uint32_t i = 0; i < gliding->count; i++)
        if (gliding->items[i] == part_of_frame(part))
            return true;
    return false;
}

// Whether it has been placed, set out or docked since a past map of the same level.
static bool has_moved_since(const room *self, const map_generation *past, uint32_t part) {
    return part && map_is_same_level(past, self->map) &&
           (!map_same_pose(map_part_placement(past, part_of_frame(part)),
                           map_part_placement(self->map, part_of_frame(part))) ||
            is_gliding_on(past, part) != is_gliding_on(self->map, part));
}

static bool has_just_set_out(const room *self, uint32_t part) {
    transform berth;
    return part && frames_find_glide(self, part_of_frame(part)) &&
           part_departed_since(self, part_of_frame(part), earliest_view(self), &berth);
}

// Whether the claim is on the leash as the crow flies, with the parts placed as that map has them.
static bool was_beside(room *self, const agent *mover, const move_request *request, uint32_t own,
                       const map_generation *map) {
    transform own_now = pose_on(self->map, own), own_then = pose_on(map, own),
              named = pose_on(map, request->part);
    vec3 position = to_wire(profile_of(self, mover), agent_position(self, mover));
    point3 aboard = transform_undo(&own_now, vec3_to_metres(position));
    charge(self, WORK_TO_WAKE);
    return vec3_distance(point3_to_mm_in_range(transform_apply(&own_then, aboard)),
                         transform_point(&named, request->given.source.value)) <=
           fmax(self->movement.leash, claim_lag_ahead(self, mover));
}

// Its owner has it on other ground, which lay beside the agent's until a moment ago.
static bool missed_the_boat(room *self, const agent *mover, const move_request *request) {
    uint32_t own = part_underfoot(self, mover), named = request->part;
    if (named == own)
        return false;
    const map_generation *past;
    for (uint32_t i = 0; (past = fairness_past_map(self, i)); i++)
        if ((has_moved_since(self, past, own) || has_moved_since(self, past, named)) &&
            was_beside(self, mover, request, own, past))
            return true;
    // Many changes crowd past maps out, but the present one still has a gliding part at its berth.
    return (has_just_set_out(self, own) || has_just_set_out(self, named)) &&
           was_beside(self, mover, request, own, self->map);
}

static bool has_just_moved(const room *self, uint32_t part) {
    const map_generation *past;
    for (uint32_t i = 0; (past = fairness_past_map(self, i)); i++)
        if (has_moved_since(self, past, frame_of_part(part)))
            return true;
    return false;
}

bool leap_met_moving_part(const room *self, const agent *mover, const move_request *request,
                          nav_spot end) {
    if (end.polygon == NAV_NONE)
        return false;
    uint32_t part = nav_region_of(view_of(self, mover)->surface, end.polygon)->part;
    return frame_of_part(part) != request->part && has_just_moved(self, part);
}

bool dash_met_moving_edge(const room *self, const agent *mover, const pending_move *started,
                          nav_spot end) {
    const nav_surface *surface = view_of(self, mover)->surface;
    uint32_t part = nav_region_of(surface, started->source.polygon)->part;
    if (!(started->request.corrections & CORRECTION_CUT_SHORT) &&
        nav_region_of(surface, end.polygon)->part == part)
        return false;
    return has_just_moved(self, part);
}

bool request_is_excused(room *self, const agent *mover, const move_request *request) {
    if (!involves_a_part(self, request))
        return claim_is_excused(self, mover,
                                to_ground(profile_of(self, mover), request->intent.source.value));
    readings ways = readings_of(self, mover, request);
    for (uint32_t i = 0; i < ways.count; i++)
        if (claim_is_excused(self, mover, claim_read(self, mover, request, &ways.items[i])))
            return true;
    return missed_the_boat(self, mover, request);
}

bool epoch_holds(const agent *mover, const move_request *request) {
    const agent_moves *own = mover->moves;
    uint32_t carries =
        own->carrier && request->part == own->carrier ? own->epoch - own->carried_since : 0;
    return own->epoch - request->intent.epoch <= carries;
}

bool sample_other_frames(room *self, const agent *mover, move_request *request, vec3 point,
                         bool found) {
    double gap = found ? vec3_distance(point, request->target.position) : INFINITY;
    place other;
    if (gap <= UNDERFOOT_MM || !frames_glides(self)->count ||
        !sample_place(self, mover->profile, point_in_frame(self, point, mover->frame, WORLD_FRAME),
                      &other) ||
        other.frame == mover->frame)
        return found;
    // A walk can end only on the agent's own ground, so that is taken if it is near enough.
    if (found && is_routed(request->intent.strategy))
        return true;
    request->target = other.spot;
    request->target_frame = other.frame;
    return true;
}

// In the world, where the target will be once its ground is at rest.
static vec3 target_at_rest(const room *self, const move_request *request) {
    if (request->target_frame == WORLD_FRAME)
        return request->target.position;
    const part_glide *glide = frames_find_glide(self, part_of_frame(request->target_frame));
    transform docked =
        frame_to_world(self, request->target_frame, LARGER(self->now, glide_end(glide)));
    return transform_point(&docked, request->target.position);
}

refusal walk_towards_frame(room *self, const agent *mover, move_request *request, vec3 point) {
    const nav_view *view = view_of(self, mover);
    path_point at = path_point_of(self, mover);
    uint32_t from = at.airborne ? path_of(mover).corners[at.segment + 1].spot.polygon
                                : polyline_spot(path_of(mover), view, at).polygon;
    vec3 goal = is_repeat(request) ? mover->moves->goal.point : target_at_rest(self, request);
    charge(self, WORK_TO_FIND_NEAREST);
    if (!profile_of(self, mover)->approach || !nav_is_open(view, from) ||
        !nav_nearest(view, point, from, &request->target))
        return refused_as(REASON_INCOMPLETE_PATH,
                          "a gliding part is an island of its own; jump, or wait until it stops");
    if (!request->true_goal.is_set) {
        request->true_goal = (optional_vec3){true, goal};
        request->true_stopping_distance = request->intent.stopping_distance;
    }
    request->target_frame = mover->frame;
    request->corrections |= CORRECTION_CUT_SHORT;
    return not_refused();
}

// Towards a frame that it cannot reach, it goes as far as its own ground does.
static void fall_short(room *self, const agent *mover, pending_move *started, double range) {
    move_request *request = &started->request;
    vec3 aim = point_in_frame(self, request->target.position, request->target_frame, mover->frame);
    const grant_input *given = request_grant(mover, request);
    request->target = last_ground_in_range(
        view_of(self, mover), map_bare_view_in(self->map, mover->profile, mover->frame),
        started->source, aim, range,
        given && !given->land_anywhere ? started->source.polygon : NAV_NONE);
    request->target_frame = mover->frame;
    request->intent.stopping_distance = 0;
    started->goal = request->target.position;
}

bool leap_to_frame(room *self, const agent *mover, pending_move *started, nav_path *path) {
    move_request *request = &started->request;
    const grant_input *given = request_grant(mover, request);
    transform change = frame_to_frame(self, mover->frame, request->target_frame);
    nav_spot from = {transform_point(&change, started->source.position), NAV_NONE};
    nav_spot to = request->target;
    const nav_view *view = map_view_in(self->map, mover->profile, request->target_frame);
    double asked = vec3_distance(from.position, to.position);
    double wanted = fmax(0, asked - request->intent.stopping_distance);
    double range = given ? fmin(wanted, given->range) : wanted;
    charge(self, WORK_TO_TRACE);
    if (given && !given->land_anywhere)
        to = from;
    else if (range < asked)
        to = last_ground_in_range(view, view, from, to.position, range, NAV_NONE);
    if (range < wanted || to.polygon == NAV_NONE)
        request->corrections |= CORRECTION_CUT_SHORT;
    if (to.polygon == NAV_NONE) {
        fall_short(self, mover, started, range);
        return false;
    }
    started->frame = request->target_frame;
    started->source = vec3_equal(from.position, to.position) ? to : from;
    request->intent.face.value = transform_direction(&change, request->intent.face.value);
    path->count = 0;
    array_push(path, {started->source, NAV_NONE});
    array_push(path, {to, NAV_NONE});
    return true;
}

const move_frame *frame_of_answer(const room *self, const agent *mover, const move_request *request,
                                  move_frame *storage) {
    uint32_t part = part_of_frame(request->part);
    if (request->sender.kind != SENDER_PLAYER || request->sender.gone || !request->part ||
        request->part == NO_SUCH_PART || mover->frame != WORLD_FRAME ||
        frames_find_glide(self, part))
        return NULL;
    transform pose = map_part_pose(self->map, part);
    *storage = (move_frame){part, map_part_name(self->map, part), transform_inverse(&pose)};
    return storage;
}
