// The maps that a config names, loaded for its profiles. The caller owns it. Any thread.
#pragma once

#include "config/config.h"
#include "maps/generation.h"

typedef struct catalog {
    config *config;
    const map_generation **maps; // Numbered as the config's are.
    agent_profile **profiles;    // Likewise: the config's, with each map's numbers for their names.
} catalog;

// Takes over `settings`, even on failure, and may take seconds. A map that is as it was in
// `previous`, which may be NULL, is shared with it. NULL on failure.
catalog *catalog_load(config *settings, const catalog *previous, problem *why);
// Accepts NULL. Rooms keep the maps that they hold.
void catalog_free(catalog *self);
// For a room on that map, which is one of these. Borrows the profiles.
world_settings catalog_world_settings(const catalog *self, const map_generation *map);
// NULL if there is none of that name. Borrowed.
const map_generation *catalog_find(const catalog *self, const char *name);
// The map of that name if it has that version, or else any that has. NULL if none has. Borrowed.
const map_generation *catalog_find_version(const catalog *self, const char *name,
                                           const char *version);
