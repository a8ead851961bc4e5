#include "world/ground/footing.h"

#include "nav/locate.h"
#include "nav/trace.h"
#include "world/space/sides.h"

#define SAME_HEIGHT_MM 10
// A turned part's corners are rounded anew, which moves its edges and heights a little.
#define CARRIED_RADIUS_MM 5
#define CARRIED_HEIGHT_MM 100
#define CUT_ROUNDING_MM 2
#define REFUGE_ISLAND_LIMIT 32

static uint32_t part_of(const nav_view *view, nav_spot spot) {
    return spot.polygon == NAV_NONE ? NAV_NONE : nav_region_of(view->surface, spot.polygon)->part;
}

bool ground_is_on_moved_part(const ground_change *change, nav_spot spot) {
    return change->moved_part != NAV_NONE && part_of(change->before, spot) == change->moved_part;
}

vec3 ground_carry(const ground_change *change, vec3 point) {
    point3 local = transform_undo(&change->old_placement, vec3_to_metres(point));
    point3 moved = transform_apply(&change->new_placement, local);
    return point3_in_range(moved) ? point3_to_mm(moved) : point;
}

transform ground_carrying(const ground_change *change) {
    transform back = transform_inverse(&change->old_placement);
    return transform_compose(&change->new_placement, &back);
}

// A copy whose regions can be barred. The caller frees its `islands`.
static nav_view editable_copy(const nav_view *view) {
    nav_view copy = *view;
    copy.islands = memory_copy(view->islands, view->surface->section_count, sizeof *view->islands);
    return copy;
}

// Parts may overlap, and an agent stays with the one that it is on.
static bool sample_part(const nav_view *view, uint32_t part, vec3 point, uint32_t radius,
                        uint32_t height, nav_spot *out) {
    nav_view only_part = editable_copy(view);
    for (uint32_t i = 0; i < view->surface->regions.count; i++)
        if (view->surface->regions.items[i].part != part)
            only_part.islands[i] = NAV_NONE;
    bool found = nav_sample(&only_part, point, radius, height, out);
    free(only_part.islands);
    return found;
}

// The nearest corner of the spot's polygon within the radius, if there is one.
static bool find_corner(const nav_view *view, nav_spot spot, double radius, nav_spot *out) {
    const nav_polygon *polygon = nav_polygon_at(view->surface, spot.polygon);
    bool found = false;
    for (uint32_t i = 0; i < polygon->edge_count; i++) {
        nav_xz corner = polygon->edges[i].from;
        double gap = vec3_distance_xz(spot.position, (vec3){corner.x, 0, corner.z});
        if (gap <= radius) {
            *out = nav_spot_at(view->surface, spot.polygon, corner);
            radius = gap;
            found = true;
        }
    }
    return found;
}

// A spot on a corner stays on it, or rounding would move it a little at every placement.
static nav_spot keep_to_corner(const ground_change *change, nav_spot before, nav_spot after) {
    if (find_corner(change->before, before, 0, &before))
        find_corner(change->after, after, CARRIED_RADIUS_MM, &after);
    return after;
}

// Finds a spot of one of the change's views on the other, where that needs no sampling.
static bool find_by_number(const ground_change *change, const nav_view *from, const nav_view *to,
                           nav_spot *spot) {
    if (!ground_is_recut(change))
        return spot->polygon < change->same_polygons && nav_is_open(to, spot->polygon);
    return spot->polygon != NAV_NONE && nav_carry_spot(from->surface, to->surface, spot) &&
           nav_is_open(to, spot->polygon);
}

nav_spot ground_find_again(const ground_change *change, nav_spot spot, bool carried) {
    nav_spot same = spot;
    if (!carried && find_by_number(change, change->before, change->after, &same))
        return same;
    bool is_rounded =
        !ground_is_recut(change) && ground_has_new_surface(change) && change->after->surface->cut;
    uint32_t part = part_of(change->before, spot);
    uint32_t radius = carried ? CARRIED_RADIUS_MM : is_rounded ? CUT_ROUNDING_MM : 0;
    uint32_t height = carried ? CARRIED_HEIGHT_MM : SAME_HEIGHT_MM;
    nav_spot lost = {carried ? ground_carry(change, spot.position) : spot.position, NAV_NONE};
    nav_spot found, on_part;
    if ((carried && part != change->moved_part) ||
        !nav_sample(change->after, lost.position, radius, height, &found))
        return lost;
    if (part_of(change->after, found) == part || !change->same_polygons)
        return carried ? keep_to_corner(change, spot, found) : found;
    if (sample_part(change->after, part, lost.position, radius, height, &on_part))
        return on_part;
    return carried ? lost : found;
}

nav_spot ground_clear_of_split(const ground_change *change, nav_spot before, nav_spot after) {
    if (!is_shared_corner(change->after, after) ||
        (before.polygon != NAV_NONE && vec3_equal(before.position, after.position) &&
         is_shared_corner(change->before, before)))
        return after;
    return step_off_corner(change->after, after);
}

