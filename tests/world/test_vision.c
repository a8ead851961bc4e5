// Team vision, walls and spectators. Players 1 to 3 are of teams 1 to 3.
#include "scene.h"

#define BIT(number) (1u << (number))
#define LATEST_MS 100
#define SETTLED_MS 600

static bool knows(uint32_t player, uint32_t agent) {
    for (uint32_t i = scene.log.count; i-- > 0;) {
        const said *note = &scene.log.items[i];
        if ((note->kind == OUTPUT_AGENT || note->kind == OUTPUT_AGENT_GONE) &&
            note->agent_id == agent && note->players & BIT(player))
            return note->kind == OUTPUT_AGENT;
    }
    return false;
}

static uint32_t count_told(uint32_t player, output_kind kind, uint32_t agent) {
    uint32_t count = 0;
    for (const said *note = scene.log.items; note < scene.log.items + scene.log.count; note++)
        count += note->kind == kind && note->agent_id == agent && note->players & BIT(player);
    return count;
}

static uint32_t seen_by(uint32_t agent) {
    return last_said(OUTPUT_SIGHTING, agent)->seen_by;
}

static void obey(room_input input) {
    assert_int_equal(scene_command(input), REASON_NONE);
}

static void spawn_with(uint32_t id, optional_vec3 position, agent_traits traits) {
    spawn_agent_input asked = {id,       id <= 3 ? id : 0, "",
                               position, .speed = SPEED,   .traits = traits};
    obey((room_input){INPUT_SPAWN_AGENT, .spawn_agent = asked});
    scene_wait(LATEST_MS);
}

static void admit(uint32_t player, uint32_t team, bool spectator) {
    obey((room_input){INPUT_ADMIT_PLAYER, .admit_player = {player, team, spectator}});
}

static void join(uint32_t player, uint32_t team, bool spectator) {
    admit(player, team, spectator);
    scene_apply((room_input){.kind = INPUT_PLAYER_CONNECTED, .player_id = player});
}

static void put(uint32_t agent, optional_vec3 position) {
    lead(agent, STRATEGY_TELEPORT, position);
    scene_wait(SETTLED_MS);
}

static void raise_obstacle(obstacle_input obstacle) {
    obstacle.has_centre = true;
    obey((room_input){INPUT_CHANGE_OBSTACLES, .change_obstacles.set = {&obstacle, 1, NULL}});
    scene_wait(SETTLED_MS);
}

static void open_field(uint32_t view_radius, bool team_vision, bool walls) {
    scene.view_radius = view_radius;
    scene.team_vision = team_vision;
    scene.walls_block_sight = walls;
    scene_open(SLABS("]", {0, 0, 400, 100, 0, 0}));
}

// Round a hole from x = 10 to 14, which reaches from z = 0 to 10.
static void open_corner(bool team_vision, const char *rest) {
    scene.view_radius = 30000;
    scene.team_vision = team_vision;
    scene.walls_block_sight = true;
    scene_open(SLABS(rest, {0, 0, 10, 20, 0, 0}, {10, 10, 14, 20, 0, 0}, {14, 0, 24, 20, 0, 0}));
}

TEST(a_ward_sees_for_players_of_its_teams_that_have_no_agent) {
    open_field(10000, true, false);
    spawn_with(2, AT(50, 0, 50), (agent_traits){0});
    assert_int_equal(seen_by(2), BIT(2));
    spawn_with(10, AT(70, 0, 50), (agent_traits){.teams = BIT(1) | BIT(7), .sight_radius = 21000});
    assert_int_equal(seen_by(2), BIT(1) | BIT(2) | BIT(7));
    assert_true(knows(1, 2) && knows(1, 10) && !knows(2, 10) && !knows(3, 2));
    join(4, 7, false);
    assert_true(knows(4, 2) && knows(4, 10));
    admit(4, 3, false);
    assert_true(!knows(4, 2) && !knows(4, 10));
    obey((room_input){INPUT_SET_VISIBILITY, .set_visibility = {2, BIT(7)}});
    assert_int_equal(seen_by(2), BIT(1) | BIT(2));
    obey((room_input){INPUT_DESPAWN_AGENT, .despawn_agent = {10}});
    scene_wait(LATEST_MS);
    assert_true(seen_by(2) == BIT(2) && !knows(1, 2));
}

