// Seeded inputs of every kind in any order, with ordinary and extreme values in every field.
#include "nav/locate.h"
#include "scene.h"
#include "support/twins.h"

#define AGENTS 6
#define INPUTS 2500
#define RESTORED_EVERY 25
#define SEEDS 24

static random_state dice;

static uint32_t below(uint32_t bound) {
    return random_below(&dice, bound);
}

static uint32_t number(uint32_t usual_bound) {
    static const uint32_t extremes[] = {0, 1, SPEED_LIMIT, INT32_MAX, UINT32_MAX};
    return below(12) ? below(usual_bound) : extremes[below(COUNT_OF(extremes))];
}

static uint32_t seldom(uint32_t usual_bound) {
    return below(5) ? 0 : number(usual_bound);
}

static int32_t coordinate(int32_t usual) {
    static const int32_t extremes[] = {INT32_MAX, INT32_MIN, COORDINATE_LIMIT_MM,
                                       -COORDINATE_LIMIT_MM};
    return below(40) ? usual : extremes[below(COUNT_OF(extremes))];
}

static optional_vec3 on_platform(void) {
    return (optional_vec3){true, {(int32_t)below(5000) - 2500, 0, (int32_t)below(5000) - 2500}};
}

static optional_vec3 point(void) {
    const room_map now = room_current_map(scene.room);
    if (now.glide_count && below(2)) {
        transform pose = glide_pose_at(&now.glides[below(now.glide_count)], scene.now);
        return (optional_vec3){true, transform_point(&pose, on_platform().value)};
    }
    int32_t x = coordinate((int32_t)below(46000)), y = coordinate(below(5) ? 0 : 3000);
    int32_t z = coordinate((int32_t)below(30000));
    return (optional_vec3){below(20) > 0, {x, y, z}};
}

static uint32_t agent(void) {
    return number(AGENTS + 1);
}

// A request may be held back for a while, so its waypoints last.
static void add_order(move_intent *intent) {
    static vec3 waypoints[INPUTS];
    static uint32_t next;
    uint32_t kind = below(16);
    intent->range = kind == 0 || kind == 4 ? number(6000) : 0;
    intent->flee = kind == 1 || kind == 4 ? number(20000) : 0;
    intent->stop_on_contact = kind == 2 || (intent->strategy == STRATEGY_LINE && below(2));
    if (kind != 3 && kind != 5)
        return;
    next %= INPUTS - 3;
    intent->waypoints = (point_list){waypoints + next, 1 + below(3), NULL};
    intent->loop = below(2);
    for (size_t i = 0; i < intent->waypoints.count; i++)
        waypoints[next++] = (intent->part ? on_platform() : point()).value;
}

static move_intent any_intent(uint32_t id) {
    static const uint8_t extra[2 * MOVE_EXTRA_LIMIT];
    move_intent intent = {.agent_id = id, .sequence = ++scene.sequences, .extra = extra};
    intent.strategy = below(3) ? number(STRATEGY_COUNT) : STRATEGY_NAV_MOVE;
    intent.sync = seldom(SYNC_COUNT);
    intent.source = below(4) ? NOWHERE : point();
    if (!below(3))
        intent.source.is_set = room_agent_position(scene.room, id, &intent.source.value);
    intent.target = point();
    if (!below(4)) {
        intent.part = below(8) ? "platform" : below(2) ? "arena" : "none";
        intent.source.value = on_platform().value;
        intent.target = on_platform();
    }
    intent.face = point();
    intent.speed = seldom(20000);
    intent.epoch = number(8);
    intent.stopping_distance = seldom(5000);
    intent.grant_id = number(3);
    intent.target_agent = seldom(AGENTS + 1);
    intent.relative = !below(8);
    add_order(&intent);
    intent.extra_size = below(MOVE_EXTRA_LIMIT + 2);
    return intent;
}

static agent_traits any_traits(void) {
    agent_traits traits = {.radius = below(2) ? number(1500) : 0};
    traits.teams = below(2) ? number(16) : 0;
    traits.sight_radius = below(100) ? 0 : number(90000);
    return traits;
}

