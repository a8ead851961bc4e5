// Following: catching up, keeping pace, places round the prey, and prey that cannot be reached.
#include "base/random.h"
#include "scene.h"
#include "world/crowd/assignment.h"

#define HERO 9

static void open_field(void) {
    scene_open(SLABS("]", {-100, -100, 200, 100, 0, 0}));
}

static void chase(uint32_t follower, uint32_t prey, uint32_t stopping_distance) {
    give_order(
        (move_intent){follower, .target_agent = prey, .stopping_distance = stopping_distance});
}

static void run_to(double x, double z) {
    give_order((move_intent){HERO, .target = AT(x, 0, z)});
}

static void start_chase(uint32_t follower_speed) {
    open_field();
    spawn(HERO, AT(10, 0, 0));
    spawn(4, AT(0, 0, 0));
    set_speed(4, follower_speed);
    run_to(190, 0);
    chase(4, HERO, 2000);
}

TEST(a_faster_follower_closes_keeps_pace_and_arrives_once) {
    start_chase(10000);
    scene_play(1700);
    for (int i = 0; i < 2000; i++) {
        scene_play(10);
        assert_near(gap_between(4, HERO), 2000, 20);
    }
    assert_int_equal(count_said(OUTPUT_ARRIVED, 4), 1);
    assert_in_range(count_said(OUTPUT_MOVE, 4), 2, 6);
    scene_play(20000);
    assert_near(position_of(4).x, 188000, 20);
    assert_int_equal(count_said(OUTPUT_ARRIVED, 4), 2);
    assert_int_equal(room_next_wake(scene.room), ROOM_NEVER);
}

TEST(a_slower_follower_runs_on_without_arriving) {
    start_chase(4000);
    scene_play(20000);
    assert_near(position_of(4).x, 80000, 50);
    assert_int_equal(count_said(OUTPUT_ARRIVED, 4), 0);
}

TEST(two_that_follow_each_other_stop_that_far_apart) {
    static const double starts[] = {2.5, 4, 10, 60};
    for (uint32_t i = 0; i < 3 * COUNT_OF(starts); i++) {
        open_field();
        spawn(4, AT(0, 0, 0));
        spawn(5, AT(starts[i / 3], 0, 0));
        set_speed(5, 3000 + 2000 * (i % 3));
        chase(4, 5, 2000);
        scene_play((uint64_t)(i % 3) * 30);
        chase(5, 4, 2000);
        scene_play(20000);
        assert_near(gap_between(4, 5), 2000, 30);
        assert_int_equal(room_next_wake(scene.room), ROOM_NEVER);
    }
}

TEST(a_follower_goes_the_same_way_until_its_prey_turns) {
    vec3 ends[2];
    for (int side = 0; side < 2; side++) {
        scene_open(SLABS("]", {0, -2, 60, 2, 0, 0}, {60, -2, 64, 2, 0, 0}, {60, 2, 64, 50, 0, 0},
                         {60, -50, 64, -2, 0, 0}));
        spawn(HERO, AT(10, 0, 0));
        spawn(4, AT(5, 0, 0));
        set_speed(4, 8000);
        run_to(62, side ? 40 : -40);
        chase(4, HERO, 1000);
        scene_play(7000);
        ends[side] = last_said(OUTPUT_MOVE, 4)->end;
        for (int i = 0; i < 200; i++) {
            scene_play(50);
            assert_in_range(gap_between(4, HERO), 500, 1700);
        }
    }
    assert_true(abs(ends[0].z) < 2500 && ends[0].x == ends[1].x && ends[0].z == -ends[1].z);
}

TEST(a_follower_does_not_give_away_where_a_long_flight_lands) {
    open_field();
    spawn(HERO, AT(10, 0, 0));
    spawn(4, AT(0, 0, 0));
    lead(HERO, STRATEGY_FLY, AT(190, 0, 0));
    chase(4, HERO, 0);
    scene_play(3000);
    assert_true(last_said(OUTPUT_MOVE, 4)->end.x <= position_of(HERO).x + 30000);
}

