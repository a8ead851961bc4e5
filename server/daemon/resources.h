// All that the daemon reads from disk for one config, loaded whole or not at all. The caller owns
// it. Loading blocks, so it is never done on the loop.
#pragma once

#include "config/catalog.h"
#include "config/secret.h"
#include "wire/tls.h"

typedef struct resources {
    catalog *catalog; // NULL: nothing is loaded.
    tls_context *tls; // NULL if the config has none.
    control_secret secret;
} resources;

// Takes over `settings`. `previous` may be NULL. `why` names the config's key.
bool resources_load(config *settings, const catalog *previous, resources *out, problem *why);
// The same, but it keeps nothing and creates no secret. It checks the folders too.
bool resources_check(config *settings, problem *why);
void resources_free(resources *self);
