#include <signal.h>

#include "support/peer.h"
#include "support/probes.h"
#include "support/winding_map.h"

typedef struct draining {
    navgated *daemon;
    peer *control, *game;
} draining;

static draining begin_draining(const char *settings, int signal_number) {
    draining match = {.daemon = navgated_start_with_fake_clock("%s", settings)};
    match.control = peer_control(match.daemon);
    MUST(match.control, "r", create_room, .map = "flat");
    MUST(match.control, "r", spawn_agent, .agent_id = 1, .owner = 1, .speed = 1000,
         .position = NAVGATE_VEC3(1000, 0, 1000));
    match.game = peer_join(match.daemon, match.control, "r", 1, 0);
    kill(match.daemon->pid, signal_number);
    navgated_await_log(match.daemon, "draining");
    return match;
}

static void assert_goodbyes(const draining *match, NavgateReason to_player) {
    assert_int_equal(peer_await_end(match->game)->reason, to_player);
    assert_int_equal(peer_await_end(match->control)->reason, NAVGATE_REASON(SHUTTING_DOWN));
    assert_int_equal(navgated_await_exit(match->daemon), 0);
}

TEST(running_rooms_go_on_until_the_last_is_closed) {
    draining match = begin_draining("'drain_seconds': 3600", SIGTERM);
    REFUSED(SHUTTING_DOWN, match.control, "new", create_room, .map = "flat");
    assert_page(match.daemon->admin, "GET /readyz", 503, "draining");
    assert_page(match.daemon->admin, "GET /healthz", 200, "ok");
    MOVED(match.game, .agent_id = 1, .strategy = NAVGATE_STRATEGY(STOP));
    peer_close(peer_join(match.daemon, match.control, "r", 2, 0));
    MUST(match.control, "r", close_room);
    assert_goodbyes(&match, NAVGATE_REASON(REMOVED));
}

TEST(everyone_is_told_when_the_time_is_up) {
    draining match = begin_draining("'drain_seconds': 100", SIGINT);
    navgated_skip_ms(match.daemon, 90000);
    // The second is read after the daemon has done what was due by the first.
    MUST(match.control, "r", get_room);
    MUST(match.control, "r", get_room);
    navgated_skip_ms(match.daemon, 10000);
    assert_goodbyes(&match, NAVGATE_REASON(SHUTTING_DOWN));
}

TEST(a_second_signal_stops_at_once) {
    draining match = begin_draining("'drain_seconds': 3600", SIGTERM);
    kill(match.daemon->pid, SIGTERM);
    assert_goodbyes(&match, NAVGATE_REASON(SHUTTING_DOWN));
}

TEST(with_no_room_there_is_nothing_to_wait_for) {
    navgated_stop(navgated_start("'drain_seconds': 3600"));
}

TEST(it_stops_cleanly_under_searches) {
    navgated *daemon = navgated_start("'maps': {'m': '%s'}", winding_map("rows", 150));
    peer *control = peer_control(daemon);
    MUST(control, "r", create_room, .map = "m");
    for (int i = 0; i < 500; i++)
        peer_post(control,
                  NAVGATE_REQUEST("r", find_path, .source = NAVGATE_VEC3(500, 0, 500),
                                  .target = NAVGATE_VEC3(500, 0, WINDING_ROWS * 1000 - 500)));
    peer_catch_up(control);
    navgated_stop(daemon);
    assert_int_equal(peer_await_end(control)->reason, NAVGATE_REASON(SHUTTING_DOWN));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(running_rooms_go_on_until_the_last_is_closed),
        cmocka_unit_test(everyone_is_told_when_the_time_is_up),
        cmocka_unit_test(a_second_signal_stops_at_once),
        cmocka_unit_test(with_no_room_there_is_nothing_to_wait_for),
        cmocka_unit_test(it_stops_cleanly_under_searches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
