#include <math.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/random.h"
#include "host/limits.h"
#include "support/bystanders.h"
#include "support/match.h"
#include "wire/frame.h"

#define CLIENTS "{port=\"clients\"}"
#define CONTROL "{port=\"control\"}"
// The good player and four bots.
#define GOOD_CONNECTIONS 5

static bystanders start(void) {
    return bystanders_join(navgated_start("%s", ""));
}

static void await_only_the_good(const bystanders *good) {
    await_metric(good->daemon, "navgate_connections" CLIENTS, GOOD_CONNECTIONS, GOOD_CONNECTIONS);
    await_metric(good->daemon, "navgate_connections" CONTROL, 2, 2);
    await_metric(good->daemon, "navgate_unauthenticated_connections" CLIENTS, 0, 0);
    await_metric(good->daemon, "navgate_unauthenticated_connections" CONTROL, 0, 0);
}

static NavgateClientMessage *walk_of(uint32_t agent_id, uint32_t sequence) {
    return keep_until_exit(navgate_copy(NAVGATE_MESSAGE(
        move_begin, .agent_id = agent_id, .sequence = sequence, .strategy = NAVGATE_STRATEGY(LINE),
        .target = NAVGATE_VEC3((int32_t)sequence, 0, 90000))));
}

TEST(random_bytes_on_every_port_before_and_after_the_login) {
    bystanders good = start();
    random_state random = {7};
    for (uint32_t round = 0; round < 30; round++) {
        int sockets[] = {raw_connect(good.daemon->clients), raw_connect(good.daemon->control),
                         raw_connect(good.daemon->admin), raw_control(good.daemon),
                         bystanders_add_raw_player(&good, 2 + round)};
        for (size_t i = 0; i < COUNT_OF(sockets); i++) {
            uint64_t noise[1024];
            for (size_t word = 0; word < COUNT_OF(noise); word++)
                noise[word] = random_next(&random);
            raw_send(sockets[i], noise, 1 + random_below(&random, sizeof noise));
        }
        bystanders_play(&good);
        for (size_t i = 0; i < COUNT_OF(sockets); i++)
            close(sockets[i]);
    }
    await_metric(good.daemon, "navgate_disconnects_total{port=\"clients\",reason=\"malformed\"}",
                 10, 60);
    await_only_the_good(&good);
    bystanders_leave_unharmed(&good);
}

static void trickle(const bystanders *good, int fd, const void *message) {
    byte_array frame = {0};
    frame_encode(&frame, message);
    for (uint32_t i = 0; i < frame.count; i++) {
        require(raw_send(fd, &frame.items[i], 1));
        bystanders_play(good);
    }
    array_free(&frame);
}

TEST(peers_that_send_a_byte_at_a_time_are_served_and_hold_up_nobody) {
    bystanders good = bystanders_join(
        navgated_start("'limits': {'hello_seconds': 600}, 'movement': {'moves_per_second': 1000}"));
    int control = raw_connect(good.daemon->control), game = raw_connect(good.daemon->clients);
    trickle(&good, control, NAVGATE_REQUEST("", authenticate, .secret = TEST_SECRET));
    assert_non_null(RAW_CONTROL_MESSAGE(control)->reply->authenticated);
    trickle(&good, control, NAVGATE_REQUEST("r", admit_player, .player_id = 2));
    ProtobufCBinaryData ticket = RAW_CONTROL_MESSAGE(control)->reply->ticket->ticket;
    trickle(&good, game, NAVGATE_MESSAGE(hello, .ticket = ticket, .map_version = good.map_version));
    assert_int_equal(RAW_SERVER_MESSAGE(game)->welcome->player_id, 2);
    MUST(good.battle, "r", spawn_agent, .agent_id = 2, .owner = 2, .speed = 5000,
         .position = M(1, 0, 1));
    trickle(&good, game, walk_of(2, 4000));
    assert_starts_at(EXPECT(good.player, MOVE, 2)->move, M(1, 0, 1));
    assert_ends_at(MUST(good.battle, "r", get_agent, .agent_id = 2)->agent->move, M(4, 0, 90));
    close(control);
    close(game);
    bystanders_leave_unharmed(&good);
}

