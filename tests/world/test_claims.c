// Fair movement, to the millisecond.
#include "scene.h"

#define CREDIT_M 2.5
#define EAST AT(199, 0, 5)

static void open_field(void) {
    scene_open(SLABS("]", {0, 0, 200, 40, 0, 0}));
    spawn(1, AT(10, 0, 5));
}

// A 10 m link from (10, 0, 5), and a one-way drop from (28, 0, 5) with no way back.
static void open_links(void) {
    scene_open(
        SLABS("], \"links\": [{\"name\": \"rope\", \"start\": [10, 0, 5], \"end\": [20, 0, 5]},"
              "{\"name\": \"drop\", \"start\": [28, 0, 5], \"end\": [29, -4, 5], "
              "\"bidirectional\": false}]",
              {0, 0, 10, 10, 0, 0}, {20, 0, 28, 10, 0, 0}, {28.5, 0, 40, 10, -4, -4}));
}

static void grant(uint32_t id, move_strategy strategy) {
    grant_input terms = {1, id, strategy, .range = 8000, .speed = 20000};
    assert_int_equal(scene_command((room_input){.kind = INPUT_GRANT, .grant = terms}), REASON_NONE);
}

static uint32_t dash(uint32_t id, optional_vec3 source, optional_vec3 target) {
    return ask((move_intent){
        .strategy = STRATEGY_DASH, .source = source, .target = target, .grant_id = id});
}

TEST(a_new_agent_has_nothing_in_reserve_and_a_rested_one_a_credit) {
    open_field();
    assert_false(is_believed(walk(AT(10.5, 0, 5), AT(10, 0, 5))));
    scene_wait(60000);
    assert_false(is_believed(walk(AT(10.001 + CREDIT_M, 0, 5), AT(10, 0, 5))));
    assert_string_equal(last_said(OUTPUT_VIOLATION, 1)->rule, "odometer");
    assert_true(is_believed(walk(AT(10 + CREDIT_M, 0, 5), EAST)));
    assert_at(position_of(1), 10 + CREDIT_M, 0, 5);
}

TEST(rounding_at_an_empty_reserve_is_no_offence_and_gains_nothing) {
    open_field();
    uint32_t sequence = walk(AT(10.004, 0, 5), EAST);
    assert_int_equal(answer_to(sequence)->move.epoch, 0);
    assert_int_equal(answer_to(sequence)->start.x, 10000);
    assert_int_equal(count_said(OUTPUT_VIOLATION, 0), 0);
}

TEST(many_small_hops_gain_one_credit_at_most) {
    for (uint64_t idle = 0; idle <= 60000; idle += 60000) {
        open_field();
        scene_wait(idle);
        for (int hop = 0; hop < 200; hop++) {
            walk(AT(position_of(1).x / 1000.0 + 0.4, 0, 5), EAST);
            scene_wait(10);
        }
        assert_in_range(position_of(1).x - 10000, 9000, 10000 + (idle ? 2500 : 0));
        assert_true(count_said(OUTPUT_VIOLATION, 1) > 50);
    }
}

TEST(crawling_saves_up_no_more_than_a_credit) {
    open_field();
    ask((move_intent){.strategy = STRATEGY_NAV_MOVE, .target = EAST, .speed = 100});
    scene_wait(10000);
    assert_false(is_believed(walk(AT(11.1 + CREDIT_M, 0, 5), EAST)));
}

// Steps of 0.25 m, sent every 50 ms.
static double step(double x, int count, uint64_t interval) {
    for (int i = 0; i < count; i++) {
        scene_wait(interval);
        walk(AT(x += 0.25, 0, 5), EAST);
    }
    return x;
}

