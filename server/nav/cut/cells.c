#include <string.h>

#include "base/assert.h"
#include "nav/cut/cutting.h"
#include "nav/cut/halving.h"

// Each level of the functions that walk cells halves a box, so they go at most 40 deep.
// NOLINTBEGIN(misc-no-recursion)

static void empty_cell(void *block) {
    cut_cell *cell = block;
    shared_release(cell->halves[0]);
    shared_release(cell->halves[1]);
    rings_free(&cell->rings);
    array_free(&cell->pins);
    array_free(&cell->own_pins);
    array_free(&cell->blocks);
}

static cut_cell *cell_new(void) {
    cut_cell *cell = shared_new(sizeof *cell, empty_cell);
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
    polygon->root = cell_new();
    polygon->root->box = halving_first_box(shape);
    polygon->edge_count = shape->edge_count;
    for (uint32_t i = 0; i < shape->edge_count; i++)
        polygon->heirs[i] = NO_SIDE;
    shared_table_put(&c->cut->polygons, whole, polygon);
    return polygon;
}

// Gives a cell's rings and pins to its new halves.
static void hand_down(nav_cutting *c, cut_cell *cell) {
    uint32_t kept = 0;
    for (uint32_t k = 0; k < cell->rings.count; k++) {
        const cut_ring *ring = cell->rings.items[k];
        bool is_taken = false;
        c->steps += 6 * (uint64_t)ring->outline.edge_count;
        for (int i = 0; i < 2; i++) {
            cut_cell *half = cell->halves[i];
            if (!halving_weigh(&half->load, half->box, ring, 1))
                continue;
            array_push(&half->rings, shared_retain(ring));
            is_taken = true;
        }
        if (is_taken)
            shared_release(ring);
        else
            cell->rings.items[kept++] = ring;
    }
    cell->rings.count = kept;
    for (uint32_t k = 0; k < 2 * cell->pins.count; k++)
        if (box_holds(cell->halves[k % 2]->box, cell->pins.items[k / 2].at))
            array_push(&cell->halves[k % 2]->pins, cell->pins.items[k / 2]);
    array_free(&cell->pins);
}

static void halve(nav_cutting *c, uint32_t whole, cut_cell *cell) {
    c->is_crowded |= halving_is_crowded(cell);
    if (!halving_is_due(cell) || cutting_has_failed(c))
        return;
    for (int i = 0; i < 2; i++) {
        cell->halves[i] = cell_new();
        halving_shape(cell, nav_polygon_at(c->surface, whole), i, cell->halves[i]);
    }
    c->work++;
    hand_down(c, cell);
    pins_withdraw(c, whole, cell);
    halve(c, whole, cell->halves[0]);
    halve(c, whole, cell->halves[1]);
}

// A cell's rings are in order.
static uint32_t place_of_ring(const cut_cell *cell, const cut_ring *ring) {
    uint32_t low = 0, high = cell->rings.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (ring_order(cell->rings.items[middle], ring) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void insert_ring(cut_cell *cell, const cut_ring *ring) {
    uint32_t at = place_of_ring(cell, ring);
    if (at < cell->rings.count && ring_order(cell->rings.items[at], ring) == 0)
        return;
    array_push(&cell->rings, NULL);
    for (uint32_t i = cell->rings.count - 1; i > at; i--)
        cell->rings.items[i] = cell->rings.items[i - 1];
    cell->rings.items[at] = shared_retain(ring);
}

static void remove_ring(cut_cell *cell, const cut_ring *ring) {
    uint32_t at = place_of_ring(cell, ring);
    ASSERT(at < cell->rings.count && ring_order(cell->rings.items[at], ring) == 0);
    shared_release(cell->rings.items[at]);
    for (cell->rings.count--; at < cell->rings.count; at++)
        cell->rings.items[at] = cell->rings.items[at + 1];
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
        c->work += half->rings.count / 4;
        c->steps += (uint64_t)half->pins.count * (cell->pins.count + half->pins.count) / 4;
        for (uint32_t k = 0; k < half->rings.count; k++)
            insert_ring(cell, half->rings.items[k]);
        for (uint32_t k = 0; k < half->pins.count; k++)
            if (!find_pin(cell, half->pins.items[k].at))
                array_push(&cell->pins, half->pins.items[k]);
        shared_release(half);
        cell->halves[i] = NULL;
    }
}

// False if the ring misses the cell.
static bool change_ring(nav_cutting *c, uint32_t whole, cut_cell **slot, const cut_ring *ring,
                        bool adding) {
    cell_load load = (*slot)->load;
    if (!halving_weigh(&load, (*slot)->box, ring, adding ? 1 : -1))
        return false;
    if (cutting_has_failed(c))
        return true;
    c->steps += shared_is_sole(*slot) ? (*slot)->rings.count / 32 : 4 * (*slot)->rings.count;
    cut_cell *cell = own_cell(slot);
    cell->needs_pins = cell->needs_cut = true;
    cell->load = load;
    if (cell->halves[0] && !halving_is_due(cell))
        join_halves(c, whole, cell);
    bool is_taken = false;
    for (int i = 0; i < 2 && cell->halves[0]; i++)
        is_taken |= change_ring(c, whole, &cell->halves[i], ring, adding);
    if (is_taken)
        return true;
    pieces_drop(c, cell);
    if (adding)
        insert_ring(cell, ring);
    else
        remove_ring(cell, ring);
    if (!cell->halves[0])
        halve(c, whole, cell);
    return true;
}

void cells_change_ring(nav_cutting *c, uint32_t whole, const cut_ring *ring, bool adding) {
    change_ring(c, whole, &cells_open(c, whole)->root, ring, adding);
}

static void trace(nav_cutting *c, uint32_t whole, cut_cell *leaf) {
    snap_cell(&c->snapper, nav_polygon_at(c->surface, whole), leaf);
    leaf->first_rim_edge = c->rims.count;
    rim_trace(&c->snapper, &c->rims);
    leaf->rim_edge_count = c->rims.count - leaf->first_rim_edge;
    leaf->is_traced = true;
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
        trace(c, whole, cell);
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
    c->steps += cell->pins.count / 4;
    cut_pin *pin = find_pin(cell, change.at);
    if (!pin)
        array_push(&cell->pins, change);
    else if ((pin->count += change.count) == 0)
        *pin = cell->pins.items[--cell->pins.count];
    else
        return;
    if (keys_have(&cell->own_pins, point_key(change.at)))
        return;
    cell->needs_cut = true;
    cell->is_traced = false;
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
        if (!cell->is_traced)
            trace(c, whole, cell);
        cell->is_traced = false;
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
