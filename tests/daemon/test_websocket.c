#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/bystanders.h"
#include "support/certificate.h"
#include "support/match.h"
#include "support/program.h"
#include "support/raw_websocket.h"
#include "wire/upgrade.h"
#include "wire/websocket.h"

#define LISTEN "'listen': {'websocket': '127.0.0.1:0'}"
#define PATIENT LISTEN ", 'limits': {'hello_seconds': 600}"
#define ON_PORT "{port=\"websocket\"}"
#define ENDED(reason) "navgate_disconnects_total{port=\"websocket\",reason=\"" reason "\"}"

static bystanders good;

static int start(void **state) {
    (void)state;
    good = bystanders_join(navgated_start(PATIENT));
    return 0;
}

static ProtobufCBinaryData ticket_of(peer *battle, uint32_t player) {
    return MUST(battle, "r", admit_player, .player_id = player)->ticket->ticket;
}

static raw_websocket *join(uint32_t player) {
    return raw_websocket_join(good.daemon->websocket, ticket_of(good.battle, player),
                              good.map_version, NULL);
}

static void assert_pings(raw_websocket *game) {
    raw_websocket_send_message(game, NAVGATE_MESSAGE(ping, .client_time = 77));
    assert_int_equal(raw_websocket_expect(game, NAVGATE_SERVER(PONG))->pong->client_time, 77);
}

static void assert_ends(raw_websocket *game, NavgateReason reason, uint32_t code,
                        const char *detail) {
    const Navgate__V1__Goodbye *goodbye = raw_websocket_await_end(game);
    require(goodbye);
    assert_contains(goodbye->detail, detail);
    assert_int_equal(goodbye->reason, reason);
    assert_int_equal(game->close_code, code);
}

TEST(players_of_both_ports_share_a_room_and_resume_on_either) {
    const Navgate__V1__Welcome *welcome;
    raw_websocket *game = raw_websocket_join(good.daemon->websocket, ticket_of(good.battle, 2),
                                             good.map_version, &welcome);
    MUST(good.battle, "r", spawn_agent, .agent_id = 2, .owner = 2, .speed = CRAWL,
         .position = M(1, 0, 1));
    raw_websocket_send_message(game, NAVGATE_MESSAGE(move_begin, .agent_id = 2, .sequence = 1,
                                                     AS(NAV_MOVE), .target = M(9, 0, 9)));
    assert_starts_at(EXPECT(good.player, MOVE, 2)->move, M(1, 0, 1));
    bystanders_play(&good);
    while (raw_websocket_expect(game, NAVGATE_SERVER(MOVE))->move->agent_id != GOOD_PLAYER)
        ;
    raw_websocket_send_message(
        game, NAVGATE_MESSAGE(move_begin, .agent_id = GOOD_PLAYER, .sequence = 2, AS(STOP)));
    await_metric(good.daemon, "navgate_refusals_total{port=\"websocket\",reason=\"unauthorized\"}",
                 1, 1);
    await_metric(good.daemon, "navgate_connections" ON_PORT, 1, 1);

    peer *over_tcp = peer_open_game(good.daemon, welcome->resume_ticket, good.map_version);
    peer_await_ready(over_tcp);
    assert_ends(game, NAVGATE_REASON(REPLACED), 1000, "elsewhere");
    assert_string_equal(game->close_text, "replaced");
    game =
        raw_websocket_join(good.daemon->websocket, navgate_resume_ticket(peer_connection(over_tcp)),
                           good.map_version, NULL);
    assert_int_equal(peer_await_end(over_tcp)->reason, NAVGATE_REASON(REPLACED));
    close(game->fd);
}

