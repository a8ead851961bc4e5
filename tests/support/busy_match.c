#include "support/busy_match.h"

#include <string.h>

#define STEP_MS 20
#define OBSTACLE_COUNT 5
#define ZONE_COUNT 6

static void fill_profiles(agent_profile profiles[2]) {
    profiles[0] = profiles[1] = agent_profile_default();
    memcpy(profiles[1].name, "wide", sizeof "wide");
    profiles[1].ground.radius = 500;
    profiles[1].base_offset = 900;
    profiles[1].approach = true;
}

const map_generation *busy_map(agent_profile profiles[2]) {
    fill_profiles(profiles);
    const nav_profile grounds[] = {profiles[0].ground, profiles[1].ground};
    problem why;
    const map_generation *map =
        map_load("yard", "tests/fixtures/journal/yard.json", grounds, COUNT_OF(grounds), &why);
    if (!map)
        abort();
    return map;
}

static void hear(void *context, const room_output *output) {
    busy_match *self = context;
    if (output->kind == OUTPUT_JOB)
        array_push(&self->jobs, output->job);
    else if (output->kind == OUTPUT_MOVE && output->move->agent_id <= BUSY_AGENTS)
        self->epochs[output->move->agent_id] = output->move->epoch;
}

void busy_match_open(busy_match *self, const map_generation *map, uint64_t seed, uint64_t now) {
    *self = (busy_match){.now = now, .random = {seed}};
    fill_profiles(self->profiles);
    self->setup = (room_setup){.map = map,
                               .settings = {self->profiles, 2, movement_settings_default()},
                               .view_radius = seed % 2 ? 12000 : 0,
                               .team_vision = seed % 5 >= 3,
                               .walls_block_sight = seed % 3 == 0,
                               .seed = seed,
                               .scratch = nav_scratch_new(),
                               .listener = hear,
                               .context = self};
    twins_open(&self->twins, &self->setup, now);
}

static void drop_jobs(busy_match *self) {
    while (self->jobs.count)
        room_job_free(self->jobs.items[--self->jobs.count]);
}

void busy_match_close(busy_match *self) {
    twins_close(&self->twins);
    drop_jobs(self);
    array_free(&self->jobs);
    nav_scratch_free(self->setup.scratch);
}

static uint32_t below(busy_match *self, uint32_t bound) {
    return random_below(&self->random, bound);
}

static void apply(busy_match *self, room_input input) {
    twins_apply(&self->twins, self->now, &(room_input){.kind = INPUT_ADVANCE});
    if (!is_request(input.kind) || !room_is_placing(self->twins.playing.room))
        twins_apply(&self->twins, self->now, &input);
}

// In a yard, on the deck, or where the raft may be.
static optional_vec3 somewhere(busy_match *self) {
    int32_t x = (int32_t)below(self, 36000), z = (int32_t)below(self, 20000);
    bool is_on_deck = x > 2000 && x < 8000 && z > 13000 && z < 18000 && below(self, 2);
    return (optional_vec3){true, {x, is_on_deck ? 3000 : 0, x > 30000 ? 8000 + z / 5 : z}};
}

static move_intent any_order(busy_match *self, uint32_t id, vec3 waypoints[2]) {
    move_intent order = {id, .strategy = STRATEGY_NAV_MOVE, .target = somewhere(self)};
    switch (below(self, 12)) {
    case 0:
    case 1:
    case 2:
        order.target_agent = 1 + below(self, 4);
        order.range = below(self, 2) * 2000;
        break;
    case 3:
    case 4:
        waypoints[0] = somewhere(self).value;
        waypoints[1] = somewhere(self).value;
        order.waypoints = (point_list){waypoints, 2, NULL};
        order.loop = below(self, 2);
        break;
    case 5:
        order.flee = 6000;
        break;
    case 6:
        order.strategy = below(self, 2) ? STRATEGY_KNOCKBACK : STRATEGY_DASH;
        order.speed = 8000;
        order.stop_on_contact = true;
        break;
    case 7:
        order.strategy = below(self, 2) ? STRATEGY_JUMP : STRATEGY_TELEPORT;
        break;
    case 8:
        order = (move_intent){id, .sync = SYNC_UPDATE, .speed = 3000};
        break;
    default:
        order.extra = (const uint8_t *)"limp";
        order.extra_size = 4;
        order.face = somewhere(self);
    }
    return order;
}

static room_input any_claim(busy_match *self, uint32_t id) {
    move_intent move = {id, ++self->serial, STRATEGY_NAV_MOVE, .target = somewhere(self),
                        .epoch = self->epochs[id]};
    move.source.is_set = room_agent_position(self->twins.playing.room, id, &move.source.value);
    move.source.value.x += below(self, 4) ? 0 : (int32_t)below(self, 4000);
    if (!below(self, 4)) {
        move.strategy = STRATEGY_DASH;
        move.grant_id = 1 + below(self, 2);
    }
    return (room_input){INPUT_CLIENT_MOVE, id, .move = move};
}

static void change_obstacle(busy_match *self) {
    static const char *const wide[] = {"wide"};
    obstacle_input set = {1 + below(self, OBSTACLE_COUNT),
                          true,
                          {.centre = somewhere(self).value},
                          .ignored_by = wide};
    set.lifetime = below(self, 2) * 4000;
    set.blocks_sight = below(self, 2);
    set.ignored_count = below(self, 2);
    set.shape.width = 500 + below(self, 1500);
    set.shape.length = 500 + below(self, 4000);
    set.shape.direction = (nav_xz){(int32_t)below(self, 10), 5};
    apply(self, (room_input){INPUT_CHANGE_OBSTACLES, .change_obstacles = {{&set, 1, NULL}, {0}}});
}

