// Zones and searches through the daemon's sockets, and into its journal.
#include <string.h>

#include "support/match.h"
#include "support/probes.h"
#include "support/program.h"

TEST(a_slow_reaches_the_owner_and_its_crossings_the_battle_server) {
    match_open("flat", 0);
    peer *player = match_join(1);
    SPAWN(1, 1, M(10, 0, 10), SPRINT, .hidden_from = 0);
    EXPECT(player, AGENT, 1);
    DO(set_zone, .zone_id = 7, .speed_percent = 50,
       .shape = NAVGATE_SHAPE(M(20, 0, 10), .radius = 2000));
    uint64_t began = MOVED(player, .agent_id = 1, AS(NAV_MOVE), .target = M(30, 0, 10))->start_time;
    const NavgateCrossing *in = EXPECT_EVENT(match.battle, CROSSING, 0)->crossing;
    const NavgateCrossing *out = EXPECT_EVENT(match.battle, CROSSING, 0)->crossing;
    assert_true(in->zone_id == 7 && in->agent_id == 1 && in->entered && !out->entered);
    assert_in_range(in->time - began, 40, 41);
    assert_at(out->position, M(22, 0, 10));
    assert_int_equal(EXPECT(player, AGENT, 1)->agent->speed, SPRINT / 2);
    assert_int_equal(EXPECT(player, AGENT, 1)->agent->speed, SPRINT);
    await_metric(match.daemon, "navgate_crossings_total", 2, 2);
    await_metric(match.daemon, "navgate_zones", 1, 1);
    DO(close_room);
    await_metric(match.daemon, "navgate_zones", 0, 0);

    const char *journal = navgated_await_journal(match.daemon);
    for (uint64_t start = test_clock_ms(); strstr(NAVGATE("replay", journal).out, "Cut short");
         test_sleep_ms(20))
        require(test_clock_ms() - start < PATIENCE_MS);
    program_run replayed = NAVGATE("replay", journal, "--agent", "1");
    assert_status(replayed, 0);
    assert_contains(replayed.out, "entered zone 7 at 18,0,10");
    match.room = NULL;
}

TEST(the_listing_has_every_field_of_every_zone) {
    match_open("flat", 0);
    SPAWN(1, 0, M(10, 0, 10), RUN_SPEED, .hidden_from = 0);
    NavgateRequest *given[] = {
        NAVGATE_REQUEST(match.room, set_zone, .zone_id = 1, .agent_id = 1, .teams = 0x80000001,
                        .speed_percent = 300, .conceals = true,
                        .shape = NAVGATE_SHAPE(M(1, 2, 3), M(-1, 0, 2), 700, .radius = 1000,
                                               .half_angle_degrees = 100)),
        NAVGATE_REQUEST(match.room, set_zone, .zone_id = UINT32_MAX,
                        .shape = NAVGATE_SHAPE(
                            M(9, 0, 9), .n_points = 3,
                            .points = (NavgateVec3 *[]){M(0, 0, 0), M(1, 0, 0), M(0, 0, -1)}))};
    for (size_t i = COUNT_OF(given); i-- > 0;)
        ANSWERED(NONE, peer_post(match.battle, given[i]));
    DO(set_zone, .zone_id = 2, .lifetime = 600000,
       .shape = NAVGATE_SHAPE(M(5, 0, 5), .width = 1, .length = 2));
    const Navgate__V1__Room *listed = DO(get_room)->room;
    assert_int_equal(listed->n_zones, 3);
    assert_true(messages_equal(listed->zones[0], given[0]->set_zone));
    assert_in_range(listed->zones[1]->lifetime, 500000, 600000);
    assert_true(messages_equal(listed->zones[2], given[1]->set_zone));
    assert_contains(DONT(MALFORMED, set_zone, .zone_id = 3)->detail, "shape.center");
}

TEST(a_search_can_ask_for_those_in_sight) {
    match_open("arena", 0);
    SPAWN(1, 0, M(12, 0, 10), RUN_SPEED, .hidden_from = 0);
    SPAWN(2, 0, M(7, 0, 16), RUN_SPEED, .hidden_from = 0);
    NavgateShape *blast = NAVGATE_SHAPE(M(7, 0, 10), .radius = 7000);
    assert_int_equal(DO(find_agents, .shape = blast, .limit = 1)->positions->agent_ids[0], 1);
    const Navgate__V1__Positions *seen =
        DO(find_agents, .shape = blast, .in_sight = true, .limit = 1)->positions;
    assert_int_equal(seen->n_agent_ids, 1);
    assert_int_equal(seen->agent_ids[0], 2);
    assert_at(seen->positions[0], M(7, 0, 16));
}

static int set_up(void **state) {
    (void)state;
    match_start(keep_until_exit(
        memory_format(", 'journal': {'directory': '%s'}", scratch_path("journals"))));
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_reaches_the_owner_and_its_crossings_the_battle_server),
        cmocka_unit_test(the_listing_has_every_field_of_every_zone),
        cmocka_unit_test(a_search_can_ask_for_those_in_sight),
    };
    return cmocka_run_group_tests(tests, set_up, match_tear_down);
}