TEST(a_chase_outlasts_roots_slows_and_knockbacks) {
    start_chase(10000);
    scene_play(3000);
    set_condition(4, CONDITION_ROOTED, 1000);
    scene_play(3000);
    assert_near(gap_between(4, HERO), 2000, 20);
    for (uint32_t speed = 0; speed <= 2000; speed += 2000) {
        set_speed(4, speed);
        scene_play(1000);
        assert_true(gap_between(4, HERO) > 4500);
        set_speed(4, 10000);
        scene_play(1500);
        assert_near(gap_between(4, HERO), 2000, 20);
    }
    give_order((move_intent){4, .strategy = STRATEGY_KNOCKBACK, .target = AT(0, 0, 6),
                             .relative = true, .speed = 12000});
    scene_play(500);
    assert_near(position_of(4).z, 6000, 2);
    scene_play(3000);
    assert_near(gap_between(4, HERO), 2000, 20);
}

TEST(death_a_new_order_and_the_owners_move_end_a_chase) {
    for (int way = 0; way < 3; way++) {
        open_field();
        spawn(HERO, AT(10, 0, 0));
        spawn(1, AT(9, 0, 0));
        chase(1, HERO, 2000);
        if (way == 0)
            set_condition(1, CONDITION_DEAD, 100);
        else if (way == 1)
            lead(1, STRATEGY_STOP, NOWHERE);
        else
            ask((move_intent){.strategy = STRATEGY_STOP});
        run_to(50, 0);
        scene_play(10000);
        assert_at(position_of(1), 9, 0, 0);
    }
}

TEST(a_follower_whose_prey_despawns_does_not_run_on) {
    start_chase(10000);
    scene_play(3000);
    scene_command((room_input){INPUT_DESPAWN_AGENT, .despawn_agent = {HERO}});
    scene_play(10000);
    assert_near(position_of(4).x, 23000, 20);
    assert_int_equal(room_next_wake(scene.room), ROOM_NEVER);
}

TEST(a_follower_that_cannot_come_near_is_blocked_once_and_goes_on_later) {
    for (int shuts_first = 0; shuts_first < 2; shuts_first++) {
        open_hall_with_door();
        spawn(HERO, AT(18, 0, 5));
        spawn(4, AT(2, 0, 5));
        set_door("door", shuts_first);
        chase(4, HERO, 1000);
        set_door("door", true);
        scene_play(3000);
        assert_at(position_of(4), 10, 0, 5);
        run_to(18, 9);
        scene_play(3000);
        assert_at(position_of(4), 10, 0, 9);
        assert_int_equal(count_said(OUTPUT_ARRIVED, 4), 1);
        assert_true(last_said(OUTPUT_ARRIVED, 4)->blocked);
        assert_int_equal(room_next_wake(scene.room), ROOM_NEVER);
        set_door("door", false);
        scene_play(3000);
        assert_at(position_of(4), 17, 0, 9);
        assert_false(last_said(OUTPUT_ARRIVED, 4)->blocked);
    }
}

TEST(prey_out_of_reach_but_near_enough_blocks_nobody) {
    for (int by_range = 0; by_range < 2; by_range++) {
        open_hall_with_door();
        set_door("door", true);
        spawn(HERO, AT(12, 0, 5));
        spawn(4, AT(2, 0, 5));
        give_order((move_intent){4, .target_agent = HERO, .range = by_range ? 3000 : 0,
                                 .stopping_distance = by_range ? 0 : 3000});
        scene_play(3000);
        assert_at(position_of(4), 9, 0, 5);
        assert_false(last_said(OUTPUT_ARRIVED, 4)->blocked);
    }
}

