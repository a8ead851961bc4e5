// One daemon hands its rooms over to the next.
#include "kept_room.h"

TEST(a_successor_waits_for_the_lock_and_carries_the_match_on) {
    begin("");
    DO(watch_room);
    peer *game = come_in(admit(1)), *first_battle = match.battle;
    ProtobufCBinaryData resume = next_ticket(game), unused = admit(2);
    const NavgateMove *before = AGENT(1)->move;
    uint64_t first_boot = boot_id();
    navgated *next = navgated_succeed(match.daemon);
    navgated_await_log(next, "waiting");
    peer_forget(first_battle);
    stop(match.daemon);
    assert_int_equal(peer_await_end(game)->reason, NAVGATE_REASON(MOVED));
    assert_int_equal(peer_await_end(first_battle)->failure, NAVGATE_DISCONNECTED);
    assert_null(strstr(navgated_log(match.daemon), "room_closed"));

    navgated_await_ready(match.daemon = next);
    connect_battle();
    assert_int_equal(boot_id(), first_boot);
    assert_int_equal(lost_time(), 0);
    const NavgateMove *after = EXPECT(come_in(resume), AGENT, 1)->agent->move;
    assert_int_equal(after->version, before->version);
    assert_near(after->start_time, before->start_time, 50);
    assert_ends_at(after, M(90, 0, 90));
    come_in(unused);
    stop(next);
}

TEST(a_successor_that_is_stopped_while_it_waits_changes_nothing) {
    begin("");
    navgated *next = navgated_new();
    navgated_configure(next, "'state_directory': '%s'", folder);
    navgated_spawn(next, NULL);
    navgated_await_log(next, "waiting");
    navgated_stop(next);
    restart(stop);
    assert_int_equal(lost_time(), 0);
    assert_ends_at(AGENT(1)->move, M(90, 0, 90));
    stop(match.daemon);
}

TEST(a_closed_room_does_not_come_back_and_with_no_room_the_boot_id_is_new) {
    begin("");
    uint64_t first_boot = boot_id();
    DO(close_room);
    restart(navgated_kill);
    DONT(NOT_FOUND, get_room);
    assert_int_not_equal(boot_id(), first_boot);
    assert_int_equal(lost_time(), 0);
    stop(match.daemon);
}

TEST(a_room_whose_map_is_gone_keeps_its_file_until_the_map_is_back) {
    begin("");
    const char *other = scratch_file("other.obj", "v 0 0 0\nv 0 0 9\nv 9 0 9\nf 1 2 3\n");
    navgated_configure(match.daemon, "'state_directory': '%s', 'maps': {'flat': '%s'}", folder,
                       other);
    restart(stop);
    assert_not_restored(version);
    navgated_configure(match.daemon, "'state_directory': '%s'", folder);
    restart(stop);
    assert_ends_at(AGENT(1)->move, M(90, 0, 90));
    stop(match.daemon);
}

enum {
    POST_COUNT = 2000
};

// Up to POST_COUNT. Cutting hundreds is slow, and so is restoring their room.
static peer_answer *post_obstacles(int32_t count) {
    static NavgateVec3 centers[POST_COUNT];
    static Navgate__V1__Shape shapes[POST_COUNT];
    static NavgateObstacle obstacles[POST_COUNT], *list[POST_COUNT];
    for (int32_t i = 0; i < count; i++) {
        centers[i] = *NAVGATE_VEC3(5000 + i % 45 * 2000, 0, 6000 + i / 45 * 2000);
        shapes[i] = *NAVGATE_SHAPE(&centers[i], .radius = 300);
        obstacles[i] = *NAVGATE_OBSTACLE((uint32_t)i + 1, .shape = &shapes[i]);
        list[i] = &obstacles[i];
    }
    return POST(change_obstacles, .set = list, .n_set = (size_t)count);
}

