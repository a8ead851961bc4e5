// The client, control and WebSocket ports: their sockets and TLS, carrying bytes to and from a
// host. The maker owns it. The loop's thread.
#pragma once

#include <uv.h>

#include "host/host.h"
#include "wire/tls.h"

// A non-blocking listening socket, and the address that it got; or -1. Any thread.
int network_listen(const config *settings, port_kind port, socket_address *bound, problem *why);

typedef struct network network;

// All borrowed, but for the sockets.
typedef struct network_setup {
    uv_loop_t *loop;
    host *host;
    schedule *schedule; // The network advances its time to the loop's on every event.
    metrics *metrics;
    int sockets[PEER_PORT_COUNT]; // Read only for the ports that the config has.
} network_setup;

// Both are borrowed until the next network_configure. `tls` is NULL if the config has none.
network *network_new(const network_setup *setup, const config *settings, tls_context *tls);
void network_configure(network *self, const config *settings, tls_context *tls);

// While rooms are restored: accepts the players who are waiting, and reads nothing.
void network_gather(network *self);
// After that: for RUSH_MS, players wait their turn rather than push each other out.
void network_expect_rush(network *self);

// Once in each pass of the loop: one write for each connection that has frames, oldest first. If
// that takes long, the rest are left for the next passes, and the loop does not wait in between.
void network_flush(network *self);

// Accepts no more, and ends every connection with the reason.
void network_stop(network *self, reason_code reason, const char *detail);
// Open ones, and those still saying Goodbye.
uint32_t network_connection_count(const network *self);
// After network_stop: closes those that are left.
void network_close(network *self);
// After that, once the loop has closed its handles.
void network_free(network *self);
