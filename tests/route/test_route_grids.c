// Routes on seeded grids, where lines graze corners and routes tie far more than on real maps.

#include "base/random.h"
#include "nav/cut.h"
#include "nav/locate.h"
#include "nav/route/tables.h"
#include "support/route_dense.h"
#include "support/route_grid.h"
#include "support/route_reference.h"
#include "support/testing.h"

#define PAIRS_PER_GRID 30

// Returns false if there is no route.
static bool route(yard *y, const nav_view *view, nav_request request) {
    request.budget = NAV_BUDGET_FULL;
    nav_outcome outcome = nav_route(view, y->scratch, &request, &y->path);
    if (outcome == NAV_UNREACHABLE)
        return false;
    assert_int_equal(outcome, NAV_COMPLETE);
    assert_walkable(view, &y->path, request.from, request.to);
    return true;
}

// With a length limit, and with an index that holds, routes are exact. Others come close.
static void check_shortest(yard *y, random_state *random, bool index_holds) {
    double shortest = 0, found = 0;
    for (int i = 0; i < PAIRS_PER_GRID; i++) {
        nav_request request = {.from = grid_random_spot(y, random)};
        request.to = grid_random_spot(y, random);
        double length = reference_length(y->views[1], request.from, request.to, INFINITY);
        for (int bare = 0; bare < 2; bare++) {
            request.max_length = 0;
            assert_int_equal(route(y, y->views[bare], request), isfinite(length));
            if (isinf(length))
                continue;
            if (index_holds && !bare)
                assert_near(nav_path_length_xz(&y->path), length, 0.5);
            shortest += length;
            found += nav_path_length_xz(&y->path);
            request.max_length = (uint32_t)length + 1;
            assert_true(route(y, y->views[bare], request));
            assert_near(nav_path_length_xz(&y->path), length, 1);
        }
    }
    assert_true(found <= shortest * 1.002);
}

TEST(routes_among_holes_are_the_shortest) {
    random_state random = {1};
    for (int i = 0; i < 40; i++) {
        yard y = grid_of((grid_recipe){14, 5 + i, 1, 0, 0}, &random);
        yard_build(&y, NULL);
        assert_true(nav_tables_have_index(y.tables));
        check_shortest(&y, &random, true);
        yard_free(&y);
    }
}

TEST(routes_over_links_are_the_shortest) {
    random_state random = {2};
    for (int i = 0; i < 40; i++) {
        yard y = grid_of((grid_recipe){12, 20 + i, 1, 1 + i, 0}, &random);
        yard_build(&y, NULL);
        check_shortest(&y, &random, true);
        yard_free(&y);
    }
}

TEST(routes_round_closed_doors_are_the_shortest) {
    random_state random = {3};
    for (int i = 0; i < 20; i++) {
        yard y = grid_of((grid_recipe){14, 15, 10, 4, 0}, &random);
        array_push(&y.doors, (nav_door_plan){.kind = NAV_DOOR_AREA, .index = 3});
        array_push(&y.doors, (nav_door_plan){.kind = NAV_DOOR_LINK, .index = 0});
        yard_build(&y, NULL);
        yard_look(&y, y.surface, &(nav_door_set){.words = {3}});
        check_shortest(&y, &random, false);
        yard_free(&y);
    }
}

TEST(routes_on_a_patched_surface_are_the_shortest) {
    random_state random = {4};
    for (int i = 0; i < 20; i++) {
        yard y = grid_of((grid_recipe){14, 30, 1, 3, 0}, &random);
        y.weld = 0.01;
        for (yard_slab *slab = y.slabs.items; slab < y.slabs.items + y.slabs.count; slab++)
            slab->part = slab->x0 > 10 && slab->z0 > 6;
        yard_build(&y, NULL);
        // Away, or to the far side of the grid.
        y.parts[1].placement.offset = (point3){-14, 0, -(double)random_below(&random, 7)};
        y.parts[1].removed = i % 4 == 0;
        problem why;
        const nav_surface *patch =
            nav_surface_patch(y.surface, &y.layout, (bool[]){false, true}, &why);
        require(patch);
        yard_look(&y, patch, NULL);
        nav_surface_release(patch);
        check_shortest(&y, &random, false);
        yard_free(&y);
    }
}

TEST(routes_among_obstacles_are_the_shortest) {
    random_state random = {7};
    for (int i = 0; i < 20; i++) {
        yard y = grid_of((grid_recipe){14, 10, 1, 3, 0}, &random);
        yard_build(&y, NULL);
        nav_cutting *cutting = nav_cutting_begin(y.surface, UINT64_MAX);
        nav_shape shapes[20];
        for (int k = 0; k <= i; k++) {
            shapes[k] = (nav_shape){
                grid_random_spot(&y, &random).position, {k, 3}, .width = 1500, .length = 300};
            problem why;
            require(
                nav_cutting_add(cutting, (nav_obstacle){&shapes[k], .serial = (uint64_t)k}, &why));
        }
        const nav_surface *cut = nav_cutting_finish(cutting);
        yard_look(&y, cut, NULL);
        nav_surface_release(cut);
        check_shortest(&y, &random, false);
        yard_free(&y);
    }
}

