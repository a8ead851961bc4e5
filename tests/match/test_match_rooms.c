// Rooms, players and agents, through the daemon's sockets.
#include <string.h>

#include "support/match.h"
#include "support/program.h"

TEST(a_room_is_made_once_on_a_known_map) {
    const Navgate__V1__RoomMap *made = match_open("arena", 0);
    assert_string_equal(made->map, "arena");
    assert_contains(NAVGATE("inspect", "navdata/arena.json").out, made->map_version);
    assert_int_equal(strlen(made->map_version), 64);
    assert_int_equal(made->n_closed_doors + made->n_placements, 0);
    DONT(ALREADY_EXISTS, create_room, .map = "flat");
    assert_true(messages_equal(DO(get_room)->room->room_map, made));
    assert_contains(REFUSED(NOT_FOUND, match.battle, "other", create_room, .map = "moon")->detail,
                    "moon");
    REFUSED(NOT_FOUND, match.battle, "other", get_room);
}

TEST(a_room_name_is_text_of_at_most_64_bytes) {
    char name[66] = {0};
    memset(name, 'n', 65);
    REFUSED(MALFORMED, match.battle, name, create_room, .map = "flat");
    name[64] = '\0';
    MUST(match.battle, name, create_room, .map = "flat");
    MUST(match.battle, "zaal \xc3\xa9\xc3\xa9n", create_room, .map = "flat");
    REFUSED(MALFORMED, match.battle, "bad \xff", create_room, .map = "flat");
    REFUSED(MALFORMED, match.battle, "", create_room, .map = "flat");
}

TEST(requests_take_effect_in_the_order_sent) {
    match_open("flat", 0);
    const peer_answer *answers[] = {
        POST(spawn_agent, .agent_id = 1, .position = M(1, 0, 1), .speed = CRAWL),
        POST(move_agent, .agent_id = 1, AS(TELEPORT), .target = M(7, 0, 7)),
        POST(get_agent, .agent_id = 1),
        POST(despawn_agent, .agent_id = 1),
        POST(get_agent, .agent_id = 1),
    };
    assert_at(ANSWERED(NONE, answers[2])->reply->agent->position, M(7, 0, 7));
    ANSWERED(NOT_FOUND, answers[4]);
}

TEST(a_spawned_agent_stands_on_the_ground_as_described) {
    match_open("square", 0);
    peer *player = match_join(1);
    const NavgateAgent *agent = SPAWN(7, 1, M(5, 0.5, 5), RUN_SPEED, .face = M(0, 0, 1),
                                      .condition = NAVGATE_CONDITION(ROOTED));
    assert_at(agent->position, M(5, 0, 5));
    assert_string_equal(agent->profile, "default");
    assert_true(agent->agent_id == 7 && agent->owner == 1 && agent->speed == RUN_SPEED);
    assert_int_equal(agent->condition, NAVGATE_CONDITION(ROOTED));
    assert_true(agent->move->n_corners == 3 && agent->move->duration == 0);
    assert_at(agent->move->face, M(0, 0, 1));
    assert_true(messages_equal(EXPECT(player, AGENT, 7)->agent, agent));

    DONT(ALREADY_EXISTS, spawn_agent, .agent_id = 7, .position = M(1, 0, 1), .speed = 1);
    DONT(MALFORMED, spawn_agent, .position = M(1, 0, 1), .speed = 1);
    DONT(MALFORMED, spawn_agent, .agent_id = 8, .speed = 1);
    DONT(OFF_MESH, spawn_agent, .agent_id = 8, .position = M(11, 0, 1), .speed = 1);
    assert_contains(DONT(NOT_FOUND, spawn_agent, .agent_id = 8, .position = M(1, 0, 1), .speed = 1,
                         .profile = "dragon")
                        ->detail,
                    "dragon");
    assert_int_equal(peer_count(player, 0, 0), 0);

    DO(despawn_agent, .agent_id = 7);
    (void)EXPECT(player, AGENT_GONE, 7);
    DONT(NOT_FOUND, despawn_agent, .agent_id = 7);
    REJECTED(NOT_FOUND, player, .agent_id = 7, AS(STOP));
}

