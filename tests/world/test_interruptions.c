// Moves that are cut short or repeated: in the air, at a door, and by an UPDATE.
#include "scene.h"

#define EAST AT(499, 0, 5)

static void open_field(void) {
    scene_open(SLABS("]", {0, 0, 500, 100, 0, 0}));
    spawn(1, AT(50, 0, 5));
    scene_wait(1000);
}

static void open_chasm(void) {
    scene_open(
        SLABS("], \"links\": [{\"name\": \"rope\", \"start\": [10, 0, 5], \"end\": [20, 0, 5]}]",
              {0, 0, 10, 10, 0, 0}, {20, 0, 40, 10, 0, 0}, {12, 0, 18, 10, -20, -20}));
    spawn(1, AT(10, 0, 5));
}

static uint32_t leap(move_strategy strategy, optional_vec3 target, uint32_t range,
                     bool lands_anywhere) {
    give_grant((grant_input){1, 1, strategy, range, 10000, 0, .land_anywhere = lands_anywhere});
    return ask((move_intent){.strategy = strategy, .target = target, .grant_id = 1});
}

static void knock_back(void) {
    order((move_intent){
        .agent_id = 1, .strategy = STRATEGY_KNOCKBACK, .target = AT(0, 0, 2), .relative = true});
}

TEST(a_leaper_that_is_rooted_stopped_or_knocked_back_comes_down_where_it_is) {
    for (int how = 0; how < 3; how++) {
        open_field();
        leap(STRATEGY_JUMP, AT(75, 0, 5), 30000, false);
        scene_wait(100);
        if (how == 0)
            set_condition(1, CONDITION_ROOTED, 0);
        else if (how == 1)
            lead(1, STRATEGY_STOP, NOWHERE);
        else
            knock_back();
        assert_at(position_of(1), 51, 0, 5);
        scene_wait(5000);
        assert_at(position_of(1), 51, 0, how == 2 ? 7 : 5);
    }
}

TEST(with_no_ground_that_it_may_stand_on_it_finishes_the_crossing_at_its_own_speed) {
    open_chasm();
    walk(NOWHERE, AT(30, 0, 5));
    scene_wait(1000);
    set_condition(1, CONDITION_ROOTED, 0);
    assert_at(position_of(1), 15, 0, 5);
    assert_int_equal(last_said(OUTPUT_MOVE, 1)->move.epoch, 1);
    scene_wait(500);
    assert_at(position_of(1), 17.5, 0, 5);
    scene_wait(5000);
    assert_at(position_of(1), 20, 0, 5);
}

TEST(a_knockback_over_a_chasm_waits_for_the_landing_whatever_else_comes) {
    open_chasm();
    walk(NOWHERE, AT(30, 0, 5));
    scene_wait(1000);
    knock_back();
    assert_int_equal(answer_to(walk(NOWHERE, AT(30, 0, 5)))->reason, REASON_IMMOBILE);
    set_condition(1, CONDITION_ROOTED, 0);
    assert_at(position_of(1), 15, 0, 5);
    scene_wait(5000);
    assert_at(position_of(1), 20, 0, 7);
}

static void stand_and_claim_one_credit_from(double x) {
    assert_at(position_of(1), x, 0, 5);
    scene_wait(500);
    assert_false(is_believed(walk(AT(x + 2.6, 0, 5), AT(39, 0, 5))));
    assert_true(is_believed(walk(AT(x + 2.4, 0, 5), AT(39, 0, 5))));
}

TEST(the_reserve_refills_after_a_crossing_that_was_finished_with_no_pace) {
    static const struct {
        bool is_rooted;
        uint32_t held_for;
    } cases[] = {{true, 3000}, {true, 1000}, {false, 3000}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        open_chasm();
        walk(NOWHERE, AT(30, 0, 5));
        scene_wait(200);
        if (cases[i].is_rooted)
            set_condition(1, CONDITION_ROOTED, cases[i].held_for);
        else
            set_speed(1, 0);
        scene_wait(cases[i].held_for);
        set_speed(1, SPEED);
        scene_wait(1800 - SMALLER(1800, cases[i].held_for));
        stand_and_claim_one_credit_from(20);
    }
}

TEST(the_reserve_refills_after_an_order_that_was_faster_than_the_pace) {
    open_chasm();
    order((move_intent){1, .strategy = STRATEGY_NAV_MOVE, .target = AT(30, 0, 5), .speed = 20000});
    scene_wait(1000);
    stand_and_claim_one_credit_from(30);
}

