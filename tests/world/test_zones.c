// Crossings, and what zones do to speed.
#include "zone_scene.h"

#define EAST AT(199, 0, 50)

static reason_code remove_zone(uint32_t id) {
    return scene_command((room_input){INPUT_REMOVE_ZONE, .remove_zone = {id}});
}

// Counting from 0.
static crossing_event nth_crossing(uint32_t n) {
    for (uint32_t i = 0; i < scene.log.count; i++)
        if (scene.log.items[i].kind == OUTPUT_CROSSING && !n--)
            return scene.log.items[i].crossing;
    fail_msg("there are too few crossings");
    return (crossing_event){0};
}

#define assert_crossing(n, zone, agent, enters, at_time)                                           \
    do {                                                                                           \
        crossing_event made = nth_crossing(n);                                                     \
        assert_int_equal(made.zone_id, zone);                                                      \
        assert_int_equal(made.agent_id, agent);                                                    \
        assert_int_equal(made.entered, enters);                                                    \
        assert_in_range(made.time, at_time, (at_time) + 1);                                        \
    } while (0)
#define assert_crossing_count(count) assert_int_equal(count_said(OUTPUT_CROSSING, 0), count)

static uint32_t speed_told(uint32_t agent) {
    return last_said(OUTPUT_MOVE, agent)->move.speed;
}

TEST(a_walker_crosses_at_the_moment_and_the_place) {
    open_field();
    ZONE(CIRCLE(50, 0, 53, 5), 7);
    spawn(4, AT(10, 0, 50));
    uint64_t began = scene.now;
    lead(4, STRATEGY_NAV_MOVE, AT(60, 0, 50));
    scene_wait(12000);
    assert_crossing_count(2);
    assert_crossing(0, 7, 4, true, began + 7200);
    assert_crossing(1, 7, 4, false, began + 8800);
    assert_at(nth_crossing(0).position, 46, 0, 50);
    assert_at(nth_crossing(1).position, 54, 0, 50);
    assert_int_equal(room_next_wake(scene.room), ROOM_NEVER);
}

TEST(the_fastest_dash_misses_no_tooth_of_the_thinnest_comb) {
    open_field();
    nav_shape comb = {.centre = AT(50, 0, 50).value, .point_count = 32};
    for (int32_t i = 0; i < 32; i++)
        comb.points[i] = (nav_xz){i / 2, i == 0 || i == 31 ? -2000
                                         : (i + 1) / 2 % 2 ? 1000
                                                           : -1000};
    ZONE(comb, 1, .speed_percent = 50);
    spawn(4, AT(10, 0, 50));
    order((move_intent){
        .agent_id = 4, .strategy = STRATEGY_DASH, .target = EAST, .speed = SPEED_LIMIT});
    scene_wait(100);
    assert_crossing_count(16);
    for (uint32_t i = 0; i < 16; i++) {
        assert_int_equal(nth_crossing(i).entered, i % 2 == 0);
        assert_int_equal(nth_crossing(i).position.x, 50000 + i);
    }
}

TEST(every_way_in_has_one_way_out) {
    open_field();
    spawn(4, AT(50, 0, 50));
    ZONE(CIRCLE(50, 0, 50, 5), 1, .lifetime = 500);
    uint64_t began = scene.now;
    spawn(5, AT(51, 0, 50));
    lead(4, STRATEGY_TELEPORT, AT(40, 0, 50));
    lead(4, STRATEGY_TELEPORT, AT(60, 0, 50));
    lead(4, STRATEGY_TELEPORT, AT(55, 0, 50));
    scene_command((room_input){INPUT_DESPAWN_AGENT, .despawn_agent = {5}});
    ZONE(CIRCLE(52, 0, 50, 5), 1, .lifetime = 700);
    scene_wait(1000);
    assert_crossing_count(6);
    assert_crossing(0, 1, 4, true, began);
    assert_crossing(1, 1, 5, true, began);
    assert_crossing(2, 1, 4, false, began);
    assert_crossing(3, 1, 4, true, began);
    assert_crossing(4, 1, 5, false, began);
    assert_crossing(5, 1, 4, false, began + 700);
    assert_int_equal(remove_zone(1), REASON_NOT_FOUND);
    ZONE(CIRCLE(52, 0, 50, 5), 1);
    assert_int_equal(remove_zone(1), REASON_NONE);
    assert_crossing(7, 1, 4, false, scene.now);
    assert_int_equal(room_next_wake(scene.room), ROOM_NEVER);
}

