#include <arpa/inet.h>
#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "host/limits.h"
#include "support/probes.h"
#include "support/raw_login.h"
#include "support/winding_map.h"
#include "wire/frame.h"

static void send_copies(int fd, const void *message, uint32_t count) {
    byte_array bytes = {0};
    while (count--)
        frame_encode(&bytes, message);
    require(raw_send(fd, bytes.items, bytes.count));
    array_free(&bytes);
}

static int raw_join(const navgated *daemon, peer *control, uint32_t player_id) {
    int fd =
        raw_hello(daemon, MUST(control, "r", admit_player, .player_id = player_id)->ticket->ticket,
                  MUST(control, "r", get_room)->room->room_map->map_version);
    require(RAW_SERVER_MESSAGE(fd)->body_case == NAVGATE_SERVER(WELCOME));
    return fd;
}

TEST(strangers_and_silent_clients_time_out_but_a_quiet_battle_server_does_not) {
    navgated *daemon = navgated_start_with_fake_clock("%s", "");
    peer *control = peer_control(daemon);
    MUST(control, "r", create_room, .map = "flat");
    navgated_configure(daemon, "'limits': {'client_silence_seconds': 20}");
    MUST(control, "", reload);
    int silent = raw_join(daemon, control, 1);
    navgated_skip_ms(daemon, 20000);
    assert_int_equal(raw_goodbye_reason(silent), NAVGATE_REASON(TIMED_OUT));
    navgated_configure(daemon, "'limits': {'hello_seconds': 100, 'control_stall_seconds': 0.01}");
    MUST(control, "", reload);
    int game = raw_connect(daemon->clients), stranger = raw_connect(daemon->control);
    raw_send(game, "\x40half a frame", 13);
    await_metric(daemon, "navgate_unauthenticated_connections{port=\"clients\"}", 1, 1);
    await_metric(daemon, "navgate_unauthenticated_connections{port=\"control\"}", 1, 1);
    navgated_skip_ms(daemon, 100000);
    assert_int_equal(raw_goodbye_reason(game), NAVGATE_REASON(TIMED_OUT));
    assert_int_equal(raw_last_reply_reason(stranger), NAVGATE_REASON(TIMED_OUT));
    MUST(control, "r", get_room);
    peer_close(control);
    navgated_stop(daemon);
}

static int connect_from_another_loopback_address(const char *address) {
    struct sockaddr_in from = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(0x7f000002)};
    struct sockaddr_in to = {.sin_family = AF_INET,
                             .sin_port =
                                 htons((uint16_t)strtol(strchr(address, ':') + 1, NULL, 10)),
                             .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    require(fd >= 0 && bind(fd, (struct sockaddr *)&from, sizeof from) == 0);
    require(connect(fd, (struct sockaddr *)&to, sizeof to) == 0);
    return fd;
}

TEST(a_crowd_of_strangers_pushes_out_only_its_own) {
    navgated *daemon =
        navgated_start("'limits': {'unauthenticated_connections': 20, 'hello_seconds': 600}");
    peer *control = peer_control(daemon);
    char *version = MUST(control, "r", create_room, .map = "flat")->room_map->map_version;
    peer *player = peer_join(daemon, control, "r", 1, 0);
    int slow = connect_from_another_loopback_address(daemon->clients), crowd[100];
    for (size_t i = 0; i < COUNT_OF(crowd); i++)
        crowd[i] = raw_connect(daemon->clients);
    await_metric(daemon, "navgate_disconnects_total{port=\"clients\",reason=\"overloaded\"}", 81,
                 81);
    assert_near(metric_of(daemon, "navgate_unauthenticated_connections{port=\"clients\"}"), 20, 0);
    assert_int_equal(raw_goodbye_reason(crowd[0]), NAVGATE_REASON(OVERLOADED));
    raw_send_message(
        slow, NAVGATE_MESSAGE(
                  hello, .map_version = version,
                  .ticket = MUST(control, "r", admit_player, .player_id = 2)->ticket->ticket));
    assert_int_equal(RAW_SERVER_MESSAGE(slow)->body_case, NAVGATE_SERVER(WELCOME));
    close(raw_join(daemon, control, 3));
    peer_catch_up(player);
    assert_non_null(peer_connection(player));
    for (size_t i = 1; i < COUNT_OF(crowd); i++)
        close(crowd[i]);
    close(slow);
    navgated_stop(daemon);
}

