// A grid of cells, in tiles that are hashed. An agent is filed in every cell that its box touches,
// or among the oversized.
#include "world/space/agent_index.h"

#include "base/fetch.h"
#include "world/core/alarms.h"
#include "world/core/beats.h"
#include "world/core/work.h"
#include "world/space/saved.h"
#include "world/space/trajectory.h"

#define CELL_BITS 14  // 16 m. Zones are wide, so their cells are twice that.
#define TILE_SIDE 4   // In cells.
#define HEADROOM_M 10 // For one that leaps to a part or from it.
#define REFRESH_MS (INDEX_FORECAST_MS - INDEX_LOOKAHEAD_MS)
#define TRAILS_TRIMMED_PER_SEARCH 32
#define FETCHED_FILINGS 8
#define FETCHED_ENTRIES 256
#define CELLS_PER_ENTRY_LIMIT 64

// An entry's box in whole millimetres, so that a search reads no entry that it passes over.
typedef struct filing {
    int32_t min_x, min_z, max_x, max_z;
    index_entry *entry;
} filing;

typedef ARRAY(filing) cell;

typedef struct tile {
    cell cells[TILE_SIDE][TILE_SIDE];
    uint32_t filed;
} tile;

typedef struct grid {
    id_map tiles;
    cell oversized;
} grid;

typedef struct room_index {
    grid layers[LAYER_COUNT];
    bool holds_all, holds_past;
    move_listener *listener;
} room_index;

typedef struct search {
    filing wanted;
    uint32_t limit;
    entry_array *found;
} search;

static const cell_range no_cells = {0, 0, -1, -1};

static int cell_bits(index_layer layer) {
    return CELL_BITS + (layer == LAYER_ZONES);
}

static int32_t cell_at(int32_t coordinate, int bits) {
    return (coordinate + 3 * COORDINATE_LIMIT_MM) >> bits;
}

static uint64_t cell_count(cell_range range) {
    return (uint64_t)(range.max_x - range.min_x + 1) * (uint64_t)(range.max_z - range.min_z + 1);
}

static uint64_t key_of(int32_t x, int32_t z) {
    return (uint64_t)(x / TILE_SIDE) << 32 | (uint32_t)(z / TILE_SIDE);
}

static cell *cell_in(tile *block, int32_t x, int32_t z) {
    return &block->cells[x % TILE_SIDE][z % TILE_SIDE];
}

static bool is_oversized(cell_range range) {
    return cell_count(range) > CELLS_PER_ENTRY_LIMIT;
}

static bool is_filed_in(cell_range range, int32_t x, int32_t z) {
    return x >= range.min_x && x <= range.max_x && z >= range.min_z && z <= range.max_z &&
           !is_oversized(range);
}

static int32_t whole(double coordinate) {
    return (int32_t)LARGER(-2.0 * COORDINATE_LIMIT_MM,
                           SMALLER(coordinate, 2.0 * COORDINATE_LIMIT_MM));
}

static filing filing_of(flat_box box, index_entry *entry) {
    return (filing){whole(box.min_x) - 1, whole(box.min_z) - 1, whole(box.max_x) + 1,
                    whole(box.max_z) + 1, entry};
}

static cell_range cells_under(filing box, index_layer layer) {
    int bits = cell_bits(layer);
    return (cell_range){cell_at(box.min_x, bits), cell_at(box.min_z, bits),
                        cell_at(box.max_x, bits), cell_at(box.max_z, bits)};
}

static filing *find_in(room *self, cell *list, const index_entry *entry) {
    filing *at = array_last(list);
    while (at->entry != entry)
        at--;
    charge(self, (uint64_t)(array_last(list) - at) / SCANNED_PER_UNIT);
    return at;
}

static void take_out(room *self, cell *list, const index_entry *entry) {
    filing *at = find_in(self, list, entry);
    memmove(at, at + 1, (size_t)(array_last(list) - at) * sizeof *at);
    list->count--;
}

