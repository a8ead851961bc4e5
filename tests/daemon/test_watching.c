// Probes, metrics and logs.
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/log.h"
#include "base/memory.h"
#include "support/peer.h"
#include "support/probes.h"

TEST(the_admin_port_is_read_only_and_the_heartbeat_goes_on) {
    navgated *daemon = navgated_start_with_fake_clock("%s", "");
    assert_page(daemon->admin, "GET /readyz?verbose", 200, "ok");
    assert_page(daemon->admin, "HEAD /healthz", 200, "");
    assert_page(daemon->admin, "POST /metrics", 405, "read-only");
    assert_page(daemon->admin, "GET /", 404, "/metrics");
    assert_contains(http_ask(daemon->admin, "GET /metrics").headers, "version=0.0.4");
    navgated_skip_ms(daemon, 400);
    await_metric(daemon, "navgate_heartbeat_age_seconds", 0.4, 60);
    navgated_skip_ms(daemon, 600);
    await_metric(daemon, "navgate_heartbeat_age_seconds", 0, 0.39);
    navgated_stop(daemon);
}

static uint32_t count_of(const char *text, const char *part) {
    uint32_t count = 0;
    while ((text = strstr(text, part)))
        count++, text++;
    return count;
}

TEST(metrics_count_a_match_and_gain_no_series) {
    navgated *daemon = navgated_start("%s", "");
    uint32_t lines = count_of(http_ask(daemon->admin, "GET /metrics").body, "\n");
    peer *control = peer_control(daemon);
    MUST(control, "r", create_room, .map = "flat");
    MUST(control, "r", spawn_agent, .agent_id = 1, .owner = 1, .speed = 1000,
         .position = NAVGATE_VEC3(1000, 0, 1000));
    REFUSED(NOT_FOUND, control, "r", get_agent, .agent_id = 2);
    peer *game = peer_join(daemon, control, "r", 1, 0);
    const NavgateMove *move = MOVED(game, .agent_id = 1, .strategy = NAVGATE_STRATEGY(NAV_MOVE),
                                    .speed = 9000, .target = NAVGATE_VEC3(9000, 0, 9000));
    REJECTED(OFF_MESH, game, .agent_id = 1, .strategy = NAVGATE_STRATEGY(NAV_MOVE),
             .target = NAVGATE_VEC3(-9000, 0, 9000));
    MOVED(game, .agent_id = 1, .strategy = NAVGATE_STRATEGY(LINE), .epoch = move->epoch,
          .source = NAVGATE_VEC3(90000, 0, 9000), .target = NAVGATE_VEC3(9000, 0, 9000));
    const char *ones[] = {
        "navgate_moves_total{strategy=\"nav_move\"}",
        "navgate_moves_total{strategy=\"line\"}",
        "navgate_corrections_total{kind=\"speed_clamped\"}",
        "navgate_corrections_total{kind=\"source_replaced\"}",
        "navgate_violations_total",
        "navgate_refusals_total{port=\"clients\",reason=\"off_mesh\"}",
        "navgate_refusals_total{port=\"control\",reason=\"not_found\"}",
        "navgate_connections{port=\"clients\"}",
        "navgate_connections{port=\"control\"}",
        "navgate_rooms",
        "navgate_agents",
        "navgate_generations",
        "navgate_ready",
    };
    for (size_t i = 0; i < COUNT_OF(ones); i++)
        await_metric(daemon, ones[i], 1, 1);
    assert_near(metric_of(daemon, "navgate_client_message_seconds_bucket{le=\"+Inf\"}"), 4, 0);
    assert_int_equal(count_of(http_ask(daemon->admin, "GET /metrics").body, "\n"), lines);
    MUST(control, "r", close_room);
    await_metric(daemon, "navgate_connections{port=\"clients\"}", 0, 0);
    assert_near(metric_of(daemon, "navgate_agents"), 0, 0);
    navgated_stop(daemon);
}

static const char *read_text(const char *path) {
    file_bytes file;
    problem why;
    require(file_read(path, 1 << 20, &file, &why));
    return keep_until_exit(file.data);
}

// Every word in `text` that starts like a metric's name must be in `other`.
static void assert_metrics_are_in(const char *text, const char *prefix, const char *other) {
    uint32_t count = 0;
    for (const char *at = text; (at = strstr(at, prefix)); at++, count++) {
        const char *name = strstr(at, "navgate_");
        assert_contains(
            other, keep_until_exit(strndup(name, strspn(name, "abcdefghijklmnopqrstuvwxyz_"))));
    }
    assert_true(count > 5);
}

