// Results that come back from the workers late, or in the wrong order.
#include <pthread.h>

#include "scene.h"

#define ROWS 41
#define START AT(0.5, 0, 0.5)
#define FAR AT(0.5, 0, ROWS - 0.5)
#define ALSO_FAR AT(3.5, 0, ROWS - 0.5)
#define NEAR AT(4.5, 0, 0.5)

// Rows of squares that wind from START to FAR. The first row's second square is a door.
static const char *winding(int width) {
    ARRAY(slab) squares = {0};
    for (int z = 0; z < ROWS; z++)
        for (int x = 0; x < width; x++)
            if (z % 2 == 0 || x == (z % 4 == 1 ? width - 1 : 0))
                array_push(&squares, {x, z, x + 1, z + 1, 0, 0});
    const char *path =
        slab_map(squares.items, squares.count,
                 "], \"doors\": [{\"name\": \"door\", \"box\": {\"min\": [7, -1, 0], "
                 "\"max\": [8, 1, 1]}}]");
    array_free(&squares);
    return path;
}

// Its result is ready before anything else happens, so that no cancelling can hide it.
static uint32_t start_slow_route(void) {
    scene_open(winding(60));
    spawn(1, START);
    uint32_t slow = walk(NOWHERE, FAR);
    require(scene.jobs.count == 1);
    room_job_run(scene.jobs.items[0], scene.scratch);
    return slow;
}

TEST(a_slow_route_commits_with_the_time_of_its_intent) {
    uint64_t asked = scene.now;
    uint32_t slow = start_slow_route();
    scene_wait(30);
    assert_null(answer_if_any(slow));
    scene_finish_all();
    assert_int_equal(answer_to(slow)->move.start_time, asked);
    assert_int_equal(answer_to(slow)->move.version, 2);
    assert_at(answer_to(slow)->end, 0.5, 0, ROWS - 0.5);
}

TEST(an_old_route_that_finishes_last_loses_to_a_stop_and_a_new_route) {
    uint32_t slow = start_slow_route();
    uint32_t stop = ask((move_intent){.strategy = STRATEGY_STOP});
    uint32_t quick = walk(NOWHERE, NEAR);
    scene_finish_all();
    scene_wait(200000);
    assert_int_equal(answer_to(slow)->reason, REASON_STALE_VERSION);
    assert_int_equal(answer_to(stop)->move.version, 3);
    assert_int_equal(answer_to(quick)->move.version, 4);
    assert_int_equal(count_said(OUTPUT_ARRIVED, 1), 1);
    assert_at(last_said(OUTPUT_ARRIVED, 1)->end, 4.5, 0, 0.5);
}

TEST(one_job_runs_and_only_the_newest_waits) {
    uint32_t first = start_slow_route();
    uint32_t second = walk(NOWHERE, FAR), third = walk(NOWHERE, ALSO_FAR);
    assert_int_equal(scene.jobs.count, 1);
    scene_finish(0);
    assert_null(answer_if_any(third));
    scene_finish(0);
    assert_int_equal(count_said(OUTPUT_JOB, 0), 2);
    assert_int_equal(answer_to(first)->reason, REASON_STALE_VERSION);
    assert_int_equal(answer_to(second)->reason, REASON_STALE_VERSION);
    assert_at(answer_to(third)->end, 3.5, 0, ROWS - 0.5);
}

TEST(a_refusal_on_arrival_leaves_work_in_flight_alone) {
    uint32_t slow = start_slow_route();
    assert_int_equal(answer_to(walk(NOWHERE, AT(-9, 0, 0)))->reason, REASON_OFF_MESH);
    scene_finish_all();
    assert_int_equal(answer_to(slow)->move.version, 2);
}

TEST(death_voids_work_in_flight_even_after_revival) {
    uint32_t slow = start_slow_route();
    set_condition(1, CONDITION_DEAD, 0);
    set_condition(1, CONDITION_FREE, 0);
    scene_finish_all();
    scene_wait(1000);
    assert_int_equal(answer_to(slow)->reason, REASON_STALE_VERSION);
    assert_at(position_of(1), 0.5, 0, 0.5);
}

