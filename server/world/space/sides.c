#include "world/space/sides.h"

#include "nav/locate.h"
#include "nav/trace.h"

#define SIDE_COUNT 9
#define SIDE_STEP_MM 20

// The point as a spot of whatever ground lies just to one side of it, if that ground touches it.
static bool side_of(const nav_view *view, vec3 point, int32_t side, nav_spot *out) {
    vec3 beside = {point.x + (side % 3 - 1) * SIDE_STEP_MM, point.y,
                   point.z + (side / 3 - 1) * SIDE_STEP_MM};
    return nav_sample(view, beside, SIDE_STEP_MM, 2 * SIDE_STEP_MM, out) &&
           nav_walks_to(view, *out, nav_xz_of(point), out);
}

nav_spot reachable_side(const nav_view *view, nav_spot from, nav_spot target) {
    if (nav_reaches(view, from.polygon, target.polygon))
        return target;
    nav_spot other;
    for (int32_t side = 0; side < SIDE_COUNT; side++)
        if (side_of(view, target.position, side, &other) &&
            nav_reaches(view, from.polygon, other.polygon))
            return other;
    return target;
}

bool is_shared_corner(const nav_view *view, nav_spot spot) {
    const nav_polygon *polygon = nav_polygon_at(view->surface, spot.polygon);
    bool is_corner = false;
    for (uint32_t i = 0; i < polygon->edge_count; i++)
        is_corner |= nav_xz_equal(polygon->edges[i].from, nav_xz_of(spot.position));
    nav_spot other;
    for (int32_t side = 0; is_corner && side < SIDE_COUNT; side++)
        if (side_of(view, spot.position, side, &other) && !nav_same_place(view, spot, other))
            return true;
    return false;
}

nav_spot step_off_corner(const nav_view *view, nav_spot spot) {
    nav_spot centre = nav_centre(view->surface, spot.polygon);
    return nav_along(view, spot, centre,
                     SIDE_STEP_MM / fmax(1, vec3_distance_xz(spot.position, centre.position)));
}
