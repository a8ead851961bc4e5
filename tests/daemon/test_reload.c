#include <signal.h>
#include <string.h>

#include "base/memory.h"
#include "support/peer.h"
#include "support/probes.h"
#include "support/winding_map.h"

#define SMALL "v 0 0 0\nv 0 0 10\nv 10 0 10\nv 10 0 0\nf 1 2 3 4\n"
#define LARGE "v 0 0 0\nv 0 0 20\nv 20 0 20\nv 20 0 0\nf 1 2 3 4\n"

static char *version_of_new_room(peer *control, const char *room) {
    return MUST(control, room, create_room, .map = "yard")->room_map->map_version;
}

TEST(new_rooms_get_the_new_map_and_running_rooms_keep_theirs) {
    navgated *daemon = navgated_start("'maps': {'yard': '%s'}", scratch_file("yard.obj", SMALL));
    peer *control = peer_control(daemon);
    const char *before = version_of_new_room(control, "old");
    MUST(control, "old", spawn_agent, .agent_id = 1, .owner = 1, .speed = 1000,
         .position = NAVGATE_VEC3(1000, 0, 1000));
    peer *game = peer_join(daemon, control, "old", 1, 0);
    scratch_file("yard.obj", LARGE);
    kill(daemon->pid, SIGHUP);
    navgated_await_log(daemon, "reloaded");
    char *after = version_of_new_room(control, "new");
    assert_string_not_equal(before, after);
    assert_near(metric_of(daemon, "navgate_generations"), 2, 0);
#define FAR_MOVE                                                                                   \
    .agent_id = 1, .strategy = NAVGATE_STRATEGY(NAV_MOVE), .target = NAVGATE_VEC3(15000, 0, 15000)
    REJECTED(OFF_MESH, game, FAR_MOVE);

    assert_string_equal(MUST(control, "old", change_map, .map = "yard")->room_map->map_version,
                        after);
    assert_string_equal(EXPECT(game, ROOM_MAP, 0)->room_map->map_version, after);
    REJECTED(MAP_MISMATCH, game, FAR_MOVE);
    navgate_send(peer_connection(game), NAVGATE_MESSAGE(map_loaded, .map_version = after), NULL);
    MOVED(game, FAR_MOVE);
    await_metric(daemon, "navgate_generations", 1, 1);
    navgated_stop(daemon);
}

TEST(an_unchanged_map_stays_one_copy) {
    navgated *daemon = navgated_start("'maps': {'yard': '%s'}", scratch_file("same.obj", SMALL));
    peer *control = peer_control(daemon);
    version_of_new_room(control, "a");
    MUST(control, "", reload);
    version_of_new_room(control, "b");
    assert_near(metric_of(daemon, "navgate_generations"), 1, 0);
    navgated_configure(daemon, "'maps': {'yard': '%s'}", scratch_file("moved.obj", SMALL));
    MUST(control, "", reload);
    assert_near(metric_of(daemon, "navgate_generations"), 2, 0);
    navgated_configure(daemon,
                       "'maps': {'yard': 'moved.obj'}, 'profiles': {'default': {'areas': [1]}}");
    MUST(control, "", reload);
    version_of_new_room(control, "c");
    MUST(control, "b", sample_position, .position = NAVGATE_VEC3(1000, 0, 1000));
    REFUSED(OFF_MESH, control, "c", sample_position, .position = NAVGATE_VEC3(1000, 0, 1000));
    navgated_stop(daemon);
}

