// A connection's life: opening, sending, deadlines and closing.
#include "session.h"

#include <limits.h>
#include <poll.h>

#include "base/clock.h"

enum {
    DEFAULT_TIMEOUT_MS = 30000,
    DEFAULT_PING_MS = 15000,
    UNSENT_LIMIT = 16 << 20
};

#define NEVER UINT64_MAX

static navgate_connection *open_with(const navgate_options *options, const ProtobufCMessage *login,
                                     bool is_game, navgate_error *error) {
    uplink link;
    if (!uplink_open(&link, options, error))
        return NULL;
    navgate_connection *connection = NEW(navgate_connection, 1);
    *connection = (navgate_connection){.options = *options, .link = link, .is_game = is_game};
    connection->address = memory_format("%s", options->address);
    if (options->timeout_ms == 0)
        connection->options.timeout_ms = DEFAULT_TIMEOUT_MS;
    if (options->ping_ms == 0)
        connection->options.ping_ms = DEFAULT_PING_MS;
    connection->due = monotonic_ms() + connection->options.timeout_ms;
    frame_encode(uplink_queue(&connection->link), login);
    return connection;
}

navgate_connection *navgate_connect_control(const navgate_options *options, const char *secret,
                                            navgate_error *error) {
    return open_with(options, &NAVGATE_REQUEST("", authenticate, .secret = (char *)secret)->base,
                     false, error);
}

navgate_connection *navgate_connect_game(const navgate_options *options, ProtobufCBinaryData ticket,
                                         const char *map_version, navgate_error *error) {
    NavgateClientMessage *hello =
        NAVGATE_MESSAGE(hello, .ticket = ticket, .map_version = (char *)map_version);
    return open_with(options, &hello->base, true, error);
}

void connection_use_tunnel(navgate_connection *connection, tunnel *through) {
    uplink *link = &connection->link;
    link->unwrapped = *uplink_plain_queue(link);
    *uplink_plain_queue(link) = (byte_array){0};
    link->tunnel = through;
}

void caller_log_in(navgate_connection *connection) {
    connection->logged_in = true;
    connection->due = connection->is_game ? monotonic_ms() + connection->options.ping_ms : NEVER;
    bytes_append(uplink_queue(&connection->link), connection->held.items, connection->held.count);
    array_free(&connection->held);
}

void caller_answer(navgate_connection *connection, awaited *entry, const NavgateReply *reply,
                   const NavgateMove *move, const navgate_error *error) {
    awaited taken = awaited_take(&connection->awaited, entry);
    if (taken.on_reply)
        taken.on_reply(taken.context, reply, error);
    else if (taken.on_move)
        taken.on_move(taken.context, move, error);
    else if (error && connection->options.on_failure)
        connection->options.on_failure(connection->options.context, error);
}

void caller_end(navgate_connection *connection, const navgate_error *error) {
    if (!connection->ended)
        connection->ended = memory_copy(error, 1, sizeof *error);
}

static void answer_all(navgate_connection *connection) {
    for (awaited *entry; (entry = awaited_oldest(&connection->awaited));)
        caller_answer(connection, entry, NULL, NULL, connection->ended);
}

void caller_release(navgate_connection *connection) {
    if (--connection->holds > 0 || !connection->closed)
        return;
    uplink_close(&connection->link);
    array_free(&connection->held);
    array_free(&connection->resume_ticket);
    id_map_free(&connection->foreign_agents);
    free(connection->address);
    free(connection->ended);
    free(connection);
}

void navgate_close(navgate_connection *connection) {
    if (!connection)
        return;
    navgate_error closed;
    failure_set(&closed, NAVGATE_CLOSED, "the connection was closed before an answer came");
    caller_end(connection, &closed);
    connection->closed = connection->busy = true;
    caller_hold(connection);
    answer_all(connection);
    caller_release(connection);
}

bool navgate_is_ready(const navgate_connection *connection) {
    return connection->logged_in && !connection->ended;
}

const navgate_error *navgate_ended(const navgate_connection *connection) {
    return connection->ended;
}

uint64_t navgate_boot_id(const navgate_connection *control) {
    return control->boot_id;
}

uint32_t navgate_lost_time(const navgate_connection *control) {
    return control->lost_time;
}

const char *navgate_moved_to(const navgate_connection *game) {
    return game->ended && game->ended->reason == NAVGATE_REASON(MOVED) ? game->address : NULL;
}

uint32_t navgate_player_id(const navgate_connection *game) {
    return game->player_id;
}

ProtobufCBinaryData navgate_resume_ticket(const navgate_connection *game) {
    return (ProtobufCBinaryData){game->resume_ticket.count, game->resume_ticket.items};
}

static bool can_send(const navgate_connection *connection, bool as_game, navgate_error *error) {
    if (connection->is_game != as_game)
        return FAILURE(error, NAVGATE_MISUSE, "this message needs a %s connection",
                       as_game ? "game" : "control");
    if (connection->ended && error)
        *error = *connection->ended;
    if (connection->ended)
        return false;
    if (uplink_unsent(&connection->link) + connection->held.count >= UNSENT_LIMIT ||
        awaited_is_full(&connection->awaited))
        return FAILURE(error, NAVGATE_QUEUE_FULL,
                       "too much is waiting for the daemon; process the connection and try again");
    return true;
}

