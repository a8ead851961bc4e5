// Parts that glide or are placed step by step, and the agents on them.
#include <string.h>

#include "scene.h"
#include "wire/frame.h"

#define QUARTER_TURN ((rotation_field){true, {0, M_SQRT1_2, 0, M_SQRT1_2}})
#define ON(name, ...) ((move_intent){.part = (name), __VA_ARGS__})
#define WALK_ON(name, from, to)                                                                    \
    ask(ON(name, .strategy = STRATEGY_NAV_MOVE, .source = (from), .target = (to)))

// Piers from x = 0 to 10 and from 50 to 60. The ferry, 10 m square, is welded to the first.
static void open_harbour(void) {
    scratch_file("deck.obj", "v -5 0 -5\nv -5 0 5\nv 5 0 5\nv 5 0 -5\nf 1 2 3 4\n");
    scene_open(SLABS(", {\"name\": \"ferry\", \"file\": \"deck.obj\", \"position\": [15, 0, 5]},"
                     " {\"name\": \"raft\", \"file\": \"deck.obj\", \"position\": [15, 0, 90]}],"
                     " \"weld\": 0.1, \"doors\": [{\"name\": \"hatch\", \"part\": \"ferry\"}]",
                     {0, 0, 10, 10, 0, 0}, {50, 0, 60, 10, 0, 0}));
}

static reason_code place(place_part_input placement) {
    scene_apply((room_input){INPUT_PLACE_PART, .place_part = placement});
    scene_finish_all();
    return last_said(OUTPUT_REPLY, 0)->reason;
}

static void glide(optional_vec3 to, uint32_t duration) {
    assert_int_equal(place((place_part_input){"ferry", .position = to, .duration = duration}),
                     REASON_NONE);
}

// With the workers at hand.
static void pass(uint64_t milliseconds) {
    for (uint64_t done = 0; done < milliseconds; done += 10) {
        scene_wait(10);
        scene_finish_all();
    }
}

static void give_jump(uint32_t id, uint32_t range, bool lands_anywhere) {
    grant_input terms = {1, id, STRATEGY_JUMP, range, 20000, 0, .land_anywhere = lands_anywhere};
    assert_int_equal(scene_command((room_input){INPUT_GRANT, .grant = terms}), REASON_NONE);
}

static const said *query(room_input input) {
    scene_apply(input);
    scene_finish_all();
    return last_said(OUTPUT_REPLY, 0);
}

static vec3 position_then(uint64_t ago) {
    return query((room_input){INPUT_GET_POSITIONS, .get_positions = {.time = scene.now - ago}})
        ->end;
}

TEST(a_rider_is_told_of_the_frame_once_and_carried_for_nothing) {
    open_harbour();
    spawn(1, AT(17, 0, 5));
    lead(1, STRATEGY_STOP, NOWHERE);
    ask((move_intent){.strategy = STRATEGY_ROTATION, .face = AT(1, 0, 0)});
    uint32_t epoch = last_said(OUTPUT_MOVE, 1)->move.epoch;
    place((place_part_input){"ferry", false, AT(45, 0, 5), QUARTER_TURN, 6000});
    const said *aboard = last_said(OUTPUT_MOVE, 1);
    assert_string_equal(aboard->part, "ferry");
    assert_at(aboard->start, 2, 0, 0);
    assert_int_equal(aboard->move.epoch, epoch);

    scene_wait(3000);
    uint32_t said_so_far = scene.log.count;
    assert_int_equal(room_next_wake(scene.room), scene.now + 3000);
    assert_at(position_of(1), 30 + M_SQRT2, 0, 5 - M_SQRT2);
    scene_wait(2990);
    assert_int_equal(scene.log.count, said_so_far);

    pass(20);
    const said *ashore = last_said(OUTPUT_MOVE, 1);
    assert_string_equal(ashore->part, "");
    assert_at(ashore->start, 45, 0, 3);
    assert_at(ashore->move.face.value, 0, 0, -1);
    assert_int_equal(ashore->move.epoch, epoch);
    assert_int_equal(room_current_map(scene.room).glide_count, 0);
    assert_true(is_believed(walk(AT(45, 0, 3), AT(55, 0, 5))));
}

