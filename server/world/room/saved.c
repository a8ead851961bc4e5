#include "world/room/saved.h"

#include "world/core/alarms.h"
#include "world/core/beats.h"
#include "world/crowd/saved.h"
#include "world/fairness/saved.h"
#include "world/ground/saved.h"
#include "world/move/saved.h"
#include "world/query/queries.h"
#include "world/space/forecast.h"
#include "world/space/saved.h"
#include "world/space/trajectory.h"
#include "world/vision/saved.h"
#include "world/zones/saved.h"

// For each millisecond that was lost, more than a room can have used.
#define LEAP_PER_MS 16u

const saved_section saved_sections[] = {
    {&saved_room, 0},
    {&saved_ground, offsetof(room, ground)},
    {&saved_frames, offsetof(room, frames)},
    {&saved_room_fairness, offsetof(room, fairness)},
    {&saved_room_visibility, offsetof(room, visibility)},
    {&saved_room_moves, offsetof(room, moves)},
    {&saved_queries, offsetof(room, queries)},
    {&saved_room_zones, offsetof(room, zones)},
    {&saved_spawns, offsetof(room, spawns)},
    {0},
};

void room_note_restart(room *self, room_restart restart) {
    uint32_t leap = SMALLER(restart.lost, RESTART_LOST_LIMIT_MS) * LEAP_PER_MS;
    self->generation += leap;
    self->wall_clock = 0;
    fairness_note_restart(self, restart.now, restart.outage);
    ground_note_restart(self);
    queries_note_restart(self);
    for (uint32_t i = 0; i < self->seats.count; i++)
        if (self->seats.items[i])
            self->seats.items[i]->has_missed_restart = true;
    for (uint32_t i = 0; i < self->agents.count; i++) {
        moves_note_restart(self, self->agents.items[i], leap);
        fairness_excuse_restart(self, self->agents.items[i], restart.now);
    }
    zones_note_restart(self);
    visibility_note_restart(self);
}

// Enough to tell whether paths that were found for it still hold.
typedef struct saved_profile {
    char name[PROFILE_NAME_LIMIT + 1];
    uint64_t areas;
    nav_agent_type agent_type;
    uint32_t radius;
} saved_profile;

static const void *get_profile(saving *to, const void *owner, uint32_t *cursor, void *record) {
    (void)owner;
    if (*cursor == to->room->profile_count)
        return NULL;
    const agent_profile *profile = &to->room->profiles[(*cursor)++];
    saved_profile *saved = record;
    *saved = (saved_profile){"", profile->ground.areas, profile->ground.agent_type,
                             profile->ground.radius};
    memcpy(saved->name, profile->name, sizeof saved->name);
    return saved;
}

static void put_profile(loading *from, void *owner, void *record) {
    const room *self = owner;
    const saved_profile *saved = record;
    array_push(&from->profiles, NAV_NONE);
    array_push(&from->profile_names, memory_format("%s", saved->name));
    for (uint32_t i = 0; i < self->profile_count; i++) {
        const nav_profile *ground = &self->profiles[i].ground;
        if (strcmp(self->profiles[i].name, saved->name) != 0)
            continue;
        *array_last(&from->profiles) = i;
        from->is_reshaped[i] =
            ground->areas != saved->areas || ground->radius != saved->radius ||
            ground->agent_type.is_set != saved->agent_type.is_set ||
            (ground->agent_type.is_set && ground->agent_type.id != saved->agent_type.id);
    }
}

static const void *get_beat(saving *to, const void *owner, uint32_t *cursor, void *record) {
    const room *self = to->room;
    (void)owner, (void)cursor;
    *(uint64_t *)record = self->now + LONGEST_BEAT_MS -
                          (self->now + LONGEST_BEAT_MS - self->beat_phase) % LONGEST_BEAT_MS;
    return record;
}

static void put_beat(loading *from, void *owner, void *record) {
    (void)owner;
    from->room->beat_phase = (uint32_t)(*(uint64_t *)record % LONGEST_BEAT_MS);
}

