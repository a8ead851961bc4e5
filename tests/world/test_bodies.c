// Who keeps clear of whom.
#include "scene.h"

#define RADIUS 400
#define TOUCHING (2 * RADIUS)
#define SQUEEZED (0.88 * TOUCHING)

static void open_field(void) {
    scene.profile.ground.radius = RADIUS;
    scene_open(SLABS("]", {0, 0, 100, 100, 0, 0}));
}

// Two halls, and between x = 20 and 40 a passage too narrow to pass in.
static void open_passage(void) {
    scene.profile.ground.radius = RADIUS;
    scene_open(SLABS("]", {0, 0, 20, 10, 0, 0}, {0, 10, 20, 10.2, 0, 0}, {0, 10.2, 20, 20, 0, 0},
                     {20, 10, 40, 10.2, 0, 0}, {40, 0, 60, 10, 0, 0}, {40, 10, 60, 10.2, 0, 0},
                     {40, 10.2, 60, 20, 0, 0}));
}

static void add_monster(uint32_t id, optional_vec3 position, uint32_t priority) {
    room_input input = {INPUT_SPAWN_AGENT, .spawn_agent = {id, 0, "", position, .speed = SPEED,
                                                           .traits.priority = priority}};
    assert_int_equal(scene_command(input), REASON_NONE);
}

static reason_code set_traits(uint32_t id, agent_traits traits) {
    return scene_command((room_input){INPUT_SET_TRAITS, .set_traits = {id, traits}});
}

// How near any two of the agents from `first` to `last` come in that time.
static double nearest_within(uint32_t first, uint32_t last, uint32_t duration) {
    double nearest = INFINITY;
    for (uint32_t time = 0; time <= duration; time += 20) {
        for (uint32_t a = first; a < last; a++)
            for (uint32_t b = a + 1; b <= last; b++)
                nearest = fmin(nearest, vec3_distance(position_of(a), position_of(b)));
        scene_wait(20);
        scene_finish_all();
    }
    return nearest;
}

static void send_head_on(void) {
    lead(10, STRATEGY_NAV_MOVE, AT(70, 0, 50));
    lead(11, STRATEGY_NAV_MOVE, AT(30, 0, 50));
}

TEST(two_that_meet_pass_each_other_and_each_arrives_once) {
    open_field();
    add_monster(10, AT(30, 0, 50), 0);
    add_monster(11, AT(70, 0, 50), 0);
    send_head_on();
    assert_true(nearest_within(10, 11, 8500) >= TOUCHING - 10);
    assert_at(position_of(10), 70, 0, 50);
    assert_at(position_of(11), 30, 0, 50);
    assert_int_equal(count_said(OUTPUT_ARRIVED, 10) + count_said(OUTPUT_ARRIVED, 11), 2);
    assert_int_equal(count_said(OUTPUT_MOVE, 10) + count_said(OUTPUT_MOVE, 11), 3);
    scene_wait(2000);
    assert_int_equal(room_next_wake(scene.room), ROOM_NEVER);
}

TEST(the_higher_priority_keeps_its_way) {
    for (uint32_t higher = 10; higher <= 11; higher++) {
        open_field();
        add_monster(10, AT(30, 0, 50), higher == 10);
        add_monster(11, AT(70, 0, 50), higher == 11);
        send_head_on();
        assert_true(nearest_within(10, 11, 9000) >= TOUCHING - 10);
        assert_int_equal(count_said(OUTPUT_MOVE, higher), 1);
    }
}

TEST(an_owned_agent_is_never_deflected_and_the_others_steer_round_it) {
    open_field();
    spawn(1, AT(30, 0, 50));
    add_monster(2, AT(70, 0, 50), 9);
    lead(1, STRATEGY_NAV_MOVE, AT(70, 0, 50));
    lead(2, STRATEGY_NAV_MOVE, AT(30, 0, 50));
    assert_true(nearest_within(1, 2, 9000) >= TOUCHING - 10);
    assert_int_equal(count_said(OUTPUT_MOVE, 1), 1);
    assert_at(position_of(2), 30, 0, 50);
}

