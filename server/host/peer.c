// A peer's life: its frames in, its queue out, and the limits on both.
#include <string.h>

#include "host/private.h"
#include "protocol/peek.h"

// Buffers go back to the host once written, so an idle peer has none and a busy one finds a warm
// one.
#define NEW_BUFFER_BYTES 512
#define SPARE_BUFFER_LIMIT (128u << 10)
#define SPARE_TOTAL_LIMIT (4u << 20)
// A larger one is kept only while it is well used; else each in turn would grow to hold a snapshot.
#define SMALL_BUFFER_BYTES 1024

#define CLIENT_BURST_US 1000000 // A second's messages may come at once.
#define CLIENT_HOLD_MS 10
// After this, a control connection's requests wait too, or each might put off the replies again.
#define WRITE_HOLD_MS 20
// For a frame that only an import may be so large as, to show that it is one.
#define LARGE_FRAME_PROOF_MS 1000

static void take_buffer(host_peer *peer) {
    host *self = peer->host;
    if (self->spare_buffers.count) {
        peer->out = self->spare_buffers.items[--self->spare_buffers.count];
        self->spare_bytes -= peer->out.capacity;
    } else {
        array_reserve(&peer->out, NEW_BUFFER_BYTES);
    }
}

static void give_back_buffer(host_peer *peer) {
    host *self = peer->host;
    uint32_t size = peer->out.capacity;
    bool is_worth_keeping =
        size <= SMALL_BUFFER_BYTES || (size <= SPARE_BUFFER_LIMIT && peer->out.count >= size / 8);
    if (size && is_worth_keeping && self->spare_bytes + size <= SPARE_TOTAL_LIMIT) {
        array_push(&self->spare_buffers, (byte_array){peer->out.items, 0, size});
        self->spare_bytes += size;
        peer->out = (byte_array){0};
    } else {
        array_free(&peer->out);
    }
}

void host_free_spare_buffers(host *self) {
    for (uint32_t i = 0; i < self->spare_buffers.count; i++)
        free(self->spare_buffers.items[i].items);
    array_free(&self->spare_buffers);
}

static void queue_frame(host_peer *peer, wire_bytes frame) {
    if (!peer->out.items)
        take_buffer(peer);
    bytes_append(&peer->out, frame.data, frame.size);
    host_mark_pending(peer);
}

static void end_as_too_slow(host_peer *peer) {
    host_end(peer, REASON_OVERLOADED,
             is_client(peer)
                 ? "too much is waiting to be sent to this client; read faster, and resume"
                 : "too much is waiting to be sent; read faster, then connect again and catch up "
                   "with watch_room and get_room");
}

void host_send(host_peer *peer, wire_bytes frame) {
    if (peer->state == PEER_ENDED)
        return;
    queue_frame(peer, frame);
    // A client's own, lower limit is tested after the write, so that a snapshot gets its chance.
    if (peer->out.count + peer->unsent > CONTROL_UNSENT_LIMIT)
        end_as_too_slow(peer);
}

// When it has been quiet for too long.
static uint64_t patience_ends(const host_peer *peer) {
    const config_limits *limits = peer->host->limits;
    if (peer->unproven_since)
        return peer->unproven_since + LARGE_FRAME_PROOF_MS;
    if (peer->state == PEER_STRANGER)
        return peer->active_at + limits->hello_ms;
    if (is_client(peer))
        return peer->active_at + limits->client_silence_ms;
    return peer->unsent || peer->has_said_all ? peer->active_at + limits->control_stall_ms
                                              : DEADLINE_NEVER;
}

static bool waits_for_room(const host_peer *peer) {
    if (is_client(peer))
        return peer->player &&
               (peer->awaits_welcome || peer->player->waiting_inputs > PLAYER_WAITING_LIMIT);
    const hosted_room *hosted =
        peer->blocked_by ? id_map_get(&peer->host->rooms, peer->blocked_by) : NULL;
    return peer->awaits_import || peer->host->takes_no_requests ||
           (peer->awaits_write &&
            host_now(peer->host) > peer->awaits_write_since + WRITE_HOLD_MS) ||
           peer->waiting_listings >= LISTINGS_WAITING_LIMIT ||
           (hosted && hosted->waiting.bytes > ROOM_WAITING_BYTES);
}

