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
    past_motion past = {*ending, now, self->corners.count, count, on_view, frame, {0}};
    past.motion.start.segment = 0;
    array_push(&self->motions, past);
    for (uint32_t i = 0; i < count; i++)
        array_push(&self->corners, route.corners[first + i]);
}

// The polygons have other numbers now, or are closed; where the ground is gone, the line will do.
static vec3 on_later_ground(const nav_view *view, vec3 corner, vec3 point) {
    nav_spot start;
    if (!nav_sample(view, corner, 0, SAME_HEIGHT_MM, &start))
        return point;
    nav_hit hit = nav_trace(view, start, nav_xz_of(point));
    return hit.blocked ? point : hit.spot.position;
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

void history_carry(history *self, vec3 from, vec3 to) {
    for (uint32_t i = 0; i < self->motions.count; i++) {
        vec3 *sum = &self->motions.items[i].carried;
        *sum = (vec3){sum->x + to.x - from.x, sum->y + to.y - from.y, sum->z + to.z - from.z};
    }
}

vec3 history_carried_since(const history *self, uint64_t time) {
    return motion_then(self, time)->carried;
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
    return on_later_ground(view, route.corners[at.segment].spot.position, at.point);
}

void history_free(history *self) {
    array_free(&self->motions);
    array_free(&self->corners);
}
