// Obstacles together with parts, leaps and late news.
#include "base/random.h"
#include "obstacle_scene.h"
#include "support/twins.h"

// The part named "ferry" is 0.2 m over the middle of a floor that is 40 m square.
static void open_lift(void) {
    scratch_file("deck.obj", "v -3 0 -3\nv -3 0 3\nv 3 0 3\nv 3 0 -3\nf 1 2 3 4\n");
    scene_open(
        SLABS(", {\"name\": \"ferry\", \"file\": \"deck.obj\", \"position\": [20, 0.2, 20]}]",
              {0, 0, 40, 40, 0, 0}));
}

TEST(a_part_that_glides_away_takes_its_cuts_and_no_others) {
    for (int is_restored = 0; is_restored < 2; is_restored++) {
        open_quays();
        put(BOX(1, AT(11, 0, 3), 6, 1));
        put(BOX(2, AT(9, 0, 7), 6, 1));
        spawn(4, AT(9, 0, 1));
        spawn(5, AT(11, 0, 5));
        sail(AT(23, 0, 5), 10000);
        scene_wait(5000);
        if (is_restored) {
            byte_array sealed = save_room(scene.room);
            scene_restore(&sealed, 0, 0, 0);
            array_free(&sealed);
        }
        assert_true(has_ground(AT(9, 0, 3)) && has_ground(AT(16, 0, 7)));
        assert_false(has_ground(AT(16, 0, 3)) || has_ground(AT(9, 0, 7)));
        lead(4, STRATEGY_LINE, AT(9, 0, 5));
        assert_at(last_said(OUTPUT_MOVE, 4)->end, 9, 0, 5);
        lead(5, STRATEGY_LINE, AT(16, 0, 8));
        assert_at(last_said(OUTPUT_MOVE, 5)->end, -2, 0, 3);
    }
}

// With the raft moved, the docking cuts only some obstacles again.
TEST(cuts_reach_across_again_when_the_part_is_back) {
    open_quays();
    scene_apply((room_input){INPUT_PLACE_PART, .place_part = {"raft", .position = AT(0, 0, 70)}});
    scene_finish_all();
    put(BOX(1, AT(11, 0, 3), 6, 1));
    sail(AT(23, 0, 5), 1000);
    scene_wait(500);
    put(BOX(2, AT(9, 0, 7), 6, 1));
    sail(AT(13, 0, 5), 500);
    scene_play(600);
    assert_false(has_ground(AT(9, 0, 3)) || has_ground(AT(11, 0, 7)));
}

TEST(a_lift_with_many_crates_sets_out_once_a_worker_has_freed_the_floor) {
    open_lift();
    obstacle_input crates[400];
    for (uint32_t i = 0; i < COUNT_OF(crates); i++) {
        uint32_t row = i / 20;
        crates[i] = BOX(i + 1, AT(18 + i % 20 * 0.2, 0.2, 18 + row * 0.2), 0.1, 0.1);
    }
    assert_int_equal(change(crates, COUNT_OF(crates), 0), REASON_NONE);
    spawn(4, AT(10, 0, 18));
    lead(4, STRATEGY_NAV_MOVE, AT(30, 0, 18));
    scene_finish_all();
    scene_apply((room_input){
        INPUT_PLACE_PART, .place_part = {"ferry", .position = AT(20, 10, 20), .duration = 10000}});
    assert_true(room_is_placing(scene.room));
    scene_play(5000);
    assert_arrived(4, 30, 18, false);
    assert_true(has_ground(AT(18, 0, 18)));
    assert_false(has_ground(AT(18, 5.1, 18)));
}

static void change_far_away_for(uint32_t milliseconds) {
    for (uint32_t passed = 0; passed < milliseconds; passed += 5) {
        put(BOX(99, AT(30 + passed % 7, 0, 35), 1, 1));
        scene_wait(5);
    }
}

TEST(a_busy_room_blames_nobody_who_has_not_heard) {
    for (uint32_t raised = 1300; raised < 2600; raised += 325)
        for (uint32_t lag = 100; lag <= 1600; lag += lag < 1100 ? 250 : 500) {
            scene_open(SLABS("]", {0, 0, 40, 40, 0, 0}));
            spawn(1, AT(10, 0, 5));
            change_far_away_for(raised);
            put(BOX(1, AT(10.5, 0, 5), 0.4, 8));
            change_far_away_for(lag);
            assert_false(is_believed(walk(AT(11, 0, 5), AT(14, 0, 5))));
            assert_int_equal(count_said(OUTPUT_VIOLATION, 0), lag > 1250);
        }
}