static void enqueue(navgate_connection *connection, const ProtobufCMessage *message, uint64_t now) {
    frame_encode(connection->logged_in ? uplink_queue(&connection->link) : &connection->held,
                 message);
    if (connection->logged_in && connection->is_game)
        connection->due = now + connection->options.ping_ms;
}

bool navgate_request(navgate_connection *control, const NavgateRequest *request,
                     navgate_reply_handler *handler, void *context, navgate_error *error) {
    if (!can_send(control, false, error))
        return false;
    uint64_t now = monotonic_ms();
    NavgateRequest numbered = *request;
    numbered.id =
        awaited_add(&control->awaited, (awaited){.on_reply = handler,
                                                 .context = context,
                                                 .deadline = now + control->options.timeout_ms});
    enqueue(control, &numbered.base, now);
    return true;
}

bool navgate_move(navgate_connection *game, const NavgateMoveBegin *move,
                  navgate_move_handler *handler, void *context, navgate_error *error) {
    if (!can_send(game, true, error))
        return false;
    uint64_t now = monotonic_ms();
    NavgateMoveBegin numbered = *move;
    numbered.sequence =
        awaited_add(&game->awaited, (awaited){.on_move = handler,
                                              .context = context,
                                              .deadline = now + game->options.timeout_ms,
                                              .agent_id = move->agent_id});
    NavgateClientMessage message = NAVGATE__V1__CLIENT_MESSAGE__INIT;
    message.body_case = NAVGATE__V1__CLIENT_MESSAGE__BODY_MOVE_BEGIN;
    message.move_begin = &numbered;
    enqueue(game, &message.base, now);
    return true;
}

bool navgate_send(navgate_connection *game, const NavgateClientMessage *message,
                  navgate_error *error) {
    if (message->body_case == NAVGATE__V1__CLIENT_MESSAGE__BODY_MOVE_BEGIN)
        return FAILURE(error, NAVGATE_MISUSE, "send a MoveBegin with navgate_move");
    if (!can_send(game, true, error))
        return false;
    enqueue(game, &message->base, monotonic_ms());
    return true;
}

void navgate_flush(navgate_connection *connection) {
    uplink_flush(&connection->link);
}

int navgate_fd(const navgate_connection *connection) {
    return connection->link.fd;
}

short navgate_poll_events(const navgate_connection *connection) {
    if (connection->ended)
        return 0;
    return uplink_wants_to_write(&connection->link) ? POLLIN | POLLOUT : POLLIN;
}

int navgate_timeout_ms(const navgate_connection *connection) {
    const awaited *oldest = awaited_oldest(&connection->awaited);
    uint64_t due =
        oldest && oldest->deadline < connection->due ? oldest->deadline : connection->due;
    if (connection->ended || due == NEVER)
        return -1;
    uint64_t now = monotonic_ms();
    return due <= now ? 0 : due - now > INT_MAX ? INT_MAX : (int)(due - now);
}

static void meet_deadlines(navgate_connection *connection) {
    uint64_t now = monotonic_ms();
    uint32_t timeout = connection->options.timeout_ms;
    navgate_error late;
    if (now >= connection->due && !connection->logged_in) {
        failure_set(&late, NAVGATE_TIMED_OUT, "%s within %u ms; check the address and the daemon",
                    connection->link.connected ? "no answer to the login" : "no connection",
                    timeout);
        caller_end(connection, &late);
    } else if (now >= connection->due) {
        connection->due = now + connection->options.ping_ms;
        navgate_send(connection, NAVGATE_MESSAGE(ping, .client_time = now), NULL);
    }
    for (awaited *oldest; !connection->ended && (oldest = awaited_oldest(&connection->awaited)) &&
                          oldest->deadline <= now;) {
        failure_set(&late, NAVGATE_TIMED_OUT, "no answer from the daemon within %u ms", timeout);
        caller_answer(connection, oldest, NULL, NULL, &late);
    }
}

// Before the login, a peer that hangs up or talks nonsense is most often the wrong kind of port.
static void add_login_advice(const navgate_connection *connection, navgate_error *error) {
    if (connection->logged_in ||
        (error->failure != NAVGATE_DISCONNECTED && error->failure != NAVGATE_BAD_FRAME))
        return;
    navgate_error cause = *error;
    failure_set(error, cause.failure, "%s; check that this is navgated's %s port, and %s TLS",
                cause.text, connection->is_game ? "client" : "control",
                connection->link.tls ? "that it has" : "whether it needs");
}

static void finish(navgate_connection *connection) {
    add_login_advice(connection, connection->ended);
    uplink_shut(&connection->link);
    answer_all(connection);
    if (!connection->closed && connection->options.on_closed)
        connection->options.on_closed(connection->options.context, connection->ended);
}

bool navgate_process(navgate_connection *connection) {
    if (connection->ended || connection->busy)
        return !connection->ended;
    caller_hold(connection);
    connection->busy = true;
    navgate_error error;
    if (!uplink_receive(&connection->link, caller_take_frame, connection, &error))
        caller_end(connection, &error);
    meet_deadlines(connection);
    bool lasts = !connection->ended;
    if (lasts)
        uplink_flush(&connection->link);
    else
        finish(connection);
    connection->busy = false;
    caller_release(connection);
    return lasts;
}