TEST(a_flood_is_read_slowly_and_loses_nothing) {
    navgated *daemon = navgated_start("'limits': {'client_messages_per_second': 500}");
    peer *control = peer_control(daemon);
    MUST(control, "r", create_room, .map = "flat");
    int fd = raw_join(daemon, control, 1);
    send_copies(fd, NAVGATE_MESSAGE(ping), 100);
    for (int i = 0; i < 100; i++)
        require(RAW_SERVER_MESSAGE(fd)->body_case == NAVGATE_SERVER(PONG));
    assert_near(metric_of(daemon, "navgate_holds_total{port=\"clients\"}"), 0, 0);
    send_copies(fd, NAVGATE_MESSAGE(ping), 800);
    uint64_t first = RAW_SERVER_MESSAGE(fd)->pong->server_time, last = first;
    for (int i = 1; i < 800; i++)
        last = RAW_SERVER_MESSAGE(fd)->pong->server_time;
    assert_true(last - first >= 590);
    close(fd);
    navgated_stop(daemon);
}

TEST(a_room_of_250_players_is_ordinary) {
    navgated *daemon = navgated_start("%s", "");
    peer *control = peer_control(daemon);
    MUST(control, "r", create_room, .map = "flat");
    int players[250];
    for (uint32_t i = 0; i < COUNT_OF(players); i++)
        players[i] = raw_join(daemon, control, i + 1);
    MUST(control, "r", spawn_agent, .agent_id = 9, .speed = 1, .position = NAVGATE_VEC3(1, 0, 1));
    for (uint32_t i = 0; i < COUNT_OF(players); i++) {
        assert_int_equal(RAW_SERVER_MESSAGE(players[i])->agent->agent_id, 9);
        close(players[i]);
    }
    navgated_stop(daemon);
}

TEST(control_connections_are_limited) {
    navgated *daemon = navgated_start("%s", "");
    int all[CONTROL_CONNECTION_LIMIT];
    for (size_t i = 0; i < COUNT_OF(all); i++)
        all[i] = raw_control(daemon);
    assert_int_equal(peer_await_end(peer_open_control(daemon, TEST_SECRET))->reason,
                     NAVGATE_REASON(LIMIT_EXCEEDED));
    for (size_t i = 0; i < COUNT_OF(all); i++)
        close(all[i]);
    navgated_stop(daemon);
}

// Makes get_room answer with about 50 kB.
static void fill_room(peer *control) {
    MUST(control, "r", create_room, .map = "flat");
    for (uint32_t id = 1; id <= 1000; id++)
        peer_post(control, NAVGATE_REQUEST("r", spawn_agent, .agent_id = id, .speed = 1000,
                                           .position = NAVGATE_VEC3(50000, 0, 50000)));
    peer_catch_up(control);
}

// Without decoding them.
static uint32_t count_frames(int fd, uint32_t wanted) {
    frame_reader reader = {0};
    uint32_t count = 0;
    uint8_t buffer[65536];
    for (ssize_t size; count < wanted && (size = recv(fd, buffer, sizeof buffer, 0)) > 0;) {
        wire_bytes input = {buffer, (size_t)size}, frame;
        while (frame_next(&reader, &input, 1 << 20, &frame) == FRAME_READY)
            count++;
    }
    frame_reader_free(&reader);
    return count;
}

TEST(a_battle_server_that_does_not_read_is_held_back_then_closed) {
    navgated *daemon = navgated_start("'limits': {'control_stall_seconds': 600}");
    peer *control = peer_control(daemon);
    fill_room(control);
    int fd = raw_control(daemon);
    send_copies(fd, NAVGATE_REQUEST("r", get_room), 300);
    await_metric(daemon, "navgate_unsent_bytes{port=\"control\"}", CONTROL_HOLD_BYTES,
                 CONTROL_HOLD_BYTES + (LISTINGS_WAITING_LIMIT + 2) * 50000);
    assert_int_equal(count_frames(fd, 300), 300);

    navgated_configure(daemon, "'limits': {'control_stall_seconds': 0.1}");
    MUST(control, "", reload);
    send_copies(fd, NAVGATE_REQUEST("r", get_room), 1000);
    await_metric(daemon, "navgate_disconnects_total{port=\"control\",reason=\"timed_out\"}", 1, 1);
    assert_in_range(count_frames(fd, 1000), 1, 999);
    close(fd);
    await_metric(daemon, "navgate_unsent_bytes{port=\"control\"}", 0, 0);
    navgated_stop(daemon);
}

// Reads to the end, which must be a reset or a reason.
static void assert_end_is_not_silent(int fd) {
    frame_reader reader = {0};
    uint8_t buffer[65536];
    bool has_reason = false;
    ssize_t size;
    while ((size = recv(fd, buffer, sizeof buffer, 0)) > 0) {
        wire_bytes input = {buffer, (size_t)size}, frame;
        while (frame_next(&reader, &input, 1 << 20, &frame) == FRAME_READY)
            has_reason = frame.data[0] >> 3 == NAVGATE__V1__CONTROL_MESSAGE__BODY_REPLY;
    }
    assert_true(has_reason || (size < 0 && errno == ECONNRESET));
    frame_reader_free(&reader);
    close(fd);
}