TEST(a_gliding_part_is_an_island_and_cuts_routes_that_leave_it) {
    open_harbour();
    spawn(1, AT(15, 0, 5));
    spawn(4, AT(2, 0, 5));
    walk(NOWHERE, AT(2, 0, 5));
    lead(4, STRATEGY_NAV_MOVE, AT(18, 0, 5));
    glide(AT(45, 0, 5), 60000);
    assert_at(last_said(OUTPUT_MOVE, 1)->end, -5, 0, 0);
    assert_int_equal(last_said(OUTPUT_MOVE, 1)->move.epoch, 1);
    assert_at(last_said(OUTPUT_MOVE, 4)->end, 10, 0, 5);
    assert_int_equal(answer_to(walk(NOWHERE, AT(2, 0, 5)))->reason, REASON_INCOMPLETE_PATH);
    lead(4, STRATEGY_NAV_MOVE, AT(18, 0, 5));
    assert_int_equal(last_said(OUTPUT_REPLY, 0)->reason, REASON_INCOMPLETE_PATH);
}

TEST(a_new_placement_takes_over_from_where_the_part_is) {
    open_harbour();
    spawn(4, AT(15, 0, 5));
    glide(AT(45, 0, 5), 3000);
    scene_wait(1000);
    uint32_t moves = count_said(OUTPUT_MOVE, 4);
    glide(AT(25, 10, 5), 1000);
    assert_near(room_current_map(scene.room).glides[0].from.position.x, 25, 0);
    scene_wait(500);
    assert_at(position_of(4), 25, 5, 5);
    assert_at(position_then(900), 21, 0, 5);
    assert_int_equal(count_said(OUTPUT_MOVE, 4), moves);
    glide(NOWHERE, 0);
    pass(200);
    assert_at(position_of(4), 25, 5, 5);
    assert_at(position_then(300), 25, 4, 5);
    assert_at(last_said(OUTPUT_MOVE, 4)->start, 25, 5, 5);
}

// Each is on the epoch that was known three placements ago.
TEST(claims_in_a_parts_frame_outlive_its_placements) {
    open_harbour();
    spawn(1, AT(11, 0, 5));
    for (int step = 1; step <= 15; step++) {
        double half_turn = step * 0.05;
        place((place_part_input){"ferry",
                                 false,
                                 AT(15 + step, 0, 25),
                                 {true, {0, sin(half_turn), 0, cos(half_turn)}},
                                 0});
        scene_wait(100);
        optional_vec3 claim = AT(-4.5 + 0.5 * step, 0, 0);
        uint32_t sequence = ask_on_epoch(
            ON("ferry", .strategy = STRATEGY_NAV_MOVE, .source = claim, .target = AT(4.5, 0, 0)),
            step > 3 ? (uint32_t)step - 3 : 0);
        assert_true(is_believed(sequence));
        const said *own = answer_to(sequence), *others = last_said(OUTPUT_MOVE, 1);
        assert_true(own->players == 1 << 1 && strcmp(own->part, "ferry") == 0);
        assert_near(vec3_distance(own->start, claim.value), 0, 2);
        assert_true(!(others->players & 1 << 1) && !*others->part);
        assert_near(vec3_distance(others->start, position_of(1)), 0, 0);
    }
    assert_int_equal(count_said(OUTPUT_VIOLATION, 0), 0);
    move_intent in_world = {.strategy = STRATEGY_STOP, .source = {true, position_of(1)}};
    assert_int_equal(answer_to(ask_on_epoch(in_world, 14))->reason, REASON_STALE_EPOCH);

    set_condition(1, CONDITION_ROOTED, 10);
    scene_wait(2000);
    glide(AT(15, 0, 25), 0);
    move_intent stand = ON("ferry", .strategy = STRATEGY_STOP, .source = AT(3, 0, 0));
    assert_int_equal(answer_to(ask_on_epoch(stand, 15))->reason, REASON_STALE_EPOCH);
    assert_true(is_believed(ask_on_epoch(stand, 16)));
}

