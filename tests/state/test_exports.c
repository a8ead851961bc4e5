#include <sys/stat.h>

#include "host/limits.h"
#include "support/match.h"
#include "support/program.h"
#include "world/settings.h"

static navgated *source, *target;
static peer *old, *new;

static int start(void **state) {
    (void)state;
    source = navgated_start("%s", "");
    target = navgated_start("'state_directory': 'state'");
    old = peer_control(source);
    new = peer_control(target);
    return 0;
}

static int stop(void **state) {
    (void)state;
    navgated_stop_or_exit(source);
    navgated_stop_or_exit(target);
    return 0;
}

// Where player 1's agent is on its way. Gives the map's version.
static const char *open_room(const char *room) {
    const char *version = MUST(old, room, create_room, .map = "flat")->room_map->map_version;
    MUST(old, room, spawn_agent, .agent_id = 1, .owner = 1, .speed = CRAWL, .position = M(1, 0, 1));
    MUST(old, room, move_agent, .agent_id = 1, AS(NAV_MOVE), .target = M(90, 0, 90));
    return version;
}

TEST(players_follow_their_room_to_its_successor) {
    const char *version = open_room("r");
    peer *watcher = peer_control(source);
    MUST(watcher, "r", watch_room);
    ProtobufCBinaryData ticket = MUST(old, "r", admit_player, .player_id = 1)->ticket->ticket;
    navgate_connection *game =
        navgate_connect_game(&(navgate_options){.address = source->clients}, ticket, version, NULL);
    require(navgate_wait_ready(game, NULL) && !navgate_moved_to(game));

    ProtobufCBinaryData data =
        MUST(old, "r", export_room, .successor = (char *)target->clients)->snapshot->data;
    while (navgate_wait(game, -1))
        ;
    assert_string_equal(navgate_moved_to(game), target->clients);
    EXPECT_EVENT(watcher, CLOSED, 0);
    REFUSED(NOT_FOUND, old, "r", get_room);

    // What follows an import waits for it.
    peer_answer *imported = peer_post(new, NAVGATE_REQUEST("r", import_room, .data = data));
    assert_ends_at(MUST(new, "r", get_agent, .agent_id = 1)->agent->move, M(90, 0, 90));
    assert_string_equal(ANSWERED(NONE, imported)->reply->room_map->map_version, version);
    REFUSED(ALREADY_EXISTS, new, "r", import_room, .data = data);

    navgated_kill(target);
    navgated_restart(target);
    new = peer_control(target);
    MUST(new, "r", resume_room);
    peer *moved = peer_open_game(target, navgate_resume_ticket(game), version);
    MOVED(moved, .agent_id = 1, AS(STOP));
    navgate_close(game);
}

TEST(a_copy_leaves_the_room_and_its_tickets_alone) {
    const char *version = open_room("original");
    ProtobufCBinaryData ticket =
        MUST(old, "original", admit_player, .player_id = 1)->ticket->ticket;
    MUST(old, "copy", import_room, .data = MUST(old, "original", export_room)->snapshot->data);
    MUST(old, "copy", close_room);
    MOVED(peer_open_game(source, ticket, version), .agent_id = 1, AS(STOP));
}

TEST(a_room_at_the_limits_moves_with_all_that_was_asked_before_and_nothing_after) {
    MUST(old, "large", create_room, .map = "flat");
    for (uint32_t id = 1; id <= ROOM_PLAYER_LIMIT; id++)
        peer_post(old, NAVGATE_REQUEST("large", admit_player, .player_id = id));
    for (uint32_t id = 1; id <= ROOM_AGENT_LIMIT; id++)
        peer_post(old, NAVGATE_REQUEST("large", spawn_agent, .agent_id = id, .speed = CRAWL,
                                       .position = NAVGATE_VEC3((int32_t)id, 0, 1000)));
    peer_answer *exported =
        peer_post(old, NAVGATE_REQUEST("large", export_room, .successor = "[::1]:7400"));
    peer_answer *late = peer_post(old, NAVGATE_REQUEST("large", despawn_agent, .agent_id = 1));
    ProtobufCBinaryData data = ANSWERED(NONE, exported)->reply->snapshot->data;
    NavgateReason refusal = peer_await(late)->reason;
    require(refusal == NAVGATE_REASON(MOVED) || refusal == NAVGATE_REASON(NOT_FOUND));
    require(data.len > CONTROL_FRAME_LIMIT);
    MUST(new, "large", import_room, .data = data);
    const Navgate__V1__Room *room = MUST(new, "large", get_room)->room;
    assert_int_equal(room->n_agents, ROOM_AGENT_LIMIT);
    assert_int_equal(room->n_players, ROOM_PLAYER_LIMIT);
    MUST(new, "large", close_room);
}

