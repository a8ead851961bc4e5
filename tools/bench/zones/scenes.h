// The scenes of the zones benchmark. Each prints its rows. Main thread only.
#pragma once

#include <sys/types.h>

#include "world/room.h"

#define START_MS 1000
#define SQUARE_METRES_EACH 100

// A level square with so much ground for each agent. Its clock starts at START_MS.
typedef struct field {
    room *room;
    const map_generation *map;
    nav_scratch *scratch;
    int32_t side;
    uint64_t crossings, found;
} field;

void field_open(field *self, uint32_t agent_count);
void field_close(field *self);
void field_spawn(field *self, uint32_t id, vec3 position, uint32_t speed);
void field_send(field *self, uint64_t now, uint32_t id, vec3 target);
// Of CPU.
double thread_seconds(void);

void measure_searches(void);
void measure_aggro(void);
void measure_match(void);
