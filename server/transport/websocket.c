#include "transport/websocket.h"

#include <http_parser.h>

#include "wire/upgrade.h"

struct websocket_layer {
    host_peer *peer;
    websocket_writer *writer;
    websocket_reader *reader; // NULL until the request is accepted.
    upgrade *request;         // NULL once it is answered.
    byte_array answers;       // The response and pongs, until the next write.
    uint16_t close_code;
    bool has_peer_closed;
};

websocket_layer *websocket_layer_new(host_peer *peer, websocket_writer *writer) {
    websocket_layer *self = NEW(websocket_layer, 1);
    *self = (websocket_layer){peer, writer, .request = upgrade_new(),
                              .close_code = WSLAY_CODE_NORMAL_CLOSURE};
    return self;
}

void websocket_layer_free(websocket_layer *self) {
    if (!self)
        return;
    upgrade_free(self->request);
    websocket_reader_free(self->reader);
    array_free(&self->answers);
    free(self);
}

static void read_request(websocket_layer *self, wire_bytes *received) {
    const char *fault;
    upgrade_status status = upgrade_read(self->request, received, &self->answers, &fault);
    if (status == UPGRADE_NEED_MORE)
        return;
    upgrade_free(self->request);
    self->request = NULL;
    if (status == UPGRADE_REFUSED)
        host_end(self->peer, REASON_MALFORMED, fault);
    else
        self->reader = websocket_reader_new(WEBSOCKET_SERVER);
    host_mark_pending(self->peer);
}

// What a held peer said before it closed is heard first.
static void follow_peers_close(websocket_layer *self) {
    if (self->has_peer_closed && !self->peer->is_held)
        host_receive_end(self->peer);
}

// False when there is no more to read for now.
static bool read_next(websocket_layer *self, wire_bytes *received) {
    websocket_event event;
    switch (websocket_read(self->reader, received, &event)) {
    case WEBSOCKET_DATA:
        host_receive(self->peer, event.payload);
        return true;
    case WEBSOCKET_PING:
        websocket_write_pong(self->writer, event.payload, &self->answers);
        host_mark_pending(self->peer);
        host_count_empty_message(self->peer);
        return true;
    case WEBSOCKET_NOTHING:
        host_count_empty_message(self->peer);
        return true;
    case WEBSOCKET_CLOSED:
        self->close_code = event.code;
        self->has_peer_closed = true;
        follow_peers_close(self);
        break;
    case WEBSOCKET_FAILED:
        self->close_code = event.code;
        host_end(self->peer,
                 event.code == WSLAY_CODE_MESSAGE_TOO_BIG ? REASON_LIMIT_EXCEEDED
                                                          : REASON_MALFORMED,
                 event.fault);
        break;
    case WEBSOCKET_NEED_MORE:
        break;
    }
    return false;
}

void websocket_layer_receive(websocket_layer *self, wire_bytes received) {
    if (self->request && self->peer->state != PEER_ENDED)
        read_request(self, &received);
    while (self->reader && !self->has_peer_closed && self->peer->state != PEER_ENDED &&
           read_next(self, &received)) {
    }
}

// Of a peer that is ended before its request is whole, and so cannot be sent a Goodbye.
static void refuse_unfinished_request(reason_code reason, byte_array *out) {
    if (reason == REASON_TIMED_OUT)
        upgrade_refuse(HTTP_STATUS_REQUEST_TIMEOUT,
                       "no WebSocket request in time; send it as soon as you connect", out);
    else if (reason == REASON_OVERLOADED || reason == REASON_SHUTTING_DOWN)
        upgrade_refuse(HTTP_STATUS_SERVICE_UNAVAILABLE,
                       "the server is full or stopping; try again later", out);
}

void websocket_layer_wrap(websocket_layer *self, wire_bytes frames, bool are_last,
                          byte_array *out) {
    reason_code reason = self->peer->end_reason;
    if (self->answers.count) {
        bytes_append(out, self->answers.items, self->answers.count);
        array_free(&self->answers);
    }
    if (self->request && are_last)
        refuse_unfinished_request(reason, out);
    if (!self->reader)
        return;
    websocket_write(self->writer, frames, out);
    if (are_last)
        websocket_write_close(self->writer, self->close_code, reason ? reason_name(reason) : "",
                              out);
    follow_peers_close(self);
}
