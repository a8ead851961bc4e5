// What a restart does to a match: time goes on, searches are made again, and nobody is blamed.
#include "scene.h"
#include "support/twins.h"
#include "support/winding_map.h"

#define FIELD SLABS("]", {0, 0, 400, 40, 0, 0})
#define HOUR_MS 3600000

static void restart(uint32_t pause) {
    byte_array sealed = save_room(scene.room);
    scene.now += pause;
    scene_restore(&sealed, pause, pause, 0);
    array_free(&sealed);
}

static void come_back(void) {
    scene_apply((room_input){.kind = INPUT_PLAYER_CONNECTED, .player_id = 1});
}

TEST(a_move_goes_on_through_the_pause) {
    scene_open(FIELD);
    spawn(4, AT(0, 0, 5));
    spawn(5, AT(0, 0, 9));
    lead(4, STRATEGY_NAV_MOVE, AT(100, 0, 5));
    lead(5, STRATEGY_NAV_MOVE, AT(7, 0, 9));
    scene_wait(1000);
    restart(1000);
    assert_at(position_of(4), 10, 0, 5);
    assert_int_equal(count_said(OUTPUT_ARRIVED, 5), 1);
    assert_int_equal(room_connected_count(scene.room), 0);
}

TEST(an_owner_who_walked_off_during_the_pause_is_believed) {
    scene_open(FIELD);
    spawn(1, AT(50, 0, 5));
    scene_wait(1000);
    restart(3000);
    come_back();
    assert_true(is_believed(walk(AT(65, 0, 5), AT(80, 0, 5))));
}

TEST(one_who_comes_back_late_is_put_right_once_with_no_blame) {
    scene_open(FIELD);
    spawn(1, AT(50, 0, 5));
    restart(500);
    scene_wait(8000);
    come_back();
    assert_false(is_believed(walk(AT(90, 0, 5), AT(90, 0, 9))));
    assert_int_equal(count_said(OUTPUT_VIOLATION, 1), 0);
    come_back();
    assert_false(is_believed(walk(AT(90, 0, 5), AT(90, 0, 9))));
    assert_int_equal(count_said(OUTPUT_VIOLATION, 1), 1);
}

TEST(an_idle_rooms_old_snapshot_is_right_and_gives_no_credit) {
    scene_open(FIELD);
    spawn(1, AT(50, 0, 5));
    give_grant((grant_input){1, 7, STRATEGY_DASH, 5000, 9000, .lifetime = 60000});
    uint64_t changes = room_change_count(scene.room);
    byte_array sealed = save_room(scene.room);
    scene_wait(HOUR_MS);
    scene_command((room_input){.kind = INPUT_GET_ROOM});
    assert_int_equal(room_change_count(scene.room), changes);
    set_speed(1, SPEED + 1);
    assert_true(room_change_count(scene.room) > changes);
    scene_restore(&sealed, HOUR_MS, 100, 0);
    array_free(&sealed);
    come_back();
    assert_false(is_believed(walk(AT(65, 0, 5), AT(80, 0, 5))));
    assert_int_equal(scene_command((room_input){INPUT_REVOKE_GRANT, .revoke_grant = {1, 7}}),
                     REASON_NOT_FOUND);
}

TEST(of_a_long_outage_only_half_a_minute_is_played) {
    scene.now += HOUR_MS;
    scene_open(FIELD);
    spawn(4, AT(0, 0, 5));
    spawn(5, AT(0, 0, 9));
    lead(4, STRATEGY_NAV_MOVE, AT(400, 0, 5));
    lead(5, STRATEGY_NAV_MOVE, AT(5, 0, 9));
    restart(HOUR_MS);
    assert_at(position_of(4), 155, 0, 5);
}