TEST(a_route_round_a_cabin_stays_whole_on_a_deck_that_turns_in_steps) {
    scratch_file("ship.obj",
                 "v 0 0 0\nv 0 0 4\nv 0 0 9\nv 5 0 0\nv 5 0 4\nv 5 0 9\nv 12 0 0\nv 12 0 4\n"
                 "v 20 0 0\nv 20 0 4\nv 25 0 0\nv 25 0 4\nv 25 0 9\nv 20 0 9\n"
                 "f 1 2 5 4\nf 2 3 6 5\nf 4 5 8 7\nf 7 8 10 9\nf 9 10 12 11\nf 10 14 13 12\n");
    scene_open(SLABS(", {\"name\": \"ship\", \"file\": \"ship.obj\", \"position\": [100, 0, 0]}]",
                     {0, 0, 10, 10, 0, 0}));
    spawn(1, AT(102, 0, 8));
    WALK_ON("ship", NOWHERE, AT(23, 0, 8));
    uint64_t arrival = scene.now + last_said(OUTPUT_MOVE, 1)->move.duration;
    for (int step = 1; step <= 40; step++) {
        scene_wait(100);
        place((place_part_input){"ship",
                                 .rotation = {true, {0, sin(step * 0.03), 0, cos(step * 0.03)}}});
        const agent_move *told = &last_said(OUTPUT_MOVE, 1)->move;
        assert_near(told->start_time + told->duration, arrival, 20);
        assert_true(!told->corrections && told->corner_count <= 6);
    }
    // Its owner is a stall behind, where the route has already been.
    assert_true(is_believed(WALK_ON("ship", AT(13, 0, 4), AT(23, 0, 8))));
}

TEST(a_claim_on_a_part_that_has_just_docked_is_read_where_it_is) {
    open_harbour();
    spawn(1, AT(51, 0, 5));
    glide(AT(45, 0, 8), 0);
    glide(AT(45, 0, 5), 1000);
    pass(1100);
    assert_at(answer_to(WALK_ON("ferry", AT(4.5, 0, -1), AT(0, 0, 0)))->start, 4.5, 0, -1);
}

// It has just walked aboard; or it was on its way off, and the placement has cut its route.
TEST(an_owner_may_be_behind_its_agent_when_a_placement_carries_it) {
    for (int leaves = 0; leaves < 2; leaves++) {
        open_harbour();
        spawn(1, AT(leaves ? 19 : 9, 0, 5));
        walk(NOWHERE, AT(leaves ? 2 : 19, 0, 5));
        scene_wait(900);
        glide(AT(25, 0, 5), 0);
        move_intent late =
            ON("ferry", .strategy = STRATEGY_STOP, .source = AT(leaves ? 3 : -4.5, 0, 0));
        assert_true(is_believed(ask_on_epoch(late, 0)));
    }
}

TEST(the_ferrys_speed_is_no_credit) {
    open_harbour();
    spawn(1, AT(11, 0, 5));
    glide(AT(115, 0, 5), 10000);
    scene_wait(5000);
    assert_false(is_believed(WALK_ON("ferry", AT(0, 0, 0), AT(4, 0, 0))));
    assert_at(last_said(OUTPUT_VIOLATION, 1)->start, 61, 0, 5);
    assert_at(last_said(OUTPUT_VIOLATION, 1)->end, 65, 0, 5);
    scene_wait(1600);
    assert_at(last_said(OUTPUT_ARRIVED, 1)->end, 85, 0, 5);
}

TEST(a_claim_made_before_news_of_the_departure_is_read_at_the_berth) {
    open_harbour();
    spawn(1, AT(12, 0, 5));
    scene_wait(1000);
    glide(AT(45, 0, 5), 3000);
    scene_wait(200);
    uint32_t sequence = walk(AT(13, 0, 5), AT(19, 0, 9));
    assert_true(is_believed(sequence));
    assert_at(answer_to(sequence)->start, -2, 0, 0);
    assert_at(answer_to(sequence)->end, 4, 0, 4);
    scene_wait(2500);
    sequence = walk((optional_vec3){true, position_of(1)}, AT(42, 0, 5));
    assert_true(is_believed(sequence));
    assert_at(answer_to(sequence)->end, 0, 0, 0);
}

