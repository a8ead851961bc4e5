// Frames as they are.
#include "transport/connection.h"

static void keep_nothing(connection *self) {
    (void)self;
}

static void receive(connection *self, wire_bytes received) {
    host_receive(&self->peer, received);
}

static wire_bytes wrap(connection *self, wire_bytes frames, bool are_last) {
    (void)self, (void)are_last;
    return frames;
}

const transport tcp_transport = {false, keep_nothing, keep_nothing, receive, wrap};
