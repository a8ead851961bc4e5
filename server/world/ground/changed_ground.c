// Where cutting obstacles has changed the ground, so that routes elsewhere are left alone.
#include "world/crowd/orders.h"
#include "world/ground/private.h"

static void measure_change(room *self, const ground_change *change, changed_ground *out) {
    nav_box_array all = {0};
    nav_cut_changes(change->before->surface, change->after->surface, &all);
    *out = (changed_ground){.is_known = true, .count = SMALLER(all.count, CHANGED_BOX_LIMIT)};
    for (uint32_t i = 0; i < out->count; i++)
        out->boxes[i] = EMPTY_BOX;
    for (uint32_t i = 0; i < all.count; i++) {
        xz_box *box = &out->boxes[(uint64_t)i * out->count / all.count];
        box_include(box, (vec3){all.items[i].min.x, 0, all.items[i].min.z});
        box_include(box, (vec3){all.items[i].max.x, 0, all.items[i].max.z});
    }
    charge(self, all.count / 4);
    array_free(&all);
}

static bool passes_through(polyline route, const changed_ground *changed) {
    for (uint32_t i = 0; i < route.count; i++)
        for (uint32_t k = 0; k < changed->count; k++)
            if (box_may_meet(changed->boxes[k], route.corners[i].spot.position,
                             route.corners[SMALLER(i + 1, route.count - 1)].spot.position))
                return true;
    return false;
}

bool recut_touches(room *self, agent *mover, const ground_change *change,
                   changed_ground *by_profile) {
    changed_ground *changed = &by_profile[mover->profile];
    if (!changed->is_known)
        measure_change(self, change, changed);
    if (!changed->count)
        return false;
    charge(self, path_of(mover).count * changed->count / SCANNED_PER_UNIT);
    orders_note_ground(self, mover);
    // An agent that has no ground at all may find some wherever an obstacle has gone.
    return passes_through(path_of(mover), changed) ||
           polyline_end(path_of(mover)).polygon == NAV_NONE;
}
