// The room that the isolation benchmark drives to its limits, on a daemon of its own. Its map is a
// town: 40,000 squares of 2 m with a pillar on one in sixteen, 1,024 doors, a raft 100 m off and a
// platform 5 km off. Positions are millimetres. Main thread only.
#pragma once

#include <navgate/client.h>

#include "base/array.h"
#include "base/random.h"
#include "bench/isolation/neighbour.h"
#include "world/settings.h"

#define TOWN_MM 400000
#define RAFT_MM (-100000)
#define PLATFORM_MM 5000000
#define DOOR_COUNT 1024

typedef struct busy_room {
    navgated *daemon;
    neighbour *quiet;
    navgate_connection *control;
    const char *map_version;
    ARRAY(int) players; // Sockets, by id less 1. What comes is counted and dropped.
    int readable;
    uint64_t bytes_to_players;
    uint32_t unanswered, refused, sequence;
    random_state dice;
} busy_room;

// The daemon keeps journals. The map is there twice, as "town" and "town2".
void busy_open(busy_room *self, vision_settings vision, uint32_t profile_count);
void busy_close(busy_room *self);

#define ASK(self, ...) busy_ask(self, NAVGATE_REQUEST("busy", __VA_ARGS__))
// Does not wait for the reply.
void busy_ask(busy_room *self, const NavgateRequest *request);
void busy_await_replies(busy_room *self);
void busy_run_for(busy_room *self, uint32_t duration_ms);

// The next player, on the team of its id's last bit.
void busy_join(busy_room *self);
void busy_send_move(busy_room *self, uint32_t player_id, NavgateMoveBegin *move);
// On open ground, with x and z below `size`. It lasts until the next call.
NavgateVec3 *busy_somewhere(busy_room *self, uint32_t size);