TEST(a_claim_across_a_zone_crosses_it_and_a_false_one_does_not) {
    open_field();
    ZONE(STRIP(51, 51.01), 1);
    ZONE(STRIP(70, 90), 2);
    spawn(1, AT(50, 0, 50));
    scene_wait(1000);
    assert_true(is_believed(walk(AT(52, 0, 50), AT(53, 0, 50))));
    assert_crossing(0, 1, 1, true, scene.now);
    assert_crossing(1, 1, 1, false, scene.now);
    assert_false(is_believed(walk(AT(80, 0, 50), AT(53, 0, 50))));
    scene_wait(1000);
    assert_crossing_count(2);
}

TEST(a_zone_goes_with_its_agent_and_ends_with_it) {
    open_field();
    spawn(4, AT(10, 0, 50));
    spawn(5, AT(40, 0, 50));
    spawn(6, AT(100, 0, 50));
    ZONE(CIRCLE(1, 0, 0, 4), 1, .agent_id = 4);
    uint64_t began = scene.now;
    lead(4, STRATEGY_NAV_MOVE, EAST);
    lead(6, STRATEGY_NAV_MOVE, AT(0, 0, 50));
    scene_wait(9000);
    scene_command((room_input){INPUT_DESPAWN_AGENT, .despawn_agent = {4}});
    assert_crossing_count(4);
    assert_crossing(0, 1, 5, true, began + 5000);
    assert_crossing(1, 1, 5, false, began + 6600);
    assert_crossing(2, 1, 6, true, began + 8500);
    assert_crossing(3, 1, 6, false, began + 9000);
    assert_int_equal(room_zone_count(scene.room), 0);
}

TEST(a_zone_acts_on_its_teams_as_they_change) {
    open_field();
    spawn(1, AT(50, 0, 50));
    spawn(2, AT(50, 0, 51));
    ZONE(CIRCLE(50, 0, 50, 5), 1, .teams = 1u << 2, .conceals = true);
    assert_crossing_count(1);
    assert_crossing(0, 1, 2, true, scene.now);
    scene_command((room_input){INPUT_SET_TRAITS, .set_traits = {2, {.teams = 1}}});
    assert_crossing(1, 1, 2, false, scene.now);
    scene_command((room_input){INPUT_ADMIT_PLAYER, .admit_player = {1, 2}});
    assert_crossing(2, 1, 1, true, scene.now);
    assert_crossing_count(3);
}

TEST(a_zone_keeps_to_its_floor_however_that_slopes) {
    // A road dips under a bridge.
    scene_open(SLABS("]", {0, 0, 10, 10, 0, 0}, {10, 0, 20, 10, 0, -4}, {20, 0, 30, 10, -4, -4},
                     {30, 0, 40, 10, -4, 0}, {40, 0, 50, 10, 0, 0}, {23, -20, 27, 30, 0, 0}));
    ZONE(CIRCLE(25, 0, 5, 1.5), 1);
    ZONE(CIRCLE(15, -2, 5, 6), 2);
    nav_shape low = CIRCLE(25, -4, 5, 20);
    low.height = 1000;
    ZONE(low, 3);
    spawn(4, AT(1, 0, 5));
    uint64_t began = scene.now;
    lead(4, STRATEGY_NAV_MOVE, AT(49, 0, 5));
    scene_play(10000);
    assert_crossing_count(4);
    assert_crossing(0, 2, 4, true, began + 1600);
    assert_crossing(1, 3, 4, true, began + 3300);
    assert_crossing(2, 2, 4, false, began + 4000);
    assert_crossing(3, 3, 4, false, began + 6300);
    assert_at(nth_crossing(2).position, 21, -4, 5);
    spawn(5, AT(25, 0, 5));
    assert_crossing_count(5);
    assert_crossing(4, 1, 5, true, scene.now);
}

