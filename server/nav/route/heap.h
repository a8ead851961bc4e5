// A priority queue of numbers: lowest key first, and of equal keys the highest number. All zeros is
// an empty one. One thread at a time.
#pragma once

#include <string.h>

#include "base/array.h"

typedef ARRAY(uint64_t) route_heap;

// Items order as the queue gives them out. `key` is not negative, so its bits order as it does.
static inline uint64_t route_heap_item(double key, uint32_t number) {
    float narrow = (float)key;
    uint32_t bits;
    memcpy(&bits, &narrow, sizeof bits);
    return (uint64_t)bits << 32 | ~number;
}

static inline uint32_t route_heap_number(uint64_t item) {
    return ~(uint32_t)item;
}

static inline void route_heap_insert(route_heap *heap, uint64_t item) {
    array_reserve(heap, (size_t)heap->count + 1);
    uint32_t at = heap->count++;
    for (; at && heap->items[(at - 1) / 2] > item; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = item;
}

static inline void route_heap_push(route_heap *heap, double key, uint32_t number) {
    route_heap_insert(heap, route_heap_item(key, number));
}

// Which child is lower cannot be foreseen, so the gap sinks to the bottom with no branch on that.
static inline void route_heap_replace_top(route_heap *heap, uint64_t item) {
    uint64_t *items = heap->items;
    size_t count = heap->count, at = 0, child = 1;
    for (; child + 1 < count; at = child, child = 2 * at + 1) {
        child += items[child + 1] < items[child];
        items[at] = items[child];
    }
    if (child < count) {
        items[at] = items[child];
        at = child;
    }
    for (; at && items[(at - 1) / 2] > item; at = (at - 1) / 2)
        items[at] = items[(at - 1) / 2];
    items[at] = item;
}

static inline uint32_t route_heap_pop(route_heap *heap) {
    uint64_t top = heap->items[0];
    route_heap_replace_top(heap, heap->items[--heap->count]);
    return route_heap_number(top);
}

// A search's newest item is often its next, so it holds the lowest of its latest items back. The
// number is kept apart from the key and chosen by branches, so that the processor can go on with
// the next item while it is still working out the keys.
typedef struct held_item {
    uint64_t item;
    uint32_t number;
} held_item;

#define NOTHING_HELD UINT64_MAX

static inline void route_heap_offer(route_heap *heap, held_item *held, double key,
                                    uint32_t number) {
    uint64_t item = route_heap_item(key, number);
    if (item > held->item) {
        route_heap_insert(heap, item);
        return;
    }
    if (held->item != NOTHING_HELD)
        route_heap_insert(heap, held->item);
    *held = (held_item){item, number};
}

// The heap has an item, or one is held.
static inline uint32_t route_heap_take(route_heap *heap, held_item *held) {
    uint64_t item = held->item;
    held->item = NOTHING_HELD;
    if (item == NOTHING_HELD)
        return route_heap_pop(heap);
    if (!heap->count || item < heap->items[0])
        return held->number;
    uint64_t top = heap->items[0];
    route_heap_replace_top(heap, item);
    return route_heap_number(top);
}
