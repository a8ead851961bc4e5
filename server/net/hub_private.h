// What the hub's files share. The loop's thread.
#pragma once

#include "journal/journal.h"
#include "net/hub.h"
#include "net/limits.h"
#include "net/tickets.h"
#include "net/to_wire.h"
#include "wire/decode.h"

typedef struct hosted_room {
    hub *hub;
    room *rules;
    journal *journal;
    ARRAY(peer_link *) watchers;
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
    hosted_room *room;
    peer_link *link; // NULL while it is not connected.
    uint32_t id;
    uint64_t admitted_at, left_at;
    ticket_holder tickets;
} hosted_player;

struct hub {
    hub_setup host;
    const catalog *catalog;
    const config_limits *limits;
    TAILQ_HEAD(, peer_link) pending;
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
    decode_arena arena;
};

static inline uint64_t hub_now(const hub *self) {
    return self->host.schedule->now;
}

// peer.c
void link_send(peer_link *link, wire_bytes frame);
// Sends the one Reply to a request of a known control connection.
void link_answer(peer_link *link, wire_bytes reply);
// As hub_end, but the last frame answers that request.
void link_end(peer_link *link, uint64_t request_id, reason_code reason, const char *detail);
void link_set_state(peer_link *link, peer_state state);
void link_free_spare_buffers(hub *self);

// client_messages.c and control_requests.c
void client_take_frame(peer_link *link, wire_bytes frame);
void control_take_frame(peer_link *link, wire_bytes frame);
// These take an ended peer out of its rooms, so no room's listener may call them.
void client_leave(peer_link *link);
void control_leave(peer_link *link);

// hosted_room.c
hosted_room *hosted_find(const hub *self, const char *name);
hosted_room *hosted_open(hub *self, const char *name, const map_generation *map,
                         uint32_t view_radius);
// The one way in for inputs.
void hosted_apply(hosted_room *hosted, const room_input *input);
// The reason is for its players' Goodbye.
void hosted_close(hosted_room *hosted, reason_code reason, const char *detail);
void hosted_watch(hosted_room *hosted, peer_link *link);
// Leaves the link's own list alone.
void hosted_unwatch(hosted_room *hosted, const peer_link *link);
// Gives the player's new ticket.
wire_bytes hosted_admit(hosted_room *hosted, uint32_t player_id);
void hosted_remove(hosted_room *hosted, uint32_t player_id);

// room_outputs.c: the one way out for outputs. The context is a hosted_room.
room_listener hosted_hear;
