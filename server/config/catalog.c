#include "config/catalog.h"

#include <string.h>

#include "maps/version.h"

static bool same_ground(const nav_profile *a, const nav_profile *b) {
    for (uint32_t area = 0; area < MESH_AREA_COUNT; area++)
        if (a->costs[area] != b->costs[area])
            return false;
    return a->areas == b->areas && a->radius == b->radius &&
           a->agent_type.is_set == b->agent_type.is_set && a->agent_type.id == b->agent_type.id;
}

static bool same_views(const config_profiles *a, const config_profiles *b) {
    bool same = a->count == b->count;
    for (uint32_t i = 0; same && i < a->count; i++)
        same = same_ground(&a->items[i].ground, &b->items[i].ground);
    return same;
}

// Journals name a map by its path, so one that has moved counts as changed.
static bool is_unchanged(const map_generation *old, const map_plan *plan) {
    return old && strcmp(map_path(old), plan->path) == 0 &&
           map_plans_are_alike(map_plan_of(old), plan);
}

// Sharing saves indexing it again, and one more copy for each reload that its rooms outlive.
static const map_generation *share_or_load(const config_map *named, const nav_profile *grounds,
                                           uint32_t ground_count, const catalog *previous,
                                           problem *why) {
    map_plan plan;
    if (!map_plan_read(named->path, &plan, why))
        return NULL;
    const map_generation *map = previous ? catalog_find(previous, named->name) : NULL;
    if (is_unchanged(map, &plan)) {
        map_plan_free(&plan);
        return map_retain(map);
    }
    map = map_from_plan(named->name, &plan, grounds, ground_count, (map_options){0}, why);
    if (!map)
        problem_prefix(why, "%s", named->path);
    return map;
}

static bool load_maps(catalog *self, const nav_profile *grounds, const catalog *previous,
                      problem *why) {
    const config *settings = self->config;
    for (uint32_t i = 0; i < settings->maps.count; i++) {
        const config_map *named = &settings->maps.items[i];
        self->maps[i] = share_or_load(named, grounds, settings->profiles.count, previous, why);
        if (!self->maps[i])
            return FAIL_WITHIN(why, "maps.%s", named->name);
    }
    return true;
}

catalog *catalog_load(config *settings, const catalog *previous, problem *why) {
    catalog *self = NEW(catalog, 1);
    *self = (catalog){settings, NEW(const map_generation *, settings->maps.count)};
    nav_profile *grounds = NEW(nav_profile, settings->profiles.count);
    for (uint32_t i = 0; i < settings->profiles.count; i++)
        grounds[i] = settings->profiles.items[i].ground;
    bool can_share = previous && same_views(&previous->config->profiles, &settings->profiles);
    bool ok = load_maps(self, grounds, can_share ? previous : NULL, why);
    free(grounds);
    if (ok)
        return self;
    catalog_free(self);
    return NULL;
}

void catalog_free(catalog *self) {
    if (!self)
        return;
    for (uint32_t i = 0; i < self->config->maps.count; i++)
        map_release(self->maps[i]);
    free(self->maps);
    config_free(self->config);
    free(self);
}

const map_generation *catalog_find(const catalog *self, const char *name) {
    uint32_t place = config_find_map(self->config, name);
    return place == NAV_NONE ? NULL : self->maps[place];
}
