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

static bool ground_under_agent(const agent *mover, const nav_view *view, vec3 point,
                               nav_spot *out) {
    // A leap's straight line may pass through a hill.
    return ground_below(view, point, out) ||
           (motion_of(mover)->flies && nav_sample(view, point, 0, COORDINATE_LIMIT_MM, out));
}

static bool is_over_obstacle(const agent *mover, const nav_view *bare, vec3 point, nav_spot below) {
    nav_spot floor;
    return ground_under_agent(mover, bare, point, &floor) &&
           floor.position.y > below.position.y + GROUND_ABOVE_MM;
}

// A leap passes over obstacles, so its way is judged on `bare`. If the ground that it took off from
// is gone, its landing stands in for that.
static bool lies_on_the_way(const agent *mover, const nav_view *view, const nav_view *bare,
                            const nav_corner *ends, nav_spot below) {
    uint32_t end = ends[1].spot.polygon;
    if (!nav_is_open(view, end))
        return false;
    uint32_t way[] = {nav_is_open(view, ends[0].spot.polygon) ? ends[0].spot.polygon : end,
                      below.polygon, end};
    if (motion_of(mover)->flies) {
        for (size_t i = 0; i < COUNT_OF(way); i++)
            way[i] = nav_whole_of(view->surface, way[i]);
        view = bare;
    }
    return nav_reaches(view, way[0], way[1]) && nav_reaches(view, way[1], way[2]);
}

bool find_landing(const room *self, const agent *mover, nav_spot *out) {
    polyline route = path_of(mover);
    const nav_view *view = view_of(self, mover);
    path_point at = path_point_of(self, mover);
    *out = polyline_spot(route, view, at);
    if (!at.airborne)
        return true;
    const nav_view *bare = map_bare_view_in(self->map, mover->profile, mover->frame);
    nav_spot below, start = *out;
    bool has_ground = ground_under_agent(mover, view, at.point, &below) &&
                      (bare == view || !is_over_obstacle(mover, bare, at.point, below));
    // Not on ground that it could not walk to, such as the floor of a pit under a link.
    if (has_ground && (mover->moves->goal.lands_anywhere ||
                       lies_on_the_way(mover, view, bare, &route.corners[at.segment], below))) {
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
