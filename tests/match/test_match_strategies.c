// Straight walks, grants, forced moves and claims, through the daemon's sockets.
#include "support/match.h"

static peer *player;
static uint32_t epoch; // At the spawn.

static void enter(const char *map, NavgateVec3 *position, uint32_t speed) {
    match_open(map, 0);
    epoch = SPAWN(1, 1, position, speed)->move->epoch;
    player = match_join(1);
    peer_forget(match.battle);
}

#define GO(...) MOVED(player, .agent_id = 1, __VA_ARGS__)
#define NO_GO(reason, ...) REJECTED(reason, player, .agent_id = 1, __VA_ARGS__)
#define SEND(...) peer_post_move(player, NAVGATE_MOVE(.agent_id = 1, __VA_ARGS__))
#define GRANT(id, ...) DO(grant, .agent_id = 1, .grant_id = (id), __VA_ARGS__)

static uint32_t violations(void) {
    return peer_count(match.battle, NAVGATE_EVENT(VIOLATION), 0);
}

TEST(a_line_stops_at_the_first_wall) {
    enter("ell", M(9, 0, 8), SPRINT);
    const NavgateMove *move = GO(AS(LINE), .target = M(11, 0, 8));
    assert_ends_at(move, M(10, 0, 8));
    assert_corrections(move, NAVGATE_CORRECTION(CUT_SHORT));
    assert_at(move->wall_normal, M(-1, 0, 0));
    (void)EXPECT_EVENT(match.battle, ARRIVED, 1);
    move = GO(AS(LINE), .target = M(11, 0, 8));
    assert_int_equal(move->n_corners, 3);
    assert_corrections(move, NAVGATE_CORRECTION(CUT_SHORT));
    move = GO(AS(LINE), .target = M(2, 0, 2));
    assert_true(move->corrections == 0 && !move->wall_normal);
}

TEST(a_line_does_not_cross_to_a_part_that_only_touches) {
    enter("parts", M(8, 0, 5), CRAWL);
    const NavgateMove *move = GO(AS(LINE), .target = M(12, 0, 5));
    assert_ends_at(move, M(10, 0, 5));
    assert_corrections(move, NAVGATE_CORRECTION(CUT_SHORT));
    DO(set_speed, .agent_id = 1, .speed = SPRINT);
    (void)EXPECT_EVENT(match.battle, ARRIVED, 1);
    // On the very border, and saying so, it is still on its own part.
    assert_ends_at(GO(AS(LINE), .source = M(10, 0, 5), .epoch = epoch, .target = M(12, 0, 5)),
                   M(10, 0, 5));
    NO_GO(INCOMPLETE_PATH, AS(NAV_MOVE), .target = M(12, 0, 5));
    assert_int_equal(violations(), 0);
}

TEST(a_slide_goes_on_along_the_wall) {
    enter("square", M(8, 0, 2), CRAWL);
    const NavgateMove *move = GO(AS(SLIDE), .target = M(12, 0, 6));
    assert_int_equal(move->n_corners, 9);
    NavgateVec3 contact = navgate_move_corner(move, 1);
    assert_at(&contact, M(10, 0, 4));
    assert_ends_at(move, M(10, 0, 6));
}

TEST(a_dash_into_a_hill_ends_on_the_ground) {
    enter("hill", M(8, 0, 5), RUN_SPEED);
    GRANT(1, AS(DASH), .range = 20000, .speed = SPRINT);
    const NavgateMove *move = GO(AS(DASH), .grant_id = 1, .target = M(18, 0, 5));
    assert_ends_at(move, M(18, 4, 5));
    assert_int_equal(move->speed, SPRINT);
    assert_int_equal(EXPECT_EVENT(match.battle, MOVE, 1)->move->grant_id, 1);
}

TEST(a_grant_serves_one_move_of_one_agent_within_its_range) {
    enter("flat", M(10, 0, 10), RUN_SPEED);
    SPAWN(2, 1, M(20, 0, 20), RUN_SPEED);
    NO_GO(STRATEGY_FORBIDDEN, AS(DASH), .target = M(90, 0, 10));
    GRANT(5, AS(DASH), .range = 6000, .speed = SPRINT);
    REJECTED(STRATEGY_FORBIDDEN, player, .agent_id = 2, AS(DASH), .grant_id = 5,
             .target = M(90, 0, 10));
    NO_GO(STRATEGY_FORBIDDEN, AS(TELEPORT), .grant_id = 5, .target = M(12, 0, 10));
    const peer_answer *first = SEND(AS(DASH), .grant_id = 5, .target = M(90, 0, 10));
    NO_GO(STRATEGY_FORBIDDEN, AS(DASH), .grant_id = 5, .target = M(90, 0, 10));
    assert_ends_at(ANSWERED(NONE, first)->move, M(16, 0, 10));
    assert_corrections(first->move, NAVGATE_CORRECTION(CUT_SHORT));
    NO_GO(STRATEGY_FORBIDDEN, AS(DASH), .grant_id = 5, .target = M(90, 0, 10));
    DONT(NOT_FOUND, revoke_grant, .agent_id = 1, .grant_id = 5);
}