// In order of id, so that what a search finds does not depend on how they came there.
static void insert(room *self, cell *list, filing next) {
    uint32_t low = 0;
    for (uint32_t high = list->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (list->items[middle].entry->id < next.entry->id)
            low = middle + 1;
        else
            high = middle;
    }
    array_push(list, next);
    memmove(list->items + low + 1, list->items + low, (list->count - 1 - low) * sizeof next);
    list->items[low] = next;
    charge(self, (list->count - low) / SCANNED_PER_UNIT);
}

static void leave_cell(room *self, const index_entry *entry, int32_t x, int32_t z) {
    id_map *tiles = &self->index->layers[entry->layer].tiles;
    tile *block = id_map_get(tiles, key_of(x, z));
    take_out(self, cell_in(block, x, z), entry);
    if (--block->filed)
        return;
    for (int32_t i = 0; i < TILE_SIDE * TILE_SIDE; i++)
        array_free(cell_in(block, i / TILE_SIDE, i));
    free(id_map_remove(tiles, key_of(x, z)));
}

static tile *open_tile(id_map *tiles, uint64_t key) {
    tile *block = id_map_get(tiles, key);
    if (!block)
        id_map_put(tiles, key, block = NEW(tile, 1));
    return block;
}

static void file_in_cells(room *self, filing next, cell_range before, cell_range after) {
    id_map *tiles = &self->index->layers[next.entry->layer].tiles;
    uint64_t key = 0;
    tile *block = NULL;
    for (int32_t x = after.min_x; x <= after.max_x; x++)
        for (int32_t z = after.min_z; z <= after.max_z; z++) {
            if (!block || key != key_of(x, z))
                block = open_tile(tiles, key = key_of(x, z));
            if (is_filed_in(before, x, z)) {
                *find_in(self, cell_in(block, x, z), next.entry) = next;
            } else {
                insert(self, cell_in(block, x, z), next);
                block->filed++;
            }
        }
}

static void refile(room *self, filing next, cell_range after) {
    cell *oversized = &self->index->layers[next.entry->layer].oversized;
    cell_range before = next.entry->cells;
    next.entry->cells = after;
    if (is_oversized(before))
        take_out(self, oversized, next.entry);
    if (is_oversized(after))
        insert(self, oversized, next);
    else
        file_in_cells(self, next, before, after);
    for (int32_t x = before.min_x; x <= before.max_x && !is_oversized(before); x++)
        for (int32_t z = before.min_z; z <= before.max_z; z++)
            if (!is_filed_in(after, x, z))
                leave_cell(self, next.entry, x, z);
}

index_entry index_entry_in(index_layer layer, uint32_t id) {
    return (index_entry){.id = id, .cells = no_cells, .layer = layer};
}

void index_file(room *self, index_entry *entry, flat_box box) {
    filing next = filing_of(entry->box = box, entry);
    refile(self, next, cells_under(next, entry->layer));
}

void index_unfile(room *self, index_entry *entry) {
    refile(self, (filing){.entry = entry}, no_cells);
    charge(self, 2 * WORK_TO_WAKE);
}

// A rider may have been anywhere that its part has.
static void file_trail(room *self, agent *mover) {
    index_entry *entry = mover->entry;
    if (!entry->trail) {
        entry->trail = NEW(index_entry, 1);
        *entry->trail = index_entry_in(LAYER_TRAILS, mover->id);
        entry->trail->mover = mover;
        entry->trail->trajectory = mover->trajectory;
    }
    entry->trail->forecast.path = path_of(mover);
    flat_box box = entry->box;
    if (!trajectory_widen_box(self, mover, &box))
        box = box_around((point3){0}, INFINITY);
    bool is_point = motion_of(mover)->end_time + ROOM_HISTORY_MS < self->now;
    entry->trail->trims_at = is_point ? ROOM_NEVER : self->now + ROOM_HISTORY_MS;
    index_file(self, entry->trail, box);
    charge(self, WORK_TO_WAKE + mover->trajectory->history.motions.count);
}

