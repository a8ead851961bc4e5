// The real daemon, on free loopback ports. It cannot outlive the test program, and everything here
// stays valid until that exits. A wait that passes PATIENCE_MS fails the test. Main thread only.
#pragma once

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <sys/types.h>

#include "support/testing.h"

enum {
    PATIENCE_MS = 60000
};

#define TEST_SECRET "a-secret-for-tests-0123456789abcdef"

typedef struct navgated {
    pid_t pid;                             // 0 once it has exited.
    const char *clients, *control, *admin; // HOST:PORT, from its ready line.
    const char *websocket;                 // The same, or "".
    const char *config_path, *secret_path, *log_path;
    const char *ca_file; // Set it to make peers use TLS.
    int status;          // Once it has exited: the exit status, or 128 plus the signal.
    size_t log_seen;
    const char *clock_path; // Set if it has a fake clock.
    _Atomic uint64_t *skipped_ms;
} navgated;

// `settings` is printf-formatted JSON members, with ' for ": "'maps': {'maze': '%s'}". They are
// laid over these defaults (those of `listen` one by one): three free ports, TEST_SECRET, no
// draining, and a map "flat", one square with x and z from 0 to 100 m. Relative paths name
// scratch files.
__attribute__((format(printf, 1, 2))) navgated *navgated_start(const char *settings, ...);
// The same in steps. Configuring a running daemon rewrites its file, for a reload.
navgated *navgated_new(void);
__attribute__((format(printf, 2, 3))) void navgated_configure(navgated *daemon,
                                                              const char *settings, ...);
// `in_child` may be NULL. It runs just before exec, to set limits or replace standard error.
void navgated_spawn(navgated *daemon, void (*in_child)(void));
void navgated_await_ready(navgated *daemon);

// The same daemon with the clock of clock/fake_clock.h. The second goes before navgated_spawn.
__attribute__((format(printf, 1, 2))) navgated *navgated_start_with_fake_clock(const char *settings,
                                                                               ...);
void navgated_fake_clock(navgated *daemon);
// Moves that clock forward, and wakes the daemon. It does not wait for what falls due.
void navgated_skip_ms(const navgated *daemon, uint64_t duration);

// All that it has logged so far. Valid until the next call about any log.
const char *navgated_log(const navgated *daemon);
// The next log line with this `event`, after those that earlier calls passed.
const cJSON *navgated_await_log(navgated *daemon, const char *event);
// The file of the next journal that its log says has started. It lasts until the program exits.
const char *navgated_await_journal(navgated *daemon);

int navgated_await_exit(navgated *daemon);
// SIGTERM, then requires exit status 0, so that a sanitizer's report fails the test.
void navgated_stop(navgated *daemon);
// For a group's teardown, whose failure cmocka does not count: exits the program instead.
void navgated_stop_or_exit(navgated *daemon);
void navgated_kill(navgated *daemon);
// Starts one that has exited again, on the ports that it had.
void navgated_restart(navgated *daemon);
// Starts another with the same config and ports, and does not wait for it.
navgated *navgated_succeed(const navgated *daemon);

// Any program, with both outputs in a file; it is killed when the test program exits.
pid_t background_start(const char *const *arguments, const char *output_path,
                       void (*in_child)(void));
// Its exit status, or 128 plus the signal.
int background_await_exit(pid_t child);
// Waits for `part` to be in a file, and returns the text, which is valid as navgated_log's is.
const char *await_file_text(const char *path, const char *part);

uint64_t test_clock_ms(void);
void test_sleep_ms(uint32_t duration);
// Frees `block` never, and keeps it from counting as a leak. Returns it.
void *keep_until_exit(void *block);

// Of all its threads, in the system too.
double process_cpu_seconds(pid_t process);
