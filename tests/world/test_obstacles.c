// Obstacles in a room: what they do to its agents, and what it says of them.
#include <string.h>

#include "base/random.h"
#include "obstacle_scene.h"

static void open_square(void) {
    scene_open(SLABS("]", {0, 0, 20, 20, 0, 0}));
}

static uint32_t told_count(uint32_t player) {
    uint32_t count = 0;
    for (const said *note = scene.log.items; note < scene.log.items + scene.log.count; note++)
        count +=
            note->kind == OUTPUT_OBSTACLES && note->players >> player & 1 ? note->set_count : 0;
    return count;
}

TEST(only_a_route_that_is_cut_is_found_again_and_after_the_news) {
    open_square();
    spawn(4, AT(2, 0, 10));
    spawn(5, AT(2, 0, 7));
    lead(4, STRATEGY_NAV_MOVE, AT(18, 0, 10));
    lead(5, STRATEGY_NAV_MOVE, AT(18, 0, 7));
    scene.log.count = 0;
    put(BOX(1, AT(10, 0, 10), 4, 4));
    assert_int_equal(scene.log.items[0].kind, OUTPUT_OBSTACLES);
    assert_int_equal(scene.log.items[0].players, 0xe);
    assert_int_equal(count_said(OUTPUT_MOVE, 0), 1);
    assert_int_equal(count_said(OUTPUT_ROOM_MAP, 0), 0);
    assert_int_equal(last_said(OUTPUT_MOVE, 4)->move.distance, 16649);
    assert_int_equal(last_said(OUTPUT_MOVE, 4)->move.generation, 2);
    take_away(1);
    scene_wait(4000);
    assert_int_equal(count_said(OUTPUT_MOVE, 0), 1);
    assert_arrived(4, 18, 10, false);
    assert_arrived(5, 18, 7, false);
}

// The others make the polygon be cut in cells, whose sides bend the wall that the route follows.
TEST(a_route_along_a_slanted_wall_is_not_touched_by_obstacles_elsewhere) {
    scene_open(SLABS("]", {0, 0, 100, 100, 0, 0}));
    obstacle_input wall = BOX(1, AT(50, 0, 30), 1, 70);
    wall.shape.direction = (nav_xz){1000, 137};
    put(wall);
    for (uint32_t agent = 4; agent <= 5; agent++) {
        spawn(agent, AT(5, 0, 23.8 + 0.1 * (agent - 4.5)));
        set_speed(agent, 500);
        lead(agent, STRATEGY_NAV_MOVE, AT(95, 0, 36.17 + (agent - 4.5)));
    }
    scene_finish_all();
    scene.log.count = 0;
    for (uint32_t i = 0; i < 120; i++) {
        scene_wait(1000);
        if (i < 60)
            put(BOX(2 + i, AT(10 + 1.3 * i, 0, 28 + 0.178 * i + i % 3), 0.5, 0.5));
        else
            take_away(i - 58);
    }
    scene_wait(70000);
    assert_int_equal(count_said(OUTPUT_MOVE, 0), 0);
    assert_arrived(4, 95, 35.67, false);
    assert_arrived(5, 95, 36.67, false);
}

TEST(an_agent_steps_out_by_the_shortest_walk_and_never_through_a_wall) {
    // Two rooms 10 cm apart, joined at the far end.
    scene_open(SLABS("]", {0, 0, 10, 20, 0, 0}, {10.1, 0, 20, 20, 0, 0}, {0, 20, 20, 22, 0, 0}));
    spawn(1, AT(9.9, 0, 5));
    put(BOX(1, AT(8, 0, 5.5), 4.1, 4));
    assert_at(position_of(1), 9.9, 0, 3.5);
    assert_int_equal(last_said(OUTPUT_MOVE, 1)->move.epoch, 1);
    // Nor through an obstacle that stood before.
    put(BOX(2, AT(15, 0, 10), 0.1, 12));
    spawn(4, AT(15.1, 0, 10));
    put(BOX(3, AT(16, 0, 10), 2, 6));
    assert_at(position_of(4), 17, 0, 10);
}

TEST(an_agent_with_no_ground_left_gets_it_back) {
    open_square();
    spawn(4, AT(5, 0, 5));
    put(BOX(1, AT(10, 0, 10), 30, 30));
    lead(4, STRATEGY_NAV_MOVE, AT(6, 0, 6));
    assert_int_equal(last_said(OUTPUT_REPLY, 0)->reason, REASON_OFF_MESH);
    take_away(1);
    lead(4, STRATEGY_NAV_MOVE, AT(6, 0, 6));
    assert_at(last_said(OUTPUT_MOVE, 4)->start, 5, 0, 5);
}

