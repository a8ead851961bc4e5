// How a subsystem saves itself: a table for each of its structs, which serves for both writing and
// reading. A row gives a member its field number in proto/navgate/v1/snapshot.proto. Every member
// has a row, if only an UNSAVED one, and tests/world/test_snapshot_format.c holds the tables to
// both the structs and that file. Numbers, once released, keep their meaning for ever.
#pragma once

#include "world/core/room_state.h"
#include "world/snapshot.h"

typedef struct saving {
    room *room;
    const agent *agent; // The one being written.
    byte_array *out;
    index_array parts;      // Those referred to so far, as frames.
    uint32_t *part_numbers; // By frame: its place among those, from 1.
} saving;

typedef struct agent_reference {
    agent **place;
    uint32_t id;
} agent_reference;

typedef struct loading {
    room *room;
    agent *agent; // The one being read.
    problem *why;
    bool has_failed; // Nothing more is read, and no `restored` or `put` is called.
    index_array parts;
    index_array profiles;              // By their saved numbers; NAV_NONE if gone.
    ARRAY(char *) profile_names;       // Likewise.
    bool is_reshaped[PROFILE_LIMIT];   // The config has changed where the profile may walk.
    ARRAY(agent_reference) references; // Filled in once all agents are there.
} loading;

// What a value is. Each is left out when it is 0, or the "none" that is named here.
typedef enum saved_kind {
    SAVED_FLAG,
    SAVED_NUMBER,     // Unsigned, of any size, up to `most`.
    SAVED_INDEX,      // Or NAV_NONE. Saved as counted from 1.
    SAVED_COORDINATE, // An int32_t, within `most` of 0.
    SAVED_REAL,       // A double or float. One further than `most` from 0 is brought in.
    SAVED_EXTENT,     // A double that may be infinite.
    SAVED_TIME,       // Saved as counted from now.
    SAVED_PAST,       // The same, and not after now.
    SAVED_DEADLINE,   // A time, or ROOM_NEVER.
    SAVED_FRAME,      // A frame_id. These three are saved by the part's name.
    SAVED_ANY_FRAME,  // One that may be of no part of this map, and is then read as UINT32_MAX.
    SAVED_PART,       // Or NAV_NONE.
    SAVED_PROFILE,    // Saved by name.
    SAVED_VIEW,       // A view_id. Saved as whether it is no longer the agent's.
    SAVED_AGENT,      // A pointer, saved as the id.
    SAVED_TEXT,       // A char array.
    SAVED_BYTES,      // A byte array, with its count in another member.
    SAVED_POINT,      // A vec3 or a nav_xz.
    SAVED_MESSAGE,
} saved_kind;

// Where the values are.
typedef enum saved_shape {
    SHAPE_ONE,
    SHAPE_FLAGGED,  // Only if another member says so.
    SHAPE_OPTIONAL, // Behind a pointer that the struct owns, unless that is NULL.
    SHAPE_REQUIRED, // The same, and allocated even if the snapshot is refused.
    SHAPE_ARRAY,    // An ARRAY.
    SHAPE_COUNTED,  // A C array, with its count in another member.
    SHAPE_ADAPTED,
} saved_shape;

#define SAVED_RECORD_SIZE 2048

// For what is not kept as it is saved. `owner` is the struct whose table has the row.
typedef struct saved_adapter {
    // The next value, in `record` or elsewhere; NULL after the last. `*cursor` starts at 0.
    const void *(*get)(saving *to, const void *owner, uint32_t *cursor, void *record);
    // Takes a value that has been read. NULL if `make` leaves nothing to do.
    void (*put)(loading *from, void *owner, void *record);
    // Unless NULL, gives the zeros to read a value into. Needed for one that owns memory.
    void *(*make)(loading *from, void *owner);
} saved_adapter;

typedef struct saved_field {
    uint16_t number; // Rising. 0, for what is not saved, comes last.
    uint8_t shape, kind;
    uint16_t offset, size, value_size;
    uint16_t other_offset, other_size; // Of the flag or the count.
    uint32_t limit;                    // Of the count; 0 for a field that is not repeated.
    uint64_t most;
    const struct saved_type *type;
    const saved_adapter *adapter;
} saved_field;

typedef struct saved_type {
    const char *name; // Of its message.
    const saved_field *fields;
    uint32_t field_count, size;
    // Checks what has been read, and works out the members that follow from it. May be NULL.
    void (*restored)(loading *from, void *value);
    void (*clear_padding)(void *value); // So that the test can tell padding from a member.
} saved_type;

// Each table is written with SAVED_STRUCT defined as its struct.
#define MEMBER_OF(member) (((SAVED_STRUCT *)0)->member)
// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression): members and initializers.
#define AT(member) .offset = offsetof(SAVED_STRUCT, member), .size = sizeof MEMBER_OF(member)
#define WITH(member)                                                                               \
    .other_offset = offsetof(SAVED_STRUCT, member), .other_size = sizeof MEMBER_OF(member)
#define ROW(n, how, member, value, ...)                                                            \
    { n, how, AT(member), .value_size = sizeof(value), __VA_ARGS__ }

// Rows. The last argument is one of the values below.
#define SAVE(n, member, what) ROW(n, SHAPE_ONE, member, MEMBER_OF(member), what)
#define SAVE_IF(n, flag, member, what)                                                             \
    ROW(n, SHAPE_FLAGGED, member, MEMBER_OF(member), WITH(flag), what)
#define SAVE_MAYBE_POINT(n, member) SAVE_IF(n, member.is_set, member.value, AS_POINT)
#define SAVE_OPTIONAL(n, member, table) ROW(n, SHAPE_OPTIONAL, member, char, AS(table))
#define SAVE_REQUIRED(n, member, table) ROW(n, SHAPE_REQUIRED, member, char, AS(table))
#define SAVE_ARRAY(n, member, at_most, what)                                                       \
    ROW(n, SHAPE_ARRAY, member, *MEMBER_OF(member).items, .limit = at_most, what)
