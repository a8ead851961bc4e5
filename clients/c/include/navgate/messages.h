// navgate's messages as protobuf-c structs, and short ways to write them. The .proto files say
// what each field means. Lengths are millimetres and times milliseconds. Any thread.
#pragma once

#include <navgate/v1/client.pb-c.h>
#include <navgate/v1/control.pb-c.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef Navgate__V1__Agent NavgateAgent;
typedef Navgate__V1__ClientMessage NavgateClientMessage;
typedef Navgate__V1__Crossing NavgateCrossing;
typedef Navgate__V1__Event NavgateEvent;
typedef Navgate__V1__Move NavgateMove;
typedef Navgate__V1__MoveBegin NavgateMoveBegin;
typedef Navgate__V1__Obstacle NavgateObstacle;
typedef Navgate__V1__Obstacles NavgateObstacles;
typedef Navgate__V1__Placement NavgatePlacement;
typedef Navgate__V1__Reason NavgateReason;
typedef Navgate__V1__Reply NavgateReply;
typedef Navgate__V1__Request NavgateRequest;
typedef Navgate__V1__RoomMap NavgateRoomMap;
typedef Navgate__V1__ServerMessage NavgateServerMessage;
typedef Navgate__V1__Shape NavgateShape;
typedef Navgate__V1__Traits NavgateTraits;
typedef Navgate__V1__Vec3 NavgateVec3;
typedef Navgate__V1__Zone NavgateZone;

// Enum values, as in NAVGATE_REASON(OFF_MESH).
#define NAVGATE_REASON(name) NAVGATE__V1__REASON__REASON_##name
#define NAVGATE_STRATEGY(name) NAVGATE__V1__STRATEGY__STRATEGY_##name
#define NAVGATE_SYNC(name) NAVGATE__V1__SYNC_KIND__SYNC_KIND_##name
#define NAVGATE_CONDITION(name) NAVGATE__V1__CONDITION__CONDITION_##name
#define NAVGATE_CORRECTION(name) NAVGATE__V1__CORRECTION__CORRECTION_##name
#define NAVGATE_PATH(name) NAVGATE__V1__PATH__STATUS__STATUS_##name
// The body_case of an Event and of a ServerMessage.
#define NAVGATE_EVENT(name) NAVGATE__V1__EVENT__BODY_##name
#define NAVGATE_SERVER(name) NAVGATE__V1__SERVER_MESSAGE__BODY_##name

// Each points to a message that lasts until the end of the enclosing block, and takes designated
// initializers. They are C; in C++, use the generated __INIT macros.
//
//     NAVGATE_REQUEST("match-1", spawn_agent, .agent_id = 7, .position = NAVGATE_VEC3(0, 0, 0))
//     NAVGATE_MOVE(.agent_id = 7, .strategy = NAVGATE_STRATEGY(STOP))
//     NAVGATE_MESSAGE(map_loaded, .map_version = version)
//     NAVGATE_OBSTACLE(3, .shape = NAVGATE_SHAPE(NAVGATE_VEC3(0, 0, 0), .radius = 2000))
#define NAVGATE_REQUEST(room_name, body, ...)                                                      \
    NAVGATE_WITH_BODY(NavgateRequest, navgate__v1__request__descriptor,                            \
                      .room = (char *)(room_name), body, __VA_ARGS__)
#define NAVGATE_MESSAGE(body, ...)                                                                 \
    NAVGATE_WITH_BODY(NavgateClientMessage, navgate__v1__client_message__descriptor, , body,       \
                      __VA_ARGS__)
#define NAVGATE_MOVE(...)                                                                          \
    (&(NavgateMoveBegin){.base = {.descriptor = &navgate__v1__move_begin__descriptor}, __VA_ARGS__})
#define NAVGATE_OBSTACLE(id, ...)                                                                  \
    (&(NavgateObstacle){                                                                           \
        {.descriptor = &navgate__v1__obstacle__descriptor}, .obstacle_id = (id), __VA_ARGS__})
#define NAVGATE_SHAPE(...)                                                                         \
    (&(NavgateShape){{.descriptor = &navgate__v1__shape__descriptor}, __VA_ARGS__})
#define NAVGATE_TRAITS(...)                                                                        \
    (&(NavgateTraits){{.descriptor = &navgate__v1__traits__descriptor}, __VA_ARGS__})
#define NAVGATE_VEC3(x, y, z)                                                                      \
    (&(NavgateVec3){{.descriptor = &navgate__v1__vec3__descriptor}, x, y, z})
#define NAVGATE_QUATERNION(x, y, z, w)                                                             \
    (&(Navgate__V1__Quaternion){{.descriptor = &navgate__v1__quaternion__descriptor}, x, y, z, w})

#define NAVGATE_WITH_BODY(type, its_descriptor, field, body, ...)                                  \
    ((type *)navgate_set_body(&(type){.base = {.descriptor = &(its_descriptor)}, field}, #body,    \
                              &(__typeof__(*((type *)0)->body)){.base = {0}, __VA_ARGS__}))
// Makes `body` the member of the message's oneof that has this name. Returns `message`.
void *navgate_set_body(void *message, const char *name, void *body);

// A deep copy of any message, for keeping one after a callback. Release it with navgate_free.
void *navgate_copy(const void *message);
// NULL is allowed.
void navgate_free(const void *message);

// Such as "OFF_MESH"; "UNKNOWN" for a value newer than this library.
const char *navgate_reason_name(NavgateReason reason);

// A move's corners as absolute points. `index` is below n_corners / 3.
NavgateVec3 navgate_move_corner(const NavgateMove *move, size_t index);
// The last of them. If the move `continues`, that ends only this slice, and the agent goes on.
NavgateVec3 navgate_move_end(const NavgateMove *move);
// Where the move has its agent at a time on the server's clock. Between corners the height is that
// of the straight line, not of the ground.
NavgateVec3 navgate_move_position(const NavgateMove *move, uint64_t server_time);

// A move with a `part` gives its points in that part's frame. NULL if the part stands where the
// map's own files put it, which a gliding one never does.
const NavgatePlacement *navgate_find_placement(const NavgateRoomMap *map, const char *part);
// From a part's frame to the world at a time on the server's clock, and back.
NavgateVec3 navgate_part_to_world(const NavgatePlacement *part, NavgateVec3 point,
                                  uint64_t server_time);
NavgateVec3 navgate_world_to_part(const NavgatePlacement *part, NavgateVec3 point,
                                  uint64_t server_time);
// Where an obstacle's centre is at a time on the server's clock: its shape's, unless it rides a
// part that the map has gliding.
NavgateVec3 navgate_obstacle_center(const NavgateObstacle *obstacle, const NavgateRoomMap *map,
                                    uint64_t server_time);

#ifdef __cplusplus
}
#endif
