// A request to move, from its arrival until it starts. A plain value.
#pragma once

#include "nav/surface.h"
#include "world/input.h"

typedef enum sender_kind {
    SENDER_ROOM, // A reroute, or a step of an order. Nobody waits for an answer.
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

// Which waypoints a request walks: those that it brought, or those that the agent is on already.
typedef enum itinerary_kind {
    ITINERARY_NONE,
    ITINERARY_OFFERED,
    ITINERARY_ACTIVE,
} itinerary_kind;

typedef enum chase_gait {
    GAIT_DIRECT,  // To where the prey is.
    GAIT_CLOSING, // At full speed, to where it will be.
    GAIT_PACING,  // Along with it.
    GAIT_WAITING, // Standing, until it has gone by.
} chase_gait;

// What a follower's move assumes of its prey, in the follower's frame.
typedef struct chase_plan {
    uint64_t time;
    vec3 prey;
    float speed_x, speed_z; // Millimetres a millisecond.
    chase_gait gait;
    bool expects_turn; // The prey stood, or was about to meet a wall.
    bool takes_place;
    bool drifts_in; // It makes up its lag over the whole move.
} chase_plan;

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
    // Of one that goes only as far as it can: where it would go if a way opened.
    optional_vec3 true_goal;
    uint32_t true_stopping_distance;
    bool is_step;    // Of an order that lasts: a chase, or a walk by waypoints.
    bool comes_near; // If it cannot get there it goes as near as it can, whatever its profile.
    vec3 aim;        // Instead of `target`, if it aims freely.
    itinerary_kind itinerary;
    chase_plan chase;
} move_request;

// Its target need not be on the ground, and where its route leads is chosen when it starts.
static inline bool aims_freely(const move_request *request) {
    return request->comes_near || request->intent.range || request->intent.flee;
}

// The room's own request to go on with the committed move.
static inline bool is_repeat(const move_request *request) {
    return request->sender.kind == SENDER_ROOM && !request->is_step;
}

static inline bool is_chase(const move_request *request) {
    return request->intent.target_agent && !request->intent.flee;
}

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
