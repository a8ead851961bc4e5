// Range, waypoints, fleeing, being commanded, and charges.
#include <string.h>

#include "base/random.h"
#include "scene.h"

#define WAYPOINTS(...)                                                                             \
    ((point_list){(vec3[]){__VA_ARGS__}, sizeof((vec3[]){__VA_ARGS__}) / sizeof(vec3), NULL})

static void open_field(void) {
    scene_open(SLABS("]", {0, 0, 100, 100, 0, 0}));
}

// With a hole from (18, 18) to (22, 22).
static void open_tower(void) {
    scene_open(SLABS("]", {0, 0, 18, 40, 0, 0}, {18, 0, 22, 18, 0, 0}, {18, 22, 22, 40, 0, 0},
                     {22, 0, 40, 40, 0, 0}));
}

// A thin wall along x = 10 is open beyond z = 18.
static void open_split_room(void) {
    scene_open(SLABS("]", {0, 0, 9.9, 18, 0, 0}, {10.1, 0, 20, 18, 0, 0}, {0, 18, 20, 20, 0, 0}));
}

static const agent_move *last_move(uint32_t agent) {
    return &last_said(OUTPUT_MOVE, agent)->move;
}

TEST(from_every_side_a_walk_ends_in_range_of_a_tower) {
    open_tower();
    for (uint32_t i = 0; i < 16; i++) {
        spawn(4 + i, AT(20 + 15 * cos(i * M_PI / 8), 0, 20 + 15 * sin(i * M_PI / 8)));
        give_order((move_intent){4 + i, .target = AT(20, 0, 20), .range = 5000});
        assert_in_range(vec3_distance(last_said(OUTPUT_MOVE, 4 + i)->end, AT(20, 0, 20).value),
                        4990, 5000);
        assert_near(last_move(4 + i)->distance, 10000, 10);
    }
    spawn(1, AT(20, 0, 16));
    move_intent click = {.strategy = STRATEGY_NAV_MOVE, .target = AT(20, 0, 20), .range = 5000};
    assert_int_equal(answer_to(ask(click))->move.corner_count, 1);
    assert_int_equal(try_order((move_intent){4, .target = AT(20, 0, 20), .range = 1000}),
                     REASON_INCOMPLETE_PATH);
}

TEST(range_counts_only_on_the_targets_floor) {
    scene_open(SLABS("]", {0, 0, 30, 5, 0, 0}, {30, 0, 35, 5, 0, 0}, {30, 5, 35, 10, 0, 0},
                     {20, 5, 30, 10, 4, 0}, {0, 5, 20, 10, 4, 4}));
    spawn(4, AT(2, 0, 2));
    give_order((move_intent){4, .target = AT(5, 4, 7), .range = 6000});
    scene_play(20000);
    assert_int_equal(position_of(4).y, 4000);
    assert_near(vec3_distance(position_of(4), AT(5, 4, 7).value), 6000, 10);
}

TEST(a_walk_into_range_goes_on_when_a_door_opens_and_an_update_keeps_the_range) {
    open_hall_with_door();
    spawn(4, AT(2, 0, 5));
    give_order((move_intent){4, .target = AT(23, 0, 5), .range = 5000});
    give_order((move_intent){4, .sync = SYNC_UPDATE, .speed = 4000});
    set_door("door", true);
    scene_play(5000);
    assert_true(last_said(OUTPUT_ARRIVED, 4)->blocked);
    set_door("door", false);
    scene_play(5000);
    assert_at(position_of(4), 18, 0, 5);
    assert_false(last_said(OUTPUT_ARRIVED, 4)->blocked);
}

static void patrol_square(bool loop) {
    open_field();
    spawn(4, AT(10, 0, 10));
    give_order((move_intent){
        4, .target = AT(10, 0, 10), .loop = loop,
        .waypoints = WAYPOINTS({20000, 0, 10000}, {20000, 0, 20000}, {10000, 0, 20000})});
}

TEST(waypoints_are_passed_in_order_with_one_arrival) {
    patrol_square(false);
    scene_play(3000);
    assert_at(position_of(4), 20, 0, 15);
    scene_play(2000);
    assert_at(position_of(4), 15, 0, 20);
    scene_play(9000);
    assert_int_equal(count_said(OUTPUT_ARRIVED, 4), 1);
    assert_at(last_said(OUTPUT_ARRIVED, 4)->end, 10, 0, 10);
    assert_int_equal(room_next_wake(scene.room), ROOM_NEVER);
}

