// Who is in an area.
#include "base/random.h"
#include "scene.h"
#include "support/shape_distance.h"

#define CROWD 60
#define STEP_MS 100

static const said *find(find_agents_input asked, nav_shape shape) {
    shape_input given = {true, shape};
    asked.shape.source = &given;
    assert_int_equal(scene_command((room_input){INPUT_FIND_AGENTS, .find_agents = asked}),
                     REASON_NONE);
    return last_said(OUTPUT_REPLY, 0);
}

static nav_shape circle(optional_vec3 centre, uint32_t radius) {
    return (nav_shape){.centre = centre.value, .radius = radius};
}

#define assert_found(answer, ...)                                                                  \
    do {                                                                                           \
        const uint32_t expected[] = {__VA_ARGS__};                                                 \
        const said *given = (answer);                                                              \
        assert_int_equal(given->found_count, COUNT_OF(expected));                                  \
        assert_memory_equal(given->found, expected, sizeof expected);                              \
    } while (0)

static const find_agents_input anyone;

TEST(bodies_that_touch_come_nearest_first) {
    scene_open(SLABS("]", {0, 0, 100, 100, 0, 0}));
    spawn(1, AT(55, 0, 50));
    spawn(2, AT(50, 0, 52));
    spawn(3, AT(44.999, 0, 50));
    spawn(4, AT(50, 0, 44));
    set_radius(4, 1000);
    nav_shape round = circle(AT(50, 0, 50), 5000);
    assert_found(find(anyone, round), 2, 1, 4);
    assert_at(last_said(OUTPUT_REPLY, 0)->end, 50, 0, 52);
    assert_found(find((find_agents_input){.limit = 2}, round), 2, 1);
    assert_found(find((find_agents_input){.teams = 1u << 1 | 1u << 3}, round), 1);
    set_condition(4, CONDITION_DEAD, 0);
    assert_found(find(anyone, round), 2, 1);
    assert_int_equal(scene_command((room_input){.kind = INPUT_FIND_AGENTS}), REASON_MALFORMED);
    assert_int_equal(room_next_wake(scene.room), ROOM_NEVER);
}

TEST(a_search_keeps_to_the_floor_of_its_centre) {
    // A hill with a hole in it, a bridge over its foot, and a cliff beside that.
    scene_open(SLABS("]", {0, 0, 10, 10, 0, 5}, {12, 0, 20, 10, 6, 10}, {0, 0, 3, 10, 8, 8},
                     {0, 11, 10, 20, -3, -3}));
    spawn(4, AT(1, 0.5, 5));
    spawn(5, AT(17, 8.5, 5));
    spawn(6, AT(2, 8, 5));
    spawn(7, AT(6, -3, 12));
    nav_shape blast = circle(AT(6, 4.5, 5), 15000);
    assert_found(find(anyone, blast), 4, 5);
    blast.height = 3600;
    assert_found(find(anyone, blast), 6);
}

TEST(a_centre_at_chest_height_is_of_the_floor_under_it) {
    scene_open(SLABS("]", {0, 0, 20, 20, 0, 0}, {0, 0, 20, 20, 3, 3}));
    spawn(4, AT(6, 0, 5));
    spawn(5, AT(6, 3, 5));
    for (int in_sight = 0; in_sight < 2; in_sight++) {
        find_agents_input asked = {.in_sight = in_sight};
        assert_found(find(asked, circle(AT(5, 1.4, 5), 3000)), 4);
        assert_found(find(asked, circle(AT(5, 1.95, 5), 3000)), 4);
        assert_found(find(asked, circle(AT(5, 2.2, 5), 3000)), 5);
    }
}

TEST(a_blast_against_a_wall_does_not_see_through_it) {
    scene_open(SLABS("]", {0, 0, 10, 20, 0, 0}, {11.2, 0, 20, 20, 0, 0}));
    spawn(4, AT(8, 0, 5));
    spawn(5, AT(13, 0, 5));
    find_agents_input seen = {.in_sight = true};
    assert_found(find(seen, circle(AT(10.02, 0, 5), 6000)), 4);
    assert_found(find(seen, circle(AT(10.5, 1.5, 5), 6000)), 4);
    assert_found(find(seen, circle(AT(10.7, 0, 5), 6000)), 5);
}

