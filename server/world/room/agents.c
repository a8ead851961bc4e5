#include "world/room/agents.h"

#include "world/core/alarms.h"
#include "world/core/emit.h"
#include "world/crowd/bodies.h"
#include "world/crowd/charges.h"
#include "world/crowd/orders.h"
#include "world/crowd/saved.h"
#include "world/fairness/fairness.h"
#include "world/fairness/grants.h"
#include "world/ground/ground.h"
#include "world/room/saved.h"
#include "world/space/agent_index.h"
#include "world/space/trajectory.h"
#include "world/vision/visibility.h"
#include "world/zones/saved.h"
#include "world/zones/zones.h"

#define DEPARTURE_LIMIT 1024

typedef struct departure {
    uint32_t agent_id, epoch;
    uint64_t until;
} departure;

typedef struct room_spawns {
    ARRAY(departure) departures;
} room_spawns;

// An id that is spawned again at once must not be judged by claims meant for the agent before.
static void note_departure(room *self, const agent *mover) {
    uint32_t stale = self->spawns->departures.count == DEPARTURE_LIMIT;
    while (stale < self->spawns->departures.count &&
           self->spawns->departures.items[stale].until < self->now)
        stale++;
    self->spawns->departures.count -= stale;
    if (stale)
        memmove(self->spawns->departures.items, self->spawns->departures.items + stale,
                self->spawns->departures.count * sizeof *self->spawns->departures.items);
    array_push(&self->spawns->departures,
               {mover->id, published_move(mover)->epoch, self->now + client_lag_limit(self)});
}

static uint32_t first_epoch(const room *self, uint32_t id) {
    for (uint32_t i = self->spawns->departures.count;
         i-- > 0 && self->spawns->departures.items[i].until >= self->now;)
        if (self->spawns->departures.items[i].agent_id == id)
            return self->spawns->departures.items[i].epoch + 1;
    return 0;
}

static refusal check_condition(uint32_t condition) {
    return condition < CONDITION_COUNT
               ? not_refused()
               : refused_as(REASON_MALFORMED, "condition must be FREE, ROOTED, DEAD or COMMANDED");
}

static refusal check_traits(room *self, agent_traits traits) {
    return traits.radius <= BODY_RADIUS_LIMIT
               ? not_refused()
               : refused_with(self, REASON_MALFORMED, "traits.radius is over %d mm",
                              BODY_RADIUS_LIMIT);
}

static refusal check_spawn(room *self, const spawn_agent_input *asked) {
    if (!asked->agent_id)
        return refused_as(REASON_MALFORMED, "agent_id is 0; number agents from 1");
    if (find_agent(self, asked->agent_id))
        return refused_with(self, REASON_ALREADY_EXISTS,
                            "agent %u is in the room; despawn it or use another id",
                            asked->agent_id);
    if (self->agents.count == ROOM_AGENT_LIMIT)
        return refused_with(self, REASON_LIMIT_EXCEEDED, "the room has %d agents; despawn some",
                            ROOM_AGENT_LIMIT);
    if (asked->face.is_set && !vec3_in_range(asked->face.value))
        return refused_as(REASON_MALFORMED, "face is out of range; scale it down");
    refusal why = check_condition(asked->condition);
    if (!why.reason)
        why = check_traits(self, asked->traits);
    if (!why.reason)
        why = check_speed(self, asked->speed);
    return why.reason ? why : check_position(asked->position, "position is missing");
}

static void add_agent(room *self, const spawn_agent_input *asked, uint32_t profile, place at) {
    agent *mover = NEW(agent, 1);
    *mover = (agent){
        .id = asked->agent_id,
        .profile = profile,
        .speed = asked->speed,
        .base_speed = asked->speed,
        .condition = asked->condition,
        .traits = asked->traits,
        .frame = at.frame,
        .slot = self->agents.count,
    };
    alarms_clear(self, mover);
    agent_set_owner(self, mover, asked->owner);
    charge(self, 2 * WORK_TO_START_MOVE);
    array_push(&self->agents, mover);
    id_map_put(&self->agents_by_id, mover->id, mover);
    trajectory_add_agent(self, mover);
    fairness_add_agent(self, mover);
    transform to_frame = frame_to_frame(self, WORLD_FRAME, at.frame);
    optional_vec3 face = {asked->face.is_set, transform_direction(&to_frame, asked->face.value)};
    moves_add_agent(self, mover, at.spot, face, first_epoch(self, mover->id));
    body_update(self, mover);
    zones_add_agent(self, mover);
    visibility_add_agent(self, mover, asked->hidden_from);
}