TEST(a_backlog_and_a_late_slow_are_not_speeding_but_keeping_it_up_is) {
    open_field();
    scene_wait(1000);
    double x = step(10, 20, 50);
    scene_wait(400);
    x = step(x, 8, 0);
    set_speed(1, SPEED / 2);
    x = step(x, 12, 50);
    x = step(x, 40, 100);
    scene_wait(10);
    assert_int_equal(count_said(OUTPUT_VIOLATION, 0), 0);
    assert_int_equal(last_said(OUTPUT_MOVE, 1)->move.epoch, 0);
    step(x, 80, 50);
    assert_true(count_said(OUTPUT_VIOLATION, 0) > 0);
}

TEST(ignoring_a_slow_gains_the_grace_and_no_more) {
    for (int over = 0; over < 2; over++) {
        open_field();
        scene_wait(1000);
        walk(AT(10 + CREDIT_M, 0, 5), EAST);
        set_speed(1, 1000);
        scene_wait(2000);
        assert_int_equal(is_believed(walk(AT(12.5 + 2 + 3 + over * 0.03, 0, 5), EAST)), !over);
    }
}

TEST(a_falling_credit_does_not_shrink_the_reserve_before_the_newest_of_a_backlog) {
    open_field();
    scene_wait(1000);
    set_speed(1, 1000);
    scene_wait(1200);
    uint32_t first = walk(AT(12.3, 0, 5), EAST), newest = walk(AT(12.4, 0, 5), EAST);
    scene_wait(10);
    assert_int_equal(answer_to(first)->reason, REASON_STALE_VERSION);
    assert_true(is_believed(newest));
}

TEST(the_leash_lengthens_for_an_owner_who_hears_of_each_slow_late) {
    open_field();
    walk(NOWHERE, EAST);
    for (int slow = 0; slow < 3; slow++) {
        set_speed(1, 1000);
        scene_wait(1000);
        set_speed(1, SPEED);
        scene_wait(1000);
    }
    assert_true(is_believed(walk(AT(10 + 3 * (6 + 2.4), 0, 5), EAST)));
}

TEST(announcing_one_move_while_making_another_breaks_the_leash) {
    open_field();
    walk(NOWHERE, EAST);
    scene_wait(2000);
    assert_false(is_believed(walk(AT(10, 0, 14), EAST)));
    assert_string_equal(last_said(OUTPUT_VIOLATION, 1)->rule, "leash");
}

TEST(a_fast_owner_may_be_aside_by_its_connections_whole_delay) {
    open_field();
    set_speed(1, 10000);
    walk(NOWHERE, EAST);
    scene_wait(3000);
    assert_true(is_believed(walk(AT(40 - 6.25, 0, 6), AT(199, 0, 6))));
    scene_wait(3000);
    assert_false(is_believed(walk(AT(63.75 - 7.6, 0, 7), EAST)));
}

TEST(the_servers_own_end_at_any_wall_is_believed) {
    scene_open(SLABS("]", {0, 0, 10.007, 3.001, 7, 7}, {0, 3.001, 4.003, 9.999, 7, 7},
                     {10.007, 1, 13, 2, 7, 8.111}));
    spawn(1, AT(2, 7, 2));
    optional_vec3 source = AT(2, 7, 2);
    for (int i = 0; i < 720; i++) {
        double angle = i * 2.4;
        uint32_t sequence = ask((move_intent){.strategy = i % 3 ? STRATEGY_LINE : STRATEGY_SLIDE,
                                              .source = source,
                                              .target = AT(30 * cos(angle), 0, 30 * sin(angle)),
                                              .relative = true});
        assert_true(is_believed(sequence));
        assert_true(vec3_equal(answer_to(sequence)->start, source.value));
        assert_true(answer_to(sequence)->move.corrections & CORRECTION_CUT_SHORT);
        source.value = answer_to(sequence)->end;
        scene_wait(answer_to(sequence)->move.duration + 20);
    }
}

TEST(requests_beyond_the_rate_wait_and_the_last_one_counts) {
    scene.movement.moves_per_second = 10;
    open_field();
    uint32_t last = 0;
    for (int i = 1; i <= 200; i++) {
        last = walk(NOWHERE, AT(10, 0, 5 + i / 10.0));
        scene_wait(5);
    }
    scene_wait(100);
    assert_in_range(count_said(OUTPUT_MOVE, 1), 11, 13);
    assert_int_equal(count_said(OUTPUT_MOVE, 1) + count_said(OUTPUT_REJECTED, 1), 200);
    assert_int_equal(last_said(OUTPUT_REJECTED, 1)->reason, REASON_STALE_VERSION);
    assert_at(answer_to(last)->end, 10, 0, 25);
}