TEST(an_idle_body_steps_aside_and_back_unless_it_is_rooted_or_outranks) {
    for (int kind = 0; kind < 3; kind++) {
        open_field();
        spawn(1, AT(30, 0, 50));
        add_monster(2, AT(40, 0, 50), kind == 1);
        if (kind == 2)
            set_condition(2, CONDITION_ROOTED, 0);
        uint32_t moves = count_said(OUTPUT_MOVE, 2);
        walk(NOWHERE, AT(70, 0, 50));
        assert_int_equal(nearest_within(1, 2, 8000) >= TOUCHING - 10, kind == 0);
        assert_int_equal(count_said(OUTPUT_MOVE, 2) - moves, kind == 0 ? 2 : 0);
        assert_int_equal(count_said(OUTPUT_ARRIVED, 2), 0);
        assert_at(position_of(2), 40, 0, 50);
    }
}

TEST(nobody_steers_round_the_dead_the_hidden_or_those_with_no_body) {
    for (int kind = 0; kind < 4; kind++) {
        scene_open(SLABS("]", {0, 0, 100, 100, 0, 0}));
        add_monster(10, AT(30, 0, 50), 0);
        add_monster(11, AT(35, 0, 50), 0);
        set_traits(10, (agent_traits){.radius = RADIUS});
        set_traits(11, (agent_traits){.radius = kind == 1 ? 0 : RADIUS});
        if (kind == 2)
            set_condition(11, CONDITION_DEAD, 0);
        if (kind == 3)
            scene_command((room_input){INPUT_SET_VISIBILITY, .set_visibility = {11, 2}});
        lead(10, STRATEGY_NAV_MOVE, AT(70, 0, 50));
        scene_wait(9000);
        assert_int_equal(last_said(OUTPUT_MOVE, 10)->move.distance == 40000, kind > 0);
    }
}

TEST(a_dash_is_neither_steered_nor_dodged_and_those_that_it_stacks_come_apart) {
    open_field();
    add_monster(10, AT(30, 0, 50), 0);
    add_monster(11, AT(40, 0, 50), 0);
    order((move_intent){10, .strategy = STRATEGY_DASH, .target = AT(40, 0, 50), .speed = 10000});
    scene_wait(999);
    assert_int_equal(count_said(OUTPUT_MOVE, 10) + count_said(OUTPUT_MOVE, 11), 1);
    scene_wait(1000);
    assert_true(nearest_within(10, 11, 100) >= TOUCHING);
}

TEST(bodies_on_different_floors_do_not_mind_each_other) {
    scene.profile.ground.radius = RADIUS;
    scene_open(SLABS("]", {0, 0, 100, 100, 0, 0}, {0, 0, 100, 100, 3, 3}));
    add_monster(10, AT(30, 0, 50), 0);
    add_monster(11, AT(70, 3, 50), 0);
    lead(10, STRATEGY_NAV_MOVE, AT(70, 0, 50));
    lead(11, STRATEGY_NAV_MOVE, AT(30, 3, 50));
    scene_wait(9000);
    assert_int_equal(count_said(OUTPUT_MOVE, 10) + count_said(OUTPUT_MOVE, 11), 2);
}

static void assert_gathered(uint32_t last, vec3 centre, double range) {
    assert_true(nearest_within(10, last, 100) >= SQUEEZED);
    for (uint32_t id = 10; id <= last; id++)
        assert_true(vec3_distance(position_of(id), centre) < range);
    assert_int_equal(room_next_wake(scene.room), ROOM_NEVER);
    assert_int_equal(room_crowd_passes(scene.room), 0);
}