TEST(a_sealed_way_blocks_and_only_the_battle_servers_agent_goes_on) {
    open_square();
    spawn(1, AT(2, 0, 5));
    spawn(4, AT(2, 0, 10));
    spawn(5, AT(9.8, 0, 15));
    walk(AT(2, 0, 5), AT(18, 0, 5));
    order((move_intent){4, .strategy = STRATEGY_NAV_MOVE, .target = AT(18, 0, 10),
                        .stopping_distance = 1000, .extra = (const uint8_t *)"ab",
                        .extra_size = 2});
    lead(5, STRATEGY_NAV_MOVE, AT(18, 0, 15));
    // The pillar is nearer, but there is a way round that.
    obstacle_input both[] = {BOX(1, AT(10, 0, 10), 1, 30), BOX(2, AT(5, 0, 10), 1, 1)};
    assert_int_equal(change(both, 2, 0), REASON_NONE);
    scene_wait(5000);
    assert_arrived(1, 9.5, 5, true);
    assert_arrived(4, 9.5, 10, true);
    assert_arrived(5, 9.5, 15, true);
    assert_int_equal(count_said(OUTPUT_ARRIVED, 0), 3);
    scene.log.count = 0;
    take_away(2);
    assert_int_equal(count_said(OUTPUT_MOVE, 0), 0);
    take_away(1);
    assert_int_equal(last_said(OUTPUT_MOVE, 4)->move.extra_size, 2);
    scene_wait(5000);
    assert_arrived(4, 17, 10, false);
    assert_arrived(5, 18, 15, false);
    assert_int_equal(count_said(OUTPUT_MOVE, 1), 0);
}

TEST(a_door_blocks_and_lets_on_in_the_same_way) {
    for (int approach = 0; approach < 2; approach++) {
        scene.profile.approach = approach;
        scene_open(SLABS("], \"doors\": [{\"name\": \"gate\", \"box\": {\"min\": [10.5, -1, 0], "
                         "\"max\": [11.5, 1, 4]}}]",
                         {0, 0, 10, 4, 0, 0}, {10, 0, 12, 4, 0, 0}, {12, 0, 20, 4, 0, 0}));
        for (uint32_t agent = 4; agent <= 5; agent++) {
            spawn(agent, AT(2, 0, 2));
            lead(agent, STRATEGY_NAV_MOVE, AT(18, 0, 2));
        }
        set_door("gate", true);
        scene_wait(5000);
        assert_arrived(4, 10, 2, true);
        lead(5, STRATEGY_STOP, NOWHERE);
        set_door("gate", false);
        scene_wait(5000);
        assert_arrived(4, 18, 2, false);
        assert_at(position_of(5), 10, 0, 2);
    }
}

TEST(a_blocked_follower_goes_on_too) {
    open_square();
    spawn(4, AT(2, 0, 10));
    spawn(5, AT(18, 0, 10));
    order((move_intent){4, .strategy = STRATEGY_NAV_MOVE, .target_agent = 5});
    put(BOX(1, AT(10, 0, 10), 1, 30));
    scene_wait(3000);
    assert_arrived(4, 9.5, 10, true);
    take_away(1);
    scene_wait(3000);
    assert_arrived(4, 18, 10, false);
}

TEST(a_jump_passes_over_a_sealed_way_but_never_lands_in_it) {
    open_square();
    spawn(1, AT(7, 0, 10));
    put(BOX(1, AT(10, 0, 10), 2, 30));
    scene_wait(2000);
    give_grant((grant_input){1, 1, STRATEGY_JUMP, 3500, 20000, 0, .land_anywhere = false});
    give_grant((grant_input){1, 2, STRATEGY_DASH, 9000, 20000, 0, .land_anywhere = false});
    give_grant((grant_input){1, 3, STRATEGY_TELEPORT, 4000, 0, 0, .land_anywhere = false});
    static const double ends[] = {9, 9, 13};
    static const move_strategy ways[] = {STRATEGY_JUMP, STRATEGY_DASH, STRATEGY_TELEPORT};
    for (uint32_t i = 0; i < COUNT_OF(ways); i++) {
        uint32_t asked =
            ask((move_intent){.strategy = ways[i], .grant_id = i + 1, .target = AT(14, 0, 10)});
        assert_at(answer_to(asked)->end, ends[i], 0, 10);
        scene_wait(1000);
    }
}