static void file_forecast(room *self, agent *mover) {
    index_entry *entry = mover->entry;
    double now = (double)entry->made_at, until = now + INDEX_FORECAST_MS;
    forecast_make(&entry->forecast, mover, path_of(mover), motion_of(mover), now, until);
    index_file(self, entry,
               forecast_box(&entry->forecast, now, entry->forecast.horizon,
                            has_body(mover) ? mover->radius : 0));
    if (self->index->holds_past)
        file_trail(self, mover);
    charge(self, WORK_TO_WAKE + path_of(mover).count / SCANNED_PER_UNIT);
}

void index_refresh(room *self, agent *mover) {
    if (!mover->entry)
        return;
    mover->entry->made_at = self->now;
    file_forecast(self, mover);
    alarm_set(self, mover, ALARM_INDEX,
              is_moving(self, mover) ? beat_by(self, self->now + REFRESH_MS) : ROOM_NEVER);
}

static room_index *open_index(room *self) {
    if (!self->index)
        self->index = NEW(room_index, 1);
    return self->index;
}

static void give_entry(room *self, agent *mover) {
    open_index(self);
    mover->entry = NEW(index_entry, 1);
    *mover->entry = (index_entry){
        .mover = mover, .trajectory = mover->trajectory, .id = mover->id, .cells = no_cells};
}

// Whether it belongs in the index. If so it has an entry, of the right layer.
static bool choose_layer(room *self, agent *mover) {
    index_layer layer = has_body(mover) ? LAYER_BODIES : LAYER_POINTS;
    if (layer == LAYER_POINTS && !(self->index && self->index->holds_all)) {
        index_remove(self, mover);
        return false;
    }
    open_index(self);
    if (!mover->entry)
        give_entry(self, mover);
    if (mover->entry->layer != layer)
        index_unfile(self, mover->entry);
    mover->entry->layer = layer;
    return true;
}

void index_update(room *self, agent *mover) {
    if (choose_layer(self, mover))
        index_refresh(self, mover);
}

static void put_in(room *self, agent *mover, void *unused) {
    (void)unused;
    if (!mover->entry)
        index_update(self, mover);
}

void index_hold_all(room *self) {
    if (!open_index(self)->holds_all && self->agents.count)
        sweep_start(self, put_in, NULL, 0);
    self->index->holds_all = true;
}

static void put_in_with_trail(room *self, agent *mover, void *unused) {
    put_in(self, mover, unused);
    if (!mover->entry->trail)
        file_trail(self, mover);
}

void index_hold_past(room *self) {
    if (!open_index(self)->holds_past)
        sweep_start(self, put_in_with_trail, NULL, 0);
    self->index->holds_all = self->index->holds_past = true;
}

void index_watch_moves(room *self, move_listener *listener) {
    open_index(self)->listener = listener;
}

void index_note_move(room *self, agent *mover, bool is_walked) {
    if (mover->entry && self->index->listener)
        self->index->listener(self, mover, forecast_point(forecast_of(mover), (double)self->now),
                              is_walked);
    index_refresh(self, mover);
}

void index_remove(room *self, agent *mover) {
    if (!self->index || !mover->entry)
        return;
    index_unfile(self, mover->entry);
    if (mover->entry->trail)
        index_unfile(self, mover->entry->trail);
    free(mover->entry->trail);
    array_free(&mover->entry->forecast.pieces);
    free(mover->entry);
    mover->entry = NULL;
}

void index_close(room *self) {
    if (!self->index)
        return;
    for (grid *each = self->index->layers; each < self->index->layers + LAYER_COUNT; each++) {
        ASSERT(!each->tiles.count && !each->oversized.count);
        id_map_free(&each->tiles);
        array_free(&each->oversized);
    }
    free(self->index);
}

// Of the cells that both boxes touch, the first reports it: so one that begins before `first` is
// passed over. Which are wanted is too random for the processor to foresee, so this has no branch.
static void search_cell(room *self, const cell *list, const search *asked, nav_xz first) {
    const filing wanted = asked->wanted;
    entry_array *found = asked->found;
    uint32_t i = 0, count = found->count;
    array_reserve(found, (size_t)count + list->count);
    for (; i < list->count && count < asked->limit; i++) {
        const filing *each = &list->items[i];
        found->items[count] = each->entry;
        count += (each->min_x <= wanted.max_x) & (wanted.min_x <= each->max_x) &
                 (each->min_z <= wanted.max_z) & (wanted.min_z <= each->max_z) &
                 (each->min_x >= first.x) & (each->min_z >= first.z);
    }
    for (uint32_t k = found->count; k < SMALLER(count, FETCHED_ENTRIES); k++) {
        fetch_line(found->items[k]);
        fetch_line(&found->items[k]->forecast.pieces);
    }
    found->count = count;
    charge(self, 1 + 2 * i / SCANNED_PER_UNIT);
}