TEST(many_sent_to_one_point_gather_round_it_and_stop) {
    open_field();
    for (uint32_t id = 10; id < 50; id++)
        add_monster(id, AT(10 + id % 5, 0, 40 + id / 5.0 * 1.5), 0);
    for (uint32_t id = 10; id < 50; id++)
        lead(id, STRATEGY_NAV_MOVE, AT(50, 0, 50));
    assert_true(nearest_within(10, 49, 20000) >= SQUEEZED);
    assert_gathered(49, AT(50, 0, 50).value, 6000);
    uint32_t sides = 0;
    for (uint32_t id = 10; id < 50; id++) {
        sides |= 1u << (2 * (position_of(id).x > 50000) + (position_of(id).z > 50000));
        assert_int_equal(count_said(OUTPUT_ARRIVED, id), 1);
        assert_false(last_said(OUTPUT_ARRIVED, id)->blocked);
    }
    assert_int_equal(sides, 0xf);
}

TEST(bodies_that_are_spawned_on_one_spot_come_apart) {
    open_field();
    for (uint32_t id = 10; id < 110; id++)
        add_monster(id, AT(50, 0, 50), 0);
    scene_wait(5000);
    assert_gathered(109, AT(50, 0, 50).value, 6500);
    assert_int_equal(count_said(OUTPUT_ARRIVED, 50), 0);
}

TEST(bodies_that_set_out_from_one_spot_do_not_stay_stacked) {
    open_field();
    for (uint32_t id = 10; id < 20; id++) {
        add_monster(id, AT(10, 0, 50), 0);
        lead(id, STRATEGY_NAV_MOVE, AT(90, 0, 50));
    }
    scene_wait(3000);
    assert_true(nearest_within(10, 19, 20000) >= SQUEEZED);
    assert_gathered(19, AT(90, 0, 50).value, 2500);
}

TEST(in_a_passage_one_side_backs_out) {
    open_passage();
    for (uint32_t i = 0; i < 3; i++) {
        add_monster(10 + i, AT(15 - i, 0, 10), 0);
        add_monster(13 + i, AT(45 + i, 0, 10), 0);
    }
    for (uint32_t i = 0; i < 3; i++) {
        lead(10 + i, STRATEGY_NAV_MOVE, AT(55, 0, 5 + 2 * i));
        lead(13 + i, STRATEGY_NAV_MOVE, AT(5, 0, 5 + 2 * i));
    }
    assert_true(nearest_within(10, 15, 50000) >= SQUEEZED);
    for (uint32_t i = 0; i < 3; i++) {
        assert_at(position_of(10 + i), 55, 0, 5 + 2 * i);
        assert_at(position_of(13 + i), 5, 0, 5 + 2 * i);
    }
    assert_int_equal(room_crowd_passes(scene.room), 0);
}

static void wait_behind_a_rooted_body(void) {
    open_passage();
    add_monster(10, AT(15, 0, 10), 0);
    add_monster(11, AT(30, 0, 10.1), 0);
    set_condition(11, CONDITION_ROOTED, 0);
    lead(10, STRATEGY_NAV_MOVE, AT(55, 0, 10));
    assert_true(nearest_within(10, 11, 15000) >= SQUEEZED);
    assert_int_equal(count_said(OUTPUT_ARRIVED, 10), 0);
}

TEST(as_a_last_resort_a_body_walks_through_another) {
    wait_behind_a_rooted_body();
    assert_int_equal(room_crowd_passes(scene.room), 0);
    scene_wait(16000);
    assert_at(position_of(10), 55, 0, 10);
    assert_int_equal(room_crowd_passes(scene.room), 1);
    assert_int_equal(count_said(OUTPUT_ARRIVED, 10), 1);
}

TEST(one_that_waits_goes_on_when_the_way_clears_or_it_is_no_longer_steered) {
    for (int kind = 0; kind < 4; kind++) {
        wait_behind_a_rooted_body();
        if (kind == 0)
            set_condition(11, CONDITION_FREE, 0);
        else if (kind == 1)
            scene_command((room_input){INPUT_DESPAWN_AGENT, .despawn_agent = {11}});
        else if (kind == 2)
            set_condition(11, CONDITION_DEAD, 0);
        else
            scene_command((room_input){INPUT_SET_OWNER, .set_owner = {10, 1}});
        scene_wait(14000);
        assert_at(position_of(10), 55, 0, 10);
        assert_int_equal(room_crowd_passes(scene.room), 0);
        assert_int_equal(count_said(OUTPUT_ARRIVED, 10), 1);
    }
}

