#include "nav/route.h"

#include "nav/locate.h"
#include "nav/route/cones.h"
#include "nav/route/pathfind.h"
#include "nav/route/shortcut.h"
#include "nav/route/tables.h"
#include "nav/trace.h"

#define LEAST_CONE_ALLOWANCE 20000
// The index is not asked where the straight line would meet more, on average.
#define LIKELY_HINDRANCES 0.15
// Finding the nearest ground may take a pass over every polygon's box.
#define POLYGONS_SCANNED_PER_WORK 32

nav_scratch *nav_scratch_new(void) {
    nav_scratch *scratch = NEW(nav_scratch, 1);
    return scratch;
}

void nav_scratch_free(nav_scratch *scratch) {
    if (!scratch)
        return;
    array_free(&scratch->bends);
    array_free(&scratch->cones);
    array_free(&scratch->heap);
    free(scratch->marks);
    array_free(&scratch->passages);
    array_free(&scratch->fan);
    array_free(&scratch->rebuilt);
    array_free(&scratch->detour);
    array_free(&scratch->turns);
    array_free(&scratch->chains);
    array_free(&scratch->portals);
    array_free(&scratch->changed_edges);
    cost_field_free(&scratch->field);
    array_free(&scratch->goals);
    array_free(&scratch->steps);
    array_free(&scratch->descended);
    ranking_free(&scratch->ranking);
    free(scratch->portal_numbers);
    free(scratch->met);
    array_free(&scratch->leads[0]);
    array_free(&scratch->leads[1]);
    array_free(&scratch->hubs);
    free(scratch);
}

uint32_t nav_scratch_work(const nav_scratch *scratch) {
    return scratch->work;
}

static double distance_to_box(vec3 point, const nav_polygon *box) {
    return xz_distance_to_box(nav_xz_of(point), nav_xz_of(box->min), nav_xz_of(box->max));
}

// No route that crosses one of these links is shorter.
static double floor_over_links(route_query *query, const index_array *links) {
    const nav_surface *surface = query->view->surface;
    nav_xz from = nav_xz_of(query->from.position), to = nav_xz_of(query->to.position);
    double floor = INFINITY;
    for (uint32_t i = 0; i < links->count && query_spend(query, i % 4 == 3); i++) {
        if (!nav_link_is_open(query->view, links->items[i]))
            continue;
        const nav_link *link = &surface->links.items[links->items[i]];
        for (uint32_t j = 0; j < link->landing_count[0]; j++) {
            xz_segment gate =
                xz_segment_of_landing(&surface->landings.items[link->first_landing[0] + j]);
            floor = lesser(floor,
                           xz_distance_to_segment(from, gate) + xz_distance_to_segment(to, gate));
        }
    }
    return floor;
}

// The only ways from the base onto a patch's own ground are its links and its welds.
static double floor_over_patch(route_query *query) {
    const nav_surface *surface = query->view->surface;
    if (!surface->base)
        return INFINITY;
    if (query->from.polygon >= surface->base_polygon_count ||
        query->to.polygon >= surface->base_polygon_count)
        return 0;
    double floor = floor_over_links(query, &surface->changed_links);
    const index_array *welded = &surface->replaced_polygons;
    for (uint32_t i = 0; i < welded->count && query_spend(query, i % 8 == 7); i++) {
        const nav_polygon *polygon = nav_polygon_at(surface, welded->items[i]);
        floor = lesser(floor, distance_to_box(query->from.position, polygon) +
                                  distance_to_box(query->to.position, polygon));
    }
    return floor;
}

// Whether the view lets the path be walked, and at its lowest cost all the way.
static bool costs_least(route_query *query, const nav_path *path) {
    for (uint32_t i = 0; i + 1 < path->count; i++) {
        const nav_corner *corner = &path->items[i], *next = corner + 1;
        if (!nav_is_open(query->view, next->spot.polygon) || !query_spend(query, i % 4 == 3))
            return false;
        if (corner->link == NAV_NONE) {
            if (!shortcut_is_cheapest(query, corner->spot, next->spot))
                return false;
        } else if (!nav_link_is_open(query->view, corner->link) ||
                   query_link_cost(query, corner->link) > query->least_cost) {
            return false;
        }
    }
    return true;
}

static bool crosses_changed_link(const nav_surface *surface, const nav_path *path) {
    for (uint32_t i = 0; i < path->count; i++) {
        uint32_t link = path->items[i].link;
        if (link == NAV_NONE)
            continue;
        // A patch numbers its hinges anew.
        if (surface->base->links.items[link].origin == NAV_LINK_HINGE)
            return true;
        for (uint32_t j = 0; j < surface->changed_links.count; j++)
            if (surface->changed_links.items[j] == link)
                return true;
    }
    return false;
}

static bool crosses_link(const nav_path *path) {
    for (uint32_t i = 0; i < path->count; i++)
        if (path->items[i].link != NAV_NONE)
            return true;
    return false;
}

static bool index_goes_straight(const route_index *index, route_query *query) {
    route_query plain = *query;
    plain.view = index->view;
    plain.least_cost = INFINITY;
    bool sees = shortcut_is_cheapest(&plain, query->from, query->to);
    query->budget = plain.budget;
    return sees;
}

// The index's route is of no use if it meets a shut door, dear ground or an obstacle.
static bool index_may_hold(const route_query *query) {
    const route_guide *guide = query->view->guide;
    const nav_surface *surface = query->view->surface;
    if (!guide || (!query->view->has_closed_door && !query->weighted && !surface->cut))
        return true;
    const cell_tree *tree = guide->base->tree;
    // About one block of pieces stands for each polygon that is cut.
    float cut_share = surface->cut ? (float)(surface->polygon_count - surface->first_piece) /
                                         NAV_PIECES_PER_BLOCK / (float)tree->polygons.count
                                   : 0;
    float per_mm = guide->barred_per_mm + (query->weighted ? guide->dear_per_mm : 0) +
                   cut_share / tree->polygon_side;
    return per_mm * vec3_distance_xz(query->from.position, query->to.position) <= LIKELY_HINDRANCES;
}