TEST(a_waiting_grant_is_never_replaced_and_the_newest_walk_waits_behind_it) {
    open_field();
    grant(1, STRATEGY_DASH);
    grant(2, STRATEGY_DASH);
    uint64_t began = scene.now;
    dash(1, NOWHERE, AT(18, 0, 5));
    uint32_t second = dash(2, AT(18, 0, 5), AT(26, 0, 5));
    uint32_t older = walk(AT(26, 0, 5), EAST), newer = walk(AT(26, 0, 5), AT(26, 0, 20));
    scene_wait(1000);
    assert_int_equal(answer_to(second)->move.start_time, began + 400);
    assert_int_equal(answer_to(older)->reason, REASON_STALE_VERSION);
    assert_int_equal(answer_to(newer)->move.start_time, began + 800);
    assert_true(is_believed(second) && is_believed(newer));
}

TEST(a_leap_on_a_grant_just_revoked_is_put_back_without_blame) {
    open_field();
    grant(1, STRATEGY_DASH);
    scene_command((room_input){.kind = INPUT_REVOKE_GRANT, .revoke_grant = {1, 1}});
    scene_wait(100);
    assert_int_equal(answer_to(dash(1, NOWHERE, AT(18, 0, 5)))->reason, REASON_STRATEGY_FORBIDDEN);
    assert_false(is_believed(walk(AT(18, 0, 5), EAST)));
    assert_int_equal(count_said(OUTPUT_VIOLATION, 0), 0);
    assert_false(is_believed(walk(AT(18, 0, 5), EAST)));
    assert_int_equal(count_said(OUTPUT_VIOLATION, 0), 1);
}

TEST(input_waits_for_a_link_whether_or_not_it_claims) {
    const optional_vec3 sources[] = {NOWHERE, AT(16, 0, 5), AT(20, 0, 5)};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        open_links();
        spawn(1, AT(10, 0, 5));
        scene_wait(1000);
        uint64_t began = scene.now;
        walk(NOWHERE, AT(25, 0, 5));
        scene_wait(1700);
        uint32_t sequence = walk(sources[i], AT(21, 0, 9));
        scene_wait(1000);
        assert_true(is_believed(sequence));
        assert_int_equal(answer_to(sequence)->move.start_time, began + 2000);
        assert_at(answer_to(sequence)->start, 20, 0, 5);
    }
}

TEST(an_owner_who_turned_aside_before_a_link_stays_off_it_but_cannot_come_back_from_afar) {
    for (int late = 0; late < 2; late++) {
        open_links();
        spawn(1, AT(9, 0, 5));
        walk(NOWHERE, AT(25, 0, 5));
        scene_wait(late ? 1400 : 500);
        uint32_t sequence = walk(AT(9.9, 0, 6), AT(1, 0, 1));
        scene_wait(2000);
        assert_int_equal(is_believed(sequence), !late);
        assert_at(answer_to(sequence)->start, late ? 20 : 9.9, 0, late ? 5 : 6);
    }
}

TEST(a_late_owner_under_a_links_landing_has_not_crossed_it) {
    scene_open(
        SLABS("], \"links\": [{\"name\": \"ladder\", \"start\": [3, 0, 5], \"end\": [7, 2, 5]}]",
              {0, 0, 10, 10, 0, 0}, {6, 0, 10, 10, 2, 2}));
    spawn(1, AT(7, 0, 5));
    walk(NOWHERE, AT(9, 2, 5));
    scene_wait(850);
    assert_true(is_believed(walk(AT(6.5, 0, 5), AT(1, 0, 1))));
}