TEST(the_stream_may_be_split_anywhere) {
    byte_array stream = {0}, bytes = {0};
    frame_encode(&stream, &NAVGATE_MESSAGE(hello, .ticket = ticket_of(good.battle, 3),
                                           .map_version = good.map_version)
                               ->base);
    for (uint64_t time = 1; time <= 3; time++)
        frame_encode(&stream, &NAVGATE_MESSAGE(ping, .client_time = time)->base);
    const char *request = WEBSOCKET_REQUEST "Origin: https://other.example\r\nEmpty:\r\n"
                                            "Sec-WebSocket-Extensions: permessage-deflate\r\n\r\n";
    bytes_append(&bytes, request, strlen(request));
    websocket_frame(&bytes, WS_LAST | WS_BINARY, stream.items, 1);
    websocket_frame(&bytes, WS_LAST | WS_BINARY, "", 0);
    websocket_frame(&bytes, WS_BINARY, stream.items + 1, 9);
    websocket_frame(&bytes, WS_LAST | WS_PING, "here?", 5);
    websocket_frame(&bytes, WS_MORE, stream.items + 10, 10);
    websocket_frame(&bytes, WS_LAST | WS_PONG, "unasked", 7);
    websocket_frame(&bytes, WS_LAST | WS_MORE, stream.items + 20, stream.count - 20);
    int fd = raw_connect(good.daemon->websocket);
    double before = metric_of(good.daemon, "navgate_received_bytes_total" ON_PORT);
    for (uint32_t at = 0, size; at < bytes.count; at += size) {
        size = SMALLER(7, bytes.count - at);
        require(raw_send(fd, bytes.items + at, size));
        await_metric(good.daemon, "navgate_received_bytes_total" ON_PORT, before + at + size,
                     INFINITY);
    }
    raw_websocket *game = raw_websocket_accepted(fd);
    for (uint64_t time = 1; time <= 3; time++)
        assert_int_equal(raw_websocket_expect(game, NAVGATE_SERVER(PONG))->pong->client_time, time);
    assert_string_equal(game->pong, "here?");

    raw_websocket_send(game, WS_LAST | WS_CLOSE, "\x0f\xa0gone", 6);
    assert_null(raw_websocket_await_end(game));
    assert_int_equal(game->close_code, 4000);
    array_free(&stream);
    array_free(&bytes);
}

TEST(a_large_snapshot_comes_in_several_messages) {
    MUST(good.battle, "large", create_room, .map = "flat");
    for (uint32_t id = 1; id <= 3000; id++)
        peer_post(good.battle, NAVGATE_REQUEST("large", spawn_agent, .agent_id = id, .speed = 5000,
                                               .position = M(50, 0, 50)));
    raw_websocket *game =
        raw_websocket_join(good.daemon->websocket,
                           MUST(good.battle, "large", admit_player, .player_id = 1)->ticket->ticket,
                           good.map_version, NULL);
    for (uint32_t count = 0; count < 3000; count++)
        raw_websocket_expect(game, NAVGATE_SERVER(AGENT));
    assert_true(game->messages > 1);
    MUST(good.battle, "large", close_room);
    assert_ends(game, NAVGATE_REASON(REMOVED), 1000, "");
}

static void assert_refused(const char *request, const char *status, const char *text) {
    int fd = raw_connect(good.daemon->websocket);
    raw_send(fd, request, strlen(request));
    const char *response = raw_await_close(fd);
    assert_contains(response, status);
    assert_contains(response, text);
    close(fd);
}

