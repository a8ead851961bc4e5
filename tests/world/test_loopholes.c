// Odd orders of events, which must neither help a cheater nor hurt an honest owner.
#include "scene.h"

#define TOP AT(9.9, 0, 5)
#define BOTTOM AT(11.5, -4, 5)

static void open_drop(void) {
    scene_open(SLABS("], \"links\": [{\"name\": \"drop\", \"start\": [10, 0, 5], "
                     "\"end\": [11, -4, 5], \"bidirectional\": false}]",
                     {0, 0, 10, 10, 0, 0}, {10.5, 0, 20, 10, -4, -4}));
    spawn(1, TOP);
}

static void open_field_with_ferry(void) {
    scratch_file("ferry.obj", "v 0 0 0\nv 0 0 10\nv 10 0 10\nv 10 0 0\nf 1 2 3 4\n");
    scene_open(SLABS(", {\"name\": \"ferry\", \"file\": \"ferry.obj\", \"position\": [0, 0, 50]}]",
                     {0, 0, 200, 40, 0, 0}));
    spawn(1, AT(10, 0, 5));
}

static void place_ferry(optional_vec3 position) {
    scene_apply((room_input){.kind = INPUT_PLACE_PART, .place_part = {"ferry", false, position}});
}

static void grant(uint32_t id, move_strategy strategy, uint32_t lifetime) {
    grant_input terms = {1, id, strategy, .range = 8000, .speed = 4000, .lifetime = lifetime};
    assert_int_equal(scene_command((room_input){.kind = INPUT_GRANT, .grant = terms}), REASON_NONE);
}

TEST(a_correction_does_not_open_the_way_back_up_a_drop) {
    open_drop();
    walk(NOWHERE, BOTTOM);
    scene_wait(60000);
    assert_false(is_believed(walk(TOP, AT(5, 0, 5))));
    assert_false(is_believed(walk(TOP, AT(5, 0, 5))));
    assert_at(position_of(1), 11.5, -4, 5);
}

TEST(crawling_down_a_drop_does_not_keep_the_way_back_open) {
    open_drop();
    uint32_t down =
        ask((move_intent){.strategy = STRATEGY_NAV_MOVE, .target = BOTTOM, .speed = 500});
    scene_wait(answer_to(down)->move.duration + 4000);
    assert_false(is_believed(walk(TOP, AT(5, 0, 5))));
}

TEST(an_owner_may_lag_behind_an_agent_that_is_made_to_follow) {
    open_field_with_ferry();
    spawn(4, AT(12, 0, 5));
    lead(4, STRATEGY_NAV_MOVE, AT(199, 0, 5));
    move_intent follow = {.agent_id = 1, .strategy = STRATEGY_NAV_MOVE, .target_agent = 4};
    scene_command((room_input){.kind = INPUT_MOVE_AGENT, .move_agent.intent = follow});
    scene_wait(3010);
    assert_true(is_believed(walk(AT(position_of(1).x / 1000.0 - 0.75, 0, 5), AT(10, 0, 20))));
}

TEST(a_leap_to_where_no_ground_ever_was_excuses_nothing) {
    open_field_with_ferry();
    grant(1, STRATEGY_JUMP, 0);
    place_ferry(AT(1, 0, 50));
    scene_finish_all();
    move_intent leap = {.strategy = STRATEGY_JUMP, .target = AT(-500, 0, 0), .grant_id = 1};
    assert_int_equal(answer_to(ask(leap))->reason, REASON_OFF_MESH);
    assert_false(is_believed(walk(AT(150, 0, 5), AT(160, 0, 5))));
    assert_int_equal(count_said(OUTPUT_VIOLATION, 1), 1);
}

TEST(a_grant_that_lapsed_while_its_request_waited_can_be_revoked) {
    open_field_with_ferry();
    grant(1, STRATEGY_DASH, 0);
    grant(2, STRATEGY_DASH, 100);
    ask((move_intent){.strategy = STRATEGY_DASH, .target = AT(18, 0, 5), .grant_id = 1});
    uint32_t second =
        ask((move_intent){.strategy = STRATEGY_DASH, .target = AT(26, 0, 5), .grant_id = 2});
    scene_wait(500);
    scene_command((room_input){.kind = INPUT_REVOKE_GRANT, .revoke_grant = {1, 2}});
    scene_wait(5000);
    assert_int_equal(answer_to(second)->reason, REASON_STRATEGY_FORBIDDEN);
}

