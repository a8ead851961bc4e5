#include "world/ground/footing.h"

#include "nav/locate.h"
#include "world/space/sides.h"

#define SAME_HEIGHT_MM 10
// A turned part's corners are rounded anew, which moves its edges and heights a little.
#define CARRIED_RADIUS_MM 5
#define CARRIED_HEIGHT_MM 100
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

// A copy whose regions can be barred. The caller frees its `islands`.
static nav_view editable_copy(const nav_view *view) {
    nav_view copy = *view;
    copy.islands = memory_copy(view->islands, view->surface->regions.count, sizeof *view->islands);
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

nav_spot ground_find_again(const ground_change *change, nav_spot spot, bool carried) {
    if (!carried && spot.polygon < change->same_polygons &&
        nav_is_open(change->after, spot.polygon))
        return spot;
    uint32_t part = part_of(change->before, spot);
    uint32_t radius = carried ? CARRIED_RADIUS_MM : 0;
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

static bool could_have_walked(const ground_change *change, nav_spot from, nav_spot to) {
    nav_spot before = to;
    if (!(to.polygon < change->same_polygons && nav_is_open(change->before, to.polygon)) &&
        !nav_sample(change->before, to.position, 0, CARRIED_HEIGHT_MM, &before))
        return false;
    return nav_reaches(change->before, from.polygon, before.polygon);
}

// Whether any ground that the spot led to is left. Only the base's regions keep their numbers, so
// one of a patch is taken to be such ground.
static bool bar_unreached(const ground_change *change, nav_spot from, nav_view *rest) {
    const nav_surface *surface = rest->surface;
    uint32_t same_regions =
        change->same_polygons ? (surface->base ? surface->base : surface)->regions.count : 0;
    bool *reached = nav_islands_reached(change->before, from.polygon), is_any_left = false;
    bool is_patched = change->before->surface->regions.count > same_regions;
    for (uint32_t i = 0; i < surface->regions.count; i++) {
        uint32_t before = i < same_regions ? change->before->islands[i] : NAV_NONE;
        if (i < same_regions && (before == NAV_NONE ? !is_patched : !reached[before]))
            rest->islands[i] = NAV_NONE;
        is_any_left |= rest->islands[i] != NAV_NONE;
    }
    free(reached);
    return is_any_left;
}

nav_spot ground_nearest_refuge(room *self, const ground_change *change, nav_spot from, vec3 point) {
    nav_spot nearest;
    charge(self, WORK_TO_FIND_NEAREST);
    if (!nav_nearest(change->after, point, NAV_NONE, &nearest))
        return (nav_spot){point, NAV_NONE};
    if (!nav_is_open(change->before, from.polygon) || could_have_walked(change, from, nearest))
        return nearest;
    nav_view rest = editable_copy(change->after);
    nav_spot candidate;
    bool has_more = bar_unreached(change, from, &rest);
    for (int tried = 0; has_more && tried < REFUGE_ISLAND_LIMIT; tried++) {
        charge(self, WORK_TO_FIND_NEAREST + rest.surface->regions.count / SCANNED_PER_UNIT);
        if (!nav_nearest(&rest, point, NAV_NONE, &candidate))
            break;
        if (could_have_walked(change, from, candidate)) {
            nearest = candidate;
            break;
        }
        uint32_t island = nav_island_of(&rest, candidate.polygon);
        for (uint32_t i = 0; i < rest.surface->regions.count; i++)
            if (rest.islands[i] == island)
                rest.islands[i] = NAV_NONE;
    }
    free(rest.islands);
    return nearest;
}
