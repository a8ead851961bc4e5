#include "simulator/match.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "simulator/director.h"
#include "simulator/referee.h"
#include "simulator/trace.h"

#define START_MS 10000
#define PLAY_MS 30000
#define WIND_DOWN_MS 120000 // A crawl over a long link.
#define WORKER_DELAY_MS 40
#define INSPECTION_MS 97
#define SHORTEST_ROUND_TRIP_MS 20
#define CLOCK_ERROR_MS 25
#define CLOCK_DRIFT 0.0001

const char *const fault_names[FAULT_COUNT] = {
    "false correction", "gain",      "leash", "ground", "answers",  "lost input", "privilege",
    "visibility",       "obstacles", "crowd", "zones",  "snapshot", "blame",
};

uint64_t tally_faults(const tally *total) {
    uint64_t count = 0;
    for (int kind = 0; kind < FAULT_COUNT; kind++)
        count += total->faults[kind];
    return count;
}

void match_fault(sim_match *self, fault_kind kind, uint32_t agent, const char *format, ...) {
    if (self->options->restarts && kind < FAULT_SNAPSHOT)
        return;
    self->total->faults[kind]++;
    if (self->options->quiet || (self->faults_shown >> kind & 1 && !self->options->traces))
        return;
    self->faults_shown |= 1u << kind;
    printf("FAULT (%s) --level %s --seed %" PRIu64 " at %" PRIu64 ", agent %u: ", fault_names[kind],
           self->ground->name, self->seed, self->now, agent);
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
}

bool match_glides(const sim_match *self, frame_id frame) {
    room_map now = room_current_map(self->room);
    harbour_glides glides = glides_of(now.glides, now.glide_count);
    return frame_glides(&glides, frame);
}

vec3 match_in_frame(const sim_match *self, vec3 point, frame_id from, frame_id to) {
    if (from == to)
        return point;
    room_map now = room_current_map(self->room);
    harbour_glides glides = glides_of(now.glides, now.glide_count);
    transform change = change_of_frame(now.map, &glides, from, to, self->now);
    return transform_point(&change, point);
}

static void send_down(sim_match *self, uint32_t player, message news, const agent_move *move) {
    if (move)
        told_move_set(&news.move, move, match_base_offset(self));
    if (move && move->frame)
        trail_transform(&news.move.route, &move->frame->to_part);
    connection_send(&self->bots[player].down, self->now, news);
}

// A bot has no use for news of other agents; the referee checks who gets that.
static void deliver(sim_match *self, uint32_t player, const room_output *output) {
    if ((output->kind == OUTPUT_MOVE || output->kind == OUTPUT_ANSWER) &&
        output->move->agent_id == player) {
        send_down(self, player, (message){.kind = MESSAGE_MOVE}, output->move);
    } else if (output->kind == OUTPUT_REJECTED) {
        const move_rejected *rejected = output->rejected;
        message news = {.kind = MESSAGE_REJECTED, .sequence = rejected->sequence};
        news.reason = rejected->refusal.reason;
        send_down(self, player, news, rejected->current);
    } else if (output->kind == OUTPUT_AGENT && output->agent->agent_id == player) {
        const agent_state *state = output->agent;
        message news = {.kind = MESSAGE_AGENT, .speed = state->speed};
        news.condition = state->condition;
        news.profile = strcmp(state->profile, self->profiles[0].name) != 0;
        send_down(self, player, news, &state->move);
    } else if (output->kind == OUTPUT_ROOM_MAP || output->kind == OUTPUT_OBSTACLES) {
        message news = {.kind = MESSAGE_ROOM_MAP,
                        .map = map_retain(room_current_map(self->room).map)};
        if (self->ground->is_harbour) {
            news.glides = NEW(harbour_glides, 1);
            room_map now = room_current_map(self->room);
            *news.glides = glides_of(now.glides, now.glide_count);
        }
        send_down(self, player, news, NULL);
    }
}

static void tell_of_grant(sim_match *self, const room_input *done) {
    message news = {.kind = MESSAGE_GRANT};
    if (done->kind == INPUT_GRANT) {
        news.grant = done->grant;
        news.grant_lapses = array_last(&self->dossiers[agent_named_by(done)].grants)->lapses;
    }
    if (done->kind == INPUT_GRANT || done->kind == INPUT_REVOKE_GRANT)
        send_down(self, agent_named_by(done), news, NULL);
}