TEST(a_player_who_has_not_heard_is_put_back_with_no_violation) {
    open_square();
    spawn(1, AT(8, 0, 10));
    scene_wait(2000);
    put(BOX(1, AT(9.5, 0, 10), 1, 30));
    scene_wait(200);
    uint32_t late = walk(AT(10.2, 0, 10), AT(8, 0, 12));
    assert_false(is_believed(late));
    assert_at(answer_to(late)->start, 8, 0, 10);
    assert_int_equal(count_said(OUTPUT_VIOLATION, 0), 0);
    scene_wait(3000);
    assert_false(is_believed(walk(AT(10.2, 0, 12), AT(8, 0, 10))));
    assert_int_equal(count_said(OUTPUT_VIOLATION, 0), 1);
}

TEST(a_lifetime_ends_on_time_unless_the_obstacle_is_set_again) {
    open_square();
    obstacle_input walls[] = {BOX(1, AT(10, 0, 10), 1, 30), BOX(2, AT(3, 0, 3), 1, 1)};
    walls[0].lifetime = walls[1].lifetime = 3000;
    spawn(4, AT(2, 0, 10));
    lead(4, STRATEGY_NAV_MOVE, AT(18, 0, 10));
    change(walls, 2, 0);
    uint64_t raised = scene.now;
    scene_wait(1000);
    put(BOX(2, AT(3, 0, 3), 1, 1));
    scene_wait(9000);
    const said *ended = last_said(OUTPUT_EXPIRED, 0);
    assert_true(ended->time == raised + 3000 && ended->removed_count == 1);
    assert_int_equal(last_said(OUTPUT_OBSTACLES, 0)->removed_count, 1);
    assert_int_equal(room_obstacle_count(scene.room), 1);
    assert_arrived(4, 18, 10, false);
    assert_int_equal(room_next_wake(scene.room), ROOM_NEVER);
}

TEST(a_batch_with_one_bad_obstacle_changes_nothing) {
    open_square();
    put(BOX(9, AT(3, 0, 3), 1, 1));
    obstacle_input bad[] = {
        BOX(0, AT(5, 0, 5), 1, 1),
        BOX(2, AT(5, 0, 5), 1, 0),
        {2, .shape.radius = 5},
        {.id = 2, .has_centre = true},
        {2, true, .shape = {.point_count = 4, .points = {{0, 0}, {9, 9}, {9, 0}, {0, 9}}}},
        {2, true, .shape.point_count = 33},
        {2, true, .shape = {{INT32_MAX, 0, 0}, .radius = 1}},
        {2, true, .shape.radius = 5, .ignored_by = (const char *[]){"ghost"}, .ignored_count = 1},
    };
    static obstacle_input batch[100];
    for (uint32_t i = 0; i < COUNT_OF(batch); i++)
        batch[i] = BOX(10 + i, AT(10, 0, 0.2 * i), 1, 0.1);
    scene.log.count = 0;
    for (size_t i = 0; i < 2 * COUNT_OF(bad); i++) {
        batch[1] = bad[i / 2];
        assert_int_equal(change(batch, i % 2 ? 2 : COUNT_OF(batch), 9), REASON_MALFORMED);
    }
    assert_int_equal(count_said(OUTPUT_OBSTACLES, 0), 0);
    assert_int_equal(room_obstacle_count(scene.room), 1);
    assert_int_equal(room_current_map(scene.room).generation, 2);
}

static obstacle_input *grid_of(uint32_t count, uint32_t lifetime) {
    obstacle_input *all = NEW(obstacle_input, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = i / 96;
        all[i] = BOX(i + 1, AT(4 + i % 96 * 2, 0, 4 + row * 2), 1, 1);
        all[i].lifetime = lifetime;
    }
    return all;
}

TEST(a_worker_cuts_a_full_room_while_its_players_move_and_frees_it) {
    scene_open(SLABS("]", {0, 0, 200, 200, 0, 0}));
    spawn(1, AT(1, 0, 4));
    obstacle_input *all = grid_of(MAP_OBSTACLE_LIMIT + 1, 0);
    assert_int_equal(change(all, MAP_OBSTACLE_LIMIT + 1, 0), REASON_LIMIT_EXCEEDED);
    scene_apply((room_input){INPUT_CHANGE_OBSTACLES,
                             .change_obstacles.set = {all, MAP_OBSTACLE_LIMIT, NULL}});
    assert_true(room_is_placing(scene.room));
    assert_true(is_believed(walk(AT(1, 0, 4), AT(7, 0, 4))));
    scene_finish_all();
    assert_int_equal(told_count(2), MAP_OBSTACLE_LIMIT);
    assert_int_equal(last_said(OUTPUT_MOVE, 1)->move.corner_count, 4);
    assert_int_equal(change(&all[MAP_OBSTACLE_LIMIT], 1, 0), REASON_LIMIT_EXCEEDED);
    assert_int_equal(change(&all[MAP_OBSTACLE_LIMIT], 1, 1), REASON_NONE);
    scene.log.count = 0;
    scene_apply((room_input){.kind = INPUT_PLAYER_CONNECTED, .player_id = 3});
    assert_int_equal(told_count(3), MAP_OBSTACLE_LIMIT);
    assert_int_equal(told_count(2), 0);
    assert_true(last_said(OUTPUT_OBSTACLES, 0) < last_said(OUTPUT_AGENT, 1));
    scene_wait(2000);
    uint32_t alive = map_generations_alive();
    change_map(scene.map);
    scene_wait(2000);
    assert_int_equal(map_generations_alive(), alive);
    room_job_run(*array_last(&scene.jobs), scene.scratch);
    assert_int_equal(map_generations_alive(), alive - 1);
    free(all);
}

