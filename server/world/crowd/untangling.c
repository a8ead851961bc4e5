// Bodies that were spawned or thrown on top of each other each walk to the nearest free place.
#include "nav/trace.h"
#include "world/crowd/private.h"

// Places are tried in hexagons round the body, this many diameters apart.
#define SPACING 0.52
#define PLACES_TRIED 400
#define RING_LIMIT 200
// In the first rings, a place is taken only if the way there is clear too.
#define CAREFUL_RINGS 3
#define RETRY_MS 1000
#define TRY_LIMIT 5

// Of those who stand there, or are going there to stand.
static bool is_free(const planner *plan, nav_spot spot) {
    room *self = plan->room;
    entry_array *found = &self->crowd->found;
    index_find(self, box_around((point3){spot.position.x, 0, spot.position.z}, plan->mover->radius),
               found);
    for (uint32_t i = 0; i < found->count; i++) {
        const agent *other = found->items[i]->mover;
        vec3 end = polyline_end(path_of(other)).position;
        double gap = (double)plan->mover->radius + other->radius;
        if (other != plan->mover && other->frame == plan->mover->frame &&
            (other->body->is_untangling || is_solid_to(self, other, plan->mover)) &&
            vec3_distance_xz(end, spot.position) < gap && abs(end.y - spot.position.y) < gap + 1000)
            return false;
    }
    return true;
}

// Those that have left the same heap have taken the nearest places.
static uint32_t first_open_ring(const planner *plan) {
    room *self = plan->room;
    entry_array *found = &self->crowd->found;
    uint32_t leaving = 0;
    index_find(self,
               box_around((point3){plan->position.x, 0, plan->position.z}, plan->mover->radius),
               found);
    for (uint32_t i = 0; i < found->count; i++)
        leaving +=
            found->items[i]->mover->body->is_untangling && is_moving(self, found->items[i]->mover);
    return (uint32_t)LARGER(1, sqrt(leaving / 3.0) / SPACING - 2);
}

static nav_point place_in_ring(const planner *plan, uint32_t ring, uint32_t index) {
    static const nav_point sides[] = {{1, 0},  {0.5, 0.866025},   {-0.5, 0.866025},
                                      {-1, 0}, {-0.5, -0.866025}, {0.5, -0.866025}};
    double spacing = SPACING * 2 * plan->mover->radius;
    uint32_t side = index / ring;
    return nav_point_plus(nav_point_plus(plan->position, sides[side], ring * spacing),
                          sides[(side + 2) % 6], index % ring * spacing);
}

static bool try_place(const planner *plan, nav_point point, bool is_careful) {
    body *own = plan->body;
    nav_spot spot;
    course step;
    charge(plan->room, WORK_TO_TRACE);
    if (!nav_walks_to(plan->view, plan->here, nav_point_round_in_range(point), &spot) ||
        !is_free(plan, spot) ||
        (!course_by(plan, spot, &step) && !nav_sees(plan->view, spot, plan->here)))
        return false;
    double takes = floor(vec3_distance(plan->here.position, spot.position) * 1000 / plan->speed);
    if (is_careful &&
        forecast_contact(plan, course_forecast(plan, &step), 0).time <= plan->now + takes)
        return false;
    if (!is_idle(plan->mover))
        step.stop_at = plan->now + takes;
    own->is_untangling = true;
    own->intangible_until = plan->room->now + (uint64_t)takes + 1;
    own->home.is_set = false;
    own->failed_tries = 0;
    course_commit(plan, &step);
    return true;
}

double untangle(planner *plan) {
    body *own = plan->body;
    uint32_t first = first_open_ring(plan), tried = 0;
    for (int pass = first > 1; pass < 2; pass++) {
        for (uint32_t ring = first;
             ring <= (pass ? RING_LIMIT : CAREFUL_RINGS) && tried < PLACES_TRIED; ring++) {
            // Each starts somewhere else, so that a heap does not leave in one direction.
            for (uint32_t i = 0; i < 6 * ring; i++, tried++)
                if (try_place(
                        plan,
                        place_in_ring(plan, ring, (i + plan->mover->id % 997 * 7) % (6 * ring)),
                        !pass))
                    return (double)own->intangible_until;
        }
    }
    return ++own->failed_tries < TRY_LIMIT || !is_idle(plan->mover)
               ? retry_time(plan->room, RETRY_MS)
               : INFINITY;
}
