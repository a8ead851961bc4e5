#include "world/space/history.h"

#include <string.h>

#include "nav/locate.h"
#include "nav/trace.h"
#include "world/settings.h"

#define SAME_HEIGHT_MM 10

static bool is_stale(const history *self, uint32_t index, uint64_t now) {
    return index < self->motions.count && self->motions.items[index].until + ROOM_HISTORY_MS < now;
}

void history_forget(history *self, uint64_t now) {
    uint32_t stale = 0;
    while (is_stale(self, stale, now))
        stale++;
    if (!stale)
        return;
    const past_motion *last = &self->motions.items[stale - 1];
    uint32_t stale_corners = last->first_corner + last->corner_count;
    self->motions.count -= stale;
    self->corners.count -= stale_corners;
    memmove(self->motions.items, self->motions.items + stale,
            self->motions.count * sizeof *self->motions.items);
    memmove(self->corners.items, self->corners.items + stale_corners,
            self->corners.count * sizeof *self->corners.items);
    for (uint32_t i = 0; i < self->motions.count; i++)
        self->motions.items[i].first_corner -= stale_corners;
}

void history_record(history *self, const motion *ending, polyline route, frame_id frame,
                    uint64_t on_view, uint64_t now) {
    if (self->present_since == now)
        return;
    self->present_since = now;
    // It waits until half are stale, so that each is moved about once.
    if (is_stale(self, (self->motions.count - 1) / 2, now))
        history_forget(self, now);
    uint32_t first = ending->start.segment, count = route.count - first;
    if (count > 2) {
        uint32_t reached = motion_at(ending, route, now).segment - first + 2;
        count = reached < count ? reached : count;
    }
    past_motion past = {*ending, now, self->corners.count, count, on_view, frame, {0}, 0};
    past.motion.start.segment = 0;
    array_push(&self->motions, past);
    for (uint32_t i = 0; i < count; i++)
        array_push(&self->corners, route.corners[first + i]);
}

// The polygons have other numbers now, or are closed; where the ground is gone, the line will do.
static bool find_on_later_ground(const nav_view *view, vec3 corner, vec3 *point) {
    nav_spot start;
    if (!nav_sample(view, corner, 0, SAME_HEIGHT_MM, &start))
        return false;
    nav_hit hit = nav_trace(view, start, nav_xz_of(*point));
    if (!hit.blocked)
        *point = hit.spot.position;
    return !hit.blocked;
}

// A snapshot keeps no polygons for the past.
static bool find_polygon(const nav_view *view, nav_spot *spot) {
    return spot->polygon != NAV_NONE || nav_sample(view, spot->position, 0, SAME_HEIGHT_MM, spot);
}

static const past_motion *motion_then(const history *self, uint64_t time) {
    const past_motion *past = self->motions.items;
    while (past->until <= time)
        past++;
    return past;
}

frame_id history_frame(const history *self, uint64_t time) {
    return motion_then(self, time)->frame;
}

static vec3 carried_start(const past_motion *past) {
    vec3 start = past->motion.start.point, by = past->carried;
    return (vec3){start.x + by.x, start.y + by.y, start.z + by.z};
}

void history_carry(history *self, const transform *carry) {
    double turn = atan2(carry->rows[0][2], carry->rows[2][2]);
    for (uint32_t i = 0; i < self->motions.count; i++) {
        past_motion *past = &self->motions.items[i];
        vec3 start = past->motion.start.point, to = transform_point(carry, carried_start(past));
        past->carried = (vec3){to.x - start.x, to.y - start.y, to.z - start.z};
        past->turned = remainder(past->turned + turn, 2 * M_PI);
    }
}

vec3 history_bring_along(const history *self, uint64_t time, vec3 position) {
    const past_motion *past = motion_then(self, time);
    vec3 start = past->motion.start.point, to = carried_start(past);
    double x = position.x - start.x, z = position.z - start.z;
    double cosine = cos(past->turned), sine = sin(past->turned);
    return (vec3){to.x + round_to_int(x * cosine + z * sine), to.y + position.y - start.y,
                  to.z + round_to_int(z * cosine - x * sine)};
}

vec3 history_position(const history *self, const nav_view *view, uint64_t on_view, uint64_t time) {
    const past_motion *past = motion_then(self, time);
    polyline route = {self->corners.items + past->first_corner, past->corner_count};
    path_point at = motion_at(&past->motion, route, time);
    if (at.airborne || at.fraction <= 0)
        return at.point;
    nav_spot ends[2] = {route.corners[at.segment].spot, route.corners[at.segment + 1].spot};
    if (past->on_view == on_view && find_polygon(view, &ends[0]) && find_polygon(view, &ends[1]))
        return nav_along(view, ends[0], ends[1], at.fraction).position;
    vec3 corner = route.corners[at.segment].spot.position;
    // Ground that has carried the agent since is no longer where it was walked on.
    vec3 brought = history_bring_along(self, time, at.point);
    if (!vec3_equal(brought, at.point) &&
        find_on_later_ground(view, history_bring_along(self, time, corner), &brought))
        at.point.y = brought.y - past->carried.y;
    else
        find_on_later_ground(view, corner, &at.point);
    return at.point;
}

void history_free(history *self) {
    array_free(&self->motions);
    array_free(&self->corners);
}