#define WALKER_COUNT 500

static optional_vec3 anywhere(random_state *random) {
    double x = random_unit(random), z = random_unit(random);
    return random_below(random, 3) ? AT(1 + 38 * x, 0, 1 + 24 * z) : AT(1 + 10 * x, 3, 21 + 8 * z);
}

// A digest of where the walkers are from the change on.
static uint64_t walk_through_change_of_map(bool loads_anew) {
    const char *path = "navdata/arena.json";
    random_state random = {7};
    scene_open(path);
    for (uint32_t id = 1; id <= 30; id++)
        put((obstacle_input){id, true, .shape = {anywhere(&random).value, .radius = 900}});
    for (uint32_t agent = 4; agent < WALKER_COUNT; agent++) {
        scene_apply((room_input){INPUT_SPAWN_AGENT,
                                 .spawn_agent = {agent, 0, "", anywhere(&random), .speed = SPEED}});
        lead(agent, STRATEGY_NAV_MOVE, anywhere(&random));
    }
    scene_play(100);
    const map_generation *next = loads_anew ? scene_load(path) : map_retain(scene.map);
    scene.log.count = 0;
    change_map(next);
    map_release(next);
    uint64_t sum = count_said(OUTPUT_MOVE, 0);
    for (int step = 0; step < 20; step++) {
        scene_play(200);
        vec3 at;
        for (uint32_t agent = 4; agent < WALKER_COUNT; agent++)
            if (room_agent_position(scene.room, agent, &at))
                sum = ((sum * 31 + (uint32_t)at.x) * 31 + (uint32_t)at.y) * 31 + (uint32_t)at.z;
    }
    return sum;
}

TEST(a_change_to_the_same_map_is_alike_whether_or_not_that_is_loaded_anew) {
    assert_int_equal(walk_through_change_of_map(false), walk_through_change_of_map(true));
}

// Two rooms 20 cm apart at x = 10, joined at the far end. `rest` is as for slab_map.
static void open_thin_wall(const char *rest) {
    scratch_file("cart.obj", "v -1 0 -1\nv -1 0 1\nv 1 0 1\nv 1 0 -1\nf 1 2 3 4\n");
    scene_open(SLABS(rest, {0, 0, 6, 10, 0, 0}, {6, 0, 10, 10, 0, 0}, {10.2, 0, 20, 10, 0, 0},
                     {0, 10, 10, 20, 0, 0}, {10.2, 10, 20, 20, 0, 0}, {0, 20, 20, 22, 0, 0}));
}

#define WITH_CART ", {\"name\": \"ferry\", \"file\": \"cart.obj\", \"position\": [8, 0.2, -20]}]"

TEST(one_that_arrives_on_a_part_puts_nobody_through_a_wall) {
    open_thin_wall(WITH_CART);
    put(BOX(1, AT(8, 0.2, -20), 4.1, 8));
    spawn(4, AT(9.9, 0, 5));
    spawn(5, AT(9.9, 0, 8));
    put(BOX(2, AT(8, 0, 8.5), 5, 0.1));
    sail(AT(8, 0.2, 5), 0);
    assert_at(position_of(4), 5.95, 0, 5);
    assert_at(position_of(5), 5.95, 0, 8);
}

TEST(a_rider_that_is_carried_under_one_keeps_to_its_side_of_a_wall) {
    open_quays();
    put(BOX(1, AT(13, 0, 4), 8, 0.1));
    put(BOX(2, AT(31, 0, 5.5), 20, 3.4));
    spawn(4, AT(13, 0, 4.2));
    sail(AT(27, 0, 5), 0);
    assert_at(position_of(4), 27, 0, 7.2);
}

TEST(a_door_puts_nobody_through_a_wall) {
    open_thin_wall("], \"doors\": [{\"name\": \"pit\", \"box\": {\"min\": [7, -1, 4], "
                   "\"max\": [9, 1, 6]}}]");
    spawn(4, AT(9.9, 0, 5));
    set_door("pit", true);
    assert_at(position_of(4), 6, 0, 5);
}

// 1 m into a jump of agent 1 along X, at 10 m/s.
static void take_off(optional_vec3 from, optional_vec3 to) {
    spawn(1, from);
    give_grant((grant_input){1, 1, STRATEGY_JUMP, 20000, 10000, 0, .land_anywhere = false});
    ask((move_intent){.strategy = STRATEGY_JUMP, .grant_id = 1, .target = to});
    scene_wait(100);
}

