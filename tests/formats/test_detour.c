#include <string.h>

#include "base/random.h"
#include "support/detour_reference.h"
#include "support/meshes/reading.h"

// Where things are in a stock set whose first tile has two strips and a link.
enum {
    TILE = 48,
    VERTICES = TILE + 100,
    POLYGONS = VERTICES + 8 * 12,
    DETAILS = POLYGONS + 3 * 32 + 64 * 12,
    TRIANGLES = DETAILS + 2 * 12 + 2 * 12,
    NODES = TRIANGLES + 8 * 4,
    CONNECTION = NODES + 2 * 16,
    NEXT_ENTRY = CONNECTION + 36,
};

static const tile_sketch two_tiles[] = {{.strips = 2, .area = 63, .has_link = true},
                                        {.x = 1, .strips = 1, .disabled = true}};

static mesh read_tiles(const tile_sketch *tiles, uint32_t count) {
    return must_read(saved("set.bin", detour_set_file(STOCK_DETOUR, tiles, count)), NULL);
}

static uint32_t joins_between(tile_sketch a, tile_sketch b) {
    mesh m = read_tiles((tile_sketch[]){a, b}, 2);
    uint32_t count = m.joins.count - (a.strips - 1) - (b.strips - 1);
    mesh_free(&m);
    return count;
}

TEST(a_set_gives_its_ground_heights_and_joins) {
    mesh m = read_tiles(two_tiles, 2);
    assert_string_equal(m.format, "detour");
    require(m.polygons.count == 3 && m.joins.count == 3);
    assert_true(m.polygons.items[0].areas == UINT64_C(1) << 63);
    assert_true(!m.polygons.items[0].disabled && m.polygons.items[2].disabled);
    const mesh_join joins[] = {{{0, 1}, {1, 3}}, {{0, 2}, {2, 0}}, {{1, 2}, {2, 0}}};
    assert_memory_equal(m.joins.items, joins, sizeof joins);
    assert_int_equal(m.polygons.items[1].triangle_count, 4);
    mesh_triangle t =
        m.triangles.items[m.polygon_triangles.items[m.polygons.items[1].first_triangle]];
    assert_point(m.vertices.items[t.vertices[0]], 0, 0, 5);
    assert_point(m.vertices.items[t.vertices[2]], 5, 0.25, 7.5);
    mesh_free(&m);
}

TEST(a_link_too_long_for_detour_is_kept) {
    mesh m = read_tiles(two_tiles, 2);
    require(m.links.count == 1);
    const mesh_link *link = m.links.items;
    assert_point(link->start, 5, 0, 5);
    assert_point(link->end, 35, 0, 5);
    assert_int_equal(link->areas, 1 << 5);
    assert_false(link->bidirectional);
    assert_near(link->reach_sideways, 0.5, 0);
    assert_near(link->reach_vertically, 0.75, 0);
    mesh_free(&m);
}

TEST(every_layout_reads_the_same) {
    const detour_style styles[] = {
        {1, 7, 6, false, false},          {1, 7, 6, false, true},
        {1, 6, 6, false, false},          {1, 7, 8, false, false},
        {0x8801, 0x8807, 6, false, true}, {0x8802, 0x8807, 4, false, true},
        {0x8802, 0x8808, 6, false, true}, {0x8802, 0x8809, 12, false, true},
    };
    mesh stock = read_tiles(two_tiles, 2);
    for (size_t i = 0; i < 2 * COUNT_OF(styles); i++) {
        detour_style style = styles[i / 2];
        style.big_endian = i % 2;
        mesh m = must_read(saved("style.bin", detour_set_file(style, two_tiles, 2)), NULL);
        assert_same_mesh(&m, &stock);
        mesh_free(&m);
    }
    mesh_free(&stock);
}

