#include "nav/view.h"

#include "base/sets.h"
#include "nav/cut/storage.h"
#include "nav/route/contacts.h"
#include "nav/route/tables.h"

#define BARRED (-1.0f)

nav_profile nav_profile_open(void) {
    return (nav_profile){.areas = UINT64_MAX};
}

// The cheapest of the areas that the profile may use.
static float cost_for(const nav_profile *profile, uint64_t areas, nav_agent_type agent_type,
                      float map_cost) {
    float cost = BARRED;
    if (!agent_types_match(profile->agent_type, agent_type))
        return cost;
    for (uint64_t usable = areas & profile->areas; usable; usable &= usable - 1) {
        float candidate = profile->costs[__builtin_ctzll(usable)];
        candidate = candidate > 0 ? candidate : LARGER(map_cost, 1);
        if (cost < 0 || candidate < cost)
            cost = candidate;
    }
    return cost;
}

static void price(nav_view *view, const nav_profile *profile) {
    const nav_surface *surface = view->surface;
    for (uint32_t i = 0; i < surface->regions.count; i++) {
        const nav_region *region = &surface->regions.items[i];
        view->region_costs[i] = region->disabled ? BARRED
                                                 : cost_for(profile, region->areas,
                                                            region->agent_type, region->map_cost);
    }
    for (uint32_t i = 0; i < surface->links.count; i++) {
        const nav_link *link = &surface->links.items[i];
        float cost = cost_for(profile, link->areas, link->agent_type, link->map_cost);
        view->link_costs[i] = cost >= 0 && link->cost >= 0 ? link->cost : cost;
    }
}

static void bar(nav_view *view, float *cost) {
    view->has_closed_door |= *cost >= 0;
    *cost = BARRED;
}

static void close_doors(nav_view *view, const nav_door_set *closed) {
    for (uint32_t i = 0; i < view->surface->doors.count; i++) {
        const nav_door *door = &view->surface->doors.items[i];
        if (!nav_door_set_has(closed, i))
            continue;
        if (door->link != NAV_NONE)
            bar(view, &view->link_costs[door->link]);
        for (uint32_t k = 0; k < door->regions.count; k++)
            bar(view, &view->region_costs[door->regions.items[k]]);
    }
}

// What bridges a weld needs both of its shores. Links are barred with the ground that they land on.
static void keep_to_frame(nav_view *view, const index_array *gliding, frame_id frame) {
    const nav_surface *surface = view->surface;
    const nav_surface *base = surface->base ? surface->base : surface;
    for (uint32_t i = 0; i < surface->regions.count; i++) {
        uint32_t partner = i < base->regions.count
                               ? base->storage->region_partners.items[i]
                               : surface->storage->region_partners.items[i - base->regions.count];
        if (frame_for(gliding, surface->regions.items[i].part) != frame ||
            frame_for(gliding, partner) != frame)
            bar(view, &view->region_costs[i]);
    }
}

static float section_cost(const nav_view *view, uint32_t section) {
    uint32_t region = section < view->surface->regions.count
                          ? section
                          : nav_region_of_section(view->surface, section);
    return region == NAV_NONE ? BARRED : view->region_costs[region];
}

// Replaces `sections` with the open ones that an end of the link lands on.
static void open_sections_at(const nav_view *view, const nav_link *link, int end,
                             index_array *sections) {
    sections->count = 0;
    for (uint32_t i = 0; i < link->landing_count[end]; i++) {
        const nav_landing *landing = &view->surface->landings.items[link->first_landing[end] + i];
        uint32_t section = nav_section_of(view->surface, landing->spots[0].polygon);
        if (section_cost(view, section) >= 0 &&
            !(sections->count && *array_last(sections) == section))
            array_push(sections, section);
    }
}

typedef ARRAY(nav_border) crossing_array;

// Unites what two-way links join, and lists the sections that one-way links lead from and to.
static void follow_links(nav_view *view, uint32_t *sets, crossing_array *one_way) {
    index_array starts = {0}, ends = {0};
    for (uint32_t i = 0; i < view->surface->links.count; i++) {
        const nav_link *link = &view->surface->links.items[i];
        if (view->link_costs[i] < 0)
            continue;
        open_sections_at(view, link, 0, &starts);
        open_sections_at(view, link, 1, &ends);
        if (!starts.count || !ends.count)
            view->link_costs[i] = BARRED;
        else if (link->origin == NAV_LINK_HINGE)
            view->link_costs[i] = section_cost(view, starts.items[0]);
        for (uint32_t from = 0; from < starts.count; from++)
            for (uint32_t to = 0; to < ends.count; to++)
                if (link->bidirectional)
                    sets_unite(sets, starts.items[from], ends.items[to]);
                else
                    array_push(one_way, (nav_border){{starts.items[from], ends.items[to]}});
    }
    array_free(&starts);
    array_free(&ends);
}

