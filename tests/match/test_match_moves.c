// The life of a move, through the daemon's sockets.
#include <math.h>

#include "support/match.h"

static peer *player;

static void enter(const char *map, NavgateVec3 *position, uint32_t speed, char *profile) {
    match_open(map, 0);
    SPAWN(1, 1, position, speed, .profile = profile);
    player = match_join(1);
    peer_forget(match.battle);
}

#define GO(...) MOVED(player, .agent_id = 1, __VA_ARGS__)
#define NO_GO(reason, ...) REJECTED(reason, player, .agent_id = 1, __VA_ARGS__)

TEST(two_clients_see_the_same_corrected_move_on_a_detour_mesh) {
    navgated *daemon =
        navgated_start("'maps': {'solo': '%s'}", sample_path("detour/godetour_solo.bin"));
    peer *battle = peer_control(daemon);
    MUST(battle, "r", create_room, .map = "solo");
    peer *mover = peer_join(daemon, battle, "r", 1, 0),
         *other = peer_join(daemon, battle, "r", 2, 0);
    // The first case of Recast's nav_mesh_test.txt.
    MUST(battle, "r", spawn_agent, .agent_id = 1, .owner = 1, .speed = RUN_SPEED,
         .position = NAVGATE_VEC3(18139, -2370, -21319));
    const NavgateMove *move = MOVED(mover, .agent_id = 1, AS(NAV_MOVE), .speed = 4 * RUN_SPEED,
                                    .target = NAVGATE_VEC3(-19206, -2369, 24803));
    assert_true(messages_equal(EXPECT(other, MOVE, 1)->move, move));
    assert_corrections(move,
                       NAVGATE_CORRECTION(SPEED_CLAMPED) | NAVGATE_CORRECTION(TARGET_SNAPPED));
    assert_int_equal(move->speed, RUN_SPEED);
    NavgateVec3 start = navgate_move_corner(move, 0), end = navgate_move_end(move);
    assert_true(start.x == 18139 && start.z == -21319 && end.x == -19206 && end.z == 24803);
    assert_true(move->n_corners > 6 && move->distance > 59346);
    assert_near(move->distance, corners_length(move), 1);
    assert_int_equal(move->duration, (move->distance + 4) / 5);
    navgated_stop(daemon);
}

TEST(a_move_carries_the_servers_figures_and_the_senders_extras) {
    enter("flat", M(1, 0, 1), RUN_SPEED, "");
    peer *other = peer_join(match.daemon, match.battle, match.room, 2, 1);
    const NavgateMove *before = AGENT(1)->move;
    const NavgateMove *move =
        GO(AS(CHARACTER_NAV_MOVE), .target = M(99, 0, 37), .speed = 3000, .face = M(0, 0, -1),
           .sync = NAVGATE_SYNC(BEGIN_AFTER_STATE), .extra = {3, (uint8_t *)"\xff\0z"});
    assert_true(move->version == before->version + 1 && move->epoch == before->epoch);
    assert_true(move->generation == before->generation && move->start_time >= before->start_time);
    assert_int_equal(move->strategy, NAVGATE_STRATEGY(CHARACTER_NAV_MOVE));
    assert_int_equal(move->sync, NAVGATE_SYNC(BEGIN_AFTER_STATE));
    assert_true(move->n_corners == 6 && move->speed == 3000 && move->corrections == 0);
    assert_near(move->distance, 104403, 1);
    assert_int_equal(move->duration, (move->distance + 2) / 3);
    assert_at(move->face, M(0, 0, -1));
    require(move->extra.len == 3);
    assert_memory_equal(move->extra.data, "\xff\0z", 3);
    assert_true(messages_equal(EXPECT(other, MOVE, 1)->move, move));
    assert_true(messages_equal(EXPECT_EVENT(match.battle, MOVE, 1)->move, move));
}

