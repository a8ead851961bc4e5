// Journals as the real daemon writes them.
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/random.h"
#include "journal/reader.h"
#include "support/peer.h"
#include "support/program.h"
#include "support/recorded_match.h"

#define ROOM MARKUP_ROOM

typedef struct match {
    navgated *daemon;
    peer *control, *game;
    const char *path;
    ProtobufCBinaryData ticket;
} match;

// Ends with a violation.
static match play_opening(const char *folder, void (*in_child)(void)) {
    match made = {.daemon = navgated_new()};
    navgated_configure(made.daemon, "'journal': {'directory': '%s'}", folder);
    navgated_spawn(made.daemon, in_child);
    navgated_await_ready(made.daemon);
    made.control = peer_control(made.daemon);
    const char *version =
        MUST(made.control, ROOM, create_room, .map = "flat")->room_map->map_version;
    made.ticket = MUST(made.control, ROOM, admit_player, .player_id = 1)->ticket->ticket;
    made.game = peer_open_game(made.daemon, made.ticket, version);
    peer_await_ready(made.game);
    MUST(made.control, ROOM, spawn_agent, .agent_id = 1, .owner = 1, .speed = 5000,
         .position = NAVGATE_VEC3(1000, 0, 1000));
    const NavgateMove *move = MOVED(made.game, .agent_id = 1, .strategy = NAVGATE_STRATEGY(STOP));
    MOVED(made.game, .agent_id = 1, .strategy = NAVGATE_STRATEGY(NAV_MOVE), .epoch = move->epoch,
          .source = NAVGATE_VEC3(90000, 0, 90000), .target = NAVGATE_VEC3(50000, 0, 1000));
    const cJSON *started = navgated_await_log(made.daemon, "journal_started");
    made.path = cJSON_GetStringValue(cJSON_GetObjectItem(started, "file"));
    return made;
}

static void await_violation_on_disk(const char *path) {
    for (uint64_t start = test_clock_ms(); !strstr(NAVGATE("replay", path).out, "Violations  1");) {
        require(test_clock_ms() - start < PATIENCE_MS);
        test_sleep_ms(100);
    }
}

static void assert_replays(const char *path, bool is_whole) {
    program_run run = NAVGATE("replay", path);
    assert_status(run, 0);
    assert_contains(run.out, "claimed 90,0,90, expected 1,0,1");
    assert_int_equal(strstr(run.out, "Cut short") == NULL, is_whole);
}

static bool message_holds(const ProtobufCMessage *message, const void *part, size_t size) {
    byte_array bytes = {0};
    frame_encode(&bytes, message);
    bool holds = memmem(bytes.items, bytes.count, part, size) != NULL;
    array_free(&bytes);
    return holds;
}

static bool journal_holds(const char *path, const void *part, size_t size) {
    problem why;
    FILE *stream = fopen(path, "rb");
    require(stream);
    journal_reader *reader = journal_reader_new(stream, &why);
    require(reader);
    bool holds = message_holds(&journal_reader_header(reader)->base, part, size);
    for (const Navgate__V1__JournalStep *step; journal_read(reader, &step, &why) == READ_STEP;)
        holds |= message_holds(&step->base, part, size);
    journal_reader_free(reader);
    fclose(stream);
    return holds;
}

TEST(a_match_replays_and_holds_no_secret_or_ticket) {
    match played = play_opening("whole", NULL);
    MUST(played.control, ROOM, close_room);
    navgated_stop(played.daemon);
    assert_string_equal(only_journal_in(scratch_path("whole")), played.path);
    assert_replays(played.path, true);
    assert_true(journal_holds(played.path, ROOM, strlen(ROOM)));
    assert_false(journal_holds(played.path, TEST_SECRET, strlen(TEST_SECRET)));
    assert_false(journal_holds(played.path, played.ticket.data, played.ticket.len));
}

TEST(stopping_the_daemon_finishes_the_journals_of_running_rooms) {
    match played = play_opening("stopped", NULL);
    navgated_stop(played.daemon);
    assert_replays(played.path, true);
}

TEST(a_killed_daemon_leaves_a_journal_that_replays_and_reports_its_loss) {
    match played = play_opening("killed", NULL);
    await_violation_on_disk(played.path);
    navgated_kill(played.daemon);
    assert_replays(played.path, false);
}

static void limit_file_size(void) {
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){30000, 30000});
}