TEST(missing_the_boat_either_way_is_no_violation) {
    for (int is_aboard = 0; is_aboard < 2; is_aboard++) {
        open_harbour();
        spawn(1, AT(is_aboard ? 10.5 : 9.5, 0, 5));
        scene_wait(1000);
        glide(AT(45, 0, 5), 3000);
        scene_wait(300);
        uint32_t sequence =
            ask(is_aboard ? ON("", .strategy = STRATEGY_STOP, .source = AT(8.8, 0, 5))
                          : ON("ferry", .strategy = STRATEGY_STOP, .source = AT(-3.8, 0, 0)));
        assert_false(is_believed(sequence));
        assert_string_equal(answer_to(sequence)->part, is_aboard ? "ferry" : "");
        assert_int_equal(count_said(OUTPUT_VIOLATION, 0), 0);
    }
}

TEST(a_jump_on_and_off_needs_a_grant_that_lands_anywhere) {
    open_harbour();
    spawn(1, AT(9, 0, 5));
    glide(AT(45, 0, 5), 10000);
    scene_wait(1000);
    move_intent on = ON("ferry", .strategy = STRATEGY_JUMP, .target = AT(-3, 0, 0), .grant_id = 1);
    give_jump(1, 8000, false);
    assert_at(answer_to(ask(on))->end, 10, 0, 5);
    scene_wait(1000);
    give_jump(1, 5000, true);
    assert_true(answer_to(ask(on))->move.corrections & CORRECTION_CUT_SHORT);
    assert_at(position_of(1), 10, 0, 5);

    give_jump(1, 9000, true);
    on.source = AT(-10.4, 0, 0); // Where the pier was 200 ms ago.
    const said *leap = answer_to(ask(on));
    assert_string_equal(leap->part, "ferry");
    assert_int_equal(leap->move.corrections, 0);
    assert_near(leap->start.x, -11000, 150);
    assert_at(leap->end, -3, 0, 0);
    set_condition(1, CONDITION_ROOTED, 10);
    scene_wait(7000);
    assert_at(position_of(1), 39, 0, 5);

    give_jump(1, 15000, true);
    leap = answer_to(
        ask((move_intent){.strategy = STRATEGY_JUMP, .target = AT(52, 0, 5), .grant_id = 1}));
    assert_string_equal(leap->part, "");
    assert_at(leap->start, 39, 0, 5);
    pass(2000);
    assert_at(position_of(1), 52, 0, 5);
    assert_int_equal(count_said(OUTPUT_VIOLATION, 0), 0);
}

TEST(a_follower_boards_rides_and_steps_off) {
    open_harbour();
    spawn(1, AT(8, 0, 5));
    spawn(4, AT(2, 0, 5));
    move_intent follow = {4, .strategy = STRATEGY_NAV_MOVE, .stopping_distance = 1000,
                          .target_agent = 1};
    scene_apply((room_input){INPUT_MOVE_AGENT, .move_agent.intent = follow});
    walk(NOWHERE, AT(15, 0, 5));
    pass(4000);
    glide(AT(45, 0, 5), 6000);
    WALK_ON("ferry", NOWHERE, AT(4, 0, 0));
    pass(3000);
    assert_at(position_of(4), 33, 0, 5);
    pass(3100);
    walk(NOWHERE, AT(58, 0, 5));
    pass(4000);
    assert_at(position_of(4), 57, 0, 5);
}

TEST(a_follower_left_behind_boards_when_the_ferry_is_back) {
    open_harbour();
    spawn(1, AT(18, 0, 5));
    spawn(4, AT(2, 0, 5));
    move_intent follow = {4, .strategy = STRATEGY_NAV_MOVE, .target_agent = 1};
    scene_apply((room_input){INPUT_MOVE_AGENT, .move_agent.intent = follow});
    glide(AT(45, 0, 5), 6000);
    pass(3000);
    assert_at(position_of(4), 10, 0, 5);
    glide(AT(15, 0, 5), 1000);
    pass(4000);
    assert_at(position_of(4), 18, 0, 5);
}

