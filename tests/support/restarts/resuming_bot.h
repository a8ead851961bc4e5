// An honest player that outlasts its daemon. It walks as soon as it clicks if the way looks clear,
// walks on while it is cut off, and comes back with the ticket that it has. Ten thousand share one
// thread and the daemon's machine, so it has a bare socket and reads only its own agent's news.
// Main thread only.
#pragma once

#include <navgate/client.h>

#include "base/array.h"
#include "base/deadline.h"
#include "base/geometry.h"
#include "base/random.h"
#include "wire/decode.h"

#define BOT_SPEED 5000
#define BOT_OBSTACLE_IDS 16 // It knows of circles with ids below this.

// What all the bots share.
typedef struct bot_world {
    const char *address, *map_version;
    const vec3 *places;
    uint32_t place_count;
    bool predicts; // Only on level ground. Otherwise bots claim no positions.
    random_state random;
    schedule attempts; // Of the bots that are cut off, on test_clock_ms.
    int poller;        // An epoll, whose events point to bots.
    decode_arena arena;
    byte_array frame;
    uint32_t connected;
    uint64_t moves, claims_after_outage;
} bot_world;

typedef struct resuming_bot {
    bot_world *world;
    uint32_t id; // Its agent's too; below 128.
    int socket;  // 0 between attempts.
    frame_reader reader;
    byte_array ticket;
    deadline attempt;
    uint64_t retry_pause, welcomed_at;
    bool has_said_hello, is_back, was_moved, has_agent, was_cut_off;
    uint32_t epoch, sequence;
    ARRAY(int32_t) corners;
    NavgateMove walk; // On test_clock_ms.
    int64_t clock_offset;
    struct {
        vec3 center;
        uint32_t radius;
    } obstacles[BOT_OBSTACLE_IDS];
} resuming_bot;

// Sets its `attempt`.
void resuming_bot_connect_at(resuming_bot *self, uint64_t time);
// When that is due.
void resuming_bot_connect(resuming_bot *self);
// When the poller names it. Any refusal but MOVED and OVERLOADED fails the test.
void resuming_bot_serve(resuming_bot *self);
void resuming_bot_click(resuming_bot *self);
void resuming_bot_free(resuming_bot *self);
