// Rejection sampling from triangles that cover the ring's ground. Whenever a round of tries fails,
// the triangles are halved and those outside dropped, so that even a hairline of ground is found,
// and every round is uniform.
#include "nav/grid.h"
#include "nav/locate.h"
#include "nav/polygon.h"

#define PIECE_LIMIT 262144
#define ROUND_LIMIT 64
// After this many pieces for each square millimetre, every point in them has been tried.
#define PIECES_PER_POINT 32
// Half a lattice diagonal: a ring or sector thinner than this still holds points.
#define LATTICE_SLACK 0.71

typedef struct piece {
    nav_point corners[3]; // Relative to the ring's centre.
    uint32_t polygon, ground;
    double area_so_far;
} piece;

typedef ARRAY(piece) piece_array;

typedef struct shape {
    double inner, outer, side_slack;
    bool is_sector, is_wide;
    nav_point forward, inward[2]; // Unit vectors; `inward` are the normals of the sector's sides.
    nav_point origin;             // Relative to the ring's centre.
    double reach;
} shape;

static shape shape_of(const nav_ring *ring) {
    double slack = ring->max_distance - ring->min_distance < 2 ? LATTICE_SLACK : 0;
    shape s = {.inner = ring->min_distance - slack, .outer = ring->max_distance + slack};
    s.origin = (nav_point){(double)ring->origin.x - ring->centre.x,
                           (double)ring->origin.z - ring->centre.z};
    s.reach = ring->accepts ? (double)ring->reach : INFINITY;
    nav_point direction = nav_point_of(ring->direction);
    double length = sqrt(nav_point_dot(direction, direction));
    s.is_sector = length > 0 && ring->half_angle_degrees < 180;
    if (!s.is_sector)
        return s;
    s.is_wide = ring->half_angle_degrees > 90;
    s.side_slack = ring->half_angle_degrees ? 1e-6 : LATTICE_SLACK;
    s.forward = (nav_point){direction.x / length, direction.z / length};
    double angle = ring->half_angle_degrees * M_PI / 180;
    for (int side = 0; side < 2; side++) {
        double along = sin(angle), across = side ? cos(angle) : -cos(angle);
        s.inward[side] = (nav_point){s.forward.x * along - s.forward.z * across,
                                     s.forward.z * along + s.forward.x * across};
    }
    return s;
}

static bool all_behind(const nav_point *points, int count, nav_point normal, double slack) {
    for (int i = 0; i < count; i++)
        if (nav_point_dot(points[i], normal) >= -slack)
            return false;
    return true;
}

static bool outside_sector(const shape *s, const nav_point *points, int count, double slack) {
    if (!s->is_sector)
        return false;
    bool left = all_behind(points, count, s->inward[0], slack);
    bool right = all_behind(points, count, s->inward[1], slack);
    return s->is_wide ? left && right
                      : left || right || all_behind(points, count, s->forward, slack);
}

static double twice_area(nav_point a, nav_point b, nav_point c) {
    return (b.x - a.x) * (c.z - a.z) - (b.z - a.z) * (c.x - a.x);
}

static bool comes_within(const nav_point *corners, nav_point centre, double distance) {
    double nearest = INFINITY;
    bool surrounds = true;
    for (int i = 0; i < 3; i++) {
        nav_point a = corners[i], b = corners[(i + 1) % 3];
        nearest = fmin(nearest, nav_point_distance(nav_segment_nearest(a, b, centre), centre));
        surrounds &= twice_area(a, b, centre) >= 0;
    }
    return surrounds || nearest <= distance + LATTICE_SLACK;
}

static void keep_if_it_may_meet(const shape *s, piece candidate, piece_array *pieces) {
    const nav_point centre = {0, 0}, *corners = candidate.corners;
    double farthest = 0;
    for (int i = 0; i < 3; i++)
        farthest = fmax(farthest, nav_point_distance(corners[i], centre));
    double area = twice_area(corners[0], corners[1], corners[2]);
    if (area <= 0 || !comes_within(corners, centre, s->outer) ||
        (!isinf(s->reach) && !comes_within(corners, s->origin, s->reach)) ||
        farthest < s->inner - LATTICE_SLACK || outside_sector(s, corners, 3, 2 * LATTICE_SLACK))
        return;
    candidate.area_so_far = area + (pieces->count ? array_last(pieces)->area_so_far : 0);
    array_push(pieces, candidate);
}

// The arrays are by ground.
typedef struct draw {
    const nav_ring_ground *grounds;
    shape *shapes;
    piece_array pieces;
    uint32_t rejections;
} draw;

