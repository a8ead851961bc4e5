#include "transport/connection.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

// Once handshakes have had this much of a pass, the rest wait for the next.
#define HANDSHAKE_PASS_NS 1000000
#define DISCARD_LIMIT (256u << 10)
// The system would take megabytes of a listing at once, and the loop with them.
#define CONTROL_WRITE_LIMIT (256u << 10)

static void move_to_list(connection *self, connection_list *list) {
    if (self->list) {
        TAILQ_REMOVE(&self->list->oldest_first, self, in_list);
        self->list->count--;
    }
    self->list = list;
    if (list) {
        TAILQ_INSERT_TAIL(&list->oldest_first, self, in_list);
        list->count++;
    }
}

static size_t unsent_size(const connection *self) {
    return self->backlog.count - self->backlog_start;
}

static void on_closed(uv_handle_t *handle) {
    free(handle->data);
}

static void close_now(connection *self) {
    // A reset frees the system's buffers at once, and cannot be taken for an orderly end.
    if (unsent_size(self))
        setsockopt(self->socket, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1},
                   sizeof(struct linger));
    host_release(&self->peer);
    move_to_list(self, NULL);
    deadline_set(self->owner->setup.schedule, &self->goodbye, DEADLINE_NEVER);
    self->transport->close(self);
    websocket_layer_free(self->websocket);
    array_free(&self->backlog);
    uv_close((uv_handle_t *)&self->poll, on_closed);
    close(self->socket);
}

static void on_goodbye_over(deadline *due) {
    close_now(OWNER_OF(due, connection, goodbye));
}

// How much the system took, or -1 if the connection is broken.
static ssize_t write_once(connection *self, const uint8_t *data, size_t size, int flags) {
    ssize_t count = size ? send(self->socket, data, size, MSG_NOSIGNAL | flags) : 0;
    if (count < 0)
        return errno == EAGAIN || errno == EINTR ? 0 : -1;
    metric_add(&self->owner->setup.metrics->sent_bytes[self->peer.port], count);
    return count;
}

static void forget_written(connection *self, uint32_t count) {
    byte_array *backlog = &self->backlog;
    self->backlog_start += count;
    if (self->backlog_start < backlog->count / 2 || !count)
        return;
    backlog->count -= self->backlog_start;
    memmove(backlog->items, backlog->items + self->backlog_start, backlog->count);
    self->backlog_start = 0;
    if (!backlog->count)
        array_free(backlog);
}

static bool is_last_write(const connection *self) {
    return self->peer.state == PEER_ENDED && self->stage == STAGE_OPEN;
}

// Valid until the next call, for any connection.
static byte_array *wrap_queued(connection *self) {
    byte_array *plain = &self->peer.out;
    bool is_last = is_last_write(self);
    if (self->websocket) {
        byte_array *messages = &self->owner->messages;
        messages->count = 0;
        websocket_layer_wrap(self->websocket, (wire_bytes){plain->items, plain->count}, is_last,
                             messages);
        plain = messages;
    }
    return self->transport->wrap(self, plain, is_last);
}

// False if the connection is broken. With `ends_stream`, a shutdown follows if all is taken.
static bool write_queued(connection *self, bool ends_stream) {
    byte_array *fresh = wrap_queued(self);
    ssize_t written;
    if (self->backlog.count || fresh->count > CONTROL_WRITE_LIMIT) {
        bytes_move(&self->backlog, fresh);
        size_t size = is_client(&self->peer) ? unsent_size(self)
                                             : SMALLER(unsent_size(self), CONTROL_WRITE_LIMIT);
        written = write_once(self, self->backlog.items + self->backlog_start, size, 0);
        if (written > 0)
            forget_written(self, (uint32_t)written);
    } else {
        // The Goodbye and the end of the stream then share a packet.
        written = write_once(self, fresh->items, fresh->count, ends_stream ? MSG_MORE : 0);
        if (written >= 0 && (size_t)written < fresh->count)
            bytes_append(&self->backlog, fresh->items + written, fresh->count - (size_t)written);
    }
    host_sent(&self->peer, unsent_size(self), written > 0);
    return written >= 0;
}

static void set_stage(connection *self, int stage, uint32_t wait_ms) {
    schedule *timers = self->owner->setup.schedule;
    self->stage = stage;
    deadline_set(timers, &self->goodbye, timers->now + wait_ms);
}

