// Doors, parts and new maps under agents that are moving.
#include "scene.h"

#define DOOR "{\"name\": \"door\", \"box\": {\"min\": [10, -1, 0], \"max\": [11, 1, 10]}}"

static void open_two_rooms(void) {
    scene_open(SLABS("], \"doors\": [" DOOR "]", {0, 0, 10, 10, 0, 0}, {10, 4, 11, 6, 0, 0},
                     {11, 0, 21, 10, 0, 0}));
}

static void open_ferry(void) {
    scratch_file("ferry.obj", "v 0 0 0\nv 0 0 10\nv 10 0 10\nv 10 0 0\nf 1 2 3 4\n");
    scene_open(SLABS(", {\"name\": \"ferry\", \"file\": \"ferry.obj\", \"position\": [12, 0, 0]}], "
                     "\"links\": [{\"name\": \"plank\", \"start\": [9, 0, 5], \"end\": [1, 0, 5], "
                     "\"end_part\": \"ferry\"}]",
                     {0, 0, 10, 10, 0, 0}));
}

static void place_ferry(optional_vec3 position) {
    scene_apply((room_input){.kind = INPUT_PLACE_PART,
                             .place_part = {"ferry", .removed = !position.is_set, position}});
}

TEST(a_shut_door_holds_however_much_time_passes_and_reopens) {
    open_two_rooms();
    spawn(1, AT(2, 0, 5));
    walk(NOWHERE, AT(19, 0, 5));
    scene_wait(1000);
    set_door("door", true);
    assert_at(last_said(OUTPUT_MOVE, 1)->end, 10, 0, 5);
    scene_wait(3600000);
    assert_false(is_believed(walk(AT(11.1, 0, 5), AT(10, 0, 5))));
    assert_int_equal(count_said(OUTPUT_VIOLATION, 1), 1);
    assert_at(position_of(1), 10, 0, 5);
    set_door("door", false);
    assert_at(answer_to(walk(AT(10, 0, 5), AT(19, 0, 5)))->end, 19, 0, 5);
}

TEST(a_client_that_walked_on_before_it_heard_is_put_back_without_blame) {
    open_two_rooms();
    spawn(1, AT(9.5, 0, 5));
    scene_wait(1000);
    set_door("door", true);
    scene_wait(300);
    assert_false(is_believed(walk(AT(11.1, 0, 5), AT(5, 0, 5))));
    assert_int_equal(count_said(OUTPUT_VIOLATION, 0), 0);
    assert_false(is_believed(walk(AT(20, 0, 5), AT(5, 0, 5))));
    assert_int_equal(count_said(OUTPUT_VIOLATION, 0), 1);
}

TEST(a_client_that_set_out_for_a_door_already_shut_is_not_blamed_for_its_route) {
    scene_open(SLABS("], \"doors\": [" DOOR "]", {0, 0, 10, 30, 0, 0}, {10, 4, 11, 6, 0, 0},
                     {10, 28, 11, 30, 0, 0}, {11, 0, 21, 30, 0, 0}));
    spawn(1, AT(1, 0, 5));
    set_door("door", true);
    walk(AT(1, 0, 5), AT(19, 0, 5));
    scene_wait(1100);
    assert_false(is_believed(walk(AT(6.4, 0, 5), AT(19, 0, 5))));
    assert_int_equal(count_said(OUTPUT_VIOLATION, 0), 0);
}

TEST(a_route_that_stops_short_of_its_end_does_not_clip_a_corner_that_it_grazes) {
    scene_open(SLABS("]", {0, 0, 7, 3, 0, 0}, {0, 3, 70, 40, 0, 0}));
    spawn(1, AT(0, 0, 0));
    for (uint32_t short_by = 100; short_by < 120; short_by++) {
        lead(1, STRATEGY_TELEPORT, AT(0, 0, 0));
        ask((move_intent){
            .strategy = STRATEGY_NAV_MOVE, .target = AT(70, 0, 30), .stopping_distance = short_by});
        scene_wait(10000);
        assert_near(vec3_distance(position_of(1), (vec3){0}), 50000, 5);
    }
}

TEST(a_client_refused_for_a_door_it_had_not_heard_of_is_not_blamed_for_setting_out) {
    open_two_rooms();
    spawn(1, AT(2, 0, 5));
    set_door("door", true);
    assert_int_equal(answer_to(walk(AT(2, 0, 5), AT(19, 0, 5)))->reason, REASON_INCOMPLETE_PATH);
    scene_wait(1000);
    assert_false(is_believed(walk(AT(7, 0, 5), AT(1, 0, 1))));
    assert_int_equal(count_said(OUTPUT_VIOLATION, 0), 0);
}

