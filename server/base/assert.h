// Checks of our own invariants. Input is refused, never asserted. Any thread.
//
// They are on in the tests, the simulator and the fuzzers, and in any program started with
// NAVGATE_ASSERTIONS in its environment. Otherwise a condition is not evaluated, so it may be slow
// and must have no effect.
#pragma once

#include <stdbool.h>

#define ASSERTIONS_VARIABLE "NAVGATE_ASSERTIONS"

// Set before main starts.
extern bool assertions_are_on;

__attribute__((noreturn, cold)) void assertion_failed(const char *file, int line,
                                                      const char *condition);

#define ASSERT(condition)                                                                          \
    (__builtin_expect(assertions_are_on, false) && !(condition)                                    \
         ? assertion_failed(__FILE__, __LINE__, #condition)                                        \
         : (void)0)
