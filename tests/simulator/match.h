// One simulated match: the room, its clients, the battle server and the referee's notes.
// Positions are on the ground; base_offset is added and removed at the room's door. One thread.
#pragma once

#include "simulator/simulator.h"
#include "support/held_requests.h"
#include "support/twins.h"

#define BOT_COUNT 8
#define AGENT_COUNT (BOT_COUNT + 2) // The battle server runs the rest.
#define TEAM_COUNT 3
#define PACE_MEMORY_MS 8192
#define STEADY_SPEED 5000
#define PLAYER_RADIUS_MM 1000 // Large, so that charges often touch.
#define SIM_OBSTACLE_LIMIT 64
#define USUAL_OBSTACLE_COUNT 14
#define SIM_ZONE_LIMIT 8
#define ALL_FLOORS 1000000 // An obstacle's height.

// Rounding, and the choice of a floor, leave some things in doubt.
typedef enum certainty {
    SURELY_NOT,
    PERHAPS,
    SURELY,
} certainty;

typedef struct seen_request {
    move_intent intent;
    uint64_t arrived;
    uint32_t answers, epoch; // The oldest that held, on arrival.
} seen_request;

typedef struct seen_grant {
    grant_input terms;
    uint64_t lapses;
} seen_grant;

typedef struct past_speed {
    uint32_t speed;
    uint64_t until;
} past_speed;

// An agent's pace, summed one millisecond at a time.
typedef struct pace_log {
    uint32_t speed;
    bool rooted;
    ARRAY(past_speed) recent;
    double covered[PACE_MEMORY_MS]; // By time, as a ring.
    double doubt;                   // The highest recent speed less the lowest, summed.
} pace_log;

typedef struct walk_log {
    bool started;
    vec3 source;
    uint64_t time;
    double covered, doubt; // The pace log's, then.
    double slack, gain;
    double late; // How far behind on its route it has lately claimed to be, which it may make up.
    uint64_t late_at;
    double top_credit;  // Since the source.
    bool stands;        // It has announced no move since then.
    uint64_t turned_at; // When the room last gave it another way to go, if since the source; or 0.
} walk_log;

// All that the referee knows of an agent, and of the player with the same id.
typedef struct dossier {
    told_move move;
    uint32_t profile, hidden_from;
    uint32_t awaited[INPUT_KIND_COUNT]; // Control requests about it that have no reply yet.
    uint64_t surprised, interrupted; // When the server last did what its owner could not foresee.
    double turns_owed;
    ARRAY(seen_request) requests;
    ARRAY(seen_grant) grants;
    pace_log pace;
    walk_log walk;
    bool knows[AGENT_COUNT + 1];
    bool was_hidden;
    bool charges;                    // Its move is to stop on contact.
    told_move seen[AGENT_COUNT + 1]; // The newest that it was told of each.
    uint64_t blamed;
    agent_condition condition;
    uint32_t clear_of; // Bit n: during a charge, it has been seen clear of agent n's body.
    uint64_t touched;  // When a charge of its own last did.
    vec3 last_point;
    uint64_t thrown; // When it last was beyond steering.

    // In the harbour.
    frame_id frame;               // The gliding part that it rides.
    uint64_t unsettled;           // When it last had to do with more than one part.
    bool awaits_carry;            // It has had no move since the last RoomMap.
    uint64_t carried_at, lost_at; // When its part moved; when one may have.
    frame_id carried_by, carrier; // Just now; and at every rise of its epoch since the next.
    uint32_t epoch_before_carries;
} dossier;

typedef struct command {
    room_input input;
    uint32_t answers;
} command;

typedef struct telling {
    uint32_t player, agent;
} telling;

typedef struct running_job {
    room_job *job;
    uint64_t due;
} running_job;

typedef struct seen_obstacle {
    bool stands;
    nav_shape shape; // In the map's coordinates.
    uint64_t ignored_by;
    uint32_t generation; // That set it.
    uint64_t ends;
    bool blocks_sight;
    // In the harbour.
    frame_id part,
        frame;        // That it goes with; whose ground it cuts, the world's unless that glides.
    nav_shape aboard; // In the part's own frame.
} seen_obstacle;

// By part, as they all stood when the room took the request.
typedef struct asked_obstacle {
    nav_shape aboard[HARBOUR_PART_COUNT];
    double gaps[HARBOUR_PART_COUNT]; // From its centre to the part's ground.
} asked_obstacle;

typedef struct obstacle_log {
    random_state random;
    uint32_t interval; // Between changes, usually at most. 0: the match has none.
    uint64_t next_change;
    ARRAY(void *) kept; // What requests point to.
    seen_obstacle seen[SIM_OBSTACLE_LIMIT + 1];
    asked_obstacle asked[SIM_OBSTACLE_LIMIT + 1]; // In the harbour.
    uint64_t
        reshaped[HARBOUR_PART_COUNT + 1]; // By frame: when it set out, or its obstacles changed.
    uint32_t generation;                  // Of the last news.
    bool is_changing;                     // The moves now being told follow from obstacles alone.
} obstacle_log;

typedef struct seen_zone {
    set_zone_input terms;
    nav_shape shape;
    uint64_t since, ends;
    bool holds[AGENT_COUNT + 1]; // As the crossings have told.
    uint64_t crossed[AGENT_COUNT + 1];
} seen_zone;