// Its owner is on an earlier step of the chase, which has turned with the deck.
TEST(a_led_rider_may_be_behind_on_a_part_that_has_turned) {
    open_harbour();
    spawn(1, AT(11, 0, 5));
    spawn(4, AT(15, 0, 5));
    place((place_part_input){"ferry", false, AT(30, 0, 5), QUARTER_TURN, 1000});
    pass(100);
    give_order(ON("ferry", .agent_id = 4, .target = AT(4.9, 0, 0), .speed = 4000));
    give_order((move_intent){1, .target_agent = 4});
    pass(960);
    assert_true(is_believed(WALK_ON("ferry", AT(-3, 0, 0), AT(-3, 0, 3))));
}

// It aimed in the world, at where the deck was a step ago.
TEST(a_leap_onto_a_part_that_has_just_moved_raises_the_epoch) {
    for (uint32_t rest = 50; rest <= 2050; rest += 2000) {
        open_harbour();
        spawn(1, AT(9, 0, 5));
        give_jump(1, 8000, true);
        glide(AT(16, 0, 5), 0);
        pass(rest);
        uint32_t sequence =
            ask((move_intent){.strategy = STRATEGY_JUMP, .target = AT(14, 0, 5), .grant_id = 1});
        assert_at(answer_to(sequence)->end, 14, 0, 5);
        assert_int_equal(answer_to(sequence)->move.epoch, rest < 1250);
    }
}

TEST(a_past_position_keeps_its_height_on_a_deck_that_has_been_placed_since) {
    scratch_file("hump.obj", "v -5 0 -5\nv -5 0 5\nv 0 2 5\nv 0 2 -5\nv 5 0 5\nv 5 0 -5\n"
                             "f 1 2 3 4\nf 4 3 5 6\n");
    for (int shift = 8; shift <= 30; shift += 22) {
        scene_open(
            SLABS(", {\"name\": \"ferry\", \"file\": \"hump.obj\"}]", {0, 90, 10, 99, 0, 0}));
        spawn(4, AT(4, 0.4, 0));
        lead(4, STRATEGY_LINE, AT(-4, 0.4, 0));
        scene_wait(500);
        vec3 then = position_of(4);
        scene_wait(200);
        glide(AT(shift, 0, 0), 0);
        assert_near(vec3_distance(position_then(200), then), 0, 2);
    }
}

// A backlog, of claims that were made 50 ms apart.
static void claim_along_deck(double from, int count) {
    for (int i = 1; i <= count; i++)
        WALK_ON("ferry", AT(from + 0.25 * i, 0, 0), AT(4.9, 0, 0));
}

static void assert_believed_throughout(void) {
    pass(2000);
    assert_int_equal(count_said(OUTPUT_VIOLATION, 0), 0);
    assert_int_equal(last_said(OUTPUT_MOVE, 1)->move.epoch, 0);
}

TEST(early_claims_go_on_waiting_when_the_part_docks) {
    open_harbour();
    spawn(1, AT(10.5, 0, 5));
    glide(AT(45, 0, 5), 2000);
    pass(1950);
    claim_along_deck(-4.5, 20);
    assert_believed_throughout();
}

TEST(a_backlog_catches_up_though_the_part_docks_in_the_middle_of_it) {
    open_harbour();
    spawn(1, AT(10.5, 0, 5));
    glide(AT(45, 0, 5), 2000);
    pass(400);
    claim_along_deck(-4.75, 1);
    pass(1590);
    claim_along_deck(-4.5, 1);
    pass(20);
    assert_true(is_believed(WALK_ON("ferry", AT(3.5, 0, 0), AT(4.9, 0, 0))));
    assert_believed_throughout();
}