TEST(a_loop_outlasts_roots_knockbacks_updates_and_refused_orders) {
    patrol_square(true);
    scene_play(8 * 8000 + 3000);
    assert_at(position_of(4), 20, 0, 15);
    assert_int_equal(count_said(OUTPUT_ARRIVED, 4), 0);
    set_condition(4, CONDITION_ROOTED, 1000);
    scene_play(1400);
    assert_at(position_of(4), 20, 0, 17);
    give_order((move_intent){4, .sync = SYNC_UPDATE, .speed = 1000});
    assert_int_equal(
        try_order((move_intent){4, .target = AT(1, 0, 1), .waypoints = WAYPOINTS({-9000, 0, 0})}),
        REASON_OFF_MESH);
    give_order((move_intent){4, .strategy = STRATEGY_KNOCKBACK, .target = AT(20, 0, 12)});
    scene_play(1000 + 8000 + 2000);
    assert_at(position_of(4), 18, 0, 20);
    lead(4, STRATEGY_STOP, NOWHERE);
    assert_int_equal(room_next_wake(scene.room), ROOM_NEVER);
}

TEST(a_patrol_waits_at_a_shut_door_and_says_so_once) {
    open_hall_with_door();
    spawn(4, AT(5, 0, 5));
    move_intent patrol = {4, .target = AT(15, 0, 5), .waypoints = WAYPOINTS({2000, 0, 5000}),
                          .loop = true};
    give_order(patrol);
    set_door("door", true);
    scene_play(9000);
    assert_at(position_of(4), 10, 0, 5);
    assert_int_equal(count_said(OUTPUT_ARRIVED, 4), 1);
    assert_true(last_said(OUTPUT_ARRIVED, 4)->blocked);
    assert_int_equal(try_order(patrol), REASON_INCOMPLETE_PATH);
    set_door("door", false);
    scene_play(1000 + 2000);
    assert_at(position_of(4), 5, 0, 5);
}

TEST(a_loop_that_goes_nowhere_does_not_spin) {
    open_field();
    spawn(4, AT(5, 0, 5));
    give_order((move_intent){4, .target = AT(5, 0, 5), .waypoints = WAYPOINTS({5000, 0, 5000}),
                             .loop = true});
    uint64_t work = room_work(scene.room);
    scene_play(10000);
    assert_in_range(room_work(scene.room) - work, 1, 20000);
    assert_int_equal(count_said(OUTPUT_MOVE, 4), 1);
}

TEST(waypoints_on_a_part_go_with_it) {
    scratch_file("ferry.obj", "v -5 0 -5\nv -5 0 5\nv 5 0 5\nv 5 0 -5\nf 1 2 3 4\n");
    scene_open(SLABS(", {\"name\": \"ferry\", \"file\": \"ferry.obj\", \"position\": [15, 0, 5]}]",
                     {0, 0, 10, 10, 0, 0}));
    spawn(4, AT(11, 0, 5));
    give_order((move_intent){4, .target = AT(-4, 0, 0), .waypoints = WAYPOINTS({1000, 0, 0}),
                             .loop = true, .part = "ferry"});
    scene_apply((room_input){INPUT_PLACE_PART,
                             .place_part = {"ferry", .position = AT(45, 0, 5), .duration = 6000}});
    scene_play(3000);
    assert_at(position_of(4), 31, 0, 5);
    scene_play(5000);
    assert_at(position_of(4), 41, 0, 5);
}

TEST(in_the_open_it_flees_straight_away) {
    open_field();
    spawn(4, AT(50, 0, 50));
    spawn(5, AT(47, 0, 46));
    give_order((move_intent){4, .target_agent = 5, .flee = 5000});
    lead(5, STRATEGY_NAV_MOVE, AT(90, 0, 90));
    scene_play(5000);
    assert_at(position_of(4), 53, 0, 54);
    assert_int_equal(count_said(OUTPUT_ARRIVED, 4), 1);
}

