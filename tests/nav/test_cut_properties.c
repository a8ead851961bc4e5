// Seeded obstacles come and go, on every sample mesh and on ground made to be awkward.
// CUT_SEEDS=N in the environment runs N seeds instead of one.
#include <cjson/cJSON.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "nav/locate.h"
#include "nav/polygon.h"
#include "nav/trace.h"
#include "support/ground.h"
#include "support/obstacle_yard.h"
#include "support/route_reference.h"
#include "support/route_site.h"
#include "support/testing.h"

typedef struct churn {
    obstacle_yard yard;
    random_state random;
    uint32_t scale; // About the size of an obstacle.
    nav_spot focus; // They gather round it.
} churn;

static uint32_t seed_count(void) {
    const char *text = getenv("CUT_SEEDS");
    return text ? (uint32_t)strtoul(text, NULL, 10) : 1;
}

static uint32_t below(churn *c, uint32_t bound) {
    return random_below(&c->random, bound);
}

static int32_t within(churn *c, uint32_t reach) {
    return (int32_t)below(c, 2 * reach + 1) - (int32_t)reach;
}

static nav_spot any_spot(churn *c) {
    const nav_view *view = c->yard.view;
    for (int tries = 0; tries < 1000; tries++) {
        uint32_t polygon = below(c, view->surface->polygon_count);
        if (nav_is_open(view, polygon))
            return nav_centre(view->surface, polygon);
    }
    return (nav_spot){c->focus.position, NAV_NONE};
}

// Often a corner of the ground as it is now, which may be another obstacle's, or a link's end.
static vec3 awkward_point(churn *c) {
    const nav_surface *surface = c->yard.view->surface;
    vec3 point = c->focus.position;
    point.x += within(c, 3 * c->scale);
    point.z += within(c, 3 * c->scale);
    nav_spot near;
    if (surface->landings.count && below(c, 8) == 0)
        return surface->landings.items[below(c, surface->landings.count)].spots[0].position;
    if (below(c, 2) || !nav_sample(c->yard.view, point, 3 * c->scale, 5000, &near))
        return point;
    const nav_polygon *polygon = nav_polygon_at(surface, near.polygon);
    nav_xz corner = polygon->edges[below(c, polygon->edge_count)].from;
    return (vec3){corner.x + within(c, below(c, 2)), near.position.y,
                  corner.z + within(c, below(c, 2))};
}

static void make_polygon(churn *c, nav_shape *shape) {
    bool on_corners = below(c, 2);
    shape->point_count = on_corners ? 3 + below(c, 2) : 3 + below(c, below(c, 4) ? 6 : 30);
    for (uint32_t i = 0; i < shape->point_count; i++) {
        double angle = 2 * M_PI * i / shape->point_count, reach = 1 + below(c, c->scale);
        vec3 corner = on_corners ? awkward_point(c) : shape->centre;
        shape->points[i] =
            on_corners ? (nav_xz){corner.x - shape->centre.x, corner.z - shape->centre.z}
                       : nav_point_round((nav_point){reach * cos(angle), reach * sin(angle)});
    }
    if (on_corners)
        shape->direction = (nav_xz){0, 0};
}

static nav_shape any_shape(churn *c) {
    problem why;
    for (;;) {
        nav_shape shape = {.centre = awkward_point(c), .height = YARD_ALL_FLOORS};
        if (below(c, 6) == 0)
            shape.height = below(c, 2) * below(c, c->scale / 4 + 2);
        if (below(c, 3))
            shape.direction = (nav_xz){within(c, below(c, 2) ? 1000 : 2), within(c, 2)};
        if (below(c, 2))
            shape.direction.z = within(c, 1000);
        uint32_t kind = below(c, 8);
        if (kind < 2) {
            shape.radius = 1 + below(c, c->scale);
            shape.half_angle_degrees = kind ? below(c, 181) : 0;
        } else if (kind < 6) {
            shape.width = 1 + below(c, kind == 2 ? 3 : c->scale);
            shape.length = 1 + below(c, 5 * c->scale);
        } else {
            make_polygon(c, &shape);
        }
        if (nav_shape_check(&shape, &why))
            return shape;
    }
}

static void change_one(churn *c, uint32_t usual_count) {
    obstacle_yard *yard = &c->yard;
    if (below(c, 2 * usual_count) < yard->standing.count) {
        yard_remove_obstacle(yard, below(c, yard->standing.count));
    } else if (yard->standing.count && below(c, 6) == 0) {
        yard_obstacle twin = yard->standing.items[below(c, yard->standing.count)];
        twin.shape.centre.x += below(c, 2) ? (int32_t)twin.shape.width : within(c, 1);
        yard_try_add_obstacle(yard, &twin.shape, twin.margin);
    } else {
        nav_shape shape = any_shape(c);
        yard_try_add_obstacle(yard, &shape, below(c, 3) ? 0 : below(c, c->scale / 4 + 2));
    }
}

