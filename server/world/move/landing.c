// Where an agent comes down when it is stopped in the air or on a link.
#include "nav/locate.h"
#include "world/move/private.h"

// Ground this little above an agent counts as under it.
#define GROUND_ABOVE_MM 200
#define FLOOR_TRIES 8

// The highest floor under the point.
static bool ground_below(const nav_view *view, vec3 point, nav_spot *out) {
    int32_t top = point.y + GROUND_ABOVE_MM, bottom = view->surface->min.y - 1;
    bool found = false;
    // Each sample gives the floor nearest the middle of what is left, so any above it come next.
    for (int i = 0; i < FLOOR_TRIES && bottom < top; i++) {
        nav_spot floor;
        vec3 middle = {point.x, bottom + (top - bottom) / 2, point.z};
        if (!nav_sample(view, middle, 0, (uint32_t)(top - middle.y), &floor))
            break;
        *out = floor;
        found = true;
        bottom = floor.position.y + GROUND_ABOVE_MM;
    }
    return found;
}

bool find_landing(const room *self, const agent *mover, nav_spot *out) {
    polyline route = path_of(mover);
    const nav_view *view = view_of(self, mover);
    path_point at = path_point_of(self, mover);
    *out = polyline_spot(route, view, at);
    if (!at.airborne)
        return true;
    // Not on ground that it could not walk to, such as the floor of a pit under a link.
    nav_spot below, start = *out, end = route.corners[at.segment + 1].spot;
    // A leap's straight line may pass through a hill.
    bool has_ground =
        ground_below(view, at.point, &below) ||
        (motion_of(mover)->flies && nav_sample(view, at.point, 0, COORDINATE_LIMIT_MM, &below));
    if (has_ground && (mover->moves->goal.lands_anywhere ||
                       (nav_is_open(view, start.polygon) && nav_is_open(view, end.polygon) &&
                        nav_reaches(view, start.polygon, below.polygon) &&
                        nav_reaches(view, below.polygon, end.polygon)))) {
        *out = below;
        return true;
    }
    // A flight may be of any length, so it is finished only if it came from another frame.
    if (published_move(mover)->strategy != STRATEGY_FLY || mover->moves->goal.changed_frame ||
        !(nav_last_ground(view, start.position, at.point, NAV_NONE, &below) ||
          nav_nearest(view, at.point, NAV_NONE, &below)))
        return false;
    *out = below;
    return true;
}