// By trying a grid of points. Behind the wall, the walk goes round its end.
static double farthest_in_split_room(double x, double z, vec3 threat, double walk) {
    double best = 0;
    for (int i = 0; i < 201 * 201; i++) {
        int column = i / 201;
        double u = column / 10.0, v = i % 201 / 10.0, length = hypot(u - x, v - z);
        if (u > 9.9 && u < 10.1 && v < 18)
            continue;
        if (u > 9.9 && z + (v - z) * (9.9 - x) / (u - x) < 18)
            length = hypot(9.9 - x, 18 - z) +
                     (v < 18 ? 0.2 + hypot(u - 10.1, v - 18) : hypot(u - 9.9, v - 18));
        if (length <= walk)
            best = fmax(best, vec3_distance_xz(AT(u, 0, v).value, threat));
    }
    return best;
}

TEST(it_flees_to_the_farthest_point_within_the_walk) {
    open_split_room();
    random_state random = {7};
    for (uint32_t id = 4; id < 84; id++) {
        double x = 6 + 3.8 * random_unit(&random), z = 17.9 * random_unit(&random);
        uint32_t walk = id % 2 ? 5000 : 14000;
        optional_vec3 threat = AT(12 * random_unit(&random), 0, 20 * random_unit(&random));
        spawn(id, AT(x, 0, z));
        give_order((move_intent){id, .target = threat, .flee = walk});
        assert_in_range(last_move(id)->distance, 0, walk + 1);
        assert_near(vec3_distance_xz(last_said(OUTPUT_MOVE, id)->end, threat.value),
                    farthest_in_split_room(x, z, threat.value, walk / 1000.0) + 60, 80);
    }
}

TEST(a_door_that_shuts_does_not_lengthen_a_flight) {
    open_hall_with_door();
    spawn(4, AT(8, 0, 5));
    give_order((move_intent){4, .target = AT(2, 0, 5), .flee = 5000});
    scene_play(200);
    set_door("door", true);
    scene_play(800);
    vec3 end = position_of(4);
    assert_near(vec3_distance(end, AT(9, 0, 5).value), 4000, 10);
    set_door("door", false);
    scene_play(5000);
    assert_true(vec3_equal(position_of(4), end));
}

static const said *draw(random_point_input ring) {
    scene_apply((room_input){INPUT_RANDOM_POINT, .random_point = ring});
    scene_finish_all();
    return last_said(OUTPUT_REPLY, 0);
}

TEST(a_random_point_is_within_max_walk) {
    open_split_room();
    random_point_input ring = {"", AT(9.5, 0, 5), .reachable_from = AT(9.5, 0, 5),
                               .max_distance = 50000, .max_walk = 5000};
    uint32_t near = 0;
    for (int i = 0; i < 400; i++) {
        const said *point = draw(ring);
        double distance = vec3_distance(point->end, ring.center.value);
        assert_true(!point->reason && point->end.x <= 9900 && distance <= 5000);
        near += distance < 2500;
    }
    assert_in_range(near, 80, 140);
    ring.center = AT(12, 0, 5);
    ring.max_distance = 1500;
    assert_int_equal(draw(ring)->reason, REASON_OFF_MESH);
    ring.reachable_from = NOWHERE;
    assert_int_equal(draw(ring)->reason, REASON_MALFORMED);
}

TEST(only_the_battle_server_moves_a_commanded_agent) {
    open_field();
    spawn(1, AT(50, 0, 50));
    uint32_t epoch = answer_to(walk(NOWHERE, AT(90, 0, 50)))->move.epoch;
    scene_play(1000);
    set_condition(1, CONDITION_COMMANDED, 3000);
    assert_int_equal(last_move(1)->epoch, epoch + 1);
    assert_int_equal(answer_to(walk(NOWHERE, AT(90, 0, 50)))->reason, REASON_IMMOBILE);
    scene_play(1000);
    assert_at(position_of(1), 55, 0, 50);
    give_order((move_intent){1, .target = AT(60, 0, 50), .flee = 30000});
    scene_play(2100);
    assert_true(is_believed(walk(AT(44.6, 0, 50), AT(90, 0, 50))));
}