TEST(one_that_is_set_again_while_a_worker_removes_it_stays) {
    scene_open(SLABS("]", {0, 0, 200, 200, 0, 0}));
    obstacle_input *all = grid_of(100, 1000);
    change(all, 100, 0);
    scene_wait(1000);
    put(BOX(7, AT(1, 0, 1), 1, 1));
    scene_finish_all();
    assert_int_equal(last_said(OUTPUT_EXPIRED, 0)->removed_count, 99);
    assert_int_equal(room_obstacle_count(scene.room), 1);
    free(all);
}

TEST(a_new_map_has_none_and_players_are_told) {
    open_square();
    obstacle_input wall = BOX(1, AT(10, 0, 10), 1, 30);
    wall.lifetime = 5000;
    put(wall);
    change_map(scene.map);
    assert_int_equal(last_said(OUTPUT_OBSTACLES, 0)->removed_count, 1);
    scene_wait(6000);
    assert_int_equal(count_said(OUTPUT_EXPIRED, 0), 0);
    assert_int_equal(room_obstacle_count(scene.room), 0);
}

TEST(one_on_a_part_goes_with_it_however_it_moves) {
    scratch_file("deck.obj", "v -5 0 -5\nv -5 0 5\nv 5 0 5\nv 5 0 -5\nf 1 2 3 4\n");
    scene_open(SLABS(", {\"name\": \"ferry\", \"file\": \"deck.obj\", \"position\": [15, 0, 5]}]",
                     {0, 0, 10, 10, 0, 0}));
    put(BOX(1, AT(17, 0, 5), 1, 1));
    place_ferry((place_part_input){.position = AT(45, 0, 5)});
    assert_at(last_said(OUTPUT_OBSTACLES, 0)->end, 47, 0, 5);
    assert_false(has_ground(AT(47, 0, 5)));
    place_ferry((place_part_input){.position = AT(85, 0, 5), .duration = 4000});
    scene_wait(2000);
    put(BOX(2, AT(62, 0, 5), 1, 1));
    put(BOX(3, AT(45, 0, 5), 1, 1)); // Where it was.
    assert_false(has_ground(AT(67, 0, 5)) || has_ground(AT(62, 0, 5)));
    assert_true(has_ground(AT(65, 0, 5)));
    scene_wait(2000);
    scene_finish_all();
    assert_int_equal(last_said(OUTPUT_OBSTACLES, 0)->set_count, 2);
    assert_false(has_ground(AT(87, 0, 5)) || has_ground(AT(82, 0, 5)));
    assert_true(has_ground(AT(85, 0, 5)));
    place_ferry((place_part_input){.removed = true});
    assert_int_equal(last_said(OUTPUT_OBSTACLES, 0)->removed_count, 2);
    place_ferry((place_part_input){.removed = false});
    assert_false(has_ground(AT(87, 0, 5)));
}

#define POST_COUNT 6
#define POST_RADIUS 700

// The ferry's way and the posts, as the test itself works them out. Metres and radians.
typedef struct voyage {
    double from_x, to_x, from_turn, to_turn;
    uint64_t start, duration;
    struct post {
        bool stands, is_aboard;
        double x, z; // From the ferry's centre, or the quay's.
    } posts[POST_COUNT];
} voyage;

static double part_way(const voyage *way, double from, double to) {
    uint64_t passed = scene.now - way->start;
    return passed >= way->duration ? to
                                   : from + (to - from) * (double)passed / (double)way->duration;
}

static optional_vec3 place_of(const voyage *way, struct post post) {
    double turn = post.is_aboard ? part_way(way, way->from_turn, way->to_turn) : 0;
    double x = post.is_aboard ? part_way(way, way->from_x, way->to_x) : 3.5;
    return AT(x + post.x * cos(turn) + post.z * sin(turn), 0,
              5 - post.x * sin(turn) + post.z * cos(turn));
}

