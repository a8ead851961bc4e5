// Timers on a clock that the owner advances, in milliseconds. A deadline lives inside the object
// that it wakes, and must be cancelled before that is freed. One thread.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/array.h"

#define DEADLINE_NEVER UINT64_MAX

// The `type` whose `member` is at `pointer`.
#define OWNER_OF(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

typedef struct deadline {
    void (*on_due)(struct deadline *self); // It is no longer set when this runs.
    uint64_t at;
    uint32_t place; // In the heap, from 1. 0: not set.
    uint32_t rank;  // Of two that are due together, the lower runs first.
} deadline;

// Of its heap. Each level that a deadline moves through costs a write to some other object.
#define SCHEDULE_FANOUT 4

// All zeros is an empty one.
typedef struct schedule {
    uint64_t now;
    ARRAY(struct scheduled {
        uint64_t at;
        uint32_t rank; // Copied, so that comparing reads only the heap.
        deadline *deadline;
    })
    heap;
} schedule;

// Sets or moves it. DEADLINE_NEVER cancels it.
void deadline_set(schedule *owner, deadline *self, uint64_t at);
// The earliest, of a schedule that is not empty.
deadline *schedule_first(const schedule *self);
// The one after that, of a schedule that has two.
deadline *schedule_second(const schedule *self);
// Runs all that are due at `self->now`, earliest first.
void schedule_run(schedule *self);
void schedule_free(schedule *self);

static inline uint64_t schedule_next(const schedule *self) {
    return self->heap.count ? self->heap.items[0].at : DEADLINE_NEVER;
}
