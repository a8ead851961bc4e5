// A WebSocket on a raw socket, framed by hand, so that tests can send what no library would and do
// not judge the daemon by its own code. All stays valid until the program exits. Main thread only.
#pragma once

#include "support/raw_socket.h"
#include "wire/frame.h"

// With the key of RFC 6455's example, and no empty line yet.
#define WEBSOCKET_REQUEST                                                                          \
    "GET /any/path?x=1 HTTP/1.1\r\nHost: game.example\r\nUpgrade: websocket\r\n"                   \
    "Connection: keep-alive, Upgrade\r\nSec-WebSocket-Version: 13\r\n"                             \
    "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n"

// A frame's first byte is made of these.
enum {
    WS_MORE = 0,
    WS_TEXT = 1,
    WS_BINARY = 2,
    WS_CLOSE = 8,
    WS_PING = 9,
    WS_PONG = 10,
    WS_LAST = 0x80
};

typedef struct raw_websocket {
    int fd;
    byte_array stream; // Of binary messages, not yet taken.
    frame_reader reader;
    uint32_t messages, pongs;
    char pong[126], close_text[126];
    uint32_t close_code; // 0 until a Close frame.
} raw_websocket;

// Appends a masked frame.
void websocket_frame(byte_array *out, uint8_t first_byte, const void *payload, size_t size);

// On a descriptor whose request has been sent. Requires the response that accepts it.
raw_websocket *raw_websocket_accepted(int fd);
raw_websocket *raw_websocket_open(const char *address);
// It has read its Welcome, which `*welcome` then is, unless that is NULL.
raw_websocket *raw_websocket_join(const char *address, ProtobufCBinaryData ticket,
                                  const char *map_version, const Navgate__V1__Welcome **welcome);

// False if the peer has closed.
bool raw_websocket_send(raw_websocket *self, uint8_t first_byte, const void *payload, size_t size);
bool raw_websocket_send_message(raw_websocket *self, const void *message);
// Skips to the next message of that kind.
const NavgateServerMessage *raw_websocket_expect(raw_websocket *self, int kind);
// Skips to a Close frame, requires the end of the stream after it, and closes the descriptor. Gives
// the Goodbye, or NULL if the last message was none.
const Navgate__V1__Goodbye *raw_websocket_await_end(raw_websocket *self);
