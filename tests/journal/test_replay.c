// `navgate replay`, on journals that a room in this program recorded.
#include <cjson/cJSON.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "base/random.h"
#include "journal/reader.h"

#include "support/navgated.h"
#include "support/program.h"
#include "support/recorded_match.h"

#define FIXTURE (JOURNAL_FIXTURES "match.journal")
#define FIRST_FORMAT (JOURNAL_FIXTURES "format-1.journal")
#define SECOND_FORMAT (JOURNAL_FIXTURES "format-2.journal")

static const char *scripted(void) {
    static const char *path;
    return path ? path
                : (path = record_scripted_match("scripted", MARKUP_NAMES,
                                                movement_settings_default()));
}

static const cJSON *json_of(program_run run) {
    cJSON *json = cJSON_Parse(run.out);
    require(json);
    return keep_until_exit(json);
}

static const cJSON *member(const cJSON *object, const char *key) {
    const cJSON *found = cJSON_GetObjectItemCaseSensitive(object, key);
    require(found);
    return found;
}

static void assert_one_line_failure(program_run run, const char *cause, const char *remedy) {
    assert_status(run, 1);
    assert_contains(run.err, cause);
    assert_contains(run.err, remedy);
    assert_string_equal(strchr(run.err, '\n'), "\n");
}

// The scripted match's own settings, but for `movement`.
static const char *config_with(const char *movement) {
    cJSON *name = cJSON_CreateString(MARKUP_PROFILE);
    char *quoted = cJSON_PrintUnformatted(name);
    char *text = memory_format("{\"maps\": {\"yard\": \"yard.json\"}, \"movement\": {%s}, "
                               "\"profiles\": {\"default\": {}, %s: {\"costs\": {\"3\": 2.5}, "
                               "\"unreachable\": \"approach\"}}}",
                               movement, quoted);
    const char *path = scratch_file("other.json", text);
    free(text);
    free(quoted);
    cJSON_Delete(name);
    return path;
}

static const cJSON *try_config(const char *path, const char *movement) {
    program_run run = NAVGATE("replay", path, "--json", "--config", config_with(movement));
    assert_status(run, 0);
    return json_of(run);
}

TEST(the_kept_journal_reaches_the_same_verdicts) {
    program_run run = NAVGATE("replay", FIXTURE, "--map", YARD_MAP);
    if (run.status != 0)
        print_error("If the rules changed on purpose, run: make journal-fixture\n");
    assert_status(run, 0);
    assert_contains(run.out, "verdicts are the same");
    assert_contains(run.out, "0:02.000  agent 2  violation");
    assert_contains(run.out, "claimed 12,0,3, expected 4,0,3");
}

TEST(a_journal_that_begins_at_a_snapshot_replays) {
    recorded_room *match = recorded_room_new("before", PLAIN_NAMES, movement_settings_default());
    const vec3 waypoint = {25000, 0, 3000};
    spawn_agent_input guard = {1, 0, "", {true, {2000, 0, 2000}}, .speed = 4000};
    move_intent patrol = {1, .strategy = STRATEGY_NAV_MOVE, .target = guard.position, .loop = true,
                          .waypoints = {&waypoint, 1, NULL}};
    recorded_room_apply(match, (room_input){INPUT_SPAWN_AGENT, .spawn_agent = guard});
    recorded_room_apply(match, (room_input){INPUT_MOVE_AGENT, .move_agent.intent = patrol});
    recorded_room_wait(match, 5000);
    recorded_room_restart(match, "after", 3000);
    recorded_room_wait(match, 20000);
    recorded_room_apply(match, (room_input){INPUT_SET_DOOR, .set_door = {"gate", true}});
    const char *path = recorded_room_finish(match);
    program_run run = NAVGATE("replay", path);
    assert_status(run, 0);
    assert_contains(run.out, "verdicts are the same");
    assert_contains(run.out, "from a snapshot taken 3.000 s before");
    assert_true(member(json_of(NAVGATE("replay", path, "--json")), "move_count")->valueint >= 3);
    assert_status(NAVGATE("replay", path, "-o", scratch_path("after.html")), 0);

    FILE *stream = fopen(path, "rbe");
    problem why;
    journal_reader *reader = journal_reader_new(stream, &why);
    require(reader);
    ProtobufCBinaryData kept = journal_reader_header(reader)->restart->snapshot;
    assert_null(memmem(kept.data, kept.len, HOSTS_SECRET, strlen(HOSTS_SECRET)));
    journal_reader_free(reader);
    fclose(stream);
}