TEST(a_far_seeing_eye_and_one_with_no_limit_see_for_their_teams) {
    open_field(0, true, false);
    spawn_with(10, AT(390, 0, 50), (agent_traits){0});
    spawn_with(1, AT(5, 0, 50), (agent_traits){0});
    spawn_with(2, AT(280, 0, 50), (agent_traits){.sight_radius = 100000});
    assert_int_equal(seen_by(10), BIT(1));
    lead(2, STRATEGY_NAV_MOVE, AT(290, 0, 50));
    scene_wait(2000 + LATEST_MS);
    assert_int_equal(seen_by(10), BIT(1) | BIT(2));
}

TEST(routes_are_whole_for_an_agents_teams_and_a_spectator) {
    open_field(50000, true, false);
    join(4, 2, true);
    spawn_with(2, AT(50, 0, 50), (agent_traits){0});
    spawn_with(10, AT(55, 0, 50), (agent_traits){.teams = BIT(1) | BIT(3)});
    lead(10, STRATEGY_NAV_MOVE, AT(90, 0, 50));
    assert_int_equal(last_said(OUTPUT_MOVE, 10)->players, BIT(1) | BIT(3) | BIT(4));
    assert_int_equal(last_said(OUTPUT_SLICE, 10)->players, BIT(2));
    obey((room_input){INPUT_SET_TRAITS, .set_traits = {10, {.teams = BIT(2)}}});
    assert_true(last_said(OUTPUT_AGENT, 10)->players & BIT(2));
    assert_false(last_said(OUTPUT_AGENT, 10)->move.continues);
    assert_false(knows(1, 10));
}

TEST(a_spectator_sees_everything_in_every_kind_of_room_until_it_is_one_no_more) {
    for (uint32_t kind = 0; kind < 4; kind++) {
        open_field(kind ? 10000 : 0, kind == 2, kind == 3);
        spawn_with(10, AT(50, 0, 50), (agent_traits){0});
        obey((room_input){INPUT_SET_VISIBILITY, .set_visibility = {10, UINT32_MAX}});
        join(4, 0, true);
        spawn_with(11, AT(150, 0, 50), (agent_traits){0});
        spawn_with(1, AT(250, 0, 50), (agent_traits){0});
        lead(10, STRATEGY_NAV_MOVE, AT(90, 0, 50));
        scene_wait(1000);
        assert_true(knows(4, 10) && knows(4, 11) && knows(4, 1));
        assert_int_equal(last_said(OUTPUT_MOVE, 10)->players, BIT(4));
        admit(4, 0, false);
        assert_true(!knows(4, 10) && knows(4, 11) == !kind);
        admit(2, 2, true);
        assert_true(knows(2, 10) && knows(2, 11));
    }
}

TEST(a_sight_radius_counts_in_a_room_that_has_only_a_view_radius) {
    open_field(10000, false, false);
    spawn_with(1, AT(50, 0, 50), (agent_traits){0});
    spawn_with(10, AT(58, 0, 50), (agent_traits){0});
    spawn_with(11, AT(75, 0, 50), (agent_traits){0});
    spawn_with(2, AT(50, 0, 55), (agent_traits){.sight_radius = 3000});
    assert_true(knows(1, 2) && knows(2, 2) && !count_told(2, OUTPUT_AGENT, 10));
    obey((room_input){INPUT_SET_TRAITS, .set_traits = {1, {.sight_radius = 30000}}});
    scene_wait(LATEST_MS);
    assert_true(knows(1, 11) && count_told(1, OUTPUT_AGENT, 10) == 1);
    assert_int_equal(count_said(OUTPUT_SIGHTING, 0), 0);
}