TEST(a_watcher_that_falls_64_mb_behind_is_closed_and_knows_it) {
    navgated *daemon = navgated_start("'limits': {'control_stall_seconds': 600}");
    peer *control = peer_control(daemon);
    char *room = keep_until_exit(memory_format("%0*d", ROOM_NAME_LIMIT, 0));
    NavgateVec3 *far = NAVGATE_VEC3(99000, 0, 99000);
    MUST(control, room, create_room, .map = "flat");
    MUST(control, room, spawn_agent, .agent_id = 1, .speed = 1, .position = far);
    int watcher = raw_control(daemon), mover = raw_control(daemon);
    raw_send_message(watcher, NAVGATE_REQUEST(room, watch_room));
    require(RAW_CONTROL_MESSAGE(watcher)->reply->reason == NAVGATE_REASON(NONE));
    double unsent = 0;
    while (metric_of(daemon, "navgate_connections{port=\"control\"}") == 3) {
        unsent = fmax(unsent, metric_of(daemon, "navgate_unsent_bytes{port=\"control\"}"));
        require(unsent < 1.1 * CONTROL_UNSENT_LIMIT);
        send_copies(mover,
                    NAVGATE_REQUEST(room, move_agent, .agent_id = 1, .face = far,
                                    .strategy = NAVGATE_STRATEGY(ROTATION),
                                    .extra = {ROOM_NAME_LIMIT, (uint8_t *)room}),
                    5000);
        assert_int_equal(count_frames(mover, 5000), 5000);
    }
    assert_true(unsent > 0.9 * CONTROL_UNSENT_LIMIT);
    assert_end_is_not_silent(watcher);
    close(mover);
    MUST(control, room, get_room);
    navgated_stop(daemon);
}

static peer_answer *post_long_search(peer *control, const char *room) {
    return peer_post(control,
                     NAVGATE_REQUEST(room, find_path, .source = NAVGATE_VEC3(500, 0, 500),
                                     .target = NAVGATE_VEC3(500, 0, WINDING_ROWS * 1000 - 500)));
}

TEST(one_rooms_searches_do_not_hold_up_anothers_and_overload_passes) {
    const char *map = winding_map("winding", 600);
    navgated *daemon =
        navgated_start("'maps': {'m': '%s'}, 'limits': {'search_wait_seconds': 600}", map);
    peer *control = peer_control(daemon);
    MUST(control, "busy", create_room, .map = "m");
    MUST(control, "calm", create_room, .map = "m");
    peer_answer *crowd[3000];
    for (size_t i = 0; i < COUNT_OF(crowd); i++)
        crowd[i] = post_long_search(control, "busy");
    assert_int_equal(ANSWERED(NONE, post_long_search(control, "calm"))->reply->path->status,
                     NAVGATE_PATH(COMPLETE));
    MUST(control, "busy", close_room);
    ANSWERED(REMOVED, crowd[COUNT_OF(crowd) - 1]);

    navgated_configure(daemon, "'maps': {'m': '%s'}, 'limits': {'search_wait_seconds': 0.01}", map);
    MUST(control, "", reload);
    for (size_t i = 0; i < COUNT_OF(crowd); i++)
        crowd[i] = post_long_search(control, "calm");
    uint32_t overloaded = 0;
    for (size_t i = 0; i < COUNT_OF(crowd); i++)
        overloaded += peer_await(crowd[i])->reason == NAVGATE_REASON(OVERLOADED);
    assert_true(overloaded > 0);
    navgated_configure(daemon, "'maps': {'m': '%s'}, 'limits': {'search_wait_seconds': 600}", map);
    MUST(control, "", reload);
    assert_near(metric_of(daemon, "navgate_jobs"), 0, 0);
    ANSWERED(NONE, post_long_search(control, "calm"));
    navgated_stop(daemon);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strangers_and_silent_clients_time_out_but_a_quiet_battle_server_does_not),
        cmocka_unit_test(a_crowd_of_strangers_pushes_out_only_its_own),
        cmocka_unit_test(a_flood_is_read_slowly_and_loses_nothing),
        cmocka_unit_test(a_room_of_250_players_is_ordinary),
        cmocka_unit_test(control_connections_are_limited),
        cmocka_unit_test(a_battle_server_that_does_not_read_is_held_back_then_closed),
        cmocka_unit_test(a_watcher_that_falls_64_mb_behind_is_closed_and_knows_it),
        cmocka_unit_test(one_rooms_searches_do_not_hold_up_anothers_and_overload_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
