// Shortest walks along corridors of polygons, kept as one tree that many corridors share.
// Millimetres. One thread at a time.
#pragma once

#include "nav/route/plane.h"

// A point, and the last straight piece of the way to it. A parent's number is below its child's.
typedef struct route_bend {
    nav_xz at;
    uint32_t parent;
    uint32_t polygon;
    uint32_t link; // Crossed from the parent, or NAV_NONE.
    double cost;
} route_bend;

// Walking back over this many bends is a unit of work.
#define BENDS_PER_WORK 32

// Grows as an ARRAY does.
typedef struct route_tree {
    route_bend *items;
    uint32_t count, capacity;
    uint32_t unpaid_work; // Of long walks back, which a wall of many vertices makes.
} route_tree;

// The ways to both ends of the edge by which a polygon was entered, and the last bend that they
// share. A walk that starts inside the polygon has one bend for all three.
typedef struct route_funnel {
    uint32_t right, left, apex;
} route_funnel;

static inline route_funnel funnel_at(uint32_t bend) {
    return (route_funnel){bend, bend, bend};
}

// `sign` is 1 for the left side and -1 for the right.
static inline uint32_t funnel_climb(route_tree *tree, uint32_t bend, uint32_t apex, nav_xz point,
                                    int64_t sign) {
    const route_bend *bends = tree->items;
    uint32_t walked = 0;
    for (; bend != apex; bend = bends[bend].parent, walked++) {
        nav_xz in = xz_step(bends[bends[bend].parent].at, bends[bend].at);
        nav_xz out = xz_step(bends[bend].at, point);
        int64_t turn = sign * xz_cross(in, out);
        if (turn > 0 || (turn == 0 && xz_dot(in, out) > 0))
            break;
    }
    tree->unpaid_work += walked / BENDS_PER_WORK;
    return bend;
}

// The last bend on the way to a point beyond the funnel's mouth.
static inline uint32_t funnel_last_bend(route_tree *tree, route_funnel funnel, nav_xz point) {
    uint32_t bend = funnel_climb(tree, funnel.left, funnel.apex, point, 1);
    return bend != funnel.apex ? bend : funnel_climb(tree, funnel.right, funnel.apex, point, -1);
}

// Adds `bend`, whose piece from its parent costs `weight` a millimetre.
static inline uint32_t tree_add(route_tree *tree, route_bend bend, double weight) {
    const route_bend *parent = &tree->items[bend.parent];
    bend.cost = parent->cost + weight * xz_distance(parent->at, bend.at);
    array_push(tree, bend);
    return tree->count - 1;
}

// Empties the tree and returns its new root.
static inline uint32_t tree_restart(route_tree *tree, nav_spot root) {
    tree->count = tree->unpaid_work = 0;
    array_push(tree, (route_bend){nav_xz_of(root.position), NAV_NONE, root.polygon, NAV_NONE, 0});
    return 0;
}

// Adds the way to a point in the polygon that the funnel opens on.
static inline uint32_t funnel_reach(route_tree *tree, route_funnel funnel, nav_xz point,
                                    uint32_t polygon, double weight) {
    uint32_t parent = funnel_last_bend(tree, funnel, point);
    return tree_add(tree, (route_bend){point, parent, polygon, NAV_NONE, 0}, weight);
}

// The funnel whose mouth has these two bends for ends.
static inline route_funnel funnel_between(route_tree *tree, uint32_t right, uint32_t left,
                                          double weight) {
    const route_bend *bends = tree->items;
    uint32_t parent = bends[right].parent;
    if (parent == bends[left].parent) {
        nav_xz to_right = xz_step(bends[parent].at, bends[right].at);
        nav_xz to_left = xz_step(bends[parent].at, bends[left].at);
        if (xz_cross(to_right, to_left) != 0 || xz_dot(to_right, to_left) <= 0)
            return (route_funnel){right, left, parent};
        // The mouth is seen end on, so every way through it passes its nearer end.
        bool right_is_nearer = xz_dot(to_right, to_right) < xz_dot(to_left, to_left);
        uint32_t near = right_is_nearer ? right : left;
        route_bend moved = bends[right_is_nearer ? left : right];
        moved.parent = near;
        uint32_t far = tree_add(tree, moved, weight);
        return (route_funnel){right_is_nearer ? near : far, right_is_nearer ? far : near, near};
    }
    uint32_t a = right, b = left, walked = 0;
    for (; a != b; walked++) {
        if (a > b)
            a = bends[a].parent;
        else
            b = bends[b].parent;
    }
    tree->unpaid_work += walked / BENDS_PER_WORK;
    return (route_funnel){right, left, a};
}

// The funnel beyond an edge of the polygon that `funnel` opens on.
static inline route_funnel funnel_through(route_tree *tree, route_funnel funnel, xz_segment edge,
                                          uint32_t polygon, double weight) {
    uint32_t right = funnel_reach(tree, funnel, edge.ends[0], polygon, weight);
    uint32_t left = funnel_reach(tree, funnel, edge.ends[1], polygon, weight);
    return funnel_between(tree, right, left, weight);
}
