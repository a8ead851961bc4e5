#include "world/vision/grid.h"

#include "base/lanes.h"

typedef struct cell_index {
    int64_t column, row;
} cell_index;

// Shifted so that every index, and each of its neighbours', is positive.
static cell_index index_of(const agent_grid *self, nav_xz position) {
    return (cell_index){((int64_t)position.x + COORDINATE_LIMIT_MM) / self->cell_size + 1,
                        ((int64_t)position.z + COORDINATE_LIMIT_MM) / self->cell_size + 1};
}

static uint64_t key_of(cell_index index) {
    return (uint64_t)index.column << 32 | (uint64_t)index.row;
}

void grid_remove(agent_grid *self, grid_place *place) {
    grid_cell *cell = place->cell;
    if (!cell)
        return;
    grid_entry last = cell->entries.items[--cell->entries.count];
    cell->entries.items[place->slot] = last;
    cell->positions.items[place->slot] = cell->positions.items[--cell->positions.count];
    last.place->slot = place->slot;
    place->cell = NULL;
    self->count--;
    if (cell->entries.count)
        return;
    id_map_remove(&self->cells, cell->key);
    for (int i = 0; i < 9; i++)
        if (cell->around[i])
            cell->around[i]->around[8 - i] = NULL;
    array_free(&cell->positions);
    array_free(&cell->entries);
    free(cell);
}

static grid_cell *neighbour_of(const agent_grid *self, cell_index centre, int i) {
    return id_map_get(&self->cells,
                      key_of((cell_index){centre.column + i / 3 - 1, centre.row + i % 3 - 1}));
}

void grid_put(agent_grid *self, grid_place *place, agent *subject, nav_xz position) {
    uint64_t key = key_of(index_of(self, position));
    if (place->cell && place->cell->key == key) {
        place->cell->positions.items[place->slot] = position;
        return;
    }
    grid_remove(self, place);
    grid_cell *cell = id_map_get(&self->cells, key);
    if (!cell) {
        cell = NEW(grid_cell, 1);
        cell->key = key;
        id_map_put(&self->cells, key, cell);
        for (int i = 0; i < 9; i++)
            if ((cell->around[i] = neighbour_of(self, index_of(self, position), i)))
                cell->around[i]->around[8 - i] = cell;
    }
    *place = (grid_place){cell, cell->entries.count};
    nav_xz *added =
        array_reserve(&cell->positions, cell->positions.count + LANE_COUNT) + cell->positions.count;
    cell->positions.count++;
    for (int i = 0; i < LANE_COUNT; i++)
        added[i] = position;
    array_push(&cell->entries, {subject, subject->player, place});
    self->count++;
}

static void add_block(const agent_grid *self, cell_index centre, const cell_index *done,
                      grid_area *area) {
    const grid_cell *middle = id_map_get(&self->cells, key_of(centre));
    for (int i = 0; i < 9; i++) {
        if (done && llabs(centre.column + i / 3 - 1 - done->column) <= 1 &&
            llabs(centre.row + i % 3 - 1 - done->row) <= 1)
            continue;
        area->cells[area->count] = middle ? middle->around[i] : neighbour_of(self, centre, i);
        area->count += area->cells[area->count] != NULL;
    }
}

void grid_around(const agent_grid *self, const nav_xz *a, const nav_xz *b, grid_area *area) {
    area->count = 0;
    cell_index first = {0};
    if (a) {
        first = index_of(self, *a);
        add_block(self, first, NULL, area);
    }
    if (b && !(a && key_of(first) == key_of(index_of(self, *b))))
        add_block(self, index_of(self, *b), a ? &first : NULL, area);
}
