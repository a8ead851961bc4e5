#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/probes.h"
#include "support/raw_login.h"
#include "wire/frame.h"

typedef struct match {
    navgated *daemon;
    peer *control;
    const char *version;
} match;

static match begin_match(const char *settings) {
    match game = {.daemon = navgated_start_with_fake_clock("%s", settings)};
    game.control = peer_control(game.daemon);
    game.version = MUST(game.control, "r", create_room, .map = "flat")->room_map->map_version;
    MUST(game.control, "r", watch_room);
    return game;
}

static void end_match(const match *game) {
    peer_close(game->control);
    navgated_stop(game->daemon);
}

static ProtobufCBinaryData admit(const match *game, uint32_t player_id) {
    return MUST(game->control, "r", admit_player, .player_id = player_id)->ticket->ticket;
}

// Gives the resume ticket.
static ProtobufCBinaryData enter(const match *game, ProtobufCBinaryData ticket, int *fd) {
    *fd = raw_hello(game->daemon, ticket, game->version);
    const NavgateServerMessage *first = RAW_SERVER_MESSAGE(*fd);
    require(first && first->body_case == NAVGATE_SERVER(WELCOME));
    return first->welcome->resume_ticket;
}

static void assert_void(const match *game, ProtobufCBinaryData ticket) {
    assert_int_equal(raw_goodbye_reason(raw_hello(game->daemon, ticket, game->version)),
                     NAVGATE_REASON(UNAUTHORIZED));
}

static void ping(int fd) {
    raw_send_message(fd, NAVGATE_MESSAGE(ping, .client_time = 77));
    const NavgateServerMessage *answer = RAW_SERVER_MESSAGE(fd);
    require(answer && answer->body_case == NAVGATE_SERVER(PONG));
    assert_int_equal(answer->pong->client_time, 77);
}

TEST(the_control_port_wants_the_secret_first_and_once) {
    match game = begin_match("");
    const NavgateRequest *firsts[] = {
        NAVGATE_REQUEST("", authenticate, .secret = ""),
        NAVGATE_REQUEST("", authenticate, .secret = TEST_SECRET "x"),
        NAVGATE_REQUEST("r", close_room),
    };
    for (size_t i = 0; i < COUNT_OF(firsts); i++) {
        int fd = raw_connect(game.daemon->control);
        raw_send_message(fd, firsts[i]);
        raw_send_message(fd, NAVGATE_REQUEST("r", close_room));
        assert_int_equal(raw_last_reply_reason(fd), NAVGATE_REASON(UNAUTHORIZED));
    }
    NavgateRequest *numbered = NAVGATE_REQUEST("", authenticate, .secret = "wrong");
    numbered->id = 7;
    int fd = raw_connect(game.daemon->control);
    raw_send_message(fd, numbered);
    const NavgateReply *only = RAW_CONTROL_MESSAGE(fd)->reply;
    assert_true(only->id == 7 && only->reason == NAVGATE_REASON(UNAUTHORIZED));
    assert_null(RAW_CONTROL_MESSAGE(fd));
    close(fd);
    fd = raw_control(game.daemon);
    raw_send_message(fd, NAVGATE_REQUEST("", authenticate, .secret = TEST_SECRET));
    assert_int_equal(RAW_CONTROL_MESSAGE(fd)->reply->reason, NAVGATE_REASON(MALFORMED));
    close(fd);
    MUST(game.control, "r", get_room);
    end_match(&game);
}

TEST(a_ticket_is_spent_by_a_welcome_and_not_by_a_refusal) {
    match game = begin_match("");
    ProtobufCBinaryData ticket = admit(&game, 1);
    uint8_t altered[32];
    require(ticket.len == sizeof altered);
    memcpy(altered, ticket.data, sizeof altered);
    altered[31] ^= 1;
    assert_void(&game, (ProtobufCBinaryData){sizeof altered, altered});
    assert_void(&game, (ProtobufCBinaryData){8, ticket.data});
    assert_void(&game, (ProtobufCBinaryData){0});
    int fd = raw_hello(game.daemon, ticket, "another map");
    assert_int_equal(raw_goodbye_reason(fd), NAVGATE_REASON(MAP_MISMATCH));
    enter(&game, ticket, &fd);
    assert_void(&game, ticket);
    ping(fd);
    raw_send_message(fd, NAVGATE_MESSAGE(hello, .ticket = admit(&game, 2)));
    assert_int_equal(raw_goodbye_reason(fd), NAVGATE_REASON(MALFORMED));
    fd = raw_connect(game.daemon->clients);
    raw_send_message(fd, NAVGATE_MESSAGE(ping));
    assert_int_equal(raw_goodbye_reason(fd), NAVGATE_REASON(UNAUTHORIZED));
    end_match(&game);
}