TEST(a_lone_tile_reads_like_a_set_of_one) {
    mesh set = read_tiles(two_tiles, 1);
    const char *const paths[] = {
        saved("little.tile", detour_tile_file(STOCK_DETOUR, two_tiles[0])),
        saved("big.tile", detour_tile_file((detour_style){1, 7, 6, true, true}, two_tiles[0])),
        saved("one.mmtile", detour_mmtile_file(two_tiles[0], 20)),
        saved("long.mmtile", detour_mmtile_file(two_tiles[0], 56))};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        mesh m = must_read(paths[i], NULL);
        assert_same_mesh(&m, &set);
        mesh_free(&m);
    }
    mesh_free(&set);
}

TEST(an_mmap_gathers_its_own_tiles) {
    file_writer grid = {0};
    PUT_FLOATS(&grid, 0, 0, 0, 10, 10);
    PUT_WORDS(&grid, 64, 0x80000000);
    const char *path = saved("mmaps/001.mmap", grid);
    assert_contains(refusal_of(path, NULL), "put its .mmtile files");
    saved("mmaps/0013232.mmtile", detour_mmtile_file(two_tiles[0], 20));
    saved("mmaps/0013233.mmtile", detour_mmtile_file(two_tiles[1], 56));
    saved("mmaps/0023232.mmtile", detour_mmtile_file(two_tiles[0], 20));
    mesh m = must_read(path, NULL), set = read_tiles(two_tiles, 2);
    assert_same_mesh(&m, &set);
    assert_int_equal(m.files.count, 2);
    mesh_free(&m);
    mesh_free(&set);
    scratch_file("mmaps/0013234.mmtile", "PAMM and no more");
    assert_contains(refusal_of(path, NULL), "0013234.mmtile");
}

// A stock tile with words put into its header: three at `offset`, and one at the end.
static file_writer unreal_4_set(size_t offset) {
    file_writer w = {0},
                tile = detour_tile_file((detour_style){1, 7, 6, false, true}, two_tiles[0]);
    PUT_WORDS(&w, 0x4d534554, 1, 1);
    PUT_FLOATS(&w, 0, 0, 0, 988, 988);
    PUT_WORDS(&w, 16, 1024, 1, 1, tile.bytes.count + 16, 0);
    put_bytes(&w, tile.bytes.items, offset);
    PUT_WORDS(&w, 0, 2, 6);
    put_bytes(&w, tile.bytes.items + offset, 100 - offset);
    PUT_WORDS(&w, 1);
    put_bytes(&w, tile.bytes.items + 100, tile.bytes.count - 100);
    array_free(&tile.bytes);
    return w;
}

TEST(unreals_tiles_are_named_and_not_called_damaged) {
    assert_contains(refusal_of(saved("late.bin", unreal_4_set(100)), NULL), "Unreal Engine 4");
    assert_contains(refusal_of(saved("early.bin", unreal_4_set(60)), NULL), "Unreal Engine 4");
    file_writer w = {0};
    const double grid[] = {144, 35, 35, 0.05, -988, 0, -988, 988, 988};
    PUT_WORDS(&w, 0x4d534554, 1, 1, 0);
    put_bytes(&w, grid, sizeof grid);
    PUT_WORDS(&w, 16, 1024, 1, 1, 200, 0, 7);
    put_zeros(&w, 196);
    assert_contains(refusal_of(saved("five.bin", w), NULL), "Unreal Engine 5");
    w = detour_set_file(STOCK_DETOUR, two_tiles, 2);
    w.bytes.count -= 8;
    assert_contains(refusal_of(saved("cut.bin", w), NULL), "damaged");
}

TEST(borders_join_across_twice_the_climb_and_no_more) {
    const tile_sketch low = {.strips = 1};
    assert_int_equal(joins_between(low, (tile_sketch){.x = 1, .y = 0.99f, .strips = 1}), 1);
    assert_int_equal(joins_between(low, (tile_sketch){.x = 1, .y = 1.01f, .strips = 1}), 0);
    assert_int_equal(joins_between(low, (tile_sketch){.z = -1, .layer = 3, .strips = 1}), 1);
    assert_int_equal(joins_between(low, (tile_sketch){.x = 1, .z = 1, .strips = 1}), 0);
}

