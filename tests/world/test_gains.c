// What a cheat tries with the help of the battle server, of rounding and of links.
#include "scene.h"

#define EAST AT(499, 0, 5)

static void open_field(void) {
    scene_open(SLABS("]", {0, 0, 500, 100, 0, 0}));
    spawn(1, AT(50, 0, 5));
    scene_wait(1000);
}

TEST(steps_of_following_refill_nothing) {
    open_field();
    spawn(4, AT(100, 0, 5));
    set_speed(4, 60000);
    order((move_intent){
        .agent_id = 4, .strategy = STRATEGY_NAV_MOVE, .target = EAST, .speed = 50000});
    uint64_t began = scene.now;
    while (scene.now < began + 8000) {
        order((move_intent){.agent_id = 1, .strategy = STRATEGY_NAV_MOVE, .target_agent = 4});
        scene_wait(510);
        walk(AT(position_of(1).x / 1000.0 + 2.4, 0, 5), EAST);
    }
    assert_in_range(position_of(1).x - 50000, 5 * (scene.now - began),
                    5 * (scene.now - began) + 2500);
    assert_true(count_said(OUTPUT_VIOLATION, 1) > 10);
}

TEST(an_owner_with_no_reserve_may_still_lag_behind_the_steps_of_following) {
    scene_open(SLABS("]", {0, 0, 500, 100, 0, 0}));
    spawn(1, AT(50, 0, 5));
    spawn(4, AT(52, 0, 5));
    lead(4, STRATEGY_NAV_MOVE, EAST);
    order((move_intent){.agent_id = 1, .strategy = STRATEGY_NAV_MOVE, .target_agent = 4});
    scene_wait(3010);
    assert_true(is_believed(walk(AT(position_of(1).x / 1000.0 - 3.5, 0, 5), AT(50, 0, 20))));
}

// Its leader blinks to the other side, or further on. The owner claims a spot 6.5 m from the agent.
TEST(the_leash_is_longer_for_an_owner_who_has_not_heard_that_its_follower_turned) {
    for (int turns = 0; turns < 2; turns++) {
        scene_open(SLABS("]", {0, 0, 500, 100, 0, 0}));
        spawn(1, AT(100, 0, 50));
        spawn(4, AT(200, 0, 50));
        scene_wait(1000);
        order((move_intent){.agent_id = 1, .strategy = STRATEGY_NAV_MOVE, .target_agent = 4});
        scene_wait(2000);
        order((move_intent){
            .agent_id = 4, .strategy = STRATEGY_TELEPORT, .target = AT(turns ? 10 : 300, 0, 50)});
        scene_wait(650);
        double x = position_of(1).x / 1000.0;
        optional_vec3 claim = turns ? AT(x + 6.5, 0, 50) : AT(x - 4, 0, 55.1);
        assert_int_equal(is_believed(walk(claim, AT(200, 0, 50))), turns);
    }
}

TEST(a_follower_cannot_claim_its_way_back_along_a_knockback) {
    scene_open(SLABS("]", {0, 0, 500, 100, 0, 0}));
    spawn(1, AT(50, 0, 50));
    spawn(4, AT(400, 0, 50));
    order((move_intent){.agent_id = 1, .strategy = STRATEGY_NAV_MOVE, .target_agent = 4});
    order((move_intent){
        .agent_id = 1, .strategy = STRATEGY_KNOCKBACK, .target = AT(50, 0, 54), .speed = 40000});
    scene_wait(120);
    assert_false(is_believed(walk(AT(50, 0, 50), AT(50, 0, 20))));
}

TEST(rounding_gains_nothing_at_any_speed_or_heading) {
    static const uint32_t speeds[] = {500, 5000};
    for (uint32_t i = 0; i < 24; i++) {
        uint32_t speed = speeds[i % 2];
        open_field();
        set_speed(1, speed);
        double heading = 0.06 * i, length = i % 3 ? 20 : speed * 0.0165 / 1000;
        for (int frame = 0; frame < 600; frame++) {
            ask_on_epoch(
                (move_intent){.strategy = STRATEGY_LINE,
                              .target = AT(length * cos(heading), 0, length * sin(heading)),
                              .relative = true},
                0);
            scene_wait(17);
        }
        double walked = vec3_distance(position_of(1), AT(50, 0, 5).value),
               allowed = 600 * 17 * speed / 1000.0;
        assert_in_range(lround(walked), lround(allowed * 0.88), lround(allowed) + 3);
    }
}

