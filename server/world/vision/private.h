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
    key_array viewers;  // With a view radius or fog: a bit for each player's seat.
    struct agent_fog *fog;
    // With a view radius and no fog.
    nav_xz position; // When it was last looked at.
    grid_place as_subject, as_eye;
} agent_visibility;

// A player and an agent that may have come into its view, or left it.
typedef struct doubtful_pair {
    player *viewer;
    agent *subject;
} doubtful_pair;

typedef struct room_visibility {
    uint32_t view_radius;
    bool team_vision, walls_block_sight;
    sighting_observer *on_sighting;
    uint32_t connected_by_team[ROOM_TEAM_COUNT];
    player_array spectators; // Those that are connected.
    // NULL until the room needs it. If a look is due without it, that look makes it.
    struct room_fog *fog;
    uint64_t next_look, rests_until, look_count;
    struct room_sight *sight;
    // An eye is an agent whose owner is connected. While there is none, no agent is looked at.
    agent_grid subjects, eyes;
    bool is_looking;
    ARRAY(doubtful_pair) doubts;
    ARRAY(const grid_entry *) crossed; // Scratch.
    player_array listed;               // Scratch.
    audience whole, sliced;            // Scratch, by how they get the agent's route.
    ARRAY(vec3) slice_corners;
    index_array slice_links;
} room_visibility;

static inline uint64_t word_of(const key_array *set, uint32_t word) {
    return word < set->count ? set->items[word] : 0;
}

static inline bool has_bit(const key_array *set, uint32_t bit) {
    return word_of(set, bit / 64) >> bit % 64 & 1;
}

static inline void flip_bit(key_array *set, uint32_t bit) {
    while (set->count <= bit / 64)
        array_push(set, 0);
    set->items[bit / 64] ^= UINT64_C(1) << bit % 64;
}

// Otherwise teams alone decide who sees whom.
static inline bool keeps_viewers(const room *self) {
    return self->visibility->view_radius || self->visibility->fog;
}

static inline bool may_see(const player *viewer, const agent *subject) {
    return !(subject->visibility->hidden_from >> viewer->team & 1) ||
           subject->owner == viewer->id || viewer->is_spectator;
}

static inline bool is_in_view(const player *viewer, const agent *subject) {
    return has_bit(&subject->visibility->viewers, viewer->seat);
}

// In the world.
static inline nav_xz seen_at(const room *self, const agent *subject) {
    vec3 point = path_point_of(self, subject).point;
    return nav_xz_of(point_in_frame(self, point, subject->frame, WORLD_FRAME));
}

// publish.c: what viewers are sent.

bool gets_slices(const room *self, const player *viewer, const agent *subject);
// Empties `whole` and `sliced`, and adds a player to the one that it belongs in.
void receivers_clear(room *self);
void receivers_add(room *self, const player *viewer, const agent *subject);
// Both go to the receivers. With `restates`, those who had a slice take the move as new.
void send_agent(room *self, agent *subject, bool restates);
void send_gone(room *self, const agent *subject);
// Those who had it in slices, and may now know it whole, get it.
void restate_route(room *self, agent *subject);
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

// viewers.c

// `seats` has a bit for each of the room's.
void mark_spectators(const room *self, uint64_t *seats);
// Both tell players that it came into view or left it.
void viewers_set(room *self, agent *subject, const uint64_t *seats);
void viewers_flip(room *self, const player *viewer, agent *subject);
// The same for players whose bits have been flipped already.
void viewers_tell(room *self, agent *subject, const uint32_t *seats, uint32_t count);

// fog.c and looks.c: in a room with fog, these take the place of radius.c.

// For a room with no agents; and as a task, for one that is in play and has a look due now.
void fog_open(room *self);
void fog_take_over(room *self);
void fog_close(room *self);
// Keeps only which teams see each agent, and has the next look review them all.
void fog_start_afresh(room *self);
void fog_add_agent(room *self, agent *subject);
void fog_remove_agent(room *self, agent *subject);
void fog_free_agent(room *self, agent *subject);
// After a change of its move; of its covers; of its owner, teams or range; of hidden_from.
void fog_note_move(room *self, agent *subject);
void fog_note_cover(room *self, agent *subject);
void fog_note_agent(room *self, agent *subject);
// It becomes an eye for the teams that it now has. fog_note_agent follows.
void fog_note_teams(room *self, agent *subject);
void fog_note_hiding(room *self, agent *subject);
// For each agent, after a player has connected or changed its role; or has lost its connection.
void fog_note_viewer(room *self, const player *viewer, agent *subject);
void fog_forget_viewer(room *self, const player *viewer, agent *subject);
uint32_t fog_seen_by(const agent *subject);
void looks_review_all(room *self);
// Starts a task.
void looks_start(room *self);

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