TEST(an_edge_joins_more_than_detours_four_neighbours) {
    assert_int_equal(joins_between((tile_sketch){.strips = 1}, (tile_sketch){.x = 1, .strips = 9}),
                     9);
}

TEST(a_set_too_large_for_32_bit_references_is_joined) {
    enum {
        SIDE = 65
    };
    tile_sketch *tiles = NEW(tile_sketch, SIDE * SIDE);
    for (int i = 0; i < SIDE * SIDE; i++) // 13 bits of tiles, and 10 of polygons.
        tiles[i] = (tile_sketch){.x = i % SIDE, .z = i / SIDE, .strips = i ? 1 : 600};
    const detour_style wide = {0x8802, 0x8809, 6, false, true};
    mesh m = must_read(saved("wide.bin", detour_set_file(wide, tiles, SIDE * SIDE)), NULL);
    assert_int_equal(mesh_count_islands(&m), 1);
    mesh_free(&m);
    free(tiles);
}

TEST(each_kind_of_damage_is_named) {
    const uint32_t not_a_number = 0x7fc00000, huge = 0x7149f2ca;
    const struct {
        size_t offset, size;
        uint32_t value;
        const char *refusal;
    } cases[] = {
        {0, 4, 0x54534554, "a tile cache; export the built navmesh instead"},
        {4, 4, 2, "mesh set version 2"},
        {8, 4, UINT32_MAX, "cannot fit"},
        {8, 4, 1, "more tiles follow"},
        {8, 4, 3, "past the end"},
        {24, 4, 0, "tile grid"},
        {40, 4, 0, "an empty entry"},
        {TILE + 4, 4, 8, "tile version 8"},
        {TILE + 8, 4, 1, "occurs twice"},
        {TILE + 24, 4, INT32_MAX, "tile 1 of 2, at offset 40: the tile's counts"},
        {TILE + 56, 4, 3, "are not 3 of ground"},
        {TILE + 68, 4, not_a_number, "header holds the number"},
        {VERTICES, 4, huge, "within 100 km"},
        {VERTICES + 4, 4, not_a_number, "within 100 km"},
        {POLYGONS + 4, 2, 8, "names vertex 8 of 8"},
        {POLYGONS + 16, 2, 3, "names neighbour"},
        {POLYGONS + 16, 2, 0x8001, "names neighbour"},
        {POLYGONS + 30, 1, 7, "more than 6 corners"},
        {POLYGONS + 30, 1, 2, "with 2 corners"},
        {DETAILS + 4, 4, UINT32_MAX, "detail mesh lies outside"},
        {TRIANGLES, 1, 5, "a detail triangle"},
        {NODES + 12, 4, 2, "bounding volume 0"},
        {NODES + 12, 4, 0x80000000, "bounding volume 0"},
        {CONNECTION + 28, 2, 0, "off-mesh link 0"},
        {CONNECTION + 12, 4, huge, "off-mesh link 0"},
        {NEXT_ENTRY + 8, 4, 0, "no tile starts here"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        file_writer file = detour_set_file(STOCK_DETOUR, two_tiles, 2);
        patch_number(&file, cases[i].offset, cases[i].value, cases[i].size);
        assert_contains(refusal_of(saved("bad.bin", file), NULL), cases[i].refusal);
    }
    assert_contains(refusal_of(saved("none.bin", detour_set_file(STOCK_DETOUR, NULL, 0)), NULL),
                    "no polygons");
}

TEST(bytes_after_the_tiles_are_reported) {
    file_writer file = detour_set_file(STOCK_DETOUR, two_tiles, 2);
    put_zeros(&file, 24);
    mesh m = must_read(saved("long.bin", file), NULL);
    assert_contains(mesh_notes(&m), "24 bytes after the last tile");
    mesh_free(&m);
}

typedef struct comparison {
    const mesh *mesh;
    bool *matched;
} comparison;

static void match_link(void *context, uint32_t from, uint32_t edge, uint32_t to) {
    comparison *c = context;
    bool found = false;
    for (uint32_t i = 0; i < c->mesh->joins.count; i++)
        for (int side = 0; side < 2; side++) {
            const mesh_join *j = &c->mesh->joins.items[i];
            if (j->polygons[side] == from && j->edges[side] == edge && j->polygons[!side] == to)
                found = c->matched[i] = true;
        }
    assert_true(found);
}

static void assert_joined_as_by_detour(const char *path) {
    problem why;
    detour_reference *reference = detour_reference_open(path, &why);
    require(reference);
    mesh m = must_read(path, NULL);
    comparison c = {&m, NEW(bool, m.joins.count)};
    detour_reference_each_link(reference, match_link, &c);
    for (uint32_t i = 0; i < m.joins.count; i++)
        assert_true(c.matched[i]);
    free(c.matched);
    mesh_free(&m);
    detour_reference_free(reference);
}

TEST(random_sets_are_joined_as_a_whole_detour_navmesh_is) {
    random_state random = {1};
    for (int round = 0; round < 20; round++) {
        tile_sketch tiles[18];
        for (int i = 0; i < 18; i++)
            tiles[i] = (tile_sketch){.x = i % 3 - 1,
                                     .z = i / 3 % 3 - 1,
                                     .layer = i / 9,
                                     .y = (float)random_unit(&random) * 3,
                                     .strips = 1 + random_below(&random, 5)};
        assert_joined_as_by_detour(saved("random.bin", detour_set_file(STOCK_DETOUR, tiles, 18)));
    }
}

TEST(samples_are_joined_as_a_whole_detour_navmesh_is) {
    const char *const names[] = {"detour/et_map1.bin",
                                 "detour/godetour_offmesh.bin",
                                 "detour/godetour_solo.bin",
                                 "detour/recast4j_dungeon_ref32.bin",
                                 "detour/recast4j_native_be.bin",
                                 "detour/recast4j_navtest_ref64.bin",
                                 "detour/rnjs_tiled.bin",
                                 "detour/unirecast_bigendian.bytes"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_joined_as_by_detour(sample_path(names[i]));
}

TEST(the_reference_tells_its_outcomes_apart) {
    const tile_sketch tiles[] = {{.strips = 2}, {.x = 1, .strips = 1}, {.x = 3, .strips = 1}};
    problem why;
    detour_reference *reference =
        detour_reference_open(saved("ref.bin", detour_set_file(STOCK_DETOUR, tiles, 3)), &why);
    require(reference);
    const point3 from = {1, 0, 1}, extents = {1, 1, 1};
    detour_route route = detour_reference_route(reference, from, (point3){13, 0, 6}, extents);
    assert_int_equal(route.outcome, DETOUR_COMPLETE);
    assert_near(detour_route_length_xz(&route), 13, 1e-3);
    route = detour_reference_route(reference, from, (point3){35, 0, 5}, extents);
    assert_int_equal(route.outcome, DETOUR_UNREACHABLE);
    route = detour_reference_route(reference, from, (point3){25, 0, 5}, extents);
    assert_int_equal(route.outcome, DETOUR_OFF_MESH);
    detour_reference_free(reference);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_set_gives_its_ground_heights_and_joins),
        cmocka_unit_test(a_link_too_long_for_detour_is_kept),
        cmocka_unit_test(every_layout_reads_the_same),
        cmocka_unit_test(a_lone_tile_reads_like_a_set_of_one),
        cmocka_unit_test(an_mmap_gathers_its_own_tiles),
        cmocka_unit_test(unreals_tiles_are_named_and_not_called_damaged),
        cmocka_unit_test(borders_join_across_twice_the_climb_and_no_more),
        cmocka_unit_test(an_edge_joins_more_than_detours_four_neighbours),
        cmocka_unit_test(a_set_too_large_for_32_bit_references_is_joined),
        cmocka_unit_test(each_kind_of_damage_is_named),
        cmocka_unit_test(bytes_after_the_tiles_are_reported),
        cmocka_unit_test(random_sets_are_joined_as_a_whole_detour_navmesh_is),
        cmocka_unit_test(samples_are_joined_as_a_whole_detour_navmesh_is),
        cmocka_unit_test(the_reference_tells_its_outcomes_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
