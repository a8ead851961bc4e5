// A peer's life: its frames in, its queue out, and the limits on both.
#include <string.h>

#include "net/hub_private.h"

// Buffers go back to the hub once written, so an idle peer has none and a busy one finds a warm
// one.
#define NEW_BUFFER_BYTES 512
#define SPARE_BUFFER_LIMIT (128u << 10)
#define SPARE_TOTAL_LIMIT (4u << 20)
// A larger one is kept only while it is well used; else each in turn would grow to hold a snapshot.
#define SMALL_BUFFER_BYTES 1024

#define CLIENT_BURST_US 1000000 // A second's messages may come at once.
#define CLIENT_HOLD_MS 10

void hub_mark_pending(peer_link *link) {
    if (link->is_pending)
        return;
    TAILQ_INSERT_TAIL(&link->hub->pending, link, pending);
    link->hub->pending_count++;
    link->is_pending = true;
}

static void unmark_pending(peer_link *link) {
    if (!link->is_pending)
        return;
    TAILQ_REMOVE(&link->hub->pending, link, pending);
    link->hub->pending_count--;
    link->is_pending = false;
}

uint32_t hub_pending_count(const hub *self) {
    return self->pending_count;
}

static void take_buffer(peer_link *link) {
    hub *self = link->hub;
    if (self->spare_buffers.count) {
        link->out = self->spare_buffers.items[--self->spare_buffers.count];
        self->spare_bytes -= link->out.capacity;
    } else {
        array_reserve(&link->out, NEW_BUFFER_BYTES);
    }
}

static void give_back_buffer(peer_link *link) {
    hub *self = link->hub;
    uint32_t size = link->out.capacity;
    bool is_worth_keeping =
        size <= SMALL_BUFFER_BYTES || (size <= SPARE_BUFFER_LIMIT && link->out.count >= size / 8);
    if (size && is_worth_keeping && self->spare_bytes + size <= SPARE_TOTAL_LIMIT) {
        array_push(&self->spare_buffers, (byte_array){link->out.items, 0, size});
        self->spare_bytes += size;
        link->out = (byte_array){0};
    } else {
        array_free(&link->out);
    }
}

void link_free_spare_buffers(hub *self) {
    for (uint32_t i = 0; i < self->spare_buffers.count; i++)
        free(self->spare_buffers.items[i].items);
    array_free(&self->spare_buffers);
}

static void queue_frame(peer_link *link, wire_bytes frame) {
    if (!link->out.items)
        take_buffer(link);
    bytes_append(&link->out, frame.data, frame.size);
    hub_mark_pending(link);
}

static void end_as_too_slow(peer_link *link) {
    hub_end(link, REASON_OVERLOADED,
            link->port == PORT_CLIENTS
                ? "too much is waiting to be sent to this client; read faster, and resume"
                : "too much is waiting to be sent; read faster, then connect again and catch up "
                  "with watch_room and get_room");
}

void link_send(peer_link *link, wire_bytes frame) {
    if (link->state == PEER_ENDED)
        return;
    queue_frame(link, frame);
    // A client's own, lower limit is tested after the write, so that a snapshot gets its chance.
    if (link->out.count + link->unsent > CONTROL_UNSENT_LIMIT)
        end_as_too_slow(link);
}

// When it has been quiet for too long.
static uint64_t patience_ends(const peer_link *link) {
    const config_limits *limits = link->hub->limits;
    if (link->state == PEER_STRANGER)
        return link->active_at + limits->hello_ms;
    if (link->port == PORT_CLIENTS)
        return link->active_at + limits->client_silence_ms;
    return link->unsent || link->has_said_all ? link->active_at + limits->control_stall_ms
                                              : DEADLINE_NEVER;
}

static bool must_hold(const peer_link *link) {
    if (link->port == PORT_CONTROL)
        return link->out.count + link->unsent > CONTROL_HOLD_BYTES;
    return link->busy_until_us > hub_now(link->hub) * 1000 + CLIENT_BURST_US;
}

