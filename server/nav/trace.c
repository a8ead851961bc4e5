#include "nav/trace.h"

#include "nav/locate.h"
#include "nav/walk.h"

#define SLIDE_STEP_LIMIT 256
// A wall met this squarely stops a slide.
#define LEAST_SLIDE_COSINE 0.002
// Corners that bend a slide by less than this many millimetres are left out.
#define STRAIGHT_ENOUGH 2
// How far rounding may put a line into a wall that it grazes, in millimetres.
#define CLIPPING 4

static nav_hit hit_of(const nav_view *view, nav_spot from, nav_xz to, const nav_walk *walk) {
    if (!walk->blocked)
        return (nav_hit){.spot = nav_spot_at(view->surface, walk->polygon, to)};
    return (nav_hit){true, nav_walk_end(view, from, to, walk),
                     nav_wall_normal(view->surface, walk->wall)};
}

nav_hit nav_trace(const nav_view *view, nav_spot from, nav_xz to) {
    nav_walk walk = nav_walk_to(view, from, to, NAV_NONE);
    return hit_of(view, from, to, &walk);
}

bool nav_walks_to(const nav_view *view, nav_spot from, nav_xz to, nav_spot *out) {
    nav_walk walk = nav_walk_to(view, from, to, NAV_NONE);
    if (!walk.blocked)
        *out = nav_spot_at(view->surface, walk.polygon, to);
    return !walk.blocked;
}

bool nav_same_place(const nav_view *view, nav_spot a, nav_spot b) {
    nav_xz point = nav_xz_of(a.position);
    return nav_xz_equal(point, nav_xz_of(b.position)) &&
           nav_walk_shares_point(view, a.polygon, point, b.polygon);
}

// False, with the last ground that it got to, if a wall stops the walk short of there.
static bool walk_along(const nav_view *view, nav_spot from, nav_spot to, double fraction,
                       nav_spot *out) {
    nav_point point = nav_point_between(flat_spot(from), flat_spot(to), fraction);
    uint32_t polygon =
        from.polygon == to.polygon ? to.polygon : nav_walk_polygon_at(view, from, to, fraction);
    *out = nav_walk_settle(view, polygon, point);
    nav_point reached = flat_spot(*out);
    return fabs(reached.x - point.x) + fabs(reached.z - point.z) <= CLIPPING;
}

nav_spot nav_along(const nav_view *view, nav_spot from, nav_spot to, double fraction) {
    if (!(fraction > 0))
        return from;
    if (fraction >= 1)
        return to;
    nav_spot out, back, between;
    if (walk_along(view, from, to, fraction, &out))
        return out;
    if (walk_along(view, to, from, 1 - fraction, &back))
        return back;
    nav_xz point = nav_point_round(nav_point_between(flat_spot(from), flat_spot(to), fraction));
    vec3 guess = {point.x, (out.position.y + back.position.y) / 2, point.z};
    return nav_sample(view, guess, CLIPPING, UINT32_MAX, &between) ? between : out;
}

// False when the path is full.
static bool extend(const nav_view *view, nav_path *path, nav_spot spot) {
    nav_spot last = array_last(path)->spot;
    if (nav_xz_equal(nav_xz_of(last.position), nav_xz_of(spot.position)))
        return true;
    if (path->count > 1) {
        nav_spot before = path->items[path->count - 2].spot;
        nav_point on_chord =
            nav_segment_nearest(flat_spot(before), flat_spot(spot), flat_spot(last));
        if (nav_point_distance(on_chord, flat_spot(last)) < STRAIGHT_ENOUGH &&
            nav_sees(view, before, spot))
            path->count--;
    }
    if (path->count == NAV_SLIDE_CORNER_LIMIT)
        return false;
    array_push(path, (nav_corner){spot, NAV_NONE});
    return true;
}

// Follows the wall from the path's end, and returns how much of the step is left.
static double follow_wall(const nav_view *view, nav_path *path, nav_side wall, nav_point heading,
                          double left) {
    const nav_edge *edge = &nav_polygon_at(view->surface, wall.polygon)->edges[wall.edge];
    nav_point a = nav_point_of(edge[0].from), b = nav_point_of(edge[1].from);
    double cosine = ((b.x - a.x) * heading.x + (b.z - a.z) * heading.z) / nav_point_distance(a, b);
    nav_spot here = array_last(path)->spot;
    nav_xz end = edge[cosine > 0].from;
    nav_point start = nav_segment_nearest(a, b, flat_spot(here));
    double length = nav_point_distance(start, nav_point_of(end)), reach = left * fabs(cosine);
    if (fabs(cosine) < LEAST_SLIDE_COSINE || length == 0)
        return 0;
    nav_spot next =
        reach >= length
            ? nav_spot_at(view->surface, wall.polygon, end)
            : nav_walk_settle(view, wall.polygon,
                              nav_point_between(start, nav_point_of(end), reach / length));
    if (!nav_sees(view, here, next) || !extend(view, path, next))
        return 0;
    return left - length / fabs(cosine);
}

nav_hit nav_slide(const nav_view *view, nav_spot from, nav_xz to, nav_path *path) {
    path->count = 0;
    array_push(path, (nav_corner){from, NAV_NONE});
    nav_hit result = {0};
    double left = nav_point_distance(flat_spot(from), nav_point_of(to));
    nav_point heading = {(to.x - from.position.x) / fmax(left, 1),
                         (to.z - from.position.z) / fmax(left, 1)};
    for (int step = 0; step < SLIDE_STEP_LIMIT && left >= 1; step++) {
        nav_spot here = array_last(path)->spot;
        nav_xz target = nav_point_round(
            (nav_point){here.position.x + heading.x * left, here.position.z + heading.z * left});
        nav_walk walk = nav_walk_to(view, here, target, NAV_NONE);
        nav_hit hit = hit_of(view, here, target, &walk);
        if (hit.blocked)
            result = hit;
        if (!extend(view, path, hit.spot) || !hit.blocked)
            break;
        left = follow_wall(view, path, walk.wall, heading, left * (1 - walk.fraction));
    }
    result.spot = array_last(path)->spot;
    return result;
}
