// A route gives away where an agent came from and where it is going, so other teams get it in
// slices: from where the agent is now to route_horizon_ms ahead.
#include "world/vision/private.h"

// So much of a slice is left when the next is sent: a 400 ms stall, and the way there.
#define SLICE_OVERLAP_MS 750u
#define USUAL_LEAST_INTERVAL_MS 100u
#define LEAST_INTERVAL_MS 10u
#define ROUNDING_MM 3

uint32_t slice_interval(const room *self) {
    uint32_t horizon = self->movement.route_horizon_ms;
    if (horizon >= SLICE_OVERLAP_MS + USUAL_LEAST_INTERVAL_MS)
        return horizon - SLICE_OVERLAP_MS;
    return LARGER(LEAST_INTERVAL_MS, SMALLER(horizon / 2, USUAL_LEAST_INTERVAL_MS));
}

bool move_fits_slice(const room *self, const agent *subject) {
    const agent_move *move = published_move(subject);
    return move->corner_count == 1 || (move->start_time == self->now && move->duration &&
                                       move->duration <= self->movement.route_horizon_ms);
}

// Its ends are on the ground, since a point of the straight line would show the slope to its end.
static void list_corners(room *self, const agent *subject, uint64_t until) {
    room_visibility *own = self->visibility;
    const agent_profile *profile = profile_of(self, subject);
    polyline path = path_of(subject);
    path_point first = path_point_of(self, subject),
               last = motion_at(motion_of(subject), path, until);
    own->slice_corners.count = own->slice_links.count = 0;
    array_push(&own->slice_corners, to_wire(profile, agent_position(self, subject)));
    uint32_t end = until > self->now ? last.segment + (last.fraction > 0) : 0;
    for (uint32_t i = first.segment; i < end; i++) {
        if (path.corners[i].link != NAV_NONE)
            array_push(&own->slice_links, i - first.segment);
        vec3 next = i == last.segment ? agent_position_at(self, subject, until)
                                      : path.corners[i + 1].spot.position;
        array_push(&own->slice_corners, to_wire(profile, next));
    }
    charge(self, WORK_TO_TRACE);
}

// Over a hill the slice is longer than its share of the route's straight line, yet takes as long.
static void time_slice(agent_move *slice, uint64_t lasts) {
    double distance = 0;
    for (uint32_t i = 1; i < slice->corner_count; i++)
        distance += vec3_distance(slice->corners[i - 1], slice->corners[i]);
    slice->distance = saturate(distance);
    double per_ms = slice->speed / 1000.0;
    if (lasts && fabs(distance - per_ms * (double)lasts) > ROUNDING_MM + per_ms)
        slice->speed = LARGER(1, saturate(distance * 1000 / (double)lasts));
    slice->duration = slice->speed ? saturate(ceil(slice->distance * 1000.0 / slice->speed)) : 0;
}

agent_move slice_of(room *self, agent *subject) {
    const room_visibility *own = self->visibility;
    agent_move slice = *published_move(subject);
    if (move_fits_slice(self, subject) && slice.version == subject->trajectory->latest_version)
        return slice;
    if (subject->visibility->sliced_at != self->now)
        trajectory_next_version(subject);
    subject->visibility->sliced_at = self->now;
    if (slice.version != subject->trajectory->latest_version) {
        slice.version = subject->trajectory->latest_version;
        slice.sync = SYNC_UPDATE;
        slice.grant_id = 0;
        slice.corrections &= ~(uint32_t)CORRECTION_SOURCE_REPLACED;
    }
    uint64_t ends = motion_of(subject)->end_time;
    uint64_t until = SMALLER(self->now + self->movement.route_horizon_ms, LARGER(ends, self->now));
    list_corners(self, subject, until);
    slice.corners = own->slice_corners.items;
    slice.corner_count = own->slice_corners.count;
    slice.link_segments = own->slice_links.items;
    slice.link_segment_count = own->slice_links.count;
    slice.start_time = self->now;
    time_slice(&slice, until - self->now);
    slice.continues = until < ends;
    if (slice.continues) {
        slice.face = slice.wall_normal = (optional_vec3){0};
        slice.corrections &= ~(uint32_t)(CORRECTION_TARGET_SNAPPED | CORRECTION_CUT_SHORT);
    }
    return slice;
}