static void assert_opens_whole(const char *path) {
    const cJSON *json = json_of(NAVGATE("replay", path, "--map", YARD_MAP, "--json"));
    assert_string_equal(member(json, "room")->valuestring, MARKUP_ROOM);
    assert_near(member(json, "seconds")->valuedouble, 12, 0);
    assert_true(cJSON_IsNull(member(json, "cut_short")));
    const cJSON *first = member(cJSON_GetArrayItem(member(json, "violations"), 0), "recorded");
    assert_near(cJSON_GetArrayItem(member(first, "claimed"), 0)->valuedouble, 12, 0);
}

TEST(every_format_still_opens) {
    assert_opens_whole(FIRST_FORMAT);
    assert_opens_whole(SECOND_FORMAT);
}

TEST(an_agents_history_explains_its_refusals) {
    program_run run = NAVGATE("replay", scripted(), "--agent", "2", "--from", "2.5", "--to", "3.5");
    assert_status(run, 0);
    assert_contains(run.out, "refused: off_mesh (");
    assert_null(strstr(run.out, "violation ("));
}

TEST(times_are_taken_as_the_report_prints_them) {
    const cJSON *found = member(
        json_of(NAVGATE("replay", scripted(), "--json", "--from", "0:02.001", "--to", "1:00")),
        "violations");
    assert_int_equal(cJSON_GetArraySize(found), 1);
    assert_near(member(found->child, "time")->valuedouble, 5, 0);
    assert_status(NAVGATE("replay", scripted(), "--from", "1:00", "--to", "59"), 2);
    assert_status(NAVGATE("replay", scripted(), "--from", "1:-5"), 2);
}

TEST(a_config_that_lacks_a_profile_is_told_so) {
    const char *config = scratch_file("lacking.json", "{\"maps\": {\"yard\": \"yard.json\"}}");
    program_run run = NAVGATE("replay", scripted(), "--config", config, "--agent", "3");
    assert_contains(run.out, "lacks the match's profile \"" MARKUP_PROFILE);
    assert_contains(run.out, "would be  spawn_agent 5 refused: not_found");
}

TEST(another_map_is_refused_until_the_right_one_is_given) {
    const char *other = JOURNAL_FIXTURES "yard.obj";
    assert_one_line_failure(NAVGATE("replay", FIXTURE, "--map", other), "the map differs", "--map");
    assert_one_line_failure(NAVGATE("replay", FIXTURE), "does not load", "--map FILE");
    assert_status(NAVGATE("replay", FIXTURE, "--map", other, "--map", YARD_MAP), 0);
}

TEST(verdicts_that_the_rules_would_not_reach_fail_the_replay) {
    recorded_room *match =
        recorded_room_new("unrecorded", PLAIN_NAMES, movement_settings_default());
    room_input spawn = {.kind = INPUT_SPAWN_AGENT,
                        .spawn_agent = {1, 0, "", {true, {1000, 0, 1000}}, .speed = 5000}};
    journal *kept = match->journal;
    match->journal = NULL;
    recorded_room_apply(match, spawn);
    match->journal = kept;
    recorded_room_apply(match, spawn);
    program_run run = NAVGATE("replay", recorded_room_finish(match));
    assert_one_line_failure(run, "not those recorded", "the release that recorded it");
    assert_contains(run.out, "recorded  spawn_agent 2 refused: already_exists");
    assert_contains(run.out, "replayed  spawn_agent 2 done");
}

TEST(the_same_settings_in_a_config_change_nothing) {
    assert_int_equal(member(try_config(scripted(), ""), "change_count")->valueint, 0);
}

// An epoch that the recorded client never heard of must not make all its later requests stale.
static void assert_only_first_claim_changes(const cJSON *json, const char *side_with_violation) {
    assert_null(cJSON_GetObjectItem(member(json, "refusals"), "stale_epoch"));
    const cJSON *first = cJSON_GetArrayItem(member(json, "changes"), 0);
    assert_near(member(first, "time")->valuedouble, 1, 0);
    assert_int_equal(member(first, "agent")->valueint, 2);
    assert_string_equal(member(member(first, side_with_violation), "kind")->valuestring,
                        "violation");
    assert_int_equal(member(json, "change_count")->valueint, 2); // And the move that it corrected.
}

