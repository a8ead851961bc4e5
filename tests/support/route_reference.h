// Slow, simple answers to check routes against. They share no code with the route finder.
// Millimetres. For a test program's main thread.
#pragma once

#include "nav/path.h"

// The length of the shortest route, by trying a straight walk between every two wall vertices or
// link ends; infinite if it exceeds `limit`. Wide links are crossed only at their landings' ends.
double reference_length(const nav_view *view, nav_spot from, nav_spot to, double limit);
// Fails the test unless the path joins the two spots, by walks that pass our raycast and by open
// links taken in a direction that they allow.
void assert_walkable(const nav_view *view, const nav_path *path, nav_spot from, nav_spot to);
