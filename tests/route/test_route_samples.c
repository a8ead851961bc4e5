// Routes on real navmeshes, against published lengths, a slow reference and Detour.

#include "nav/locate.h"
#include "nav/polygon.h"
#include "nav/trace.h"
#include "support/route_dense.h"
#include "support/route_reference.h"
#include "support/route_site.h"
#include "support/testing.h"

#define TOLERANCE_MM 10
#define LARGE_MESH_POLYGONS 1000
// Its tables take too long to build more than once.
#define HUGE_MESH_POLYGONS 8000

// Every sample that loads, but for those that repeat another's polygons.
static const char *const samples[] = {
    "benchmarks/aurora.obj",
    "benchmarks/iron-harvest.obj",
    "detour/et_map1.bin",
    "detour/godetour_offmesh.bin",
    "detour/godetour_solo.bin",
    "detour/recast4j_dungeon_ref32.bin",
    "detour/recast4j_native_le.bin",
    "detour/recast4j_navtest_ref64.bin",
    "detour/rnjs_tiled.bin",
    "detour/unirecast_bigendian.bytes",
    "godot/g3-demo-level.tscn",
    "godot/g3-large-terrain.tscn",
    "godot/g3-two-navigation-nodes.tscn",
    "godot/g4-compressed.res",
    "godot/g4-demo-binary.res",
    "godot/g4-large.tres",
    "godot/g4-layers-link-nested.tscn",
    "godot/g4-links.tscn",
    "godot/g4-prerelease-links-old-names.tscn",
    "godot/g4-two-regions-nested.tscn",
    "obj/maze.obj",
    "obj/small-room.obj",
    "unity/u2017-drop-links.asset",
    "unity/u2018-jump-links.asset",
    "unity/u2018-large-town-areas-offset.asset",
    "unity/u2018-many-tiles-ramps-links.asset",
    "unity/u2018-yaml-dungeon-tile.prefab",
    "unity/u2019.1-2d-areas.asset",
    "unity/u2019.2-2d-hex.asset",
    "unity/u2019.3-binary-dungeon-tile.prefab",
    "unity/u2019.3-maze.asset",
    "unity/u2019.4-floors-offset.asset",
    "unity/u2020-2d-volume.asset",
    "unity/u2021-2d-empty-tiles.asset",
    "unity/u2021-floors-areas.asset",
    "unity/u5.0-crowd-obstacles.asset",
    "unity/u5.6-large-terrain.asset",
    "unity/u6-village-heightmesh.asset",
};

static bool is_large(const route_site *site) {
    return site->surface->polygon_count > LARGE_MESH_POLYGONS;
}

// Infinite if there is no route.
static double length_in(route_site *site, const nav_view *view, const nav_spot ends[2],
                        uint32_t max_length) {
    nav_request request = {ends[0], ends[1], NAV_BUDGET_FULL, .max_length = max_length};
    nav_outcome outcome = nav_route(view, site->scratch, &request, &site->path);
    if (outcome == NAV_UNREACHABLE)
        return INFINITY;
    assert_int_equal(outcome, NAV_COMPLETE);
    assert_walkable(view, &site->path, ends[0], ends[1]);
    return nav_path_length_xz(&site->path);
}

static double length_of(route_site *site, const nav_spot ends[2]) {
    return length_in(site, site->view, ends, 0);
}

static void check_against_reference(route_site *site) {
    random_state random = {1};
    nav_spot ends[2];
    for (int i = 0; i < 40; i++) {
        // The reference takes too long over whole large maps.
        ends[0] = route_site_centre(site, &random);
        if (!is_large(site) || i < 2 || !route_site_near(site, &random, ROUTE_CLICK, ends))
            route_site_long_pair(site, &random, ends);
        double length = length_of(site, ends);
        if (!is_large(site) || length < 250000)
            assert_near(length, reference_length(site->view, ends[0], ends[1], length + 1), 1);
    }
}

// A walk with a length limit is searched for exactly, so it checks the index over long routes.
static void check_against_exact_search(route_site *site) {
    random_state random = {2};
    nav_spot ends[2];
    for (int i = 0; i < 60; i++) {
        route_site_long_pair(site, &random, ends);
        double length = length_of(site, ends);
        double walk = nav_path_walk_length(&site->path);
        double searched = length_in(site, site->bare_view, ends, (uint32_t)walk + TOLERANCE_MM);
        // The two differ only where a link rises, and then each is the shortest in its own measure.
        assert_true(searched >= length - TOLERANCE_MM);
    }
}

