// Doors, parts, map changes and who sees what, through the daemon's sockets.
#include <math.h>

#include "support/match.h"

static uint32_t violations(void) {
    return peer_count(match.battle, NAVGATE_EVENT(VIOLATION), 0);
}

TEST(a_door_reroutes_those_who_cross_it_in_its_own_room) {
    uint32_t generation = match_open("arena", 0)->generation;
    MUST(match.battle, "next door", create_room, .map = "arena");
    peer *player = match_join(1);
    SPAWN(1, 1, M(21, 0, 10), CRAWL);
    SPAWN(2, 1, M(5, 0, 5), CRAWL);
    const NavgateMove *through = MOVED(player, .agent_id = 1, AS(NAV_MOVE), .target = M(29, 0, 10));
    MOVED(player, .agent_id = 2, AS(NAV_MOVE), .target = M(21, 0, 20));
    peer_forget(player);

    assert_contains(DONT(NOT_FOUND, set_door, .door = "hatch", .closed = true)->detail, "hatch");
    const Navgate__V1__RoomMap *shut = DO(set_door, .door = "gate", .closed = true)->room_map;
    require(shut->generation == generation + 1 && shut->n_closed_doors == 1);
    assert_string_equal(shut->closed_doors[0], "gate");
    assert_true(messages_equal(EXPECT(player, ROOM_MAP, 0)->room_map, shut));
    const NavgateMove *round = EXPECT(player, MOVE, 1)->move;
    assert_true(round->distance > 30000 && round->generation == shut->generation);
    assert_true(round->epoch > through->epoch && round->sequence == 0);
    assert_ends_at(round, M(29, 0, 10));
    assert_int_equal(peer_count(player, NAVGATE_SERVER(MOVE), 2), 0);
    assert_int_equal(DO(set_door, .door = "gate", .closed = true)->room_map->generation,
                     shut->generation);
    assert_int_equal(
        MUST(match.battle, "next door", find_path, .source = M(21, 0, 10), .target = M(29, 0, 10))
            ->path->distance,
        8000);
}

TEST(a_listing_has_what_only_the_battle_server_may_know) {
    match_open("arena", 30000);
    match_join(3);
    NavgateVec3 *waypoints[] = {M(5, 0, 8), M(8, 0, 8)};
    SPAWN(1, 3, M(21, 0, 10), CRAWL, .hidden_from = 6);
    SPAWN(2, 0, M(5, 0, 5), CRAWL);
    SPAWN(3, 0, M(7, 0, 5), CRAWL);
    DO(grant, .agent_id = 1, .grant_id = 8, AS(DASH), .range = 4000, .lifetime = 600000);
    DO(grant, .agent_id = 1, .grant_id = 9, AS(JUMP), .range = 4000);
    DO(revoke_grant, .agent_id = 1, .grant_id = 9);
    ORDER_MOVE(2, AS(NAV_MOVE), .target = M(8, 0, 5), .n_waypoints = 2, .waypoints = waypoints,
               .loop = true);
    ORDER_MOVE(3, AS(NAV_MOVE), .target_agent = 1, .range = 1500);
    const Navgate__V1__Room *listed = DO(get_room)->room;
    require(listed->n_admissions == 1 && listed->n_details == 3);
    assert_int_equal(listed->settings->view_radius, 30000);
    assert_int_equal(listed->admissions[0]->team, 3);
    const Navgate__V1__AgentDetails *hero = listed->details[0];
    require(hero->n_grants == 1 && !hero->order);
    assert_true(hero->hidden_from == 6 && hero->speed == CRAWL && hero->grants[0]->grant_id == 8);
    assert_in_range(hero->grants[0]->lifetime, 1, 600000);
    const Navgate__V1__MoveBegin *patrol = listed->details[1]->order,
                                 *chase = listed->details[2]->order;
    require(patrol && patrol->loop && patrol->n_waypoints == 2);
    assert_at(patrol->waypoints[1], M(8, 0, 8));
    assert_at(patrol->target, M(8, 0, 5));
    require(chase && chase->target_agent == 1 && chase->range == 1500);
}

