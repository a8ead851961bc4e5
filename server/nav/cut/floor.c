// A floor spreads from the ground nearest to the shape's centre, over the edges under the shape,
// and never over or under itself. Other ground under the shape belongs to it if it is about level
// with it, as the far side of a ditch is.
#include "nav/cut/floor.h"

#include "nav/cut/storage.h"
#include "nav/locate.h"

// How far above or below the centre its floor may be, and 1 m more for each metre aside.
#define FLOOR_REACH 2000
// Ground that differs by no more in height is one floor, and 1 m more for each LEVEL_RUN m apart.
#define LEVEL_TOLERANCE 1000
#define LEVEL_RUN 4
// Ground this level with that at the centre is the floor, even where it runs on under a ramp.
#define SAME_LEVEL 300
// With more polygons than this, the grid finds those that overlap.
#define FEW_POLYGONS 64

typedef enum verdict {
    UNDECIDED,
    ON_FLOOR,
    OFF_FLOOR
} verdict;

typedef ARRAY(nav_point) point_array;

typedef struct floor_search {
    const nav_surface *surface;
    const nav_shape *shape;
    const nav_polygon *hull;
    const index_array *under; // The polygons under the shape; below, "place" is a place in this.
    verdict *verdicts;        // By place.
    index_array floor, queue; // Places.
    index_array near;
    point_array overlap, spare;
    int32_t level; // Of the ground at the centre.
    uint32_t work;
} floor_search;

static const nav_polygon *polygon_in(const floor_search *s, uint32_t place) {
    return nav_polygon_at(s->surface, s->under->items[place]);
}

static uint32_t place_of(const floor_search *s, uint32_t polygon) {
    const uint32_t *found = indices_find(s->under, polygon);
    return found ? (uint32_t)(found - s->under->items) : NAV_NONE;
}

static void clip_overlap(floor_search *s, const nav_polygon *by) {
    for (uint32_t i = 0; i < by->edge_count; i++) {
        nav_point a = nav_point_of(by->edges[i].from), b = nav_point_of(by->edges[i + 1].from);
        point_array whole = s->overlap;
        s->overlap = s->spare;
        s->overlap.count = 0;
        for (uint32_t k = 0; k < whole.count; k++) {
            nav_point p = whole.items[k], q = whole.items[(k + 1) % whole.count];
            double depth_p = (b.x - a.x) * (p.z - a.z) - (b.z - a.z) * (p.x - a.x);
            double depth_q = (b.x - a.x) * (q.z - a.z) - (b.z - a.z) * (q.x - a.x);
            if (depth_p >= 0)
                array_push(&s->overlap, p);
            if ((depth_p >= 0) != (depth_q >= 0))
                array_push(&s->overlap, nav_point_between(p, q, depth_p / (depth_p - depth_q)));
        }
        s->spare = whole;
    }
}

// Makes `overlap` the share of the polygon that is under the shape.
static void start_overlap(floor_search *s, const nav_polygon *polygon) {
    s->overlap.count = 0;
    for (uint32_t i = 0; i < polygon->edge_count; i++)
        array_push(&s->overlap, nav_point_of(polygon->edges[i].from));
    clip_overlap(s, s->hull);
    s->work++;
}

// False if the overlap has next to no area.
static bool middle_of_overlap(const floor_search *s, nav_xz *middle) {
    const nav_point *points = s->overlap.items;
    nav_point sum = {0, 0};
    double twice_area = 0, outline = 0;
    for (uint32_t i = 0; i < s->overlap.count; i++) {
        nav_point p = points[i], q = points[(i + 1) % s->overlap.count];
        twice_area +=
            (p.x - points[0].x) * (q.z - points[0].z) - (p.z - points[0].z) * (q.x - points[0].x);
        outline += nav_point_distance(p, q);
        sum = (nav_point){sum.x + p.x, sum.z + p.z};
    }
    if (twice_area <= 2 * outline)
        return false;
    *middle = nav_point_round((nav_point){sum.x / s->overlap.count, sum.z / s->overlap.count});
    return true;
}

static bool are_stacked(floor_search *s, const nav_polygon *a, const nav_polygon *b) {
    if (!nav_box_meets(box_of_polygon(a), b) ||
        LARGER(a->max.y, b->max.y) - SMALLER(a->min.y, b->min.y) <= LEVEL_TOLERANCE)
        return false;
    nav_xz middle;
    start_overlap(s, a);
    clip_overlap(s, b);
    return middle_of_overlap(s, &middle) &&
           abs(nav_height(a, middle) - nav_height(b, middle)) > LEVEL_TOLERANCE;
}

