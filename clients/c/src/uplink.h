// Frames to and from the daemon, over a non-blocking socket and perhaps TLS. An idle one holds no
// buffer. One thread at a time.
#pragma once

#include <navgate/client.h>

#include "tunnel.h"
#include "wire/frame.h"
#include "wire/tls.h"

enum {
    UPLINK_FRAME_LIMIT = 64 << 20
};

typedef struct uplink {
    int fd;
    bool connected;
    bool write_failed; // Reading then finds out why, after any last words from the peer.
    struct dialling *dialling;
    tls_stream *tls;
    tunnel *tunnel; // Usually NULL.
    frame_reader reader;
    byte_array unwrapped; // Frames that wait for the tunnel.
    byte_array unsealed;  // Frames that wait for TLS.
    byte_array outgoing;
    uint32_t written; // Of `outgoing`.
} uplink;

// On failure there is nothing to close.
bool uplink_open(uplink *link, const navgate_options *options, navgate_error *error);
// Says goodbye and frees the buffers, but keeps the descriptor, which the caller's loop may hold.
void uplink_shut(uplink *link);
void uplink_close(uplink *link);

static inline byte_array *uplink_plain_queue(uplink *link) {
    return link->tls ? &link->unsealed : &link->outgoing;
}
// Where to append frames.
static inline byte_array *uplink_queue(uplink *link) {
    return link->tunnel ? &link->unwrapped : uplink_plain_queue(link);
}
static inline size_t uplink_unsent(const uplink *link) {
    return (size_t)link->unwrapped.count + link->unsealed.count + link->outgoing.count -
           link->written;
}
bool uplink_wants_to_write(const uplink *link);
void uplink_flush(uplink *link);

// Returns whether to go on. It may queue and flush, but not shut the link.
typedef bool uplink_frame_handler(void *context, wire_bytes frame);
// Goes on connecting, and hands over the frames that have arrived. False when the link has failed.
bool uplink_receive(uplink *link, uplink_frame_handler *handler, void *context,
                    navgate_error *error);
