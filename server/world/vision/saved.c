#include "world/vision/saved.h"

#include "world/vision/fog.h"

void visibility_note_restart(room *self) {
    if (self->visibility->fog)
        fog_start_afresh(self);
}

// Without team_vision, the sides are connections.
static const void *get_sighting(saving *to, const void *owner, uint32_t *cursor, void *record) {
    (void)cursor, (void)record;
    return to->room->visibility->team_vision ? ((const agent_visibility *)owner)->fog : NULL;
}

static void *make_sighting(loading *from, void *owner) {
    room_visibility *all = from->room->visibility;
    load_requires(from, all->team_vision, "teams see it in a room with no team_vision");
    if (!all->fog)
        all->fog = NEW(room_fog, 1);
    return ((agent_visibility *)owner)->fog = NEW(agent_fog, 1);
}

static const void *get_has_fog(saving *to, const void *owner, uint32_t *cursor, void *record) {
    (void)to, (void)cursor;
    *(bool *)record = ((const room_visibility *)owner)->fog;
    return record;
}

static void put_has_fog(loading *from, void *owner, void *record) {
    (void)owner;
    if (*(bool *)record)
        fog_open(from->room);
}

static void visibility_restored(loading *from, void *value) {
    room *self = from->room;
    vision_settings settings = visibility_settings(self);
    sighting_observer *on_sighting = ((room_visibility *)value)->on_sighting;
    bool had_fog = self->visibility->fog;
    visibility_close(self);
    visibility_open(self, settings, on_sighting);
    if (had_fog && !self->visibility->fog)
        fog_open(self);
    const obstacle_set *all = map_obstacles(self->map);
    for (const map_obstacle *each = obstacle_set_after(all, 0); each;
         each = obstacle_set_after(all, each->id))
        sight_note_obstacle(self, each->id);
}

static const saved_adapter sighting = {get_sighting, NULL, make_sighting},
                           has_fog = {get_has_fog, put_has_fog, NULL};

// clang-format off
#define SAVED_STRUCT fading
SAVED_TYPE(saved_fading, "SavedFading", NULL,
    SAVE(1, side, AS_UP_TO(ROOM_TEAM_COUNT - 1)),
    SAVE(2, until, AS_TIME));
#undef SAVED_STRUCT

#define SAVED_STRUCT agent_fog
SAVED_TYPE(saved_agent_fog, "SavedSighting", NULL,
    SAVE_ARRAY(1, sighted, 1, AS_U64),
    SAVE_ARRAY(2, fading, ROOM_TEAM_COUNT, AS(saved_fading)),
    SAVE(3, seen_by, AS_U32),
    // By fog_start_afresh.
    DERIVED(sees_for), DERIVED(range), DERIVED(far_slot), DERIVED(stirs), DERIVED(position),
    DERIVED(located_at), DERIVED(generation), DERIVED(has_point), DERIVED(point),
    DERIVED(last_step),
    DERIVED(scouted_from), DERIVED(scouted_until), DERIVED(alert_until), DERIVED(must_review),
    DERIVED(active_slot), DERIVED(witness), DERIVED(is_concealed), UNSAVED(doubted_teams));
#undef SAVED_STRUCT

#define SAVED_STRUCT agent_visibility
SAVED_TYPE(saved_agent_visibility, "SavedVisibility", NULL,
    SAVE(1, hidden_from, AS_U32),
    SAVE(2, was_hidden, AS_FLAG),
    SAVE(3, sliced_at, AS_PAST),
    SAVE_BY(4, sighting, agent_fog, 0, AS(saved_agent_fog)),
    ADAPTED(fog), UNSAVED(position), UNSAVED(as_subject), UNSAVED(as_eye), UNSAVED(viewers));
#undef SAVED_STRUCT

#define SAVED_STRUCT room_visibility
SAVED_TYPE(saved_room_visibility, "SavedRoom", visibility_restored,
    SAVE(50, view_radius, AS_U32),
    SAVE(51, team_vision, AS_FLAG),
    SAVE(52, walls_block_sight, AS_FLAG),
    SAVE_BY(53, has_fog, bool, 0, AS_FLAG),
    ADAPTED(fog), DERIVED(on_sighting), DERIVED(sight), DERIVED(next_look), DERIVED(rests_until),
    UNSAVED(connected_by_team), UNSAVED(spectators), UNSAVED(subjects), UNSAVED(eyes),
    UNSAVED(is_looking), UNSAVED(doubts), UNSAVED(whole), UNSAVED(sliced), UNSAVED(slice_corners),
    UNSAVED(slice_links), UNSAVED(crossed), UNSAVED(listed), UNSAVED(look_count));
// clang-format on