TEST(a_late_joiner_gets_the_room_and_the_moves_under_way) {
    const Navgate__V1__RoomMap *made = match_open("flat", 0);
    SPAWN(1, 0, M(1, 0, 1), CRAWL);
    SPAWN(2, 5, M(2, 0, 2), CRAWL);
    const NavgateMove *move = ORDER_MOVE(1, AS(NAV_MOVE), .target = M(90, 0, 1));
    peer *late = peer_join(match.daemon, match.battle, match.room, 5, 0);
    const Navgate__V1__Welcome *welcome = EXPECT(late, WELCOME, 0)->welcome;
    // However young the machine, the past of an imported room fits on the clock.
    assert_true(welcome->server_time >= 86400000);
    assert_true(welcome->player_id == 5 && welcome->server_time >= move->start_time);
    assert_true(messages_equal(welcome->room_map, made));
    assert_true(messages_equal(EXPECT(late, AGENT, 1)->agent->move, move));
    assert_int_equal(EXPECT(late, AGENT, 2)->agent->owner, 5);
    assert_int_equal(peer_count(late, 0, 0), 0);

    require(navgate_send(peer_connection(late), NAVGATE_MESSAGE(ping, .client_time = 42), NULL));
    assert_true(EXPECT(late, PONG, 42)->pong->server_time >= welcome->server_time);
}

TEST(presence_follows_connections_and_removal) {
    match_open("flat", 0);
    DONT(MALFORMED, admit_player, .player_id = 0);
    DONT(MALFORMED, admit_player, .player_id = 1, .team = 32);
    peer *first = match_join(1), *second = match_join(2);
    DO(admit_player, .player_id = 3, .team = 31);
    SPAWN(1, 2, M(1, 0, 1), CRAWL);
    assert_true(EXPECT_EVENT(match.battle, PRESENCE, 1)->presence->connected);
    assert_true(EXPECT_EVENT(match.battle, PRESENCE, 2)->presence->connected);
    peer_close(first);
    const NavgateEvent *left = EXPECT_EVENT(match.battle, PRESENCE, 1);
    assert_false(left->presence->connected);
    assert_string_equal(left->room, match.room);

    const Navgate__V1__Room *listed = DO(get_room)->room;
    require(listed->n_players == 3 && listed->n_agents == 1);
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(listed->players[i]->connected, listed->players[i]->player_id == 2);

    DO(remove_player, .player_id = 2);
    assert_int_equal(peer_await_end(second)->reason, NAVGATE_REASON(REMOVED));
    assert_false(EXPECT_EVENT(match.battle, PRESENCE, 2)->presence->connected);
    DONT(NOT_FOUND, remove_player, .player_id = 2);
    assert_int_equal(DO(get_room)->room->n_players, 2);
}

TEST(every_watcher_gets_each_event_once_and_others_none) {
    match_open("flat", 0);
    peer *watcher = peer_control(match.daemon), *stranger = peer_control(match.daemon);
    MUST(watcher, match.room, watch_room);
    MUST(watcher, match.room, watch_room);
    SPAWN(1, 0, M(1, 0, 1), SPRINT);
    peer_forget(watcher);
    peer_forget(match.battle);
    const NavgateMove *move =
        MUST(stranger, match.room, move_agent, .agent_id = 1, AS(NAV_MOVE), .target = M(5, 0, 1))
            ->move;
    for (peer **each = (peer *[]){watcher, match.battle, NULL}; *each; each++) {
        assert_true(messages_equal(EXPECT_EVENT(*each, MOVE, 1)->move, move));
        const Navgate__V1__Arrived *arrived = EXPECT_EVENT(*each, ARRIVED, 1)->arrived;
        assert_int_equal(arrived->version, move->version);
        assert_at(arrived->position, M(5, 0, 1));
        assert_int_equal(peer_count(*each, 0, 0), 0);
    }
    assert_int_equal(peer_count(stranger, 0, 0), 0);
    DO(close_room);
    (void)EXPECT_EVENT(watcher, CLOSED, 0);
    peer_close(watcher);
    peer_close(stranger);
}

TEST(a_closed_room_sends_its_players_away_and_its_name_starts_afresh) {
    match_open("maze", 0);
    peer *player = match_join(1);
    SPAWN(1, 0, M(0.5, 0, 1), SPRINT);
    const peer_answer *pending = POST(move_agent, .agent_id = 1, AS(NAV_MOVE), .target = MAZE_END);
    POST(close_room);
    POST(create_room, .map = "maze");
    POST(spawn_agent, .agent_id = 1, .position = M(0.5, 0, 2), .speed = SPRINT);
    ANSWERED(REMOVED, pending);
    assert_int_equal(peer_await_end(player)->reason, NAVGATE_REASON(REMOVED));
    DO(find_path, .source = M(0.5, 0, 1), .target = MAZE_END);
    assert_int_equal(DO(get_room)->room->n_players, 0);
    assert_ends_at(AGENT(1)->move, M(0.5, 0, 2));
}