static struct post any_post(random_state *random) {
    return (struct post){true, random_below(random, 3), 5 * random_unit(random) - 2.5,
                         5 * random_unit(random) - 2.5};
}

static void set_sail(voyage *way, random_state *random) {
    bool goes_home = !random_below(random, 3);
    way->from_x = part_way(way, way->from_x, way->to_x);
    way->from_turn = part_way(way, way->from_turn, way->to_turn);
    way->to_x = goes_home ? 15 : 20 + random_below(random, 20);
    way->to_turn = goes_home ? 0 : 3 * random_unit(random);
    way->start = scene.now;
    way->duration = random_below(random, 2) * (100 + random_below(random, 2000));
    place_ferry(
        (place_part_input){.position = AT(way->to_x, 0, 5),
                           .rotation = {true, {0, sin(way->to_turn / 2), 0, cos(way->to_turn / 2)}},
                           .duration = (uint32_t)way->duration});
}

static double clearance_of(const voyage *way, vec3 point) {
    double least = INFINITY;
    for (const struct post *post = way->posts; post < way->posts + POST_COUNT; post++)
        if (post->stands)
            least = fmin(least, vec3_distance(point, place_of(way, *post).value) - POST_RADIUS);
    return least;
}

TEST(riders_keep_out_of_obstacles_through_any_voyage) {
    scratch_file("deck.obj", "v -5 0 -5\nv -5 0 5\nv 5 0 5\nv 5 0 -5\nf 1 2 3 4\n");
    scene_open(SLABS(", {\"name\": \"ferry\", \"file\": \"deck.obj\", \"position\": [15, 0, 5]}],"
                     " \"weld\": 0.1",
                     {0, 0, 10, 10, 0, 0}));
    for (uint32_t agent = 4; agent < 8; agent++)
        spawn(agent, AT(3.0 * agent - 4, 0, 5));
    random_state random = {1};
    voyage way = {.from_x = 15, .to_x = 15};
    for (int step = 0; step < 5000; step++) {
        uint32_t id = random_below(&random, POST_COUNT), action = random_below(&random, 10);
        struct post any = any_post(&random);
        scene.log.count = 0;
        if (action < 2) {
            way.posts[id] = any;
            put((obstacle_input){id + 1, true,
                                 .shape = {place_of(&way, any).value, .radius = POST_RADIUS}});
        } else if (action == 2) {
            way.posts[id].stands = false;
            take_away(id + 1);
        } else if (action == 3) {
            set_sail(&way, &random);
        } else if (action == 4) {
            scene_finish_all();
        } else {
            lead(4 + id % 4, STRATEGY_NAV_MOVE, place_of(&way, any));
        }
        scene_wait(random_below(&random, 200));
        for (uint32_t agent = 4; agent < 8; agent++)
            assert_true(clearance_of(&way, position_of(agent)) > -10);
        optional_vec3 probe = place_of(&way, any_post(&random));
        double clearance = clearance_of(&way, probe.value);
        assert_true(fabs(clearance) < 120 || has_ground(probe) == (clearance > 0));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(only_a_route_that_is_cut_is_found_again_and_after_the_news),
        SCENE_TEST(a_route_along_a_slanted_wall_is_not_touched_by_obstacles_elsewhere),
        SCENE_TEST(an_agent_steps_out_by_the_shortest_walk_and_never_through_a_wall),
        SCENE_TEST(an_agent_with_no_ground_left_gets_it_back),
        SCENE_TEST(a_sealed_way_blocks_and_only_the_battle_servers_agent_goes_on),
        SCENE_TEST(a_door_blocks_and_lets_on_in_the_same_way),
        SCENE_TEST(a_blocked_follower_goes_on_too),
        SCENE_TEST(a_jump_passes_over_a_sealed_way_but_never_lands_in_it),
        SCENE_TEST(a_player_who_has_not_heard_is_put_back_with_no_violation),
        SCENE_TEST(a_lifetime_ends_on_time_unless_the_obstacle_is_set_again),
        SCENE_TEST(a_batch_with_one_bad_obstacle_changes_nothing),
        SCENE_TEST(a_worker_cuts_a_full_room_while_its_players_move_and_frees_it),
        SCENE_TEST(one_that_is_set_again_while_a_worker_removes_it_stays),
        SCENE_TEST(a_new_map_has_none_and_players_are_told),
        SCENE_TEST(one_on_a_part_goes_with_it_however_it_moves),
        SCENE_TEST(riders_keep_out_of_obstacles_through_any_voyage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
