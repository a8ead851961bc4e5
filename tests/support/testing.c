#include "support/testing.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"

static ARRAY(char *) kept_paths;
static char scratch_folder[] = "/tmp/navgate-test-XXXXXX";
static pid_t scratch_owner;

void stop_test(const char *file, int line, const char *condition) {
    print_error("%s is false\n", condition);
    _fail(file, line);
    abort();
}

void skip_because(const char *reason) {
    print_message("[  REASON  ] %s\n", reason);
    skip();
    abort();
}

void check_near(double actual, double expected, double tolerance, const char *file, int line) {
    if (!(fabs(actual - expected) <= tolerance)) {
        print_error("%.9g is not within %g of %.9g\n", actual, tolerance, expected);
        _fail(file, line);
    }
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (!text || !strstr(text, part)) {
        print_error("\"%s\" is not in: %s\n", part, text ? text : "(null)");
        _fail(file, line);
    }
}

static const char *kept_path(const char *folder, const char *name) {
    array_push(&kept_paths, memory_format("%s/%s", folder, name));
    return *array_last(&kept_paths);
}

const char *sample_path(const char *name) {
    const char *folder = getenv("NAVGATE_NAVMESHES");
    if (!folder || access(folder, R_OK) != 0)
        skip_because("the sample navmeshes are missing; use make test NAVMESHES=DIR");
    return kept_path(folder, name);
}

const char *program_path(const char *name) {
    const char *folder = getenv("NAVGATE_BIN");
    return kept_path(folder ? folder : "build/bin", name);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_scratch_folder(void) {
    if (getpid() == scratch_owner)
        nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name) {
    if (!scratch_owner) {
        require(mkdtemp(scratch_folder));
        scratch_owner = getpid();
        atexit(remove_scratch_folder);
    }
    return kept_path(scratch_folder, name);
}

const char *scratch_bytes(const char *name, const void *data, size_t size) {
    const char *path = scratch_path(name);
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/')) {
        char *folder = memory_format("%s/%.*s", scratch_folder, (int)(slash - name), name);
        mkdir(folder, 0700);
        free(folder);
    }
    FILE *file = fopen(path, "wb");
    require(file);
    require(size == 0 || fwrite(data, 1, size, file) == size);
    require(fclose(file) == 0);
    return path;
}

const char *scratch_file(const char *name, const char *text) {
    return scratch_bytes(name, text, strlen(text));
}
