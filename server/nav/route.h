// Cheapest routes, measured in XZ. Millimetres. A result depends only on the view and the request:
// budgets count work, not time. Route tables are constant and serve any thread; a scratch serves
// one.
#pragma once

#include "nav/path.h"

// Memory for searches on any view. It grows to fit the largest search that it has served.
typedef struct nav_scratch nav_scratch;
nav_scratch *nav_scratch_new(void);
// Accepts NULL.
void nav_scratch_free(nav_scratch *scratch);
// The budget that the scratch's last nav_route spent: at least 1, and at most the request's budget
// and 1. It depends only on the view and the request. A unit takes 0.1 to 0.2 microseconds.
uint32_t nav_scratch_work(const nav_scratch *scratch);

// The index and the guide for one profile on a surface that is not a patch, with every door open.
// May take seconds. The caller owns them, and they must outlive the views that use them. They hold
// a reference to the surface.
nav_tables *nav_tables_build(const nav_surface *surface, const nav_profile *profile);
// For a profile that `shared` serves, at other costs. They borrow its index, so it must outlive
// them, and have a guide of their own, which makes routes over mixed costs quicker.
nav_tables *nav_tables_for_costs(const nav_tables *shared, const nav_profile *profile);
// Whether tables built for one profile serve the other too: both may use the same ground.
bool nav_tables_serve_both(const nav_surface *surface, const nav_profile *a, const nav_profile *b);
// Accepts NULL.
void nav_tables_free(nav_tables *tables);
size_t nav_tables_bytes(const nav_tables *tables);
// About what the next view spends, in units of a route's budget, once a door of the tables' surface
// has been opened or shut.
uint64_t nav_tables_door_work(const nav_tables *tables, uint32_t door);
// False if the surface is too large for an index, so that its routes are searched for.
bool nav_tables_have_index(const nav_tables *tables);

// A unit of budget is about one step of a search. The first suits the loop, the second a worker.
#define NAV_BUDGET_QUICK 1600u
#define NAV_BUDGET_FULL 12000000u

typedef struct nav_request {
    nav_spot from, to; // Both open in the view.
    uint32_t budget;
    bool approach;     // If `to` is unreachable, go to the reachable point nearest to it.
    bool ignore_costs; // The shortest walk, not the cheapest.
    // Unless 0: give up once the walk is known to be longer. The walk is then exactly the shortest
    // by nav_path_walk_length, ignoring costs.
    uint32_t max_length;
} nav_request;

typedef enum nav_outcome {
    NAV_COMPLETE,    // Two corners or more; equal ends give two equal corners.
    NAV_PARTIAL,     // Only with `approach`. One corner if `from` is already the nearest.
    NAV_UNREACHABLE, // This and those below leave the path empty.
    NAV_TOO_LONG,
    NAV_OUT_OF_BUDGET, // Or of corners. Says nothing of reachability.
} nav_outcome;

// Replaces `path`. Each corner that starts no link sees the next (nav_sees).
nav_outcome nav_route(const nav_view *view, nav_scratch *scratch, const nav_request *request,
                      nav_path *path);
