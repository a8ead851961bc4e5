#include "nav/locate.h"

#include "base/fetch.h"
#include "nav/cut/storage.h"
#include "nav/polygon.h"
#include "nav/route/tables.h"
#include "nav/sieve.h"
#include "nav/storage.h"
#include "nav/trace.h"

// Ground this close above or below a point is its ground, whatever else is near.
#define CERTAIN_HEIGHT 20
#define FIRST_SEARCH_RADIUS 2000
// Further than this, the tree is quicker than the grid.
#define GRID_SEARCH_RADIUS 8000
// A map of fewer stays in the processor's cache.
#define CACHED_POLYGONS 8192
#define EXPECTED_POLYGON_LIMIT 8

typedef struct search {
    const nav_surface *surface;
    const nav_view *view; // NULL: any ground.
    const bool *islands;  // NULL: any island.
    const bool *sections; // NULL: any section.
    const nav_view *bare; // NULL, or the view whose islands those are.
    vec3 point;
    double radius, height;
    double distance; // Of `best`; nothing farther is wanted.
    nav_spot best;
    const index_array *parts; // NULL: any part. Only with no view.
    bool avoids_parts;
} search;

static search search_for(const nav_surface *surface, const nav_view *view, vec3 point) {
    return (search){surface,
                    view,
                    .point = point,
                    .radius = INFINITY,
                    .height = INFINITY,
                    .distance = INFINITY,
                    .best = {point, NAV_NONE}};
}

static bool is_wanted(const search *s, uint32_t polygon) {
    if (!s->view) {
        const nav_region *region = nav_region_of(s->surface, polygon);
        return !region->disabled &&
               (!s->parts || !indices_find(s->parts, region->part) == s->avoids_parts);
    }
    if (!nav_is_open(s->view, polygon) ||
        (s->sections && !s->sections[nav_section_of(s->surface, polygon)]))
        return false;
    return !s->islands ||
           s->islands[s->bare ? nav_island_of(s->bare, nav_whole_of(s->surface, polygon))
                              : nav_island_of(s->view, polygon)];
}

static void consider(void *context, uint32_t polygon) {
    search *s = context;
    const nav_polygon *shape = nav_polygon_at(s->surface, polygon);
    double x = gap_to_range(s->point.x, shape->min.x, shape->max.x);
    double y = gap_to_range(s->point.y, shape->min.y, shape->max.y);
    double z = gap_to_range(s->point.z, shape->min.z, shape->max.z);
    if (y > s->height || x * x + y * y + z * z >= s->distance * s->distance ||
        polygon == s->best.polygon || !is_wanted(s, polygon))
        return;
    nav_xz nearest = nav_polygon_nearest(shape, nav_point_of(nav_xz_of(s->point)));
    nav_spot spot = nav_spot_at(s->surface, polygon, nearest);
    double distance = vec3_distance(spot.position, s->point);
    // The lattice may push a point at the very limit a millimetre over it.
    if (distance < s->distance && vec3_distance_xz(spot.position, s->point) <= s->radius + 1 &&
        abs(spot.position.y - s->point.y) <= s->height) {
        s->distance = distance;
        s->best = spot;
    }
}

static void consider_pieces(void *context, uint32_t whole) {
    search *s = context;
    nav_xz centre = nav_xz_of(s->point);
    cut_visit_pieces(s->surface, whole, nav_box_around(centre, centre, s->distance), consider, s);
}

static uint64_t wanted_regions(const search *s) {
    if (!s->islands && !s->sections)
        return UINT64_MAX;
    uint64_t regions = 0;
    for (uint32_t i = 0; i < s->surface->section_count; i++)
        if (s->view->islands[i] != NAV_NONE &&
            (s->islands ? s->islands[s->view->islands[i]] : s->sections[i]))
            regions |= (uint64_t)1 << nav_region_of_section(s->surface, i) % 64;
    return regions;
}

static void search_within(search *s, double radius) {
    const nav_surface *surface = s->surface;
    nav_xz centre = nav_xz_of(s->point);
    if (radius <= GRID_SEARCH_RADIUS) {
        nav_visit(surface, nav_box_around(centre, centre, radius), consider, s);
        return;
    }
    nearby_search wide = {s->point,
                          radius,
                          s->height,
                          &s->distance,
                          wanted_regions(s),
                          surface->cut ? consider_pieces : consider,
                          s};
    if (surface->base)
        nearby_visit(&surface->base->storage->nearby, &wide);
    nearby_visit(&surface->storage->nearby, &wide);
}

static inline const uint32_t *cell_under(const nav_grid *grid, vec3 point) {
    return &grid->first_entry[nav_grid_cell(grid, point.x >> grid->shift, point.z >> grid->shift)];
}

