// How the bytes on a connection's socket become its peer's frames, and back. The loop's thread.
#pragma once

#include "wire/frame.h"

typedef struct connection connection;

typedef struct transport {
    bool has_handshake; // Which is costly, so a pass of the loop reads only so many.
    // These two set up and free the connection's `transport_state`.
    void (*open)(connection *self);
    void (*close)(connection *self);
    // Hands them on to connection_deliver. Bytes of its own for the far end go in `backlog`.
    void (*receive)(connection *self, wire_bytes received);
    // What to write for the frames, which the caller may empty. With `are_last`, it ends the
    // stream.
    byte_array *(*wrap)(connection *self, byte_array *frames, bool are_last);
} transport;

extern const transport tcp_transport, tls_transport;