TEST(an_order_that_came_first_runs_on_and_cannot_be_claimed_back) {
    for (int chases = 0; chases < 2; chases++) {
        open_field();
        spawn(1, AT(50, 0, 50));
        spawn(4, AT(48, 0, 50));
        lead(4, STRATEGY_NAV_MOVE, AT(1, 0, 50));
        scene_play(1000);
        give_order((move_intent){1, .target = AT(10, 0, 50), .target_agent = chases ? 4 : 0});
        set_condition(1, CONDITION_COMMANDED, 7000);
        scene_play(7000);
        assert_at(position_of(1), 15, 0, 50);
        assert_false(is_believed(walk(AT(19, 0, 50), AT(90, 0, 50))));
    }
}

static void open_lists(void) {
    open_field();
    spawn(1, AT(10, 0, 50));
    spawn(5, AT(30, 0, 50));
    set_radius(1, 500);
    set_radius(5, 500);
}

static const move_intent charge_east = {1, .strategy = STRATEGY_LINE,
                                        .target = {true, {60000, 0, 50000}}, .speed = 7000,
                                        .stop_on_contact = true};

TEST(a_charge_is_published_whole_and_cut_where_it_touches) {
    open_lists();
    give_order(charge_east);
    uint64_t began = scene.now;
    uint32_t epoch = last_move(1)->epoch;
    assert_int_equal(last_move(1)->distance, 50000);
    scene_play(10000);
    const said *arrival = last_said(OUTPUT_ARRIVED, 1);
    assert_at(arrival->end, 29, 0, 50);
    assert_true(arrival->touched_agent == 5 && !arrival->blocked);
    assert_int_equal(arrival->time - began, 19000 / 7);
    assert_int_equal(count_said(OUTPUT_ARRIVED, 1), 1);
    assert_int_equal(last_move(1)->epoch, epoch + 1);
    assert_int_equal(room_next_wake(scene.room), ROOM_NEVER);
}

TEST(a_body_that_changes_course_is_missed_or_met) {
    open_lists();
    spawn(2, AT(40, 0, 52));
    set_radius(2, 500);
    give_order(charge_east);
    scene_play(2300);
    lead(5, STRATEGY_LINE, AT(30, 0, 40));
    scene_play(1400);
    lead(2, STRATEGY_LINE, AT(40, 0, 50.6));
    scene_play(5000);
    assert_int_equal(last_said(OUTPUT_ARRIVED, 1)->touched_agent, 2);
    assert_at(position_of(1), 39.2, 0, 50);
}

TEST(a_charge_passes_its_own_team_and_the_dead_and_meets_a_body_spawned_in_its_way) {
    open_lists();
    spawn(2, AT(20, 0, 50));
    set_radius(2, 500);
    scene_command((room_input){INPUT_ADMIT_PLAYER, .admit_player = {2, 1}});
    set_condition(5, CONDITION_DEAD, 0);
    give_order(charge_east);
    scene_play(4100);
    spawn(3, AT(41, 0, 50));
    set_radius(3, 1000);
    scene_play(5000);
    assert_int_equal(last_said(OUTPUT_ARRIVED, 1)->touched_agent, 3);
    assert_at(position_of(1), 39.5, 0, 50);
}

TEST(two_that_charge_each_other_both_stop) {
    open_lists();
    give_order(charge_east);
    give_order((move_intent){5, .strategy = STRATEGY_LINE, .target = AT(0, 0, 50),
                             .stop_on_contact = true});
    scene_play(10000);
    assert_near(gap_between(1, 5), 1000, 2);
    assert_int_equal(last_said(OUTPUT_ARRIVED, 1)->touched_agent, 5);
    assert_int_equal(last_said(OUTPUT_ARRIVED, 5)->touched_agent, 1);
}

TEST(a_granted_charge_stops_and_what_waited_starts_from_there) {
    open_lists();
    give_grant((grant_input){1, 1, STRATEGY_DASH, 30000, 20000, .stop_on_contact = true});
    ask((move_intent){.strategy = STRATEGY_DASH, .target = AT(40, 0, 50), .grant_id = 1});
    uint32_t next = walk(AT(40, 0, 50), AT(40, 0, 60));
    scene_play(1000);
    assert_at(answer_to(next)->start, 29, 0, 50);
    assert_int_equal(last_said(OUTPUT_ARRIVED, 1)->touched_agent, 5);
    assert_int_equal(count_said(OUTPUT_VIOLATION, 1), 0);
}