// From agent 10 on, to the west of the hero.
static void send_pack(uint32_t count, uint32_t radius, uint32_t stopping_distance) {
    vec3 hero = position_of(HERO);
    set_radius(HERO, radius);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = i / 6, column = i % 6;
        spawn(10 + i, AT(hero.x / 1000.0 - 6 - 2 * row, 0, hero.z / 1000.0 + 2.0 * column - 5));
        set_speed(10 + i, 4000);
        set_radius(10 + i, radius);
        chase(10 + i, HERO, stopping_distance);
    }
}

static void assert_gathered(uint32_t count, double nearest, double farthest, double apart) {
    for (uint32_t id = 10; id < 10 + count; id++) {
        assert_in_range(gap_between(id, HERO), nearest, farthest);
        assert_false(last_said(OUTPUT_ARRIVED, id)->blocked);
        for (uint32_t other = 10; other < id; other++)
            assert_true(gap_between(id, other) >= apart);
    }
    assert_int_equal(room_next_wake(scene.room), ROOM_NEVER);
}

TEST(five_with_bodies_stand_round_their_prey) {
    open_field();
    spawn(HERO, AT(0, 0, 0));
    send_pack(5, 400, 1500);
    scene_play(15000);
    assert_gathered(5, 1490, 1510, 1700);
}

TEST(places_are_on_ground_that_leads_to_the_prey) {
    scene_open(SLABS("]", {-30, -10, 1, 10, 0, 0}, {1.1, -10, 30, 10, 0, 0}));
    spawn(HERO, AT(0.8, 0, 0));
    send_pack(12, 400, 0);
    scene_play(20000);
    assert_gathered(12, 750, 3000, 750);
}

static uint64_t draw(uint64_t *dice, uint64_t count) {
    *dice = hash_u64(*dice + 0x9e3779b97f4a7c15);
    return *dice % count;
}

// As `navgate demo` does, with pauses between its requests that the seed decides.
static void loose_demo_pack(uint64_t dice) {
    static const uint64_t longest_pauses[] = {2, 2, 3, 6, 12, 40};
    scene.now = 100000;
    scene_open("navdata/arena.json");
    scene_wait(draw(&dice, 40));
    spawn(1, AT(32, 0, 11));
    set_radius(1, 400);
    uint64_t longest = longest_pauses[draw(&dice, 6)], odds = 1 + draw(&dice, 6);
    for (uint32_t i = 0; i < 12; i++) {
        uint32_t row = i / 4;
        spawn_agent_input wolf = {
            100 + i, 0, "", AT(28 + i % 4, 0, 2 + row), .speed = 10000, .traits.radius = 400};
        if (!draw(&dice, odds))
            scene_play(draw(&dice, longest));
        scene_command((room_input){INPUT_SPAWN_AGENT, .spawn_agent = wolf});
        if (!draw(&dice, odds))
            scene_play(draw(&dice, longest));
        chase(100 + i, 1, 0);
    }
}

// Gives whether its first ring is full too.
static bool assert_demo_pack_surrounds(uint64_t seed) {
    loose_demo_pack(seed);
    scene_play(10000);
    assert_int_equal(room_next_wake(scene.room), ROOM_NEVER);
    uint32_t sides = 0, in_first_ring = 0;
    for (uint32_t id = 100; id < 112; id++) {
        sides |= 1u << (2 * (position_of(id).x > 32000) + (position_of(id).z > 11000));
        in_first_ring += gap_between(id, 1) < 1150;
    }
    if (sides != 0xf)
        fail_msg("seed %u leaves a side empty", (uint32_t)seed);
    return in_first_ring == 5;
}

TEST(a_pack_from_one_side_fills_the_far_side_of_its_first_ring) {
    // In these, the one that is first given the far place is hemmed in by the others.
    static const uint64_t hemmed_in[] = {244,  554,   864,   2691,  3326, 3548,
                                         5623, 11124, 11733, 39487, 46102};
    for (size_t i = 0; i < COUNT_OF(hemmed_in); i++)
        assert_true(assert_demo_pack_surrounds(hemmed_in[i]));
    uint32_t full = 0;
    for (uint64_t seed = 0; seed < 200; seed++)
        full += assert_demo_pack_surrounds(seed);
    assert_in_range(full, 198, 200);
}

