#include "nav/sight_line.h"

#include "nav/locate.h"
#include "nav/trace.h"
#include "nav/walk.h"

// Ground that differs by no more in height is one floor, as the meshes of two agent types are; and
// 1 m more for each LEVEL_RUN m across a ditch.
#define LEVEL_MM 1000
#define LEVEL_RUN 4
// How far above or below a shape's centre its floor may be.
#define FLOOR_REACH_MM 2000
// A gap may fall so far short of the ground.
#define SEAM_MM 10
#define ANY_HEIGHT (2u * COORDINATE_LIMIT_MM)

static bool is_level(const nav_view *view, uint32_t polygon, nav_spot spot) {
    const nav_polygon *ground = nav_polygon_at(view->surface, polygon);
    return polygon == spot.polygon ||
           abs(nav_height(ground, nav_xz_of(spot.position)) - spot.position.y) <= LEVEL_MM;
}

static vec3 point_at(vec3 from, vec3 to, double fraction) {
    return point3_to_mm(point3_between(vec3_to_metres(from), vec3_to_metres(to), fraction));
}

bool nav_ground_lets_see(const nav_view *view, nav_spot from, nav_spot to, const nav_span *gaps,
                         uint32_t gap_count) {
    double seam = SEAM_MM / fmax(1, vec3_distance_xz(from.position, to.position)), done = 0;
    const nav_span *gap = gaps;
    for (nav_spot at = from;;) {
        nav_walk walk = nav_walk_to(view, at, nav_xz_of(to.position), to.polygon);
        if (!walk.blocked)
            return is_level(view, walk.polygon, to);
        double wall = done + walk.fraction * (1 - done);
        for (done = wall; gap_count && gap->from <= done + seam; gap++, gap_count--)
            done = fmax(done, gap->to);
        if (done <= wall)
            return false;
        if (done >= 1 - seam)
            return true;
        if (!nav_sample(view, point_at(from.position, to.position, done), SEAM_MM, ANY_HEIGHT, &at))
            return false;
    }
}

bool nav_shape_is_on_floor(const nav_view *view, const nav_shape *shape, vec3 point) {
    uint32_t rise = (uint32_t)abs(point.y - shape->centre.y);
    if (rise <= (shape->height ? shape->height : LEVEL_MM))
        return true;
    // Over a hill or a dip, the line is well off the ground.
    nav_spot under, floor, reached;
    if (nav_sample(view, point, SEAM_MM, ANY_HEIGHT, &under))
        point = under.position;
    if (shape->height)
        return (uint32_t)abs(point.y - shape->centre.y) <= shape->height;
    vec3 level = shape->centre;
    if (nav_sample(view, shape->centre, 0, FLOOR_REACH_MM, &floor)) {
        if (nav_walks_to(view, floor, nav_xz_of(point), &reached))
            return abs(reached.position.y - point.y) <= LEVEL_MM;
        level = floor.position;
    }
    return abs(point.y - level.y) <= LEVEL_MM + vec3_distance_xz(point, level) / LEVEL_RUN;
}