TEST(queries_and_spawns_find_the_part_where_it_is) {
    open_harbour();
    glide(AT(45, 0, 5), 6000);
    scene_wait(3000);
    for (uint32_t radius = 500; radius <= 50000; radius *= 100)
        assert_at(query((room_input){INPUT_SAMPLE_POSITION,
                                     .sample_position = {"", AT(35.2, 0, 5), radius}})
                      ->end,
                  35, 0, 5);
    assert_int_equal(
        query((room_input){INPUT_SAMPLE_POSITION, .sample_position = {"", AT(15, 0, 5), 0}})
            ->reason,
        REASON_OFF_MESH);
    const said *path =
        query((room_input){INPUT_FIND_PATH, .find_path = {"", AT(27, 0, 5), AT(33, 0, 7)}});
    assert_int_equal(path->status, PATH_COMPLETE);
    assert_at(path->end, 33, 0, 7);
    path = query((room_input){INPUT_FIND_PATH, .find_path = {"", AT(27, 0, 5), AT(55, 0, 5)}});
    assert_int_equal(path->status, PATH_PARTIAL);
    assert_at(path->end, 35, 0, 5);
    assert_at(query((room_input){INPUT_RAYCAST, .raycast = {"", AT(27, 0, 5), AT(0, 0, 5)}})->end,
              25, 0, 5);
    random_point_input ring = {"", AT(30, 0, 5), .max_distance = 3000};
    assert_near(query((room_input){INPUT_RANDOM_POINT, .random_point = ring})->end.x, 30000, 3000);
    spawn(4, AT(30, 0, 5));
    assert_string_equal(last_said(OUTPUT_AGENT, 4)->part, "ferry");
    assert_at(last_said(OUTPUT_AGENT, 4)->end, 30, 0, 5);
}

TEST(sight_goes_by_where_a_rider_is_in_the_world) {
    scene.view_radius = 10000;
    open_harbour();
    spawn(1, AT(15, 0, 5));
    spawn(2, AT(9, 0, 5));
    spawn(3, AT(51, 0, 5));
    glide(AT(45, 0, 5), 6000);
    uint64_t departed = scene.now;
    pass(5900);
    assert_near(last_said(OUTPUT_AGENT_GONE, 2)->time - departed, 1000, 200);
    assert_int_equal(last_said(OUTPUT_AGENT, 1)->players, 1 << 3);
    assert_near(last_said(OUTPUT_AGENT, 1)->time - departed, 5200, 100);
}

TEST(a_rider_whose_part_goes_is_set_down_near_where_it_was) {
    for (int cause = 0; cause < 3; cause++) {
        open_harbour();
        spawn(4, AT(15, 0, 5));
        glide(AT(45, 0, 5), 6000);
        scene_wait(5000);
        if (cause == 0)
            place((place_part_input){"ferry", .removed = true});
        else if (cause == 1)
            set_door("hatch", true);
        else
            change_map(scene.map);
        assert_string_equal(last_said(OUTPUT_MOVE, 4)->part, "");
        assert_at(position_then(500), 37.5, 0, 5);
        pass(2000);
        assert_at(position_of(4), 50, 0, 5);
        assert_int_equal(room_current_map(scene.room).glide_count, 0);
    }
}

TEST(docking_and_other_changes_do_not_undo_each_other) {
    for (uint32_t first_back = 0; first_back < 2; first_back++) {
        open_harbour();
        spawn(4, AT(15, 0, 5));
        spawn(5, AT(15, 0, 90));
        glide(AT(45, 0, 5), 1000);
        scene_wait(1000);
        scene_apply(
            (room_input){INPUT_PLACE_PART, .place_part = {"raft", .position = AT(0, 0, 70)}});
        assert_int_equal(scene.jobs.count, 2);
        scene_finish(first_back);
        pass(10);
        pass(10);
        assert_at(position_of(5), 0, 0, 70);
        lead(4, STRATEGY_NAV_MOVE, AT(55, 0, 5));
        assert_int_equal(last_said(OUTPUT_REPLY, 0)->reason, REASON_NONE);
    }
}