TEST(nobody_passes_a_shut_door) {
    match_open("rooms", 0);
    peer *player = match_join(1);
    SPAWN(1, 1, M(8, 0, 5), CRAWL);
    const NavgateMove *through = MOVED(player, .agent_id = 1, AS(NAV_MOVE), .target = M(15, 0, 5));
    DO(set_door, .door = "door", .closed = true);
    const NavgateMove *halted = move_after(player, 1, through->version);
    assert_true(navgate_move_end(halted).x <= 10000);
    REJECTED(STALE_EPOCH, player, .agent_id = 1, AS(STOP), .source = M(11.1, 0, 5),
             .epoch = through->epoch);
    assert_int_equal(violations(), 0);

    DO(set_speed, .agent_id = 1, .speed = SPRINT);
    navgated_skip_ms(match.daemon, 100);
    const NavgateMove *claim =
        MOVED(player, .agent_id = 1, AS(STOP), .source = M(11.1, 0, 5), .epoch = halted->epoch);
    assert_corrections(claim, NAVGATE_CORRECTION(SOURCE_REPLACED));
    assert_true(navgate_move_end(claim).x <= 10000);
    REJECTED(INCOMPLETE_PATH, player, .agent_id = 1, AS(NAV_MOVE), .target = M(15, 0, 5));
    assert_int_equal(DO(set_door, .door = "door")->room_map->n_closed_doors, 0);
    assert_ends_at(MOVED(player, .agent_id = 1, AS(NAV_MOVE), .target = M(15, 0, 5)), M(15, 0, 5));
}

TEST(an_agent_in_a_closing_doorway_is_put_beside_it) {
    match_open("rooms", 0);
    const NavgateMove *before = SPAWN(1, 0, M(10.25, 0, 5), CRAWL)->move;
    DO(set_door, .door = "door", .closed = true);
    assert_at(AGENT(1)->position, M(10, 0, 5));
    assert_true(AGENT(1)->move->epoch > before->epoch);
}

TEST(a_moved_part_carries_its_agents_and_its_links) {
    const Navgate__V1__RoomMap *made = match_open("parts", 0);
    peer *player = match_join(1);
    SPAWN(1, 1, M(2, 0, 22), CRAWL);
    SPAWN(2, 1, M(3, 0, 23), 1);
    ORDER_MOVE(2, AS(NAV_MOVE), .target = M(8, 0, 28));
    // A quarter turn takes the raft's (x, z) to (z, -x).
    const peer_answer *placed =
        POST(place_part, .part = "raft", .position = M(40, 2, 40),
             .rotation = NAVGATE_QUATERNION(0, 0.70710678f, 0, 0.70710678f));
    const peer_answer *next = POST(find_path, .source = M(5, 0, 5), .target = M(45, 2, 35));
    const Navgate__V1__Path *path = ANSWERED(NONE, next)->reply->path;
    assert_true(path->status == NAVGATE_PATH(COMPLETE) && path->n_link_segments == 1);

    const Navgate__V1__RoomMap *now = ANSWERED(NONE, placed)->reply->room_map;
    require(now->generation == made->generation + 1 && now->n_placements == 1);
    assert_string_equal(now->map_version, made->map_version);
    assert_string_equal(now->placements[0]->part, "raft");
    assert_at(now->placements[0]->position, M(40, 2, 40));
    assert_true(messages_equal(EXPECT(player, ROOM_MAP, 0)->room_map, now));
    assert_at(AGENT(1)->position, M(42, 2, 38));
    assert_ends_at(AGENT(2)->move, M(48, 2, 32));
    MOVED(player, .agent_id = 1, AS(NAV_MOVE), .target = M(5, 0, 5));

    assert_int_equal(DO(place_part, .part = "raft", .position = M(0, 0, 20),
                        .rotation = NAVGATE_QUATERNION(0, 0, 0, 1))
                         ->room_map->n_placements,
                     0);
}

TEST(a_removed_part_sets_its_agents_down_and_can_come_back) {
    match_open("parts", 0);
    const NavgateMove *before = SPAWN(1, 0, M(5, 0, 22), CRAWL)->move;
    assert_true(DO(place_part, .part = "raft", .removed = true)->room_map->placements[0]->removed);
    const NavgateAgent *agent = AGENT(1);
    assert_true(agent->position->z <= 10000 && agent->position->x <= 10000);
    assert_true(agent->move->epoch > before->epoch);
    DONT(OFF_MESH, sample_position, .position = M(5, 0, 25));
    DO(place_part, .part = "raft");
    assert_int_equal(ORDER_MOVE(1, AS(NAV_MOVE), .target = M(5, 0, 25))->n_link_segments, 1);
}

