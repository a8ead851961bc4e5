#include "nav/builder/landings.h"

#include "nav/grid.h"
#include "nav/polygon.h"
#include "nav/view.h"

// Covers rounding, for an end that lies on the edge of the ground.
#define ROUNDING 2
// A shorter stretch of a wide end is not worth a landing beside it.
#define LEAST_STRETCH 10

typedef struct candidate {
    uint32_t polygon;
    nav_agent_type agent_type;
    double from, to; // The stretch of a wide end that it serves, as fractions of the width.
    double distance;
} candidate;

typedef ARRAY(candidate) candidate_array;

typedef struct lander {
    const link_end *end;
    nav_surface *surface;
    index_array near; // The polygons that it may stand on.
    double width;
    candidate_array taken;
} lander;

static bool may_stand_on(const link_end *end, const nav_surface *surface, uint32_t polygon) {
    const nav_region *region = nav_region_of(surface, polygon);
    return !region->disabled &&
           (end->part == NAV_NONE ? !end->parts[region->part].glides : end->part == region->part) &&
           agent_types_match(end->agent_type, region->agent_type) &&
           !nav_is_replaced(surface, polygon);
}

static candidate candidate_on(const lander *l, uint32_t polygon) {
    return (candidate){polygon, nav_region_of(l->surface, polygon)->agent_type, 0, 1, 0};
}

static int nearest_first(const void *left, const void *right) {
    const candidate *a = left, *b = right;
    return a->distance != b->distance ? ORDER(a->distance, b->distance)
                                      : ORDER(a->polygon, b->polygon);
}

static bool serves_as_many(const candidate *other, const candidate *own) {
    return !other->agent_type.is_set ||
           (own->agent_type.is_set && other->agent_type.id == own->agent_type.id);
}

static void take(lander *l, candidate c, nav_spot first, nav_spot last) {
    array_push(&l->taken, c);
    array_push(&l->surface->landings, (nav_landing){{first, last}, l->end->link, l->end->end});
}

static nav_spot spot_nearest(const lander *l, uint32_t polygon, nav_point point) {
    return nav_spot_at(l->surface, polygon,
                       nav_polygon_nearest(nav_polygon_at(l->surface, polygon), point));
}

static void land_as_point(lander *l) {
    const link_end *end = l->end;
    nav_point centre = nav_point_of(nav_xz_of(end->centre));
    candidate_array found = {0};
    for (uint32_t i = 0; i < l->near.count; i++) {
        candidate c = candidate_on(l, l->near.items[i]);
        vec3 ground = spot_nearest(l, c.polygon, centre).position;
        c.distance = vec3_distance(ground, end->centre);
        double away = end->reach_is_round ? c.distance : vec3_distance_xz(ground, end->centre);
        if (away <= end->reach_sideways + ROUNDING &&
            abs(ground.y - end->centre.y) <= end->reach_vertically + 1)
            array_push(&found, c);
    }
    array_sort(&found, nearest_first);
    for (uint32_t i = 0; i < found.count; i++) {
        bool is_hidden = false;
        for (uint32_t k = 0; k < l->taken.count; k++)
            is_hidden |= serves_as_many(&l->taken.items[k], &found.items[i]);
        if (is_hidden)
            continue;
        nav_spot spot = spot_nearest(l, found.items[i].polygon, centre);
        take(l, found.items[i], spot, spot);
    }
    array_free(&found);
}

// The point at a fraction of a wide end's width, and `aside` from it along the link.
static nav_point point_at(const lander *l, double fraction, double aside) {
    double along = 2 * fraction - 1, across = 2 * aside / l->width;
    const link_end *end = l->end;
    return (nav_point){end->centre.x + along * end->half_x - across * end->half_z,
                       end->centre.z + along * end->half_z + across * end->half_x};
}

// The reverse of point_at, as the fraction and the distance aside.
static void measure(const lander *l, nav_xz point, double *fraction, double *aside) {
    const link_end *end = l->end;
    double x = point.x - end->centre.x, z = point.z - end->centre.z;
    *fraction = 0.5 + 2 * (x * end->half_x + z * end->half_z) / (l->width * l->width);
    *aside = 2 * (z * end->half_x - x * end->half_z) / l->width;
}

// Narrows `from` and `to` to where a value that runs evenly between them is within `limit` of 0.
static bool keep_within(double limit, double first, double last, double *from, double *to) {
    if (fmin(first, last) > limit || fmax(first, last) < -limit)
        return false;
    double start = *from, span = *to - *from;
    if (fabs(first) > limit)
        *from = start + span * (copysign(limit, first) - first) / (last - first);
    if (fabs(last) > limit)
        *to = start + span * (copysign(limit, last) - first) / (last - first);
    return true;
}

