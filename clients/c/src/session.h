// What the library's files share about a connection. One thread at a time.
#pragma once

#include "awaited.h"
#include "base/id_map.h"
#include "failure.h"
#include "uplink.h"

struct navgate_connection {
    navgate_options options; // Its strings and `tls` are not kept.
    uplink link;
    awaited_queue awaited;
    byte_array held;      // Frames that wait for the login.
    navgate_error *ended; // NULL while it lasts.
    uint64_t due;         // When the login times out; after it, when a game connection pings.
    uint64_t boot_id;
    uint32_t lost_time, player_id;
    char *address; // Its own, until a Goodbye names another.
    byte_array resume_ticket;
    // Those in view that others own. Their Moves carry their owners' sequences.
    id_map foreign_agents;
    bool is_game, logged_in;
    bool busy;      // Callbacks may be running.
    bool closed;    // By the caller; it is freed when `holds` is 0.
    uint32_t holds; // Calls under way that will look at it again.
};

// Keeps the connection in memory should a callback close it.
static inline void caller_hold(navgate_connection *connection) {
    connection->holds++;
}
void caller_release(navgate_connection *connection);

// Runs the entry's handler. At most one of `reply` and `move` is set.
void caller_answer(navgate_connection *connection, awaited *entry, const NavgateReply *reply,
                   const NavgateMove *move, const navgate_error *error);
// Keeps the first cause. Open requests are answered at the end of navgate_process.
void caller_end(navgate_connection *connection, const navgate_error *error);
void caller_log_in(navgate_connection *connection);

// An uplink_frame_handler, for a connection.
bool caller_take_frame(void *context, wire_bytes frame);