TEST(one_that_waits_is_blocked_by_a_new_obstacle_and_goes_on_when_that_is_gone) {
    wait_behind_a_rooted_body();
    obstacle_input wall = {
        1, true, {.centre = AT(38, 0, 10).value, .radius = 500}, .lifetime = 8000};
    scene_command((room_input){INPUT_CHANGE_OBSTACLES, .change_obstacles.set = {&wall, 1}});
    scene_command((room_input){INPUT_DESPAWN_AGENT, .despawn_agent = {11}});
    scene_wait(7000);
    assert_true(last_said(OUTPUT_ARRIVED, 10)->blocked);
    assert_in_range(position_of(10).x, 36500, 37500);
    scene_wait(7000);
    assert_at(position_of(10), 55, 0, 10);
}

TEST(an_agent_that_is_revived_under_a_root_has_its_body_again) {
    open_field();
    add_monster(10, AT(30, 0, 50), 0);
    add_monster(11, AT(35, 0, 50), 0);
    set_condition(11, CONDITION_DEAD, 0);
    scene_wait(100);
    set_condition(11, CONDITION_ROOTED, 0);
    lead(10, STRATEGY_NAV_MOVE, AT(40, 0, 50));
    assert_true(nearest_within(10, 11, 3000) >= TOUCHING - 10);
    assert_at(position_of(10), 40, 0, 50);
}

TEST(a_teleport_onto_another_body_is_told_before_the_step_that_parts_them) {
    open_field();
    add_monster(10, AT(30, 0, 50), 0);
    add_monster(11, AT(35, 0, 50), 0);
    lead(10, STRATEGY_TELEPORT, AT(35, 0, 50));
    scene_wait(1000);
    assert_int_equal(count_said(OUTPUT_MOVE, 10), 2);
    assert_true(nearest_within(10, 11, 100) >= TOUCHING);
}

TEST(a_radius_has_a_limit) {
    open_field();
    add_monster(10, AT(30, 0, 50), 0);
    assert_int_equal(set_traits(10, (agent_traits){.radius = BODY_RADIUS_LIMIT + 1}),
                     REASON_MALFORMED);
    assert_int_equal(set_traits(10, (agent_traits){.radius = BODY_RADIUS_LIMIT}), REASON_NONE);
    assert_int_equal(set_traits(11, (agent_traits){0}), REASON_NOT_FOUND);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(two_that_meet_pass_each_other_and_each_arrives_once),
        SCENE_TEST(the_higher_priority_keeps_its_way),
        SCENE_TEST(an_owned_agent_is_never_deflected_and_the_others_steer_round_it),
        SCENE_TEST(an_idle_body_steps_aside_and_back_unless_it_is_rooted_or_outranks),
        SCENE_TEST(nobody_steers_round_the_dead_the_hidden_or_those_with_no_body),
        SCENE_TEST(a_dash_is_neither_steered_nor_dodged_and_those_that_it_stacks_come_apart),
        SCENE_TEST(bodies_on_different_floors_do_not_mind_each_other),
        SCENE_TEST(many_sent_to_one_point_gather_round_it_and_stop),
        SCENE_TEST(bodies_that_are_spawned_on_one_spot_come_apart),
        SCENE_TEST(bodies_that_set_out_from_one_spot_do_not_stay_stacked),
        SCENE_TEST(in_a_passage_one_side_backs_out),
        SCENE_TEST(as_a_last_resort_a_body_walks_through_another),
        SCENE_TEST(one_that_waits_goes_on_when_the_way_clears_or_it_is_no_longer_steered),
        SCENE_TEST(one_that_waits_is_blocked_by_a_new_obstacle_and_goes_on_when_that_is_gone),
        SCENE_TEST(an_agent_that_is_revived_under_a_root_has_its_body_again),
        SCENE_TEST(a_teleport_onto_another_body_is_told_before_the_step_that_parts_them),
        SCENE_TEST(a_radius_has_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
