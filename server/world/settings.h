// What a room is configured with, and its limits. Millimetres and milliseconds. Plain values, which
// a room copies. Any thread.
#pragma once

#include "nav/view.h"
#include "world/move.h"

#define ROOM_AGENT_LIMIT 20000
#define ROOM_PLAYER_LIMIT 2000
#define ROOM_TEAM_COUNT 32
#define ROOM_QUERY_LIMIT 4096 // Queries that workers have not answered yet.
#define ROOM_GLIDE_LIMIT 256  // Parts that glide at once.
#define ROOM_HISTORY_MS 1000  // How far back positions can be asked for.
#define ROOM_ZONE_LIMIT 4096
#define ROOM_VISIT_LIMIT 262144 // Stays of agents in zones, and crossings of the next second.
#define ZONE_SPEED_PERCENT_LIMIT 1000
#define AGENT_GRANT_LIMIT 32  // Unspent.
#define AGENT_WAITING_LIMIT 8 // Requests waiting their turn; all but one carry a grant.
#define SPEED_LIMIT 10000000  // 10 km a second.
#define BODY_RADIUS_LIMIT 1000000
#define WAYPOINT_LIMIT 256
#define FLEE_LIMIT 1000000
#define PROFILE_LIMIT 256
#define PROFILE_NAME_LIMIT 64          // Bytes.
#define PROFILE_DISTANCE_LIMIT 1000000 // For radius, sample_radius, sample_height and base_offset.
#define MOVEMENT_WINDOW_LIMIT_MS 10000 // For lag_credit_ms and slow_grace_ms.

#define ROUTE_HORIZON_LIMIT_MS 60000

#define STRATEGY_BIT(strategy) (1u << (strategy))

typedef struct agent_profile {
    char name[PROFILE_NAME_LIMIT + 1];
    nav_profile ground;
    uint32_t sample_radius, sample_height;
    int32_t base_offset;
    uint32_t strategies; // The STRATEGY_BITs that an agent's owner may send.
    bool approach;       // Walk to the nearest reachable point instead of refusing.
} agent_profile;

typedef struct movement_settings {
    uint32_t lag_credit_ms, slow_grace_ms;
    uint32_t leash;
    uint32_t moves_per_second; // For each agent that a client moves; at least 1.
    bool enforce;
    uint32_t route_horizon_ms; // 0: every viewer gets routes whole.
} movement_settings;

// What create_room asks for.
typedef struct vision_settings {
    uint32_t view_radius; // 0: the whole room.
    bool team_vision, walls_block_sight;
} vision_settings;

typedef struct world_settings {
    const agent_profile *profiles; // Numbered as the views of the room's map are.
    uint32_t profile_count;
    movement_settings movement;
} world_settings;

// Named "default".
agent_profile agent_profile_default(void);
movement_settings movement_settings_default(void);
