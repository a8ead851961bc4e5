// From points in space to spots on the ground. Millimetres. Any coordinates and radii are accepted;
// points beyond COORDINATE_LIMIT_MM find nothing. Nothing is kept; any thread.
#pragma once

#include "base/random.h"
#include "nav/view.h"

// The nearest open ground within `radius` sideways and `height` vertically. A point over that
// ground keeps its XZ.
bool nav_sample(const nav_view *view, vec3 point, uint32_t radius, uint32_t height, nav_spot *out);

// Makes the next nav_sample of each point, and a route between them, quicker, by waiting for the
// memory of both at once.
void nav_expect_samples(const nav_view *view, vec3 first, vec3 second);

// The open ground nearest in 3D, however far. With a polygon in `reachable_from`, only ground
// that can be reached from it; otherwise pass NAV_NONE.
bool nav_nearest(const nav_view *view, vec3 point, uint32_t reachable_from, nav_spot *out);

// The same, of the sections that have a flag in `sections`.
bool nav_nearest_among(const nav_view *view, vec3 point, const bool *sections, nav_spot *out);

// The ground nearest in 3D within `radius`, open to anyone or not, to explain a refusal.
bool nav_nearest_of_any(const nav_surface *surface, vec3 point, uint32_t radius, nav_spot *out);

// The same, of these parts alone or of all others. They are in rising order.
bool nav_nearest_of_parts(const nav_surface *surface, vec3 point, uint32_t radius,
                          const index_array *parts, bool avoids_them, nav_spot *out);

// The last open ground under the XZ line from `from` to `to`, whatever lies between. Where floors
// overlap there, the one nearest the line's height. `reachable_from` is as in nav_nearest.
bool nav_last_ground(const nav_view *view, vec3 from, vec3 to, uint32_t reachable_from,
                     nav_spot *out);

// The same, of any ground that is there within `height` above or below `to`.
bool nav_last_level_ground(const nav_view *view, vec3 from, vec3 to, uint32_t height,
                           nav_spot *out);

// As nav_last_ground, where reach is judged on `bare`: the same view with no obstacle in it.
bool nav_last_ground_over(const nav_view *view, const nav_view *bare, vec3 from, vec3 to,
                          uint32_t reachable_from, nav_spot *out);

// Measured in XZ, so it takes in every floor.
typedef struct nav_ring {
    vec3 centre;
    uint32_t min_distance, max_distance;
    nav_xz direction; // Zero: the whole ring.
    uint32_t half_angle_degrees;
    uint32_t reachable_from; // As in nav_nearest.
    // Unless NULL: only ground within `reach` of `origin`, and of that only what this accepts.
    bool (*accepts)(void *context, nav_spot spot);
    void *context;
    nav_xz origin;
    uint32_t reach;
} nav_ring;

// The search gives up once `accepts` has turned down so many points.
#define NAV_REJECTION_LIMIT 4096

// Uniform by area over the open ground in the ring. False when there is none, or at that limit.
bool nav_random_point(const nav_view *view, const nav_ring *ring, random_state *random,
                      nav_spot *out);

// One ring, as the frame of a view has it.
typedef struct nav_ring_ground {
    const nav_view *view;
    nav_ring ring;
} nav_ring_ground;

// The same over several views at once. Gives the number of the one drawn from, or NAV_NONE.
uint32_t nav_random_point_among(const nav_ring_ground *grounds, uint32_t count,
                                random_state *random, nav_spot *out);
