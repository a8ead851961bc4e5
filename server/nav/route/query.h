// One request on its way through the route finder, and the memory that it works in.
// Millimetres. One thread at a time.
#pragma once

#include "nav/route.h"
#include "nav/route/cost_field.h"
#include "nav/route/heap.h"
#include "nav/route/portal.h"
#include "nav/route/ranking.h"

// A point that the cone search has come to, and the last straight piece of the way to it.
typedef struct route_bend {
    nav_xz at;
    uint32_t parent;
    uint32_t polygon;
    uint32_t link; // Crossed from the parent, or NAV_NONE.
    double length;
} route_bend;

typedef enum cone_kind {
    CONE_THROUGH_EDGE,
    CONE_ROUND_RIGHT,
    CONE_ROUND_LEFT,
    CONE_FROM_LANDING,
    CONE_ARRIVED,
} cone_kind;

// What a bend sees of a polygon, or a place that it sees from which more may be seen.
typedef struct route_cone {
    cone_kind kind;
    uint32_t source; // The bend.
    uint32_t polygon;
    uint32_t
        part; // The edge that it enters by or NAV_NONE, the vertex that it rounds, or the landing.
    nav_xz right, left; // Steps along its sides; zero where it has no bound.
} route_cone;

// The shortest way that the cone search knows to a landing or a corner.
typedef struct route_mark {
    uint32_t key, search;
    double length;
} route_mark;

// The descent's way over one edge.
typedef struct descent_step {
    const portal_edge *edge;
    float x, z; // Where it crosses, from the edge's first end.
    float spent;
    uint32_t before;
} descent_step;

// A place where a route passes from one polygon to the next.
typedef struct route_passage {
    uint32_t polygons[2];
    xz_segment gates[2];  // The two landings; or only the edge, from its right end to its left.
    uint32_t vertices[2]; // The edge's, in the portal graph; or NAV_NONE.
    float costs[2];
    uint32_t link;
    bool is_joint;    // A link, or a change of cost: the route is tied to `points`.
    nav_xz points[2]; // One on each gate.
    nav_xz kept[2];
} route_passage;

typedef ARRAY(route_passage) route_passages;

// A joint on an edge stands in this polygon, so that a walk along the edge keeps to it.
static inline int passage_cheaper_side(const route_passage *passage) {
    return passage->costs[1] < passage->costs[0];
}

typedef enum turn_kind {
    TURN_RIGHT, // Round that end of a gate.
    TURN_LEFT,
    TURN_DEPARTURE, // Onto a link.
    TURN_JOINT,     // Off a link, or into other costs.
    TURN_END,
} turn_kind;

// A corner of the walk through a corridor.
typedef struct route_turn {
    nav_xz at;
    uint32_t polygon;
    uint32_t passage; // The first that has the point.
    turn_kind kind;
} route_turn;

// A node of the index that one end of the route sees.
typedef struct route_lead {
    uint32_t port;   // By which the route goes on.
    uint32_t length; // From that end, in the labels' unit.
    uint32_t bound;  // No route through it is shorter.
} route_lead;

typedef ARRAY(route_lead) route_leads;

struct nav_scratch {
    ARRAY(route_bend) bends;
    ARRAY(route_cone) cones;
    route_heap heap;
    route_mark *marks; // A hash table; those of earlier searches count as empty.
    uint32_t mark_count, slot_count, mark_capacity, search;
    ARRAY(route_portal) portals;
    route_ranking ranking;
    // Per key: edges, then landings. A number holds only while the key's bit is set in `met`, and
    // every search clears the bits that it has set.
    uint32_t *portal_numbers, key_capacity;
    uint64_t *met;
    portal_edges changed_edges;
    cost_field field;
    ARRAY(descent_step) steps;
    ARRAY(field_goal) goals;
    route_passages passages, descended, rebuilt, detour;
    ARRAY(route_turn) turns, chains;
    index_array fan;
    route_leads leads[2];
    ARRAY(uint64_t) hubs;
    uint64_t hub_epoch;
    uint32_t work; // Of the last route.
};

typedef struct route_query {
    const nav_view *view;
    const portal_graph *graph; // NULL if the view has no tables.
    nav_scratch *scratch;
    nav_spot from, to;
    int64_t budget; // What is left; spent once negative.
    bool weighted;
    double least_cost;
    double max_length;       // Infinite if there is none.
    bool counts_link_height; // A link is as long as it is in 3D.
} route_query;

typedef enum search_result {
    SEARCH_FOUND,
    SEARCH_NOTHING, // Within the query's max_length.
    SEARCH_GAVE_UP,
} search_result;

// Of the field's `read`.
#define BATCHES_PER_WORK 128

// False once the budget is spent.
static inline bool query_spend(route_query *query, uint32_t work) {
    return (query->budget -= work) >= 0;
}

// Makes room for every key, and returns one that no edge or landing has.
static inline uint32_t query_reserve_keys(const route_query *query) {
    nav_scratch *scratch = query->scratch;
    uint32_t count = query->view->surface->edge_count + query->view->surface->landings.count;
    if (scratch->key_capacity > count)
        return count;
    free(scratch->portal_numbers);
    free(scratch->met);
    scratch->key_capacity = count + count / 4 + 1;
    scratch->portal_numbers = NEW(uint32_t, scratch->key_capacity);
    scratch->met = NEW(uint64_t, scratch->key_capacity / 64 + 1);
    return count;
}

static inline bool key_is_met(const uint64_t *met, uint32_t key) {
    return met[key / 64] >> key % 64 & 1;
}

static inline void key_meet(uint64_t *met, uint32_t key) {
    met[key / 64] |= (uint64_t)1 << key % 64;
}

static inline void key_forget(uint64_t *met, uint32_t key) {
    met[key / 64] &= ~((uint64_t)1 << key % 64);
}

// It has no flag if the graph does not have it.
static inline portal_vertex query_vertex(const route_query *query, const route_turn *turn) {
    if (turn->kind > TURN_LEFT)
        return 0;
    uint32_t number = query->scratch->passages.items[turn->passage].vertices[turn->kind];
    return number == NAV_NONE ? 0 : query->graph->vertices.items[number];
}

static inline float query_region_cost(const route_query *query, uint32_t region) {
    return query->weighted ? query->view->region_costs[region] : 1;
}

static inline float query_ground_cost(const route_query *query, uint32_t polygon) {
    return query_region_cost(query, nav_polygon_at(query->view->surface, polygon)->region);
}

static inline float query_link_cost(const route_query *query, uint32_t link) {
    return query->weighted ? query->view->link_costs[link] : 1;
}
