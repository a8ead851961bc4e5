#include "clock/fake_clock.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static _Atomic uint64_t own_count, *skipped_ms = &own_count;

static void end_wait(int signal_number) {
    (void)signal_number;
}

__attribute__((constructor)) static void share_count(void) {
    const char *path = getenv(FAKE_CLOCK_VARIABLE);
    if (!path)
        return;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    void *shared = mmap(NULL, sizeof own_count, PROT_READ, MAP_SHARED, fd, 0);
    if (shared == MAP_FAILED)
        abort();
    close(fd);
    skipped_ms = shared;
    signal(FAKE_CLOCK_SIGNAL, end_wait);
}

void fake_clock_skip_ms(uint64_t duration) {
    own_count += duration;
}

void fake_clock_reset(void) {
    own_count = 0;
}

static void add_skipped(struct timespec *moment) {
    uint64_t nanoseconds = (uint64_t)moment->tv_nsec + *skipped_ms * 1000000;
    moment->tv_sec += (time_t)(nanoseconds / 1000000000);
    moment->tv_nsec = (long)(nanoseconds % 1000000000);
}

// These ask the system directly, since a sanitizer may call them before dlsym is safe.

int clock_gettime(clockid_t clock_id, struct timespec *tp) {
    int status = (int)syscall(SYS_clock_gettime, clock_id, tp);
    if (status == 0 && (clock_id == CLOCK_MONOTONIC || clock_id == CLOCK_MONOTONIC_COARSE ||
                        clock_id == CLOCK_REALTIME))
        add_skipped(tp);
    return status;
}

time_t time(time_t *timer) {
    struct timespec now = {0};
    syscall(SYS_clock_gettime, CLOCK_REALTIME, &now);
    add_skipped(&now);
    if (timer)
        *timer = now.tv_sec;
    return now.tv_sec;
}
