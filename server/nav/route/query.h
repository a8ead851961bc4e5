// One request on its way through the route finder, and the memory that it works in.
// Millimetres. One thread at a time.
#pragma once

#include "nav/route.h"
#include "nav/route/funnel.h"
#include "nav/route/heap.h"

// A corridor, by its last polygon.
typedef struct route_step {
    route_funnel funnel;
    uint32_t previous;
    uint32_t polygon;   // NAV_NONE once it has arrived; the funnel is then at the target.
    uint32_t entry;     // The polygon's edge that it came by; after a link, the landing.
    uint32_t departure; // After a link, the landing that it left from; otherwise NAV_NONE.
    uint32_t joint;     // The bend at which it changed cost or left a link, or NAV_NONE.
} route_step;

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

// What a search knows of an edge, a landing or a corner.
typedef struct route_mark {
    uint32_t key, search;
    uint32_t visits;
    double costs[2];
} route_mark;

// A place where a route passes from one polygon to the next.
typedef struct route_passage {
    uint32_t polygons[2];
    xz_segment gates[2]; // The two landings, or the edge twice.
    uint32_t link;
    bool is_joint;    // A link, or a change of cost: the route is tied to `points`.
    nav_xz points[2]; // Where it leaves the first polygon, and where it goes on from.
    nav_xz kept[2];
    uint32_t bend; // At points[1].
} route_passage;

// A node of the index that one end of the route sees.
typedef struct route_lead {
    uint32_t port;   // By which the route goes on.
    uint32_t length; // From that end, in the labels' unit.
    uint32_t bound;  // No route through it is shorter.
} route_lead;

typedef ARRAY(route_lead) route_leads;

struct nav_scratch {
    route_tree tree;
    ARRAY(route_step) steps;
    ARRAY(route_cone) cones;
    route_heap heap;
    route_mark *marks; // A hash table; those of earlier searches count as empty.
    uint32_t mark_count, slot_count, mark_capacity, search;
    ARRAY(route_passage) passages;
    index_array fan, corner_bends;
    route_leads leads[2];
    ARRAY(uint64_t) hubs;
    uint64_t hub_epoch;
    uint32_t work; // Of the last route.
};

typedef struct route_query {
    const nav_view *view;
    nav_scratch *scratch;
    nav_spot from, to;
    int64_t budget; // What is left; spent once negative.
    bool weighted;
    double least_cost;
    double max_length; // Infinite if there is none.
    // No route is shorter than this if it uses ground or a link that a patch brought.
    double patch_floor;
} route_query;

typedef struct search_effort {
    uint32_t allowance; // Of work.
    double weight;      // Multiplies the estimate of the rest of the way; 1 or more.
} search_effort;

typedef enum search_result {
    SEARCH_FOUND,
    SEARCH_NOTHING, // Within the query's max_length.
    SEARCH_GAVE_UP,
} search_result;

// A search gives up when the budget falls below this.
static inline int64_t query_budget_floor(const route_query *query, search_effort effort) {
    return LARGER(query->budget - effort.allowance, 0);
}

// False once the budget is spent.
static inline bool query_spend(route_query *query, uint32_t work) {
    return (query->budget -= work) >= 0;
}

static inline void query_pay_for_tree(route_query *query) {
    query_spend(query, query->scratch->tree.unpaid_work);
    query->scratch->tree.unpaid_work = 0;
}

static inline double query_ground_cost(const route_query *query, uint32_t polygon) {
    const nav_view *view = query->view;
    return query->weighted ? view->region_costs[nav_polygon_at(view->surface, polygon)->region] : 1;
}

static inline double query_link_cost(const route_query *query, uint32_t link) {
    return query->weighted ? query->view->link_costs[link] : 1;
}