static const saved_adapter beats = {get_beat, put_beat, NULL};

static const void *get_player(saving *to, const void *owner, uint32_t *cursor, void *record) {
    const player *found = NULL;
    (void)owner, (void)record;
    while (!found && *cursor < to->room->seats.count)
        found = to->room->seats.items[(*cursor)++];
    return found;
}

static void put_player(loading *from, void *owner, void *record) {
    room *self = owner;
    const player *saved = record;
    if (!load_requires(from, saved->id && !find_player(self, saved->id),
                       "a player has no id of its own"))
        return;
    player *member = memory_copy(saved, 1, sizeof *saved);
    member->seat = self->seats.count;
    if (member->has_map)
        memcpy(member->loaded_version, map_version(self->map), MAP_VERSION_SIZE);
    array_push(&self->seats, member);
    id_map_put(&self->players_by_id, member->id, member);
}

static const void *get_agent(saving *to, const void *owner, uint32_t *cursor, void *record) {
    (void)owner, (void)record;
    if (*cursor == to->room->agents.count)
        return NULL;
    agent *mover = to->room->agents.items[(*cursor)++];
    trajectory_forget_stale(to->room, mover);
    return to->agent = mover;
}

static void *make_agent(loading *from, void *owner) {
    (void)owner;
    agent *mover = from->agent = NEW(agent, 1);
    mover->slot = from->room->agents.count;
    alarms_clear(from->room, mover);
    array_push(&from->room->agents, mover);
    return mover;
}

static void put_agent(loading *from, void *owner, void *record) {
    room *self = from->room;
    agent *mover = record;
    (void)owner;
    load_requires(from, mover->id && !find_agent(self, mover->id), "it has no id of its own");
    if (!load_requires(from, !mover->frame || frames_find_glide(self, part_of_frame(mover->frame)),
                       "its part does not glide"))
        return;
    id_map_put(&self->agents_by_id, mover->id, mover);
    agent_set_owner(self, mover, mover->owner);
    alarms_restored(self, mover);
    moves_restored(from, mover);
    if (from->has_failed)
        return;
    crowd_restored(from, mover);
    moves_fit_to_ground(from, mover);
    from->agent = NULL;
}

static const saved_adapter profiles = {get_profile, put_profile, NULL},
                           players = {get_player, put_player, NULL};
const saved_adapter saved_agents = {get_agent, put_agent, make_agent};

static void room_restored(loading *from, void *value) {
    load_requires(from, ((room *)value)->generation > 0, "it has no generation");
}

// clang-format off
#define SAVED_STRUCT saved_profile
SAVED_TYPE(saved_profile_type, "SavedProfile", NULL,
    SAVE(1, name, AS_TEXT),
    SAVE(2, areas, AS_U64),
    SAVE_IF(3, agent_type.is_set, agent_type.id, AS_U32),
    SAVE(4, radius, AS_U32));
#undef SAVED_STRUCT

#define SAVED_STRUCT player
SAVED_TYPE(saved_player, "SavedPlayer", NULL,
    SAVE(1, id, AS_U32),
    SAVE(2, team, AS_UP_TO(ROOM_TEAM_COUNT - 1)),
    SAVE(3, has_map, AS_FLAG),
    SAVE(4, is_spectator, AS_FLAG),
    DERIVED(loaded_version), DERIVED(seat), DERIVED(agents), DERIVED(has_missed_restart),
    UNSAVED(handle), UNSAVED(connected), UNSAVED(connected_slot));
#undef SAVED_STRUCT

