#include "nav/route/ranking.h"

// The first round grows by so many places at a time.
#define WIDENING (4 * RANKING_GROUP)

static void fill(route_ranking *ranking, uint32_t round, uint32_t count) {
    ranked_item *items = array_reserve(&ranking->rounds[round], count);
    for (size_t i = ranking->rounds[round].count; i < count; i += RANKING_GROUP)
#pragma GCC unroll 16
        for (size_t k = 0; k < RANKING_GROUP; k++)
            items[i + k] = NOTHING_RANKED;
    ranking->rounds[round].count = count;
}

void ranking_clear(route_ranking *ranking) {
    ranking->rounds[0].count = ranking->rounds[1].count = 0;
    ranking->round_count = 2;
    fill(ranking, 0, WIDENING);
    fill(ranking, 1, RANKING_GROUP);
}

void ranking_widen(route_ranking *ranking, uint32_t count) {
    count = (count + WIDENING - 1) / WIDENING * WIDENING;
    fill(ranking, 0, count);
    for (uint32_t round = 1; count > RANKING_GROUP; round++) {
        count = (count / RANKING_GROUP + RANKING_GROUP - 1) / RANKING_GROUP * RANKING_GROUP;
        bool is_new = round == ranking->round_count;
        if (is_new)
            ranking->rounds[ranking->round_count++].count = 0;
        fill(ranking, round, count);
        if (is_new)
            ranking->rounds[round].items[0] =
                ranking_least_of_group(ranking->rounds[round - 1].items);
    }
}

ranked_item ranking_replay_all(route_ranking *ranking) {
    for (uint32_t round = 1; round < ranking->round_count; round++)
        for (size_t i = 0; i < ranking->rounds[round - 1].count / RANKING_GROUP; i++)
            ranking->rounds[round].items[i] =
                ranking_least_of_group(ranking->rounds[round - 1].items + i * RANKING_GROUP);
    return ranking_least_of_group(ranking->rounds[ranking->round_count - 1].items);
}

void ranking_free(route_ranking *ranking) {
    for (uint32_t round = 0; round < RANKING_ROUND_LIMIT; round++)
        array_free(&ranking->rounds[round]);
}
