// What following.c, pursuit.c and places.c share. Millimetres and milliseconds. The loop's thread.
#pragma once

#include "nav/polygon.h"
#include "world/core/work.h"
#include "world/move/moves.h"
#include "world/space/trajectory.h"

// A follower plans, and a pack forms, no more often than this.
#define CHASE_INTERVAL_MS 250
// A prey has stopped once it has stood for this long. A follower with a place can wait longer.
#define PAUSE_MS 20
#define PAUSE_WITH_PLACE_MS 120

typedef enum chase_news {
    NEWS_NONE,
    NEWS_CAUGHT_UP,
    NEWS_BLOCKED,
} chase_news;

// The places round one prey.
typedef struct pack {
    uint64_t formed;
    uint64_t reacts_at; // Its members react to the prey together, so that they turn as one.
    vec3 centre;
    nav_point heading; // Zero if the prey stood.
    double edge;       // How far from the prey its places reach.
    uint32_t retries;  // Since the prey came to stand.
    bool is_stale;
} pack;

// An agent has one once it has followed or been followed.
typedef struct following {
    agent *prey;            // NULL once that has despawned, too.
    agent *next, *previous; // Among the prey's followers.
    chase_plan plan;
    uint64_t quiet_until; // It does not react to its prey before then.
    bool is_on_course;    // The committed move is that plan's.
    bool must_plan, is_prompted;
    bool has_lost_prey; // And has yet to end the move that assumed it.
    bool has_place, is_in_first_ring;
    bool keeps_place; // Only while places are being given out.
    nav_point place;  // From the prey.
    chase_news told;
    vec3 told_at;
    move_request step;

    // As a prey.
    agent *first_follower;
    uint32_t follower_count;
    pack pack;
} following;

// What anyone who watches the prey knows of it: nothing of its route's later corners.
typedef struct sighting {
    vec3 point;         // In the follower's frame.
    nav_point velocity; // A millisecond. Zero unless it walks, in that frame.
    bool stands;
} sighting;

// pursuit.c

sighting sight_prey(const room *self, frame_id frame, const agent *prey);
// How near the order asks it to come, and no nearer than their bodies allow.
double chase_distance(const agent *mover, const agent *prey, const move_request *order);
// How far it is from where it should be; negative if it is too near.
double chase_lag(const room *self, const agent *mover, const sighting *seen);
// How much lag it makes up without running.
double chase_slack(const agent *mover);
// When a prey that is passing will have got further off than the follower keeps.
double time_prey_leaves(const room *self, const agent *mover, const sighting *seen);

// places.c

// Gives each follower that has a body a place, if the prey has done anything that calls for new
// ones. `moved` is called for those whose place changed, or who should try for it again. False if
// it is too soon for that.
bool places_refresh(room *self, agent *prey, void (*moved)(room *self, agent *mover));

// Of one that has stopped so far from it. In the first ring a short way is a wide angle.
static inline bool misses_place(const following *own, double lag) {
    return lag > (own->is_in_first_ring ? 100 : 300);
}

static inline nav_point flat_point(vec3 point) {
    return (nav_point){point.x, point.z};
}

static inline double point_length(nav_point point) {
    return sqrt(nav_point_dot(point, point));
}

// Where the follower is, as seen from its prey.
static inline nav_point offset_from(const room *self, const agent *mover, const sighting *seen) {
    return nav_point_plus(flat_point(path_point_of(self, mover).point), flat_point(seen->point),
                          -1);
}

// Where the agent stands, or will land.
static inline nav_spot footing_spot(const room *self, const agent *mover) {
    path_point at = path_point_of(self, mover);
    polyline route = path_of(mover);
    return at.airborne ? route.corners[at.segment + 1].spot
                       : polyline_spot(route, view_of(self, mover), at);
}
