// What is saved of a body and its steering.
#include "world/core/alarms.h"
#include "world/crowd/private.h"
#include "world/crowd/saved.h"
#include "world/space/saved.h"

static const void *get_corner(saving *to, const void *owner, uint32_t *cursor, void *record) {
    const body *own = owner;
    return path_get_corner(to, &own->route, own->route_view != view_id_of(to->room, to->agent),
                           cursor, record);
}

static void put_corner(loading *from, void *owner, void *record) {
    path_put_corner(from, &((body *)owner)->route, record);
}

static const saved_adapter corners = {get_corner, put_corner, NULL};

static void body_restored(loading *from, void *value) {
    body *own = value;
    for (uint32_t i = 0; i < own->route.count; i++)
        if (own->route.items[i].spot.polygon == NAV_NONE || from->is_reshaped[from->agent->profile])
            own->route_view = 0;
    if (own->route.count == 1)
        own->route.count = 0;
    load_requires(from, own->yield.way.count || !own->yield.until, "it yields to no way");
}

void crowd_restored(loading *from, agent *mover) {
    room *self = from->room;
    bool had_body = has_body(mover);
    body_fit(self, mover);
    index_restored(self, mover);
    // The config has given it a radius, or taken that away.
    if (!mover->body || had_body != has_body(mover))
        alarm_set(self, mover, ALARM_STEERING, mover->body ? self->now : ROOM_NEVER);
    if (!mover->charge_slot)
        alarm_set(self, mover, ALARM_CONTACT, ROOM_NEVER);
}

// clang-format off
#define SAVED_STRUCT yielding
SAVED_TYPE(saved_yielding, "SavedYielding", NULL,
    SAVE(1, began, AS_PAST),
    SAVE(2, until, AS_TIME),
    SAVE(3, asker, AS_U32),
    SAVE(4, claimed_at, AS_PAST),
    SAVE(5, is_passed_on, AS_FLAG),
    SAVE_COUNTED(6, way.count, way.points, AS(saved_flat_point)),
    SAVE(7, way.radius, AS_UP_TO(BODY_RADIUS_LIMIT)));
#undef SAVED_STRUCT

#define SAVED_STRUCT bottleneck
SAVED_TYPE(saved_bottleneck, "SavedBottleneck", NULL,
    SAVE(1, probed_to, AS_EXTENT),
    SAVE(2, is_inside, AS_FLAG),
    SAVE(3, is_found, AS_FLAG),
    SAVE(4, left, AS_LENGTH),
    SAVE(5, mouth, AS(saved_flat_point)));
#undef SAVED_STRUCT

#define SAVED_STRUCT body
SAVED_TYPE(saved_body, "SavedBody", body_restored,
    SAVE_BY(1, corners, saved_corner, SAVED_PATH_LIMIT, AS(saved_corner_type)),
    SAVE(2, cut_segment, AS_INDEX),
    SAVE(3, route_view, AS_VIEW),
    SAVE(4, goal_number, AS_COUNTER),
    SAVE(5, seen_version, AS_COUNTER),
    SAVE_MAYBE_POINT(6, goal),
    SAVE(7, bottleneck, AS(saved_bottleneck)),
    SAVE(8, bearing, AS(saved_flat_point)),
    SAVE(9, least_left, AS_EXTENT),
    SAVE(10, progressed_at, AS_TIME),
    SAVE(11, queue_moved_at, AS_TIME),
    SAVE(12, thought_at, AS_PAST),
    SAVE(13, planned_at, AS_PAST),
    SAVE(14, cut_at, AS_TIME),
    SAVE(15, blocker, AS_U32),
    SAVE(16, looked_down_corridor_at, AS_PAST),
    SAVE(17, keeps_right_until, AS_TIME),
    SAVE(18, must_change_lane, AS_FLAG),
    SAVE(19, claimed_at, AS_PAST),
    SAVE(20, claim_ends, AS_TIME),
    SAVE(21, yield, AS(saved_yielding)),
    SAVE_MAYBE_POINT(22, home),
    SAVE(23, failed_tries, AS_U32),
    SAVE(24, sidesteps, AS_U32),
    SAVE(25, intangible_until, AS_TIME),
    SAVE(26, is_untangling, AS_FLAG),
    ADAPTED(route),
    UNSAVED(is_thinking)); // Never between inputs.
// clang-format on
