#include "support/shape_distance.h"

static double polygon_distance(const nav_shape *shape, nav_point p) {
    double nearest = INFINITY;
    bool inside = false;
    for (uint32_t i = 0; i < shape->point_count; i++) {
        nav_point a = nav_point_of(shape->points[i]);
        nav_point b = nav_point_of(shape->points[(i + 1) % shape->point_count]);
        nearest = fmin(nearest, segment_distance(a, b, p));
        inside ^= (a.z > p.z) != (b.z > p.z) && p.x < a.x + (b.x - a.x) * (p.z - a.z) / (b.z - a.z);
    }
    return inside ? -nearest : nearest;
}

double shape_distance(const nav_shape *shape, double x, double z) {
    double turn = atan2(shape->direction.x, shape->direction.z);
    x -= shape->centre.x;
    z -= shape->centre.z;
    nav_point p = {x * cos(turn) - z * sin(turn), x * sin(turn) + z * cos(turn)};
    if (shape->point_count)
        return polygon_distance(shape, p);
    if (shape->width) {
        double across = fabs(p.x) - shape->width / 2.0, along = fabs(p.z) - shape->length / 2.0;
        return hypot(fmax(across, 0), fmax(along, 0)) + fmin(fmax(across, along), 0);
    }
    double to_rim = hypot(p.x, p.z) - shape->radius, half = shape->half_angle_degrees * M_PI / 180;
    if (shape->half_angle_degrees % 180 == 0)
        return to_rim;
    p.x = fabs(p.x);
    double to_side = segment_distance(
        (nav_point){0, 0}, (nav_point){sin(half) * shape->radius, cos(half) * shape->radius}, p);
    return atan2(p.x, p.z) > half ? to_side : to_rim > 0 ? to_rim : fmax(to_rim, -to_side);
}