static void list_exits(nav_view *view, const crossing_array *one_way) {
    view->first_exit = NEW(uint32_t, view->island_count + 1);
    view->exits = NEW(uint32_t, one_way->count);
    view->has_one_way_link = one_way->count > 0;
    for (int filling = 0; filling < 2; filling++) {
        for (uint32_t i = 0; i < one_way->count; i++) {
            uint32_t from = view->islands[one_way->items[i].sections[0]];
            uint32_t to = view->islands[one_way->items[i].sections[1]];
            if (from != to && filling)
                view->exits[--view->first_exit[from]] = to;
            else if (from != to)
                view->first_exit[from]++;
        }
        for (uint32_t i = 1; !filling && i <= view->island_count; i++)
            view->first_exit[i] += view->first_exit[i - 1];
    }
}

static void label_islands(nav_view *view) {
    const nav_surface *surface = view->surface;
    uint32_t *sets = sets_new(surface->section_count);
    for (uint32_t i = 0; i < surface->borders.count; i++) {
        const uint32_t *sides = surface->borders.items[i].sections;
        if (section_cost(view, sides[0]) >= 0 && section_cost(view, sides[1]) >= 0)
            sets_unite(sets, sides[0], sides[1]);
    }
    crossing_array one_way = {0};
    follow_links(view, sets, &one_way);
    for (uint32_t section = 0; section < surface->section_count; section++) {
        uint32_t first = sets_find(sets, section);
        view->islands[section] = section_cost(view, section) < 0 ? NAV_NONE
                                 : first == section              ? view->island_count++
                                                                 : view->islands[first];
    }
    list_exits(view, &one_way);
    array_free(&one_way);
    free(sets);
}

static void widen_cost_range(const float *costs, uint32_t count, float range[2]) {
    for (uint32_t i = 0; i < count; i++)
        if (costs[i] >= 0) {
            range[0] = SMALLER(range[0], costs[i]);
            range[1] = LARGER(range[1], costs[i]);
        }
}

nav_view *nav_view_new(const nav_surface *surface, const nav_profile *profile,
                       const nav_door_set *closed, const nav_tables *tables) {
    return nav_view_near(surface, profile, closed, tables, NULL);
}

nav_view *nav_view_near(const nav_surface *surface, const nav_profile *profile,
                        const nav_door_set *closed, const nav_tables *tables,
                        const route_guide *near) {
    nav_view *view = NEW(nav_view, 1);
    view->surface = nav_surface_retain(surface);
    view->tables = tables;
    view->sharers = NEW(atomic_uint, 1);
    atomic_init(view->sharers, 1);
    view->islands = NEW(uint32_t, surface->section_count);
    view->region_costs = NEW(float, surface->regions.count);
    view->link_costs = NEW(float, surface->links.count);
    price(view, profile);
    if (closed)
        close_doors(view, closed);
    if (closed && closed->gliding_parts && closed->gliding_parts->count)
        keep_to_frame(view, closed->gliding_parts, closed->frame);
    label_islands(view);
    float range[2] = {INFINITY, 0};
    widen_cost_range(view->region_costs, surface->regions.count, range);
    widen_cost_range(view->link_costs, surface->links.count, range);
    view->least_cost = range[0] < INFINITY ? range[0] : 1;
    view->uniform_costs = range[0] >= range[1];
    if (tables && tables->guide) {
        view->guide = guide_for(tables->guide, view, near);
        view->contacts = contacts_list(view);
    }
    return view;
}

nav_view *nav_view_after(const nav_view *previous, const nav_surface *surface,
                         const nav_profile *profile, const nav_door_set *closed) {
    if (!cut_connects_alike(previous->surface, surface))
        return nav_view_near(surface, profile, closed, previous->tables, previous->guide);
    nav_view *view = memory_copy(previous, 1, sizeof *previous);
    view->surface = nav_surface_retain(surface);
    atomic_fetch_add(view->sharers, 1);
    return view;
}

static void free_arrays(nav_view *view) {
    free(view->sharers);
    shared_release(view->guide);
    contacts_free(view->contacts);
    free(view->islands);
    free(view->region_costs);
    free(view->link_costs);
    free(view->first_exit);
    free(view->exits);
}

void nav_view_free(nav_view *view) {
    if (!view)
        return;
    nav_surface_release(view->surface);
    if (atomic_fetch_sub(view->sharers, 1) == 1)
        free_arrays(view);
    free(view);
}

bool *nav_islands_reached(const nav_view *view, uint32_t from) {
    bool *reached = NEW(bool, view->island_count);
    uint32_t start = nav_island_of(view, from);
    if (start == NAV_NONE)
        return reached;
    index_array pending = {0};
    reached[start] = true;
    array_push(&pending, start);
    while (pending.count) {
        uint32_t island = pending.items[--pending.count];
        for (uint32_t i = view->first_exit[island]; i < view->first_exit[island + 1]; i++)
            if (!reached[view->exits[i]]) {
                reached[view->exits[i]] = true;
                array_push(&pending, view->exits[i]);
            }
    }
    array_free(&pending);
    return reached;
}

bool nav_reaches(const nav_view *view, uint32_t from, uint32_t to) {
    uint32_t start = nav_island_of(view, from), goal = nav_island_of(view, to);
    if (start == NAV_NONE || goal == NAV_NONE)
        return false;
    if (start == goal || view->first_exit[start] == view->first_exit[start + 1])
        return start == goal;
    bool *reached = nav_islands_reached(view, from);
    bool reaches = reached[goal];
    free(reached);
    return reaches;
}
