// A layer between a connection's frames and its socket or TLS, for navgate's own tools. The library
// does not export it. One thread at a time.
#pragma once

#include <navgate/client.h>

#include "wire/frame.h"

typedef struct tunnel tunnel;

struct tunnel {
    bool is_open; // Frames wait until then.
    // Appends any bytes of its own, and then what carries the frames.
    void (*wrap)(tunnel *self, wire_bytes frames, byte_array *out);
    // Gives the next part of the frames' stream, or none once `input` is used up. False on failure.
    bool (*unwrap)(tunnel *self, wire_bytes *input, wire_bytes *frames, navgate_error *error);
    void (*free)(tunnel *self);
};

// Straight after navgate_connect_game. The connection takes over the tunnel.
void connection_use_tunnel(navgate_connection *connection, tunnel *through);
