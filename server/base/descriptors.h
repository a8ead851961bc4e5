// The process's limit on open files. Any thread.
#pragma once

#include <stdint.h>
#include <sys/resource.h>

static inline uint64_t descriptors_allowed(void) {
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    return files.rlim_cur;
}

// Raises it to the hard limit.
static inline void descriptors_allow_all(void) {
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}