TEST(a_bad_placement_changes_nothing) {
    const Navgate__V1__RoomMap *made = match_open("parts", 0);
    assert_contains(DONT(NOT_FOUND, place_part, .part = "barge")->detail, "barge");
    const float bad[] = {0, 2, NAN, INFINITY};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_contains(DONT(MALFORMED, place_part, .part = "raft",
                             .rotation = NAVGATE_QUATERNION(0, 0, 0, bad[i]))
                            ->detail,
                        "rotation");
    assert_true(messages_equal(DO(get_room)->room->room_map, made));
}

static void confirm_map(peer *game, char *version) {
    require(navgate_send(peer_connection(game), NAVGATE_MESSAGE(map_loaded, .map_version = version),
                         NULL));
}

TEST(after_a_map_change_each_client_waits_for_its_own_confirmation) {
    const Navgate__V1__RoomMap *old = match_open("flat", 0);
    peer *quick = match_join(1), *slow = match_join(2);
    SPAWN(1, 1, M(5, 0, 5), CRAWL);
    const NavgateMove *stranded = SPAWN(2, 2, M(50, 0, 5), CRAWL)->move;
    assert_contains(DONT(NOT_FOUND, change_map, .map = "moon")->detail, "moon");
    const Navgate__V1__RoomMap *now = DO(change_map, .map = "square")->room_map;
    assert_string_equal(now->map, "square");
    assert_true(now->generation > old->generation);
    assert_true(messages_equal(EXPECT(slow, ROOM_MAP, 0)->room_map, now));
    assert_at(AGENT(1)->position, M(5, 0, 5));
    assert_at(AGENT(2)->position, M(10, 0, 5));
    assert_true(AGENT(2)->move->epoch > stranded->epoch);

    confirm_map(quick, now->map_version);
    confirm_map(slow, old->map_version);
    assert_int_equal(MOVED(quick, .agent_id = 1, AS(STOP))->generation, now->generation);
    REJECTED(MAP_MISMATCH, slow, .agent_id = 2, AS(STOP));
    confirm_map(slow, now->map_version);
    MOVED(slow, .agent_id = 2, AS(STOP));
}

TEST(a_route_found_on_the_old_map_never_commits) {
    match_open("maze", 0);
    SPAWN(1, 0, M(0.5, 0, 1), CRAWL);
    const peer_answer *far = POST(move_agent, .agent_id = 1, AS(NAV_MOVE), .target = MAZE_END);
    DO(change_map, .map = "square");
    assert_int_not_equal(peer_await(far)->reason, NAVGATE_REASON(NONE));
    assert_ends_at(AGENT(1)->move, M(0.5, 0, 1));
}

TEST(a_reloaded_map_reaches_a_running_room_only_by_change_map) {
    const Navgate__V1__RoomMap *old = match_open("hill", 0);
    scratch_file("hill.obj", "v 0 0 0\nv 0 0 50\nv 50 0 50\nv 50 0 0\nf 1 2 3 4\n");
    DO(reload);
    DONT(OFF_MESH, sample_position, .position = M(40, 0, 40));
    const char *fresh =
        MUST(match.battle, "fresh", create_room, .map = "hill")->room_map->map_version;
    assert_string_not_equal(fresh, old->map_version);
    assert_string_equal(DO(change_map, .map = "hill")->room_map->map_version, fresh);
    DO(sample_position, .position = M(40, 0, 40));
}

