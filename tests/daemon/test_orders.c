// Orders, through the daemon's sockets and into its journal.
#include <math.h>
#include <string.h>

#include "support/match.h"
#include "support/program.h"

static navgated *server;

static const Navgate__V1__Arrived *arrival_of(uint32_t agent_id) {
    return EXPECT_EVENT(match.battle, ARRIVED, agent_id)->arrived;
}

static void a_wolf_comes_to_the_shore_and_a_swimmer_comes_out(void) {
    SPAWN(2, 0, M(30, 0, 10), SPRINT);
    SPAWN(3, 0, M(5, 0, 10), SPRINT, .profile = "wolf");
    ORDER_MOVE(3, AS(NAV_MOVE), .target_agent = 2, .stopping_distance = 1000);
    const Navgate__V1__Arrived *arrived = arrival_of(3);
    assert_true(arrived->blocked);
    assert_at(arrived->position, M(20, 0, 10));
    ORDER_MOVE(2, AS(TELEPORT), .target = M(10, 0, 10));
    arrived = arrival_of(3);
    assert_false(arrived->blocked);
    assert_at(arrived->position, M(11, 0, 10));
}

static void a_wolf_walks_by_waypoints_into_range_of_the_water(void) {
    NavgateVec3 *waypoints[] = {M(5, 0, 2), M(15, 0, 2)};
    assert_ends_at(ORDER_MOVE(3, AS(NAV_MOVE), .n_waypoints = 2, .waypoints = waypoints,
                              .target = M(23, 0, 2), .range = 5000),
                   M(5, 0, 2));
    assert_at(arrival_of(3)->position, M(18, 0, 2));
    DONT(MALFORMED, move_agent, .agent_id = 3, AS(NAV_MOVE), .target = M(5, 0, 5), .loop = true);
}

static void a_feared_player_flees_and_later_charges(peer *player) {
    DO(set_condition, .agent_id = 1, .condition = NAVGATE_CONDITION(COMMANDED));
    assert_int_equal(EXPECT(player, AGENT, 1)->agent->condition, NAVGATE_CONDITION(COMMANDED));
    REJECTED(IMMOBILE, player, .agent_id = 1, AS(STOP));
    assert_ends_at(ORDER_MOVE(1, AS(NAV_MOVE), .target_agent = 2, .flee = 3000), M(3, 0, 10));
    (void)arrival_of(1);
    DO(set_condition, .agent_id = 1, .condition = NAVGATE_CONDITION(FREE));
    DO(set_traits, .agent_id = 2,
       .traits = &(Navgate__V1__Traits){PROTOBUF_C_MESSAGE_INIT(&navgate__v1__traits__descriptor),
                                        .radius = 500});
    DO(grant, .agent_id = 1, .grant_id = 1, AS(DASH), .range = 15000, .stop_on_contact = true);
    MOVED(player, .agent_id = 1, AS(DASH), .grant_id = 1, .target = M(18, 0, 10));
    const Navgate__V1__Arrived *arrived = arrival_of(1);
    assert_int_equal(arrived->touched_agent, 2);
    assert_at(arrived->position, M(9.5, 0, 10));
}

static void a_random_point_is_a_short_walk_away(void) {
    const NavgateVec3 *point = DO(random_point, .center = M(10, 0, 10), .max_distance = 50000,
                                  .reachable_from = M(2, 0, 2), .max_walk = 1000)
                                   ->point;
    assert_true(hypot(point->x - 2000, point->z - 2000) <= 1000);
}

TEST(a_match_of_orders_plays_and_replays) {
    match.room = "orders";
    DO(create_room, .map = "shore");
    DO(watch_room);
    a_wolf_comes_to_the_shore_and_a_swimmer_comes_out();
    a_wolf_walks_by_waypoints_into_range_of_the_water();
    SPAWN(1, 1, M(6, 0, 10), SPRINT);
    peer *player = peer_join(server, match.battle, match.room, 1, 0);
    peer_forget(player);
    a_feared_player_flees_and_later_charges(player);
    a_random_point_is_a_short_walk_away();
    peer_close(player);
    peer_close(match.battle);
    const char *journal = navgated_await_journal(server);
    navgated_stop(server);
    program_run run = NAVGATE("replay", journal, "--agent", "1");
    assert_status(run, 0);
    assert_contains(run.out, "touched agent 2 at");
}

static int set_up(void **state) {
    (void)state;
    scratch_file("square.obj", "v 0 0 0\nv 0 0 20\nv 20 0 20\nv 20 0 0\nf 1 2 3 4\n");
    scratch_file(
        "shore.json",
        "{\"parts\": [{\"name\": \"land\", \"file\": \"square.obj\"}, "
        "{\"name\": \"water\", \"file\": \"square.obj\", \"position\": [20, 0, 0], \"area\": 1}]}");
    server =
        navgated_start("'maps': {'shore': 'shore.json'}, 'journal': {'directory': 'journals'}, "
                       "'profiles': {'default': {}, 'wolf': {'areas': [0]}}");
    match.battle = peer_control(server);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_match_of_orders_plays_and_replays, set_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
