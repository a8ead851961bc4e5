// A map, and what stands on it, in the types of web/data.d.ts. Millimetres and milliseconds. The
// caller owns the results. Any thread.
#pragma once

#include <cjson/cJSON.h>

#include "world/output.h"

cJSON *point_json(vec3 point);
// Of a patch, only the polygons that it adds, with no floors; all the links either way.
cJSON *ground_json(const nav_surface *surface);
// Its outlines, not grown, and on a gliding part where they are at its berth.
cJSON *obstacle_json(const map_obstacle *obstacle);
cJSON *zone_json(const zone_terms *zone);
// Which regions and links are gone or closed. Times count from `clock`.
cJSON *map_state_json(room_map state, uint64_t clock);