TEST(an_agent_that_is_through_the_door_gets_no_new_move_and_is_believed) {
    open_two_rooms();
    spawn(1, AT(2, 0, 5));
    walk(NOWHERE, AT(19, 0, 5));
    scene_wait(2400);
    set_door("door", true);
    scene_wait(3000);
    assert_int_equal(count_said(OUTPUT_MOVE, 1), 1);
    assert_true(is_believed(walk(AT(19, 0, 5), AT(15, 0, 5))));
}

TEST(a_link_that_shuts_under_an_agent_is_still_crossed_and_paid_for) {
    scene_open(
        SLABS("], \"links\": [{\"name\": \"rope\", \"start\": [10, 0, 5], \"end\": [20, 0, 5]}],"
              "\"doors\": [{\"name\": \"door\", \"link\": \"rope\"}]",
              {0, 0, 10, 10, 0, 0}, {20, 0, 30, 10, 0, 0}));
    spawn(1, AT(9, 0, 5));
    walk(NOWHERE, AT(20, 0, 5));
    scene_wait(1000);
    set_door("door", true);
    scene_wait(5000);
    assert_true(is_believed(walk(AT(20, 0, 5), AT(25, 0, 5))));
}

TEST(requests_after_a_placement_wait_for_it_and_see_it) {
    open_ferry();
    spawn(4, AT(14, 0, 2));
    place_ferry(AT(12, 0, 30));
    uint32_t replies = count_said(OUTPUT_REPLY, 0);
    scene_apply(
        (room_input){.kind = INPUT_SAMPLE_POSITION, .sample_position = {"", AT(15, 0, 35), 0}});
    assert_int_equal(count_said(OUTPUT_REPLY, 0), replies);
    scene_finish_all();
    assert_int_equal(count_said(OUTPUT_REPLY, 0), replies + 2);
    assert_at(last_said(OUTPUT_REPLY, 0)->end, 15, 0, 35);
    assert_at(position_of(4), 14, 0, 32);
}

TEST(a_change_of_team_does_not_overtake_a_hiding_that_waits_for_a_placement) {
    open_ferry();
    spawn(4, AT(2, 0, 2));
    scene_command((room_input){.kind = INPUT_SET_VISIBILITY, .set_visibility = {4, 1u << 1}});
    uint32_t shown = count_said(OUTPUT_AGENT, 4);
    place_ferry(AT(12, 0, 30));
    scene_apply(
        (room_input){.kind = INPUT_SET_VISIBILITY, .set_visibility = {4, 1u << 1 | 1u << 5}});
    scene_apply((room_input){INPUT_ADMIT_PLAYER, .admit_player = {1, 5}});
    scene_finish_all();
    assert_int_equal(last_said(OUTPUT_REPLY, 0)->tag, scene.tags - 1);
    assert_int_equal(count_said(OUTPUT_AGENT, 4), shown);
}

TEST(an_agent_on_a_moving_part_keeps_its_pace_and_destination) {
    open_ferry();
    spawn(1, AT(13, 0, 2));
    walk(NOWHERE, AT(21, 0, 2));
    for (int step = 1; step <= 20; step++) {
        scene_wait(100);
        place_ferry(AT(12, step * 0.1, step * 0.5));
        scene_finish_all();
        assert_at(position_of(1), fmin(21, 13 + step * 0.5), step * 0.1, 2 + step * 0.5);
    }
    assert_int_equal(count_said(OUTPUT_ARRIVED, 1), 1);
}

TEST(an_agent_bound_for_a_part_that_goes_stops_at_the_last_ground) {
    open_ferry();
    spawn(1, AT(1, 0, 5));
    walk(NOWHERE, AT(20, 0, 5));
    scene_wait(200);
    place_ferry(NOWHERE);
    scene_finish_all();
    scene_wait(10000);
    assert_at(position_of(1), 9, 0, 5);
}

// Agent 1 is put in view of agent 4 while that one's polygons are still the old map's.
TEST(a_new_map_shows_each_agent_on_the_new_ground) {
    scene.view_radius = 10000;
    slab many[200];
    for (int i = 0; i < 200; i++)
        many[i] = (slab){199 - i, 0, 200 - i, 10, 0, 0};
    scene_open(slab_map(many, COUNT_OF(many), "]"));
    spawn(1, AT(100, 0, 5));
    spawn(4, AT(12, 0, 5));
    lead(4, STRATEGY_NAV_MOVE, AT(19, 0, 5));
    scene_wait(100);
    const map_generation *small = scene_load(SLABS("]", {0, 0, 20, 10, 0, 0}));
    change_map(small);
    map_release(small);
    assert_at(position_of(1), 20, 0, 5);
    assert_int_equal(last_said(OUTPUT_AGENT, 4)->players, 1u << 1);
    assert_at(last_said(OUTPUT_AGENT, 4)->end, 12.5, 0, 5);
}