// Each step reads what the one before asked for.
void nav_expect_samples(const nav_view *view, vec3 first, vec3 second) {
    const nav_surface *base = view->surface->base ? view->surface->base : view->surface;
    const nav_grid *grid = &base->storage->grid;
    if (grid->polygon_count < CACHED_POLYGONS || !vec3_in_range(first) || !vec3_in_range(second))
        return;
    const nav_xz points[] = {nav_xz_of(first), nav_xz_of(second)};
    const uint32_t *cells[] = {cell_under(grid, first), cell_under(grid, second)};
    fetch_line(&grid->entries[*cells[0]]);
    fetch_line(&grid->entries[*cells[1]]);
    const portal_graph *graph = view->tables ? view->tables->graph : NULL;
    for (int k = 0; k < 2; k++)
        for (uint32_t i = cells[k][0]; i < cells[k][1]; i++) {
            fetch_ahead(&base->base_polygons[grid->entries[i]], sizeof(nav_polygon) - 1);
            if (graph)
                fetch_line(&graph->nodes[grid->entries[i]]);
        }
    const nav_polygon *found[EXPECTED_POLYGON_LIMIT + 1];
    nav_xz places[EXPECTED_POLYGON_LIMIT + 1];
    uint32_t count = 0;
    for (int k = 0; k < 2; k++)
        for (uint32_t i = cells[k][0]; i < cells[k][1]; i++) {
            const nav_polygon *shape = found[count] = &base->base_polygons[grid->entries[i]];
            places[count] = points[k];
            fetch_ahead(shape->edges, 4 * sizeof(nav_edge));
            sieve_fetch(shape, points[k]);
            if (graph)
                portal_graph_fetch_edges(graph, graph->nodes[grid->entries[i]].first_edge);
            count += count < EXPECTED_POLYGON_LIMIT;
        }
    for (uint32_t i = 0; i < count; i++)
        sieve_fetch_triangle(found[i], places[i]);
}

// The common case, on every packet: one cell, and no distances.
static bool find_underfoot(const nav_view *view, const nav_grid *grid, vec3 point, uint32_t height,
                           nav_spot *out) {
    nav_xz flat = nav_xz_of(point);
    int32_t tolerance = (int32_t)SMALLER(height, CERTAIN_HEIGHT);
    const uint32_t *first = cell_under(grid, point);
    for (uint32_t i = first[0]; i < first[1]; i++)
        fetch_ahead(nav_polygon_at(view->surface, grid->entries[i]), sizeof(nav_polygon) - 1);
    for (uint32_t i = first[0]; i < first[1]; i++) {
        uint32_t polygon = grid->entries[i];
        const nav_polygon *shape = nav_polygon_at(view->surface, polygon);
        if (!nav_box_meets((nav_box){flat, flat}, shape))
            continue;
        fetch_line(shape->edges);
        sieve_fetch(shape, flat);
        if (!nav_polygon_holds(shape, flat))
            continue;
        if (view->surface->cut)
            polygon = cut_piece_holding(view->surface, polygon, flat);
        if (!nav_is_open(view, polygon))
            continue;
        int32_t ground = nav_height(shape, flat);
        if (abs(ground - point.y) <= tolerance) {
            *out = (nav_spot){{point.x, ground, point.z}, polygon};
            return true;
        }
    }
    return false;
}

// On a slope the nearest ground is uphill of a point above it, yet the point is over that ground.
static nav_spot keep_xz_if_over(const search *s) {
    nav_xz flat = nav_xz_of(s->point);
    if (nav_xz_equal(nav_xz_of(s->best.position), flat))
        return s->best;
    nav_spot under;
    bool is_over = nav_walks_to(s->view, s->best, flat, &under);
    return is_over && abs(under.position.y - s->point.y) <= s->height ? under : s->best;
}

bool nav_sample(const nav_view *view, vec3 point, uint32_t radius, uint32_t height, nav_spot *out) {
    const nav_surface *surface = view->surface;
    if (!vec3_in_range(point))
        return false;
    if (find_underfoot(view, &surface->storage->grid, point, height, out) ||
        (surface->base && find_underfoot(view, &surface->base->storage->grid, point, height, out)))
        return true;
    search s = search_for(surface, view, point);
    s.radius = radius;
    s.height = height;
    search_within(&s, 0);
    search_within(&s, fmin(radius, s.distance));
    if (s.best.polygon == NAV_NONE)
        return false;
    *out = keep_xz_if_over(&s);
    return true;
}

