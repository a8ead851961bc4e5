// The battle server's queries, through the daemon's sockets.
#include <math.h>

#include "base/random.h"
#include "nav/path.h"
#include "support/match.h"

#define PATH(from, to, ...) DO(find_path, .source = (from), .target = (to), __VA_ARGS__)->path
#define RAY(from, to, ...) DO(raycast, .source = (from), .target = (to), __VA_ARGS__)->ray_hit

TEST(a_sample_gives_the_ground_and_never_another_floor) {
    match_open("floors", 0);
    assert_at(DO(sample_position, .position = M(5, 0.8, 5))->point, M(5, 0, 5));
    assert_at(DO(sample_position, .position = M(5, 2.2, 5))->point, M(5, 3, 5));
    assert_at(DO(sample_position, .position = M(22, 0, 2))->point, M(22, 0.5, 2));
    assert_int_equal(DONT(OFF_MESH, sample_position, .position = M(5, 1.5, 5))->body_case, 0);
    DONT(OFF_MESH, sample_position, .position = M(-2, 0, 5));
    assert_at(DO(sample_position, .position = M(-2, 0, 5), .max_distance = 2500)->point,
              M(0, 0, 5));
    DONT(OFF_MESH, sample_position, .position = M(5, 9, 5), .max_distance = 8000);
    assert_at(DO(sample_position, .position = M(-900, 0, 5), .max_distance = UINT32_MAX)->point,
              M(0, 0, 5));
    DONT(MALFORMED, sample_position);
}

TEST(a_path_is_complete_partial_or_invalid) {
    match_open("islands", 0);
    const Navgate__V1__Path *path = PATH(M(2, 0, 5), M(5, 0, 9));
    assert_true(path->status == NAVGATE_PATH(COMPLETE) && path->distance == 5000);
    path = PATH(M(2, 0, 5), M(20, 0, 5));
    assert_true(path->status == NAVGATE_PATH(PARTIAL) && path->distance == 8000);
    assert_ends_at(path_as_move(path), M(10, 0, 5));
    path = PATH(M(2, 0, 5), M(2, 0, 5));
    assert_true(path->status == NAVGATE_PATH(COMPLETE) && path->distance == 0);
    path = PATH(M(2, 0, 5), M(12, 0, 5));
    assert_true(path->status == NAVGATE_PATH(INVALID) && path->n_corners == 0);
    assert_int_equal(PATH(M(12, 0, 5), M(2, 0, 5))->status, NAVGATE_PATH(INVALID));
    DONT(MALFORMED, find_path, .source = M(2, 0, 5));
}

TEST(a_path_is_the_route_that_a_move_takes) {
    match_open("arena", 0);
    const Navgate__V1__Path *path = PATH(M(6, 3, 25), M(43, 0, 15));
    SPAWN(1, 0, M(6, 3, 25), CRAWL);
    const NavgateMove *move = ORDER_MOVE(1, AS(NAV_MOVE), .target = M(43, 0, 15));
    require(path->n_corners == move->n_corners && path->n_link_segments == move->n_link_segments);
    assert_memory_equal(path->corners, move->corners, path->n_corners * sizeof(int32_t));
    assert_true(path->n_link_segments > 0 && path->distance == move->distance);
    assert_near(path->distance, corners_length(move), 1);
}

TEST(a_ray_follows_the_ground_to_a_wall_or_the_wrong_floor) {
    match_open("ell", 0);
    const Navgate__V1__RayHit *hit = RAY(M(9, 0, 8), M(11, 0, 8));
    assert_true(hit->blocked);
    assert_at(hit->position, M(10, 0, 8));
    assert_at(hit->normal, M(-1, 0, 0));
    hit = RAY(M(1, 0, 1), M(19, 0, 1));
    assert_true(!hit->blocked && !hit->normal);
    assert_at(hit->position, M(19, 0, 1));
    DONT(OFF_MESH, raycast, .source = M(15, 0, 8), .target = M(1, 0, 1));

    match_open("floors", 0);
    hit = RAY(M(2, 0, 5), M(3, 3, 5));
    assert_true(hit->blocked);
    assert_at(hit->position, M(3, 0, 5));
    match_open("ridge", 0);
    assert_false(RAY(M(0, 0, 5), M(40, 0, 5))->blocked);
}