TEST(an_update_repeats_what_it_leaves_out) {
    enter("flat", M(1, 0, 1), CRAWL, "");
    NO_GO(MALFORMED, .sync = NAVGATE_SYNC(BEGIN), .target = M(50, 0, 1));
    GO(AS(NAV_MOVE), .target = M(50, 0, 1), .face = M(1, 0, 0));
    const NavgateMove *move = GO(.sync = NAVGATE_SYNC(UPDATE), .speed = CRAWL / 2);
    assert_true(move->strategy == NAVGATE_STRATEGY(NAV_MOVE) && move->speed == CRAWL / 2);
    assert_ends_at(move, M(50, 0, 1));
    move = GO(.sync = NAVGATE_SYNC(UPDATE), .target = M(60, 0, 5));
    assert_ends_at(move, M(60, 0, 5));
    assert_at(move->face, M(1, 0, 0));
}

TEST(standing_moves_have_one_corner) {
    enter("flat", M(5, 0, 5), CRAWL, "");
    const NavgateMove *moves[] = {
        GO(AS(STOP)),
        GO(AS(ROTATION), .face = M(-1, 0, 0)),
        GO(AS(NAV_MOVE), .target = M(5, 0, 5)),
        GO(AS(NAV_MOVE), .target = M(6, 0, 5), .stopping_distance = 1500),
    };
    for (size_t i = 0; i < COUNT_OF(moves); i++) {
        assert_true(moves[i]->n_corners == 3 && moves[i]->distance + moves[i]->duration == 0);
        assert_int_equal(moves[i]->version, moves[0]->version + i);
        assert_ends_at(moves[i], M(5, 0, 5));
    }
    assert_at(moves[1]->face, M(-1, 0, 0));
}

TEST(stopping_distance_is_measured_along_the_route) {
    enter("ell", M(10, 0, 8), CRAWL, "");
    const NavgateMove *move = GO(AS(NAV_MOVE), .target = M(13, 0, 2), .stopping_distance = 4000);
    assert_ends_at(move, M(10, 0, 3));
}

TEST(a_relative_target_counts_from_the_start) {
    enter("flat", M(5, 0, 5), CRAWL, "");
    assert_ends_at(GO(AS(NAV_MOVE), .relative = true, .target = M(3, 0, -2)), M(8, 0, 3));
    NO_GO(OFF_MESH, AS(NAV_MOVE), .relative = true, .target = M(-7, 0, 0));
}

TEST(positions_stand_base_offset_above_the_ground) {
    enter("square", M(1, 1.5, 1), SPRINT, "tall");
    NO_GO(OFF_MESH, AS(NAV_MOVE), .target = M(9, 0, 9));
    const NavgateMove *move = GO(AS(NAV_MOVE), .target = M(9, 1.5, 9));
    assert_corrections(move, 0);
    assert_starts_at(move, M(1, 1.5, 1));
    assert_at(EXPECT_EVENT(match.battle, ARRIVED, 1)->arrived->position, M(9, 1.5, 9));
    assert_at(DO(sample_position, .profile = "tall", .position = M(2, 1, 2))->point, M(2, 1.5, 2));
}

TEST(a_target_is_snapped_within_the_radius_and_no_further) {
    enter("square", M(5, 0, 5), CRAWL, "");
    peer *other = match_join(2);
    uint64_t version = AGENT(1)->move->version;
    NO_GO(OFF_MESH, AS(NAV_MOVE), .target = M(11, 0, 5));
    NO_GO(OFF_MESH, AS(NAV_MOVE), .target = M(5, 1.5, 5));
    assert_int_equal(peer_count(other, 0, 0), 0);
    const NavgateMove *move = GO(AS(NAV_MOVE), .target = M(10.2, 0, 5));
    assert_ends_at(move, M(10, 0, 5));
    assert_corrections(move, NAVGATE_CORRECTION(TARGET_SNAPPED));
    assert_int_equal(move->version, version + 1);
    assert_corrections(GO(AS(NAV_MOVE), .target = NAVGATE_VEC3(10009, 0, 5000)), 0);
}

