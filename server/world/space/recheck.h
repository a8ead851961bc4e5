// Whether a route that was found on older ground still holds. Any thread.
#pragma once

#include "maps/generation.h"
#include "nav/path.h"

// True if nothing that changed between the two generations touches it. Its corners are then on the
// polygons of `after`; otherwise they are spoilt.
bool path_survives(const map_generation *before, const map_generation *after, uint32_t profile,
                   frame_id frame, nav_path *path);
// Whether a link of one view is open in another, and in the same place.
bool link_survives(const nav_view *before, const nav_view *after, uint32_t link);
