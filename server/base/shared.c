#include "base/shared.h"

#include <string.h>

#include "base/memory.h"

#define ALL_SLOTS (UINT32_MAX >> (32 - SHARED_FANOUT))
#define DEPTH_LIMIT (32 / SHARED_DIGIT_BITS + 1)

void *shared_new(size_t size, void (*empty)(void *block)) {
    shared_header *block = memory_new(1, size);
    atomic_init(&block->references, 1);
    block->empty = empty;
    return block;
}

void *shared_copy(const void *block, size_t size) {
    shared_header *copy = memory_resize(NULL, 1, size);
    // The count is left out, since other threads may be changing it.
    memcpy(copy + 1, (const shared_header *)block + 1, size - sizeof *copy);
    atomic_init(&copy->references, 1);
    copy->empty = ((const shared_header *)block)->empty;
    return copy;
}

void *shared_retain(const void *block) {
    shared_header *header = (shared_header *)block;
    if (header)
        atomic_fetch_add_explicit(&header->references, 1, memory_order_relaxed);
    return header;
}

void shared_release(const void *block) {
    shared_header *header = (shared_header *)block;
    if (!header || !(shared_is_sole(header) || atomic_fetch_sub(&header->references, 1) == 1))
        return;
    if (header->empty)
        header->empty(header);
    free(header);
}

static void empty_node(void *block) {
    shared_node *node = block;
    for (uint32_t left = node->used; left; left &= left - 1)
        shared_release(node->slots[__builtin_ctz(left)]);
}

static shared_node *own_node(shared_node *node) {
    if (!node)
        return shared_new(sizeof *node, empty_node);
    if (shared_is_sole(node))
        return node;
    shared_node *copy = shared_copy(node, sizeof *node);
    // An atomic step waits for its memory alone, so all of it is asked for first.
    for (uint32_t left = node->used; left; left &= left - 1)
        __builtin_prefetch(node->slots[__builtin_ctz(left)], 1);
    for (uint32_t left = node->used; left; left &= left - 1)
        shared_retain(node->slots[__builtin_ctz(left)]);
    shared_release(node);
    return copy;
}

static uint32_t digit_of(uint32_t key, uint32_t level) {
    return key >> level * SHARED_DIGIT_BITS & (SHARED_FANOUT - 1);
}

// Makes the nodes that lead to the key this table's own, and lists them from the lowest up.
static uint32_t own_path(shared_table *table, uint32_t key, shared_node *path[DEPTH_LIMIT]) {
    uint32_t top = table->shift / SHARED_DIGIT_BITS;
    path[top] = table->root = own_node(table->root);
    for (uint32_t level = top; level > 0; level--) {
        void **slot = &path[level]->slots[digit_of(key, level)];
        *slot = path[level - 1] = own_node(*slot);
    }
    return top + 1;
}

static void make_room_for(shared_table *table, uint32_t key) {
    for (; key >> table->shift >= SHARED_FANOUT; table->shift += SHARED_DIGIT_BITS) {
        if (!table->root)
            continue;
        shared_node *above = own_node(NULL);
        above->slots[0] = table->root;
        above->used = 1;
        above->full = table->root->full == ALL_SLOTS;
        table->root = above;
    }
}

shared_table shared_table_copy(const shared_table *table) {
    return (shared_table){shared_retain(table->root), table->shift};
}

void shared_table_free(shared_table *table) {
    shared_release(table->root);
    *table = (shared_table){0};
}

void shared_table_put(shared_table *table, uint32_t key, void *block) {
    shared_node *path[DEPTH_LIMIT];
    make_room_for(table, key);
    uint32_t depth = own_path(table, key, path);
    shared_release(path[0]->slots[digit_of(key, 0)]);
    bool is_full = block != NULL;
    for (uint32_t level = 0; level < depth; level++) {
        shared_node *node = path[level];
        uint32_t digit = digit_of(key, level), bit = 1u << digit;
        node->slots[digit] = block;
        node->used = (node->used & ~bit) | (block ? bit : 0);
        node->full = (node->full & ~bit) | (is_full ? bit : 0);
        is_full = node->full == ALL_SLOTS;
        block = node->used ? node : NULL;
        if (!block)
            shared_release(node);
    }
    table->root = block;
}

void *shared_table_edit(shared_table *table, uint32_t key, void *(*clone)(const void *block)) {
    shared_node *path[DEPTH_LIMIT];
    own_path(table, key, path);
    void **slot = &path[0]->slots[digit_of(key, 0)], *block = *slot;
    if (!shared_is_sole(block)) {
        *slot = clone(block);
        shared_release(block);
    }
    return *slot;
}

uint32_t shared_table_first_free(const shared_table *table) {
    const shared_node *node = table->root;
    if (node && node->full == ALL_SLOTS)
        return SHARED_FANOUT << table->shift;
    uint32_t key = 0;
    for (uint32_t shift = table->shift; node; shift -= SHARED_DIGIT_BITS) {
        uint32_t digit = (uint32_t)__builtin_ctz(~node->full);
        key |= digit << shift;
        node = shift ? node->slots[digit] : NULL;
    }
    return key;
}

const void *shared_table_next(const shared_table *table, uint64_t *key) {
    while (table->root && *key >> table->shift < SHARED_FANOUT) {
        const shared_node *node = table->root;
        uint32_t shift = table->shift;
        for (;; shift -= SHARED_DIGIT_BITS) {
            node = node->slots[*key >> shift & (SHARED_FANOUT - 1)];
            if (!node)
                break;
            if (!shift)
                return node;
        }
        *key = ((*key >> shift) + 1) << shift;
    }
    return NULL;
}
