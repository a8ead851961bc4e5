// Which sections a cut surface has, and which of them touch. One thread at a time.
#pragma once

#include "nav/cut/cutting.h"

static inline uint64_t border_key(uint32_t a, uint32_t b) {
    return (uint64_t)SMALLER(a, b) << 32 | LARGER(a, b);
}

// A section with no polygon yet.
uint32_t borders_add_section(nav_cutting *c, uint32_t region);
// Its borders are lost by the caller.
void borders_remove_section(nav_cutting *c, uint32_t section);
// Says that polygons have changed sections, so that views must be made anew.
void borders_touch(nav_cutting *c);
// Sorted keys of borders that have lost an edge, and of those that have gained one. `samples` has a
// polygon of every section among them that still has any.
void borders_update(nav_cutting *c, const key_array *lost, const key_array *gained,
                    const index_array *samples);
