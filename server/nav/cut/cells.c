#include <string.h>

#include "base/assert.h"
#include "nav/cut/cutting.h"

// Keeps the first cell's sides clear of the polygon's pixels.
#define FIRST_CELL_MARGIN 2
#define SMALLEST_CELL 256

// Each level of the functions that walk cells halves a box, so they go at most 40 deep.
// NOLINTBEGIN(misc-no-recursion)

static void empty_cell(void *block) {
    cut_cell *cell = block;
    shared_release(cell->halves[0]);
    shared_release(cell->halves[1]);
    cell->halves[0] = cell->halves[1] = NULL;
    rings_free(&cell->rings);
    array_free(&cell->pins);
    array_free(&cell->own_pins);
    array_free(&cell->blocks);
}

static cut_cell *cell_new(nav_box box, uint32_t depth) {
    cut_cell *cell = shared_new(sizeof *cell, empty_cell);
    cell->box = box;
    cell->depth = depth;
    cell->needs_pins = cell->needs_cut = true;
    return cell;
}

// Makes an array that was copied bit for bit the copy's own, with room to grow by a little.
#define UNSHARE(array)                                                                             \
    ((array)->capacity = (array)->count ? (array)->count + 4 : 0,                                  \
     (array)->items =                                                                              \
         unshared((array)->items, (array)->count, (array)->capacity, sizeof *(array)->items))

static void *unshared(const void *items, uint32_t count, uint32_t capacity, size_t size) {
    return count ? memcpy(memory_resize(NULL, capacity, size), items, count * size) : NULL;
}

static cut_cell *own_cell(cut_cell **slot) {
    cut_cell *cell = *slot;
    if (shared_is_sole(cell))
        return cell;
    cut_cell *copy = shared_copy(cell, sizeof *cell);
    shared_retain(cell->halves[0]);
    shared_retain(cell->halves[1]);
    for (uint32_t i = 0; i < cell->rings.count; i++)
        shared_retain(cell->rings.items[i]);
    UNSHARE(&copy->rings);
    UNSHARE(&copy->pins);
    UNSHARE(&copy->own_pins);
    UNSHARE(&copy->blocks);
    shared_release(cell);
    return *slot = copy;
}

static void empty_polygon(void *block) {
    shared_release(((cut_polygon *)block)->root);
}

static void *clone_polygon(const void *block) {
    const cut_polygon *polygon = block;
    shared_retain(polygon->root);
    return shared_copy(polygon, sizeof *polygon + polygon->edge_count * sizeof(nav_side));
}

cut_polygon *cells_open(nav_cutting *c, uint32_t whole) {
    if (nav_is_cut(c->surface, whole))
        return shared_table_edit(&c->cut->polygons, whole, clone_polygon);
    pieces_detach(c, whole);
    const nav_polygon *shape = nav_polygon_at(c->surface, whole);
    cut_polygon *polygon =
        shared_new(sizeof *polygon + shape->edge_count * sizeof(nav_side), empty_polygon);
    polygon->root = cell_new(box_grown(box_of_polygon(shape), FIRST_CELL_MARGIN), 0);
    polygon->edge_count = shape->edge_count;
    for (uint32_t i = 0; i < shape->edge_count; i++)
        polygon->heirs[i] = (nav_side){NAV_NONE, 0};
    shared_table_put(&c->cut->polygons, whole, polygon);
    return polygon;
}

static int32_t longer_side(nav_box box) {
    return LARGER(box.max.x - box.min.x, box.max.z - box.min.z);
}

// Halving does not part outlines that run together, so a small cell puts up with more of them.
static bool should_be_halved(const cut_cell *cell) {
    int32_t side = longer_side(cell->box);
    return side > SMALLEST_CELL && cell->crossing_count > (side > 4096 ? 3 : side > 1024 ? 12 : 24);
}

typedef enum contact {
    MISSES,
    CROSSES,
    COVERS
} contact;

