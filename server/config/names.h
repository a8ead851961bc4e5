// Gives profiles the numbers of the areas and agent types that they name. A name means on each map
// what that map's project says; a map that comes from no project goes by the others. Any thread.
#pragma once

#include "config/config.h"
#include "maps/plan.h"

// For one map. `plans` are those of the config's maps, and `profiles` a copy of its profiles.
// False if no map has one of the names.
bool names_apply(const config *settings, const map_plan *plans, const map_plan *own,
                 agent_profile *profiles, problem *why);
// The same to the config's own profiles, for the map at `path`. Reads maps if there are any names.
bool names_settle(config *settings, const char *path, problem *why);