TEST(a_jump_lands_beside_one_that_covers_its_landing) {
    open_thin_wall("]");
    take_off(AT(1, 0, 5), AT(9.8, 0, 5));
    put(BOX(1, AT(8, 0, 5), 4.1, 8));
    const said *rest = last_said(OUTPUT_MOVE, 1);
    assert_int_equal(rest->move.strategy, STRATEGY_JUMP);
    assert_int_equal(rest->move.corrections, CORRECTION_CUT_SHORT);
    assert_at(rest->start, 2, 0, 5);
    scene_wait(200);
    assert_at(position_of(1), 4, 0, 5);
    scene_wait(200);
    assert_arrived(1, 5.95, 5, true);
    assert_true(is_believed(walk(AT(5.95, 0, 5), AT(1, 0, 1))));
}

TEST(a_fall_ends_beside_one_that_covers_its_foot_and_the_route_goes_on) {
    for (int is_restored = 0; is_restored < 2; is_restored++) {
        scene_open(SLABS("], \"links\": [{\"start\": [9.5, 6, 5], \"end\": [12, 0, 5], "
                         "\"bidirectional\": false}]",
                         {0, 0, 10, 10, 6, 6}, {10, 0, 20, 10, 0, 0}));
        spawn(4, AT(9.5, 6, 5));
        lead(4, STRATEGY_NAV_MOVE, AT(18, 0, 5));
        scene_wait(500);
        vec3 falling = position_of(4);
        put(BOX(1, AT(12, 0, 4.8), 2, 1));
        assert_near(vec3_distance(position_of(4), falling), 0, 2);
        assert_at(last_said(OUTPUT_MOVE, 4)->end, 12, 0, 5.3);
        assert_int_equal(last_said(OUTPUT_MOVE, 4)->move.link_segment_count, 1);
        if (is_restored) {
            byte_array sealed = save_room(scene.room);
            scene_restore(&sealed, 0, 0, 0);
            array_free(&sealed);
        }
        scene_play(3000);
        assert_arrived(4, 18, 5, false);
        assert_int_equal(count_said(OUTPUT_ARRIVED, 4), 1);
    }
}

TEST(a_jump_that_is_rooted_comes_down_whatever_obstacles_it_would_pass) {
    // Across its way; over its take-off; and over its landing.
    const obstacle_input walls[] = {BOX(1, AT(20, 0, 5), 1, 12), BOX(1, AT(15, 0, 5), 1, 1),
                                    BOX(1, AT(25.4, 0, 5), 1, 2)};
    for (size_t i = 0; i < COUNT_OF(walls); i++) {
        scene_open(SLABS("]", {0, 0, 40, 10, 0, 0}));
        take_off(AT(15, 0, 5), AT(25, 0, 5));
        put(walls[i]);
        set_condition(1, CONDITION_ROOTED, 0);
        assert_at(last_said(OUTPUT_MOVE, 1)->end, 16, 0, 5);
    }
}

TEST(a_jump_that_is_rooted_over_one_does_not_fall_to_the_floor_below) {
    scene_open(SLABS("], \"links\": [{\"start\": [1, 0, 5], \"end\": [1, -4, 5]}]",
                     {0, 0, 40, 10, 0, 0}, {0, 0, 40, 10, -4, -4}));
    put(BOX(1, AT(16, 0, 5), 1, 1));
    take_off(AT(15, 0, 5), AT(25, 0, 5));
    set_condition(1, CONDITION_ROOTED, 0);
    assert_at(last_said(OUTPUT_MOVE, 1)->end, 25, 0, 5);
}

TEST(an_agent_that_approaches_remembers_its_order_through_a_glide) {
    scene.profile.approach = true;
    open_quays();
    spawn(4, AT(15, 0, 5));
    spawn(5, AT(5, 0, 5));
    spawn(6, AT(13, 0, 5));
    spawn(7, AT(35, 0, 5));
    lead(4, STRATEGY_NAV_MOVE, AT(2, 0, 5));
    lead(5, STRATEGY_NAV_MOVE, AT(14, 0, 5));
    sail(AT(27, 0, 5), 2000);
    scene_play(1000);
    lead(6, STRATEGY_NAV_MOVE, AT(35, 0, 7));
    order((move_intent){7, .strategy = STRATEGY_NAV_MOVE, .target = AT(1, 0, 1), .part = "ferry"});
    scene_play(4000);
    assert_arrived(6, 35, 7, false);
    assert_arrived(7, 28, 6, false);
    sail(AT(13, 0, 5), 1000);
    scene_play(4000);
    assert_arrived(4, 2, 5, false);
    assert_arrived(5, 14, 5, false);
}