TEST(a_walker_that_is_slowed_high_above_its_chord_crosses_at_the_true_height) {
    scene_open(SLABS("]", {0, 0, 20, 10, 10, 10}, {20, 0, 30, 10, 10, 0}));
    nav_shape band = CIRCLE(25, 8, 5, 20);
    band.height = 1000;
    ZONE(band, 1, .speed_percent = 20);
    spawn(4, AT(1, 10, 5));
    lead(4, STRATEGY_NAV_MOVE, AT(30, 0, 5));
    scene_play(12000);
    assert_crossing_count(2);
    assert_in_range(nth_crossing(0).position.x, 20995, 21005);
    assert_in_range(nth_crossing(1).position.x, 22995, 23005);
}

TEST(a_rider_is_carried_through_a_zone_and_carries_one) {
    scratch_file("deck.obj", "v -5 0 -5\nv -5 0 5\nv 5 0 5\nv 5 0 -5\nf 1 2 3 4\n");
    scene_open(SLABS(", {\"name\": \"ferry\", \"file\": \"deck.obj\", \"position\": [15, 0, 50]}]",
                     {0, 56, 100, 60, 0, 0}));
    spawn(4, AT(15, 0, 50));
    spawn(5, AT(60, 0, 58));
    ZONE(CIRCLE(30, 0, 50, 1), 1);
    ZONE(CIRCLE(0, 0, 0, 10), 2, .agent_id = 4);
    uint64_t began = scene.now;
    place_part_input glide = {"ferry", .position = AT(95, 0, 50), .duration = 16000};
    scene_apply((room_input){INPUT_PLACE_PART, .place_part = glide});
    scene_play(7000);
    glide.duration = 4500;
    scene_apply((room_input){INPUT_PLACE_PART, .place_part = glide});
    scene_play(8000);
    assert_crossing_count(4);
    assert_crossing(0, 1, 4, true, began + 2800);
    assert_crossing(1, 1, 4, false, began + 3200);
    assert_crossing(2, 2, 5, true, began + 7400);
    assert_crossing(3, 2, 5, false, began + 8600);
    assert_int_equal(room_next_wake(scene.room), ROOM_NEVER);
}

TEST(the_strongest_slow_and_the_strongest_haste_apply) {
    open_field();
    ZONE(STRIP(20, 60), 1, .speed_percent = 50);
    ZONE(STRIP(25, 60), 2, .speed_percent = 80);
    ZONE(STRIP(30, 60), 3, .speed_percent = 150);
    ZONE(STRIP(30, 60), 4, .speed_percent = 120);
    spawn(1, AT(10, 0, 50));
    walk(NOWHERE, EAST);
    uint32_t epoch = last_said(OUTPUT_MOVE, 1)->move.epoch;
    scene_wait(5000);
    assert_int_equal(speed_told(1), 2500);
    assert_at(last_said(OUTPUT_MOVE, 1)->start, 20, 0, 50);
    assert_int_equal(last_said(OUTPUT_AGENT, 1)->move.speed, 2500);
    scene_wait(2000);
    assert_int_equal(speed_told(1), 3750);
    set_speed(1, 8000);
    assert_int_equal(speed_told(1), 6000);
    ZONE(STRIP(20, 60), 1);
    assert_int_equal(speed_told(1), 9600);
    scene_wait(5000);
    assert_int_equal(speed_told(1), 8000);
    assert_int_equal(last_said(OUTPUT_MOVE, 1)->move.epoch, epoch);
    assert_crossing_count(8);
}

