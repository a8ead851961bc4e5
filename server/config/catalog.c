#include "config/catalog.h"

#include <string.h>

#include "config/names.h"
#include "maps/version.h"

static bool same_ground(const nav_profile *a, const nav_profile *b) {
    for (uint32_t area = 0; area < MESH_AREA_COUNT; area++)
        if (a->costs[area] != b->costs[area])
            return false;
    return a->areas == b->areas && a->radius == b->radius &&
           a->agent_type.is_set == b->agent_type.is_set && a->agent_type.id == b->agent_type.id;
}

// Journals name a map by its path, so one that has moved counts as changed.
static bool is_unchanged(const catalog *self, uint32_t map, const map_plan *plan,
                         const catalog *previous, uint32_t old) {
    uint32_t count = self->config->profiles.count;
    bool same = previous->config->profiles.count == count;
    for (uint32_t i = 0; same && i < count; i++)
        same = same_ground(&self->profiles[map][i].ground, &previous->profiles[old][i].ground);
    return same && strcmp(map_path(previous->maps[old]), plan->path) == 0 &&
           map_plans_are_alike(map_plan_of(previous->maps[old]), plan);
}

// Sharing saves indexing it again, and one more copy for each reload that its rooms outlive.
static bool share_or_load(catalog *self, uint32_t map, map_plan *plan, const catalog *previous,
                          problem *why) {
    const config_map *named = &self->config->maps.items[map];
    uint32_t old = previous ? config_find_map(previous->config, named->name) : NAV_NONE;
    if (old != NAV_NONE && is_unchanged(self, map, plan, previous, old)) {
        self->maps[map] = map_retain(previous->maps[old]);
        map_plan_free(plan);
        return true;
    }
    uint32_t count = self->config->profiles.count;
    nav_profile *grounds = NEW(nav_profile, count);
    for (uint32_t i = 0; i < count; i++)
        grounds[i] = self->profiles[map][i].ground;
    self->maps[map] = map_from_plan(named->name, plan, grounds, count, (map_options){0}, why);
    free(grounds);
    return self->maps[map] || FAIL_WITHIN(why, "maps.%s: %s", named->name, named->path);
}

static bool load_maps(catalog *self, map_plan *plans, const catalog *previous, problem *why) {
    const config *settings = self->config;
    for (uint32_t i = 0; i < settings->maps.count; i++)
        if (!map_plan_read(settings->maps.items[i].path, &plans[i], why))
            return FAIL_WITHIN(why, "maps.%s", settings->maps.items[i].name);
    for (uint32_t i = 0; i < settings->maps.count; i++) {
        if (!settings->editor_names.count) {
            self->profiles[i] = settings->profiles.items;
            continue;
        }
        self->profiles[i] =
            memory_copy(settings->profiles.items, settings->profiles.count, sizeof(agent_profile));
        if (!names_apply(settings, plans, &plans[i], self->profiles[i], why))
            return false;
    }
    for (uint32_t i = 0; i < settings->maps.count; i++)
        if (!share_or_load(self, i, &plans[i], previous, why))
            return false;
    return true;
}

catalog *catalog_load(config *settings, const catalog *previous, problem *why) {
    catalog *self = NEW(catalog, 1);
    uint32_t count = settings->maps.count;
    *self = (catalog){settings, NEW(const map_generation *, count), NEW(agent_profile *, count)};
    map_plan *plans = NEW(map_plan, count);
    bool ok = load_maps(self, plans, previous, why);
    for (uint32_t i = 0; i < count; i++)
        map_plan_free(&plans[i]);
    free(plans);
    if (ok)
        return self;
    catalog_free(self);
    return NULL;
}

void catalog_free(catalog *self) {
    if (!self)
        return;
    for (uint32_t i = 0; i < self->config->maps.count; i++) {
        map_release(self->maps[i]);
        if (self->config->editor_names.count)
            free(self->profiles[i]);
    }
    free(self->profiles);
    free(self->maps);
    config_free(self->config);
    free(self);
}

world_settings catalog_world_settings(const catalog *self, const map_generation *map) {
    world_settings settings = config_world_settings(self->config);
    uint32_t place = config_find_map(self->config, map_name(map));
    if (place != NAV_NONE)
        settings.profiles = self->profiles[place];
    return settings;
}

const map_generation *catalog_find(const catalog *self, const char *name) {
    uint32_t place = config_find_map(self->config, name);
    return place == NAV_NONE ? NULL : self->maps[place];
}

const map_generation *catalog_find_version(const catalog *self, const char *name,
                                           const char *version) {
    const map_generation *named = catalog_find(self, name);
    if (named && strcmp(map_version(named), version) == 0)
        return named;
    for (uint32_t i = 0; i < self->config->maps.count; i++)
        if (strcmp(map_version(self->maps[i]), version) == 0)
            return self->maps[i];
    return NULL;
}
