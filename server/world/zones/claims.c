// A believed claim moves an agent at once. It is taken to have gone by the shortest walk, so that a
// zone in a doorway is not passed by.
#include "world/zones/private.h"

#include "nav/trace.h"

// A believed claim is far nearer, and was found with no more work.
#define DETOUR_LIMIT_MM 30000
#define WALK_BUDGET 20000

static void add_corner(const room *self, const agent *mover, vec3 point, claimed_walk *walk) {
    point = point_in_frame(self, point, mover->frame, WORLD_FRAME);
    walk->corners[walk->count++] = (point3){point.x, point.y, point.z};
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
    bool bends = nav_is_open(view, from.polygon) && nav_is_open(view, to.polygon) &&
                 !nav_sees(view, from, to) &&
                 charged_route(self, view, &request, path) == NAV_COMPLETE && path->count > 2;
    uint32_t inner = bends ? path->count - 2 : 0, kept = SMALLER(inner, WALK_CORNER_LIMIT - 2);
    claimed_walk walk = {0};
    add_corner(self, mover, from.position, &walk);
    for (uint32_t i = 0; i < kept; i++)
        add_corner(self, mover, path->items[1 + i * inner / kept].spot.position, &walk);
    add_corner(self, mover, to.position, &walk);
    return walk;
}

void zones_note_claim(room *self, agent *mover, const believed_claim *claim) {
    agent_zones *own = mover->zones;
    if (!own)
        return;
    claimed_walk told = find_walk(self, mover, claim->parted, claim->published),
                 taken = find_walk(self, mover, claim->parted, claim->claimed),
                 between = find_walk(self, mover, claim->published, claim->claimed);
    for (uint32_t i = 1; i + 1 < between.count; i++)
        array_push(&own->bends, between.corners[i]);
    toll_note_claim(self, own, &told, &taken);
}