static void hear_room(void *context, const room_output *output) {
    sim_match *self = context;
    if (self->options->traces)
        trace_output(self->now, output);
    // Who asked before a restart has gone.
    if (output->kind == OUTPUT_REPLY ? !output->reply->tag.connection
                                     : output->kind == OUTPUT_REJECTED && !output->player_count)
        return;
    if (self->options->restarts)
        restarts_hear(self, output);
    referee_hear(self, output);
    for (uint32_t i = 0; i < output->player_count; i++)
        deliver(self, output->players[i], output);
    if (output->kind == OUTPUT_JOB) {
        self->total->worker_routes += room_job_kind(output->job) == JOB_ROUTE;
        array_push(&self->jobs, {output->job, self->now + roll(&self->random, 1, WORKER_DELAY_MS)});
    } else if (output->kind == OUTPUT_REPLY && !output->reply->refusal.reason) {
        tell_of_grant(self, &self->commands.items[output->reply->tag.id].input);
    }
}

static void apply(sim_match *self, const room_input *input) {
    if (self->ground->is_harbour && input->kind == INPUT_CHANGE_OBSTACLES)
        cargo_note_request(self, &input->change_obstacles.set);
    if (self->options->restarts)
        twins_apply(&self->twins, self->now, input);
    else
        room_apply(self->room, self->now, input);
}

void match_apply(sim_match *self, const room_input *input) {
    if (self->options->traces)
        trace_input(self->now, input);
    if (!hold_request(&self->held, self->room, input)) {
        apply(self, &(room_input){.kind = INPUT_ADVANCE});
        self->obstacles.is_changing = false;
        apply(self, input);
    }
    for (room_input held; release_request(&self->held, self->room, &held);) {
        self->obstacles.is_changing = false;
        apply(self, &held);
    }
    self->obstacles.is_changing = false;
    visibility_audit_tellings(self);
    fog_survey(self);
}

void match_command(sim_match *self, room_input input) {
    input.tag = (request_tag){1, self->commands.count};
    array_push(&self->commands, {input, 0});
    referee_note_command(self, &input);
    match_apply(self, &input);
}

static void finish_jobs(sim_match *self) {
    for (uint32_t i = self->jobs.count; i-- > 0;) {
        running_job running = self->jobs.items[i];
        if (running.due > self->now)
            continue;
        self->jobs.items[i] = self->jobs.items[--self->jobs.count];
        room_job_run(running.job, self->scratch);
        match_apply(self, &(room_input){.kind = INPUT_JOB_DONE, .job_done = {running.job, false}});
    }
}

static void take_request(sim_match *self, uint32_t player, const message *sent) {
    room_input input = {.kind = INPUT_CLIENT_MOVE, .player_id = player, .move = sent->intent};
    if (sent->kind == MESSAGE_PROVOKE) {
        director_oblige(self, player, sent->sequence);
        return;
    }
    if (sent->kind == MESSAGE_MAP_LOADED) {
        input.kind = INPUT_MAP_LOADED;
        input.map_version = map_version(sent->map);
    } else {
        referee_note_request(self, player, &input.move);
        if (input.move.source.is_set)
            input.move.source = match_to_wire(self, input.move.source.value);
        if (input.move.target.is_set && !input.move.relative)
            input.move.target = match_to_wire(self, input.move.target.value);
    }
    match_apply(self, &input);
}

static void run_client(sim_match *self, uint32_t id, bool plays, bool is_heard) {
    bot *client = &self->bots[id];
    for (message sent; is_heard && connection_receive(&client->up, self->now, &sent);
         message_free(&sent))
        take_request(self, id, &sent);
    if (!plays || self->now < client->last_frame + client->frame_ms)
        return;
    bot_catch_up(client, self->now);
    if (self->is_cheat[id])
        cheat_play(&self->cheats[id], client, AGENT_COUNT);
    else
        bot_play(client);
}

