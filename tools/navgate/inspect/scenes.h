// Lists what a map's scenes bring besides ground and links.
#pragma once

#include <cjson/cJSON.h>

#include "maps/generation.h"

// Adds "surfaces", "obstacles", "area_names" and "agent_types".
void add_scene_contents(const map_generation *map, cJSON *report);
