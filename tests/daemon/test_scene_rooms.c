// Rooms on Unity scenes: the obstacles that they start with, and profiles that use editors' names.
#include <signal.h>
#include <string.h>

#include "support/map_files.h"
#include "support/match.h"
#include "support/meshes/unity_project.h"

#define GATE_ID MAP_FIRST_OBSTACLE_ID
#define TAKE_AWAY(id) .removed = (uint32_t[]){id}, .n_removed = 1
#define STRAIGHT_MM 7000

static navgated *server;
static const char *level_path;

static void open_room(const char *room, const char *map) {
    match.room = room;
    DO(create_room, .map = (char *)map);
}

static uint32_t way_past_gate(const char *profile) {
    return DO(find_path, .profile = (char *)profile, .source = M(1, 0, 5), .target = M(8, 0, 5))
        ->path->distance;
}

static void export_and_import(void) {
    ProtobufCBinaryData data = DO(export_room)->snapshot->data;
    DO(close_room);
    DO(import_room, .data = data);
}

TEST(a_room_starts_with_them_and_its_journal_shows_them) {
    open_room("first", "level");
    const char *journal = text_at(navgated_await_log(server, "journal_started"), "file");
    assert_true(way_past_gate("default") > STRAIGHT_MM + 1500);
    assert_true(way_past_gate("wide") > way_past_gate("default") + 300);
    DO(change_obstacles, TAKE_AWAY(GATE_ID));
    assert_near(way_past_gate("default"), STRAIGHT_MM, 50);
    DO(close_room);
    for (uint64_t start = test_clock_ms(); NAVGATE("replay", journal).status ||
                                           strstr(NAVGATE("replay", journal).out, "Cut short");) {
        require(test_clock_ms() - start < PATIENCE_MS);
        test_sleep_ms(20);
    }
    assert_status(NAVGATE("replay", journal, "--config", server->config_path, "-o",
                          scratch_path("match.html")),
                  0);
    assert_contains(await_file_text(scratch_path("match.html"), "</script>"), "\"outlines\"");
}

TEST(one_is_found_by_name_and_is_itself_again_when_put_back) {
    open_room("named", "level");
    const Navgate__V1__Room *listed = DO(get_room)->room;
    require(listed->n_obstacles == 1);
    NavgateObstacle *gate = listed->obstacles[0];
    assert_string_equal(gate->name, "Level/West/Gate");
    assert_int_equal(gate->obstacle_id, GATE_ID);
    assert_at(gate->shape->center, M(5, 1, 3.5));
    peer *player = peer_join(server, match.battle, match.room, 1, 0);
    assert_true(messages_equal(EXPECT(player, OBSTACLES, 0)->obstacles->set[0], gate));
    uint32_t round = way_past_gate("default");
    DO(change_obstacles, TAKE_AWAY(GATE_ID));
    assert_int_equal(EXPECT(player, OBSTACLES, 0)->obstacles->removed[0], GATE_ID);
    DO(change_obstacles, .set = &gate, .n_set = 1);
    assert_string_equal(EXPECT(player, OBSTACLES, 0)->obstacles->set[0]->name, gate->name);
    assert_int_equal(way_past_gate("default"), round);

    DO(change_map, .map = "pond");
    assert_int_equal(EXPECT(player, OBSTACLES, 0)->obstacles->removed[0], GATE_ID);
    DO(change_map, .map = "level");
    assert_true(messages_equal(EXPECT(player, OBSTACLES, 0)->obstacles->set[0], gate));
    peer_close(player);
}

TEST(a_snapshot_keeps_those_that_stand_and_no_others) {
    open_room("saved", "level");
    uint32_t round = way_past_gate("default");
    NavgateObstacle *rock = NAVGATE_OBSTACLE(1, .shape = NAVGATE_SHAPE(M(20, 0, 8), .radius = 500));
    for (size_t count = 1; count <= 2; count++) {
        export_and_import();
        const Navgate__V1__Room *listed = DO(get_room)->room;
        require(listed->n_obstacles == count);
        assert_string_equal(listed->obstacles[count - 1]->name, "Level/West/Gate");
        assert_int_equal(way_past_gate("default"), round);
        DO(change_obstacles, .set = &rock, .n_set = 1);
    }
    DO(change_obstacles, .removed = (uint32_t[]){1, GATE_ID}, .n_removed = 2);
    export_and_import();
    assert_int_equal(DO(get_room)->room->n_obstacles, 0);
    assert_near(way_past_gate("default"), STRAIGHT_MM, 50);
}

TEST(a_name_means_on_each_map_what_its_project_says) {
    open_room("dry", "level");
    DO(sample_position, .profile = "walker", .position = M(1, 0, 1));
    DONT(OFF_MESH, sample_position, .profile = "swimmer", .position = M(1, 0, 1));
    DO(change_map, .map = "pond");
    DO(sample_position, .profile = "swimmer", .position = M(1, 0, 1));
    DONT(OFF_MESH, sample_position, .profile = "walker", .position = M(1, 0, 1));
}

TEST(a_reload_notices_an_obstacles_new_name) {
    char scene[] = EXAMPLE_SCENE;
    *strstr(scene, "Gate") = 'L';
    scratch_file(level_path + strlen(scratch_path("")), scene);
    kill(server->pid, SIGHUP);
    navgated_await_log(server, "reloaded");
    open_room("later", "level");
    assert_string_equal(DO(get_room)->room->obstacles[0]->name, "Level/West/Late");
}

// In the second project, area 0 is the water.
static int set_up(void **state) {
    (void)state;
    unity_project_new();
    unity_asset("Room.prefab", GUID(b1), EXAMPLE_PREFAB);
    level_path = unity_asset("Level.unity", GUID(c1), EXAMPLE_SCENE);
    unity_project_new();
    scratch_file(unity_project_path("ProjectSettings/NavMeshAreas.asset") +
                     strlen(scratch_path("")),
                 YAML "--- !u!126 &1\nNavMeshAreas:\n  areas:\n  - {name: Water, cost: 1}\n");
    server = navgated_start(
        "'maps': {'level': '%s', 'pond': '%s'}, 'journal': {'directory': 'journals'}, 'profiles': "
        "{'default': {}, 'wide': {'radius': 1}, 'swimmer': {'areas': ['Water']}, "
        "'walker': {'areas': ['Walkable'], 'agent_type': 'Humanoid'}}, "
        "'limits': {'client_silence_seconds': 3600}",
        level_path, unity_asset("Pond.prefab", GUID(b1), EXAMPLE_PREFAB));
    match.battle = peer_control(server);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    peer_close(match.battle);
    navgated_stop_or_exit(server);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_room_starts_with_them_and_its_journal_shows_them),
        cmocka_unit_test(one_is_found_by_name_and_is_itself_again_when_put_back),
        cmocka_unit_test(a_snapshot_keeps_those_that_stand_and_no_others),
        cmocka_unit_test(a_name_means_on_each_map_what_its_project_says),
        cmocka_unit_test(a_reload_notices_an_obstacles_new_name),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