TEST(a_bad_request_is_told_why) {
#define UPGRADING "Upgrade: WebSocket\r\nConnection: upgrade\r\n"
#define HEAD "GET / HTTP/1.1\r\nHost: a\r\n" UPGRADING
    static const char *const cases[][3] = {
        {"\x16\x03\x01\x02", " 400 ", "TLS"},
        {"GET / HTTP/1.1\r\nHost: a\r\n\r\n", " 426 ", "a proxy must"},
        {"GET / HTTP/1.1\r\nHost: a\r\nUpgrade: websocket\r\n\r\n", " 426 ", "a proxy must"},
        {"GET / HTTP/1.1\r\nUpgrade: h2c\r\nConnection: upgrade\r\n\r\n", " 426 ", "only WebS"},
        {"POST / HTTP/1.1\r\nContent-Length: 99\r\n\r\n", " 405 ", "Allow: GET"},
        {"GET / HTTP/1.0\r\nHost: a\r\n" UPGRADING "\r\n", " 400 ", "HTTP/1.1 and"},
        {"GET / HTTP/1.1\r\n" UPGRADING "\r\n", " 400 ", "a Host"},
        {HEAD "Sec-WebSocket-Version: 8\r\n\r\n", " 426 ", "Sec-WebSocket-Version: 13\r\n"},
        {HEAD "Sec-WebSocket-Version: 13\r\n\r\n", " 400 ", "Key"},
        {HEAD "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: YWJj\r\n\r\n", " 400 ", "Key"},
        {WEBSOCKET_REQUEST "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n", " 400 ", "one"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i][0], cases[i][1], cases[i][2]);

    int cookie = UPGRADE_REQUEST_LIMIT - (int)strlen(WEBSOCKET_REQUEST "Cookie: \r\n\r\n");
    assert_refused(
        keep_until_exit(memory_format(WEBSOCKET_REQUEST "Cookie: %0*d\r\n\r\n", cookie + 1, 0)),
        " 431 ", "16384");
    int fd = raw_connect(good.daemon->websocket);
    raw_send(fd,
             keep_until_exit(memory_format(WEBSOCKET_REQUEST "Cookie: %0*d\r\n\r\n", cookie, 0)),
             UPGRADE_REQUEST_LIMIT);
    close(raw_websocket_accepted(fd)->fd);
    bystanders_play(&good);
}

TEST(a_bad_frame_closes_its_sender_with_a_goodbye_and_a_code) {
#define BYTES(text) text, sizeof(text) - 1
    static const struct {
        const char *bytes;
        size_t size;
        uint32_t code;
        const char *detail;
    } cases[] = {
        {BYTES("\x81\x82\0\0\0\0hi"), 1003, "text"},
        {BYTES("\x82\x01\0"), 1002, "masked"},
        {BYTES("\xc2\x81\0\0\0\0x"), 1002, "reserved"},
        {BYTES("\x83\x80\0\0\0\0"), 1002, "opcode"},
        {BYTES("\x80\x80\0\0\0\0"), 1002, "out of order"},
        {BYTES("\x02\x80\0\0\0\0\x82\x80\0\0\0\0"), 1002, "out of order"},
        {BYTES("\x09\x80\0\0\0\0"), 1002, "control frame"},
        {BYTES("\x89\xfe\0\x7e"), 1002, "length"},
        {BYTES("\x88\x81\0\0\0\0x"), 1002, "code"},
        {BYTES("\x88\x82\0\0\0\0\x03\xed"), 1002, "code"},
        {BYTES("\x82\xff\xff\0\0\0\0\0\0\0"), 1002, "length"},
        {BYTES("\x82\xff\0\0\0\0\0\x01\0\x01\0\0\0\0x"), 1009, "65536"},
        {BYTES("\x82\xff\x7f\0\0\0\0\0\0\0\0\0\0\0x"), 1009, "65536"},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        raw_websocket *game = i % 2 ? join(4) : raw_websocket_open(good.daemon->websocket);
        raw_send(game->fd, cases[i / 2].bytes, cases[i / 2].size);
        uint32_t code = cases[i / 2].code;
        assert_ends(game, code == 1009 ? NAVGATE_REASON(LIMIT_EXCEEDED) : NAVGATE_REASON(MALFORMED),
                    code, cases[i / 2].detail);
    }
    raw_websocket *game = join(4);
    raw_websocket_send(game, WS_LAST | WS_BINARY, "\xff\x7f", 2);
    assert_ends(game, NAVGATE_REASON(LIMIT_EXCEEDED), 1000, "512 bytes");
    bystanders_play(&good);
}