TEST(an_agent_enters_and_leaves_view_as_it_walks_by) {
    match_open("flat", 10000);
    SPAWN(1, 1, M(50, 0, 50), CRAWL);
    peer *player = match_join(1);
    SPAWN(2, 0, M(1, 0, 52), 100000);
    SPAWN(3, 0, M(1, 0, 1), 100000);
    ORDER_MOVE(3, AS(NAV_MOVE), .target = M(99, 0, 1));
    assert_int_equal(peer_count(player, 0, 0), 0);
    const NavgateMove *passing = ORDER_MOVE(2, AS(NAV_MOVE), .target = M(99, 0, 52));
    const NavgateAgent *seen = EXPECT(player, AGENT, 2)->agent;
    assert_true(seen->move->version > passing->version);
    assert_starts_at(seen->move, seen->position);
    assert_in_range(seen->position->x, 38000, 62000);
    (void)EXPECT(player, AGENT_GONE, 2);
    (void)EXPECT_EVENT(match.battle, ARRIVED, 2);
    DO(despawn_agent, .agent_id = 3);
    assert_int_equal(peer_count(player, 0, 0), 0);

    ORDER_MOVE(1, AS(TELEPORT), .target = M(95, 0, 52));
    assert_at(EXPECT(player, AGENT, 2)->agent->position, M(99, 0, 52));
}

TEST(the_edge_of_view_does_not_flicker) {
    match_open("flat", 10000);
    SPAWN(1, 1, M(50, 0, 50), CRAWL);
    SPAWN(2, 0, M(59.9, 0, 50), CRAWL);
    peer *player = match_join(1);
    for (int i = 0; i < 10; i++)
        ORDER_MOVE(2, AS(TELEPORT), .target = M(i % 2 ? 59.9 : 60.1, 0, 50));
    assert_int_equal(peer_count(player, NAVGATE_SERVER(MOVE), 2), 10);
    assert_int_equal(peer_count(player, 0, 0), 10);
}

TEST(a_hidden_agent_gives_nothing_away) {
    match_open("flat", 0);
    SPAWN(1, 1, M(5, 0, 5), CRAWL);
    peer *owner = match_join(1), *enemy = match_join(2),
         *friend = peer_join(match.daemon, match.battle, match.room, 3, 1);
    DO(set_visibility, .agent_id = 1, .hidden_from = 1u << 2);
    (void)EXPECT(enemy, AGENT_GONE, 1);
    const NavgateMove *move = MOVED(owner, .agent_id = 1, AS(NAV_MOVE), .target = M(90, 0, 90));
    assert_true(messages_equal(EXPECT(friend, MOVE, 1)->move, move));
    DO(set_speed, .agent_id = 1, .speed = 2 * CRAWL);
    SPAWN(2, 0, M(6, 0, 6), CRAWL, .hidden_from = 1u << 2);
    DO(despawn_agent, .agent_id = 2);
    assert_int_equal(peer_count(enemy, 0, 0), 0);
    peer *late = peer_join(match.daemon, match.battle, match.room, 4, 2);
    assert_int_equal(peer_count(late, NAVGATE_SERVER(AGENT), 0), 0);

    // Probing for it is answered as for an agent that does not exist.
    assert_null(REJECTED(NOT_FOUND, enemy, .agent_id = 99, AS(STOP)));
    assert_null(REJECTED(NOT_FOUND, enemy, .agent_id = 1, AS(STOP)));
    DO(set_visibility, .agent_id = 1);
    const NavgateMove *seen = EXPECT(enemy, AGENT, 1)->agent->move;
    assert_true(seen->continues);
    assert_in_range(seen->duration, 1400, 1600);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_door_reroutes_those_who_cross_it_in_its_own_room),
        cmocka_unit_test(nobody_passes_a_shut_door),
        cmocka_unit_test(a_listing_has_what_only_the_battle_server_may_know),
        cmocka_unit_test(an_agent_in_a_closing_doorway_is_put_beside_it),
        cmocka_unit_test(a_moved_part_carries_its_agents_and_its_links),
        cmocka_unit_test(a_removed_part_sets_its_agents_down_and_can_come_back),
        cmocka_unit_test(a_bad_placement_changes_nothing),
        cmocka_unit_test(after_a_map_change_each_client_waits_for_its_own_confirmation),
        cmocka_unit_test(a_route_found_on_the_old_map_never_commits),
        cmocka_unit_test(a_reloaded_map_reaches_a_running_room_only_by_change_map),
        cmocka_unit_test(an_agent_enters_and_leaves_view_as_it_walks_by),
        cmocka_unit_test(the_edge_of_view_does_not_flicker),
        cmocka_unit_test(a_hidden_agent_gives_nothing_away),
    };
    return cmocka_run_group_tests(tests, match_set_up, match_tear_down);
}