static contact contact_of(const cut_ring *ring, nav_box box) {
    nav_edge sides[5];
    nav_polygon square = polygon_of_box(box, sides);
    if (!nav_box_meets(box, &ring->outline) || has_separating_edge(&ring->outline, &square))
        return MISSES;
    return polygon_covers(&ring->outline, &square) ? COVERS : CROSSES;
}

static void halve(nav_cutting *c, uint32_t whole, cut_cell *cell) {
    c->is_crowded |=
        longer_side(cell->box) <= SMALLEST_CELL && cell->crossing_count > NAV_CUT_CROWDING_LIMIT;
    if (!should_be_halved(cell) || cutting_has_failed(c))
        return;
    nav_box boxes[2] = {cell->box, cell->box};
    if (cell->box.max.x - cell->box.min.x == longer_side(cell->box))
        boxes[0].max.x = boxes[1].min.x = cell->box.min.x + longer_side(cell->box) / 2;
    else
        boxes[0].max.z = boxes[1].min.z = cell->box.min.z + longer_side(cell->box) / 2;
    cut_cell *halves[2];
    for (int i = 0; i < 2; i++) {
        cut_cell *half = halves[i] = cell_new(boxes[i], cell->depth + 1);
        for (uint32_t k = 0; k < cell->rings.count; k++) {
            contact met = contact_of(cell->rings.items[k], half->box);
            half->crossing_count += met == CROSSES;
            if (met != MISSES)
                array_push(&half->rings, shared_retain(cell->rings.items[k]));
        }
        for (uint32_t k = 0; k < cell->pins.count; k++)
            if (box_holds(half->box, cell->pins.items[k].at))
                array_push(&half->pins, cell->pins.items[k]);
        halve(c, whole, half);
    }
    c->work += 1 + cell->rings.count / 4;
    pins_withdraw(c, whole, cell);
    empty_cell(cell);
    memcpy((void *)cell->halves, (const void *)halves, sizeof halves);
}

// A leaf's rings are in order.
static uint32_t place_of_ring(const cut_cell *leaf, const cut_ring *ring) {
    uint32_t at = leaf->rings.count;
    while (at && ring_order(leaf->rings.items[at - 1], ring) >= 0)
        at--;
    return at;
}

static void insert_ring(cut_cell *leaf, const cut_ring *ring) {
    uint32_t at = place_of_ring(leaf, ring);
    if (at < leaf->rings.count && ring_order(leaf->rings.items[at], ring) == 0)
        return;
    array_push(&leaf->rings, NULL);
    for (uint32_t i = leaf->rings.count - 1; i > at; i--)
        leaf->rings.items[i] = leaf->rings.items[i - 1];
    leaf->rings.items[at] = shared_retain(ring);
}

static void remove_ring(cut_cell *leaf, const cut_ring *ring) {
    uint32_t at = place_of_ring(leaf, ring);
    ASSERT(at < leaf->rings.count && ring_order(leaf->rings.items[at], ring) == 0);
    shared_release(leaf->rings.items[at]);
    for (leaf->rings.count--; at < leaf->rings.count; at++)
        leaf->rings.items[at] = leaf->rings.items[at + 1];
}

static cut_pin *find_pin(const cut_cell *leaf, nav_xz at) {
    for (uint32_t i = 0; i < leaf->pins.count; i++)
        if (nav_xz_equal(leaf->pins.items[i].at, at))
            return &leaf->pins.items[i];
    return NULL;
}

// Makes a leaf of it.
static void join_halves(nav_cutting *c, uint32_t whole, cut_cell *cell) {
    for (int i = 0; i < 2; i++) {
        cut_cell *half = own_cell(&cell->halves[i]);
        if (half->halves[0])
            join_halves(c, whole, half);
        pins_withdraw(c, whole, half);
        pieces_drop(c, half);
        for (uint32_t k = 0; k < half->rings.count; k++)
            insert_ring(cell, half->rings.items[k]);
        for (uint32_t k = 0; k < half->pins.count; k++)
            if (!find_pin(cell, half->pins.items[k].at))
                array_push(&cell->pins, half->pins.items[k]);
        shared_release(half);
        cell->halves[i] = NULL;
    }
}

