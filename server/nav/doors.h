// Where a straight line through the air meets a shut door. Millimetres. Nothing is kept; any
// thread.
#pragma once

#include "nav/view.h"

// How far along the line, from 0 to 1, it first passes over a region with `is_shut` set; above 1 if
// it never does. A region counts only if no open ground is nearer to the line's height there, so a
// door on another floor stops nothing.
double nav_first_shut_door(const nav_view *view, const bool *is_shut, vec3 from, vec3 to);
