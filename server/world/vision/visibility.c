// What changes who sees whom. There are three ways to know it: by teams alone, with nothing stored;
// by a view radius; and by fog, which a room takes to for good once it needs more than those.
#include "world/vision/private.h"
#include "world/vision/sight.h"

void visibility_open(room *self, vision_settings settings, sighting_observer *on_sighting) {
    room_visibility *own = self->visibility = NEW(room_visibility, 1);
    uint32_t view_radius = own->view_radius = settings.view_radius;
    own->team_vision = settings.team_vision;
    own->walls_block_sight = settings.walls_block_sight;
    own->on_sighting = on_sighting;
    own->next_look = ROOM_NEVER;
    if (own->team_vision || own->walls_block_sight)
        fog_open(self);
    // Wider than the view radius, so that an agent on the edge does not flicker.
    own->subjects.cell_size = own->eyes.cell_size = (int64_t)view_radius + view_radius / 10 + 1;
}

void visibility_close(room *self) {
    room_visibility *own = self->visibility;
    fog_close(self);
    sight_close(self);
    array_free(&own->spectators);
    id_map_free(&own->subjects.cells);
    id_map_free(&own->eyes.cells);
    array_free(&own->crossed);
    array_free(&own->listed);
    audience_free(&own->whole);
    audience_free(&own->sliced);
    array_free(&own->slice_corners);
    array_free(&own->slice_links);
    free(own);
}

static bool has_fog(const room *self) {
    return self->visibility->fog;
}

static bool has_radius(const room *self) {
    return self->visibility->view_radius && !has_fog(self);
}

bool visibility_gives_away(const room *self, const agent *mover, const agent *subject) {
    if (subject->visibility->hidden_from || !has_fog(self))
        return subject->visibility->hidden_from;
    if (self->visibility->team_vision)
        return fog_seen_by(mover) & ~fog_seen_by(subject);
    const key_array *viewers = &mover->visibility->viewers;
    for (uint32_t word = 0; word < viewers->count; word++)
        if (viewers->items[word] & ~word_of(&subject->visibility->viewers, word))
            return true;
    return false;
}

vision_settings visibility_settings(const room *self) {
    const room_visibility *own = self->visibility;
    return (vision_settings){own->view_radius, own->team_vision, own->walls_block_sight};
}

uint32_t visibility_hidden_from(const agent *subject) {
    return subject->visibility->hidden_from;
}

uint32_t visibility_seen_by(const agent *subject) {
    return subject->visibility->fog ? fog_seen_by(subject) : 0;
}

bool visibility_shows(const room *self, const player *viewer, const agent *subject) {
    return keeps_viewers(self) ? is_in_view(viewer, subject) : may_see(viewer, subject);
}

// It comes between tasks, so that none of them finds the room half changed.
static void call_for_fog(room *self) {
    if (!has_fog(self))
        self->visibility->next_look = self->now;
}

uint64_t visibility_look_due(const room *self) {
    return self->visibility->next_look;
}

void visibility_look(room *self) {
    if (has_fog(self))
        looks_start(self);
    else
        fog_take_over(self);
}

// Zones wake before a look does, and publish the moves of those whom they slow.
void visibility_expect_covers(room *self) {
    call_for_fog(self);
    if (!has_fog(self))
        fog_take_over(self);
}

void visibility_note_cover(room *self, agent *subject) {
    if (has_fog(self))
        fog_note_cover(self, subject);
    else
        call_for_fog(self);
}

void visibility_note_map(room *self) {
    sight_note_map(self);
    if (self->visibility->walls_block_sight)
        looks_review_all(self);
}

void visibility_note_obstacle(room *self, uint32_t id) {
    if (sight_note_obstacle(self, id) && self->visibility->walls_block_sight)
        looks_review_all(self);
}

void visibility_restate(room *self, agent *subject) {
    if (has_fog(self))
        fog_note_agent(self, subject);
    restate_route(self, subject);
}

void visibility_note_traits(room *self, agent *subject, agent_traits before) {
    if (subject->traits.teams != before.teams)
        visibility_restate(self, subject);
    else if (has_fog(self))
        fog_note_agent(self, subject);
    if (has_radius(self) && subject->traits.sight_radius)
        call_for_fog(self);
}