TEST(half_open_connections_are_cleared_away) {
    bystanders good = start();
    int half_closed = bystanders_add_raw_player(&good, 2);
    require(raw_send(half_closed, "\x20half", 5) && shutdown(half_closed, SHUT_WR) == 0);
    raw_await_close(half_closed);

    // Its machine has gone, as far as the daemon can tell, and the player comes back on another.
    int ghost = bystanders_add_raw_player(&good, 3);
    peer_close(peer_join(good.daemon, good.battle, "r", 3, 0));
    assert_int_equal(raw_goodbye_reason(ghost), NAVGATE_REASON(REPLACED));

    navgated_configure(good.daemon, "'limits': {'hello_seconds': 0.2}");
    MUST(good.battle, "", reload);
    double open_files = metric_of(good.daemon, "process_open_fds");
    int silent[200];
    for (size_t i = 0; i < COUNT_OF(silent); i++) {
        silent[i] = raw_connect(i % 2 ? good.daemon->clients : good.daemon->control);
        raw_send(silent[i], "\x20half", i % 3);
    }
    bystanders_play(&good);
    // They neither read their Goodbye nor hang up.
    await_metric(good.daemon, "navgate_disconnects_total{port=\"clients\",reason=\"timed_out\"}",
                 100, 100);
    await_metric(good.daemon, "process_open_fds", 0, open_files);
    await_only_the_good(&good);
    for (size_t i = 0; i < COUNT_OF(silent); i++)
        close(silent[i]);
    close(half_closed);
    bystanders_leave_unharmed(&good);
}

TEST(connections_are_reset_at_every_stage) {
    bystanders good = start();
    for (uint32_t id = 2; id < 32; id++) {
        raw_reset(raw_connect(good.daemon->clients));
        raw_reset(raw_connect(good.daemon->control));
        raw_reset(raw_hello(good.daemon,
                            MUST(good.battle, "r", admit_player, .player_id = id)->ticket->ticket,
                            good.map_version));
        int game = bystanders_add_raw_player(&good, 100 + id), control = raw_control(good.daemon);
        raw_send_message(control, NAVGATE_REQUEST("r", watch_room));
        raw_send_message(control, NAVGATE_REQUEST("", reload));
        // The second waits its turn, for a sender who will be gone.
        raw_send_message(game, walk_of(100 + id, 1));
        raw_send_message(game, walk_of(100 + id, 2));
        raw_send(game, "\x20half", id % 2 * 5);
        raw_reset(game);
        raw_reset(control);
        bystanders_play(&good);
    }
    await_only_the_good(&good);
    bystanders_leave_unharmed(&good);
}

#define DROPPED "navgate_disconnects_total{port=\"clients\",reason=\"overloaded\"}"

// In room "m", each time that agent 9 comes into view, its route is some 4 kB.
static bystanders start_with_a_long_route(char **map_version) {
    bystanders good = bystanders_join(navgated_start(
        "'maps': {'flat': 'navgated-flat.obj', 'maze': '%s'}, 'movement': {'route_horizon_ms': 0}",
        match_write_maze("maze.obj", 400)));
    *map_version = MUST(good.battle, "m", create_room, .map = "maze")->room_map->map_version;
    MUST(good.battle, "m", spawn_agent, .agent_id = 9, .speed = CRAWL, .position = M(0.5, 0, 0.5));
    MUST(good.battle, "m", move_agent, .agent_id = 9, AS(NAV_MOVE), .target = M(798.5, 0, 2));
    return good;
}

static int join_long_route(const bystanders *good, uint32_t id, const char *map_version) {
    return raw_hello(good->daemon,
                     MUST(good->battle, "m", admit_player, .player_id = id)->ticket->ticket,
                     map_version);
}

// Gives the most that was seen to wait for all clients.
static double send_routes_until_a_drop(const bystanders *good) {
    double most_unsent = 0;
    for (int round = 0; metric_of(good->daemon, DROPPED) == 0; round++) {
        require(round < 400);
        for (uint32_t i = 0; i < 100; i++)
            peer_post(good->battle,
                      NAVGATE_REQUEST("m", set_visibility, .agent_id = 9, .hidden_from = i % 2));
        peer_catch_up(good->battle);
        bystanders_play(good);
        most_unsent = fmax(most_unsent, metric_of(good->daemon, "navgate_unsent_bytes" CLIENTS));
    }
    return most_unsent;
}