// Of Pings, each made long by a field that the daemon does not know.
static void send_longest_message(raw_websocket *game, uint8_t last_flag) {
    static uint8_t stream[WEBSOCKET_MESSAGE_LIMIT];
    for (size_t at = 0; at < sizeof stream; at += 128) {
        uint8_t ping_tag = NAVGATE__V1__CLIENT_MESSAGE__BODY_PING << 3 | 2;
        memcpy(stream + at, (uint8_t[]){127, ping_tag, 125, 15 << 3 | 2, 123}, 5);
    }
    raw_websocket_send(game, WS_BINARY, stream, 1000);
    raw_websocket_send(game, last_flag | WS_MORE, stream + 1000, sizeof stream - 1000);
    for (size_t at = 0; at < sizeof stream; at += 128)
        raw_websocket_expect(game, NAVGATE_SERVER(PONG));
}

static void send_most_fragments(raw_websocket *game, uint8_t last_flag) {
    byte_array bytes = {0};
    for (int i = 1; i <= WEBSOCKET_FRAGMENT_LIMIT; i++)
        websocket_frame(&bytes,
                        i == 1                         ? WS_BINARY
                        : i < WEBSOCKET_FRAGMENT_LIMIT ? 0
                                                       : last_flag,
                        "", 0);
    raw_send(game->fd, bytes.items, bytes.count);
    array_free(&bytes);
}

TEST(a_message_may_reach_its_limits_but_not_pass_them) {
    raw_websocket *game = join(5);
    send_longest_message(game, WS_LAST);
    send_longest_message(game, 0);
    raw_websocket_send(game, WS_MORE, "x", 1);
    assert_ends(game, NAVGATE_REASON(LIMIT_EXCEEDED), 1009, "65536");
    game = join(5);
    send_most_fragments(game, WS_LAST);
    assert_pings(game);
    send_most_fragments(game, 0);
    raw_websocket_send(game, WS_MORE, "", 0);
    assert_ends(game, NAVGATE_REASON(LIMIT_EXCEEDED), 1009, "fragments");
}

TEST(the_bystanders_were_never_harmed) {
    await_metric(good.daemon, "navgate_connections" ON_PORT, 0, 0);
    await_metric(good.daemon, "navgate_unauthenticated_connections" ON_PORT, 0, 0);
    bystanders_leave_unharmed(&good);
}

static const char *open_room(peer *battle) {
    return MUST(battle, "r", create_room, .map = "flat")->room_map->map_version;
}

TEST(strangers_are_limited_in_number_and_in_time_however_they_ping) {
    navgated *daemon = navgated_start_with_fake_clock(
        LISTEN ", 'limits': {'hello_seconds': 600, 'unauthenticated_connections': 2,"
               "'client_messages_per_second': 1}");
    int evicted = raw_connect(daemon->websocket), slow = raw_connect(daemon->websocket);
    raw_websocket *pinger = raw_websocket_open(daemon->websocket);
    assert_contains(raw_await_close(evicted), " 503 ");
    raw_send(slow, "GET / HT", 8);
    // At that rate they would hold it for longer than it has.
    byte_array pings = {0};
    for (int i = 0; i < 680; i++)
        websocket_frame(&pings, WS_LAST | WS_PING, "", 0);
    raw_send(pinger->fd, pings.items, pings.count);
    array_free(&pings);
    await_metric(daemon, "navgate_holds_total" ON_PORT, 1, INFINITY);
    navgated_skip_ms(daemon, 600000);
    await_metric(daemon, ENDED("timed_out"), 2, 2);
    assert_contains(raw_await_close(slow), " 408 ");
    assert_ends(pinger, NAVGATE_REASON(TIMED_OUT), 1000, "no Hello");
    close(evicted);
    close(slow);
    navgated_stop(daemon);
}

