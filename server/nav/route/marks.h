// A search's notes, by key. They take memory by the work done, not by the size of the map.
#pragma once

#include "nav/route/query.h"

// A landing's key is its number and this.
#define LANDING_KEYS 0x80000000u
// Lengths that differ by less are the same.
#define LENGTH_TIE 1e-6

// Forgets every mark.
void marks_restart(nav_scratch *scratch);
void marks_grow(nav_scratch *scratch);

// The mark, or the empty slot where it would go.
static inline route_mark *marks_slot(const nav_scratch *scratch, uint32_t key) {
    uint32_t at = (uint32_t)((uint64_t)(key * 0x9e3779b1u) * scratch->slot_count >> 32);
    while (scratch->marks[at].search == scratch->search && scratch->marks[at].key != key)
        at = (at + 1) & (scratch->slot_count - 1);
    return &scratch->marks[at];
}

// Makes it if need be, which may move the others.
static inline route_mark *marks_get(nav_scratch *scratch, uint32_t key) {
    if (scratch->mark_count * 2 >= scratch->slot_count)
        marks_grow(scratch);
    route_mark *mark = marks_slot(scratch, key);
    if (mark->search != scratch->search) {
        *mark = (route_mark){key, scratch->search, INFINITY};
        scratch->mark_count++;
    }
    return mark;
}
