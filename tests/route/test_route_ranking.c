// The portal search's queue, against a plain list.

#include "base/random.h"
#include "nav/route/ranking.h"
#include "support/testing.h"

// Enough for four rounds.
#define PLACE_LIMIT 5000

static ranked_item least_of(const ranked_item *items, uint32_t count) {
    ranked_item least = NOTHING_RANKED;
    for (uint32_t i = 0; i < count; i++)
        least = SMALLER(least, items[i]);
    return least;
}

static void check_as_it_grows(route_ranking *ranking, random_state *random, uint32_t limit) {
    static ranked_item items[PLACE_LIMIT];
    ranking_clear(ranking);
    for (uint32_t count = 1; count <= limit; count++) {
        if (count > ranking_size(ranking))
            ranking_widen(ranking, count + random_below(random, 300));
        items[count - 1] = ranked_item_of((float)random_below(random, 1000), count - 1);
        ranking_lower(ranking, count - 1, items[count - 1]);
        if (count % 3)
            continue;
        uint32_t first = ranked_number(least_of(items, count));
        items[first] = NOTHING_RANKED;
        assert_true(ranking_set(ranking, first, NOTHING_RANKED) == least_of(items, count));
    }
    for (uint32_t i = 0; i < limit; i++) {
        items[i] = ranked_item_of((float)(2000 + random_below(random, 100000)), i);
        ranking_put(ranking, i, items[i]);
    }
    assert_true(ranking_replay_all(ranking) == least_of(items, limit));
}

TEST(the_least_item_comes_first_at_any_size) {
    random_state random = {1};
    route_ranking ranking = {0};
    static const uint32_t limits[] = {PLACE_LIMIT, 10, 300, 64, 257};
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        check_as_it_grows(&ranking, &random, limits[i]);
    ranking_free(&ranking);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_least_item_comes_first_at_any_size)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
