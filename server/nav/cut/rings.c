#include "nav/cut/rings.h"

#include "nav/cut/faces.h"

// How far a curve's ring may stand off from it, unless that takes more sides than the limit.
#define CURVE_TOLERANCE 20.0
#define FEWEST_SIDES 8
#define MOST_SIDES 64
#define PART_CORNER_LIMIT (MOST_SIDES + NAV_SHAPE_POINT_LIMIT)
// How far outside its two edges a corner may be put, to be on the lattice.
#define ROUNDING_LIMIT 1.25
// Covers the error of doubles, so that what is on the lattice stays where it is.
#define EPSILON 1e-6

// A convex part of a shape, on the shape's own axes, turning left.
typedef struct convex_part {
    nav_point corners[PART_CORNER_LIMIT];
    uint32_t count;
} convex_part;

typedef struct ring_maker {
    nav_obstacle obstacle;
    nav_point forward; // The shape's own +Z.
    ring_array *rings;
    uint32_t first_ring;
    key_array points;
} ring_maker;

static const cut_ring *ring_around(key_array *points, uint64_t serial, uint32_t number) {
    keys_sort_unique(points);
    cut_ring *ring = shared_new(sizeof *ring + (points->count + 2) * sizeof(nav_edge), NULL);
    uint32_t count = 0;
    for (uint32_t half = 0; half < 2; half++)
        for (uint32_t i = half, kept = count + !half; i < points->count; i++) {
            nav_xz point = point_of_key(points->items[half ? points->count - 1 - i : i]);
            while (count > kept &&
                   nav_turn(ring->edges[count - 2].from, ring->edges[count - 1].from, point) <= 0)
                count--;
            ring->edges[count++].from = point;
        }
    nav_box box = {ring->edges[0].from, ring->edges[0].from};
    for (uint32_t i = 1; i < count; i++)
        box = box_union(box, (nav_box){ring->edges[i].from, ring->edges[i].from});
    ring->serial = serial;
    ring->number = number;
    ring->outline = (nav_polygon){.edges = ring->edges,
                                  .edge_count = count - 1,
                                  .min = {box.min.x, 0, box.min.z},
                                  .max = {box.max.x, 0, box.max.z}};
    return ring;
}

static nav_point in_world(const ring_maker *maker, nav_point own) {
    nav_point forward = maker->forward;
    return (nav_point){own.x * forward.z + own.z * forward.x,
                       own.z * forward.z - own.x * forward.x};
}

// Rounds outwards, so that shapes that touch have rings that touch. The normals are those of the
// corner's two edges.
static void add_corner(ring_maker *maker, nav_point own, nav_point before, nav_point after) {
    nav_point corner = in_world(maker, own);
    nav_point normals[2] = {in_world(maker, before), in_world(maker, after)};
    nav_xz centre = nav_xz_of(maker->obstacle.shape->centre), best = {0, 0};
    nav_xz low = {(int32_t)floor(corner.x), (int32_t)floor(corner.z)};
    double least = INFINITY;
    for (int32_t i = 0; i < 16; i++) {
        nav_xz candidate = {low.x + i % 4 - 1, low.z + i / 4 - 1};
        nav_point shift = {candidate.x - corner.x, candidate.z - corner.z};
        double first = nav_point_dot(shift, normals[0]), second = nav_point_dot(shift, normals[1]);
        double error = LARGER(first, second) + nav_point_dot(shift, shift) / 64;
        if (SMALLER(first, second) >= -EPSILON && error < least) {
            least = error;
            best = candidate;
        }
    }
    if (least <= ROUNDING_LIMIT)
        array_push(&maker->points, point_key((nav_xz){centre.x + best.x, centre.z + best.z}));
    for (int32_t i = 0; least > ROUNDING_LIMIT && i < 4; i++)
        array_push(&maker->points,
                   point_key((nav_xz){centre.x + low.x + i % 2, centre.z + low.z + i / 2}));
}

static uint32_t sides_for(double radius, double angle) {
    double whole = M_PI / acos(radius / (radius + CURVE_TOLERANCE));
    double sides = fmin(fmax(whole, FEWEST_SIDES), MOST_SIDES) * angle / (2 * M_PI);
    return (uint32_t)fmax(ceil(sides - EPSILON), 1);
}

static nav_point turned(nav_point v, double angle) {
    double cosine = cos(angle), sine = sin(angle);
    return (nav_point){v.x * cosine - v.z * sine, v.x * sine + v.z * cosine};
}

// The corners between tangents to a circle, turning left from one normal to another.
static void add_arc(ring_maker *maker, nav_point centre, double radius, nav_point from,
                    nav_point to) {
    double angle = fabs(atan2(from.x * to.z - from.z * to.x, nav_point_dot(from, to)));
    uint32_t sides = sides_for(radius, angle);
    nav_point before = from;
    for (uint32_t i = 1; i <= sides; i++) {
        nav_point after = i == sides ? to : turned(from, angle * i / sides);
        double reach = radius / (1 + nav_point_dot(before, after));
        add_corner(maker,
                   (nav_point){centre.x + (before.x + after.x) * reach,
                               centre.z + (before.z + after.z) * reach},
                   before, after);
        before = after;
    }
}

static void close_ring(ring_maker *maker) {
    array_push(maker->rings, ring_around(&maker->points, maker->obstacle.serial,
                                         maker->rings->count - maker->first_ring));
    maker->points.count = 0;
}

