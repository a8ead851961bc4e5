#include "world/fairness/saved.h"

#include "world/fairness/private.h"

void fairness_note_restart(room *self, uint64_t resumed, uint32_t outage) {
    room_fairness *own = self->fairness;
    fairness_forget_maps(self, ROOM_NEVER);
    if (!outage)
        return;
    // The snapshot of a quiet room may be from just after a stall that is long past.
    bool follows_stall = resumed <= own->stall_ended + client_lag_limit(self) + outage;
    own->stall_length = SMALLER(outage, STALL_LENGTH_LIMIT_MS) +
                        (follows_stall ? SMALLER(recent_stall(self), STALL_LIMIT_MS) : 0);
    own->stall_ended = resumed;
}

void fairness_excuse_restart(const room *self, agent *mover, uint64_t told) {
    mover->fairness->excuse = (excuse){.since = self->now,
                                       .until = told + client_lag_limit(self),
                                       .reach = INFINITY,
                                       .leaps = true,
                                       .old_profile = NAV_NONE};
    mover->fairness->is_first_claim_excused = mover->owner != 0;
}

static void fairness_restored(loading *from, void *value) {
    agent_fairness *own = value;
    load_requires(from, own->pace.count > 0, "it has no pace");
    for (uint32_t i = 0; i < own->grants.count; i++) {
        own->grants.items[i].terms.agent_id = from->agent->id;
        load_requires(from, is_grantable(own->grants.items[i].terms.strategy),
                      "a grant is of no dash, jump or teleport");
    }
}

// clang-format off
#define SAVED_STRUCT move_terms
SAVED_TYPE(saved_terms, "SavedTerms", NULL,
    SAVE(1, asked_speed, AS_U32),
    SAVE(2, fixed_speed, AS_FLAG),
    SAVE(3, runs_to_end, AS_FLAG));
#undef SAVED_STRUCT

#define SAVED_STRUCT claim_balance
SAVED_TYPE(saved_balance, "SavedBalance", NULL,
    SAVE(1, unspent, AS_LENGTH),
    SAVE(2, catch_up, AS_LENGTH),
    SAVE(3, published, AS_POINT),
    SAVE(4, overrun, AS_LENGTH),
    SAVE(5, received, AS_PAST),
    SAVE(6, is_led, AS_FLAG));
#undef SAVED_STRUCT

#define SAVED_STRUCT pace_step
SAVED_TYPE(saved_pace_step, "SavedPace", NULL,
    SAVE(1, since, AS_PAST),
    SAVE(2, speed, AS_UP_TO(SPEED_LIMIT)),
    SAVE(3, rooted, AS_FLAG),
    SAVE(4, withheld, AS_UP_TO(MOVEMENT_WINDOW_LIMIT_MS)));
#undef SAVED_STRUCT

#define SAVED_STRUCT odometer
SAVED_TYPE(saved_odometer, "SavedOdometer", NULL,
    SAVE(1, time, AS_PAST),
    SAVE(2, progress, AS_LENGTH),
    SAVE(3, extent, AS_LENGTH),
    SAVE(4, reserve, AS_LENGTH),
    SAVE(5, wasted, AS_LENGTH),
    SAVE(6, ahead, AS_LENGTH),
    SAVE(7, behind, AS_LENGTH),
    SAVE(8, asked_speed, AS_U32),
    SAVE(9, graced, AS_LENGTH));
#undef SAVED_STRUCT

#define SAVED_STRUCT catch_up
SAVED_TYPE(saved_catch_up, "SavedCatchUp", NULL,
    SAVE(1, distance, AS_LENGTH),
    SAVE(2, since, AS_PAST),
    SAVE(3, until, AS_TIME),
    SAVE(4, anchor, AS_POINT),
    SAVE(5, reach, AS_LENGTH));
#undef SAVED_STRUCT

#define SAVED_STRUCT grant
SAVED_TYPE(saved_grant, "SavedGrant", NULL,
    SAVE(1, terms.grant_id, AS_U32),
    SAVE(2, terms.strategy, AS_U32),
    SAVE(3, terms.range, AS_U32),
    SAVE(4, terms.speed, AS_UP_TO(SPEED_LIMIT)),
    SAVE(5, terms.land_anywhere, AS_FLAG),
    SAVE(6, terms.stop_on_contact, AS_FLAG),
    SAVE(7, lapses, AS_DEADLINE),
    SAVE(8, revoked, AS_FLAG),
    DERIVED(terms.agent_id), UNSAVED(terms.lifetime));
#undef SAVED_STRUCT

#define SAVED_STRUCT agent_fairness
SAVED_TYPE(saved_agent_fairness, "SavedFairness", fairness_restored,
    SAVE_ARRAY(1, pace, PACE_STEP_LIMIT, AS(saved_pace_step)),
    SAVE(2, odometer, AS(saved_odometer)),
    SAVE(3, terms, AS(saved_terms)),
    SAVE(4, catch_up, AS(saved_catch_up)),
    SAVE(5, last_claim, AS_POINT),
    SAVE(6, last_claim_received, AS_PAST),
    SAVE(7, stalled, AS_PAST),
    SAVE(8, overrun, AS_LENGTH),
    SAVE(9, is_led, AS_FLAG),
    SAVE(10, led_since, AS_PAST),
    SAVE(11, stall_seen, AS_PAST),
    SAVE_ARRAY(12, grants, AGENT_GRANT_LIMIT, AS(saved_grant)),
    SAVE(13, grace_owed, AS_LENGTH),
    SAVE(14, grace_speed, AS_LENGTH),
    UNSAVED(excuse), UNSAVED(is_first_claim_excused)); // Those of a restart take their place.
#undef SAVED_STRUCT

#define SAVED_STRUCT room_fairness
SAVED_TYPE(saved_room_fairness, "SavedRoom", NULL,
    SAVE(40, stall_ended, AS_TIME),
    SAVE(41, stall_length, AS_UP_TO(STALL_LENGTH_LIMIT_MS + STALL_LIMIT_MS)),
    UNSAVED(past_maps), UNSAVED(excuse_count), UNSAVED(search_steps_left));
// clang-format on
