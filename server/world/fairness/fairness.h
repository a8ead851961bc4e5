// How far an owner may have moved its agent, given that it hears of everything late. The other
// subsystems report here what bears on that; claim.h judges. Millimetres and milliseconds. The
// loop's thread.
#pragma once

#include "world/core/room_state.h"

// The longest stall of a connection that an owner who keeps to its move is never corrected for.
#define STALL_LIMIT_MS 2000

// What a move was asked to be.
typedef struct move_terms {
    uint32_t asked_speed; // 0: none.
    bool fixed_speed;     // The agent's full speed neither limits nor re-times it.
    bool runs_to_end;     // Input waits for it, and its end is the last believed source.
} move_terms;

// What a move's source leaves for the claims to come.
typedef struct claim_balance {
    double unspent;    // Of the odometer's allowance.
    double catch_up;   // The part of that, beyond a credit, that the rest of a backlog may spend.
    vec3 published;    // Where the others saw the agent then.
    double overrun;    // How far rounding to millimetres has put it ahead.
    uint64_t received; // When the daemon read the claim; 0 if there was none.
    bool is_led; // The room started the move, and its owner was not told to give up its claims.
} claim_balance;

void fairness_open(room *self);
void fairness_close(room *self);
void fairness_add_agent(const room *self, agent *mover);
void fairness_free_agent(agent *mover);

// When its move has ended.
void fairness_note_progress(const room *self, agent *mover);
// After its speed or condition has changed.
void fairness_note_pace(const room *self, agent *mover);
// Instead, if a zone has changed its speed.
void fairness_note_crossing(const room *self, agent *mover);
// Starts the odometer on the move just committed.
void fairness_note_move(const room *self, agent *mover, move_terms terms, claim_balance balance);
// The path was repaired: it has lost `dropped` at its start, and perhaps its end.
void fairness_note_repair(const room *self, agent *mover, double dropped);
// Its part has taken it along, and with it the places that allowances are measured from.
void fairness_note_carry(agent *mover, const transform *carry);
// It is no longer commanded, and no claim may go back to where it was led before now.
void fairness_note_release(const room *self, agent *mover);
// Its owner has been put right.
void fairness_note_correction(agent *mover);

// For so long from now, the daemon was not reading. That counts against nobody.
void fairness_note_stall(room *self, uint32_t length);
// When a request that has just been read may have arrived.
uint64_t fairness_arrival_time(const room *self);

// How far it could have gone at pace since then.
double fairness_pace_since(const room *self, const agent *mover, uint64_t time);
double fairness_credit(const room *self, const agent *mover);
bool fairness_credit_is_falling(const room *self, const agent *mover);

// Keeps ground that clients may not have heard is gone. They will be told at `told`. Takes over the
// reference. `shares_little` with the ground that follows it, so that freeing it may be slow.
void fairness_remember_map(room *self, const map_generation *map, uint64_t told,
                           bool shares_little);
// Lets go of those that every client has heard the last of by `time`.
void fairness_forget_maps(room *self, uint64_t time);
// When there is next one to let go of.
uint64_t fairness_next_forgetting(const room *self);
// Counting from the oldest; NULL past the newest.
const map_generation *fairness_past_map(const room *self, uint32_t index);

// The longest that an honest owner goes on acting on what is no longer so.
static inline uint64_t client_lag_limit(const room *self) {
    return (uint64_t)self->movement.slow_grace_ms + self->movement.lag_credit_ms;
}
