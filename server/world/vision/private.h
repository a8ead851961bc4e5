// What visibility keeps, and what its files ask of each other. Only this folder includes it.
#pragma once

#include "world/core/emit.h"
#include "world/space/trajectory.h"
#include "world/vision/grid.h"
#include "world/vision/visibility.h"

#define SEAT_WORDS ((ROOM_PLAYER_LIMIT + 63) / 64)

typedef struct agent_visibility {
    uint32_t hidden_from;
    bool was_hidden;
    uint64_t sliced_at; // When its latest version was made.
    // The rest is used only in a room with a view radius.
    nav_xz position; // When it was last looked at.
    grid_place as_subject, as_eye;
    ARRAY(uint64_t) viewers; // A bit for each player's seat.
} agent_visibility;

// A player and an agent that may have come into its view, or left it.
typedef struct doubtful_pair {
    player *viewer;
    agent *subject;
} doubtful_pair;

typedef struct room_visibility {
    uint32_t view_radius;
    uint32_t connected_by_team[ROOM_TEAM_COUNT];
    // An eye is an agent whose owner is connected. While there is none, no agent is looked at.
    agent_grid subjects, eyes;
    bool is_looking;
    ARRAY(doubtful_pair) doubts;
    audience whole, sliced; // Scratch, by how they get the agent's route.
    ARRAY(vec3) slice_corners;
    index_array slice_links;
} room_visibility;

static inline bool may_see(const player *viewer, const agent *subject) {
    return subject->owner == viewer->id || !(subject->visibility->hidden_from >> viewer->team & 1);
}

static inline bool is_in_view(const player *viewer, const agent *subject) {
    const agent_visibility *own = subject->visibility;
    return viewer->seat / 64 < own->viewers.count &&
           own->viewers.items[viewer->seat / 64] >> viewer->seat % 64 & 1;
}

// publish.c: what viewers are sent.

// Empties `whole` and `sliced`, and adds a player to the one that it belongs in.
void receivers_clear(room *self);
void receivers_add(room *self, const player *viewer, const agent *subject);
// Both go to the receivers. With `restates`, those who had a slice take the move as new.
void send_agent(room *self, agent *subject, bool restates);
void send_gone(room *self, const agent *subject);
// Makes the receivers all who see it.
void receivers_of(room *self, const agent *subject);

// slices.c

// The agent's move from now to the horizon, under a new version unless it has had one this very
// millisecond. It lasts until the next call.
agent_move slice_of(room *self, agent *subject);
// Whether the published move tells no more than that.
bool move_fits_slice(const room *self, const agent *subject);
// How long after one slice the next is sent.
uint32_t slice_interval(const room *self);

// radius.c: who is within a view radius. These tell players what came into view or left it.

// Brings all of an agent's viewers up to date; or one player's view of it.
void radius_review(room *self, agent *subject);
void radius_review_pair(room *self, player *viewer, agent *subject);
// Looks where it has got to, and sets ALARM_VISIBILITY.
void radius_look(room *self, agent *subject);
// It starts, or stops, seeing for its owner. Without `reviews`, the caller reviews what that
// changes.
void radius_open_eye(room *self, agent *subject, bool reviews);
void radius_close_eye(room *self, agent *subject, bool reviews);
// Says nothing.
void radius_forget_viewer(const player *viewer, agent *subject);
