// An accepted socket, and what the network's files share. The loop's thread.
#pragma once

#include "host/limits.h"
#include "transport/network.h"
#include "transport/transport.h"
#include "transport/websocket.h"

// Small, so that no connection has the loop for long.
#define READ_BYTES 4096

struct connection {
    // What a write touches comes first, next to the start of `peer`.
    network *owner;
    int socket;
    int events; // What `poll` waits for.
    const transport *transport;
    void *transport_state;
    websocket_layer *websocket; // Between the transport and the host, or NULL.
    byte_array backlog;         // What the system has not taken, from `backlog_start`.
    uint32_t backlog_start;
    bool has_hung_up; // The peer will send no more.
    struct connection_list *list;
    host_peer peer;

    uint32_t discarded; // Bytes read since it ended.
    enum {
        STAGE_OPEN,
        STAGE_WRITING_GOODBYE,
        STAGE_LINGERING
    } stage;
    deadline goodbye;
    TAILQ_ENTRY(connection) in_list;
    uv_poll_t poll;
};

typedef struct connection_list {
    TAILQ_HEAD(, connection) oldest_first;
    uint32_t count;
} connection_list;

typedef struct arrival {
    int socket;
    socket_address address;
} arrival;

typedef struct listener {
    network *owner;
    port_kind port;
    int socket; // -1 if the port is off.
    uv_poll_t poll;
    deadline retry;
    connection_list strangers; // With those that were turned away and have yet to close.
    ARRAY(arrival) line;       // In a rush: accepted, and unread. From `line_start`.
    uint32_t line_start;
} listener;

struct network {
    network_setup setup;
    const config *config;
    tls_context *tls;
    listener listeners[PEER_PORT_COUNT];
    connection_list known, leaving;
    uint64_t rush_ends;
    uint32_t files_allowed; // It may be changed from outside, so it is read each millisecond.
    uint64_t files_counted_at;
    uint64_t pass_started_ns; // 0 until this pass's first event.
    uint64_t handshake_ns;    // Spent in this pass.
    uv_idle_t more_to_write;
    // The pass that is being timed: its start, or 0, and the writes that it still waits for.
    uint64_t timed_since_ns;
    uint32_t timed_writes;
    websocket_writer *websocket_writer;
    byte_array messages, encrypted; // Of the write that is being made.
    uint8_t received[READ_BYTES], decrypted[TLS_RECORD_SIZE];
};

// First in every callback from the loop. The loop's own time may be from before a stall.
static inline void network_wake(network *self) {
    uv_update_time(self->setup.loop);
    host_set_time(self->setup.host, uv_now(self->setup.loop));
    if (!self->pass_started_ns)
        self->pass_started_ns = stopwatch_ns();
}

// network.c
// Whether the limit on open files allows another connection.
bool listener_has_room(const listener *self);
// False if none is waiting, or the system refuses.
bool listener_accept(listener *self, arrival *out);
void listener_admit(listener *self, const arrival *newcomer);

// rush.c
bool rush_is_on(const listener *self);
// Puts all that are waiting in the line. False if there is no room for more.
bool rush_gather(listener *self);
// Whether more could be admitted at once.
bool rush_admit_some(listener *self);
void rush_turn_away(listener *self);

// connection.c
// Takes over the socket. NULL if the system cannot watch it.
connection *connection_open(listener *from, int socket, const socket_address *address);
// For its transport: what has come, once it is decrypted.
void connection_deliver(connection *self, wire_bytes plain);
// Says why, as far as one write goes, and closes it now.
void connection_abort(connection *self, reason_code reason, const char *detail);