TEST(one_that_comes_round_a_corner_is_shown_in_time_and_never_before) {
    for (uint32_t phase = 0; phase < 16; phase++) {
        open_corner(phase % 2, "]");
        spawn_with(1, AT(6, 0, 6), (agent_traits){0});
        spawn_with(2, AT(18, 0, 8 + phase * 0.03), (agent_traits){0});
        lead(2, STRATEGY_NAV_MOVE, AT(18, 0, 20));
        // The line past the corner at (10, 10) meets its way at z = 18.
        scene_wait(2000 - phase * 6 - 1);
        assert_true(!count_told(1, OUTPUT_AGENT, 2) && !count_told(2, OUTPUT_AGENT, 1));
        scene_wait(LATEST_MS);
        assert_true(knows(1, 2) && knows(2, 1));
    }
}

TEST(one_that_paces_at_a_corner_does_not_flicker_and_the_room_sleeps_after) {
    open_corner(true, "]");
    spawn_with(1, AT(6, 0, 6), (agent_traits){0});
    spawn_with(2, AT(18, 0, 18.5), (agent_traits){0});
    for (int i = 0; i < 21; i++) {
        lead(2, STRATEGY_NAV_MOVE, AT(18, 0, i % 2 ? 18.5 : 17.5));
        scene_wait(200);
    }
    assert_int_equal(count_told(1, OUTPUT_AGENT_GONE, 2), 0);
    scene_wait(SETTLED_MS);
    assert_false(knows(1, 2));
    scene_wait(1500);
    assert_int_equal(room_next_wake(scene.room), ROOM_NEVER);
}

TEST(a_blink_behind_a_wall_is_not_told_and_neither_is_a_refusal) {
    open_corner(true, "]");
    spawn_with(1, AT(9, 0, 9), (agent_traits){0});
    spawn_with(2, AT(15, 0, 15.5), (agent_traits){0});
    assert_int_equal(answer_to(ask((move_intent){2, .strategy = STRATEGY_STOP}))->reason,
                     REASON_UNAUTHORIZED);
    lead(2, STRATEGY_TELEPORT, AT(15, 0, 14.5));
    assert_true(!knows(1, 2) && !count_told(1, OUTPUT_SLICE, 2) && !count_told(1, OUTPUT_MOVE, 2));
    assert_int_equal(answer_to(ask((move_intent){2, .strategy = STRATEGY_STOP}))->reason,
                     REASON_NOT_FOUND);
}

// Far more than are traced at once.
#define THRONG 300
#define JUMPER 9
// The log has a bit for each remainder of a player's id by 32, so each throng is one bit.
#define WEST 4
#define EAST 5

// Its agents have their owners' ids, and its team is its number.
static void add_throng(uint32_t throng, uint32_t count, double x) {
    for (uint32_t i = 1; i <= count; i++) {
        uint32_t id = 32 * i + throng;
        join(id, throng, false);
        obey((room_input){INPUT_SPAWN_AGENT,
                          .spawn_agent = {id, id, "", AT(x + i * 0.005, 0, 8), .speed = SPEED}});
    }
}

static uint32_t count_receivers(output_kind kind) {
    uint32_t count = 0;
    for (const said *note = scene.log.items; note < scene.log.items + scene.log.count; note++)
        count += note->kind == kind && note->agent_id == JUMPER ? note->player_count : 0;
    return count;
}

static uint32_t count_shown(void) {
    return count_receivers(OUTPUT_AGENT) + count_receivers(OUTPUT_MOVE) +
           count_receivers(OUTPUT_SLICE);
}

