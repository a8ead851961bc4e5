// A request's waypoints, which are walked one leg to a move. They stay in the frame that they were
// given in, so those on a part go with it.
#include "nav/locate.h"
#include "world/move/private.h"
#include "world/space/sides.h"

static refusal check_part(uint32_t part) {
    return part == NO_SUCH_PART
               ? refused_as(REASON_NOT_FOUND, "the map has no part of that name; see its manifest")
               : not_refused();
}

// From the frame of a part, counted from 1, to the agent's.
static transform into_frame(const room *self, const agent *mover, uint32_t part) {
    if (!part)
        return frame_to_frame(self, WORLD_FRAME, mover->frame);
    if (part == mover->frame)
        return map_part_pose(self->map, part_of_frame(part));
    transform to_world = part_pose_at(self, part_of_frame(part), self->now);
    transform from_world = frame_to_frame(self, WORLD_FRAME, mover->frame);
    return transform_compose(&from_world, &to_world);
}

static vec3 stop_of(const move_intent *intent, size_t index) {
    return index < intent->waypoints.count ? point_list_at(&intent->waypoints, index)
                                           : intent->target.value;
}

refusal check_waypoints(room *self, const agent *mover, const move_request *request) {
    const move_intent *given = &request->given;
    const agent_profile *profile = profile_of(self, mover);
    const nav_view *view = view_of(self, mover);
    if (request->part == NO_SUCH_PART)
        return check_part(request->part);
    transform reading = into_frame(self, mover, request->part);
    // A target that need only come in range may be anywhere. A loop ends where it began.
    size_t count = given->waypoints.count + 1, checked = count - (given->range != 0) + given->loop;
    nav_spot previous = {.polygon = NAV_NONE};
    for (size_t i = 0; i < checked; i++) {
        vec3 point = to_ground(profile, transform_point(&reading, stop_of(given, i % count)));
        nav_spot spot;
        charge(self, WORK_TO_TRACE);
        bool is_found =
            nav_sample(view, point, profile->sample_radius, profile->sample_height, &spot);
        if (is_found && i)
            spot = reachable_side(view, previous, spot);
        if (is_found &&
            (!i || profile->approach || nav_reaches(view, previous.polygon, spot.polygon))) {
            previous = spot;
            continue;
        }
        const char *fault = is_found ? "cannot be reached from the stop before it"
                                     : "is not on the profile's ground";
        refusal why = i + 1 == count
                          ? refused_with(self, REASON_NONE, "the target %s", fault)
                          : refused_with(self, REASON_NONE, "waypoint %zu %s", i % count, fault);
        why = refused_off_mesh(profile, view, point, why.detail);
        why.reason = is_found ? REASON_INCOMPLETE_PATH : REASON_OFF_MESH;
        return why;
    }
    return not_refused();
}

void itinerary_offer(agent *mover, move_request *request) {
    itinerary *offered = &mover->moves->offered;
    offered->stops.count = offered->leg = 0;
    offered->part = request->part;
    offered->loops = request->given.loop;
    for (size_t i = 0; i <= request->given.waypoints.count; i++)
        array_push(&offered->stops, stop_of(&request->given, i));
    request->itinerary = ITINERARY_OFFERED;
    request->intent.waypoints = request->given.waypoints = (point_list){0};
}

refusal admit_leg(room *self, const agent *mover, move_request *request) {
    const itinerary *way =
        request->itinerary == ITINERARY_OFFERED ? &mover->moves->offered : &mover->moves->active;
    const move_intent *given = &request->given;
    move_intent *intent = &request->intent;
    if (way->part == NO_SUCH_PART)
        return check_part(way->part);
    transform reading = into_frame(self, mover, way->part);
    bool is_last = !way->loops && way->leg + 1 == way->stops.count;
    intent->target.value = transform_point(&reading, way->stops.items[way->leg]);
    intent->face = (optional_vec3){is_last && given->face.is_set,
                                   transform_direction(&reading, given->face.value)};
    intent->range = is_last ? given->range : 0;
    intent->stopping_distance = is_last ? given->stopping_distance : 0;
    return admit_target(self, mover, request,
                        to_ground(profile_of(self, mover), intent->target.value));
}

void itinerary_adopt(agent *mover, const move_request *request) {
    agent_moves *own = mover->moves;
    if (request->itinerary != ITINERARY_OFFERED)
        return;
    itinerary adopted = own->offered;
    adopted.stops = own->active.stops;
    adopted.stops.count = 0;
    for (uint32_t i = 0; i < own->offered.stops.count; i++)
        array_push(&adopted.stops, own->offered.stops.items[i]);
    own->active = adopted;
    if (own->servers_last.itinerary)
        own->servers_last.itinerary = ITINERARY_ACTIVE;
}

bool moves_next_leg(agent *mover, uint32_t *leg) {
    itinerary *way = &mover->moves->active;
    if (!way->loops && way->leg + 1 == way->stops.count)
        return false;
    *leg = way->leg = (way->leg + 1) % way->stops.count;
    return true;
}

move_intent moves_order_of(const room *self, const agent *mover, const move_request *step,
                           uint32_t *leg) {
    const itinerary *way = &mover->moves->active;
    move_intent order = step->given;
    uint32_t part = step->itinerary ? way->part : step->part;
    order.extra = step->extra;
    order.part = part && part != NO_SUCH_PART ? map_part_name(self->map, part_of_frame(part)) : "";
    *leg = step->itinerary ? way->leg : 0;
    if (!step->itinerary)
        return order;
    order.waypoints = (point_list){way->stops.items, way->stops.count - 1, NULL};
    order.target = (optional_vec3){true, *array_last(&way->stops)};
    order.loop = way->loops;
    return order;
}
