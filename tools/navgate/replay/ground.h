// A map as the page draws it: the types Ground and MapState of page.js. The caller owns the
// results. Any thread.
#pragma once

#include <cjson/cJSON.h>

#include "world/output.h"

// Of a patch, only the polygons that it adds; all the links either way.
cJSON *ground_json(const nav_surface *surface);
// Its outlines, not grown, and on a gliding part where they are at its berth.
cJSON *obstacle_json(const map_obstacle *obstacle);
cJSON *zone_json(const zone_terms *zone);
// Which regions and links are gone or closed.
cJSON *map_state_json(room_map state);
