// A match on the yard in which every kind of state comes and goes at random: crowds, chases,
// patrols, charges, grants, claims, a door, a raft, obstacles and zones. It depends only on its
// seed, and judges nothing. Milliseconds. One thread.
#pragma once

#include "base/random.h"
#include "support/twins.h"

#define BUSY_PLAYERS 3 // Each owns the agent of its own number.
#define BUSY_AGENTS 14

// It must not move.
typedef struct busy_match {
    agent_profile profiles[2];
    room_setup setup;
    twins twins;
    uint64_t now;
    random_state random;
    ARRAY(room_job *) jobs;
    uint32_t serial, epochs[BUSY_AGENTS + 1];
} busy_match;

// "default" and "wide", and the yard loaded for them. The caller releases it.
const map_generation *busy_map(agent_profile profiles[2]);
// With no agent and no player yet. The map is borrowed.
void busy_match_open(busy_match *self, const map_generation *map, uint64_t seed, uint64_t now);
void busy_match_close(busy_match *self);
void busy_match_play(busy_match *self, uint32_t duration);
// Saves and restores it over a pause.
void busy_match_restart(busy_match *self, uint32_t pause, uint32_t lost);
// Plays on from a snapshot instead, at the present time. False if that is refused.
bool busy_match_restore(busy_match *self, const byte_array *sealed, problem *why);