TEST(a_stricter_config_shows_the_claim_that_would_fail) {
    assert_only_first_claim_changes(try_config(scripted(), "\"lag_credit_ms\": 100"), "replayed");
}

TEST(a_looser_config_shows_the_claim_that_would_pass) {
    movement_settings strict = movement_settings_default();
    strict.lag_credit_ms = 100;
    assert_only_first_claim_changes(
        try_config(record_scripted_match("strict", MARKUP_NAMES, strict), ""), "recorded");
}

// With fewer moves a second, the second one still waits when the recorded room falls quiet.
TEST(days_of_quiet_are_no_damage_under_other_settings) {
    recorded_room *match = recorded_room_new("quiet", PLAIN_NAMES, movement_settings_default());
    const room_input opening[] = {
        {INPUT_ADMIT_PLAYER, .admit_player = {1}},
        {INPUT_PLAYER_CONNECTED, .player_id = 1},
        {INPUT_SPAWN_AGENT, .spawn_agent = {1, 1, "", {true, {1000, 0, 1000}}, .speed = 5000}},
    };
    for (size_t i = 0; i < COUNT_OF(opening); i++)
        recorded_room_apply(match, opening[i]);
    for (uint32_t sequence = 1; sequence <= 2; sequence++) {
        move_intent move = {.agent_id = 1,
                            .sequence = sequence,
                            .epoch = match->epochs[1],
                            .strategy = STRATEGY_NAV_MOVE,
                            .target = {true, {1000 + 100 * (int32_t)sequence, 0, 1000}}};
        recorded_room_apply(match, (room_input){INPUT_CLIENT_MOVE, 1, .move = move});
        recorded_room_wait(match, 100);
    }
    recorded_room_wait(match, 3 * 24 * 3600 * 1000);
    const cJSON *json = try_config(recorded_room_finish(match), "\"moves_per_second\": 1");
    assert_near(member(json, "seconds")->valuedouble, 3 * 24 * 3600 + 0.2, 0.001);
    assert_int_equal(member(json, "change_count")->valueint, 0);
}

// A chase wakes its room four times a second, so a leap of the clock would make a replay crawl.
TEST(days_without_input_in_a_chase_are_damage) {
    recorded_room *match = recorded_room_new("leap", PLAIN_NAMES, movement_settings_default());
    recorded_room_apply(
        match, (room_input){INPUT_PLACE_PART,
                            .place_part = {"raft", .position = {true, {400000, 0, 8000}}}});
    recorded_room_wait(match, 1000);
    const room_input opening[] = {
        {INPUT_SPAWN_AGENT, .spawn_agent = {1, 0, "", {true, {28000, 0, 10000}}, .speed = 1}},
        {INPUT_MOVE_AGENT, .move_agent.intent = {.agent_id = 1,
                                                 .strategy = STRATEGY_NAV_MOVE,
                                                 .target = {true, {401000, 0, 10000}}}},
        {INPUT_SPAWN_AGENT, .spawn_agent = {2, 0, "", {true, {5000, 0, 1000}}, .speed = 1}},
        {INPUT_MOVE_AGENT,
         .move_agent.intent = {.agent_id = 2, .strategy = STRATEGY_NAV_MOVE, .target_agent = 1}},
    };
    for (size_t i = 0; i < COUNT_OF(opening); i++)
        recorded_room_apply(match, opening[i]);
    match->now += 3 * 24 * 3600 * 1000;
    recorded_room_apply(match, (room_input){.kind = INPUT_ADVANCE});
    assert_one_line_failure(NAVGATE("replay", recorded_room_finish(match)), "clock leaps ahead",
                            "copy it again");
}

TEST(a_file_that_is_no_good_gets_one_line) {
    file_bytes bytes;
    problem why;
    require(file_read(scripted(), 1 << 20, &bytes, &why));
    bytes.data[bytes.size / 2] ^= 0x10;
    const char *damaged = scratch_bytes("damaged.journal", bytes.data, bytes.size);
    free(bytes.data);
    assert_one_line_failure(NAVGATE("replay", damaged), "damaged", "copy it again");
    assert_one_line_failure(NAVGATE("replay", YARD_MAP), "not a journal", "journal.directory");
    assert_one_line_failure(NAVGATE("replay", scratch_file("empty", "")), "ends before", "copy it");
    assert_one_line_failure(NAVGATE("replay", "tests"), "Is a directory", "check the path");
    assert_one_line_failure(NAVGATE("replay", "missing"), "No such file", "check the path");
    assert_status(NAVGATE("replay", damaged, "-o", damaged), 2);
}

