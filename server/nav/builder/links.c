#include "nav/builder/assembly.h"
#include "nav/builder/landings.h"
#include "nav/polygon.h"

// A hinge is needless where the ground itself joins its two sides this near to it.
#define HINGE_DETOUR 100
#define HINGE_SEARCH_LIMIT 128
#define HEIR_LIMIT 64

static bool has_changed(const assembly *a, uint32_t part) {
    return a->changed_parts && part != NAV_NONE && a->changed_parts[part];
}

// False if the end is in a part that is removed, or that puts it out of range.
static bool place_end(const assembly *a, const nav_link_plan *plan, int end, vec3 *out) {
    point3 point = end ? plan->shape.end : plan->shape.start;
    const nav_part_plan *part =
        plan->parts[end] == NAV_NONE ? NULL : &a->layout->parts[plan->parts[end]];
    if (part)
        point = transform_apply(&part->placement, point);
    *out = point3_in_range(point) ? point3_to_mm(point) : (vec3){0, 0, 0};
    return point3_in_range(point) && !(part && part->removed);
}

static bool lost_its_ground(const assembly *a, const nav_link *old) {
    const nav_landing *landings = &a->surface->base->landings.items[old->first_landing[0]];
    for (uint32_t i = 0; i < old->landing_count[0] + old->landing_count[1]; i++) {
        uint32_t polygon = landings[i].spots[0].polygon;
        if (a->gone_regions[nav_polygon_at(a->surface, polygon)->region] ||
            nav_is_replaced(a->surface, polygon))
            return true;
    }
    return false;
}

static bool is_near_new_ground(const assembly *a, const nav_link *old, double reach) {
    const struct nav_storage *storage = a->surface->storage;
    for (int end = 0; end < 2; end++) {
        nav_xz centre = nav_xz_of(old->ends[end]);
        nav_box box = nav_box_around(centre, centre, reach + old->width / 2.0 + 2);
        for (uint32_t i = 0; i < storage->polygons.count; i++)
            if (nav_box_meets(box, &storage->polygons.items[i]))
                return true;
    }
    return false;
}

// Then no other part's ground concerns it.
static bool stands_on_own_part(const nav_surface *base, const nav_link *old) {
    for (uint32_t i = 0; i < old->landing_count[0] + old->landing_count[1]; i++) {
        uint32_t polygon = base->landings.items[old->first_landing[0] + i].spots[0].polygon;
        if (nav_region_of(base, polygon)->part != old->part)
            return false;
    }
    return nav_link_is_attached(old);
}

static void keep_link(assembly *a, const nav_link *old) {
    nav_surface *surface = a->surface;
    nav_link link = *old;
    for (int end = 0; end < 2; end++) {
        link.first_landing[end] = surface->landings.count;
        for (uint32_t i = 0; i < old->landing_count[end]; i++)
            array_push(&surface->landings,
                       surface->base->landings.items[old->first_landing[end] + i]);
    }
    array_push(&surface->links, link);
}

static bool lands_as_before(const nav_surface *surface, const nav_link *link, const nav_link *old) {
    if (link->landing_count[0] != old->landing_count[0] ||
        link->landing_count[1] != old->landing_count[1])
        return false;
    for (uint32_t i = 0; i < 2 * (old->landing_count[0] + old->landing_count[1]); i++) {
        nav_spot now = surface->landings.items[link->first_landing[0] + i / 2].spots[i % 2];
        nav_spot before = surface->base->landings.items[old->first_landing[0] + i / 2].spots[i % 2];
        if (now.polygon != before.polygon || !vec3_equal(now.position, before.position))
            return false;
    }
    return true;
}

static void finish_link(assembly *a, nav_link link) {
    nav_surface *surface = a->surface;
    const nav_surface *base = surface->base;
    uint32_t index = surface->links.count;
    if (base &&
        (index >= base->links.count || !lands_as_before(surface, &link, &base->links.items[index])))
        array_push(&surface->changed_links, index);
    array_push(&surface->links, link);
}

