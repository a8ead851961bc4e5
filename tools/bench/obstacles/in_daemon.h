// The same changes through the real daemon's sockets. Main thread only.
#pragma once

#include "base/array.h"
#include "world/input.h"

typedef ARRAY(obstacle_input) obstacle_array;

// The daemon's CPU microseconds for adding or removing one of `boxes`, in a room with the first of
// `standing` and in one with them all.
void time_in_daemon(const char *map_path, const obstacle_array *boxes,
                    const obstacle_array *standing, double microseconds[2]);
