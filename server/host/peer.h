// One connection as the protocols see it, with no socket: a host takes its bytes and queues frames
// for it. Whatever carries its bytes owns it, sets `flush` and `carrier`, and reads the fields
// above them. The loop's thread.
#pragma once

#include <sys/queue.h>

#include "base/deadline.h"
#include "base/id_map.h"
#include "config/config.h"
#include "wire/frame.h"
#include "world/output.h"

typedef enum peer_state {
    PEER_STRANGER, // It has not shown a ticket or the secret.
    PEER_KNOWN,
    PEER_ENDED, // Close it after `out`.
} peer_state;

typedef struct host_peer {
    byte_array out; // Frames to write.
    peer_state state;
    port_kind port;
    reason_code end_reason; // Once it has ended.
    bool is_held;           // Do not read from it for now.

    // Writes `out`, and follows `state` and `is_held`. It may release the peer.
    void (*flush)(void *carrier);
    void *carrier;

    // Down to `host` is all that a broadcast touches.
    bool is_pending;
    bool awaits_write;             // Its frames stay here until `awaited_write` is on disk.
    bool has_first_welcome_unsent; // Until it is sent, a crash leaves the admission ticket good.
    TAILQ_ENTRY(host_peer) pending;
    struct write_queue *queue;
    size_t unsent; // Taken from `out`, but not yet by the system.
    struct host *host;
    frame_reader reader;
    byte_array unread; // What had arrived when it was held.
    deadline deadline;
    uint64_t active_at; // When it opened; then a client's last message, or a control's last read.

    struct hosted_player *player; // Of a known client.
    uint64_t busy_until_us;       // The messages that it has sent, at the allowed rate.

    bool awaits_welcome, awaits_import;
    uint64_t awaited_write, awaits_write_since;
    TAILQ_ENTRY(host_peer) in_waiting;

    uint64_t unproven_since; // A large frame began then, and has yet to show that it is an import.
    uint32_t waiting_listings;
    uint64_t blocked_by; // The room, by serial, whose inbox its requests have filled.
    uint64_t id;         // Of a known control connection; never used again.
    id_map watched;      // Rooms, by serial.
    uint32_t unanswered; // Requests.
    bool has_said_all;   // It ends once they are answered.

    socket_address address; // For logs; its transport reads this too.
} host_peer;

static inline bool is_client(const host_peer *peer) {
    return peer->port != PORT_CONTROL;
}