TEST(an_owner_who_landed_before_it_heard_of_a_slow_is_not_kept_waiting) {
    open_links();
    spawn(1, AT(10, 0, 5));
    scene_wait(1000);
    walk(NOWHERE, AT(27, 0, 5));
    scene_wait(1500);
    set_speed(1, 1000);
    scene_wait(600);
    uint32_t landed = walk(AT(20.5, 0, 5), AT(27, 0, 5));
    scene_wait(2000);
    uint32_t later = walk(AT(22.5, 0, 5), AT(27, 0, 5));
    assert_true(is_believed(landed) && is_believed(later));
}

TEST(a_late_owner_may_still_be_above_a_drop_but_nobody_climbs_it) {
    open_links();
    spawn(1, AT(27, 0, 5));
    walk(NOWHERE, AT(30, -4, 5));
    scene_wait(1050);
    assert_int_equal(position_of(1).y, -4000);
    // Beside its route, where being behind on that does not explain it.
    assert_true(is_believed(walk(AT(28, 0, 5.55), AT(30, -4, 5))));
    scene_wait(60000);
    assert_false(is_believed(walk(AT(27.9, 0, 5), AT(30, -4, 5))));
    assert_false(is_believed(walk(AT(27.9, 0, 5), AT(30, -4, 5))));
}

TEST(positions_of_the_last_second_survive_new_moves) {
    open_field();
    walk(NOWHERE, EAST);
    scene_wait(2000);
    walk(NOWHERE, AT(20, 0, 39));
    scene_wait(300);
    lead(1, STRATEGY_TELEPORT, AT(100, 0, 5));
    scene_wait(100);
    static const double expected[][3] = {{5000, 17, 5}, {600, 19, 5}, {200, 20, 6}, {50, 100, 5}};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        get_positions_input asked = {.time = scene.now - (uint64_t)expected[i][0]};
        scene_command((room_input){.kind = INPUT_GET_POSITIONS, .get_positions = asked});
        assert_at(last_said(OUTPUT_REPLY, 0)->end, expected[i][1], 0, expected[i][2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_new_agent_has_nothing_in_reserve_and_a_rested_one_a_credit),
        SCENE_TEST(rounding_at_an_empty_reserve_is_no_offence_and_gains_nothing),
        SCENE_TEST(many_small_hops_gain_one_credit_at_most),
        SCENE_TEST(crawling_saves_up_no_more_than_a_credit),
        SCENE_TEST(a_backlog_and_a_late_slow_are_not_speeding_but_keeping_it_up_is),
        SCENE_TEST(ignoring_a_slow_gains_the_grace_and_no_more),
        SCENE_TEST(a_falling_credit_does_not_shrink_the_reserve_before_the_newest_of_a_backlog),
        SCENE_TEST(the_leash_lengthens_for_an_owner_who_hears_of_each_slow_late),
        SCENE_TEST(announcing_one_move_while_making_another_breaks_the_leash),
        SCENE_TEST(a_fast_owner_may_be_aside_by_its_connections_whole_delay),
        SCENE_TEST(the_servers_own_end_at_any_wall_is_believed),
        SCENE_TEST(requests_beyond_the_rate_wait_and_the_last_one_counts),
        SCENE_TEST(a_waiting_grant_is_never_replaced_and_the_newest_walk_waits_behind_it),
        SCENE_TEST(a_leap_on_a_grant_just_revoked_is_put_back_without_blame),
        SCENE_TEST(input_waits_for_a_link_whether_or_not_it_claims),
        SCENE_TEST(
            an_owner_who_turned_aside_before_a_link_stays_off_it_but_cannot_come_back_from_afar),
        SCENE_TEST(a_late_owner_under_a_links_landing_has_not_crossed_it),
        SCENE_TEST(an_owner_who_landed_before_it_heard_of_a_slow_is_not_kept_waiting),

        SCENE_TEST(a_late_owner_may_still_be_above_a_drop_but_nobody_climbs_it),
        SCENE_TEST(positions_of_the_last_second_survive_new_moves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
