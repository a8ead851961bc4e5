// Riders on moving parts, through the daemon's sockets and into its journal.
#include <math.h>
#include <string.h>

#include "support/match.h"
#include "support/probes.h"
#include "support/program.h"

#define DECK_STEPS 40

static navgated *server;

// A deck 100 m square, with a corner at its origin.
static peer *open_ferry(const char *room, peer **onlooker) {
    match.room = room;
    DO(create_room, .map = "ferry");
    DO(watch_room);
    SPAWN(1, 1, M(205, 0, 5), RUN_SPEED);
    *onlooker = peer_join(server, match.battle, room, 2, 0);
    return peer_join(server, match.battle, room, 1, 0);
}

// Once the clock has skipped, the journal's thread sleeps for as long, unless the daemon stops.
static void assert_replays(const char *expected) {
    DO(close_room);
    navgated_stop(server);
    const char *journal = navgated_await_journal(server);
    program_run run = NAVGATE("replay", journal, "--agent", "1");
    assert_status(run, 0);
    assert_contains(run.out, expected);
}

TEST(a_rider_is_where_its_move_and_the_glide_put_it) {
    peer *onlooker, *rider = open_ferry("glide", &onlooker);
    DO(change_obstacles, .n_set = 1,
       .set = (NavgateObstacle *[]){
           NAVGATE_OBSTACLE(1, .shape = NAVGATE_SHAPE(M(280, 0, 10), .radius = 2000))});
    assert_at(EXPECT(onlooker, OBSTACLES, 0)->obstacles->set[0]->shape->center, M(280, 0, 10));
    DO(place_part, .part = "deck", .position = M(300, 20, 0), .duration = 100000,
       .rotation = NAVGATE_QUATERNION(0, 0.6f, 0, -0.8f));
    const NavgateRoomMap *told = EXPECT(onlooker, ROOM_MAP, 0)->room_map;
    const NavgateObstacle *cargo = EXPECT(onlooker, OBSTACLES, 0)->obstacles->set[0];
    const NavgatePlacement *deck =
        navgate_find_placement(told, EXPECT(onlooker, MOVE, 1)->move->part);
    require(deck && deck->duration == 100000);
    assert_at(deck->from_position, M(200, 0, 0));
    await_metric(server, "navgate_gliding_parts", 1, 1);

    navgated_skip_ms(server, 40000);
    const NavgateMove *walk = MOVED(rider, .agent_id = 1, AS(NAV_MOVE), .part = "deck",
                                    .speed = CRAWL, .source = M(6, 0, 5), .target = M(90, 0, 90));
    assert_true(strcmp(walk->part, "deck") == 0 && walk->corrections == 0 && walk->epoch == 0);
    assert_true(messages_equal(EXPECT(onlooker, MOVE, 1)->move, walk));
    const Navgate__V1__Positions *now = DO(get_positions)->positions;
    NavgateVec3 aboard = navgate_move_position(walk, now->time);
    NavgateVec3 in_world = navgate_part_to_world(deck, aboard, now->time);
    assert_at(now->positions[0], &in_world);
    check_point(navgate_world_to_part(deck, in_world, now->time), &aboard, __FILE__, __LINE__);

    NavgateVec3 carried = navgate_obstacle_center(cargo, told, now->time);
    check_point(navgate_world_to_part(deck, carried, now->time), M(80, 0, 10), __FILE__, __LINE__);

    peer *late = peer_join(server, match.battle, match.room, 3, 0);
    assert_string_equal(EXPECT(late, AGENT, 1)->agent->move->part, "deck");
    assert_int_equal(peer_count(onlooker, NAVGATE_SERVER(MOVE), 1), 0);

    navgated_skip_ms(server, 60000);
    const NavgateMove *docked = EXPECT(onlooker, MOVE, 1)->move;
    assert_true(!*docked->part && docked->epoch == 0);
    const NavgatePlacement *rest = EXPECT(onlooker, ROOM_MAP, 0)->room_map->placements[0];
    assert_true(rest->duration == 0 && !rest->from_position);
    in_world = navgate_part_to_world(rest, *M(90, 0, 90), 0);
    assert_ends_at(docked, &in_world);
    await_metric(server, "navgate_gliding_parts", 0, 0);
    assert_replays("in its part's frame");
}

// The claims lag a placement behind, as at a round trip of 100 ms.
TEST(every_honest_claim_holds_on_a_deck_placed_ten_times_a_second) {
    peer *onlooker, *rider = open_ferry("steps", &onlooker);
    uint32_t epoch = 0;
    navgated_skip_ms(server, 20); // A new agent has no reserve, even for a turned deck's rounding.
    for (int step = 1; step <= DECK_STEPS; step++) {
        DO(place_part, .part = "deck", .position = M(200 + step, 0, 0),
           .rotation =
               NAVGATE_QUATERNION(0, sinf(0.01f * (float)step), 0, cosf(0.01f * (float)step)));
        navgated_skip_ms(server, 100);
        peer_forget(onlooker);
        const NavgateVec3 *claim = M(5 + 0.5 * step, 0, 5);
        const NavgateMove *answer =
            MOVED(rider, .agent_id = 1, AS(NAV_MOVE), .part = "deck", .epoch = epoch,
                  .source = (NavgateVec3 *)claim, .target = M(90, 0, 5));
        assert_true(strcmp(answer->part, "deck") == 0 && answer->corrections == 0 &&
                    answer->epoch > epoch);
        assert_starts_at(answer, claim);
        epoch = answer->epoch;
        const NavgateMove *seen = EXPECT(onlooker, MOVE, 1)->move;
        assert_true(!*seen->part && seen->version == answer->version && seen->corners[0] > 200000);
    }
    assert_int_equal(peer_count(match.battle, NAVGATE_EVENT(VIOLATION), 0), 0);
    assert_replays("request 40 accepted");
}

static int set_up(void **state) {
    (void)state;
    scratch_file("deck.obj", "v 0 0 0\nv 0 0 100\nv 100 0 100\nv 100 0 0\nf 1 2 3 4\n");
    scratch_file(
        "ferry.json",
        "{\"parts\": [{\"name\": \"deck\", \"file\": \"deck.obj\", \"position\": [200, 0, 0]}]}");
    server =
        navgated_start_with_fake_clock("'maps': {'ferry': 'ferry.json'}, 'journal': {'directory': "
                                       "'journals'}, 'limits': {'client_silence_seconds': 3600}");
    match.battle = peer_control(server);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    peer_close(match.battle);
    navgated_stop(server);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_rider_is_where_its_move_and_the_glide_put_it, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(
            every_honest_claim_holds_on_a_deck_placed_ten_times_a_second, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