TEST(queries_keep_to_the_profiles_areas_and_costs) {
    match_open("arena", 0);
    assert_int_equal(PATH(M(21, 0, 10), M(29, 0, 10))->distance, 8000);
    assert_true(PATH(M(21, 0, 10), M(29, 0, 10), .profile = "plain")->distance > 30000);
    assert_true(PATH(M(21, 0, 10), M(29, 0, 10), .profile = "wary")->distance > 30000);
    assert_false(RAY(M(21, 0, 10), M(29, 0, 10))->blocked);
    assert_true(RAY(M(21, 0, 10), M(29, 0, 10), .profile = "plain")->blocked);
    DO(sample_position, .position = M(36, 0, 4));
    DONT(OFF_MESH, sample_position, .position = M(36, 0, 4), .profile = "plain");
    DO(random_point, .center = M(36, 0, 4), .max_distance = 1000);
    DONT(OFF_MESH, random_point, .center = M(36, 0, 4), .max_distance = 1000, .profile = "plain");
    DONT(NOT_FOUND, find_path, .source = M(5, 0, 5), .target = M(6, 0, 5), .profile = "dragon");
}

TEST(queries_keep_to_the_rooms_doors) {
    match_open("rooms", 0);
    DO(set_door, .door = "door", .closed = true);
    assert_ends_at(path_as_move(PATH(M(5, 0, 5), M(15, 0, 5))), M(10, 0, 5));
    assert_at(RAY(M(5, 0, 5), M(15, 0, 5))->position, M(10, 0, 5));
    DONT(OFF_MESH, sample_position, .position = M(10.5, 0, 5));
    DONT(OFF_MESH, random_point, .center = M(15, 0, 5), .max_distance = 3000,
         .reachable_from = M(5, 0, 5));
}

TEST(random_points_fill_their_sector_evenly_and_repeat_by_seed) {
    match_open("flat", 0);
    enum {
        COUNT = 600
    };
    int inner = 0, left = 0;
    for (uint64_t seed = 1; seed <= COUNT; seed++) {
        const NavgateVec3 *point =
            DO(random_point, .center = M(50, 0, 50), .min_distance = 10000, .max_distance = 30000,
               .direction = M(0, 0, 1), .half_angle_degrees = 45, .seed = seed)
                ->point;
        double x = point->x - 50000, z = point->z - 50000;
        assert_near(hypot(x, z), 20000, 10002);
        assert_true(fabs(x) <= z + 2);
        inner += hypot(x, z) < 22361; // Half of the area.
        left += x < 0;
    }
    assert_near(inner, COUNT * 0.5, 45);
    assert_near(left, COUNT * 0.5, 45);
    const NavgateVec3 *points[4];
    for (size_t i = 0; i < COUNT_OF(points); i++)
        points[i] = DO(random_point, .center = M(50, 0, 50), .max_distance = UINT32_MAX,
                       .seed = i < 2 ? 7 : 0)
                        ->point;
    assert_true(messages_equal(points[0], points[1]));
    assert_false(messages_equal(points[2], points[3]));
    DONT(MALFORMED, random_point, .center = M(50, 0, 50), .min_distance = 9, .max_distance = 8);
}

TEST(it_is_the_random_point_that_is_reachable_not_the_centre) {
    match_open("islands", 0);
    int far_island = 0;
    for (uint64_t seed = 1; seed <= 40; seed++) {
        far_island +=
            DO(random_point, .center = M(16, 0, 5), .max_distance = 9000, .seed = seed)->point->x >=
            15000;
        assert_true(DO(random_point, .center = M(16, 0, 5), .max_distance = 9000, .seed = seed,
                       .reachable_from = M(2, 0, 5))
                        ->point->x <= 10000);
    }
    assert_in_range(far_island, 1, 39);
    // Only a sliver of the first island is in reach, and it is found.
    DO(random_point, .center = M(16, 0, 5), .max_distance = 6010, .reachable_from = M(2, 0, 5));
    assert_int_equal(DONT(OFF_MESH, random_point, .center = M(20, 0, 5), .max_distance = 6000,
                          .reachable_from = M(2, 0, 5))
                         ->body_case,
                     0);
}

