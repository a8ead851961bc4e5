// The client's side of a WebSocket, for bots. One thread.
#pragma once

#include "../../../clients/c/src/tunnel.h"
#include "base/problem.h"

// A plain value.
typedef struct websocket_url {
    char address[300]; // HOST:PORT.
    char target[1024]; // The path and query.
    bool uses_tls;
} websocket_url;

bool websocket_url_read(const char *text, websocket_url *out, problem *why);
// For connection_use_tunnel.
tunnel *websocket_tunnel_new(const websocket_url *url);