typedef struct zone_log {
    random_state random;
    uint64_t since, next_change; // The first is 0 if the match has no zones.
    seen_zone seen[SIM_ZONE_LIMIT + 1];
    uint32_t speeds[AGENT_COUNT + 1]; // Outside every zone.
    uint64_t crossed[AGENT_COUNT + 1];
    double toll_limits[AGENT_COUNT + 1]; // The milliseconds that each one's claims may have saved.
    vec3 positions[ROOM_HISTORY_MS][AGENT_COUNT + 1]; // As on the wire. By time, as a ring.
} zone_log;

typedef struct crowd_log {
    uint32_t radius; // Of the battle server's agents. 0: they have no bodies in this match.
    bool were_clear;
    uint64_t passes, met;
} crowd_log;

// When each was last true of one side and one agent, by any eye of that side.
typedef struct sight_record {
    uint64_t maybe_near, maybe_far, maybe_seen, maybe_unseen, must_be_shown;
    bool was_seen; // Surely, at the last survey.
} sight_record;

// A side is a team with team vision, and otherwise a player, counted from 0.
typedef struct fog_log {
    bool is_on, team_vision, walls;
    bool is_clear; // Only brush can hide in it, and none has been set yet.
    uint32_t spectator, spawned;
    agent_traits traits[AGENT_COUNT + 1]; // Only their teams and sight radii.
    uint32_t seen_by[AGENT_COUNT + 1];
    vec3 positions[AGENT_COUNT + 1];
    uint64_t jumped[AGENT_COUNT + 1];
    sight_record records[BOT_COUNT][AGENT_COUNT + 1];
    uint64_t surveyed_at, glimpses;
} fog_log;

// Of a part, from one stop to the next.
typedef struct trip {
    int32_t from, to;
    bool glides;
    uint32_t legs, done, leg_ms;
    uint64_t next;
} trip;

typedef struct restart_log {
    random_state random;
    uint64_t stopped, resumes; // The present pause, or the next.
} restart_log;

typedef struct sim_match {
    const simulation *options;
    const level *ground;
    uint64_t seed, now;
    tally *total;
    uint32_t faults_shown; // A bit for each kind: its first is printed.
    bool changes_ground;
    random_state random;
    agent_profile profiles[LEVEL_PROFILE_COUNT];
    world_settings settings;
    uint32_t view_radius;
    nav_scratch *scratch, *room_scratch;
    twins twins;
    room *room; // The one of those that plays.
    restart_log restarts;
    ARRAY(running_job) jobs;
    held_requests held;

    // By id, from 1.
    bot bots[BOT_COUNT + 1];
    cheat cheats[BOT_COUNT + 1];
    bool is_cheat[AGENT_COUNT + 1];
    dossier dossiers[AGENT_COUNT + 1];

    ARRAY(command) commands; // By tag.
    uint64_t next_command[AGENT_COUNT + 1], next_change;
    uint32_t grant_count, platform_steps;
    vec3 waypoints[AGENT_COUNT + 1]; // For orders, which may be held back.
    trip trips[HARBOUR_PART_COUNT];
    const map_generation *map_before, *map_told; // Of the harbour's last two RoomMaps.
    uint64_t map_told_at;
    obstacle_log obstacles;
    zone_log zones;
    crowd_log crowd;
    fog_log fog;
    ARRAY(telling) tellings;             // During the present input.
    uint32_t moves_told, map_generation; // The last is that of the last RoomMap.
    uint32_t requests, answers; // The clients' requests; the answers to those and to commands.
} sim_match;

void match_apply(sim_match *self, const room_input *input);
// Sends a control request.
void match_command(sim_match *self, room_input input);
__attribute__((format(printf, 4, 5))) void match_fault(sim_match *self, fault_kind kind,
                                                       uint32_t agent, const char *format, ...);

// restarts.c. The first is for each tick, and gives whether the daemon is away.
bool restarts_pause(sim_match *self);
void restarts_hear(sim_match *self, const room_output *output);

static inline int32_t match_base_offset(const sim_match *self) {
    return self->profiles[0].base_offset;
}

static inline optional_vec3 match_to_wire(const sim_match *self, vec3 point) {
    return (optional_vec3){true, {point.x, point.y + match_base_offset(self), point.z}};
}

static inline const nav_view *match_view(const sim_match *self, uint32_t agent) {
    const dossier *notes = &self->dossiers[agent];
    return map_view_in(room_current_map(self->room).map, notes->profile, notes->frame);
}

bool match_glides(const sim_match *self, frame_id frame);
// A point of one frame's ground, where that is now among another's.
vec3 match_in_frame(const sim_match *self, vec3 point, frame_id from, frame_id to);

static inline vec3 match_position(const sim_match *self, uint32_t agent) {
    vec3 wire = {0};
    room_agent_position(self->room, agent, &wire);
    return (vec3){wire.x, wire.y - match_base_offset(self), wire.z};
}

// The agent that one of the director's requests is about, or 0.
static inline uint32_t agent_named_by(const room_input *input) {
    // Each of these begins with the agent's id.
    return input->kind >= INPUT_SPAWN_AGENT && input->kind <= INPUT_REVOKE_GRANT
               ? input->get_agent.agent_id
               : 0;
}

static inline uint32_t team_of(uint32_t player) {
    return player % TEAM_COUNT;
}

static inline uint32_t match_teams(const sim_match *self, uint32_t agent) {
    return agent <= BOT_COUNT ? 1u << team_of(agent) : self->fog.traits[agent].teams;
}