static void change_ring(nav_cutting *c, uint32_t whole, cut_cell **slot, const cut_ring *ring,
                        bool adding) {
    contact met = contact_of(ring, (*slot)->box);
    if (met == MISSES || cutting_has_failed(c))
        return;
    cut_cell *cell = own_cell(slot);
    cell->needs_pins = cell->needs_cut = true;
    if (met == CROSSES)
        cell->crossing_count = adding ? cell->crossing_count + 1 : cell->crossing_count - 1;
    if (cell->halves[0] && !should_be_halved(cell))
        join_halves(c, whole, cell);
    if (cell->halves[0]) {
        change_ring(c, whole, &cell->halves[0], ring, adding);
        change_ring(c, whole, &cell->halves[1], ring, adding);
        return;
    }
    pieces_drop(c, cell);
    if (adding)
        insert_ring(cell, ring);
    else
        remove_ring(cell, ring);
    halve(c, whole, cell);
}

void cells_change_ring(nav_cutting *c, uint32_t whole, const cut_ring *ring, bool adding) {
    change_ring(c, whole, &cells_open(c, whole)->root, ring, adding);
}

// Here and in cut_changed, a cell that needs something has been made the cutting's own.
static void ask_for_pins(nav_cutting *c, uint32_t whole, cut_cell *cell) {
    if (!cell->needs_pins || cutting_has_failed(c))
        return;
    cell->needs_pins = false;
    if (cell->halves[0]) {
        ask_for_pins(c, whole, cell->halves[0]);
        ask_for_pins(c, whole, cell->halves[1]);
    } else {
        pins_renew(c, whole, cell);
    }
}

void cells_ask_for_pins(nav_cutting *c, uint32_t whole) {
    ask_for_pins(c, whole, cut_polygon_of(c->surface, whole)->root);
}

static void change_pin(nav_cutting *c, cut_cell **slot, cut_pin change) {
    if (!box_holds((*slot)->box, change.at))
        return;
    cut_cell *cell = own_cell(slot);
    cell->needs_pins = false;
    if (cell->halves[0]) {
        change_pin(c, &cell->halves[0], change);
        change_pin(c, &cell->halves[1], change);
        cell->needs_cut |= cell->halves[0]->needs_cut || cell->halves[1]->needs_cut;
        return;
    }
    cut_pin *pin = find_pin(cell, change.at);
    if (!pin)
        array_push(&cell->pins, change);
    else if ((pin->count += change.count) == 0)
        *pin = cell->pins.items[--cell->pins.count];
    else
        return;
    cell->needs_cut = true;
    pieces_drop(c, cell);
}

void cells_change_pin(nav_cutting *c, uint32_t whole, cut_pin change) {
    change_pin(c, &cells_open(c, whole)->root, change);
}

static void cut_changed(nav_cutting *c, uint32_t whole, cut_cell *cell) {
    if (!cell->needs_cut || cutting_has_failed(c))
        return;
    cell->needs_cut = false;
    if (cell->halves[0]) {
        cut_changed(c, whole, cell->halves[0]);
        cut_changed(c, whole, cell->halves[1]);
    } else {
        array_push(&c->cut->changes, cell->box);
        pieces_make(c, whole, cell);
    }
}

// NOLINTEND(misc-no-recursion)

void cells_cut(nav_cutting *c, uint32_t whole) {
    cut_cell *root = cut_polygon_of(c->surface, whole)->root;
    if (root->needs_cut)
        array_push(&c->cut->recut, whole);
    if (root->halves[0] || root->rings.count || root->pins.count) {
        cut_changed(c, whole, root);
        return;
    }
    array_push(&c->cut->changes, root->box);
    array_push(&c->turnover.fresh, whole);
    shared_table_put(&c->cut->polygons, whole, NULL);
}