static void tick(sim_match *self, bool plays) {
    self->now++;
    walks_tick(self);
    if (self->options->restarts && restarts_pause(self)) {
        for (uint32_t id = 1; id <= BOT_COUNT; id++)
            run_client(self, id, plays, false);
        return;
    }
    bool inspects = self->now % INSPECTION_MS == 0;
    if (inspects || room_next_wake(self->room) <= self->now)
        match_apply(self, &(room_input){.kind = INPUT_ADVANCE});
    for (uint32_t id = 1; inspects && id <= AGENT_COUNT; id++) {
        walks_check_position(self, id);
        obstacles_check_position(self, id);
        visibility_audit_knowledge(self, id);
    }
    fog_survey(self);
    orders_check_charges(self);
    crowds_check_bodies(self);
    finish_jobs(self);
    for (uint32_t id = 1; id <= BOT_COUNT; id++)
        run_client(self, id, plays, true);
    if (plays && !self->options->plan)
        director_act(self);
    if (self->ground->is_harbour)
        timetable_run(self);
    zones_check(self);
}

static void seat(sim_match *self, uint32_t id) {
    static const uint32_t frames_ms[] = {7, 16, 17, 33};
    random_state *random = &self->random;
    connection_quality quality = self->options->connection;
    if (chance(random, 0.7))
        quality.round_trip = roll(random, SHORTEST_ROUND_TRIP_MS, quality.round_trip);
    if (chance(random, 0.3))
        quality.jitter = roll(random, 0, quality.jitter);
    bot *client = &self->bots[id];
    *client = (bot){.id = id, .scratch = self->scratch, .detour = self->ground->detour};
    client->map = map_retain(self->ground->map);
    client->rides = self->ground->is_harbour;
    client->last_frame = self->now;
    client->footing.polygon = client->told_footing.polygon = NAV_NONE;
    client->up = (one_way){.quality = quality, .random = {random_next(random)}};
    client->down = (one_way){.quality = quality, .random = {random_next(random)}};
    client->up.stall_chance = client->down.stall_chance = chance(random, 0.7) ? 0.04 : 0.25;
    client->random.state = random_next(random);
    client->frame_ms = frames_ms[random_below(random, COUNT_OF(frames_ms))];
    // No estimate made by ping is out by more than half the round trip.
    uint32_t most_error = SMALLER(CLOCK_ERROR_MS, quality.round_trip / 2);
    client->clock_error = (int32_t)roll(random, 0, 2 * most_error) - (int32_t)most_error;
    client->clock_rate = 1 + spread(random, -CLOCK_DRIFT, CLOCK_DRIFT);
    client->eager = chance(random, 0.5);
    client->style = random_below(random, STYLE_COUNT);
    self->is_cheat[id] = self->options->plan || id > BOT_COUNT - 2;
    // Detour knows nothing of a room's doors and parts.
    if (self->is_cheat[id] ||
        (client->style == STYLE_DETOUR &&
         (!client->detour || self->changes_ground || self->obstacles.interval)))
        client->style = STYLE_PREDICTING;
    self->cheats[id].plan = self->options->plan ? *self->options->plan : cheat_plan_random(random);
}

// With dice of its own, so that it changes nothing else about a match.
static void choose_fog(sim_match *self) {
    fog_log *fog = &self->fog;
    random_state random = {hash_u64(self->seed << 32)};
    if (!chance(&random, 0.35) || self->options->plan)
        return;
    fog->is_on = true;
    fog->team_vision = chance(&random, 0.6);
    fog->walls = chance(&random, 0.6);
    fog->is_clear = !fog->team_vision && !fog->walls && !self->view_radius;
    if (fog->is_clear || chance(&random, 0.2))
        self->zones.since = self->now;
    fog->spectator = chance(&random, 0.3) ? roll(&random, 1, BOT_COUNT) : 0;
    for (uint32_t id = 1; id <= AGENT_COUNT; id++) {
        fog->traits[id].teams = id > BOT_COUNT ? roll(&random, 0, 4) : 0;
        if (!fog->is_clear && (id == 1 || chance(&random, self->view_radius ? 0.3 : 0.9)))
            fog->traits[id].sight_radius =
                roll(&random, 3000, chance(&random, 0.9) ? 16000 : 90000);
    }
}

