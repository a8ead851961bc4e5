#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "host/forwarding.h"
#include "host/limits.h"
#include "host/saving.h"
#include "state/folder.h"
#include "support/match.h"
#include "support/probes.h"
#include "support/program.h"
#include "support/raw_login.h"

static char folder[32];
static const char *version;

static const char *in_folder(const char *name) {
    return scratch_path(keep_until_exit(memory_format("%s/%s", folder, name)));
}

static void connect_battle(void) {
    match.battle = peer_control(match.daemon);
}

// Room "r", where player 1's agent is on its way.
static void begin(const char *settings) {
    static int count;
    snprintf(folder, sizeof folder, "state-%d", ++count);
    match.daemon = navgated_start_with_fake_clock("'state_directory': '%s'%s", folder, settings);
    match.room = "r";
    connect_battle();
    version = DO(create_room, .map = "flat")->room_map->map_version;
    SPAWN(1, 1, M(1, 0, 1), CRAWL);
    ORDER_MOVE(1, AS(NAV_MOVE), .target = M(90, 0, 90));
}

// The daemon exits sooner if its peers hang up.
static void stop(navgated *daemon) {
    kill(daemon->pid, SIGTERM);
    peer_await_end(match.battle);
    peers_run_for(20);
    assert_int_equal(navgated_await_exit(daemon), 0);
}

static void restart(void (*end)(navgated *)) {
    end(match.daemon);
    navgated_restart(match.daemon);
    connect_battle();
}

static void await_checkpoint(void) {
    double before = metric_of(match.daemon, "navgate_checkpoints_total");
    navgated_skip_ms(match.daemon, CHECKPOINT_MS);
    await_metric(match.daemon, "navgate_checkpoints_total", before + 1, INFINITY);
    await_metric(match.daemon, "navgate_state_queued_bytes", 0, 0);
}

static ProtobufCBinaryData admit(uint32_t id) {
    return DO(admit_player, .player_id = id, .team = id)->ticket->ticket;
}

static peer *come_in(ProtobufCBinaryData ticket) {
    peer *game = peer_open_game(match.daemon, ticket, version);
    peer_await_ready(game);
    return game;
}

static ProtobufCBinaryData next_ticket(peer *game) {
    return EXPECT(game, WELCOME, 0)->welcome->resume_ticket;
}

#define assert_turned_away(ticket, why)                                                            \
    assert_int_equal(peer_await_end(peer_open_game(match.daemon, ticket, version))->reason,        \
                     NAVGATE_REASON(why))

static uint64_t boot_id(void) {
    return navgate_boot_id(peer_connection(match.battle));
}

static uint32_t lost_time(void) {
    return navgate_lost_time(peer_connection(match.battle));
}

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