TEST(a_full_disk_is_reported_and_the_match_goes_on) {
    match played = play_opening("full", limit_file_size);
    await_violation_on_disk(played.path);
    random_state random = {1};
    for (int i = 0; i < 800; i++) {
        uint64_t noise[8];
        for (size_t word = 0; word < COUNT_OF(noise); word++)
            noise[word] = random_next(&random);
        MUST(played.control, ROOM, move_agent, .agent_id = 1, .strategy = NAVGATE_STRATEGY(STOP),
             .extra = {sizeof noise, (uint8_t *)noise});
    }
    const cJSON *line = navgated_await_log(played.daemon, "journal_cut_short");
    assert_contains(cJSON_GetStringValue(cJSON_GetObjectItem(line, "detail")), "has space");
    MOVED(played.game, .agent_id = 1, .strategy = NAVGATE_STRATEGY(STOP));
    navgated_stop(played.daemon);
    assert_replays(played.path, false);
}

// Refused moves, and valid ones that replace each other and repeat each other's fields.
static NavgateMoveBegin *flood_move(random_state *random, NavgateMoveBegin *move, uint8_t *extra) {
    uint32_t kind = random_below(random, 4);
    for (size_t i = 0; i < 400; i++)
        extra[i] = (uint8_t)random_next(random);
    move->extra = (ProtobufCBinaryData){kind ? 64 : 400, extra};
    move->target->x = (int32_t)random_below(random, 100000);
    move->target->z = (int32_t)random_below(random, 100000);
    if (kind == 1) {
        move->sync = NAVGATE_SYNC(UPDATE);
        move->target = NULL;
    }
    return move;
}

TEST(a_flood_is_counted_and_the_match_still_replays) {
    match played = play_opening("flood", NULL);
    random_state random = {1};
    uint8_t extra[400];
    const peer_answer *last = NULL;
    uint64_t began = test_clock_ms();
    for (int i = 0; i < 3000; i++) {
        NavgateMoveBegin *move = NAVGATE_MOVE(.agent_id = 1, .strategy = NAVGATE_STRATEGY(NAV_MOVE),
                                              .target = NAVGATE_VEC3(0, 0, 0));
        last = peer_post_move(played.game, flood_move(&random, move, extra));
        if (i % 50 == 49)
            peers_run_for(5);
    }
    peer_await(last);
    peer_catch_up(played.game);
    uint64_t turns = (test_clock_ms() - began) * 60 / 1000 + 10;
    MUST(played.control, ROOM, close_room);
    navgated_stop(played.daemon);
    struct stat file;
    require(stat(played.path, &file) == 0);
    // Stored whole, it would be 450 kB.
    assert_in_range(file.st_size, 1, 20000 + 300 * turns);
    program_run run = NAVGATE("replay", played.path);
    assert_status(run, 0);
    assert_contains(run.out, "requests of player 1 that changed nothing");
    assert_contains(run.out, "Violations  1");
}

TEST(a_room_that_ran_late_replays_the_same) {
    match played = play_opening("late", NULL);
    MUST(played.control, ROOM, move_agent, .agent_id = 1, .strategy = NAVGATE_STRATEGY(NAV_MOVE),
         .target = NAVGATE_VEC3(99000, 0, 99000));
    const peer_answer *last = NULL;
    for (uint32_t id = 2; id <= 4000; id++) {
        peer_post(played.control,
                  NAVGATE_REQUEST(
                      ROOM, spawn_agent, .agent_id = id, .speed = 4000, .hidden_from = 1,
                      .position = NAVGATE_VEC3((int32_t)(id % 90) * 1000, 0, (int32_t)id * 20)));
        peer_post(played.control,
                  NAVGATE_REQUEST(ROOM, move_agent, .agent_id = id,
                                  .strategy = NAVGATE_STRATEGY(NAV_MOVE), .target_agent = 1));
    }
    for (int i = 0; i < 40; i++)
        last = peer_post(played.control, NAVGATE_REQUEST(ROOM, get_positions, .time = 0));
    assert_int_equal(peer_await(last)->reply->positions->n_agent_ids, 4000);
    navgated_await_log(played.daemon, "room_late");
    MUST(played.control, ROOM, close_room);
    navgated_stop(played.daemon);
    assert_status(NAVGATE("replay", played.path), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_match_replays_and_holds_no_secret_or_ticket),
        cmocka_unit_test(stopping_the_daemon_finishes_the_journals_of_running_rooms),
        cmocka_unit_test(a_killed_daemon_leaves_a_journal_that_replays_and_reports_its_loss),
        cmocka_unit_test(a_full_disk_is_reported_and_the_match_goes_on),
        cmocka_unit_test(a_flood_is_counted_and_the_match_still_replays),
        cmocka_unit_test(a_room_that_ran_late_replays_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
