// Agents by square cell, in a room with a view radius. Only cells that hold an agent exist.
#pragma once

#include "world/vision/private.h"

typedef struct grid_entry {
    nav_xz position;
    agent *agent;
} grid_entry;

typedef struct grid_cell {
    uint64_t key;
    ARRAY(grid_entry) entries;
} grid_cell;

// Cells that hold everything within leaving_radius of one or two points, each listed once.
typedef struct grid_area {
    const grid_cell *cells[18];
    uint32_t count;
} grid_area;

// Wider than the view radius, so that an agent on the edge does not flicker.
static inline int64_t leaving_radius(const room *self) {
    return (int64_t)self->visibility->view_radius + self->visibility->view_radius / 10 + 1;
}

// Adds the agent, or moves it.
void grid_put(room *self, agent *subject, nav_xz position);
void grid_remove(room *self, agent *subject);
// Either point may be NULL.
void grid_around(const room *self, const nav_xz *a, const nav_xz *b, grid_area *area);