TEST(no_other_request_may_be_that_large) {
    peer *control = peer_control(source);
    char *name = keep_until_exit(memory_format("%*s", CONTROL_FRAME_LIMIT, ""));
    peer_post(control, NAVGATE_REQUEST("r", create_room, .map = name));
    assert_int_equal(peer_await_end(control)->reason, NAVGATE_REASON(LIMIT_EXCEEDED));
}

TEST(bad_input_is_refused_and_changes_nothing) {
    open_room("kept");
    static char *const successors[] = {"host", ":1", "host:", "host:0", "host:65536", "a b:1"};
    for (size_t i = 0; i < COUNT_OF(successors); i++)
        REFUSED(MALFORMED, old, "kept", export_room, .successor = successors[i]);
    ProtobufCBinaryData data = MUST(old, "kept", export_room)->snapshot->data;
    scratch_file("other.obj", "v 0 0 0\nv 0 0 9\nv 9 0 9\nf 1 2 3\n");
    navgated *other = navgated_start("'maps': {'flat': 'other.obj'}");
    assert_contains(
        REFUSED(MAP_MISMATCH, peer_control(other), "kept", import_room, .data = data)->detail,
        "\"flat\"");
    navgated_stop(other);
    assert_contains(REFUSED(MALFORMED, new, "kept", import_room)->detail, "foreign");
    data.data[data.len / 2] ^= 1;
    assert_contains(REFUSED(MALFORMED, new, "kept", import_room, .data = data)->detail, "damaged");
    REFUSED(NOT_FOUND, new, "kept", get_room);
}

#define CTL(daemon, ...)                                                                           \
    NAVGATE("ctl", __VA_ARGS__, "--address", (daemon)->control, "--secret-file",                   \
            (daemon)->secret_path)

TEST(ctl_saves_a_room_to_a_private_file_and_loads_it) {
    const char *path = scratch_path("saved.room");
    open_room("filed");
    assert_status(
        CTL(source, "export_room", "filed", "successor=a:1", "--file", scratch_path("no/such")), 1);
    assert_status(CTL(source, "export_room", "filed", "successor=a:1", "--file", path), 0);
    struct stat status;
    require(stat(path, &status) == 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    assert_status(CTL(target, "import_room", "filed", "--file", path), 0);
    assert_ends_at(MUST(new, "filed", get_agent, .agent_id = 1)->agent->move, M(90, 0, 90));
}

TEST(a_patrols_waypoints_are_saved_once) {
    enum {
        POINT_BYTES = 10
    };
    static NavgateVec3 points[WAYPOINT_LIMIT], *list[WAYPOINT_LIMIT];
    for (int32_t i = 0; i < WAYPOINT_LIMIT; i++) {
        points[i] = *NAVGATE_VEC3(20000 + 100 * i, 0, 20000);
        list[i] = &points[i];
    }
    open_room("patrol");
    size_t without = MUST(old, "patrol", export_room)->snapshot->data.len;
    MUST(old, "patrol", move_agent, .agent_id = 1, AS(NAV_MOVE), .target = M(9, 0, 9),
         .waypoints = list, .n_waypoints = WAYPOINT_LIMIT);
    ProtobufCBinaryData data = MUST(old, "patrol", export_room)->snapshot->data;
    assert_in_range(data.len - without, POINT_BYTES * WAYPOINT_LIMIT,
                    POINT_BYTES * WAYPOINT_LIMIT * 3 / 2);
    MUST(new, "patrol", import_room, .data = data);
    assert_int_equal(MUST(new, "patrol", get_room)->room->details[0]->order->n_waypoints,
                     WAYPOINT_LIMIT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(players_follow_their_room_to_its_successor),
        cmocka_unit_test(a_copy_leaves_the_room_and_its_tickets_alone),
        cmocka_unit_test(
            a_room_at_the_limits_moves_with_all_that_was_asked_before_and_nothing_after),
        cmocka_unit_test(no_other_request_may_be_that_large),
        cmocka_unit_test(bad_input_is_refused_and_changes_nothing),
        cmocka_unit_test(ctl_saves_a_room_to_a_private_file_and_loads_it),
        cmocka_unit_test(a_patrols_waypoints_are_saved_once),
    };
    return cmocka_run_group_tests(tests, start, stop);
}
