// A growable array of any type; all zeros is an empty one. It owns `items`, and growing moves them.
// The macros take a pointer to the array and evaluate it more than once. One thread at a time.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        uint32_t count, capacity;                                                                  \
    }

__attribute__((returns_nonnull)) void *array_grow(void *items, uint32_t *capacity, size_t needed,
                                                  size_t item_size);

static inline void *array_with_room(void *items, uint32_t *capacity, size_t needed,
                                    size_t item_size) {
    return items && needed <= *capacity ? items : array_grow(items, capacity, needed, item_size);
}

#define array_reserve(array, needed)                                                               \
    ((array)->items = (__typeof__((array)->items))array_with_room(                                 \
         (array)->items, &(array)->capacity, (needed), sizeof *(array)->items))

// The value is evaluated before the array grows, so it may be one of its items.
#define array_push(array, ...)                                                                     \
    do {                                                                                           \
        __typeof__(*(array)->items) pushed_ = __VA_ARGS__;                                         \
        array_reserve(array, (size_t)(array)->count + 1);                                          \
        (array)->items[(array)->count++] = pushed_;                                                \
    } while (0)

#define array_last(array) (&(array)->items[(array)->count - 1])

#define array_sort(array, compare)                                                                 \
    ((array)->count ? qsort((array)->items, (array)->count, sizeof *(array)->items, compare)       \
                    : (void)0)

#define array_free(array)                                                                          \
    (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

typedef ARRAY(uint32_t) index_array;
typedef ARRAY(uint8_t) byte_array;
typedef ARRAY(uint64_t) key_array;

void indices_sort_unique(index_array *indices);
void keys_sort(key_array *keys);
void keys_sort_unique(key_array *keys);
// In a sorted array: the place of the first key that is not below `key`.
uint32_t keys_rank(const key_array *keys, uint64_t key);
// In a sorted array.
bool keys_have(const key_array *keys, uint64_t key);
// In a sorted array; NULL if absent.
const uint32_t *indices_find(const index_array *indices, uint32_t value);

#define SMALLER(a, b) ((a) < (b) ? (a) : (b))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define SWAP(a, b)                                                                                 \
    do {                                                                                           \
        __typeof__(a) swapped_ = (a);                                                              \
        (a) = (b);                                                                                 \
        (b) = swapped_;                                                                            \
    } while (0)
// -1, 0 or 1, for comparison functions.
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))