TEST(a_slowed_walker_crosses_once_at_any_heading) {
    for (uint32_t i = 0; i < 200; i++) {
        if (i % 50 == 0) {
            open_field();
            ZONE(CIRCLE(50, 0, 50, 3), 1, .speed_percent = 10 + i / 2);
        }
        scene.log.count = 0;
        spawn(4 + i, AT(45, 0, 47.01 + i * 0.0299));
        set_speed(4 + i, 500 + 7 * i);
        lead(4 + i, STRATEGY_NAV_MOVE, AT(55, 0, 47.01 + i * 0.0297));
        scene_wait(150000);
        assert_crossing_count(2);
    }
}

TEST(one_that_chases_a_slowing_aura_does_not_chatter) {
    open_field();
    spawn(4, AT(20, 0, 50));
    spawn(5, AT(15, 0, 50));
    set_speed(4, 4000);
    ZONE(CIRCLE(0, 0, 0, 4), 1, .agent_id = 4, .speed_percent = 50);
    lead(4, STRATEGY_NAV_MOVE, EAST);
    lead(5, STRATEGY_NAV_MOVE, EAST);
    scene_wait(11000);
    assert_in_range(count_said(OUTPUT_CROSSING, 5), 20, 100);
    assert_in_range(lround(gap_between(4, 5)), 3990, 4400);
}

// It runs along the edge at z = 50, as fast as it is believed, and steps out twice a second.
static double run_along_edge(double step_out) {
    open_field();
    ZONE(((nav_shape){.centre = AT(100, 0, 25).value, .width = 200000, .length = 50000}), 1,
         .speed_percent = 20);
    spawn(1, AT(10, 0, 50.01));
    scene_wait(1000);
    uint64_t left = scene.now;
    for (uint32_t frame = 0; frame < 500; frame++) {
        scene_wait(20);
        left = position_of(1).z > 50000 ? scene.now : left;
        double z = scene.now >= left + 500 ? 49.99 + step_out : 49.99;
        ask((move_intent){.strategy = STRATEGY_STOP,
                          .source = AT(position_of(1).x / 1000.0 + 0.09, 0, z)});
    }
    return position_of(1).x / 1000.0 - 10;
}

TEST(stepping_in_and_out_gains_no_more_than_one_slow) {
    double staying = run_along_edge(0), stepping = run_along_edge(0.02);
    assert_true(count_said(OUTPUT_CROSSING, 1) >= 30);
    assert_true(staying > 10);
    // Its frames outside are honestly at full speed.
    assert_in_range(lround(stepping), 0, lround(staying + 20 * 0.08 + 1));
}

static bool was_told_since(uint32_t first, uint32_t player, uint32_t agent) {
    for (const said *each = scene.log.items + first; each <= array_last(&scene.log); each++)
        if (each->agent_id == agent && each->players >> player & 1 &&
            each->kind != OUTPUT_AGENT_GONE)
            return true;
    return false;
}

TEST(brush_hides_from_the_first_moment_until_an_enemy_walks_in) {
    open_field();
    spawn(1, AT(40, 0, 50));
    spawn(2, AT(60, 0, 50));
    ZONE(CIRCLE(50, 0, 50, 5), 1, .conceals = true);
    scene_wait(200);
    uint32_t first = scene.log.count;
    spawn(3, AT(50, 0, 51));
    lead(2, STRATEGY_TELEPORT, AT(50, 0, 50));
    lead(1, STRATEGY_NAV_MOVE, AT(48, 0, 50));
    scene_wait(990);
    assert_false(was_told_since(first, 1, 2) || was_told_since(first, 1, 3));
    assert_true(last_said(OUTPUT_AGENT_GONE, 2)->players >> 1 & 1);
    scene_wait(110);
    assert_true(was_told_since(first, 1, 2) && was_told_since(first, 1, 3));
}