// From where both throngs see it, to where only the eastern one does.
static void jump_east(optional_vec3 target, uint32_t eastern_count) {
    scene_wait(SETTLED_MS);
    assert_true(knows(WEST, JUMPER) && knows(EAST, JUMPER));
    scene.log.count = 0;
    lead(JUMPER, STRATEGY_TELEPORT, target);
    for (int pass = 0; pass < 2; pass++, scene_wait(SETTLED_MS)) {
        assert_int_equal(count_told(EAST, OUTPUT_AGENT_GONE, JUMPER), 0);
        assert_int_equal(count_receivers(OUTPUT_AGENT_GONE), THRONG);
        assert_int_equal(count_told(WEST, OUTPUT_AGENT, JUMPER) +
                             count_told(WEST, OUTPUT_MOVE, JUMPER) +
                             count_told(WEST, OUTPUT_SLICE, JUMPER),
                         0);
        assert_int_equal(count_shown(), eastern_count);
    }
}

TEST(a_teleport_before_hundreds_blinks_for_none_and_is_shown_to_none_behind_a_wall) {
    open_corner(false, "]");
    add_throng(WEST, THRONG, 4);
    add_throng(EAST, THRONG, 19);
    spawn(JUMPER, AT(12, 0, 15));
    jump_east(AT(16, 0, 2), THRONG);
}

TEST(a_teleport_past_the_radius_but_within_its_margin_blinks_for_none) {
    open_corner(false, "]");
    add_throng(WEST, THRONG, 4);
    add_throng(EAST, THRONG, 19);
    for (uint32_t i = 1; i <= THRONG; i++) {
        lead(32 * i + EAST, STRATEGY_TELEPORT, AT(15, 0, 13));
        obey((room_input){INPUT_SET_TRAITS,
                          .set_traits = {32 * i + EAST, .traits.sight_radius = 10500}});
    }
    spawn(JUMPER, AT(12, 0, 15));
    jump_east(AT(16, 0, 2), THRONG);
}

TEST(a_team_whose_one_clear_line_is_traced_late_does_not_lose_one_that_teleports) {
    open_corner(true, "]");
    add_throng(WEST, THRONG, 4);
    add_throng(EAST, 1, 19);
    // An eye that sees far is traced last, unless it saw the agent before. Only the ward does.
    obey((room_input){INPUT_SET_TRAITS, .set_traits = {32 + EAST, .traits.sight_radius = 60000}});
    spawn_with(10, AT(6, 0, 5), (agent_traits){.teams = BIT(EAST)});
    spawn(JUMPER, AT(5, 0, 2));
    jump_east(AT(16, 0, 2), 1);
    assert_int_equal(count_said(OUTPUT_SIGHTING, JUMPER), 1);
    assert_int_equal(seen_by(JUMPER), BIT(EAST));
}

TEST(a_shut_door_and_an_obstacle_that_blocks_sight_hide) {
    scene.walls_block_sight = true;
    open_hall_with_door();
    spawn_with(1, AT(5, 0, 5), (agent_traits){0});
    spawn_with(10, AT(15, 0, 5), (agent_traits){0});
    set_door("door", true);
    scene_wait(SETTLED_MS);
    assert_false(knows(1, 10));
    set_door("door", false);
    scene_wait(LATEST_MS);
    assert_true(knows(1, 10));
    obstacle_input wall = {1, .shape = {AT(8, 0, 5).value, .width = 10, .length = 3000}};
    raise_obstacle(wall);
    assert_true(knows(1, 10));
    wall.blocks_sight = true;
    wall.lifetime = 1000;
    raise_obstacle(wall);
    assert_false(knows(1, 10));
    scene_wait(1000 - SETTLED_MS + LATEST_MS);
    assert_true(knows(1, 10));
}

