// What the host's files share. The loop's thread.
#pragma once

#include "base/assert.h"
#include "host/forwarding.h"
#include "host/host.h"
#include "host/limits.h"
#include "host/saving.h"
#include "host/tickets.h"
#include "journal/journal.h"
#include "protocol/encode.h"
#include "protocol/inbox.h"
#include "world/snapshot.h"

#define MAP_VERSION_LENGTH 64
#define ROOM_HAS_MOVED "the room has moved; resume at `address`"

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
    bool is_in_step, is_step_a_request, is_behind, is_late;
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
    room_saving saving;
    struct {
        request_tag asker;         // While its snapshot is being made.
        char *successor;           // NULL: it plays on.
        char *websocket_successor; // NULL: the same.
        uint64_t closer;           // The connection whose export has closed it.
    } export;
    uint64_t mending_ends;  // After a crash, Hello is refused until then.
    uint32_t lost_time;     // What a crash took from it, until resume_room.
    bool is_saved_for_good; // It ends here only to go on in the next daemon.
    char name[ROOM_NAME_LIMIT + 1];
} hosted_room;

typedef struct hosted_player {
    hosted_room *hosted;
    host_peer *peer; // NULL while it is not connected.
    uint32_t id;
    int64_t admitted_at, left_at; // Those of a restored room may be before the clock's start.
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
    uint64_t unix_time; // At host_now, which stands still however long saving or restoring takes.
    ARRAY(byte_array) spare_buffers;
    size_t spare_bytes;
    encoder encoder;
    encoder goodbye_encoder; // A peer may end while a frame is on its way to the others.
    nav_scratch *scratch;
    id_map rooms, rooms_by_name, controls;
    ticket_book tickets;
    forwarding moved_tickets;
    control_secret secret;
    uint64_t boot_id, last_serial, crash_count;
    uint32_t lost_time;
    bool is_draining, takes_no_requests;
    host_saving saving;
    decode_arena arena, inbox_arena;
};

static inline uint64_t host_now(const host *self) {
    return self->setup.schedule->now;
}

static inline bool is_mending(const hosted_room *hosted) {
    return host_now(hosted->host) < hosted->mending_ends;
}

static inline bool changes_players(input_kind kind) {
    return kind == INPUT_ADMIT_PLAYER || kind == INPUT_REMOVE_PLAYER;
}

// host.c: why there can be no new room of that name, or REASON_NONE.
reason_code host_refuses_room(const host *self, const char *name, problem *why);

// peer.c
void host_send(host_peer *peer, wire_bytes frame);
// Sends the one Reply to a request of a known control connection.
void host_answer(host_peer *peer, wire_bytes reply);
// The same for one in two parts. It may swap buffers with `rest`, as bytes_move does.
void host_answer_in_parts(host_peer *peer, wire_bytes head, byte_array *rest);
// As host_end, but the last frame answers that request.
void host_end_request(host_peer *peer, uint64_t request_id, reason_code reason, const char *detail);
// With a Goodbye that says MOVED, and where to.
void host_end_moved(host_peer *peer, const char *address, const char *detail);
void host_end_as_too_large(host_peer *peer);
// Its requests are read again.
void host_end_import(host_peer *peer);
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
// Once the Welcome for its admission ticket has left.
void client_note_welcome_sent(host_peer *peer);
// Parts a player from its peer, without telling the room.
void client_detach(hosted_player *player);
// These take an ended peer out of its rooms, so no room's listener may call them.
void client_leave(host_peer *peer);
void control_leave(host_peer *peer);

// hosted_room.c
hosted_room *hosted_find(const host *self, const char *name);
// The caller owns it until hosted_list, and gives it its room meanwhile.
hosted_room *hosted_new(host *self, const char *name);
room_setup hosted_setup(hosted_room *hosted, const map_generation *map);
void hosted_list(hosted_room *hosted);
// With the room's map, once its file is written.
void hosted_answer_opening(hosted_room *hosted, request_tag asker);
hosted_room *hosted_open(host *self, const char *name, const map_generation *map,
                         vision_settings vision);
// Frees its name at once, and the room when it has done what came before. The reason and the static
// detail are for its players' Goodbye.
void hosted_close(hosted_room *hosted, reason_code reason, const char *detail);
// The same, but the caller sees to INPUT_CLOSE.
void hosted_begin_closing(hosted_room *hosted, reason_code reason, const char *detail);
// With the room's close_reason, before the room can refuse their moves.
void hosted_end_players(hosted_room *hosted);
void hosted_finish_closing(hosted_room *hosted);
void hosted_note_progress(hosted_room *hosted);
void hosted_watch(hosted_room *hosted, host_peer *peer);
// Leaves the peer's own list alone.
void hosted_unwatch(hosted_room *hosted, const host_peer *peer);
// Makes one with no ticket if there is none.
hosted_player *hosted_player_of(hosted_room *hosted, uint32_t player_id);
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
// Only the step that it is in, if any.
void hosted_finish_step(hosted_room *hosted);
// For a room that is between steps: at its own time, and ahead of its inbox.
void hosted_apply_at_once(hosted_room *hosted, const decoded_input *input);
void host_serve_backlog(deadline *due);

// saving.c. Without a state folder, only the first two do anything.
// Around a step that makes a snapshot, for a checkpoint, an export or both.
void saving_begin(hosted_room *hosted);
void saving_finish(hosted_room *hosted);
// For a room that is between steps.
void saving_checkpoint_now(hosted_room *hosted);
void saving_write_checkpoint(hosted_room *hosted, wire_bytes sealed);
void saving_mark_unsaved(hosted_room *hosted);
void saving_note_progress(hosted_room *hosted);
// Keeps an admit_player or remove_player, for the change that it may make.
void saving_note_request(hosted_room *hosted, wire_bytes request);
// The player is NULL if it was removed.
void saving_write_change(hosted_room *hosted, const hosted_player *player, bool with_request);
void saving_delete(hosted_room *hosted);
// Straight after one of those writes: the peer, if any, is sent nothing until it is done.
void saving_hold_frames(const hosted_room *hosted, host_peer *peer);
void saving_release_frames(host_peer *peer);

// player_records.c
// Completes a snapshot of the room's present moment with its players.
void record_seal(const hosted_room *hosted, byte_array *saved);
// The caller frees it.
byte_array record_of_change(const host *self, const hosted_player *player, wire_bytes request);
// It lives in the arena. NULL if it is damaged.
const Navgate__V1__RoomRecord *record_open(decode_arena *arena, wire_bytes bytes, problem *why);
// Milliseconds since a moment that was `earlier_by` before the record's own.
uint64_t record_age(const host *self, const Navgate__V1__RoomRecord *record, uint64_t earlier_by);
void record_give_players(const Navgate__V1__RoomRecord *record, hosted_room *hosted);

// exporting.c. False if it has refused the request; otherwise a save must follow.
bool export_begin(hosted_room *hosted, request_tag asker, const Navgate__V1__ExportRoom *request);
void export_forget_successors(hosted_room *hosted);
void export_finish(hosted_room *hosted, wire_bytes sealed);

// restoring.c
void import_begin(host_peer *asker, request_tag tag, const char *name, wire_bytes sealed);

// room_outputs.c: the one way out for outputs. The context is a hosted_room.
room_listener hosted_hear;