TEST(admitting_again_removing_and_closing_void_tickets) {
    match game = begin_match("");
    int fd;
    ProtobufCBinaryData first = admit(&game, 1), second = admit(&game, 1);
    assert_void(&game, first);
    ProtobufCBinaryData resume = enter(&game, second, &fd), third = admit(&game, 1);
    assert_void(&game, resume);
    ping(fd);
    MUST(game.control, "r", remove_player, .player_id = 1);
    assert_int_equal(raw_goodbye_reason(fd), NAVGATE_REASON(REMOVED));
    assert_void(&game, third);

    resume = enter(&game, admit(&game, 2), &fd);
    ProtobufCBinaryData unused = admit(&game, 3);
    MUST(game.control, "r", close_room);
    assert_int_equal(raw_goodbye_reason(fd), NAVGATE_REASON(REMOVED));
    MUST(game.control, "r", create_room, .map = "flat");
    assert_void(&game, resume);
    assert_void(&game, unused);
    end_match(&game);
}

TEST(a_dropped_player_resumes_and_gets_a_snapshot) {
    match game = begin_match("");
    int fd;
    ProtobufCBinaryData resume = enter(&game, admit(&game, 1), &fd);
    assert_true(EXPECT_EVENT(game.control, PRESENCE, 1)->presence->connected);
    raw_reset(fd);
    assert_false(EXPECT_EVENT(game.control, PRESENCE, 1)->presence->connected);
    MUST(game.control, "r", spawn_agent, .agent_id = 5, .owner = 1, .speed = 1000,
         .position = NAVGATE_VEC3(1000, 0, 2000));
    enter(&game, resume, &fd);
    const NavgateServerMessage *next = RAW_SERVER_MESSAGE(fd);
    require(next->body_case == NAVGATE_SERVER(AGENT));
    assert_int_equal(next->agent->position->z, 2000);
    assert_true(EXPECT_EVENT(game.control, PRESENCE, 1)->presence->connected);
    close(fd);
    end_match(&game);
}

TEST(a_resume_ticket_outlasts_a_lost_welcome) {
    match game = begin_match("");
    int first, second, third;
    ProtobufCBinaryData resume = enter(&game, admit(&game, 1), &first);
    ProtobufCBinaryData lost = enter(&game, resume, &second);
    assert_int_equal(raw_goodbye_reason(first), NAVGATE_REASON(REPLACED));
    ProtobufCBinaryData newest = enter(&game, resume, &third);
    assert_int_equal(raw_goodbye_reason(second), NAVGATE_REASON(REPLACED));
    assert_void(&game, lost);
    ping(third);
    assert_void(&game, resume);
    assert_true(MUST(game.control, "r", get_room)->room->players[0]->connected);
    enter(&game, newest, &first);
    close(first);
    close(third);
    end_match(&game);
}

TEST(unused_tickets_expire_but_not_a_connected_players) {
    match game = begin_match("");
    int stays, drops;
    ProtobufCBinaryData kept = enter(&game, admit(&game, 1), &stays);
    ProtobufCBinaryData stale = enter(&game, admit(&game, 2), &drops), unused = admit(&game, 3);
    close(drops);
    await_metric(game.daemon, "navgate_connections{port=\"clients\"}", 1, 1);
    navgated_configure(game.daemon, "'limits': {'ticket_seconds': 50, 'resume_seconds': 50}");
    MUST(game.control, "", reload);
    navgated_skip_ms(game.daemon, 51000);
    assert_void(&game, unused);
    assert_void(&game, stale);
    enter(&game, kept, &drops);
    close(drops);
    close(stays);
    end_match(&game);
}

// The pause lets each piece arrive alone; the answers must be the same if it does not.
static void send_split(int fd, const byte_array *bytes, uint32_t at) {
    require(raw_send(fd, bytes->items, at));
    test_sleep_ms(1);
    require(raw_send(fd, bytes->items + at, bytes->count - at));
}

