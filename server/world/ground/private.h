// What the changes of ground keep and share. Only this folder includes it.
#pragma once

#include "world/core/emit.h"
#include "world/ground/ground.h"
#include "world/ground/repair.h"
#include "world/space/trajectory.h"

// The most cutting that the loop does for one change, in the units of a route's budget.
#define QUICK_WORK_LIMIT 2000
#define WORK_TO_CUT_A_STEP 4
#define CHANGED_BOX_LIMIT 16

typedef struct xz_box {
    nav_xz min, max;
} xz_box;

#define EMPTY_BOX ((xz_box){{INT32_MAX, INT32_MAX}, {INT32_MIN, INT32_MIN}})

static inline void box_include(xz_box *box, vec3 point) {
    box->min = (nav_xz){SMALLER(box->min.x, point.x), SMALLER(box->min.z, point.z)};
    box->max = (nav_xz){LARGER(box->max.x, point.x), LARGER(box->max.z, point.z)};
}

// False only if the segment is clear of it.
static inline bool box_may_meet(xz_box box, vec3 a, vec3 b) {
    return LARGER(a.x, b.x) >= box.min.x && SMALLER(a.x, b.x) <= box.max.x &&
           LARGER(a.z, b.z) >= box.min.z && SMALLER(a.z, b.z) <= box.max.z;
}

typedef struct door_outline {
    bool known;
    xz_box box;
    uint32_t first_polygon, polygon_count; // In `door_polygons`.
} door_outline;

typedef struct room_ground {
    bool is_placing, is_docking; // A worker builds the ground for a request; for a glide's end.
    bool is_expiring;            // A worker removes obstacles whose lifetimes have ended.
    schedule lifetimes;
    id_map lifetimes_by_id;      // Deadlines, each with its obstacle's id for its rank.
    uint64_t no_expiry_until;    // After the workers had no room for one.
    door_outline *door_outlines; // By door, each measured when it first closes.
    index_array door_polygons;
    bool map_is_unsent;
    uint64_t map_quiet_until; // No RoomMap is sent before this, unless a move needs it.
    map_record restoring;     // Only while a snapshot is read.
} room_ground;

// Takes over the reference to `map`. The one before it stays alive, for fairness.
void adopt_map(room *self, const map_generation *map);
// The same for a change_map, which shares nothing with the map before, even if it is that one.
void adopt_new_map(room *self, const map_generation *map);
// The same for one that differs only in its obstacles, which no RoomMap tells of.
void adopt_obstacles(room *self, const map_generation *map, bool is_large);
// For a change to the glides alone.
void announce_map(room *self);
void reply_with_map(room *self, const room_input *input);

// Says whether the room's last change touches an agent, and if so repairs it. `change` comes filled
// in for the agent's profile, with no part moved and nothing known to be the same.
typedef void agent_repairer(room *self, agent *mover, ground_change change, void *context,
                            repaired_list *unpublished);

// After adopt_map, as a task: repairs every agent, publishes their moves and answers the request.
// `request` may be NULL. Takes over a reference to `before`. Gives the repairer's context: zeros,
// of that size.
void *repair_agents(room *self, const map_generation *before, const room_input *request,
                    agent_repairer *repairer, size_t context_size);

// changed_ground.c

// Round all the ground that has changed for one profile.
typedef struct changed_ground {
    bool is_known;
    uint32_t count;
    xz_box boxes[CHANGED_BOX_LIMIT];
} changed_ground;

// Whether the agent needs repair after obstacles have been cut on the same surface. If it follows
// another, it looks again. `by_profile` starts as zeros.
bool recut_touches(room *self, agent *mover, const ground_change *change,
                   changed_ground *by_profile);

// parts.c

// With no duration, the part is put there at once.
typedef struct part_order {
    uint32_t part, duration;
    map_placement to;
} part_order;

// A worker builds the ground for it, while the room's requests wait. Answers the request.
void send_placement(room *self, const room_input *request, part_order order);
// Round a part and its welds, where the map has it.
xz_box box_of_part(const map_generation *map, uint32_t part);
// Whether a change within the box may concern the route.
bool route_is_touched(polyline route, const ground_change *change, xz_box box);

// glides.c

// Where the part is now, as exactly as the wire can say.
map_placement present_placement(const room *self, uint32_t part);
// Answers the request, after a worker has cut obstacles again if they are too many for the loop.
void start_glide(room *self, const room_input *request, uint32_t part, map_placement to);
// Its last step. Takes over the reference to `parted`, on which the part glides.
void start_departure(room *self, const room_input *request, part_order order,
                     const map_generation *parted);

// obstacle_news.c

obstacle_place obstacle_place_moved(const transform *move, obstacle_place where);
// The ids of those on a part, or with NAV_NONE of all. In rising order; the caller frees them.
index_array obstacles_on(room *self, uint32_t part);
// Those that stand, and those that the next map brings.
index_array obstacles_in_either(room *self, const map_generation *next);
// Just before a change, and before repair_agents. As a task, tells the players and visibility what
// has become of these obstacles. Takes over `ids`, which are in rising order.
void tell_obstacles(room *self, index_array ids);

// lifetimes.c

// From now. 0: it has none.
void lifetime_set(room *self, uint32_t id, uint32_t lifetime);
// ROOM_NEVER: it has none.
void lifetime_end_at(room *self, uint32_t id, uint64_t time);
// 0 only if it has none.
uint32_t lifetime_left(const room *self, uint32_t id);
// In rising order; the caller frees them. They stay due until they are set again.
index_array lifetimes_ended(room *self);
void lifetimes_clear(room *self);
