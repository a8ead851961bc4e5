// A request to move, from its arrival until it starts. A plain value.
#pragma once

#include "nav/surface.h"
#include "world/input.h"

typedef enum sender_kind {
    SENDER_ROOM, // A reroute, or a step of following. Nobody waits for an answer.
    SENDER_PLAYER,
    SENDER_CONTROL,
} sender_kind;

typedef struct sender {
    sender_kind kind;
    uint32_t player_id;
    bool gone; // The connection that asked.
    request_tag tag;
} sender;

// The `part` of a request that named one which the map does not have.
#define NO_SUCH_PART UINT32_MAX

typedef struct move_request {
    sender sender;
    move_intent intent; // In the agent's frame, once admitted. Its `extra` is below.
    move_intent given;  // As its sender meant it,
    uint32_t part;      // in the frame of this part, counted from 1. 0: the world's.
    uint8_t extra[MOVE_EXTRA_LIMIT];
    uint64_t arrived, not_before;
    uint64_t received; // When the daemon read it, which a stall may have made later.
    bool has_replaced;
    optional_vec3 first_replaced; // The claim of the first of those that it has replaced.
    bool fixed_speed;             // The agent's full speed neither limits nor re-times it.
    nav_spot target;              // Once sampled.
    frame_id target_frame;
    uint32_t corrections;
    bool is_servers; // The battle server asked for it, or for the move that it repeats.
    // Of a repeat that goes only as far as it can: where it would go if a way opened.
    optional_vec3 true_goal;
    uint32_t true_stopping_distance;
} move_request;

static inline bool needs_grant(const move_request *request) {
    return request->sender.kind == SENDER_PLAYER && is_grantable(request->intent.strategy);
}

// A warp or a knockback, which nothing refuses.
static inline bool is_forced(const move_request *request) {
    uint32_t strategy = request->intent.strategy;
    return request->sender.kind == SENDER_CONTROL &&
           (strategy == STRATEGY_TELEPORT || strategy == STRATEGY_KNOCKBACK);
}

// It does not wait for the end of a dash or a leap.
static inline bool interrupts(const move_request *request) {
    return is_forced(request) ||
           (request->sender.kind == SENDER_CONTROL && request->intent.strategy == STRATEGY_STOP);
}
