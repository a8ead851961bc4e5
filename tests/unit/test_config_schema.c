// The schema is walked to make configs at and past each of its bounds. It and the code must give
// each the same verdict.
#include <string.h>

#include "base/file.h"
#include "base/json.h"
#include "config/config.h"
#include "support/navgated.h"
#include "support/schema.h"

#define SCHEMA "config/navgate.schema.json"
#define TEXT(...) ((const char *)keep_until_exit(memory_format(__VA_ARGS__)))

static ARRAY(const char *) cases;

static const cJSON *at(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static const cJSON *read_schema(void) {
    problem why;
    return keep_until_exit(json_read_file(SCHEMA, &why));
}

static void put(cJSON *object, const char *key, cJSON *value) {
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    cJSON_AddItemToObject(object, key, value);
}

// A valid config with `value` at the dotted path. TLS keeps any address allowed.
static const char *config_with(const char *path, const char *value) {
    static unsigned count;
    cJSON *root = cJSON_Parse("{\"maps\": {\"a\": \"a\"}, \"listen\": {\"tls\": {\"certificate\": "
                              "\"c\", \"key\": \"k\"}}}"),
          *parent = root;
    for (const char *dot; (dot = strchr(path, '.')); path = dot + 1) {
        const char *key = TEXT("%.*s", (int)(dot - path), path);
        parent = at(parent, key) ? (cJSON *)at(parent, key) : cJSON_AddObjectToObject(parent, key);
    }
    put(parent, path, cJSON_CreateRaw(value));
    const char *text = keep_until_exit(cJSON_PrintUnformatted(root));
    cJSON_Delete(root);
    return scratch_file(TEXT("case-%u.json", count++), text);
}

static void add_case(const char *path, const char *value) {
    array_push(&cases, config_with(path, value));
}

typedef void visitor(const char *prefix, const cJSON *section);

static void each_section(const char *prefix, const cJSON *section, visitor *visit) {
    const cJSON *property, *each = at(section, "additionalProperties");
    if (at(section, "properties"))
        visit(prefix, section);
    if (cJSON_IsObject(each))
        each_section(TEXT("%sx.", prefix), each, visit);
    cJSON_ArrayForEach(property, at(section, "properties")) {
        each_section(TEXT("%s%s.", prefix, property->string), property, visit);
    }
}

static void add_bounds(const char *path, const cJSON *rule, const char *open, const char *close) {
    const cJSON *choice;
    cJSON_ArrayForEach(choice, at(rule, "enum")) {
        add_case(path, TEXT("%s\"%s\"%s", open, choice->valuestring, close));
    }
    if (!at(rule, "minimum"))
        return;
    double low = at(rule, "minimum")->valuedouble, high = at(rule, "maximum")->valuedouble;
    const double values[] = {low, high, low - 0.001, low - 1, high + 1, low + 1.5};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        add_case(path, TEXT("%s%.15g%s", open, values[i], close));
}

static void add_section_cases(const char *prefix, const cJSON *section) {
    const cJSON *rule;
    add_case(TEXT("%sunheard_of", prefix), "1");
    cJSON_ArrayForEach(rule, at(section, "properties")) {
        const char *path = TEXT("%s%s", prefix, rule->string);
        for (const char *const *value =
                 JSON_NAMES("null", "true", "\"\"", "\"x\"", "[]", "{}", "2");
             *value; value++)
            add_case(path, *value);
        add_bounds(path, rule, "", "");
        add_bounds(path, at(rule, "items"), "[", "]");
        add_bounds(path, at(rule, "additionalProperties"), "{\"7\": ", "}");
    }
}

static void add_text_cases(void) {
    for (const char *const *address =
             JSON_NAMES("0.0.0.0:0", "255.255.255.255:65535", "localhost:80", "[::1]:07400",
                        "[::ffff:10.0.0.1]:1", "1.2.3.4:65536", "1.2.3.256:1", "1.2.3:1",
                        "01.2.3.4:1", "1.2.3.4", ":1", "1.2.3.4:", "1.2.3.4:-1", "::1:1", "[]:1",
                        "[1.2.3.4]:1", "example.invalid:1");
         *address; address++)
        add_case("listen.clients", TEXT("\"%s\"", *address));
    for (const char *const *area =
             JSON_NAMES("0", "63", "64", "07", "-1", "+1", "", "Water", "2nd");
         *area; area++)
        add_case("profiles.x.costs", TEXT("{\"%s\": 2}", *area));
    for (int size = 64; size <= 65; size++) {
        add_case(TEXT("maps.%0*d", size, 0), "\"a\"");
        add_case(TEXT("profiles.%0*d", size, 0), "{}");
    }
    add_case("maps.", "\"a\"");
    add_case("maps.b", "\"\"");
    array_push(&cases, scratch_file("no-maps.json", "{}"));
    array_push(&cases, "config/navgate.json");
}

TEST(the_schema_accepts_what_the_code_accepts) {
    each_section("", read_schema(), add_section_cases);
    add_text_cases();
    bool *accepted = keep_until_exit(NEW(bool, cases.count));
    schema_judge(SCHEMA, cases.items, cases.count, accepted);
    uint32_t valid = 0;
    for (uint32_t i = 0; i < cases.count; i++) {
        problem why = {"the code accepts it"};
        config *settings = config_read(cases.items[i], &why);
        file_bytes file;
        if (accepted[i] != (settings != NULL) && file_read(cases.items[i], 9999, &file, &why))
            fail_msg("the schema disagrees on %s: %s", file.data, why.text);
        valid += accepted[i];
        config_free(settings);
    }
    assert_in_range(valid, 100, cases.count - 100);
}

// A key that resembles none is answered with the list of all.
static void compare_keys(const char *prefix, const cJSON *section) {
    problem why;
    const char *listed = "one of";
    const cJSON *rule;
    cJSON_ArrayForEach(rule, at(section, "properties")) {
        listed = TEXT("%s \"%s\"%s", listed, rule->string, rule->next ? "," : "?");
    }
    assert_null(config_read(config_with(TEXT("%s00000000", prefix), "1"), &why));
    assert_contains(why.text, listed);
}

TEST(the_schema_has_every_key) {
    each_section("", read_schema(), compare_keys);
}

static void assert_same_settings(const config *a, const config *b) {
    problem why;
    assert_true(config_can_replace(a, b, &why));
    assert_string_equal(a->secret_file, b->secret_file);
    assert_true(a->plaintext == b->plaintext && a->drain_ms == b->drain_ms &&
                a->log_level == b->log_level && a->journal_room_mb == b->journal_room_mb &&
                a->journal_total_mb == b->journal_total_mb);
    assert_memory_equal(&a->limits, &b->limits, sizeof a->limits);
    assert_memory_equal(&a->movement, &b->movement, offsetof(movement_settings, enforce) + 1);
    const agent_profile *p = a->profiles.items, *q = b->profiles.items;
    assert_true(p->sample_radius == q->sample_radius && p->sample_height == q->sample_height &&
                p->base_offset == q->base_offset && p->approach == q->approach &&
                p->ground.radius == q->ground.radius);
}

static void compare_defaults(const char *prefix, const cJSON *section) {
    problem why;
    const cJSON *rule;
    config *bare = config_read(config_with("$schema", "\"x\""), &why);
    cJSON_ArrayForEach(rule, at(section, "properties")) {
        if (!at(rule, "default"))
            continue;
        config *spelt = config_read(config_with(TEXT("%s%s", prefix, rule->string),
                                                keep_until_exit(cJSON_Print(at(rule, "default")))),
                                    &why);
        require(bare && spelt);
        assert_same_settings(bare, spelt);
        config_free(spelt);
    }
    config_free(bare);
}

TEST(the_schemas_defaults_are_the_codes) {
    each_section("", read_schema(), compare_defaults);
}

static void find_keys_in_manual(const char *prefix, const cJSON *section) {
    const char *page = strcmp(prefix, "limits.") == 0 ? "docs/limits.md" : "docs/configuration.md";
    const char *manual = await_file_text(page, "");
    const cJSON *rule;
    cJSON_ArrayForEach(rule, at(section, "properties")) {
        if (!at(rule, "properties"))
            assert_contains(manual, TEXT("%s`", rule->string));
    }
}

TEST(the_manual_has_every_key) {
    each_section("", read_schema(), find_keys_in_manual);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_schema_accepts_what_the_code_accepts),
        cmocka_unit_test(the_schema_has_every_key),
        cmocka_unit_test(the_manual_has_every_key),
        cmocka_unit_test(the_schemas_defaults_are_the_codes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
