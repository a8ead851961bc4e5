// A connection to navgated: as a battle server (control) or as a player (game).
//
// Nothing blocks but the last section, and looking up a host name when connecting. A connection
// starts no thread, raises no SIGPIPE and serves one thread at a time. Callbacks run only inside
// navgate_process, navgate_close and the blocking calls; what they are given lasts until they
// return, and they may send and close. Arguments are copied. Running out of memory aborts.
#pragma once

#include <navgate/messages.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct navgate_connection navgate_connection;
typedef struct navgate_tls navgate_tls;

typedef enum navgate_failure {
    NAVGATE_NO_FAILURE,
    NAVGATE_REFUSED,      // By the daemon; see `reason`.
    NAVGATE_UNREACHABLE,  // No connection could be made.
    NAVGATE_TLS_FAILED,   // Includes a certificate that is not trusted.
    NAVGATE_DISCONNECTED, // With no word from the daemon.
    NAVGATE_BAD_FRAME,    // The peer does not keep to the protocol.
    NAVGATE_TIMED_OUT,    // A request may take effect all the same.
    NAVGATE_CLOSED,       // By navgate_close.
    NAVGATE_QUEUE_FULL,   // 16 MB are unsent, or a million requests follow an unanswered one.
    NAVGATE_MISUSE,       // A bad argument, or a call that this connection cannot take.
} navgate_failure;

// Wherever a function takes one to fill in, NULL is allowed.
typedef struct navgate_error {
    navgate_failure failure;
    NavgateReason reason; // The daemon's, with NAVGATE_REFUSED.
    char text[376];       // One line for people.
} navgate_error;

// Only `address` is required.
typedef struct navgate_options {
    const char *address;     // "HOST:PORT", or "[IPV6]:PORT".
    navgate_tls *tls;        // NULL: plain text.
    const char *server_name; // What the certificate must be for. NULL: the address's host.
    uint32_t timeout_ms;     // For connecting with logging in, and for each answer. 0: 30,000.
    // Game: pings after this long with nothing to send. 0: 15,000. Keep it well under the daemon's
    // limits.client_silence_seconds.
    uint32_t ping_ms;

    void *context; // Given to these:
    void (*on_ready)(void *context);
    // Control: the events of the rooms that this connection watches.
    void (*on_event)(void *context, const NavgateEvent *event);
    // Game: every message, from the Welcome to the Goodbye, answers included.
    void (*on_message)(void *context, const NavgateServerMessage *message);
    // A request or move that was sent with no handler has failed.
    void (*on_failure)(void *context, const navgate_error *error);
    // The connection has ended and every request has had its answer. Not after navgate_close.
    void (*on_closed)(void *context, const navgate_error *error);
} navgate_options;

// Trusts the certificates in a PEM file, or the system's if it is NULL. NULL on failure. Any number
// of connections and threads may share it, and it may be freed while they run.
navgate_tls *navgate_tls_new(const char *ca_file, navgate_error *error);
void navgate_tls_free(navgate_tls *tls);

// These start to connect and log in. NULL if that fails at once; later failures go to on_closed.
// Requests may follow straight away: they wait for the login.
navgate_connection *navgate_connect_control(const navgate_options *options, const char *secret,
                                            navgate_error *error);
// `ticket` comes from admit_player, or from navgate_resume_ticket.
navgate_connection *navgate_connect_game(const navgate_options *options, ProtobufCBinaryData ticket,
                                         const char *map_version, navgate_error *error);
// Sends what the socket takes now, answers open requests with NAVGATE_CLOSED, and frees the
// connection. Every connection needs it, ended or not. NULL is allowed.
void navgate_close(navgate_connection *connection);

// Logged in, and not ended.
bool navgate_is_ready(const navgate_connection *connection);
// Why the connection ended, or NULL while it lasts.
const navgate_error *navgate_ended(const navgate_connection *connection);
// These are zero until the login, and stay after the end.
uint64_t navgate_boot_id(const navgate_connection *control);
// Milliseconds that the daemon's rooms may have lost in a crash; 0 if there was none.
uint32_t navgate_lost_time(const navgate_connection *control);
uint32_t navgate_player_id(const navgate_connection *game);
// The bytes belong to the connection.
ProtobufCBinaryData navgate_resume_ticket(const navgate_connection *game);
// NULL unless it ended with the reason MOVED. Then: where to show the resume ticket, which is this
// connection's own address after a restart. Try again while that is unreachable or says OVERLOADED;
// and if it is another address, while it says UNAUTHORIZED. The text belongs to the connection.
const char *navgate_moved_to(const navgate_connection *game);

// Sending. Each queues a message; false means that it did not, and that no handler will run.
// Otherwise the handler runs exactly once. Its `error` is NULL on success, and its message is NULL
// when the daemon gave no answer.

typedef void navgate_reply_handler(void *context, const NavgateReply *reply,
                                   const navgate_error *error);
// `move` is what the agent now does: on a refusal, MoveRejected.current.
typedef void navgate_move_handler(void *context, const NavgateMove *move,
                                  const navgate_error *error);

// The library chooses Request.id and MoveBegin.sequence, counting from 1.
bool navgate_request(navgate_connection *control, const NavgateRequest *request,
                     navgate_reply_handler *handler, void *context, navgate_error *error);
bool navgate_move(navgate_connection *game, const NavgateMoveBegin *move,
                  navgate_move_handler *handler, void *context, navgate_error *error);
// A Ping or a MapLoaded. The library also pings by itself; see `ping_ms`.
bool navgate_send(navgate_connection *game, const NavgateClientMessage *message,
                  navgate_error *error);
// Writes what is queued now, rather than in the next navgate_process. Runs no callback.
void navgate_flush(navgate_connection *connection);

// In your own loop: wait, level-triggered, until navgate_fd has navgate_poll_events or
// navgate_timeout_ms has passed, then call navgate_process. Or just call that once a tick.

// Stays open until navgate_close. Before on_ready it changes when a host's next address is tried.
int navgate_fd(const navgate_connection *connection);
// POLLIN, with POLLOUT while there is something to write; 0 once ended.
short navgate_poll_events(const navgate_connection *connection);
// -1 when nothing is due.
int navgate_timeout_ms(const navgate_connection *connection);
// Reads up to 1 MB, runs callbacks and writes. False once the connection has ended or been closed.
bool navgate_process(navgate_connection *connection);

// Blocking, for up to the connection's timeout. Callbacks go on running meanwhile. These fail when
// called from a callback of the same connection.

// One turn of such a loop, waiting at most `timeout_ms` (-1: until there is something to do).
bool navgate_wait(navgate_connection *connection, int timeout_ms);
bool navgate_wait_ready(navgate_connection *connection, navgate_error *error);
// NULL on any failure, a refusal included. Release the result with navgate_free.
NavgateReply *navgate_call(navgate_connection *control, const NavgateRequest *request,
                           navgate_error *error);
NavgateMove *navgate_call_move(navgate_connection *game, const NavgateMoveBegin *move,
                               navgate_error *error);

#ifdef __cplusplus
}
#endif
