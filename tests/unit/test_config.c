#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/config.h"
#include "config/secret.h"
#include "support/testing.h"

// `members` follow a "maps" key, with ' for ".
static config *read_with(const char *members, problem *why) {
    char *text = memory_format("{'maps': {'a': 'a.obj'}%s%s}", *members ? ", " : "", members);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    const char *path = scratch_file("site/navgate.json", text);
    free(text);
    return config_read(path, why);
}

static config *must_read(const char *members) {
    problem why;
    config *settings = read_with(members, &why);
    if (!settings)
        stop_test(__FILE__, __LINE__, why.text);
    return settings;
}

TEST(only_maps_is_required) {
    config *settings = must_read("");
    assert_string_equal(address_format(&settings->listen[PORT_CLIENTS]).text, "127.0.0.1:7400");
    assert_string_equal(address_format(&settings->listen[PORT_CONTROL]).text, "127.0.0.1:7401");
    assert_string_equal(address_format(&settings->listen[PORT_ADMIN]).text, "127.0.0.1:7402");
    assert_string_equal(settings->secret_file, scratch_path("site/navgate.secret"));
    assert_string_equal(settings->maps.items[0].path, scratch_path("site/a.obj"));
    assert_int_equal(settings->profiles.count, 1);
    assert_string_equal(settings->profiles.items[0].name, "default");
    assert_int_equal(settings->profiles.items[0].ground.areas, UINT64_MAX);
    assert_int_equal(settings->movement.leash, 5000);
    assert_true(settings->movement.enforce);
    assert_int_equal(settings->drain_ms, 25000);
    assert_int_equal(settings->log_level, LEVEL_INFO);
    assert_false(settings->uses_tls[PORT_CLIENTS] || settings->journal_directory);
    config_free(settings);
}

TEST(named_profiles_replace_the_default_one) {
    config *settings = must_read(
        "'profiles': {'enemy': {'areas': [0, 2, 63], 'costs': {'2': 2.5}, 'agent_type': -7,"
        "'strategies': ['nav_move', 'fly'], 'sample_radius': 0.57, 'base_offset': -1.001,"
        "'unreachable': 'approach'}}");
    const agent_profile *enemy = &settings->profiles.items[0];
    assert_int_equal(settings->profiles.count, 1);
    assert_string_equal(enemy->name, "enemy");
    assert_int_equal(enemy->ground.areas, 0x8000000000000005u);
    assert_true(enemy->ground.costs[2] == 2.5f && enemy->ground.costs[0] == 0);
    assert_true(enemy->ground.agent_type.is_set && enemy->ground.agent_type.id == -7);
    assert_int_equal(enemy->strategies,
                     STRATEGY_BIT(STRATEGY_NAV_MOVE) | STRATEGY_BIT(STRATEGY_FLY));
    assert_int_equal(enemy->sample_radius, 570);
    assert_int_equal(enemy->sample_height, 1000);
    assert_int_equal(enemy->base_offset, -1001);
    assert_true(enemy->approach);
    config_free(settings);
}