static void free_agent(room *self, agent *mover) {
    zones_free_agent(self, mover);
    index_remove(self, mover);
    body_free(mover);
    orders_free_agent(mover);
    moves_free_agent(mover);
    visibility_free_agent(self, mover);
    fairness_free_agent(mover);
    trajectory_free_agent(mover);
    array_free(&mover->covers);
    free(mover);
}

static bool shut_down_next(room *self, void *why) {
    if (!self->agents.count)
        return true;
    agent *mover = self->agents.items[--self->agents.count];
    moves_shut_down(self, mover, *(refusal *)why);
    alarms_clear(self, mover);
    id_map_remove(&self->agents_by_id, mover->id);
    free_agent(self, mover);
    charge(self, WORK_TO_WAKE);
    return false;
}

void agents_shut_down(room *self, refusal why) {
    *(refusal *)task_start(self, shut_down_next, sizeof why) = why;
}

void agents_open(room *self) {
    self->spawns = NEW(room_spawns, 1);
}

void agents_close(room *self) {
    for (uint32_t i = 0; i < self->agents.count; i++)
        free_agent(self, self->agents.items[i]);
    array_free(&self->agents);
    index_close(self);
    id_map_free(&self->agents_by_id);
    array_free(&self->spawns->departures);
    free(self->spawns);
}

static refusal spawn(room *self, const spawn_agent_input *asked) {
    uint32_t profile = 0;
    refusal why = check_spawn(self, asked);
    if (!why.reason)
        why = find_profile(self, asked->profile, &profile);
    if (why.reason)
        return why;
    const agent_profile *rules = &self->profiles[profile];
    const nav_view *view = map_view(self->map, profile);
    vec3 point = to_ground(rules, asked->position.value);
    place at;
    if (!sample_place(self, profile, point, &at))
        return refused_off_mesh(rules, view, point, "the position is not on the profile's ground");
    add_agent(self, asked, profile, at);
    return not_refused();
}

void agents_spawn(room *self, const room_input *input) {
    refusal why = spawn(self, &input->spawn_agent);
    if (why.reason) {
        reply_plainly(self, input, why);
        return;
    }
    agent_state state = agent_describe(self, *array_last(&self->agents));
    reply_to(self, input, (room_reply){.agent = &state});
}

void agents_despawn(room *self, const room_input *input) {
    agent *mover = agent_or_refuse(self, input, input->despawn_agent.agent_id);
    if (!mover)
        return;
    moves_refuse_all(self, mover, refused_as(REASON_STALE_VERSION, "the agent was despawned"));
    zones_remove_agent(self, mover);
    orders_remove_agent(self, mover);
    alarms_clear(self, mover);
    visibility_remove_agent(self, mover);
    if (mover->player && mover->player->connected)
        note_departure(self, mover);
    agent_set_owner(self, mover, 0);
    id_map_remove(&self->agents_by_id, mover->id);
    agent *last = self->agents.items[--self->agents.count];
    self->agents.items[mover->slot] = last;
    last->slot = mover->slot;
    free_agent(self, mover);
    reply_plainly(self, input, not_refused());
}

static refusal set_speed(room *self, agent *mover, uint32_t speed) {
    refusal why = check_speed(self, speed);
    if (!why.reason)
        zones_set_base_speed(self, mover, speed);
    return why;
}

void agents_set_speed(room *self, const room_input *input) {
    agent *mover = agent_or_refuse(self, input, input->set_speed.agent_id);
    if (mover)
        reply_plainly(self, input, set_speed(self, mover, input->set_speed.speed));
}

static void set_condition(room *self, agent *mover, agent_condition condition, uint32_t duration) {
    bool changes = condition != mover->condition;
    uint64_t ends = condition != CONDITION_FREE && duration ? self->now + duration : ROOM_NEVER;
    if (!changes && ends == mover->alarms[ALARM_CONDITION])
        return;
    bool was_commanded = mover->condition == CONDITION_COMMANDED;
    mover->condition = condition;
    alarm_set(self, mover, ALARM_CONDITION, ends);
    if (changes)
        fairness_note_pace(self, mover);
    if (condition == CONDITION_DEAD) {
        grants_clear(mover);
        orders_end(self, mover);
    }
    if (changes && is_held(mover))
        moves_halt(self, mover);
    else if (changes && condition == CONDITION_COMMANDED)
        moves_command(self, mover);
    else if (changes && was_commanded)
        moves_release(self, mover);
    if (changes)
        orders_note_mobility(self, mover);
    body_update(self, mover);
    visibility_publish_state(self, mover);
}

