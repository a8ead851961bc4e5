// With a view radius, each agent lists its viewers, as judged from where every agent was last
// looked at. Without one, nothing is stored: teams alone decide.
#include "world/vision/visibility.h"

#include "world/core/alarms.h"
#include "world/core/emit.h"
#include "world/space/trajectory.h"
#include "world/vision/grid.h"

// A walking agent is looked at again each time it has gone this part of the view radius.
#define LOOKS_PER_RADIUS 40.0
#define SHORTEST_LOOK_MS 10

void visibility_open(room *self, uint32_t view_radius) {
    self->visibility = NEW(room_visibility, 1);
    self->visibility->view_radius = view_radius;
}

void visibility_close(room *self) {
    id_map_free(&self->visibility->cells);
    audience_free(&self->visibility->audience);
    free(self->visibility);
}

static bool may_see(const player *viewer, const agent *subject) {
    return subject->owner == viewer->id || !(subject->visibility->hidden_from >> viewer->team & 1);
}

static bool is_within(const nav_xz *a, nav_xz b, int64_t radius) {
    if (!a)
        return false;
    double x = a->x - b.x, z = a->z - b.z;
    return x * x + z * z <= (double)radius * (double)radius;
}

static uint32_t viewer_slot(const agent *subject, const player *viewer) {
    for (uint32_t i = 0; i < subject->visibility->viewers.count; i++)
        if (subject->visibility->viewers.items[i] == viewer)
            return i;
    return NAV_NONE;
}

bool visibility_shows(const room *self, const player *viewer, const agent *subject) {
    return self->visibility->view_radius ? viewer_slot(subject, viewer) != NAV_NONE
                                         : may_see(viewer, subject);
}

// Valid until the next call here.
static const audience *viewers_of(room *self, const agent *subject) {
    if (!self->visibility->view_radius && !subject->visibility->hidden_from)
        return &self->everyone;
    const player_array *candidates =
        self->visibility->view_radius ? &subject->visibility->viewers : &self->connected;
    audience_clear(&self->visibility->audience);
    for (uint32_t i = 0; i < candidates->count; i++)
        if (may_see(candidates->items[i], subject))
            audience_add(&self->visibility->audience, candidates->items[i]);
    return &self->visibility->audience;
}

static void send_agent(const room *self, const audience *listeners, const agent *subject) {
    if (!listeners->ids.count)
        return;
    agent_state state = agent_describe(self, subject);
    emit_to(self, listeners, (room_output){.kind = OUTPUT_AGENT, .agent = &state});
}

static void send_agent_to(const room *self, const player *viewer, const agent *subject) {
    agent_state state = agent_describe(self, subject);
    emit_to_player(self, viewer, (room_output){.kind = OUTPUT_AGENT, .agent = &state});
}

static room_output gone(const agent *subject) {
    return (room_output){.kind = OUTPUT_AGENT_GONE, .agent_id = subject->id};
}

static void add_viewer(room *self, agent *subject, player *viewer, uint64_t stamp) {
    viewer->sees_stamp = stamp;
    if (viewer->saw_stamp == stamp)
        return;
    array_push(&subject->visibility->viewers, viewer);
    audience_add(&self->visibility->audience, viewer);
}

static void add_nearby_viewers(room *self, agent *subject, uint64_t stamp) {
    const nav_xz *position = &subject->visibility->position;
    int64_t leaving = leaving_radius(self);
    grid_area area;
    grid_around(self, position, NULL, &area);
    for (uint32_t c = 0; c < area.count; c++)
        for (uint32_t i = 0; i < area.cells[c]->entries.count; i++) {
            const grid_entry *eye = &area.cells[c]->entries.items[i];
            if (!is_within(position, eye->position, leaving))
                continue;
            player *viewer = eye->agent->player;
            if (viewer && viewer->connected && viewer->sees_stamp != stamp &&
                may_see(viewer, subject) &&
                (viewer->saw_stamp == stamp ||
                 is_within(position, eye->position, self->visibility->view_radius)))
                add_viewer(self, subject, viewer, stamp);
        }
}

// Brings the list of viewers up to date. Newcomers are sent the agent; with `to_all`, all are.
static void review(room *self, agent *subject, bool to_all) {
    player_array *viewers = &subject->visibility->viewers;
    uint64_t stamp = ++self->visibility->stamp;
    for (uint32_t i = 0; i < viewers->count; i++)
        viewers->items[i]->saw_stamp = stamp;
    audience_clear(&self->visibility->audience);
    if (self->visibility->view_radius)
        add_nearby_viewers(self, subject, stamp);
    else
        for (uint32_t i = 0; i < self->connected.count; i++)
            if (may_see(self->connected.items[i], subject))
                add_viewer(self, subject, self->connected.items[i], stamp);
    if (!to_all)
        send_agent(self, &self->visibility->audience, subject);

    audience_clear(&self->visibility->audience);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < viewers->count; i++)
        if (viewers->items[i]->sees_stamp == stamp)
            viewers->items[kept++] = viewers->items[i];
        else
            audience_add(&self->visibility->audience, viewers->items[i]);
    viewers->count = kept;
    emit_to(self, &self->visibility->audience, gone(subject));
    if (to_all)
        send_agent(self, viewers_of(self, subject), subject);
}

