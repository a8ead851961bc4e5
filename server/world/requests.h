// The table of the battle server's requests to a room. Its input kind, its input struct, its
// decoder, its dispatch and its reply's encoding all follow from a row:
//
//   REQUEST(NAME, name, handler, reply, fields)
//
// - `name` is the member of Request.body in control.proto, and of room_input.
// - `handler` is a `void (room *, const room_input *)` that answers it once.
// - `reply` is a reply_body without its prefix, or NUMBER(field) for a number in Reply.body.
// - Each FIELD(type, name) is a field of the request's message. input.h lists the types.
#pragma once

// clang-format off
#define ROOM_REQUESTS(REQUEST, FIELD) \
    REQUEST(ADMIT_PLAYER, admit_player, players_admit, EMPTY, \
            FIELD(u32, player_id) FIELD(u32, team) FIELD(flag, spectator)) \
    REQUEST(REMOVE_PLAYER, remove_player, players_remove, EMPTY, \
            FIELD(u32, player_id)) \
    REQUEST(GET_ROOM, get_room, query_room, ROOM, ) \
    REQUEST(SPAWN_AGENT, spawn_agent, agents_spawn, AGENT, \
            FIELD(u32, agent_id) FIELD(u32, owner) FIELD(text, profile) FIELD(point, position) \
            FIELD(point, face) FIELD(u32, speed) FIELD(u32, hidden_from) FIELD(u32, condition) \
            FIELD(traits, traits)) \
    REQUEST(DESPAWN_AGENT, despawn_agent, agents_despawn, EMPTY, \
            FIELD(u32, agent_id)) \
    REQUEST(GET_AGENT, get_agent, query_agent, AGENT, \
            FIELD(u32, agent_id)) \
    REQUEST(MOVE_AGENT, move_agent, move_agent, MOVE, \
            FIELD(intent, intent)) \
    REQUEST(SET_SPEED, set_speed, agents_set_speed, EMPTY, \
            FIELD(u32, agent_id) FIELD(u32, speed)) \
    REQUEST(SET_CONDITION, set_condition, agents_set_condition, EMPTY, \
            FIELD(u32, agent_id) FIELD(u32, condition) FIELD(u32, duration)) \
    REQUEST(SET_VISIBILITY, set_visibility, agents_set_visibility, EMPTY, \
            FIELD(u32, agent_id) FIELD(u32, hidden_from)) \
    REQUEST(SET_PROFILE, set_profile, agents_set_profile, EMPTY, \
            FIELD(u32, agent_id) FIELD(text, profile)) \
    REQUEST(SET_OWNER, set_owner, agents_set_owner, EMPTY, \
            FIELD(u32, agent_id) FIELD(u32, owner)) \
    REQUEST(SET_TRAITS, set_traits, agents_set_traits, EMPTY, \
            FIELD(u32, agent_id) FIELD(traits, traits)) \
    REQUEST(GRANT, grant, grants_give, EMPTY, \
            FIELD(u32, agent_id) FIELD(u32, grant_id) FIELD(u32, strategy) FIELD(u32, range) \
            FIELD(u32, speed) FIELD(u32, lifetime) FIELD(flag, land_anywhere) \
            FIELD(flag, stop_on_contact)) \
    REQUEST(REVOKE_GRANT, revoke_grant, grants_revoke, EMPTY, \
            FIELD(u32, agent_id) FIELD(u32, grant_id)) \
    REQUEST(GET_POSITIONS, get_positions, query_positions, POSITIONS, \
            FIELD(ids, agent_ids) FIELD(u64, time)) \
    REQUEST(SET_DOOR, set_door, ground_set_door, ROOM_MAP, \
            FIELD(text, door) FIELD(flag, closed)) \
    REQUEST(PLACE_PART, place_part, ground_place_part, ROOM_MAP, \
            FIELD(text, part) FIELD(flag, removed) FIELD(point, position) \
            FIELD(rotation, rotation) FIELD(u32, duration)) \
    REQUEST(CHANGE_MAP, change_map, ground_change_map, ROOM_MAP, \
            FIELD(map, map)) \
    REQUEST(CHANGE_OBSTACLES, change_obstacles, ground_change_obstacles, EMPTY, \
            FIELD(obstacles, set) FIELD(ids, removed)) \
    REQUEST(SET_ZONE, set_zone, zones_set, EMPTY, \
            FIELD(u32, zone_id) FIELD(shape, shape) FIELD(u32, agent_id) FIELD(u32, teams) \
            FIELD(u32, lifetime) FIELD(u32, speed_percent) FIELD(flag, conceals)) \
    REQUEST(REMOVE_ZONE, remove_zone, zones_remove, EMPTY, \
            FIELD(u32, zone_id)) \
    REQUEST(FIND_AGENTS, find_agents, query_area, POSITIONS, \
            FIELD(shape, shape) FIELD(u64, time) FIELD(u32, teams) FIELD(flag, in_sight) \
            FIELD(u32, limit)) \
    REQUEST(SAMPLE_POSITION, sample_position, query_sample_position, POINT, \
            FIELD(text, profile) FIELD(point, position) FIELD(u32, max_distance)) \
    REQUEST(FIND_PATH, find_path, query_find_path, PATH, \
            FIELD(text, profile) FIELD(point, source) FIELD(point, target)) \
    REQUEST(RAYCAST, raycast, query_raycast, RAY_HIT, \
            FIELD(text, profile) FIELD(point, source) FIELD(point, target)) \
    REQUEST(RANDOM_POINT, random_point, query_random_point, POINT, \
            FIELD(text, profile) FIELD(point, center) FIELD(point, direction) \
            FIELD(point, reachable_from) FIELD(u32, min_distance) FIELD(u32, max_distance) \
            FIELD(u32, half_angle_degrees) FIELD(u64, seed) FIELD(u32, max_walk))
// clang-format on

// For a use of the table that needs no fields.
#define NO_FIELD(type, name)