TEST(a_rooms_first_brush_hides_those_whom_it_slows_before_their_moves_are_told) {
    for (uint32_t view_radius = 0; view_radius <= 30000; view_radius += 30000) {
        scene.view_radius = view_radius;
        open_field();
        spawn(1, AT(40, 0, 50));
        spawn(2, AT(50, 0, 51));
        spawn(4, AT(50, 0, 49));
        lead(2, STRATEGY_NAV_MOVE, AT(150, 0, 51));
        lead(4, STRATEGY_NAV_MOVE, AT(150, 0, 49));
        scene_wait(200);
        scene.log.count = 0;
        ZONE(CIRCLE(50, 0, 50, 5), 1, .speed_percent = 50, .conceals = true);
        scene_wait(200);
        assert_int_equal(last_said(OUTPUT_MOVE, 4)->move.speed, SPEED / 2);
        assert_false(was_told_since(0, 1, 2) || was_told_since(0, 1, 4));
        assert_true(last_said(OUTPUT_AGENT_GONE, 2)->players &
                    last_said(OUTPUT_AGENT_GONE, 4)->players & 1u << 1);
    }
}

TEST(a_rooms_first_brush_shows_nobody_in_it_who_has_only_just_come_into_range) {
    scene.view_radius = 30000;
    open_field();
    spawn(1, AT(20, 0, 50));
    spawn(2, AT(50.1, 0, 50));
    lead(2, STRATEGY_NAV_MOVE, AT(48, 0, 50));
    scene_wait(40);
    ZONE(CIRCLE(50, 0, 50, 5), 1, .conceals = true);
    scene_wait(1000);
    assert_false(was_told_since(0, 1, 2));
}

TEST(one_who_waits_in_brush_never_loses_sight_of_one_who_walks_in) {
    open_field();
    spawn(1, AT(50, 0, 50));
    spawn(2, AT(57.03, 0, 50));
    spawn(3, AT(70, 0, 50));
    ZONE(CIRCLE(50, 0, 50, 5), 1, .conceals = true);
    scene_wait(200);
    lead(2, STRATEGY_NAV_MOVE, AT(52, 0, 50));
    scene_wait(1500);
    assert_int_equal(count_said(OUTPUT_AGENT_GONE, 2), 1);
    assert_int_equal(last_said(OUTPUT_AGENT_GONE, 2)->players, 1u << 3);
}

TEST(two_that_come_into_one_brush_together_never_lose_sight_of_each_other) {
    for (int round = 0; round < 4; round++) {
        bool walks_in = round % 2;
        scene.team_vision = round >= 2;
        open_field();
        ZONE(STRIP(100, 110), 2, .conceals = true);
        spawn(1, AT(walks_in ? 98 : 50, 0, 50));
        spawn(2, AT(walks_in ? 98 : 50, 0, 52));
        scene_wait(200);
        scene.log.count = 0;
        ZONE(CIRCLE(50, 0, 50, 5), 1, .conceals = true);
        for (uint32_t id = 1; walks_in && id <= 2; id++)
            lead(id, STRATEGY_NAV_MOVE, AT(105, 0, 48 + 2 * id));
        scene_wait(2000);
        assert_crossing_count(2);
        for (const said *each = scene.log.items; each <= array_last(&scene.log); each++)
            assert_false(each->kind == OUTPUT_AGENT_GONE && each->players & (1u << 1 | 1u << 2));
    }
}

TEST(a_change_of_map_shows_nobody_whom_it_puts_in_carried_brush) {
    open_field();
    spawn(1, AT(1, 0, 1));
    spawn(2, AT(100, 0, 50));
    spawn(4, AT(180, 0, 90));
    ZONE(CIRCLE(0, 0, 0, 5), 1, .agent_id = 4, .conceals = true);
    scene_wait(200);
    uint32_t first = scene.log.count;
    const map_generation *small = scene_load(SLABS("]", {0, 0, 20, 10, 0, 0}));
    change_map(small);
    map_release(small);
    scene_wait(200);
    assert_at(position_of(2), 20, 0, 10);
    assert_false(was_told_since(first, 1, 2));
}

