#include "nav/route.h"

#include "nav/locate.h"
#include "nav/route/cones.h"
#include "nav/route/corridors.h"
#include "nav/route/shortcut.h"
#include "nav/route/tables.h"
#include "nav/trace.h"

// The work that a careful search gets before weighted A* takes over, and how far it usually comes
// with that. A walk with a length limit judges a player's claim, so it never uses
// weighted A*.
#define CAREFUL_ALLOWANCE 300
#define CAREFUL_RANGE_IN_EDGES 12
#define ASTAR_WEIGHT 1.03
#define LEAST_CONE_ALLOWANCE 20000
// Finding the nearest ground may take a pass over every polygon's box.
#define POLYGONS_SCANNED_PER_WORK 32

nav_scratch *nav_scratch_new(void) {
    nav_scratch *scratch = NEW(nav_scratch, 1);
    return scratch;
}

void nav_scratch_free(nav_scratch *scratch) {
    if (!scratch)
        return;
    array_free(&scratch->tree);
    array_free(&scratch->steps);
    array_free(&scratch->cones);
    array_free(&scratch->heap);
    free(scratch->marks);
    array_free(&scratch->passages);
    array_free(&scratch->fan);
    array_free(&scratch->corner_bends);
    array_free(&scratch->leads[0]);
    array_free(&scratch->leads[1]);
    array_free(&scratch->hubs);
    free(scratch);
}

uint32_t nav_scratch_work(const nav_scratch *scratch) {
    return scratch->work;
}

static double distance_to_box(vec3 point, const nav_polygon *box) {
    double x = greater(0, greater((double)box->min.x - point.x, (double)point.x - box->max.x));
    double z = greater(0, greater((double)box->min.z - point.z, (double)point.z - box->max.z));
    return sqrt(x * x + z * z);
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
        if (!nav_is_open(query->view, next->spot.polygon) || !query_spend(query, 2))
            return false;
        if (corner->link == NAV_NONE) {
            double length = vec3_distance_xz(corner->spot.position, next->spot.position);
            if (shortcut_cost(query, corner->spot, next->spot) >
                (length + 1e-3) * query->least_cost)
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

// The index knows the base surface with every door open, no costs and no wide links. Its route
// stands if the view allows it and nothing that the index lacks could make a cheaper one.
static bool route_by_index(route_query *query, nav_path *path) {
    const nav_view *view = query->view;
    const route_index *index = view->tables ? view->tables->index : NULL;
    if (!index || query->patch_floor == 0 || view->surface->cut)
        return false;
    bool differs = view->surface->base || view->has_closed_door || query->weighted;
    // Where the index would go straight, the view has already been found not to.
    if ((differs && nav_sees(index->view, query->from, query->to)) ||
        !index_route(index, query, path))
        return false;
    if (view->surface->base || index->wide_links.count) {
        double floor = lesser(query->patch_floor, floor_over_links(query, &index->wide_links));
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

static void write_path(const route_query *query, uint32_t last, nav_path *path) {
    const route_bend *bends = query->scratch->tree.items;
    uint32_t count = 0, link = NAV_NONE;
    for (uint32_t bend = last; bend != NAV_NONE; bend = bends[bend].parent)
        count++;
    array_reserve(path, count);
    path->count = count;
    for (uint32_t bend = last; bend != NAV_NONE; bend = bends[bend].parent) {
        nav_spot spot =
            bend == last ? query->to
            : bend == 0  ? query->from
                         : nav_spot_at(query->view->surface, bends[bend].polygon, bends[bend].at);
        path->items[--count] = (nav_corner){spot, link};
        link = bends[bend].link;
    }
}

// Careful searches that cannot finish only waste their allowance.
static bool is_worth_care(const route_query *query) {
    const nav_tables *tables = query->view->tables;
    return !tables || !tables->landmarks.rows ||
           vec3_distance_xz(query->from.position, query->to.position) <
               CAREFUL_RANGE_IN_EDGES * tables->landmarks.mean_edge_length;
}

typedef search_result search_method(route_query *query, search_effort effort, uint32_t *last);

static search_result search_by(search_method *method, route_query *query, uint32_t allowance,
                               uint32_t *last) {
    if (isfinite(query->max_length))
        return method(query, (search_effort){allowance, 1}, last);
    search_result result = SEARCH_GAVE_UP;
    if (is_worth_care(query))
        result = method(query, (search_effort){CAREFUL_ALLOWANCE, 1}, last);
    return result == SEARCH_FOUND ? result
                                  : method(query, (search_effort){allowance, ASTAR_WEIGHT}, last);
}

static nav_outcome route_by_search(route_query *query, nav_path *path) {
    bool limited = isfinite(query->max_length);
    uint32_t last = 0;
    // Cones multiply where a search floods open ground, and corridors do not.
    uint32_t cone_allowance = LEAST_CONE_ALLOWANCE + query->view->surface->edge_count;
    search_result result =
        query->weighted ? SEARCH_GAVE_UP : search_by(cones_search, query, cone_allowance, &last);
    bool is_taut = result == SEARCH_FOUND;
    if (result == SEARCH_GAVE_UP || (result == SEARCH_NOTHING && !limited))
        result = search_by(corridors_search, query, UINT32_MAX, &last);
    if (result == SEARCH_GAVE_UP)
        return NAV_OUT_OF_BUDGET;
    if (result == SEARCH_NOTHING)
        return limited ? NAV_TOO_LONG : NAV_UNREACHABLE;
    write_path(query, last, path);
    if (is_taut)
        shortcut_straights(query, path);
    else
        shortcut_corners(query, path);
    return NAV_COMPLETE;
}

static nav_outcome find_route(route_query *query, nav_path *path) {
    double distance = vec3_distance_xz(query->from.position, query->to.position);
    if (distance > query->max_length)
        return NAV_TOO_LONG;
    if (shortcut_cost(query, query->from, query->to) <= (distance + 1e-3) * query->least_cost) {
        array_reserve(path, 2);
        path->items[0] = (nav_corner){query->from, NAV_NONE};
        path->items[1] = (nav_corner){query->to, NAV_NONE};
        path->count = 2;
        return NAV_COMPLETE;
    }
    query->patch_floor = floor_over_patch(query);
    nav_outcome outcome = route_by_index(query, path) ? NAV_COMPLETE : route_by_search(query, path);
    // A route finished on a spent budget would differ from the one that a larger budget gives.
    if (query->budget < 0 || (outcome == NAV_COMPLETE && path->count > NAV_PATH_CORNER_LIMIT))
        return NAV_OUT_OF_BUDGET;
    if (outcome == NAV_COMPLETE && isfinite(query->max_length) &&
        nav_path_length_xz(path) > query->max_length)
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
                         .scratch = scratch,
                         .from = request->from,
                         .to = request->to,
                         .budget = request->budget,
                         .weighted = weighted,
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
