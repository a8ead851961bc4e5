// Position along a path as a function of time. Millimetres and milliseconds. Plain values.
#pragma once

#include "nav/path.h"

// A path, to read only.
typedef struct polyline {
    const nav_corner *corners;
    uint32_t count;
} polyline;

// A point of a path. Its last corner is the point with that `segment` and a fraction of 0.
typedef struct path_point {
    uint32_t segment;
    double fraction;
    vec3 point; // On the straight line between the corners, which the ground may leave.
    bool airborne;
} path_point;

// A re-timed motion starts part of the way along its path, which keeps the part already walked.
typedef struct motion {
    uint64_t start_time, end_time;
    uint32_t speed; // 0: it takes no time.
    bool flies;
    path_point start; // Its point is the first corner that clients are told.
} motion;

path_point polyline_start(polyline route);
path_point polyline_point(polyline route, uint32_t segment, double fraction, bool flies);
// How far along the segment, from 0 to 1, it comes nearest to the point. Only a link is measured in
// 3D, since the ground may be far above or below the line between two corners.
double polyline_nearest_fraction(polyline route, uint32_t segment, vec3 point);
// The point `distance` (in 3D) before another, or the path's start.
path_point polyline_before(polyline route, path_point from, double distance);
// On the ground; in the air, the spot that it took off from.
nav_spot polyline_spot(polyline route, const nav_view *view, path_point at);
// As the odometer counts: ground in XZ, and links in 3D. The second is from the path's start.
double polyline_segment_walk(polyline route, uint32_t segment);
double polyline_walked(polyline route, path_point at);
double polyline_walk_length(polyline route);
// In 3D, from a point to a later corner.
double polyline_distance(polyline route, path_point from, uint32_t corner);

static inline nav_spot polyline_end(polyline route) {
    return route.corners[route.count - 1].spot;
}

motion motion_start(polyline route, path_point start, uint64_t time, uint32_t speed, bool flies);
path_point motion_at(const motion *self, polyline route, uint64_t time);
// On the line that clients were told, which a re-timing starts from the ground.
vec3 motion_point(const motion *self, polyline route, uint64_t time);
// When it reaches a corner after its start.
uint64_t motion_time_at(const motion *self, polyline route, uint32_t corner);

// `fraction` is from 0 to 1.
vec3 vec3_between(vec3 from, vec3 to, double fraction);
