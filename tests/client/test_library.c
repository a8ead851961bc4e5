// The C library against a mock daemon that the test plays by hand.
#include <navgate/client.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/memory.h"
#include "clock/fake_clock.h"
#include "support/certificate.h"
#include "support/raw_socket.h"

#define TO_CONTROL(body, ...)                                                                      \
    NAVGATE_WITH_BODY(Navgate__V1__ControlMessage, navgate__v1__control_message__descriptor, ,     \
                      body, __VA_ARGS__)
#define TO_GAME(body, ...)                                                                         \
    NAVGATE_WITH_BODY(NavgateServerMessage, navgate__v1__server_message__descriptor, , body,       \
                      __VA_ARGS__)
#define WAIT_UNTIL(condition)                                                                      \
    for (uint64_t end = test_clock_ms() + PATIENCE_MS; !(condition); navgate_wait(connection, 2))  \
    require(test_clock_ms() < end)

typedef struct outcome {
    int calls;
    bool had_message;
    navgate_error error;
} outcome;

static navgate_options options;
static navgate_connection *connection;
static int listener, mock;
static int readies, events, messages;
static outcome closing, unhandled;

static void note(outcome *result, bool had_message, const navgate_error *error) {
    *result = (outcome){result->calls + 1, had_message, error ? *error : (navgate_error){0}};
}

static void note_reply(void *context, const NavgateReply *reply, const navgate_error *error) {
    note(context, reply, error);
}

static void note_move(void *context, const NavgateMove *move, const navgate_error *error) {
    note(context, move, error);
}

static void on_ready(void *context __attribute__((unused))) {
    readies++;
}

static void on_event(void *context, const NavgateEvent *event) {
    (void)context, (void)event, events++;
}

static void on_message(void *context, const NavgateServerMessage *message) {
    (void)context, (void)message, messages++;
}

static void on_failure(void *context __attribute__((unused)), const navgate_error *error) {
    note(&unhandled, false, error);
}

static void on_closed(void *context __attribute__((unused)), const navgate_error *error) {
    note(&closing, false, error);
}

static int set_up(void **state __attribute__((unused))) {
    options = (navgate_options){.on_ready = on_ready,
                                .on_event = on_event,
                                .on_message = on_message,
                                .on_failure = on_failure,
                                .on_closed = on_closed};
    listener = raw_listen(&options.address);
    connection = NULL;
    mock = -1;
    readies = events = messages = 0;
    closing = unhandled = (outcome){0};
    return 0;
}

static int tear_down(void **state __attribute__((unused))) {
    navgate_close(connection);
    close(mock);
    close(listener);
    return 0;
}

static bool mock_has_input(void) {
    return poll(&(struct pollfd){.fd = mock, .events = POLLIN}, 1, 0) > 0;
}

static void *mock_receive(const ProtobufCMessageDescriptor *type) {
    WAIT_UNTIL(mock_has_input());
    void *message = raw_receive(mock, type);
    require(message);
    return message;
}

static NavgateRequest *mock_request(void) {
    return mock_receive(&navgate__v1__request__descriptor);
}

static NavgateClientMessage *mock_message(void) {
    return mock_receive(&navgate__v1__client_message__descriptor);
}

static void dial_control(void) {
    navgate_close(connection);
    close(mock);
    closing = (outcome){0};
    connection = navgate_connect_control(&options, "sesame", NULL);
    require(connection);
    mock = raw_accept(listener);
    assert_string_equal(mock_request()->authenticate->secret, "sesame");
}

static void accept_login(void) {
    Navgate__V1__Authenticated authenticated = NAVGATE__V1__AUTHENTICATED__INIT;
    authenticated.boot_id = 77;
    raw_send_message(mock, TO_CONTROL(reply, .body_case = NAVGATE__V1__REPLY__BODY_AUTHENTICATED,
                                      .authenticated = &authenticated));
    require(navgate_wait_ready(connection, NULL));
}

static void open_control(void) {
    dial_control();
    accept_login();
}

static void open_game(void) {
    connection =
        navgate_connect_game(&options, (ProtobufCBinaryData){2, (uint8_t *)"t1"}, "v", NULL);
    require(connection);
    mock = raw_accept(listener);
    assert_string_equal(mock_message()->hello->map_version, "v");
    raw_send_message(mock, TO_GAME(welcome, .player_id = 4, .resume_ticket = {2, (uint8_t *)"t2"}));
    require(navgate_wait_ready(connection, NULL));
}

static void ask(outcome *result) {
    require(navgate_request(connection, NAVGATE_REQUEST("r", get_room), note_reply, result, NULL));
}

static void assert_failed_once(const outcome *result, navgate_failure failure, const char *part) {
    assert_int_equal(result->calls, 1);
    assert_contains(result->error.text, part);
    assert_int_equal(result->error.failure, failure);
}

