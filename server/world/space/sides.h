// A point where separate pieces of ground meet lies on each of them. These tell its sides apart.
// Millimetres. Any thread.
#pragma once

#include "nav/view.h"

// The target on the piece that `from` reaches, if there is one.
nav_spot reachable_side(const nav_view *view, nav_spot from, nav_spot target);
// Whether the spot is a corner at which another piece touches its own.
bool is_shared_corner(const nav_view *view, nav_spot spot);
// The spot, moved a little way into its own piece.
nav_spot step_off_corner(const nav_view *view, nav_spot spot);
