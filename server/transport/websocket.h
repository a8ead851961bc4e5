// A peer's frames inside WebSocket messages, with no socket: a layer between a transport and the
// host. The maker owns it. The loop's thread.
#pragma once

#include "host/host.h"
#include "wire/websocket.h"

typedef struct websocket_layer websocket_layer;

// Both are borrowed.
websocket_layer *websocket_layer_new(host_peer *peer, websocket_writer *writer);
// NULL is allowed.
void websocket_layer_free(websocket_layer *self);
// Takes the HTTP request, and then hands the messages' bytes to the host.
void websocket_layer_receive(websocket_layer *self, wire_bytes received);
// Appends what to send for the frames, after any bytes of its own. With `are_last`, it closes.
void websocket_layer_wrap(websocket_layer *self, wire_bytes frames, bool are_last, byte_array *out);