TEST(sight_and_obstacles_keep_to_their_floors) {
    scene.walls_block_sight = true;
    scene_open(SLABS("]", {0, 0, 20, 10, 0, 0}, {0, 0, 20, 10, 3, 3}, {20, 0, 60, 10, 0, 20}));
    spawn_with(1, AT(2, 0, 5), (agent_traits){0});
    spawn_with(2, AT(2, 3, 5), (agent_traits){0});
    spawn_with(10, AT(18, 0, 5), (agent_traits){0});
    spawn_with(11, AT(18, 3, 5), (agent_traits){0});
    spawn_with(12, AT(58, 19, 5), (agent_traits){0});
    assert_true(knows(1, 10) && knows(1, 12) && knows(2, 11) && !knows(1, 2) && !knows(1, 11));
    raise_obstacle(
        (obstacle_input){1, .shape = {AT(10, 3, 5).value, .radius = 1000}, .blocks_sight = true});
    assert_true(knows(1, 10) && !knows(2, 11));
    raise_obstacle(
        (obstacle_input){1, .shape = {AT(30, 5, 5).value, .radius = 1000}, .blocks_sight = true});
    assert_true(knows(2, 11) && !knows(1, 12));
}

TEST(the_manifest_lets_sight_cross_water_and_stops_it_at_a_hedge) {
    open_corner(true, "], \"sight\": ["
                      "{\"blocks\": false, \"center\": [11, 0, 2], \"width\": 2, \"length\": 4},"
                      "{\"blocks\": false, \"center\": [13, 0, 4], \"width\": 2, \"length\": 8},"
                      "{\"blocks\": true, \"center\": [5, 0, 12], \"radius\": 1}]");
    spawn_with(1, AT(5, 0, 2), (agent_traits){0});
    spawn_with(2, AT(20, 0, 2), (agent_traits){0});
    assert_true(knows(1, 2) && knows(2, 1));
    put(2, AT(20, 0, 9));
    assert_true(!knows(1, 2) && !knows(2, 1));
    put(2, AT(5, 0, 18));
    assert_true(!knows(1, 2) && !knows(2, 1));
    put(2, AT(5, 0, 12.5));
    assert_true(knows(1, 2) && knows(2, 1));
}

TEST(one_that_leaps_over_a_hole_is_seen_from_both_sides) {
    open_corner(true, "]");
    spawn_with(1, AT(5, 0, 2), (agent_traits){0});
    spawn_with(2, AT(20, 0, 2), (agent_traits){0});
    spawn_with(10, AT(9, 0, 5), (agent_traits){0});
    order((move_intent){10, .strategy = STRATEGY_FLY, .target = AT(15, 0, 5), .speed = 2000});
    scene_wait(1500);
    assert_int_equal(seen_by(10), BIT(1) | BIT(2));
    scene_wait(2000);
    assert_int_equal(seen_by(10), BIT(2));
}

TEST(one_in_the_air_behind_a_wall_is_not_seen_from_a_hill_of_its_height) {
    scene.view_radius = 40000;
    scene.team_vision = scene.walls_block_sight = true;
    scene_open(SLABS("]", {0, 0, 10, 10, 4, 0}, {10, 0, 20, 10, 0, 0}, {21, 0, 30, 10, 0, 0},
                     {24, 11, 30, 15, 4, 4}, {24, -5, 30, -1, 4, 4}));
    spawn_with(1, AT(1, 3.6, 5), (agent_traits){0});
    spawn_with(10, AT(27, 4, 12), (agent_traits){0});
    order((move_intent){10, .strategy = STRATEGY_FLY, .target = AT(27, 4, -2), .speed = 5000});
    scene_wait(3000);
    assert_int_equal(count_told(1, OUTPUT_AGENT, 10), 0);
}