static nav_point outward_normal(nav_point a, nav_point b) {
    double length = nav_point_distance(a, b);
    return (nav_point){(b.z - a.z) / length, (a.x - b.x) / length};
}

static void add_part(ring_maker *maker, const convex_part *part) {
    nav_point before = outward_normal(part->corners[part->count - 1], part->corners[0]);
    for (uint32_t i = 0; i < part->count; i++) {
        nav_point after = outward_normal(part->corners[i], part->corners[(i + 1) % part->count]);
        if (maker->obstacle.margin)
            add_arc(maker, part->corners[i], maker->obstacle.margin, before, after);
        else
            add_corner(maker, part->corners[i], before, after);
        before = after;
    }
    close_ring(maker);
}

static void add_circle(ring_maker *maker) {
    static const nav_point axes[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 0}};
    double radius = maker->obstacle.shape->radius + maker->obstacle.margin;
    for (int i = 0; i < 4; i++)
        add_arc(maker, (nav_point){0, 0}, radius, axes[i], axes[i + 1]);
    close_ring(maker);
}

// Half a turn at most. Angles are leftwards from the shape's own +Z.
static void add_sector(ring_maker *maker, double from, double angle) {
    double radius = maker->obstacle.shape->radius;
    uint32_t sides = sides_for(radius + maker->obstacle.margin, angle);
    nav_point rim = {0, radius}, tip = {0, radius / cos(angle / sides / 2)};
    convex_part part = {.corners = {{0, 0}, turned(rim, from)}, .count = 2};
    for (uint32_t i = 0; i < sides; i++)
        part.corners[part.count++] = turned(tip, from + angle * (i + 0.5) / sides);
    part.corners[part.count++] = turned(rim, from + angle);
    add_part(maker, &part);
}

static void add_box(ring_maker *maker) {
    double x = maker->obstacle.shape->width / 2.0, z = maker->obstacle.shape->length / 2.0;
    add_part(maker, &(convex_part){{{-x, -z}, {x, -z}, {x, z}, {-x, z}}, 4});
}

static void add_polygon(ring_maker *maker) {
    const nav_xz *points = maker->obstacle.shape->points;
    uint32_t count = maker->obstacle.shape->point_count;
    int64_t area = 0;
    for (uint32_t i = 2; i < count; i++)
        area += nav_turn(points[0], points[i - 1], points[i]);
    face_set set = {0};
    for (uint32_t i = 0; i < count; i++)
        array_push(&set.edges,
                   (face_edge){points[(i + (area < 0)) % count], points[(i + (area > 0)) % count],
                               (i + (area > 0 ? 1 : count - 1)) % count,
                               (i + (area > 0 ? count - 1 : 1)) % count, NAV_NONE,
                               .is_wall = true});
    faces_divide(&set);
    for (uint32_t i = 0; i < set.faces.count; i++) {
        convex_part part = {.count = 0};
        uint32_t at = set.faces.items[i];
        do
            part.corners[part.count++] = nav_point_of(set.edges.items[at].from);
        while ((at = set.edges.items[at].next) != set.faces.items[i]);
        add_part(maker, &part);
    }
    faces_free(&set);
}

void rings_add_obstacle(ring_array *rings, nav_obstacle obstacle) {
    const nav_shape *shape = obstacle.shape;
    nav_point direction = nav_point_of(shape->direction);
    double length = sqrt(nav_point_dot(direction, direction));
    double half_angle = shape->half_angle_degrees * M_PI / 180;
    ring_maker maker = {obstacle, {0, 1}, rings, rings->count, {0}};
    if (length > 0)
        maker.forward = (nav_point){direction.x / length, direction.z / length};
    if (shape->point_count) {
        add_polygon(&maker);
    } else if (shape->width) {
        add_box(&maker);
    } else if (shape->half_angle_degrees % 180 == 0) {
        add_circle(&maker);
    } else if (shape->half_angle_degrees <= 90) {
        add_sector(&maker, -half_angle, 2 * half_angle);
    } else {
        add_sector(&maker, -half_angle, half_angle);
        add_sector(&maker, 0, half_angle);
    }
    array_free(&maker.points);
}

const cut_ring *rings_hull(const ring_array *rings) {
    if (rings->count == 1)
        return shared_retain(rings->items[0]);
    key_array points = {0};
    for (uint32_t i = 0; i < rings->count; i++)
        for (uint32_t k = 0; k < rings->items[i]->outline.edge_count; k++)
            array_push(&points, point_key(rings->items[i]->edges[k].from));
    const cut_ring *hull = ring_around(&points, 0, 0);
    array_free(&points);
    return hull;
}

void rings_clear(ring_array *rings) {
    while (rings->count)
        shared_release(rings->items[--rings->count]);
}

void rings_free(ring_array *rings) {
    rings_clear(rings);
    array_free(rings);
}

void nav_shape_outlines(const nav_shape *shape, uint32_t margin, nav_outline_visitor *visit,
                        void *context) {
    ring_array rings = {0};
    rings_add_obstacle(&rings, (nav_obstacle){.shape = shape, .margin = margin});
    for (uint32_t i = 0; i < rings.count; i++)
        visit(context, &rings.items[i]->outline);
    rings_free(&rings);
}
