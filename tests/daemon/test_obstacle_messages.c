// Obstacles through the daemon's sockets, and into its journal.
#include <string.h>

#include "support/match.h"
#include "support/probes.h"
#include "support/program.h"

#define SET(...)                                                                                   \
    .set = (NavgateObstacle *[]){__VA_ARGS__},                                                     \
    .n_set = sizeof((NavgateObstacle *[]){__VA_ARGS__}) / sizeof(void *)
#define REMOVE(id) .removed = (uint32_t[]){id}, .n_removed = 1
#define BATCH 4096

static navgated *server;

static peer *open_room(const char *room, const char *map) {
    match.room = room;
    peer_forget(match.battle);
    DO(create_room, .map = (char *)map);
    DO(watch_room);
    return peer_join(server, match.battle, room, 1, 0);
}

static void assert_replays(void) {
    DO(close_room);
    await_metric(server, "navgate_obstacles", 0, 0);
    const char *journal = navgated_await_journal(server);
    for (uint64_t start = test_clock_ms(); strstr(NAVGATE("replay", journal).out, "Cut short");) {
        require(test_clock_ms() - start < PATIENCE_MS);
        test_sleep_ms(20);
    }
    assert_status(NAVGATE("replay", journal), 0);
}

static uint32_t distance_for(const char *profile) {
    return DO(find_path, .profile = (char *)profile, .source = M(2, 0, 10), .target = M(18, 0, 10))
        ->path->distance;
}

TEST(a_building_turns_each_profile_by_its_radius) {
    open_room("building", "square");
    NavgateObstacle *building =
        NAVGATE_OBSTACLE(1, .shape = NAVGATE_SHAPE(M(10, 0, 10), .width = 4000, .length = 4000),
                         .ignored_by = (char *[]){"ghost"}, .n_ignored_by = 1);
    DO(change_obstacles, SET(building));
    assert_int_equal(distance_for("default"), 16649);
    assert_in_range(distance_for("ogre"), 17010, 17030);
    assert_int_equal(distance_for("ghost"), 16000);
    const Navgate__V1__RayHit *hit =
        DO(raycast, .profile = "ogre", .source = M(2, 0, 10), .target = M(18, 0, 10))->ray_hit;
    assert_at(hit->position, M(7.5, 0, 10));
    DONT(OFF_MESH, random_point, .center = M(10, 0, 10), .max_distance = 1990);
    SPAWN(1, 0, M(9, 0, 10), RUN_SPEED, .profile = "ghost");
    DO(set_profile, .agent_id = 1, .profile = "ogre");
    assert_at(AGENT(1)->position, M(7.5, 0, 10));
    building->lifetime = 1;
    DO(change_obstacles, SET(building), REMOVE(1));
    EXPECT_EVENT(match.battle, OBSTACLES, 0);
    assert_int_equal(distance_for("ogre"), 16000);
    assert_replays();
}

TEST(every_field_reaches_players_newcomers_and_the_listing) {
    peer *player = open_room("fields", "square");
    NavgateObstacle *given[] = {
        NAVGATE_OBSTACLE(1,
                         .shape = NAVGATE_SHAPE(M(3, 0, 3), M(-1, 0, 2), 700, .radius = 1000,
                                                .half_angle_degrees = 100),
                         .ignored_by = (char *[]){"ogre", "ghost"}, .n_ignored_by = 2),
        NAVGATE_OBSTACLE(UINT32_MAX,
                         .shape = NAVGATE_SHAPE(
                             M(9, 0, 9),
                             .points = (NavgateVec3 *[]){M(0, 0, 0), M(-2, 0, 1), M(1, 0, -3)},
                             .n_points = 3)),
    };
    DO(change_obstacles, SET(given[1], given[0]));
    await_metric(server, "navgate_obstacles", 2, 2);
    const NavgateObstacles *told = EXPECT(player, OBSTACLES, 0)->obstacles;
    const NavgateObstacles *greeted =
        EXPECT(peer_join(server, match.battle, match.room, 2, 0), OBSTACLES, 0)->obstacles;
    SPAWN(1, 0, M(15, 0, 15), RUN_SPEED);
    const Navgate__V1__Room *listed = DO(get_room)->room;
    require(told->n_set == 2 && listed->n_obstacles == 2 && listed->n_agents == 1);
    assert_true(told->generation == 2 && messages_equal(told, greeted));
    for (size_t i = 0; i < 2; i++)
        assert_true(messages_equal(told->set[i], given[i]) &&
                    messages_equal(listed->obstacles[i], given[i]));
    assert_replays();
}

