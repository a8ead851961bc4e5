// What space saves, and paths for any subsystem. See core/saved.h.
#pragma once

#include "nav/path.h"
#include "world/core/saved.h"

// Steering joins a course to a route, and a repair may add bends.
#define SAVED_PATH_LIMIT (4 * NAV_PATH_CORNER_LIMIT)

typedef struct saved_corner {
    vec3 position;
    bool is_on_ground, crosses;
    nav_xz inward; // To the middle of its polygon, which tells apart those that meet there.
    vec3 link_ends[2];
} saved_corner;

extern const saved_type saved_corner_type, saved_trajectory, saved_frames;
// Of an agent, when its forecast was made; and of a room, whether its index holds every agent.
extern const saved_adapter saved_forecast_time, saved_holds_all;

// For a saved_adapter of a path on the agent's present view; or with `is_outdated`, on another.
const void *path_get_corner(saving *to, const nav_path *path, bool is_outdated, uint32_t *cursor,
                            saved_corner *record);
// Its polygon is NAV_NONE if there is no ground there for the agent.
void path_put_corner(loading *from, nav_path *path, const saved_corner *record);

// Before it is saved.
void trajectory_forget_stale(const room *self, agent *mover);
// Once the agent has its `path`.
void trajectory_restored(loading *from, agent *mover);
// Once it has its trajectory and its body.
void index_restored(room *self, agent *mover);