static void fill_agent_request(room_input *input, uint32_t id) {
    switch (input->kind) {
    case INPUT_SPAWN_AGENT:
        input->spawn_agent = (spawn_agent_input){id, number(4), "", .speed = number(9000)};
        input->spawn_agent.position = point();
        input->spawn_agent.traits = any_traits();
        input->spawn_agent.condition = seldom(CONDITION_COUNT);
        break;
    case INPUT_SET_TRAITS:
        input->set_traits = (set_traits_input){id, any_traits()};
        break;
    case INPUT_SET_SPEED:
        input->set_speed = (set_speed_input){id, number(9000)};
        break;
    case INPUT_SET_CONDITION:
        input->set_condition = (set_condition_input){id, seldom(CONDITION_COUNT), 0};
        input->set_condition.duration = number(500);
        break;
    case INPUT_SET_VISIBILITY:
        input->set_visibility = (set_visibility_input){id, seldom(16)};
        break;
    case INPUT_SET_PROFILE:
        input->set_profile = (set_profile_input){id, below(2) ? "" : "unknown"};
        break;
    case INPUT_SET_OWNER:
        input->set_owner = (set_owner_input){id, number(4)};
        break;
    case INPUT_GRANT:
        input->grant = (grant_input){id, number(3), .land_anywhere = id % 2};
        input->grant.strategy = STRATEGY_DASH + number(3);
        input->grant.stop_on_contact = !below(4);
        input->grant.range = number(9000);
        input->grant.speed = number(30000);
        input->grant.lifetime = seldom(900);
        break;
    case INPUT_REVOKE_GRANT:
        input->revoke_grant = (revoke_grant_input){id, number(3)};
        break;
    case INPUT_ADMIT_PLAYER:
        input->admit_player = (admit_player_input){input->player_id, id, !below(5)};
        break;
    case INPUT_REMOVE_PLAYER:
        input->remove_player.player_id = input->player_id;
        break;
    case INPUT_DESPAWN_AGENT:
        input->despawn_agent.agent_id = id;
        break;
    default:
        input->get_agent.agent_id = id;
    }
}

static void fill_random_point(random_point_input *ring) {
    *ring = (random_point_input){"", point(), .seed = 0};
    ring->direction = point();
    ring->reachable_from = point();
    ring->min_distance = seldom(9000);
    ring->max_distance = number(30000);
    ring->max_walk = seldom(20000);
    ring->half_angle_degrees = number(181);
}

// A request that is held back still points to its obstacles, which may by then be others.
static void fill_obstacles(change_obstacles_input *change) {
    static obstacle_input set[40];
    static uint32_t removed[3];
    *change = (change_obstacles_input){{set, below(10) ? below(3) : COUNT_OF(set), NULL},
                                       {removed, below(4)}};
    for (size_t i = 0; i < COUNT_OF(removed); i++)
        removed[i] = number(12);
    bool is_tame = change->set.count == COUNT_OF(set);
    for (obstacle_input *each = set; each < set + change->set.count; each++) {
        *each = (obstacle_input){1 + below(12), true, .lifetime = below(3) ? number(9000) : 0};
        do
            each->shape.centre = point().value;
        while (is_tame && !vec3_in_range(each->shape.centre));
        each->shape.direction = nav_xz_of(is_tame ? on_platform().value : point().value);
        each->blocks_sight = below(2);
        each->shape.height = seldom(4000);
        each->shape.radius = below(2) ? 0 : 1 + below(5000);
        each->shape.half_angle_degrees = each->shape.radius && !is_tame ? seldom(181) : 0;
        each->shape.width = each->shape.radius ? 0 : is_tame ? 900 : number(2000);
        each->shape.length = each->shape.radius ? 0 : is_tame ? 9000 : number(50000);
    }
}

static shape_field any_shape(bool is_offset) {
    static shape_input made;
    made = (shape_input){below(20), {.centre = is_offset && below(4) ? (vec3){0} : point().value}};
    made.shape.direction = nav_xz_of(on_platform().value);
    made.shape.height = seldom(4000);
    made.shape.radius = below(2) ? 0 : number(20000);
    made.shape.half_angle_degrees = made.shape.radius ? seldom(181) : 0;
    made.shape.width = made.shape.radius ? 0 : number(9000);
    made.shape.length = made.shape.radius ? 0 : number(50000);
    return (shape_field){&made, NULL};
}

static void fill_zone(set_zone_input *zone) {
    *zone = (set_zone_input){number(12), .conceals = false};
    zone->agent_id = below(2) ? agent() : 0;
    zone->shape = any_shape(zone->agent_id);
    zone->teams = seldom(16);
    zone->lifetime = seldom(9000);
    zone->speed_percent = below(2) ? number(300) : 0;
    zone->conceals = !below(3);
}

