// The unit of each numeric field, as the tag in its .proto file gives it. Constant; any thread.
#pragma once

#include <protobuf-c/protobuf-c.h>

typedef enum unit {
    UNIT_NONE,
    UNIT_MM,
    UNIT_MM_PER_SECOND,
    UNIT_MS,
    UNIT_DEGREES,
    UNIT_PERCENT,
    UNIT_MM_STEPS, // x, y, z triples, each relative to the one before.
} unit;

typedef struct field_unit {
    const char *message, *field;
    unit unit;
    const ProtobufCEnumDescriptor *bits; // Names the bits of a mask; or NULL.
} field_unit;

// units.awk generates it. A row of zeros ends it.
extern const field_unit field_units[];

// A field that is no number has UNIT_NONE.
field_unit unit_of(const ProtobufCMessageDescriptor *type, const ProtobufCFieldDescriptor *field);
// How many of the wire's units make one of the shell's: 1000 for lengths and speeds, else 1.
double unit_scale(unit which);
// What stands for a number in help, such as "METRES".
const char *unit_placeholder(unit which);
