// The line is clipped to every polygon near it, and a flood goes from one stretch to the next.
#include "simulator/sight_reference.h"

#include "nav/grid.h"
#include "support/shape_distance.h"

#define DOUBT_MM 30.0
#define SEAM_MM 15.0
#define LEAST_STEP_MM 5.0
#define UNDERFOOT_MM 2
#define SAME_FLOOR_MM 300
#define NEAR_FLOOR_MM 900
#define OTHER_FLOOR_MM 1100

// Of the line, in fractions. Over a polygon, or with NAV_NONE in a shape that sight crosses.
typedef struct stretch {
    double from, to;
    uint32_t polygon;
    bool is_reached;
} stretch;

typedef struct flood {
    const map_generation *map;
    vec3 from, to;
    bool is_strict;
    double length;
    ARRAY(stretch) stretches;
} flood;

static nav_point point_of(const flood *f, double fraction) {
    return nav_point_between(nav_point_of(nav_xz_of(f->from)), nav_point_of(nav_xz_of(f->to)),
                             fraction);
}

static double depth_in(const flood *f, const nav_shape *shape, double fraction) {
    nav_point point = point_of(f, fraction);
    return -shape_distance(shape, point.x, point.z);
}

static bool is_shut(const map_generation *map, uint32_t polygon) {
    const nav_surface *surface = map_surface(map);
    const nav_region *region = nav_region_of(surface, polygon);
    bool shut = region->disabled || !region->areas ||
                frame_for(map_gliding_parts(map), region->part) != WORLD_FRAME ||
                (surface->has_replaced_polygons && nav_is_replaced(surface, polygon));
    for (uint32_t door = 0; door < surface->doors.count; door++) {
        const index_array *regions = &surface->doors.items[door].regions;
        for (uint32_t i = 0; map_door_is_closed(map, door) && i < regions->count; i++)
            shut |= regions->items[i] == nav_polygon_at(surface, polygon)->region;
    }
    return shut;
}

static void add_gap(flood *f, const nav_shape *shape) {
    stretch inside = {.from = -1, .polygon = NAV_NONE};
    double at = 0;
    for (bool is_last = false; !is_last;) {
        double depth = depth_in(f, shape, at) + (f->is_strict ? -DOUBT_MM : DOUBT_MM);
        is_last = at >= 1;
        if (depth > 0)
            inside = (stretch){inside.from < 0 ? at : inside.from, at, NAV_NONE, false};
        if (inside.from >= 0 && (depth <= 0 || is_last)) {
            array_push(&f->stretches, inside);
            inside.from = -1;
        }
        at = fmin(1, at + fmax(fabs(depth), LEAST_STEP_MM) / f->length);
    }
}

static double rise_at(const flood *f, const stretch *over, double fraction) {
    return nav_height(nav_polygon_at(map_surface(f->map), over->polygon),
                      nav_point_round(point_of(f, fraction))) -
           (f->from.y + (f->to.y - f->from.y) * fraction);
}

// Says whether all the ground under the line is about level with it.
static bool list_stretches(flood *f, const index_array *polygons) {
    bool is_level = true;
    f->stretches.count = 0;
    for (uint32_t i = 0; i < polygons->count; i++) {
        double within[2];
        if (!nav_polygon_clip(nav_polygon_at(map_surface(f->map), polygons->items[i]),
                              point_of(f, 0), point_of(f, 1), f->is_strict ? 0.001 : SEAM_MM,
                              within) ||
            is_shut(f->map, polygons->items[i]))
            continue;
        array_push(&f->stretches, {within[0], within[1], polygons->items[i], false});
        for (int end = 0; end < 2; end++)
            is_level &= fabs(rise_at(f, array_last(&f->stretches), within[end])) < NEAR_FLOOR_MM;
    }
    return is_level;
}

static bool are_neighbours(const nav_surface *surface, uint32_t polygon, uint32_t other) {
    const nav_polygon *shape = nav_polygon_at(surface, polygon);
    for (const nav_edge *edge = shape->edges; edge < shape->edges + shape->edge_count; edge++)
        if (edge->neighbour == other)
            return true;
    return false;
}

static bool leads_to(const flood *f, const stretch *a, const stretch *b) {
    double meeting = fmax(a->from, b->from);
    if (meeting > fmin(a->to, b->to))
        return false;
    if (a->polygon == NAV_NONE || b->polygon == NAV_NONE)
        return true;
    return are_neighbours(map_surface(f->map), a->polygon, b->polygon) ||
           (!f->is_strict &&
            fabs(rise_at(f, a, meeting) - rise_at(f, b, meeting)) < OTHER_FLOOR_MM);
}

static bool holds_end(const flood *f, const stretch *each, double end) {
    return each->from <= end && each->to >= end &&
           (each->polygon == NAV_NONE
                ? !f->is_strict
                : fabs(rise_at(f, each, end)) < (f->is_strict ? SAME_FLOOR_MM : OTHER_FLOOR_MM));
}

