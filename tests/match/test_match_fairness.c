// Stalls, fog and busy rooms, through real sockets.
#include <signal.h>

#include "support/map_files.h"
#include "support/match.h"
#include "support/probes.h"

// A claim every 50 ms at RUN_SPEED, of which `held` are sent at once when the last is due.
static void run(peer *player, int32_t *x, int count, int held) {
    for (int i = 0; i < count; i++) {
        *x += 250;
        peer_post_move(player,
                       NAVGATE_MOVE(.agent_id = 1, AS(NAV_MOVE),
                                    .source = NAVGATE_VEC3(*x, 0, 5000), .target = M(99, 0, 5)));
        if (i >= held)
            peers_run_for(50);
    }
}

static void assert_never_corrected(peer *player) {
    peer_catch_up(player);
    assert_int_equal(AGENT(1)->move->epoch, 0);
    assert_int_equal(peer_count(match.battle, NAVGATE_EVENT(VIOLATION), 0), 0);
}

static peer *enter(uint32_t view_radius) {
    match_open("flat", view_radius);
    SPAWN(1, 1, M(5, 0, 5), RUN_SPEED);
    navgated_skip_ms(match.daemon, 1000);
    return match_join(1);
}

TEST(a_connection_that_stalls_is_not_corrected) {
    peer *player = enter(0);
    int32_t x = 5000;
    run(player, &x, 4, 0);
    test_sleep_ms(900);
    run(player, &x, 24, 18);
    assert_never_corrected(player);
}

TEST(a_player_who_sets_out_while_the_daemon_is_stopped_is_not_corrected) {
    peer *player = enter(0);
    int32_t x = 5000;
    require(kill(match.daemon->pid, SIGSTOP) == 0);
    test_sleep_ms(700);
    require(kill(match.daemon->pid, SIGCONT) == 0);
    x += 3250;
    run(player, &x, 4, 0);
    assert_never_corrected(player);
    navgated_await_log(match.daemon, "daemon_stalled");
}

TEST(a_viewer_learns_neither_end_of_an_enemys_route) {
    match_open("flat", 10000);
    SPAWN(1, 1, M(50, 0, 5), CRAWL);
    SPAWN(2, 2, M(35, 0, 5), 10000);
    peer *viewer = match_join(1), *enemy = match_join(2);
    MOVED(enemy, .agent_id = 2, AS(NAV_MOVE), .target = M(99, 0, 5));
    const NavgateMove *move = EXPECT(viewer, AGENT, 2)->agent->move;
    for (int i = 0; i < 2; i++) {
        assert_true(move->continues && move->distance <= 15000);
        assert_in_range(navgate_move_corner(move, 0).x, 39000, 62000);
        if (i == 0)
            move = move_after(viewer, 2, move->version);
    }
    assert_int_equal(peer_count(match.battle, NAVGATE_EVENT(MOVE), 2), 1);
}

TEST(a_room_that_is_behind_is_reported_and_loses_nothing_while_another_plays) {
    enum {
        HORDE = 3000,
        LISTINGS = 12
    };
    peer *player = enter(0), *other = peer_control(match.daemon);
    MUST(other, "horde", create_room, .map = "flat");
    for (uint32_t id = 1; id <= HORDE; id++)
        peer_post(other, NAVGATE_REQUEST("horde", spawn_agent, .agent_id = id, .speed = CRAWL,
                                         .position = M(id % 100, 0, id / 100.0)));
    for (uint32_t id = 2; id <= HORDE; id++)
        peer_post(other, NAVGATE_REQUEST("horde", move_agent, .agent_id = id, AS(NAV_MOVE),
                                         .target_agent = 1));
    peer_post(other, NAVGATE_REQUEST("horde", move_agent, .agent_id = 1, AS(TELEPORT),
                                     .target = M(90, 0, 90)));
    const peer_answer *listed = NULL;
    for (int i = 0; i < LISTINGS; i++)
        listed = peer_post(other, NAVGATE_REQUEST("horde", get_room));
    MOVED(player, .agent_id = 1, AS(STOP));
    assert_int_equal(ANSWERED(NONE, listed)->reply->room->n_agents, HORDE);
    assert_string_equal(text_at(navgated_await_log(match.daemon, "room_late"), "room"), "horde");
    navgated_skip_ms(match.daemon, 1000);
    const Navgate__V1__Room *room = MUST(other, "horde", get_room)->room;
    for (uint32_t id = 2; id <= HORDE; id++) {
        assert_int_equal(room->agents[id - 1]->agent_id, id);
        assert_ends_at(room->agents[id - 1]->move, M(90, 0, 90));
    }
    MUST(other, "horde", despawn_agent, .agent_id = 1);
    MUST(other, "horde", close_room);
    await_metric(match.daemon, "navgate_rooms_late", 0, 0);
    assert_true(metric_of(match.daemon, "navgate_rooms_fell_behind_total") >= 1);
    peer_close(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_connection_that_stalls_is_not_corrected),
        cmocka_unit_test(a_player_who_sets_out_while_the_daemon_is_stopped_is_not_corrected),
        cmocka_unit_test(a_viewer_learns_neither_end_of_an_enemys_route),
        cmocka_unit_test(a_room_that_is_behind_is_reported_and_loses_nothing_while_another_plays),
    };
    return cmocka_run_group_tests(tests, match_set_up, match_tear_down);
}