TEST(an_unreachable_target_leaves_the_previous_move_running) {
    enter("islands", M(2, 0, 5), 20000, "");
    const peer_answer *walk =
        peer_post_move(player, NAVGATE_MOVE(.agent_id = 1, AS(NAV_MOVE), .target = M(8, 0, 8)));
    const NavgateMove *current = NO_GO(INCOMPLETE_PATH, AS(NAV_MOVE), .target = M(20, 0, 5));
    assert_int_equal(current->version, ANSWERED(NONE, walk)->move->version);
    const Navgate__V1__Arrived *arrived = EXPECT_EVENT(match.battle, ARRIVED, 1)->arrived;
    assert_int_equal(arrived->version, current->version);
    assert_at(arrived->position, M(8, 0, 8));
}

TEST(an_approach_ends_at_the_gap_and_stays_there) {
    enter("islands", M(2, 0, 5), SPRINT, "approacher");
    const NavgateMove *move = GO(AS(NAV_MOVE), .target = M(20, 0, 5));
    assert_corrections(move, NAVGATE_CORRECTION(CUT_SHORT));
    assert_at(EXPECT_EVENT(match.battle, ARRIVED, 1)->arrived->position, M(10, 0, 5));
    for (int i = 0; i < 10; i++) {
        move = GO(AS(NAV_MOVE), .target = M(20, 0, 5));
        assert_int_equal(move->distance, 0);
        assert_ends_at(move, M(10, 0, 5));
    }
}

TEST(a_route_between_floors_takes_the_ramp) {
    enter("floors", M(2, 0, 5), CRAWL, "");
    const NavgateMove *move = GO(AS(NAV_MOVE), .target = M(3, 3, 5));
    assert_true(move->distance > 35000);
    assert_ends_at(move, M(3, 3, 5));
}

TEST(an_agent_stays_on_the_ridge_between_its_two_corners) {
    enter("ridge", M(0, 0, 5), 100000, "");
    assert_int_equal(GO(AS(NAV_MOVE), .target = M(40, 0, 5))->n_corners, 6);
    for (int32_t x = 0; x < 40000; peers_run_for(10)) {
        const NavgateVec3 *at = AGENT(1)->position;
        x = at->x;
        assert_near(at->y, 5000 - fabs(x - 20000.0) / 4, 2);
        at = DO(get_positions)->positions->positions[0];
        assert_near(at->y, 5000 - fabs(at->x - 20000.0) / 4, 2);
    }
}

TEST(a_one_way_link_is_marked_and_not_climbed) {
    enter("arena", M(6, 3, 25), CRAWL, "");
    const NavgateMove *down = GO(AS(NAV_MOVE), .target = M(6, 0, 15));
    require(down->n_link_segments == 1);
    NavgateVec3 top = navgate_move_corner(down, down->link_segments[0]);
    assert_at(&top, M(6, 3, 21));
    ORDER_MOVE(1, AS(TELEPORT), .target = M(6, 0, 15));
    const NavgateMove *up = GO(AS(NAV_MOVE), .target = M(6, 3, 25));
    assert_true(up->n_link_segments == 0 && up->distance > 30000);
}

TEST(a_slow_route_never_overtakes_a_newer_intent) {
    enter("maze", M(0.5, 0, 1), SPRINT, "");
    const peer_answer *slow = POST(move_agent, .agent_id = 1, AS(NAV_MOVE), .target = MAZE_END);
    POST(move_agent, .agent_id = 1, AS(STOP));
    const NavgateMove *last = ORDER_MOVE(1, AS(NAV_MOVE), .target = M(0.5, 0, 3));
    ANSWERED(STALE_VERSION, slow);
    const Navgate__V1__Arrived *arrived = EXPECT_EVENT(match.battle, ARRIVED, 1)->arrived;
    assert_int_equal(arrived->version, last->version);
    assert_at(arrived->position, M(0.5, 0, 3));
    // As long a search, so the first has surely come back too.
    DO(find_path, .source = M(0.5, 0, 1), .target = MAZE_END);
    assert_int_equal(AGENT(1)->move->version, last->version);
    assert_int_equal(peer_count(match.battle, NAVGATE_EVENT(ARRIVED), 1), 0);
    assert_int_equal(peer_count(player, NAVGATE_SERVER(MOVE), 1), 2);
}

