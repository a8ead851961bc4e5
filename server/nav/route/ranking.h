// A priority queue in which each number has one place: lowest key first, and of equal keys the
// highest number. It is a knock-out in groups of 16, which unlike a heap takes no branch that
// depends on the keys. All zeros is an empty one. One thread at a time.
#pragma once

#include <stdbool.h>

#include "base/lanes.h"
#include "nav/route/heap.h"

#define RANKING_GROUP_BITS 4
#define RANKING_GROUP (1u << RANKING_GROUP_BITS)
#define RANKING_ROUND_LIMIT 8

// An item of a route_heap. Read as doubles they are in the same order, and all are finite.
typedef double ranked_item;

typedef struct route_ranking {
    // The first has each number's item, and each other the least of each group of the one before.
    ARRAY(ranked_item) rounds[RANKING_ROUND_LIMIT];
    uint32_t round_count; // The last has one group.
} route_ranking;

// Takes every number out.
void ranking_clear(route_ranking *ranking);
// Gives the numbers below `count` a place, and maybe some more.
void ranking_widen(route_ranking *ranking, uint32_t count);
// Returns the least item of all, after ranking_put.
ranked_item ranking_replay_all(route_ranking *ranking);
void ranking_free(route_ranking *ranking);

static inline uint32_t ranking_size(const route_ranking *ranking) {
    return ranking->rounds[0].count;
}

// `key` is not negative. Infinity stands for a number that is out.
static inline ranked_item ranked_item_of(float key, uint32_t number) {
    uint64_t bits = route_heap_item(key, number);
    ranked_item item;
    memcpy(&item, &bits, sizeof item);
    return item;
}

#define NOTHING_RANKED ranked_item_of(INFINITY, 0)

static inline uint32_t ranked_number(ranked_item item) {
    uint64_t bits;
    memcpy(&bits, &item, sizeof bits);
    return route_heap_number(bits);
}

// Leaves the later rounds out of date.
static inline void ranking_put(route_ranking *ranking, uint32_t number, ranked_item item) {
    ranking->rounds[0].items[number] = item;
}

// Only if the item is lower than its number's last.
static inline void ranking_lower(route_ranking *ranking, uint32_t number, ranked_item item) {
    ranking->rounds[0].items[number] = item;
    ranked_item *best = &ranking->rounds[1].items[number >>= RANKING_GROUP_BITS];
    *best = SMALLER(*best, item);
    for (uint32_t round = 2; __builtin_expect(round < ranking->round_count, false); round++) {
        best = &ranking->rounds[round].items[number >>= RANKING_GROUP_BITS];
        *best = SMALLER(*best, item);
    }
}

static inline double_pair least_of_four(const ranked_item *items) {
    return pair_min(pair_at(items), pair_at(items + 2));
}

static inline ranked_item ranking_least_of_group(const ranked_item *group) {
    double_pair least = pair_min(pair_min(least_of_four(group), least_of_four(group + 4)),
                                 pair_min(least_of_four(group + 8), least_of_four(group + 12)));
    return SMALLER(least[0], least[1]);
}

static inline ranked_item ranking_replay(ranked_item *round, uint32_t place, ranked_item item) {
    round[place] = item;
    return ranking_least_of_group(round + (place & ~(RANKING_GROUP - 1)));
}

// Returns the least item of all.
static inline ranked_item ranking_set(route_ranking *ranking, uint32_t number, ranked_item item) {
    item = ranking_replay(ranking->rounds[0].items, number, item);
    item = ranking_replay(ranking->rounds[1].items, number >>= RANKING_GROUP_BITS, item);
    for (uint32_t round = 2; __builtin_expect(round < ranking->round_count, false); round++)
        item = ranking_replay(ranking->rounds[round].items, number >>= RANKING_GROUP_BITS, item);
    return item;
}
