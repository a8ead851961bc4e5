// Unity scenes as maps: their routes, their versions, and the commands that take them.
#include <string.h>
#include <unistd.h>

#include "maps/version.h"
#include "support/map_files.h"
#include "support/meshes/unity_project.h"
#include "support/navgated.h"

// clang-format off
#define FLOOR OBJECT(1, 2, "Floor", 0, XYZ(0, 0, 0)) SURFACE(3, 1, ASSET(a1))
#define POST(position) OBJECT(10, 11, "Post", 0, position) CARVING(12, 10, 1, XYZ(1, 1, 1))
// Two floors, with a pond between them and a bridge beside that.
#define CROSSING(bridge) YAML FLOOR                                                                \
    OBJECT(4, 5, "Pond", 0, XYZ(11, 0, 0)) SURFACE(6, 4, ASSET(a3))                                \
    OBJECT(7, 8, "Far", 0, XYZ(22, 0, 0)) SURFACE(9, 7, ASSET(a1))                                 \
    LINK(20, 1, XYZ(10, 0, 1), XYZ(11, 0, 1)) LINK(21, 1, XYZ(21, 0, 1), XYZ(22, 0, 1))            \
    LINK(22, 1, XYZ(10, 0, 9), XYZ(22, 0, 9)) bridge

static const char *scene(const char *text) {
    return unity_asset("Scenes/Level.unity", GUID(c1), text);
}

static int new_project(void **state) {
    (void)state;
    unity_project_new();
    unity_asset("Room.prefab", GUID(b1), EXAMPLE_PREFAB);
    return 0;
}

// Beside the project's Assets.
static const char *manifest(const char *text) {
    return quoted_file(unity_project_path("map.json") + strlen(scratch_path("")), "%s", text);
}

#define INSPECT(path) json_output(NAVGATE("inspect", path, "--json"))
#define ROUTE(...) json_output(NAVGATE("path", __VA_ARGS__, "--json"))

TEST(a_route_goes_round_an_obstacle_and_over_a_link) {
    const char *path = scene(EXAMPLE_SCENE);
    const cJSON *route = ROUTE(path, "1,0,1", "21,0,1");
    assert_string_equal(text_at(route, "status"), "complete");
    assert_int_equal(count_at(route, "link_segments"), 1);
    double furthest = 0;
    for (const cJSON *corner = json_at(route, "corners")->child; corner; corner = corner->next)
        furthest = fmax(furthest, number_at(corner, "2"));
    assert_near(furthest, 7.5, 0.025);
    route = ROUTE(path, "1,0,5", "8,0,5", "--remove", "Level/West/Gate");
    assert_near(number_at(route, "distance"), 7, 0.05);
    assert_fails(NAVGATE("path", path, "1,0,5", "8,0,5", "--remove", "Gate"), 1, "no obstacle \"Gate\"");
    assert_status(NAVGATE("render", path, "-o", scratch_path("level.svg")), 0);
    assert_contains(await_file_text(scratch_path("level.svg"), "class='obstacles'"), "Level/West/Exit");
}

static double clearance_west_of(const map_generation *map, double x) {
    double clear = 0;
    while (clear < 3 && !has_ground(map, x - clear, 0, 5))
        clear += 0.1;
    return clear + 0.3;
}

TEST(an_obstacle_grows_by_the_larger_of_its_surfaces_radius_and_the_profiles) {
    const char *path = scene(YAML FLOOR SURFACE(4, 1, ASSET(a2)) POST(XYZ(6, 1, 5)));
    const struct {
        int32_t type;
        uint32_t radius;
        double clearance;
    } cases[] = {{0, 0, 0.5}, {0, 800, 0.8}, {7, 800, 1}, {7, 1500, 1.5}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        nav_profile profile = {UINT64_MAX, .agent_type = {true, cases[i].type}, .radius = cases[i].radius};
        const map_generation *map = must_load(path, &profile);
        assert_near(clearance_west_of(map, 5.05), cases[i].clearance + 0.1, 0.06);
        map_release(map);
    }
    nav_profile profiles[] = {{UINT64_MAX, .agent_type = {true, 0}}, {UINT64_MAX, .agent_type = {true, 7}}};
    problem why;
    const map_generation *map = map_load("", path, profiles, 2, &why);
    require(map);
    assert_ptr_not_equal(map_surface_for(map, 0), map_surface_for(map, 1));
    map_release(map);
}

TEST(an_obstacle_carves_up_to_an_agents_height_below_it) {
    const char *const scenes[] = {YAML FLOOR POST(XYZ(5, 2.9, 5)), YAML FLOOR POST(XYZ(5, 3.4, 5)),
                                  YAML FLOOR POST(XYZ(5, -1.1, 5))};
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        const map_generation *map = must_load(scene(scenes[i]), NULL);
        assert_int_equal(has_ground(map, 5, 0, 5), i > 0);
        map_release(map);
    }
}

