// A route's turning points. Millimetres. A path owns its array, and keeps its capacity when it is
// filled again. One thread at a time.
#pragma once

#include "nav/view.h"

#define NAV_PATH_CORNER_LIMIT 8192

typedef struct nav_corner {
    nav_spot spot;
    uint32_t link; // The link crossed from here to the next corner; NAV_NONE for a straight walk.
} nav_corner;

typedef ARRAY(nav_corner) nav_path;

static inline double nav_path_length(const nav_path *path) {
    double length = 0;
    for (uint32_t i = 1; i < path->count; i++)
        length += vec3_distance(path->items[i - 1].spot.position, path->items[i].spot.position);
    return length;
}

static inline double nav_path_length_xz(const nav_path *path) {
    double length = 0;
    for (uint32_t i = 1; i < path->count; i++)
        length += vec3_distance_xz(path->items[i - 1].spot.position, path->items[i].spot.position);
    return length;
}

// As a claim is charged: the ground in XZ, and links in 3D.
static inline double nav_path_walk_length(const nav_path *path) {
    double length = 0;
    for (const nav_corner *c = path->items; path->count && c + 1 < path->items + path->count; c++)
        length += c->link == NAV_NONE ? vec3_distance_xz(c[0].spot.position, c[1].spot.position)
                                      : vec3_distance(c[0].spot.position, c[1].spot.position);
    return length;
}