TEST(a_climber_that_is_rooted_near_the_top_falls_to_the_bottom) {
    scene_open(
        SLABS("], \"links\": [{\"name\": \"ladder\", \"start\": [5, 0, 5], \"end\": [5, 10, 5]}]",
              {0, 0, 10, 10, 0, 0}, {0, 0, 10, 10, 10, 10}));
    spawn(1, AT(5, 0, 5));
    walk(NOWHERE, AT(8, 10, 5));
    scene_wait(1600);
    set_condition(1, CONDITION_ROOTED, 0);
    assert_at(position_of(1), 5, 0, 5);
}

TEST(the_battle_servers_stop_ends_a_dash_at_once) {
    open_field();
    leap(STRATEGY_DASH, EAST, 30000, false);
    scene_wait(500);
    lead(1, STRATEGY_STOP, NOWHERE);
    assert_int_equal(last_said(OUTPUT_REPLY, 0)->tag, scene.tags);
    scene_wait(5000);
    assert_at(position_of(1), 55, 0, 5);
}

TEST(a_jump_or_blink_stops_before_a_shut_door_on_its_own_floor) {
    static const struct {
        move_strategy strategy;
        bool is_shut, lands_anywhere;
        double y, end;
    } cases[] = {
        {STRATEGY_TELEPORT, true, false, 0, 10}, {STRATEGY_JUMP, true, false, 0, 10},
        {STRATEGY_JUMP, false, false, 0, 14},    {STRATEGY_TELEPORT, true, true, 0, 14},
        {STRATEGY_TELEPORT, true, false, 5, 14},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scene_open(SLABS("], \"doors\": [{\"name\": \"gate\", \"box\": {\"min\": [10, -1, 0], "
                         "\"max\": [11, 1, 10]}}]",
                         {0, 0, 10, 100, 0, 0}, {10, 0, 11, 10, 0, 0}, {11, 0, 20, 100, 0, 0},
                         {10, 98, 11, 100, 0, 0}, {0, 0, 20, 10, 5, 5}));
        spawn(1, AT(8, cases[i].y, 5));
        set_door("gate", cases[i].is_shut);
        const said *answer = answer_to(
            leap(cases[i].strategy, AT(14, cases[i].y, 5), 8000, cases[i].lands_anywhere));
        assert_at(answer->end, cases[i].end, cases[i].y, 5);
        assert_int_equal(answer->move.corrections, cases[i].end < 14 ? CORRECTION_CUT_SHORT : 0);
    }
}

static const move_intent only_face = {
    .agent_id = 1, .sync = SYNC_UPDATE, .face = {true, {0, 0, 1000}}};

TEST(an_update_never_repeats_a_leap_or_a_push) {
    open_field();
    leap(STRATEGY_TELEPORT, AT(340, 0, 5), 1000, false);
    assert_int_equal(scene_command((room_input){INPUT_MOVE_AGENT, .move_agent.intent = only_face}),
                     REASON_MALFORMED);
    assert_int_equal(answer_to(ask(only_face))->reason, REASON_MALFORMED);
    knock_back();
    scene_wait(1000);
    assert_int_equal(scene_command((room_input){INPUT_MOVE_AGENT, .move_agent.intent = only_face}),
                     REASON_MALFORMED);
    assert_at(position_of(1), 51, 0, 7);
}

TEST(the_owner_and_the_battle_server_each_repeat_their_own_request) {
    open_field();
    spawn(4, AT(50, 0, 90));
    order((move_intent){.agent_id = 1, .strategy = STRATEGY_NAV_MOVE, .target_agent = 4});
    walk(NOWHERE, EAST);
    order(only_face);
    assert_at(last_said(OUTPUT_MOVE, 1)->end, 50, 0, 90);
    assert_at(answer_to(ask(only_face))->end, 499, 0, 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_leaper_that_is_rooted_stopped_or_knocked_back_comes_down_where_it_is),
        SCENE_TEST(with_no_ground_that_it_may_stand_on_it_finishes_the_crossing_at_its_own_speed),
        SCENE_TEST(a_knockback_over_a_chasm_waits_for_the_landing_whatever_else_comes),
        SCENE_TEST(the_reserve_refills_after_a_crossing_that_was_finished_with_no_pace),
        SCENE_TEST(the_reserve_refills_after_an_order_that_was_faster_than_the_pace),
        SCENE_TEST(a_climber_that_is_rooted_near_the_top_falls_to_the_bottom),
        SCENE_TEST(the_battle_servers_stop_ends_a_dash_at_once),
        SCENE_TEST(a_jump_or_blink_stops_before_a_shut_door_on_its_own_floor),
        SCENE_TEST(an_update_never_repeats_a_leap_or_a_push),
        SCENE_TEST(the_owner_and_the_battle_server_each_repeat_their_own_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
