// What steering keeps, and what its files ask of each other. Lengths that suit a body are given in
// sizes: its diameter, or more if it must get round a larger one. Only this folder includes it.
#pragma once

#include "nav/trace.h"
#include "world/core/beats.h"
#include "world/core/work.h"
#include "world/crowd/bodies.h"
#include "world/space/agent_index.h"
#include "world/space/trajectory.h"

// A course is planned this much wider than it need be, so that small changes do not spoil it.
#define PADDING 0.025
#define ONCOMING_CROWD 3 // So many make a body keep right.
// A body acts on a contact this long before it, and changes course no oftener than the second.
#define REACTION_MS 600
#define REPLAN_MS 100
// With no progress for this long, a body squeezes past others and stops keeping its way.
#define STALL_MS 1000
// A step of less than this many sizes is not worth a move.
#define LEAST_STEP 0.375

#define WAY_POINT_LIMIT 6

// The ground that somebody needs kept clear.
typedef struct way {
    nav_point points[WAY_POINT_LIMIT];
    uint32_t count;
    uint32_t radius;
} way;

typedef struct yielding {
    uint64_t began, until;
    uint32_t asker;      // Who needs to get by.
    uint64_t claimed_at; // The asker's.
    bool is_passed_on;   // The way is that of another who yields.
    way way;
} yielding;

// The next place on its route that is too narrow for two abreast with room to spare.
typedef struct bottleneck {
    double probed_to; // Distances are from the goal.
    bool is_inside, is_found;
    double left;
    nav_point mouth;
} bottleneck;

typedef struct body {
    // From where it last changed course to its goal; empty while it is idle. Its committed path is
    // this, or the start of it.
    nav_path route;
    uint32_t cut_segment; // On which the committed path ends; NAV_NONE if that is all of it.
    uint64_t route_view;  // The view_id that the route is for.
    uint64_t goal_number, seen_version;
    optional_vec3 goal; // Kept when it has arrived, for others to gather round.
    bottleneck bottleneck;
    nav_point bearing; // Where its route leads, beyond the next few turns.
    uint64_t looked_down_corridor_at, keeps_right_until;
    bool must_change_lane;

    double least_left;
    uint64_t progressed_at;
    uint64_t queue_moved_at; // When it, or one that it waits behind, last made progress.
    uint64_t thought_at, planned_at, cut_at;
    uint32_t blocker; // Whom it waits for, or 0.

    uint64_t claimed_at, claim_ends; // Of two that ask others to yield, the earlier wins.
    optional_vec3 home;              // Where it stood before it stepped aside.
    uint32_t failed_tries, sidesteps;

    uint64_t intangible_until;
    bool is_untangling, is_thinking;
    yielding yield;
} body;

typedef struct neighbour {
    agent *other;
    nav_point position;
    double gap;
    double soonest, latest; // When a contact with it can come, and when it still matters.
    bool pushes;
} neighbour;

typedef struct room_crowd {
    uint64_t passes; // Times that a body has walked through others as a last resort.
    // Scratch.
    entry_array found;
    ARRAY(neighbour) neighbours;
    nav_path path;
    forecast forecast;
} room_crowd;

typedef struct contact {
    double time; // INFINITY: none.
    agent *other;
    bool pushes;        // The other will not stop, so stopping is no cure.
    bool is_at_landing; // Beyond a link, so a detour on this side is none either.
} contact;

// One body at the moment that it chooses a course.
typedef struct planner {
    room *room;
    agent *mover;
    body *body;
    const nav_view *view;
    double now, horizon; // It plans up to the second.
    nav_spot here;
    nav_point position, heading;
    uint32_t speed;
    double size;
    uint32_t target;   // The last corner of its route that it can walk straight to.
    double rest, left; // To its goal, from that corner and from here.
} planner;

// From here by its turns to a corner of the route, and on along that.
typedef struct course {
    nav_spot turns[2];
    uint32_t turn_count, join;
    uint32_t speed;
    double stop_at; // INFINITY: it goes all the way.
} course;

// bodies.c

// Gives it the radius and the body that its traits, profile and condition call for.
void body_fit(room *self, agent *mover);

// contacts.c: who minds whom.

bool can_steer(const agent *mover);
// Whether the second keeps clear of the first.
bool is_solid_to(const room *self, const agent *other, const agent *mover);
// Whether the first keeps its way, and the second has to get out of it.
bool pushes(const room *self, const agent *first, const agent *second);
// Looks along its committed move. Wakes the others who must act, and sets `acts_at` to when it must
// itself, for the contact that it gives.
contact look_ahead(room *self, agent *mover, bool has_new_move, double *acts_at);
// Whether it stands deep in another that stands.
bool is_tangled(room *self, agent *mover);
// Fills the crowd's `neighbours`, for course_contact.
void gather_neighbours(const planner *plan);
contact forecast_contact(const planner *plan, const forecast *ahead, double padding);
// A quick test of whether one that stands bars the shortest step that way.
bool is_hemmed_in(const planner *plan, nav_point direction);
void wake_body(room *self, agent *mover, double time);