#define SAVED_STRUCT agent
SAVED_TYPE(saved_agent, "SavedAgent", NULL,
    SAVE(1, id, AS_U32),
    SAVE(2, owner, AS_U32),
    SAVE(3, profile, AS_PROFILE),
    SAVE(4, frame, AS_FRAME),
    SAVE(5, speed, AS_UP_TO(SPEED_LIMIT)),
    SAVE(6, condition, AS_UP_TO(CONDITION_COUNT - 1)),
    SAVE(7, traits.radius, AS_UP_TO(BODY_RADIUS_LIMIT)),
    SAVE(8, traits.priority, AS_U32),
    SAVE_REQUIRED(9, trajectory, saved_trajectory),
    SAVE_REQUIRED(10, moves, saved_agent_moves),
    SAVE_REQUIRED(11, fairness, saved_agent_fairness),
    SAVE_REQUIRED(12, visibility, saved_agent_visibility),
    SAVE_OPTIONAL(13, body, saved_body),
    SAVE_OPTIONAL(14, following, saved_following),
    SAVE_OPTIONAL(15, patrol, saved_patrol),
    SAVE_BY(16, saved_forecast_time, uint64_t, 0, AS_PAST),
    SAVE_BY(17, saved_charge, flat_box, 0, AS(saved_flat_box)),
    SAVE(18, alarms[ALARM_INDEX], AS_DEADLINE),
    SAVE(19, alarms[ALARM_CONDITION], AS_DEADLINE),
    SAVE(20, alarms[ALARM_CONTACT], AS_DEADLINE),
    SAVE(21, alarms[ALARM_ARRIVAL], AS_DEADLINE),
    SAVE(22, alarms[ALARM_QUEUE], AS_DEADLINE),
    SAVE(23, alarms[ALARM_ORDER], AS_DEADLINE),
    SAVE(24, alarms[ALARM_STEERING], AS_DEADLINE),
    SAVE(25, has_body, AS_FLAG),
    SAVE(26, traits.teams, AS_U32),
    SAVE(27, traits.sight_radius, AS_U32),
    SAVE(28, base_speed, AS_UP_TO(SPEED_LIMIT)),
    SAVE_BY(29, saved_visits, void *, 0, AS(saved_agent_zones)),
    ADAPTED(zones), DERIVED(covers),
    ADAPTED(entry), ADAPTED(charge_slot),
    DERIVED(player), DERIVED(radius), DERIVED(slot), DERIVED(owned_slot), DERIVED(next_alarm),
    // These are for viewers.
    UNSAVED(alarms[ALARM_VISIBILITY]), UNSAVED(alarms[ALARM_SLICE]));
#undef SAVED_STRUCT

#define SAVED_STRUCT room
SAVED_TYPE(saved_room, "SavedRoom", room_restored,
    SAVE(10, generation, AS_EPOCH),
    SAVE_BY(11, profiles, saved_profile, PROFILE_LIMIT, AS(saved_profile_type)),
    SAVE_BY(12, players, player, ROOM_PLAYER_LIMIT, AS(saved_player)),
    SAVE_BY(13, saved_holds_all, bool, 0, AS_FLAG),
    SAVE_BY(14, saved_has_zones, bool, 0, AS_FLAG),
    SAVE_BY(15, beats, uint64_t, 0, AS_TIME), ADAPTED(beat_phase),
    // By saved_sections.
    ADAPTED(map), ADAPTED(ground), ADAPTED(frames), ADAPTED(fairness), ADAPTED(visibility),
    ADAPTED(moves), ADAPTED(queries), ADAPTED(spawns), ADAPTED(seats), ADAPTED(agents),
    DERIVED(now), DERIVED(players_by_id), DERIVED(agents_by_id), DERIVED(alarms),
    DERIVED(unanswered), DERIVED(index), DERIVED(crowd), DERIVED(charges),
    ADAPTED(zones),
    // The new host's.
    UNSAVED(profiles), UNSAVED(profile_count), UNSAVED(movement), UNSAVED(scratch),
    UNSAVED(listener), UNSAVED(context), UNSAVED(wall_clock), UNSAVED(connected), UNSAVED(everyone),
    UNSAVED(work), UNSAVED(change_count), UNSAVED(first_task), UNSAVED(last_task), UNSAVED(jobs),
    UNSAVED(job_count), UNSAVED(path), UNSAVED(other_path), UNSAVED(detail));
// clang-format on