static nav_spot spot_beside(const lander *l, uint32_t polygon, double fraction, double margin) {
    nav_point a = point_at(l, fraction, -margin), b = point_at(l, fraction, margin);
    double inside[2], nearest = 0.5;
    if (nav_polygon_clip(nav_polygon_at(l->surface, polygon), a, b, 0.5, inside))
        nearest = fmax(inside[0], fmin(nearest, inside[1]));
    return spot_nearest(l, polygon, nav_point_between(a, b, nearest));
}

// Finds the stretch that has the polygon within `margin` of it, and within reach vertically.
static bool find_stretch(const lander *l, double margin, candidate *c) {
    const nav_polygon *shape = nav_polygon_at(l->surface, c->polygon);
    double least = INFINITY, most = -INFINITY;
    for (uint32_t i = 0; i < shape->edge_count; i++) {
        double fractions[2], asides[2];
        for (uint32_t k = 0; k < 2; k++)
            measure(l, shape->edges[i + k].from, &fractions[k], &asides[k]);
        if (!keep_within(margin, asides[0], asides[1], &fractions[0], &fractions[1]))
            continue;
        least = fmin(least, fmin(fractions[0], fractions[1]));
        most = fmax(most, fmax(fractions[0], fractions[1]));
    }
    c->from = fmax(least, 0);
    c->to = fmin(most, 1);
    if (c->from > c->to)
        return false;
    double rises[2];
    for (int i = 0; i < 2; i++) {
        double fraction = i ? c->to : c->from;
        vec3 ground = spot_beside(l, c->polygon, fraction, margin).position;
        rises[i] = ground.y - l->end->centre.y;
        c->distance +=
            nav_point_distance(point_at(l, fraction, 0), nav_point_of(nav_xz_of(ground))) / 2;
    }
    return keep_within(l->end->reach_vertically + 1, rises[0], rises[1], &c->from, &c->to);
}

static void take_stretch(lander *l, candidate c, double margin) {
    take(l, c, spot_beside(l, c.polygon, c.from, margin), spot_beside(l, c.polygon, c.to, margin));
}

static void take_what_is_left(lander *l, candidate whole, double margin) {
    for (candidate rest = whole; rest.from < whole.to; rest.from = rest.to) {
        bool is_served = false;
        rest.to = whole.to;
        for (uint32_t i = 0; !is_served && i < l->taken.count; i++) {
            const candidate *other = &l->taken.items[i];
            if (!serves_as_many(other, &whole) || other->to <= rest.from)
                continue;
            is_served = other->from <= rest.from;
            rest.to = is_served ? other->to : fmin(rest.to, other->from);
        }
        if (!is_served && (rest.to - rest.from) * l->width >= LEAST_STRETCH)
            take_stretch(l, rest, margin);
    }
}

// A wide end takes all the ground under it, and where there is none, the nearest beside it.
static void land_as_segment(lander *l) {
    double reach = l->end->reach_sideways + ROUNDING;
    candidate_array beside = {0};
    for (uint32_t i = 0; i < l->near.count; i++) {
        candidate under = candidate_on(l, l->near.items[i]), c = under;
        if (find_stretch(l, ROUNDING, &under))
            take_stretch(l, under, ROUNDING);
        if (find_stretch(l, reach, &c))
            array_push(&beside, c);
    }
    array_sort(&beside, nearest_first);
    for (uint32_t i = 0; i < beside.count; i++)
        take_what_is_left(l, beside.items[i], reach);
    array_free(&beside);
}

void link_end_land(const link_end *end, nav_surface *surface) {
    lander l = {end, surface,
                .width = 2 * sqrt(end->half_x * end->half_x + end->half_z * end->half_z)};
    nav_xz centre = nav_xz_of(end->centre);
    double radius = fmax(fabs(end->half_x), fabs(end->half_z)) + end->reach_sideways + ROUNDING;
    nav_collect(surface, nav_box_around(centre, centre, radius), &l.near);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < l.near.count; i++)
        if (may_stand_on(end, surface, l.near.items[i]))
            l.near.items[kept++] = l.near.items[i];
    l.near.count = kept;
    if (l.width > 0)
        land_as_segment(&l);
    if (!l.taken.count)
        land_as_point(&l);
    array_free(&l.near);
    array_free(&l.taken);
}
