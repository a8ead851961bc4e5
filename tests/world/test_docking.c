// What a rider meets at the end of a glide: obstacles from the shore, and the goal that it left
// there.
#include "obstacle_scene.h"
#include "support/twins.h"

static void moor_raft_in_the_ferrys_berth(void) {
    scene_apply((room_input){INPUT_PLACE_PART, .place_part = {"raft", .position = AT(13, 0, 5)}});
    scene_finish_all();
}

static void restart(void) {
    byte_array sealed = save_room(scene.room);
    scene_restore(&sealed, 0, 0, 0);
    array_free(&sealed);
}

static optional_vec3 ahead_of_rider(double metres) {
    return AT(position_of(1).x / 1000.0 + metres, 0, 5);
}

// A wall on the far quay reaches over the deck: clear of the route, 3 cm into it, well past it, or
// right across the deck.
TEST(docking_raises_the_epoch_only_of_a_rider_whose_route_it_cuts) {
    static const double wall_lengths[] = {1, 4.46, 7, 21};
    for (size_t i = 0; i < COUNT_OF(wall_lengths); i++) {
        open_quays();
        put(BOX(1, AT(30.2, 0, 5), wall_lengths[i], 0.5));
        spawn(1, AT(14, 0, 2.5));
        set_speed(1, 1000);
        sail(AT(27, 0, 5), 1000);
        ask((move_intent){.strategy = STRATEGY_NAV_MOVE, .target = AT(1, 0, 2.5), .part = "ferry"});
        scene_play(1100);
        const said *docked = last_said(OUTPUT_MOVE, 1);
        assert_string_equal(docked->part, "");
        assert_int_equal(docked->move.epoch, i > 0);
        assert_at(docked->end, 28, 0, i < 3 ? 7.5 : 4.75);
        move_intent late = {.strategy = STRATEGY_STOP, .source = AT(1, 0, -1.4), .part = "ferry"};
        uint32_t sequence = ask_on_epoch(late, 0);
        scene_play(10);
        assert_int_equal(answer_to(sequence)->reason, i ? REASON_STALE_EPOCH : REASON_NONE);
    }
}

TEST(a_rider_whose_pen_is_covered_is_not_sent_back_to_the_berth) {
    open_quays();
    spawn(4, AT(15.5, 0, 5));
    put(BOX(1, AT(14.5, 0, 5), 0.4, 8));
    put(BOX(2, AT(30.1, 0, 5), 3, 8));
    sail(AT(27, 0, 5), 1000);
    moor_raft_in_the_ferrys_berth();
    scene_play(1100);
    assert_at(position_of(4), 28.3, 0, 5);
}

TEST(a_long_wall_that_is_put_on_a_turning_part_points_where_it_was_asked_to) {
    scratch_file("deck.obj", "v -3 0 -3\nv -3 0 3\nv 3 0 3\nv 3 0 -3\nf 1 2 3 4\n");
    for (uint32_t turned_for = 100; turned_for < 1000; turned_for += 200) {
        scene_open(
            SLABS(", {\"name\": \"ferry\", \"file\": \"deck.obj\"}]", {-5, 90, 5, 99, 0, 0}));
        place_ferry(
            (place_part_input){.rotation = {true, {0, M_SQRT1_2, 0, M_SQRT1_2}}, .duration = 1000});
        scene_wait(turned_for);
        obstacle_input wall = BOX(1, AT(0, 0, 0), 0.01, 200);
        wall.shape.height = 1000;
        put(wall);
        sail(NOWHERE, 0);
        assert_false(has_ground(AT(0, 0, 95)));
        assert_true(has_ground(AT(-0.01, 0, 95)) && has_ground(AT(0.01, 0, 95)));
    }
}

// The goal is so near the deck's edge that a search for ground from it would find the deck.
TEST(a_goal_beside_the_berth_stays_ashore) {
    for (int variant = 0; variant < 4; variant++) {
        scene.profile.approach = variant & 1;
        double x = variant & 2 ? 9.995 : 9.8;
        open_quays();
        spawn(4, AT(15, 0, 5));
        lead(4, STRATEGY_NAV_MOVE, AT(x, 0, 5));
        sail(AT(27, 0, 5), 3000);
        scene_play(1500);
        assert_true(last_said(OUTPUT_ARRIVED, 4)->blocked);
        put(BOX(1, AT(2, 0, 2), 1, 1));
        scene_play(2000);
        sail(AT(13, 0, 5), 1000);
        scene_play(2000);
        assert_arrived(4, x, 5, false);
    }
}

TEST(a_goal_on_other_ground_in_the_empty_berth_stays_there) {
    scene.profile.approach = true;
    for (int is_restored = 0; is_restored < 2; is_restored++) {
        open_quays();
        spawn(4, AT(15, 0, 5));
        sail(AT(27, 0, 5), 3000);
        scene_play(2000);
        moor_raft_in_the_ferrys_berth();
        lead(4, STRATEGY_NAV_MOVE, AT(13, 0, 5));
        if (is_restored)
            restart();
        put(BOX(1, AT(2, 0, 2), 1, 1));
        scene_play(3000);
        assert_at(position_of(4), 24, 0, 5);
        assert_true(last_said(OUTPUT_ARRIVED, 4)->blocked);
        sail(AT(19, 0, 5), 1000);
        scene_play(3000);
        assert_arrived(4, 13, 5, false);
    }
}

