// The tables of all cells, for one profile's costs and one set of barred ground. They steer the
// portal search and rule nothing out, so they need not be exact, and they know no obstacle.
// A guide holds only the costs that differ from those with every door open, and shares them with
// the guide that it was made from. Constant and reference counted; any thread.
#pragma once

#include "nav/route/cell_table.h"

// With every door open.
typedef struct guide_base {
    const cell_tree *tree; // Borrowed.
    float *prices;         // Per region, then per link of the tree.
    packed_cost *costs;
} guide_base;

struct route_guide {
    shared_header header;
    const guide_base *base; // Borrowed.
    shared_table changes;   // By cell.
    float units[2]; // What a unit of its costs is at least in the view: ignoring costs, and not.
    // How many polygons that are barred, or dearer than the cheapest, a millimetre of route meets.
    float barred_per_mm, dear_per_mm;
    bool is_barred[]; // For each of the base's prices.
};

// `view` has no closed door and no patch.
guide_base *guide_base_build(const cell_tree *tree, const nav_view *view);
// Accepts NULL.
void guide_base_free(guide_base *base);
size_t guide_base_bytes(const guide_base *base);

// For a view of the tree's surface, or of a patch or cut of it. The work grows with how much that
// differs from `near`, which may be NULL, and the result does not depend on it. The caller gives it
// to shared_release.
const route_guide *guide_for(const guide_base *base, const nav_view *view, const route_guide *near);

typedef ARRAY(packed_cost) packed_costs;

typedef struct cell_change cell_change;

// `open` has the base's costs from number `first` on.
const packed_cost *cell_change_costs(const cell_change *change, const packed_cost *open,
                                     uint32_t first, uint32_t end, packed_costs *buffer);

// A cell's costs from number `first` on. Those up to `end` hold until `buffer` is used again.
static inline const packed_cost *guide_costs(const route_guide *guide, uint32_t cell,
                                             uint32_t first, uint32_t end, packed_costs *buffer) {
    const guide_base *base = guide->base;
    const packed_cost *open = base->costs + base->tree->cells.items[cell].first_cost + first;
    const cell_change *change = shared_table_get(&guide->changes, cell);
    return change ? cell_change_costs(change, open, first, end, buffer) : open;
}

// In units of a route's budget. Ground whose closing would cost more is left open in the guide, and
// the search finds its own way round, as it does round an obstacle.
#define GUIDE_CHANGE_WORK_LIMIT 8000
// The most that a change in a leaf costs in the cells above it.
uint64_t guide_work_above(const cell_tree *tree, uint32_t cell);
