#include "support/peer.h"

#include <poll.h>
#include <stdio.h>

#include "base/array.h"

typedef struct received {
    const void *message;
    int kind;
    uint32_t id;
    bool taken;
} received;

struct peer {
    navgate_connection *connection;
    bool is_game, was_ready;
    navgate_error end;
    ARRAY(received) inbox;
};

static ARRAY(peer *) peers;

static void on_event(void *context, const NavgateEvent *event) {
    received entry = {.message = navgate_copy(event), .kind = (int)event->body_case};
    if (event->body_case == NAVGATE_EVENT(MOVE))
        entry.id = event->move->agent_id;
    else if (event->body_case == NAVGATE_EVENT(ARRIVED))
        entry.id = event->arrived->agent_id;
    else if (event->body_case == NAVGATE_EVENT(PRESENCE))
        entry.id = event->presence->player_id;
    else if (event->body_case == NAVGATE_EVENT(VIOLATION))
        entry.id = event->violation->agent_id;
    else if (event->body_case == NAVGATE_EVENT(SIGHTING))
        entry.id = event->sighting->agent_id;
    array_push(&((peer *)context)->inbox, entry);
}

static void on_message(void *context, const NavgateServerMessage *message) {
    received entry = {.message = navgate_copy(message), .kind = (int)message->body_case};
    if (message->body_case == NAVGATE_SERVER(MOVE))
        entry.id = message->move->agent_id;
    else if (message->body_case == NAVGATE_SERVER(MOVE_REJECTED))
        entry.id = message->move_rejected->agent_id;
    else if (message->body_case == NAVGATE_SERVER(AGENT))
        entry.id = message->agent->agent_id;
    else if (message->body_case == NAVGATE_SERVER(AGENT_GONE))
        entry.id = message->agent_gone->agent_id;
    else if (message->body_case == NAVGATE_SERVER(PONG))
        entry.id = (uint32_t)message->pong->client_time;
    array_push(&((peer *)context)->inbox, entry);
}

static void on_ready(void *context) {
    ((peer *)context)->was_ready = true;
}

static void on_closed(void *context, const navgate_error *error) {
    peer *self = context;
    self->end = *error;
    peer_close(self);
}

void peer_close(peer *self) {
    navgate_close(self->connection);
    self->connection = NULL;
}

navgate_connection *peer_connection(const peer *self) {
    return self->connection;
}

static peer *open_peer(const navgated *daemon, const ProtobufCBinaryData *ticket,
                       const char *text) {
    peer *self = NEW(peer, 1);
    array_push(&peers, self);
    self->is_game = ticket != NULL;
    navgate_options options = {
        .address = ticket ? daemon->clients : daemon->control,
        .tls = daemon->ca_file ? navgate_tls_new(daemon->ca_file, NULL) : NULL,
        .timeout_ms = PATIENCE_MS,
        .context = self,
        .on_ready = on_ready,
        .on_event = on_event,
        .on_message = on_message,
        .on_closed = on_closed,
    };
    require(options.tls || !daemon->ca_file);
    self->connection = ticket ? navgate_connect_game(&options, *ticket, text, &self->end)
                              : navgate_connect_control(&options, text, &self->end);
    navgate_tls_free(options.tls);
    return self;
}

peer *peer_open_control(const navgated *daemon, const char *secret) {
    return open_peer(daemon, NULL, secret);
}

peer *peer_open_game(const navgated *daemon, ProtobufCBinaryData ticket, const char *map_version) {
    return open_peer(daemon, &ticket, map_version);
}

// False once `end` has passed.
static bool serve_until(uint64_t end) {
    uint64_t now = test_clock_ms();
    if (now >= end)
        return false;
    int timeout = (int)(end - now);
    struct pollfd *watched = NEW(struct pollfd, peers.count);
    for (uint32_t i = 0; i < peers.count; i++) {
        navgate_connection *connection = peers.items[i]->connection;
        watched[i].fd = -1;
        if (!connection)
            continue;
        navgate_flush(connection);
        watched[i] = (struct pollfd){navgate_fd(connection), navgate_poll_events(connection), 0};
        int due = navgate_timeout_ms(connection);
        timeout = due >= 0 && due < timeout ? due : timeout;
    }
    poll(watched, peers.count, timeout);
    for (uint32_t i = 0; i < peers.count; i++) {
        navgate_connection *connection = peers.items[i]->connection;
        if (connection && (watched[i].revents || navgate_timeout_ms(connection) == 0))
            navgate_process(connection);
    }
    free(watched);
    return true;
}

void peers_run_for(uint32_t duration_ms) {
    for (uint64_t end = test_clock_ms() + duration_ms; serve_until(end);)
        ;
}

__attribute__((noreturn)) static void fail_because(const char *file, int line, const char *wanted,
                                                   const char *cause) {
    print_error("%s\n", cause);
    stop_test(file, line, wanted);
}

