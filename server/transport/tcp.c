// Frames as they are.
#include "transport/connection.h"

static void keep_nothing(connection *self) {
    (void)self;
}

static byte_array *wrap(connection *self, byte_array *frames, bool are_last) {
    (void)self, (void)are_last;
    return frames;
}

const transport tcp_transport = {false, keep_nothing, keep_nothing, connection_deliver, wrap};