TEST(requests_wait_for_the_login) {
    dial_control();
    require(navgate_request(connection, NAVGATE_REQUEST("r", get_room), NULL, NULL, NULL));
    navgate_wait(connection, 20);
    assert_false(mock_has_input() || navgate_is_ready(connection));
    accept_login();
    assert_int_equal(readies, 1);
    assert_int_equal(navgate_boot_id(connection), 77);
    assert_string_equal(mock_request()->room, "r");
}

TEST(replies_find_their_requests_in_any_order_and_only_once) {
    open_control();
    enum {
        COUNT = 200
    };
    static outcome results[COUNT];
    for (int i = 0; i < COUNT; i++)
        ask(&results[i]);
    for (uint64_t i = 0; i < 2 * COUNT; i++)
        raw_send_message(mock, TO_CONTROL(reply, .id = i * 37 % COUNT + 1,
                                          .reason = i * 37 % 2 ? NAVGATE_REASON(NOT_FOUND) : 0));
    raw_send_message(mock, TO_CONTROL(reply, .id = UINT64_MAX));
    raw_send_message(mock, TO_CONTROL(event, .room = "r"));
    WAIT_UNTIL(events == 1);
    for (int i = 0; i < COUNT; i++) {
        assert_int_equal(results[i].calls, 1);
        assert_int_equal(results[i].error.reason, i % 2 ? NAVGATE_REASON(NOT_FOUND) : 0);
    }
    assert_int_equal(navgate_timeout_ms(connection), -1);
    assert_int_equal(navgate_poll_events(connection), POLLIN);
}

TEST(a_refusal_carries_its_reason_and_printable_detail) {
    open_control();
    require(navgate_request(connection, NAVGATE_REQUEST("r", get_room), NULL, NULL, NULL));
    raw_send_message(mock, TO_CONTROL(reply, .id = 1, .reason = (NavgateReason)99));
    raw_send_message(
        mock, TO_CONTROL(reply, .id = 2, .reason = NAVGATE_REASON(OFF_MESH), .detail = "a\n\033b"));
    navgate_error error;
    assert_null(navgate_call(connection, NAVGATE_REQUEST("r", get_room), &error));
    assert_int_equal(error.reason, NAVGATE_REASON(OFF_MESH));
    assert_string_equal(error.text, "OFF_MESH: a??b");
    assert_failed_once(&unhandled, NAVGATE_REFUSED, "UNKNOWN");
    assert_true(navgate_is_ready(connection));
}

static void assert_ends_after(const char *bytes, size_t size, navgate_failure failure,
                              const char *part) {
    open_control();
    outcome result = {0};
    ask(&result);
    mock_request();
    raw_send(mock, bytes, size);
    shutdown(mock, SHUT_WR);
    WAIT_UNTIL(closing.calls);
    assert_false(navgate_process(connection));
    assert_failed_once(&result, failure, part);
    assert_failed_once(&closing, failure, part);
    navgate_error error;
    assert_null(navgate_call(connection, NAVGATE_REQUEST("r", get_room), &error));
    assert_int_equal(error.failure, failure);
}

TEST(every_way_of_ending_answers_the_open_requests) {
    assert_ends_after("", 0, NAVGATE_DISCONNECTED, "closed the connection");
    assert_ends_after("\x05\x0a", 2, NAVGATE_DISCONNECTED, "middle of a frame");
    assert_ends_after("\x02\xff\xff", 3, NAVGATE_BAD_FRAME, "not a protobuf");
    assert_ends_after("\xff\xff\xff\xff\x0f", 5, NAVGATE_BAD_FRAME, "over 64 MB");
    assert_ends_after("\x05\x0a\x03\x1a\x01\xff", 6, NAVGATE_BAD_FRAME, "UTF-8");
    assert_ends_after("\x04\x0a\x02\x10\x11", 5, NAVGATE_REFUSED, "SHUTTING_DOWN");
}

TEST(writing_to_a_reset_connection_raises_no_signal) {
    open_control();
    raw_reset(mock);
    mock = -1;
    outcome results[3] = {0};
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        ask(&results[i]);
        navgate_flush(connection);
    }
    WAIT_UNTIL(closing.calls);
    for (size_t i = 0; i < COUNT_OF(results); i++)
        assert_failed_once(&results[i], NAVGATE_DISCONNECTED, "connection");
}

TEST(a_silent_daemon_times_out_the_login) {
    options.timeout_ms = 30;
    connection = navgate_connect_control(&options, "sesame", NULL);
    navgate_error error;
    assert_null(navgate_call(connection, NAVGATE_REQUEST("r", get_room), &error));
    assert_int_equal(error.failure, NAVGATE_TIMED_OUT);
    assert_failed_once(&closing, NAVGATE_TIMED_OUT, "within 30 ms");
}