static void open_match(sim_match *self) {
    self->changes_ground =
        chance(&self->random, 0.4) && !self->options->plan && !self->ground->is_harbour;
    self->map_told = map_retain(self->ground->map);
    random_state *own = &self->obstacles.random;
    own->state = hash_u64(self->seed);
    if (chance(own, 0.35) && !self->options->plan)
        self->obstacles.interval = chance(own, 0.3) ? 100 : 1500;
    self->zones.random.state = hash_u64(~self->seed);
    self->zones.since = chance(&self->zones.random, 0.3) && !self->options->plan ? self->now : 0;
    self->view_radius = chance(&self->random, 0.5) ? roll(&self->random, 8000, 20000) : 0;
    choose_fog(self);
    level_profiles(self->profiles);
    self->profiles[0].base_offset = self->profiles[1].base_offset =
        chance(&self->random, 0.5) ? 900 : 0;
    self->settings =
        (world_settings){self->profiles, LEVEL_PROFILE_COUNT, movement_settings_default()};
    self->scratch = nav_scratch_new();
    self->room_scratch = nav_scratch_new();
    room_setup setup = {self->ground->map,
                        self->settings,
                        self->view_radius,
                        self->seed,
                        self->room_scratch,
                        hear_room,
                        self,
                        self->fog.team_vision,
                        self->fog.walls};
    self->restarts.random.state = hash_u64(~self->seed);
    if (self->options->restarts)
        twins_open(&self->twins, &setup, self->now);
    self->room = self->options->restarts ? self->twins.playing.room : room_new(&setup, self->now);
    for (uint32_t id = 1; id <= BOT_COUNT; id++)
        seat(self, id);
    director_open(self);
}

static void close_match(sim_match *self) {
    if (self->options->restarts)
        twins_close(&self->twins);
    else
        room_free(self->room);
    map_release(self->map_before);
    map_release(self->map_told);
    for (uint32_t i = 0; i < self->jobs.count; i++)
        room_job_free(self->jobs.items[i].job);
    for (uint32_t id = 1; id <= BOT_COUNT; id++)
        bot_free(&self->bots[id]);
    for (uint32_t id = 1; id <= AGENT_COUNT; id++) {
        dossier *notes = &self->dossiers[id];
        array_free(&notes->move.route);
        for (uint32_t other = 1; other <= AGENT_COUNT; other++)
            array_free(&notes->seen[other].route);
        array_free(&notes->requests);
        array_free(&notes->grants);
        array_free(&notes->pace.recent);
    }
    for (uint32_t i = 0; i < self->obstacles.kept.count; i++)
        free(self->obstacles.kept.items[i]);
    array_free(&self->obstacles.kept);
    array_free(&self->jobs);
    array_free(&self->held);
    array_free(&self->commands);
    array_free(&self->tellings);
    nav_scratch_free(self->scratch);
    nav_scratch_free(self->room_scratch);
    free(self);
}

static bool is_settled(const sim_match *self) {
    for (uint32_t id = 1; id <= BOT_COUNT; id++)
        if (self->bots[id].up.queue.count)
            return false;
    return self->answers == self->commands.count + self->requests;
}

void simulate_match(const simulation *options, const level *ground, uint64_t seed, tally *total) {
    sim_match *self = NEW(sim_match, 1);
    self->options = options;
    self->ground = ground;
    self->seed = self->random.state = seed;
    self->total = total;
    self->now = START_MS;
    open_match(self);
    while (self->now < START_MS + PLAY_MS)
        tick(self, true);
    while (self->now < START_MS + PLAY_MS + WIND_DOWN_MS && !is_settled(self) && !options->restarts)
        tick(self, false);
    referee_close(self);
    total->matches++;
    total->restarts_on_cut_ground += self->twins.restarts_on_cut_ground;
    total->rounded_apart += self->twins.rounded_apart;
    close_match(self);
}

void search_for_cheat(simulation options, const level *ground, uint64_t seed, uint32_t rounds,
                      tally *total) {
    random_state random = {seed};
    cheat_plan best = cheat_plan_random(&random), candidate = best;
    double best_gain = 0;
    options.plan = &candidate;
    for (uint32_t round = 0; round < rounds; round++) {
        total->gain = 0;
        simulate_match(&options, ground, seed, total);
        if (total->gain >= best_gain) {
            best = candidate;
            best_gain = total->gain;
        }
        candidate = cheat_plan_mutate(best, &random);
    }
    total->gain = best_gain;
}
