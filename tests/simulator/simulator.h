// Seeded matches played against the real rules, on a virtual clock. What happens in one depends
// only on its level, its seed and the options. Millimetres and milliseconds. One thread.
#pragma once

#include "simulator/cheat.h"

typedef enum fault_kind {
    FAULT_FALSE_CORRECTION, // SOURCE_REPLACED or a Violation on an honest claim.
    FAULT_GAIN,             // A walk beyond pace plus credit.
    FAULT_LEASH,            // A source believed too far from where others saw the agent.
    FAULT_GROUND,           // A position off the ground, or through a wall.
    FAULT_ANSWERS,          // A request with other than one answer.
    FAULT_LOST_INPUT,
    FAULT_PRIVILEGE,  // A move that the sender had no right to: its grant, speed, rate or epoch.
    FAULT_VISIBILITY, // A player told of what it may not see, or not told of what it may.
    FAULT_OBSTACLE,   // Ground or a move that is at odds with the obstacles that were told.
    FAULT_CROWD,      // Steered bodies that ran into each other.
    FAULT_ZONE,       // A crossing, a speed or a search that is at odds with where agents are.
    FAULT_SNAPSHOT,   // A restored room that said other than the one that it was saved from.
    FAULT_BLAME,      // A Violation for an honest player, in a match with restarts.
    FAULT_COUNT,
} fault_kind;

extern const char *const fault_names[FAULT_COUNT];

typedef struct tally {
    uint64_t faults[FAULT_COUNT];
    uint64_t matches, requests, honest_claims, cheating_claims, violations;
    uint64_t put_back; // Honest claims made before news of a change had arrived; no Violation.
    uint64_t leaps, link_moves, worker_routes, ground_changes, sightings;
    uint64_t commands, touches, close_passes;
    uint64_t concealed;  // Of an eye and an agent that brush hid from it.
    uint64_t walled_off; // Surveys of an agent that was in a side's range, and not shown.
    uint64_t restarts, restarts_on_cut_ground, rounded_apart; // See support/twins.h.
    uint64_t obstacle_changes, routes_cut, crossings;
    uint64_t rider_claims, carries, leaps_across; // The first: honest, and in a part's frame.
    uint64_t cargo, moves_by_cargo; // Obstacles put on a gliding part; riders' moves close by one.
    double gain;                    // The most that a cheater walked beyond its pace.
    double stray;                   // The farthest that one was believed from where others saw it.
} tally;

typedef struct simulation {
    connection_quality connection; // Each client's round trip is from 20 ms up to this one's.
    bool traces;                   // Prints every input and output.
    bool quiet;                    // Prints no faults.
    // The room is saved and restored every few seconds. Answers and news are then lost, so only the
    // last two kinds of fault count.
    bool restarts;
    // Unless NULL, every client cheats by this plan, at a steady 5 m/s.
    const cheat_plan *plan;
} simulation;

#define PROMISED_CONNECTION ((connection_quality){.round_trip = 300, .jitter = 50, .stall = 400})

// Adds to the tally, and prints the first fault.
void simulate_match(const simulation *options, const level *ground, uint64_t seed, tally *total);
// Climbs towards the mixture of tricks that gains most.
void search_for_cheat(simulation options, const level *ground, uint64_t seed, uint32_t rounds,
                      tally *total);
uint64_t tally_faults(const tally *total);
