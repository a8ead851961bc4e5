#include "support/route_site.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "nav/cut.h"
#include "nav/locate.h"
#include "nav/route/tables.h"
#include "support/detour_baseline.h"

#define COST_SQUARE_MM 20000

static void insist(bool ok, const problem *why) {
    if (ok)
        return;
    (void)fprintf(stderr, "%s\n", why->text);
    abort();
}

static void build_surface(route_site *site) {
    nav_part_plan part = {.name = "site", .mesh = &site->source, .placement = site->placement};
    nav_door_plan doors[1 + ROUTE_SITE_DOOR_LIMIT];
    for (uint32_t i = 0; i <= site->small_door_count; i++)
        doors[i] = (nav_door_plan){.kind = NAV_DOOR_AREA, .index = ROUTE_SITE_AREA - i};
    nav_layout layout = {
        .parts = &part, .part_count = 1, .doors = doors, .door_count = 1 + site->small_door_count};
    problem why;
    nav_surface_release(site->surface);
    site->surface = nav_surface_build(&layout, &why);
    insist(site->surface, &why);
}

static void make_views(route_site *site, const nav_surface *surface, const nav_door_set *closed) {
    nav_view_free(site->view);
    nav_view_free(site->bare_view);
    site->view = nav_view_new(surface, &site->profile, closed, site->tables);
    site->bare_view = nav_view_new(surface, &site->profile, closed, NULL);
}

route_site route_site_open(const char *path, point3 offset) {
    route_site site = {.profile = nav_profile_open(), .scratch = nav_scratch_new()};
    problem why;
    insist(mesh_read_file(path, NULL, &site.source, &why), &why);
    site.placement = transform_of(site.source.position, site.source.rotation, false);
    if (site.placement.rows[1][1] < 0.9)
        site.placement = transform_identity();
    site.placement.offset.x += offset.x;
    site.placement.offset.y += offset.y;
    site.placement.offset.z += offset.z;
    build_surface(&site);
    make_views(&site, site.surface, NULL);
    return site;
}

detour_reference *route_site_detour(const route_site *site, const char *path) {
    problem why;
    detour_reference *detour = strcmp(site->source.format, "detour") == 0
                                   ? detour_reference_open(path, &why)
                                   : detour_baseline_of(&site->source, &site->placement, &why);
    insist(detour, &why);
    return detour;
}

void route_site_build_tables(route_site *site) {
    nav_tables_free(site->tables);
    site->tables = nav_tables_build(site->surface, &site->profile);
    make_views(site, site->surface, NULL);
}

void route_site_obstruct(route_site *site, uint32_t stride, float cost) {
    mesh_polygon *polygons = site->source.polygons.items;
    for (uint32_t i = stride / 2; stride && i < site->source.polygons.count; i += stride)
        polygons[i].areas = (uint64_t)1 << ROUTE_SITE_AREA;
    site->profile.costs[ROUTE_SITE_AREA] = cost > 0 ? cost : 1;
    build_surface(site);
    route_site_build_tables(site);
    if (cost <= 0)
        make_views(site, site->surface, &(nav_door_set){.words = {1}});
}

void route_site_mix_costs(route_site *site, uint32_t stride) {
    static const float costs[] = {1, 1, 2, 4};
    for (uint32_t i = 0; i < site->surface->polygon_count; i++) {
        vec3 centre = nav_centre(site->surface, i).position;
        uint64_t column = (uint64_t)(centre.x + COORDINATE_LIMIT_MM) / COST_SQUARE_MM;
        uint64_t row = (uint64_t)(centre.z + COORDINATE_LIMIT_MM) / COST_SQUARE_MM;
        uint64_t area = hash_u64(column << 32 | row) % COUNT_OF(costs);
        site->profile.costs[area] = costs[area];
        site->source.polygons.items[nav_polygon_at(site->surface, i)->source].areas =
            (uint64_t)1 << (area == 1 ? 0 : area);
    }
    route_site_obstruct(site, stride, 0);
}

