// Finding an agent's footing again when the ground changes under it.
#pragma once

#include "world/core/work.h"

typedef struct ground_change {
    const nav_view *before, *after;
    uint64_t before_id;
    // Polygons below this number, and links if `same_links`, are the same in both views.
    uint32_t same_polygons;
    bool same_links;
    bool is_new_map;     // Even the same map counts as another, since a replay loads it anew.
    uint32_t moved_part; // NAV_NONE unless a part has moved, taking those on it along.
    transform old_placement, new_placement;
    bool changes_frame; // The agent's part has set out or stopped, so its move is told again.
    bool is_smooth;     // Its owner saw it coming, so being carried raises no epoch.
} ground_change;

static inline bool ground_has_new_surface(const ground_change *change) {
    return change->is_new_map || change->before->surface != change->after->surface;
}

// Whether the two views are of one surface, with other obstacles in it.
static inline bool ground_is_recut(const ground_change *change) {
    const nav_surface *before = change->before->surface, *after = change->after->surface;
    return !change->is_new_map && before != after && before->uncut == after->uncut;
}

bool ground_is_on_moved_part(const ground_change *change, nav_spot spot);
// Where a point on the moved part is now, and what takes it there.
vec3 ground_carry(const ground_change *change, vec3 point);
transform ground_carrying(const ground_change *change);
// The same spot in the new view, carried if asked. Its polygon is NAV_NONE if it is gone.
nav_spot ground_find_again(const ground_change *change, nav_spot spot, bool carried);
// Where the change has left two pieces of ground touching at the spot, a client could take it to be
// on either. This moves it a little way into its own.
nav_spot ground_clear_of_split(const ground_change *change, nav_spot before, nav_spot after);
// For a spot of the old ground that an obstacle covers now, whichever of the two has moved: the end
// of the shortest walk out from under it. False, changing nothing, if it is lost in another way.
bool ground_step_out(room *self, const ground_change *change, nav_spot from, nav_spot *out);
// The nearest ground that could have been walked to from the spot, or else the nearest of all.
// With no ground at all, the point itself with a polygon of NAV_NONE.
nav_spot ground_nearest_refuge(room *self, const ground_change *change, nav_spot from, vec3 point);
// Where a door or a profile has barred the ground, and a wall is between the spot and its refuge:
// the end of the shortest walk out, if there is one. Otherwise that refuge.
nav_spot ground_keep_to_near_side(room *self, const ground_change *change, nav_spot from,
                                  nav_spot refuge);