// False when there is nothing left to wait for.
static bool say_goodbye(connection *self) {
    if (self->stage == STAGE_OPEN) {
        set_stage(self, STAGE_WRITING_GOODBYE, GOODBYE_WRITE_MS);
        if (self->list == &self->owner->known)
            move_to_list(self, &self->owner->leaving);
    }
    if (self->stage == STAGE_WRITING_GOODBYE && !unsent_size(self)) {
        set_stage(self, STAGE_LINGERING, GOODBYE_LINGER_MS);
        shutdown(self->socket, SHUT_WR);
    }
    return self->stage != STAGE_LINGERING || !self->has_hung_up;
}

static void on_socket(uv_poll_t *poll, int status, int events);

static void watch_socket(connection *self) {
    bool reads =
        !self->has_hung_up &&
        (self->peer.state == PEER_ENDED ? self->discarded < DISCARD_LIMIT : !self->peer.is_held);
    int events = (reads ? UV_READABLE : 0) | (unsent_size(self) ? UV_WRITABLE : 0);
    if (events != self->events)
        uv_poll_start(&self->poll, events, on_socket);
    self->events = events;
}

static void flush(void *carrier) {
    connection *self = carrier;
    // Read first: the write itself may end the peer, whose Goodbye is then still to be taken.
    peer_state state = self->peer.state;
    if (state == PEER_KNOWN && self->list != &self->owner->known)
        move_to_list(self, &self->owner->known);
    if (write_queued(self, is_last_write(self)) && (state != PEER_ENDED || say_goodbye(self)))
        watch_socket(self);
    else
        close_now(self);
}

void connection_abort(connection *self, reason_code reason, const char *detail) {
    host_end(&self->peer, reason, detail);
    if (!self->peer.awaits_write)
        write_queued(self, false);
    close_now(self);
}

void connection_deliver(connection *self, wire_bytes plain) {
    if (self->websocket)
        websocket_layer_receive(self->websocket, plain);
    else
        host_receive(&self->peer, plain);
}

static void take_bytes(connection *self, wire_bytes input) {
    metric_add(&self->owner->setup.metrics->received_bytes[self->peer.port], (int64_t)input.size);
    if (self->peer.state == PEER_ENDED)
        self->discarded += (uint32_t)input.size;
    else
        self->transport->receive(self, input);
    if (unsent_size(self) > self->peer.unsent)
        host_mark_pending(&self->peer);
}

static void read_once(connection *self) {
    uint8_t *buffer = self->owner->received;
    ssize_t count = recv(self->socket, buffer, READ_BYTES, 0);
    if (count > 0) {
        take_bytes(self, (wire_bytes){buffer, (size_t)count});
    } else if (count == 0 && self->stage != STAGE_LINGERING) {
        self->has_hung_up = true;
        host_receive_end(&self->peer);
        host_mark_pending(&self->peer);
    } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
        close_now(self);
        return;
    }
    // It may be held now, and its write some passes away.
    watch_socket(self);
}

static void read_handshake(connection *self) {
    network *owner = self->owner;
    if (owner->handshake_ns > HANDSHAKE_PASS_NS)
        return;
    uint64_t started = stopwatch_ns();
    read_once(self);
    owner->handshake_ns += stopwatch_ns() - started;
}

static void on_socket(uv_poll_t *poll, int status, int events) {
    connection *self = poll->data;
    network_wake(self->owner);
    if (status < 0) {
        close_now(self);
        return;
    }
    if (events & UV_WRITABLE)
        host_mark_pending(&self->peer);
    if (!(events & UV_READABLE))
        return;
    if (self->transport->has_handshake && self->peer.state == PEER_STRANGER)
        read_handshake(self);
    else
        read_once(self);
}

connection *connection_open(listener *from, int socket, const socket_address *address) {
    network *owner = from->owner;
    connection *self = NEW(connection, 1);
    if (uv_poll_init(owner->setup.loop, &self->poll, socket) != 0) {
        close(socket);
        free(self);
        return NULL;
    }
    self->owner = owner;
    self->socket = socket;
    self->poll.data = self;
    self->goodbye.on_due = on_goodbye_over;
    self->transport = owner->config->uses_tls[from->port] ? &tls_transport : &tcp_transport;
    self->transport->open(self);
    if (from->port == PORT_WEBSOCKET)
        self->websocket = websocket_layer_new(&self->peer, owner->websocket_writer);
    self->peer.flush = flush;
    self->peer.carrier = self;
    host_open(owner->setup.host, &self->peer, from->port, address);
    move_to_list(self, &from->strangers);
    watch_socket(self);
    return self;
}