TEST(a_grant_ends_with_death_revocation_or_its_lifetime) {
    enter("flat", M(10, 0, 10), RUN_SPEED);
    GRANT(1, AS(TELEPORT), .range = 6000);
    DO(set_condition, .agent_id = 1, .condition = NAVGATE_CONDITION(DEAD));
    NO_GO(STRATEGY_FORBIDDEN, AS(TELEPORT), .grant_id = 1, .target = M(12, 0, 10));
    DO(set_condition, .agent_id = 1, .condition = NAVGATE_CONDITION(FREE));
    GRANT(2, AS(TELEPORT), .range = 6000);
    DO(revoke_grant, .agent_id = 1, .grant_id = 2);
    GRANT(3, AS(TELEPORT), .range = 6000, .lifetime = 1);
    test_sleep_ms(3); // A skip of the clock would be a stall, in which no grant lapses.
    for (uint32_t id = 1; id <= 3; id++)
        NO_GO(STRATEGY_FORBIDDEN, AS(TELEPORT), .grant_id = id, .target = M(12, 0, 10));
    DONT(MALFORMED, grant, .agent_id = 1, AS(DASH), .range = 1, .speed = 1);
    DONT(MALFORMED, grant, .agent_id = 1, .grant_id = 4, AS(FLY), .range = 1, .speed = 1);
}

TEST(a_jump_lands_where_one_could_walk_unless_anywhere_will_do) {
    enter("islands", M(8, 0, 5), RUN_SPEED);
    GRANT(1, AS(JUMP), .range = 20000, .speed = SPRINT);
    const NavgateMove *move = GO(AS(JUMP), .grant_id = 1, .target = M(20, 0, 5));
    assert_ends_at(move, M(10, 0, 5));
    assert_corrections(move, NAVGATE_CORRECTION(CUT_SHORT));
    GRANT(2, AS(JUMP), .range = 20000, .speed = SPRINT, .land_anywhere = true);
    move = GO(AS(JUMP), .grant_id = 2, .target = M(20, 0, 5));
    assert_ends_at(move, M(20, 0, 5));
    assert_true(move->n_corners == 6 && move->duration > 0);
}

TEST(a_teleport_passes_a_wall_in_no_time) {
    enter("arena", M(23, 0, 4), RUN_SPEED);
    GRANT(1, AS(TELEPORT), .range = 5000);
    const NavgateMove *move = GO(AS(TELEPORT), .grant_id = 1, .target = M(27, 0, 4));
    assert_int_equal(move->duration, 0);
    assert_at(AGENT(1)->position, M(27, 0, 4));
    assert_corrections(GO(AS(STOP), .source = M(27, 0, 4), .epoch = move->epoch), 0);
}

TEST(walking_waits_for_a_dash_to_end) {
    enter("flat", M(10, 0, 10), CRAWL);
    GRANT(1, AS(DASH), .range = 6000, .speed = 20000);
    const peer_answer *dash = SEND(AS(DASH), .grant_id = 1, .target = M(16, 0, 10));
    const peer_answer *replaced = SEND(AS(NAV_MOVE), .target = M(1, 0, 1));
    const NavgateMove *walk = GO(AS(NAV_MOVE), .target = M(50, 0, 50));
    ANSWERED(STALE_VERSION, replaced);
    assert_starts_at(walk, M(16, 0, 10));
    assert_int_equal(walk->start_time, ANSWERED(NONE, dash)->move->start_time + 300);
}