static nav_spot spot_on_outline(const route_site *site, uint32_t number, random_state *random) {
    const nav_polygon *polygon = nav_polygon_at(site->surface, number);
    const nav_edge *edge = &polygon->edges[random_below(random, polygon->edge_count)];
    nav_xz span = {edge[1].from.x - edge->from.x, edge[1].from.z - edge->from.z};
    int32_t steps = abs(span.x);
    for (int32_t other = abs(span.z), rest; other; steps = other, other = rest)
        rest = steps % other;
    int32_t step = random_below(random, 2) ? (int32_t)random_below(random, (uint32_t)steps) : 0;
    return nav_spot_at(
        site->surface, number,
        (nav_xz){edge->from.x + span.x / steps * step, edge->from.z + span.z / steps * step});
}

static void check_ends_on_outlines(route_site *site) {
    random_state random = {3};
    for (int i = 0; i < 150; i++) {
        nav_spot ends[2], inside[2];
        double nudge = 0;
        for (int end = 0; end < 2; end++) {
            nav_spot centre = route_site_centre(site, &random);
            ends[end] = spot_on_outline(site, centre.polygon, &random);
            double way = vec3_distance_xz(ends[end].position, centre.position);
            inside[end] = nav_along(site->view, ends[end], centre, 3 / (way + 1));
            nudge += vec3_distance_xz(ends[end].position, inside[end].position);
        }
        double length = length_of(site, ends), from_inside = length_of(site, inside);
        assert_int_equal(isinf(length), isinf(from_inside));
        assert_int_equal(isinf(length), isinf(length_in(site, site->bare_view, ends, 0)));
        if (isfinite(length) && nav_tables_have_index(site->tables))
            assert_near(length, from_inside, nudge + 1);
    }
}

// Detour may take a point for another floor's if two lie close.
static bool is_plain_to_locate(const route_site *site, nav_spot spot) {
    for (int32_t rise = -1500; rise <= 1500; rise += 500) {
        vec3 point = {spot.position.x, spot.position.y + rise, spot.position.z};
        nav_spot found;
        if (nav_sample(site->view, point, 0, 500, &found) &&
            !nav_same_place(site->view, spot, found))
            return false;
    }
    return true;
}

static void check_against_detour(route_site *site, const char *path) {
    detour_reference *detour = route_site_detour(site, path);
    random_state random = {4};
    double ours = 0, detours = 0;
    int compared = 0;
    for (int i = 0; i < 200; i++) {
        nav_spot ends[] = {route_site_centre(site, &random), route_site_centre(site, &random)};
        detour_route route =
            detour_reference_route(detour, vec3_to_metres(ends[0].position),
                                   vec3_to_metres(ends[1].position), (point3){0.05, 1, 0.05});
        if (route.outcome > DETOUR_UNREACHABLE || !is_plain_to_locate(site, ends[0]) ||
            !is_plain_to_locate(site, ends[1]))
            continue;
        compared++;
        double length = length_of(site, ends);
        assert_int_equal(isfinite(length), route.outcome == DETOUR_COMPLETE);
        if (isfinite(length)) {
            ours += length - 2; // Our vertices are rounded to millimetres.
            detours += 1000 * detour_route_length_xz(&route);
        }
    }
    assert_true(compared > 100);
    assert_true(ours <= detours);
    detour_reference_free(detour);
}

static void check_far_from_the_origin(route_site *site, const char *path) {
    route_site far = route_site_open(path, (point3){5000, 0, -5000});
    if (!is_large(site))
        route_site_build_tables(&far);
    random_state random = {5};
    for (int i = 0; i < 40; i++) {
        nav_spot ends[2], far_ends[2];
        route_site_long_pair(site, &random, ends);
        if (!is_plain_to_locate(site, ends[0]) || !is_plain_to_locate(site, ends[1]))
            continue;
        for (int end = 0; end < 2; end++) {
            vec3 moved = ends[end].position;
            moved.x += 5000000;
            moved.z -= 5000000;
            require(nav_sample(far.view, moved, 2, 100, &far_ends[end]));
        }
        assert_near(length_of(&far, far_ends),
                    length_in(site, is_large(site) ? site->bare_view : site->view, ends, 0), 2);
    }
    route_site_close(&far);
}

