// A map's profiles, with those that see the same ground at the same costs counted once, and their
// route tables. Constant once its tables are built; any thread.
#pragma once

#include "maps/plan.h"
#include "nav/view.h"

typedef struct distinct_profile {
    nav_profile profile;
    nav_tables *tables; // NULL until they are built.
    bool owns_tables;
} distinct_profile;

typedef struct profile_set {
    ARRAY(distinct_profile) distinct;
    uint32_t *distinct_of; // Per profile as given: its place in `distinct`.
    uint32_t *radii;       // Likewise. They tell profiles apart only where there are obstacles.
    uint32_t count;
} profile_set;

profile_set profile_set_of(const map_plan *plan, const nav_profile *profiles, uint32_t count);
// May take seconds.
void profile_set_build_tables(profile_set *set, const nav_surface *surface);
void profile_set_free(profile_set *set);