TEST(what_a_held_player_said_before_it_closed_is_heard) {
    navgated *daemon = navgated_start(LISTEN ", 'limits': {'client_messages_per_second': 50}");
    peer *battle = peer_control(daemon);
    const char *version = open_room(battle);
    raw_websocket *game =
        raw_websocket_join(daemon->websocket, ticket_of(battle, 1), version, NULL);
    byte_array stream = {0}, bytes = {0};
    for (uint64_t time = 1; time <= 55; time++)
        frame_encode(&stream, &NAVGATE_MESSAGE(ping, .client_time = time)->base);
    websocket_frame(&bytes, WS_LAST | WS_BINARY, stream.items, stream.count);
    websocket_frame(&bytes, WS_LAST | WS_CLOSE, "", 0);
    raw_send(game->fd, bytes.items, bytes.count);
    while (raw_websocket_expect(game, NAVGATE_SERVER(PONG))->pong->client_time < 55)
        ;
    assert_null(raw_websocket_await_end(game));
    array_free(&stream);
    array_free(&bytes);
    navgated_stop(daemon);
}

TEST(a_player_that_does_not_read_is_dropped) {
    navgated *daemon = navgated_start(LISTEN ", 'limits': {'client_messages_per_second': 1000000}");
    peer *battle = peer_control(daemon);
    const char *version = open_room(battle);
    raw_websocket *deaf =
                      raw_websocket_join(daemon->websocket, ticket_of(battle, 1), version, NULL),
                  *other =
                      raw_websocket_join(daemon->websocket, ticket_of(battle, 2), version, NULL);
    setsockopt(deaf->fd, SOL_SOCKET, SO_RCVBUF, &(int){4096}, sizeof(int));
    byte_array pings = {0};
    for (int i = 0; i < 1000; i++)
        websocket_frame(&pings, WS_LAST | WS_PING, (char[125]){0}, 125);
    for (int round = 0; metric_of(daemon, ENDED("overloaded")) == 0; round++) {
        require(round < 2000);
        raw_send(deaf->fd, pings.items, pings.count);
    }
    assert_pings(other);
    close(deaf->fd);
    await_metric(daemon, "navgate_unsent_bytes" ON_PORT, 0, 0);
    kill(daemon->pid, SIGTERM);
    assert_ends(other, NAVGATE_REASON(SHUTTING_DOWN), 1000, "stopping");
    assert_int_equal(navgated_await_exit(daemon), 0);
    array_free(&pings);
}

static const char *address_moved_to(raw_websocket *game) {
    const Navgate__V1__Goodbye *goodbye = raw_websocket_await_end(game);
    require(goodbye && goodbye->reason == NAVGATE_REASON(MOVED));
    return goodbye->address;
}