TEST(only_the_owner_moves_an_agent_and_ownership_can_pass) {
    match_open("flat", 0);
    peer *first = match_join(1), *second = match_join(2);
    SPAWN(1, 1, M(1, 0, 1), CRAWL);
    peer_forget(first);
    peer_forget(second);
    assert_null(REJECTED(UNAUTHORIZED, second, .agent_id = 1, AS(STOP)));
    assert_int_equal(peer_count(first, 0, 0), 0);
    DO(set_owner, .agent_id = 1, .owner = 2);
    assert_int_equal(EXPECT(first, AGENT, 1)->agent->owner, 2);
    assert_int_equal(EXPECT(second, AGENT, 1)->agent->owner, 2);
    REJECTED(UNAUTHORIZED, first, .agent_id = 1, AS(STOP));
    MOVED(second, .agent_id = 1, AS(STOP));
    DO(set_owner, .agent_id = 1, .owner = 0);
    REJECTED(UNAUTHORIZED, second, .agent_id = 1, AS(STOP));
}

TEST(the_owners_move_is_no_answer_to_another_players_request_of_the_same_sequence) {
    match_open("flat", 0);
    peer *first = match_join(1), *second = match_join(2);
    SPAWN(1, 1, M(1, 0, 1), CRAWL);
    // Both number their requests from 1. The second reads nothing until it has asked.
    navgate_free(
        navgate_call_move(peer_connection(first), NAVGATE_MOVE(.agent_id = 1, AS(STOP)), NULL));
    REJECTED(UNAUTHORIZED, second, .agent_id = 1, AS(STOP));
    assert_int_equal(EXPECT(second, MOVE, 1)->move->sequence, 1);
}

TEST(a_new_speed_retimes_the_running_move) {
    match_open("flat", 0);
    peer *player = match_join(1);
    SPAWN(1, 1, M(1, 0, 1), CRAWL);
    const NavgateMove *slow = MOVED(player, .agent_id = 1, AS(NAV_MOVE), .target = M(11, 0, 1));
    peer_forget(player);
    DO(set_speed, .agent_id = 1, .speed = SPRINT);
    assert_int_equal(EXPECT(player, AGENT, 1)->agent->speed, SPRINT);
    const NavgateMove *fast = move_after(player, 1, slow->version);
    assert_true(fast->speed == SPRINT && fast->epoch == slow->epoch && fast->sequence == 0);
    assert_ends_at(fast, M(11, 0, 1));
    assert_int_equal(EXPECT_EVENT(match.battle, ARRIVED, 1)->arrived->version, fast->version);
}

TEST(a_root_or_death_stops_an_agent_until_it_is_free) {
    const Navgate__V1__Condition conditions[] = {NAVGATE_CONDITION(ROOTED),
                                                 NAVGATE_CONDITION(DEAD)};
    for (size_t i = 0; i < COUNT_OF(conditions); i++) {
        match_open("flat", 0);
        peer *player = match_join(1);
        SPAWN(1, 1, M(1, 0, 1), CRAWL);
        const NavgateMove *walk = MOVED(player, .agent_id = 1, AS(NAV_MOVE), .target = M(90, 0, 1));
        peer_forget(player);
        DO(set_condition, .agent_id = 1, .condition = conditions[i]);
        assert_int_equal(EXPECT(player, AGENT, 1)->agent->condition, conditions[i]);
        const NavgateMove *stop = move_after(player, 1, walk->version);
        assert_true(stop->n_corners == 3 && stop->epoch > walk->epoch);
        REJECTED(IMMOBILE, player, .agent_id = 1, AS(NAV_MOVE), .target = M(5, 0, 5));
        DONT(IMMOBILE, move_agent, .agent_id = 1, AS(NAV_MOVE), .target = M(5, 0, 5));
        assert_ends_at(ORDER_MOVE(1, AS(TELEPORT), .target = M(50, 0, 50)), M(50, 0, 50));
        DO(set_condition, .agent_id = 1, .condition = NAVGATE_CONDITION(FREE));
        assert_starts_at(MOVED(player, .agent_id = 1, AS(NAV_MOVE), .target = M(5, 0, 5)),
                         M(50, 0, 50));
        assert_int_equal(peer_count(match.battle, NAVGATE_EVENT(VIOLATION), 0), 0);
    }
}

TEST(a_timed_root_ends_by_itself) {
    match_open("flat", 0);
    peer *player = match_join(1);
    uint64_t born = SPAWN(1, 1, M(1, 0, 1), CRAWL)->move->start_time;
    peer_forget(player);
    DO(set_condition, .agent_id = 1, .condition = NAVGATE_CONDITION(ROOTED), .duration = 4000);
    assert_true(EXPECT(player, AGENT, 1)->agent->condition_ends >= born + 4000);
    navgated_skip_ms(match.daemon, 4000);
    const NavgateAgent *freed = EXPECT(player, AGENT, 1)->agent;
    assert_true(freed->condition == NAVGATE_CONDITION(FREE) && freed->condition_ends == 0);
    MOVED(player, .agent_id = 1, AS(NAV_MOVE), .target = M(5, 0, 5));
}

