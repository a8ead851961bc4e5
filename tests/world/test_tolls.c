// What claims gain among zones that change speed.
#include "world/fairness/claim.h"
#include "world/snapshot.h"
#include "zone_scene.h"

// A smaller toll slows nobody.
#define UNCHARGED_MS 200

static uint32_t full_speed_told(void) {
    return count_said(OUTPUT_AGENT, 1) ? last_said(OUTPUT_AGENT, 1)->speed : SPEED;
}

// 2 m wide or less, from x = 10 on.
static void lay_bands(uint32_t percent, double width, double spacing) {
    open_field();
    for (uint32_t i = 0; 10 + spacing * i < 190; i++)
        ZONE(STRIP(10 + spacing * i, 10 + spacing * i + width), 1 + i, .speed_percent = percent);
    spawn(1, AT(9.9, 0, 50));
    spawn(4, AT(9.9, 0, 40));
    scene_wait(1000);
}

// The milliseconds that the battle server's agent takes to get as far as agent 1 is now.
static double honest_time_to_catch_up(void) {
    uint64_t began = scene.now;
    lead(4, STRATEGY_NAV_MOVE, AT(position_of(1).x / 1000.0, 0, 40));
    while (position_of(4).x < position_of(1).x)
        scene_wait(10);
    return (double)(scene.now - began);
}

// A cheat can work this out.
static bool claim_would_fail(optional_vec3 source) {
    return claim_judge(scene.room, find_agent(scene.room, 1), source.value).broken_rule;
}

// Every so often it hops as far east as is believed, and stands there or walks along the bands.
static double time_gained_by_hopping(uint32_t pause, bool feints) {
    const uint32_t duration = 24000;
    for (uint32_t time = 0; time < duration; time += pause) {
        double x = position_of(1).x / 1000.0, z = position_of(1).z / 1000.0;
        for (int tenths = 75; tenths > 0; tenths -= 3) {
            optional_vec3 source = AT(x + tenths / 10.0, 0, feints ? 50 : z);
            if (x + tenths / 10.0 > 190 || claim_would_fail(source))
                continue;
            ask((move_intent){.strategy = feints ? STRATEGY_LINE : STRATEGY_STOP,
                              .source = source,
                              .target = feints ? AT(x + tenths / 10.0, 0, 99) : NOWHERE});
            break;
        }
        scene_wait(pause);
    }
    ask((move_intent){.strategy = STRATEGY_STOP});
    uint64_t stopped = scene.now;
    // A toll that is still due counts as time spent.
    while (room_next_wake(scene.room) != ROOM_NEVER)
        scene_wait(10);
    double spent = duration + (double)(scene.now - stopped);
    return honest_time_to_catch_up() - spent;
}

TEST(claiming_across_zones_again_and_again_gains_the_grace_of_one_slow) {
    static const struct {
        uint32_t percent;
        double width, spacing, grace;
    } fields[] = {{10, 2, 5, 7250}, {50, 2, 2.5, 1250}, {300, 0.5, 7, 2000}, {20, 0.3, 1, 3500}};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        for (uint32_t pause = 100; pause <= 500; pause += 200)
            for (int feints = 0; feints < 2; feints++) {
                lay_bands(fields[i].percent, fields[i].width, fields[i].spacing);
                double gained = time_gained_by_hopping(pause, feints);
                assert_true(position_of(1).x > 15000);
                assert_in_range(lround(fmax(0, gained)), 0, lround(fields[i].grace) + UNCHARGED_MS);
            }
}

static void hop_to(double x) {
    assert_true(is_believed(ask((move_intent){.strategy = STRATEGY_STOP, .source = AT(x, 0, 50)})));
}