TEST(each_player_follows_a_moved_room_to_a_port_of_its_kind) {
    navgated *from = navgated_start(LISTEN),
             *to = navgated_start(LISTEN ", 'state_directory': 's'");
    peer *old = peer_control(from), *new = peer_control(to);
    const char *version = open_room(old);
    const Navgate__V1__Welcome *welcome;
    raw_websocket *browser =
        raw_websocket_join(from->websocket, ticket_of(old, 1), version, &welcome);
    peer *native = peer_join(from, old, "r", 2, 0);
    char *tcp = (char *)to->clients,
         *url = keep_until_exit(memory_format("wss://%s/a?b", to->websocket));
    assert_contains(REFUSED(MALFORMED, old, "r", export_room, .successor = tcp)->detail, "both");
    REFUSED(MALFORMED, old, "r", export_room, .websocket_successor = url);
    static char *const bad[] = {"host", "http://a/", "ws://", "ws:///a", "wss://a b", "ws://a/#b"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        REFUSED(MALFORMED, old, "r", export_room, .successor = tcp, .websocket_successor = bad[i]);
    MUST(new, "r", import_room,
         .data = MUST(old, "r", export_room, .successor = tcp, .websocket_successor = url)
                     ->snapshot->data);
    assert_string_equal(EXPECT(native, GOODBYE, 0)->goodbye->address, tcp);
    assert_string_equal(address_moved_to(browser), url);
    browser = raw_websocket_join(to->websocket, welcome->resume_ticket, version, &welcome);

    navgated *next = navgated_succeed(to);
    navgated_await_log(next, "waiting");
    kill(to->pid, SIGTERM);
    assert_string_equal(address_moved_to(browser), "");
    assert_int_equal(navgated_await_exit(to), 0);
    navgated_await_ready(next);
    browser = raw_websocket_join(to->websocket, welcome->resume_ticket, version, NULL);

    MUST(peer_control(next), "r", export_room, .successor = (char *)from->websocket);
    assert_string_equal(address_moved_to(browser), from->websocket);
    navgated_stop(from);
    navgated_stop(next);
}

static program_run play_bots(const navgated *daemon, const char *scheme, const char *address,
                             const char *ca_file) {
    char *url = keep_until_exit(memory_format("%s://%s", scheme, address));
    return run_program(LOAD_COMMAND(daemon, "--json", "--websocket", url, "--rooms=1",
                                    "--players=3", "--rate=60", "--seconds=0.2", "--reconnects=10",
                                    ca_file));
}

TEST(bots_play_over_tls_and_plain_text_is_refused_there) {
    test_certificate keys = certificate_make("websocket");
    navgated *daemon = navgated_start(
        "'listen': {'websocket': '127.0.0.1:0', 'tls': {'certificate': '%s', 'key': '%s'}}",
        keys.certificate, keys.key);
    const char *ca_file = keep_until_exit(memory_format("--ca-file=%s", keys.certificate));
    program_run run = play_bots(daemon, "wss", daemon->websocket, ca_file);
    assert_status(run, 0);
    assert_true(load_figure(run.out, NULL, "moved") > 0);
    assert_near(metric_of(daemon, "navgate_received_bytes_total{port=\"clients\"}"), 0, 0);
    assert_status(play_bots(daemon, "ws", daemon->websocket, ca_file), 1);
    await_metric(daemon, ENDED("malformed"), 1, INFINITY);
    assert_contains(play_bots(daemon, "http", daemon->websocket, ca_file).err, "ws://");
    navgated_stop(daemon);
}

TEST(the_port_is_off_unless_asked_for_and_is_plain_only_on_loopback) {
    navgated *daemon = navgated_start("%s", "");
    assert_null(strstr(navgated_log(daemon), "websocket"));
    peer *battle = peer_control(daemon);
    navgated_configure(daemon, LISTEN);
    assert_contains(REFUSED(MALFORMED, battle, "", reload)->detail,
                    "listen.websocket: changing it needs a restart");
    navgated_configure(daemon, "'listen': {'websocket': '0.0.0.0:7403'}");
    assert_contains(REFUSED(MALFORMED, battle, "", reload)->detail,
                    "listen.websocket: 0.0.0.0:7403 is beyond loopback");
    navgated_stop(daemon);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(players_of_both_ports_share_a_room_and_resume_on_either),
        cmocka_unit_test(the_stream_may_be_split_anywhere),
        cmocka_unit_test(a_large_snapshot_comes_in_several_messages),
        cmocka_unit_test(a_bad_request_is_told_why),
        cmocka_unit_test(a_bad_frame_closes_its_sender_with_a_goodbye_and_a_code),
        cmocka_unit_test(a_message_may_reach_its_limits_but_not_pass_them),
        cmocka_unit_test(the_bystanders_were_never_harmed),
        cmocka_unit_test(strangers_are_limited_in_number_and_in_time_however_they_ping),
        cmocka_unit_test(what_a_held_player_said_before_it_closed_is_heard),
        cmocka_unit_test(a_player_that_does_not_read_is_dropped),
        cmocka_unit_test(each_player_follows_a_moved_room_to_a_port_of_its_kind),
        cmocka_unit_test(bots_play_over_tls_and_plain_text_is_refused_there),
        cmocka_unit_test(the_port_is_off_unless_asked_for_and_is_plain_only_on_loopback),
    };
    return cmocka_run_group_tests(tests, start, NULL);
}