// Places on the floor so far, among them all that are within `reach` of the box.
static const index_array *floor_around(floor_search *s, nav_box box, double reach) {
    if (s->floor.count <= FEW_POLYGONS)
        return &s->floor;
    nav_collect(s->surface, nav_box_around(box.min, box.max, reach), &s->near);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < s->near.count; i++) {
        uint32_t place = place_of(s, s->near.items[i]);
        if (place != NAV_NONE && s->verdicts[place] == ON_FLOOR)
            s->near.items[kept++] = place;
    }
    s->work += s->near.count / 4;
    s->near.count = kept;
    return &s->near;
}

static bool is_over_or_under_floor(floor_search *s, const nav_polygon *polygon) {
    const index_array *floor = floor_around(s, box_of_polygon(polygon), 0);
    for (uint32_t i = 0; i < floor->count; i++)
        if (are_stacked(s, polygon, polygon_in(s, floor->items[i])))
            return true;
    return false;
}

static bool is_within_height(floor_search *s, const nav_polygon *polygon, int32_t level,
                             uint32_t reach) {
    int64_t bottom = (int64_t)level - reach;
    int64_t top = (int64_t)level + reach;
    if (polygon->min.y >= bottom && polygon->max.y <= top)
        return true;
    start_overlap(s, polygon);
    nav_xz middle;
    if (middle_of_overlap(s, &middle))
        array_push(&s->overlap, nav_point_of(middle));
    int32_t lowest = INT32_MAX, highest = INT32_MIN;
    for (uint32_t i = 0; i < s->overlap.count; i++) {
        int32_t height = nav_height(polygon, nav_point_round(s->overlap.items[i]));
        lowest = SMALLER(lowest, height);
        highest = LARGER(highest, height);
    }
    return s->overlap.count && lowest <= top && highest >= bottom;
}

static void decide(floor_search *s, uint32_t place, verdict wanted) {
    if (wanted == ON_FLOOR && is_over_or_under_floor(s, polygon_in(s, place)) &&
        !is_within_height(s, polygon_in(s, place), s->level, SAME_LEVEL)) {
        s->verdicts[place] = OFF_FLOOR;
        return;
    }
    s->verdicts[place] = wanted;
    array_push(&s->queue, place);
    if (wanted == ON_FLOOR)
        array_push(&s->floor, place);
}

static void spread(floor_search *s, uint32_t start, verdict wanted) {
    s->queue.count = 0;
    decide(s, start, wanted);
    for (uint32_t i = 0; i < s->queue.count; i++) {
        const nav_polygon *polygon = polygon_in(s, s->queue.items[i]);
        for (const nav_edge *edge = polygon->edges; edge < polygon->edges + polygon->edge_count;
             edge++) {
            uint32_t place = place_of(s, cut_far_side(s->surface, edge).polygon);
            double fractions[2];
            if (place != NAV_NONE && s->verdicts[place] == UNDECIDED &&
                nav_polygon_clip(s->hull, nav_point_of(edge[0].from), nav_point_of(edge[1].from), 1,
                                 fractions))
                decide(s, place, wanted);
        }
    }
}

static vec3 nearest_on(const nav_polygon *polygon, vec3 point) {
    nav_xz flat = nav_polygon_nearest(polygon, nav_point_of(nav_xz_of(point)));
    return (vec3){flat.x, nav_height(polygon, flat), flat.z};
}

static bool is_level_with_floor(floor_search *s, vec3 point) {
    if (abs(point.y - s->level) <= SAME_LEVEL)
        return true;
    nav_box box = {nav_xz_of(point), nav_xz_of(point)};
    const index_array *floor = floor_around(s, box, 0);
    for (int64_t reach = 2000; !floor->count; reach *= 2)
        floor = floor_around(s, box, (double)reach);
    double least = INFINITY, rise = 0;
    for (uint32_t i = 0; i < floor->count; i++) {
        vec3 ground = nearest_on(polygon_in(s, floor->items[i]), point);
        if (vec3_distance_xz(ground, point) < least) {
            least = vec3_distance_xz(ground, point);
            rise = abs(ground.y - point.y);
        }
    }
    s->work += floor->count / 4;
    return rise <= LEVEL_TOLERANCE + least / LEVEL_RUN;
}

static bool is_in_reach(vec3 centre, vec3 ground) {
    return abs(ground.y - centre.y) <= FLOOR_REACH + vec3_distance_xz(centre, ground);
}

// Before a ramp that is nearer, and high there, can pass for another floor down to its foot.
static void add_level_ground(floor_search *s) {
    for (uint32_t place = 0; place < s->under->count; place++)
        if (s->verdicts[place] == UNDECIDED &&
            is_within_height(s, polygon_in(s, place), s->level, SAME_LEVEL))
            spread(s, place, ON_FLOOR);
}

