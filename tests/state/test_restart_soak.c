// Upgrades and kills at random moments, under crowds, obstacles and predicting bots.
// `make soak-restarts` gives it a number of each, and a seed.
#include <signal.h>
#include <stdio.h>

#include "support/restarts/lasting_match.h"

enum {
    PLACES = 256
};

static uint32_t rounds = 2, longest_play_ms = 600;
static uint64_t seed = 1;

TEST(no_room_or_ticket_is_lost_and_no_honest_player_is_blamed) {
    random_state random = {seed};
    vec3 places[PLACES];
    for (int i = 0; i < PLACES; i++)
        places[i] = (vec3){30000 + (int32_t)random_below(&random, 30000), 0,
                           30000 + (int32_t)random_below(&random, 30000)};
    lasting_match *match = lasting_open(
        &(lasting_plan){"navgated-flat.obj", places, PLACES, .rooms = 4, .players_per_room = 6,
                        .moves_per_second = 120, .monsters = 18, .seed = seed});
    // An upgrade comes first, since the battle server here does not spawn lost agents again.
    for (uint32_t upgrades = rounds, kills = rounds; upgrades + kills;) {
        bool kills_now = upgrades < rounds && random_below(&random, upgrades + kills) < kills;
        if (random_below(&random, 4))
            lasting_start_successor(match);
        lasting_play(match, random_below(&random, longest_play_ms));
        lasting_replace_daemon(match, kills_now ? SIGKILL : SIGTERM);
        --*(kills_now ? &kills : &upgrades);
        // Otherwise the next may come while they are still returning.
        if (random_below(&random, 4))
            lasting_await_everyone(match);
    }
    lasting_await_everyone(match);
    for (uint64_t before = match->world.moves; match->world.moves < before + match->bot_count;)
        lasting_play(match, 10);
    require(match->world.claims_after_outage > 0);
    printf("%u upgrades and %u kills; %llu moves, and %llu first claims after an outage\n", rounds,
           rounds, (unsigned long long)match->world.moves,
           (unsigned long long)match->world.claims_after_outage);
    lasting_close(match);
}

int main(int argc, char **argv) {
    if (argc == 3) {
        rounds = (uint32_t)strtoul(argv[1], NULL, 10);
        seed = strtoull(argv[2], NULL, 10);
        longest_play_ms = 2500;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_room_or_ticket_is_lost_and_no_honest_player_is_blamed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
