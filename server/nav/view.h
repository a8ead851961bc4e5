// A surface as one profile may walk it, with one set of doors closed. Every query takes a view.
// Making one costs in regions and links, not polygons. The maker owns it; it is constant, holds a
// reference to its surface, and any thread may use it. Millimetres.
#pragma once

#include "nav/surface.h"

#define NAV_COST_LIMIT MESH_COST_LIMIT

typedef struct nav_profile {
    uint64_t areas;               // Bit n: it may use area n.
    float costs[MESH_AREA_COUNT]; // Per unit of XZ length; 1 to NAV_COST_LIMIT. 0: the map's own.
    nav_agent_type agent_type;
    uint32_t radius; // Obstacles are grown by it. The map's own walls are not.
} nav_profile;

// What a place is measured from: the world, or a part that glides.
typedef uint32_t frame_id;
#define WORLD_FRAME 0u

static inline frame_id frame_of_part(uint32_t part) {
    return part + 1;
}

static inline uint32_t part_of_frame(frame_id frame) {
    return frame - 1;
}

// `gliding` is in rising order.
static inline frame_id frame_for(const index_array *gliding, uint32_t part) {
    return indices_find(gliding, part) ? frame_of_part(part) : WORLD_FRAME;
}

// What is shut off. A gliding part is shut off from all other ground: the world's view lacks it,
// and its own has nothing else.
typedef struct nav_door_set {
    uint64_t words[NAV_DOOR_LIMIT / 64];
    const index_array *gliding_parts; // Rising; may be NULL. Borrowed.
    frame_id frame;
} nav_door_set;

// Tables that speed routes up; see nav/route.h.
typedef struct nav_tables nav_tables;
typedef struct route_guide route_guide;
typedef struct route_contacts route_contacts;

typedef struct nav_view {
    const nav_surface *surface;
    const nav_tables *tables; // Borrowed; may be NULL.
    atomic_uint *sharers;     // How many views have the arrays below.
    // Per section: its island, or NAV_NONE where barred. Two-way links merge islands.
    uint32_t *islands;
    float *region_costs;
    float *link_costs; // Negative where barred, closed or unattached.
    uint32_t island_count;
    // The islands that one-way links lead to: exits[first_exit[i]] up to exits[first_exit[i + 1]].
    uint32_t *first_exit, *exits;
    float least_cost;      // Of any open region or link; 1 if there is none.
    bool uniform_costs;    // All open regions and links cost the same.
    bool has_closed_door;  // One of them bars something that the profile could otherwise use.
    bool has_one_way_link; // That is open.
    // What steers routes, if the tables have a tree of cells; see nav/route/guide.h.
    const route_guide *guide;
    route_contacts *contacts;
} nav_view;

// All areas, at the map's own costs, for any agent type.
nav_profile nav_profile_open(void);

// `closed` may be NULL. `tables` must have been built for this profile on this surface or its base.
nav_view *nav_view_new(const nav_surface *surface, const nav_profile *profile,
                       const nav_door_set *closed, const nav_tables *tables);
// The same, but quicker the less its doors differ from those of the view that had the guide `near`.
// That may be NULL, and else is of the same tables.
nav_view *nav_view_near(const nav_surface *surface, const nav_profile *profile,
                        const nav_door_set *closed, const nav_tables *tables,
                        const route_guide *near);
// The same for a surface that differs from `previous`'s only in its obstacles, with the same
// profile and doors. Unless they have sealed or opened a way, or touched a link, it costs nothing.
nav_view *nav_view_after(const nav_view *previous, const nav_surface *surface,
                         const nav_profile *profile, const nav_door_set *closed);
// Accepts NULL.
void nav_view_free(nav_view *view);

static inline bool nav_door_set_has(const nav_door_set *set, uint32_t door) {
    return set->words[door / 64] >> (door % 64) & 1;
}

static inline uint32_t nav_island_of(const nav_view *view, uint32_t polygon) {
    return view->islands[nav_section_of(view->surface, polygon)];
}

static inline bool nav_is_barred(const nav_view *view, uint32_t polygon) {
    return view->islands[nav_polygon_at(view->surface, polygon)->region] == NAV_NONE;
}

// By a patch's polygons or by pieces. An unused number counts too.
__attribute__((pure)) bool nav_is_replaced(const nav_surface *surface, uint32_t polygon);

// Whether the view may stand on it. Any number is accepted, such as one from an older patch.
static inline bool nav_is_open(const nav_view *view, uint32_t polygon) {
    return polygon < view->surface->polygon_count && !nav_is_barred(view, polygon) &&
           !(view->surface->has_replaced_polygons && nav_is_replaced(view->surface, polygon));
}

static inline bool nav_link_is_open(const nav_view *view, uint32_t link) {
    return link < view->surface->links.count && view->link_costs[link] >= 0;
}

// One side of an edge.
typedef struct nav_side {
    uint32_t polygon, edge;
} nav_side;

// Where a side is now, if its polygon has been replaced. Its polygon is NAV_NONE if it is gone.
__attribute__((pure)) nav_side nav_redirect(const nav_surface *surface, nav_side side);

// The far side of an edge; its polygon is NAV_NONE if the edge is a wall for this view.
static inline nav_side nav_cross(const nav_view *view, const nav_edge *edge) {
    nav_side far = {edge->neighbour, edge->twin};
    if (far.polygon != NAV_NONE && view->surface->has_replaced_polygons)
        far = nav_redirect(view->surface, far);
    if (far.polygon != NAV_NONE && nav_is_barred(view, far.polygon))
        far.polygon = NAV_NONE;
    return far;
}

// Whether a route exists between two open polygons. Answered from islands, with no search.
bool nav_reaches(const nav_view *view, uint32_t from, uint32_t to);
// Per island, whether it can be reached from the polygon. The caller frees it.
bool *nav_islands_reached(const nav_view *view, uint32_t from);
