// The way into a room: its subsystems' lives, its clock, and the dispatch of its inputs.
#include "world/core/alarms.h"
#include "world/core/beats.h"
#include "world/core/emit.h"
#include "world/core/jobs.h"
#include "world/crowd/bodies.h"
#include "world/crowd/orders.h"
#include "world/fairness/fairness.h"
#include "world/fairness/grants.h"
#include "world/ground/ground.h"
#include "world/query/queries.h"
#include "world/room/agents.h"
#include "world/room/players.h"
#include "world/room/saved.h"
#include "world/space/trajectory.h"
#include "world/vision/visibility.h"
#include "world/zones/zones.h"

// Thousands of years, with room to add any duration and to count in a double.
#define TIME_LIMIT ((uint64_t)1 << 50)

room *room_new(const room_setup *setup, uint64_t now) {
    const world_settings *settings = &setup->settings;
    room *self = NEW(room, 1);
    *self = (room){
        .now = SMALLER(now, TIME_LIMIT),
        .beat_phase = (uint32_t)(now % LONGEST_BEAT_MS),
        .map = map_retain(setup->map),
        .generation = 1,
        .profiles = memory_copy(settings->profiles, settings->profile_count, sizeof(agent_profile)),
        .profile_count = settings->profile_count,
        .movement = settings->movement,
        .scratch = setup->scratch,
        .listener = setup->listener,
        .context = setup->context,
    };
    frames_open(self);
    fairness_open(self);
    visibility_open(
        self, (vision_settings){setup->view_radius, setup->team_vision, setup->walls_block_sight},
        body_note_sighting);
    moves_open(self, crowd_observer);
    ground_open(self);
    queries_open(self, setup->seed);
    agents_open(self);
    return self;
}

void room_free(room *self) {
    if (!self)
        return;
    ASSERT(!self->first_task);
    jobs_abandon(self, NULL);
    zones_close(self);
    agents_close(self);
    orders_close(self);
    crowd_close(self);
    players_close(self);
    queries_close(self);
    ground_close(self);
    moves_close(self);
    visibility_close(self);
    fairness_close(self);
    frames_close(self);
    map_release(self->map);
    schedule_free(&self->alarms);
    array_free(&self->path);
    array_free(&self->other_path);
    free(self->detail);
    free(self->profiles);
    free(self);
}

uint64_t room_next_due(const room *self) {
    uint64_t alarm = alarms_next(self), map = ground_map_due(self),
             docking = ground_docking_due(self);
    uint64_t expiry = ground_expiry_due(self), look = visibility_look_due(self),
             crossing = zones_due(self);
    uint64_t ground = SMALLER(map, SMALLER(docking, expiry));
    return SMALLER(SMALLER(ground, crossing), SMALLER(alarm, look));
}

// Each alarm rings at its own time, however late the room is woken.
static void ring_next(room *self) {
    uint64_t due = room_next_due(self);
    self->now = LARGER(due, self->now);
    fairness_forget_maps(self, self->now);
    charge(self, WORK_TO_WAKE);
    self->change_count++;
    if (zones_due(self) == due)
        zones_wake(self);
    else if (ground_map_due(self) == due)
        ground_send_map(self);
    else if (ground_docking_due(self) == due)
        ground_start_docking(self);
    else if (ground_expiry_due(self) == due)
        ground_expire(self);
    else if (visibility_look_due(self) == due)
        visibility_look(self);
    else
        agent_wake(self, alarms_first_agent(self));
}

bool room_catch_up(room *self, uint64_t now, uint64_t budget) {
    uint64_t work_before = self->work;
    now = LARGER(SMALLER(now, TIME_LIMIT), self->now);
    while (self->first_task || room_next_due(self) <= now) {
        if (self->work - work_before >= budget)
            return false;
        if (!tasks_step(self))
            ring_next(self);
    }
    self->now = now;
    fairness_forget_maps(self, now);
    return true;
}

static const refusal closed = {.reason = REASON_REMOVED, .detail = "the room was closed"};

static bool finish_closing(room *self, void *unused) {
    (void)unused;
    jobs_abandon(self, &closed);
    ground_shut_down(self);
    ASSERT(self->unanswered == 0);
    return true;
}

