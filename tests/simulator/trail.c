#include "simulator/trail.h"

#include "nav/grid.h"
#include "nav/locate.h"
#include "nav/polygon.h"
#include "nav/trace.h"

#define ROUNDING_MM 5
#define HEIGHT_ROUNDING_MM 30
#define SIDE_COUNT 5
#define STRIDE_MM 100
// Detour's corners have the heights of its coarse polygons.
#define COARSE_HEIGHT_MM 1000

void told_move_set(told_move *self, const agent_move *move, int32_t base_offset) {
    self->fields = *move;
    self->fields.corners = NULL;
    self->fields.link_segments = NULL;
    self->fields.extra = NULL;
    self->fields.frame = NULL;
    self->frame = move->frame ? frame_of_part(move->frame->part) : WORLD_FRAME;
    bool flies = move->strategy == STRATEGY_JUMP || move->strategy == STRATEGY_TELEPORT ||
                 move->strategy == STRATEGY_FLY;
    self->starts_aloft = false;
    self->route.count = 0;
    for (uint32_t i = 0; i < move->corner_count; i++) {
        vec3 corner = move->corners[i];
        array_push(&self->route, {{corner.x, corner.y - base_offset, corner.z}, flies});
    }
    for (uint32_t i = 0; i < move->link_segment_count; i++)
        self->route.items[move->link_segments[i]].aloft = true;
}

trail_place told_move_at(const told_move *self, uint64_t time) {
    double elapsed = fmax(0, (double)time - (double)self->fields.start_time);
    trail_place at =
        trail_at(&self->route,
                 elapsed >= self->fields.duration ? INFINITY : elapsed * self->fields.speed / 1000);
    at.aloft |= self->starts_aloft && at.segment == 0 && !at.ended;
    return at;
}

bool told_move_runs_to_end(const told_move *self) {
    move_strategy strategy = self->fields.strategy;
    return strategy == STRATEGY_DASH || strategy == STRATEGY_JUMP || strategy == STRATEGY_FLY ||
           strategy == STRATEGY_TELEPORT || strategy == STRATEGY_KNOCKBACK;
}

void trail_copy(trail *self, const trail *other) {
    self->count = 0;
    for (uint32_t i = 0; i < other->count; i++)
        array_push(self, other->items[i]);
}

void trail_from_path(trail *self, const nav_path *path) {
    self->count = 0;
    for (uint32_t i = 0; i < path->count; i++)
        array_push(self, {path->items[i].spot.position, path->items[i].link != NAV_NONE});
}

void trail_stand(trail *self, vec3 point) {
    self->count = 0;
    array_push(self, {point, false});
}

static vec3 between(vec3 from, vec3 to, double share) {
    return (vec3){from.x + round_to_int((to.x - from.x) * share),
                  from.y + round_to_int((to.y - from.y) * share),
                  from.z + round_to_int((to.z - from.z) * share)};
}

trail_place trail_at(const trail *self, double distance) {
    distance = fmax(0, distance);
    for (uint32_t i = 0; i + 1 < self->count; i++) {
        const trail_corner *from = &self->items[i];
        double length = vec3_distance(from[0].point, from[1].point);
        if (distance < length)
            return (trail_place){between(from[0].point, from[1].point, distance / length), i,
                                 from->aloft && distance > 0, false, length - distance};
        distance -= length;
    }
    return (trail_place){array_last(self)->point, self->count - 1, false, true, 0};
}

double trail_gap(const trail *self, double from, double to, vec3 point) {
    double gap = INFINITY;
    for (int i = 0; from + i * STRIDE_MM < to + STRIDE_MM; i++)
        gap = fmin(gap, vec3_distance_xz(trail_at(self, from + i * STRIDE_MM).point, point));
    return gap;
}

bool ground_under(const nav_view *view, vec3 point, nav_spot *out) {
    return nav_sample(view, point, ROUNDING_MM, HEIGHT_ROUNDING_MM, out);
}

