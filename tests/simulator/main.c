// The long simulation, and the replay of one match. Run it from the repository's root.
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "simulator/simulator.h"

#define SEARCH_ROUNDS 25

static const char usage[] =
    "usage: simulate [--claims N] [--seed N] [--level NAME] [--connection "
    "ROUND_TRIP,JITTER,STALL]\n"
    "                [--search] [--worse-lines] [--restarts] [--first-fault] [--trace]\n"
    "Plays matches, from --seed up, until --claims honest claims are made; one match by default.\n";

typedef struct run {
    simulation options;
    uint64_t claims, seed;
    const char *level;
    bool searches, worsens, stops_at_fault;
} run;

static bool read_number(const char **text, char end, uint64_t *number) {
    char *rest;
    *number = strtoull(*text, &rest, 10);
    bool is_whole = rest != *text && *rest == end;
    *text = rest + 1;
    return is_whole;
}

static bool read_connection(const char *text, connection_quality *quality) {
    uint64_t round_trip, jitter, stall;
    if (!read_number(&text, ',', &round_trip) || !read_number(&text, ',', &jitter) ||
        !read_number(&text, '\0', &stall))
        return false;
    *quality = (connection_quality){(uint32_t)round_trip, (uint32_t)jitter, (uint32_t)stall};
    return round_trip >= 20 && LARGER(round_trip, LARGER(jitter, stall)) <= 10000;
}

static bool read_arguments(int count, char **arguments, run *asked) {
    static const struct option known[] = {
        {"claims", required_argument, NULL, 'c'}, {"seed", required_argument, NULL, 's'},
        {"level", required_argument, NULL, 'l'},  {"connection", required_argument, NULL, 'q'},
        {"search", no_argument, NULL, 'g'},       {"worse-lines", no_argument, NULL, 'w'},
        {"first-fault", no_argument, NULL, 'f'},  {"restarts", no_argument, NULL, 'r'},
        {"trace", no_argument, NULL, 't'},        {0},
    };
    for (int option; (option = getopt_long(count, arguments, "", known, NULL)) != -1;) {
        const char *value = optarg;
        if (option == '?' || (option == 'c' && !read_number(&value, '\0', &asked->claims)) ||
            (option == 's' && !read_number(&value, '\0', &asked->seed)) ||
            (option == 'q' && !read_connection(value, &asked->options.connection)))
            return false;
        asked->level = option == 'l' ? optarg : asked->level;
        asked->searches |= option == 'g';
        asked->worsens |= option == 'w';
        asked->stops_at_fault |= option == 'f';
        asked->options.restarts |= option == 'r';
        asked->options.traces |= option == 't';
    }
    return optind == count;
}

static tally play(const run *asked, const level_array *levels) {
    tally total = {0};
    uint64_t seed = asked->seed;
    do {
        simulate_match(&asked->options, &levels->items[seed % levels->count], seed, &total);
        seed++;
    } while (total.honest_claims < asked->claims &&
             !(asked->stops_at_fault && tally_faults(&total)));
    return total;
}

static void print_count(const char *name, uint64_t count) {
    printf("| %s | %" PRIu64 " |\n", name, count);
}