static bool find_nearest(search *s, nav_spot *out) {
    if (!vec3_in_range(s->point))
        return false;
    search_within(s, FIRST_SEARCH_RADIUS);
    if (s->distance > FIRST_SEARCH_RADIUS)
        search_within(s, s->distance);
    if (s->best.polygon == NAV_NONE)
        return false;
    *out = keep_xz_if_over(s);
    return true;
}

bool nav_nearest(const nav_view *view, vec3 point, uint32_t reachable_from, nav_spot *out) {
    search s = search_for(view->surface, view, point);
    bool *islands = reachable_from == NAV_NONE ? NULL : nav_islands_reached(view, reachable_from);
    s.islands = islands;
    bool found = find_nearest(&s, out);
    free(islands);
    return found;
}

bool nav_nearest_among(const nav_view *view, vec3 point, const bool *sections, nav_spot *out) {
    search s = search_for(view->surface, view, point);
    s.sections = sections;
    return find_nearest(&s, out);
}

bool nav_nearest_of_any(const nav_surface *surface, vec3 point, uint32_t radius, nav_spot *out) {
    return nav_nearest_of_parts(surface, point, radius, NULL, false, out);
}

bool nav_nearest_of_parts(const nav_surface *surface, vec3 point, uint32_t radius,
                          const index_array *parts, bool avoids_them, nav_spot *out) {
    if (!vec3_in_range(point))
        return false;
    search s = search_for(surface, NULL, point);
    s.distance = radius + 0.5;
    s.parts = parts;
    s.avoids_parts = avoids_them;
    search_within(&s, radius);
    *out = s.best;
    return s.best.polygon != NAV_NONE;
}

typedef struct line_search {
    search ground; // Its distance is the best spot's from the line, vertically.
    vec3 to;
    double length, reached; // In XZ.
    uint32_t height;        // How far above or below `to` the ground may be.
} line_search;

static void consider_under_line(void *context, uint32_t polygon) {
    line_search *line = context;
    search *s = &line->ground;
    const nav_polygon *shape = nav_polygon_at(s->surface, polygon);
    nav_point from = nav_point_of(nav_xz_of(s->point)), to = nav_point_of(nav_xz_of(line->to));
    double fractions[2];
    if (!is_wanted(s, polygon) || !nav_polygon_clip(shape, from, to, 0, fractions))
        return;
    nav_xz last;
    if (!nav_polygon_settle(shape, nav_point_between(from, to, fractions[1]), 2, &last))
        return;
    nav_spot spot = nav_spot_at(s->surface, polygon, last);
    if ((uint32_t)abs(spot.position.y - line->to.y) > line->height)
        return;
    double reached = fractions[1] * line->length;
    double rise = (line->to.y - s->point.y) * (line->length > 0 ? fractions[1] : 1);
    double distance = fabs(spot.position.y - (s->point.y + rise));
    bool level = fabs(reached - line->reached) < 0.01;
    if (level ? distance < s->distance : reached > line->reached) {
        line->reached = reached;
        s->distance = distance;
        s->best = spot;
    }
}

static bool find_last_ground(const nav_view *view, const nav_view *bare, vec3 from, vec3 to,
                             uint32_t reachable_from, uint32_t height, nav_spot *out) {
    if (!vec3_in_range(from) || !vec3_in_range(to))
        return false;
    line_search line = {search_for(view->surface, view, from), to, vec3_distance_xz(from, to), -1,
                        height};
    if (bare != view && reachable_from != NAV_NONE) {
        line.ground.bare = bare;
        reachable_from = nav_whole_of(view->surface, reachable_from);
    }
    bool *islands = reachable_from == NAV_NONE ? NULL : nav_islands_reached(bare, reachable_from);
    line.ground.islands = islands;
    nav_visit(view->surface, nav_box_around(nav_xz_of(from), nav_xz_of(to), 0), consider_under_line,
              &line);
    free(islands);
    *out = line.ground.best;
    return out->polygon != NAV_NONE;
}

bool nav_last_ground_over(const nav_view *view, const nav_view *bare, vec3 from, vec3 to,
                          uint32_t reachable_from, nav_spot *out) {
    return find_last_ground(view, bare, from, to, reachable_from, UINT32_MAX, out);
}

bool nav_last_level_ground(const nav_view *view, vec3 from, vec3 to, uint32_t height,
                           nav_spot *out) {
    return find_last_ground(view, view, from, to, NAV_NONE, height, out);
}

bool nav_last_ground(const nav_view *view, vec3 from, vec3 to, uint32_t reachable_from,
                     nav_spot *out) {
    return nav_last_ground_over(view, view, from, to, reachable_from, out);
}