TEST(a_bad_glide_or_frame_is_refused) {
    open_harbour();
    spawn(1, AT(15, 0, 5));
    rotation_field on_edge = {true, {M_SQRT1_2, 0, 0, M_SQRT1_2}};
    assert_int_equal(place((place_part_input){"ferry", true, .duration = 1}), REASON_MALFORMED);
    assert_int_equal(place((place_part_input){"ferry", false, AT(99999, 0, 0), .duration = 1}),
                     REASON_MALFORMED);
    assert_int_equal(place((place_part_input){"ferry", .rotation = on_edge, .duration = 1}),
                     REASON_MALFORMED);
    assert_int_equal(room_current_map(scene.room).generation, 1);
    assert_int_equal(answer_to(WALK_ON("barge", NOWHERE, AT(0, 0, 0)))->reason, REASON_NOT_FOUND);
}

TEST(a_room_has_a_limit_of_gliding_parts) {
    byte_array parts = {0};
    char *names[ROOM_GLIDE_LIMIT + 1];
    for (uint32_t i = 0; i < COUNT_OF(names); i++) {
        names[i] = memory_format("p%u", i);
        char *part = memory_format(
            ", {\"name\": \"p%u\", \"file\": \"slabs.obj\", \"position\": [%u, 0, 9]}", i, 2 * i);
        bytes_append(&parts, part, strlen(part));
        free(part);
    }
    bytes_append(&parts, "]", 2);
    scene_open(SLABS((char *)parts.items, {0, 0, 1, 1, 0, 0}));
    for (uint32_t i = COUNT_OF(names); i-- > 0;)
        assert_int_equal(
            place((place_part_input){names[i], false, AT(2 * i, 5, 9), .duration = 500}),
            i ? REASON_NONE : REASON_LIMIT_EXCEEDED);
    pass(500 + 10 * ROOM_GLIDE_LIMIT);
    assert_int_equal(room_current_map(scene.room).glide_count, 0);
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        free(names[i]);
    array_free(&parts);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_rider_is_told_of_the_frame_once_and_carried_for_nothing),
        SCENE_TEST(a_gliding_part_is_an_island_and_cuts_routes_that_leave_it),
        SCENE_TEST(a_new_placement_takes_over_from_where_the_part_is),
        SCENE_TEST(claims_in_a_parts_frame_outlive_its_placements),
        SCENE_TEST(a_route_round_a_cabin_stays_whole_on_a_deck_that_turns_in_steps),
        SCENE_TEST(a_claim_on_a_part_that_has_just_docked_is_read_where_it_is),
        SCENE_TEST(an_owner_may_be_behind_its_agent_when_a_placement_carries_it),
        SCENE_TEST(the_ferrys_speed_is_no_credit),
        SCENE_TEST(a_claim_made_before_news_of_the_departure_is_read_at_the_berth),
        SCENE_TEST(missing_the_boat_either_way_is_no_violation),
        SCENE_TEST(a_jump_on_and_off_needs_a_grant_that_lands_anywhere),
        SCENE_TEST(a_follower_boards_rides_and_steps_off),
        SCENE_TEST(a_follower_left_behind_boards_when_the_ferry_is_back),
        SCENE_TEST(a_led_rider_may_be_behind_on_a_part_that_has_turned),
        SCENE_TEST(a_leap_onto_a_part_that_has_just_moved_raises_the_epoch),
        SCENE_TEST(a_past_position_keeps_its_height_on_a_deck_that_has_been_placed_since),
        SCENE_TEST(early_claims_go_on_waiting_when_the_part_docks),
        SCENE_TEST(a_backlog_catches_up_though_the_part_docks_in_the_middle_of_it),
        SCENE_TEST(queries_and_spawns_find_the_part_where_it_is),
        SCENE_TEST(sight_goes_by_where_a_rider_is_in_the_world),
        SCENE_TEST(a_rider_whose_part_goes_is_set_down_near_where_it_was),
        SCENE_TEST(docking_and_other_changes_do_not_undo_each_other),
        SCENE_TEST(a_bad_glide_or_frame_is_refused),
        SCENE_TEST(a_room_has_a_limit_of_gliding_parts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