TEST(each_bad_combination_is_refused_with_its_cause) {
    open_field();
    spawn(1, AT(5, 0, 5));
    spawn(4, AT(9, 0, 5));
    static const vec3 many[WAYPOINT_LIMIT + 1];
    const point_list one = {many, 1, NULL};
    const struct {
        const char *cause;
        move_intent intent;
    } cases[] = {
        {"range needs NAV_MOVE", {.strategy = STRATEGY_JUMP, .range = 1}},
        {"flee needs NAV_MOVE", {.strategy = STRATEGY_LINE, .flee = 1}},
        {"waypoints needs NAV_MOVE", {.strategy = STRATEGY_STOP, .waypoints = one}},
        {"stop_on_contact needs", {.stop_on_contact = true}},
        {"set one", {.range = 1, .stopping_distance = 1}},
        {"flee goes away", {.flee = 1, .range = 1}},
        {"flee goes away", {.flee = 1, .stopping_distance = 1}},
        {"itself", {.flee = 1, .target_agent = 1}},
        {"flee is over", {.flee = FLEE_LIMIT + 1}},
        {"loop needs", {.loop = true}},
        {"no end", {.loop = true, .waypoints = one, .range = 1}},
        {"fixed target", {.waypoints = one, .target_agent = 4}},
        {"fixed target", {.waypoints = one, .flee = 1}},
        {"fixed target", {.waypoints = one, .relative = true}},
        {"over 256", {.waypoints = {many, COUNT_OF(many), NULL}}},
        {"waypoint 1 is out", {.waypoints = WAYPOINTS({0, 0, 0}, {INT32_MIN, 0, 0})}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        move_intent intent = cases[i].intent;
        intent.agent_id = 1;
        intent.target = AT(50, 0, 50);
        assert_int_equal(try_order(intent), REASON_MALFORMED);
        assert_non_null(strstr(last_said(OUTPUT_REPLY, 0)->detail, cases[i].cause));
        bool is_servers =
            intent.flee || intent.waypoints.count || intent.loop || intent.stop_on_contact;
        intent.strategy = intent.strategy ? intent.strategy : STRATEGY_NAV_MOVE;
        assert_int_equal(answer_to(ask(intent))->reason,
                         is_servers ? REASON_STRATEGY_FORBIDDEN : REASON_MALFORMED);
    }
    assert_int_equal(scene_command((room_input){INPUT_GRANT, .grant = {1, 1, STRATEGY_JUMP, 1000,
                                                                       .stop_on_contact = true}}),
                     REASON_MALFORMED);
    assert_int_equal(count_said(OUTPUT_MOVE, 0), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(from_every_side_a_walk_ends_in_range_of_a_tower),
        SCENE_TEST(range_counts_only_on_the_targets_floor),
        SCENE_TEST(a_walk_into_range_goes_on_when_a_door_opens_and_an_update_keeps_the_range),
        SCENE_TEST(waypoints_are_passed_in_order_with_one_arrival),
        SCENE_TEST(a_loop_outlasts_roots_knockbacks_updates_and_refused_orders),
        SCENE_TEST(a_patrol_waits_at_a_shut_door_and_says_so_once),
        SCENE_TEST(a_loop_that_goes_nowhere_does_not_spin),
        SCENE_TEST(waypoints_on_a_part_go_with_it),
        SCENE_TEST(in_the_open_it_flees_straight_away),
        SCENE_TEST(it_flees_to_the_farthest_point_within_the_walk),
        SCENE_TEST(a_door_that_shuts_does_not_lengthen_a_flight),
        SCENE_TEST(a_random_point_is_within_max_walk),
        SCENE_TEST(only_the_battle_server_moves_a_commanded_agent),
        SCENE_TEST(an_order_that_came_first_runs_on_and_cannot_be_claimed_back),
        SCENE_TEST(a_charge_is_published_whole_and_cut_where_it_touches),
        SCENE_TEST(a_body_that_changes_course_is_missed_or_met),
        SCENE_TEST(a_charge_passes_its_own_team_and_the_dead_and_meets_a_body_spawned_in_its_way),
        SCENE_TEST(two_that_charge_each_other_both_stop),
        SCENE_TEST(a_granted_charge_stops_and_what_waited_starts_from_there),
        SCENE_TEST(each_bad_combination_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