static void find_floor(floor_search *s) {
    vec3 centre = s->shape->centre;
    key_array nearest_first = {0};
    for (uint32_t i = 0; i < s->under->count; i++)
        array_push(&nearest_first,
                   (uint64_t)vec3_distance(nearest_on(polygon_in(s, i), centre), centre) << 32 | i);
    keys_sort(&nearest_first);
    for (uint32_t i = 0; i < nearest_first.count; i++) {
        uint32_t place = (uint32_t)nearest_first.items[i];
        if (s->verdicts[place] != UNDECIDED)
            continue;
        vec3 ground = nearest_on(polygon_in(s, place), centre);
        if (s->floor.count) {
            spread(s, place, is_level_with_floor(s, ground) ? ON_FLOOR : OFF_FLOOR);
        } else if (is_in_reach(centre, ground)) {
            s->level = ground.y;
            spread(s, place, ON_FLOOR);
            add_level_ground(s);
        } else {
            spread(s, place, OFF_FLOOR);
        }
    }
    array_free(&nearest_first);
}

static bool is_in_frame(const nav_surface *surface, uint32_t polygon,
                        const nav_obstacle *obstacle) {
    return !obstacle->gliding_parts ||
           frame_for(obstacle->gliding_parts, nav_region_of(surface, polygon)->part) ==
               obstacle->frame;
}

static bool is_under(const nav_surface *surface, uint32_t polygon, const ring_array *rings) {
    if (nav_region_of(surface, polygon)->disabled || nav_is_replaced(surface, polygon))
        return false;
    for (uint32_t i = 0; i < rings->count; i++)
        if (polygons_meet(&rings->items[i]->outline, nav_polygon_at(surface, polygon)))
            return true;
    return false;
}

// The usual case: it is all one floor, near the centre.
static bool is_all_level(const floor_search *s) {
    int32_t lowest = s->shape->centre.y, highest = lowest;
    for (uint32_t i = 0; i < s->under->count; i++) {
        lowest = SMALLER(lowest, polygon_in(s, i)->min.y);
        highest = LARGER(highest, polygon_in(s, i)->max.y);
    }
    return !s->shape->height && highest - lowest <= LEVEL_TOLERANCE;
}

static void keep_floor(floor_search *s, index_array *under) {
    s->verdicts = NEW(verdict, under->count);
    if (!s->shape->height)
        find_floor(s);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < under->count; i++)
        if (s->shape->height
                ? is_within_height(s, polygon_in(s, i), s->shape->centre.y, s->shape->height)
                : s->verdicts[i] == ON_FLOOR)
            under->items[kept++] = under->items[i];
    under->count = kept;
    free(s->verdicts);
    array_free(&s->floor);
    array_free(&s->queue);
    array_free(&s->near);
    array_free(&s->overlap);
    array_free(&s->spare);
}

uint32_t floor_find(const nav_surface *uncut, const nav_obstacle *obstacle, const ring_array *rings,
                    uint64_t work_limit, index_array *out) {
    const cut_ring *hull = rings_hull(rings);
    nav_box box = box_of_polygon(&hull->outline);
    nav_collect(uncut, nav_box_around(box.min, box.max, 0), out);
    floor_search s = {uncut, obstacle->shape, &hull->outline, out, .work = out->count};
    uint32_t kept = 0, under_count = 0;
    for (uint32_t i = 0; i < out->count && s.work <= work_limit; i++) {
        if (!is_under(uncut, out->items[i], rings))
            continue;
        under_count++;
        if (is_in_frame(uncut, out->items[i], obstacle))
            out->items[kept++] = out->items[i];
    }
    out->count = kept;
    if (!is_all_level(&s))
        keep_floor(&s, out);
    for (uint32_t i = 0; i < rings->count; i++)
        ((cut_ring *)rings->items[i])->cuts_all_under = out->count == under_count;
    shared_release(hull);
    return s.work;
}

uint32_t nav_part_under(const nav_surface *surface, const nav_shape *shape,
                        const index_array *absent) {
    double size = nav_shape_reach(shape);
    double reach =
        fmax(size, shape->height ? fmin(shape->height, NAV_SHAPE_SIZE_LIMIT) : FLOOR_REACH);
    nav_spot ground;
    for (uint32_t radius = 0;; radius = radius * 8 + 250) {
        if (nav_nearest_of_parts(surface->uncut, shape->centre, (uint32_t)fmin(radius, reach),
                                 absent, true, &ground))
            return nav_region_of(surface, ground.polygon)->part;
        if (radius >= reach)
            return NAV_NONE;
    }
}