TEST(area_costs_are_the_maps_own_until_a_profile_gives_others) {
    const char *path = scene(CROSSING());
    assert_int_equal(count_at(ROUTE(path, "9,0,1", "23,0,1"), "link_segments"), 1);
    assert_int_equal(count_at(ROUTE(path, "9,0,1", "23,0,1", "--cost", "Water,1"), "link_segments"), 2);
    assert_int_equal(count_at(ROUTE(path, "9,0,1", "23,0,1", "--cost", "3,1", "--areas", "Walkable,Jump",
                                    "--agent-type", "Humanoid"), "link_segments"), 1);
    const char *config = quoted_file("config.json",
        "{'maps': {'m': '%s'}, 'profiles': {'default': {'costs': {'Water': 1}, 'agent_type': 'Humanoid'}}}", path);
    assert_int_equal(count_at(ROUTE(path, "9,0,1", "23,0,1", "--config", config), "link_segments"), 2);
    config = quoted_file("config.json", "{'maps': {'m': '%s'}, 'profiles': {'fish': {'areas': ['Sea']}}}", path);
    assert_fails(RUN(program_path("navgated"), "--config", config, "--check"), 1,
                 "profiles.fish.areas: \"Sea\" is not an area of any map");
    scene(CROSSING(FIELD(m_CostModifier, "9")));
    assert_int_equal(count_at(ROUTE(path, "9,0,1", "23,0,1"), "link_segments"), 2);
}

TEST(a_link_that_cannot_attach_says_why_and_refuses_nothing) {
    const cJSON *report = INSPECT(scene(YAML FLOOR
        OBJECT(4, 5, "Cave", 0, XYZ(20, 0, 0)) SURFACE(6, 4, ASSET(a2))
        LINK(7, 1, XYZ(1, 0, 1), XYZ(2, 0, 2)) FIELD(m_AgentTypeID, "-9")
        LINK(8, 1, XYZ(9, 0, 1), XYZ(21, 0, 1))));
    assert_int_equal(number_at(report, "unattached_links"), 2);
    assert_contains(text_at(report, "link_faults.0.reason"), "agent type -9 (\"Bat\"), for which the map has no surface");
    assert_contains(text_at(report, "link_faults.1.reason"), "is for agent type 7 (\"Ogre\")");
    assert_string_equal(text_at(report, "link_faults.1.link"), "Floor");
}

TEST(a_part_places_a_prefabs_root_and_its_obstacles_go_with_it) {
    unity_asset("Yard.prefab", GUID(b2), YAML OBJECT(1, 2, "Yard", 0, XYZ(500, 0, 0)) SURFACE(3, 1, ASSET(a1))
        OBJECT(10, 11, "Post", 2, XYZ(3, 1, 7)) CARVING(12, 10, 1, XYZ(1, 1, 1)));
    const map_generation *map = must_load(manifest(
        "{'parts': [{'file': 'Assets/Room.prefab', 'position': [0, 0, 0]}, {'file': 'Assets/Yard.prefab'},"
        "{'file': 'Assets/Yard.prefab', 'position': [12, 0, 10], 'rotation': [0, 0.7071, 0, 0.7071], 'removed': true}]}"), NULL);
    assert_true(has_ground(map, 501, 0, 1) && !has_ground(map, 503, 0, 7));
    map_placement placement = map_part_placement(map, 2);
    placement.removed = false;
    problem why;
    const map_generation *placed = map_with_placement(map, 2, placement, &why);
    require(placed);
    assert_true(has_ground(placed, 15, 0, 3) && !has_ground(placed, 19, 0, 7));
    assert_true(walk_length(placed, AT(1, 0, 5), AT(15, 0, 3)) > 0);
    map_release(placed);
    map_release(map);
}

TEST(the_version_covers_all_that_decides_where_to_walk_and_nothing_else) {
    const char *const different[] = {
        CROSSING(), CROSSING(FIELD(m_Width, "1")), CROSSING(FIELD(m_CostModifier, "1")),
        CROSSING(FIELD(m_AgentTypeID, "7")), CROSSING(FIELD(m_Activated, "0")),
        CROSSING(POST(XYZ(5, 1, 5))), CROSSING(POST(XYZ(5, 1, 5.002))),
        CROSSING(POST(XYZ(5, 1, 5) "\n  m_LocalScale: " XYZ(2, 1, 1))),
        YAML FLOOR SURFACE(4, 1, ASSET(a1)), YAML FLOOR SURFACE(4, 1, ASSET(a2))};
    map_version_text versions[COUNT_OF(different)];
    for (size_t i = 0; i < COUNT_OF(different); i++) {
        versions[i] = version_of(scene(different[i]));
        for (size_t k = 0; k < i; k++)
            assert_string_not_equal(versions[i].digits, versions[k].digits);
    }
    assert_string_equal(version_of(scene(YAML OBJECT(7, 8, "Renamed", 0, XYZ(0, 0, 0))
        SURFACE(9, 7, ASSET(a2)) SURFACE(1, 7, ASSET(a1)) OBJECT(2, 3, "Lamp", 8, XYZ(1, 2, 3)))).digits,
        versions[COUNT_OF(different) - 1].digits);
    unlink(unity_project_path("ProjectSettings/NavMeshAreas.asset"));
    assert_string_not_equal(version_of(scene(CROSSING())).digits, versions[0].digits);
}