// The moved part's ground was elsewhere, and other ground where it was is not the same.
static bool find_before_carry(const ground_change *change, nav_spot spot, nav_spot *out) {
    uint32_t part = part_of(change->after, spot);
    transform carry = part == change->moved_part ? ground_carrying(change) : transform_identity();
    transform back = transform_inverse(&carry);
    return sample_part(change->before, part, transform_point(&back, spot.position),
                       CARRIED_RADIUS_MM, CARRIED_HEIGHT_MM, out);
}

static bool could_have_walked(const ground_change *change, nav_spot from, nav_spot to) {
    nav_spot before = to;
    bool was_ground =
        ground_is_on_moved_part(change, from)
            ? find_before_carry(change, to, &before)
            : find_by_number(change, change->after, change->before, &before) ||
                  nav_sample(change->before, to.position, 0, CARRIED_HEIGHT_MM, &before);
    return was_ground && nav_reaches(change->before, from.polygon, before.polygon);
}

static bool walk_out(room *self, const ground_change *change, const transform *carry, nav_spot from,
                     nav_spot *out) {
    uint32_t work = 0;
    nav_spot end;
    bool found = nav_step_out(change->before, change->after, carry, from, &end, &work);
    charge(self, (uint64_t)WORK_TO_SEARCH_A_STEP * work);
    if (found)
        *out = end;
    return found;
}

static bool is_under_obstacle(const nav_surface *surface, vec3 point) {
    nav_spot ground;
    return surface->cut && nav_nearest_of_any(surface->uncut, point, CARRIED_HEIGHT_MM, &ground) &&
           !nav_carry_spot(surface->uncut, surface, &ground);
}

bool ground_step_out(room *self, const ground_change *change, nav_spot from, nav_spot *out) {
    if (!nav_is_open(change->before, from.polygon))
        return false;
    bool is_carried = ground_is_on_moved_part(change, from);
    if (ground_is_recut(change) && !is_carried)
        return walk_out(self, change, NULL, from, out);
    transform carry = is_carried ? ground_carrying(change) : transform_identity();
    return is_under_obstacle(change->after->surface, transform_point(&carry, from.position)) &&
           walk_out(self, change, &carry, from, out);
}

nav_spot ground_keep_to_near_side(room *self, const ground_change *change, nav_spot from,
                                  nav_spot refuge) {
    if (!ground_has_new_surface(change) && nav_is_open(change->before, from.polygon) &&
        nav_is_open(change->before, refuge.polygon) && !nav_sees(change->before, from, refuge))
        walk_out(self, change, NULL, from, &refuge);
    return refuge;
}

// Per region of the old ground, whether the spot led to any of it. The caller frees it.
static bool *regions_reached(const nav_view *view, nav_spot from) {
    bool *islands = nav_islands_reached(view, from.polygon);
    bool *regions = NEW(bool, view->surface->regions.count);
    for (uint32_t i = 0; i < view->surface->section_count; i++)
        if (view->islands[i] != NAV_NONE && islands[view->islands[i]])
            regions[nav_region_of_section(view->surface, i)] = true;
    free(islands);
    return regions;
}

// Flags the sections that the spot may have led to, and says whether there is any. Only the base's
// regions keep their numbers, so one of a patch is taken to be such ground.
static bool flag_reached(const ground_change *change, nav_spot from, bool *sections) {
    const nav_surface *surface = change->after->surface;
    uint32_t same_regions =
        change->same_polygons ? (surface->base ? surface->base : surface)->regions.count : 0;
    bool *reached = regions_reached(change->before, from), is_any_left = false;
    bool is_patched = change->before->surface->regions.count > same_regions;
    for (uint32_t i = 0; i < surface->section_count; i++) {
        uint32_t region = nav_region_of_section(surface, i);
        sections[i] =
            change->after->islands[i] != NAV_NONE &&
            (region >= same_regions ||
             (change->before->islands[region] == NAV_NONE ? is_patched : reached[region]));
        is_any_left |= sections[i];
    }
    free(reached);
    return is_any_left;
}

nav_spot ground_nearest_refuge(room *self, const ground_change *change, nav_spot from, vec3 point) {
    const nav_view *after = change->after;
    nav_spot nearest;
    charge(self, WORK_TO_FIND_NEAREST);
    if (!nav_nearest(after, point, NAV_NONE, &nearest))
        return (nav_spot){point, NAV_NONE};
    if (!nav_is_open(change->before, from.polygon) || could_have_walked(change, from, nearest))
        return nearest;
    bool *sections = NEW(bool, after->surface->section_count);
    nav_spot candidate;
    bool has_more = flag_reached(change, from, sections);
    for (int tried = 0; has_more && tried < REFUGE_ISLAND_LIMIT; tried++) {
        charge(self, WORK_TO_FIND_NEAREST + after->surface->section_count / SCANNED_PER_UNIT);
        if (!nav_nearest_among(after, point, sections, &candidate))
            break;
        if (could_have_walked(change, from, candidate)) {
            nearest = candidate;
            break;
        }
        for (uint32_t i = 0; i < after->surface->section_count; i++)
            sections[i] &= after->islands[i] != nav_island_of(after, candidate.polygon);
    }
    free(sections);
    return nearest;
}
