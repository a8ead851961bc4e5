#include "world/space/floors.h"

#include "nav/locate.h"
#include "nav/trace.h"
#include "world/core/work.h"
#include "world/space/frames.h"

#define ROUNDING_MM 10
// A shorter walk says nothing of the slope.
#define SHORTEST_SLOPE_MM 100

typedef struct approach {
    bool arrives;
    vec3 start, end;
} approach;

bool floor_of_point(const nav_view *view, vec3 point, uint32_t radius, nav_spot *out) {
    if (!nav_sample(view, point, radius, OVER_FLOOR_MM, out))
        return false;
    nav_spot below;
    vec3 lower = {point.x, point.y - OVER_FLOOR_MM / 2, point.z};
    if (out->position.y > point.y + SAME_FLOOR_MM && vec3_in_range(lower) &&
        nav_sample(view, lower, radius, OVER_FLOOR_MM / 2, &below))
        *out = below;
    return true;
}

// Straight towards the other point, from the ground at this one.
static approach walk_towards(room *self, const nav_view *view, vec3 from, bool is_centre, vec3 to) {
    nav_spot spot;
    charge(self, WORK_TO_TRACE);
    if (!(is_centre ? floor_of_point(view, from, BESIDE_FLOOR_MM, &spot)
                    : nav_sample(view, from, ROUNDING_MM, SAME_FLOOR_MM, &spot)))
        return (approach){false, from, from};
    nav_hit hit = nav_trace(view, spot, nav_xz_of(to));
    return (approach){!hit.blocked, spot.position, hit.spot.position};
}

static double slope_of(approach walk) {
    double length = vec3_distance_xz(walk.start, walk.end);
    return length < SHORTEST_SLOPE_MM ? 0 : abs(walk.end.y - walk.start.y) / length;
}

// Where something is in the way, the ground on its two sides must slope into each other: a pillar
// on a hill parts no floors, and a cliff does.
static bool are_on_one_floor(room *self, const nav_view *view, vec3 centre, vec3 ground) {
    approach out = walk_towards(self, view, centre, true, ground);
    if (out.arrives)
        return abs(out.end.y - ground.y) <= SAME_FLOOR_MM;
    approach back = walk_towards(self, view, ground, false, centre);
    double climb = back.arrives
                       ? 0
                       : fmax(slope_of(out), slope_of(back)) * vec3_distance_xz(out.end, back.end);
    return abs((back.arrives ? out.start : out.end).y - back.end.y) <= SAME_FLOOR_MM + climb;
}

bool shape_reaches_floor(room *self, vec3 centre, uint32_t height, const agent *mover,
                         vec3 position, uint64_t time) {
    if ((uint32_t)abs(position.y - centre.y) <= (height ? height : SAME_FLOOR_MM))
        return true;
    vec3 ground = to_ground(profile_of(self, mover), position);
    if (height || abs(ground.y - centre.y) <= SAME_FLOOR_MM)
        return !height;
    if (mover->frame != WORLD_FRAME) {
        transform to_world = frame_to_world(self, mover->frame, time);
        transform to_frame = transform_inverse(&to_world);
        centre = transform_point(&to_frame, centre);
        ground = transform_point(&to_frame, ground);
    }
    return vec3_in_range(centre) && vec3_in_range(ground) &&
           are_on_one_floor(self, view_of(self, mover), centre, ground);
}