void agents_set_condition(room *self, const room_input *input) {
    const set_condition_input *asked = &input->set_condition;
    agent *mover = agent_or_refuse(self, input, asked->agent_id);
    if (!mover)
        return;
    refusal why = check_condition(asked->condition);
    if (!why.reason)
        set_condition(self, mover, asked->condition, asked->duration);
    reply_plainly(self, input, why);
}

void agents_set_visibility(room *self, const room_input *input) {
    agent *mover = agent_or_refuse(self, input, input->set_visibility.agent_id);
    if (!mover)
        return;
    visibility_hide(self, mover, input->set_visibility.hidden_from);
    body_update(self, mover);
    reply_plainly(self, input, not_refused());
}

void agents_set_profile(room *self, const room_input *input) {
    agent *mover = agent_or_refuse(self, input, input->set_profile.agent_id);
    if (!mover)
        return;
    uint32_t profile;
    refusal why = find_profile(self, input->set_profile.profile, &profile);
    if (!why.reason && profile != mover->profile) {
        why = ground_change_profile(self, mover, profile);
        body_update(self, mover);
        if (!why.reason)
            visibility_publish_state(self, mover);
    }
    reply_plainly(self, input, why);
}

void agents_set_traits(room *self, const room_input *input) {
    agent *mover = agent_or_refuse(self, input, input->set_traits.agent_id);
    if (!mover)
        return;
    refusal why = check_traits(self, input->set_traits.traits);
    if (!why.reason) {
        agent_traits before = mover->traits;
        mover->traits = input->set_traits.traits;
        visibility_note_traits(self, mover, before);
        zones_note_teams(self, mover);
        if (body_update(self, mover))
            visibility_publish_state(self, mover);
    }
    reply_plainly(self, input, why);
}

void agents_set_owner(room *self, const room_input *input) {
    agent *mover = agent_or_refuse(self, input, input->set_owner.agent_id);
    if (!mover)
        return;
    if (input->set_owner.owner != mover->owner) {
        moves_refuse_owner(self, mover, refused_as(REASON_UNAUTHORIZED, "the agent changed hands"));
        moves_forget_requests(mover);
        visibility_set_owner(self, mover, input->set_owner.owner);
        zones_note_teams(self, mover);
        body_update(self, mover);
        moves_serve_queue(self, mover);
    }
    reply_plainly(self, input, not_refused());
}

void agent_wake(room *self, agent *mover) {
    if (alarm_rings(self, mover, ALARM_INDEX))
        index_refresh(self, mover);
    if (alarm_rings(self, mover, ALARM_CONDITION))
        set_condition(self, mover, CONDITION_FREE, 0);
    if (alarm_rings(self, mover, ALARM_CONTACT))
        charges_check(self, mover);
    if (alarm_rings(self, mover, ALARM_ARRIVAL))
        moves_arrive(self, mover);
    if (alarm_rings(self, mover, ALARM_VISIBILITY))
        visibility_update(self, mover);
    if (alarm_rings(self, mover, ALARM_QUEUE))
        moves_serve_queue(self, mover);
    if (alarm_rings(self, mover, ALARM_ORDER))
        orders_check(self, mover);
    if (alarm_rings(self, mover, ALARM_STEERING))
        body_steer(self, mover);
    if (alarm_rings(self, mover, ALARM_SLICE))
        visibility_send_slice(self, mover);
    alarms_reschedule(self, mover);
}

static void agents_restored(loading *from, void *value) {
    (void)value;
    for (uint32_t i = 0; i < from->references.count; i++) {
        const agent_reference *each = &from->references.items[i];
        *each->place = find_agent(from->room, each->id);
        load_requires(from, *each->place, "it names an agent that it lacks");
    }
    followers_restored(from);
    zones_restored(from);
}

// clang-format off
#define SAVED_STRUCT departure
SAVED_TYPE(saved_departure, "SavedDeparture", NULL,
    SAVE(1, agent_id, AS_U32),
    SAVE(2, epoch, AS_EPOCH),
    SAVE(3, until, AS_TIME));
#undef SAVED_STRUCT

#define SAVED_STRUCT room_spawns
SAVED_TYPE(saved_spawns, "SavedRoom", agents_restored,
    SAVE_ARRAY(100, departures, DEPARTURE_LIMIT, AS(saved_departure)),
    SAVE_BY(101, saved_agents, agent, ROOM_AGENT_LIMIT, AS(saved_agent)));
// clang-format on
