#include "support/fuzzing/live_world.h"

#include <string.h>

#include "support/navgated.h"

enum {
    SETTLE_MS = 4000,
    SETTLE_ROUNDS = 8,
    // Beyond any ground, even a part placed at the limit.
    FARTHEST = COORDINATE_LIMIT_MM + 1000000
};

static const catalog *maps;
static nav_scratch *worker_scratch;
static uint32_t generations_at_rest;

static void load_maps(void) {
    char *navdata = keep_until_exit(realpath("navdata", NULL));
    live_insist(navdata, "this runs in the repository's root");
    navgated *files = navgated_new();
    navgated_configure(files,
                       "'maps': {'arena': '%s/arena.json', 'square': 'navgated-flat.obj'},"
                       "'movement': {'moves_per_second': 10},"
                       "'profiles': {'default': {}, 'enemy': {'areas': [0, 2], 'costs': {'2': 3},"
                       "  'radius': 0.4},"
                       "  'roamer': {'unreachable': 'approach', 'base_offset': 0.5,"
                       "             'strategies': ['nav_move', 'fly', 'knockback', 'jump']}}",
                       navdata);
    problem why;
    config *settings = config_read(files->config_path, &why);
    maps = settings ? catalog_load(settings, NULL, &why) : NULL;
    live_insist(maps, why.text);
    worker_scratch = nav_scratch_new();
    generations_at_rest = map_generations_alive();
    log_set_level(LEVEL_ERROR);
}

static bool strike_off(live_peer *peer, uint64_t id) {
    for (uint32_t i = 0; i < peer->awaited.count; i++)
        if (peer->awaited.items[i] == id) {
            peer->awaited.items[i] = peer->awaited.items[--peer->awaited.count];
            return true;
        }
    return false;
}

static void check_move(live_world *self, const NavgateMove *move) {
    live_insist(move->n_corners >= 3 && move->n_corners % 3 == 0, "a move has corners");
    int64_t at[3] = {0};
    for (size_t i = 0; i < move->n_corners; i++)
        live_insist(llabs(at[i % 3] += move->corners[i]) <= FARTHEST, "corners are in range");
    for (size_t i = 0; i < move->n_link_segments; i++)
        live_insist(move->link_segments[i] + 1 < move->n_corners / 3, "links are segments");
    if (move->agent_id < SCRIPT_AGENTS) {
        memcpy(self->script.agents[move->agent_id].start, move->corners, 3 * sizeof(int32_t));
        self->script.agents[move->agent_id].epoch = move->epoch;
    }
}

static void keep_ticket(live_peer *player, ProtobufCBinaryData ticket) {
    player->ticket.count = 0;
    bytes_append(&player->ticket, ticket.data, ticket.len);
}

static void hear_as_player(live_world *self, live_peer *peer, const NavgateServerMessage *message) {
    if (message->body_case == NAVGATE_SERVER(WELCOME)) {
        keep_ticket(peer, message->welcome->resume_ticket);
    } else if (message->body_case == NAVGATE_SERVER(MOVE_REJECTED)) {
        live_insist(strike_off(peer, message->move_rejected->sequence) || self->is_garbled,
                    "a refusal is the one answer to a move");
    } else if (message->body_case == NAVGATE_SERVER(AGENT)) {
        check_move(self, message->agent->move);
    } else if (message->body_case == NAVGATE_SERVER(AGENT_GONE)) {
        if (message->agent_gone->agent_id < SCRIPT_AGENTS)
            peer->versions[message->agent_gone->agent_id] = 0;
    } else if (message->body_case == NAVGATE_SERVER(MOVE)) {
        const NavgateMove *move = message->move;
        check_move(self, move);
        strike_off(peer, move->sequence);
        if (move->agent_id >= SCRIPT_AGENTS)
            return;
        live_insist(move->version >= peer->versions[move->agent_id], "versions never fall");
        peer->versions[move->agent_id] = move->version;
    }
}

