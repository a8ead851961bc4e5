#include "base/assert.h"

#include <stdio.h>
#include <stdlib.h>

bool assertions_are_on;

__attribute__((constructor)) static void read_environment(void) {
    assertions_are_on |= getenv(ASSERTIONS_VARIABLE) != NULL;
}

void assertion_failed(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: assertion failed: %s\n", file, line, condition);
    abort();
}
