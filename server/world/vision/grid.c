#include "world/vision/grid.h"

typedef struct cell_index {
    int64_t column, row;
} cell_index;

// Shifted so that every index, and each of its neighbours', is positive.
static cell_index index_of(const room *self, nav_xz position) {
    int64_t size = leaving_radius(self);
    return (cell_index){((int64_t)position.x + COORDINATE_LIMIT_MM) / size + 1,
                        ((int64_t)position.z + COORDINATE_LIMIT_MM) / size + 1};
}

static uint64_t key_of(cell_index index) {
    return (uint64_t)index.column << 32 | (uint64_t)index.row;
}

void grid_remove(room *self, agent *subject) {
    grid_cell *cell = subject->visibility->cell;
    if (!cell)
        return;
    grid_entry last = cell->entries.items[--cell->entries.count];
    cell->entries.items[subject->visibility->slot] = last;
    last.agent->visibility->slot = subject->visibility->slot;
    subject->visibility->cell = NULL;
    if (cell->entries.count)
        return;
    id_map_remove(&self->visibility->cells, cell->key);
    array_free(&cell->entries);
    free(cell);
}

void grid_put(room *self, agent *subject, nav_xz position) {
    uint64_t key = key_of(index_of(self, position));
    grid_cell *cell = subject->visibility->cell;
    subject->visibility->position = position;
    if (cell && cell->key == key) {
        cell->entries.items[subject->visibility->slot].position = position;
        return;
    }
    grid_remove(self, subject);
    cell = id_map_get(&self->visibility->cells, key);
    if (!cell) {
        cell = NEW(grid_cell, 1);
        cell->key = key;
        id_map_put(&self->visibility->cells, key, cell);
    }
    subject->visibility->cell = cell;
    subject->visibility->slot = cell->entries.count;
    array_push(&cell->entries, {position, subject});
}

static void add_block(const room *self, cell_index centre, const cell_index *done,
                      grid_area *area) {
    for (int64_t column = centre.column - 1; column <= centre.column + 1; column++)
        for (int64_t row = centre.row - 1; row <= centre.row + 1; row++) {
            if (done && llabs(column - done->column) <= 1 && llabs(row - done->row) <= 1)
                continue;
            const grid_cell *cell =
                id_map_get(&self->visibility->cells, key_of((cell_index){column, row}));
            if (cell)
                area->cells[area->count++] = cell;
        }
}

void grid_around(const room *self, const nav_xz *a, const nav_xz *b, grid_area *area) {
    area->count = 0;
    cell_index first = {0};
    if (a) {
        first = index_of(self, *a);
        add_block(self, first, NULL, area);
    }
    if (b)
        add_block(self, index_of(self, *b), a ? &first : NULL, area);
}