// Our routes' cost over the dense search's, which is itself a little above the least.
typedef struct cost_ratios {
    double overall;
    double worst;
    double poor_share; // Of routes that are over by more than 2%.
} cost_ratios;

static cost_ratios compare_with_dense_search(grid_recipe recipe, const nav_profile *profile,
                                             bool allows_one_way) {
    random_state random = {5};
    double ours = 0, references = 0, count = 0;
    cost_ratios ratios = {0};
    for (int i = 0; i < 12; i++) {
        yard y = grid_of(recipe, &random);
        for (uint32_t k = 0; k < y.links.count; k++)
            y.links.items[k].shape.bidirectional |= !allows_one_way;
        if (recipe.areas > 3)
            array_push(&y.doors, (nav_door_plan){.kind = NAV_DOOR_AREA, .index = 3});
        yard_build(&y, profile);
        yard_look(&y, y.surface, &(nav_door_set){.words = {1}});
        dense_search *dense = dense_search_new(y.views[0], 13);
        nav_request request = {0};
        for (int pair = 0; pair < 90; pair++) {
            if (pair % 30 == 0)
                request.from = grid_random_spot(&y, &random);
            request.to = grid_random_spot(&y, &random);
            double reference = dense_search_cost(dense, request.from, request.to);
            assert_int_equal(route(&y, y.views[pair % 2], request), isfinite(reference));
            if (isinf(reference))
                continue;
            double cost = path_cost(y.views[0], &y.path);
            ours += cost;
            references += reference;
            ratios.worst = fmax(ratios.worst, cost / (reference + 5));
            ratios.poor_share += cost > 1.02 * reference + 5;
            count++;
        }
        dense_search_free(dense);
        yard_free(&y);
    }
    ratios.overall = ours / references;
    ratios.poor_share /= count;
    return ratios;
}

static void assert_near_the_cheapest(cost_ratios ratios) {
    assert_near(ratios.overall, 1, 0.002);
    assert_true(ratios.poor_share < 0.005);
    assert_true(ratios.worst < 1.03);
}

TEST(routes_over_mixed_costs_are_near_the_cheapest) {
    nav_profile profile = nav_profile_open();
    profile.costs[1] = 1.5f;
    profile.costs[2] = 4;
    static const grid_recipe recipes[] = {{8, 15, 3, 2, 0}, {16, 10, 5, 6, 0}, {16, 0, 3, 4, 2}};
    for (size_t i = 0; i < COUNT_OF(recipes); i++)
        assert_near_the_cheapest(compare_with_dense_search(recipes[i], &profile, true));
}

// With no one-way link, a near route to dearer ground is searched from its target.
TEST(routes_found_backwards_cross_links_the_right_way_round) {
    nav_profile profile = nav_profile_open();
    profile.costs[1] = 1.5f;
    profile.costs[2] = 4;
    for (int width = 0; width <= 2; width += 2)
        assert_near_the_cheapest(
            compare_with_dense_search((grid_recipe){16, 10, 3, 12, width}, &profile, false));
}

TEST(routes_over_wide_links_are_near_the_shortest) {
    assert_near_the_cheapest(
        compare_with_dense_search((grid_recipe){9, 40, 1, 8, 2.5}, NULL, true));
}

// Too large for the slow reference, so the exact search gives the shortest.
static void check_guided_routes(yard *y, random_state *random, double work_share) {
    double found = 0, shortest = 0, work[2] = {0, 0};
    for (int i = 0; i < PAIRS_PER_GRID; i++) {
        nav_request request = {.from = grid_random_spot(y, random)};
        request.to = grid_random_spot(y, random);
        bool is_found = route(y, y->views[1], request);
        work[1] += nav_scratch_work(y->scratch);
        assert_int_equal(route(y, y->views[0], request), is_found);
        work[0] += nav_scratch_work(y->scratch);
        if (!is_found)
            continue;
        double length = nav_path_length_xz(&y->path);
        request.max_length = (uint32_t)length + 1;
        assert_true(route(y, y->views[1], request));
        assert_true(length <= 1.04 * nav_path_length_xz(&y->path));
        found += length;
        shortest += nav_path_length_xz(&y->path);
    }
    assert_true(found <= shortest * 1.005);
    assert_true(work[0] < work_share * work[1]);
}

static yard maze_with_doors(random_state *random, int links) {
    yard y = grid_of((grid_recipe){60, 28, 60, links, 0}, random);
    for (uint32_t area = 1; area <= 6; area++)
        array_push(&y.doors, (nav_door_plan){.kind = NAV_DOOR_AREA, .index = area});
    for (uint32_t link = 0; link < (uint32_t)links / 2; link++)
        array_push(&y.doors, (nav_door_plan){.kind = NAV_DOOR_LINK, .index = link});
    return y;
}

static void drop_index(yard *y) {
    index_free(y->tables->index);
    y->tables->index = NULL;
}

