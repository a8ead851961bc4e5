// Intents, moves and reasons, as the wire has them: the same numbers, millimetres and
// milliseconds, with positions `base_offset` above the ground. Pointers are borrowed. Any thread.
#pragma once

#include <stddef.h>

#include "base/geometry.h"

#define MOVE_EXTRA_LIMIT 64

typedef enum move_strategy {
    STRATEGY_UNSPECIFIED,
    STRATEGY_NAV_MOVE,
    STRATEGY_CHARACTER_NAV_MOVE,
    STRATEGY_LINE,
    STRATEGY_STOP,
    STRATEGY_ROTATION,
    STRATEGY_DASH,
    STRATEGY_JUMP,
    STRATEGY_TELEPORT,
    STRATEGY_KNOCKBACK,
    STRATEGY_SLIDE,
    STRATEGY_FLY,
    STRATEGY_COUNT,
} move_strategy;

typedef enum move_sync {
    SYNC_BEGIN,
    SYNC_BEGIN_AFTER_STATE,
    SYNC_UPDATE,
    SYNC_COUNT,
} move_sync;

enum {
    CORRECTION_SOURCE_REPLACED = 1,
    CORRECTION_TARGET_SNAPPED = 2,
    CORRECTION_SPEED_CLAMPED = 4,
    CORRECTION_CUT_SHORT = 8,
};

typedef enum reason_code {
    REASON_NONE,
    REASON_MALFORMED,
    REASON_UNAUTHORIZED,
    REASON_NOT_FOUND,
    REASON_ALREADY_EXISTS,
    REASON_LIMIT_EXCEEDED,
    REASON_MAP_MISMATCH,
    REASON_STALE_VERSION,
    REASON_STALE_EPOCH,
    REASON_STRATEGY_FORBIDDEN,
    REASON_IMMOBILE,
    REASON_OFF_MESH,
    REASON_INCOMPLETE_PATH,
    REASON_OVERLOADED,
    REASON_TIMED_OUT,
    REASON_REPLACED,
    REASON_REMOVED,
    REASON_SHUTTING_DOWN,
    REASON_MOVED,
    REASON_COUNT,
} reason_code;

typedef enum agent_condition {
    CONDITION_FREE,
    CONDITION_ROOTED,
    CONDITION_DEAD,
    CONDITION_COMMANDED,
    CONDITION_COUNT,
} agent_condition;

// Static names in lower case, such as "nav_move" and "off_mesh"; "unknown" for any other number.
const char *strategy_name(uint32_t strategy);
const char *reason_name(uint32_t reason);

static inline bool is_routed(uint32_t strategy) {
    return strategy == STRATEGY_NAV_MOVE || strategy == STRATEGY_CHARACTER_NAV_MOVE;
}

static inline bool is_standing(uint32_t strategy) {
    return strategy == STRATEGY_STOP || strategy == STRATEGY_ROTATION;
}

static inline bool is_flight(uint32_t strategy) {
    return strategy == STRATEGY_JUMP || strategy == STRATEGY_TELEPORT || strategy == STRATEGY_FLY;
}

static inline bool is_grantable(uint32_t strategy) {
    return strategy == STRATEGY_DASH || strategy == STRATEGY_JUMP || strategy == STRATEGY_TELEPORT;
}

typedef struct optional_vec3 {
    bool is_set;
    vec3 value;
} optional_vec3;

typedef struct point_list {
    const void *items;
    size_t count;
    vec3 (*read)(const void *items, size_t index); // NULL if the items are plain vec3.
} point_list;

static inline vec3 point_list_at(const point_list *list, size_t index) {
    return list->read ? list->read(list->items, index) : ((const vec3 *)list->items)[index];
}

// A MoveBegin, unchecked: any value in any field gets a defined answer.
typedef struct move_intent {
    uint32_t agent_id, sequence;
    uint32_t strategy, sync;
    optional_vec3 source, target, face;
    uint32_t speed, epoch, stopping_distance, grant_id, target_agent;
    bool relative;
    const uint8_t *extra;
    size_t extra_size;
    const char *part;     // Whose frame the points are in. NULL or empty: the world's.
    bool repeats_nothing; // A replay has filled in what a SYNC_UPDATE repeated.
    bool loop, stop_on_contact;
    uint32_t range, flee;
    point_list waypoints;
} move_intent;

// How to tell a move in a part's frame.
typedef struct move_frame {
    uint32_t part;
    const char *name;
    transform to_part; // From the surface, on which every move is worked out.
} move_frame;

typedef struct agent_move {
    uint32_t agent_id;
    uint64_t version;
    uint32_t sequence, epoch, generation;
    move_strategy strategy;
    move_sync sync;
    uint64_t start_time;
    const vec3 *corners; // All absolute; at least one.
    const uint32_t *link_segments;
    uint32_t corner_count, link_segment_count;
    uint32_t distance, duration, speed;
    optional_vec3 face, wall_normal;
    uint32_t corrections, grant_id;
    const uint8_t *extra;
    uint32_t extra_size;
    bool continues;
    // Unless NULL, the wire has the corners and directions as the two functions below give them.
    const move_frame *frame;
} agent_move;

static inline vec3 move_corner(const agent_move *move, uint32_t index) {
    vec3 corner = move->corners[index];
    return move->frame ? transform_point(&move->frame->to_part, corner) : corner;
}

static inline optional_vec3 move_direction(const agent_move *move, optional_vec3 direction) {
    if (move->frame && direction.is_set)
        direction.value = transform_direction(&move->frame->to_part, direction.value);
    return direction;
}

typedef struct agent_traits {
    uint32_t radius, priority, teams, sight_radius;
} agent_traits;

typedef struct agent_state {
    uint32_t agent_id, owner;
    const char *profile;
    uint32_t speed;
    agent_condition condition;
    uint64_t condition_ends;
    agent_move move;
    vec3 position;
    uint32_t radius;
} agent_state;