bool trail_footing(const trail *self, const nav_view *view, trail_place at, nav_spot *out) {
    if (!nav_sample(view, self->items[at.segment].point, ROUNDING_MM, COARSE_HEIGHT_MM, out))
        return false;
    // The way that it came tells on which side of a wall of no thickness the corner is.
    nav_spot before, arrived;
    if (at.segment > 0 && !self->items[at.segment - 1].aloft &&
        ground_under(view, self->items[at.segment - 1].point, &before) &&
        nav_walks_to(view, before, nav_xz_of(out->position), &arrived))
        *out = arrived;
    // A rounded line may clip a corner that the true one grazes, so step past it.
    while (!at.aloft) {
        *out = nav_trace(view, *out, nav_xz_of(at.point)).spot;
        double left = vec3_distance_xz(out->position, at.point);
        if (left <= ROUNDING_MM)
            break;
        vec3 next = between(out->position, at.point, fmin(1, STRIDE_MM / left));
        next.y = out->position.y;
        if (!nav_sample(view, next, ROUNDING_MM, COARSE_HEIGHT_MM, out) ||
            vec3_distance_xz(out->position, at.point) >= left)
            return false;
    }
    return true;
}

static double walk_between(const nav_view *view, nav_scratch *scratch, vec3 from, vec3 to,
                           double limit) {
    nav_request request = {.budget = NAV_BUDGET_FULL, .max_length = (uint32_t)limit + 1};
    if (!ground_under(view, from, &request.from) || !ground_under(view, to, &request.to))
        return INFINITY;
    nav_spot end;
    if (nav_sees(view, request.from, request.to) ||
        (nav_walks_to(view, request.from, nav_xz_of(to), &end) &&
         abs(end.position.y - to.y) <= HEIGHT_ROUNDING_MM))
        return vec3_distance_xz(from, to);
    nav_path path = {0};
    bool found = nav_route(view, scratch, &request, &path) == NAV_COMPLETE;
    double length = found ? 0 : INFINITY;
    for (uint32_t i = 1; found && i < path.count; i++)
        length += (path.items[i - 1].link == NAV_NONE ? vec3_distance_xz : vec3_distance)(
            path.items[i - 1].spot.position, path.items[i].spot.position);
    array_free(&path);
    return length;
}

// Index 0 is the point itself.
static vec3 beside(vec3 point, int index) {
    static const int steps[SIDE_COUNT][2] = {{0, 0}, {1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    return (vec3){point.x + steps[index][0], point.y, point.z + steps[index][1]};
}

// Where two polygons meet at a corner alone, no point beside it need be on a sharp one.
static bool walks_from_any_side(const nav_view *view, vec3 from, vec3 to) {
    index_array near = {0};
    nav_xz start = nav_xz_of(from);
    nav_collect(view->surface, nav_box_around(start, start, 0), &near);
    bool walks = false;
    for (uint32_t i = 0; !walks && i < near.count; i++) {
        if (!nav_is_open(view, near.items[i]) ||
            !nav_polygon_holds(nav_polygon_at(view->surface, near.items[i]), start))
            continue;
        nav_spot spot = nav_spot_at(view->surface, near.items[i], start), end;
        walks = abs(spot.position.y - from.y) <= HEIGHT_ROUNDING_MM &&
                nav_walks_to(view, spot, nav_xz_of(to), &end) &&
                abs(end.position.y - to.y) <= HEIGHT_ROUNDING_MM;
    }
    array_free(&near);
    return walks;
}

// A point on a wall of no thickness may mean either side of it.
double shortest_walk(const nav_view *view, nav_scratch *scratch, vec3 from, vec3 to, double limit) {
    double walk = INFINITY;
    for (int i = 0; i < SIDE_COUNT * SIDE_COUNT && walk > limit; i++)
        walk = walk_between(view, scratch, beside(from, i / SIDE_COUNT), beside(to, i % SIDE_COUNT),
                            limit);
    return walk > limit && walks_from_any_side(view, from, to) ? vec3_distance_xz(from, to) : walk;
}

bool trail_holds(const trail *self, const nav_view *view, nav_scratch *scratch, uint32_t first) {
    for (uint32_t i = first; i + 1 < self->count; i++) {
        const trail_corner *from = &self->items[i];
        double limit = vec3_distance_xz(from[0].point, from[1].point) + ROUNDING_MM;
        if (!from->aloft &&
            shortest_walk(view, scratch, from[0].point, from[1].point, limit) > limit)
            return false;
    }
    nav_spot end;
    return ground_under(view, array_last(self)->point, &end);
}
