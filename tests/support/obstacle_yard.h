// Obstacles that come and go on a surface, and slow, simple checks of the ground that they leave.
// The checks share no code with the cutting. Millimetres. A test program's main thread.
#pragma once

#include "base/random.h"
#include "nav/cut.h"
#include "nav/view.h"

// A `height` that takes in every floor.
#define YARD_ALL_FLOORS UINT32_MAX

typedef struct yard_obstacle {
    nav_shape shape;
    uint32_t margin;
    uint64_t serial;
} yard_obstacle;

// Owns its view, which is of the surface as it is now.
typedef struct obstacle_yard {
    nav_view *view;
    nav_profile profile;
    nav_door_set closed;
    ARRAY(yard_obstacle) standing;
    uint64_t serials;
} obstacle_yard;

// For a profile that may use everything. `closed` may be NULL.
obstacle_yard yard_open(const nav_surface *surface, const nav_door_set *closed);
void yard_close(obstacle_yard *yard);
// False, changing nothing, if a limit refuses it.
bool yard_try_add_obstacle(obstacle_yard *yard, const nav_shape *shape, uint32_t margin);
void yard_add_obstacle(obstacle_yard *yard, nav_shape shape, uint32_t margin);
// The last obstacle takes its place in `standing`.
void yard_remove_obstacle(obstacle_yard *yard, uint32_t place);

// Of the shapes of all the open ground and how they join, whatever their numbers.
uint64_t ground_digest(const nav_view *view);

// These fail the test. The ground is convex and conforming, and its islands are those of a flood.
void yard_check_structure(const obstacle_yard *yard);
// No ground is left inside an obstacle that takes in every floor, none is lost outside them all,
// and every wall and every lost landing is either the map's or an obstacle's doing.
void yard_check_ground(const obstacle_yard *yard, random_state *random);
// Cutting the same obstacles all at once, in another order, gives the same ground.
void yard_check_history(const obstacle_yard *yard);