TEST(a_route_beyond_the_searchs_means_is_overloaded_not_unreachable) {
    int lanes = NAV_PATH_CORNER_LIMIT / 2 + 8;
    navgated *daemon =
        navgated_start("'maps': {'long': '%s'}", match_write_maze("long.obj", lanes));
    peer *battle = peer_control(daemon);
    MUST(battle, "r", create_room, .map = "long");
    NavgateVec3 *start = M(0.5, 0, 1), *end = M(2 * lanes - 1.5, 0, 2);
    REFUSED(OVERLOADED, battle, "r", find_path, .source = start, .target = end);
    MUST(battle, "r", spawn_agent, .agent_id = 1, .owner = 1, .position = start, .speed = CRAWL);
    peer *player = peer_join(daemon, battle, "r", 1, 0);
    REJECTED(OVERLOADED, player, .agent_id = 1, AS(NAV_MOVE), .target = end);
    MOVED(player, .agent_id = 1, AS(NAV_MOVE), .target = M(200.5, 0, 2));
    navgated_stop(daemon);
}

enum {
    QUERY_COUNT = 120
};

static void ask_seeded_queries(const NavgateReply *replies[QUERY_COUNT]) {
    const peer_answer *answers[QUERY_COUNT];
    random_state random = {3};
    match_open("maze", 0);
    for (int i = 0; i < QUERY_COUNT; i++) {
        NavgateVec3 *from =
            M(2 * random_below(&random, MAZE_LANES) + 0.5, 0, 4 * random_unit(&random));
        NavgateVec3 *to =
            M(2 * random_below(&random, MAZE_LANES) + 0.5, 0, 4 * random_unit(&random));
        answers[i] = i % 3 ? POST(find_path, .source = from, .target = to)
                           : POST(random_point, .center = from, .max_distance = 500000,
                                  .reachable_from = to, .seed = (uint64_t)i + 1);
    }
    for (int i = 0; i < QUERY_COUNT; i++) {
        NavgateReply *reply = keep_until_exit(navgate_copy(ANSWERED(NONE, answers[i])->reply));
        reply->id = 0;
        replies[i] = reply;
    }
}

TEST(results_are_the_same_for_any_number_of_workers) {
    const NavgateReply *with_two[QUERY_COUNT], *with_seven[QUERY_COUNT];
    ask_seeded_queries(with_two);
    match_tear_down(NULL);
    match_start(", 'workers': 7");
    ask_seeded_queries(with_seven);
    for (int i = 0; i < QUERY_COUNT; i++)
        assert_true(messages_equal(with_two[i], with_seven[i]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sample_gives_the_ground_and_never_another_floor),
        cmocka_unit_test(a_path_is_complete_partial_or_invalid),
        cmocka_unit_test(a_path_is_the_route_that_a_move_takes),
        cmocka_unit_test(a_ray_follows_the_ground_to_a_wall_or_the_wrong_floor),
        cmocka_unit_test(queries_keep_to_the_profiles_areas_and_costs),
        cmocka_unit_test(queries_keep_to_the_rooms_doors),
        cmocka_unit_test(random_points_fill_their_sector_evenly_and_repeat_by_seed),
        cmocka_unit_test(it_is_the_random_point_that_is_reachable_not_the_centre),
        cmocka_unit_test(a_route_beyond_the_searchs_means_is_overloaded_not_unreachable),
        cmocka_unit_test(results_are_the_same_for_any_number_of_workers),
    };
    return cmocka_run_group_tests(tests, match_set_up, match_tear_down);
}