static bool must_hold(const host_peer *peer) {
    if (waits_for_room(peer))
        return true;
    if (peer->port == PORT_CONTROL)
        return peer->out.count + peer->unsent > CONTROL_HOLD_BYTES;
    return peer->busy_until_us > host_now(peer->host) * 1000 + CLIENT_BURST_US;
}

// Messages do not move it: when it falls due, it looks whether there was one.
static void set_deadline(host_peer *peer) {
    uint64_t now = host_now(peer->host), at = patience_ends(peer);
    if (peer->state == PEER_ENDED)
        at = DEADLINE_NEVER;
    else if (peer->is_held && (is_client(peer) || waits_for_room(peer)))
        at = now + CLIENT_HOLD_MS;
    else if (peer->is_held && !must_hold(peer))
        at = now;
    deadline_set(peer->host->setup.schedule, &peer->deadline, at);
}

static void count_state(const host_peer *peer, int64_t change) {
    metrics *counts = peer->host->setup.metrics;
    if (peer->state != PEER_ENDED)
        metric_add(peer->state == PEER_KNOWN ? &counts->connections[peer->port]
                                             : &counts->strangers[peer->port],
                   change);
}

void host_set_state(host_peer *peer, peer_state state) {
    count_state(peer, -1);
    peer->state = state;
    count_state(peer, 1);
    peer->active_at = host_now(peer->host);
    set_deadline(peer);
    host_mark_pending(peer);
}

static void log_end(const host_peer *peer, reason_code reason, const char *detail) {
    const hosted_player *player = peer->player;
    bool is_routine = reason == REASON_NONE || reason == REASON_REMOVED ||
                      reason == REASON_SHUTTING_DOWN || reason == REASON_MOVED;
#define LOG_END(level)                                                                             \
    LOG(level, "connection_closed", log_text("port", port_names[peer->port]),                      \
        log_text("address", address_format(&peer->address).text),                                  \
        log_text("room", player ? player->hosted->name : NULL),                                    \
        log_number(player ? "player" : NULL, player ? player->id : 0),                             \
        log_text("reason", reason_name(reason)), log_text("detail", detail))
    // Each has its own allowance, so that a flood of strangers hides nothing about the others.
    if (peer->port == PORT_CONTROL && peer->state == PEER_KNOWN)
        LOG_END(is_routine ? LEVEL_INFO : LEVEL_WARN);
    else if (peer->state == PEER_KNOWN)
        LOG_END(is_routine ? LEVEL_DEBUG : LEVEL_INFO);
    else
        LOG_END(is_routine ? LEVEL_DEBUG : LEVEL_INFO); // NOLINT(bugprone-branch-clone)
}

static void finish_ending(host_peer *peer, reason_code reason, const char *detail) {
    metric_add(&peer->host->setup.metrics->disconnects[peer->port][reason], 1);
    log_end(peer, reason, detail);
    peer->end_reason = reason;
    host_set_state(peer, PEER_ENDED);
}

void host_end_moved(host_peer *peer, const char *address, const char *detail) {
    if (peer->state == PEER_ENDED)
        return;
    queue_frame(peer, encode_moved(&peer->host->goodbye_encoder, address, detail));
    finish_ending(peer, REASON_MOVED, detail);
}

void host_end_import(host_peer *peer) {
    peer->awaits_import = false;
    set_deadline(peer);
}

void host_end_request(host_peer *peer, uint64_t request_id, reason_code reason,
                      const char *detail) {
    if (peer->state == PEER_ENDED)
        return;
    if (reason) {
        encoder *own = &peer->host->goodbye_encoder;
        queue_frame(peer, is_client(peer) ? encode_goodbye(own, reason, detail)
                                          : encode_outcome(own, request_id, reason, detail));
    }
    finish_ending(peer, reason, detail);
}

