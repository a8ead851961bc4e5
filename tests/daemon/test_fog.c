// Fog of war, through the daemon's sockets and into its journal.
#include "support/map_files.h"
#include "support/match.h"
#include "support/probes.h"
#include "support/program.h"

#define TRAITS(...)                                                                                \
    &(Navgate__V1__Traits) {                                                                       \
        PROTOBUF_C_MESSAGE_INIT(&navgate__v1__traits__descriptor), __VA_ARGS__                     \
    }

static navgated *server;

static uint32_t next_sighting_of(uint32_t agent_id) {
    return EXPECT_EVENT(match.battle, SIGHTING, agent_id)->sighting->seen_by;
}

TEST(a_ward_sees_for_its_team_until_a_wall_is_raised_and_the_match_replays) {
    match.room = "fog";
    DO(create_room, .map = "field", .view_radius = 2000, .team_vision = true,
       .walls_block_sight = true);
    DO(watch_room);
    peer *player = peer_join(server, match.battle, match.room, 1, 0);
    SPAWN(1, 0, M(5, 0, 10), CRAWL, .traits = TRAITS(.teams = 1u << 31));
    assert_int_equal(next_sighting_of(1), 1u << 31);
    SPAWN(2, 0, M(15, 0, 10), CRAWL, .traits = TRAITS(.teams = 1, .sight_radius = 12000));
    assert_int_equal(next_sighting_of(1), 1u << 31 | 1);
    (void)EXPECT(player, AGENT, 1);
    const Navgate__V1__Room *listed = DO(get_room)->room;
    assert_int_equal(listed->n_sightings, 2);
    assert_true(listed->sightings[0]->agent_id == 1 &&
                listed->sightings[0]->seen_by == (1u << 31 | 1));

    Navgate__V1__Obstacle *wall = NAVGATE_OBSTACLE(
        1, .blocks_sight = true, .shape = NAVGATE_SHAPE(.center = M(10, 0, 10), .radius = 1000));
    DO(change_obstacles, .n_set = 1, .set = &wall);
    assert_true(DO(get_room)->room->obstacles[0]->blocks_sight);
    assert_int_equal(next_sighting_of(1), 1u << 31);
    (void)EXPECT(player, AGENT_GONE, 1);
    DO(admit_player, .player_id = 1, .spectator = true);
    (void)EXPECT(player, AGENT, 1);
    await_metric(server, "navgate_sight_lines_total", 2, 1000);

    peer_close(player);
    peer_close(match.battle);
    const char *journal = navgated_await_journal(server);
    navgated_stop(server);
    assert_status(NAVGATE("replay", journal), 0);
}

static int set_up(void **state) {
    (void)state;
    server = navgated_start("'maps': {'field': '%s'}, 'journal': {'directory': 'journals'}",
                            floor_file("field.obj", 20, 20));
    match.battle = peer_control(server);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(
            a_ward_sees_for_its_team_until_a_wall_is_raised_and_the_match_replays, set_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
