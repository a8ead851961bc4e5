// Points and placements. Y is up. `vec3` is whole millimetres, as on the wire; `point3` is metres,
// as in files. Plain values. Any thread.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

// 100 km. Within it, sums of products of coordinate differences are exact in 64 bits.
#define COORDINATE_LIMIT_MM 100000000

typedef struct vec3 {
    int32_t x, y, z;
} vec3;

typedef struct point3 {
    double x, y, z;
} point3;

typedef struct quaternion {
    double x, y, z, w;
} quaternion;

// out = rows * in + offset. May scale and mirror.
typedef struct transform {
    double rows[3][3];
    point3 offset;
} transform;

static inline bool vec3_in_range(vec3 v) {
    const int32_t limit = COORDINATE_LIMIT_MM;
    return v.x >= -limit && v.x <= limit && v.y >= -limit && v.y <= limit && v.z >= -limit &&
           v.z <= limit;
}

static inline bool vec3_equal(vec3 a, vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline double vec3_distance(vec3 a, vec3 b) {
    double x = (double)a.x - b.x, y = (double)a.y - b.y, z = (double)a.z - b.z;
    return sqrt(x * x + y * y + z * z);
}

static inline double vec3_distance_xz(vec3 a, vec3 b) {
    double x = (double)a.x - b.x, z = (double)a.z - b.z;
    return sqrt(x * x + z * z);
}

// Halves round up on both sides of zero, so that moving a mesh does not change its shape.
// `value` must fit.
static inline int32_t round_to_int(double value) {
    double raised = value + 0.5;
    int32_t truncated = (int32_t)raised;
    return truncated - (truncated > raised);
}

// False for NaN too.
static inline bool point3_in_range(point3 p) {
    const double limit = COORDINATE_LIMIT_MM / 1000.0;
    return fabs(p.x) <= limit && fabs(p.y) <= limit && fabs(p.z) <= limit;
}

// `p` must be in range.
static inline vec3 point3_to_mm(point3 p) {
    vec3 v = {round_to_int(p.x * 1000), round_to_int(p.y * 1000), round_to_int(p.z * 1000)};
    return v;
}

static inline point3 point3_between(point3 from, point3 to, double fraction) {
    point3 p = {from.x + (to.x - from.x) * fraction, from.y + (to.y - from.y) * fraction,
                from.z + (to.z - from.z) * fraction};
    return p;
}

// A point that is out of range stops at the limit.
vec3 point3_to_mm_in_range(point3 p);

static inline point3 vec3_to_metres(vec3 v) {
    point3 p = {v.x / 1000.0, v.y / 1000.0, v.z / 1000.0};
    return p;
}

// False, changing nothing, unless its length is within 1% of 1.
bool quaternion_normalize(quaternion *rotation);

// Turns evenly from one unit quaternion to another, whose signs say which way round.
quaternion quaternion_between(quaternion from, quaternion to, double fraction);

// `inner` first, then `outer`.
quaternion quaternion_compose(quaternion outer, quaternion inner);

static inline double quaternion_dot(quaternion a, quaternion b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

transform transform_identity(void);
// Negates X if asked, then turns by the unit quaternion, then moves.
transform transform_of(point3 position, quaternion rotation, bool mirror_x);
// `inner` first, then `outer`.
transform transform_compose(const transform *outer, const transform *inner);
point3 transform_apply(const transform *t, point3 p);
// The inverse of transform_apply, for a transform that does not scale.
point3 transform_undo(const transform *t, point3 p);
transform transform_inverse(const transform *t);
// In millimetres. A point that it would take out of range stops at the limit.
vec3 transform_point(const transform *t, vec3 point);
// A direction that is turned at all comes out at least a metre long, so that rounding keeps it.
vec3 transform_direction(const transform *t, vec3 direction);