static void land_ends(assembly *a, const nav_link_plan *plan, const bool is_placed[2],
                      nav_link *link) {
    double x = link->ends[1].x - link->ends[0].x, z = link->ends[1].z - link->ends[0].z;
    double length = sqrt(x * x + z * z), scale = length > 0 ? link->width / length / 2 : 0;
    for (uint32_t i = 0; i < 2; i++) {
        link_end end = {.link = a->surface->links.count,
                        .end = i,
                        .centre = link->ends[i],
                        .half_x = -z * scale,
                        .half_z = x * scale,
                        .reach_sideways = plan->shape.reach_sideways * 1000,
                        .reach_vertically = plan->shape.reach_vertically * 1000,
                        .reach_is_round = plan->shape.reach_is_round,
                        .part = plan->parts[i],
                        .agent_type = plan->agent_type,
                        .parts = a->layout->parts};
        link->first_landing[i] = a->surface->landings.count;
        if (is_placed[i])
            link_end_land(&end, a->surface);
        end.part = NAV_NONE;
        if (is_placed[i] && plan->parts[i] != NAV_NONE &&
            a->surface->landings.count == link->first_landing[i])
            link_end_land(&end, a->surface);
        link->landing_count[i] = a->surface->landings.count - link->first_landing[i];
    }
}

static void add_link(assembly *a, const nav_link_plan *plan, uint32_t stored_in) {
    const nav_surface *base = a->surface->base;
    const nav_link *old = base ? &base->links.items[a->surface->links.count] : NULL;
    if (old && !has_changed(a, plan->parts[0]) && !has_changed(a, plan->parts[1]) &&
        !lost_its_ground(a, old) &&
        (stands_on_own_part(base, old) ||
         !is_near_new_ground(a, old, plan->shape.reach_sideways * 1000))) {
        keep_link(a, old);
        return;
    }
    nav_link link = {.origin = stored_in == NAV_NONE ? NAV_LINK_PLANNED : NAV_LINK_STORED,
                     .part = stored_in,
                     .name = plan->shape.name,
                     .width = (uint32_t)round_to_int(fmin(plan->width * 1000, COORDINATE_LIMIT_MM)),
                     .areas = plan->shape.areas,
                     .cost = (float)plan->cost,
                     .map_cost = plan->shape.cost,
                     .agent_type = plan->agent_type,
                     .bidirectional = plan->shape.bidirectional};
    const bool is_placed[2] = {place_end(a, plan, 0, &link.ends[0]),
                               place_end(a, plan, 1, &link.ends[1])};
    land_ends(a, plan, is_placed, &link);
    finish_link(a, link);
}

// The spot nearest to `point` on what became of a draft polygon.
static nav_spot nearest_piece(const assembly *a, uint32_t polygon, nav_xz point) {
    for (int i = 0; i < HEIR_LIMIT && polygon != NAV_NONE &&
                    a->first_pieces[polygon] == a->first_pieces[polygon + 1];
         i++)
        polygon = a->draft.polygons.items[polygon].heir;
    nav_spot best = {.polygon = NAV_NONE};
    double best_distance = INFINITY;
    for (uint32_t piece = polygon == NAV_NONE ? 0 : a->first_pieces[polygon];
         polygon != NAV_NONE && piece < a->first_pieces[polygon + 1]; piece++) {
        nav_xz near = nav_polygon_nearest(nav_polygon_at(a->surface, piece), nav_point_of(point));
        double distance = nav_point_distance(nav_point_of(near), nav_point_of(point));
        if (distance < best_distance) {
            best_distance = distance;
            best = nav_spot_at(a->surface, piece, near);
        }
    }
    return best;
}

static bool are_joined_nearby(const nav_surface *surface, nav_spot from, nav_spot to) {
    nav_point middle = nav_point_between(nav_point_of(nav_xz_of(from.position)),
                                         nav_point_of(nav_xz_of(to.position)), 0.5);
    double reach = HINGE_DETOUR + vec3_distance_xz(from.position, to.position);
    uint32_t seen[HINGE_SEARCH_LIMIT] = {from.polygon}, count = 1;
    for (uint32_t i = 0; i < count; i++) {
        if (seen[i] == to.polygon)
            return true;
        const nav_polygon *polygon = nav_polygon_at(surface, seen[i]);
        for (uint32_t k = 0; k < polygon->edge_count && count < HINGE_SEARCH_LIMIT; k++) {
            const nav_edge *edge = &polygon->edges[k];
            nav_point near =
                nav_segment_nearest(nav_point_of(edge[0].from), nav_point_of(edge[1].from), middle);
            bool is_new = edge->neighbour != NAV_NONE && nav_point_distance(near, middle) <= reach;
            for (uint32_t j = 0; j < count; j++)
                is_new &= seen[j] != edge->neighbour;
            if (is_new)
                seen[count++] = edge->neighbour;
        }
    }
    return false;
}