TEST(a_prefab_with_its_own_mesh_gains_its_links_and_keeps_its_version) {
    const tile_sketch tile = {.strips = 1};
    const unity_sketch own = {77, "Own", &tile, 1, .agent_radius = 0.5f};
    file_writer file = unity_text_file(&own, 1, 0);
    const char *bare = scratch_bytes("bare.asset", file.bytes.items, file.bytes.count);
    put_text(&file, "%s", OBJECT(1, 2, "Tile", 0, XYZ(50, 0, 0)) SURFACE(3, 1, REF(77))
                          LINK(4, 1, XYZ(9, 0, 5), XYZ(13, 0, 5)));
    const cJSON *report = INSPECT(unity_asset_bytes("Tile.prefab", GUID(b2), file));
    assert_string_equal(text_at(report, "version"), version_of(bare).digits);
    assert_true(number_at(report, "links") == 1 && number_at(report, "bounds.0.0") == 50);
#define TWO_TILES "{'parts': [{'file': 'Assets/Tile.prefab', 'position': [0, 0, 0]}, {'file': 'Assets/Tile.prefab', 'position': [12, 0, 0]}]"
    assert_string_equal(text_at(ROUTE(manifest(TWO_TILES "}"), "1,0,5", "20,0,5"), "status"), "complete");
    const char *by_hand = manifest(TWO_TILES ", 'links': [{'name': 'way', 'start': [9, 0, 5], 'end': [13, 0, 5]}],"
                                             "'doors': [{'name': 'gate', 'link': 'way', 'closed': true}]}");
    assert_string_equal(text_at(ROUTE(by_hand, "1,0,5", "20,0,5"), "status"), "partial");
    assert_contains(text_at(INSPECT(by_hand), "notes.0"), "its manifest lists links");
}

TEST(collect_copies_what_a_scene_needs_and_nothing_else) {
    const char *path = scene(EXAMPLE_SCENE), *folder = scratch_path("image/of scene");
    const cJSON *result = json_output(NAVGATE("collect", path, "-o", folder, "--json"));
    char *files = cJSON_PrintUnformatted(json_at(result, "files"));
    assert_string_equal(files, "[\"Assets/Bakes/Floor.asset\",\"Assets/Bakes/Floor.asset.meta\","
        "\"Assets/Room.prefab\",\"Assets/Room.prefab.meta\",\"Assets/Scenes/Level.unity\","
        "\"ProjectSettings/NavMeshAreas.asset\"]");
    cJSON_free(files);
    assert_string_equal(text_at(result, "map"), scratch_path("image/of scene/Assets/Scenes/Level.unity"));
    assert_true(cJSON_Compare(INSPECT(text_at(result, "map")), INSPECT(path), true));
    assert_fails(NAVGATE("collect", path, "-o", unity_project_path("")), 2, "is one of its inputs");
    unlink(unity_project_path("ProjectSettings/NavMeshAreas.asset"));
    assert_contains(NAVGATE("collect", path, "-o", scratch_path("bare")).out, "bare/Assets/Scenes/Level.unity\n");
}

TEST(collect_keeps_a_manifest_beside_its_parts) {
    floor_file("meshes/floor.obj", 10, 10);
    const char *path = quoted_file("levels/one.json", "{'parts': [{'file': '../meshes/floor.obj'}]}");
    const cJSON *result = json_output(NAVGATE("collect", path, "-o", scratch_path("out"), "--json"));
    assert_string_equal(text_at(result, "files.1"), "meshes/floor.obj");
    assert_string_equal(version_of(scratch_path("out/levels/one.json")).digits, version_of(path).digits);
    path = quoted_file("levels/two.json", "{'parts': [{'file': '%s'}]}", scratch_path("meshes/floor.obj"));
    assert_fails(NAVGATE("collect", path, "-o", scratch_path("out")), 1, "write it relative to the manifest");
}
// clang-format on

#define IN_A_PROJECT(test) cmocka_unit_test_setup(test, new_project)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_A_PROJECT(a_route_goes_round_an_obstacle_and_over_a_link),
        IN_A_PROJECT(an_obstacle_grows_by_the_larger_of_its_surfaces_radius_and_the_profiles),
        IN_A_PROJECT(an_obstacle_carves_up_to_an_agents_height_below_it),
        IN_A_PROJECT(area_costs_are_the_maps_own_until_a_profile_gives_others),
        IN_A_PROJECT(a_link_that_cannot_attach_says_why_and_refuses_nothing),
        IN_A_PROJECT(a_part_places_a_prefabs_root_and_its_obstacles_go_with_it),
        IN_A_PROJECT(the_version_covers_all_that_decides_where_to_walk_and_nothing_else),
        IN_A_PROJECT(a_prefab_with_its_own_mesh_gains_its_links_and_keeps_its_version),
        IN_A_PROJECT(collect_copies_what_a_scene_needs_and_nothing_else),
        IN_A_PROJECT(collect_keeps_a_manifest_beside_its_parts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
