// What a viewer of another team learns of a route.
#include "scene.h"

#define EAST AT(499, 0, 5)

static void open_field(void) {
    scene_open(SLABS("]", {0, 0, 500, 100, 0, 0}));
    spawn(1, AT(50, 0, 5));
    scene_wait(1000);
}

#define PLAYER(id) (1u << (id))

TEST(another_team_gets_a_route_in_overlapping_slices_with_rising_versions) {
    open_field();
    scene.log.count = 0;
    uint32_t sequence = ask(
        (move_intent){.strategy = STRATEGY_NAV_MOVE, .target = AT(80, 0, 5), .face = AT(0, 0, 1)});
    assert_int_equal(answer_to(sequence)->players, PLAYER(1));
    scene_wait(10000);
    uint64_t version = 0, covered_until = 0;
    for (const said *note = scene.log.items; note < scene.log.items + scene.log.count; note++) {
        if (note->kind != OUTPUT_SLICE)
            continue;
        assert_int_equal(note->players, PLAYER(2) | PLAYER(3));
        assert_true(note->move.version > version &&
                    (!version || note->time + 400 <= covered_until));
        assert_int_equal(note->move.sequence, version ? 0 : sequence);
        assert_int_equal(note->move.sync, version ? SYNC_UPDATE : SYNC_BEGIN);
        assert_int_equal(note->start.x, 50000 + 5 * (note->time - answer_to(sequence)->time));
        assert_int_equal(note->end.x, SMALLER(note->start.x + 7500, 80000));
        assert_int_equal(note->move.continues, note->end.x < 80000);
        assert_int_equal(note->move.face.is_set, !note->move.continues);
        version = note->move.version;
        covered_until = note->move.start_time + note->move.duration;
    }
    assert_at(last_said(OUTPUT_SLICE, 1)->end, 80, 0, 5);
    assert_true(answer_to(walk(NOWHERE, EAST))->move.version > version);
}

TEST(a_horizon_of_0_sends_routes_whole) {
    scene.movement.route_horizon_ms = 0;
    open_field();
    assert_int_equal(answer_to(walk(NOWHERE, EAST))->players, PLAYER(1) | PLAYER(2) | PLAYER(3));
    scene_wait(5000);
    assert_int_equal(count_said(OUTPUT_SLICE, 0), 0);
}

TEST(an_agent_of_no_team_is_sliced_once_it_has_been_hidden) {
    open_field();
    spawn(4, AT(10, 0, 10));
    lead(4, STRATEGY_NAV_MOVE, EAST);
    assert_int_equal(count_said(OUTPUT_SLICE, 4), 0);
    scene_command((room_input){INPUT_SET_VISIBILITY, .set_visibility = {4, 1u << 2}});
    lead(4, STRATEGY_NAV_MOVE, AT(499, 0, 10));
    scene_wait(2000);
    scene_command((room_input){INPUT_SET_VISIBILITY, .set_visibility = {4, 0}});
    const said *shown = last_said(OUTPUT_AGENT, 4);
    assert_at(shown->start, 20, 0, 10);
    assert_true(shown->move.continues && shown->move.distance == 7500);
}

TEST(an_agent_that_has_arrived_does_not_show_where_it_came_from) {
    open_field();
    walk(NOWHERE, AT(60, 0, 5));
    scene_wait(5000);
    scene_apply((room_input){INPUT_PLAYER_CONNECTED, .player_id = 2});
    assert_int_equal(last_said(OUTPUT_AGENT, 1)->move.corner_count, 1);
    assert_at(last_said(OUTPUT_AGENT, 1)->start, 60, 0, 5);
}

TEST(a_viewer_that_joins_the_team_gets_the_rest_whole) {
    open_field();
    walk(NOWHERE, EAST);
    scene_wait(2000);
    scene_command((room_input){INPUT_ADMIT_PLAYER, .admit_player = {2, 1}});
    const said *shown = last_said(OUTPUT_AGENT, 1);
    assert_int_equal(shown->players, PLAYER(2));
    assert_true(!shown->move.continues &&
                shown->move.version > last_said(OUTPUT_SLICE, 1)->move.version);
}

TEST(a_slice_over_a_hill_ends_on_the_ground_and_on_time) {
    scene_open(SLABS("]", {0, 0, 20, 10, 0, 10}, {20, 0, 40, 10, 10, 0}));
    spawn(1, AT(0, 0, 5));
    walk(NOWHERE, AT(40, 0, 5));
    assert_at(last_said(OUTPUT_SLICE, 1)->end, 7.5, 3.75, 5);
    assert_near(last_said(OUTPUT_SLICE, 1)->move.duration, 1500, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(another_team_gets_a_route_in_overlapping_slices_with_rising_versions),
        SCENE_TEST(a_horizon_of_0_sends_routes_whole),
        SCENE_TEST(an_agent_of_no_team_is_sliced_once_it_has_been_hidden),
        SCENE_TEST(an_agent_that_has_arrived_does_not_show_where_it_came_from),
        SCENE_TEST(a_viewer_that_joins_the_team_gets_the_rest_whole),
        SCENE_TEST(a_slice_over_a_hill_ends_on_the_ground_and_on_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