TEST(the_guide_follows_doors_and_one_way_links) {
    random_state random = {8};
    for (int i = 0; i < 4; i++) {
        yard y = maze_with_doors(&random, 8 * i);
        yard_build(&y, NULL);
        drop_index(&y);
        for (int change = 0; change < 3; change++) {
            yard_look(&y, y.surface, &(nav_door_set){.words = {random_below(&random, 1u << 20)}});
            check_guided_routes(&y, &random, 0.6);
        }
        yard_free(&y);
    }
}

TEST(open_ground_in_small_polygons_gets_small_tables_that_still_steer) {
    random_state random = {11};
    yard y = grid_of((grid_recipe){125, 3, 1, 0, 0}, &random);
    yard_build(&y, NULL);
    drop_index(&y);
    assert_true(nav_tables_bytes(y.tables) < 500 * (size_t)y.surface->polygon_count);
    check_guided_routes(&y, &random, 1);
    yard_free(&y);
}

TEST(the_guide_allows_for_a_short_cut_over_a_moved_part) {
    random_state random = {9};
    yard y = grid_of((grid_recipe){60, 15, 1, 0, 0}, &random);
    // A river parts the grid but for its far end, until the bridges come.
    uint32_t kept = 0;
    for (const yard_slab *slab = y.slabs.items; slab < y.slabs.items + y.slabs.count; slab++)
        if (slab->z0 > 55 || fabs(slab->x0 - 30) > 2)
            y.slabs.items[kept++] = *slab;
    y.slabs.count = kept;
    y.weld = 0.01;
    yard_add(&y, (yard_slab){128, 5, 133, 9, .part = 1});
    yard_add(&y, (yard_slab){128, 25, 133, 29, .part = 2});
    yard_build(&y, NULL);
    drop_index(&y);
    y.parts[1].placement.offset.x = y.parts[2].placement.offset.x = -100;
    problem why;
    const nav_surface *patch =
        nav_surface_patch(y.surface, &y.layout, (bool[]){false, true, true}, &why);
    require(patch);
    yard_look(&y, patch, NULL);
    nav_surface_release(patch);
    for (int i = 0; i < 4; i++)
        check_guided_routes(&y, &random, 1.5);
    nav_request request = {.to = yard_spot(&y, (point3){30, 0, 7})};
    for (int i = 0; i < 20; i++) {
        request.from = grid_random_spot(&y, &random);
        if (!route(&y, y.views[1], request))
            continue;
        double bare = nav_path_length_xz(&y.path);
        assert_true(route(&y, y.views[0], request) && nav_path_length_xz(&y.path) < 1.03 * bare);
    }
    yard_free(&y);
}

static void assert_same_guide(const route_guide *a, const route_guide *b) {
    const cell_tree *tree = a->base->tree;
    packed_costs buffers[2] = {0};
    for (uint32_t i = 0; i < tree->cells.count; i++) {
        uint32_t size = cell_table_size(&tree->cells.items[i]);
        assert_memory_equal(guide_costs(a, i, 0, size, &buffers[0]),
                            guide_costs(b, i, 0, size, &buffers[1]), size * sizeof(packed_cost));
    }
    array_free(&buffers[0]);
    array_free(&buffers[1]);
}

TEST(a_guide_does_not_depend_on_the_order_in_which_doors_were_shut) {
    random_state random = {10};
    yard y = maze_with_doors(&random, 16);
    for (int i = 0; i < 40; i++) {
        point3 corner = grid_random_point(&random, 58);
        array_push(&y.doors,
                   (nav_door_plan){
                       NAV_DOOR_BOX, 0, {corner.x, -1, corner.z}, {corner.x + 2, 1, corner.z + 2}});
    }
    yard_build(&y, NULL);
    nav_door_set closed = {0};
    nav_view *view = nav_view_new(y.surface, &y.profile, &closed, y.tables);
    for (int change = 0; change < 60; change++) {
        closed.words[0] ^= (uint64_t)1 << random_below(&random, y.doors.count);
        nav_view *next = nav_view_near(y.surface, &y.profile, &closed, y.tables, view->guide);
        nav_view_free(view);
        view = next;
        yard_look(&y, y.surface, &closed);
        assert_same_guide(view->guide, y.views[0]->guide);
    }
    assert_non_null(view->guide->changes.root);
    nav_view_free(view);
    yard_free(&y);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(routes_among_holes_are_the_shortest),
        cmocka_unit_test(routes_over_links_are_the_shortest),
        cmocka_unit_test(routes_round_closed_doors_are_the_shortest),
        cmocka_unit_test(routes_on_a_patched_surface_are_the_shortest),
        cmocka_unit_test(routes_among_obstacles_are_the_shortest),
        cmocka_unit_test(routes_over_mixed_costs_are_near_the_cheapest),
        cmocka_unit_test(routes_found_backwards_cross_links_the_right_way_round),
        cmocka_unit_test(routes_over_wide_links_are_near_the_shortest),
        cmocka_unit_test(the_guide_follows_doors_and_one_way_links),
        cmocka_unit_test(open_ground_in_small_polygons_gets_small_tables_that_still_steer),
        cmocka_unit_test(the_guide_allows_for_a_short_cut_over_a_moved_part),
        cmocka_unit_test(a_guide_does_not_depend_on_the_order_in_which_doors_were_shut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
