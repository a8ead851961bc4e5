#include "nav/polygon.h"

#include "nav/sieve.h"

bool nav_polygon_settle(const nav_polygon *polygon, nav_point point, int32_t reach, nav_xz *out) {
    nav_xz rounded = nav_point_round(point);
    if (nav_polygon_holds(polygon, rounded)) {
        *out = rounded;
        return true;
    }
    double best = INFINITY;
    for (int32_t z = -reach; z <= reach; z++)
        for (int32_t x = -reach; x <= reach; x++) {
            nav_xz candidate = {rounded.x + x, rounded.z + z};
            double distance = nav_point_distance(nav_point_of(candidate), point);
            if (distance < best && nav_polygon_holds(polygon, candidate)) {
                best = distance;
                *out = candidate;
            }
        }
    return best < INFINITY;
}

static nav_point mean_of_corners(const nav_polygon *polygon) {
    nav_point sum = {0, 0};
    for (uint32_t i = 0; i < polygon->edge_count; i++) {
        sum.x += polygon->edges[i].from.x;
        sum.z += polygon->edges[i].from.z;
    }
    return (nav_point){sum.x / polygon->edge_count, sum.z / polygon->edge_count};
}

// A sharp tip may hold no lattice point for some way, so this backs out of it.
static nav_xz settle_anywhere(const nav_polygon *polygon, nav_point point) {
    nav_xz best = polygon->edges[0].from, inside;
    if (nav_polygon_settle(polygon, point, 1, &inside))
        return inside;
    double best_distance = INFINITY;
    for (uint32_t i = 0; i < polygon->edge_count; i++) {
        double distance = nav_point_distance(nav_point_of(polygon->edges[i].from), point);
        if (distance < best_distance) {
            best_distance = distance;
            best = polygon->edges[i].from;
        }
    }
    nav_point centre = mean_of_corners(polygon);
    double to_centre = nav_point_distance(point, centre);
    for (int64_t step = 2; (double)step < fmin(best_distance, to_centre); step *= 2)
        if (nav_polygon_settle(polygon, nav_point_between(point, centre, (double)step / to_centre),
                               1, &inside))
            return inside;
    return best;
}

nav_xz nav_polygon_nearest(const nav_polygon *polygon, nav_point point) {
    nav_xz rounded = nav_point_round(point);
    if (nav_polygon_holds(polygon, rounded))
        return rounded;
    nav_point best = point;
    double best_squared = INFINITY;
    for (uint32_t i = 0; i < polygon->edge_count; i++) {
        nav_point near = nav_segment_nearest(nav_point_of(polygon->edges[i].from),
                                             nav_point_of(polygon->edges[i + 1].from), point);
        double x = near.x - point.x, z = near.z - point.z;
        if (x * x + z * z < best_squared) {
            best_squared = x * x + z * z;
            best = near;
        }
    }
    return settle_anywhere(polygon, best);
}

bool nav_polygon_clip(const nav_polygon *polygon, nav_point a, nav_point b, double margin,
                      double fractions[2]) {
    fractions[0] = 0;
    fractions[1] = 1;
    for (uint32_t i = 0; i < polygon->edge_count; i++) {
        nav_point from = nav_point_of(polygon->edges[i].from);
        nav_point to = nav_point_of(polygon->edges[i + 1].from);
        double x = to.x - from.x, z = to.z - from.z;
        double slack = margin > 0 ? margin * nav_point_distance(from, to) : 0;
        double depth_a = x * (a.z - from.z) - z * (a.x - from.x) + slack;
        double depth_b = x * (b.z - from.z) - z * (b.x - from.x) + slack;
        if (depth_a < 0 && depth_b < 0)
            return false;
        if (depth_a < 0)
            fractions[0] = fmax(fractions[0], depth_a / (depth_a - depth_b));
        if (depth_b < 0)
            fractions[1] = fmin(fractions[1], depth_a / (depth_a - depth_b));
    }
    return fractions[0] <= fractions[1];
}

typedef struct nearest_side {
    double distance, height;
} nearest_side;

static void try_sides(const nav_triangle *triangle, nav_point point, nearest_side *best) {
    for (uint32_t side = 0; side < 3; side++) {
        vec3 from = triangle->corners[side], to = triangle->corners[(side + 1) % 3];
        nav_point a = nav_point_of(nav_xz_of(from)), b = nav_point_of(nav_xz_of(to));
        double fraction = nav_segment_fraction(a, b, point);
        double distance = nav_point_distance(nav_point_between(a, b, fraction), point);
        if (distance < best->distance)
            *best = (nearest_side){distance, from.y + (to.y - from.y) * fraction};
    }
}

// Rounding leaves a point on an outline just outside the triangles, so the near ones come first.
static int32_t height_of_nearest_side(const nav_polygon *polygon, nav_xz point) {
    nearest_side best = {INFINITY, polygon->min.y};
    for (uint32_t first = 0; first < polygon->triangle_count; first += SIEVE_WORD_BITS)
        for (uint64_t left = sieve_sift_near(polygon, point, first); left; left &= left - 1)
            try_sides(&polygon->triangles[first + (uint32_t)__builtin_ctzll(left)],
                      nav_point_of(point), &best);
    if (best.distance <= SIEVE_NEAR_MM)
        return round_to_int(best.height);
    best.distance = INFINITY;
    for (uint32_t i = 0; i < polygon->triangle_count; i++)
        try_sides(&polygon->triangles[i], nav_point_of(point), &best);
    return round_to_int(best.height);
}

int32_t nav_height(const nav_polygon *polygon, nav_xz point) {
    if (polygon->min.y == polygon->max.y)
        return polygon->min.y;
    for (uint32_t first = 0; first < polygon->triangle_count; first += SIEVE_WORD_BITS)
        for (uint64_t left = sieve_sift(polygon, point, first); left; left &= left - 1) {
            const vec3 *corners =
                polygon->triangles[first + (uint32_t)__builtin_ctzll(left)].corners;
            nav_xz a = nav_xz_of(corners[0]), b = nav_xz_of(corners[1]), c = nav_xz_of(corners[2]);
            int64_t share_a = nav_turn(b, c, point), share_b = nav_turn(c, a, point);
            int64_t share_c = nav_turn(a, b, point), whole = share_a + share_b + share_c;
            if ((share_a | share_b | share_c) >= 0 && whole > 0)
                return corners[0].y +
                       round_to_int(((double)share_b * (corners[1].y - corners[0].y) +
                                     (double)share_c * (corners[2].y - corners[0].y)) /
                                    (double)whole);
        }
    return height_of_nearest_side(polygon, point);
}

nav_spot nav_spot_at(const nav_surface *surface, uint32_t polygon, nav_xz point) {
    int32_t height = nav_height(nav_polygon_at(surface, polygon), point);
    return (nav_spot){{point.x, height, point.z}, polygon};
}

nav_spot nav_centre(const nav_surface *surface, uint32_t polygon) {
    const nav_polygon *shape = nav_polygon_at(surface, polygon);
    return nav_spot_at(surface, polygon, settle_anywhere(shape, mean_of_corners(shape)));
}