static void hear_as_control(live_world *self, live_peer *peer,
                            const Navgate__V1__ControlMessage *message) {
    if (message->body_case == NAVGATE__V1__CONTROL_MESSAGE__BODY_EVENT) {
        if (message->event->body_case == NAVGATE_EVENT(MOVE))
            check_move(self, message->event->move);
        return;
    }
    const NavgateReply *reply = message->reply;
    live_insist(!reply->id || strike_off(peer, reply->id) || self->is_garbled,
                "a reply is the one answer to a request");
    live_insist(!reply->reason || *reply->detail, "a refusal is explained");
    if (reply->body_case == NAVGATE__V1__REPLY__BODY_SNAPSHOT) {
        self->exported.count = 0;
        bytes_append(&self->exported, reply->snapshot->data.data, reply->snapshot->data.len);
    }
    if (reply->body_case == NAVGATE__V1__REPLY__BODY_TICKET && self->admitting)
        keep_ticket(live_player(self, self->admitting), reply->ticket->ticket);
}

static void hear(live_world *self, live_peer *peer) {
    frame_reader reader = {0};
    wire_bytes input = {peer->hosted.out.items, peer->hosted.out.count}, frame;
    bool is_player = peer->hosted.port == PORT_CLIENTS;
    while (frame_next(&reader, &input, 1 << 24, &frame) == FRAME_READY) {
        void *message =
            protobuf_c_message_unpack(is_player ? &navgate__v1__server_message__descriptor
                                                : &navgate__v1__control_message__descriptor,
                                      NULL, frame.size, frame.data);
        live_insist(message, "what is sent decodes");
        if (is_player)
            hear_as_player(self, peer, message);
        else
            hear_as_control(self, peer, message);
        navgate_free(message);
    }
    live_insist(!frame_is_unfinished(&reader), "only whole frames are sent");
}

static void release(live_peer *peer) {
    if (peer->is_open)
        host_release(&peer->hosted);
    peer->is_open = false;
    peer->awaited.count = 0;
    memset(peer->versions, 0, sizeof peer->versions);
}

static void end_pass(live_world *self) {
    while (self->imports.count) {
        room_arrival *arrival = self->imports.items[--self->imports.count];
        arrival_run(arrival);
        host_import_done(self->host, arrival);
    }
    schedule_run(&self->schedule);
    for (host_peer *pending; (pending = host_next_pending(self->host));) {
        live_peer *peer = OWNER_OF(pending, live_peer, hosted);
        hear(self, peer);
        host_sent(pending, 0, true);
        if (pending->state == PEER_ENDED)
            release(peer);
    }
}

static void send_whole(live_world *self, live_peer *from, const ProtobufCMessage *message) {
    byte_array frame = {0};
    frame_encode(&frame, message);
    if (from->is_open)
        host_receive(&from->hosted, (wire_bytes){frame.items, frame.count});
    array_free(&frame);
    end_pass(self);
}

static void request_from(live_world *self, live_peer *control, NavgateRequest *request) {
    request->id = ++self->script.serial;
    if (control->is_open)
        array_push(&control->awaited, self->script.serial);
    send_whole(self, control, &request->base);
}

void live_request(live_world *self, NavgateRequest *request) {
    request_from(self, self->peers, request);
}

static void open_peer(live_world *self, live_peer *peer, port_kind port) {
    release(peer);
    peer->hosted = (host_peer){0};
    peer->is_open = true;
    host_open(self->host, &peer->hosted, port, &(socket_address){.v4.sin_family = AF_INET});
}

static void connect_control(live_world *self, live_peer *peer) {
    open_peer(self, peer, PORT_CONTROL);
    request_from(self, peer, NAVGATE_REQUEST("", authenticate, .secret = TEST_SECRET));
    request_from(self, peer, NAVGATE_REQUEST("r", watch_room, ));
}

static uint32_t player_id_of(live_world *self, const live_peer *peer) {
    return (uint32_t)(peer - live_player(self, 1)) + 1;
}

