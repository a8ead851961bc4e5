#include "world/space/trajectory.h"

#include <string.h>

#define ROUNDING_MM 2.0

void trajectory_add_agent(const room *self, agent *mover) {
    mover->trajectory = NEW(trajectory, 1);
    mover->trajectory->spawned = mover->trajectory->history.present_since = self->now;
}

void trajectory_free_agent(agent *mover) {
    trajectory *own = mover->trajectory;
    history_free(&own->history);
    array_free(&own->corners);
    array_free(&own->links);
    free(own);
}

void trajectory_remember(const room *self, agent *mover, uint64_t on_view) {
    trajectory *own = mover->trajectory;
    history_record(&own->history, &own->motion, own->path, mover->frame, on_view, self->now);
}

void trajectory_list_corners(trajectory *own, const agent_profile *profile) {
    path_point start = own->motion.start;
    const nav_corner *corners = own->path.corners;
    own->corners.count = own->links.count = 0;
    array_push(&own->corners, to_wire(profile, start.point));
    for (uint32_t i = start.segment + 1; i < own->path.count; i++) {
        if (corners[i - 1].link != NAV_NONE)
            array_push(&own->links, i - 1 - start.segment);
        array_push(&own->corners, to_wire(profile, corners[i].spot.position));
    }
}

void trajectory_link_published(const room *self, agent *mover) {
    trajectory *own = mover->trajectory;
    agent_move *published = &own->published;
    published->extra = own->extra;
    published->frame = frame_for_moves(self, mover->frame);
    published->corners = own->corners.items;
    published->corner_count = own->corners.count;
    published->link_segments = own->links.items;
    published->link_segment_count = own->links.count;
}

void trajectory_start(const room *self, agent *mover, polyline path, path_point start,
                      const agent_move *move) {
    trajectory *own = mover->trajectory;
    agent_move *published = &own->published;
    uint64_t version = move->version + own->versions_beside_gate;
    ASSERT(version > own->latest_version && move->epoch >= published->epoch);
    own->path = path;
    own->motion =
        motion_start(path, start, move->start_time, move->speed, is_flight(move->strategy));
    trajectory_list_corners(own, profile_of(self, mover));
    if (move->extra_size)
        memmove(own->extra, move->extra, move->extra_size);
    *published = *move;
    published->version = own->latest_version = version;
    trajectory_link_published(self, mover);
    published->distance = saturate(polyline_distance(path, start, path.count - 1));
    published->duration = saturate((double)(own->motion.end_time - move->start_time));
}

uint64_t trajectory_next_version(agent *mover) {
    mover->trajectory->versions_beside_gate++;
    return ++mover->trajectory->latest_version;
}

static frame_id frame_at(const agent *mover, uint64_t time) {
    const history *past = &mover->trajectory->history;
    return time < past->present_since ? history_frame(past, time) : mover->frame;
}

vec3 agent_position_at(const room *self, const agent *mover, uint64_t time) {
    const trajectory *own = mover->trajectory;
    if (time < own->history.present_since)
        return history_position(&own->history,
                                map_view_in(self->map, mover->profile, frame_at(mover, time)),
                                view_id_of(self, mover), time);
    path_point at = motion_at(&own->motion, own->path, time);
    return at.airborne || at.fraction <= 0
               ? at.point
               : polyline_spot(own->path, view_of(self, mover), at).position;
}

vec3 agent_position(const room *self, const agent *mover) {
    return agent_position_at(self, mover, self->now);
}

vec3 agent_trail_at(const room *self, const agent *mover, uint64_t time) {
    const history *past = &mover->trajectory->history;
    vec3 then = agent_position_at(self, mover, time);
    return time < past->present_since ? history_bring_along(past, time, then) : then;
}

vec3 agent_footing(const room *self, const agent *mover) {
    path_point at = path_point_of(self, mover);
    return at.airborne ? path_of(mover).corners[at.segment + 1].spot.position
                       : agent_position(self, mover);
}

uint32_t part_underfoot(const room *self, const agent *mover) {
    uint32_t polygon = path_of(mover).corners[path_point_of(self, mover).segment].spot.polygon;
    if (mover->frame != WORLD_FRAME || !nav_is_open(view_of(self, mover), polygon))
        return mover->frame;
    polygon =
        polyline_spot(path_of(mover), view_of(self, mover), path_point_of(self, mover)).polygon;
    return frame_of_part(nav_region_of(view_of(self, mover)->surface, polygon)->part);
}

vec3 agent_world_position(const room *self, const agent *mover, uint64_t time) {
    vec3 position = to_wire(profile_of(self, mover), agent_position_at(self, mover, time));
    frame_id frame = frame_at(mover, time);
    if (frame == WORLD_FRAME)
        return position;
    transform to_world = frame_to_world(self, frame, time);
    return transform_point(&to_world, position);
}

static flat_box box_with_point(flat_box box, vec3 point, double margin) {
    return box_joining(box, box_around((point3){point.x, 0, point.z}, margin));
}

static flat_box box_with_motion(flat_box box, const motion *moving, polyline route, uint64_t since,
                                uint64_t until, double margin) {
    path_point from = motion_at(moving, route, since), to = motion_at(moving, route, until);
    for (uint32_t i = from.segment + 1; i <= to.segment; i++)
        box = box_with_point(box, route.corners[i].spot.position, margin);
    return box_with_point(box_with_point(box, from.point, margin), to.point, margin);
}

bool trajectory_widen_box(const room *self, const agent *mover, flat_box *box) {
    const trajectory *own = mover->trajectory;
    uint64_t since = time_in_history(self, 1);
    double margin = ROUNDING_MM + mover->radius;
    *box = box_with_motion(*box, &own->motion, own->path, since, self->now, margin);
    for (uint32_t i = own->history.motions.count;
         i-- > 0 && own->history.motions.items[i].until > since;) {
        const past_motion *past = &own->history.motions.items[i];
        polyline route = {own->history.corners.items + past->first_corner, past->corner_count};
        if (past->frame != WORLD_FRAME)
            return false;
        *box = box_with_motion(*box, &past->motion, route, since, past->until, margin);
    }
    return mover->frame == WORLD_FRAME;
}

agent_state agent_describe(const room *self, const agent *mover) {
    const agent_profile *profile = profile_of(self, mover);
    uint64_t ends = mover->alarms[ALARM_CONDITION];
    return (agent_state){
        .agent_id = mover->id,
        .owner = mover->owner,
        .profile = profile->name,
        .speed = mover->speed,
        .condition = mover->condition,
        .condition_ends = ends == ROOM_NEVER ? 0 : ends,
        .move = *published_move(mover),
        .radius = has_body(mover) ? mover->radius : 0,
        .position = agent_world_position(self, mover, self->now),
    };
}
