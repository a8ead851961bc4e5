// What a crash loses, what it must not, and what players are credited for it.
#include "kept_room.h"

TEST(after_a_kill_tickets_and_removals_stand_though_no_checkpoint_has_them) {
    begin("");
    await_checkpoint();
    uint64_t first_boot = boot_id();
    ProtobufCBinaryData spent = admit(1), voided = admit(2), unused = admit(2);
    ProtobufCBinaryData earlier = next_ticket(come_in(spent));
    peer *game = come_in(earlier);
    ProtobufCBinaryData resume = next_ticket(game), removed = next_ticket(come_in(admit(3)));
    peer_catch_up(game);
    DO(remove_player, .player_id = 3);
    restart(navgated_kill);

    assert_int_equal(boot_id(), first_boot);
    require(lost_time() >= LOST_TIME_MS);
    assert_int_equal(DO(get_room)->room->n_players, 2);
    assert_ends_at(AGENT(1)->move, M(90, 0, 90));
    assert_turned_away(resume, OVERLOADED);
    DO(resume_room);
    assert_turned_away(spent, UNAUTHORIZED);
    assert_turned_away(voided, UNAUTHORIZED);
    assert_turned_away(earlier, UNAUTHORIZED);
    assert_turned_away(removed, UNAUTHORIZED);
    come_in(resume);
    come_in(unused);
    stop(match.daemon);
}

TEST(players_are_let_in_after_five_seconds_without_resume_room) {
    begin("");
    ProtobufCBinaryData ticket = admit(1);
    restart(navgated_kill);
    assert_int_equal(lost_time(), LOST_TIME_MS);
    // A room that has not been mended is still in need of it after an upgrade.
    restart(stop);
    assert_turned_away(ticket, OVERLOADED);
    navgated_skip_ms(match.daemon, MENDING_MS + 1000);
    come_in(ticket);
    stop(match.daemon);
}

TEST(a_crash_gives_no_credit_for_the_time_that_a_room_was_quiet) {
    begin("");
    ProtobufCBinaryData ticket = stand_quiet();
    restart(navgated_kill);
    DO(resume_room);
    assert_quiet_earned_nothing(ticket);
    stop(match.daemon);
}

TEST(an_owner_who_walked_on_while_the_daemon_was_dead_is_believed) {
    // So that the credit waits for a slow machine.
    begin(", 'movement': {'slow_grace_ms': 10000}");
    ProtobufCBinaryData ticket = stand_quiet();
    navgated_kill(match.daemon);
    *match.daemon->skipped_ms += 4000;
    navgated_restart(match.daemon);
    connect_battle();
    DO(resume_room);
    uint32_t epoch = AGENT(2)->move->epoch;
    MOVED(come_in(ticket), .agent_id = 2, AS(STOP), .source = M(28, 0, 50), .epoch = epoch);
    assert_at(AGENT(2)->position, M(28, 0, 50));
    stop(match.daemon);
}

TEST(a_room_that_is_restored_only_at_a_later_start_still_hears_of_the_crash) {
    begin("");
    ProtobufCBinaryData ticket = admit(1);
    await_checkpoint();
    uint64_t published = ORDER_MOVE(1, AS(STOP))->version;
    scratch_file("elsewhere.obj", "v 0 0 0\nv 0 0 9\nv 9 0 9\nf 1 2 3\n");
    navgated_configure(match.daemon, "'state_directory': '%s', 'maps': {'flat': 'elsewhere.obj'}",
                       folder);
    restart(navgated_kill);
    navgated_configure(match.daemon, "'state_directory': '%s'", folder);
    restart(stop);
    assert_int_equal(lost_time(), LOST_TIME_MS);
    require(AGENT(1)->move->version > published);
    assert_turned_away(ticket, OVERLOADED);
    stop(match.daemon);
}

TEST(a_loss_is_reported_in_full_until_its_room_is_resumed) {
    begin("");
    ProtobufCBinaryData ticket = admit(1);
    navgated_kill(match.daemon);
    lose_power();
    *match.daemon->skipped_ms += 9000;
    navgated_restart(match.daemon);
    connect_battle();
    uint32_t lost = lost_time();
    require(lost >= 9000);
    restart(stop);
    assert_int_equal(lost_time(), lost);
    await_checkpoint();
    navgated_skip_ms(match.daemon, MENDING_MS + 1000);
    restart(stop);
    assert_int_equal(lost_time(), lost);
    come_in(ticket);
    DO(resume_room);
    restart(stop);
    assert_int_equal(lost_time(), 0);
    stop(match.daemon);
}

TEST(crashes_in_a_row_repeat_no_version_or_epoch) {
    begin("");
    const NavgateMove *published = AGENT(1)->move;
    await_checkpoint();
    for (int i = 0; i < 4; i++) {
        // The leap of an old checkpoint does not grow with its age either.
        if (i == 2) {
            await_checkpoint();
            navgated_skip_ms(match.daemon, 100000);
        }
        restart(navgated_kill);
        const NavgateMove *restored = AGENT(1)->move;
        require(restored->version > published->version && restored->epoch > published->epoch);
        published = ORDER_MOVE(1, AS(TELEPORT), .target = M(5 + i, 0, 5));
    }
    stop(match.daemon);
}

int main(void) {
    let_daemons_exit_at_once();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(after_a_kill_tickets_and_removals_stand_though_no_checkpoint_has_them),
        cmocka_unit_test(players_are_let_in_after_five_seconds_without_resume_room),
        cmocka_unit_test(a_crash_gives_no_credit_for_the_time_that_a_room_was_quiet),
        cmocka_unit_test(an_owner_who_walked_on_while_the_daemon_was_dead_is_believed),
        cmocka_unit_test(a_room_that_is_restored_only_at_a_later_start_still_hears_of_the_crash),
        cmocka_unit_test(a_loss_is_reported_in_full_until_its_room_is_resumed),
        cmocka_unit_test(crashes_in_a_row_repeat_no_version_or_epoch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