TEST(a_reload_is_all_or_nothing) {
    navgated *daemon = navgated_start("'maps': {'yard': '%s'}", scratch_file("first.obj", SMALL));
    peer *control = peer_control(daemon);
    const char *before = version_of_new_room(control, "a");
    scratch_file("first.obj", LARGE);
    scratch_file("broken.obj", "v 0 0 0\nf 1 2 3\n");
    const char *secret = scratch_file("next.secret", "the next secret");
    const char *faults[][2] = {
        {"'maps': {'yard': 'first.obj', 'pit': 'broken.obj'}", "broken.obj"},
        {"'maps': {'yard': 'first.obj'}, 'drain_secs': 1", "drain_secs: unknown key"},
        {"'maps': {'yard': 'first.obj'}, 'listen': {'clients': '127.0.0.1:9'}",
         "listen.clients: changing it needs a restart"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        navgated_configure(daemon, "%s, 'control_secret_file': '%s'", faults[i][0], secret);
        assert_contains(REFUSED(MALFORMED, control, "", reload)->detail, faults[i][1]);
        navgated_await_log(daemon, "reload_failed");
        assert_string_equal(version_of_new_room(control, "b"), before);
        MUST(control, "b", close_room);
        peer_close(peer_control(daemon));
    }
    assert_near(metric_of(daemon, "navgate_last_reload_failed"), 1, 0);
    assert_near(metric_of(daemon, "navgate_generations"), 1, 0);

    navgated_configure(daemon, "'maps': {'yard': 'first.obj'}, 'control_secret_file': '%s'",
                       secret);
    MUST(control, "", reload);
    assert_string_not_equal(version_of_new_room(control, "b"), before);
    assert_int_equal(peer_await_end(peer_open_control(daemon, TEST_SECRET))->reason,
                     NAVGATE_REASON(UNAUTHORIZED));
    peer_await_ready(peer_open_control(daemon, "the next secret"));
    assert_near(metric_of(daemon, "navgate_last_reload_failed"), 0, 0);
    navgated_stop(daemon);
}

TEST(reloads_asked_for_together_are_all_answered) {
    navgated *daemon = navgated_start("%s", "");
    peer *control = peer_control(daemon), *leaves = peer_control(daemon);
    peer_answer *answers[50];
    peer_post(leaves, NAVGATE_REQUEST("", reload));
    navgate_flush(peer_connection(leaves));
    peer_close(leaves);
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        answers[i] = peer_post(control, NAVGATE_REQUEST("", reload));
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        ANSWERED(NONE, answers[i]);
    navgated_stop(daemon);
}

static const int widths[] = {60, 80};

// Every turn of a route is at one end of the rows or the other, so its corners tell the map.
static int width_walked(const int32_t *corners, size_t count) {
    int width = 0;
    int32_t x = 0;
    for (size_t i = 0; i < count; i += 3) {
        x += corners[i];
        if (i == 0 || x <= 1000)
            continue;
        require(!width || width == x / 1000 + 1);
        width = x / 1000 + 1;
    }
    return width;
}

TEST(each_answer_belongs_to_one_map_while_it_changes_100_times_under_searches) {
    navgated *daemon = navgated_start(
        "'maps': {'yard': '%s'}, 'limits': {'search_wait_seconds': 600}", winding_map("rows", 60));
    peer *control = peer_control(daemon);
    uint32_t first = MUST(control, "r", create_room, .map = "yard")->room_map->generation;
    NavgateVec3 *start = NAVGATE_VEC3(500, 0, 500);
    NavgateVec3 *end = NAVGATE_VEC3(500, 0, WINDING_ROWS * 1000 - 500);
    enum {
        CHANGES = 100,
        AGENTS = 4
    };
    peer_answer *paths[CHANGES][AGENTS], *moves[CHANGES][AGENTS];
    for (uint32_t id = 1; id <= AGENTS; id++)
        MUST(control, "r", spawn_agent, .agent_id = id, .speed = 1, .position = start);
    MUST(control, "r", watch_room);
    for (int change = 0; change < CHANGES; change++) {
        winding_map("rows", widths[(change + 1) % 2]);
        MUST(control, "", reload);
        // The room's is now the only reference to its map, but for those of these searches.
        for (uint32_t i = 0; i < AGENTS; i++) {
            paths[change][i] =
                peer_post(control, NAVGATE_REQUEST("r", find_path, .source = start, .target = end));
            moves[change][i] = peer_post(
                control, NAVGATE_REQUEST("r", move_agent, .agent_id = i + 1, .target = end,
                                         .strategy = NAVGATE_STRATEGY(NAV_MOVE)));
        }
        MUST(control, "r", change_map, .map = "yard");
    }
    for (int change = 0; change < CHANGES; change++) {
        for (uint32_t i = 0; i < AGENTS; i++) {
            const Navgate__V1__Path *path = ANSWERED(NONE, paths[change][i])->reply->path;
            int width = width_walked(path->corners, path->n_corners);
            assert_true(width == widths[0] || width == widths[1]);
            if (peer_await(moves[change][i])->reason != NAVGATE_REASON(STALE_VERSION))
                ANSWERED(NONE, moves[change][i]);
        }
    }
    uint32_t routes = 0;
    for (uint32_t left = peer_count(control, NAVGATE_EVENT(MOVE), 0); left; left--) {
        const NavgateMove *move = EXPECT_EVENT(control, MOVE, 0)->move;
        int width = widths[(move->generation - first) % 2];
        // While it is routed again, an agent walks only as much of its old route as is left.
        bool is_whole = navgate_move_end(move).z == end->z;
        if (is_whole)
            assert_int_equal(width_walked(move->corners, move->n_corners), width);
        else
            assert_in_range(navgate_move_end(move).x, 0, width * 1000);
        routes += is_whole;
    }
    assert_true(routes >= AGENTS);
    assert_true(metric_of(daemon, "navgate_job_run_seconds_count") >= CHANGES * AGENTS);
    await_metric(daemon, "navgate_generations", 1, 1);
    navgated_stop(daemon);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_rooms_get_the_new_map_and_running_rooms_keep_theirs),
        cmocka_unit_test(an_unchanged_map_stays_one_copy),
        cmocka_unit_test(a_reload_is_all_or_nothing),
        cmocka_unit_test(reloads_asked_for_together_are_all_answered),
        cmocka_unit_test(each_answer_belongs_to_one_map_while_it_changes_100_times_under_searches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