TEST(a_target_where_two_pieces_touch_is_on_the_one_that_can_be_reached) {
    scene_open(SLABS("]", {0, 0, 10, 10, 0, 0}, {10, 10, 20, 20, 0, 0}));
    for (int side = 0; side < 2; side++) {
        optional_vec3 from = AT(5 + 10 * side, 0, 5 + 10 * side);
        spawn(1, from);
        assert_at(answer_to(walk(NOWHERE, AT(10, 0, 10)))->end, 10, 0, 10);
        scene_command(
            (room_input){.kind = INPUT_FIND_PATH, .find_path = {"", from, AT(10, 0, 10)}});
        assert_int_equal(last_said(OUTPUT_REPLY, 0)->status, PATH_COMPLETE);
        scene_command((room_input){.kind = INPUT_DESPAWN_AGENT, .despawn_agent.agent_id = 1});
    }
}

TEST(an_agent_on_a_point_that_a_door_splits_is_moved_into_its_own_piece) {
    scene_open(SLABS("], \"doors\": [" DOOR "]", {0, 0, 10, 10, 0, 0}, {10, 5, 11, 10, 0, 0},
                     {10, 10, 20, 20, 0, 0}));
    spawn(1, AT(5, 0, 5));
    ask((move_intent){.strategy = STRATEGY_LINE, .target = AT(10, 0, 10)});
    scene_wait(5000);
    set_door("door", true);
    assert_int_equal(last_said(OUTPUT_MOVE, 1)->move.epoch, 1);
    assert_in_range(position_of(1).x, 9970, 9999);
    assert_in_range(position_of(1).z, 9970, 9999);
}

TEST(a_room_where_nobody_moves_never_wakes) {
    scene.view_radius = 5000;
    open_two_rooms();
    spawn(1, AT(2, 0, 5));
    spawn(4, AT(19, 0, 5));
    assert_int_equal(room_next_wake(scene.room), ROOM_NEVER);
    move_intent follow = {.agent_id = 4, .strategy = STRATEGY_NAV_MOVE, .target_agent = 1};
    scene_command((room_input){.kind = INPUT_MOVE_AGENT, .move_agent.intent = follow});
    walk(NOWHERE, AT(2, 0, 9));
    set_door("door", true);
    scene_wait(10000);
    assert_int_equal(room_next_wake(scene.room), ROOM_NEVER);
    assert_int_equal(map_generations_alive(), 2);
    set_door("door", false);
    scene_wait(10000);
    assert_at(position_of(4), 2, 0, 9);
    assert_int_equal(room_next_wake(scene.room), ROOM_NEVER);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_shut_door_holds_however_much_time_passes_and_reopens),
        SCENE_TEST(a_client_that_walked_on_before_it_heard_is_put_back_without_blame),
        SCENE_TEST(a_client_that_set_out_for_a_door_already_shut_is_not_blamed_for_its_route),
        SCENE_TEST(a_route_that_stops_short_of_its_end_does_not_clip_a_corner_that_it_grazes),
        SCENE_TEST(a_client_refused_for_a_door_it_had_not_heard_of_is_not_blamed_for_setting_out),
        SCENE_TEST(an_agent_that_is_through_the_door_gets_no_new_move_and_is_believed),
        SCENE_TEST(a_link_that_shuts_under_an_agent_is_still_crossed_and_paid_for),
        SCENE_TEST(requests_after_a_placement_wait_for_it_and_see_it),
        SCENE_TEST(a_change_of_team_does_not_overtake_a_hiding_that_waits_for_a_placement),
        SCENE_TEST(an_agent_on_a_moving_part_keeps_its_pace_and_destination),
        SCENE_TEST(an_agent_bound_for_a_part_that_goes_stops_at_the_last_ground),
        SCENE_TEST(a_new_map_shows_each_agent_on_the_new_ground),
        SCENE_TEST(a_target_where_two_pieces_touch_is_on_the_one_that_can_be_reached),
        SCENE_TEST(an_agent_on_a_point_that_a_door_splits_is_moved_into_its_own_piece),
        SCENE_TEST(a_room_where_nobody_moves_never_wakes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
