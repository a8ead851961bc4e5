#include "nav/route/shortcut.h"

#include "nav/route/fan.h"
#include "nav/trace.h"

// A line of sight that passes this many dropped corners is a unit of work.
#define CORNERS_PER_WORK 8

// The next point at which a line meets a polygon's outline.
typedef struct line_stop {
    double fraction; // Of the line; infinite if it meets no more of the polygon.
    uint32_t polygon, edge;
    bool at_vertex; // At the start of the edge, not within it.
} line_stop;

static line_stop next_stop(const nav_view *view, uint32_t polygon, nav_xz from, nav_xz step,
                           double after) {
    const nav_polygon *shape = nav_polygon_at(view->surface, polygon);
    line_stop stop = {INFINITY, polygon, 0, false};
    for (uint32_t i = 0; i < shape->edge_count; i++) {
        nav_xz a = xz_step(from, shape->edges[i].from), b = xz_step(from, shape->edges[i + 1].from);
        int64_t side_a = xz_cross(step, a), side_b = xz_cross(step, b);
        double fraction = -1;
        if (side_a == 0)
            fraction = (double)xz_dot(step, a) / (double)xz_dot(step, step);
        else if (side_a < 0 && side_b > 0)
            fraction = (double)xz_cross(a, b) / (double)(side_b - side_a);
        if (fraction > after && fraction < stop.fraction)
            stop = (line_stop){fraction, polygon, i, side_a == 0};
    }
    return stop;
}

// The stop in the cheapest of the polygons at `point` that the line goes on into.
static line_stop next_stop_around(route_query *query, uint32_t polygon, nav_xz point, nav_xz from,
                                  nav_xz step, double after) {
    index_array *fan = &query->scratch->fan;
    fan_around(query->view, polygon, point, fan);
    line_stop best = {INFINITY, polygon, 0, false};
    for (uint32_t i = 0; i < fan->count; i++) {
        line_stop stop = next_stop(query->view, fan->items[i], from, step, after);
        if (isfinite(stop.fraction) &&
            (isinf(best.fraction) ||
             query_ground_cost(query, stop.polygon) < query_ground_cost(query, best.polygon)))
            best = stop;
    }
    return best;
}

// The mean cost of the ground under a straight walk.
static double mean_cost(route_query *query, nav_spot start, nav_xz to) {
    nav_xz from = nav_xz_of(start.position), step = xz_step(from, to);
    line_stop stop = next_stop_around(query, start.polygon, from, from, step, 0);
    double cost = 0, done = 0;
    while (isfinite(stop.fraction) && query_spend(query, 1)) {
        cost += (lesser(stop.fraction, 1) - done) * query_ground_cost(query, stop.polygon);
        if (stop.fraction >= 1 - 1e-12)
            return cost;
        done = stop.fraction;
        const nav_edge *edge =
            &nav_polygon_at(query->view->surface, stop.polygon)->edges[stop.edge];
        uint32_t far = nav_cross(query->view, edge).polygon;
        if (stop.at_vertex)
            stop = next_stop_around(query, stop.polygon, edge->from, from, step, done);
        else if (far != NAV_NONE)
            stop = next_stop(query->view, far, from, step, done - 1e-12);
        else
            break;
    }
    return INFINITY;
}

double shortcut_cost(route_query *query, nav_spot from, nav_spot to) {
    if (!nav_sees(query->view, from, to))
        return INFINITY;
    double length = vec3_distance_xz(from.position, to.position);
    return query->weighted && length > 0 ? length * mean_cost(query, from, nav_xz_of(to.position))
                                         : length;
}

static bool goes_straight(const nav_corner *before, const nav_corner *corner,
                          const nav_corner *after) {
    nav_xz at = nav_xz_of(corner->spot.position);
    nav_xz in = xz_step(nav_xz_of(before->spot.position), at);
    nav_xz out = xz_step(at, nav_xz_of(after->spot.position));
    return xz_cross(in, out) == 0 && xz_dot(in, out) >= 0;
}

static bool is_needless(route_query *query, const nav_corner *before, const nav_corner *corner,
                        const nav_corner *after, bool may_cut) {
    if (before->link != NAV_NONE || corner->link != NAV_NONE)
        return false;
    if (goes_straight(before, corner, after))
        return nav_sees(query->view, before->spot, after->spot);
    if (!may_cut || !query_spend(query, 4))
        return false;
    double direct = shortcut_cost(query, before->spot, after->spot);
    if (!query->weighted || isinf(direct))
        return isfinite(direct);
    // A joint stands up to a millimetre off its edge, and is not worth a corner for less.
    return direct <= shortcut_cost(query, before->spot, corner->spot) +
                         shortcut_cost(query, corner->spot, after->spot) + query->least_cost;
}

// A walk of no length to or from a link adds only a corner.
static bool merge_with_link(const route_query *query, nav_path *path, uint32_t kept,
                            nav_corner corner) {
    nav_corner *last = &path->items[kept - 1];
    if (last->link != NAV_NONE ||
        !nav_xz_equal(nav_xz_of(last->spot.position), nav_xz_of(corner.spot.position)))
        return false;
    bool follows_link = kept > 1 && last[-1].link != NAV_NONE;
    if ((corner.link == NAV_NONE && !follows_link) ||
        !nav_same_place(query->view, last->spot, corner.spot))
        return false;
    last->link = corner.link;
    if (kept > 1)
        last->spot = corner.spot;
    return true;
}

static void drop_corners(route_query *query, nav_path *path, bool may_cut) {
    uint32_t kept = 1, dropped_in_a_row = 0;
    for (uint32_t i = 1; i < path->count; i++) {
        if (!query_spend(query, dropped_in_a_row / CORNERS_PER_WORK))
            return;
        nav_corner corner = path->items[i];
        uint32_t kept_before = kept;
        while (kept > 1 &&
               is_needless(query, &path->items[kept - 2], &path->items[kept - 1], &corner, may_cut))
            kept--;
        dropped_in_a_row = kept < kept_before ? dropped_in_a_row + 1 : 0;
        if (!merge_with_link(query, path, kept, corner))
            path->items[kept++] = corner;
    }
    path->count = kept;
}

void shortcut_straights(route_query *query, nav_path *path) {
    drop_corners(query, path, false);
}

void shortcut_corners(route_query *query, nav_path *path) {
    drop_corners(query, path, true);
}