// Where a cell begins, unless it is a search's first.
static int32_t start_of(int32_t index, int32_t first_index, index_layer layer) {
    return index == first_index ? INT32_MIN : (index << cell_bits(layer)) - 3 * COORDINATE_LIMIT_MM;
}

static void search_tile(room *self, index_layer layer, uint64_t key, cell_range all,
                        const search *asked) {
    tile *block = id_map_get(&self->index->layers[layer].tiles, key);
    if (!block)
        return;
    int32_t first_x = (int32_t)(key >> 32) * TILE_SIDE,
            first_z = (int32_t)(uint32_t)key * TILE_SIDE;
    cell_range range = {LARGER(all.min_x, first_x), LARGER(all.min_z, first_z),
                        SMALLER(all.max_x, first_x + TILE_SIDE - 1),
                        SMALLER(all.max_z, first_z + TILE_SIDE - 1)};
    for (int32_t x = range.min_x; x <= range.max_x; x++)
        for (int32_t z = range.min_z; z <= range.max_z; z++) {
            const char *filings = (const char *)cell_in(block, x, z)->items;
            for (size_t at = 0;
                 at < SMALLER(cell_in(block, x, z)->count, FETCHED_FILINGS) * sizeof(filing);
                 at += CACHE_LINE_BYTES)
                fetch_line(filings + at);
        }
    for (int32_t x = range.min_x; x <= range.max_x; x++)
        for (int32_t z = range.min_z; z <= range.max_z; z++)
            search_cell(self, cell_in(block, x, z), asked,
                        (nav_xz){start_of(x, all.min_x, layer), start_of(z, all.min_z, layer)});
}

// Adds to what has been found.
static void search_layer(room *self, index_layer layer, const search *asked) {
    const grid *own = self->index ? &self->index->layers[layer] : NULL;
    if (!own || (!own->tiles.count && !own->oversized.count))
        return;
    entry_array *found = asked->found;
    uint32_t first = found->count;
    cell_range range = cells_under(asked->wanted, layer);
    cell_range tiles = {range.min_x / TILE_SIDE, range.min_z / TILE_SIDE, range.max_x / TILE_SIDE,
                        range.max_z / TILE_SIDE};
    charge(self, SMALLER(cell_count(tiles), own->tiles.capacity) / SCANNED_PER_UNIT);
    if (cell_count(tiles) > own->tiles.capacity) {
        for (uint32_t i = 0; i < own->tiles.capacity; i++)
            if (own->tiles.slots[i].value)
                search_tile(self, layer, own->tiles.slots[i].key, range, asked);
    } else {
        for (int32_t x = tiles.min_x; x <= tiles.max_x; x++)
            for (int32_t z = tiles.min_z; z <= tiles.max_z; z++)
                search_tile(self, layer, key_of(x * TILE_SIDE, z * TILE_SIDE), range, asked);
    }
    search_cell(self, &own->oversized, asked, (nav_xz){INT32_MIN, INT32_MIN});
    // In a large room these are seldom in the cache, and every caller reads them next.
    for (uint32_t i = first; i < SMALLER(found->count, FETCHED_ENTRIES); i++) {
        fetch_line(found->items[i]->mover);
        fetch_line(found->items[i]->forecast.pieces.items);
    }
}

void index_find(room *self, flat_box box, entry_array *found) {
    found->count = 0;
    search_layer(self, LAYER_BODIES, &(search){filing_of(box, NULL), INDEX_FIND_LIMIT, found});
}

