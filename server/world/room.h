// One match: its map, players and agents, and the rules that they move by.
//
// What a room says depends only on its setup, its sequence of (time, input) and room_skip_until.
// Whatever falls due between two inputs happens at its own time, so INPUT_ADVANCE decides when it
// is told, never what. Times are milliseconds on any clock that is above 0; a time that runs
// backwards counts as the last. The maker owns the room. One thread, the loop's.
#pragma once

#include "world/output.h"

#define ROOM_NEVER UINT64_MAX

typedef struct room room;

typedef struct room_setup {
    const map_generation *map; // Retained.
    world_settings settings;   // Copied.
    uint32_t view_radius;      // Millimetres; 0: the whole room.
    uint64_t seed;             // For random points that bring none.
    nav_scratch *scratch;      // Borrowed; one serves all the rooms of a thread.
    room_listener *listener;
    void *context;
    bool team_vision, walls_block_sight;
} room_setup;

room *room_new(const room_setup *setup, uint64_t now);
// Not between the slices of an input. Says nothing, and cancels the jobs that are out. Accepts
// NULL.
void room_free(room *self);

// Does all that is due by `now`, takes the input, and does all that follows from it.
void room_apply(room *self, uint64_t now, const room_input *input);

// The same in slices, for a host that shares its thread out: room_catch_up until it returns true,
// room_take, and room_catch_up again, all with one `now`. A slice ends soon after `budget` units of
// work, each about a tenth of a microsecond. The slicing changes nothing that the room says.
bool room_catch_up(room *self, uint64_t now, uint64_t budget);
void room_take(room *self, const room_input *input);
// All the work that it has done.
uint64_t room_work(const room *self);
// Between inputs, for a room that runs late: its periodic work is skipped up to the host's time.
void room_skip_until(room *self, uint64_t wall_clock);

// When it next needs INPUT_ADVANCE; ROOM_NEVER while nothing moves or waits. Any input may change
// it.
uint64_t room_next_wake(const room *self);

// Comes back in `player_handles`, to save the host a lookup. Set it before INPUT_PLAYER_CONNECTED.
// No verdict depends on it, and an unknown player is ignored.
void room_set_player_handle(room *self, uint32_t player_id, void *handle);

// Valid until the next input.
room_map room_current_map(const room *self);
// While a worker places a part or cuts obstacles, the host holds back the battle server's requests,
// which must take effect in order.
bool room_is_placing(const room *self);
uint32_t room_agent_count(const room *self);
uint32_t room_obstacle_count(const room *self);
uint32_t room_zone_count(const room *self);
// Since the room was made: those that it has reported, and those that it had no room to keep.
typedef struct crossing_counts {
    uint64_t reported, missed;
} crossing_counts;
crossing_counts room_crossing_counts(const room *self);
// How often a body has walked through others as a last resort.
uint64_t room_crowd_passes(const room *self);
// How many lines of sight it has traced, and how often it has looked through its fog.
uint64_t room_sight_lines(const room *self);
uint64_t room_look_count(const room *self);
uint32_t room_connected_count(const room *self);
// Where an agent is as of the last input, as on the wire. False if there is none.
bool room_agent_position(const room *self, uint32_t agent_id, vec3 *position);

// For a replay's page, which also shows what nobody was told. These change nothing.

typedef struct agent_facts {
    agent_state state; // Valid until the next input.
    agent_traits traits;
    uint32_t hidden_from, seen_by; // A bit for each team.
    int32_t base_offset;
} agent_facts;

typedef struct player_facts {
    uint32_t team;
    bool is_spectator, is_connected;
} player_facts;

// False if there is none. Not while the agent is being spawned or despawned.
bool room_agent_facts(const room *self, uint32_t agent_id, agent_facts *out);
bool room_player_facts(const room *self, uint32_t player_id, player_facts *out);
movement_settings room_movement(const room *self);
vision_settings room_vision(const room *self);
