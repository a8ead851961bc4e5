// The daemon but for its sockets, threads and clock, with a match under way on the arena, for
// fuzzers to act on. It aborts when a frame that it is sent does not decode, an agent's version
// falls, a move leaves the map, a request gets no answer or two, or a map is leaked. One thread.
#pragma once

#include <stdio.h>

#include "host/host.h"
#include "support/fuzzing/script.h"

enum {
    LIVE_CONTROLS = 2,
    LIVE_PLAYERS = 3, // Player n has agents n and n + 3.
    LIVE_PEERS = LIVE_CONTROLS + LIVE_PLAYERS,
    LIVE_STEP_LIMIT = 400
};

typedef struct live_peer {
    host_peer hosted;
    bool is_open;
    index_array awaited;              // Ids or sequences.
    uint64_t versions[SCRIPT_AGENTS]; // The latest that it was sent.
    byte_array ticket;
} live_peer;

typedef struct live_job {
    uint64_t room_serial;
    room_job *job;
} live_job;

typedef struct live_world {
    script script;
    host *host;
    schedule schedule;
    metrics metrics;
    ARRAY(live_job) jobs;
    ARRAY(room_arrival *) imports;
    byte_array exported;         // The latest snapshot.
    live_peer peers[LIVE_PEERS]; // Controls, then players.
    uint32_t admitting;          // The player whose ticket is on its way.
    bool is_garbled;             // This run may send garbage, so answers cannot be counted.
} live_world;

static inline live_peer *live_player(live_world *self, uint32_t player_id) {
    return &self->peers[LIVE_CONTROLS + player_id - 1];
}

// The caller owns it, and the bytes are borrowed.
live_world *live_world_open(const uint8_t *data, size_t size);
void live_world_close(live_world *self);

// From the first control connection, to room "r".
#define LIVE_REQUEST(self, ...) live_request(self, NAVGATE_REQUEST("r", __VA_ARGS__))
void live_request(live_world *self, NavgateRequest *request);

// With the ticket that it has if it `resumes`. `map` is 0 for the arena's version.
void live_connect_player(live_world *self, live_peer *peer, bool resumes, uint32_t map);

// Each of these reads its choices from the script.

// A message that fits the peer's port; a peer that has ended connects again instead.
void live_send_message(live_world *self, live_peer *from);
// Such a message with bytes of it overwritten, in two pieces; only in a garbled run.
void live_send_garbage(live_world *self, live_peer *from);
// Drops the connection and makes a new one.
void live_reconnect(live_world *self, live_peer *peer);
void live_pass_time(live_world *self);
// Exports the room, which closes it, and imports it again.
void live_move_room(live_world *self);
// Any of those that are out, run or given up on.
void live_finish_job(live_world *self);

static inline void live_insist(bool holds, const char *what) {
    if (holds)
        return;
    fprintf(stderr, "It must be that %s\n", what);
    abort();
}
