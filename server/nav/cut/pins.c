// Two cells agree on how the edge between them bends because each hot pixel that meets it is pinned
// in both. A pin passes over every edge that it meets, so it crosses slivers.
#include "nav/cut/cutting.h"

static bool pins_an_edge(const nav_polygon *polygon, nav_xz pixel) {
    for (uint32_t i = 0; i < polygon->edge_count; i++)
        if (edge_is_pinned_by(&polygon->edges[i], pixel))
            return true;
    return false;
}

void pins_find(nav_cutting *c, uint32_t whole, cut_cell *cell) {
    const nav_polygon *polygon = nav_polygon_at(c->surface, whole);
    // A polygon that only others' pins keep cut asks for none, or it would keep them cut in turn.
    if ((!cell->depth && !cell->rings.count) || !snap_load(&c->snapper, polygon, cell))
        return;
    const key_array *pixels = &c->snapper.pixels;
    array_reserve(&cell->own_pins, pixels->count);
    for (uint32_t i = 0; i < pixels->count; i++) {
        nav_xz pixel = point_of_key(pixels->items[i]);
        bool is_on_side = !box_holds(box_grown(cell->box, -1), pixel);
        if (box_holds(cell->box, pixel) &&
            (pins_an_edge(polygon, pixel) || (is_on_side && nav_polygon_holds(polygon, pixel))))
            array_push(&cell->own_pins, pixels->items[i]);
    }
    c->work += (uint64_t)pixels->count * polygon->edge_count / 128;
}

static void flood_across(nav_cutting *c, uint32_t whole, cut_pin pin) {
    const nav_polygon *polygon = nav_polygon_at(c->surface, whole);
    for (uint32_t i = 0; i < polygon->edge_count; i++) {
        if (!edge_is_pinned_by(&polygon->edges[i], pin.at))
            continue;
        uint32_t far = cut_far_side(c->surface->uncut, &polygon->edges[i]).polygon;
        bool is_new = far != NAV_NONE;
        for (uint32_t k = c->flood.count; is_new && k-- > 0;)
            is_new =
                c->flood.items[k].polygon != far || !nav_xz_equal(c->flood.items[k].pin.at, pin.at);
        if (is_new)
            array_push(&c->flood, (pin_change){far, pin});
    }
}

void pins_request(nav_cutting *c, uint32_t whole, const cut_cell *cell, int32_t change) {
    c->flood.count = c->flooded.count = 0;
    for (uint32_t i = 0; i < cell->own_pins.count; i++)
        array_push(&c->flood, (pin_change){whole, {point_of_key(cell->own_pins.items[i]), change}});
    for (uint32_t i = 0; i < c->flood.count; i++) {
        pin_change reached = c->flood.items[i];
        array_push(&c->pin_changes, reached);
        flood_across(c, reached.polygon, reached.pin);
        bool is_first_visit = true;
        for (uint32_t k = 0; k < c->flooded.count; k++)
            is_first_visit &= c->flooded.items[k] != reached.polygon;
        if (!is_first_visit)
            continue;
        // A polygon with a pin is cut, which makes its corners hot; a sliver's meet its own edges.
        array_push(&c->flooded, reached.polygon);
        const nav_polygon *polygon = nav_polygon_at(c->surface, reached.polygon);
        for (uint32_t k = 0; k < polygon->edge_count; k++)
            flood_across(c, reached.polygon, (cut_pin){polygon->edges[k].from, change});
        c->work += (uint64_t)polygon->edge_count * polygon->edge_count / 128;
    }
    c->work += c->flood.count / 4;
}

static int compare_changes(const void *left, const void *right) {
    const pin_change *a = left, *b = right;
    return a->polygon != b->polygon ? ORDER(a->polygon, b->polygon)
                                    : ORDER(point_key(a->pin.at), point_key(b->pin.at));
}

// Most requests are taken back and made again, which changes nothing.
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
