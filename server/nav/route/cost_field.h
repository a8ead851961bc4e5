// The cost from anywhere to the nearest of a few goals, by a guide's tables and in their units. The
// goals' costs are carried up the tree of cells, and down again to each leaf that is asked about.
// Millimetres. One thread at a time.
#pragma once

#include "nav/route/guide.h"
#include "nav/route/portal_graph.h"

// A point on a polygon of the guide's surface, and the cost of going on from it.
typedef struct field_goal {
    nav_spot spot;
    float cost;
} field_goal;

typedef struct field_cell {
    uint32_t spreading; // The rest holds only if this is the field's.
    uint32_t first_cost;
    bool is_final; // If not, its costs are of ways that stay in it.
    bool has_goal; // In a leaf, whose costs are then only bounds from below.
} field_cell;

// An edge by which ways leave a polygon.
typedef struct field_exit {
    nav_xz start;
    float direction[2], width;
    float slant;      // How far along it the cheapest way runs for each millimetre away from it.
    float squares[2]; // The cost from x along it is the root of squares[0] + x * (squares[1] + x).
} field_exit;

// All zeros is an empty one.
typedef struct cost_field {
    const route_guide *guide;
    const portal_graph *graph; // The owner sets these two.
    const cell_tree *tree;
    uint32_t read; // Batches of costs, since the owner last cleared this.
    uint32_t spreading;
    ARRAY(field_cell) cells;
    ARRAY(float) costs;
    packed_costs buffer;
    index_array pending;
    ARRAY(float) added;
    // Of the polygon that cost_field_at was last asked about.
    uint32_t exits_polygon;
    float exits_price;
    ARRAY(field_exit) exits;
} cost_field;

// Forgets the goals before. The guide must last for as long as the field is asked.
void cost_field_spread(cost_field *field, const route_guide *guide, const field_goal *goals,
                       uint32_t goal_count);
void cost_field_free(cost_field *field);
void cost_field_settle(cost_field *field, uint32_t cell);

// Per vertex of the leaf, until the field is asked again.
static inline const float *cost_field_in_leaf(cost_field *field, uint32_t leaf) {
    const field_cell *own = &field->cells.items[leaf];
    if (own->spreading != field->spreading || !own->is_final)
        cost_field_settle(field, leaf);
    return field->costs.items + own->first_cost +
           padded(field->tree->cells.items[leaf].outer_count);
}

static inline bool cost_field_has_goal(const cost_field *field, uint32_t leaf) {
    const field_cell *own = &field->cells.items[leaf];
    return own->spreading == field->spreading && own->has_goal;
}

// For four points in or beside a polygon of the guide's surface, given from `origin`. It takes
// their ways to leave that polygon by an edge.
lanes cost_field_at(cost_field *field, uint32_t polygon, nav_xz origin, lanes x, lanes z);
// The same where they may take a link instead: the least that the polygon's vertices allow.
lanes cost_field_at_least(cost_field *field, uint32_t polygon, nav_xz origin, lanes x, lanes z);
