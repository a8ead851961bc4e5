// What a room with fog keeps: one with team vision, walls, brush or agents' own sight radii.
//
// A side is whoever shares a view: a team with team_vision, and otherwise one player, by its seat.
// An eye is an agent that sees for some sides. Only this folder includes it.
#pragma once

#include "world/space/agent_index.h"
#include "world/vision/private.h"
#include "world/vision/sight.h"

// Some sides, as one word of a set that has a bit for each.
typedef struct side_bits {
    uint32_t word;
    uint64_t bits;
} side_bits;

// A side that still sees an agent which has gone behind a wall.
typedef struct fading {
    uint32_t side;
    uint64_t until;
} fading;

typedef ARRAY(fading) fading_array;
typedef ARRAY(agent *) agent_array;

typedef struct agent_fog {
    // As an eye. Its range may be INFINITY.
    side_bits sees_for;
    double range;
    uint32_t far_slot; // Counted from 1; or 0.

    // Where it is. Unless it stirs, that has not changed since the last look.
    bool stirs;
    nav_xz position;
    uint64_t located_at;
    uint32_t generation;
    bool has_point;
    sight_point point;

    // When the room looks at it: looks.c.
    nav_xz last_step, scouted_from;
    uint64_t scouted_until, alert_until;
    bool must_review;
    uint32_t active_slot; // Counted from 1; or 0.

    // Who sees it, but for hidden_from.
    key_array sighted;   // A bit for each side.
    fading_array fading; // By rising side.
    uint32_t witness;    // The slot of the eye that last saw it, counted from 1; or 0.
    bool is_concealed;
    uint32_t seen_by;       // As the battle server was told.
    uint32_t doubted_teams; // They stay in that until doubts.c has traced their lines.
} agent_fog;

// Where an eye was before it jumped, changed or left.
typedef struct disturbance {
    nav_xz centre;
    double range;
    side_bits sides;
} disturbance;

typedef struct sight_line {
    agent *eye;
    side_bits sides;
} sight_line;

// Finding out who sees one agent.
typedef struct review {
    agent *subject;
    uint32_t words;
    uint64_t clear[SEAT_WORDS], walled[SEAT_WORDS];
    bool has_met;            // Another side's eye is in range.
    ARRAY(sight_line) lines; // Not traced yet.
    fading_array fading;
} review;

typedef struct room_fog {
    // The eyes. Those that see far are listed, so that they widen no search of the index.
    agent_array far_eyes;
    double widest; // No other sees farther.
    uint32_t widest_count;
    uint32_t eyes_by_team[ROOM_TEAM_COUNT], eyed_teams;

    // What the next look has to do.
    agent_array active;
    ARRAY(disturbance) disturbances;
    bool reviews_all;
    bool is_melee; // Every look reviews all.

    // Scratch.
    review review;
    entry_array found;
    agent_array near;
} room_fog;

static inline agent_fog *fog_of(const agent *subject) {
    return subject->visibility->fog;
}

// Only the eye to try first: another agent may have its slot by now. NULL if there is none.
static inline agent *witness_of(const room *self, const agent *subject) {
    uint32_t slot = fog_of(subject)->witness - 1;
    return slot < self->agents.count ? self->agents.items[slot] : NULL;
}

// Brush alone hides anything.
static inline bool is_open_room(const room *self) {
    const room_visibility *own = self->visibility;
    return !own->view_radius && !own->team_vision && !own->walls_block_sight;
}

// Wider than the range, so that an agent on the edge does not flicker.
static inline double leaving_range(double range) {
    return range * 1.1;
}

static inline bool is_within_range(nav_xz a, nav_xz b, double range) {
    double x = a.x - b.x, z = a.z - b.z;
    return x * x + z * z <= range * range;
}

// The sides that it sees for, which always see it.
static inline side_bits sides_of(const room *self, const agent *subject) {
    if (self->visibility->team_vision)
        return (side_bits){0, teams_of(subject)};
    const player *owner = subject->player;
    return owner && owner->connected
               ? (side_bits){owner->seat / 64, UINT64_C(1) << owner->seat % 64}
               : (side_bits){0};
}

static inline bool has_other_side(side_bits these, side_bits those) {
    return these.bits & ~(these.word == those.word ? those.bits : 0);
}

// eyes.c

// In the world, now.
nav_xz fog_position(room *self, const agent *subject);
// Every agent that is within `range` of a point of the world, and some more. It lasts until the
// next call.
const agent_array *agents_near(room *self, nav_xz centre, double range);
// Makes it an eye for these sides, or for none. Says whether that, or its range, is a change.
bool eye_set(room *self, agent *subject, side_bits sides);
// Before a look.
void eyes_measure_widest(room *self);

// review.c

void review_begin(room *self, agent *subject);
// Traces a few lines. True once none is left.
bool review_continue(room *self);
// No side that did not see it before will see it by this review.
void review_add_none(room *self);
// With `fades`, those from whom a wall has just hidden it see it a little longer. Says whether
// anything has changed that review_tell would tell.
bool review_end(room *self, bool fades);
// Brings its viewers and the battle server up to date with its last review.
void review_tell(room *self, agent *subject);
bool review_shows(const room *self, const player *viewer, const agent *subject);
bool is_concealed(const agent *subject);

// doubts.c

// Before the end of a review that has lines left over, of an agent that has jumped. May start a
// task.
void doubts_raise(room *self);

// looks.c

// These three have the next look see to something. It has started a move: says whether it jumped.
bool looks_note_move(room *self, agent *subject);
void looks_review(room *self, agent *subject);
// What it saw, as an eye with these sides and this range, and what it sees from now on.
void looks_note_eye(room *self, agent *subject, side_bits sides, double range);
void looks_forget(room *self, agent *subject);
