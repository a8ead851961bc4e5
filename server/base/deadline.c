#include "base/deadline.h"

typedef struct scheduled scheduled;

// With no branch, since the processor cannot foresee it.
static bool is_sooner(scheduled a, scheduled b) {
    return ((unsigned __int128)a.at << 64 | a.rank) < ((unsigned __int128)b.at << 64 | b.rank);
}

static uint32_t sooner_of(const scheduled *heap, uint32_t a, uint32_t b) {
    return a + (b - a) * is_sooner(heap[b], heap[a]);
}

static inline uint32_t soonest_of_four(const schedule *self, uint32_t first) {
    const scheduled *heap = self->heap.items;
    uint32_t last = self->heap.count - 1;
    return sooner_of(heap, sooner_of(heap, first, SMALLER(first + 1, last)),
                     sooner_of(heap, SMALLER(first + 2, last), SMALLER(first + 3, last)));
}

static uint32_t parent_of(uint32_t index) {
    return (index - 1) / SCHEDULE_FANOUT;
}

static void put(schedule *owner, uint32_t index, scheduled entry) {
    owner->heap.items[index] = entry;
    entry.deadline->place = index + 1;
}

static void settle(schedule *owner, uint32_t index, scheduled entry) {
    const scheduled *heap = owner->heap.items;
    for (; index && is_sooner(entry, heap[parent_of(index)]); index = parent_of(index))
        put(owner, index, heap[parent_of(index)]);
    for (uint32_t child; (child = SCHEDULE_FANOUT * index + 1) < owner->heap.count; index = child) {
        child = soonest_of_four(owner, child);
        if (!is_sooner(heap[child], entry))
            break;
        put(owner, index, heap[child]);
    }
    put(owner, index, entry);
}

static void cancel(schedule *owner, deadline *self) {
    scheduled last = owner->heap.items[--owner->heap.count];
    if (last.deadline != self)
        settle(owner, self->place - 1, last);
    self->place = 0;
}

void deadline_set(schedule *owner, deadline *self, uint64_t at) {
    if (at == (self->place ? self->at : DEADLINE_NEVER))
        return;
    self->at = at;
    if (at == DEADLINE_NEVER) {
        cancel(owner, self);
        return;
    }
    if (!self->place) {
        array_push(&owner->heap, (scheduled){at, self->rank, self});
        self->place = owner->heap.count;
    }
    settle(owner, self->place - 1, (scheduled){at, self->rank, self});
}

deadline *schedule_first(const schedule *self) {
    return self->heap.items[0].deadline;
}

deadline *schedule_second(const schedule *self) {
    return self->heap.items[soonest_of_four(self, 1)].deadline;
}

void schedule_run(schedule *self) {
    while (self->heap.count && self->heap.items[0].at <= self->now) {
        deadline *due = schedule_first(self);
        cancel(self, due);
        due->on_due(due);
    }
}

void schedule_free(schedule *self) {
    array_free(&self->heap);
}