// A snapshot has nothing that these change.
static bool leaves_no_trace(const room_input *input) {
    input_kind kind = input->kind;
    if (kind == INPUT_JOB_DONE)
        return input->job_done.job && room_job_kind(input->job_done.job) == JOB_QUERY;
    return kind == INPUT_ADVANCE || kind == INPUT_GET_ROOM || kind == INPUT_GET_AGENT ||
           kind == INPUT_GET_POSITIONS || kind == INPUT_SAMPLE_POSITION ||
           kind == INPUT_FIND_PATH || kind == INPUT_RAYCAST || kind == INPUT_FIND_AGENTS;
}

void room_take(room *self, const room_input *input) {
    ASSERT(!self->first_task);
    self->change_count += !leaves_no_trace(input);
    charge(self, WORK_TO_TAKE_INPUT);
    switch (input->kind) {
    case INPUT_ADVANCE:
        break;
    case INPUT_JOB_DONE:
        job_take_back(self, input->job_done);
        break;
    case INPUT_PLAYER_CONNECTED:
        players_connect(self, input->player_id);
        break;
    case INPUT_PLAYER_DISCONNECTED:
        players_disconnect(self, input->player_id);
        break;
    case INPUT_MAP_LOADED:
        players_load_map(self, input->player_id, input->map_version);
        break;
    case INPUT_CLIENT_MOVE:
        self->unanswered++;
        move_agent(self, input);
        break;
    case INPUT_DAEMON_STALLED:
        fairness_note_stall(self, input->stall_length);
        break;
    case INPUT_CLOSE:
        agents_shut_down(self, closed);
        zones_shut_down(self);
        task_start(self, finish_closing, 0);
        break;
#define DISPATCH(KIND, name, handler, ...)                                                         \
    case INPUT_##KIND:                                                                             \
        ASSERT(!room_is_placing(self));                                                            \
        self->unanswered++;                                                                        \
        handler(self, input);                                                                      \
        break;
        ROOM_REQUESTS(DISPATCH, NO_FIELD)
#undef DISPATCH
    }
}

void room_apply(room *self, uint64_t now, const room_input *input) {
    room_catch_up(self, now, UINT64_MAX);
    room_take(self, input);
    room_catch_up(self, now, UINT64_MAX);
}

uint64_t room_work(const room *self) {
    return self->work;
}

uint64_t room_change_count(const room *self) {
    return self->change_count;
}

uint64_t room_time(const room *self) {
    return self->now;
}

void room_skip_until(room *self, uint64_t wall_clock) {
    self->wall_clock = SMALLER(wall_clock, TIME_LIMIT);
}

uint64_t room_next_wake(const room *self) {
    uint64_t due = room_next_due(self), forgetting = fairness_next_forgetting(self);
    return SMALLER(due, forgetting);
}

room_map room_current_map(const room *self) {
    return (room_map){self->map, self->generation, frames_glides(self)->items,
                      frames_glides(self)->count};
}

uint32_t room_agent_count(const room *self) {
    return self->agents.count;
}

uint32_t room_connected_count(const room *self) {
    return self->connected.count;
}

bool room_agent_position(const room *self, uint32_t agent_id, vec3 *position) {
    const agent *mover = find_agent(self, agent_id);
    if (mover)
        *position = agent_world_position(self, mover, self->now);
    return mover;
}

bool room_agent_facts(const room *self, uint32_t agent_id, agent_facts *out) {
    const agent *mover = find_agent(self, agent_id);
    if (mover)
        *out =
            (agent_facts){agent_describe(self, mover), mover->traits, visibility_hidden_from(mover),
                          visibility_seen_by(mover), profile_of(self, mover)->base_offset};
    return mover;
}

bool room_player_facts(const room *self, uint32_t player_id, player_facts *out) {
    const player *member = find_player(self, player_id);
    if (member)
        *out = (player_facts){member->team, member->is_spectator, member->connected};
    return member;
}

movement_settings room_movement(const room *self) {
    return self->movement;
}

vision_settings room_vision(const room *self) {
    return visibility_settings(self);
}