TEST(a_request_times_out_alone_and_its_late_reply_is_dropped) {
    options.timeout_ms = 1500;
    open_control();
    outcome late = {0}, next = {0};
    ask(&late);
    assert_in_range(navgate_timeout_ms(connection), 0, 1500);
    fake_clock_skip_ms(1500);
    while (!late.calls)
        require(navgate_wait(connection, -1));
    ask(&next);
    raw_send_message(mock, TO_CONTROL(reply, .id = mock_request()->id));
    raw_send_message(mock, TO_CONTROL(reply, .id = mock_request()->id));
    WAIT_UNTIL(next.calls);
    assert_failed_once(&late, NAVGATE_TIMED_OUT, "no answer");
    assert_true(next.had_message);
}

TEST(a_peer_of_another_kind_gets_advice) {
    dial_control();
    raw_send_message(mock, TO_CONTROL(event, .room = "r"));
    assert_false(navgate_wait_ready(connection, NULL));
    assert_failed_once(&closing, NAVGATE_BAD_FRAME, "navgated's control port");
    assert_int_equal(events + readies, 0);
}

TEST(tls_to_a_plain_peer_fails_without_sending_the_secret) {
    options.tls = navgate_tls_new(certificate_make("mock").certificate, NULL);
    connection = navgate_connect_control(&options, "sesame", NULL);
    navgate_tls_free(options.tls);
    mock = raw_accept(listener);
    WAIT_UNTIL(mock_has_input());
    raw_send(mock, "\x08\x0a\x06\x10\x01\x1a\x02no", 9);
    assert_false(navgate_wait_ready(connection, NULL));
    assert_failed_once(&closing, NAVGATE_TLS_FAILED, "TLS");
    char sent[8192];
    ssize_t size = recv(mock, sent, sizeof sent, MSG_WAITALL);
    require(size > 0);
    assert_null(memmem(sent, (size_t)size, "sesame", 6));
}

TEST(bad_addresses_and_closed_ports_are_named) {
    navgate_error error;
    const char *bad[] = {NULL,
                         "",
                         "127.0.0.1",
                         ":7401",
                         "127.0.0.1:",
                         "127.0.0.1:0",
                         "127.0.0.1:65536",
                         "127.0.0.1:1x",
                         "::1:7401",
                         "[]:1",
                         "[:1"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_null(navgate_connect_control(&(navgate_options){.address = bad[i]}, "", &error));
        assert_contains(error.text, "HOST:PORT");
    }
    // This stops listening but keeps the descriptor.
    shutdown(listener, SHUT_RDWR);
    connection = navgate_connect_control(&options, "", &error);
    assert_false(connection && navgate_wait_ready(connection, &error));
    assert_int_equal(error.failure, NAVGATE_UNREACHABLE);
    assert_contains(error.text, options.address);
    assert_null(navgate_tls_new(scratch_path("absent.pem"), &error));
    assert_contains(error.text, "absent.pem");
}

TEST(a_host_name_is_tried_at_each_of_its_addresses) {
    options.address = keep_until_exit(memory_format("localhost%s", strchr(options.address, ':')));
    connection = navgate_connect_control(&options, "sesame", NULL);
    WAIT_UNTIL(poll(&(struct pollfd){.fd = listener, .events = POLLIN}, 1, 0) > 0);
    mock = raw_accept(listener);
    accept_login();
}

TEST(the_queue_is_bounded_and_drains_in_order) {
    open_control();
    static char name[2000];
    memset(name, 'x', sizeof name - 1);
    navgate_error error;
    uint64_t queued = 0;
    for (; navgate_request(connection, NAVGATE_REQUEST(name, get_room), NULL, NULL, &error);
         queued++)
        navgate_flush(connection);
    assert_int_equal(error.failure, NAVGATE_QUEUE_FULL);
    assert_true(navgate_poll_events(connection) & POLLOUT);
    for (uint64_t id = 1; id <= queued; id++) {
        navgate_flush(connection);
        require(mock_request()->id == id);
    }
    navgate_close(connection);
    connection = NULL;
    assert_int_equal(unhandled.calls, queued);
    assert_int_equal(unhandled.error.failure, NAVGATE_CLOSED);
    assert_int_equal(closing.calls, 0);
}

static void block_then_close(void *context, const NavgateReply *reply, const navgate_error *error) {
    (void)reply, (void)error;
    assert_null(navgate_call(connection, NAVGATE_REQUEST("r", get_room), context));
    navgate_close(connection);
    connection = NULL;
}