TEST(a_rider_that_is_set_down_keeps_its_goal_ashore) {
    for (int changes_map = 0; changes_map < 2; changes_map++) {
        open_quays();
        spawn(4, AT(15, 0, 5));
        lead(4, STRATEGY_NAV_MOVE, AT(8, 0, 1));
        sail(AT(8, 0, 13), 1000);
        scene_wait(900);
        if (changes_map)
            change_map(scene.map);
        else
            place_ferry((place_part_input){.removed = true});
        scene_play(4000);
        assert_arrived(4, 8, 1, false);
    }
}

TEST(a_covered_target_goes_with_its_part) {
    for (uint32_t duration = 0; duration <= 500; duration += 500) {
        open_quays();
        spawn(4, AT(15, 0, 5));
        lead(4, STRATEGY_NAV_MOVE, AT(11.5, 0, 5));
        put(BOX(1, AT(11.5, 0, 5), 2, 2));
        sail(AT(27, 0, 5), duration);
        scene_play(1000);
        take_away(1);
        scene_play(1000);
        assert_arrived(4, 25.5, 5, false);
    }
}

static vec3 draw(random_point_input ring) {
    scene_apply((room_input){INPUT_RANDOM_POINT, .random_point = ring});
    scene_finish_all();
    assert_int_equal(last_said(OUTPUT_REPLY, 0)->reason, REASON_NONE);
    return last_said(OUTPUT_REPLY, 0)->end;
}

TEST(a_random_point_is_drawn_from_a_gliding_part_by_its_area) {
    open_quays();
    put(BOX(1, AT(13, 0, 5), 3, 3));
    sail(AT(13, 0, 45), 10000);
    scene_wait(5000);
    vec3 by_mast = draw((random_point_input){"", AT(13, 0, 25), .max_distance = 2500});
    assert_near(vec3_distance(by_mast, AT(13, 0, 25).value), 2000, 502);
    uint32_t aboard = 0;
    for (int i = 0; i < 2270; i++) {
        random_point_input ring = {"", i % 2 ? AT(5, 0, 5) : AT(11, 0, 25), .max_distance = 50000};
        aboard += draw(ring).z > 15000;
        ring.reachable_from = AT(5, 0, 5);
        assert_true(draw(ring).x <= 10000);
    }
    assert_near(aboard, 270, 50);
}

TEST(one_beside_an_empty_berth_goes_with_the_ground_under_it) {
    open_lift();
    sail(AT(20, 10, 20), 1000);
    scene_wait(600);
    put(BOX(1, AT(20, 0.5, 20), 1, 1));
    scene_apply((room_input){INPUT_PLACE_PART, .place_part = {"ground", .position = AT(0, 0, 5)}});
    scene_finish_all();
    assert_true(has_ground(AT(20, 0, 20)));
    assert_false(has_ground(AT(20, 0, 25)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_part_that_glides_away_takes_its_cuts_and_no_others),
        SCENE_TEST(cuts_reach_across_again_when_the_part_is_back),
        SCENE_TEST(a_lift_with_many_crates_sets_out_once_a_worker_has_freed_the_floor),
        SCENE_TEST(a_busy_room_blames_nobody_who_has_not_heard),
        SCENE_TEST(a_change_to_the_same_map_is_alike_whether_or_not_that_is_loaded_anew),
        SCENE_TEST(one_that_arrives_on_a_part_puts_nobody_through_a_wall),
        SCENE_TEST(a_rider_that_is_carried_under_one_keeps_to_its_side_of_a_wall),
        SCENE_TEST(a_door_puts_nobody_through_a_wall),
        SCENE_TEST(a_jump_lands_beside_one_that_covers_its_landing),
        SCENE_TEST(a_fall_ends_beside_one_that_covers_its_foot_and_the_route_goes_on),
        SCENE_TEST(a_jump_that_is_rooted_comes_down_whatever_obstacles_it_would_pass),
        SCENE_TEST(a_jump_that_is_rooted_over_one_does_not_fall_to_the_floor_below),
        SCENE_TEST(an_agent_that_approaches_remembers_its_order_through_a_glide),
        SCENE_TEST(a_rider_that_is_set_down_keeps_its_goal_ashore),
        SCENE_TEST(a_covered_target_goes_with_its_part),
        SCENE_TEST(a_random_point_is_drawn_from_a_gliding_part_by_its_area),
        SCENE_TEST(one_beside_an_empty_berth_goes_with_the_ground_under_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
