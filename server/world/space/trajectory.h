// Where an agent is, as a function of time: its committed move as it was published, and those of
// the last second. Any subsystem may read it, and only move/commit.c changes it. The agent owns it.
// Millimetres and milliseconds. The loop's thread.
#pragma once

#include "world/space/forecast.h"
#include "world/space/frames.h"
#include "world/space/history.h"

// For a time that the battle server asks about. 0 is now.
static inline uint64_t time_in_history(const room *self, uint64_t asked) {
    uint64_t time = asked && asked < self->now ? asked : self->now;
    return time + ROOM_HISTORY_MS < self->now ? self->now - ROOM_HISTORY_MS : time;
}

typedef struct trajectory {
    polyline path; // Borrowed from the version gate.
    motion motion;
    agent_move published; // Points into the three below.
    ARRAY(vec3) corners;
    index_array links;
    uint8_t extra[MOVE_EXTRA_LIMIT];
    // Slices take versions too, which the gate does not count: they void no search.
    uint64_t latest_version, versions_beside_gate;
    uint64_t spawned;
    history history;
} trajectory;

void trajectory_add_agent(const room *self, agent *mover);
void trajectory_free_agent(agent *mover);
// Call it before the path or the motion changes. `on_view` is the view_id that the path is for.
void trajectory_remember(const room *self, agent *mover, uint64_t on_view);
// Starts the path at a point on it, and publishes `move` with the corners, distance and duration
// that this gives. `move` brings everything else, with the gate's version.
void trajectory_start(const room *self, agent *mover, polyline path, path_point start,
                      const agent_move *move);
// Two steps of that: the corners that viewers are told, and the published move's pointers.
void trajectory_list_corners(trajectory *own, const agent_profile *profile);
void trajectory_link_published(const room *self, agent *mover);

// For the same move, sent again to some of its viewers.
uint64_t trajectory_next_version(agent *mover);

// On the ground, or in the air. These four are in the agent's frame.
vec3 agent_position(const room *self, const agent *mover);
// The same, from ROOM_HISTORY_MS ago on.
vec3 agent_position_at(const room *self, const agent *mover, uint64_t time);
// The same, but brought along by the parts that have carried it since: where it has walked.
vec3 agent_trail_at(const room *self, const agent *mover, uint64_t time);
// On the ground; in the air, where it will land.
vec3 agent_footing(const room *self, const agent *mover);
// The part that the agent rides or stands on, counted from 1.
uint32_t part_underfoot(const room *self, const agent *mover);
// As the wire has it: in the world, with base_offset. From ROOM_HISTORY_MS ago on.
vec3 agent_world_position(const room *self, const agent *mover, uint64_t time);
// Adds where its body has been since ROOM_HISTORY_MS ago. False if that was not all in the world's
// frame.
bool trajectory_widen_box(const room *self, const agent *mover, flat_box *box);
agent_state agent_describe(const room *self, const agent *mover);

static inline polyline path_of(const agent *mover) {
    return mover->trajectory->path;
}

static inline const motion *motion_of(const agent *mover) {
    return &mover->trajectory->motion;
}

static inline const agent_move *published_move(const agent *mover) {
    return &mover->trajectory->published;
}

static inline path_point path_point_of(const room *self, const agent *mover) {
    return motion_at(motion_of(mover), path_of(mover), self->now);
}

static inline bool is_moving(const room *self, const agent *mover) {
    return self->now < motion_of(mover)->end_time;
}