TEST(frames_may_be_split_anywhere) {
    match game = begin_match("");
    MUST(game.control, "r", spawn_agent, .agent_id = 5, .owner = 1, .speed = 1000,
         .position = NAVGATE_VEC3(1000, 0, 2000));
    byte_array bytes = {0};
    for (uint32_t at = 1; at == 1 || at < bytes.count; at++) {
        bytes.count = 0;
        frame_encode(&bytes, &NAVGATE_MESSAGE(hello, .ticket = admit(&game, 1),
                                              .map_version = (char *)game.version)
                                  ->base);
        frame_encode(&bytes, &NAVGATE_MESSAGE(ping, .client_time = 300)->base);
        int fd = raw_connect(game.daemon->clients);
        send_split(fd, &bytes, at);
        assert_int_equal(RAW_SERVER_MESSAGE(fd)->welcome->player_id, 1);
        assert_int_equal(RAW_SERVER_MESSAGE(fd)->agent->agent_id, 5);
        assert_int_equal(RAW_SERVER_MESSAGE(fd)->pong->client_time, 300);
        close(fd);
    }
    // Long enough for a length of two bytes.
    uint32_t ids[150];
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        ids[i] = 5;
    bytes.count = 0;
    frame_encode(&bytes, &NAVGATE_REQUEST("", authenticate, .secret = TEST_SECRET)->base);
    frame_encode(
        &bytes,
        &NAVGATE_REQUEST("r", get_positions, .n_agent_ids = COUNT_OF(ids), .agent_ids = ids)->base);
    for (uint32_t at = 1; at < bytes.count; at++) {
        int fd = raw_connect(game.daemon->control);
        send_split(fd, &bytes, at);
        assert_int_not_equal(RAW_CONTROL_MESSAGE(fd)->reply->authenticated->boot_id, 0);
        assert_int_equal(RAW_CONTROL_MESSAGE(fd)->reply->positions->positions[0]->z, 2000);
        close(fd);
    }
    array_free(&bytes);
    end_match(&game);
}

TEST(a_bad_frame_closes_its_connection_with_a_reason_and_no_other) {
    match game = begin_match("");
    const struct {
        const char *bytes;
        NavgateReason reason;
    } cases[] = {
        {"\x03\xff\xff\xff", NAVGATE_REASON(MALFORMED)},
        {"\x81\x80\x40", NAVGATE_REASON(LIMIT_EXCEEDED)},
        {"\xff\xff\xff\xff\xff\xff", NAVGATE_REASON(LIMIT_EXCEEDED)},
    };
    int bystander, fd;
    enter(&game, admit(&game, 1), &bystander);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        enter(&game, admit(&game, 2), &fd);
        raw_send(fd, cases[i].bytes, strlen(cases[i].bytes));
        assert_int_equal(raw_goodbye_reason(fd), cases[i].reason);
        fd = raw_control(game.daemon);
        raw_send(fd, cases[i].bytes, strlen(cases[i].bytes));
        assert_int_equal(raw_last_reply_reason(fd), cases[i].reason);
        ping(bystander);
    }
    close(bystander);
    end_match(&game);
}

TEST(secrets_and_tickets_are_never_logged) {
    match game = begin_match("'log': {'level': 'debug'}");
    int fd;
    ProtobufCBinaryData tickets[2] = {admit(&game, 1)};
    raw_goodbye_reason(raw_hello(game.daemon, tickets[0], "another map"));
    tickets[1] = enter(&game, tickets[0], &fd);
    assert_void(&game, tickets[0]);
    close(fd);
    peer_await_end(peer_open_control(game.daemon, "a-wrong-" TEST_SECRET));
    fd = raw_connect(game.daemon->clients);
    raw_send_message(fd, NAVGATE_REQUEST("", authenticate, .secret = TEST_SECRET));
    raw_goodbye_reason(fd);
    MUST(game.control, "", reload);
    const char *page = http_ask(game.daemon->admin, "GET /metrics").body;
    end_match(&game);
    const char *log = navgated_log(game.daemon);
    assert_contains(log, "wrong secret");
    assert_null(strstr(log, TEST_SECRET));
    assert_null(strstr(page, TEST_SECRET));
    // Raw bytes would be escaped.
    assert_null(strstr(log, "\\u"));
    for (size_t i = 0; i < COUNT_OF(tickets); i++) {
        const uint8_t *bytes = tickets[i].data;
        char hex[13];
        snprintf(hex, sizeof hex, "%02x%02x%02x%02x%02x%02x", bytes[0], bytes[1], bytes[2],
                 bytes[3], bytes[4], bytes[5]);
        assert_null(strcasestr(log, hex));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_control_port_wants_the_secret_first_and_once),
        cmocka_unit_test(a_ticket_is_spent_by_a_welcome_and_not_by_a_refusal),
        cmocka_unit_test(admitting_again_removing_and_closing_void_tickets),
        cmocka_unit_test(a_dropped_player_resumes_and_gets_a_snapshot),
        cmocka_unit_test(a_resume_ticket_outlasts_a_lost_welcome),
        cmocka_unit_test(unused_tickets_expire_but_not_a_connected_players),
        cmocka_unit_test(frames_may_be_split_anywhere),
        cmocka_unit_test(a_bad_frame_closes_its_connection_with_a_reason_and_no_other),
        cmocka_unit_test(secrets_and_tickets_are_never_logged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
