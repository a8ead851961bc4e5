#include "world/space/recheck.h"

#include <string.h>

#include "nav/locate.h"
#include "nav/trace.h"

#define SAME_HEIGHT_MM 10

bool link_survives(const nav_view *before, const nav_view *after, uint32_t link) {
    if (!nav_link_is_open(after, link) || link >= before->surface->links.count)
        return false;
    const vec3 *old = before->surface->links.items[link].ends,
               *now = after->surface->links.items[link].ends;
    return vec3_equal(old[0], now[0]) && vec3_equal(old[1], now[1]);
}

static bool part_has_moved(const map_generation *before, const map_generation *after,
                           uint32_t part) {
    map_placement old = map_part_placement(before, part), now = map_part_placement(after, part);
    return old.removed != now.removed || !map_same_pose(old, now);
}

static bool find_again(const nav_view *view, nav_spot *spot) {
    return (spot->polygon < view->surface->base_polygon_count &&
            nav_is_open(view, spot->polygon)) ||
           nav_sample(view, spot->position, 0, SAME_HEIGHT_MM, spot);
}

bool path_survives(const map_generation *before, const map_generation *after, uint32_t profile,
                   frame_id frame, nav_path *path) {
    if (map_plan_of(before) != map_plan_of(after))
        return false;
    const nav_view *old = map_view_in(before, profile, frame),
                   *now = map_view_in(after, profile, frame);
    for (uint32_t i = 0; i < path->count; i++) {
        nav_corner *corner = &path->items[i];
        if (part_has_moved(before, after,
                           nav_region_of(old->surface, corner->spot.polygon)->part) ||
            !find_again(now, &corner->spot))
            return false;
        if (i > 0 && !(corner[-1].link == NAV_NONE ? nav_sees(now, corner[-1].spot, corner->spot)
                                                   : link_survives(old, now, corner[-1].link)))
            return false;
    }
    return true;
}