static void add_hinge(assembly *a, const nav_spot spots[2], bool is_attached) {
    nav_surface *surface = a->surface;
    nav_link link = {.origin = NAV_LINK_HINGE,
                     .part = NAV_NONE,
                     .areas = UINT64_MAX,
                     .cost = -1,
                     .bidirectional = true};
    for (uint32_t end = 0; end < 2; end++) {
        link.ends[end] = spots[end].position;
        link.first_landing[end] = surface->landings.count;
        link.landing_count[end] = is_attached;
        if (is_attached)
            array_push(&surface->landings,
                       (nav_landing){{spots[end], spots[end]}, surface->links.count, end});
    }
    finish_link(a, link);
}

// Follows a spot of the base onto the pieces that replace its polygon, if any do.
static nav_spot spot_in_patch(const assembly *a, nav_spot spot) {
    for (uint32_t i = 0; nav_is_replaced(a->surface, spot.polygon) && i < a->draft.polygons.count;
         i++)
        if (a->draft.polygons.items[i].original == spot.polygon)
            return nearest_piece(a, i, nav_xz_of(spot.position));
    return spot;
}

static void carry_hinges_over(assembly *a) {
    const nav_surface *base = a->surface->base;
    while (base && a->surface->links.count < base->links.count) {
        const nav_link *old = &base->links.items[a->surface->links.count];
        nav_spot spots[2];
        bool is_attached = true;
        for (int end = 0; end < 2; end++) {
            nav_spot before = base->landings.items[old->first_landing[end]].spots[0];
            spots[end] = spot_in_patch(a, before);
            is_attached &= spots[end].polygon != NAV_NONE &&
                           !a->gone_regions[nav_polygon_at(base, before.polygon)->region];
        }
        add_hinge(a, spots, is_attached);
    }
}

static void add_hinges(assembly *a) {
    carry_hinges_over(a);
    for (uint32_t i = 0; i < a->draft.hinges.count; i++) {
        const draft_hinge *hinge = &a->draft.hinges.items[i];
        const nav_spot spots[2] = {nearest_piece(a, hinge->polygons[0], hinge->point),
                                   nearest_piece(a, hinge->polygons[1], hinge->point)};
        if (spots[0].polygon != NAV_NONE && spots[1].polygon != NAV_NONE &&
            !are_joined_nearby(a->surface, spots[0], spots[1]))
            add_hinge(a, spots, true);
    }
}

bool assemble_links(assembly *a, problem *why) {
    const nav_layout *layout = a->layout;
    uint64_t count = layout->link_count;
    for (uint32_t part = 0; part < layout->part_count; part++)
        count += layout->parts[part].mesh->links.count;
    if (count > NAV_LINK_LIMIT)
        return FAIL(why, "the map has more than %d links; split it", NAV_LINK_LIMIT);
    for (uint32_t i = 0; i < layout->link_count; i++)
        add_link(a, &layout->links[i], NAV_NONE);
    for (uint32_t part = 0; part < layout->part_count; part++) {
        const nav_part_plan *plan = &layout->parts[part];
        for (uint32_t i = 0; i < plan->mesh->links.count; i++) {
            const mesh_link *own = &plan->mesh->links.items[i];
            nav_link_plan stored = {*own,
                                    {part, part},
                                    own->width,
                                    own->fixed_cost > 0 ? own->fixed_cost : -1,
                                    nav_agent_type_in(plan, own->agent_type)};
            add_link(a, &stored, part);
        }
    }
    add_hinges(a);
    nav_index_landings(a->surface);
    return true;
}