TEST(a_knockback_is_the_battle_servers_and_stops_at_a_wall) {
    enter("square", M(5, 0, 5), RUN_SPEED);
    NO_GO(STRATEGY_FORBIDDEN, AS(KNOCKBACK), .target = M(5, 0, 20));
    const NavgateMove *move = ORDER_MOVE(1, AS(KNOCKBACK), .target = M(5, 0, 20), .speed = CRAWL);
    assert_ends_at(move, M(5, 0, 10));
    assert_at(move->wall_normal, M(0, 0, -1));
    assert_true(move->epoch > epoch && move->speed == CRAWL);
    NO_GO(IMMOBILE, AS(NAV_MOVE), .target = M(1, 0, 1));
    assert_int_equal(violations(), 0);
}

TEST(flight_needs_a_profile_that_lists_it) {
    enter("islands", M(5, 0, 5), SPRINT);
    NO_GO(STRATEGY_FORBIDDEN, AS(FLY), .target = M(20, 0, 5));
    DO(set_profile, .agent_id = 1, .profile = "ghost");
    NO_GO(STRATEGY_FORBIDDEN, AS(NAV_MOVE), .target = M(6, 0, 5));
    NO_GO(OFF_MESH, AS(FLY), .target = M(12, 0, 5));
    const NavgateMove *move = GO(AS(FLY), .target = M(20, 0, 5));
    assert_true(move->speed == SPRINT && move->distance == 15000);
    assert_at(EXPECT_EVENT(match.battle, ARRIVED, 1)->arrived->position, M(20, 0, 5));
}

TEST(the_battle_server_needs_no_grant_and_keeps_no_speed_limit) {
    enter("flat", M(5, 0, 5), CRAWL);
    const NavgateMove *move =
        ORDER_MOVE(1, AS(DASH), .target = M(25, 0, 5), .speed = SPRINT, .source = M(70, 0, 70));
    assert_true(move->speed == SPRINT && move->corrections == 0 && move->sequence == 0);
    assert_starts_at(move, M(5, 0, 5));
}

static void await_follower_at(const NavgateVec3 *place) {
    const NavgateVec3 *at;
    do
        at = EXPECT_EVENT(match.battle, ARRIVED, 2)->arrived->position;
    while (abs(at->x - place->x) > 500 || abs(at->z - place->z) > 500);
}

TEST(a_follower_keeps_up_until_its_next_intent) {
    enter("flat", M(30, 0, 5), SPRINT);
    SPAWN(2, 0, M(5, 0, 5), SPRINT);
    DONT(NOT_FOUND, move_agent, .agent_id = 2, AS(NAV_MOVE), .target_agent = 9);
    assert_ends_at(ORDER_MOVE(2, AS(NAV_MOVE), .target_agent = 1, .stopping_distance = 2000),
                   M(28, 0, 5));
    GO(AS(NAV_MOVE), .target = M(60, 0, 5));
    await_follower_at(M(58, 0, 5));
    uint64_t version = ORDER_MOVE(2, AS(STOP))->version;
    peer_forget(match.battle);
    GO(AS(NAV_MOVE), .target = M(60, 0, 90));
    (void)EXPECT_EVENT(match.battle, ARRIVED, 1);
    assert_int_equal(AGENT(2)->move->version, version);
}

TEST(a_believed_move_starts_exactly_where_the_client_said) {
    enter("flat", M(5, 0, 5), RUN_SPEED);
    navgated_skip_ms(match.daemon, 100);
    const NavgateMove *move = GO(AS(NAV_MOVE), .source = NAVGATE_VEC3(5123, 0, 5201),
                                 .epoch = epoch, .target = M(9, 0, 9));
    assert_true(move->corners[0] == 5123 && move->corners[2] == 5201);
    assert_true(move->corrections == 0 && move->epoch == epoch && violations() == 0);
}

TEST(a_claim_on_the_floor_above_fails) {
    enter("floors", M(2, 0, 5), 20000);
    navgated_skip_ms(match.daemon, 250);
    const NavgateMove *move = GO(AS(STOP), .source = M(3, 3, 5), .epoch = epoch);
    assert_corrections(move, NAVGATE_CORRECTION(SOURCE_REPLACED));
    assert_starts_at(move, M(2, 0, 5));
    const Navgate__V1__Violation *told = EXPECT_EVENT(match.battle, VIOLATION, 1)->violation;
    assert_int_equal(told->player_id, 1);
    assert_at(told->claimed, M(3, 3, 5));
    assert_at(told->expected, M(2, 0, 5));
}

