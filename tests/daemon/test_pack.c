// Bodies, through the daemon's sockets and into its journal.
#include <math.h>

#include "support/match.h"
#include "support/probes.h"
#include "support/program.h"

#define HERO 1
#define FIRST_WOLF 10
#define WOLF_COUNT 12
#define RADIUS_MM 400

static navgated *server;

static double gap_between(const NavgateVec3 *a, const NavgateVec3 *b) {
    return hypot(a->x - b->x, a->z - b->z);
}

static bool is_surrounded(void) {
    const NavgateVec3 *at[1 + WOLF_COUNT];
    for (uint32_t i = 0; i <= WOLF_COUNT; i++) {
        const Navgate__V1__Agent *each =
            DO(get_agent, .agent_id = i ? FIRST_WOLF + i - 1 : HERO)->agent;
        at[i] = each->position;
        if (gap_between(at[i], at[0]) > 3000)
            return false;
        for (uint32_t k = 0; k < i; k++)
            if (gap_between(at[i], at[k]) < 0.85 * 2 * RADIUS_MM)
                return false;
    }
    return true;
}

TEST(a_pack_from_one_spot_surrounds_a_hero_and_replays) {
    match.room = "pack";
    DO(create_room, .map = "field");
    DO(watch_room);
    SPAWN(HERO, 1, M(20, 0, 20), SPRINT);
    peer *player = peer_join(server, match.battle, match.room, 1, 0);
    peer_forget(player);
    for (uint32_t id = FIRST_WOLF; id < FIRST_WOLF + WOLF_COUNT; id++) {
        SPAWN(id, 0, M(10, 0, 20), 20000);
        ORDER_MOVE(id, AS(NAV_MOVE), .target_agent = HERO);
    }
    assert_int_equal(EXPECT(player, AGENT, FIRST_WOLF)->agent->radius, RADIUS_MM);
    for (uint32_t id = FIRST_WOLF; id < FIRST_WOLF + WOLF_COUNT; id++)
        assert_false(EXPECT_EVENT(match.battle, ARRIVED, id)->arrived->blocked);
    for (uint64_t limit = test_clock_ms() + 20000; !is_surrounded();)
        assert_true(test_clock_ms() < limit);
    assert_at(DO(get_agent, .agent_id = HERO)->agent->position, M(20, 0, 20));
    await_metric(server, "navgate_crowd_passes_total", 0, 0);
    peer_close(player);
    peer_close(match.battle);
    const char *journal = navgated_await_journal(server);
    navgated_stop(server);
    program_run run = NAVGATE("replay", journal);
    assert_status(run, 0);
    assert_contains(run.out, "verdicts are the same");
}

TEST(a_body_that_walks_through_another_as_a_last_resort_is_counted) {
    scratch_file("tunnel.obj", "v 0 0 0\nv 0 0 0.2\nv 40 0 0.2\nv 40 0 0\nf 1 2 3 4\n");
    server = navgated_start_with_fake_clock(
        "'maps': {'tunnel': 'tunnel.obj'}, 'profiles': {'default': {'radius': 0.4}}");
    match.battle = peer_control(server);
    match.room = "tunnel";
    DO(create_room, .map = "tunnel");
    SPAWN(1, 0, M(20, 0, 0.1), 4000, .condition = NAVGATE_CONDITION(ROOTED));
    SPAWN(2, 0, M(10, 0, 0.1), 4000);
    ORDER_MOVE(2, AS(NAV_MOVE), .target = M(30, 0, 0.1));
    for (int second = 0; second < 100 && DO(get_agent, .agent_id = 2)->agent->position->x < 30000;
         second++)
        navgated_skip_ms(server, 1000);
    assert_at(DO(get_agent, .agent_id = 2)->agent->position, M(30, 0, 0.1));
    await_metric(server, "navgate_crowd_passes_total", 1, 1);
    peer_close(match.battle);
    navgated_stop(server);
}

static int set_up(void **state) {
    (void)state;
    scratch_file("field.obj", "v 0 0 0\nv 0 0 40\nv 40 0 40\nv 40 0 0\nf 1 2 3 4\n");
    server = navgated_start("'maps': {'field': 'field.obj'}, 'journal': {'directory': 'journals'}, "
                            "'profiles': {'default': {'radius': 0.4}}");
    match.battle = peer_control(server);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_pack_from_one_spot_surrounds_a_hero_and_replays, set_up),
        cmocka_unit_test(a_body_that_walks_through_another_as_a_last_resort_is_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
