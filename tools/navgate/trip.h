// What `path` and `render` share: who walks, the doors and obstacles, and the route. Main thread
// only.
#pragma once

#include "maps/generation.h"
#include "nav/route.h"
#include "navgate/command.h"
#include "world/settings.h"

// clang-format off
#define TRIP_OPTIONS                                                                               \
    {"areas", "LIST", "Walk only on these areas, such as 0,2 or Walkable,Jump", 0},                               \
    {"cost", "AREA,COST", "What a metre of an area costs; may be repeated", 0},                \
    {"agent-type", "TYPE", "Use only what serves that id or name", 0},                         \
    {"config", "FILE", "Start from a profile in the daemon's config", 0},                          \
    {"profile", "NAME", "That profile (default)", 0},                                              \
    {"obstacle", "SHAPE", "X,Y,Z,RADIUS or X,Y,Z,WIDTH,LENGTH[,DEGREES]; may be repeated", 0},     \
    {"obstacles", "FILE", "A JSON list of obstacles, as ctl takes and prints them", 0},            \
    {"remove", "NAME", "Take away the map's obstacles of that name; may be repeated", 0},          \
    {"radius", "METRES", "Keep this far from obstacles (0)", 0},                                   \
    {"close", "DOOR", "Shut a door; may be repeated", 0},                                          \
    {"open", "DOOR", "Open a door; may be repeated", 0}
// clang-format on

typedef struct trip {
    agent_profile profile;
    const map_generation *map; // Its one view is the profile's.
    nav_outcome outcome;       // NAV_COMPLETE or NAV_PARTIAL, once routed.
    nav_path path;
} trip;

// These return the exit status, having reported any fault. The caller frees the trip either way.

// Loads the map that the first operand names.
int trip_open(const invocation *call, map_options options, trip *out);
// A step of that, in trip_obstacles.c.
int trip_cut_obstacles(const invocation *call, trip *self);
// The points are as on the wire: `base_offset` above the ground.
int trip_route(const invocation *call, trip *self, point3 from, point3 to);
void trip_free(trip *self);

// False for those that the surface made for itself, and for those inside a part that is removed.
bool link_is_listed(const map_generation *map, uint32_t link);
// A manifest's or a scene's name for it, or its place among the map's links. The caller frees it.
char *link_label(const map_generation *map, uint32_t link);