// From far off, and from just outside the grid's reach.
static void check_nearest(churn *c, uint32_t reachable_from) {
    const nav_view *view = c->yard.view;
    vec3 point = c->focus.position;
    uint32_t reach = below(c, 2) ? 20000 : 500000;
    point =
        (vec3){point.x + within(c, reach), point.y + within(c, 5000), point.z + within(c, reach)};
    bool *reached = nav_islands_reached(view, reachable_from);
    double least = INFINITY;
    for (uint32_t i = 0; i < view->surface->polygon_count; i++) {
        if (!nav_is_open(view, i) || !reached[nav_island_of(view, i)])
            continue;
        nav_xz near =
            nav_polygon_nearest(nav_polygon_at(view->surface, i), nav_point_of(nav_xz_of(point)));
        least = fmin(least, vec3_distance(nav_spot_at(view->surface, i, near).position, point));
    }
    nav_spot found;
    require(nav_nearest(view, point, reachable_from, &found) &&
            reached[nav_island_of(view, found.polygon)]);
    if (!nav_xz_equal(nav_xz_of(found.position), nav_xz_of(point)))
        assert_near(vec3_distance(found.position, point), least, 1);
    free(reached);
}

static void check_queries(churn *c, nav_scratch *scratch) {
    const nav_view *view = c->yard.view;
    nav_path path = {0};
    for (int i = 0; i < 4; i++) {
        nav_request request = {.budget = NAV_BUDGET_FULL};
        nav_ring ring = {c->focus.position, 0, 6 * c->scale, .reachable_from = NAV_NONE};
        if (!nav_random_point(view, &ring, &c->random, &request.from) ||
            !nav_nearest(view, awkward_point(c), NAV_NONE, &request.to))
            break;
        require(nav_is_open(view, request.from.polygon) && nav_is_open(view, request.to.polygon));
        nav_spot found;
        require(nav_sample(view, request.from.position, 0, 0, &found));
        check_nearest(c, request.from.polygon);
        bool reaches = nav_reaches(view, request.from.polygon, request.to.polygon);
        assert_int_equal(nav_route(view, scratch, &request, &path),
                         reaches ? NAV_COMPLETE : NAV_UNREACHABLE);
        if (reaches)
            assert_walkable(view, &path, request.from, request.to);
        nav_hit slid = nav_slide(view, request.from, nav_xz_of(request.to.position), &path);
        if (path.count > 1)
            assert_walkable(view, &path, request.from, slid.spot);
    }
    array_free(&path);
}

static void run_churn(const nav_surface *surface, const nav_door_set *closed, uint32_t scale,
                      uint32_t change_count, uint64_t seed) {
    churn c = {yard_open(surface, closed), {seed}, scale, {{0, 0, 0}, NAV_NONE}};
    nav_scratch *scratch = nav_scratch_new();
    uint32_t stride = 4 + surface->polygon_count / 400;
    for (uint32_t i = 0; i < change_count; i++) {
        if (i % 40 == 0)
            c.focus = any_spot(&c);
        bool is_checked = i % stride == stride - 1 || i == change_count - 1;
        nav_view *old =
            is_checked ? nav_view_after(c.yard.view, c.yard.view->surface, &c.yard.profile, closed)
                       : NULL;
        uint64_t old_digest = old ? ground_digest(old) : 0;
        change_one(&c, 16);
        if (!old)
            continue;
        assert_int_equal(ground_digest(old), old_digest);
        nav_view_free(old);
        yard_check_structure(&c.yard);
        if (i / stride % 4 == 3 || i == change_count - 1) {
            yard_check_ground(&c.yard, &c.random);
            yard_check_history(&c.yard);
            check_queries(&c, scratch);
        }
    }
    while (c.yard.standing.count)
        yard_remove_obstacle(&c.yard, below(&c, c.yard.standing.count));
    assert_ptr_equal(c.yard.view->surface, surface);
    nav_scratch_free(scratch);
    yard_close(&c.yard);
}