TEST(in_a_burst_each_request_gets_one_answer_and_the_last_counts) {
    enter("flat", M(1, 0, 1), CRAWL, "");
    const peer_answer *answers[100];
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        answers[i] = peer_post_move(
            player, NAVGATE_MOVE(.agent_id = 1, AS(NAV_MOVE), .target = M(50, 0, (double)i)));
    assert_ends_at(ANSWERED(NONE, answers[99])->move, M(50, 0, 99));
    uint32_t replaced = 0;
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        if (peer_await(answers[i])->reason != NAVGATE_REASON(NONE))
            replaced += ANSWERED(STALE_VERSION, answers[i])->known;
    assert_true(replaced > 0);
    assert_int_equal(peer_count(player, NAVGATE_SERVER(MOVE_REJECTED), 1), replaced);
    assert_int_equal(peer_count(player, NAVGATE_SERVER(MOVE), 1), 100 - replaced);
}

TEST(a_bad_move_is_refused_and_changes_nothing) {
    enter("flat", M(1, 0, 1), CRAWL, "");
    static uint8_t extra[65];
    const NavgateMove *running = GO(AS(NAV_MOVE), .target = M(50, 0, 1), .extra = {64, extra});
    NO_GO(MALFORMED, .strategy = (Navgate__V1__Strategy)99, .target = M(5, 0, 5));
    NO_GO(MALFORMED, AS(STOP), .sync = (Navgate__V1__SyncKind)9);
    NO_GO(MALFORMED, AS(NAV_MOVE));
    NO_GO(MALFORMED, AS(LINE));
    NO_GO(MALFORMED, AS(STOP), .extra = {65, extra});
    NO_GO(MALFORMED, AS(ROTATION));
    const NavgateMove *current = NO_GO(STRATEGY_FORBIDDEN, AS(NAV_MOVE), .target_agent = 1);
    assert_true(current->version == running->version && current->distance == running->distance);
    assert_true(messages_equal(AGENT(1)->move, current));
    assert_int_equal(GO(AS(STOP))->version, running->version + 1);
}

static void assert_refused(const peer_answer *answer) {
    assert_int_equal(peer_await(answer)->error.failure, NAVGATE_REFUSED);
}

