#include <unistd.h>

#include "support/bystanders.h"
#include "support/match.h"

TEST(rooms_go_on_without_their_battle_server_and_get_room_catches_it_up) {
    bystanders good = bystanders_join(navgated_start("%s", ""));
    uint64_t boot_id = navgate_boot_id(peer_connection(good.battle));
    MUST(good.battle, "r", watch_room);
    int leaver = bystanders_add_raw_player(&good, 2);
    ProtobufCBinaryData ticket =
        MUST(good.battle, "r", admit_player, .player_id = 3)->ticket->ticket;
    peer_close(good.battle);
    await_metric(good.daemon, "navgate_connections{port=\"control\"}", 1, 1);

    close(leaver);
    await_metric(good.daemon, "navgate_connections{port=\"clients\"}", 5, 5);
    peer *newcomer = peer_open_game(good.daemon, ticket, good.map_version);
    peer_await_ready(newcomer);
    const NavgateMove *missed =
        MOVED(good.player, .agent_id = GOOD_PLAYER, AS(NAV_MOVE), .target = M(90, 0, 90));
    assert_int_equal(EXPECT(newcomer, MOVE, GOOD_PLAYER)->move->version, missed->version);

    good.battle = peer_control(good.daemon);
    assert_int_equal(navgate_boot_id(peer_connection(good.battle)), boot_id);
    MUST(good.battle, "r", watch_room);
    const Navgate__V1__Room *room = MUST(good.battle, "r", get_room)->room;
    assert_int_equal(room->n_players, 3);
    for (size_t i = 0; i < room->n_players; i++)
        assert_int_equal(room->players[i]->connected, room->players[i]->player_id != 2);
    require(room->n_agents == 2);
    const NavgateMove *caught_up = room->agents[room->agents[0]->agent_id != GOOD_PLAYER]->move;
    assert_int_equal(caught_up->version, missed->version);
    assert_ends_at(caught_up, M(90, 0, 90));
    bystanders_play(&good);
    assert_true(EXPECT_EVENT(good.battle, MOVE, GOOD_PLAYER)->move->version > missed->version);
    peer_close(newcomer);
    bystanders_leave_unharmed(&good);
}

TEST(after_a_kill_the_boot_id_differs_and_the_rooms_are_made_again) {
    navgated *daemon = navgated_start("%s", "");
    bystanders before = bystanders_join(daemon);
    uint64_t boot_id = navgate_boot_id(peer_connection(before.battle));
    ProtobufCBinaryData ticket =
        MUST(before.battle, "r", admit_player, .player_id = 2)->ticket->ticket;
    bystanders_play(&before);
    navgated_kill(daemon);
    assert_int_equal(peer_await_end(before.battle)->failure, NAVGATE_DISCONNECTED);
    assert_int_equal(peer_await_end(before.player)->failure, NAVGATE_DISCONNECTED);
    assert_int_equal(background_await_exit(before.bots), 1);

    navgated_restart(daemon);
    peer *battle = peer_control(daemon);
    assert_int_not_equal(navgate_boot_id(peer_connection(battle)), boot_id);
    REFUSED(NOT_FOUND, battle, "r", get_room);
    peer_close(battle);
    bystanders after = bystanders_join(daemon);
    assert_string_equal(after.map_version, before.map_version);
    MUST(after.battle, "r", admit_player, .player_id = 2);
    assert_int_equal(raw_goodbye_reason(raw_hello(daemon, ticket, after.map_version)),
                     NAVGATE_REASON(UNAUTHORIZED));
    bystanders_leave_unharmed(&after);
}

TEST(a_player_drops_and_resumes_again_and_again) {
    bystanders good = bystanders_join(navgated_start("'movement': {'route_horizon_ms': 0}"));
    int fd =
        raw_hello(good.daemon, MUST(good.battle, "r", admit_player, .player_id = 2)->ticket->ticket,
                  good.map_version);
    for (int round = 0; round < 20; round++) {
        ProtobufCBinaryData resume = RAW_SERVER_MESSAGE(fd)->welcome->resume_ticket;
        assert_int_equal(
            RAW_SERVER_MESSAGE(fd)->agent->move->version,
            MUST(good.battle, "r", get_agent, .agent_id = GOOD_PLAYER)->agent->move->version);
        raw_reset(fd);
        bystanders_play(&good);
        fd = raw_hello(good.daemon, resume, good.map_version);
    }
    close(fd);
    bystanders_leave_unharmed(&good);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rooms_go_on_without_their_battle_server_and_get_room_catches_it_up),
        cmocka_unit_test(after_a_kill_the_boot_id_differs_and_the_rooms_are_made_again),
        cmocka_unit_test(a_player_drops_and_resumes_again_and_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