// Messages do not move it: when it falls due, it looks whether there was one.
static void set_deadline(peer_link *link) {
    uint64_t now = hub_now(link->hub), at = patience_ends(link);
    if (link->state == PEER_ENDED)
        at = DEADLINE_NEVER;
    else if (link->is_held && link->port == PORT_CLIENTS)
        at = now + CLIENT_HOLD_MS;
    else if (link->is_held && !must_hold(link))
        at = now;
    deadline_set(link->hub->host.schedule, &link->deadline, at);
}

static void count_state(const peer_link *link, int64_t change) {
    metrics *counts = link->hub->host.metrics;
    if (link->state != PEER_ENDED)
        metric_add(link->state == PEER_KNOWN ? &counts->connections[link->port]
                                             : &counts->strangers[link->port],
                   change);
}

void link_set_state(peer_link *link, peer_state state) {
    count_state(link, -1);
    link->state = state;
    count_state(link, 1);
    link->active_at = hub_now(link->hub);
    set_deadline(link);
    hub_mark_pending(link);
}

static void log_end(const peer_link *link, reason_code reason, const char *detail) {
    const hosted_player *player = link->player;
    bool is_routine =
        reason == REASON_NONE || reason == REASON_REMOVED || reason == REASON_SHUTTING_DOWN;
#define LOG_END(level)                                                                             \
    LOG(level, "connection_closed", log_text("port", port_names[link->port]),                      \
        log_text("address", address_format(&link->address).text),                                  \
        log_text("room", player ? player->room->name : NULL),                                      \
        log_number(player ? "player" : NULL, player ? player->id : 0),                             \
        log_text("reason", reason_name(reason)), log_text("detail", detail))
    // Each has its own allowance, so that a flood of strangers hides nothing about the others.
    if (link->port == PORT_CONTROL && link->state == PEER_KNOWN)
        LOG_END(is_routine ? LEVEL_INFO : LEVEL_WARN);
    else if (link->state == PEER_KNOWN)
        LOG_END(is_routine ? LEVEL_DEBUG : LEVEL_INFO);
    else
        LOG_END(is_routine ? LEVEL_DEBUG : LEVEL_INFO); // NOLINT(bugprone-branch-clone)
}

void link_end(peer_link *link, uint64_t request_id, reason_code reason, const char *detail) {
    if (link->state == PEER_ENDED)
        return;
    if (reason) {
        encoder *own = &link->hub->goodbye_encoder;
        queue_frame(link, link->port == PORT_CLIENTS
                              ? encode_goodbye(own, reason, detail)
                              : encode_verdict(own, request_id, reason, detail));
    }
    metric_add(&link->hub->host.metrics->disconnects[link->port][reason], 1);
    log_end(link, reason, detail);
    link_set_state(link, PEER_ENDED);
}

void hub_end(peer_link *link, reason_code reason, const char *detail) {
    link_end(link, 0, reason, detail);
}

void hub_receive_end(peer_link *link) {
    if (link->state != PEER_KNOWN || !link->unanswered) {
        hub_end(link, REASON_NONE, NULL);
        return;
    }
    link->has_said_all = true;
    link->active_at = hub_now(link->hub);
    set_deadline(link);
}

void link_answer(peer_link *link, wire_bytes reply) {
    link_send(link, reply);
    if (--link->unanswered == 0 && link->has_said_all)
        hub_end(link, REASON_NONE, NULL);
}

static uint32_t frame_limit(const peer_link *link) {
    if (link->port == PORT_CLIENTS)
        return CLIENT_FRAME_LIMIT;
    return link->state == PEER_KNOWN ? CONTROL_FRAME_LIMIT : STRANGER_CONTROL_FRAME_LIMIT;
}

static void end_as_too_large(peer_link *link) {
    problem why;
    problem_set(&why,
                "a frame is over the limit of %u bytes; send a varint byte count, then one "
                "protobuf message",
                frame_limit(link));
    hub_end(link, REASON_LIMIT_EXCEEDED, why.text);
}

static void take_frame(peer_link *link, wire_bytes frame) {
    hub *self = link->hub;
    uint64_t started = stopwatch_ns();
    if (link->port == PORT_CLIENTS) {
        uint64_t now_us = hub_now(self) * 1000;
        link->active_at = hub_now(self);
        link->busy_until_us = (link->busy_until_us > now_us ? link->busy_until_us : now_us) +
                              1000000 / self->limits->client_messages_per_second;
        client_take_frame(link, frame);
    } else {
        control_take_frame(link, frame);
    }
    histogram_add(&self->host.metrics->message_time[link->port], stopwatch_ns() - started);
}