TEST(huge_coordinates_are_refused_wherever_they_stand) {
    enter("parts", M(5, 0, 5), RUN_SPEED, "");
    uint64_t version = AGENT(1)->move->version;
    NavgateVec3 *fine = M(5, 0, 5);
    for (int i = 0; i < 6; i++) {
        int32_t value = i < 3 ? INT32_MAX : INT32_MIN;
        NavgateVec3 *huge = NAVGATE_VEC3(i % 3 == 0 ? value : 5000, i % 3 == 1 ? value : 0,
                                         i % 3 == 2 ? value : 5000);
        for (int strategy = 1; strategy <= NAVGATE_STRATEGY(FLY); strategy++) {
            if (strategy == NAVGATE_STRATEGY(STOP) || strategy == NAVGATE_STRATEGY(ROTATION))
                continue;
            NavgateMoveBegin *move = NAVGATE_MOVE(.agent_id = 1, .target = huge, .relative = i % 2,
                                                  .strategy = (Navgate__V1__Strategy)strategy);
            assert_refused(peer_post_move(player, move));
            assert_refused(POST(move_agent, .agent_id = 1, .target = huge, .relative = i % 2,
                                .strategy = move->strategy));
        }
        assert_refused(
            peer_post_move(player, NAVGATE_MOVE(.agent_id = 1, AS(STOP), .source = huge)));
        assert_refused(
            peer_post_move(player, NAVGATE_MOVE(.agent_id = 1, AS(ROTATION), .face = huge)));
        assert_refused(POST(spawn_agent, .agent_id = 2, .speed = 1, .position = huge));
        assert_refused(
            POST(spawn_agent, .agent_id = 2, .speed = 1, .position = fine, .face = huge));
        assert_refused(POST(place_part, .part = "raft", .position = huge));
        assert_refused(POST(sample_position, .position = huge, .max_distance = UINT32_MAX));
        assert_refused(POST(find_path, .source = huge, .target = fine));
        assert_refused(POST(find_path, .source = fine, .target = huge));
        assert_refused(POST(raycast, .source = huge, .target = fine));
        assert_refused(POST(raycast, .source = fine, .target = huge));
        assert_refused(POST(random_point, .center = huge, .max_distance = UINT32_MAX));
        assert_refused(POST(random_point, .center = fine, .max_distance = 9, .direction = huge));
        assert_refused(
            POST(random_point, .center = fine, .max_distance = 9, .reachable_from = huge));
    }
    assert_int_equal(AGENT(1)->move->version, version);
}

TEST(huge_and_zero_numbers_have_defined_results) {
    enter("flat", M(5, 0, 5), RUN_SPEED, "");
    assert_int_equal(
        GO(AS(NAV_MOVE), .target = M(9, 0, 5), .stopping_distance = UINT32_MAX)->distance, 0);
    assert_int_equal(GO(AS(NAV_MOVE), .target = M(9, 0, 5), .speed = UINT32_MAX)->speed, RUN_SPEED);
    const NavgateMove *crawl = GO(AS(NAV_MOVE), .target = M(99, 0, 99), .speed = 1);
    assert_int_equal(crawl->duration, crawl->distance * 1000);
    assert_refused(POST(set_speed, .agent_id = 1, .speed = UINT32_MAX));
    DO(set_speed, .agent_id = 1, .speed = 0);
    assert_int_equal(AGENT(1)->move->distance, 0);
    NO_GO(IMMOBILE, AS(NAV_MOVE), .target = M(9, 0, 9));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_clients_see_the_same_corrected_move_on_a_detour_mesh),
        cmocka_unit_test(a_move_carries_the_servers_figures_and_the_senders_extras),
        cmocka_unit_test(an_update_repeats_what_it_leaves_out),
        cmocka_unit_test(standing_moves_have_one_corner),
        cmocka_unit_test(stopping_distance_is_measured_along_the_route),
        cmocka_unit_test(a_relative_target_counts_from_the_start),
        cmocka_unit_test(positions_stand_base_offset_above_the_ground),
        cmocka_unit_test(a_target_is_snapped_within_the_radius_and_no_further),
        cmocka_unit_test(an_unreachable_target_leaves_the_previous_move_running),
        cmocka_unit_test(an_approach_ends_at_the_gap_and_stays_there),
        cmocka_unit_test(a_route_between_floors_takes_the_ramp),
        cmocka_unit_test(an_agent_stays_on_the_ridge_between_its_two_corners),
        cmocka_unit_test(a_one_way_link_is_marked_and_not_climbed),
        cmocka_unit_test(a_slow_route_never_overtakes_a_newer_intent),
        cmocka_unit_test(in_a_burst_each_request_gets_one_answer_and_the_last_counts),
        cmocka_unit_test(a_bad_move_is_refused_and_changes_nothing),
        cmocka_unit_test(huge_coordinates_are_refused_wherever_they_stand),
        cmocka_unit_test(huge_and_zero_numbers_have_defined_results),
    };
    return cmocka_run_group_tests(tests, match_set_up, match_tear_down);
}
