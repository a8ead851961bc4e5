// A clock that tests move forward instead of sleeping. fake_clock.c replaces the C library's
// monotonic and wall clocks: linked into a test program, or preloaded into the daemon (see
// navgated_skip_ms). The system knows nothing of it, so a wait until a moment on the monotonic
// clock, such as the journal writer's, lasts longer by all that has been skipped. Any thread.
#pragma once

#include <signal.h>
#include <stdint.h>

// Names a file of one 64-bit count of the milliseconds skipped, which another process may raise.
#define FAKE_CLOCK_VARIABLE "NAVGATE_FAKE_CLOCK"
// With that file, this signal does nothing but end a wait, so that the time is read again.
#define FAKE_CLOCK_SIGNAL SIGURG

// Moves this program's own clock.
void fake_clock_skip_ms(uint64_t duration);
// Takes back all that was skipped.
void fake_clock_reset(void);