static void churn_on_sample(const char *name) {
    mesh probe;
    problem why;
    if (!mesh_read_file(sample_path(name), NULL, &probe, &why))
        return;
    mesh_free(&probe);
    route_site site = route_site_open(sample_path(name), (point3){0, 0, 0});
    for (uint32_t seed = 0; site.surface->polygon_count && seed < seed_count(); seed++)
        run_churn(site.surface, NULL, seed % 3 == 2 ? 300 : 2500, 80,
                  seed + hash_u64(strlen(name)));
    route_site_close(&site);
}

TEST(obstacles_come_and_go_on_every_sample) {
    file_bytes file;
    problem why;
    require(file_read(sample_path("expected.json"), 1 << 20, &file, &why));
    cJSON *all = cJSON_ParseWithLength((const char *)file.data, file.size);
    require(all && cJSON_GetArraySize(all) > 40);
    for (const cJSON *sample = all->child; sample; sample = sample->next)
        churn_on_sample(sample->string);
    cJSON_Delete(all);
    free(file.data);
}

// A grid of triangles, each side `step` long, in three areas, of which one is a door. It slopes, so
// that a low obstacle cuts some of them and spares their neighbours.
static void add_lattice(test_ground *ground, uint32_t side, double step, random_state *random) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    for (uint32_t z = 0; z <= side; z++)
        for (uint32_t x = 0; x <= side; x++)
            (void)fprintf(out, "v %.3f %.3f %.3f\n", (x + z * 7) * step, z * step / 4,
                          (z + x / 8.0) * step);
    for (uint32_t i = 0; i < side * side; i++) {
        uint32_t a = 1 + i / side * (side + 1) + i % side, b = a + side + 1;
        if (random_below(random, 12))
            (void)fprintf(out, "f %u %u %u\nf %u %u %u\n", a, a + 1, b, a + 1, b + 1, b);
    }
    (void)fclose(out);
    ground_add_obj(ground, text, (point3){0, 0, 0});
    free(text);
    for (uint32_t i = 0; i < ground->meshes[0].polygons.count; i++)
        ground->meshes[0].polygons.items[i].areas =
            random_below(random, 3) ? 1 : 2u << random_below(random, 2);
}

// At a few millimetres a step, most triangles are slivers that rounding collapses.
TEST(obstacles_come_and_go_on_slivers_areas_and_doors) {
    static const double steps[] = {0.008, 0.02, 0.5};
    for (uint32_t seed = 0; seed < seed_count() * COUNT_OF(steps); seed++) {
        random_state random = {seed};
        double step = steps[seed % COUNT_OF(steps)];
        nav_door_plan door = {.kind = NAV_DOOR_AREA, .index = 2};
        test_ground ground = {.layout = {.doors = &door, .door_count = 1}};
        add_lattice(&ground, 10, step, &random);
        ground_build(&ground);
        run_churn(ground.surface, &(nav_door_set){.words = {seed % 2}}, (uint32_t)(step * 2000),
                  400, seed);
        ground_free(&ground);
    }
}

// The crossing on one of the sliver's edges rounds to a corner, which bends its other edge too.
TEST(an_obstacle_at_the_corner_of_a_sliver_leaves_no_wall_along_it) {
    test_ground ground = {0};
    ground_add_obj(
        &ground,
        "v 0 0.594 9\nv 0 0.307 0\nv 1.404 0.643 1.141\nv 9 0.82 4.632\nv 1.405 0 1.141\n"
        "f 1 2 3\nf 2 4 5\nf 2 5 3\n",
        (point3){0, 0, 0});
    for (uint32_t i = 0; i < 3; i++)
        ground.meshes[0].polygons.items[i].areas = 1u << i;
    ground_build(&ground);
    obstacle_yard yard = yard_open(ground.surface, NULL);
    yard_add_obstacle(&yard,
                      (nav_shape){{1405, 0, 1141},
                                  .height = YARD_ALL_FLOORS,
                                  .point_count = 3,
                                  .points = {{0, 0}, {4458, 274}, {-815, -2}}},
                      0);
    yard_check_ground(&yard, &(random_state){1});
    yard_close(&yard);
    ground_free(&ground);
}

// The needle's two long edges are bent far from the ground, and must keep their order at its tip.
TEST(a_needle_that_touches_a_corner_from_outside_covers_nothing) {
    test_ground ground = {0};
    ground_add_obj(&ground, "v 0 0 0\nv 60 0 0\nv 15.257 0 39.278\nf 1 2 3\n", (point3){0, 0, 0});
    ground_build(&ground);
    obstacle_yard yard = yard_open(ground.surface, NULL);
    yard_add_obstacle(&yard,
                      (nav_shape){{24943, 0, 33861},
                                  .height = YARD_ALL_FLOORS,
                                  .point_count = 3,
                                  .points = {{1, -1}, {-6, 3}, {-9686, 5417}}},
                      0);
    yard_add_obstacle(
        &yard,
        (nav_shape){{24942, 0, 33861}, .height = YARD_ALL_FLOORS, .width = 1, .length = 49152}, 0);
    yard_check_structure(&yard);
    yard_check_ground(&yard, &(random_state){1});
    yard_close(&yard);
    ground_free(&ground);
}

