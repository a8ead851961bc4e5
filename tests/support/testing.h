// cmocka, and the files that tests read and write. For a test program's main thread.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

// cmocka's assertions return as far as the analyser can tell; this one is known not to.
#define require(condition) ((condition) ? (void)0 : stop_test(__FILE__, __LINE__, #condition))
__attribute__((noreturn)) void stop_test(const char *file, int line, const char *condition);

// Ends the test as skipped; tests/run.sh prints the reason.
__attribute__((noreturn)) void skip_because(const char *reason);

#define assert_near(actual, expected, tolerance)                                                   \
    check_near((double)(actual), (double)(expected), (double)(tolerance), __FILE__, __LINE__)
void check_near(double actual, double expected, double tolerance, const char *file, int line);

#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
void check_contains(const char *text, const char *part, const char *file, int line);

// These paths stay valid until the program exits.

// A sample navmesh, such as "detour/et_map1.bin". Skips the test when the samples are missing, so
// call it before allocating.
const char *sample_path(const char *name);
// A built program: "navgate" or "navgated".
const char *program_path(const char *name);
// A name in a folder of this program's own, which is removed at exit.
const char *scratch_path(const char *name);
// Writes such a file, making its folders.
const char *scratch_file(const char *name, const char *text);
const char *scratch_bytes(const char *name, const void *data, size_t size);
