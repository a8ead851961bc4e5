// A query spends most of its time waiting for memory, so it asks early for what it will read.
// Any thread.
#pragma once

#include <stddef.h>

#define CACHE_LINE_BYTES 64
// The processor follows a longer run by itself.
#define FETCH_BYTE_LIMIT 768

static inline void fetch_line(const void *at) {
    __builtin_prefetch(at);
    // GCC drops every call of a function that does nothing but prefetch.
    __asm__ volatile("");
}

static inline void fetch_ahead(const void *start, size_t size) {
    if (!start)
        return;
    size = size < FETCH_BYTE_LIMIT ? size : FETCH_BYTE_LIMIT;
    for (size_t at = 0; at < size; at += CACHE_LINE_BYTES)
        fetch_line((const char *)start + at);
    fetch_line((const char *)start + size);
}