void peer_await_ready(peer *self) {
    for (uint64_t end = test_clock_ms() + PATIENCE_MS; !self->was_ready;)
        if (!self->connection || !serve_until(end))
            fail_because(__FILE__, __LINE__, "the peer logs in", self->end.text);
}

const navgate_error *peer_await_end(peer *self) {
    for (uint64_t end = test_clock_ms() + PATIENCE_MS; self->connection;)
        require(serve_until(end));
    return &self->end;
}

peer *peer_control(const navgated *daemon) {
    peer *control = peer_open_control(daemon, TEST_SECRET);
    peer_await_ready(control);
    return control;
}

peer *peer_join(const navgated *daemon, peer *control, const char *room, uint32_t player_id,
                uint32_t team) {
    const NavgateReply *admitted =
        MUST(control, room, admit_player, .player_id = player_id, .team = team);
    peer *game = peer_open_game(daemon, admitted->ticket->ticket,
                                MUST(control, room, get_room)->room->room_map->map_version);
    peer_await_ready(game);
    return game;
}

static void keep_outcome(peer_answer *answer, const navgate_error *error) {
    require(!answer->known);
    answer->known = true;
    if (error) {
        answer->error = *error;
        answer->reason = error->reason;
    }
}

static void keep_reply(void *context, const NavgateReply *reply, const navgate_error *error) {
    ((peer_answer *)context)->reply = reply ? navgate_copy(reply) : NULL;
    keep_outcome(context, error);
}

static void keep_move(void *context, const NavgateMove *move, const navgate_error *error) {
    ((peer_answer *)context)->move = move ? navgate_copy(move) : NULL;
    keep_outcome(context, error);
}

static peer_answer *new_answer(const peer *self) {
    if (!self->connection)
        fail_because(__FILE__, __LINE__, "the peer is connected", self->end.text);
    return keep_until_exit(NEW(peer_answer, 1));
}

peer_answer *peer_post(peer *control, const NavgateRequest *request) {
    peer_answer *answer = new_answer(control);
    require(navgate_request(control->connection, request, keep_reply, answer, NULL));
    return answer;
}

peer_answer *peer_post_move(peer *game, const NavgateMoveBegin *move) {
    peer_answer *answer = new_answer(game);
    require(navgate_move(game->connection, move, keep_move, answer, NULL));
    return answer;
}

static void await_answer(const peer_answer *answer, const char *file, int line) {
    for (uint64_t end = test_clock_ms() + 2 * PATIENCE_MS; !answer->known;)
        require(serve_until(end));
    if (answer->error.failure != NAVGATE_NO_FAILURE && answer->error.failure != NAVGATE_REFUSED)
        fail_because(file, line, "the daemon answers", answer->error.text);
}

const peer_answer *peer_await(const peer_answer *answer) {
    await_answer(answer, __FILE__, __LINE__);
    return answer;
}

const peer_answer *check_answer(const peer_answer *answer, NavgateReason reason, const char *file,
                                int line) {
    await_answer(answer, file, line);
    if (answer->reason != reason)
        fail_because(file, line,
                     keep_until_exit(memory_format("reason == %s", navgate_reason_name(reason))),
                     answer->error.failure ? answer->error.text : "it succeeded");
    return answer;
}

static bool matches(const peer *self, const received *entry, int kind, uint32_t id) {
    bool is_pong = self->is_game && entry->kind == NAVGATE_SERVER(PONG);
    return !entry->taken && (kind ? entry->kind == kind : !is_pong) && (!id || entry->id == id);
}

const void *peer_take(peer *self, int kind, uint32_t id, const char *file, int line) {
    uint64_t end = test_clock_ms() + PATIENCE_MS;
    for (uint32_t i = 0;; i++) {
        while (i == self->inbox.count)
            if (!self->connection || !serve_until(end))
                fail_because(file, line, "the message comes",
                             self->connection ? "waited in vain" : self->end.text);
        received *entry = &self->inbox.items[i];
        if (matches(self, entry, kind, id)) {
            entry->taken = true;
            return entry->message;
        }
    }
}

void peer_catch_up(peer *self) {
    static uint32_t mark = 0x7e570000;
    if (!self->connection)
        return;
    if (self->is_game) {
        require(navgate_send(self->connection, NAVGATE_MESSAGE(ping, .client_time = ++mark), NULL));
        (void)EXPECT(self, PONG, mark);
    } else {
        peer_await(peer_post(self, NAVGATE_REQUEST("no such room", get_room)));
    }
}

uint32_t peer_count(peer *self, int kind, uint32_t id) {
    peer_catch_up(self);
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->inbox.count; i++)
        count += matches(self, &self->inbox.items[i], kind, id);
    return count;
}

void peer_forget(peer *self) {
    peer_catch_up(self);
    for (uint32_t i = 0; i < self->inbox.count; i++)
        self->inbox.items[i].taken = true;
}