static void print_tally(const tally *total) {
    printf("| Figure | Result |\n|---|---|\n");
    print_count("Matches", total->matches);
    print_count("Client requests", total->requests);
    print_count("Honest claims", total->honest_claims);
    print_count("Put back after a change not yet heard of", total->put_back);
    print_count("Cheaters' claims", total->cheating_claims);
    print_count("Cheaters' violations", total->violations);
    print_count("Granted moves", total->leaps);
    print_count("Charges that touched a body", total->touches);
    print_count("Steered bodies that came close", total->close_passes);
    print_count("Spells under command", total->commands);
    print_count("Moves over links", total->link_moves);
    if (total->rider_claims) {
        print_count("Honest claims in a part's frame", total->rider_claims);
        print_count("Riders carried by a placement or docked", total->carries);
        print_count("Leaps onto or off a gliding part", total->leaps_across);
        print_count("Obstacles put on a gliding part", total->cargo);
        print_count("Riders' moves that came up to an obstacle", total->moves_by_cargo);
    }
    print_count("Routes by workers", total->worker_routes);
    print_count("Changes of ground", total->ground_changes);
    print_count("Crossings of zones", total->crossings);
    print_count("Changes of obstacles", total->obstacle_changes);
    print_count("Moves that they cut", total->routes_cut);
    print_count("Entries into view", total->sightings);
    print_count("Checks of an agent behind a wall", total->walled_off);
    print_count("Checks of an agent in brush", total->concealed);
    if (total->restarts) {
        print_count("Restarts", total->restarts);
        print_count("Restarts among obstacles", total->restarts_on_cut_ground);
        print_count("Restarts after which a position was rounded apart", total->rounded_apart);
    }
    printf("| Most walked beyond pace | %.3f m |\n", total->gain / 1000);
    printf("| Farthest believed from where announced | %.1f m |\n", total->stray / 1000);
    for (int kind = 0; kind < FAULT_COUNT; kind++)
        printf("| Faults: %s | %" PRIu64 " |\n", fault_names[kind], total->faults[kind]);
}

static uint64_t search(const run *asked, const level_array *levels) {
    uint64_t faults = 0;
    printf("| Level | Best cheat's gain at 5 m/s | Faults |\n|---|---|---|\n");
    for (uint32_t i = 0; i < levels->count; i++) {
        tally total = {0};
        search_for_cheat(asked->options, &levels->items[i], asked->seed, SEARCH_ROUNDS, &total);
        printf("| %s | %.3f m | %" PRIu64 " |\n", levels->items[i].name, total.gain / 1000,
               tally_faults(&total));
        faults += tally_faults(&total);
    }
    return faults;
}

// False corrections are expected there; no other fault is.
static uint64_t try_worse_connections(run asked, const level_array *levels) {
    static const connection_quality connections[] = {
        {600, 50, 400}, {300, 150, 400}, {300, 50, 600}, {300, 50, 1000}, {600, 150, 1000},
    };
    uint64_t faults = 0;
    asked.options.quiet = true;
    printf("| Round trip | Jitter | Stalls | False corrections in 1,000 claims | Other faults |\n"
           "|---|---|---|---|---|\n");
    for (size_t i = 0; i < COUNT_OF(connections); i++) {
        asked.options.connection = connections[i];
        tally total = play(&asked, levels);
        uint64_t corrections = total.faults[FAULT_FALSE_CORRECTION];
        printf("| %u ms | %u ms | %u ms | %.2f | %" PRIu64 " |\n", connections[i].round_trip,
               connections[i].jitter, connections[i].stall,
               1000.0 * (double)corrections / (double)total.honest_claims,
               tally_faults(&total) - corrections);
        faults += tally_faults(&total) - corrections;
    }
    return faults;
}

int main(int count, char **arguments) {
    run asked = {.options = {.connection = PROMISED_CONNECTION}, .seed = 1};
    if (!read_arguments(count, arguments, &asked)) {
        fputs(usage, stderr);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    const char *samples = getenv("NAVGATE_NAVMESHES");
    if (!samples || access(samples, R_OK) != 0) {
        fputs("The sample navmeshes are missing, so only the arena is played.\n", stderr);
        samples = NULL;
    }
    level_array levels = {0};
    problem why;
    uint64_t faults = 1;
    if (!levels_load(&levels, samples, asked.level, &why)) {
        fprintf(stderr, "simulate: %s\n", why.text);
    } else if (asked.searches) {
        faults = search(&asked, &levels);
    } else if (asked.worsens) {
        faults = try_worse_connections(asked, &levels);
    } else {
        tally total = play(&asked, &levels);
        print_tally(&total);
        faults = tally_faults(&total);
    }
    levels_free(&levels);
    return faults > 0;
}
