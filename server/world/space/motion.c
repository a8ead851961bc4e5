#include "world/space/motion.h"

#include "nav/trace.h"

vec3 vec3_between(vec3 from, vec3 to, double fraction) {
    return (vec3){from.x + round_to_int((to.x - from.x) * fraction),
                  from.y + round_to_int((to.y - from.y) * fraction),
                  from.z + round_to_int((to.z - from.z) * fraction)};
}

static vec3 corner_at(polyline route, uint32_t corner) {
    return route.corners[corner].spot.position;
}

path_point polyline_start(polyline route) {
    return (path_point){.point = corner_at(route, 0)};
}

path_point polyline_point(polyline route, uint32_t segment, double fraction, bool flies) {
    // A leap from another frame has no ground in this one to start from.
    if (fraction <= 0)
        return (path_point){segment, 0, corner_at(route, segment),
                            flies && segment + 1 < route.count &&
                                route.corners[segment].spot.polygon == NAV_NONE};
    return (path_point){
        segment, fraction,
        vec3_between(corner_at(route, segment), corner_at(route, segment + 1), fraction),
        flies || route.corners[segment].link != NAV_NONE};
}

double polyline_nearest_fraction(polyline route, uint32_t segment, vec3 point) {
    vec3 from = corner_at(route, segment), to = corner_at(route, segment + 1);
    double x = to.x - from.x, z = to.z - from.z;
    double y = route.corners[segment].link == NAV_NONE ? 0 : to.y - from.y;
    double along = x * (point.x - from.x) + y * (point.y - from.y) + z * (point.z - from.z);
    double squared = x * x + y * y + z * z;
    return along <= 0 ? 0 : along >= squared ? 1 : along / squared;
}

path_point polyline_before(polyline route, path_point from, double distance) {
    distance -= vec3_distance(corner_at(route, from.segment), from.point);
    uint32_t segment = from.segment;
    while (distance > 0 && segment > 0) {
        segment--;
        distance -= vec3_distance(corner_at(route, segment), corner_at(route, segment + 1));
    }
    if (distance >= 0)
        return polyline_point(route, segment, 0, false);
    double length = vec3_distance(corner_at(route, segment), corner_at(route, segment + 1));
    return polyline_point(route, segment, -distance < length ? -distance / length : 1, false);
}

nav_spot polyline_spot(polyline route, const nav_view *view, path_point at) {
    const nav_corner *from = &route.corners[at.segment];
    if (at.fraction <= 0 || at.airborne)
        return from->spot;
    return nav_along(view, from->spot, from[1].spot, at.fraction);
}

double polyline_segment_walk(polyline route, uint32_t segment) {
    vec3 from = corner_at(route, segment), to = corner_at(route, segment + 1);
    return route.corners[segment].link == NAV_NONE ? vec3_distance_xz(from, to)
                                                   : vec3_distance(from, to);
}

double polyline_walked(polyline route, path_point at) {
    double walked = at.fraction > 0 ? at.fraction * polyline_segment_walk(route, at.segment) : 0;
    for (uint32_t i = 0; i < at.segment; i++)
        walked += polyline_segment_walk(route, i);
    return walked;
}

double polyline_walk_length(polyline route) {
    return polyline_walked(route, (path_point){.segment = route.count - 1});
}

double polyline_distance(polyline route, path_point from, uint32_t corner) {
    double distance = 0;
    vec3 previous = from.point;
    for (uint32_t i = from.segment + 1; i <= corner; i++) {
        distance += vec3_distance(previous, corner_at(route, i));
        previous = corner_at(route, i);
    }
    return distance;
}

uint64_t motion_time_at(const motion *self, polyline route, uint32_t corner) {
    if (!self->speed)
        return self->start_time;
    // Whole millimetres first, so that the duration follows from the distance that clients are
    // told.
    uint64_t distance = (uint64_t)llround(polyline_distance(route, self->start, corner));
    return self->start_time + (distance * 1000 + self->speed - 1) / self->speed;
}

motion motion_start(polyline route, path_point start, uint64_t time, uint32_t speed, bool flies) {
    motion started = {.start_time = time, .speed = speed, .flies = flies, .start = start};
    started.end_time = motion_time_at(&started, route, route.count - 1);
    return started;
}

path_point motion_at(const motion *self, polyline route, uint64_t time) {
    if (time >= self->end_time)
        return polyline_point(route, route.count - 1, 0, false);
    double left =
        time > self->start_time ? (double)(time - self->start_time) * self->speed / 1000 : 0;
    vec3 from = self->start.point;
    double done = self->start.fraction;
    for (uint32_t i = self->start.segment; i + 1 < route.count; i++) {
        double length = vec3_distance(from, corner_at(route, i + 1));
        if (left < length)
            return polyline_point(route, i, done + (1 - done) * left / length, self->flies);
        left -= length;
        from = corner_at(route, i + 1);
        done = 0;
    }
    return polyline_point(route, route.count - 1, 0, false);
}

vec3 motion_point(const motion *self, polyline route, uint64_t time) {
    path_point at = motion_at(self, route, time);
    if (at.segment != self->start.segment || at.fraction <= 0)
        return at.point;
    return vec3_between(self->start.point, corner_at(route, at.segment + 1),
                        (at.fraction - self->start.fraction) / (1 - self->start.fraction));
}