TEST(one_jump_is_one_violation_however_much_is_in_flight) {
    enter("flat", M(5, 0, 5), RUN_SPEED);
    const peer_answer *answers[6];
    for (int i = 0; i < 6; i++)
        answers[i] =
            SEND(AS(NAV_MOVE), .source = M(35 + i, 0, 5), .epoch = epoch, .target = M(90, 0, 5));
    const NavgateMove *corrected = ANSWERED(NONE, answers[0])->move;
    assert_corrections(corrected, NAVGATE_CORRECTION(SOURCE_REPLACED));
    assert_int_equal(corrected->epoch, epoch + 1);
    for (int i = 1; i < 6; i++)
        assert_int_equal(ANSWERED(STALE_EPOCH, answers[i])->move->epoch, epoch + 1);
    const NavgateMove *stop = GO(AS(STOP));
    NavgateVec3 here = navgate_move_end(stop);
    assert_corrections(GO(AS(STOP), .source = &here, .epoch = epoch + 1), 0);
    assert_int_equal(violations(), 1);
}

TEST(a_failed_claim_is_corrected_even_when_its_move_then_fails) {
    enter("islands", M(2, 0, 5), RUN_SPEED);
    NO_GO(INCOMPLETE_PATH, AS(NAV_MOVE), .source = M(9, 0, 5), .epoch = epoch,
          .target = M(20, 0, 5));
    const NavgateMove *put_back = EXPECT(player, MOVE, 1)->move;
    assert_int_equal(put_back->epoch, epoch + 1);
    assert_ends_at(put_back, M(2, 0, 5));
}

TEST(a_warp_voids_claims_in_flight_without_blame) {
    enter("flat", M(5, 0, 5), RUN_SPEED);
    assert_true(ORDER_MOVE(1, AS(TELEPORT), .target = M(50, 0, 50))->epoch > epoch);
    assert_ends_at(NO_GO(STALE_EPOCH, AS(STOP), .source = M(5, 0, 5), .epoch = epoch),
                   M(50, 0, 50));
    GO(AS(STOP), .epoch = epoch);
    assert_int_equal(violations(), 0);
}

TEST(without_enforcement_a_false_claim_is_reported_and_believed) {
    navgated *daemon = navgated_start("'movement': {'enforce': false}");
    peer *battle = peer_control(daemon);
    MUST(battle, "r", create_room, .map = "flat");
    MUST(battle, "r", watch_room);
    epoch = MUST(battle, "r", spawn_agent, .agent_id = 1, .owner = 1, .speed = RUN_SPEED,
                 .position = M(5, 0, 5))
                ->agent->move->epoch;
    player = peer_join(daemon, battle, "r", 1, 0);
    const NavgateMove *move = GO(AS(STOP), .source = M(50, 0, 5), .epoch = epoch);
    assert_starts_at(move, M(50, 0, 5));
    assert_true(move->epoch == epoch && move->corrections == 0);
    assert_at(EXPECT_EVENT(battle, VIOLATION, 1)->violation->claimed, M(50, 0, 5));
    navgated_stop(daemon);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_stops_at_the_first_wall),
        cmocka_unit_test(a_line_does_not_cross_to_a_part_that_only_touches),
        cmocka_unit_test(a_slide_goes_on_along_the_wall),
        cmocka_unit_test(a_dash_into_a_hill_ends_on_the_ground),
        cmocka_unit_test(a_grant_serves_one_move_of_one_agent_within_its_range),
        cmocka_unit_test(a_grant_ends_with_death_revocation_or_its_lifetime),
        cmocka_unit_test(a_jump_lands_where_one_could_walk_unless_anywhere_will_do),
        cmocka_unit_test(a_teleport_passes_a_wall_in_no_time),
        cmocka_unit_test(walking_waits_for_a_dash_to_end),
        cmocka_unit_test(a_knockback_is_the_battle_servers_and_stops_at_a_wall),
        cmocka_unit_test(flight_needs_a_profile_that_lists_it),
        cmocka_unit_test(the_battle_server_needs_no_grant_and_keeps_no_speed_limit),
        cmocka_unit_test(a_follower_keeps_up_until_its_next_intent),
        cmocka_unit_test(a_believed_move_starts_exactly_where_the_client_said),
        cmocka_unit_test(a_claim_on_the_floor_above_fails),
        cmocka_unit_test(one_jump_is_one_violation_however_much_is_in_flight),
        cmocka_unit_test(a_failed_claim_is_corrected_even_when_its_move_then_fails),
        cmocka_unit_test(a_warp_voids_claims_in_flight_without_blame),
        cmocka_unit_test(without_enforcement_a_false_claim_is_reported_and_believed),
    };
    return cmocka_run_group_tests(tests, match_set_up, match_tear_down);
}
