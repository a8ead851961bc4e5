// Agents by square cell. Only cells that hold an agent exist. Millimetres. The loop's thread.
#pragma once

#include "world/core/room_state.h"

// Where an agent is in one grid. All zeros: it is not. It must not move meanwhile.
typedef struct grid_place {
    struct grid_cell *cell;
    uint32_t slot;
} grid_place;

typedef struct grid_entry {
    agent *agent;
    player *owner;
    grid_place *place;
} grid_entry;

typedef struct grid_cell {
    uint64_t key;
    // Of the entries. Apart, since a search reads little else; and it may read three past the last.
    ARRAY(nav_xz) positions;
    ARRAY(grid_entry) entries;
    struct grid_cell *around[9]; // By column and then row, itself in the middle. Any may be NULL.
} grid_cell;

// Set `cell_size` and zero the rest. Free `cells` once it is empty.
typedef struct agent_grid {
    int64_t cell_size;
    id_map cells;
    uint32_t count;
} agent_grid;

// Cells that hold everything within a cell's size of one or two points, each listed once.
typedef struct grid_area {
    const grid_cell *cells[18];
    uint32_t count;
} grid_area;

// Adds the agent, or moves it.
void grid_put(agent_grid *self, grid_place *place, agent *subject, nav_xz position);
void grid_remove(agent_grid *self, grid_place *place);
// Either point may be NULL.
void grid_around(const agent_grid *self, const nav_xz *a, const nav_xz *b, grid_area *area);