static void assert_not_restored(const char *cause) {
    assert_contains(navgated_log(match.daemon), "room_not_restored");
    assert_contains(navgated_log(match.daemon), cause);
    assert_near(metric_of(match.daemon, "navgate_rooms_not_restored_total"), 1, 0);
    DONT(NOT_FOUND, get_room);
    assert_int_equal(access(in_folder("r.room"), F_OK), 0);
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

// As if the machine had started again since.
static void lose_power(void) {
    problem why;
    state_folder *state = folder_open(scratch_path(folder), &why);
    require(state);
    Navgate__V1__DaemonRecord last = folder_read_daemon(state);
    last.machine_started -= 3600000;
    assert_int_equal(folder_write_daemon(state, &last), 0);
    folder_close(state);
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

#define QUIET_MS 20000

// Player 1 has agent 2, whose grant lapses early in a long quiet.
static ProtobufCBinaryData stand_quiet(void) {
    ProtobufCBinaryData ticket = admit(1);
    DO(despawn_agent, .agent_id = 1);
    SPAWN(2, 1, M(10, 0, 50), RUN_SPEED);
    DO(grant, .agent_id = 2, .grant_id = 5, AS(TELEPORT), .range = 90000, .lifetime = 5000);
    await_checkpoint();
    navgated_skip_ms(match.daemon, QUIET_MS);
    // The second reply comes after the pass in which the time was noticed.
    DONT(ALREADY_EXISTS, create_room, .map = "flat");
    DONT(ALREADY_EXISTS, create_room, .map = "flat");
    // And this one after the writer has come to all that went before.
    MUST(match.battle, "later", create_room, .map = "flat");
    MUST(match.battle, "later", close_room);
    return ticket;
}

static void assert_quiet_earned_nothing(ProtobufCBinaryData ticket) {
    peer *game = come_in(ticket);
    REJECTED(STRATEGY_FORBIDDEN, game, .agent_id = 2, AS(TELEPORT), .grant_id = 5,
             .target = M(25, 0, 50));
    MOVED(game, .agent_id = 2, AS(STOP), .source = M(90, 0, 50), .epoch = AGENT(2)->move->epoch);
    assert_at(AGENT(2)->position, M(10, 0, 50));
}

TEST(a_crash_gives_no_credit_for_the_time_that_a_room_was_quiet) {
    begin("");
    ProtobufCBinaryData ticket = stand_quiet();
    restart(navgated_kill);
    DO(resume_room);
    assert_quiet_earned_nothing(ticket);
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
    // Or ThreadSanitizer sleeps for a second at each of the daemon's many exits.
    const char *options = getenv("TSAN_OPTIONS");
    setenv("TSAN_OPTIONS",
           keep_until_exit(memory_format("%s:atexit_sleep_ms=0", options ? options : "")), 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_successor_waits_for_the_lock_and_carries_the_match_on),
        cmocka_unit_test(a_successor_that_is_stopped_while_it_waits_changes_nothing),
        cmocka_unit_test(after_a_kill_tickets_and_removals_stand_though_no_checkpoint_has_them),
        cmocka_unit_test(players_are_let_in_after_five_seconds_without_resume_room),
        cmocka_unit_test(a_closed_room_does_not_come_back_and_with_no_room_the_boot_id_is_new),
        cmocka_unit_test(
            files_are_private_hold_no_ticket_and_stay_small_and_an_idle_room_writes_nothing),
        cmocka_unit_test(a_room_whose_map_is_gone_keeps_its_file_until_the_map_is_back),
        cmocka_unit_test(a_bad_file_is_refused_by_name_and_set_aside_for_a_new_room),
        cmocka_unit_test(half_a_record_after_a_crash_is_dropped),
        cmocka_unit_test(after_a_power_cut_what_reached_the_disk_whole_is_restored),
        cmocka_unit_test(
            a_cut_that_is_at_a_worker_is_answered_and_saved_with_the_requests_behind_it),
        cmocka_unit_test(players_who_come_back_together_wait_their_turn_and_are_not_pushed_out),
        cmocka_unit_test(on_a_full_disk_play_goes_on_and_what_was_missed_is_written_later),
        cmocka_unit_test(a_folder_that_cannot_be_made_stops_the_start),
        cmocka_unit_test(the_journal_of_a_restored_room_replays),
        cmocka_unit_test(a_copy_has_none_of_the_originals_tickets_after_a_restart),
        cmocka_unit_test(a_stop_that_cannot_save_a_room_says_so),
        cmocka_unit_test(a_room_that_is_restored_after_a_slow_one_keeps_its_time),
        cmocka_unit_test(a_crash_gives_no_credit_for_the_time_that_a_room_was_quiet),
        cmocka_unit_test(a_move_gives_no_credit_for_the_time_that_a_room_was_quiet),
        cmocka_unit_test(an_owner_who_walked_on_while_the_daemon_was_dead_is_believed),
        cmocka_unit_test(a_successor_reloads_while_it_waits),
        cmocka_unit_test(a_room_finds_the_version_of_its_map_under_another_name),
        cmocka_unit_test(the_importer_hears_what_fell_due_during_the_move),
        cmocka_unit_test(a_player_who_missed_the_move_is_sent_on_for_a_time),
        cmocka_unit_test(nobody_is_sent_on_from_a_room_that_has_come_back),
        cmocka_unit_test(a_room_that_is_restored_only_at_a_later_start_still_hears_of_the_crash),
        cmocka_unit_test(a_loss_is_reported_in_full_until_its_room_is_resumed),
        cmocka_unit_test(crashes_in_a_row_repeat_no_version_or_epoch),
        cmocka_unit_test(only_the_first_claim_after_a_restart_is_excused_however_late_it_comes),
        cmocka_unit_test(a_state_file_and_an_export_are_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