void visibility_update(room *self, agent *subject) {
    if (has_radius(self))
        radius_look(self, subject);
}

static void open_eye_if_owned(room *self, agent *subject) {
    if (has_radius(self) && subject->player && subject->player->connected)
        radius_open_eye(self, subject, true);
}

void visibility_add_agent(room *self, agent *subject, uint32_t hidden_from) {
    subject->visibility = NEW(agent_visibility, 1);
    subject->visibility->hidden_from = hidden_from;
    subject->visibility->was_hidden = hidden_from != 0;
    if (has_fog(self)) {
        fog_add_agent(self, subject);
    } else if (!has_radius(self)) {
        visibility_publish_state(self, subject);
    } else if (subject->traits.sight_radius) {
        call_for_fog(self);
    } else {
        open_eye_if_owned(self, subject);
        radius_look(self, subject);
    }
    if (has_radius(self) && !subject->visibility->as_subject.cell &&
        self->visibility->spectators.count) {
        uint64_t seats[SEAT_WORDS] = {0};
        mark_spectators(self, seats);
        viewers_set(self, subject, seats);
    }
}

void visibility_remove_agent(room *self, agent *subject) {
    receivers_of(self, subject);
    send_gone(self, subject);
    if (has_fog(self))
        fog_remove_agent(self, subject);
    grid_remove(&self->visibility->subjects, &subject->visibility->as_subject);
    radius_close_eye(self, subject, true);
}

void visibility_free_agent(room *self, agent *subject) {
    agent_visibility *own = subject->visibility;
    if (own->fog)
        fog_free_agent(self, subject);
    grid_remove(&self->visibility->subjects, &own->as_subject);
    grid_remove(&self->visibility->eyes, &own->as_eye);
    array_free(&own->viewers);
    free(own);
}

// With nothing stored: makes the receivers those who see it now and did not before, or the reverse.
static void list_changed(room *self, const agent *subject, uint32_t old_owner,
                         uint32_t old_hidden_from, bool sees) {
    receivers_clear(self);
    for (uint32_t i = 0; i < self->connected.count; i++) {
        const player *viewer = self->connected.items[i];
        bool saw = viewer->is_spectator || old_owner == viewer->id ||
                   !(old_hidden_from >> viewer->team & 1);
        if (saw != sees && may_see(viewer, subject) == sees)
            receivers_add(self, viewer, subject);
    }
    charge(self, self->connected.count / SCANNED_PER_UNIT);
}

void visibility_hide(room *self, agent *subject, uint32_t hidden_from) {
    agent_visibility *own = subject->visibility;
    uint32_t before = own->hidden_from;
    own->hidden_from = hidden_from;
    own->was_hidden |= hidden_from != 0;
    if (keeps_viewers(self)) {
        (has_fog(self) ? fog_note_hiding : radius_review)(self, subject);
        return;
    }
    list_changed(self, subject, subject->owner, before, true);
    send_agent(self, subject, false);
    list_changed(self, subject, subject->owner, before, false);
    send_gone(self, subject);
}

void visibility_set_owner(room *self, agent *subject, uint32_t owner) {
    uint32_t before = subject->owner;
    radius_close_eye(self, subject, true);
    agent_set_owner(self, subject, owner);
    if (keeps_viewers(self)) {
        (has_fog(self) ? fog_note_agent : radius_review)(self, subject);
    } else {
        list_changed(self, subject, before, subject->visibility->hidden_from, false);
        send_gone(self, subject);
    }
    receivers_of(self, subject);
    send_agent(self, subject, true);
    open_eye_if_owned(self, subject);
    visibility_update(self, subject);
}

typedef struct viewer_change {
    player *viewer;
    uint32_t old_team;
    bool was_spectator;
} viewer_change;

static void send_to(room *self, const player *viewer, agent *subject, bool restates) {
    receivers_clear(self);
    receivers_add(self, viewer, subject);
    send_agent(self, subject, restates);
}

static void open_own_eye(room *self, agent *subject, void *state) {
    if (subject->player == ((viewer_change *)state)->viewer)
        radius_open_eye(self, subject, false);
}