void live_connect_player(live_world *self, live_peer *peer, bool resumes, uint32_t map) {
    uint32_t id = player_id_of(self, peer);
    if (!resumes) {
        self->admitting = id;
        LIVE_REQUEST(self, admit_player, .player_id = id, .team = id);
        self->admitting = 0;
    }
    open_peer(self, peer, PORT_CLIENTS);
    send_whole(self, peer,
               &NAVGATE_MESSAGE(hello, .ticket = {peer->ticket.count, peer->ticket.items},
                                .map_version = (char *)self->script.map_versions[map])
                    ->base);
}

void live_reconnect(live_world *self, live_peer *peer) {
    uint32_t way = script_choose(&self->script, 8);
    if (peer < live_player(self, 1))
        connect_control(self, peer);
    else
        live_connect_player(self, peer, way % 2, way >= 6);
}

// True if it needs an answer.
static bool write_message(live_world *self, const live_peer *from, byte_array *frame) {
    uint32_t player_id = from->hosted.port == PORT_CONTROL ? 0 : player_id_of(self, from);
    self->script.own_agents[0] = player_id;
    self->script.own_agents[1] = player_id + LIVE_PLAYERS;
    if (!player_id) {
        script_write_frame(&self->script, &navgate__v1__request__descriptor, 0, frame);
        return true;
    }
    uint32_t body = script_choose(&self->script, 32) + 1;
    if (body > navgate__v1__client_message__descriptor.n_fields)
        body = NAVGATE__V1__CLIENT_MESSAGE__BODY_MOVE_BEGIN;
    script_write_frame(&self->script, &navgate__v1__client_message__descriptor, body, frame);
    return body == NAVGATE__V1__CLIENT_MESSAGE__BODY_MOVE_BEGIN;
}

void live_send_message(live_world *self, live_peer *from) {
    if (!from->is_open) {
        live_reconnect(self, from);
        return;
    }
    byte_array frame = {0};
    if (write_message(self, from, &frame))
        array_push(&from->awaited, self->script.serial);
    host_receive(&from->hosted, (wire_bytes){frame.items, frame.count});
    array_free(&frame);
    end_pass(self);
}

void live_send_garbage(live_world *self, live_peer *from) {
    if (!self->is_garbled)
        return;
    if (!from->is_open)
        open_peer(self, from, from->hosted.port);
    byte_array frame = {0};
    write_message(self, from, &frame);
    uint32_t at = script_choose(&self->script, SMALLER(frame.count, 256));
    wire_bytes garbage = script_take(&self->script, 16);
    memcpy(frame.items + at, garbage.data, SMALLER(garbage.size, frame.count - at));
    host_receive(&from->hosted, (wire_bytes){frame.items, at});
    host_receive(&from->hosted, (wire_bytes){frame.items + at, frame.count - at});
    array_free(&frame);
    end_pass(self);
}

void live_pass_time(live_world *self) {
    static const uint32_t waits[] = {17, 1, 5, 50, 120, 400, 1000, 3000};
    self->schedule.now += waits[script_choose(&self->script, COUNT_OF(waits))];
    end_pass(self);
}

void live_move_room(live_world *self) {
    LIVE_REQUEST(self, export_room, .successor = "here:1");
    LIVE_REQUEST(self, import_room, .data = {self->exported.count, self->exported.items});
    self->schedule.now++;
    end_pass(self);
}

void live_finish_job(live_world *self) {
    if (!self->jobs.count)
        return;
    live_job *place =
        &self->jobs.items[script_choose(&self->script, SMALLER(self->jobs.count, 256))];
    live_job taken = *place;
    *place = self->jobs.items[--self->jobs.count];
    job_done_input done = {.job = taken.job, .not_run = script_choose(&self->script, 8) == 7};
    if (!done.not_run)
        room_job_run(done.job, worker_scratch);
    host_job_done(self->host, taken.room_serial, done);
    end_pass(self);
}

static void keep_job(void *context, uint64_t room_serial, room_job *job) {
    array_push(&((live_world *)context)->jobs, {room_serial, job});
}

static void keep_import(void *context, room_arrival *arrival) {
    array_push(&((live_world *)context)->imports, arrival);
}

static bool refuse_reload(void *context, request_tag tag) {
    (void)context, (void)tag;
    return false;
}