static bool floods_from(flood *f, stretch *at) {
    at->is_reached = true;
    if (holds_end(f, at, 1))
        return true;
    for (stretch *next = f->stretches.items; next <= array_last(&f->stretches); next++)
        if (!next->is_reached && leads_to(f, at, next) && floods_from(f, next))
            return true;
    return false;
}

static bool floods_afresh_from(flood *f, stretch *start) {
    for (uint32_t i = 0; i < f->stretches.count; i++)
        f->stretches.items[i].is_reached = false;
    return floods_from(f, start);
}

// Floors that are not joined may meet under the eye, as a lift just short of its stop meets the
// landing. The eye stands on the nearest in height; of several, it may be any.
static bool floods_from_own_floor(flood *f) {
    double nearest = INFINITY;
    for (uint32_t i = 0; i < f->stretches.count; i++)
        if (holds_end(f, &f->stretches.items[i], 0))
            nearest = fmin(nearest, fabs(rise_at(f, &f->stretches.items[i], 0)));
    for (uint32_t i = 0; i < f->stretches.count; i++) {
        stretch *start = &f->stretches.items[i];
        if (holds_end(f, start, 0) && fabs(rise_at(f, start, 0)) <= nearest + UNDERFOOT_MM &&
            !floods_afresh_from(f, start))
            return false;
    }
    return isfinite(nearest);
}

static bool floods_from_any_floor(flood *f) {
    for (uint32_t i = 0; i < f->stretches.count; i++)
        if (holds_end(f, &f->stretches.items[i], 0) && floods_from(f, &f->stretches.items[i]))
            return true;
    return false;
}

static bool ground_is_whole(flood f, const index_array *polygons) {
    const map_plan *plan = map_plan_of(f.map);
    bool is_level = list_stretches(&f, polygons);
    for (uint32_t i = 0; i < plan->sight.count && (is_level || !f.is_strict); i++)
        if (!plan->sight.items[i].blocks)
            add_gap(&f, &plan->sight.items[i].shape);
    bool is_whole = f.is_strict ? floods_from_own_floor(&f) : floods_from_any_floor(&f);
    array_free(&f.stretches);
    return is_whole;
}

// It is sure of a line that has ground to both sides of it too.
static certainty ground_is_clear(flood f) {
    index_array polygons = {0};
    nav_collect(map_surface(f.map), nav_box_around(nav_xz_of(f.from), nav_xz_of(f.to), DOUBT_MM),
                &polygons);
    certainty result = ground_is_whole(f, &polygons) ? SURELY : SURELY_NOT;
    int32_t x = round_to_int((f.to.z - f.from.z) * DOUBT_MM / f.length),
            z = round_to_int((f.from.x - f.to.x) * DOUBT_MM / f.length);
    for (int32_t side = -1; side <= 1 && result == SURELY; side++) {
        flood beside = {f.map,
                        {f.from.x + side * x, f.from.y, f.from.z + side * z},
                        {f.to.x + side * x, f.to.y, f.to.z + side * z},
                        true,
                        .length = f.length};
        result = ground_is_whole(beside, &polygons) ? SURELY : PERHAPS;
    }
    array_free(&polygons);
    return result;
}

static certainty passes_shape(const flood *f, const nav_shape *shape) {
    nav_point centre = nav_point_of(nav_xz_of(shape->centre));
    if (segment_distance(point_of(f, 0), point_of(f, 1), centre) >
        nav_shape_reach(shape) + DOUBT_MM)
        return SURELY;
    double ends = fmax(depth_in(f, shape, 0), depth_in(f, shape, 1)), deepest = ends;
    for (double at = 0, depth; at < 1 && deepest < DOUBT_MM;
         at += fmax(-depth - DOUBT_MM, LEAST_STEP_MM) / f->length)
        deepest = fmax(deepest, depth = depth_in(f, shape, at));
    if (ends > DOUBT_MM || deepest < -DOUBT_MM)
        return SURELY;
    bool is_on_floor =
        shape->height == ALL_FLOORS || (abs(f->from.y - shape->centre.y) < NEAR_FLOOR_MM &&
                                        abs(f->to.y - shape->centre.y) < NEAR_FLOOR_MM);
    return is_on_floor && ends < 0 && deepest >= DOUBT_MM ? SURELY_NOT : PERHAPS;
}

certainty line_is_clear(const sim_match *self, vec3 from, vec3 to) {
    flood f = {room_current_map(self->room).map, from, to,
               .length = fmax(1, vec3_distance_xz(from, to))};
    certainty result = ground_is_clear(f);
    const map_plan *plan = map_plan_of(f.map);
    for (uint32_t i = 0; i < plan->sight.count + SIM_OBSTACLE_LIMIT + 1 && result; i++) {
        const seen_obstacle *seen = &self->obstacles.seen[i - SMALLER(i, plan->sight.count)];
        bool is_planned = i < plan->sight.count;
        if (!(is_planned ? plan->sight.items[i].blocks
                         : seen->stands && seen->blocks_sight && seen->frame == WORLD_FRAME))
            continue;
        certainty passes =
            passes_shape(&f, is_planned ? &plan->sight.items[i].shape : &seen->shape);
        result = SMALLER(result, passes);
    }
    return result;
}
