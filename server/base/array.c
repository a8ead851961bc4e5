#include "base/array.h"

void *array_grow(void *items, uint32_t *capacity, size_t needed, size_t item_size) {
    size_t grown = *capacity ? (size_t)*capacity * 2 : 4;
    if (grown < needed || grown > UINT32_MAX)
        grown = needed;
    if (grown > UINT32_MAX)
        abort();
    *capacity = (uint32_t)grown;
    return memory_resize(items, grown, item_size);
}

static int compare_indices(const void *a, const void *b) {
    return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

void indices_sort_unique(index_array *indices) {
    array_sort(indices, compare_indices);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < indices->count; i++)
        if (!kept || indices->items[i] != indices->items[kept - 1])
            indices->items[kept++] = indices->items[i];
    indices->count = kept;
}

const uint32_t *indices_find(const index_array *indices, uint32_t value) {
    return indices->count
               ? bsearch(&value, indices->items, indices->count, sizeof value, compare_indices)
               : NULL;
}

// Shell sort: on the few dozen keys that are usual, several times as quick as qsort.
void keys_sort(key_array *keys) {
    uint32_t gap = 1;
    while (gap < keys->count / 9)
        gap = gap * 3 + 1;
    for (uint64_t *items = keys->items; gap; gap /= 3)
        for (uint32_t i = gap; i < keys->count; i++) {
            uint64_t key = items[i];
            uint32_t at = i;
            for (; at >= gap && items[at - gap] > key; at -= gap)
                items[at] = items[at - gap];
            items[at] = key;
        }
}

void keys_sort_unique(key_array *keys) {
    keys_sort(keys);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < keys->count; i++)
        if (!kept || keys->items[i] != keys->items[kept - 1])
            keys->items[kept++] = keys->items[i];
    keys->count = kept;
}

uint32_t keys_rank(const key_array *keys, uint64_t key) {
    uint32_t low = 0, high = keys->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (keys->items[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool keys_have(const key_array *keys, uint64_t key) {
    uint32_t at = keys_rank(keys, key);
    return at < keys->count && keys->items[at] == key;
}
