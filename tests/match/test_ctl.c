#include <string.h>

#include "support/certificate.h"
#include "support/match.h"
#include "support/program.h"

#define CTL(...) NAVGATE("ctl", __VA_ARGS__)

static const char *output_of(program_run run) {
    assert_status(run, 0);
    assert_string_equal(run.err, "");
    return run.out;
}

static void assert_error(program_run run, int status, const char *part) {
    assert_status(run, status);
    assert_contains(run.err, part);
    assert_string_equal(strchr(run.err, '\n'), "\n");
    assert_string_equal(run.out, "");
}

TEST(every_request_can_be_made) {
    static const char *const lines[][2] = {
        {"reload", ""},
        {"create_room r map=arena view_radius=20", "map: arena\n"},
        {"admit_player r player_id=1 team=3", "ticket: "},
        {"spawn_agent r agent_id=1 owner=1 position=5,0,10 speed=2.5 face=0,0,1", "speed: 2.5\n"},
        {"set_speed r agent_id=1 speed=0.001", ""},
        {"move_agent r agent_id=1 strategy=line sync=begin_after_state target=0,0,-2 relative "
         "speed=0.001 extra=00fF",
         "corners: 5,0,10 > 5,0,8\n"},
        {"get_agent r agent_id=1", "  extra: 00ff\n"},
        {"set_condition r agent_id=1 condition=commanded", ""},
        {"move_agent r agent_id=1 strategy=nav_move waypoints=6,0,7 waypoints=5,0,7 "
         "target=5,0,5 loop speed=0.001",
         "6,0,7"},
        {"set_condition r agent_id=1 condition=rooted", ""},
        {"set_visibility r agent_id=1 hidden_from=0x6", ""},
        {"set_profile r agent_id=1 profile=plain", ""},
        {"set_traits r agent_id=1 traits.radius=0.4", ""},
        {"set_owner r agent_id=1 owner=0", ""},
        {"grant r agent_id=1 grant_id=4 strategy=STRATEGY_JUMP range=6 speed=9 land_anywhere=true",
         ""},
        {"revoke_grant r agent_id=1 grant_id=4", ""},
        {"get_positions r agent_ids=1,1", "agent_ids: 1,1\n"},
        {"get_room r", "  condition: rooted\n"},
        {"set_door r door=gate closed", "closed_doors: gate\n"},
        {"place_part r part=platform position=44,0,15 rotation=0,1,0,0", "rotation: 0,1,0,0\n"},
        {"sample_position r position=6,2.5,25", "point: 6,3,25\n"},
        {"find_path r source=5,0,5 target=8,0,9", "distance: 5\n"},
        {"raycast r source=21,0,10 target=29,0,10", "blocked: true\n"},
        {"random_point r center=5,0,5 max_distance=2 seed=18446744073709551615", "point: "},
        {"change_obstacles r set.0.obstacle_id=3 set.0.shape.center=6,0,7 set.0.shape.radius=0.5 "
         "set.0.lifetime=600 set.0.ignored_by=plain removed=8,9",
         ""},
        {"set_zone r zone_id=4 shape.center=6,0,7 shape.radius=3 speed_percent=50 conceals", ""},
        {"remove_zone r zone_id=4", ""},
        {"find_agents r shape.center=6,0,7 shape.radius=90 shape.height=9", "agent_ids: 1\n"},
        {"change_map r map=flat", "map: flat\n"},
        {"export_room r", "data: "},
        {"resume_room r", ""},
        {"despawn_agent r agent_id=1", ""},
        {"remove_player r player_id=1", ""},
        {"close_room r", ""},
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        const char *words[16] = {program_path("navgate"), "ctl"};
        char *rest = keep_until_exit(memory_format("%s", lines[i][0]));
        for (size_t count = 2; rest;)
            words[count++] = strsep(&rest, " ");
        const char *output = output_of(run_program(words));
        assert_contains(output, lines[i][1]);
        assert_int_equal(!*output, !*lines[i][1]);
    }
    cJSON *listed = cJSON_Parse(output_of(CTL("list", "--json")));
    // Two are made twice, and watch_room and import_room have tests of their own.
    assert_int_equal(cJSON_GetArraySize(listed), COUNT_OF(lines) - 2 + 2);
    cJSON_Delete(listed);
    assert_contains(output_of(CTL("list")), "set_speed ROOM\n    agent_id=N\n");
}