// courses.c

// Takes its committed move as its route; or makes it idle, if that is not to be steered.
void adopt_move(room *self, agent *mover);
// False if the ground has changed so that it has no route to plan on just now.
bool planner_open(planner *plan, room *self, agent *mover, const agent *blocker);
// From a point whose next corner of the route is `next`.
double way_left(const planner *plan, point3 point, uint32_t next);
// The next of `count` corners of its route that the committed move leads to at that time.
uint32_t next_corner(const planner *plan, const forecast *committed, double time);
// Where a straight step ends, bent along a wall that is in its way. False if that is too near.
bool take_step(const planner *plan, nav_point direction, double length, nav_spot *out);
// False if it would have to come back here to go on.
bool course_by(const planner *plan, nav_spot turn, course *out);
// It lasts until the next call.
const forecast *course_forecast(const planner *plan, const course *chosen);
void course_commit(const planner *plan, const course *chosen);
// The last moment at which it can stop for a contact, which is earlier if a link comes first.
double last_stop_before(const forecast *ahead, double time);
// Ends the committed move at that time, or before the link that it would then be on.
void stop_at(const planner *plan, double time);

#define TURN_COUNT 17
// From straight on to right round, in pairs.
nav_point turned(nav_point heading, uint32_t turn);

// avoidance.c

// For a body with a goal. Gives when it should next think.
double walk_on(planner *plan, contact ahead, bool is_new_order);

// gathering.c

// Whether the other has stopped where this one is going, or for the same reason.
bool has_taken_its_goal(const planner *plan, const agent *other);
// Whether it stands next to such a one.
bool is_at_a_gathering(const planner *plan);
// Whether it is further from its goal than so few bodies account for.
bool is_in_a_tail(const planner *plan);
// False if it has no room to.
bool walk_round_gathering(const planner *plan);

// bottlenecks.c

// Gives the time, no later than `time`, at which it should stop so as not to block a narrow place.
double stop_before_bottleneck(const planner *plan, const forecast *ahead, double time);

// Whether a crowd comes the other way down a corridor that it is in. That crowd is told too.
bool faces_corridor_crowd(const planner *plan);
bool comes_against(const planner *plan, const agent *other, nav_point position);

// yielding.c

bool may_yield_to(const room *self, const agent *other, const agent *asker);
// Whether it waits for others who wait for it, and is the one that should go first.
bool leads_deadlock(const room *self, const agent *mover);
void ask_to_yield(room *self, agent *asker, agent *other);
bool is_yielding(room *self, agent *mover);
// These give when it should next think.
double make_way(planner *plan);
double go_home(planner *plan);

// untangling.c

double untangle(planner *plan);

// When a body that last chose at `since` may choose again.
static inline double replan_time(const room *self, uint64_t since) {
    return (double)beat_from(self, since + REPLAN_MS);
}

// When one that waits tries again.
static inline double retry_time(const room *self, uint64_t wait) {
    return (double)next_period(self, beat_by(self, self->now + wait));
}

// For what may be done a little before `time`, which may be INFINITY.
static inline double in_good_time(const room *self, double time) {
    return isinf(time) || time <= (double)self->now ? time : (double)beat_by(self, (uint64_t)time);
}

static inline bool is_idle(const agent *mover) {
    return !mover->body->route.count;
}

static inline bool is_stalled(const room *self, const agent *mover) {
    return !is_idle(mover) && self->now > mover->body->progressed_at + STALL_MS;
}

static inline nav_point flat(point3 point) {
    return (nav_point){point.x, point.z};
}

static inline nav_point position_of_body(const room *self, const agent *mover) {
    return flat(forecast_point(forecast_of(mover), (double)self->now));
}

static inline nav_point offset_to(nav_point from, nav_point to) {
    return (nav_point){to.x - from.x, to.z - from.z};
}

static inline nav_point right_of(nav_point heading) {
    return (nav_point){heading.z, -heading.x};
}

// Of length 1; along X if the points are the same.
static inline nav_point direction_to(nav_point from, nav_point to) {
    double length = nav_point_distance(from, to);
    return length > 0 ? (nav_point){(to.x - from.x) / length, (to.z - from.z) / length}
                      : (nav_point){1, 0};
}
