// Obstacles as the wire has them. Millimetres and milliseconds. Pointers are borrowed. Any thread.
#pragma once

#include "maps/obstacles.h"
#include "world/settings.h"

_Static_assert(PROFILE_LIMIT <= MAP_PROFILE_LIMIT, "an obstacle has a bit for each profile");
_Static_assert(ROOM_GLIDE_LIMIT <= MAP_GLIDE_LIMIT, "an obstacle's record lists those that glide");

// One that is asked for, unchecked. Its shape has only as many of its points as fit.
typedef struct obstacle_input {
    uint32_t id;
    bool has_centre;
    nav_shape shape;
    uint32_t lifetime;
    const char *const *ignored_by;
    size_t ignored_count;
    bool blocks_sight;
} obstacle_input;

// A batch is read one at a time, so that it need not be copied twice.
typedef struct obstacles_field {
    const void *items; // With no `read`, an array of obstacle_input.
    size_t count;
    void (*read)(const void *items, size_t index, obstacle_input *out);
} obstacles_field;

static inline void obstacles_field_read(const obstacles_field *field, size_t index,
                                        obstacle_input *out) {
    if (field->read)
        field->read(field->items, index, out);
    else
        *out = ((const obstacle_input *)field->items)[index];
}

typedef struct obstacle_place {
    vec3 centre;
    nav_xz direction;
} obstacle_place;

// One that stands.
typedef struct obstacle_state {
    const map_obstacle *obstacle;
    obstacle_place in_world; // Now, which on a gliding part is not where its shape says.
    uint32_t lifetime;       // What is left; 0 if it has none.
    const char *part;        // NULL unless it is on one of several.
    obstacle_place on_part;
    const char *name; // NULL unless the map brought it.
} obstacle_state;

typedef struct obstacle_news {
    const obstacle_state *set; // Both in rising order of id.
    const uint32_t *removed;
    uint32_t set_count, removed_count;
    uint32_t generation;
    const agent_profile *profiles; // For the names of those that ignore one.
} obstacle_news;