TEST(a_warp_voids_work_in_flight) {
    uint32_t slow = start_slow_route();
    lead(1, STRATEGY_TELEPORT, NEAR);
    scene_finish_all();
    scene_wait(1000);
    assert_int_equal(answer_to(slow)->reason, REASON_STALE_VERSION);
    assert_at(position_of(1), 4.5, 0, 0.5);
}

TEST(a_reused_agent_id_inherits_nothing) {
    uint32_t old = start_slow_route();
    scene_command((room_input){.kind = INPUT_DESPAWN_AGENT, .despawn_agent.agent_id = 1});
    spawn(1, START);
    uint32_t fresh = walk(NOWHERE, ALSO_FAR);
    scene_finish(0);
    assert_int_equal(answer_to(old)->reason, REASON_STALE_VERSION);
    assert_int_equal(count_said(OUTPUT_MOVE, 1), 0);
    scene_finish(0);
    assert_int_equal(answer_to(fresh)->move.version, 2);
    assert_at(answer_to(fresh)->end, 3.5, 0, ROWS - 0.5);
}

TEST(a_room_made_again_inherits_nothing) {
    start_slow_route();
    scene_open(winding(60));
    spawn(1, START);
    uint32_t fresh = walk(NOWHERE, ALSO_FAR);
    assert_int_equal(room_job_id(scene.jobs.items[0]), room_job_id(scene.jobs.items[1]));
    scene_finish(0);
    assert_int_equal(count_said(OUTPUT_MOVE, 1), 0);
    scene_finish(0);
    assert_at(answer_to(fresh)->end, 3.5, 0, ROWS - 0.5);
}

TEST(a_route_found_before_a_door_shut_never_commits) {
    uint32_t slow = start_slow_route();
    set_door("door", true);
    scene_finish_all();
    assert_int_equal(answer_to(slow)->reason, REASON_INCOMPLETE_PATH);
    assert_int_equal(count_said(OUTPUT_MOVE, 1), 0);
}

TEST(a_route_that_the_changes_since_do_not_touch_commits) {
    uint32_t slow = start_slow_route();
    for (int i = 0; i < 20; i++) {
        set_door("door", true);
        set_door("door", false);
    }
    scene_finish(0);
    assert_int_equal(answer_to(slow)->move.generation, 41);
    assert_at(answer_to(slow)->end, 0.5, 0, ROWS - 0.5);
}

TEST(a_slow_begins_an_intent_in_flight_again) {
    scene_open(winding(60));
    spawn(1, START);
    walk(NOWHERE, NEAR);
    uint32_t slow = walk(NOWHERE, FAR);
    room_job_run(scene.jobs.items[0], scene.scratch);
    scene_wait(100);
    set_speed(1, 1000);
    scene_finish_all();
    assert_int_equal(answer_to(slow)->move.speed, 1000);
    assert_at(answer_to(slow)->start, 1, 0, 0.5);
    assert_at(answer_to(slow)->end, 0.5, 0, ROWS - 0.5);
}

TEST(a_route_that_outlasts_a_command_gives_its_owner_no_way_to_claim_back) {
    scene_open(winding(60));
    spawn(1, AT(2.5, 0, 0.5));
    set_condition(1, CONDITION_COMMANDED, 600);
    order((move_intent){1, .strategy = STRATEGY_NAV_MOVE, .target = FAR});
    require(scene.jobs.count == 1);
    scene_wait(700);
    scene_finish_all();
    assert_at(last_said(OUTPUT_MOVE, 1)->end, 0.5, 0, ROWS - 0.5);
    // It has earned 0.5 m since the command ended.
    double x = position_of(1).x / 1000.0;
    uint32_t back = walk(AT(x - 1.5, 0, 0.5), NEAR);
    scene_wait(10);
    assert_false(is_believed(back));
}