static room_input any_input(const map_generation *other_map) {
    room_input input = {.kind = INPUT_PLAYER_CONNECTED + below(INPUT_KIND_COUNT - 2)};
    if (input.kind == INPUT_CLOSE || below(2))
        input.kind = below(3) ? INPUT_CLIENT_MOVE : below(2) ? INPUT_MOVE_AGENT : INPUT_SPAWN_AGENT;
    if (!below(20))
        input.kind = INPUT_PLAYER_CONNECTED;
    if (!below(20))
        input.kind = INPUT_CHANGE_OBSTACLES;
    if (!below(30))
        input.kind = INPUT_SET_ZONE;
    input.player_id = number(4);
    switch (input.kind) {
    case INPUT_CLIENT_MOVE:
        input.move = any_intent(agent());
        break;
    case INPUT_MOVE_AGENT:
        input.move_agent.intent = any_intent(agent());
        break;
    case INPUT_MAP_LOADED:
        input.map_version = map_version(room_current_map(scene.room).map);
        break;
    case INPUT_GET_POSITIONS:
        input.get_positions = (get_positions_input){.time = scene.now - number(1200)};
        break;
    case INPUT_SET_DOOR:
        input.set_door = (set_door_input){"gate", below(2)};
        break;
    case INPUT_PLACE_PART:
        input.place_part = (place_part_input){.part = below(4) ? "platform" : "arena"};
        input.place_part.removed = !below(3);
        input.place_part.position = input.place_part.part[0] == 'p' ? point() : NOWHERE;
        input.place_part.duration = below(4) ? number(20000) : 0;
        input.place_part.rotation = (rotation_field){!below(3), {0, 0.6, 0, below(2) ? 0.8 : -0.8}};
        break;
    case INPUT_CHANGE_MAP:
        input.change_map.map =
            (map_field){"", below(4) ? scene.map : other_map, {&scene.profile, 1, scene.movement}};
        break;
    case INPUT_CHANGE_OBSTACLES:
        fill_obstacles(&input.change_obstacles);
        break;
    case INPUT_SET_ZONE:
        fill_zone(&input.set_zone);
        break;
    case INPUT_REMOVE_ZONE:
        input.remove_zone.zone_id = number(12);
        break;
    case INPUT_FIND_AGENTS:
        input.find_agents = (find_agents_input){any_shape(false), .in_sight = false};
        input.find_agents.time = below(2) ? scene.now - number(1200) : 0;
        input.find_agents.in_sight = below(2);
        input.find_agents.limit = seldom(3);
        break;
    case INPUT_SAMPLE_POSITION:
        input.sample_position = (sample_position_input){"", point(), 0};
        input.sample_position.max_distance = number(20000);
        break;
    case INPUT_FIND_PATH:
        input.find_path = (find_path_input){"", point(), NOWHERE};
        input.find_path.target = point();
        break;
    case INPUT_RAYCAST:
        input.raycast = (raycast_input){"", point(), NOWHERE};
        input.raycast.target = point();
        break;
    case INPUT_RANDOM_POINT:
        fill_random_point(&input.random_point);
        break;
    default:
        fill_agent_request(&input, agent());
    }
    return input;
}

// A client's request that outlives its connection moves the agent, but is answered to nobody.
static void check_answers(const bool *needs_reply, uint32_t client_moves) {
    uint32_t *replies = NEW(uint32_t, scene.tags + 1),
             *answers = NEW(uint32_t, scene.sequences + 1);
    uint32_t answered = 0;
    for (const said *note = scene.log.items; note < scene.log.items + scene.log.count; note++) {
        replies[note->tag]++;
        answered += note->sequence > 0;
        assert_true(!note->sequence || !answers[note->sequence]++);
    }
    for (uint64_t tag = 1; tag <= scene.tags; tag++)
        assert_int_equal(replies[tag], needs_reply[tag]);
    assert_in_range(answered, client_moves - 5, client_moves);
    free(replies);
    free(answers);
}

// No value that a room accepts may be one that its snapshot is refused for.
static void check_restorable(const map_generation *other_map) {
    bool is_other = map_plan_of(room_current_map(scene.room).map) == map_plan_of(other_map);
    room_setup setup = {is_other ? other_map : scene.map,
                        {&scene.profile, 1, scene.movement},
                        .scratch = scene.scratch};
    byte_array sealed = save_room(scene.room);
    problem why;
    room *restored = restore_room(&setup, &sealed, (room_restart){.now = scene.now}, &why);
    if (!restored)
        fail_msg("%s", why.text);
    room_free(restored);
    array_free(&sealed);
}

static void play(uint64_t seed, const map_generation *other_map) {
    static bool needs_reply[20 * INPUTS];
    dice.state = seed;
    scene.view_radius = seed % 2 ? number(20000) : 0;
    scene.team_vision = seed % 8 >= 4;
    scene.walls_block_sight = seed % 16 >= 8 || seed % 8 == 7;
    scene.profile.approach = seed % 3 == 0;
    scene.profile.ground.radius = seed % 4 ? 0 : 400;
    scene.movement.enforce = seed % 5 > 0;
    scene_open("navdata/arena.json");
    scene.log.count = 0;
    scene.tags = scene.sequences = 0;
    for (size_t tag = 0; tag < COUNT_OF(needs_reply); tag++)
        needs_reply[tag] = false;
    uint32_t client_moves = 0;
    for (int i = 0; i < INPUTS; i++) {
        room_input input = any_input(other_map);
        scene.now += below(3) ? 0 : below(200);
        scene_apply(input);
        needs_reply[scene.tags] = is_request(input.kind);
        client_moves += input.kind == INPUT_CLIENT_MOVE;
        while (scene.jobs.count && below(3))
            scene_finish(below(scene.jobs.count));
        if (i % RESTORED_EVERY == 0)
            check_restorable(other_map);
    }
    while (scene.held.count)
        scene_finish(0);
    scene_apply((room_input){.kind = INPUT_CLOSE});
    check_answers(needs_reply, client_moves);
    assert_true(count_said(OUTPUT_MOVE, 0) > 20);
}

TEST(every_request_gets_one_answer) {
    scene.profile.strategies = UINT32_MAX;
    const map_generation *other_map = scene_load(SLABS("]", {0, 0, 20, 10, 0, 3}));
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        play(seed, other_map);
    map_release(other_map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(every_request_gets_one_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
