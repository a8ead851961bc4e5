// A hash grid. An agent is filed in every cell that its box touches, or among the oversized.
#include "world/space/agent_index.h"

#include "world/core/alarms.h"
#include "world/core/work.h"
#include "world/space/trajectory.h"

#define CELL_MM 8192.0
#define REFRESH_MS 1000
#define CELLS_PER_ENTRY_LIMIT 64

typedef struct room_index {
    id_map cells; // Each an entry_array.
    entry_array oversized;
    uint64_t searches;
} room_index;

static const cell_range no_cells = {0, 0, -1, -1};

static int32_t cell_at(double coordinate) {
    double clamped =
        LARGER(-2.0 * COORDINATE_LIMIT_MM, SMALLER(coordinate, 2.0 * COORDINATE_LIMIT_MM));
    return (int32_t)((clamped + 2.0 * COORDINATE_LIMIT_MM) / CELL_MM);
}

static cell_range cells_under(flat_box box) {
    return (cell_range){cell_at(box.min_x), cell_at(box.min_z), cell_at(box.max_x),
                        cell_at(box.max_z)};
}

static uint64_t cell_count(cell_range range) {
    return (uint64_t)(range.max_x - range.min_x + 1) * (uint64_t)(range.max_z - range.min_z + 1);
}

static uint64_t key_of(int32_t x, int32_t z) {
    return (uint64_t)x << 32 | (uint32_t)z;
}

static bool is_oversized(cell_range range) {
    return cell_count(range) > CELLS_PER_ENTRY_LIMIT;
}

static bool is_filed_in(cell_range range, int32_t x, int32_t z) {
    return x >= range.min_x && x <= range.max_x && z >= range.min_z && z <= range.max_z &&
           !is_oversized(range);
}

static void take_out(room *self, entry_array *list, const index_entry *entry) {
    uint32_t i = list->count - 1;
    while (list->items[i] != entry)
        i--;
    charge(self, (list->count - i) / SCANNED_PER_UNIT);
    list->items[i] = list->items[--list->count];
}

static void leave_cell(room *self, const index_entry *entry, uint64_t key) {
    entry_array *cell = id_map_get(&self->index->cells, key);
    take_out(self, cell, entry);
    if (cell->count)
        return;
    array_free(cell);
    free(id_map_remove(&self->index->cells, key));
}

static void enter_cell(room *self, index_entry *entry, uint64_t key) {
    entry_array *cell = id_map_get(&self->index->cells, key);
    if (!cell)
        id_map_put(&self->index->cells, key, cell = NEW(entry_array, 1));
    array_push(cell, entry);
}

static void refile(room *self, index_entry *entry, cell_range after) {
    cell_range before = entry->cells;
    entry->cells = after;
    if (is_oversized(before) && !is_oversized(after))
        take_out(self, &self->index->oversized, entry);
    if (is_oversized(after) && !is_oversized(before))
        array_push(&self->index->oversized, entry);
    for (int32_t x = before.min_x; x <= before.max_x && !is_oversized(before); x++)
        for (int32_t z = before.min_z; z <= before.max_z; z++)
            if (!is_filed_in(after, x, z))
                leave_cell(self, entry, key_of(x, z));
    for (int32_t x = after.min_x; x <= after.max_x && !is_oversized(after); x++)
        for (int32_t z = after.min_z; z <= after.max_z; z++)
            if (!is_filed_in(before, x, z))
                enter_cell(self, entry, key_of(x, z));
}

void index_refresh(room *self, agent *mover) {
    index_entry *entry = mover->entry;
    if (!entry)
        return;
    double now = (double)self->now, until = now + INDEX_LOOKAHEAD_MS + REFRESH_MS;
    forecast_make(&entry->forecast, mover, path_of(mover), motion_of(mover), now, until);
    entry->box = forecast_box(&entry->forecast, now, entry->forecast.horizon, mover->radius);
    refile(self, entry, cells_under(entry->box));
    charge(self, WORK_TO_WAKE + path_of(mover).count / SCANNED_PER_UNIT);
    alarm_set(self, mover, ALARM_INDEX,
              is_moving(self, mover) ? self->now + REFRESH_MS : ROOM_NEVER);
}

void index_add(room *self, agent *mover) {
    if (!self->index)
        self->index = NEW(room_index, 1);
    if (!mover->entry) {
        mover->entry = NEW(index_entry, 1);
        *mover->entry = (index_entry){.mover = mover, .cells = no_cells};
    }
    index_refresh(self, mover);
}

void index_remove(room *self, agent *mover) {
    if (!mover->entry)
        return;
    refile(self, mover->entry, no_cells);
    array_free(&mover->entry->forecast.pieces);
    free(mover->entry);
    mover->entry = NULL;
}

void index_close(room *self) {
    if (!self->index)
        return;
    ASSERT(!self->index->cells.count && !self->index->oversized.count);
    id_map_free(&self->index->cells);
    array_free(&self->index->oversized);
    free(self->index);
}

static void search_list(room *self, const entry_array *list, const flat_box *box,
                        entry_array *found) {
    uint32_t i = 0;
    for (; list && i < list->count && found->count < INDEX_FIND_LIMIT; i++) {
        index_entry *entry = list->items[i];
        if (!boxes_meet(&entry->box, box) || entry->last_search == self->index->searches)
            continue;
        entry->last_search = self->index->searches;
        array_push(found, entry);
    }
    charge(self, 1 + 2 * i / SCANNED_PER_UNIT);
}

void index_find(room *self, flat_box box, entry_array *found) {
    room_index *own = self->index;
    found->count = 0;
    if (!own)
        return;
    own->searches++;
    cell_range range = cells_under(box);
    if (cell_count(range) > own->cells.capacity) {
        for (uint32_t i = 0; i < own->cells.capacity; i++)
            search_list(self, own->cells.slots[i].value, &box, found);
    } else {
        for (int32_t x = range.min_x; x <= range.max_x; x++)
            for (int32_t z = range.min_z; z <= range.max_z; z++)
                search_list(self, id_map_get(&own->cells, key_of(x, z)), &box, found);
    }
    search_list(self, &own->oversized, &box, found);
}
