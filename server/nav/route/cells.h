// A surface as a tree of cells, each halved until a few dozen polygons are left in a leaf. Ways
// from one leaf to another are measured through posts: points along the edges between them, and
// links. The tree knows no costs and no door's state. Millimetres. Constant once built; any thread.
#pragma once

#include "nav/route/plane.h"

// Lists of costs are padded to a multiple of this, and worked on so many at a time.
#define COST_BATCH 8
// Of a leaf's vertices and posts together, and of any other cell's posts.
#define LEAF_POINT_LIMIT 1024
#define CELL_POINT_LIMIT 4096
// A child has at most about two thirds of its parent's polygons.
#define CELL_DEPTH_LIMIT 48
#define NO_VERTEX UINT16_MAX
// Posts are about this far apart, as a share of the side of a square with their leaf's area.
#define POST_SPACING 0.5f

// A cell's points are its outer posts and then its inner points. Those of a leaf are its vertices,
// and those of any other cell the posts between its two children.
typedef struct route_cell {
    uint32_t parent;      // It comes before its children.
    uint32_t first_child; // 0 in a leaf. The second follows it.
    uint16_t outer_count, inner_count;
    uint32_t first_slot;  // Of the tree's `slots`.
    uint32_t first_cost;  // Where its table starts among those of all cells; see cell_table.h.
    uint32_t across_size; // Of its table's first block.
    float side;           // Of a square with a leaf's area.
    bool is_directed;     // It has a one-way link.
} route_cell;

// A post as one of its two leaves has it.
typedef struct cell_post {
    nav_spot spot;
    uint32_t number; // The same in both leaves.
    uint32_t link;   // One of the tree's, if the post lies at its far end; else NAV_NONE.
    uint16_t vertex; // The leaf's vertex that it stands on, or NO_VERTEX.
} cell_post;

// What is needed only to measure a cell.
typedef struct cell_plan {
    uint32_t first_polygon, polygon_count; // Of the tree's `polygons`.
    ARRAY(cell_post) posts;                // A leaf's.
    index_array links;                     // Those of the tree's that a leaf has both ends of.
} cell_plan;

// One way over a link. A wide link has several.
typedef struct cell_link {
    nav_spot ends[2];
    uint32_t number;
    float slack; // How far from each end the best way may land.
} cell_link;

typedef struct cell_region {
    index_array leaves; // Those that have some of it.
    uint32_t polygon_count;
} cell_region;

typedef struct cell_tree {
    const nav_surface *surface; // Borrowed.
    ARRAY(route_cell) cells;
    ARRAY(cell_plan) plans; // Per cell.
    index_array polygons;
    ARRAY(cell_link) links;
    ARRAY(uint16_t)
    slots; // Per outer post of each cell: its place among the parent's points. Then a batch of
           // padding.
    uint32_t *leaves; // Per polygon; NAV_NONE where barred.
    // Per edge: its leaf's vertex at its start. No door can part the polygons that share one.
    uint16_t *vertices;
    cell_region *regions;
    float polygon_side;         // Of a square with the mean polygon's area.
    uint32_t point_count;       // Of all cells, with their padding.
    uint32_t cost_count;        // In the tables of all cells.
    uint32_t reading_per_route; // In batches: about what it takes to go up the tree and down.
} cell_tree;

// The view has no closed door and no patch. NULL if the surface is too small to need a tree, or
// would pass a limit.
cell_tree *cell_tree_build(const nav_view *view);
// Accepts NULL.
void cell_tree_free(cell_tree *tree);
size_t cell_tree_bytes(const cell_tree *tree);

static inline uint32_t padded(uint32_t count) {
    return (count + COST_BATCH - 1) & ~(COST_BATCH - 1u);
}

// With the padding after each kind.
static inline uint32_t cell_point_count(const route_cell *cell) {
    return padded(cell->outer_count) + padded(cell->inner_count);
}

// How many points to put between the ends of an edge, so that they are about `spacing` apart.
static inline uint32_t points_within(xz_segment edge, float spacing) {
    return (uint32_t)lesser(xz_distance(edge.ends[0], edge.ends[1]) / spacing, 7);
}

static inline nav_xz point_within(xz_segment edge, uint32_t number, uint32_t count) {
    nav_xz span = xz_step(edge.ends[0], edge.ends[1]);
    double share = (number + 1.0) / (count + 1.0);
    return (nav_xz){edge.ends[0].x + round_to_int(span.x * share),
                    edge.ends[0].z + round_to_int(span.z * share)};
}