TEST(bad_zones_are_refused) {
    open_field();
    nav_shape circle = CIRCLE(50, 0, 50, 1);
    assert_int_equal(try_zone((set_zone_input){0}, circle), REASON_MALFORMED);
    assert_int_equal(try_zone((set_zone_input){1, .agent_id = 9}, circle), REASON_NOT_FOUND);
    assert_int_equal(try_zone((set_zone_input){1, .speed_percent = 1001}, circle),
                     REASON_MALFORMED);
    assert_int_equal(try_zone((set_zone_input){1, .teams = 0}, (nav_shape){0}), REASON_MALFORMED);
    assert_int_equal(scene_command((room_input){INPUT_SET_ZONE, .set_zone = {1}}),
                     REASON_MALFORMED);
    assert_int_equal(remove_zone(1), REASON_NOT_FOUND);
}

TEST(at_the_limits_every_entering_still_has_its_leaving) {
    open_field();
    for (uint32_t id = 1; id <= ROOM_ZONE_LIMIT; id++)
        ZONE(CIRCLE(50, 0, 50, 5), id, .lifetime = 1000);
    assert_int_equal(try_zone((set_zone_input){9999, .teams = 0}, CIRCLE(1, 0, 1, 1)),
                     REASON_LIMIT_EXCEEDED);
    ZONE(CIRCLE(50, 0, 50, 5), 1, .lifetime = 1000);
    for (uint32_t i = 0; i <= ROOM_VISIT_LIMIT / ROOM_ZONE_LIMIT; i++) {
        spawn(4 + i, AT(50, 0, 50));
        scene.log.count = 0;
    }
    assert_int_equal(room_crossing_counts(scene.room).reported, ROOM_VISIT_LIMIT);
    assert_int_equal(room_crossing_counts(scene.room).missed, ROOM_ZONE_LIMIT);
    scene_wait(1000);
    assert_crossing_count(ROOM_VISIT_LIMIT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_walker_crosses_at_the_moment_and_the_place),
        SCENE_TEST(the_fastest_dash_misses_no_tooth_of_the_thinnest_comb),
        SCENE_TEST(every_way_in_has_one_way_out),
        SCENE_TEST(a_claim_across_a_zone_crosses_it_and_a_false_one_does_not),
        SCENE_TEST(a_zone_goes_with_its_agent_and_ends_with_it),
        SCENE_TEST(a_zone_acts_on_its_teams_as_they_change),
        SCENE_TEST(a_zone_keeps_to_its_floor_however_that_slopes),
        SCENE_TEST(a_walker_that_is_slowed_high_above_its_chord_crosses_at_the_true_height),
        SCENE_TEST(a_rider_is_carried_through_a_zone_and_carries_one),
        SCENE_TEST(the_strongest_slow_and_the_strongest_haste_apply),
        SCENE_TEST(a_slowed_walker_crosses_once_at_any_heading),
        SCENE_TEST(one_that_chases_a_slowing_aura_does_not_chatter),
        SCENE_TEST(stepping_in_and_out_gains_no_more_than_one_slow),
        SCENE_TEST(brush_hides_from_the_first_moment_until_an_enemy_walks_in),
        SCENE_TEST(a_rooms_first_brush_hides_those_whom_it_slows_before_their_moves_are_told),
        SCENE_TEST(a_rooms_first_brush_shows_nobody_in_it_who_has_only_just_come_into_range),
        SCENE_TEST(one_who_waits_in_brush_never_loses_sight_of_one_who_walks_in),
        SCENE_TEST(two_that_come_into_one_brush_together_never_lose_sight_of_each_other),
        SCENE_TEST(a_change_of_map_shows_nobody_whom_it_puts_in_carried_brush),
        SCENE_TEST(bad_zones_are_refused),
        SCENE_TEST(at_the_limits_every_entering_still_has_its_leaving),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
