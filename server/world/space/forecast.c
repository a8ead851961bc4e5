#include "world/space/forecast.h"

#include "nav/trace.h"
#include "world/core/work.h"
#include "world/space/floors.h"

#define SAME_GROUND_MM 300
#define AFTER_LANDING_MS 1500
// Two that are above each other may come onto one floor. That is looked for so often.
#define FLOOR_CHECK_MS 50
#define FLOOR_CHECK_LIMIT 40
// Below this, in square millimetres a millisecond, two that touch are only sliding past each other.
#define LEAST_CLOSING 1.0

static point3 point_of(vec3 v) {
    return (point3){v.x, v.y, v.z};
}

void forecast_make(forecast *self, const agent *mover, polyline path, const motion *moving,
                   double since, double until) {
    self->mover = mover;
    self->path = path;
    self->pieces.count = 0;
    self->stops = INFINITY;
    self->horizon = until;
    double time = (double)moving->start_time, speed = moving->speed / 1000.0;
    vec3 from = moving->start.point;
    for (uint32_t i = moving->start.segment; speed > 0 && i + 1 < path.count; i++) {
        if (time > self->horizon && self->pieces.count)
            return;
        vec3 to = path.corners[i + 1].spot.position;
        double length = vec3_distance(from, to), ends = time + length / speed;
        if (length > 0 && ends > since) {
            double scale = speed / length;
            point3 velocity = {(to.x - from.x) * scale, (to.y - from.y) * scale,
                               (to.z - from.z) * scale};
            array_push(&self->pieces, {time, ends, point_of(from), velocity, i,
                                       moving->flies || path.corners[i].link != NAV_NONE});
        }
        if (path.corners[i].link != NAV_NONE && time <= until)
            self->horizon = LARGER(self->horizon, ends + AFTER_LANDING_MS);
        time = ends;
        from = to;
    }
    self->stops = time;
    array_push(&self->pieces,
               {time, INFINITY, point_of(polyline_end(path).position), .segment = path.count - 1});
}

double forecast_horizon(const forecast *self, double until) {
    double horizon = until;
    for (uint32_t i = 0; i < self->pieces.count && self->pieces.items[i].since <= until; i++)
        if (self->pieces.items[i].airborne)
            horizon = LARGER(horizon, self->pieces.items[i].until + AFTER_LANDING_MS);
    return horizon;
}

point3 forecast_point(const forecast *self, double time) {
    const forecast_piece *piece = forecast_piece_at(self, time);
    return piece_point(piece, SMALLER(time, piece->until));
}

flat_box forecast_box(const forecast *self, double since, double until, double margin) {
    flat_box box = box_around(forecast_point(self, since), margin);
    for (const forecast_piece *piece = forecast_piece_at(self, since);
         piece <= array_last(&self->pieces) && piece->since < until; piece++)
        box =
            box_joining(box, box_around(piece_point(piece, SMALLER(until, piece->until)), margin));
    return box;
}

static nav_spot ground_under(room *self, const forecast *motion_ahead, double time) {
    const forecast_piece *piece = forecast_piece_at(motion_ahead, time);
    const nav_corner *corner = &motion_ahead->path.corners[piece->segment];
    if (isinf(piece->until))
        return corner->spot;
    point3 at = piece_point(piece, time);
    vec3 rounded = {round_to_int(at.x), round_to_int(at.y), round_to_int(at.z)};
    charge(self, WORK_TO_TRACE);
    double fraction = polyline_nearest_fraction(motion_ahead->path, piece->segment, rounded);
    return polyline_spot(motion_ahead->path, view_of(self, motion_ahead->mover),
                         polyline_point(motion_ahead->path, piece->segment, fraction, false));
}

vec3 forecast_position(room *self, const forecast *motion_ahead, double time) {
    const forecast_piece *piece = forecast_piece_at(motion_ahead, time);
    point3 at = piece_point(piece, time);
    return piece->airborne ? (vec3){round_to_int(at.x), round_to_int(at.y), round_to_int(at.z)}
                           : ground_under(self, motion_ahead, time).position;
}

bool share_floor(room *self, const forecast *a, const forecast *b, double time) {
    if (fabs(forecast_point(a, time).y - forecast_point(b, time).y) <= SAME_FLOOR_MM)
        return true;
    const nav_view *view = view_of(self, a->mover);
    nav_spot first = ground_under(self, a, time), second = ground_under(self, b, time), walked;
    return abs(first.position.y - second.position.y) <= SAME_FLOOR_MM ||
           (nav_is_open(view, first.polygon) &&
            nav_walks_to(view, first, nav_xz_of(second.position), &walked) &&
            abs(walked.position.y - second.position.y) <= SAME_GROUND_MM);
}

// When two straight motions are within a distance in XZ.
typedef struct encounter {
    double begins, ends;
    bool closes;
} encounter;

static bool find_encounter(const forecast_piece *a, const forecast_piece *b, double since,
                           double distance, encounter *out) {
    point3 from = piece_point(a, since), to = piece_point(b, since);
    double x = from.x - to.x, z = from.z - to.z;
    double speed_x = a->velocity.x - b->velocity.x, speed_z = a->velocity.z - b->velocity.z;
    double closing = -(x * speed_x + z * speed_z), excess = x * x + z * z - distance * distance;
    double speed_squared = speed_x * speed_x + speed_z * speed_z,
           root = closing * closing - speed_squared * excess;
    if (excess > 0 && (closing <= 0 || root <= 0))
        return false;
    root = sqrt(root);
    *out = (encounter){excess > 0 ? since + excess / (closing + root) : since,
                       speed_squared > 0 ? since + (closing + root) / speed_squared : INFINITY,
                       excess > 0 || closing > LEAST_CLOSING};
    return true;
}

static double joins_floor(room *self, const forecast *a, const forecast *b, double since,
                          double until) {
    double step = LARGER(FLOOR_CHECK_MS, (until - since) / FLOOR_CHECK_LIMIT);
    double climb = (fabs(forecast_piece_at(a, since)->velocity.y) +
                    fabs(forecast_piece_at(b, since)->velocity.y)) *
                   (until - since);
    if (fabs(forecast_point(a, since).y - forecast_point(b, since).y) - climb > 2 * SAME_FLOOR_MM ||
        since >= LARGER(a->stops, b->stops))
        return INFINITY;
    for (int i = 1; since + (i - 1) * step < until; i++)
        if (share_floor(self, a, b, SMALLER(since + i * step, until)))
            return since + (i - 1) * step;
    return INFINITY;
}

double first_contact(room *self, const forecast *a, const forecast *b, double since, double until,
                     double distance) {
    const forecast_piece *first = forecast_piece_at(a, since),
                         *second = forecast_piece_at(b, since);
    double known = SMALLER(array_last(&a->pieces)->until, array_last(&b->pieces)->until);
    until = SMALLER(until, known);
    for (bool was_airborne = false; since < until;) {
        double ends = SMALLER(until, SMALLER(first->until, second->until));
        bool is_airborne = first->airborne || second->airborne;
        encounter near;
        if (!is_airborne && find_encounter(first, second, since, distance, &near) &&
            near.begins < ends) {
            double time = !share_floor(self, a, b, near.begins)
                              ? joins_floor(self, a, b, near.begins, SMALLER(ends, near.ends))
                          : near.closes || was_airborne ? near.begins
                                                        : INFINITY;
            if (!isinf(time))
                return time;
        }
        was_airborne = is_airborne;
        since = ends;
        first += first->until <= ends;
        second += second->until <= ends;
    }
    return INFINITY;
}
