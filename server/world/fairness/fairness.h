// How far an owner may have moved its agent, given that it hears of everything late. The other
// subsystems report here what bears on that; claim.h judges. Millimetres and milliseconds. The
// loop's thread.
#pragma once

#include "world/core/room_state.h"

// What a move was asked to be.
typedef struct move_terms {
    uint32_t asked_speed; // 0: none.
    bool fixed_speed;     // The agent's full speed neither limits nor re-times it.
    bool runs_to_end;     // Input waits for it, and its end is the last believed source.
} move_terms;

void fairness_open(room *self);
void fairness_close(room *self);
void fairness_add_agent(const room *self, agent *mover);
void fairness_free_agent(agent *mover);

// After its speed or condition has changed.
void fairness_note_pace(const room *self, agent *mover);
// Starts the odometer on the move just committed, with what its claim left unspent.
void fairness_note_move(const room *self, agent *mover, move_terms terms, double unspent);
// The path was repaired: it has lost `dropped` at its start, and perhaps its end.
void fairness_note_repair(const room *self, agent *mover, double dropped);
// Its owner may be acting on what is no longer so. A claim that fails meanwhile is no offence.
void fairness_excuse(const room *self, agent *mover);
// Its owner has been put right.
void fairness_note_correction(agent *mover);

// How far it could have gone at pace since then.
double fairness_pace_since(const room *self, const agent *mover, uint64_t time);
bool fairness_credit_is_falling(const room *self, const agent *mover);

// Keeps ground that clients may not have heard is gone. Takes over the reference.
void fairness_remember_map(room *self, const map_generation *map);
// Lets go of those that every client has heard the last of by `time`.
void fairness_forget_maps(room *self, uint64_t time);
// When there is next one to let go of.
uint64_t fairness_next_forgetting(const room *self);
// Counting from the oldest; NULL past the newest.
const nav_view *fairness_past_view(const room *self, const agent *mover, uint32_t index);

// The longest that an honest owner goes on acting on what is no longer so.
static inline uint64_t client_lag_limit(const room *self) {
    return (uint64_t)self->movement.slow_grace_ms + self->movement.lag_credit_ms;
}
