// Rooms that are exported and imported by daemons that keep their state.
#include "kept_room.h"

TEST(a_copy_has_none_of_the_originals_tickets_after_a_restart) {
    begin("");
    ProtobufCBinaryData removed = admit(1), kept = admit(2);
    MUST(match.battle, "copy", import_room, .data = DO(export_room)->snapshot->data);
    DO(remove_player, .player_id = 1);
    restart(stop);
    assert_turned_away(removed, UNAUTHORIZED);
    come_in(kept);
    require(DO(get_room)->room->players[0]->connected);
    stop(match.daemon);
}

TEST(a_move_gives_no_credit_for_the_time_that_a_room_was_quiet) {
    begin("");
    ProtobufCBinaryData ticket = stand_quiet();
    DO(import_room,
       .data = DO(export_room, .successor = (char *)match.daemon->clients)->snapshot->data);
    assert_quiet_earned_nothing(ticket);
    stop(match.daemon);
}

TEST(the_importer_hears_what_fell_due_during_the_move) {
    begin("");
    SPAWN(2, 0, M(10, 0, 50), 1000);
    DO(set_zone, .zone_id = 1, .shape = NAVGATE_SHAPE(M(25, 0, 50), .radius = 1000));
    ORDER_MOVE(2, AS(NAV_MOVE), .target = M(25, 0, 50));
    ProtobufCBinaryData data =
        DO(export_room, .successor = (char *)match.daemon->clients)->snapshot->data;
    navgated_skip_ms(match.daemon, 20000);
    DO(import_room, .data = data);
    assert_at(AGENT(2)->position, M(25, 0, 50));
    assert_int_equal(peer_count(match.battle, NAVGATE_EVENT(CROSSING), 0), 1);
    assert_int_equal(peer_count(match.battle, NAVGATE_EVENT(ARRIVED), 2), 1);
    stop(match.daemon);
}

TEST(a_player_who_missed_the_move_is_sent_on_for_a_time) {
    begin("");
    ProtobufCBinaryData first = admit(1), late = admit(2);
    DO(export_room, .successor = "127.0.0.1:1");
    navgate_connection *game = navgate_connect_game(
        &(navgate_options){.address = match.daemon->clients}, first, version, NULL);
    require(!navgate_wait_ready(game, NULL) && navgate_moved_to(game));
    assert_string_equal(navgate_moved_to(game), "127.0.0.1:1");
    navgate_close(game);
    for (int i = 1; i < FORWARDS_PER_TICKET; i++)
        assert_turned_away(first, MOVED);
    assert_turned_away(first, UNAUTHORIZED);
    assert_turned_away(late, MOVED);
    navgated_skip_ms(match.daemon, 600000);
    assert_turned_away(late, UNAUTHORIZED);
    stop(match.daemon);
}

TEST(nobody_is_sent_on_from_a_room_that_has_come_back) {
    begin("");
    ProtobufCBinaryData ticket = admit(1);
    DO(import_room, .data = DO(export_room, .successor = "127.0.0.1:1")->snapshot->data);
    DO(remove_player, .player_id = 1);
    assert_turned_away(ticket, UNAUTHORIZED);
    stop(match.daemon);
}

int main(void) {
    let_daemons_exit_at_once();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_has_none_of_the_originals_tickets_after_a_restart),
        cmocka_unit_test(a_move_gives_no_credit_for_the_time_that_a_room_was_quiet),
        cmocka_unit_test(the_importer_hears_what_fell_due_during_the_move),
        cmocka_unit_test(a_player_who_missed_the_move_is_sent_on_for_a_time),
        cmocka_unit_test(nobody_is_sent_on_from_a_room_that_has_come_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
