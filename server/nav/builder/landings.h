// Where the end of a link meets the ground. Millimetres; one thread.
#pragma once

#include "nav/surface.h"

typedef struct link_end {
    uint32_t link, end;
    vec3 centre;
    double half_x, half_z; // From the centre to one tip of a wide end; else zero.
    double reach_sideways, reach_vertically;
    bool reach_is_round; // As in mesh_link.
    uint32_t part;       // Unless NAV_NONE, the only part that it may stand on.
    nav_agent_type agent_type;
    const nav_part_plan *parts;
} link_end;

// Appends its landings, if any, to the surface's. Where parts for several agent types overlap, it
// lands on each type's ground.
void link_end_land(const link_end *end, nav_surface *surface);