TEST(a_callback_may_close_but_not_block) {
    open_control();
    navgate_error inner = {0}, outer;
    navgate_request(connection, NAVGATE_REQUEST("r", get_room), block_then_close, &inner, NULL);
    raw_send(mock, "\x04\x0a\x02\x08\x01\x02\x12\x00", 8);
    assert_null(navgate_call(connection, NAVGATE_REQUEST("r", get_room), &outer));
    assert_int_equal(inner.failure, NAVGATE_MISUSE);
    assert_int_equal(outer.failure, NAVGATE_CLOSED);
    assert_int_equal(events + closing.calls, 0);
}

TEST(a_move_is_answered_by_its_own_agent_and_sequence) {
    open_game();
    assert_int_equal(navgate_player_id(connection), 4);
    outcome results[3] = {0};
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        navgate_move(connection, NAVGATE_MOVE(.agent_id = 7), note_move, &results[i], NULL);
        assert_int_equal(mock_message()->move_begin->sequence, i + 1);
    }
    NavgateMove current = NAVGATE__V1__MOVE__INIT;
    raw_send_message(mock, TO_GAME(move, .agent_id = 8, .sequence = 3));
    raw_send_message(mock, TO_GAME(move, .agent_id = 7, .sequence = 2));
    raw_send(mock, "\x03\xfa\x01\x00", 4); // A kind of message from a later release.
    raw_send_message(mock, TO_GAME(move_rejected, .agent_id = 7, .sequence = 1,
                                   .reason = NAVGATE_REASON(STALE_VERSION), .current = &current));
    raw_send_message(mock, TO_GAME(goodbye, .reason = NAVGATE_REASON(REPLACED), .detail = "again"));
    WAIT_UNTIL(closing.calls);
    assert_failed_once(&results[0], NAVGATE_REFUSED, "STALE_VERSION");
    assert_failed_once(&results[1], NAVGATE_NO_FAILURE, "");
    assert_failed_once(&results[2], NAVGATE_REFUSED, "REPLACED: again");
    assert_true(results[0].had_message && results[1].had_message && !results[2].had_message);
    assert_int_equal(messages, 6);
    assert_memory_equal(navgate_resume_ticket(connection).data, "t2", 2);
}

TEST(an_idle_game_connection_pings_as_often_as_asked) {
    options.ping_ms = 20;
    open_game();
    assert_in_range(navgate_timeout_ms(connection), 0, 20);
    for (int i = 0; i < 2; i++)
        assert_int_equal(mock_message()->body_case, NAVGATE__V1__CLIENT_MESSAGE__BODY_PING);
}

TEST(each_connection_takes_only_its_own_protocol) {
    open_game();
    navgate_error error;
    assert_null(navgate_call(connection, NAVGATE_REQUEST("r", get_room), &error));
    assert_contains(error.text, "needs a control connection");
    assert_false(navgate_send(connection, NAVGATE_MESSAGE(move_begin), &error));
    assert_contains(error.text, "navgate_move");
    assert_in_range(navgate_timeout_ms(connection), 0, 15000);
}

TEST(positions_follow_the_corners_by_time) {
    NavgateMove move = NAVGATE__V1__MOVE__INIT;
    assert_int_equal(navgate_move_position(&move, 5).x, 0);
    move.corners = (int32_t[]){1000, 0, 1000, 3000, 4000, 0, 0, 0, -5000};
    move.n_corners = 9;
    move.start_time = 100, move.speed = 5000, move.duration = 2000;
    const int32_t expected[][4] = {{0, 1000, 0, 1000},
                                   {600, 2500, 2000, 1000},
                                   {1100, 4000, 4000, 1000},
                                   {1600, 4000, 4000, -1500},
                                   {9999, 4000, 4000, -4000}};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        NavgateVec3 at = navgate_move_position(&move, (uint64_t)expected[i][0]);
        assert_memory_equal(((int32_t[]){at.x, at.y, at.z}), &expected[i][1], 3 * sizeof(int32_t));
    }
    assert_int_equal(navgate_move_corner(&move, 1).y, 4000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(requests_wait_for_the_login, set_up, tear_down),
        cmocka_unit_test_setup_teardown(replies_find_their_requests_in_any_order_and_only_once,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_refusal_carries_its_reason_and_printable_detail, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(every_way_of_ending_answers_the_open_requests, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(writing_to_a_reset_connection_raises_no_signal, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_silent_daemon_times_out_the_login, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_request_times_out_alone_and_its_late_reply_is_dropped,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_peer_of_another_kind_gets_advice, set_up, tear_down),
        cmocka_unit_test_setup_teardown(tls_to_a_plain_peer_fails_without_sending_the_secret,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(bad_addresses_and_closed_ports_are_named, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_host_name_is_tried_at_each_of_its_addresses, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(the_queue_is_bounded_and_drains_in_order, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_callback_may_close_but_not_block, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_move_is_answered_by_its_own_agent_and_sequence, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(an_idle_game_connection_pings_as_often_as_asked, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(each_connection_takes_only_its_own_protocol, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(positions_follow_the_corners_by_time, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