void host_end(host_peer *peer, reason_code reason, const char *detail) {
    host_end_request(peer, 0, reason, detail);
}

void host_receive_end(host_peer *peer) {
    if (peer->state != PEER_KNOWN || !peer->unanswered) {
        host_end(peer, REASON_NONE, NULL);
        return;
    }
    peer->has_said_all = true;
    peer->active_at = host_now(peer->host);
    set_deadline(peer);
}

void host_answer(host_peer *peer, wire_bytes reply) {
    ASSERT(peer->unanswered > 0);
    host_send(peer, reply);
    if (--peer->unanswered == 0 && peer->has_said_all)
        host_end(peer, REASON_NONE, NULL);
}

void host_answer_in_parts(host_peer *peer, wire_bytes head, byte_array *rest) {
    if (peer->state != PEER_ENDED) {
        queue_frame(peer, head);
        bytes_move(&peer->out, rest);
    }
    host_answer(peer, (wire_bytes){0});
}

static uint32_t frame_limit(const host_peer *peer) {
    if (is_client(peer))
        return CLIENT_FRAME_LIMIT;
    return peer->state == PEER_KNOWN ? CONTROL_FRAME_LIMIT : STRANGER_CONTROL_FRAME_LIMIT;
}

void host_end_as_too_large(host_peer *peer) {
    problem why;
    problem_set(&why,
                "a frame is over the limit of %u bytes; send a varint byte count, then one "
                "protobuf message",
                frame_limit(peer));
    host_end(peer, REASON_LIMIT_EXCEEDED, why.text);
}

static void count_against_rate(host_peer *peer) {
    peer->busy_until_us = LARGER(peer->busy_until_us, host_now(peer->host) * 1000) +
                          1000000 / peer->host->limits->client_messages_per_second;
}

static void take_frame(host_peer *peer, wire_bytes frame) {
    host *self = peer->host;
    uint64_t started = stopwatch_ns();
    if (is_client(peer)) {
        peer->active_at = host_now(self);
        count_against_rate(peer);
        client_take_frame(peer, frame);
    } else {
        peer->unproven_since = 0;
        control_take_frame(peer, frame);
    }
    metrics *counts = self->setup.metrics;
    histogram_add(is_client(peer) ? &counts->client_message_time : &counts->control_request_time,
                  stopwatch_ns() - started);
}

static void set_held(host_peer *peer, bool is_held) {
    peer->is_held = is_held;
    metric_add(&peer->host->setup.metrics->holds[peer->port], is_held);
    set_deadline(peer);
    host_mark_pending(peer);
}

void host_count_empty_message(host_peer *peer) {
    count_against_rate(peer);
    if (!peer->is_held && must_hold(peer))
        set_held(peer, true);
}

// Of a frame that has not all come.
static void check_large_frame(host_peer *peer) {
    const frame_reader *reader = &peer->reader;
    if (reader->length <= CONTROL_FRAME_LIMIT)
        return;
    uint32_t body = peek_request_body((wire_bytes){reader->split.items, reader->split.count});
    if (body == NAVGATE__V1__REQUEST__BODY_IMPORT_ROOM)
        peer->unproven_since = 0;
    else if (body)
        host_end_as_too_large(peer);
    else if (!peer->unproven_since)
        peer->unproven_since = host_now(peer->host);
    set_deadline(peer);
}

void host_receive(host_peer *peer, wire_bytes input) {
    while (peer->state != PEER_ENDED && !peer->is_held) {
        wire_bytes frame;
        uint32_t limit =
            frame_limit(peer) == CONTROL_FRAME_LIMIT ? IMPORT_FRAME_LIMIT : frame_limit(peer);
        frame_status status = frame_next(&peer->reader, &input, limit, &frame);
        if (status == FRAME_NEED_MORE) {
            check_large_frame(peer);
            return;
        }
        if (status == FRAME_TOO_LARGE)
            host_end_as_too_large(peer);
        else
            take_frame(peer, frame);
        if (must_hold(peer))
            set_held(peer, true);
    }
    if (peer->state != PEER_ENDED)
        bytes_append(&peer->unread, input.data, input.size);
}