TEST(a_part_glides_and_its_rider_is_sent_in_its_frame) {
    output_of(CTL("create_room", "ride", "map=arena"));
    output_of(CTL("place_part", "ride", "part=platform", "position=44,0,15"));
    output_of(CTL("spawn_agent", "ride", "agent_id=1", "position=44,0,15", "speed=5"));
    assert_contains(
        output_of(CTL("place_part", "ride", "part=platform", "position=44,2,15", "duration=600")),
        "from_position: 44,0,15\n");
    assert_contains(output_of(CTL("move_agent", "ride", "agent_id=1", "strategy=nav_move",
                                  "part=platform", "target=1,0,0")),
                    "part: platform\n");
    output_of(CTL("close_room", "ride"));
}

TEST(json_has_metres_and_names) {
    match_open("square", 0);
    SPAWN(1, 0, M(1, 0, 1), CRAWL);
    const char *out = output_of(CTL("move_agent", match.room, "agent_id=1", "strategy=nav_move",
                                    "target=10.2,0,1", "--json"));
    assert_contains(out, "\"corners\":[[1,0,1],[10,0,1]]");
    assert_contains(out, "\"distance\":9,\"duration\":900000,\"speed\":0.01");
    assert_contains(out, "\"corrections\":[\"target_snapped\"]");
    assert_string_equal(output_of(CTL("despawn_agent", match.room, "agent_id=1", "--json")),
                        "{}\n");
}

TEST(following_shows_the_requests_own_events_and_ends_with_the_room) {
    match_open("flat", 0);
    SPAWN(1, 0, M(1, 0, 1), SPRINT);
    const char *out = output_of(CTL("move_agent", match.room, "agent_id=1", "strategy=line",
                                    "target=3,0,1", "--count", "2"));
    assert_contains(out, " move agent_id=1 ");
    assert_contains(out, " arrived agent_id=1 ");

    const char *path = scratch_path("watch.out");
    const char *line[] = {program_path("navgate"), "ctl", "watch_room", match.room, "--json", NULL};
    pid_t watcher = background_start(line, path, NULL);
    await_file_text(path, "{}\n");
    match_join(7);
    await_file_text(path, "\"presence\":{\"player_id\":7,\"connected\":true}}\n");
    DO(close_room);
    assert_int_equal(background_await_exit(watcher), 0);
}

TEST(a_rooms_name_cannot_pass_for_output) {
    const char *name = "a\nb\033[2J";
    output_of(CTL("create_room", name, "map=flat"));
    MUST(match.battle, name, spawn_agent, .agent_id = 1, .position = M(1, 0, 1), .speed = CRAWL);
    assert_contains(output_of(CTL("move_agent", name, "agent_id=1", "strategy=stop", "-n", "1")),
                    "room=\"a\\nb\\u001b[2J\" move");
}