// The index knows the base surface with every door open, no costs and no wide links. Its route
// stands if the view allows it and nothing that the index lacks could make a cheaper one.
static bool route_by_index(route_query *query, nav_path *path) {
    const nav_view *view = query->view;
    const route_index *index = view->tables ? view->tables->index : NULL;
    uint32_t first_piece = view->surface->first_piece;
    if (!index || query->from.polygon >= first_piece || query->to.polygon >= first_piece ||
        !index_may_hold(query))
        return false;
    double patch_floor = floor_over_patch(query);
    if (patch_floor == 0 || query_ground_cost(query, query->from.polygon) > query->least_cost ||
        query_ground_cost(query, query->to.polygon) > query->least_cost)
        return false;
    bool differs =
        view->surface != index->view->surface || view->has_closed_door || query->weighted;
    // Where the index would go straight, the view has already been found not to.
    if ((differs && index_goes_straight(index, query)) || !index_route(index, query, path))
        return false;
    if (query->counts_link_height && crosses_link(path))
        return false;
    if (view->surface->base || index->wide_links.count) {
        double floor = lesser(patch_floor, floor_over_links(query, &index->wide_links));
        if (floor < nav_path_length_xz(path))
            return false;
    }
    if (view->surface->base && crosses_changed_link(view->surface, path))
        return false;
    if (differs && !costs_least(query, path))
        return false;
    shortcut_straights(query, path);
    return true;
}

// A walk with a length limit judges a player's claim, so it must be exact.
static nav_outcome route_by_search(route_query *query, nav_path *path) {
    bool limited = isfinite(query->max_length);
    // Cones multiply where a search floods open ground, and portals do not.
    uint32_t cone_allowance = LEAST_CONE_ALLOWANCE + query->view->surface->edge_count;
    search_result result = limited ? cones_search(query, cone_allowance, path) : SEARCH_GAVE_UP;
    if (result == SEARCH_GAVE_UP)
        result = pathfind(query, path);
    if (result == SEARCH_GAVE_UP)
        return NAV_OUT_OF_BUDGET;
    if (result == SEARCH_NOTHING)
        return limited ? NAV_TOO_LONG : NAV_UNREACHABLE;
    shortcut_straights(query, path);
    return NAV_COMPLETE;
}

static nav_outcome find_route(route_query *query, nav_path *path) {
    double distance = vec3_distance_xz(query->from.position, query->to.position);
    if (distance > query->max_length)
        return NAV_TOO_LONG;
    if (shortcut_is_cheapest(query, query->from, query->to)) {
        array_reserve(path, 2);
        path->items[0] = (nav_corner){query->from, NAV_NONE};
        path->items[1] = (nav_corner){query->to, NAV_NONE};
        path->count = 2;
        return NAV_COMPLETE;
    }
    nav_outcome outcome = route_by_index(query, path) ? NAV_COMPLETE : route_by_search(query, path);
    // A route finished on a spent budget would differ from the one that a larger budget gives.
    if (query->budget < 0 || (outcome == NAV_COMPLETE && path->count > NAV_PATH_CORNER_LIMIT))
        return NAV_OUT_OF_BUDGET;
    if (outcome == NAV_COMPLETE && isfinite(query->max_length) &&
        nav_path_walk_length(path) > query->max_length)
        return NAV_TOO_LONG;
    return outcome;
}

static nav_outcome approach(route_query *query, nav_path *path) {
    vec3 wanted = query->to.position;
    if (!query_spend(query, query->view->surface->polygon_count / POLYGONS_SCANNED_PER_WORK))
        return NAV_OUT_OF_BUDGET;
    // Ground only a rounding nearer is no reason to move, or an agent would pace along a gap.
    if (!nav_nearest(query->view, wanted, query->from.polygon, &query->to) ||
        vec3_distance(query->from.position, wanted) <=
            vec3_distance(query->to.position, wanted) + 1) {
        array_push(path, (nav_corner){query->from, NAV_NONE});
        return NAV_PARTIAL;
    }
    nav_outcome outcome = find_route(query, path);
    return outcome == NAV_COMPLETE ? NAV_PARTIAL : outcome;
}

nav_outcome nav_route(const nav_view *view, nav_scratch *scratch, const nav_request *request,
                      nav_path *path) {
    bool weighted = !view->uniform_costs && !request->ignore_costs && !request->max_length;
    route_query query = {.view = view,
                         .graph = view->tables ? view->tables->graph : NULL,
                         .scratch = scratch,
                         .from = request->from,
                         .to = request->to,
                         .budget = request->budget,
                         .weighted = weighted,
                         .counts_link_height = request->max_length != 0,
                         .least_cost = weighted ? view->least_cost : 1,
                         .max_length =
                             request->max_length ? (double)request->max_length : INFINITY};
    path->count = 0;
    nav_outcome outcome = NAV_UNREACHABLE;
    if (nav_reaches(view, request->from.polygon, request->to.polygon))
        outcome = find_route(&query, path);
    else if (request->approach)
        outcome = approach(&query, path);
    if (outcome != NAV_COMPLETE && outcome != NAV_PARTIAL)
        path->count = 0;
    scratch->work = (uint32_t)SMALLER(request->budget - LARGER(query.budget, 0) + 1, UINT32_MAX);
    return outcome;
}
