// Spreads over the old ground from a spot that an obstacle has covered, nearest first, until no
// ground that is left can be nearer than the best found.
#include "base/id_map.h"
#include "nav/cut/storage.h"
#include "nav/route/heap.h"
#include "nav/trace.h"

#define POLYGON_LIMIT 2048
#define SAME_FLOOR_MM 100
#define CLIP_SLACK_MM 0.75

// A polygon of the old ground, and the way to it.
typedef struct arrival {
    uint32_t polygon;
    nav_point entry;
    double walked;
} arrival;

typedef struct stepping {
    const nav_view *before, *after;
    const transform *carry; // NULL if the two are cuts of one surface.
    transform back;
    nav_spot from, best;
    double least; // The walk to `best`.
    ARRAY(arrival) arrivals;
    route_heap queue;
    id_map seen;
    arrival at;
    uint32_t work;
} stepping;

static vec3 point_on(const nav_polygon *polygon, nav_xz at) {
    return (vec3){at.x, nav_height(polygon, at), at.z};
}

// A point of a piece of the new ground, where the old ground has it.
static nav_point on_old_ground(const stepping *s, const nav_polygon *piece, nav_xz at) {
    return nav_point_of(s->carry ? nav_xz_of(transform_point(&s->back, point_on(piece, at))) : at);
}

// A place on both grounds.
typedef struct way_out {
    nav_xz old;
    nav_spot end;
} way_out;

// The point of the piece's outline that is nearest to `point`, of those within the old polygon.
static bool nearest_shared(const stepping *s, uint32_t number, nav_point point, way_out *out) {
    const nav_polygon *piece = nav_polygon_at(s->after->surface, number);
    const nav_polygon *old = nav_polygon_at(s->before->surface, s->at.polygon);
    double least = INFINITY, within[2], slack = CLIP_SLACK_MM + (s->carry ? CUT_ROUNDING : 0);
    nav_point nearest = point;
    for (const nav_edge *edge = piece->edges; edge < piece->edges + piece->edge_count; edge++) {
        nav_point a = on_old_ground(s, piece, edge[0].from),
                  b = on_old_ground(s, piece, edge[1].from);
        if (!nav_polygon_clip(old, a, b, slack, within))
            continue;
        double fraction = fmin(fmax(nav_segment_fraction(a, b, point), within[0]), within[1]);
        nav_point near = nav_point_between(a, b, fraction);
        if (nav_point_distance(near, point) < least) {
            least = nav_point_distance(near, point);
            nearest = near;
        }
    }
    if (isinf(least))
        return false;
    out->old = nav_polygon_nearest(s->carry ? old : piece, nearest);
    if (!s->carry) {
        out->end = nav_spot_at(s->after->surface, number, out->old);
        return true;
    }
    vec3 carried = transform_point(s->carry, point_on(old, out->old));
    out->end = nav_spot_at(s->after->surface, number,
                           nav_polygon_nearest(piece, nav_point_of(nav_xz_of(carried))));
    return abs(out->end.position.y - carried.y) <= SAME_FLOOR_MM;
}

static bool is_straight_ahead(const stepping *s, way_out way) {
    uint32_t wanted = s->carry ? nav_whole_of(s->before->surface, s->at.polygon)
                               : nav_whole_of(s->after->surface, way.end.polygon);
    nav_spot reached;
    return nav_walks_to(s->before, s->from, way.old, &reached) &&
           nav_whole_of(s->before->surface, reached.polygon) == wanted;
}

static void try_piece(void *context, uint32_t piece) {
    stepping *s = context;
    nav_point start = nav_point_of(nav_xz_of(s->from.position));
    way_out way;
    s->work++;
    if (!nav_is_open(s->after, piece) || !nearest_shared(s, piece, start, &way))
        return;
    double walk = nav_point_distance(start, nav_point_of(way.old));
    if (walk >= s->least)
        return;
    if (!is_straight_ahead(s, way)) {
        if (!nearest_shared(s, piece, s->at.entry, &way))
            return;
        walk = s->at.walked + nav_point_distance(s->at.entry, nav_point_of(way.old));
    }
    if (walk < s->least) {
        s->least = walk;
        s->best = way.end;
    }
}

static void try_pieces(stepping *s) {
    const nav_polygon *old = nav_polygon_at(s->before->surface, s->at.polygon);
    if (!s->carry) {
        cut_visit_pieces(s->after->surface, nav_whole_of(s->before->surface, s->at.polygon),
                         box_of_polygon(old), try_piece, s);
        return;
    }
    nav_box box = {{INT32_MAX, INT32_MAX}, {INT32_MIN, INT32_MIN}};
    for (uint32_t i = 0; i < old->edge_count; i++) {
        vec3 corner = transform_point(s->carry, point_on(old, old->edges[i].from));
        box.min = (nav_xz){SMALLER(box.min.x, corner.x), SMALLER(box.min.z, corner.z)};
        box.max = (nav_xz){LARGER(box.max.x, corner.x), LARGER(box.max.z, corner.z)};
    }
    nav_visit(s->after->surface, nav_box_around(box.min, box.max, CUT_ROUNDING), try_piece, s);
}

static void spread(stepping *s) {
    const nav_polygon *shape = nav_polygon_at(s->before->surface, s->at.polygon);
    nav_point start = nav_point_of(nav_xz_of(s->from.position));
    for (const nav_edge *edge = shape->edges; edge < shape->edges + shape->edge_count; edge++) {
        uint32_t far = nav_cross(s->before, edge).polygon;
        nav_point a = nav_point_of(edge[0].from), b = nav_point_of(edge[1].from);
        if (far == NAV_NONE || id_map_get(&s->seen, far) ||
            nav_point_distance(start, nav_segment_nearest(a, b, start)) >= s->least)
            continue;
        nav_point entry = nav_segment_nearest(a, b, s->at.entry);
        double walked = s->at.walked + nav_point_distance(s->at.entry, entry);
        route_heap_push(&s->queue, walked, s->arrivals.count);
        array_push(&s->arrivals, {far, entry, walked});
    }
}

bool nav_step_out(const nav_view *before, const nav_view *after, const transform *carry,
                  nav_spot from, nav_spot *out, uint32_t *work) {
    stepping s = {before, after, carry, .from = from, .best = from, .least = INFINITY};
    if (carry)
        s.back = transform_inverse(carry);
    nav_xz start = nav_xz_of(from.position);
    array_push(&s.arrivals, {from.polygon, nav_point_of(start), 0});
    route_heap_push(&s.queue, 0, 0);
    while (s.queue.count && s.seen.count < POLYGON_LIMIT) {
        s.at = s.arrivals.items[route_heap_pop(&s.queue)];
        if (id_map_get(&s.seen, s.at.polygon))
            continue;
        id_map_put(&s.seen, s.at.polygon, &s);
        try_pieces(&s);
        spread(&s);
    }
    *out = s.best;
    *work = s.work + s.seen.count;
    array_free(&s.arrivals);
    array_free(&s.queue);
    id_map_free(&s.seen);
    return s.least < INFINITY;
}
