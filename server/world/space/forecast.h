// A motion over the next moments, as pieces of constant velocity, from which the moment that two
// bodies touch is solved. Millimetres, and milliseconds on the room's clock. A forecast owns its
// pieces and borrows its path. The loop's thread.
#pragma once

#include "world/core/room_state.h"
#include "world/space/motion.h"

typedef struct forecast_piece {
    double since, until;
    point3 start, velocity; // On the straight line between corners. Millimetres a millisecond.
    uint32_t segment;
    bool airborne;
} forecast_piece;

typedef struct flat_box {
    double min_x, min_z, max_x, max_z;
} flat_box;

// All zeros is an empty one.
typedef struct forecast {
    const agent *mover;
    polyline path;
    ARRAY(forecast_piece) pieces; // The last lasts for ever if it is a stand.
    double stops;   // When it comes to stand; INFINITY if that is beyond the last piece.
    double horizon; // `until`, or later for a crossing.
} forecast;

// Of a motion that the agent makes, or might make, from `since` to at least `until`. A crossing
// that begins by then cannot be called off, so the forecast goes on past its landing.
void forecast_make(forecast *self, const agent *mover, polyline path, const motion *moving,
                   double since, double until);
// The same horizon, for an earlier `until`.
double forecast_horizon(const forecast *self, double until);

// A time outside the forecast gives its first or last piece.
static inline const forecast_piece *forecast_piece_at(const forecast *self, double time) {
    const forecast_piece *piece = self->pieces.items;
    while (piece->until <= time && piece < array_last(&self->pieces))
        piece++;
    return piece;
}

point3 forecast_point(const forecast *self, double time);
// The same, but on the ground, which may leave the line between two corners.
vec3 forecast_position(room *self, const forecast *motion_ahead, double time);
// Holds all that comes within `margin` of it between two times.
flat_box forecast_box(const forecast *self, double since, double until, double margin);

// The first time from `since` to `until` at which they are within `distance`, on one floor, and
// either closing or newly landed. INFINITY if there is none. Nothing touches in the air.
double first_contact(room *self, const forecast *a, const forecast *b, double since, double until,
                     double distance);
// For two that are near each other in XZ, and not in the air.
bool share_floor(room *self, const forecast *a, const forecast *b, double time);

static inline bool boxes_meet(const flat_box *a, const flat_box *b) {
    return a->min_x <= b->max_x && b->min_x <= a->max_x && a->min_z <= b->max_z &&
           b->min_z <= a->max_z;
}

static inline flat_box box_around(point3 centre, double reach) {
    return (flat_box){centre.x - reach, centre.z - reach, centre.x + reach, centre.z + reach};
}

static inline flat_box box_joining(flat_box a, flat_box b) {
    return (flat_box){SMALLER(a.min_x, b.min_x), SMALLER(a.min_z, b.min_z),
                      LARGER(a.max_x, b.max_x), LARGER(a.max_z, b.max_z)};
}

static inline point3 piece_point(const forecast_piece *piece, double time) {
    double elapsed = time - piece->since;
    return (point3){piece->start.x + piece->velocity.x * elapsed,
                    piece->start.y + piece->velocity.y * elapsed,
                    piece->start.z + piece->velocity.z * elapsed};
}
