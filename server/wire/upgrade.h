// The server's side of the HTTP request that opens a WebSocket, over memory. It takes any path and
// origin, and agrees to no subprotocol or extension. The maker owns it; one thread at a time.
#pragma once

#include "wire/frame.h"

#define UPGRADE_REQUEST_LIMIT 16384 // Bytes, with its headers.

typedef struct upgrade upgrade;

typedef enum upgrade_status {
    UPGRADE_NEED_MORE, // `input` is used up.
    UPGRADE_DONE,      // What is left of `input` is WebSocket frames.
    UPGRADE_REFUSED,   // `fault`, which is static, says why.
} upgrade_status;

upgrade *upgrade_new(void);
// NULL is allowed.
void upgrade_free(upgrade *self);
// Once it is done or refused, the response has been appended to `to_peer`. Read no further then.
upgrade_status upgrade_read(upgrade *self, wire_bytes *input, byte_array *to_peer,
                            const char **fault);
// Appends a response with that status and a line of text.
void upgrade_refuse(int status, const char *text, byte_array *to_peer);