void route_site_add_doors(route_site *site, uint32_t count, random_state *random) {
    site->small_door_count = count;
    for (uint32_t i = 1; i <= count; i++) {
        uint32_t polygon =
            nav_polygon_at(site->surface, route_site_centre(site, random).polygon)->source;
        site->source.polygons.items[polygon].areas = (uint64_t)1 << (ROUTE_SITE_AREA - i);
    }
    build_surface(site);
    route_site_build_tables(site);
}

void route_site_cut(route_site *site, const nav_spot *centres, uint32_t count) {
    nav_cutting *cutting = nav_cutting_begin(site->view->surface, UINT64_MAX);
    for (uint32_t i = 0; i < count; i++) {
        nav_shape box = {centres[i].position,
                         {(int32_t)(1e6 * sin(i)), (int32_t)(1e6 * cos(i))},
                         .width = 4000,
                         .length = 1000};
        problem why;
        insist(nav_cutting_add(cutting, (nav_obstacle){&box, .serial = i}, &why), &why);
    }
    const nav_surface *cut = nav_cutting_finish(cutting);
    make_views(site, cut, NULL);
    nav_surface_release(cut);
}

void route_site_tell_detour(const route_site *site, detour_reference *detour) {
    float *costs = NEW(float, site->source.polygons.count);
    for (uint32_t i = 0; i < site->source.polygons.count; i++) {
        const mesh_polygon *polygon = &site->source.polygons.items[i];
        int area = polygon->areas ? __builtin_ctzll(polygon->areas) : 0;
        bool is_shut =
            polygon->disabled || (area == ROUTE_SITE_AREA && site->view->has_closed_door);
        costs[i] = is_shut ? 0 : fmaxf(1, site->profile.costs[area]);
    }
    detour_reference_set_costs(detour, costs);
    free(costs);
}

void route_site_drop_index(route_site *site) {
    index_free(site->tables->index);
    site->tables->index = NULL;
}

void route_site_close(route_site *site) {
    array_free(&site->path);
    nav_scratch_free(site->scratch);
    nav_view_free(site->view);
    nav_view_free(site->bare_view);
    nav_tables_free(site->tables);
    nav_surface_release(site->surface);
    mesh_free(&site->source);
}

nav_spot route_site_centre(const route_site *site, random_state *random) {
    for (;;) {
        uint32_t polygon = random_below(random, site->surface->polygon_count);
        if (nav_is_open(site->view, polygon))
            return nav_centre(site->surface, polygon);
    }
}

void route_site_long_pair(const route_site *site, random_state *random, nav_spot ends[2]) {
    do {
        ends[0] = route_site_centre(site, random);
        ends[1] = route_site_centre(site, random);
    } while (!nav_reaches(site->view, ends[0].polygon, ends[1].polygon));
}

bool route_site_near(const route_site *site, random_state *random, route_range range,
                     nav_spot ends[2]) {
    uint32_t band = (range.max - range.min) / 35;
    uint32_t distance = range.min + random_below(random, range.max - band - range.min);
    nav_ring ring = {.centre = ends[0].position,
                     .min_distance = distance,
                     .max_distance = distance + band,
                     .reachable_from = ends[0].polygon};
    return nav_random_point(site->view, &ring, random, &ends[1]);
}

published_routes published_routes_read(const char *path) {
    file_bytes file;
    problem why;
    insist(file_read(path, 1 << 24, &file, &why), &why);
    published_routes routes = {0};
    for (char *at = strchr((char *)file.data, '\n'); at && at[1]; at = strchr(at, '\n')) {
        double row[5];
        for (size_t i = 0; i < COUNT_OF(row); i++)
            row[i] = strtod(at, &at);
        array_push(&routes, (published_route){{point3_to_mm((point3){row[0], 0, row[1]}),
                                               point3_to_mm((point3){row[2], 0, row[3]})},
                                              row[4] * 1000});
    }
    free(file.data);
    return routes;
}