TEST(names_stay_text_in_a_terminal_and_in_the_page) {
    recorded_room *match = recorded_room_new("escape", (match_names){"a\x1b[2J\n\xff", "ogre"},
                                             movement_settings_default());
    assert_contains(NAVGATE("replay", recorded_room_finish(match)).out, "Room        a?[2J??\n");

    const char *path = scratch_path("match.html");
    assert_status(NAVGATE("replay", scripted(), "-o", path), 0);
    const char *html = await_file_text(path, "\\u003c/script>\\u003cimg");
    assert_null(strstr(html, "<img"));
    assert_null(strstr(html, "<b id"));
    assert_null(strstr(html, "://"));
}

TEST(the_page_shows_a_glide_that_no_player_saw) {
    recorded_room *match = recorded_room_new("unseen", PLAIN_NAMES, movement_settings_default());
    recorded_room_apply(
        match, (room_input){INPUT_PLACE_PART, .place_part = {.part = "raft",
                                                             .position = {true, {22000, 0, 0}},
                                                             .duration = 4321}});
    const char *path = scratch_path("unseen.html");
    assert_status(NAVGATE("replay", recorded_room_finish(match), "-o", path), 0);
    assert_contains(await_file_text(path, "</script>"), "\"duration\":4321");
}

static optional_vec3 any_point(random_state *random) {
    return (optional_vec3){
        random_below(random, 16) != 0,
        {(int32_t)random_below(random, 32000), 0, (int32_t)random_below(random, 21000)}};
}

static move_intent any_move(const recorded_room *match, random_state *random, uint32_t agent_id) {
    move_intent move = {.agent_id = agent_id, .epoch = match->epochs[agent_id]};
    move.sequence = 1 + random_below(random, 50);
    move.strategy = random_below(random, 2) ? STRATEGY_NAV_MOVE : random_below(random, 13);
    move.target = any_point(random);
    move.grant_id = random_below(random, 8) == 0;
    move.source.is_set = room_agent_position(match->room, agent_id, &move.source.value);
    move.source.value.x += (int32_t)random_below(random, 3000);
    return move;
}

static room_input any_input(const recorded_room *match, random_state *random) {
    uint32_t id = 1 + random_below(random, 4), small = random_below(random, 3);
    const char *profile = small ? "" : MARKUP_PROFILE;
    optional_vec3 from = any_point(random), to = any_point(random);
    move_intent move = any_move(match, random, id);
    const room_input choices[] = {
        {INPUT_ADMIT_PLAYER, .admit_player = {id, small}},
        {INPUT_PLAYER_CONNECTED, .player_id = id},
        {INPUT_MAP_LOADED, id, .map_version = map_version(match->map)},
        {INPUT_SPAWN_AGENT, .spawn_agent = {id, id, profile, from, .speed = 5000}},
        {INPUT_MOVE_AGENT, .move_agent.intent = move},
        {small ? INPUT_GET_AGENT : INPUT_DESPAWN_AGENT, .despawn_agent.agent_id = id},
        {INPUT_SET_SPEED, .set_speed = {id, 2000 + 3000 * small}},
        {INPUT_SET_CONDITION, .set_condition = {id, small, 200}},
        {INPUT_SET_PROFILE, .set_profile = {id, profile}},
        {INPUT_GRANT, .grant = {id, 1, STRATEGY_DASH + small, 5000, 20000, 900, false}},
        {INPUT_SET_DOOR, .set_door = {"gate", small == 0}},
        {INPUT_PLACE_PART, .place_part = {"raft", small == 0, from}},
        {small ? INPUT_GET_ROOM : INPUT_CHANGE_MAP,
         .change_map.map = {"", match->map, match->settings}},
        {INPUT_FIND_PATH, .find_path = {profile, from, to}},
        {INPUT_RANDOM_POINT, .random_point = {profile, from, .max_distance = 9000}},
    };
    uint32_t choice = random_below(random, 2 * COUNT_OF(choices));
    return choice < COUNT_OF(choices) ? choices[choice]
                                      : (room_input){INPUT_CLIENT_MOVE, id, .move = move};
}