TEST(alerts_and_the_manual_agree_with_the_metrics) {
    navgated *daemon = navgated_start("%s", "");
    const char *page = http_ask(daemon->admin, "GET /metrics").body;
    const char *manual = read_text("docs/operating.md");
    assert_metrics_are_in(read_text("config/alerts.yml"), "navgate_", page);
    assert_metrics_are_in(manual, "`navgate_", page);
    assert_metrics_are_in(page, "# TYPE navgate_", manual);
    navgated_stop(daemon);
}

static const char *text_at(const cJSON *line, const char *key) {
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(line, key));
    require(text);
    return text;
}

TEST(a_refusal_is_explained_in_a_level_designers_terms) {
    scratch_file("lawn.obj", "v 0 0 0\nv 0 0 10\nv 10 0 10\nv 10 0 0\nf 1 2 3 4\n");
    const char *map =
        scratch_file("garden.json",
                     "{\"parts\": [{\"name\": \"lawn\", \"file\": \"lawn.obj\"}, {\"name\": "
                     "\"pond\", \"file\": \"lawn.obj\", \"area\": 3, \"position\": [20, 0, 0]}]}");
    navgated *daemon = navgated_start("'maps': {'m': '%s'}, 'log': {'level': 'debug'},"
                                      "'profiles': {'default': {'areas': [0]}}",
                                      map);
    peer *control = peer_control(daemon);
    const char *room = "\"}\n\x1b[2J caf\xc3\xa9\\";
    MUST(control, room, create_room, .map = "m");
    MUST(control, room, spawn_agent, .agent_id = 4, .owner = 1, .speed = 1000,
         .position = NAVGATE_VEC3(1000, 0, 1000));
    peer *game = peer_join(daemon, control, room, 1, 0);
    REJECTED(OFF_MESH, game, .agent_id = 4, .strategy = NAVGATE_STRATEGY(NAV_MOVE),
             .target = NAVGATE_VEC3(22500, 0, 5000));
    const cJSON *line = navgated_await_log(daemon, "move_refused");
    assert_string_equal(text_at(line, "room"), room);
    assert_string_equal(text_at(line, "reason"), "off_mesh");
    assert_near(cJSON_GetArrayItem(cJSON_GetObjectItem(line, "point"), 0)->valuedouble, 22.5, 0);
    assert_contains(text_at(line, "detail"), "area, 3, is barred");
    REJECTED(OFF_MESH, game, .agent_id = 4, .strategy = NAVGATE_STRATEGY(NAV_MOVE),
             .target = NAVGATE_VEC3(12500, 0, 5000));
    assert_contains(text_at(navgated_await_log(daemon, "move_refused"), "detail"),
                    "2.500 m away at 10.000,0.000,5.000");
    navgated_stop(daemon);

    const char *start = navgated_log(daemon);
    for (const char *end; (end = strchr(start, '\n')); start = end + 1) {
        problem why;
        cJSON *strict = json_parse(start, (size_t)(end - start), &why);
        assert_int_equal(strlen(text_at(strict, "time")), strlen("2026-01-01T00:00:00.000Z"));
        assert_true(*text_at(strict, "level") && *text_at(strict, "event"));
        cJSON_Delete(strict);
    }
    assert_string_equal(start, "");
}

TEST(logs_are_rate_limited_and_say_what_they_left_out) {
    navgated *daemon = navgated_start_with_fake_clock("'log': {'level': 'debug'}");
    peer *control = peer_control(daemon);
    uint64_t started = test_clock_ms();
    for (int i = 0; i < 5000; i++)
        peer_post(control, NAVGATE_REQUEST("nowhere", get_room));
    peer_catch_up(control);
    uint64_t skipped = 2 * 1000 / LOG_LINES_PER_SECOND;
    navgated_skip_ms(daemon, skipped);
    REFUSED(NOT_FOUND, control, "the last", get_room);
    const char *log = await_file_text(daemon->log_path, "the last");
    uint32_t written = count_of(log, "request_refused");
    assert_in_range(written, LOG_BURST,
                    LOG_BURST + 1 +
                        (test_clock_ms() - started + skipped) * LOG_LINES_PER_SECOND / 1000);
    assert_contains(log, "\"suppressed\":");
    assert_near(metric_of(daemon, "navgate_log_lines_dropped_total"), 5002 - written, 0);
    navgated_stop(daemon);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_admin_port_is_read_only_and_the_heartbeat_goes_on),
        cmocka_unit_test(metrics_count_a_match_and_gain_no_series),
        cmocka_unit_test(alerts_and_the_manual_agree_with_the_metrics),
        cmocka_unit_test(a_refusal_is_explained_in_a_level_designers_terms),
        cmocka_unit_test(logs_are_rate_limited_and_say_what_they_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