TEST(a_new_profile_changes_the_ground_allowed) {
    match_open("arena", 0);
    peer *player = match_join(1);
    SPAWN(1, 1, M(30, 0, 4), CRAWL);
    const NavgateMove *to_shrine =
        MOVED(player, .agent_id = 1, AS(NAV_MOVE), .target = M(36, 0, 4));
    peer_forget(player);
    DONT(NOT_FOUND, set_profile, .agent_id = 1, .profile = "dragon");
    DO(set_profile, .agent_id = 1, .profile = "plain");
    assert_string_equal(EXPECT(player, AGENT, 1)->agent->profile, "plain");
    assert_true(navgate_move_end(move_after(player, 1, to_shrine->version)).x <= 34200);
    REJECTED(OFF_MESH, player, .agent_id = 1, AS(NAV_MOVE), .target = M(36, 0, 4));
}

TEST(positions_can_be_asked_for_a_moment_ago) {
    match_open("flat", 0);
    SPAWN(1, 0, M(1, 0, 1), 1000);
    SPAWN(2, 0, M(2, 0, 2), 1000);
    const NavgateMove *move = ORDER_MOVE(1, AS(LINE), .target = M(99, 0, 1));
    const Navgate__V1__Positions *now = DO(get_positions)->positions;
    assert_true(now->n_agent_ids == 2 && now->n_positions == 2 && now->time >= move->start_time);
    // A stall of a second puts the moment out of reach, so go round again.
    for (int attempt = 0;; attempt++) {
        move = ORDER_MOVE(1, AS(LINE), .target = M(99, 0, 1));
        peers_run_for(30);
        POST(move_agent, .agent_id = 1, AS(TELEPORT), .target = M(1, 0, 1));
        const Navgate__V1__Positions *past = DO(get_positions, .time = move->start_time + 20,
                                                .n_agent_ids = 2, .agent_ids = (uint32_t[]){1, 9})
                                                 ->positions;
        if (past->time > move->start_time + 20 && attempt < 5)
            continue;
        require(past->n_positions == 1 && past->agent_ids[0] == 1);
        assert_int_equal(past->time, move->start_time + 20);
        assert_near(past->positions[0]->x, navgate_move_corner(move, 0).x + 20, 1);
        break;
    }
    assert_true(DO(get_positions, .time = 1)->positions->time + 1000 >= now->time);
    assert_true(DO(get_positions, .time = UINT64_MAX)->positions->time < now->time + 600000);
}

TEST(every_request_about_an_unknown_agent_is_not_found) {
    match_open("flat", 0);
    DONT(NOT_FOUND, get_agent, .agent_id = 9);
    DONT(NOT_FOUND, move_agent, .agent_id = 9, AS(STOP));
    DONT(NOT_FOUND, set_speed, .agent_id = 9, .speed = 1);
    DONT(NOT_FOUND, set_condition, .agent_id = 9);
    DONT(NOT_FOUND, set_visibility, .agent_id = 9);
    DONT(NOT_FOUND, set_profile, .agent_id = 9);
    DONT(NOT_FOUND, set_owner, .agent_id = 9);
    DONT(NOT_FOUND, grant, .agent_id = 9, .grant_id = 1, AS(DASH), .range = 1, .speed = 1);
    DONT(NOT_FOUND, revoke_grant, .agent_id = 9, .grant_id = 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_room_is_made_once_on_a_known_map),
        cmocka_unit_test(a_room_name_is_text_of_at_most_64_bytes),
        cmocka_unit_test(requests_take_effect_in_the_order_sent),
        cmocka_unit_test(a_spawned_agent_stands_on_the_ground_as_described),
        cmocka_unit_test(a_late_joiner_gets_the_room_and_the_moves_under_way),
        cmocka_unit_test(presence_follows_connections_and_removal),
        cmocka_unit_test(every_watcher_gets_each_event_once_and_others_none),
        cmocka_unit_test(a_closed_room_sends_its_players_away_and_its_name_starts_afresh),
        cmocka_unit_test(only_the_owner_moves_an_agent_and_ownership_can_pass),
        cmocka_unit_test(
            the_owners_move_is_no_answer_to_another_players_request_of_the_same_sequence),
        cmocka_unit_test(a_new_speed_retimes_the_running_move),
        cmocka_unit_test(a_root_or_death_stops_an_agent_until_it_is_free),
        cmocka_unit_test(a_timed_root_ends_by_itself),
        cmocka_unit_test(a_new_profile_changes_the_ground_allowed),
        cmocka_unit_test(positions_can_be_asked_for_a_moment_ago),
        cmocka_unit_test(every_request_about_an_unknown_agent_is_not_found),
    };
    return cmocka_run_group_tests(tests, match_set_up, match_tear_down);
}
