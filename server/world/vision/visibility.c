// What changes who sees whom. Without a view radius nothing is stored: teams alone decide.
#include "world/vision/private.h"

void visibility_open(room *self, uint32_t view_radius) {
    room_visibility *own = self->visibility = NEW(room_visibility, 1);
    own->view_radius = view_radius;
    // Wider than the view radius, so that an agent on the edge does not flicker.
    own->subjects.cell_size = own->eyes.cell_size = (int64_t)view_radius + view_radius / 10 + 1;
}

void visibility_close(room *self) {
    room_visibility *own = self->visibility;
    id_map_free(&own->subjects.cells);
    id_map_free(&own->eyes.cells);
    audience_free(&own->whole);
    audience_free(&own->sliced);
    array_free(&own->slice_corners);
    array_free(&own->slice_links);
    free(own);
}

static bool has_radius(const room *self) {
    return self->visibility->view_radius;
}

bool visibility_is_hidden(const agent *subject) {
    return subject->visibility->hidden_from;
}

bool visibility_shows(const room *self, const player *viewer, const agent *subject) {
    return has_radius(self) ? is_in_view(viewer, subject) : may_see(viewer, subject);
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
    open_eye_if_owned(self, subject);
    if (has_radius(self))
        radius_look(self, subject);
    else
        visibility_publish_state(self, subject);
}

void visibility_remove_agent(room *self, agent *subject) {
    receivers_of(self, subject);
    send_gone(self, subject);
    grid_remove(&self->visibility->subjects, &subject->visibility->as_subject);
    radius_close_eye(self, subject, true);
}

void visibility_free_agent(room *self, agent *subject) {
    agent_visibility *own = subject->visibility;
    grid_remove(&self->visibility->subjects, &own->as_subject);
    grid_remove(&self->visibility->eyes, &own->as_eye);
    array_free(&own->viewers);
    free(own);
}

// Without a radius: makes the receivers those who see it now and did not before, or the reverse.
static void list_changed(room *self, const agent *subject, uint32_t old_owner,
                         uint32_t old_hidden_from, bool sees) {
    receivers_clear(self);
    for (uint32_t i = 0; i < self->connected.count; i++) {
        const player *viewer = self->connected.items[i];
        bool saw = old_owner == viewer->id || !(old_hidden_from >> viewer->team & 1);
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
    if (has_radius(self)) {
        radius_review(self, subject);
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
    if (has_radius(self)) {
        radius_review(self, subject);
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
    if (!has_radius(self) && may_see(viewer, subject))
        send_to(self, viewer, subject, false);
    else if (has_radius(self) && subject->visibility->as_subject.cell)
        radius_review_pair(self, viewer, subject);
}

static void start_introducing(room *self, void *state) {
    *(viewer_change *)sweep_start(self, introduce, NULL, sizeof(viewer_change)) =
        *(viewer_change *)state;
}

void visibility_add_player(room *self, player *viewer) {
    viewer_change change = {.viewer = viewer};
    self->visibility->connected_by_team[viewer->team]++;
    if (!has_radius(self))
        start_introducing(self, &change);
    else if (viewer->agents.count)
        *(viewer_change *)sweep_start(self, open_own_eye, start_introducing, sizeof change) =
            change;
}

static void forget(room *self, agent *subject, void *state) {
    const player *viewer = ((viewer_change *)state)->viewer;
    radius_forget_viewer(viewer, subject);
    if (subject->player == viewer)
        radius_close_eye(self, subject, false);
}

void visibility_remove_player(room *self, player *viewer) {
    self->visibility->connected_by_team[viewer->team]--;
    if (has_radius(self) && viewer->agents.count)
        ((viewer_change *)sweep_start(self, forget, NULL, sizeof(viewer_change)))->viewer = viewer;
}

static void see_with_new_team(room *self, agent *subject, void *state) {
    const viewer_change *change = state;
    player *viewer = change->viewer;
    if (subject->player == viewer) {
        visibility_restate(self, subject);
        return;
    }
    if (!viewer->connected)
        return;
    bool saw = has_radius(self) ? is_in_view(viewer, subject)
                                : !(subject->visibility->hidden_from >> change->old_team & 1);
    bool joins_its_team = subject->player && subject->player->team == viewer->team;
    if (saw && may_see(viewer, subject)) {
        if (joins_its_team && subject->alarms[ALARM_SLICE] != ROOM_NEVER)
            send_to(self, viewer, subject, true);
    } else if (has_radius(self) || !saw) {
        introduce(self, subject, state);
    } else {
        emit_to_player(self, viewer,
                       (room_output){.kind = OUTPUT_AGENT_GONE, .agent_id = subject->id});
    }
}

void visibility_set_team(room *self, player *viewer, uint32_t team) {
    if (team == viewer->team)
        return;
    viewer_change *change = sweep_start(self, see_with_new_team, NULL, sizeof *change);
    *change = (viewer_change){viewer, viewer->team};
    self->visibility->connected_by_team[viewer->team] -= viewer->connected;
    self->visibility->connected_by_team[team] += viewer->connected;
    viewer->team = team;
}