TEST(a_toll_keeps_an_agent_slow_for_the_time_that_it_saved) {
    lay_bands(10, 2, 50);
    hop_to(12.1);
    assert_int_equal(full_speed_told(), SPEED);
    scene_wait(500);
    hop_to(9.9);
    // Each hop saved 4.04 s, the pause gave 0.5 s back, and 7.25 s are forgiven.
    assert_int_equal(full_speed_told(), SPEED / 10);
    byte_array saved = {0};
    room_save(scene.room, &saved);
    scene_wait(0);
    snapshot_seal(&saved, (snapshot_bytes){0});
    scene_restore(&saved, 0, 0, 0);
    array_free(&saved);
    scene_apply((room_input){INPUT_PLAYER_CONNECTED, .player_id = 1});
    scene_wait(320);
    assert_int_equal(full_speed_told(), SPEED / 10);
    scene_wait(20);
    assert_int_equal(full_speed_told(), SPEED);
    assert_int_equal(count_said(OUTPUT_VIOLATION, 1), 0);
}

// It steers east at the speed that it was told a round trip ago, and claims ten times a second.
static void steer_late(uint32_t round_trip, uint32_t duration) {
    uint32_t told[100];
    double x = position_of(1).x / 1000.0;
    uint32_t epoch = last_said(OUTPUT_AGENT, 1)->move.epoch;
    for (uint32_t step = 0; step < duration / 10; step++) {
        if (step % 10 == 0)
            ask((move_intent){
                .strategy = STRATEGY_LINE, .source = AT(x, 0, 50), .target = AT(x + 3, 0, 50)});
        told[step % 100] = full_speed_told();
        x += (step < round_trip / 10 ? SPEED : told[(step - round_trip / 10) % 100]) / 1e5;
        scene_wait(10);
    }
    assert_int_equal(count_said(OUTPUT_REJECTED, 1), 0);
    assert_int_equal(last_said(OUTPUT_MOVE, 1)->move.epoch, epoch);
}

TEST(an_honest_player_who_hears_late_is_believed_among_bands) {
    static const uint32_t percents[] = {10, 50, 200};
    for (size_t i = 0; i < COUNT_OF(percents); i++)
        for (uint32_t round_trip = 0; round_trip <= 300; round_trip += 100) {
            lay_bands(percents[i], 2, 5);
            steer_late(round_trip, 20000);
            assert_int_equal(count_said(OUTPUT_VIOLATION, 1), 0);
        }
}

TEST(one_late_crossing_is_forgiven_whole) {
    lay_bands(10, 2, 50);
    steer_late(600, 5000);
    assert_int_equal(full_speed_told(), SPEED);
    assert_int_equal(last_said(OUTPUT_AGENT, 1)->time, last_said(OUTPUT_CROSSING, 0)->time);
}

TEST(a_zone_that_is_cast_on_an_honest_player_slows_it_no_longer_than_it_lasts) {
    open_field();
    spawn(1, AT(9.9, 0, 50));
    scene_wait(1000);
    for (int cast = 0; cast < 8; cast++) {
        ZONE(STRIP(0, 200), 1, .speed_percent = 10, .lifetime = 1000);
        uint64_t ends = scene.now + 1000;
        steer_late(300, 3000);
        assert_int_equal(full_speed_told(), SPEED);
        assert_int_equal(last_said(OUTPUT_AGENT, 1)->time, ends);
    }
}

TEST(neither_a_slight_set_speed_nor_a_heap_of_mild_zones_hides_a_slow) {
    lay_bands(10, 2, 50);
    for (uint32_t id = 10; id < 200; id++)
        ZONE(STRIP(10.5, 11), id, .speed_percent = 99);
    ZONE(STRIP(10, 12), 1);
    ZONE(STRIP(10, 12), 500, .speed_percent = 10);
    for (int hop = 0; hop < 2; hop++) {
        scene_wait(500);
        set_speed(1, SPEED - 1);
        set_speed(1, SPEED);
        hop_to(hop ? 9.9 : 12.1);
    }
    assert_int_equal(full_speed_told(), SPEED / 10);
}

TEST(small_tolls_are_not_paid_by_rests_that_earn_a_hop) {
    lay_bands(50, 0.4, 1.4);
    for (int band = 0; band < 100 && full_speed_told() == SPEED; band++) {
        scene_wait(250);
        hop_to(9.99 + 1.4 * band);
        scene_wait(40);
        hop_to(10.41 + 1.4 * band);
    }
    assert_int_equal(full_speed_told(), SPEED / 2);
    assert_in_range(position_of(1).x, 20000, 60000);
}

