#include "nav/shape.h"

#include "nav/polygon.h"

static bool lies_on(nav_xz a, nav_xz b, nav_xz point) {
    return nav_turn(a, b, point) == 0 && nav_dot(point, a, point, b) <= 0;
}

static bool straddles(nav_xz a, nav_xz b, nav_xz c, nav_xz d) {
    return ORDER(nav_turn(a, b, c), 0) * ORDER(nav_turn(a, b, d), 0) < 0;
}

static bool is_within(nav_xz point, int32_t limit) {
    return point.x >= -limit && point.x <= limit && point.z >= -limit && point.z <= limit;
}

static bool check_points(const nav_xz *points, uint32_t count, problem *why) {
    if (count < 3 || count > NAV_SHAPE_POINT_LIMIT)
        return FAIL(why, "the polygon has %u points; give 3 to %d", count, NAV_SHAPE_POINT_LIMIT);
    bool is_flat = true;
    for (uint32_t i = 0; i < count; i++) {
        if (!is_within(points[i], NAV_SHAPE_SIZE_LIMIT))
            return FAIL(why, "point %u is over %d m from the centre; points are offsets from it", i,
                        NAV_SHAPE_SIZE_LIMIT / 1000);
        for (uint32_t k = 0; k < i; k++)
            if (nav_xz_equal(points[k], points[i]))
                return FAIL(why, "points %u and %u are the same; give each corner once", k, i);
        is_flat &= i < 2 || nav_turn(points[0], points[1], points[i]) == 0;
    }
    if (is_flat)
        return FAIL(why, "the polygon has no size, since its points lie on one line");
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t k = 0, next = (i + 1) % count; k < count; k++) {
            nav_xz a = points[i], b = points[next], c = points[k], d = points[(k + 1) % count];
            if ((k != i && k != next && lies_on(a, b, c)) ||
                (straddles(a, b, c, d) && straddles(c, d, a, b)))
                return FAIL(why,
                            "the polygon crosses itself, between points %u and %u; list its "
                            "corners in order",
                            i, next);
        }
    return true;
}

bool nav_shape_check(const nav_shape *shape, problem *why) {
    int kinds = (shape->radius > 0) + (shape->width || shape->length) + (shape->point_count > 0);
    if (kinds != 1)
        return FAIL(why, "the shape %s; give a radius, or a width and a length, or points",
                    kinds ? "is of several kinds" : "has no size");
    if (!vec3_in_range(shape->centre) || !is_within(shape->direction, COORDINATE_LIMIT_MM))
        return FAIL(why, "the centre or the direction is out of range; keep them within %d m",
                    COORDINATE_LIMIT_MM / 1000);
    if (LARGER(shape->radius, LARGER(shape->width, shape->length)) > NAV_SHAPE_SIZE_LIMIT)
        return FAIL(why, "the shape is too large; a radius, width or length is at most %d m",
                    NAV_SHAPE_SIZE_LIMIT / 1000);
    if (!shape->width != !shape->length)
        return FAIL(why, "the box has no size; give both a width and a length");
    if (shape->half_angle_degrees > (shape->radius ? 180 : 0))
        return FAIL(why, "a half angle is at most 180 degrees, and needs a radius");
    return !shape->point_count || check_points(shape->points, shape->point_count, why);
}

double nav_shape_reach(const nav_shape *shape) {
    double reach = shape->radius + (shape->width + shape->length) / 2.0;
    for (uint32_t i = 0; i < shape->point_count; i++)
        reach = fmax(reach, abs(shape->points[i].x) + abs(shape->points[i].z));
    return reach;
}
