// A believed claim moves an agent at once. It is taken to have gone by the shortest walk, so that a
// zone in a doorway is not passed by.
#include "world/zones/private.h"

#include "nav/trace.h"

// A believed claim is far nearer, and was found with no more work.
#define DETOUR_LIMIT_MM 30000
#define WALK_BUDGET 20000

static void add_corner(const room *self, const agent *mover, vec3 point, claimed_walk *walk) {
    point = point_in_frame(self, point, mover->frame, WORLD_FRAME);
    point3 *at = &walk->corners[walk->count++];
    *at = (point3){point.x, point.y, point.z};
    if (at > walk->corners)
        walk->length += hypot(at->x - at[-1].x, at->z - at[-1].z);
}

static claimed_walk find_walk(room *self, const agent *mover, nav_spot from, nav_spot to) {
    const nav_view *view = view_of(self, mover);
    nav_path *path = &self->zones->detour;
    nav_request request = {.from = from,
                           .to = to,
                           .budget = WALK_BUDGET,
                           .ignore_costs = true,
                           .max_length = (uint32_t)vec3_distance_xz(from.position, to.position) +
                                         DETOUR_LIMIT_MM};
    charge(self, WORK_TO_TRACE);
    bool is_open = nav_is_open(view, from.polygon) && nav_is_open(view, to.polygon);
    bool has_route = is_open && !nav_sees(view, from, to) &&
                     charged_route(self, view, &request, path) == NAV_COMPLETE;
    uint32_t inner = has_route && path->count > 2 ? path->count - 2 : 0;
    uint32_t kept = SMALLER(inner, WALK_CORNER_LIMIT - 2);
    claimed_walk walk = {.is_routed = has_route};
    add_corner(self, mover, from.position, &walk);
    for (uint32_t i = 0; i < kept; i++)
        add_corner(self, mover, path->items[1 + i * inner / kept].spot.position, &walk);
    add_corner(self, mover, to.position, &walk);
    return walk;
}

// An owner who stopped short of a one-way link has not gone round to get back above it.
static void note_bends(room *self, agent *mover, const believed_claim *claim) {
    claimed_walk there = find_walk(self, mover, claim->published, claim->claimed);
    if (there.count == 2)
        return;
    claimed_walk back = find_walk(self, mover, claim->claimed, claim->published);
    bool goes_back = back.is_routed && back.length + ROUNDING_MM < there.length;
    for (uint32_t i = 1; i + 1 < (goes_back ? back : there).count; i++)
        array_push(&mover->zones->bends,
                   goes_back ? back.corners[back.count - 1 - i] : there.corners[i]);
}

void zones_note_claim(room *self, agent *mover, const believed_claim *claim) {
    agent_zones *own = mover->zones;
    if (!own)
        return;
    // Even with no speed zone: what the claim saves counts against the grace of one set later.
    claimed_walk told = find_walk(self, mover, claim->parted, claim->published),
                 taken = find_walk(self, mover, claim->parted, claim->claimed);
    note_bends(self, mover, claim);
    toll_note_claim(self, own, &told, &taken);
}
