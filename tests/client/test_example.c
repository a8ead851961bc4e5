// The example battle servers against the real daemon.
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/match.h"
#include "support/program.h"
#include "support/raw_socket.h"

static const char *output;

// Joins with the first ticket for player 1 that is printed after `mark`.
static peer *join_after(const char *mark) {
    static const char label[] = "ticket for player 1: ";
    const char *text = strstr(await_file_text(output, mark), mark);
    for (uint64_t end = test_clock_ms() + PATIENCE_MS; !strstr(text, "ticket for player 2");) {
        require(test_clock_ms() < end);
        test_sleep_ms(5);
        text = strstr(await_file_text(output, mark), mark);
    }
    uint8_t ticket[64];
    size_t size = 0;
    for (text = strstr(text, label) + strlen(label); *text != '\n' && size < sizeof ticket;
         text += 2)
        ticket[size++] = (uint8_t)strtoul((char[]){text[0], text[1], 0}, NULL, 16);
    match.room = "example";
    peer *player = peer_open_game(match.daemon, (ProtobufCBinaryData){size, ticket},
                                  DO(get_room)->room->room_map->map_version);
    peer_await_ready(player);
    return player;
}

static void dash(peer *player) {
    // The grant follows within a tick of the room.
    for (uint64_t end = test_clock_ms() + PATIENCE_MS;; peers_run_for(20)) {
        NavgateMoveBegin *move =
            NAVGATE_MOVE(.agent_id = 1, AS(DASH), .grant_id = 1, .target = M(14, 0, 3));
        const peer_answer *answer = peer_await(peer_post_move(player, move));
        if (answer->reason == NAVGATE_REASON(NONE)) {
            assert_ends_at(answer->move, M(9, 0, 3));
            return;
        }
        require(test_clock_ms() < end);
    }
}

static pid_t start_example(const char *address) {
    output = scratch_path("example.out");
    const char *line[] = {program_path("../examples/battle_server"), address,
                          match.daemon->secret_path, NULL};
    return background_start(line, output, NULL);
}

TEST(the_example_runs_a_match_and_makes_it_again_after_a_restart) {
    pid_t example = start_example(match.daemon->control);
    peer *player = join_after("making the room");
    await_file_text(output, "the monster wanders");
    dash(player);
    await_file_text(output, "player 1 dashed");

    NavgateVec3 *beside = AGENT(100)->position;
    ORDER_MOVE(1, AS(TELEPORT), .target = beside);
    await_file_text(output, "the monster chases player 1");

    navgated_kill(match.daemon);
    await_file_text(output, "disconnected: ");
    navgated_restart(match.daemon);
    match.battle = peer_control(match.daemon);
    player = join_after("the daemon has restarted");
    dash(player);
    assert_int_equal(DO(get_room)->room->n_agents, 3);
    while (EXPECT(player, AGENT, 0)->agent->agent_id != 100)
        ;

    kill(example, SIGTERM);
    assert_int_equal(background_await_exit(example), 0);
    assert_int_equal(peer_await_end(player)->reason, NAVGATE_REASON(REMOVED));
}

// Carries the example's next connection to the daemon until it has printed `mark`, then cuts it.
static void carry_until(int listener, const char *mark) {
    struct pollfd ends[] = {{raw_accept(listener), POLLIN, 0},
                            {raw_connect(match.daemon->control), POLLIN, 0}};
    for (uint64_t end = test_clock_ms() + PATIENCE_MS;
         !strstr(await_file_text(output, ""), mark);) {
        require(test_clock_ms() < end);
        poll(ends, 2, 10);
        for (int i = 0; i < 2; i++) {
            char bytes[4096];
            ssize_t size = ends[i].revents ? read(ends[i].fd, bytes, sizeof bytes) : 0;
            require(size <= 0 || raw_send(ends[1 - i].fd, bytes, (size_t)size));
        }
    }
    close(ends[0].fd);
    close(ends[1].fd);
}

TEST(the_example_keeps_its_room_through_a_drop_and_replaces_an_earlier_runs) {
    const char *address;
    int listener = raw_listen(&address);
    match.room = "example";
    DO(create_room, .map = "flat");
    pid_t example = start_example(address);
    carry_until(listener, "the monster wanders");
    assert_string_equal(DO(get_room)->room->room_map->map, "arena");
    peer *player = join_after("making the room");
    dash(player);
    // It missed that dash, and still gives the next grant.
    carry_until(listener, "player 1 may dash with grant 2");
    await_file_text(output, "back in the running room");
    MOVED(player, .agent_id = 1, AS(STOP));
    kill(example, SIGKILL);
    background_await_exit(example);
    close(listener);
}

TEST(the_three_lane_match_is_played_to_its_end) {
    static const char *const deeds[] = {
        "wave 1 marches",   "attacks", "falls: a minion", "falls: a tower",     "raises a wall",
        "slows the ground", "blasts",  "places a ward",   "hides in the brush", "wins"};
    navgated *daemon =
        navgated_start("'maps': {'lanes': '%s'}",
                       realpath("navdata/lanes.json", keep_until_exit(malloc(PATH_MAX))));
    program_run run =
        RUN(program_path("../examples/three_lanes"), daemon->control, daemon->secret_path, "50");
    assert_status(run, 0);
    for (size_t i = 0; i < COUNT_OF(deeds); i++)
        assert_contains(run.out, deeds[i]);
    assert_null(strstr(run.out, "failed"));
    navgated_stop(daemon);
}

TEST(the_library_exports_only_its_own_names) {
    const char *forms[][2] = {{"--dynamic", "../lib/libnavgate.so.0"},
                              {"--extern-only", "../lib/libnavgate.a"}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        program_run run =
            RUN("nm", "--defined-only", "--just-symbols", forms[i][0], program_path(forms[i][1]));
        assert_status(run, 0);
        assert_contains(run.out, "navgate_connect_game\n");
        for (const char *name = run.out; *name; name = strchr(name, '\n') + 1)
            assert_memory_equal(name, "navgate_", strlen("navgate_"));
    }
}

TEST(the_header_compiles_as_cpp) {
    assert_status(RUN("c++", "-fsyntax-only", "-Wall", "-Werror", "-Iclients/c/include",
                      "-Ibuild/gen", scratch_file("use.cpp", "#include <navgate/client.h>\n")),
                  0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_example_runs_a_match_and_makes_it_again_after_a_restart),
        cmocka_unit_test(the_example_keeps_its_room_through_a_drop_and_replaces_an_earlier_runs),
        cmocka_unit_test(the_three_lane_match_is_played_to_its_end),
        cmocka_unit_test(the_library_exports_only_its_own_names),
        cmocka_unit_test(the_header_compiles_as_cpp),
    };
    return cmocka_run_group_tests(tests, match_set_up, match_tear_down);
}