static void resume_reading(host_peer *peer) {
    byte_array unread = peer->unread;
    peer->unread = (byte_array){0};
    set_held(peer, false);
    host_receive(peer, (wire_bytes){unread.items, unread.count});
    free(unread.items);
}

static const char *timeout_detail(const host_peer *peer) {
    if (is_client(peer))
        return peer->state == PEER_KNOWN ? "silent for too long; send a Ping now and then"
                                         : "no Hello in time; send it as soon as you connect";
    if (peer->has_said_all && !peer->unsent)
        return "a reply is still to come; keep the connection open both ways until it does";
    return peer->state == PEER_KNOWN
               ? "this connection stopped reading; connect again and catch up with watch_room "
                 "and get_room"
               : "no Authenticate in time; send it as soon as you connect";
}

static void on_deadline(deadline *due) {
    host_peer *peer = OWNER_OF(due, host_peer, deadline);
    if (peer->awaits_welcome)
        client_ask_to_join(peer);
    if (is_client(peer) && peer->is_held && peer->state == PEER_KNOWN)
        peer->active_at = host_now(peer->host);
    if (peer->is_held && !must_hold(peer))
        resume_reading(peer);
    else if (patience_ends(peer) <= host_now(peer->host) && peer->unproven_since)
        host_end_as_too_large(peer);
    else if (patience_ends(peer) <= host_now(peer->host))
        host_end(peer, REASON_TIMED_OUT, timeout_detail(peer));
    set_deadline(peer);
}

void host_open(host *self, host_peer *peer, port_kind port, const socket_address *address) {
    peer->host = self;
    peer->port = port;
    peer->queue = &self->writes_by_port[port];
    peer->address = *address;
    peer->active_at = host_now(self);
    peer->deadline.on_due = on_deadline;
    count_state(peer, 1);
    set_deadline(peer);
}

static void leave_rooms(host_peer *peer) {
    if (is_client(peer))
        client_leave(peer);
    else
        control_leave(peer);
}

host_peer *host_next_pending(host *self) {
    host_peer *peer = host_take_pending(self);
    while (peer && peer->awaits_write)
        peer = host_take_pending(self);
    if (peer && peer->state == PEER_ENDED)
        leave_rooms(peer);
    return peer;
}

static void set_unsent(host_peer *peer, size_t unsent) {
    metric_add(&peer->host->setup.metrics->unsent_bytes[peer->port],
               (int64_t)unsent - (int64_t)peer->unsent);
    peer->unsent = unsent;
}

void host_sent(host_peer *peer, size_t unsent, bool progressed) {
    give_back_buffer(peer);
    if (peer->has_first_welcome_unsent)
        client_note_welcome_sent(peer);
    if (peer->port == PORT_CONTROL) {
        if (peer->state == PEER_KNOWN && (progressed || !peer->unsent))
            peer->active_at = host_now(peer->host);
        set_unsent(peer, unsent);
        set_deadline(peer);
    } else if (unsent != peer->unsent) {
        set_unsent(peer, unsent);
        uint64_t total = metric_of_clients(peer->host->setup.metrics->unsent_bytes);
        if (unsent > (total > TOTAL_UNSENT_LIMIT ? CROWDED_UNSENT_LIMIT : CLIENT_UNSENT_LIMIT))
            end_as_too_slow(peer);
    }
}

void host_release(host_peer *peer) {
    host_end(peer, REASON_NONE, NULL);
    leave_rooms(peer);
    saving_release_frames(peer);
    host_unmark_pending(peer);
    set_unsent(peer, 0);
    give_back_buffer(peer);
    frame_reader_free(&peer->reader);
    array_free(&peer->unread);
}