void index_find_all(room *self, flat_box box, entry_array *found) {
    search asked = {filing_of(box, NULL), UINT32_MAX, found};
    found->count = 0;
    search_layer(self, LAYER_BODIES, &asked);
    search_layer(self, LAYER_POINTS, &asked);
}

static void search_frame(room *self, frame_id frame, flat_box box, entry_array *found) {
    search asked = {filing_of(box, NULL), UINT32_MAX, found};
    uint32_t kept = found->count;
    search_layer(self, LAYER_BODIES, &asked);
    search_layer(self, LAYER_POINTS, &asked);
    if (!frames_glides(self)->count)
        return;
    for (uint32_t i = kept; i < found->count; i++)
        if (found->items[i]->mover->frame == frame)
            found->items[kept++] = found->items[i];
    charge(self, WORK_TO_WAKE + (found->count - kept) / SCANNED_PER_UNIT);
    found->count = kept;
}

// A part may tilt as it glides, so a box of the world is taken with all of the part's height.
static flat_box box_aboard(const room *self, frame_id frame, flat_box box) {
    point3 corners[8];
    transform pose = part_pose_at(self, part_of_frame(frame), self->now);
    transform to_frame = frame_to_frame(self, WORLD_FRAME, frame);
    map_part_bounds(self->map, part_of_frame(frame), corners);
    flat_box aboard = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < 8; i++) {
        low = fmin(low, transform_apply(&pose, corners[i]).y - HEADROOM_M);
        high = fmax(high, transform_apply(&pose, corners[i]).y + HEADROOM_M);
    }
    for (int i = 0; i < 8; i++) {
        point3 corner = transform_apply(
            &to_frame, (point3){(i & 1 ? box.min_x : box.max_x) / 1000, i & 2 ? low : high,
                                (i & 4 ? box.min_z : box.max_z) / 1000});
        aboard = box_joining(aboard, box_around((point3){corner.x * 1000, 0, corner.z * 1000}, 1));
    }
    return aboard;
}

void index_find_in_world(room *self, flat_box box, entry_array *found) {
    found->count = 0;
    search_frame(self, WORLD_FRAME, box, found);
    for (uint32_t i = 0; i < frames_glides(self)->count; i++) {
        frame_id frame = frame_of_part(frames_glides(self)->items[i].part);
        search_frame(self, frame, box_aboard(self, frame, box), found);
    }
}

void index_find_filed(room *self, index_layer layer, flat_box box, entry_array *found) {
    found->count = 0;
    search_layer(self, layer, &(search){filing_of(box, NULL), UINT32_MAX, found});
}

// One that has come to stand does not wake to trim its trail, so those who find it do.
void index_find_in_past(room *self, flat_box box, entry_array *found) {
    index_find_filed(self, LAYER_TRAILS, box, found);
    for (uint32_t i = 0, trimmed = 0; i < found->count && trimmed < TRAILS_TRIMMED_PER_SEARCH; i++)
        if (found->items[i]->trims_at < self->now) {
            file_trail(self, found->items[i]->mover);
            trimmed++;
        }
}

void index_restored(room *self, agent *mover) {
    if (!mover->entry)
        index_update(self, mover);
    else if (choose_layer(self, mover))
        file_forecast(self, mover);
}

static const void *get_forecast_time(saving *to, const void *owner, uint32_t *cursor,
                                     void *record) {
    const index_entry *entry = ((const agent *)owner)->entry;
    (void)to, (void)cursor, (void)record;
    return entry ? &entry->made_at : NULL;
}

static void put_forecast_time(loading *from, void *owner, void *record) {
    give_entry(from->room, owner);
    ((agent *)owner)->entry->made_at = *(uint64_t *)record;
}

static const void *get_holds_all(saving *to, const void *owner, uint32_t *cursor, void *record) {
    (void)owner, (void)cursor, (void)record;
    return to->room->index ? &to->room->index->holds_all : NULL;
}

static void put_holds_all(loading *from, void *owner, void *record) {
    (void)owner;
    open_index(from->room)->holds_all |= *(bool *)record;
}

const saved_adapter saved_forecast_time = {get_forecast_time, put_forecast_time, NULL},
                    saved_holds_all = {get_holds_all, put_holds_all, NULL};
