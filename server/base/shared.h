// Reference-counted blocks, and a table of them that is copied on write: a copy of a table costs
// nothing, and a change costs by the number of digits in the key. Any thread may read a table or
// release a block; one thread at a time changes its own copy of a table.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The first member of a block.
typedef struct shared_header {
    atomic_uint references;
    void (*empty)(void *block); // Releases what the block holds, before it is freed; may be NULL.
} shared_header;

// Zeroed, with one reference.
__attribute__((returns_nonnull)) void *shared_new(size_t size, void (*empty)(void *block));
// The same bytes, with one reference. The caller retains whatever they point to.
__attribute__((returns_nonnull)) void *shared_copy(const void *block, size_t size);
// These two accept NULL.
void *shared_retain(const void *block);
void shared_release(const void *block);

// Whether the caller's reference is the only one, so that it may change the block.
static inline bool shared_is_sole(const void *block) {
    return atomic_load(&((shared_header *)block)->references) == 1;
}

#define SHARED_DIGIT_BITS 4u
#define SHARED_FANOUT (1u << SHARED_DIGIT_BITS)

typedef struct shared_node {
    shared_header header;
    uint32_t used, full; // A bit for each slot: it has a block under it; it has no room for one.
    void *slots[SHARED_FANOUT];
} shared_node;

// From keys to blocks. All zeros is an empty one.
typedef struct shared_table {
    shared_node *root;
    uint32_t shift; // Of the root's digit.
} shared_table;

// NULL when absent.
static inline const void *shared_table_get(const shared_table *table, uint32_t key) {
    const shared_node *node = key >> table->shift < SHARED_FANOUT ? table->root : NULL;
    for (uint32_t shift = table->shift; node && shift; shift -= SHARED_DIGIT_BITS)
        node = node->slots[key >> shift & (SHARED_FANOUT - 1)];
    return node ? node->slots[key & (SHARED_FANOUT - 1)] : NULL;
}

shared_table shared_table_copy(const shared_table *table);
void shared_table_free(shared_table *table);
// Takes over the reference to `block`. NULL removes the key.
void shared_table_put(shared_table *table, uint32_t key, void *block);
// The block of a key that is present, for changing. If another table has it too, `clone` makes this
// table's own.
void *shared_table_edit(shared_table *table, uint32_t key, void *(*clone)(const void *block));
uint32_t shared_table_first_free(const shared_table *table);
// The block with the lowest key from `*key` on, which becomes that key; NULL if there is none.
const void *shared_table_next(const shared_table *table, uint64_t *key);