static void introduce(room *self, agent *subject, void *state) {
    player *viewer = ((viewer_change *)state)->viewer;
    if (has_fog(self))
        fog_note_viewer(self, viewer, subject);
    else if (!has_radius(self) && may_see(viewer, subject))
        send_to(self, viewer, subject, false);
    else if (has_radius(self) && (subject->visibility->as_subject.cell || viewer->is_spectator ||
                                  is_in_view(viewer, subject)))
        radius_review_pair(self, viewer, subject);
}

static void start_introducing(room *self, void *state) {
    *(viewer_change *)sweep_start(self, introduce, NULL, sizeof(viewer_change)) =
        *(viewer_change *)state;
}

// A connected player joins the counts and lists that its role puts it in, or leaves them.
static void enrol(room *self, player *viewer, bool joins) {
    player_array *spectators = &self->visibility->spectators;
    self->visibility->connected_by_team[viewer->team] += joins ? 1 : UINT32_MAX;
    if (viewer->is_spectator && joins)
        array_push(spectators, viewer);
    for (uint32_t i = 0; viewer->is_spectator && !joins && i < spectators->count; i++)
        if (spectators->items[i] == viewer)
            spectators->items[i] = spectators->items[--spectators->count];
}

void visibility_add_player(room *self, player *viewer) {
    viewer_change change = {.viewer = viewer};
    enrol(self, viewer, true);
    if (!has_radius(self))
        start_introducing(self, &change);
    else if (viewer->agents.count || viewer->is_spectator)
        *(viewer_change *)sweep_start(self, open_own_eye, start_introducing, sizeof change) =
            change;
}

static void forget(room *self, agent *subject, void *state) {
    const player *viewer = ((viewer_change *)state)->viewer;
    if (is_in_view(viewer, subject))
        flip_bit(&subject->visibility->viewers, viewer->seat);
    if (has_fog(self))
        fog_forget_viewer(self, viewer, subject);
    else if (subject->player == viewer)
        radius_close_eye(self, subject, false);
}

void visibility_remove_player(room *self, player *viewer) {
    enrol(self, viewer, false);
    if (has_fog(self) || (has_radius(self) && (viewer->agents.count || viewer->is_spectator)))
        ((viewer_change *)sweep_start(self, forget, NULL, sizeof(viewer_change)))->viewer = viewer;
}

static void see_in_new_role(room *self, agent *subject, void *state) {
    const viewer_change *change = state;
    player *viewer = change->viewer;
    if (subject->player == viewer) {
        visibility_restate(self, subject);
        return;
    }
    if (!viewer->connected)
        return;
    bool saw =
        keeps_viewers(self)
            ? is_in_view(viewer, subject)
            : change->was_spectator || !(subject->visibility->hidden_from >> change->old_team & 1);
    if (keeps_viewers(self) || !saw)
        introduce(self, subject, state);
    else if (!may_see(viewer, subject))
        emit_to_player(self, viewer,
                       (room_output){.kind = OUTPUT_AGENT_GONE, .agent_id = subject->id});
    if (saw && visibility_shows(self, viewer, subject) && !gets_slices(self, viewer, subject) &&
        subject->alarms[ALARM_SLICE] != ROOM_NEVER)
        send_to(self, viewer, subject, true);
}

static void start_seeing_in_new_role(room *self, void *state) {
    *(viewer_change *)sweep_start(self, see_in_new_role, NULL, sizeof(viewer_change)) =
        *(viewer_change *)state;
}

static void open_eye_for_new_team(room *self, agent *subject, void *state) {
    if (subject->player == ((viewer_change *)state)->viewer)
        fog_note_teams(self, subject);
}

void visibility_set_role(room *self, player *viewer, uint32_t team, bool is_spectator) {
    if (team == viewer->team && is_spectator == viewer->is_spectator)
        return;
    viewer_change change = {viewer, viewer->team, viewer->is_spectator};
    if (self->visibility->team_vision && viewer->agents.count)
        *(viewer_change *)sweep_start(self, open_eye_for_new_team, start_seeing_in_new_role,
                                      sizeof change) = change;
    else
        start_seeing_in_new_role(self, &change);
    if (viewer->connected)
        enrol(self, viewer, false);
    viewer->team = team;
    viewer->is_spectator = is_spectator;
    if (viewer->connected)
        enrol(self, viewer, true);
}
