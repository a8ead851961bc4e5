// What the host's files share. The loop's thread.
#pragma once

#include "base/assert.h"
#include "host/host.h"
#include "host/limits.h"
#include "host/tickets.h"
#include "journal/journal.h"
#include "protocol/encode.h"
#include "protocol/inbox.h"

#define MAP_VERSION_LENGTH 64

// Peers that have frames to write. All zeros is an empty one.
typedef struct write_queue {
    TAILQ_HEAD(, host_peer) peers;
    uint32_t count;
    TAILQ_ENTRY(write_queue) among_queues;
} write_queue;

typedef struct hosted_room {
    host *host;
    room *room;
    journal *journal;
    byte_array listing_pages; // For the next reply.
    uint32_t welcomed_player; // Whose snapshot is being sent, or 0.
    uint64_t welcomed_join;
    inbox waiting;                    // Inputs that came while it was behind.
    inbox held;                       // Requests that wait for a part to be placed.
    uint64_t time, step_due;          // Of its last step, and when that was due.
    uint64_t share_time, share_limit; // In that millisecond, its work may come to this.
    uint64_t stall_seen;
    bool is_in_step, is_behind, is_late;
    TAILQ_ENTRY(hosted_room) in_backlog;
    write_queue writes;
    bool is_closing, has_closed;
    reason_code close_reason; // With the detail, for its players.
    const char *close_detail;
    request_tag closed_by; // All zeros unless it was asked for.
    ARRAY(host_peer *) watchers;
    deadline deadline;
    uint64_t check_at; // When to look whether it is abandoned.
    uint64_t used_at;  // When a request, a watcher or a player last left it.
    uint64_t serial;
    uint32_t agent_count, glide_count, obstacle_count;
    uint32_t zone_count;
    uint64_t crowd_passes, sight_lines;
    crossing_counts crossings;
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
    // In the Hello that awaits its Welcome.
    ticket_hash shown_ticket;
    char shown_version[MAP_VERSION_LENGTH + 1];
    uint64_t join_count;       // Tells that Hello from earlier ones.
    uint64_t welcomes_paid_at; // When its snapshots so far are paid for.
    bool has_asked_to_join;    // The room will hear of that Hello.
    bool is_in_room;           // The last that the room will hear is that it connected.
    uint32_t waiting_inputs;
} hosted_player;

struct host {
    host_setup setup;
    const catalog *catalog;
    const config_limits *limits;
    TAILQ_HEAD(, write_queue) write_queues;
    write_queue writes_by_port[PEER_PORT_COUNT]; // For peers that are in no room.
    uint32_t pending_count, writes_in_turn;
    TAILQ_HEAD(, hosted_room) backlog;
    deadline backlog_turn;
    uint64_t stall_began, stall_ended;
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

// writes.c
void host_unmark_pending(host_peer *peer);
void host_set_queue(host_peer *peer, write_queue *queue);
host_peer *host_take_pending(host *self);

// client_messages.c and control_requests.c
void client_take_frame(host_peer *peer, wire_bytes frame);
void control_take_frame(host_peer *peer, wire_bytes frame);
// For a peer that awaits its Welcome: tells its room, unless the player has had too many of late.
void client_ask_to_join(host_peer *peer);
// When the room comes to that input. False if it is not to be given it.
bool client_welcome(hosted_room *hosted, const room_input *connected);
void client_finish_welcome(hosted_room *hosted);
// Parts a player from its peer, without telling the room.
void client_detach(hosted_player *player);
// These take an ended peer out of its rooms, so no room's listener may call them.
void client_leave(host_peer *peer);
void control_leave(host_peer *peer);

// hosted_room.c
hosted_room *hosted_find(const host *self, const char *name);
hosted_room *hosted_open(host *self, const char *name, const map_generation *map,
                         vision_settings vision);
// Frees its name at once, and the room when it has done what came before. The reason and the static
// detail are for its players' Goodbye.
void hosted_close(hosted_room *hosted, reason_code reason, const char *detail);
void hosted_finish_closing(hosted_room *hosted);
void hosted_note_progress(hosted_room *hosted);
void hosted_watch(hosted_room *hosted, host_peer *peer);
// Leaves the peer's own list alone.
void hosted_unwatch(hosted_room *hosted, const host_peer *peer);
// Gives the player's new ticket.
ticket_text hosted_admit(hosted_room *hosted, uint32_t player_id);
void hosted_remove(hosted_room *hosted, uint32_t player_id);

// room_share.c
// The one way in for inputs, and a short form for the host's own.
void hosted_submit(hosted_room *hosted, const decoded_input *input);
void hosted_apply(hosted_room *hosted, room_input input);
// When something in it is due.
void hosted_wake(hosted_room *hosted);
// However long it takes.
void hosted_finish_now(hosted_room *hosted);
void host_serve_backlog(deadline *due);

// room_outputs.c: the one way out for outputs. The context is a hosted_room.
room_listener hosted_hear;