TEST(a_job_that_found_no_worker_is_overloaded_and_the_old_move_goes_on) {
    scene_open(winding(60));
    spawn(1, START);
    walk(NOWHERE, NEAR);
    uint32_t slow = walk(NOWHERE, FAR);
    scene.jobs.count = 0;
    scene_apply((room_input){.kind = INPUT_JOB_DONE, .job_done = {scene.jobs.items[0], true}});
    scene_wait(1000);
    assert_int_equal(answer_to(slow)->reason, REASON_OVERLOADED);
    assert_at(last_said(OUTPUT_ARRIVED, 1)->end, 4.5, 0, 0.5);
}

TEST(closing_the_room_answers_work_in_flight) {
    uint32_t slow = start_slow_route();
    scene_apply((room_input){.kind = INPUT_CLOSE});
    assert_int_equal(answer_to(slow)->reason, REASON_REMOVED);
}

static void *search(void *job) {
    nav_scratch *scratch = nav_scratch_new();
    room_job_run(job, scratch);
    nav_scratch_free(scratch);
    return NULL;
}

// The two maps' routes differ in length. Only the search holds the old map by the time it ends.
TEST(each_answer_belongs_to_one_generation_while_the_map_keeps_changing) {
    scene.movement.slow_grace_ms = scene.movement.lag_credit_ms = 0;
    uint32_t lengths[2];
    for (int wide = 1; wide >= 0; wide--) {
        scene_open(winding(60 + wide));
        spawn(1, START);
        uint32_t sequence = walk(NOWHERE, FAR);
        scene_finish_all();
        lengths[wide] = answer_to(sequence)->move.distance;
    }
    assert_true(lengths[1] > lengths[0] + 10000);
    for (int change = 1; change <= 100; change++) {
        const map_generation *next = scene_load(winding(60 + change % 2));
        scene_wait(20);
        lead(1, STRATEGY_TELEPORT, START);
        uint32_t sequence = walk(NOWHERE, FAR);
        pthread_t worker;
        require(scene.jobs.count == 1);
        require(pthread_create(&worker, NULL, search, scene.jobs.items[0]) == 0);
        change_map(next);
        map_release(next);
        pthread_join(worker, NULL);
        scene_finish_all();
        assert_int_equal(answer_to(sequence)->move.generation, change + 1);
        assert_int_equal(answer_to(sequence)->move.distance, lengths[change % 2]);
        assert_int_equal(map_generations_alive(), 2);
    }
}

TEST(slices_do_not_void_a_search_in_flight) {
    scene_open(winding(60));
    spawn(1, START);
    set_speed(1, 500);
    walk(NOWHERE, NEAR);
    uint32_t slow = walk(NOWHERE, FAR);
    scene_wait(2000);
    uint64_t sliced = last_said(OUTPUT_SLICE, 1)->move.version;
    assert_int_equal(count_said(OUTPUT_SLICE, 1), 3);
    scene_finish(0);
    assert_true(is_believed(slow) && answer_to(slow)->move.version > sliced);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_slow_route_commits_with_the_time_of_its_intent),
        SCENE_TEST(an_old_route_that_finishes_last_loses_to_a_stop_and_a_new_route),
        SCENE_TEST(one_job_runs_and_only_the_newest_waits),
        SCENE_TEST(a_refusal_on_arrival_leaves_work_in_flight_alone),
        SCENE_TEST(death_voids_work_in_flight_even_after_revival),
        SCENE_TEST(a_warp_voids_work_in_flight),
        SCENE_TEST(a_reused_agent_id_inherits_nothing),
        SCENE_TEST(a_room_made_again_inherits_nothing),
        SCENE_TEST(a_route_found_before_a_door_shut_never_commits),
        SCENE_TEST(a_route_that_the_changes_since_do_not_touch_commits),
        SCENE_TEST(a_slow_begins_an_intent_in_flight_again),
        SCENE_TEST(a_route_that_outlasts_a_command_gives_its_owner_no_way_to_claim_back),
        SCENE_TEST(a_job_that_found_no_worker_is_overloaded_and_the_old_move_goes_on),
        SCENE_TEST(closing_the_room_answers_work_in_flight),
        SCENE_TEST(each_answer_belongs_to_one_generation_while_the_map_keeps_changing),
        SCENE_TEST(slices_do_not_void_a_search_in_flight),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
