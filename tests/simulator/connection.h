// One direction of a TCP connection: late, uneven, and always in order. Milliseconds. It owns
// the messages on it. One thread.
#pragma once

#include "maps/generation.h"
#include "simulator/dice.h"
#include "simulator/parts.h"
#include "world/input.h"

typedef struct connection_quality {
    uint32_t round_trip, jitter, stall; // The most of each; jitter and stalls are each way.
} connection_quality;

typedef enum message_kind {
    MESSAGE_MOVE_BEGIN,
    MESSAGE_MAP_LOADED,
    MESSAGE_PROVOKE, // For the battle server, which answers with the request numbered `sequence`.
    MESSAGE_MOVE,
    MESSAGE_REJECTED,
    MESSAGE_AGENT,
    MESSAGE_ROOM_MAP,
    MESSAGE_GRANT, // The game's own news that a skill is ready, or with an id of 0, that it is not.
} message_kind;

typedef struct message {
    message_kind kind;
    uint64_t due;
    const map_generation *map;
    harbour_glides *glides; // With the map, in the harbour.
    told_move move;
    move_intent intent;
    uint32_t sequence, speed, profile;
    reason_code reason;
    agent_condition condition;
    grant_input grant;
    uint64_t grant_lapses;
} message;

typedef struct one_way {
    connection_quality quality;
    double stall_chance; // For each packet.
    random_state random;
    ARRAY(message) queue;
    uint32_t first;
    uint64_t last_sent, last_due;
} one_way;

// Takes over the message's map and move.
void connection_send(one_way *self, uint64_t now, message sent);
// The caller frees what it gets.
bool connection_receive(one_way *self, uint64_t now, message *out);
void message_free(message *self);
void connection_free(one_way *self);

// The longest from an event to the arrival of a request made in ignorance of it.
static inline uint64_t connection_worst_round_trip(connection_quality quality) {
    return quality.round_trip + 2 * (quality.jitter + quality.stall);
}
