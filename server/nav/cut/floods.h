// Floods the polygons of one region from several fronts, a few steps at a time. One thread.
#pragma once

#include "nav/cut/storage.h"

// A polygon that has been reached. One that a flood starts from is a front as well.
typedef struct flood_node {
    uint32_t polygon;
    uint32_t section; // Before the change; NAV_NONE if it is fresh.
    uint32_t front;   // Leads to the front that stands for all that it has met in its section.
    uint32_t group;   // Leads to the front that stands for all that it is known to be joined to.
    uint32_t next;    // In its front's queue.
    uint32_t first, last; // Of a front: its queue. `first` is NAV_NONE once it has reached all.
    uint32_t label;       // Of a group: its section after the change.
} flood_node;

// All zeros is an empty one.
typedef struct flood {
    ARRAY(flood_node) nodes;
    uint32_t *slots; // A hash table of nodes, by polygon; NAV_NONE where empty.
    uint32_t slot_count;
} flood;

// The polygon beyond an edge, or NAV_NONE if there is none in the same region.
static inline uint32_t flood_beyond(const nav_surface *surface, const nav_polygon *polygon,
                                    uint32_t edge) {
    uint32_t far = cut_far_side(surface, &polygon->edges[edge]).polygon;
    bool may_differ = far != NAV_NONE && surface->uncut->borders.count;
    return may_differ && nav_polygon_at(surface, far)->region != polygon->region ? NAV_NONE : far;
}

// The polygon's node, which is a front of its own if it is new.
uint32_t flood_reach(flood *f, uint32_t polygon, uint32_t section);
// NAV_NONE if it has not been reached; some polygon has been.
uint32_t flood_find(const flood *f, uint32_t polygon);
uint32_t flood_front_of(flood *f, uint32_t node);
uint32_t flood_group_of(flood *f, uint32_t node);
void flood_join_groups(flood *f, uint32_t a, uint32_t b);
// Of one section.
void flood_join_fronts(flood *f, uint32_t a, uint32_t b);
// Takes the next polygon from a front's queue and reaches its neighbours in the same region.
// Returns the polygon, or NAV_NONE if there was none.
uint32_t flood_step(flood *f, const nav_surface *surface, uint32_t front);
void flood_free(flood *f);