TEST(one_that_leaps_over_a_street_is_still_seen_from_its_roof) {
    scene.view_radius = 30000;
    scene.team_vision = scene.walls_block_sight = true;
    scene_open(SLABS("]", {0, 0, 10, 10, 10, 10}, {16, 0, 26, 10, 10, 10}, {0, 0, 26, 10, 0, 0}));
    spawn_with(1, AT(2, 10, 5), (agent_traits){0});
    spawn_with(10, AT(9, 10, 5), (agent_traits){0});
    order((move_intent){10, .strategy = STRATEGY_FLY, .target = AT(17, 10, 5), .speed = 2000});
    scene_wait(3000);
    assert_int_equal(count_told(1, OUTPUT_AGENT, 10), 1);
    assert_int_equal(count_told(1, OUTPUT_AGENT_GONE, 10), 0);
}

TEST(a_player_that_changes_team_keeps_what_its_own_agent_sees) {
    open_field(20000, true, false);
    spawn_with(10, AT(52, 0, 50), (agent_traits){0});
    spawn_with(1, AT(50, 0, 50), (agent_traits){0});
    spawn_with(11, AT(200, 0, 50), (agent_traits){.teams = BIT(1)});
    admit(1, 7, false);
    assert_false(knows(1, 11));
    scene_wait(SETTLED_MS);
    assert_true(knows(1, 10));
    assert_int_equal(count_told(1, OUTPUT_AGENT_GONE, 10), 0);
}

TEST(nobody_steers_round_a_body_that_those_who_watch_do_not_see) {
    for (uint32_t is_seen = 0; is_seen < 2; is_seen++) {
        open_field(10000, true, false);
        spawn_with(2, AT(50, 0, 50), (agent_traits){.radius = 500});
        spawn_with(10, AT(40, 0, 50),
                   (agent_traits){500, .teams = BIT(1), .sight_radius = is_seen ? 5000 : 1});
        lead(10, STRATEGY_NAV_MOVE, AT(60, 0, 50));
        double nearest = INFINITY;
        for (int i = 0; i < 100; i++) {
            scene_play(50);
            nearest = fmin(nearest, gap_between(2, 10));
        }
        assert_true(is_seen ? nearest > 900 : nearest < 200);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_ward_sees_for_players_of_its_teams_that_have_no_agent),
        SCENE_TEST(a_far_seeing_eye_and_one_with_no_limit_see_for_their_teams),
        SCENE_TEST(routes_are_whole_for_an_agents_teams_and_a_spectator),
        SCENE_TEST(a_spectator_sees_everything_in_every_kind_of_room_until_it_is_one_no_more),
        SCENE_TEST(a_sight_radius_counts_in_a_room_that_has_only_a_view_radius),
        SCENE_TEST(one_that_comes_round_a_corner_is_shown_in_time_and_never_before),
        SCENE_TEST(one_that_paces_at_a_corner_does_not_flicker_and_the_room_sleeps_after),
        SCENE_TEST(a_blink_behind_a_wall_is_not_told_and_neither_is_a_refusal),
        SCENE_TEST(a_teleport_before_hundreds_blinks_for_none_and_is_shown_to_none_behind_a_wall),
        SCENE_TEST(a_teleport_past_the_radius_but_within_its_margin_blinks_for_none),
        SCENE_TEST(a_team_whose_one_clear_line_is_traced_late_does_not_lose_one_that_teleports),
        SCENE_TEST(a_shut_door_and_an_obstacle_that_blocks_sight_hide),
        SCENE_TEST(sight_and_obstacles_keep_to_their_floors),
        SCENE_TEST(the_manifest_lets_sight_cross_water_and_stops_it_at_a_hedge),
        SCENE_TEST(one_that_leaps_over_a_hole_is_seen_from_both_sides),
        SCENE_TEST(one_in_the_air_behind_a_wall_is_not_seen_from_a_hill_of_its_height),
        SCENE_TEST(one_that_leaps_over_a_street_is_still_seen_from_its_roof),
        SCENE_TEST(a_player_that_changes_team_keeps_what_its_own_agent_sees),
        SCENE_TEST(nobody_steers_round_a_body_that_those_who_watch_do_not_see),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