static void set_held(peer_link *link, bool is_held) {
    link->is_held = is_held;
    metric_add(&link->hub->host.metrics->holds[link->port], is_held);
    set_deadline(link);
    hub_mark_pending(link);
}

void hub_receive(peer_link *link, wire_bytes input) {
    while (link->state != PEER_ENDED && !link->is_held) {
        wire_bytes frame;
        frame_status status = frame_next(&link->reader, &input, frame_limit(link), &frame);
        if (status == FRAME_NEED_MORE)
            return;
        if (status == FRAME_TOO_LARGE)
            end_as_too_large(link);
        else
            take_frame(link, frame);
        if (must_hold(link))
            set_held(link, true);
    }
    if (link->state != PEER_ENDED)
        bytes_append(&link->unread, input.data, input.size);
}

static void resume_reading(peer_link *link) {
    byte_array unread = link->unread;
    link->unread = (byte_array){0};
    set_held(link, false);
    hub_receive(link, (wire_bytes){unread.items, unread.count});
    free(unread.items);
}

static const char *timeout_detail(const peer_link *link) {
    if (link->port == PORT_CLIENTS)
        return link->state == PEER_KNOWN ? "silent for too long; send a Ping now and then"
                                         : "no Hello in time; send it as soon as you connect";
    if (link->has_said_all && !link->unsent)
        return "a reply is still to come; keep the connection open both ways until it does";
    return link->state == PEER_KNOWN
               ? "this connection stopped reading; connect again and catch up with watch_room "
                 "and get_room"
               : "no Authenticate in time; send it as soon as you connect";
}

static void on_deadline(deadline *due) {
    peer_link *link = OWNER_OF(due, peer_link, deadline);
    if (link->is_held && !must_hold(link))
        resume_reading(link);
    else if (patience_ends(link) <= hub_now(link->hub))
        hub_end(link, REASON_TIMED_OUT, timeout_detail(link));
    set_deadline(link);
}

void hub_open(hub *self, peer_link *link, port_kind port, const socket_address *address) {
    link->hub = self;
    link->port = port;
    link->address = *address;
    link->active_at = hub_now(self);
    link->deadline.on_due = on_deadline;
    count_state(link, 1);
    set_deadline(link);
}

static void leave_rooms(peer_link *link) {
    if (link->port == PORT_CLIENTS)
        client_leave(link);
    else
        control_leave(link);
}

peer_link *hub_next_pending(hub *self) {
    peer_link *link = TAILQ_FIRST(&self->pending);
    if (!link)
        return NULL;
    unmark_pending(link);
    if (link->state == PEER_ENDED)
        leave_rooms(link);
    return link;
}

static void set_unsent(peer_link *link, size_t unsent) {
    metric_add(&link->hub->host.metrics->unsent_bytes[link->port],
               (int64_t)unsent - (int64_t)link->unsent);
    link->unsent = unsent;
}

void hub_sent(peer_link *link, size_t unsent, bool progressed) {
    give_back_buffer(link);
    if (link->port == PORT_CONTROL) {
        if (link->state == PEER_KNOWN && (progressed || !link->unsent))
            link->active_at = hub_now(link->hub);
        set_unsent(link, unsent);
        set_deadline(link);
    } else if (unsent != link->unsent) {
        set_unsent(link, unsent);
        uint64_t total = metric_get(&link->hub->host.metrics->unsent_bytes[PORT_CLIENTS]);
        if (unsent > (total > TOTAL_UNSENT_LIMIT ? CROWDED_UNSENT_LIMIT : CLIENT_UNSENT_LIMIT))
            end_as_too_slow(link);
    }
}

void hub_release(peer_link *link) {
    hub_end(link, REASON_NONE, NULL);
    leave_rooms(link);
    unmark_pending(link);
    set_unsent(link, 0);
    give_back_buffer(link);
    frame_reader_free(&link->reader);
    array_free(&link->unread);
}
