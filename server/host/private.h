// What the host's files share. The loop's thread.
#pragma once

#include "base/assert.h"
#include "host/host.h"
#include "host/limits.h"
#include "host/tickets.h"
#include "journal/journal.h"
#include "protocol/encode.h"
#include "protocol/inbox.h"

typedef struct hosted_room {
    host *host;
    room *room;
    journal *journal;
    inbox held; // Requests that wait for a part to be placed.
    ARRAY(host_peer *) watchers;
    deadline deadline;
    uint64_t check_at; // When to look whether it is abandoned.
    uint64_t used_at;  // When a request, a watcher or a player last left it.
    uint64_t serial;
    uint32_t agent_count;
    id_map players;
    struct hosted_room *same_hash;
    char name[ROOM_NAME_LIMIT + 1];
} hosted_room;

typedef struct hosted_player {
    hosted_room *hosted;
    host_peer *peer; // NULL while it is not connected.
    uint32_t id;
    uint64_t admitted_at, left_at;
    ticket_holder tickets;
} hosted_player;

struct host {
    host_setup setup;
    const catalog *catalog;
    const config_limits *limits;
    TAILQ_HEAD(, host_peer) pending;
    uint32_t pending_count;
    ARRAY(byte_array) spare_buffers;
    size_t spare_bytes;
    encoder encoder;
    encoder goodbye_encoder; // A peer may end while a frame is on its way to the others.
    nav_scratch *scratch;
    id_map rooms, rooms_by_name, controls;
    ticket_book tickets;
    control_secret secret;
    uint64_t boot_id, last_serial;
    bool is_draining;
    decode_arena arena, inbox_arena;
};

static inline uint64_t host_now(const host *self) {
    return self->setup.schedule->now;
}

// peer.c
void host_send(host_peer *peer, wire_bytes frame);
// Sends the one Reply to a request of a known control connection.
void host_answer(host_peer *peer, wire_bytes reply);
// As host_end, but the last frame answers that request.
void host_end_request(host_peer *peer, uint64_t request_id, reason_code reason, const char *detail);
void host_set_state(host_peer *peer, peer_state state);
void host_free_spare_buffers(host *self);

// client_messages.c and control_requests.c
void client_take_frame(host_peer *peer, wire_bytes frame);
void control_take_frame(host_peer *peer, wire_bytes frame);
// These take an ended peer out of its rooms, so no room's listener may call them.
void client_leave(host_peer *peer);
void control_leave(host_peer *peer);

// hosted_room.c
hosted_room *hosted_find(const host *self, const char *name);
hosted_room *hosted_open(host *self, const char *name, const map_generation *map,
                         uint32_t view_radius);
// The one way in for inputs, and a short form for the host's own.
void hosted_submit(hosted_room *hosted, const decoded_input *input);
void hosted_apply(hosted_room *hosted, room_input input);
// The reason is for its players' Goodbye.
void hosted_close(hosted_room *hosted, reason_code reason, const char *detail);
void hosted_watch(hosted_room *hosted, host_peer *peer);
// Leaves the peer's own list alone.
void hosted_unwatch(hosted_room *hosted, const host_peer *peer);
// Gives the player's new ticket.
wire_bytes hosted_admit(hosted_room *hosted, uint32_t player_id);
void hosted_remove(hosted_room *hosted, uint32_t player_id);

// room_outputs.c: the one way out for outputs. The context is a hosted_room.
room_listener hosted_hear;