TEST(a_refusal_names_the_file_the_key_and_the_remedy) {
    const char *cases[][2] = {
        {"'movment': {}", "movment: unknown key; did you mean \"movement\"?"},
        {"'movement': {'leash': '5'}", "movement.leash: is \"5\"; give a number from 0 to"},
        {"'profiles': {'e': {'costs': {'2': 0.5}}}", "profiles.e.costs.2: is 0.5; give a number"},
        {"'profiles': {'e': {'costs': {'2': -1}}}", "profiles.e.costs.2: is -1"},
        {"'profiles': {'e': {'costs': {'2': NaN}}}", "line 1"},
        {"'profiles': {'e': {'costs': {'64': 2}}}", "profiles.e.costs.64: not an area"},
        {"'profiles': {'e': {'areas': [0, 64]}}", "profiles.e.areas[1]: is 64"},
        {"'profiles': {'e': {'strategies': ['navmove']}}", "give \"nav_move\""},
        {"'listen': {'clients': '7400'}", "listen.clients: not an address"},
        {"'listen': {'clients': '0.0.0.0:7400'}", "set listen.tls, or listen.plaintext"},
        {"'listen': {'control': '[::]:7401'}", "listen.control: [::]:7401 is beyond loopback"},
        {"'listen': {'control': '10.0.0.1:1', 'tls': {'certificate': 'c', 'key': 'k', "
         "'control': false}}",
         "listen.control: 10.0.0.1:1 is beyond loopback"},
        {"'listen': {'tls': {'certificate': 'c'}}", "listen.tls.key: missing"},
        {"'listen': {'admin': 'localhost:7400'}", "is listen.clients too"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        problem why;
        assert_null(read_with(cases[i][0], &why));
        assert_contains(why.text, "site/navgate.json: ");
        assert_contains(why.text, cases[i][1]);
    }
}

TEST(tls_or_plaintext_opens_ports_beyond_loopback) {
    config_free(must_read("'listen': {'clients': '0.0.0.0:7400', 'plaintext': true}"));
    config_free(must_read("'listen': {'admin': '0.0.0.0:7402', 'clients': '[::1]:7400'}"));
    config *settings =
        must_read("'listen': {'clients': '[::]:7400', 'tls': {'certificate': '/c', 'key': 'k'}}");
    assert_true(settings->uses_tls[PORT_CLIENTS] && settings->uses_tls[PORT_CONTROL]);
    assert_string_equal(settings->certificate_file, "/c");
    config_free(settings);
}

TEST(a_setting_that_needs_a_restart_is_named) {
    const char *cases[][2] = {
        {"'listen': {'admin': '127.0.0.1:1'}", "listen.admin: changing it needs a restart"},
        {"'listen': {'tls': {'certificate': 'c', 'key': 'k'}}", "listen.tls: "},
        {"'workers': 3", "workers: "},
        {"'journal': {'directory': 'j'}", "journal: "},
    };
    problem why;
    config *running = must_read(""), *next = must_read("'drain_seconds': 1");
    assert_true(config_can_replace(running, next, &why));
    config_free(next);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        next = must_read(cases[i][0]);
        assert_false(config_can_replace(running, next, &why));
        assert_contains(why.text, cases[i][1]);
        config_free(next);
    }
    config_free(running);
}

TEST(a_missing_secret_is_made_private_and_random) {
    const char *path = scratch_path("one.secret"), *other = scratch_path("other.secret");
    control_secret made, again;
    problem why;
    struct stat status;
    assert_true(secret_check(path, &why));
    assert_int_equal(access(path, F_OK), -1);
    assert_true(secret_load(path, &made, &why) && secret_load(other, &again, &why));
    require(stat(path, &status) == 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    char *text = secret_read_text(path, &why);
    assert_int_equal(strlen(text), 64);
    assert_true(secret_matches(&made, text));
    assert_false(secret_matches(&again, text));
    assert_true(secret_load(path, &again, &why) && secret_matches(&again, text));
    free(text);
}

TEST(white_space_around_a_secret_is_not_part_of_it) {
    control_secret secret;
    problem why;
    assert_true(secret_load(scratch_file("s", "\xef\xbb\xbf \topen sesame\r\n"), &secret, &why));
    assert_true(secret_matches(&secret, "open sesame"));
    assert_false(secret_matches(&secret, "open sesam") || secret_matches(&secret, ""));
    assert_false(secret_load(scratch_file("s", " \n"), &secret, &why));
    assert_contains(why.text, "not a secret");
    assert_false(secret_load(scratch_bytes("s", "\0abc", 4), &secret, &why));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_maps_is_required),
        cmocka_unit_test(named_profiles_replace_the_default_one),
        cmocka_unit_test(a_refusal_names_the_file_the_key_and_the_remedy),
        cmocka_unit_test(tls_or_plaintext_opens_ports_beyond_loopback),
        cmocka_unit_test(a_setting_that_needs_a_restart_is_named),
        cmocka_unit_test(a_missing_secret_is_made_private_and_random),
        cmocka_unit_test(white_space_around_a_secret_is_not_part_of_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
