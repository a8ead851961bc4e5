// The way into a room: its subsystems' lives, its clock, and the dispatch of its inputs.
#include "world/core/alarms.h"
#include "world/core/emit.h"
#include "world/core/jobs.h"
#include "world/crowd/following.h"
#include "world/fairness/fairness.h"
#include "world/fairness/grants.h"
#include "world/ground/ground.h"
#include "world/query/queries.h"
#include "world/room/agents.h"
#include "world/room/players.h"
#include "world/space/trajectory.h"
#include "world/vision/visibility.h"

// Thousands of years, with room to add any duration and to count in a double.
#define TIME_LIMIT ((uint64_t)1 << 50)

room *room_new(const room_setup *setup, uint64_t now) {
    const world_settings *settings = &setup->settings;
    room *self = NEW(room, 1);
    *self = (room){
        .now = SMALLER(now, TIME_LIMIT),
        .map = map_retain(setup->map),
        .generation = 1,
        .profiles = memory_copy(settings->profiles, settings->profile_count, sizeof(agent_profile)),
        .profile_count = settings->profile_count,
        .movement = settings->movement,
        .scratch = setup->scratch,
        .listener = setup->listener,
        .context = setup->context,
    };
    fairness_open(self);
    visibility_open(self, setup->view_radius);
    moves_open(self, following_observer);
    ground_open(self);
    queries_open(self, setup->seed);
    agents_open(self);
    return self;
}

void room_free(room *self) {
    if (!self)
        return;
    jobs_abandon(self, NULL);
    agents_close(self);
    players_close(self);
    queries_close(self);
    ground_close(self);
    moves_close(self);
    visibility_close(self);
    fairness_close(self);
    map_release(self->map);
    schedule_free(&self->alarms);
    array_free(&self->path);
    array_free(&self->other_path);
    free(self->detail);
    free(self->profiles);
    free(self);
}

// Each alarm rings at its own time, however late the room is woken.
static void advance(room *self, uint64_t now) {
    for (uint64_t due; (due = alarms_next(self)) <= now;) {
        self->now = LARGER(due, self->now);
        fairness_forget_maps(self, self->now);
        agent_wake(self, alarms_first_agent(self));
    }
    self->now = now;
    fairness_forget_maps(self, now);
}

static void close_down(room *self) {
    const refusal closed = refused_as(REASON_REMOVED, "the room was closed");
    for (uint32_t i = 0; i < self->agents.count; i++) {
        moves_shut_down(self, self->agents.items[i], closed);
        alarms_clear(self, self->agents.items[i]);
    }
    jobs_abandon(self, &closed);
    ASSERT(self->unanswered == 0);
}

static void dispatch(room *self, const room_input *input) {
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
    case INPUT_CLOSE:
        close_down(self);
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
    advance(self, LARGER(SMALLER(now, TIME_LIMIT), self->now));
    dispatch(self, input);
    advance(self, self->now);
}

uint64_t room_next_wake(const room *self) {
    uint64_t alarm = alarms_next(self), forgetting = fairness_next_forgetting(self);
    return SMALLER(alarm, forgetting);
}

room_map room_current_map(const room *self) {
    return (room_map){self->map, self->generation};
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
        *position = to_wire(profile_of(self, mover), agent_position(self, mover));
    return mover;
}