// Against every polygon that can be reached.
static void check_approach(route_site *site) {
    random_state random = {6};
    for (int i = 0, checked = 0; i < 100 && checked < 5; i++) {
        nav_request request = {
            .from = route_site_centre(site, &random), .budget = NAV_BUDGET_FULL, .approach = true};
        request.to = route_site_centre(site, &random);
        if (nav_reaches(site->view, request.from.polygon, request.to.polygon))
            continue;
        checked++;
        assert_int_equal(nav_route(site->view, site->scratch, &request, &site->path), NAV_PARTIAL);
        nav_spot end = array_last(&site->path)->spot;
        if (site->path.count > 1)
            assert_walkable(site->view, &site->path, request.from, end);
        vec3 wanted = request.to.position;
        bool *reached = nav_islands_reached(site->view, request.from.polygon);
        for (uint32_t number = 0; number < site->surface->polygon_count; number++) {
            if (!nav_is_open(site->view, number) || !reached[nav_island_of(site->view, number)])
                continue;
            nav_xz near = nav_polygon_nearest(nav_polygon_at(site->surface, number),
                                              nav_point_of(nav_xz_of(wanted)));
            vec3 rival = nav_spot_at(site->surface, number, near).position;
            assert_true(vec3_distance(end.position, wanted) <=
                        vec3_distance(rival, wanted) + TOLERANCE_MM);
        }
        free(reached);
    }
}

static void check_with_doors_shut(route_site *site) {
    route_site_obstruct(site, 25, 0);
    random_state random = {7};
    double found = 0, shortest = 0;
    for (int i = 0; i < 30; i++) {
        nav_spot ends[2];
        route_site_long_pair(site, &random, ends);
        double length = length_of(site, ends);
        double walk = nav_path_walk_length(&site->path);
        double claimed = length_in(site, site->view, ends, (uint32_t)walk + 1);
        if (!is_large(site) && walk == length)
            assert_near(claimed, reference_length(site->view, ends[0], ends[1], length + 1), 1);
        found += length;
        shortest += claimed;
    }
    assert_true(found <= shortest * 1.01);
}

// Heeding costs of 1 and 1000 is never dearer, on the whole, than ignoring them.
static void check_with_costs(route_site *site) {
    route_site_obstruct(site, 25, 1000);
    random_state random = {8};
    double costs[2] = {0, 0};
    for (int i = 0; i < 10; i++) {
        nav_spot ends[2];
        route_site_long_pair(site, &random, ends);
        for (int ignore = 0; ignore < 2; ignore++) {
            nav_request request = {ends[0], ends[1], NAV_BUDGET_FULL, .ignore_costs = ignore};
            assert_int_equal(nav_route(site->view, site->scratch, &request, &site->path),
                             NAV_COMPLETE);
            assert_walkable(site->view, &site->path, ends[0], ends[1]);
            costs[ignore] += path_cost(site->view, &site->path);
        }
    }
    assert_true(costs[0] <= costs[1] * 1.01);
}

static void routes_on_sample(void **state) {
    const char *path = sample_path(*state);
    route_site site = route_site_open(path, (point3){0});
    route_site_build_tables(&site);
    assert_true(nav_tables_bytes(site.tables) < 24 << 20);
    if (nav_tables_have_index(site.tables)) {
        check_against_reference(&site);
        check_against_exact_search(&site);
    }
    check_ends_on_outlines(&site);
    check_far_from_the_origin(&site, path);
    route_site_drop_index(&site);
    check_against_detour(&site, path);
    check_approach(&site);
    if (site.surface->polygon_count < HUGE_MESH_POLYGONS) {
        check_with_costs(&site);
        check_with_doors_shut(&site);
    }
    route_site_close(&site);
}

static void check_published_lengths(point3 offset) {
    const char *routes_path = sample_path("benchmarks/iron-harvest-routes.tsv");
    route_site site = route_site_open(sample_path("benchmarks/iron-harvest.obj"), offset);
    route_site_build_tables(&site);
    published_routes routes = published_routes_read(routes_path);
    assert_int_equal(routes.count, 1000);
    for (uint32_t i = 0; i < routes.count; i++) {
        nav_spot ends[2];
        for (int end = 0; end < 2; end++) {
            point3 point =
                transform_apply(&site.placement, vec3_to_metres(routes.items[i].ends[end]));
            require(nav_sample(site.view, point3_to_mm(point), 300, 1000, &ends[end]));
        }
        assert_near(length_of(&site, ends), routes.items[i].length, TOLERANCE_MM);
        nav_request quick = {ends[0], ends[1], .budget = NAV_BUDGET_QUICK};
        assert_int_equal(nav_route(site.view, site.scratch, &quick, &site.path), NAV_COMPLETE);
    }
    array_free(&routes);
    route_site_close(&site);
}

TEST(iron_harvest_routes_have_their_published_lengths) {
    check_published_lengths((point3){0});
    check_published_lengths((point3){5000, 0, -5000});
}

int main(void) {
    struct CMUnitTest tests[1 + COUNT_OF(samples)] = {
        cmocka_unit_test(iron_harvest_routes_have_their_published_lengths)};
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        tests[1 + i] = (struct CMUnitTest){
            .name = samples[i], .test_func = routes_on_sample, .initial_state = (void *)samples[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