TEST(a_cut_that_is_at_a_worker_is_answered_and_saved_with_the_requests_behind_it) {
    begin(", 'drain_seconds': 600");
    peer_answer *cut = post_obstacles(POST_COUNT),
                *behind = POST(spawn_agent, .agent_id = 2, .speed = CRAWL, .position = M(2, 0, 1));
    REFUSED(NOT_FOUND, match.battle, "another", get_room);
    restart(stop);
    ANSWERED(NONE, cut);
    ANSWERED(NONE, behind);
    assert_near(metric_of(match.daemon, "navgate_obstacles"), POST_COUNT, 0);
    assert_at(AGENT(2)->position, M(2, 0, 1));
    stop(match.daemon);
}

TEST(players_who_come_back_together_wait_their_turn_and_are_not_pushed_out) {
    ProtobufCBinaryData tickets[100];
    int games[COUNT_OF(tickets)];
    begin(", 'limits': {'unauthenticated_connections': 2, 'hello_seconds': 600}");
    for (uint32_t i = 0; i < COUNT_OF(tickets); i++)
        tickets[i] = DO(admit_player, .player_id = i + 1)->ticket->ticket;
    stop(match.daemon);
    uint64_t start = test_clock_ms();
    navgated_restart(match.daemon);
    kill(match.daemon->pid, SIGSTOP);
    for (size_t i = 0; i < COUNT_OF(tickets); i++)
        games[i] = raw_hello(match.daemon, tickets[i], version);
    kill(match.daemon->pid, SIGCONT);
    for (size_t i = 0; i < COUNT_OF(tickets); i++) {
        const NavgateServerMessage *first = RAW_SERVER_MESSAGE(games[i]);
        require((first && first->body_case == NAVGATE_SERVER(WELCOME)) ||
                test_clock_ms() - start >= RUSH_MS);
        close(games[i]);
    }
    navgated_stop(match.daemon);
}

TEST(the_journal_of_a_restored_room_replays) {
    begin(", 'journal': {'directory': 'journals'}");
    await_checkpoint();
    ProtobufCBinaryData ticket = admit(1);
    restart(navgated_kill);
    DO(resume_room);
    MOVED(come_in(ticket), .agent_id = 1, AS(NAV_MOVE), .target = M(5, 0, 50));
    stop(match.daemon);
    match.daemon->log_seen = 0;
    const cJSON *line = navgated_await_log(match.daemon, "journal_started");
    assert_status(NAVGATE("replay", cJSON_GetObjectItem(line, "file")->valuestring), 0);
}

TEST(a_room_that_is_restored_after_a_slow_one_keeps_its_time) {
    // Whichever file is read first, one of these comes second.
    static const char *const rooms[] = {"r", "s"};
    uint64_t started[COUNT_OF(rooms)];
    begin("");
    DO(close_room);
    for (size_t i = 0; i < COUNT_OF(rooms); i++) {
        match.room = rooms[i];
        DO(create_room, .map = "flat");
        ANSWERED(NONE, post_obstacles(POST_COUNT / 4));
        SPAWN(1, 0, M(1, 0, 1), CRAWL);
        started[i] = ORDER_MOVE(1, AS(NAV_MOVE), .target = M(90, 0, 1))->start_time;
    }
    restart(stop);
    double shifts[COUNT_OF(rooms)];
    for (size_t i = 0; i < COUNT_OF(rooms); i++) {
        match.room = rooms[i];
        shifts[i] = (double)AGENT(1)->move->start_time - (double)started[i];
    }
    assert_near(shifts[0], shifts[1], 5);
    stop(match.daemon);
}

// The rest of its config stays, ports included.
static void add_map(const navgated *daemon, const char *name, const char *path) {
    problem why;
    cJSON *config = cJSON_Parse(await_file_text(daemon->config_path, "maps"));
    cJSON_AddStringToObject(cJSON_GetObjectItem(config, "maps"), name, path);
    char *text = cJSON_Print(config);
    require(file_write_privately(daemon->config_path, text, strlen(text), &why));
    cJSON_free(text);
    cJSON_Delete(config);
}

