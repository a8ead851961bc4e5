// Whether an agent could be where its owner says: the odometer and the leash.
#pragma once

#include "world/core/room_state.h"

typedef struct claim_ruling {
    const char *broken_rule; // NULL: believed.
    bool on_ground;
    nav_spot spot;
    double unspent; // Of the odometer's allowance.
} claim_ruling;

// These change nothing.
claim_ruling claim_judge(room *self, const agent *mover, vec3 claimed);
// What the allowance comes to when the server's own position is claimed.
double claim_unspent_in_place(const room *self, const agent *mover);
// Whether a claim that failed would have passed on ground that its owner may think is still there.
bool claim_is_excused(room *self, const agent *mover, vec3 claimed);
// After an owner's target was refused: if it was good on such ground, the owner may have set out
// for it.
void claim_excuse_if_misled(const room *self, agent *mover, const move_intent *intent);
// For an agent on a link: whether its owner turned aside before it, or has yet to reach it.
bool claim_is_before_link(room *self, const agent *mover, vec3 claimed);
// Whether a spot believed on earlier ground is still on the leash.
bool claim_still_holds(room *self, const agent *mover, nav_spot claimed);
// How far along its move (in 3D) an honest owner may be behind the announced position, or ahead.
double claim_lag_behind(const room *self, const agent *mover);
double claim_lag_ahead(const room *self, const agent *mover);
// How far ahead it may have got through hearing late of a slow; 0 if there was none.
double claim_lead_from_slows(const room *self, const agent *mover);
