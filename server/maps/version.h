// The map version: a SHA-256 of what a map's files say. Clients ship it, so what is hashed, which
// docs/maps.md specifies, must never change. Any thread.
#pragma once

#include "maps/plan.h"

typedef struct map_version_text {
    char digits[2 * MAP_DIGEST_SIZE + 1];
} map_version_text;

map_version_text map_plan_version(const map_plan *plan);
// Stricter than equal versions, which for some kinds of file leave out joins and costs.
bool map_plans_are_alike(const map_plan *a, const map_plan *b);
