// What every subsystem may read of a room: its clock, its map and settings, and who is in it. Each
// subsystem keeps the rest behind its own pointer. Positions are on the ground, without
// base_offset, unless they are inside one of the wire's types. The loop's thread.
#pragma once

#include <string.h>

#include "base/assert.h"
#include "base/deadline.h"
#include "base/id_map.h"
#include "world/room.h"

#define MAP_VERSION_SIZE 65

typedef struct player {
    uint32_t id, team;
    void *handle;
    bool connected, has_map, is_spectator;
    bool has_missed_restart; // It has not connected since the room was restored.
    uint32_t seat;           // In the room's `seats`.
    uint32_t connected_slot; // In its `connected`.
    ARRAY(struct agent *) agents;
    char loaded_version[MAP_VERSION_SIZE];
} player;

typedef ARRAY(player *) player_array;

typedef struct audience {
    index_array ids;
    ARRAY(void *) handles;
} audience;

// Alarms of one agent that are due together ring in this order.
typedef enum alarm_kind {
    ALARM_INDEX,
    ALARM_CONDITION,
    ALARM_CONTACT,
    ALARM_ARRIVAL,
    ALARM_VISIBILITY,
    ALARM_QUEUE,
    ALARM_ORDER,
    ALARM_STEERING,
    ALARM_SLICE,
    ALARM_COUNT,
} alarm_kind;

// A concealing zone that an agent stands in.
typedef struct cover {
    uint32_t zone_id;
    bool hides; // False if the zone does not act on its teams: it only sees from inside.
} cover;

typedef struct agent {
    uint32_t id, owner;
    player *player; // The owner, once admitted.
    uint32_t profile;
    uint32_t speed, base_speed; // With what zones do to it, and without.
    agent_condition condition;
    agent_traits traits;
    uint32_t radius; // Its own, or else its profile's.
    bool has_body;
    ARRAY(cover) covers;
    frame_id frame; // Unless the world, its path is where the surface has that part: frames.h.
    uint32_t slot, owned_slot; // In the room's `agents`, and in its owner's.
    uint32_t charge_slot;      // Among those that charge, counted from 1; or 0.
    uint64_t alarms[ALARM_COUNT];
    deadline next_alarm;

    struct trajectory *trajectory;
    struct index_entry *entry; // NULL unless it is in the spatial index.
    struct agent_fairness *fairness;
    struct agent_visibility *visibility;
    struct agent_moves *moves;
    struct following *following;
    struct patrol *patrol;
    struct body *body;
    struct agent_zones *zones;
} agent;

struct room {
    uint64_t now;
    uint64_t wall_clock; // The host's time when the room last ran late.
    uint32_t beat_phase; // See beats.h. Rooms differ in it, so that they do not all wake at once.
    const map_generation *map;
    uint32_t generation;
    agent_profile *profiles;
    uint32_t profile_count;
    movement_settings movement;
    nav_scratch *scratch;
    room_listener *listener;
    void *context;

    id_map players_by_id, agents_by_id;
    player_array seats; // With NULL for those that are free.
    player_array connected;
    audience everyone; // In the order of `connected`.
    ARRAY(agent *) agents;
    schedule alarms;
    uint64_t work, change_count;
    struct room_task *first_task, *last_task;
    id_map jobs;
    uint64_t job_count;
    uint64_t unanswered; // Requests, of players and the battle server alike.

    struct room_frames *frames;
    struct room_index *index;
    struct room_fairness *fairness;
    struct room_visibility *visibility;
    struct room_moves *moves;
    struct room_crowd *crowd;
    struct room_charges *charges;
    struct room_zones *zones;
    struct room_ground *ground;
    struct room_queries *queries;
    struct room_spawns *spawns;

    // Scratch, which holds nothing from one call to the next.
    nav_path path, other_path;
    char *detail;
};

// Sets `owner` and `player`, and keeps the players' lists.
void agent_set_owner(const room *self, agent *mover, uint32_t owner);

static inline agent *find_agent(const room *self, uint32_t id) {
    return id_map_get(&self->agents_by_id, id);
}

// As of its last body_update.
static inline bool has_body(const agent *mover) {
    return mover->has_body;
}

// A bit for each. With none of its own it is of its owner's, once that player is admitted.
static inline uint32_t teams_of(const agent *mover) {
    return mover->traits.teams || !mover->player ? mover->traits.teams : 1u << mover->player->team;
}

// Not even the battle server may walk it.
static inline bool is_held(const agent *mover) {
    return mover->condition == CONDITION_ROOTED || mover->condition == CONDITION_DEAD;
}

static inline player *find_player(const room *self, uint32_t id) {
    return id_map_get(&self->players_by_id, id);
}

static inline void player_check_map(const room *self, player *member) {
    member->has_map = strcmp(member->loaded_version, map_version(self->map)) == 0;
}

static inline const agent_profile *profile_of(const room *self, const agent *mover) {
    return &self->profiles[mover->profile];
}

static inline const nav_view *view_of(const room *self, const agent *mover) {
    return map_view_in(self->map, mover->profile, mover->frame);
}

// Differs whenever the view does.
static inline uint64_t view_id(uint32_t generation, uint32_t profile) {
    return (uint64_t)generation << 32 | profile;
}

static inline uint64_t view_id_of(const room *self, const agent *mover) {
    return view_id(self->generation, mover->profile);
}

// Both take a point that is in range.
static inline vec3 to_wire(const agent_profile *profile, vec3 ground) {
    return (vec3){ground.x, ground.y + profile->base_offset, ground.z};
}

static inline vec3 to_ground(const agent_profile *profile, vec3 wire) {
    return (vec3){wire.x, wire.y - profile->base_offset, wire.z};
}

// Whole millimetres or milliseconds, or the most that the wire holds.
static inline uint32_t saturate(double value) {
    return value < UINT32_MAX ? (uint32_t)(value + 0.5) : UINT32_MAX;
}
