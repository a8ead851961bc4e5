#include "nav/shape_grid.h"

#include "nav/outline.h"

#define CELL_SHIFT 14
#define CELLS_PER_SHAPE_LIMIT 16

typedef struct segment {
    nav_xz from, to;
    nav_box box;
} segment;

static nav_box cells_under(nav_box box) {
    return (nav_box){{box.min.x >> CELL_SHIFT, box.min.z >> CELL_SHIFT},
                     {box.max.x >> CELL_SHIFT, box.max.z >> CELL_SHIFT}};
}

static uint32_t cell_count(nav_box cells) {
    return (uint32_t)(cells.max.x - cells.min.x + 1) * (uint32_t)(cells.max.z - cells.min.z + 1);
}

static uint64_t key_of(int32_t column, int32_t row) {
    return (uint64_t)(uint32_t)column << 32 | (uint32_t)row;
}

// Counted along the rows.
static uint64_t nth_key(nav_box cells, uint32_t place) {
    int32_t width = cells.max.x - cells.min.x + 1;
    return key_of(cells.min.x + (int32_t)place % width, cells.min.z + (int32_t)place / width);
}

shape_filing shape_filing_of(const nav_shape *shape, uint32_t number) {
    nav_outline outline;
    nav_outline_make(&outline, shape);
    nav_point centre = nav_point_of(nav_xz_of(shape->centre));
    nav_xz min = nav_point_round((nav_point){centre.x + outline.min.x, centre.z + outline.min.z});
    nav_xz max = nav_point_round((nav_point){centre.x + outline.max.x, centre.z + outline.max.z});
    return (shape_filing){{{min.x - 1, min.z - 1}, {max.x + 1, max.z + 1}}, number};
}

void shape_grid_add(shape_grid *self, shape_filing filing) {
    nav_box cells = cells_under(filing.box);
    self->count++;
    if (cell_count(cells) > CELLS_PER_SHAPE_LIMIT) {
        array_push(&self->oversized, filing);
        return;
    }
    for (uint32_t i = 0; i < cell_count(cells); i++) {
        shape_cell *cell = id_map_get(&self->cells, nth_key(cells, i));
        if (!cell)
            id_map_put(&self->cells, nth_key(cells, i), cell = NEW(shape_cell, 1));
        array_push(cell, filing);
    }
}

static void take_out(shape_cell *cell, uint32_t number) {
    shape_filing *at = cell->items;
    while (at->number != number)
        at++;
    *at = cell->items[--cell->count];
}

static void free_cell(shape_cell *cell) {
    if (cell)
        array_free(cell);
    free(cell);
}

void shape_grid_remove(shape_grid *self, shape_filing filing) {
    nav_box cells = cells_under(filing.box);
    self->count--;
    if (cell_count(cells) > CELLS_PER_SHAPE_LIMIT) {
        take_out(&self->oversized, filing.number);
        return;
    }
    for (uint32_t i = 0; i < cell_count(cells); i++) {
        shape_cell *cell = id_map_get(&self->cells, nth_key(cells, i));
        take_out(cell, filing.number);
        if (!cell->count)
            free_cell(id_map_remove(&self->cells, nth_key(cells, i)));
    }
}

void shape_grid_free(shape_grid *self) {
    for (uint32_t i = 0; i < self->cells.capacity; i++)
        free_cell(self->cells.slots[i].value);
    id_map_free(&self->cells);
    array_free(&self->oversized);
}

// Whether the segment's line has corners of the box on both sides, or on it.
static bool is_on_line(nav_box box, nav_xz from, nav_xz to) {
    int64_t x = (int64_t)to.x - from.x, z = (int64_t)to.z - from.z;
    return llabs(nav_turn(from, to, box.min) + nav_turn(from, to, box.max)) <=
           llabs(x) * (box.max.z - box.min.z) + llabs(z) * (box.max.x - box.min.x);
}

// Of the cells that both boxes touch, the first reports a shape. With no `key`, this one does.
// Which are met cannot be foreseen, so that has no branch.
static uint32_t search_cell(const shape_cell *cell, const uint64_t *key, const segment *line,
                            index_array *out) {
    if (!cell)
        return 1;
    uint32_t *numbers = array_reserve(out, (size_t)out->count + cell->count), count = out->count;
    for (uint32_t i = 0; i < cell->count; i++) {
        nav_box box = cell->items[i].box, wanted = line->box;
        nav_xz first = {LARGER(box.min.x, wanted.min.x), LARGER(box.min.z, wanted.min.z)};
        numbers[count] = cell->items[i].number;
        count += (first.x <= SMALLER(box.max.x, wanted.max.x)) &
                 (first.z <= SMALLER(box.max.z, wanted.max.z)) &
                 (!key || *key == key_of(first.x >> CELL_SHIFT, first.z >> CELL_SHIFT)) &
                 is_on_line(box, line->from, line->to);
    }
    out->count = count;
    return 1 + cell->count;
}

uint32_t shape_grid_find(const shape_grid *self, nav_xz from, nav_xz to, index_array *out) {
    out->count = 0;
    if (!self->count)
        return 0;
    segment line = {from,
                    to,
                    {{SMALLER(from.x, to.x), SMALLER(from.z, to.z)},
                     {LARGER(from.x, to.x), LARGER(from.z, to.z)}}};
    nav_box cells = cells_under(line.box);
    uint32_t work = search_cell(&self->oversized, NULL, &line, out);
    bool reads_all = cell_count(cells) > self->cells.capacity;
    for (uint32_t i = 0; i < SMALLER(cell_count(cells), self->cells.capacity); i++) {
        uint64_t key = reads_all ? self->cells.slots[i].key : nth_key(cells, i);
        work += search_cell(reads_all ? self->cells.slots[i].value : id_map_get(&self->cells, key),
                            &key, &line, out);
    }
    return work;
}