// One of the viewer's agents went between two points; NULL is nowhere. Only agents that this
// carries over an edge of its view are touched.
static void move_eye(room *self, player *viewer, const nav_xz *from, const nav_xz *to) {
    if (!viewer || !viewer->connected)
        return;
    int64_t entering = self->visibility->view_radius, leaving = leaving_radius(self);
    grid_area area;
    grid_around(self, from, to, &area);
    for (uint32_t c = 0; c < area.count; c++)
        for (uint32_t i = 0; i < area.cells[c]->entries.count; i++) {
            nav_xz position = area.cells[c]->entries.items[i].position;
            agent *subject = area.cells[c]->entries.items[i].agent;
            if (is_within(to, position, entering)) {
                if (is_within(from, position, entering) || !may_see(viewer, subject) ||
                    visibility_shows(self, viewer, subject))
                    continue;
                array_push(&subject->visibility->viewers, viewer);
                send_agent_to(self, viewer, subject);
            } else if (is_within(from, position, leaving) && !is_within(to, position, leaving) &&
                       visibility_shows(self, viewer, subject)) {
                review(self, subject, false);
            }
        }
}

void visibility_add_agent(room *self, agent *subject, uint32_t hidden_from) {
    subject->visibility = NEW(agent_visibility, 1);
    subject->visibility->hidden_from = hidden_from;
    if (!self->visibility->view_radius) {
        send_agent(self, viewers_of(self, subject), subject);
        return;
    }
    grid_put(self, subject, nav_xz_of(path_point_of(self, subject).point));
    review(self, subject, false);
    move_eye(self, subject->player, NULL, &subject->visibility->position);
}

void visibility_remove_agent(room *self, agent *subject) {
    emit_to(self, viewers_of(self, subject), gone(subject));
    if (!self->visibility->view_radius)
        return;
    grid_remove(self, subject);
    move_eye(self, subject->player, &subject->visibility->position, NULL);
}

void visibility_free_agent(room *self, agent *subject) {
    grid_remove(self, subject);
    array_free(&subject->visibility->viewers);
    free(subject->visibility);
}

void visibility_update(room *self, agent *subject) {
    if (!self->visibility->view_radius)
        return;
    nav_xz from = subject->visibility->position, to = nav_xz_of(path_point_of(self, subject).point);
    bool moving = is_moving(self, subject);
    double step = self->visibility->view_radius / LOOKS_PER_RADIUS;
    double drift = vec3_distance_xz((vec3){from.x, 0, from.z}, (vec3){to.x, 0, to.z});
    if (drift > (moving ? step * 0.75 : 0)) {
        grid_put(self, subject, to);
        review(self, subject, false);
        move_eye(self, subject->player, &from, &to);
        drift = 0;
    }
    uint64_t due = ROOM_NEVER;
    if (moving) {
        double wait = fmax((step - drift) * 1000 / motion_of(subject)->speed, SHORTEST_LOOK_MS);
        due = self->now + (uint64_t)wait;
        due = due < motion_of(subject)->end_time ? due : motion_of(subject)->end_time;
    }
    alarm_set(self, subject, ALARM_VISIBILITY, due);
}

void visibility_publish_move(room *self, agent *subject, uint32_t sequence) {
    visibility_update(self, subject);
    agent_move move = *published_move(subject);
    move.sequence = sequence;
    emit_to(self, viewers_of(self, subject), (room_output){.kind = OUTPUT_MOVE, .move = &move});
}

void visibility_publish_state(room *self, const agent *subject) {
    agent_state state = agent_describe(self, subject);
    emit_to(self, viewers_of(self, subject), (room_output){.kind = OUTPUT_AGENT, .agent = &state});
}

static void reassign(room *self, agent *subject, uint32_t owner, uint32_t hidden_from) {
    for (uint32_t i = 0; !self->visibility->view_radius && i < self->connected.count; i++)
        if (may_see(self->connected.items[i], subject))
            array_push(&subject->visibility->viewers, self->connected.items[i]);
    player *previous = subject->player;
    bool handed_over = owner != subject->owner;
    subject->owner = owner;
    subject->player = find_player(self, owner);
    subject->visibility->hidden_from = hidden_from;
    review(self, subject, handed_over);
    if (!self->visibility->view_radius) {
        array_free(&subject->visibility->viewers);
    } else if (handed_over) {
        move_eye(self, previous, &subject->visibility->position, NULL);
        move_eye(self, subject->player, NULL, &subject->visibility->position);
    }
}

void visibility_hide(room *self, agent *subject, uint32_t hidden_from) {
    reassign(self, subject, subject->owner, hidden_from);
}

void visibility_set_owner(room *self, agent *subject, uint32_t owner) {
    reassign(self, subject, owner, subject->visibility->hidden_from);
}

void visibility_add_player(room *self, player *viewer) {
    for (uint32_t i = 0; i < self->agents.count; i++) {
        agent *subject = self->agents.items[i];
        if (!self->visibility->view_radius && may_see(viewer, subject))
            send_agent_to(self, viewer, subject);
        else if (self->visibility->view_radius && subject->player == viewer)
            move_eye(self, viewer, NULL, &subject->visibility->position);
    }
}

void visibility_remove_player(room *self, const player *viewer) {
    for (uint32_t i = 0; self->visibility->view_radius && i < self->agents.count; i++) {
        player_array *viewers = &self->agents.items[i]->visibility->viewers;
        uint32_t slot = viewer_slot(self->agents.items[i], viewer);
        if (slot != NAV_NONE)
            viewers->items[slot] = viewers->items[--viewers->count];
    }
}

void visibility_set_team(room *self, player *viewer, uint32_t team) {
    player before = *viewer;
    viewer->team = team;
    for (uint32_t i = 0; viewer->connected && i < self->agents.count; i++) {
        agent *subject = self->agents.items[i];
        if (may_see(&before, subject) == may_see(viewer, subject))
            continue;
        if (self->visibility->view_radius)
            review(self, subject, false);
        else if (may_see(viewer, subject))
            send_agent_to(self, viewer, subject);
        else
            emit_to_player(self, viewer, gone(subject));
    }
}