static void change_zone(busy_match *self) {
    shape_input shape = {true, {.radius = 1000 + below(self, 5000)}};
    set_zone_input set = {.zone_id = 1 + below(self, ZONE_COUNT), .shape = {&shape, NULL}};
    set.agent_id = below(self, 2) * below(self, BUSY_AGENTS);
    shape.shape.centre = set.agent_id ? (vec3){0} : somewhere(self).value;
    set.teams = below(self, 3);
    set.lifetime = below(self, 2) * 6000;
    set.speed_percent = below(self, 4) * 50;
    set.conceals = self->setup.seed % 7 > 3 && below(self, 2);
    apply(self, (room_input){INPUT_SET_ZONE, .set_zone = set});
}

static void change_ground(busy_match *self) {
    place_part_input raft = {"raft", .position = {true, {32000, 0, 8000}}};
    switch (below(self, 4)) {
    case 0:
        apply(self, (room_input){INPUT_SET_DOOR, .set_door = {"gate", below(self, 2)}});
        break;
    case 1:
        raft.position.value.x += (int32_t)below(self, 2) * 1500;
        raft.duration = below(self, 3) * 1200;
        apply(self, (room_input){INPUT_PLACE_PART, .place_part = raft});
        break;
    default:
        if (self->setup.seed / 2 % 2)
            change_obstacle(self);
    }
}

static room_input any_change(busy_match *self, uint32_t id) {
    uint32_t choice = below(self, 2);
    switch (below(self, 12)) {
    case 0:
        return (room_input){INPUT_SET_SPEED, .set_speed = {id, 1000 + below(self, 6000)}};
    case 1:
        return (room_input){INPUT_SET_CONDITION, .set_condition = {id, 1 + below(self, 3), 900}};
    case 2:
        return (room_input){INPUT_SET_VISIBILITY, .set_visibility = {id, below(self, 4)}};
    case 3:
        return (room_input){INPUT_SET_PROFILE, .set_profile = {id, self->profiles[choice].name}};
    case 4:
        return (room_input){INPUT_SET_TRAITS,
                            .set_traits = {id, {400, choice, below(self, 4), id == 5 ? 9000 : 0}}};
    case 5:
        return (room_input){INPUT_DESPAWN_AGENT, .despawn_agent = {id}};
    case 6:
        return (room_input){INPUT_GET_POSITIONS,
                            .get_positions.time = self->now - below(self, 999)};
    case 7: // Which point is drawn depends on the pieces that obstacles have left.
        if (self->twins.was_cut)
            return (room_input){.kind = INPUT_ADVANCE};
        return (room_input){INPUT_RANDOM_POINT,
                            .random_point = {"", somewhere(self), .max_distance = 5000}};
    case 8:
        return (room_input){.kind = INPUT_GET_ROOM};
    default:
        return (room_input){INPUT_GRANT, .grant = {1 + id % BUSY_PLAYERS, 1 + choice, STRATEGY_DASH,
                                                   5000, 9000, below(self, 2) * 3000}};
    }
}

static void act(busy_match *self) {
    uint32_t id = 1 + below(self, BUSY_AGENTS), player = 1 + id % BUSY_PLAYERS;
    vec3 position, waypoints[2];
    uint32_t choice = below(self, 20);
    if (!room_agent_position(self->twins.playing.room, id, &position)) {
        spawn_agent_input spawn = {id,
                                   id <= BUSY_PLAYERS ? id : 0,
                                   "",
                                   somewhere(self),
                                   .speed = 4000,
                                   .traits.radius = id % 4 ? 400 : 0};
        apply(self, (room_input){INPUT_SPAWN_AGENT, .spawn_agent = spawn});
    } else if (room_connected_count(self->twins.playing.room) < BUSY_PLAYERS && choice % 2) {
        apply(self, (room_input){INPUT_ADMIT_PLAYER,
                                 .admit_player = {player, player % 2, !below(self, 8)}});
        apply(self, (room_input){.kind = INPUT_PLAYER_CONNECTED, .player_id = player});
    } else if (choice < 4) {
        apply(self,
              (room_input){INPUT_MOVE_AGENT, .move_agent.intent = any_order(self, id, waypoints)});
    } else if (choice < 8) {
        apply(self, any_claim(self, player));
    } else if (choice < 11) {
        apply(self, any_change(self, id));
    } else if (choice < 12) {
        change_ground(self);
    } else if (choice < 13 && self->setup.seed % 7 > 1) {
        change_zone(self);
    }
}

void busy_match_play(busy_match *self, uint32_t duration) {
    for (uint64_t end = self->now + duration; self->now < end;) {
        self->now += 1 + below(self, 2 * STEP_MS);
        if (self->jobs.count && below(self, 2)) {
            room_job *job = self->jobs.items[--self->jobs.count];
            room_job_run(job, self->setup.scratch);
            apply(self, (room_input){INPUT_JOB_DONE, .job_done = {job, false}});
        }
        apply(self, (room_input){.kind = INPUT_ADVANCE});
        act(self);
    }
}

void busy_match_restart(busy_match *self, uint32_t pause, uint32_t lost) {
    self->now += pause;
    twins_restart(&self->twins, self->now, pause, lost);
    drop_jobs(self);
}

bool busy_match_restore(busy_match *self, const byte_array *sealed, problem *why) {
    bool is_restored = twins_restore(&self->twins, sealed, (room_restart){.now = self->now}, why);
    if (is_restored)
        drop_jobs(self);
    return is_restored;
}
