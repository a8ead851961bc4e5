// WebSocket frames (RFC 6455) over memory, for binary messages that carry one stream of bytes. No
// message is ever held whole. The maker owns a reader or writer; one thread at a time for each.
#pragma once

#include <wslay/wslay.h>

#include "wire/frame.h"

#define WEBSOCKET_MESSAGE_LIMIT 65536 // Bytes.
#define WEBSOCKET_FRAGMENT_LIMIT 1024 // Of one message.

// A client masks what it sends, and a server does not.
typedef enum websocket_side {
    WEBSOCKET_SERVER,
    WEBSOCKET_CLIENT,
} websocket_side;

typedef enum websocket_status {
    WEBSOCKET_DATA,      // `payload` is the next part of the stream.
    WEBSOCKET_PING,      // `payload` is for the pong.
    WEBSOCKET_NOTHING,   // A pong or an empty fragment.
    WEBSOCKET_NEED_MORE, // The input is used up.
    WEBSOCKET_CLOSED,    // By the peer, with `code`. Read no further.
    WEBSOCKET_FAILED,    // `code` and `fault` say why. Read no further.
} websocket_status;

typedef struct websocket_event {
    wire_bytes payload; // Valid until the next read.
    uint16_t code;      // For a Close frame.
    const char *fault;  // Static.
} websocket_event;

typedef struct websocket_reader websocket_reader;

websocket_reader *websocket_reader_new(websocket_side side);
// NULL is allowed.
void websocket_reader_free(websocket_reader *self);
// Call it until it needs more, is closed or fails.
websocket_status websocket_read(websocket_reader *self, wire_bytes *input, websocket_event *event);

// It keeps nothing between calls, so one serves any number of connections. Each call appends.
typedef struct websocket_writer websocket_writer;

websocket_writer *websocket_writer_new(websocket_side side);
// NULL is allowed.
void websocket_writer_free(websocket_writer *self);
// As many messages as it takes; none for no bytes.
void websocket_write(websocket_writer *self, wire_bytes stream, byte_array *out);
void websocket_write_pong(websocket_writer *self, wire_bytes payload, byte_array *out);
// The text is ASCII, and is cut to fit.
void websocket_write_close(websocket_writer *self, uint16_t code, const char *text,
                           byte_array *out);