TEST(a_mistake_gets_one_line_with_the_remedy) {
    assert_error(CTL("spawn", "r"), 2, "navgate ctl list");
    assert_error(CTL("authenticate", "r"), 2, "no request");
    assert_error(CTL("get_agent", "agent_id=1"), 2, "needs a room");
    assert_error(CTL("get_agent", "r", "id=1"), 2, "it takes agent_id");
    assert_error(CTL("reload", "--follow"), 2, "no room to follow");
    assert_error(CTL("reload", "--address", "nowhere"), 2, "HOST:PORT");
    static const char *const bad[][2] = {
        {"agent_id=-1", "agent_id=N"},      {"agent_id=4294967296", "agent_id=N"},
        {"agent_id", "agent_id=N"},         {"speed=nan", "METRES_PER_SECOND"},
        {"speed=1e9", "METRES_PER_SECOND"}, {"target=1,2", "X,Y,Z"},
        {"target=1e9,0,0", "X,Y,Z"},        {"strategy=run", "nav_move|character_nav_move|line"},
        {"extra=abc", "extra=HEX"},         {"relative=yes", "true|false"},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_error(CTL("move_agent", "r", bad[i][0]), 2, bad[i][1]);
    assert_error(CTL("get_positions", "r", "agent_ids=1,,2"), 2, "N,N,...");
    assert_error(CTL("get_room", "absent"), 1, "NOT_FOUND");
    assert_error(CTL("watch_room", "absent"), 1, "NOT_FOUND");
    assert_error(CTL("reload", "--secret-file", scratch_path("absent")), 1, "--secret-file");
    assert_error(CTL("reload", "--secret-file", scratch_file("wrong", "wrong")), 1, "UNAUTHORIZED");
}

TEST(the_daemons_config_gives_the_address_secret_and_certificate) {
    test_certificate made = certificate_make("ctl");
    navgated *daemon = navgated_start("'listen': {'tls': {'certificate': '%s', 'key': '%s'}}",
                                      made.certificate, made.key);
    scratch_file("saved by an editor", "\xef\xbb\xbf" TEST_SECRET "\r\n");
    navgated_configure(daemon,
                       "'control_secret_file': 'saved by an editor', 'listen': {'control': '%s',"
                       " 'tls': {'certificate': '%s', 'key': '%s'}}",
                       daemon->control, made.certificate, made.key);
    output_of(CTL("--config", daemon->config_path, "create_room", "r", "map=flat"));
    output_of(CTL("--address", daemon->control, "--ca-file", made.certificate, "get_room", "r"));
    assert_error(CTL("--address", daemon->control, "--tls", "get_room", "r"), 1, "certificate");
    navgated_stop(daemon);
}

TEST(a_certificate_from_an_authority_is_trusted_under_its_own_name) {
    test_certificate authority = certificate_make("authority");
    const char *certificate = scratch_path("issued.crt"), *key = scratch_path("issued.key");
    assert_status(RUN("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                      "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=issued", "-addext",
                      "subjectAltName=DNS:nav.example", "-CA", authority.certificate, "-CAkey",
                      authority.key, "-keyout", key, "-out", certificate),
                  0);
    navgated *daemon =
        navgated_start("'listen': {'tls': {'certificate': '%s', 'key': '%s'}}", certificate, key);
    const char *config = daemon->config_path, *address = daemon->control;
    output_of(
        CTL("reload", "--config", config, "--address", address, "--server-name", "nav.example"));
    assert_error(CTL("reload", "--config", config, "--address", address), 1, "--server-name");
    navgated_stop(daemon);
}

static int start(void **state) {
    match_set_up(state);
    return setenv("NAVGATE_ADDRESS", match.daemon->control, 1) ||
           setenv("NAVGATE_SECRET_FILE", match.daemon->secret_path, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_request_can_be_made),
        cmocka_unit_test(a_part_glides_and_its_rider_is_sent_in_its_frame),
        cmocka_unit_test(json_has_metres_and_names),
        cmocka_unit_test(following_shows_the_requests_own_events_and_ends_with_the_room),
        cmocka_unit_test(a_rooms_name_cannot_pass_for_output),
        cmocka_unit_test(a_mistake_gets_one_line_with_the_remedy),
        cmocka_unit_test(the_daemons_config_gives_the_address_secret_and_certificate),
        cmocka_unit_test(a_certificate_from_an_authority_is_trusted_under_its_own_name),
    };
    return cmocka_run_group_tests(tests, start, match_tear_down);
}
