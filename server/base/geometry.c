#include "base/geometry.h"

bool quaternion_normalize(quaternion *rotation) {
    quaternion q = *rotation;
    double length = sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    if (!(fabs(length - 1) <= 0.01))
        return false;
    *rotation = (quaternion){q.x / length, q.y / length, q.z / length, q.w / length};
    return true;
}

quaternion quaternion_between(quaternion from, quaternion to, double fraction) {
    double angle = acos(fmax(-1, fmin(1, quaternion_dot(from, to)))), sine = sin(angle);
    double a = sine > 1e-6 ? sin((1 - fraction) * angle) / sine : 1 - fraction;
    double b = sine > 1e-6 ? sin(fraction * angle) / sine : fraction;
    return (quaternion){a * from.x + b * to.x, a * from.y + b * to.y, a * from.z + b * to.z,
                        a * from.w + b * to.w};
}

quaternion quaternion_compose(quaternion outer, quaternion inner) {
    quaternion a = outer, b = inner;
    return (quaternion){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                        a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                        a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
                        a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

transform transform_identity(void) {
    return (transform){.rows = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
}

transform transform_of(point3 position, quaternion rotation, bool mirror_x) {
    double x = rotation.x, y = rotation.y, z = rotation.z, w = rotation.w;
    double sign = mirror_x ? -1 : 1;
    return (transform){
        .rows = {{sign * (1 - 2 * (y * y + z * z)), 2 * (x * y - z * w), 2 * (x * z + y * w)},
                 {sign * 2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)},
                 {sign * 2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)}},
        .offset = position,
    };
}

transform transform_compose(const transform *outer, const transform *inner) {
    transform result = {.offset = transform_apply(outer, inner->offset)};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            for (int k = 0; k < 3; k++)
                result.rows[row][column] += outer->rows[row][k] * inner->rows[k][column];
    return result;
}

point3 transform_apply(const transform *t, point3 p) {
    return (point3){t->rows[0][0] * p.x + t->rows[0][1] * p.y + t->rows[0][2] * p.z + t->offset.x,
                    t->rows[1][0] * p.x + t->rows[1][1] * p.y + t->rows[1][2] * p.z + t->offset.y,
                    t->rows[2][0] * p.x + t->rows[2][1] * p.y + t->rows[2][2] * p.z + t->offset.z};
}

point3 transform_undo(const transform *t, point3 p) {
    double x = p.x - t->offset.x, y = p.y - t->offset.y, z = p.z - t->offset.z;
    return (point3){t->rows[0][0] * x + t->rows[1][0] * y + t->rows[2][0] * z,
                    t->rows[0][1] * x + t->rows[1][1] * y + t->rows[2][1] * z,
                    t->rows[0][2] * x + t->rows[1][2] * y + t->rows[2][2] * z};
}

transform transform_inverse(const transform *t) {
    transform inverse = {.offset = transform_undo(t, (point3){0, 0, 0})};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            inverse.rows[row][column] = t->rows[column][row];
    return inverse;
}

static int32_t in_range(double millimetres) {
    return round_to_int(fmax(-COORDINATE_LIMIT_MM, fmin(COORDINATE_LIMIT_MM, millimetres)));
}

vec3 point3_to_mm_in_range(point3 p) {
    return (vec3){in_range(p.x * 1000), in_range(p.y * 1000), in_range(p.z * 1000)};
}

vec3 transform_point(const transform *t, vec3 point) {
    return point3_to_mm_in_range(transform_apply(t, vec3_to_metres(point)));
}

vec3 transform_direction(const transform *t, vec3 direction) {
    double length = vec3_distance(direction, (vec3){0, 0, 0});
    if (length == 0 || t->rows[0][0] + t->rows[1][1] + t->rows[2][2] > 3 - 1e-12)
        return direction;
    transform turn = *t;
    turn.offset = (point3){0, 0, 0};
    double scale = fmax(1, 1000 / length);
    point3 turned = transform_apply(&turn, (point3){direction.x, direction.y, direction.z});
    return (vec3){in_range(turned.x * scale), in_range(turned.y * scale),
                  in_range(turned.z * scale)};
}
