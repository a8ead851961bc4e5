// What fairness keeps, and what its files ask of each other. Only this folder includes it.
#pragma once

#include "world/core/work.h"
#include "world/fairness/claim.h"
#include "world/fairness/pace.h"
#include "world/space/trajectory.h"

#define TRAIL_STEP_MS 50 // Between the past positions of an agent that are looked at.

typedef struct grant {
    grant_input terms;
    uint64_t lapses; // By age or revocation.
    bool revoked;
} grant;

// A claim that comes late, from far behind on the announced route, is the first of a backlog. The
// rest may soon make up that distance, though it is more than a credit.
typedef struct catch_up {
    double distance;
    uint64_t since, until;
    vec3 anchor;  // Where the others saw the agent when it began.
    double reach; // How far from there it may lead, at first.
} catch_up;

// Its owner may have set out from `anchor` on what was no longer so.
typedef struct excuse {
    uint64_t since, until;
    vec3 anchor;
    double reach; // How far from there it may have been, with any leap.
    bool leaps;
    uint32_t old_profile; // NAV_NONE unless that has changed.
} excuse;

typedef struct agent_fairness {
    pace pace;
    odometer odometer;
    move_terms terms; // Of the committed move.
    catch_up catch_up;
    excuse excuse;
    bool is_first_claim_excused; // Its owner has made none since a restart.
    // Its last believed claim, and when its connection was last seen to stall.
    vec3 last_claim;
    uint64_t last_claim_received, stalled;
    double overrun; // How far rounding to millimetres has put it ahead.
    // How far it has got on the grace of slows without giving that back, and its highest pace since
    // it owed nothing.
    double grace_owed, grace_speed;
    bool is_led;         // Its owner may be on ground that it walked before its path's start.
    uint64_t led_since;  // When the last move began that the room did not start.
    uint64_t stall_seen; // The end of the last stall of the daemon that it was allowed for.
    ARRAY(grant) grants;
} agent_fairness;

typedef struct past_map {
    const map_generation *map;
    uint64_t replaced, until;
    bool is_for_worker; // To free.
} past_map;

typedef struct room_fairness {
    ARRAY(past_map) past_maps;
    uint64_t stall_ended; // When the daemon last began to read again, and how long it had not.
    uint32_t stall_length;
    uint64_t excuse_count;
    uint32_t search_steps_left; // For the claim that is being checked.
} room_fairness;

// What one claim is judged by.
typedef struct claim_check {
    room *room;
    const agent *mover;
    const nav_view *view;
    bool view_is_past;
    path_point at;
    nav_spot believed, published;
    double allowance, catch_up; // The second is part of the first.
    double credit, leash;
} claim_check;

// Where a claim is beside the announced route.
typedef struct route_projection {
    nav_spot spot;
    double walked; // From the route's start.
} route_projection;

// fairness.c

odometer odometer_now(const room *self, const agent *mover);
// The reading's progress, or the walk to where the agent is shown if that is more.
double progress_at(const odometer *reading, const agent *mover, path_point shown);
// The distance covered at pace in the last so many milliseconds.
double pace_within(const room *self, const agent *mover, uint32_t window);
// How long the daemon was not reading, if what was sent meanwhile may still be coming in; else 0.
uint32_t recent_stall(const room *self);

// claim.c

claim_check open_check(room *self, const agent *mover, vec3 claimed);
claim_ruling judge_claim(const claim_check *check, vec3 claimed);
// The shortest walk, with links at their 3D length. Infinite if it is longer than the limit.
double walk_between(const claim_check *check, nav_spot from, nav_spot to, double limit);
// Onto the part of the route between two distances from its start. False if none is on the ground.
bool project_on_route(const claim_check *check, vec3 claimed, double least, double most,
                      route_projection *out);

// leash.c

// The leash of an owner whose connection is steady.
double base_leash(const room *self, const agent *mover);
double leash_now(const room *self, const agent *mover, double catching_up);
bool is_on_leash(const claim_check *check, nav_spot claimed);
// How far behind it is on the announced route; 0 if it is not, or further than a stall explains.
double distance_behind(const claim_check *check, nav_spot claimed);

// excuses.c

// From where the intent says that it is. `leap` is the range of a grant that it tried, or 0.
void excuse_owner(room *self, agent *mover, optional_vec3 source, double leap);
