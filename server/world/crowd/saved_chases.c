// What is saved of following.
#include "world/crowd/chase.h"
#include "world/crowd/saved.h"
#include "world/move/saved.h"

_Static_assert(NEWS_BLOCKED == 2, "snapshots have these numbers");

// Links its followers back to each other, and gives how many they are.
static uint32_t count_followers(loading *from, const agent *prey) {
    following *own = prey->following;
    agent *previous = NULL;
    for (agent *each = own->first_follower; each; each = each->following->next) {
        if (!each->following || each->following->prey != prey || each == prey ||
            each->following->previous || (previous && each == own->first_follower)) {
            load_requires(from, false, "its followers are tangled");
            break;
        }
        each->following->previous = previous;
        previous = each;
        own->follower_count++;
    }
    return own->follower_count;
}

void followers_restored(loading *from) {
    const room *self = from->room;
    uint32_t followers = 0, listed = 0;
    for (uint32_t i = 0; i < self->agents.count && !from->has_failed; i++) {
        const agent *mover = from->agent = self->agents.items[i];
        const following *own = mover->following;
        if (!own)
            continue;
        followers += own->prey != NULL;
        listed += count_followers(from, mover);
        load_requires(from, own->prey ? !own->has_lost_prey : !own->next && !own->has_place,
                      "it is in no pack");
        load_requires(from,
                      !(own->prey || own->has_lost_prey) ||
                          (!mover->patrol && own->step.sender.kind == SENDER_ROOM &&
                           is_routed(own->step.intent.strategy) && !own->step.itinerary),
                      "its chase is no order");
    }
    from->agent = NULL;
    load_requires(from, followers == listed, "a follower is in no pack");
}

static const void *get_step(saving *to, const void *owner, uint32_t *cursor, void *record) {
    const following *own = owner;
    (void)to, (void)cursor, (void)record;
    return own->prey || own->has_lost_prey ? &own->step : NULL;
}

static void *place_of_step(loading *from, void *owner) {
    (void)from;
    return &((following *)owner)->step;
}

static const saved_adapter step = {get_step, NULL, place_of_step};

// clang-format off
#define SAVED_STRUCT pack
SAVED_TYPE(saved_pack, "SavedPack", NULL,
    SAVE(1, formed, AS_PAST),
    SAVE(2, reacts_at, AS_TIME),
    SAVE(3, centre, AS_POINT),
    SAVE(4, heading, AS(saved_flat_point)),
    SAVE(5, edge, AS_LENGTH),
    SAVE(6, retries, AS_U32),
    SAVE(7, is_stale, AS_FLAG));
#undef SAVED_STRUCT

#define SAVED_STRUCT following
SAVED_TYPE(saved_following, "SavedFollowing", NULL,
    SAVE(1, prey, AS_AGENT),
    SAVE(2, next, AS_AGENT),
    SAVE(3, plan, AS(saved_chase_plan)),
    SAVE(4, quiet_until, AS_TIME),
    SAVE(5, is_on_course, AS_FLAG),
    SAVE(6, must_plan, AS_FLAG),
    SAVE(7, is_prompted, AS_FLAG),
    SAVE(8, has_lost_prey, AS_FLAG),
    SAVE(9, has_place, AS_FLAG),
    SAVE(10, is_in_first_ring, AS_FLAG),
    SAVE(11, place, AS(saved_flat_point)),
    SAVE(12, told, AS_UP_TO(NEWS_BLOCKED)),
    SAVE(13, told_at, AS_POINT),
    SAVE_BY(14, step, move_request, 0, AS(saved_request)),
    SAVE(15, first_follower, AS_AGENT),
    SAVE(16, pack, AS(saved_pack)),
    ADAPTED(step), DERIVED(previous), DERIVED(follower_count), UNSAVED(keeps_place));
// clang-format on
