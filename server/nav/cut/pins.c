// Two cells agree on how the edge between them bends because each hot pixel on it that only one of
// them would find is pinned in both. A pin passes over every edge that it meets, so it crosses
// slivers.
#include <string.h>

#include "nav/cut/cutting.h"

static bool pins_an_edge(const nav_polygon *polygon, nav_xz pixel) {
    for (uint32_t i = 0; i < polygon->edge_count; i++)
        if (edge_is_pinned_by(&polygon->edges[i], pixel))
            return true;
    return false;
}

// The changes from `first` on are of the same request.
static void flood_across(nav_cutting *c, uint32_t first, uint32_t whole, cut_pin pin) {
    const nav_polygon *polygon = nav_polygon_at(c->surface, whole);
    for (uint32_t i = 0; i < polygon->edge_count; i++) {
        if (!edge_is_pinned_by(&polygon->edges[i], pin.at))
            continue;
        uint32_t far = cut_far_side(c->surface->uncut, &polygon->edges[i]).polygon;
        const pin_change *reached = c->pin_changes.items;
        bool is_new = far != NAV_NONE;
        for (uint32_t k = c->pin_changes.count; is_new && k-- > first;)
            is_new = reached[k].polygon != far || !nav_xz_equal(reached[k].pin.at, pin.at);
        if (is_new)
            array_push(&c->pin_changes, (pin_change){far, pin});
    }
}

// Whether a corner pins an edge. A pin's polygons are mostly those of the pin before.
static bool is_sliver(nav_cutting *c, uint32_t whole) {
    uint32_t *known_stout = &c->stout_polygons[whole % COUNT_OF(c->stout_polygons)];
    if (*known_stout == whole + 1)
        return false;
    const nav_polygon *polygon = nav_polygon_at(c->surface, whole);
    c->work += (uint64_t)polygon->edge_count * polygon->edge_count / 128;
    for (uint32_t k = 0; k < polygon->edge_count; k++)
        if (pins_an_edge(polygon, polygon->edges[k].from))
            return true;
    *known_stout = whole + 1;
    return false;
}

// Notes one more or one fewer request for a pin, in every polygon that it bends.
static void request(nav_cutting *c, uint32_t whole, uint64_t key, int32_t change) {
    uint32_t first = c->pin_changes.count;
    array_push(&c->pin_changes, (pin_change){whole, {point_of_key(key), change}});
    for (uint32_t i = first; i < c->pin_changes.count; i++) {
        pin_change reached = c->pin_changes.items[i];
        flood_across(c, first, reached.polygon, reached.pin);
        bool is_first_visit = true;
        for (uint32_t k = first; k < i; k++)
            is_first_visit &= c->pin_changes.items[k].polygon != reached.polygon;
        if (!is_first_visit || !is_sliver(c, reached.polygon))
            continue;
        // A polygon with a pin is cut, which makes its corners hot; a sliver's meet its own edges.
        const nav_polygon *polygon = nav_polygon_at(c->surface, reached.polygon);
        for (uint32_t k = 0; k < polygon->edge_count; k++)
            flood_across(c, first, reached.polygon, (cut_pin){polygon->edges[k].from, change});
    }
    uint64_t reached = c->pin_changes.count - first;
    c->work += reached * (reached + 16) / 64;
}

void pins_withdraw(nav_cutting *c, uint32_t whole, cut_cell *cell) {
    while (cell->own_pins.count)
        request(c, whole, cell->own_pins.items[--cell->own_pins.count], -1);
}

void pins_renew(nav_cutting *c, uint32_t whole, cut_cell *cell) {
    snap_list_pins(&c->snapper, &c->wanted_pins);
    // A polygon that only others' pins keep cut asks for none, or it would keep them cut in turn.
    if (!cell->inner_sides && !cell->rings.count)
        c->wanted_pins.count = 0;
    key_array *held = &cell->own_pins;
    const key_array *wanted = &c->wanted_pins;
    for (uint32_t i = 0, k = 0; i < held->count || k < wanted->count;) {
        if (k == wanted->count || (i < held->count && held->items[i] < wanted->items[k]))
            request(c, whole, held->items[i++], -1);
        else if (i == held->count || wanted->items[k] < held->items[i])
            request(c, whole, wanted->items[k++], 1);
        else
            i++, k++;
    }
    held->count = wanted->count;
    if (wanted->count)
        memcpy(array_reserve(held, wanted->count), wanted->items, wanted->count * sizeof(uint64_t));
}

static int compare_changes(const void *left, const void *right) {
    const pin_change *a = left, *b = right;
    return a->polygon != b->polygon ? ORDER(a->polygon, b->polygon)
                                    : ORDER(point_key(a->pin.at), point_key(b->pin.at));
}

// Cells that are halved or joined take back requests and make them again, which changes nothing.
void pins_apply(nav_cutting *c) {
    array_sort(&c->pin_changes, compare_changes);
    const pin_change *changes = c->pin_changes.items;
    for (uint32_t i = 0; i < c->pin_changes.count;) {
        pin_change sum = changes[i];
        while (++i < c->pin_changes.count && compare_changes(&sum, &changes[i]) == 0)
            sum.pin.count += changes[i].pin.count;
        if (!sum.pin.count)
            continue;
        cells_change_pin(c, sum.polygon, sum.pin);
        if (*array_last(&c->touched) != sum.polygon)
            array_push(&c->touched, sum.polygon);
    }
    c->pin_changes.count = 0;
}