TEST(a_claim_round_the_end_of_a_wall_goes_through_the_zone_there) {
    scene_open(SLABS("]", {0, 0, 10, 20, 0, 0}, {10, 9, 10.4, 11, 0, 0}, {10.4, 0, 20, 20, 0, 0}));
    ZONE(CIRCLE(10.2, 0, 10, 1.3), 1, .speed_percent = 10);
    spawn(1, AT(9.9, 0, 8.3));
    for (uint32_t hop = 0; hop < 10 && full_speed_told() == SPEED; hop++) {
        scene_wait(500);
        ask((move_intent){.strategy = STRATEGY_STOP, .source = AT(hop % 2 ? 9.9 : 10.5, 0, 8.3)});
        assert_int_equal(count_said(OUTPUT_CROSSING, 0), 2 + 2 * hop);
    }
    assert_int_equal(full_speed_told(), SPEED / 10);
}

TEST(a_claim_beside_the_end_of_a_blink_has_not_gone_round_the_wall) {
    for (int side = -1; side <= 1; side += 2) {
        scene_open(SLABS("]", {0, 0, 10, 20, 0, 0}, {11, 0, 20, 20, 0, 0}, {10, 0, 11, 2, 0, 0},
                         {10, 18, 11, 20, 0, 0}));
        ZONE(CIRCLE(10.5, 0, 18, 4), 1, .speed_percent = 10);
        spawn(1, AT(9.5, 0, 10));
        give_grant((grant_input){1, 7, STRATEGY_TELEPORT, .range = 3000, .land_anywhere = true});
        scene_wait(1000);
        ask((move_intent){
            .strategy = STRATEGY_TELEPORT, .target = AT(11.5, 0, 10 - 0.05 * side), .grant_id = 7});
        scene_wait(100);
        assert_true(is_believed(ask(
            (move_intent){.strategy = STRATEGY_STOP, .source = AT(11.5, 0, 10 + 0.05 * side)})));
        assert_int_equal(full_speed_told(), SPEED);
    }
}

TEST(one_that_stopped_short_of_a_drop_has_not_gone_round_by_the_ramp) {
    scene_open(SLABS("], \"links\": [{\"name\": \"drop\", \"start\": [9.9, 1, 2], "
                     "\"end\": [11.1, 0, 2], \"bidirectional\": false}]",
                     {0, 0, 10, 12, 1, 1}, {10, 10, 11, 12, 1, 0}, {11, 0, 20, 12, 0, 0}));
    ZONE(CIRCLE(10.5, 0.5, 10, 1), 1, .speed_percent = 10);
    spawn(1, AT(5, 1, 2));
    scene_wait(1000);
    walk(AT(5, 1, 2), AT(18, 0, 2));
    scene_wait(1500);
    assert_true(position_of(1).x > 11100);
    assert_true(
        is_believed(ask((move_intent){.strategy = STRATEGY_STOP, .source = AT(9.8, 1, 2)})));
    assert_int_equal(count_said(OUTPUT_CROSSING, 0), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(claiming_across_zones_again_and_again_gains_the_grace_of_one_slow),
        SCENE_TEST(a_toll_keeps_an_agent_slow_for_the_time_that_it_saved),
        SCENE_TEST(an_honest_player_who_hears_late_is_believed_among_bands),
        SCENE_TEST(one_late_crossing_is_forgiven_whole),
        SCENE_TEST(a_zone_that_is_cast_on_an_honest_player_slows_it_no_longer_than_it_lasts),
        SCENE_TEST(neither_a_slight_set_speed_nor_a_heap_of_mild_zones_hides_a_slow),
        SCENE_TEST(small_tolls_are_not_paid_by_rests_that_earn_a_hop),
        SCENE_TEST(a_claim_round_the_end_of_a_wall_goes_through_the_zone_there),
        SCENE_TEST(a_claim_beside_the_end_of_a_blink_has_not_gone_round_the_wall),
        SCENE_TEST(one_that_stopped_short_of_a_drop_has_not_gone_round_by_the_ramp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