TEST(a_rider_that_is_sent_within_range_of_the_shore_goes_on_from_the_dock) {
    scene.profile.approach = true;
    open_quays();
    spawn(4, AT(15, 0, 5));
    sail(AT(27, 0, 5), 2000);
    scene_play(1000);
    give_order((move_intent){4, .target = AT(38, 0, 5), .range = 1000});
    scene_play(4000);
    assert_near(position_of(4).x, 37000, 20);
    assert_false(last_said(OUTPUT_ARRIVED, 4)->blocked);
}

// Its new route waits for the landing, and the part docks or is placed before that.
TEST(a_goal_on_deck_goes_with_the_part_while_its_rider_is_on_a_link) {
    scratch_file("decks.obj", "v -5 0 -3\nv -5 0 3\nv -2 0 3\nv -2 0 -3\nf 1 2 3 4\n"
                              "v 2 0 -3\nv 2 0 3\nv 9 0 3\nv 9 0 -3\nf 5 6 7 8\n");
    for (uint32_t duration = 0; duration <= 100; duration += 100) {
        scene_open(SLABS(", {\"name\": \"ferry\", \"file\": \"decks.obj\"}], \"links\": [{"
                         "\"start\": [-2.5, 0, 0], \"start_part\": \"ferry\", "
                         "\"end\": [2.5, 0, 0], \"end_part\": \"ferry\"}]",
                         {0, 90, 10, 99, 0, 0}));
        spawn(4, AT(-3, 0, 0));
        give_order((move_intent){4, .target = AT(8, 0, 0)});
        scene_play(300);
        put(BOX(1, AT(5, 0, 0), 1, 1));
        sail(AT(30, 0, 0), duration);
        scene_play(4000);
        assert_arrived(4, 38, 0, false);
    }
}

// The owner has heard of neither the box nor the docking, or has heard of the box for long.
TEST(a_rider_is_not_blamed_for_an_obstacle_that_came_just_before_the_dock) {
    for (uint32_t warning = 100; warning <= 2100; warning += 2000) {
        open_quays();
        spawn(1, AT(11, 0, 5));
        sail(AT(27, 0, 5), 3000);
        scene_play(3000 - warning);
        put(BOX(1, ahead_of_rider(2.2), 4, 6));
        scene_play(warning + 100);
        assert_false(is_believed(ask(
            (move_intent){.strategy = STRATEGY_STOP, .source = AT(-0.5, 0, 0), .part = "ferry"})));
        assert_int_equal(count_said(OUTPUT_VIOLATION, 0), warning > 1250);
    }
}

// It has leapt at once, and goes on from where it thinks that it has landed.
TEST(a_rider_is_not_blamed_for_a_leap_into_an_obstacle_that_it_had_not_heard_of) {
    for (uint32_t asked_at = 2950; asked_at <= 3050; asked_at += 100) {
        open_quays();
        spawn(1, AT(10.2, 0, 5));
        give_grant((grant_input){1, 1, STRATEGY_TELEPORT, .range = 8000});
        sail(AT(27, 0, 5), 3000);
        scene_play(2900);
        put(BOX(1, ahead_of_rider(4), 7, 7));
        scene_play(asked_at - 2900);
        move_intent leap = {.strategy = STRATEGY_TELEPORT,
                            .source = AT(-2.8, 0, 0),
                            .target = AT(2, 0, 0),
                            .grant_id = 1,
                            .part = "ferry"};
        assert_int_equal(answer_to(ask(leap))->reason, REASON_OFF_MESH);
        scene_play(100);
        assert_false(is_believed(
            ask((move_intent){.strategy = STRATEGY_STOP, .source = AT(2, 0, 0), .part = "ferry"})));
        assert_int_equal(count_said(OUTPUT_VIOLATION, 0), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(docking_raises_the_epoch_only_of_a_rider_whose_route_it_cuts),
        SCENE_TEST(a_rider_whose_pen_is_covered_is_not_sent_back_to_the_berth),
        SCENE_TEST(a_long_wall_that_is_put_on_a_turning_part_points_where_it_was_asked_to),
        SCENE_TEST(a_goal_beside_the_berth_stays_ashore),
        SCENE_TEST(a_goal_on_other_ground_in_the_empty_berth_stays_there),
        SCENE_TEST(a_rider_that_is_sent_within_range_of_the_shore_goes_on_from_the_dock),
        SCENE_TEST(a_goal_on_deck_goes_with_the_part_while_its_rider_is_on_a_link),
        SCENE_TEST(a_rider_is_not_blamed_for_an_obstacle_that_came_just_before_the_dock),
        SCENE_TEST(a_rider_is_not_blamed_for_a_leap_into_an_obstacle_that_it_had_not_heard_of),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
