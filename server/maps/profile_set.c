#include "maps/profile_set.h"

#include "nav/route.h"

// Profiles that differ from an earlier one only in costs, and get a guide of their own.
#define COST_TABLES_LIMIT 16

// What a profile can meet on a map, wherever its parts are placed.
typedef struct map_traits {
    uint64_t areas;
    bool has_agent_types;
} map_traits;

static map_traits traits_of(const map_plan *plan) {
    map_traits traits = {0};
    for (uint32_t i = 0; i < plan->meshes.count; i++) {
        const mesh *content = &plan->meshes.items[i].content;
        for (uint32_t k = 0; k < content->polygons.count; k++) {
            traits.areas |= content->polygons.items[k].areas;
            traits.has_agent_types |= content->polygons.items[k].agent_type.is_set;
        }
        for (uint32_t k = 0; k < content->links.count; k++) {
            traits.areas |= content->links.items[k].areas;
            traits.has_agent_types |= content->links.items[k].agent_type.is_set;
        }
    }
    for (uint32_t i = 0; i < plan->parts.count; i++) {
        traits.areas |= plan->parts.items[i].areas;
        traits.has_agent_types |= plan->parts.items[i].agent_type.is_set;
    }
    for (uint32_t i = 0; i < plan->links.count; i++) {
        traits.areas |= plan->links.items[i].shape.areas;
        traits.has_agent_types |= plan->links.items[i].agent_type.is_set;
    }
    return traits;
}

static bool are_alike(const nav_profile *a, const nav_profile *b, map_traits map) {
    bool alike = (a->areas & map.areas) == (b->areas & map.areas);
    if (map.has_agent_types)
        alike &= a->agent_type.is_set == b->agent_type.is_set &&
                 agent_types_match(a->agent_type, b->agent_type);
    for (int area = 0; area < MESH_AREA_COUNT && alike; area++)
        alike = !((a->areas & map.areas) >> area & 1) || a->costs[area] == b->costs[area];
    return alike;
}

profile_set profile_set_of(const map_plan *plan, const nav_profile *profiles, uint32_t count) {
    map_traits map = traits_of(plan);
    profile_set set = {
        .distinct_of = NEW(uint32_t, count), .radii = NEW(uint32_t, count), .count = count};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t at = 0;
        while (at < set.distinct.count &&
               !are_alike(&set.distinct.items[at].profile, &profiles[i], map))
            at++;
        if (at == set.distinct.count)
            array_push(&set.distinct, (distinct_profile){.profile = profiles[i]});
        set.distinct_of[i] = at;
        set.radii[i] = profiles[i].radius;
    }
    return set;
}

// Tables that an earlier profile owns and that serve this one too, or NULL.
static nav_tables *earlier_tables(const profile_set *set, const distinct_profile *own,
                                  const nav_surface *surface) {
    for (const distinct_profile *other = set->distinct.items; other < own; other++)
        if (other->owns_tables && nav_tables_serve_both(surface, &other->profile, &own->profile))
            return other->tables;
    return NULL;
}

void profile_set_build_tables(profile_set *set, const nav_surface *surface) {
    uint32_t cost_tables_left = COST_TABLES_LIMIT;
    for (uint32_t i = 0; i < set->distinct.count; i++) {
        distinct_profile *own = &set->distinct.items[i];
        nav_tables *shared = earlier_tables(set, own, surface);
        own->owns_tables = !shared || cost_tables_left;
        cost_tables_left -= shared && cost_tables_left;
        own->tables = !own->owns_tables ? shared
                      : shared          ? nav_tables_for_costs(shared, &own->profile)
                                        : nav_tables_build(surface, &own->profile);
    }
}

void profile_set_free(profile_set *set) {
    for (uint32_t i = set->distinct.count; i--;)
        if (set->distinct.items[i].owns_tables)
            nav_tables_free(set->distinct.items[i].tables);
    array_free(&set->distinct);
    free(set->distinct_of);
    free(set->radii);
}