static nav_shape square_at(int32_t x, int32_t z, uint32_t side) {
    return (nav_shape){{x, 0, z}, .width = side, .length = side};
}

TEST(a_spot_where_two_obstacles_touch_keeps_to_its_side_of_them) {
    const vec3 touch = {10000, 0, 10000};
    test_ground ground = {0};
    ground_add_floor(&ground, 20, 20, (point3){0, 0, 0});
    ground_build(&ground);
    obstacle_yard yard = yard_open(ground.surface, NULL);
    yard_add_obstacle(&yard, square_at(4000, 4000, 12000), 0);
    yard_add_obstacle(&yard, square_at(16000, 16000, 12000), 0);
    const nav_surface *before = nav_surface_retain(yard.view->surface);
    nav_spot homes[2];
    for (int side = 0; side < 2; side++)
        require(nav_sample(yard.view, (vec3){9990 + 20 * side, 0, 10010 - 20 * side}, 0, 1,
                           &homes[side]));
    yard_add_obstacle(&yard, square_at(3000, 15000, 1000), 0);
    for (int side = 0; side < 2; side++) {
        nav_spot spot = {touch, homes[side].polygon};
        require(nav_carry_spot(before, yard.view->surface, &spot) &&
                nav_carry_spot(before, yard.view->surface, &homes[side]));
        require(vec3_equal(spot.position, touch) &&
                nav_reaches(yard.view, spot.polygon, homes[side].polygon));
    }
    require(!nav_reaches(yard.view, homes[0].polygon, homes[1].polygon));
    nav_surface_release(before);
    yard_close(&yard);
    ground_free(&ground);
}

TEST(obstacles_come_and_go_on_one_polygon_at_any_scale_and_place) {
    static const uint32_t scales[] = {4, 60, 2000, 40000};
    for (uint32_t seed = 0; seed < seed_count() * COUNT_OF(scales); seed++) {
        uint32_t scale = scales[seed % COUNT_OF(scales)];
        test_ground ground = {0};
        double far = seed % 3 ? 0 : -99000;
        ground_add_floor(&ground, scale / 100.0, scale / 125.0, (point3){far, 0, -far});
        ground_build(&ground);
        run_churn(ground.surface, NULL, scale, 400, seed);
        ground_free(&ground);
    }
}

TEST(obstacles_come_and_go_on_a_moved_part_with_welds_and_wide_links) {
    const nav_link_plan link = {{{5, 0, 7}, {19, 0, 7}, 0.5, 1, 1, .bidirectional = true},
                                {NAV_NONE, NAV_NONE},
                                9,
                                -1,
                                {0}};
    test_ground ground = {.layout = {.weld = 0.1, .links = &link, .link_count = 1}};
    ground_add_floor(&ground, 10, 14, (point3){0, 0, 0});
    ground_add_floor(&ground, 10, 14, (point3){14, 0, 0});
    nav_part_plan *bridge = ground_add_floor(&ground, 3.9, 3, (point3){10.05, 0, 1});
    ground_build(&ground);
    bridge->placement.offset.z = 6;
    problem why;
    const nav_surface *patch =
        nav_surface_patch(ground.surface, &ground.layout, (bool[]){false, false, true}, &why);
    require(patch);
    for (uint32_t seed = 0; seed < seed_count(); seed++)
        run_churn(patch, NULL, 1500, 600, seed);
    nav_surface_release(patch);
    ground_free(&ground);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(obstacles_come_and_go_on_one_polygon_at_any_scale_and_place),
        cmocka_unit_test(obstacles_come_and_go_on_slivers_areas_and_doors),
        cmocka_unit_test(an_obstacle_at_the_corner_of_a_sliver_leaves_no_wall_along_it),
        cmocka_unit_test(a_needle_that_touches_a_corner_from_outside_covers_nothing),
        cmocka_unit_test(a_spot_where_two_obstacles_touch_keeps_to_its_side_of_them),
        cmocka_unit_test(obstacles_come_and_go_on_a_moved_part_with_welds_and_wide_links),
        cmocka_unit_test(obstacles_come_and_go_on_every_sample),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
