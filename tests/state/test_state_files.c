// The state folder: its files, and damaged ones, power cuts and full disks.
#include "kept_room.h"

static file_bytes room_file_bytes(void) {
    file_bytes bytes;
    problem why;
    require(file_read(in_folder("r.room"), 1 << 20, &bytes, &why));
    keep_until_exit(bytes.data);
    return bytes;
}

static void rewrite_room_file(const void *data, size_t size) {
    problem why;
    require(file_write_privately(in_folder("r.room"), data, size, &why));
}

TEST(files_are_private_hold_no_ticket_and_stay_small_and_an_idle_room_writes_nothing) {
    begin("");
    match.room = "../a b.%";
    DO(create_room, .map = "flat");
    match.room = "r";
    ProtobufCBinaryData ticket = admit(1);
    await_checkpoint();
    file_bytes first = room_file_bytes();
    assert_null(memmem(first.data, first.size, ticket.data, ticket.len));
    for (int i = 0; i < 100; i++) {
        DO(set_speed, .agent_id = 1, .speed = CRAWL + (uint32_t)i % 2 + 1);
        await_checkpoint();
    }
    double half = metric_of(match.daemon, "navgate_state_written_bytes_total") / 2;
    for (uint64_t start = test_clock_ms(); (double)room_file_bytes().size >= half;) {
        require(test_clock_ms() - start < PATIENCE_MS);
        test_sleep_ms(10);
    }
    struct stat status;
    require(stat(in_folder("r.room"), &status) == 0);
    assert_int_equal(status.st_mode & 0777, 0600);

    double written = metric_of(match.daemon, "navgate_checkpoints_total");
    for (int i = 0; i < 3; i++) {
        navgated_skip_ms(match.daemon, CHECKPOINT_MS);
        DO(get_room);
    }
    assert_near(metric_of(match.daemon, "navgate_checkpoints_total"), written, 0);
    restart(navgated_kill);
    assert_int_equal(AGENT(1)->speed, CRAWL + 2);
    MUST(match.battle, "../a b.%", get_room);
    stop(match.daemon);
}

static void restart_on(const void *data, size_t size) {
    stop(match.daemon);
    rewrite_room_file(data, size);
    navgated_restart(match.daemon);
    connect_battle();
}

TEST(a_bad_file_is_refused_by_name_and_set_aside_for_a_new_room) {
    begin("");
    await_checkpoint();
    file_bytes good = room_file_bytes();
    restart_on(good.data, good.size - 1);
    assert_not_restored("damaged");
    restart_on("a shopping list, and no room", 28);
    assert_not_restored("foreign");
    good.data[good.size - 9] ^= 1;
    restart_on(good.data, good.size);
    assert_not_restored("damaged");
    good.data[strlen("navgate state\n")]++;
    restart_on(good.data, good.size);
    assert_not_restored("newer");
    DO(create_room, .map = "flat");
    assert_int_equal(access(in_folder("r.aside"), F_OK), 0);
    stop(match.daemon);
}

TEST(half_a_record_after_a_crash_is_dropped) {
    begin("");
    ProtobufCBinaryData ticket = admit(1);
    admit(2);
    navgated_kill(match.daemon);
    file_bytes bytes = room_file_bytes();
    rewrite_room_file(bytes.data, bytes.size - 5);
    navgated_restart(match.daemon);
    connect_battle();
    admit(3);
    restart(navgated_kill);
    assert_int_equal(DO(get_room)->room->n_players, 2);
    DO(resume_room);
    come_in(ticket);
    stop(match.daemon);
}

TEST(after_a_power_cut_what_reached_the_disk_whole_is_restored) {
    begin("");
    await_checkpoint();
    ProtobufCBinaryData ticket = admit(1);
    DO(set_speed, .agent_id = 1, .speed = CRAWL + 1);
    await_checkpoint();
    navgated_kill(match.daemon);
    file_bytes bytes = room_file_bytes();
    memset(bytes.data + bytes.size - 50, 0, 50);
    rewrite_room_file(bytes.data, bytes.size);
    lose_power();
    navgated_restart(match.daemon);
    connect_battle();
    assert_ends_at(AGENT(1)->move, M(90, 0, 90));
    assert_true(lost_time() >= LOST_TIME_MS);
    admit(2);
    restart(navgated_kill);
    assert_int_equal(DO(get_room)->room->n_players, 2);
    DO(resume_room);
    come_in(ticket);
    stop(match.daemon);
}

static void limit_files(rlim_t size) {
    require(prlimit(match.daemon->pid, RLIMIT_FSIZE, &(struct rlimit){size, RLIM_INFINITY}, NULL) ==
            0);
}

static void fill_disk(void) {
    // So that the log, which has the same limit, has room.
    for (uint32_t id = 2; id < 300; id++)
        SPAWN(id, 0, M(5, 0, 5), CRAWL);
    await_checkpoint();
    limit_files(room_file_bytes().size / 2);
}

TEST(on_a_full_disk_play_goes_on_and_what_was_missed_is_written_later) {
    begin("");
    fill_disk();
    peer *game = come_in(admit(1));
    MOVED(game, .agent_id = 1, AS(STOP));
    navgated_await_log(match.daemon, "state_write_failed");
    require(metric_of(match.daemon, "navgate_state_write_failures_total") > 0);
    limit_files(RLIM_INFINITY);
    await_checkpoint();
    restart(navgated_kill);
    DO(resume_room);
    come_in(next_ticket(game));
    stop(match.daemon);
}

TEST(a_folder_that_cannot_be_made_stops_the_start) {
    navgated *daemon = navgated_new();
    navgated_configure(daemon, "'state_directory': 'missing/state'");
    navgated_spawn(daemon, NULL);
    assert_int_equal(navgated_await_exit(daemon), 1);
    assert_contains(navgated_log(daemon), "state_directory: ");
}

TEST(a_stop_that_cannot_save_a_room_says_so) {
    begin("");
    fill_disk();
    DO(despawn_agent, .agent_id = 1);
    stop(match.daemon);
    assert_contains(navgated_log(match.daemon), "\"not_saved\",\"rooms\":1");
    assert_contains(navgated_log(match.daemon), "\"saved\",\"rooms\":0");
    navgated_restart(match.daemon);
    connect_battle();
    require(lost_time() >= LOST_TIME_MS);
    stop(match.daemon);
}

TEST(a_state_file_and_an_export_are_told_apart) {
    begin("");
    file_bytes file = room_file_bytes();
    assert_contains(
        REFUSED(MALFORMED, match.battle, "copy", import_room, .data = {file.size, file.data})
            ->detail,
        "state folder's file");
    ProtobufCBinaryData exported = DO(export_room)->snapshot->data;
    restart_on(exported.data, exported.len);
    assert_not_restored("use import_room");
    stop(match.daemon);
}

int main(void) {
    let_daemons_exit_at_once();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            files_are_private_hold_no_ticket_and_stay_small_and_an_idle_room_writes_nothing),
        cmocka_unit_test(a_bad_file_is_refused_by_name_and_set_aside_for_a_new_room),
        cmocka_unit_test(half_a_record_after_a_crash_is_dropped),
        cmocka_unit_test(after_a_power_cut_what_reached_the_disk_whole_is_restored),
        cmocka_unit_test(on_a_full_disk_play_goes_on_and_what_was_missed_is_written_later),
        cmocka_unit_test(a_folder_that_cannot_be_made_stops_the_start),
        cmocka_unit_test(a_stop_that_cannot_save_a_room_says_so),
        cmocka_unit_test(a_state_file_and_an_export_are_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
