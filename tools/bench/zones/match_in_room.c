// The match in a room with no daemon, on the room's own clock.
#include "base/assert.h"
#include "bench/zones/match.h"
#include "protocol/encode.h"
#include "support/map_files.h"

typedef struct stage {
    room *room;
    nav_scratch *scratch;
    encoder encoder;
    ARRAY(room_job *) jobs;
    random_state dice;
    uint64_t now;
    uint32_t clicks;
} stage;

static void hear(void *context, const room_output *output) {
    stage *self = context;
    ASSERT(output->kind != OUTPUT_REPLY || !output->reply->refusal.reason);
    encode_output(&self->encoder, "match", output);
    if (output->kind == OUTPUT_MOVE)
        encode_move_event(&self->encoder, "match", output->move);
    if (output->kind == OUTPUT_JOB)
        array_push(&self->jobs, output->job);
}

static void apply(stage *self, room_input input) {
    for (room_apply(self->room, self->now, &input); self->jobs.count;) {
        room_job *job = self->jobs.items[--self->jobs.count];
        room_job_run(job, self->scratch);
        room_apply(self->room, self->now, &(room_input){INPUT_JOB_DONE, .job_done.job = job});
    }
}

static void set_wall(stage *self, uint32_t id) {
    obstacle_input wall = {id, true, .blocks_sight = true, .shape = match_wall(&self->dice, id)};
    apply(self, (room_input){INPUT_CHANGE_OBSTACLES, .change_obstacles.set = {&wall, 1, NULL}});
}

static void join(stage *self, uint32_t id, const map_generation *map) {
    apply(self, (room_input){INPUT_ADMIT_PLAYER, .admit_player = {id, id % 2}});
    apply(self, (room_input){INPUT_PLAYER_CONNECTED, .player_id = id});
    apply(self, (room_input){INPUT_MAP_LOADED, id, .map_version = map_version(map)});
}

static void spawn(stage *self, uint32_t id) {
    walker each = match_walker(&self->dice, id);
    move_intent patrol = {id, .strategy = STRATEGY_NAV_MOVE, .loop = true,
                          .target = {true, match_lane_end(&self->dice, id)},
                          .waypoints = {&each.goal, 1, NULL}};
    spawn_agent_input spawned = {id,
                                 id <= PLAYERS ? id : 0,
                                 "",
                                 {true, each.start},
                                 .speed = each.speed,
                                 .traits = {.radius = each.radius, .teams = 1u << id % 2}};
    self->now++;
    apply(self, (room_input){INPUT_SPAWN_AGENT, .spawn_agent = spawned});
    if (id > PLAYERS)
        apply(self, (room_input){INPUT_MOVE_AGENT, .move_agent.intent = patrol});
}

static void set_zone(stage *self, zone_terms zone) {
    shape_input shape = {true, zone.shape};
    apply(self, (room_input){INPUT_SET_ZONE, .set_zone = {zone.zone_id,
                                                          {&shape, NULL},
                                                          zone.agent_id,
                                                          zone.teams,
                                                          .speed_percent = zone.speed_percent,
                                                          .conceals = zone.conceals}});
}

static void play(stage *self, uint32_t duration) {
    for (uint64_t end = self->now + duration; self->now < end;) {
        uint32_t id = 1 + ++self->clicks % PLAYERS;
        self->now += CLICK_MS;
        apply(self, (room_input){INPUT_CLIENT_MOVE, id,
                                 .move = {id, self->clicks, STRATEGY_NAV_MOVE,
                                          .target = {true, match_spot(&self->dice, id)}}});
        if (self->clicks % (WALL_MS / CLICK_MS) == 0)
            set_wall(self, 1 + random_below(&self->dice, OBSTACLES));
    }
}

double match_in_room(void) {
    stage self = {.scratch = nav_scratch_new(), .dice = {1}, .now = START_MS};
    agent_profile profile = agent_profile_default();
    room_setup setup = {must_load(MATCH_MAP, NULL),
                        {&profile, 1, movement_settings_default()},
                        VIEW_RADIUS_MM,
                        .team_vision = true,
                        .walls_block_sight = true,
                        .scratch = self.scratch,
                        .listener = hear,
                        .context = &self};
    self.room = room_new(&setup, self.now);
    for (uint32_t id = 1; id <= PLAYERS; id++)
        join(&self, id, setup.map);
    for (uint32_t id = 1; id <= AGENTS; id++)
        spawn(&self, id);
    for (uint32_t id = 1; id <= ZONES; id++)
        set_zone(&self, match_zone(&self.dice, id));
    for (uint32_t id = 1; id <= OBSTACLES; id++)
        set_wall(&self, id);
    play(&self, WARM_UP_MS);
    double began = thread_seconds();
    play(&self, PLAY_MS);
    double share = (thread_seconds() - began) * 1000 / PLAY_MS;
    room_free(self.room);
    map_release(setup.map);
    nav_scratch_free(self.scratch);
    encoder_free(&self.encoder);
    array_free(&self.jobs);
    return share;
}