TEST(a_lower_rate_does_not_charge_again_for_past_requests) {
    open_field_with_ferry();
    for (int i = 0; i < 2000; i++) {
        ask_on_epoch((move_intent){.strategy = STRATEGY_STOP}, 0);
        scene_wait(10);
    }
    scene.movement.moves_per_second = 30;
    change_map(scene.map);
    uint32_t last = walk(NOWHERE, AT(20, 0, 5));
    scene_wait(100);
    assert_non_null(answer_if_any(last));
}

TEST(an_owner_cannot_hang_on_a_link_and_keep_the_battle_server_waiting) {
    open_drop();
    lead(1, STRATEGY_TELEPORT, AT(10, 0, 5));
    uint32_t down = ask((move_intent){.strategy = STRATEGY_NAV_MOVE, .target = BOTTOM, .speed = 1});
    assert_int_equal(answer_to(down)->move.speed, SPEED / 10);
    assert_int_equal(answer_to(down)->move.corrections, CORRECTION_SPEED_CLAMPED);
    scene_wait(100);
    lead(1, STRATEGY_STOP, NOWHERE);
    scene_wait(9000);
    assert_at(last_said(OUTPUT_MOVE, 1)->end, 11, -4, 5);
    uint32_t on = ask((move_intent){.strategy = STRATEGY_NAV_MOVE, .target = BOTTOM, .speed = 1});
    assert_int_equal(answer_to(on)->move.speed, 1);
}

TEST(an_older_leap_that_waits_does_not_undo_the_battle_servers_move) {
    scene.movement.moves_per_second = 2;
    open_field_with_ferry();
    grant(1, STRATEGY_DASH, 0);
    walk(NOWHERE, AT(20, 0, 5));
    uint32_t leap =
        ask((move_intent){.strategy = STRATEGY_DASH, .target = AT(18, 0, 5), .grant_id = 1});
    lead(1, STRATEGY_NAV_MOVE, AT(10, 0, 30));
    scene_wait(20000);
    assert_at(answer_to(leap)->end, 18, 0, 5);
    assert_at(position_of(1), 10, 0, 30);
}

TEST(a_flier_rooted_with_no_ground_behind_it_comes_down_on_the_nearest) {
    scene.profile.strategies |= STRATEGY_BIT(STRATEGY_FLY);
    scene_open(SLABS("], \"doors\": [{\"name\": \"perch\", "
                     "\"box\": {\"min\": [0, -1, 0], \"max\": [10, 1, 10]}}]",
                     {0, 0, 10, 10, 0, 0}, {20, 0, 200, 10, 0, 0}));
    spawn(1, AT(5, 0, 5));
    ask((move_intent){.strategy = STRATEGY_FLY, .target = AT(190, 0, 5)});
    scene_wait(2000);
    set_door("perch", true);
    set_condition(1, CONDITION_ROOTED, 0);
    assert_at(position_of(1), 20, 0, 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_correction_does_not_open_the_way_back_up_a_drop),
        SCENE_TEST(crawling_down_a_drop_does_not_keep_the_way_back_open),
        SCENE_TEST(an_owner_may_lag_behind_an_agent_that_is_made_to_follow),
        SCENE_TEST(a_leap_to_where_no_ground_ever_was_excuses_nothing),
        SCENE_TEST(a_grant_that_lapsed_while_its_request_waited_can_be_revoked),
        SCENE_TEST(a_lower_rate_does_not_charge_again_for_past_requests),
        SCENE_TEST(an_owner_cannot_hang_on_a_link_and_keep_the_battle_server_waiting),
        SCENE_TEST(an_older_leap_that_waits_does_not_undo_the_battle_servers_move),
        SCENE_TEST(a_flier_rooted_with_no_ground_behind_it_comes_down_on_the_nearest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