static void cover_ground(draw *d, uint32_t number) {
    const nav_view *view = d->grounds[number].view;
    const nav_ring *ring = &d->grounds[number].ring;
    if (!vec3_in_range(ring->centre) || ring->min_distance > ring->max_distance)
        return;
    d->shapes[number] = shape_of(ring);
    const shape *s = &d->shapes[number];
    nav_xz centre = nav_xz_of(ring->centre);
    index_array polygons = {0};
    nav_collect(view->surface, nav_box_around(centre, centre, s->outer + 1), &polygons);
    bool *islands =
        ring->reachable_from == NAV_NONE ? NULL : nav_islands_reached(view, ring->reachable_from);
    for (uint32_t i = 0; i < polygons.count; i++) {
        uint32_t polygon = polygons.items[i];
        if (!nav_is_open(view, polygon) || (islands && !islands[nav_island_of(view, polygon)]))
            continue;
        const nav_polygon *ground = nav_polygon_at(view->surface, polygon);
        for (uint32_t k = 2; k < ground->edge_count; k++) {
            piece fan = {.polygon = polygon, .ground = number};
            const uint32_t corners[3] = {0, k - 1, k};
            for (int c = 0; c < 3; c++) {
                nav_xz corner = ground->edges[corners[c]].from;
                fan.corners[c] = (nav_point){corner.x - centre.x, corner.z - centre.z};
            }
            keep_if_it_may_meet(s, fan, &d->pieces);
        }
    }
    free(islands);
    array_free(&polygons);
}

static void halve(const shape *shapes, piece_array *pieces) {
    piece_array halves = {0};
    for (uint32_t i = 0; i < pieces->count; i++) {
        const piece *whole = &pieces->items[i];
        int longest = 0;
        double longest_length = 0;
        for (int k = 0; k < 3; k++) {
            double length = nav_point_distance(whole->corners[k], whole->corners[(k + 1) % 3]);
            if (length > longest_length) {
                longest_length = length;
                longest = k;
            }
        }
        int next = (longest + 1) % 3;
        nav_point middle = nav_point_between(whole->corners[longest], whole->corners[next], 0.5);
        for (int half = 0; half < 2; half++) {
            piece part = *whole;
            part.corners[half ? longest : next] = middle;
            keep_if_it_may_meet(&shapes[part.ground], part, &halves);
        }
    }
    array_free(pieces);
    *pieces = halves;
}

static const piece *pick_by_area(const piece_array *pieces, random_state *random) {
    double mark = random_unit(random) * array_last(pieces)->area_so_far;
    uint32_t low = 0, high = pieces->count - 1;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (pieces->items[middle].area_so_far <= mark)
            low = middle + 1;
        else
            high = middle;
    }
    return &pieces->items[low];
}

static bool try_piece(draw *d, const piece *picked, random_state *random, nav_spot *out) {
    const nav_view *view = d->grounds[picked->ground].view;
    const nav_ring *ring = &d->grounds[picked->ground].ring;
    const shape *s = &d->shapes[picked->ground];
    nav_point on_side =
        nav_point_between(picked->corners[1], picked->corners[2], random_unit(random));
    nav_xz offset =
        nav_point_round(nav_point_between(picked->corners[0], on_side, sqrt(random_unit(random))));
    nav_point exact = nav_point_of(offset);
    nav_xz point = {ring->centre.x + offset.x, ring->centre.z + offset.z};
    double distance = sqrt(nav_point_dot(exact, exact));
    if (distance < s->inner || distance > s->outer || outside_sector(s, &exact, 1, s->side_slack) ||
        nav_point_distance(exact, s->origin) > s->reach ||
        !nav_polygon_holds(nav_polygon_at(view->surface, picked->polygon), point))
        return false;
    *out = nav_spot_at(view->surface, picked->polygon, point);
    bool is_accepted = !ring->accepts || ring->accepts(ring->context, *out);
    d->rejections += !is_accepted;
    return is_accepted;
}

uint32_t nav_random_point_among(const nav_ring_ground *grounds, uint32_t count,
                                random_state *random, nav_spot *out) {
    draw d = {grounds, .shapes = NEW(shape, count)};
    for (uint32_t i = 0; i < count; i++)
        cover_ground(&d, i);
    uint32_t found = NAV_NONE;
    for (int round = 0; round < ROUND_LIMIT && d.pieces.count; round++) {
        for (uint32_t tries = 32 + 2 * d.pieces.count;
             tries && found == NAV_NONE && d.rejections < NAV_REJECTION_LIMIT; tries--) {
            const piece *picked = pick_by_area(&d.pieces, random);
            if (try_piece(&d, picked, random, out))
                found = picked->ground;
        }
        double points = array_last(&d.pieces)->area_so_far / 2;
        if (found != NAV_NONE || d.rejections == NAV_REJECTION_LIMIT ||
            d.pieces.count > fmin(PIECE_LIMIT, PIECES_PER_POINT * (points + 1)))
            break;
        halve(d.shapes, &d.pieces);
    }
    array_free(&d.pieces);
    free(d.shapes);
    return found;
}

bool nav_random_point(const nav_view *view, const nav_ring *ring, random_state *random,
                      nav_spot *out) {
    return nav_random_point_among(&(nav_ring_ground){view, *ring}, 1, random, out) != NAV_NONE;
}
