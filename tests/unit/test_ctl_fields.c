// How `navgate ctl` reads and prints fields, on messages that it was not written for.
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "ctl_sample.pb-c.h"
#include "navgate/ctl/fields.h"
#include "support/navgated.h"
#include "support/program.h"

#define SCENE(...) scene_of(JSON_NAMES(__VA_ARGS__))

static Sample__Scene *scene_of(const char *const *assignments) {
    ProtobufCMessage *scene = keep_until_exit(message_new(&sample__scene__descriptor));
    problem why;
    for (; *assignments; assignments++)
        if (!message_assign(scene, *assignments, &why))
            fail_msg("%s", why.text);
    return (Sample__Scene *)scene;
}

static const char *text_of(cJSON *value) {
    return keep_until_exit(cJSON_PrintUnformatted(keep_until_exit(value)));
}

static Sample__Scene *two_props(void) {
    return SCENE("props.0.width=7", "props.0.outline.points=1,0,2", "props.0.outline.points=3,0,-4",
                 "props.1.labels=a,b", "props.1.labels=[c]", "props.1.solid",
                 "props.0.outline.width=0.5");
}

TEST(the_tag_decides_the_unit_and_the_name_does_not) {
    Sample__Scene *scene = SCENE("radius=50", "lift=-1.25", "border.width=2", "props.0.width=2",
                                 "times=1,18446744073709551615", "paces=0.1,2", "flee=3",
                                 "balance=-9223372036854775808", "conditions=dead,rooted");
    assert_int_equal(scene->radius, 50);
    assert_int_equal(scene->lift, -1250);
    assert_int_equal(scene->border->width, 2000);
    assert_int_equal(scene->props[0]->width, 2);
    assert_int_equal(scene->flee, 3000);
    assert_near(scene->paces[0], 100, 0);
    assert_contains(text_of(message_to_json(&scene->base)),
                    "\"radius\":50,\"lift\":-1.25,\"times\":[1,18446744073709551615],"
                    "\"paces\":[0.1,2],\"balance\":-9223372036854775808,"
                    "\"conditions\":[\"dead\",\"rooted\"],\"flee\":3}");
}

TEST(paths_fill_nested_lists_and_their_json_is_taken_back) {
    Sample__Scene *scene = two_props();
    assert_int_equal(scene->props[0]->outline->points[1]->z, -4000);
    const char *props = "[{\"width\":7,\"outline\":{\"width\":0.5,\"points\":[[1,0,2],[3,0,-4]]},"
                        "\"labels\":[],\"solid\":false},"
                        "{\"width\":0,\"labels\":[\"a,b\",\"[c]\"],\"solid\":true}]";
    const char *shown = text_of(message_to_json(&scene->base));
    assert_contains(shown, props);
    Sample__Scene *again = SCENE(keep_until_exit(memory_format("props=%s", props)));
    assert_string_equal(text_of(message_to_json(&again->base)), shown);
}

TEST(nested_lists_are_listed_and_printed) {
    const char *forms = text_of(message_forms(&sample__scene__descriptor));
    assert_contains(forms, "\"props.N.width\":\"N\",\"props.N.outline.width\":\"METRES\"");
    assert_contains(forms, "\"radius\":\"PERCENT\"");
    cJSON *event = cJSON_CreateObject();
    cJSON_AddItemToObject(event, "scene", message_to_json(&two_props()->base));
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    print_event(out, event);
    print_outline(out, event, 0);
    fclose(out);
    assert_contains(text, "scene props.0.width=7 props.0.outline.width=0.5 "
                          "props.0.outline.points=1,0,2 > 3,0,-4 ");
    assert_contains(text, "  props:\n    width: 7\n    outline:\n      width: 0.5\n");
    free(text);
    cJSON_Delete(event);
}

TEST(a_bad_path_or_value_is_refused_with_the_remedy) {
    static const char *const bad[][2] = {
        {"props.1.width=1", "next item is props.0"},
        {"props.width=1", "next item is props.0"},
        {"props.0=1", "props.0.FIELD=VALUE"},
        {"border.depth=1", "it takes width, points"},
        {"border.width=-1", "border.width=METRES"},
        {"border=3", "border=JSON"},
        {"lift.x=1", "no fields of its own"},
        {"lift=-2147483.649", "lift=METRES"},
        {"lift=--1", "lift=METRES"},
        {"radius=0.5", "radius=PERCENT"},
        {"paces=1e36", "METRES_PER_SECOND"},
        {"balance=9223372036854775808", "balance=N"},
        {"zone.width=1", "flee or zone, not both"},
        {"props=[{", "props: "},
        {"props=[1]", "props=JSON"},
        {"props={\"labels\":[null]}", "labels=TEXT"},
        {"props={\"outline\":{\"points\":[[1,\"x\",2]]}}", "props: outline: "},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        ProtobufCMessage *scene = message_new(&sample__scene__descriptor);
        problem why;
        assert_true(message_assign(scene, "flee=1", &why));
        assert_false(message_assign(scene, bad[i][0], &why));
        assert_contains(why.text, bad[i][1]);
        navgate_free(scene);
    }
}

TEST(a_number_without_a_known_unit_fails_the_build) {
    static const char *const bad[][2] = {
        {"uint32 reach = 1;", "reach needs a comment"},
        {"repeated float reach = 1;  // In [mm].", "reach needs a comment"},
        {"sint64 reach = 1;  // [feet]", "[mm], [mm/s]"},
        {"uint32 reach = 1;  // [mm steps]", "repeated sint32"},
        {"uint32 a = 1; uint32 b = 2;  // [mm]", "a line of its own"},
        {"bool a = 1;uint32 b = 2;", "a line of its own"},
        {"\tuint32\treach = 1;", "reach needs a comment"},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        const char *text = keep_until_exit(memory_format("message M {\n  %s\n}\n", bad[i][0]));
        program_run run =
            RUN("awk", "-f", "tools/navgate/ctl/units.awk", scratch_file("bad.proto", text));
        assert_status(run, 1);
        assert_contains(run.err, "bad.proto:2: ");
        assert_contains(run.err, bad[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tag_decides_the_unit_and_the_name_does_not),
        cmocka_unit_test(paths_fill_nested_lists_and_their_json_is_taken_back),
        cmocka_unit_test(nested_lists_are_listed_and_printed),
        cmocka_unit_test(a_bad_path_or_value_is_refused_with_the_remedy),
        cmocka_unit_test(a_number_without_a_known_unit_fails_the_build),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
