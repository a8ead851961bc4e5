// Everything that a room says, in the wire's units. Pointers are borrowed until the listener
// returns. The loop's thread.
#pragma once

#include "world/glide.h"
#include "world/input.h"

typedef enum output_kind {
    // To `players`, which may be none. Each is connected, and listed once.
    OUTPUT_MOVE,       // .move; to the room's watchers too.
    OUTPUT_SLICE,      // .move; part of a route, for those who may not know it whole.
    OUTPUT_ANSWER,     // .move; for its sender alone, in the frame that it was asked in.
    OUTPUT_REJECTED,   // .rejected
    OUTPUT_AGENT,      // .agent
    OUTPUT_AGENT_GONE, // .agent_id
    OUTPUT_ROOM_MAP,   // .map
    OUTPUT_OBSTACLES,  // .obstacles
    // To the room's watchers.
    OUTPUT_EXPIRED,   // .obstacles
    OUTPUT_ARRIVED,   // .arrived
    OUTPUT_CROSSING,  // .crossing
    OUTPUT_PRESENCE,  // .presence
    OUTPUT_VIOLATION, // .violation
    OUTPUT_SIGHTING,  // .sighting
    // To the sender of a control request.
    OUTPUT_LISTING_PAGE, // .page, for the next reply.
    OUTPUT_REPLY,        // .reply
    // To nobody, for a replay.
    OUTPUT_ZONE,      // .zone
    OUTPUT_ZONE_GONE, // .zone
    // To a worker.
    OUTPUT_JOB, // .job
} output_kind;

// Why a request failed. `detail` is for the battle server and the log, never for a client.
typedef struct refusal {
    reason_code reason;
    const char *detail; // Never NULL; may quote names from the request.
    // Set when ground was sought: the point (without base_offset), for whom, and on what.
    optional_vec3 point;
    const agent_profile *profile;
    const nav_view *view;
} refusal;

// The detail, with the point, the nearest ground, its distance and what barred it. It searches, so
// call it only for a line that will be logged.
void refusal_explain(const refusal *refused, problem *explanation);

typedef struct move_rejected {
    uint32_t agent_id, sequence;
    refusal refusal;
    const agent_move *current; // NULL unless the player owns the agent.
    // For a journal, which need not keep a request that left no trace.
    bool changed_nothing; // It was refused as it arrived.
    // It was waiting, and the same player's request that has just arrived waits exactly as it did.
    // This is that one, with what it repeats filled in. Otherwise NULL.
    const move_intent *successor;
} move_rejected;

// The closed doors, and the parts for which map_part_is_changed, are read from `map`.
typedef struct room_map {
    const map_generation *map;
    uint32_t generation;
    const part_glide *glides; // In rising order of part. These replace its placements.
    uint32_t glide_count;
} room_map;

typedef struct arrived_event {
    uint32_t agent_id;
    uint64_t version;
    vec3 position;
    bool blocked;
    uint32_t touched_agent;
} arrived_event;

typedef struct presence_event {
    uint32_t player_id;
    bool connected;
} presence_event;

typedef struct violation_event {
    uint32_t player_id, agent_id;
    vec3 claimed, expected;
    const char *rule; // Static: "ground", "leash" or "odometer".
} violation_event;

typedef struct sighting_event {
    uint32_t agent_id, seen_by;
} sighting_event;

typedef struct room_listing {
    room_map map;
    const presence_event *players; // In rising order of id.
    uint32_t player_count;
    obstacle_news obstacles;
    const zone_state *zones; // In rising order of id.
    uint32_t zone_count;
    vision_settings vision;
    const admit_player_input *admissions; // One for each player.
} room_listing;

typedef struct agent_details {
    uint32_t hidden_from, speed;
    agent_traits traits;
    const grant_input *grants; // With what is left of their lifetimes.
    uint32_t grant_count;
    bool has_order;
    move_intent order;
    uint32_t next_waypoint;
} agent_details;

// The agents of a listing come before it, a page at a time, in rising order of id.
typedef struct listing_page {
    const agent_state *agents;
    uint32_t count;
    const uint32_t *seen_by;      // For each of them. A bit for each team.
    const agent_details *details; // Likewise.
} listing_page;

typedef enum path_status {
    PATH_INVALID,
    PATH_PARTIAL,
    PATH_COMPLETE,
} path_status;

typedef struct path_answer {
    path_status status;
    const vec3 *corners; // All absolute.
    const uint32_t *link_segments;
    uint32_t corner_count, link_segment_count, distance;
} path_answer;

typedef struct ray_answer {
    bool blocked;
    vec3 position;
    optional_vec3 normal;
} ray_answer;

typedef struct positions_answer {
    uint64_t time;
    const uint32_t *agent_ids;
    const vec3 *positions;
    uint32_t count;
} positions_answer;

typedef enum reply_body {
    REPLY_EMPTY, // Every refusal too.
    REPLY_ROOM_MAP,
    REPLY_ROOM,
    REPLY_AGENT,
    REPLY_MOVE,
    REPLY_POINT,
    REPLY_PATH,
    REPLY_RAY_HIT,
    REPLY_POSITIONS,
    REPLY_NUMBER,
} reply_body;

typedef struct room_reply {
    request_tag tag;
    input_kind request;
    uint32_t player_id; // Who is admitted or removed.
    refusal refusal;    // REASON_NONE on success.
    reply_body body;    // From the request's row.
    union {
        room_map map;
        room_listing room;
        const agent_state *agent;
        const agent_move *move;
        vec3 point;
        path_answer path;
        ray_answer ray;
        positions_answer positions;
        uint32_t number;
    };
} room_reply;

typedef struct room_output {
    output_kind kind;
    uint32_t player_count;
    const uint32_t *players;     // Their ids.
    void *const *player_handles; // What room_set_player_handle gave for each, or NULL.
    union {
        const agent_move *move;
        const move_rejected *rejected;
        const agent_state *agent;
        uint32_t agent_id;
        room_map map;
        const obstacle_news *obstacles;
        arrived_event arrived;
        crossing_event crossing;
        const zone_terms *zone;
        presence_event presence;
        violation_event violation;
        sighting_event sighting;
        listing_page page;
        const room_reply *reply;
        room_job *job; // Now the host's.
    };
} room_output;

// Must not call back into the room, but for the functions that take it as const.
typedef void room_listener(void *context, const room_output *output);