TEST(a_client_that_never_reads_is_dropped_at_4_mb) {
    char *version;
    bystanders good = start_with_a_long_route(&version);
    int deaf = join_long_route(&good, 1, version);
    ProtobufCBinaryData resume = RAW_SERVER_MESSAGE(deaf)->welcome->resume_ticket;
    assert_near(send_routes_until_a_drop(&good), CLIENT_UNSENT_LIMIT, 400000);
    await_metric(good.daemon, "navgate_unsent_bytes" CLIENTS, 0, 0);
    peer *back = peer_open_game(good.daemon, resume, version);
    peer_await_ready(back);
    peer_close(back);
    close(deaf);
    bystanders_leave_unharmed(&good);
}

TEST(many_that_never_read_are_dropped_at_256_mb_in_all) {
    char *version;
    bystanders good = start_with_a_long_route(&version);
    int deaf[96]; // At their own limits they would have 384 MB.
    for (uint32_t i = 0; i < COUNT_OF(deaf); i++) {
        deaf[i] = join_long_route(&good, i + 1, version);
        require(RAW_SERVER_MESSAGE(deaf[i])->body_case == NAVGATE_SERVER(WELCOME));
    }
    assert_near(send_routes_until_a_drop(&good), TOTAL_UNSENT_LIMIT, 0.1 * TOTAL_UNSENT_LIMIT);
    bystanders_play(&good);
    for (uint32_t i = 0; i < COUNT_OF(deaf); i++)
        close(deaf[i]);
    await_metric(good.daemon, "navgate_unsent_bytes" CLIENTS, 0, 0);
    bystanders_leave_unharmed(&good);
}

TEST(a_flood_of_moves_is_answered_in_full_and_its_last_one_counts) {
    enum {
        FLOOD = 4000,
        BURST = 200
    };
    bystanders good = start();
    int flooder = bystanders_add_raw_player(&good, 2);
    for (uint32_t sequence = 1; sequence <= FLOOD; sequence++) {
        require(raw_send_message(flooder, walk_of(2, sequence)));
        if (sequence % BURST == 0)
            bystanders_play(&good);
    }
    uint32_t granted = 0, last = 0;
    for (uint32_t answers = 0; answers < FLOOD;) {
        const NavgateServerMessage *message = RAW_SERVER_MESSAGE(flooder);
        require(message);
        if (message->body_case == NAVGATE_SERVER(MOVE_REJECTED)) {
            assert_int_equal(message->move_rejected->reason, NAVGATE_REASON(STALE_VERSION));
            answers++;
        } else if (message->body_case == NAVGATE_SERVER(MOVE) && message->move->agent_id == 2) {
            answers++, granted++;
            last = message->move->sequence;
        }
    }
    assert_int_equal(last, FLOOD);
    // The others hear only of those that were granted.
    assert_int_equal(peer_count(good.player, NAVGATE_SERVER(MOVE), 2), granted);
    assert_true(granted < FLOOD / 2);
    close(flooder);
    bystanders_leave_unharmed(&good);
}

TEST(floods_of_connections_and_of_requests_keep_no_player_out) {
    bystanders good =
        bystanders_join(navgated_start("'limits': {'unauthenticated_connections': 64}"));
    int crowd[200];
    for (uint32_t wave = 0; wave < 5; wave++) {
        const peer_answer *last = NULL;
        for (size_t i = 0; i < COUNT_OF(crowd); i++) {
            crowd[i] = raw_connect(i % 4 ? good.daemon->clients : good.daemon->control);
            for (int request = 0; request < 10; request++)
                last = peer_post(good.battle, NAVGATE_REQUEST("r", get_positions));
        }
        bystanders_play(&good);
        close(bystanders_add_raw_player(&good, 2 + wave));
        ANSWERED(NONE, last);
        for (size_t i = 0; i < COUNT_OF(crowd); i++)
            close(crowd[i]);
    }
    await_only_the_good(&good);
    bystanders_leave_unharmed(&good);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_bytes_on_every_port_before_and_after_the_login),
        cmocka_unit_test(peers_that_send_a_byte_at_a_time_are_served_and_hold_up_nobody),
        cmocka_unit_test(half_open_connections_are_cleared_away),
        cmocka_unit_test(connections_are_reset_at_every_stage),
        cmocka_unit_test(a_client_that_never_reads_is_dropped_at_4_mb),
        cmocka_unit_test(many_that_never_read_are_dropped_at_256_mb_in_all),
        cmocka_unit_test(a_flood_of_moves_is_answered_in_full_and_its_last_one_counts),
        cmocka_unit_test(floods_of_connections_and_of_requests_keep_no_player_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