static void begin_match(live_world *self) {
    static const int32_t starts[][3] = {{5000, 0, 10000},  {6000, 3000, 25000}, {24000, 0, 10000},
                                        {43000, 0, 15000}, {29000, 0, 10000},   {23000, 0, 28000}};
    static char *const profiles[] = {"", "", "", "", "roamer", "enemy"};
    connect_control(self, &self->peers[0]);
    uint32_t vision = script_choose(&self->script, 8);
    LIVE_REQUEST(self, create_room, .map = "arena", .view_radius = vision % 2 * 12000,
                 .team_vision = vision / 2 % 2 > 0, .walls_block_sight = vision >= 4);
    connect_control(self, &self->peers[1]);
    for (uint32_t id = 1; id <= LIVE_PLAYERS; id++)
        live_connect_player(self, live_player(self, id), false, 0);
    for (uint32_t i = 0; i < COUNT_OF(starts); i++)
        LIVE_REQUEST(self, spawn_agent, .agent_id = i + 1, .owner = i % LIVE_PLAYERS + 1,
                     .profile = profiles[i], .speed = 5000,
                     .position = NAVGATE_VEC3(starts[i][0], starts[i][1], starts[i][2]));
    live_insist(metric_get(&self->metrics.agents) == COUNT_OF(starts) &&
                    metric_get(&self->metrics.connections[PORT_CLIENTS]) == LIVE_PLAYERS,
                "the match begins");
}

live_world *live_world_open(const uint8_t *data, size_t size) {
    if (!maps)
        load_maps();
    live_world *self = NEW(live_world, 1);
    self->script = (script){.left = {data, size},
                            .map_versions = {map_version(catalog_find(maps, "arena")),
                                             map_version(catalog_find(maps, "square"))}};
    self->is_garbled = script_choose(&self->script, 4) == 3;
    self->schedule.now = 1000;
    control_secret secret = secret_of(TEST_SECRET, strlen(TEST_SECRET));
    host_setup setup = {.schedule = &self->schedule,
                        .metrics = &self->metrics,
                        .context = self,
                        .run_job = keep_job,
                        .reload = refuse_reload,
                        .run_import = keep_import};
    self->host = host_new(&setup, maps, &secret);
    begin_match(self);
    return self;
}

static bool awaits_anything(const live_world *self) {
    for (uint32_t i = 0; i < LIVE_PEERS; i++)
        if (self->peers[i].awaited.count)
            return true;
    return false;
}

// A move may wait behind a flight of any length, which the room's close then refuses.
static void await_answers(live_world *self) {
    for (int round = 0; round < SETTLE_ROUNDS && awaits_anything(self); round++) {
        for (int jobs = 0; self->jobs.count && jobs < LIVE_STEP_LIMIT; jobs++)
            live_finish_job(self);
        self->schedule.now += SETTLE_MS;
        end_pass(self);
    }
    host_close_rooms(self->host, REASON_REMOVED, "over");
    for (uint32_t i = 0; i < LIVE_PEERS; i++)
        if (self->peers[i].is_open) {
            hear(self, &self->peers[i]);
            host_sent(&self->peers[i].hosted, 0, true);
        }
    live_insist(!awaits_anything(self) || self->is_garbled, "every request has its answer");
}

void live_world_close(live_world *self) {
    self->script.left.size = 0;
    await_answers(self);
    for (uint32_t i = 0; i < LIVE_PEERS; i++) {
        release(&self->peers[i]);
        array_free(&self->peers[i].awaited);
        array_free(&self->peers[i].ticket);
    }
    host_free(self->host);
    for (uint32_t i = 0; i < self->jobs.count; i++)
        room_job_free(self->jobs.items[i].job);
    live_insist(schedule_next(&self->schedule) == DEADLINE_NEVER, "no timer is left");
    live_insist(map_generations_alive() == generations_at_rest, "no map is left");
    array_free(&self->jobs);
    array_free(&self->imports);
    array_free(&self->exported);
    schedule_free(&self->schedule);
    free(self);
}