TEST(a_wall_blocks_a_runner_until_its_lifetime_ends) {
    peer *player = open_room("wall", "square");
    SPAWN(1, 0, M(2, 0, 10), 10 * CRAWL);
    const NavgateMove *sent = ORDER_MOVE(1, AS(NAV_MOVE), .target = M(18, 0, 10));
    DO(change_obstacles,
       SET(NAVGATE_OBSTACLE(7, .shape = NAVGATE_SHAPE(M(10, 0, 10), .width = 1000, .length = 30000),
                            .lifetime = 200000)));
    assert_in_range(EXPECT(player, OBSTACLES, 0)->obstacles->set[0]->lifetime, 199000, 200000);
    assert_ends_at(move_after(player, 1, sent->version), M(9.5, 0, 10));
    navgated_skip_ms(server, 100000);
    assert_true(EXPECT_EVENT(match.battle, ARRIVED, 1)->arrived->blocked);
    assert_in_range(DO(get_room)->room->obstacles[0]->lifetime, 1, 100000);
    navgated_skip_ms(server, 100000);
    const NavgateObstacles *ended = EXPECT_EVENT(match.battle, OBSTACLES, 0)->obstacles;
    assert_true(ended->n_removed == 1 && ended->removed[0] == 7 && ended->generation == 3);
    assert_true(messages_equal(EXPECT(player, OBSTACLES, 0)->obstacles, ended));
    navgated_skip_ms(server, 100000);
    const Navgate__V1__Arrived *arrived = EXPECT_EVENT(match.battle, ARRIVED, 1)->arrived;
    assert_false(arrived->blocked);
    assert_at(arrived->position, M(18, 0, 10));
}

