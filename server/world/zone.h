// Shapes and zones as the wire has them. Millimetres and milliseconds. Pointers are borrowed. Any
// thread.
#pragma once

#include "nav/shape.h"

// One that is asked for, unchecked. It has only as many of its points as fit.
typedef struct shape_input {
    bool has_centre;
    nav_shape shape;
} shape_input;

// It is read when needed, so that it does not make every input large.
typedef struct shape_field {
    const void *source; // With no `read`, a shape_input. May be NULL.
    void (*read)(const void *source, shape_input *out);
} shape_field;

static inline void shape_field_read(shape_field field, shape_input *out) {
    if (field.read)
        field.read(field.source, out);
    else
        *out = field.source ? *(const shape_input *)field.source : (shape_input){0};
}

typedef struct zone_terms {
    uint32_t zone_id, agent_id, teams, speed_percent;
    bool conceals;
    nav_shape shape;
} zone_terms;

// One that stands.
typedef struct zone_state {
    const zone_terms *terms;
    uint32_t lifetime; // What is left; 0 if it has none.
} zone_state;

typedef ARRAY(zone_state) zone_state_array;

typedef struct crossing_event {
    uint32_t zone_id, agent_id;
    bool entered;
    uint64_t time;
    vec3 position;
} crossing_event;
