#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/navgated.h"
#include "support/program.h"

// A copy of the programs and the arena, laid out as an installation. Returns its `navgate`.
static const char *install(void) {
    scratch_file("the prefix/bin/placeholder", "");
    scratch_file("the prefix/share/navgate/placeholder", "");
    assert_status(RUN("cp", program_path("navgate"), program_path("navgated"),
                      scratch_path("the prefix/bin")),
                  0);
    assert_status(RUN("cp", "-r", "navdata", scratch_path("the prefix/share/navgate")), 0);
    return scratch_path("the prefix/bin/navgate");
}

TEST(the_demo_narrates_every_verdict_and_leaves_nothing_behind) {
    const char *temporary = scratch_path("temporary");
    require(mkdir(temporary, 0700) == 0 && setenv("TMPDIR", temporary, 1) == 0);
    program_run run = RUN(install(), "demo");
    unsetenv("TMPDIR");
    assert_status(run, 0);
    assert_string_equal(run.err, "");
    const char *rest = run.out;
    for (const char **part =
             (const char *[]){"Routed round", "SPEED_CLAMPED", "OFF_MESH", "INCOMPLETE_PATH",
                              "STALE_VERSION", "put back", "hop", "Left alone", "Rerouted",
                              "Cut out", "Surrounded", "All 11 verdicts", NULL};
         *part; part++) {
        assert_contains(rest, *part);
        rest = strstr(rest, *part);
    }
    assert_int_equal(rmdir(temporary), 0);
}

TEST(the_demo_fails_when_a_verdict_is_not_as_told) {
    const char *navgate = install();
    scratch_file("the prefix/share/navgate/navdata/arena.json",
                 "v 0 0 0\nv 0 0 30\nv 40 0 30\nv 40 0 0\nf 1 2 3 4\n");
    program_run run = RUN(navgate, "demo", "--json");
    assert_status(run, 1);
    assert_contains(run.err, "expected a route that bends round the pillar");
    assert_string_equal(run.out, "");
}

TEST(the_demo_says_what_keeps_it_from_starting) {
    const char *navgate = install();
    scratch_file("the prefix/share/navgate/navdata/arena.navmesh", "");
    program_run run = RUN(navgate, "demo");
    assert_status(run, 1);
    assert_contains(run.err, "arena.navmesh");
    require(unlink(scratch_path("the prefix/bin/navgated")) == 0);
    run = RUN(navgate, "demo");
    assert_status(run, 1);
    assert_contains(run.err, "bin/navgated: No such file");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_demo_narrates_every_verdict_and_leaves_nothing_behind),
        cmocka_unit_test(the_demo_fails_when_a_verdict_is_not_as_told),
        cmocka_unit_test(the_demo_says_what_keeps_it_from_starting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
