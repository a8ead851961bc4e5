// A shortest walk last turns at a wall's corner or a link's landing, or not at all. From there the
// farthest point is straight away from the threat, or where the walk runs out on a wall, or another
// such corner.
#include "nav/flee.h"

#include "nav/grid.h"
#include "nav/polygon.h"
#include "nav/trace.h"

#define ROUNDING_MM 1
#define WALLS_PER_STEP 64

typedef struct turning {
    nav_spot spot;
    double promise; // No walk that last turns here ends farther from the threat.
} turning;

typedef struct wall {
    nav_point ends[2];
} wall;

typedef struct escape {
    const nav_view *view;
    const nav_flight *flight;
    ARRAY(turning) turnings;
    ARRAY(wall) walls;
    nav_spot best;
    double best_distance;
} escape;

static nav_point point_of(nav_spot spot) {
    return nav_point_of(nav_xz_of(spot.position));
}

static double from_threat(const nav_flight *flight, nav_point point) {
    return nav_point_distance(nav_point_of(flight->threat), point);
}

static nav_point straight_away(const nav_flight *flight, nav_point from, double length) {
    double distance = from_threat(flight, from);
    return distance > 0
               ? nav_point_between(nav_point_of(flight->threat), from, 1 + length / distance)
               : (nav_point){from.x + length, from.z};
}

bool nav_flee_straight(const nav_view *view, const nav_flight *flight, nav_path *path) {
    nav_point away = straight_away(flight, point_of(flight->from), flight->walk - ROUNDING_MM);
    nav_spot end;
    path->count = 0;
    if (!nav_walks_to(view, flight->from, nav_point_round_in_range(away), &end))
        return false;
    array_push(path, {flight->from, NAV_NONE});
    array_push(path, {end, NAV_NONE});
    return true;
}

static void add_turning(escape *self, nav_spot spot) {
    const nav_flight *flight = self->flight;
    double left = flight->walk - nav_point_distance(point_of(flight->from), point_of(spot));
    if (left >= 0)
        array_push(&self->turnings, {spot, from_threat(flight, point_of(spot)) + left});
}

static void survey_polygon(escape *self, uint32_t number) {
    const nav_surface *surface = self->view->surface;
    const nav_polygon *polygon = nav_polygon_at(surface, number);
    for (const nav_edge *edge = polygon->edges; edge < polygon->edges + polygon->edge_count; edge++)
        if (nav_cross(self->view, edge).polygon == NAV_NONE) {
            array_push(&self->walls, {{nav_point_of(edge[0].from), nav_point_of(edge[1].from)}});
            add_turning(self, nav_spot_at(surface, number, edge->from));
        }
    uint32_t count;
    const uint32_t *landings = nav_landings_on(surface, number, &count);
    for (uint32_t i = 0; i < count; i++)
        add_turning(self, surface->landings.items[landings[i]].spots[0]);
}

static int most_promising_first(const void *first, const void *second) {
    const turning *a = first, *b = second;
    return a->promise != b->promise             ? ORDER(b->promise, a->promise)
           : a->spot.polygon != b->spot.polygon ? ORDER(a->spot.polygon, b->spot.polygon)
           : a->spot.position.x != b->spot.position.x
               ? ORDER(a->spot.position.x, b->spot.position.x)
               : ORDER(a->spot.position.z, b->spot.position.z);
}

static void survey(escape *self) {
    const nav_flight *flight = self->flight;
    nav_xz start = nav_xz_of(flight->from.position);
    index_array polygons = {0};
    nav_collect(self->view->surface, nav_box_around(start, start, flight->walk), &polygons);
    bool *is_reached = nav_islands_reached(self->view, flight->from.polygon);
    for (uint32_t i = 0; i < polygons.count; i++)
        if (nav_is_open(self->view, polygons.items[i]) &&
            is_reached[nav_island_of(self->view, polygons.items[i])])
            survey_polygon(self, polygons.items[i]);
    free(is_reached);
    array_free(&polygons);
    array_sort(&self->turnings, most_promising_first);
}

static void consider(escape *self, nav_spot spot) {
    double distance = from_threat(self->flight, point_of(spot));
    if (distance > self->best_distance) {
        self->best = spot;
        self->best_distance = distance;
    }
}

static void run_towards(escape *self, nav_spot from, nav_point to) {
    if (from_threat(self->flight, to) > self->best_distance)
        consider(self, nav_trace(self->view, from, nav_point_round_in_range(to)).spot);
}

static void run_from(escape *self, nav_spot from, double left) {
    nav_point centre = point_of(from);
    consider(self, from);
    left -= 2 * ROUNDING_MM;
    if (left <= 0)
        return;
    run_towards(self, from, straight_away(self->flight, centre, left));
    for (uint32_t i = 0; i < self->walls.count; i++) {
        nav_point a = self->walls.items[i].ends[0], b = self->walls.items[i].ends[1];
        double length = nav_point_distance(a, b);
        nav_point along = {(b.x - a.x) / length, (b.z - a.z) / length};
        double foot = (centre.x - a.x) * along.x + (centre.z - a.z) * along.z;
        double off = (centre.z - a.z) * along.x - (centre.x - a.x) * along.z;
        for (int side = -1; fabs(off) <= left && side <= 1; side += 2) {
            double at = foot + side * sqrt(left * left - off * off);
            // Just inside the wall, so that rounding cannot put a walk along it outside.
            if (at >= 0 && at <= length)
                run_towards(self, from,
                            (nav_point){a.x + along.x * at - along.z * ROUNDING_MM,
                                        a.z + along.z * at + along.x * ROUNDING_MM});
        }
    }
}

nav_outcome nav_flee(const nav_view *view, nav_scratch *scratch, const nav_flight *flight,
                     nav_path *path) {
    escape self = {view, flight, .best_distance = -1};
    survey(&self);
    run_from(&self, flight->from, flight->walk);
    nav_request request = {flight->from, .budget = NAV_BUDGET_FULL, .max_length = flight->walk};
    uint64_t spent = 0;
    for (uint32_t i = 0;
         i < SMALLER(self.turnings.count, NAV_FLEE_CORNER_LIMIT) &&
         self.turnings.items[i].promise > self.best_distance && spent < NAV_BUDGET_FULL;
         i++) {
        request.to = self.turnings.items[i].spot;
        if (nav_route(view, scratch, &request, path) == NAV_COMPLETE)
            run_from(&self, request.to, flight->walk - nav_path_walk_length(path));
        spent += nav_scratch_work(scratch) + self.walls.count / WALLS_PER_STEP;
    }
    array_free(&self.turnings);
    array_free(&self.walls);
    request.to = self.best;
    request.max_length = 2 * flight->walk; // Rounding near a corner must not lose the point.
    return nav_route(view, scratch, &request, path);
}