TEST(a_rider_is_found_where_it_is_carried) {
    scratch_file("deck.obj", "v -5 0 -5\nv -5 0 5\nv 5 0 5\nv 5 0 -5\nf 1 2 3 4\n");
    scene_open(SLABS(", {\"name\": \"ferry\", \"file\": \"deck.obj\", \"position\": [15, 0, 50]}]",
                     {0, 0, 9, 9, 0, 0}));
    spawn(4, AT(15, 0, 50));
    scene_apply((room_input){
        INPUT_PLACE_PART, .place_part = {"ferry", .position = AT(115, 0, 50), .duration = 2000}});
    scene_play(1500);
    assert_found(find(anyone, circle(AT(90, 0, 50), 100)), 4);
    assert_found(find((find_agents_input){.time = scene.now - 1000}, circle(AT(40, 0, 50), 100)),
                 4);
    assert_int_equal(find(anyone, circle(AT(15, 0, 50), 100))->found_count, 0);
}

static optional_vec3 anywhere(random_state *random) {
    double x = random_below(random, 100000) / 1000.0;
    return AT(x, 0, random_below(random, 100000) / 1000.0);
}

static nav_shape any_shape(random_state *random) {
    nav_shape shape = {.centre = anywhere(random).value};
    shape.direction.x = (int32_t)random_below(random, 21) - 10;
    shape.direction.z = (int32_t)random_below(random, 21) - 10;
    uint32_t kind = random_below(random, 4), size = 1000 + random_below(random, 20000);
    shape.radius = kind < 2 ? size : 0;
    shape.half_angle_degrees = kind == 1 ? 1 + random_below(random, 179) : 0;
    shape.width = kind == 2 ? size : 0;
    shape.length = kind == 2 ? 30000 : 0;
    shape.point_count = kind == 3 ? 12 : 0;
    for (uint32_t i = 0; i < shape.point_count; i++) {
        double reach = 1000 + random_below(random, size);
        shape.points[i] =
            nav_point_round((nav_point){reach * cos(i * M_PI / 6), reach * sin(i * M_PI / 6)});
    }
    return shape;
}

TEST(any_shape_at_any_time_agrees_with_trying_every_agent) {
    static vec3 past[ROOM_HISTORY_MS / STEP_MS + 1][CROWD];
    random_state random = {1};
    uint32_t hits = 0;
    scene_open(SLABS("]", {0, 0, 100, 100, 0, 0}));
    for (uint32_t i = 0; i < CROWD; i++) {
        spawn(4 + i, anywhere(&random));
        set_radius(4 + i, i % 2 * 700);
    }
    for (uint32_t step = 0; step < 600; step++) {
        scene.log.count = 0;
        scene_play(STEP_MS);
        lead(4 + random_below(&random, CROWD), step % 3 ? STRATEGY_NAV_MOVE : STRATEGY_TELEPORT,
             anywhere(&random));
        for (uint32_t i = 0; i < CROWD; i++)
            past[step % COUNT_OF(past)][i] = position_of(4 + i);
        uint32_t ago = step > 50 && step % 2 ? random_below(&random, COUNT_OF(past)) : 0,
                 expected = 0;
        const vec3 *then = past[(step - ago) % COUNT_OF(past)];
        nav_shape shape = any_shape(&random);
        const said *answer =
            find((find_agents_input){.time = scene.now - (uint64_t)ago * STEP_MS}, shape);
        for (uint32_t i = 0; i < CROWD; i++)
            expected += shape_distance(&shape, then[i].x, then[i].z) <= i % 2 * 700;
        assert_int_equal(answer->found_count, expected);
        for (uint32_t i = 1; i < SMALLER(expected, COUNT_OF(answer->found)); i++)
            assert_true(vec3_distance(then[answer->found[i - 1] - 4], shape.centre) <=
                        vec3_distance(then[answer->found[i] - 4], shape.centre));
        hits += expected;
    }
    assert_true(hits > 600);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(bodies_that_touch_come_nearest_first),
        SCENE_TEST(a_search_keeps_to_the_floor_of_its_centre),
        SCENE_TEST(a_centre_at_chest_height_is_of_the_floor_under_it),
        SCENE_TEST(a_blast_against_a_wall_does_not_see_through_it),
        SCENE_TEST(a_rider_is_found_where_it_is_carried),
        SCENE_TEST(any_shape_at_any_time_agrees_with_trying_every_agent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
