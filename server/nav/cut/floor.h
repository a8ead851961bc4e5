// Which polygons of an uncut surface an obstacle cuts. Millimetres; any thread.
#pragma once

#include "nav/cut/rings.h"

// Replaces `out`, in rising order. `rings` are the obstacle's, not yet shared, and get their
// `cuts_all_under`. Returns the work; if that is over the limit, `out` may be incomplete.
uint32_t floor_find(const nav_surface *uncut, const nav_obstacle *obstacle, const ring_array *rings,
                    uint64_t work_limit, index_array *out);
