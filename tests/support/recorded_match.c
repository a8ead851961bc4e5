#include "support/recorded_match.h"

#include <glob.h>
#include <stdio.h>

#include "base/file.h"
#include "support/input_bytes.h"
#include "support/navgated.h"

#define START_TIME 1000000
#define JOB_MS 3
#define AT(x, y, z) ((optional_vec3){true, {x, y, z}})
#define APPLY(self, KIND, ...)                                                                     \
    recorded_room_apply(self, (room_input){.kind = INPUT_##KIND, __VA_ARGS__})

enum {
    HONEST = 1,
    CHEATER,
    MONSTER
};

static void hear_room(void *context, const room_output *output) {
    recorded_room *self = context;
    journal_note(self->journal, output, encode_output(&self->encoder, self->name, output));
    if (output->kind == OUTPUT_JOB)
        array_push(&self->jobs, output->job);
    if (output->kind == OUTPUT_MOVE && output->move->agent_id < RECORDED_AGENT_LIMIT)
        self->epochs[output->move->agent_id] = output->move->epoch;
    self->violation_count += output->kind == OUTPUT_VIOLATION;
}

// A journal holds its map's path, and the checkout's own has no place in a fixture.
static const char *copy_yard(void) {
    static const char *const names[] = {"raft.obj", "yard.obj", "yard.json"};
    const char *copy = NULL;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *path = path_beside(YARD_MAP, names[i]);
        file_bytes bytes;
        problem why;
        require(file_read(path, 1 << 20, &bytes, &why));
        copy = scratch_bytes(names[i], bytes.data, bytes.size);
        free(bytes.data);
        free(path);
    }
    return copy;
}

recorded_room *recorded_room_new(const char *folder, match_names names,
                                 movement_settings movement) {
    return recorded_room_on(folder, names, movement, (match_stage){"yard", .path = copy_yard()});
}

recorded_room *recorded_room_on(const char *folder, match_names names, movement_settings movement,
                                match_stage stage) {
    recorded_room *self = NEW(recorded_room, 1);
    self->profiles[0] = self->profiles[1] = agent_profile_default();
    snprintf(self->profiles[1].name, sizeof self->profiles[1].name, "%s", names.profile);
    self->profiles[1].ground.costs[3] = 2.5f;
    self->profiles[1].approach = true;
    self->settings = (world_settings){self->profiles, 2, movement};
    problem why;
    nav_profile grounds[] = {self->profiles[0].ground, self->profiles[1].ground};
    self->map = map_load(stage.map, stage.path, grounds, 2, &why);
    self->folder = scratch_path(folder);
    self->store = journal_store_open(self->folder, 64 << 20, 64 << 20, &why);
    require(self->map && self->store);
    self->scratch = nav_scratch_new();
    self->now = START_TIME;
    self->name = names.room;
    room_setup setup = {.map = self->map,
                        .settings = self->settings,
                        .view_radius = stage.vision.view_radius,
                        .team_vision = stage.vision.team_vision,
                        .walls_block_sight = stage.vision.walls_block_sight,
                        .seed = 7,
                        .scratch = self->scratch,
                        .listener = hear_room,
                        .context = self};
    self->room = room_new(&setup, self->now);
    self->journal = journal_begin(self->store, names.room, &setup, self->now);
    return self;
}

void recorded_room_restart(recorded_room *self, const char *folder, uint32_t pause) {
    byte_array sealed = {0};
    room_save(self->room, &sealed);
    room_catch_up(self->room, self->now, UINT64_MAX);
    snapshot_seal(&sealed, (snapshot_bytes){(const uint8_t *)HOSTS_SECRET, sizeof HOSTS_SECRET});
    journal_end(self->journal);
    journal_store_close(self->store);
    room_free(self->room);
    problem why;
    snapshot saved;
    self->folder = scratch_path(folder);
    self->store = journal_store_open(self->folder, 64 << 20, 64 << 20, &why);
    require(snapshot_open((snapshot_bytes){sealed.items, sealed.count}, &saved, &why));
    room_setup setup = {self->map, self->settings, .scratch = self->scratch, .listener = hear_room,
                        .context = self};
    room_restart restart = {self->now += pause, pause, pause, pause};
    self->room = room_restore(&setup, &saved, restart, &why);
    self->journal = journal_begin_restored(self->store, self->name, &setup, &saved, restart);
    array_free(&sealed);
    recorded_room_apply(self, (room_input){.kind = INPUT_ADVANCE});
}

void recorded_room_apply(recorded_room *self, room_input input) {
    if (is_request(input.kind))
        input.tag.id = ++self->request_count;
    if (hold_request(&self->held, self->room, &input))
        return;
    do {
        decoded_input sent = as_sent(input);
        journal_begin_step(self->journal, self->room, self->now, 0, &sent);
        room_catch_up(self->room, self->now, UINT64_MAX);
        journal_end_step(self->journal);
    } while (release_request(&self->held, self->room, &input));
}

void recorded_room_wait(recorded_room *self, uint32_t duration) {
    for (uint64_t end = self->now + duration; self->now < end;) {
        uint64_t next = self->jobs.count ? self->now + JOB_MS : room_next_wake(self->room);
        self->now = next > end ? end : next > self->now ? next : self->now + 1;
        if (next > end)
            break;
        if (self->jobs.count == 0) {
            recorded_room_apply(self, (room_input){.kind = INPUT_ADVANCE});
            continue;
        }
        room_job *job = self->jobs.items[--self->jobs.count];
        room_job_run(job, self->scratch);
        APPLY(self, JOB_DONE, .job_done = {job, false});
    }
}

const char *only_journal_in(const char *folder) {
    char *pattern = memory_format("%s/*.journal", folder);
    glob_t found;
    require(glob(pattern, 0, NULL, &found) == 0 && found.gl_pathc == 1);
    const char *path = keep_until_exit(memory_format("%s", found.gl_pathv[0]));
    globfree(&found);
    free(pattern);
    return path;
}

const char *recorded_room_finish(recorded_room *self) {
    recorded_room_apply(self, (room_input){.kind = INPUT_CLOSE});
    room_free(self->room);
    journal_end(self->journal);
    journal_store_close(self->store);
    for (uint32_t i = 0; i < self->jobs.count; i++)
        room_job_free(self->jobs.items[i]);
    array_free(&self->jobs);
    array_free(&self->held);
    encoder_free(&self->encoder);
    nav_scratch_free(self->scratch);
    map_release(self->map);
    const char *folder = self->folder;
    free(self);
    return only_journal_in(folder);
}

// The agent's owner asks for a move, claiming to be `ahead` millimetres east of where the others
// see it.
static void ask(recorded_room *self, uint32_t agent_id, int32_t ahead, move_intent move) {
    move.agent_id = agent_id;
    move.sequence = (uint32_t)++self->request_count;
    move.strategy = move.strategy ? move.strategy : STRATEGY_NAV_MOVE;
    move.epoch = self->epochs[agent_id];
    move.source.is_set = room_agent_position(self->room, agent_id, &move.source.value);
    move.source.value.x += ahead;
    APPLY(self, CLIENT_MOVE, .player_id = agent_id, .move = move);
}

static void pass_time(recorded_room *self, uint32_t duration) {
    recorded_room_wait(self, duration);
    recorded_room_apply(self, (room_input){.kind = INPUT_ADVANCE});
}

static void play_opening(recorded_room *self) {
    for (uint32_t id = HONEST; id <= CHEATER; id++) {
        APPLY(self, ADMIT_PLAYER, .admit_player = {id, id});
        APPLY(self, PLAYER_CONNECTED, .player_id = id);
        APPLY(self, SPAWN_AGENT,
              .spawn_agent = {id, id, "", AT(2000, 0, id == HONEST ? 10000 : 3000), .speed = 5000});
    }
    APPLY(
        self, SPAWN_AGENT,
        .spawn_agent = {MONSTER, 0, self->profiles[1].name, AT(5000, 3000, 16000), .speed = 3000});
    pass_time(self, 1000);
    ask(self, HONEST, 0, (move_intent){.target = AT(27000, 0, 10000)});
    APPLY(self, MOVE_AGENT,
          .move_agent.intent = {.agent_id = MONSTER,
                                .strategy = STRATEGY_NAV_MOVE,
                                .target_agent = HONEST,
                                .stopping_distance = 1500});
    // What lag could explain, and then what it could not.
    ask(self, CHEATER, 1500, (move_intent){.target = AT(4000, 0, 3000)});
    pass_time(self, 1000);
    ask(self, CHEATER, 8000, (move_intent){.target = AT(13500, 0, 3000)});
    pass_time(self, 1000);
    ask(self, CHEATER, 0, (move_intent){.target = AT(15000, 0, 3000)});
    pass_time(self, 2000);
}

static void play_middle(recorded_room *self) {
    APPLY(self, SET_DOOR, .set_door = {"gate", true});
    ask(self, CHEATER, 3000, (move_intent){.target = AT(22000, 0, 5000)});
    APPLY(self, PLACE_PART, .place_part = {"raft", .position = AT(33000, 0, 9000)});
    pass_time(self, 1500);
    ask(self, HONEST, 0, (move_intent){.target = AT(35000, 0, 11000)});
    APPLY(self, GRANT, .grant = {CHEATER, 1, STRATEGY_DASH, 4000, 20000, 0, false});
    ask(self, CHEATER, 0,
        (move_intent){.strategy = STRATEGY_DASH, .target = AT(2000, 0, 9000), .grant_id = 1});
    pass_time(self, 1000);
    ask(self, CHEATER, 0,
        (move_intent){.strategy = STRATEGY_DASH, .target = AT(2000, 0, 9000), .grant_id = 1});
    ask(self, CHEATER, 0, (move_intent){.target = AT(22000, 0, 5000)});
    pass_time(self, 1000);
}

static void play_ending(recorded_room *self) {
    APPLY(self, SET_SPEED, .set_speed = {CHEATER, 3000});
    APPLY(self, SET_CONDITION, .set_condition = {MONSTER, CONDITION_ROOTED, 500});
    APPLY(self, FIND_PATH, .find_path = {"", AT(2000, 0, 2000), AT(28000, 0, 2000)});
    APPLY(self, RAYCAST, .raycast = {"", AT(2000, 0, 2000), AT(28000, 0, 2000)});
    APPLY(self, RANDOM_POINT, .random_point = {"", AT(7000, 0, 7000), .max_distance = 5000});
    pass_time(self, 2500);
    APPLY(self, DESPAWN_AGENT, .despawn_agent.agent_id = MONSTER);
    APPLY(self, PLAYER_DISCONNECTED, .player_id = CHEATER);
    pass_time(self, 1000);
}

#define VOYAGE_FLOOD 1000

const char *record_voyage(const char *folder) {
    recorded_room *self = recorded_room_new(folder, PLAIN_NAMES, movement_settings_default());
    APPLY(self, ADMIT_PLAYER, .admit_player = {HONEST, 0});
    APPLY(self, PLAYER_CONNECTED, .player_id = HONEST);
    APPLY(self, SPAWN_AGENT,
          .spawn_agent = {HONEST, HONEST, "", AT(34000, 0, 8000), .speed = 5000});
    static const obstacle_input cargo = {
        1, true, {{34000, 0, 10000}, .radius = 600}, .lifetime = 5500};
    APPLY(self, CHANGE_OBSTACLES, .change_obstacles = {{&cargo, 1, NULL}});
    for (uint32_t i = 0; i < VOYAGE_FLOOD; i++)
        APPLY(self, CLIENT_MOVE, .player_id = HONEST,
              .move = {RECORDED_AGENT_LIMIT - 1, 1, STRATEGY_STOP});
    recorded_room_wait(self, 1000);
    APPLY(self, PLACE_PART,
          .place_part = {
              "raft", false, AT(22000, 0, 8000), {true, {0, M_SQRT1_2, 0, M_SQRT1_2}}, 4000});
    recorded_room_wait(self, 3000);
    APPLY(self, CLIENT_MOVE, .player_id = HONEST,
          .move = {HONEST, 1, STRATEGY_NAV_MOVE, .source = AT(2000, 0, 0),
                   .target = AT(2000, 0, 3000), .part = "raft"});
    recorded_room_wait(self, 2000);
    return recorded_room_finish(self);
}

const char *record_scripted_match(const char *folder, match_names names,
                                  movement_settings movement) {
    recorded_room *self = recorded_room_new(folder, names, movement);
    play_opening(self);
    play_middle(self);
    play_ending(self);
    return recorded_room_finish(self);
}
