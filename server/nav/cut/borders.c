#include "nav/cut/borders.h"

#include "nav/cut/floods.h"

static void empty_sections(void *block) {
    cut_sections *sections = block;
    array_free(&sections->regions);
    array_free(&sections->borders);
}

static void show(nav_cutting *c) {
    const cut_sections *sections = c->cut->sections;
    c->surface->section_count = c->surface->regions.count + sections->regions.count;
    c->surface->borders.items = sections->borders.items;
    c->surface->borders.count = sections->borders.count;
}

void borders_touch(nav_cutting *c) {
    const cut_sections *old = c->cut->sections;
    if (old && shared_is_sole(old))
        return;
    cut_sections *own = c->cut->sections = shared_new(sizeof *own, empty_sections);
    for (uint32_t i = 0; old && i < old->regions.count; i++)
        array_push(&own->regions, old->regions.items[i]);
    own->borders.count = own->borders.capacity = c->surface->borders.count;
    own->borders.items =
        memory_copy(c->surface->borders.items, own->borders.count, sizeof(nav_border));
    shared_release(old);
    show(c);
    c->work += (c->surface->section_count + own->borders.count) / 32;
}

uint32_t borders_add_section(nav_cutting *c, uint32_t region) {
    borders_touch(c);
    index_array *regions = &c->cut->sections->regions;
    uint32_t at = 0;
    while (at < regions->count && regions->items[at] != NAV_NONE)
        at++;
    if (at == regions->count)
        array_push(regions, NAV_NONE);
    regions->items[at] = region;
    show(c);
    return c->surface->regions.count + at;
}

void borders_remove_section(nav_cutting *c, uint32_t section) {
    if (section < c->surface->regions.count)
        return;
    borders_touch(c);
    c->cut->sections->regions.items[section - c->surface->regions.count] = NAV_NONE;
}

static bool touches(const nav_surface *surface, uint32_t polygon, uint32_t section) {
    const nav_polygon *shape = nav_polygon_at(surface, polygon);
    for (uint32_t i = 0; i < shape->edge_count; i++) {
        uint32_t far = cut_far_side(surface, &shape->edges[i]).polygon;
        if (far != NAV_NONE && nav_section_of(surface, far) == section)
            return true;
    }
    return false;
}

// Floods both in turn, so the work is bounded by the smaller.
static bool still_touch(nav_cutting *c, uint64_t border, const index_array *samples) {
    const uint32_t sections[2] = {(uint32_t)(border >> 32), (uint32_t)border};
    uint32_t fronts[2] = {NAV_NONE, NAV_NONE};
    flood both = {0};
    for (uint32_t i = 0; i < 2 * samples->count; i++)
        if (fronts[i % 2] == NAV_NONE &&
            nav_section_of(c->surface, samples->items[i / 2]) == sections[i % 2])
            fronts[i % 2] = flood_reach(&both, samples->items[i / 2], sections[i % 2]);
    bool found = false;
    for (int turn = 0;
         !found && fronts[0] != NAV_NONE && fronts[1] != NAV_NONE && !cutting_has_failed(c);
         turn = !turn) {
        uint32_t polygon = flood_step(&both, c->surface, fronts[turn]);
        if (polygon == NAV_NONE)
            break;
        found = touches(c->surface, polygon, sections[!turn]);
        c->work += (uint64_t)turn;
    }
    c->work += samples->count / 16;
    flood_free(&both);
    return found;
}

static void rewrite(nav_cutting *c, const key_array *gone, const key_array *gained) {
    borders_touch(c);
    cut_sections *own = c->cut->sections;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < own->borders.count; i++) {
        nav_border border = own->borders.items[i];
        uint64_t key = border_key(border.sections[0], border.sections[1]);
        if (!keys_have(gone, key) && !keys_have(gained, key))
            own->borders.items[kept++] = border;
    }
    c->work += own->borders.count / 32;
    own->borders.count = kept;
    for (uint32_t i = 0; i < gained->count; i++)
        array_push(&own->borders,
                   (nav_border){{(uint32_t)(gained->items[i] >> 32), (uint32_t)gained->items[i]}});
    show(c);
}

void borders_update(nav_cutting *c, const key_array *lost, const key_array *gained,
                    const index_array *samples) {
    key_array gone = {0};
    for (uint32_t i = 0; i < lost->count; i++)
        if (!keys_have(gained, lost->items[i]) && !still_touch(c, lost->items[i], samples))
            array_push(&gone, lost->items[i]);
    bool may_have_new = false;
    for (uint32_t i = 0; i < gained->count; i++)
        may_have_new |= !keys_have(lost, gained->items[i]);
    if (gone.count || may_have_new)
        rewrite(c, &gone, gained);
    array_free(&gone);
}
