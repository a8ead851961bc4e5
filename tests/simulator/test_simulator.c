// A short run of the simulator. `make simulate` is the long one.
#include "simulator/simulator.h"
#include "support/testing.h"

static const simulation promised = {.connection = {.round_trip = 300, .jitter = 50, .stall = 400}};

static level_array load(const char *samples) {
    level_array levels = {0};
    problem why;
    if (!levels_load(&levels, samples, NULL, &why))
        fail_msg("%s", why.text);
    return levels;
}

static void play(const char *samples, uint64_t matches) {
    level_array levels = load(samples);
    tally total = {0};
    for (uint64_t seed = 1; seed <= matches; seed++)
        simulate_match(&promised, &levels.items[seed % levels.count], seed, &total);
    levels_free(&levels);
    assert_int_equal(tally_faults(&total), 0);
    assert_true(total.honest_claims > 200 * matches);
    assert_true(total.violations && total.leaps && total.link_moves && total.ground_changes &&
                total.sightings && total.routes_cut && total.commands && total.touches &&
                total.crossings && total.walled_off);
}

TEST(the_rules_hold_in_the_arena) {
    play(NULL, 16);
}

TEST(the_rules_hold_on_the_sample_navmeshes) {
    play(sample_path(""), 40);
}

TEST(the_rules_hold_on_ferries_lifts_and_turntables) {
    level_array levels = {0};
    problem why;
    require(levels_load(&levels, NULL, "harbour", &why));
    tally total = {0};
    for (uint64_t seed = 1; seed <= 12; seed++)
        simulate_match(&promised, levels.items, seed, &total);
    levels_free(&levels);
    assert_int_equal(tally_faults(&total), 0);
    assert_true(total.rider_claims > 1000 && total.carries && total.leaps_across &&
                total.violations);
    assert_true(total.cargo > 20 && total.moves_by_cargo > 20 && total.routes_cut);
}

TEST(a_match_goes_on_through_restarts_and_nobody_is_blamed) {
    simulation restarting = promised;
    restarting.restarts = true;
    tally total = {0};
    for (uint64_t seed = 1; seed <= 8; seed++) {
        level_array levels = {0};
        problem why;
        require(levels_load(&levels, NULL, seed % 4 ? "arena" : "harbour", &why));
        simulate_match(&restarting, levels.items, seed, &total);
        levels_free(&levels);
    }
    assert_int_equal(tally_faults(&total), 0);
    assert_true(total.restarts > 50 && total.violations && total.honest_claims > 1000);
    assert_true(total.rounded_apart * 8 <= total.restarts_on_cut_ground);
}

TEST(a_match_repeats_from_its_seed) {
    level_array levels = load(NULL);
    tally first = {0}, again = {0}, other = {0};
    simulate_match(&promised, levels.items, 5, &first);
    simulate_match(&promised, levels.items, 6, &other);
    simulate_match(&promised, levels.items, 5, &again);
    levels_free(&levels);
    assert_memory_equal(&first, &again, sizeof first);
    assert_memory_not_equal(&first, &other, sizeof first);
}

TEST(the_best_cheat_found_comes_near_one_credit_and_no_further) {
    level_array levels = load(NULL);
    tally total = {0};
    search_for_cheat(promised, levels.items, 1, 4, &total);
    levels_free(&levels);
    assert_int_equal(tally_faults(&total), 0);
    assert_in_range((int)total.gain, 2400, 2505);
}

TEST(a_connection_beyond_the_promise_shows_false_corrections) {
    level_array levels = load(NULL);
    tally total = {0};
    simulation awful = {.connection = {.round_trip = 600, .jitter = 150, .stall = 4000},
                        .quiet = true};
    for (uint64_t seed = 1; seed <= 10 && !total.faults[FAULT_FALSE_CORRECTION]; seed++)
        simulate_match(&awful, levels.items, seed, &total);
    levels_free(&levels);
    assert_true(total.faults[FAULT_FALSE_CORRECTION] > 0);
}

TEST(stalls_of_a_second_seldom_pull_an_honest_player_back) {
    level_array levels = load(NULL);
    tally total = {0};
    simulation stalling = {.connection = {.round_trip = 300, .jitter = 50, .stall = 1000},
                           .quiet = true};
    for (uint64_t seed = 1; seed <= 16; seed++)
        simulate_match(&stalling, levels.items, seed, &total);
    levels_free(&levels);
    assert_int_equal(total.faults[FAULT_GAIN], 0);
    assert_true(total.faults[FAULT_FALSE_CORRECTION] * 500 < total.honest_claims);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rules_hold_in_the_arena),
        cmocka_unit_test(the_rules_hold_on_the_sample_navmeshes),
        cmocka_unit_test(the_rules_hold_on_ferries_lifts_and_turntables),
        cmocka_unit_test(a_match_goes_on_through_restarts_and_nobody_is_blamed),
        cmocka_unit_test(a_match_repeats_from_its_seed),
        cmocka_unit_test(the_best_cheat_found_comes_near_one_credit_and_no_further),
        cmocka_unit_test(a_connection_beyond_the_promise_shows_false_corrections),
        cmocka_unit_test(stalls_of_a_second_seldom_pull_an_honest_player_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