TEST(a_successor_reloads_while_it_waits) {
    begin("");
    navgated *next = navgated_succeed(match.daemon), *both[] = {match.daemon, next};
    navgated_await_log(next, "waiting");
    scratch_file("added.obj", "v 0 0 0\nv 0 0 9\nv 9 0 9\nf 1 2 3\n");
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        add_map(both[i], "added", "added.obj");
        kill(both[i]->pid, SIGHUP);
    }
    navgated_await_log(match.daemon, "reloaded");
    MUST(match.battle, "new", create_room, .map = "added");
    navgated_kill(match.daemon);
    navgated_await_ready(match.daemon = next);
    connect_battle();
    MUST(match.battle, "new", get_room);
    stop(next);
}

TEST(a_room_finds_the_version_of_its_map_under_another_name) {
    begin("");
    ProtobufCBinaryData ticket = admit(1), exported = DO(export_room)->snapshot->data;
    scratch_file("newer.obj", "v 0 0 0\nv 0 0 9\nv 9 0 9\nf 1 2 3\n");
    navgated_configure(
        match.daemon,
        "'state_directory': '%s', 'maps': {'flat': 'newer.obj', 'older': 'navgated-flat.obj'}",
        folder);
    restart(stop);
    assert_ends_at(EXPECT(come_in(ticket), AGENT, 1)->agent->move, M(90, 0, 90));
    assert_string_equal(MUST(match.battle, "copy", import_room, .data = exported)->room_map->map,
                        "older");
    stop(match.daemon);
}

TEST(only_the_first_claim_after_a_restart_is_excused_however_late_it_comes) {
    begin("");
    ProtobufCBinaryData ticket = admit(1);
    SPAWN(2, 1, M(10, 0, 50), CRAWL);
    SPAWN(3, 1, M(10, 0, 50), CRAWL);
    restart(stop);
    DO(watch_room);
    // A skip while it is connected would count as a stall, which prolongs every excuse.
    peer *game = come_in(ticket);
    ticket = next_ticket(game);
    peer_close(game);
    await_metric(match.daemon, "navgate_connections{port=\"clients\"}", 0, 0);
    navgated_skip_ms(match.daemon, 10000);
    game = come_in(ticket);
    for (uint32_t violations = 0; violations < 2; violations++) {
        MOVED(game, .agent_id = 2, AS(STOP), .source = M(40, 0, 50),
              .epoch = AGENT(2)->move->epoch);
        assert_at(AGENT(2)->position, M(10, 0, 50));
        assert_int_equal(peer_count(match.battle, NAVGATE_EVENT(VIOLATION), 2), violations);
    }
    MOVED(game, .agent_id = 3, AS(STOP), .source = M(10, 0, 50), .epoch = AGENT(3)->move->epoch);
    MOVED(game, .agent_id = 3, AS(STOP), .source = M(40, 0, 50), .epoch = AGENT(3)->move->epoch);
    assert_int_equal(peer_count(match.battle, NAVGATE_EVENT(VIOLATION), 3), 1);
    stop(match.daemon);
}

int main(void) {
    let_daemons_exit_at_once();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_successor_waits_for_the_lock_and_carries_the_match_on),
        cmocka_unit_test(a_successor_that_is_stopped_while_it_waits_changes_nothing),
        cmocka_unit_test(a_closed_room_does_not_come_back_and_with_no_room_the_boot_id_is_new),
        cmocka_unit_test(a_room_whose_map_is_gone_keeps_its_file_until_the_map_is_back),
        cmocka_unit_test(
            a_cut_that_is_at_a_worker_is_answered_and_saved_with_the_requests_behind_it),
        cmocka_unit_test(players_who_come_back_together_wait_their_turn_and_are_not_pushed_out),
        cmocka_unit_test(the_journal_of_a_restored_room_replays),
        cmocka_unit_test(a_room_that_is_restored_after_a_slow_one_keeps_its_time),
        cmocka_unit_test(a_successor_reloads_while_it_waits),
        cmocka_unit_test(a_room_finds_the_version_of_its_map_under_another_name),
        cmocka_unit_test(only_the_first_claim_after_a_restart_is_excused_however_late_it_comes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