TEST(a_refusal_names_the_obstacle_and_the_cause) {
    peer *player = open_room("refusals", "square");
    NavgateVec3 *bow_tie[] = {M(0, 0, 0), M(1, 0, 1), M(1, 0, 0), M(0, 0, 1)};
    const struct {
        NavgateObstacle *obstacle;
        const char *cause;
    } cases[] = {
        {NAVGATE_OBSTACLE(5, .shape = NAVGATE_SHAPE(M(1, 0, 1), .points = bow_tie, .n_points = 4)),
         "obstacle 5: the polygon crosses itself"},
        {NAVGATE_OBSTACLE(5, .shape = NAVGATE_SHAPE(.center = M(1, 0, 1))), "no size"},
        {NAVGATE_OBSTACLE(5), "no shape"},
        {NAVGATE_OBSTACLE(0, .shape = NAVGATE_SHAPE(M(1, 0, 1), .radius = 1)), "obstacle_id"},
        {NAVGATE_OBSTACLE(5, .shape = NAVGATE_SHAPE(M(1, 0, 1), .radius = 1),
                          .ignored_by = (char *[]){"elf"}, .n_ignored_by = 1),
         "no profile is named \"elf\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(
            DONT(MALFORMED, change_obstacles,
                 SET(NAVGATE_OBSTACLE(1, .shape = NAVGATE_SHAPE(M(9, 0, 9), .radius = 900)),
                     cases[i].obstacle))
                ->detail,
            cases[i].cause);
    assert_int_equal(peer_count(player, NAVGATE_SERVER(OBSTACLES), 0), 0);
    assert_replays();
}

TEST(a_request_after_a_large_batch_sees_all_of_it) {
    peer *player = open_room("batch", "field");
    static NavgateObstacle *all[BATCH];
    for (uint32_t i = 0; i < BATCH; i++) {
        uint32_t row = i / 64;
        all[i] = navgate_copy(
            NAVGATE_OBSTACLE(i + 1, .shape = NAVGATE_SHAPE(M(2 + i % 64 * 4, 0, 2 + row * 4),
                                                           .width = 1000, .length = 1000)));
    }
    const peer_answer *cut = POST(change_obstacles, .set = all, .n_set = BATCH);
    DONT(OFF_MESH, sample_position, .position = M(254, 0, 254), .max_distance = 10);
    assert_true(cut->known && cut->reason == NAVGATE_REASON(NONE));
    for (size_t told = 0; told < BATCH;)
        told += EXPECT(player, OBSTACLES, 0)->obstacles->n_set;
    for (uint32_t i = 0; i < BATCH; i++)
        navgate_free(all[i]);
    assert_int_equal(DO(get_room)->room->n_obstacles, BATCH);
    DO(change_map, .map = "field");
    assert_int_equal(EXPECT(player, OBSTACLES, 0)->obstacles->n_removed, BATCH);
    assert_replays();
}

static const peer_answer *post_triangles(uint32_t first_id, uint32_t count) {
    NavgateObstacle **all = NEW(NavgateObstacle *, count);
    NavgateVec3 *corners[] = {NAVGATE_VEC3(-90, 1, -90), NAVGATE_VEC3(90, 1, -90),
                              NAVGATE_VEC3(1, 1, 90)};
    for (uint32_t i = 0, id = first_id; i < count; i++, id++)
        all[i] = navgate_copy(
            NAVGATE_OBSTACLE(id, .shape = NAVGATE_SHAPE(M(1 + id % 200, 0, 1 + (int)(id / 200)),
                                                        .points = corners, .n_points = 3)));
    const peer_answer *answer = POST(change_obstacles, .set = all, .n_set = count);
    for (uint32_t i = 0; i < count; i++)
        navgate_free(all[i]);
    free(all);
    return answer;
}

TEST(large_batches_wait_their_turn_and_one_of_too_many_fields_is_refused) {
    open_room("queue", "field");
    const peer_answer *first = post_triangles(1, 600), *second = post_triangles(601, 600);
    const peer_answer *too_many = post_triangles(1, 9000), *third = post_triangles(1201, 600);
    ANSWERED(NONE, first);
    ANSWERED(NONE, second);
    ANSWERED(LIMIT_EXCEEDED, too_many);
    assert_contains(too_many->reply->detail, "over 160000 fields");
    ANSWERED(NONE, third);
    assert_int_equal(DO(get_room)->room->n_obstacles, 1800);
    assert_replays();
}

TEST(one_on_a_part_is_told_again_where_the_part_goes) {
    peer *player = open_room("part", "harbour");
    DO(change_obstacles,
       SET(NAVGATE_OBSTACLE(1, .shape = NAVGATE_SHAPE(M(102, 0, 3), .radius = 500))));
    EXPECT(player, OBSTACLES, 0);
    DO(place_part, .part = "deck", .position = M(200, 0, 0),
       .rotation = NAVGATE_QUATERNION(0, 1, 0, 0));
    const NavgateObstacle *moved = EXPECT(player, OBSTACLES, 0)->obstacles->set[0];
    assert_at(moved->shape->center, M(198, 0, -3));
    assert_true(moved->shape->direction->z < 0 && moved->part_direction->z > 0);
    assert_string_equal(moved->part, "deck");
    assert_at(moved->part_center, M(2, 0, 3));
    assert_replays();
}

static int set_up(void **state) {
    (void)state;
    scratch_file("square.obj", "v 0 0 0\nv 0 0 20\nv 20 0 20\nv 20 0 0\nf 1 2 3 4\n");
    scratch_file("field.obj", "v 0 0 0\nv 0 0 256\nv 256 0 256\nv 256 0 0\nf 1 2 3 4\n");
    scratch_file("harbour.json",
                 "{\"parts\": [{\"name\": \"quay\", \"file\": \"square.obj\"}, {\"name\": "
                 "\"deck\", \"file\": \"square.obj\", \"position\": [100, 0, 0]}]}");
    server = navgated_start_with_fake_clock(
        "'maps': {'square': 'square.obj', 'field': 'field.obj', 'harbour': "
        "'harbour.json'}, 'journal': {'directory': 'journals'},"
        "'limits': {'client_silence_seconds': 3600}, 'profiles': "
        "{'default': {}, 'ogre': {'radius': 0.5}, 'ghost': {}}");
    match.battle = peer_control(server);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    peer_close(match.battle);
    navgated_stop_or_exit(server);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_building_turns_each_profile_by_its_radius),
        cmocka_unit_test(every_field_reaches_players_newcomers_and_the_listing),
        cmocka_unit_test(a_refusal_names_the_obstacle_and_the_cause),
        cmocka_unit_test(a_request_after_a_large_batch_sees_all_of_it),
        cmocka_unit_test(large_batches_wait_their_turn_and_one_of_too_many_fields_is_refused),
        cmocka_unit_test(one_on_a_part_is_told_again_where_the_part_goes),
        // Last: once the clock has skipped, the journal's thread sleeps for as long.
        cmocka_unit_test(a_wall_blocks_a_runner_until_its_lifetime_ends),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
