// Whether an agent could be where its owner says: the odometer and the leash. Millimetres. The
// loop's thread.
#pragma once

#include "world/fairness/fairness.h"

// With nothing in reserve, rounding alone can fail a claim. So near, it means the server's
// position.
#define SAME_PLACE_MM 20

typedef struct claim_ruling {
    const char *broken_rule; // NULL: believed.
    bool on_ground;
    nav_spot spot;
    claim_balance balance;
} claim_ruling;

// These change nothing.
claim_ruling claim_judge(room *self, const agent *mover, vec3 claimed);
// Whether it fails now, but a stall of its connection explains that, and waiting may mend it.
bool claim_is_early(room *self, const agent *mover, vec3 claimed, uint64_t received);
// For a move that starts where the server has the agent.
claim_balance claim_balance_in_place(const room *self, const agent *mover);
// The same for one on the ground, whose spot this sets back by what rounding has gained so far.
claim_balance claim_start_in_place(const room *self, const agent *mover, nav_spot *spot);
// Whether what its owner may think is still so explains a claim that failed.
bool claim_is_excused(room *self, const agent *mover, vec3 claimed);
// For an agent on a link: whether its owner turned aside before it, or has yet to reach it.
bool claim_is_before_link(room *self, const agent *mover, vec3 claimed);
// Whether a spot believed on earlier ground is still on the leash.
bool claim_still_holds(room *self, const agent *mover, nav_spot claimed);
// How far along its move (in 3D) an honest owner may be ahead of the announced position.
double claim_lag_ahead(const room *self, const agent *mover);
// How far ahead it may have got through hearing late of a slow; 0 if there was none.
double claim_lead_from_slows(const room *self, const agent *mover);

// After an owner's target was refused: if it was good on ground that has just gone, the owner may
// have set out for it.
void claim_excuse_if_misled(room *self, agent *mover, const move_intent *intent);
// After an owner's move was refused: if its speed has only just become 0, the owner has set out.
void claim_excuse_if_just_slowed(room *self, agent *mover, const move_intent *intent);
// Before its profile changes.
void claim_excuse_old_profile(room *self, agent *mover);
// Rises whenever one of those has changed anything.
uint64_t claim_excuse_count(const room *self);
