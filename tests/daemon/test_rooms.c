#include <string.h>
#include <unistd.h>

#include "support/probes.h"
#include "support/raw_login.h"

#define NAME_OF_64 "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

TEST(rooms_are_refused_by_name) {
    navgated *daemon = navgated_start("'limits': {'rooms': 2}");
    peer *control = peer_control(daemon);
    REFUSED(MALFORMED, control, "", create_room, .map = "flat");
    REFUSED(MALFORMED, control, NAME_OF_64 "x", create_room, .map = "flat");
    assert_contains(REFUSED(NOT_FOUND, control, "a", create_room, .map = "flta")->detail, "flta");
    assert_contains(REFUSED(NOT_FOUND, control, "attic", get_room)->detail, "attic");
    MUST(control, "a", create_room, .map = "flat");
    REFUSED(ALREADY_EXISTS, control, "a", create_room, .map = "flat");
    assert_contains(REFUSED(NOT_FOUND, control, "a", change_map, .map = "cave")->detail, "cave");
    MUST(control, NAME_OF_64, create_room, .map = "flat");
    assert_contains(REFUSED(LIMIT_EXCEEDED, control, "c", create_room, .map = "flat")->detail,
                    "limits.rooms");
    MUST(control, "a", close_room);
    REFUSED(NOT_FOUND, control, "a", close_room);
    MUST(control, "c", create_room, .map = "flat");
    peer_close(control);
    navgated_stop(daemon);
}

TEST(a_bad_request_is_refused_by_its_id_and_the_connection_goes_on) {
    navgated *daemon = navgated_start("%s", "");
    int fd = raw_control(daemon);
    const char *frames[] = {
        "\x02\x08\x07",                             // No body.
        "\x05\x08\x07\xa2\x06\x00",                 // A body from the future.
        "\x07\x08\x07\x12\x01\xff\x62\x00",         // get_room, of a name that is not UTF-8.
        "\x0a\x08\x07\x12\x01r\xca\x01\x02\x10\x63" // set_condition 99.
    };
    for (size_t i = 0; i < sizeof frames / sizeof *frames; i++) {
        raw_send(fd, frames[i], (size_t)frames[i][0] + 1);
        const NavgateReply *reply = RAW_CONTROL_MESSAGE(fd)->reply;
        assert_int_equal(reply->id, 7);
        assert_int_equal(reply->reason, NAVGATE_REASON(MALFORMED));
    }
    close(fd);
    navgated_stop(daemon);
}

TEST(watchers_get_the_move_that_players_get_and_hear_of_the_close) {
    navgated *daemon = navgated_start("%s", "");
    peer *control = peer_control(daemon), *watcher = peer_control(daemon);
    MUST(control, "r", create_room, .map = "flat");
    MUST(watcher, "r", watch_room);
    MUST(watcher, "r", watch_room);
    MUST(control, "r", spawn_agent, .agent_id = 5, .owner = 1, .speed = 50000,
         .position = NAVGATE_VEC3(1000, 0, 2000));
    peer *game = peer_join(daemon, control, "r", 1, 0);
    peer_forget(watcher);
    // Long enough for lengths of two bytes.
    const NavgateMove *seen =
        MOVED(game, .agent_id = 5, .strategy = NAVGATE_STRATEGY(NAV_MOVE),
              .target = NAVGATE_VEC3(4000, 0, 6000), .extra = {64, (uint8_t *)NAME_OF_64},
              .face = NAVGATE_VEC3(-70000000, 70000000, 70000000), .speed = 4000000);
    const NavgateEvent *event = EXPECT_EVENT(watcher, MOVE, 5);
    uint8_t packed[2][512];
    size_t size = navgate__v1__move__pack(seen, packed[0]);
    assert_int_equal(navgate__v1__move__pack(event->move, packed[1]), size);
    assert_memory_equal(packed[0], packed[1], size);
    assert_string_equal(event->room, "r");
    assert_int_equal(seen->distance, 5000);
    assert_int_equal(EXPECT_EVENT(watcher, ARRIVED, 5)->arrived->version, seen->version);
    assert_int_equal(peer_count(watcher, 0, 0), 0);
    assert_int_equal(peer_count(control, 0, 0), 0);
    MUST(control, "r", close_room);
    assert_string_equal(EXPECT_EVENT(watcher, CLOSED, 0)->room, "r");
    peer_close(control);
    peer_close(watcher);
    navgated_stop(daemon);
}

TEST(only_a_room_that_nobody_uses_is_closed) {
    navgated *daemon = navgated_start_with_fake_clock("'limits': {'abandoned_room_seconds': 20}");
    peer *control = peer_control(daemon), *watcher = peer_control(daemon);
    peer_post(watcher, NAVGATE_REQUEST("watched", create_room, .map = "flat"));
    MUST(watcher, "watched", watch_room);
    peer_post(control, NAVGATE_REQUEST("played", create_room, .map = "flat"));
    peer *game = peer_join(daemon, control, "played", 1, 0);
    MUST(control, "asked", create_room, .map = "flat");
    MUST(control, "left", create_room, .map = "flat");
    for (int seconds = 0; metric_of(daemon, "navgate_rooms") == 4; seconds++) {
        require(seconds < 60);
        navgated_skip_ms(daemon, 1000);
        MUST(control, "asked", get_room);
    }
    assert_string_equal(cJSON_GetStringValue(cJSON_GetObjectItem(
                            navgated_await_log(daemon, "room_abandoned"), "room")),
                        "left");
    REFUSED(NOT_FOUND, control, "left", get_room);
    assert_near(metric_of(daemon, "navgate_rooms"), 3, 0);
    peer_close(game);
    peer_close(watcher);
    await_metric(daemon, "navgate_connections{port=\"clients\"}", 0, 0);
    await_metric(daemon, "navgate_connections{port=\"control\"}", 1, 1);
    for (int seconds = 0; metric_of(daemon, "navgate_rooms_abandoned_total") < 4; seconds++) {
        require(seconds < 60);
        navgated_skip_ms(daemon, 1000);
        REFUSED(NOT_FOUND, control, "left", get_room);
    }
    assert_near(metric_of(daemon, "navgate_rooms_abandoned_total"), 4, 0);
    peer_close(control);
    navgated_stop(daemon);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rooms_are_refused_by_name),
        cmocka_unit_test(a_bad_request_is_refused_by_its_id_and_the_connection_goes_on),
        cmocka_unit_test(watchers_get_the_move_that_players_get_and_hear_of_the_close),
        cmocka_unit_test(only_a_room_that_nobody_uses_is_closed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