static void walk_five_legs(void) {
    static const double legs[][2] = {
        {12, 0}, {12, 12}, {20.485, 20.485}, {32.485, 20.485}, {32.485, 8.485}};
    set_speed(HERO, 3000);
    for (size_t i = 0; i < COUNT_OF(legs); i++) {
        run_to(legs[i][0], legs[i][1]);
        scene_play(4000);
    }
}

TEST(thirty_fit_round_a_hero_who_has_walked) {
    open_field();
    spawn(HERO, AT(0, 0, 0));
    set_speed(HERO, 3000);
    run_to(12, 0);
    send_pack(30, 400, 0);
    walk_five_legs();
    scene_play(20000);
    assert_gathered(30, 720, 3500, 720);
}

TEST(a_follower_needs_about_one_move_for_each_leg_of_its_prey) {
    open_field();
    spawn(HERO, AT(0, 0, 0));
    spawn(4, AT(-2, 0, 0));
    chase(4, HERO, 1500);
    scene_play(1000);
    uint32_t before = count_said(OUTPUT_MOVE, 4);
    walk_five_legs();
    assert_in_range(count_said(OUTPUT_MOVE, 4) - before, 5, 6);
}

static double cheapest_by_trying_all(const double *costs, uint32_t rows, uint32_t columns,
                                     uint32_t taken) {
    double best = rows ? INFINITY : 0;
    for (uint32_t i = 0; rows && i < columns; i++)
        if (!(taken >> i & 1))
            best = fmin(best, costs[i] + cheapest_by_trying_all(costs + columns, rows - 1, columns,
                                                                taken | 1u << i));
    return best;
}

TEST(places_are_given_out_at_the_least_cost) {
    random_state random = {1};
    for (int round = 0; round < 300; round++) {
        uint32_t rows = 1 + random_below(&random, 5), columns = rows + random_below(&random, 3);
        uint32_t chosen[5], taken = 0;
        double costs[5 * 7], total = 0;
        for (uint32_t i = 0; i < rows * columns; i++)
            costs[i] = random_below(&random, 50);
        assign_cheapest(costs, rows, columns, chosen);
        for (uint32_t row = 0; row < rows; row++) {
            total += costs[row * columns + chosen[row]];
            taken |= 1u << chosen[row];
        }
        assert_int_equal(__builtin_popcount(taken), rows);
        assert_near(total, cheapest_by_trying_all(costs, rows, columns, 0), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_faster_follower_closes_keeps_pace_and_arrives_once),
        SCENE_TEST(a_slower_follower_runs_on_without_arriving),
        SCENE_TEST(two_that_follow_each_other_stop_that_far_apart),
        SCENE_TEST(a_follower_goes_the_same_way_until_its_prey_turns),
        SCENE_TEST(a_follower_does_not_give_away_where_a_long_flight_lands),
        SCENE_TEST(a_chase_outlasts_roots_slows_and_knockbacks),
        SCENE_TEST(death_a_new_order_and_the_owners_move_end_a_chase),
        SCENE_TEST(a_follower_whose_prey_despawns_does_not_run_on),
        SCENE_TEST(a_follower_that_cannot_come_near_is_blocked_once_and_goes_on_later),
        SCENE_TEST(prey_out_of_reach_but_near_enough_blocks_nobody),
        SCENE_TEST(five_with_bodies_stand_round_their_prey),
        SCENE_TEST(places_are_on_ground_that_leads_to_the_prey),
        SCENE_TEST(a_pack_from_one_side_fills_the_far_side_of_its_first_ring),
        SCENE_TEST(thirty_fit_round_a_hero_who_has_walked),
        SCENE_TEST(a_follower_needs_about_one_move_for_each_leg_of_its_prey),
        SCENE_TEST(places_are_given_out_at_the_least_cost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