TEST(a_random_match_with_late_and_refused_jobs_replays_the_same) {
    recorded_room *match = recorded_room_new("random", MARKUP_NAMES, movement_settings_default());
    random_state random = {1};
    uint32_t refused_jobs = 0;
    for (int i = 0; i < 6000; i++) {
        recorded_room_apply(match, any_input(match, &random));
        if (match->jobs.count && random_below(&random, 6) == 0) {
            room_job *job = match->jobs.items[--match->jobs.count];
            recorded_room_apply(match, (room_input){INPUT_JOB_DONE, .job_done = {job, true}});
            refused_jobs++;
        }
        recorded_room_wait(match, random_below(&random, 2) ? random_below(&random, 80) : 0);
    }
    uint32_t violation_count = match->violation_count;
    assert_true(refused_jobs > 10 && violation_count > 10);
    const char *path = recorded_room_finish(match);
    program_run run = NAVGATE("replay", path, "--json", "-o", scratch_path("random.html"));
    assert_status(run, 0);
    assert_status(NAVGATE("replay", path, "--from", "30", "-o", scratch_path("late.html")), 0);
    assert_int_equal(member(json_of(run), "violation_count")->valueint, violation_count);
    assert_int_equal(member(try_config(path, ""), "change_count")->valueint, 0);
    assert_true(member(try_config(path, "\"moves_per_second\": 2"), "change_count")->valueint > 0);
}

// Hiding an agent gets the same reply whoever sees it, so no verdict shows the difference.
TEST(a_message_that_went_to_other_players_fails_the_replay) {
    recorded_room *match = recorded_room_new("fog", PLAIN_NAMES, movement_settings_default());
    recorded_room_apply(match, (room_input){INPUT_ADMIT_PLAYER, .admit_player = {1, 0}});
    recorded_room_apply(match, (room_input){INPUT_PLAYER_CONNECTED, .player_id = 1});
    recorded_room_apply(
        match, (room_input){INPUT_SPAWN_AGENT,
                            .spawn_agent = {1, 0, "", {true, {1000, 0, 1000}}, .speed = 5000}});
    journal *kept = match->journal;
    match->journal = NULL;
    recorded_room_apply(match, (room_input){INPUT_SET_VISIBILITY, .set_visibility = {1, 1}});
    match->journal = kept;
    move_intent stop = {.agent_id = 1, .strategy = STRATEGY_STOP};
    recorded_room_apply(match, (room_input){INPUT_MOVE_AGENT, .move_agent.intent = stop});
    program_run run = NAVGATE("replay", recorded_room_finish(match));
    assert_status(run, 1);
    assert_contains(run.out, "what was sent");
    assert_contains(run.out, "1 verdict changed");
}

int main(void) {
    log_set_level(LEVEL_ERROR);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_kept_journal_reaches_the_same_verdicts),
        cmocka_unit_test(a_journal_that_begins_at_a_snapshot_replays),
        cmocka_unit_test(every_format_still_opens),
        cmocka_unit_test(an_agents_history_explains_its_refusals),
        cmocka_unit_test(times_are_taken_as_the_report_prints_them),
        cmocka_unit_test(a_config_that_lacks_a_profile_is_told_so),
        cmocka_unit_test(another_map_is_refused_until_the_right_one_is_given),
        cmocka_unit_test(verdicts_that_the_rules_would_not_reach_fail_the_replay),
        cmocka_unit_test(the_same_settings_in_a_config_change_nothing),
        cmocka_unit_test(a_stricter_config_shows_the_claim_that_would_fail),
        cmocka_unit_test(a_looser_config_shows_the_claim_that_would_pass),
        cmocka_unit_test(days_of_quiet_are_no_damage_under_other_settings),
        cmocka_unit_test(days_without_input_in_a_chase_are_damage),
        cmocka_unit_test(a_file_that_is_no_good_gets_one_line),
        cmocka_unit_test(names_stay_text_in_a_terminal_and_in_the_page),
        cmocka_unit_test(the_page_shows_a_glide_that_no_player_saw),

        cmocka_unit_test(a_random_match_with_late_and_refused_jobs_replays_the_same),
        cmocka_unit_test(a_message_that_went_to_other_players_fails_the_replay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
