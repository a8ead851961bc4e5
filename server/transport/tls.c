// Frames inside TLS.
#include "transport/connection.h"

static void open_stream(connection *self) {
    self->transport_state = tls_accept(self->owner->tls);
}

static void close_stream(connection *self) {
    tls_stream_free(self->transport_state);
}

static void receive(connection *self, wire_bytes received) {
    wire_bytes plain;
    problem why;
    tls_status status;
    while ((status = tls_read(self->transport_state, &received, self->owner->decrypted, &plain,
                              &self->backlog, &why)) == TLS_DATA)
        connection_deliver(self, plain);
    if (status == TLS_FAILED)
        host_end(&self->peer, REASON_MALFORMED, why.text);
    else if (status == TLS_CLOSED && !self->peer.is_held)
        host_receive_end(&self->peer);
}

static byte_array *wrap(connection *self, byte_array *frames, bool are_last) {
    byte_array *encrypted = &self->owner->encrypted;
    encrypted->count = 0;
    tls_write(self->transport_state, (wire_bytes){frames->items, frames->count}, encrypted);
    if (are_last)
        tls_close(self->transport_state, encrypted);
    return encrypted;
}

const transport tls_transport = {true, open_stream, close_stream, receive, wrap};