TEST(after_a_crash_versions_and_epochs_pass_those_that_were_lost) {
    scene_open(FIELD);
    spawn(1, AT(50, 0, 5));
    byte_array sealed = save_room(scene.room);
    for (int i = 0; i < 50; i++)
        lead(1, STRATEGY_TELEPORT, AT(100 + i, 0, 5));
    agent_move last = last_said(OUTPUT_MOVE, 1)->move;
    scene.now += 2000;
    scene_restore(&sealed, 2000, 2000, 2000);
    array_free(&sealed);
    come_back();
    agent_move told = last_said(OUTPUT_AGENT, 1)->move;
    assert_true(told.version > last.version && told.epoch > last.epoch);
    move_intent stale = {.strategy = STRATEGY_STOP, .source = AT(149, 0, 5)};
    assert_int_equal(answer_to(ask_on_epoch(stale, last.epoch))->reason, REASON_STALE_EPOCH);
    stale.source = AT(50, 0, 5);
    assert_true(is_believed(ask_on_epoch(stale, told.epoch)));
}

TEST(a_search_that_was_at_a_worker_is_made_again) {
    scene_open(winding_map("winding", 300));
    spawn(4, AT(0.5, 0, 0.5));
    order((move_intent){4, .strategy = STRATEGY_NAV_MOVE, .target = AT(0.5, 0, 40.5)});
    assert_int_equal(scene.jobs.count, 1);
    restart(100);
    assert_int_equal(scene.jobs.count, 1);
    scene_finish_all();
    assert_at(last_said(OUTPUT_MOVE, 4)->end, 0.5, 0, 40.5);
    assert_int_equal(last_said(OUTPUT_REPLY, 0)->tag, 0);
    scene_apply((room_input){.kind = INPUT_CLOSE});
}

TEST(a_route_that_a_new_config_bars_is_found_again) {
    const char *path = FIELD;
    scene_open(path);
    obstacle_input post = {1, true, {.centre = {20000, 0, 5000}, .radius = 1000}, .lifetime = 0};
    scene_command((room_input){INPUT_CHANGE_OBSTACLES, .change_obstacles.set = {&post, 1, NULL}});
    spawn(4, AT(10, 0, 5));
    spawn(5, AT(20, 0, 3.5));
    lead(4, STRATEGY_NAV_MOVE, AT(30, 0, 5));
    byte_array sealed = save_room(scene.room);
    scene.profile.ground.radius = 1000;
    map_release(scene.map);
    scene.map = scene_load(path);
    scene_restore(&sealed, 0, 0, 0);
    array_free(&sealed);
    assert_true(vec3_distance(position_of(5), post.shape.centre) >= 1998);
    for (int i = 0; i < 100; i++) {
        scene_play(100);
        assert_true(vec3_distance(position_of(4), post.shape.centre) >= 1998);
    }
    assert_at(position_of(4), 30, 0, 5);
}

TEST(a_large_room_is_saved_in_slices) {
    scene_open(FIELD);
    for (uint32_t id = 4; id < 2000; id++)
        spawn(id, AT(id / 5.0, 0, 5));
    byte_array bytes = {0};
    uint32_t slices = 1;
    room_save(scene.room, &bytes);
    for (uint32_t size = 0; !room_catch_up(scene.room, scene.now, 2000); slices++) {
        assert_in_range(bytes.count - size, 1, 32000);
        size = bytes.count;
    }
    assert_true(slices > 5);
    snapshot_seal(&bytes, (snapshot_bytes){0});
    scene_restore(&bytes, 0, 0, 0);
    array_free(&bytes);
    assert_int_equal(room_agent_count(scene.room), 1996);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_move_goes_on_through_the_pause),
        SCENE_TEST(an_owner_who_walked_off_during_the_pause_is_believed),
        SCENE_TEST(one_who_comes_back_late_is_put_right_once_with_no_blame),
        SCENE_TEST(an_idle_rooms_old_snapshot_is_right_and_gives_no_credit),
        SCENE_TEST(of_a_long_outage_only_half_a_minute_is_played),
        SCENE_TEST(after_a_crash_versions_and_epochs_pass_those_that_were_lost),
        SCENE_TEST(a_search_that_was_at_a_worker_is_made_again),
        SCENE_TEST(a_route_that_a_new_config_bars_is_found_again),
        SCENE_TEST(a_large_room_is_saved_in_slices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
