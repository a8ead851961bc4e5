// Linked into every test, the simulator and the fuzzers. The programs that they start inherit it.
#include <stdlib.h>

#include "base/assert.h"

__attribute__((constructor)) static void turn_assertions_on(void) {
    assertions_are_on = true;
    setenv(ASSERTIONS_VARIABLE, "1", 1);
}
