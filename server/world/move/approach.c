// Coming near to a point that may be off the ground or out of reach: a tower, or a swimmer.
#include "nav/locate.h"
#include "nav/trace.h"
#include "world/move/private.h"
#include "world/space/sides.h"

// A stretch that is in range but starts on another floor is tried at so many points.
#define FLOOR_TRIES 8
#define ROUNDING_MM 1

static bool is_level_with(const nearest_approach *near, int32_t height, uint32_t tolerance) {
    return (uint32_t)SMALLER(abs(height - near->floor), abs(height - near->aim.y)) <= tolerance;
}

// On a slope, the ground that leads straight towards the point decides.
static bool is_on_floor(room *self, const agent *mover, const nearest_approach *near,
                        nav_spot spot) {
    uint32_t tolerance = profile_of(self, mover)->sample_height;
    if (is_level_with(near, spot.position.y, tolerance))
        return true;
    charge(self, WORK_TO_TRACE);
    nav_hit hit = nav_trace(view_of(self, mover), spot, nav_xz_of(near->aim));
    return is_level_with(near, hit.spot.position.y, tolerance);
}

static bool ends_at(room *self, const agent *mover, nearest_approach *near, nav_spot spot,
                    double enough) {
    near->spot = spot;
    near->gap = vec3_distance_xz(spot.position, near->aim);
    near->is_near_enough = near->gap <= enough && is_on_floor(self, mover, near, spot);
    return near->is_near_enough;
}

nearest_approach approach_point(room *self, const agent *mover, nav_spot from, vec3 aim,
                                uint32_t range, uint32_t stopping_distance) {
    const agent_profile *profile = profile_of(self, mover);
    const nav_view *view = view_of(self, mover);
    const vec3 limit = {COORDINATE_LIMIT_MM, COORDINATE_LIMIT_MM, COORDINATE_LIMIT_MM};
    aim =
        (vec3){LARGER(-limit.x, SMALLER(aim.x, limit.x)), LARGER(-limit.y, SMALLER(aim.y, limit.y)),
               LARGER(-limit.z, SMALLER(aim.z, limit.z))};
    nav_spot ground = from;
    bool is_grounded =
        nav_sample(view, aim, profile->sample_radius, profile->sample_height, &ground);
    if (!is_grounded) {
        charge(self, WORK_TO_FIND_NEAREST);
        nav_nearest(view, aim, NAV_NONE, &ground);
    }
    nearest_approach near = {.aim = aim, .floor = ground.position.y};
    if (range) {
        charge(self, WORK_TO_TRACE);
        if (ends_at(self, mover, &near, from, range) ||
            ends_at(self, mover, &near, nav_trace(view, from, nav_xz_of(aim)).spot, range))
            return near;
    }
    ground = reachable_side(view, from, ground);
    if (!nav_reaches(view, from.polygon, ground.polygon)) {
        charge(self, WORK_TO_FIND_NEAREST);
        ground = from;
        nav_nearest(view, aim, from.polygon, &ground);
    } else if (is_grounded) {
        return (nearest_approach){aim, near.floor, ground, 0, true};
    }
    ends_at(self, mover, &near, ground, LARGER(range, stopping_distance));
    return near;
}

// The fractions of a segment between which it is within a distance of a point, in XZ.
static bool passes_within(vec3 from, vec3 to, vec3 point, double distance, double fractions[2]) {
    double x = (double)to.x - from.x, z = (double)to.z - from.z, squared = x * x + z * z;
    double away_x = (double)from.x - point.x, away_z = (double)from.z - point.z;
    double closing = -(x * away_x + z * away_z);
    double root =
        closing * closing - squared * (away_x * away_x + away_z * away_z - distance * distance);
    if (squared == 0 || root < 0)
        return false;
    fractions[0] = fmax(0, (closing - sqrt(root)) / squared);
    fractions[1] = fmin(1, (closing + sqrt(root)) / squared);
    return fractions[0] <= fractions[1];
}

// It never stops on a link, but where that lands.
static void end_in_range(room *self, const agent *mover, const nearest_approach *near,
                         uint32_t range, nav_path *path) {
    const nav_view *view = view_of(self, mover);
    polyline route = {path->items, path->count};
    charge(self, path->count);
    for (uint32_t i = 0; i + 1 < route.count; i++) {
        const nav_corner *ends = &route.corners[i];
        double within[2];
        if (!passes_within(ends[0].spot.position, ends[1].spot.position, near->aim,
                           range - ROUNDING_MM, within))
            continue;
        uint32_t tries = ends->link == NAV_NONE ? FLOOR_TRIES : within[0] == 0;
        for (uint32_t k = 0; k < tries; k++) {
            path_point at = polyline_point(
                route, i, within[0] + (within[1] - within[0]) * k / FLOOR_TRIES, false);
            if (is_on_floor(self, mover, near, polyline_spot(route, view, at))) {
                path_end_at(view, path, at);
                return;
            }
        }
    }
}

void approach_end_route(room *self, const agent *mover, const pending_move *started,
                        nav_path *path) {
    const move_intent *intent = &started->request.intent;
    if (intent->range)
        end_in_range(self, mover, &started->approach, intent->range, path);
    else
        path_stop_short(view_of(self, mover), path,
                        saturate(intent->stopping_distance - started->approach.gap));
}
