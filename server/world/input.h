// Everything that can happen to a room. Fields are the wire's, in its units, and unchecked: the
// room refuses bad values. Pointers are borrowed for the call, and strings are never NULL. An empty
// profile name means "default". Any thread.
#pragma once

#include "maps/generation.h"
#include "world/job.h"
#include "world/obstacle.h"
#include "world/requests.h"
#include "world/settings.h"
#include "world/zone.h"

#define INPUT_KIND(NAME, ...) INPUT_##NAME,

typedef enum input_kind {
    // These get no reply.
    INPUT_ADVANCE,             // Only the time has changed.
    INPUT_JOB_DONE,            // .job_done
    INPUT_PLAYER_CONNECTED,    // After its Welcome, and again when it reconnects. Sends a snapshot.
    INPUT_PLAYER_DISCONNECTED, // Its agents finish their moves.
    INPUT_MAP_LOADED,          // .map_version
    INPUT_CLIENT_MOVE,         // .move; answered by one OUTPUT_MOVE or OUTPUT_REJECTED.
    INPUT_DAEMON_STALLED,      // .stall_length: for so long from now, nothing was read.
    INPUT_CLOSE,               // Answers whatever is pending with REASON_REMOVED. The last input.

    // The battle server's requests: each gets one OUTPUT_REPLY.
    ROOM_REQUESTS(INPUT_KIND, NO_FIELD)
} input_kind;

// NOLINTNEXTLINE(bugprone-macro-parentheses): a term of a sum.
#define PLUS_ONE(...) +1
#define INPUT_KIND_COUNT (INPUT_CLOSE + 1 ROOM_REQUESTS(PLUS_ONE, NO_FIELD))

static inline bool is_request(input_kind kind) {
    return kind > INPUT_CLOSE;
}

// A longer stall of the daemon counts as this long.
#define STALL_LENGTH_LIMIT_MS 30000u

// Tells the host where a reply goes. Only echoed.
typedef struct request_tag {
    uint64_t connection, id;
} request_tag;

typedef struct job_done_input {
    room_job *job; // The room takes it back.
    bool not_run;  // The host had no room for it; its request is answered REASON_OVERLOADED.
} job_done_input;

// The types of a request's fields. protocol/decode_input.c has a reader for each.
typedef bool flag_field;
typedef uint32_t u32_field; // Enums too.
typedef uint64_t u64_field;
typedef const char *text_field;
typedef optional_vec3 point_field;
typedef agent_traits traits_field;
typedef move_intent intent_field; // The whole message.

typedef struct ids_field {
    const uint32_t *items;
    size_t count;
} ids_field;

typedef struct rotation_field {
    bool is_set;
    quaternion value;
} rotation_field;

// The wire has the name, and the host looks up the rest. The room retains the map, and copies the
// settings that it was loaded with.
typedef struct map_field {
    const char *name;
    const map_generation *generation;
    world_settings settings;
} map_field;

// One struct for each request, such as `spawn_agent_input`.
#define INPUT_FIELD(type, name) type##_field name;
#define INPUT_STRUCT(NAME, name, handler, reply, fields)                                           \
    typedef struct name##_input {                                                                  \
        fields                                                                                     \
    } name##_input;
ROOM_REQUESTS(INPUT_STRUCT, INPUT_FIELD)

#define INPUT_MEMBER(NAME, name, ...) name##_input name;

typedef struct room_input {
    input_kind kind;
    uint32_t player_id; // Who sent it, connected or left.
    request_tag tag;    // Of a request.
    union {
        job_done_input job_done;
        const char *map_version;
        uint32_t stall_length;
        move_intent move;
        ROOM_REQUESTS(INPUT_MEMBER, NO_FIELD)
    };
} room_input;
