#include "nav/outline.h"

// Nearer than this to the edge is on it, whatever floating point has made of a point.
#define ON_EDGE_MM 1e-6
#define CUT_LIMIT (NAV_SHAPE_POINT_LIMIT + 2)

static double cross(nav_point a, nav_point b) {
    return a.x * b.z - a.z * b.x;
}

static nav_point towards(nav_point from, nav_point to) {
    return (nav_point){to.x - from.x, to.z - from.z};
}

// Along the shape's own axes.
static void add_corner(nav_outline *self, double x, double z) {
    nav_point forward = self->forward;
    nav_point corner = {x * forward.z + z * forward.x, z * forward.z - x * forward.x};
    self->corners[self->corner_count++] = corner;
    self->min = (nav_point){fmin(self->min.x, corner.x), fmin(self->min.z, corner.z)};
    self->max = (nav_point){fmax(self->max.x, corner.x), fmax(self->max.z, corner.z)};
}

void nav_outline_make(nav_outline *self, const nav_shape *shape) {
    nav_point direction = nav_point_of(shape->direction);
    double length = sqrt(nav_point_dot(direction, direction)), radius = shape->radius;
    double angle = shape->half_angle_degrees * M_PI / 180, bound = radius > 0 ? radius : -INFINITY;
    *self = (nav_outline){
        .is_circle = shape->radius && shape->half_angle_degrees % 180 == 0,
        .radius = radius,
        .min = {-bound, -bound},
        .max = {bound, bound},
        .forward = length > 0 ? (nav_point){direction.x / length, direction.z / length}
                              : (nav_point){0, 1},
        .cosine = cos(angle),
    };
    for (uint32_t i = 0; i < shape->point_count; i++)
        add_corner(self, shape->points[i].x, shape->points[i].z);
    for (uint32_t i = 0; shape->width && i < 4; i++)
        add_corner(self, shape->width * (i < 2 ? 0.5 : -0.5), shape->length * (i % 3 ? 0.5 : -0.5));
    for (int side = -1; shape->radius && !self->is_circle && side <= 1; side++)
        add_corner(self, side * radius * sin(angle), abs(side) * radius * self->cosine);
}

// The straight ones.
static uint32_t edge_count(const nav_outline *self) {
    return self->radius > 0 && self->corner_count ? self->corner_count - 1 : self->corner_count;
}

static nav_point edge_end(const nav_outline *self, uint32_t edge) {
    return self->corners[edge + 1 < self->corner_count ? edge + 1 : 0];
}

static bool faces_arc(const nav_outline *self, nav_point point, double distance) {
    return self->is_circle ||
           (self->radius > 0 && nav_point_dot(point, self->forward) >= distance * self->cosine);
}

double nav_outline_edge_distance(const nav_outline *self, nav_point point) {
    double from_centre = sqrt(nav_point_dot(point, point)), least = INFINITY;
    for (uint32_t i = 0; i < edge_count(self); i++) {
        nav_point gap =
            towards(point, nav_segment_nearest(self->corners[i], edge_end(self, i), point));
        least = SMALLER(least, nav_point_dot(gap, gap));
    }
    least = sqrt(least);
    return faces_arc(self, point, from_centre) ? fmin(least, fabs(from_centre - self->radius))
                                               : least;
}

static bool misses_bounds(const nav_outline *self, nav_point a, nav_point b) {
    return LARGER(a.x, b.x) < self->min.x - ON_EDGE_MM ||
           SMALLER(a.x, b.x) > self->max.x + ON_EDGE_MM ||
           LARGER(a.z, b.z) < self->min.z - ON_EDGE_MM ||
           SMALLER(a.z, b.z) > self->max.z + ON_EDGE_MM;
}

static bool is_within(const nav_outline *self, nav_point point) {
    if (self->radius > 0) {
        double distance = sqrt(nav_point_dot(point, point));
        return distance <= self->radius && faces_arc(self, point, distance);
    }
    bool is_inside = false;
    for (uint32_t i = 0; i < self->corner_count; i++) {
        nav_point from = self->corners[i], to = edge_end(self, i);
        if ((from.z > point.z) != (to.z > point.z))
            is_inside ^= (cross(towards(from, to), towards(from, point)) > 0) == (to.z > from.z);
    }
    return is_inside;
}

bool nav_outline_holds(const nav_outline *self, nav_point point) {
    return !misses_bounds(self, point, point) &&
           (is_within(self, point) || nav_outline_edge_distance(self, point) <= ON_EDGE_MM);
}

// Of the whole line through `a`.
static bool meets_circle(double radius, nav_point a, nav_point step, nav_span *out) {
    double squared = nav_point_dot(step, step), aside = cross(a, step);
    double root = radius * radius * squared - aside * aside;
    if (root <= 0)
        return false;
    root = sqrt(root);
    *out = (nav_span){(-nav_point_dot(a, step) - root) / squared,
                      (-nav_point_dot(a, step) + root) / squared};
    return true;
}

// Keeps them in rising order.
static uint32_t add_cut(double *cuts, uint32_t count, double fraction) {
    if (!(fraction > 0 && fraction < 1))
        return count;
    uint32_t at = count;
    for (; cuts[at - 1] > fraction; at--)
        cuts[at] = cuts[at - 1];
    cuts[at] = fraction;
    return count + 1;
}

// 0, 1, and wherever between them the segment may pass the edge.
static uint32_t find_cuts(const nav_outline *self, nav_point a, nav_point step, double *cuts) {
    uint32_t count = 1;
    nav_span round;
    cuts[0] = 0;
    if (self->radius > 0 && meets_circle(self->radius, a, step, &round))
        count = add_cut(cuts, add_cut(cuts, count, round.from), round.to);
    double on_line = ON_EDGE_MM * sqrt(nav_point_dot(step, step));
    for (uint32_t i = 0; i < self->corner_count; i++) {
        nav_point from = towards(a, self->corners[i]), to = towards(a, edge_end(self, i));
        double first = cross(step, from), second = cross(step, to);
        if (fabs(first) <= on_line)
            count = add_cut(cuts, count, nav_point_dot(from, step) / nav_point_dot(step, step));
        else if (i < edge_count(self) && fabs(second) > on_line && (first > 0) != (second > 0))
            count = add_cut(cuts, count, cross(from, to) / (second - first));
    }
    cuts[count] = 1;
    return count + 1;
}

uint32_t nav_outline_spans(const nav_outline *self, nav_point a, nav_point b,
                           nav_span out[NAV_SPAN_LIMIT]) {
    if (misses_bounds(self, a, b))
        return 0;
    nav_point step = towards(a, b);
    if (nav_point_dot(step, step) <= ON_EDGE_MM * ON_EDGE_MM) {
        *out = (nav_span){0, 1};
        return nav_outline_holds(self, a);
    }
    if (self->is_circle) {
        if (!meets_circle(self->radius, a, step, out))
            return 0;
        *out = (nav_span){LARGER(out->from, 0), SMALLER(out->to, 1)};
        return out->from < out->to;
    }
    double cuts[CUT_LIMIT];
    uint32_t cut_count = find_cuts(self, a, step, cuts), count = 0;
    for (uint32_t i = 0; i + 1 < cut_count; i++) {
        if (cuts[i] >= cuts[i + 1] ||
            !nav_outline_holds(self, nav_point_between(a, b, (cuts[i] + cuts[i + 1]) / 2)))
            continue;
        if (!count || out[count - 1].to < cuts[i])
            out[count++].from = cuts[i];
        out[count - 1].to = cuts[i + 1];
    }
    return count;
}
