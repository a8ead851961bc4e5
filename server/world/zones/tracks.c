// An agent's motion in the world. A rider's is a curve, which is followed in short straight pieces.
#include "world/zones/private.h"

#define RIDER_PIECE_MS 25
// The ground under a straight walk is looked at so often, and at most so many times.
#define HEIGHT_STEP_MM 2000
#define HEIGHT_STEP_LIMIT 32
#define LEVEL_MM 500

static const height_range any_height = {-INFINITY, INFINITY};

static point3 rider_point(room *self, const agent *mover, double time) {
    uint64_t whole = (uint64_t)time;
    point3 own = forecast_point(forecast_of(mover), time);
    own = (point3){own.x / 1000, own.y / 1000, own.z / 1000};
    transform before = frame_to_world(self, mover->frame, whole);
    point3 at = transform_apply(&before, own);
    if (time > (double)whole) {
        transform after = frame_to_world(self, mover->frame, whole + 1);
        at = point3_between(at, transform_apply(&after, own), time - (double)whole);
    }
    charge(self, WORK_TO_EMIT);
    return (point3){at.x * 1000, at.y * 1000, at.z * 1000};
}

static void follow_rider(room *self, agent_zones *own) {
    const agent *mover = own->mover;
    double time = (double)self->now;
    double docks = (double)glide_end(frames_find_glide(self, part_of_frame(mover->frame)));
    point3 from = rider_point(self, mover, time);
    own->aboard.pieces.count = 0;
    for (const forecast_piece *piece = forecast_piece_at(forecast_of(mover), time);
         time < (double)own->track_ends; piece += piece->until <= time) {
        double until = fmin(fmin(piece->until, time + RIDER_PIECE_MS), (double)own->track_ends);
        until = time < docks ? fmin(until, docks) : until;
        if (until <= time)
            continue;
        point3 to = rider_point(self, mover, until);
        double span = until - time;
        point3 velocity = {(to.x - from.x) / span, (to.y - from.y) / span, (to.z - from.z) / span};
        array_push(&own->aboard.pieces, {time, until, .start = from, .velocity = velocity});
        time = until;
        from = to;
    }
    array_push(&own->aboard.pieces, {time, INFINITY, .start = from});
}

void track_free(room *self, agent_zones *own) {
    room_zones *all = self->zones;
    if (!own->rider_slot)
        return;
    agent_zones *last = all->riders.items[--all->riders.count];
    all->riders.items[own->rider_slot - 1] = last;
    last->rider_slot = own->rider_slot;
    own->rider_slot = 0;
    array_free(&own->aboard.pieces);
}

void track_renew(room *self, agent_zones *own) {
    agent *mover = own->mover;
    own->track_ends = self->now + TRACK_MS;
    own->knows_heights = false;
    own->frame = mover->frame;
    if (forecast_of(mover)->horizon < (double)own->track_ends)
        index_refresh(self, mover);
    if (mover->frame == WORLD_FRAME) {
        track_free(self, own);
        return;
    }
    if (!own->rider_slot) {
        array_push(&self->zones->riders, own);
        own->rider_slot = self->zones->riders.count;
    }
    follow_rider(self, own);
}

static height_range widened(height_range range, double height) {
    return (height_range){SMALLER(range.low, height), LARGER(range.high, height)};
}

static height_range measure_heights(room *self, const agent_zones *own) {
    const forecast *track = track_of(own);
    const nav_surface *surface = view_of(self, own->mover)->surface;
    bool is_level = surface->max.y - surface->min.y <= LEVEL_MM;
    double now = (double)self->now, ends = (double)own->track_ends, steps = 0;
    height_range range = {INFINITY, -INFINITY};
    for (const forecast_piece *piece = forecast_piece_at(track, now);
         piece <= array_last(&track->pieces) && piece->since <= ends; piece++) {
        double since = LARGER(now, piece->since), until = SMALLER(ends, piece->until);
        if (piece->airborne || isinf(piece->until)) {
            range =
                widened(widened(range, piece_point(piece, since).y), piece_point(piece, until).y);
        } else if (is_level) {
            range = widened(widened(range, surface->min.y), surface->max.y);
        } else {
            double count =
                ceil((until - since) * motion_of(own->mover)->speed / 1000 / HEIGHT_STEP_MM);
            if ((steps += count) > HEIGHT_STEP_LIMIT)
                return any_height;
            for (int i = 0; i <= (int)count; i++)
                range = widened(
                    range,
                    forecast_position(self, track, since + (until - since) * i / fmax(1, count)).y);
        }
    }
    return range.low <= range.high ? range : widened(range, forecast_point(track, now).y);
}

height_range track_heights(room *self, agent_zones *own) {
    if (!own->knows_heights)
        own->heights = own->rider_slot ? any_height : measure_heights(self, own);
    own->knows_heights = true;
    return own->heights;
}

vec3 track_on_wire(const room *self, const agent_zones *own, point3 ground) {
    return to_wire(
        profile_of(self, own->mover),
        point3_to_mm_in_range((point3){ground.x / 1000, ground.y / 1000, ground.z / 1000}));
}

vec3 track_position(room *self, agent_zones *own, double time) {
    const agent *mover = own->mover;
    height_range heights = track_heights(self, own);
    point3 at = forecast_point(track_of(own), time);
    if (heights.low < heights.high) {
        const forecast *walk = forecast_of(mover);
        at.y += forecast_position(self, walk, time).y - forecast_point(walk, time).y;
    }
    return track_on_wire(self, own, at);
}
