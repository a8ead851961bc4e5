// Spreads over the old ground from a spot that an obstacle has covered, nearest first, until no
// ground that is left can be nearer than the best found.
#include "base/id_map.h"
#include "nav/cut/storage.h"
#include "nav/route/heap.h"
#include "nav/trace.h"

#define POLYGON_LIMIT 2048

// A polygon of the old ground, and the way to it.
typedef struct arrival {
    uint32_t polygon;
    nav_point entry;
    double walked;
} arrival;

typedef struct stepping {
    const nav_view *before, *after;
    nav_spot from, best;
    double least; // The walk to `best`.
    ARRAY(arrival) arrivals;
    route_heap queue;
    id_map seen;
    arrival at;
    uint32_t work;
} stepping;

// The point of the piece's outline that is nearest to `point`, of those within the old polygon.
static bool nearest_shared(const nav_polygon *piece, const nav_polygon *old, nav_point point,
                           nav_xz *out) {
    double least = INFINITY, within[2];
    nav_point nearest = point;
    for (const nav_edge *edge = piece->edges; edge < piece->edges + piece->edge_count; edge++) {
        nav_point a = nav_point_of(edge[0].from), b = nav_point_of(edge[1].from);
        if (!nav_polygon_clip(old, a, b, 0.75, within))
            continue;
        double fraction = fmin(fmax(nav_segment_fraction(a, b, point), within[0]), within[1]);
        nav_point near = nav_point_between(a, b, fraction);
        if (nav_point_distance(near, point) < least) {
            least = nav_point_distance(near, point);
            nearest = near;
        }
    }
    *out = nav_polygon_nearest(piece, nearest);
    return least < INFINITY;
}

static void try_piece(void *context, uint32_t piece) {
    stepping *s = context;
    const nav_polygon *shape = nav_polygon_at(s->after->surface, piece);
    const nav_polygon *old = nav_polygon_at(s->before->surface, s->at.polygon);
    nav_point start = nav_point_of(nav_xz_of(s->from.position));
    nav_xz near;
    s->work++;
    if (!nav_is_open(s->after, piece) || !nearest_shared(shape, old, start, &near))
        return;
    double walk = nav_point_distance(start, nav_point_of(near));
    if (walk >= s->least)
        return;
    nav_spot end = nav_spot_at(s->after->surface, piece, near), reached;
    if (!nav_walks_to(s->before, s->from, near, &reached) ||
        nav_whole_of(s->before->surface, reached.polygon) !=
            nav_whole_of(s->after->surface, piece)) {
        nearest_shared(shape, old, s->at.entry, &near);
        end = nav_spot_at(s->after->surface, piece, near);
        walk = s->at.walked + nav_point_distance(s->at.entry, nav_point_of(near));
    }
    if (walk < s->least) {
        s->least = walk;
        s->best = end;
    }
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

bool nav_step_out(const nav_view *before, const nav_view *after, nav_spot from, nav_spot *out,
                  uint32_t *work) {
    stepping s = {before, after, from, from, .least = INFINITY};
    nav_xz start = nav_xz_of(from.position);
    array_push(&s.arrivals, {from.polygon, nav_point_of(start), 0});
    route_heap_push(&s.queue, 0, 0);
    while (s.queue.count && s.seen.count < POLYGON_LIMIT) {
        s.at = s.arrivals.items[route_heap_pop(&s.queue)];
        if (id_map_get(&s.seen, s.at.polygon))
            continue;
        id_map_put(&s.seen, s.at.polygon, &s);
        cut_visit_pieces(after->surface, nav_whole_of(before->surface, s.at.polygon),
                         box_of_polygon(nav_polygon_at(before->surface, s.at.polygon)), try_piece,
                         &s);
        spread(&s);
    }
    *out = s.best;
    *work = s.work + s.seen.count;
    array_free(&s.arrivals);
    array_free(&s.queue);
    id_map_free(&s.seen);
    return s.least < INFINITY;
}