TEST(a_ladder_is_charged_its_height) {
    scene_open(
        SLABS("], \"links\": [{\"name\": \"ladder\", \"start\": [5, 0, 5], \"end\": [5, 4, 5]}]",
              {0, 0, 10, 10, 0, 0}, {0, 0, 10, 10, 4, 4}));
    spawn(1, AT(5, 0, 5));
    scene_wait(5000);
    assert_false(is_believed(walk(AT(5, 4, 5), AT(6, 0, 5))));
    assert_int_equal(count_said(OUTPUT_VIOLATION, 1), 1);
    scene_wait(5000);
    walk(NOWHERE, AT(8, 4, 5));
    scene_wait(1100);
    assert_true(is_believed(walk(AT(5.5, 4, 5), AT(8, 4, 5))));
}

static bool is_believed_after_ten_slows(double ahead, double aside) {
    open_field();
    walk(NOWHERE, EAST);
    for (int slow = 0; slow < 10; slow++) {
        set_speed(1, 1000);
        scene_wait(1000);
        set_speed(1, SPEED);
        scene_wait(2500);
    }
    return is_believed(walk(AT(position_of(1).x / 1000.0 + ahead, 0, 5 + aside), EAST));
}

TEST(the_leash_at_most_doubles_and_reaches_two_seconds_behind_on_the_route) {
    assert_true(is_believed_after_ten_slows(0, 9.9));
    assert_false(is_believed_after_ten_slows(0, 10.1));
    assert_false(is_believed_after_ten_slows(10.1, 0));
    assert_true(is_believed_after_ten_slows(-10.4, 0));
    assert_false(is_believed_after_ten_slows(-10.6, 0));
}

TEST(a_lapsed_grant_excuses_no_more_than_its_range) {
    for (int far = 0; far < 2; far++) {
        open_field();
        give_grant((grant_input){1, 1, STRATEGY_DASH, 8000, 20000, .lifetime = 10});
        scene_wait(100);
        ask((move_intent){
            .strategy = STRATEGY_DASH, .source = AT(50, 0, 5), .target = EAST, .grant_id = 1});
        assert_false(is_believed(walk(AT(far ? 62 : 58, 0, 5), EAST)));
        assert_int_equal(count_said(OUTPUT_VIOLATION, 1), far);
    }
}

TEST(a_speed_of_0_excuses_no_more_than_setting_out_before_hearing_of_it) {
    for (int far = 0; far < 2; far++) {
        open_field();
        set_speed(1, 0);
        walk(AT(50, 0, 5), EAST);
        scene_wait(600);
        ask((move_intent){.strategy = STRATEGY_STOP, .source = AT(far ? 58 : 53, 0, 5)});
        assert_at(position_of(1), 50, 0, 5);
        assert_int_equal(count_said(OUTPUT_VIOLATION, 1), far);
    }
}

TEST(a_target_that_was_just_cut_off_excuses_no_more_than_setting_out_for_it) {
    for (int far = 0; far < 2; far++) {
        scene_open(SLABS("], \"doors\": [{\"name\": \"gate\", \"box\": {\"min\": [100, -1, 0], "
                         "\"max\": [101, 1, 10]}}]",
                         {0, 0, 100, 10, 0, 0}, {100, 0, 101, 10, 0, 0}, {101, 0, 120, 10, 0, 0}));
        spawn(1, AT(50, 0, 5));
        scene_wait(1000);
        set_door("gate", true);
        assert_int_equal(answer_to(walk(AT(50, 0, 5), AT(110, 0, 5)))->reason,
                         REASON_INCOMPLETE_PATH);
        scene_wait(1000);
        assert_false(is_believed(walk(AT(far ? 59 : 55, 0, 5), AT(1, 0, 1))));
        assert_int_equal(count_said(OUTPUT_VIOLATION, 1), far);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(steps_of_following_refill_nothing),
        SCENE_TEST(an_owner_with_no_reserve_may_still_lag_behind_the_steps_of_following),
        SCENE_TEST(the_leash_is_longer_for_an_owner_who_has_not_heard_that_its_follower_turned),
        SCENE_TEST(a_follower_cannot_claim_its_way_back_along_a_knockback),
        SCENE_TEST(rounding_gains_nothing_at_any_speed_or_heading),
        SCENE_TEST(a_ladder_is_charged_its_height),
        SCENE_TEST(the_leash_at_most_doubles_and_reaches_two_seconds_behind_on_the_route),
        SCENE_TEST(a_lapsed_grant_excuses_no_more_than_its_range),
        SCENE_TEST(a_speed_of_0_excuses_no_more_than_setting_out_before_hearing_of_it),
        SCENE_TEST(a_target_that_was_just_cut_off_excuses_no_more_than_setting_out_for_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
