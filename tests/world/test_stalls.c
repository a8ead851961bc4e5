// Connections that stall, and a daemon that does.
#include "obstacle_scene.h"

#define EAST AT(499, 0, 5)

static void open_field(void) {
    scene_open(SLABS("]", {0, 0, 500, 100, 0, 0}));
    spawn(1, AT(50, 0, 5));
    scene_wait(1000);
}

// Claims 50 ms of running apart, which arrive `interval` apart. Gives where the last one is.
static double run(double x, double step, int count, uint64_t interval) {
    for (int i = 0; i < count; i++) {
        scene_wait(interval);
        walk(AT(x += step, 0, 5), step > 0 ? EAST : AT(1, 0, 5));
    }
    return x;
}

static void assert_never_corrected(void) {
    scene_wait(3000);
    assert_int_equal(count_said(OUTPUT_VIOLATION, 0), 0);
    assert_int_equal(last_said(OUTPUT_MOVE, 1)->move.epoch, 0);
}

static void stall_daemon(uint32_t length) {
    scene_apply((room_input){INPUT_DAEMON_STALLED, .stall_length = length});
    scene_wait(length);
}

TEST(an_owner_who_keeps_to_its_move_rides_out_two_seconds_and_loses_nothing) {
    for (int held = 4; held <= 40; held += 2) {
        for (uint64_t interval = 0; interval <= 10; interval += 5) {
            open_field();
            double x = run(50, 0.25, 20, 50);
            scene_wait(50 * (uint64_t)held);
            x = run(x, 0.25, held + (int)(held * (int)interval / (50 - (int)interval)), interval);
            x = run(x, 0.25, 40, 50);
            assert_near(position_of(1).x, x * 1000, 1);
            assert_never_corrected();
        }
    }
}

TEST(an_owner_may_turn_round_during_a_stall_of_a_second) {
    open_field();
    double x = run(50, 0.25, 20, 50);
    scene_wait(1000);
    run(run(x, -0.25, 20, 0), -0.25, 40, 50);
    assert_never_corrected();
}

TEST(an_owner_who_set_out_during_a_stall_is_played_out_late_and_gains_nothing) {
    open_field();
    uint64_t began = scene.now;
    double x = run(50, 0.25, 20, 0);
    for (int i = 0; i < 60; i++) {
        x = run(x, 0.25, 1, 50);
        assert_true(position_of(1).x <= 50000 + 2500 + 5 * (int32_t)(scene.now - began));
    }
    uint32_t stop = ask((move_intent){.strategy = STRATEGY_STOP, .source = AT(x, 0, 5)});
    assert_never_corrected();
    assert_at(answer_to(stop)->end, x, 0, 5);
}

TEST(a_pretended_stall_gives_back_only_what_it_cost_and_not_for_long) {
    static const struct {
        uint64_t wait;
        double hop;
        bool is_believed;
    } cases[] = {{0, 10.4, true}, {0, 10.6, false}, {600, 10.4, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        open_field();
        walk(NOWHERE, EAST);
        scene_wait(3000);
        assert_true(is_believed(walk(AT(57, 0, 5), EAST)));
        scene_wait(cases[i].wait);
        uint32_t hop = walk(AT(position_of(1).x / 1000.0 + cases[i].hop, 0, 5), EAST);
        scene_wait(5000);
        assert_int_equal(is_believed(hop), cases[i].is_believed);
    }
}

TEST(time_in_which_the_daemon_did_not_read_counts_against_nobody) {
    for (int kind = 0; kind < 3; kind++) {
        open_field();
        double x = kind ? run(50, 0.25, 20, 50) : 50;
        stall_daemon(3000);
        double step = kind == 2 ? -0.25 : 0.25;
        x = run(run(x, step, 60, 0), step, 20, 50);
        assert_near(position_of(1).x, x * 1000, 1);
        assert_never_corrected();
    }
}

TEST(a_stall_of_the_daemon_is_not_counted_twice) {
    open_field();
    walk(NOWHERE, EAST);
    stall_daemon(1000);
    assert_false(is_believed(walk(AT(57.6, 0, 5), EAST)));
}

TEST(a_grant_does_not_lapse_while_the_daemon_is_not_reading) {
    open_field();
    give_grant((grant_input){1, 1, STRATEGY_DASH, 8000, 20000, .lifetime = 300});
    stall_daemon(700);
    assert_true(
        is_believed(ask((move_intent){.strategy = STRATEGY_DASH, .target = EAST, .grant_id = 1})));
}

TEST(an_obstacle_on_the_way_already_walked_costs_a_late_owner_no_reserve) {
    scene_open(SLABS("]", {0, 0, 100, 100, 0, 0}));
    spawn(1, AT(10, 0, 50));
    scene_wait(1000);
    walk(AT(10, 0, 50), AT(90, 0, 50));
    scene_wait(480);
    put(BOX(1, AT(11.5, 0, 50), 0.2, 0.2));
    assert_true(is_believed(walk(AT(10.2, 0, 50), AT(10.2, 0, 90))));
    scene_wait(20);
    assert_true(is_believed(walk(AT(10.2, 0, 52.5), AT(10.2, 0, 90))));
}

TEST(an_obstacle_on_the_way_of_a_knockback_lets_no_claim_go_back_along_it) {
    scene_open(SLABS("]", {0, 0, 100, 100, 0, 0}));
    spawn(1, AT(10, 0, 50));
    order(
        (move_intent){1, .strategy = STRATEGY_KNOCKBACK, .target = AT(14, 0, 50), .speed = 20000});
    scene_wait(200);
    put(BOX(1, AT(12.5, 0, 50), 0.2, 0.2));
    assert_false(is_believed(walk(AT(10.2, 0, 50), AT(10.2, 0, 90))));
}

TEST(an_obstacle_over_the_start_of_a_walk_gives_no_head_start_from_its_edge) {
    scene_open(SLABS("]", {0, 0, 100, 100, 0, 0}));
    spawn(1, AT(10, 0, 50));
    walk(AT(10, 0, 50), AT(90, 0, 50));
    scene_wait(400);
    double edge = 50.3 - scene.profile.ground.radius / 1000.0;
    put(BOX(1, AT(10, 0, edge - 0.5), 1, 1));
    assert_false(is_believed(walk(AT(10, 0, 52.2), AT(10, 0, 90))));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(an_owner_who_keeps_to_its_move_rides_out_two_seconds_and_loses_nothing),
        SCENE_TEST(an_owner_may_turn_round_during_a_stall_of_a_second),
        SCENE_TEST(an_owner_who_set_out_during_a_stall_is_played_out_late_and_gains_nothing),
        SCENE_TEST(a_pretended_stall_gives_back_only_what_it_cost_and_not_for_long),
        SCENE_TEST(time_in_which_the_daemon_did_not_read_counts_against_nobody),
        SCENE_TEST(a_stall_of_the_daemon_is_not_counted_twice),
        SCENE_TEST(a_grant_does_not_lapse_while_the_daemon_is_not_reading),
        SCENE_TEST(an_obstacle_on_the_way_already_walked_costs_a_late_owner_no_reserve),
        SCENE_TEST(an_obstacle_on_the_way_of_a_knockback_lets_no_claim_go_back_along_it),
        SCENE_TEST(an_obstacle_over_the_start_of_a_walk_gives_no_head_start_from_its_edge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