#define SAVE_COUNTED(n, count, member, what)                                                       \
    ROW(n, SHAPE_COUNTED, member, *MEMBER_OF(member), WITH(count),                                 \
        .limit = COUNT_OF(MEMBER_OF(member)), what)
#define SAVE_BYTES(n, count, member)                                                               \
    ROW(n, SHAPE_ONE, member, MEMBER_OF(member), WITH(count), .kind = SAVED_BYTES)
// It stands for no member, so those that it saves are listed as ADAPTED.
#define SAVE_BY(n, functions, record, at_most, what)                                               \
    {                                                                                              \
        n, SHAPE_ADAPTED, .value_size = sizeof(record), .limit = at_most, .adapter = &functions,   \
                          what                                                                     \
    }
#define ADAPTED(member) UNSAVED(member)
// Worked out by a `restored`.
#define DERIVED(member) UNSAVED(member)
// Scratch, or ended by a restart.
#define UNSAVED(member)                                                                            \
    { AT(member) }

#define AS_FLAG .kind = SAVED_FLAG
#define AS_UP_TO(largest) .kind = SAVED_NUMBER, .most = largest
#define AS_U32 AS_UP_TO(UINT32_MAX)
#define AS_U64 AS_UP_TO(UINT64_MAX)
// One that only rises, and must have room to.
#define AS_COUNTER AS_UP_TO(UINT64_MAX / 8)
#define AS_EPOCH AS_UP_TO(UINT32_MAX - (1u << 24))
#define AS_INDEX .kind = SAVED_INDEX, .most = UINT32_MAX
// A turned direction, or a way between two points, may be longer than any coordinate.
#define AS_COORDINATE .kind = SAVED_COORDINATE, .most = 2 * COORDINATE_LIMIT_MM
#define AS_REAL(largest) .kind = SAVED_REAL, .most = largest
#define AS_LENGTH AS_REAL(UINT64_C(1) << 40)
#define AS_EXTENT .kind = SAVED_EXTENT
#define AS_TIME .kind = SAVED_TIME
#define AS_PAST .kind = SAVED_PAST
#define AS_DEADLINE .kind = SAVED_DEADLINE
#define AS_FRAME .kind = SAVED_FRAME
#define AS_ANY_FRAME .kind = SAVED_ANY_FRAME
#define AS_PART .kind = SAVED_PART
#define AS_PROFILE .kind = SAVED_PROFILE
#define AS_VIEW .kind = SAVED_VIEW
#define AS_AGENT .kind = SAVED_AGENT
#define AS_TEXT .kind = SAVED_TEXT
#define AS_POINT .kind = SAVED_POINT, .type = &saved_point
#define AS_XZ .kind = SAVED_POINT, .type = &saved_xz
#define AS(table) .kind = SAVED_MESSAGE, .type = &table

#if __has_builtin(__builtin_clear_padding)
#define CLEAR_PADDING(value) __builtin_clear_padding(value)
#else
#define CLEAR_PADDING(value) (void)(value)
#endif

// Defines `const saved_type table`, from its rows.
#define SAVED_TYPE(table, message, when_restored, ...)                                             \
    static void table##_clear_padding(void *value) {                                               \
        CLEAR_PADDING((SAVED_STRUCT *)value);                                                      \
    }                                                                                              \
    static const saved_field table##_fields[] = {__VA_ARGS__};                                     \
    const saved_type table = {                                                                     \
        message,       table##_fields,       COUNT_OF(table##_fields), sizeof(SAVED_STRUCT),       \
        when_restored, table##_clear_padding}
// NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression)

// Protobuf's.
typedef enum wire_type {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_DELIMITED = 2,
    WIRE_FIXED32 = 5,
} wire_type;

static inline wire_type saved_wire_type(saved_kind kind) {
    return kind == SAVED_REAL || kind == SAVED_EXTENT ? WIRE_FIXED64
           : kind >= SAVED_TEXT                       ? WIRE_DELIMITED
                                                      : WIRE_VARINT;
}

// saved_values.c: vec3, nav_xz, nav_point, map_placement and nav_shape.

extern const saved_type saved_point, saved_xz, saved_flat_point, saved_placement, saved_outline;

bool placement_is_sound(const map_placement *placement);

// save.c

// Writes a field, or the next value of an adapted one. True once it is complete.
bool save_field_step(saving *to, const saved_field *field, const void *owner, uint32_t *cursor);
void save_number(byte_array *out, uint32_t number, uint64_t value);
void save_bytes(byte_array *out, uint32_t number, const void *data, size_t size);

// load.c

typedef struct wire_field {
    uint32_t number; // 0 at the end, and after a fault.
    wire_type type;
    uint64_t value;
    snapshot_bytes bytes; // If it is delimited.
} wire_field;

typedef struct field_reader {
    wire_field next;
    snapshot_bytes rest; // After that one.
    bool is_damaged;     // A field was cut off, or out of order.
} field_reader;

field_reader field_reader_of(snapshot_bytes message);
void field_reader_advance(field_reader *reader);
// Reads the type's fields, and leaves those with higher numbers.
void load_fields(loading *from, field_reader *reader, const saved_type *type, void *value);
// Refuses the snapshot if the reader has any left.
void load_end(loading *from, const field_reader *reader, const char *message);
// Refuses the snapshot, unless it has been. The second is for content that no room can have had.
__attribute__((format(printf, 2, 3))) void load_refuse(loading *from, const char *format, ...);
bool load_requires(loading *from, bool holds, const char *otherwise);
