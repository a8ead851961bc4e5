// The highest rate that navgated and the relay each sustain, and their latency at half the relay's.
#include <stdio.h>
#include <unistd.h>

#include "bench/load/rig.h"

enum {
    ROOMS = 30,
    FIRST_RATE = 4000,
    HALVINGS = 4,
    TRIES = 2,
    TRIAL_SECONDS = 2,
    SLICES = 9,
    SUSTAINED_P99_MS = 50
};

typedef struct trial {
    double rate, p50_ms, p99_ms;
    double server_load, bots_load; // Of one core.
    bool is_sustained;
} trial;

static trial run_trial(const rig *on, double rate) {
    load_tally *tally = NEW(load_tally, 1);
    double server_before = process_cpu_seconds(on->server->pid),
           bots_before = process_cpu_seconds(getpid());
    rig_play(on->bots, (swarm_pace){TRIAL_SECONDS, .moves_per_second = rate}, tally);
    trial result = {
        .rate = rate,
        .p50_ms = latencies_percentile_ms(&tally->answer, 50),
        .p99_ms = latencies_percentile_ms(&tally->answer, 99),
        .server_load = (process_cpu_seconds(on->server->pid) - server_before) / tally->seconds,
        .bots_load = (process_cpu_seconds(getpid()) - bots_before) / tally->seconds,
    };
    result.is_sustained =
        (double)tally->moved >= 0.99 * (double)tally->due &&
        result.p99_ms + latencies_percentile_ms(&tally->lag, 99) <= SUSTAINED_P99_MS;
    free(tally);
    return result;
}

// Doubles the rate until it fails, then halves the gap.
static trial find_capacity(const rig *on) {
    trial best = {0};
    double too_high = 0;
    for (int halvings = 0; halvings < HALVINGS; halvings += best.rate && too_high ? 1 : 0) {
        double rate = too_high ? (best.rate + too_high) / 2 : LARGER(2 * best.rate, FIRST_RATE);
        trial next = {0};
        for (int i = 0; i < TRIES && !next.is_sustained; i++)
            next = run_trial(on, rate);
        if (next.is_sustained)
            best = next;
        else
            too_high = rate;
        require(best.rate || too_high > FIRST_RATE / 16.0);
    }
    return best;
}

static void compare_latency(const rig pair[SERVER_KINDS], double rate) {
    double p50[SERVER_KINDS][SLICES], p99[SERVER_KINDS][SLICES];
    for (int slice = 0; slice < SLICES; slice++)
        for (server_kind kind = 0; kind < SERVER_KINDS; kind++) {
            trial result = run_trial(&pair[kind], rate);
            p50[kind][slice] = result.p50_ms;
            p99[kind][slice] = result.p99_ms;
        }
    double relay = median(p99[RELAY], SLICES), daemon = median(p99[DAEMON], SLICES);
    printf("| p50 at half the relay's rate | %.2f ms | %.2f ms | | | | |\n",
           median(p50[RELAY], SLICES), median(p50[DAEMON], SLICES));
    printf("| p99 at half the relay's rate | %.2f ms | %.2f ms |", relay, daemon);
    print_verdict(daemon / relay, "x", 2, 1.2);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("Usage: capacity MAP\n", stderr);
        return 2;
    }
    const bot_field *field = rig_field(argv[1]);
    rig pair[SERVER_KINDS];
    trial best[SERVER_KINDS];
    for (server_kind kind = 0; kind < SERVER_KINDS; kind++) {
        // Or the limit on each agent's rate would be what is measured.
        pair[kind] = rig_start(kind, field, ", 'movement': {'moves_per_second': 1000}");
        pair[kind].bots = rig_open(rig_plan(pair[kind].server, field, ROOMS));
        best[kind] = find_capacity(&pair[kind]);
    }
    puts("| Figure | Relay | navgated | Result | Must | Aim | Meets "
         "|\n|---|---|---|---|---|---|---|");
    printf("| Highest sustained rate, moves a second | %.0f | %.0f | | | | |\n", best[RELAY].rate,
           best[DAEMON].rate);
    printf("| CPU at that rate: server, bots | %.0f%%, %.0f%% | %.0f%%, %.0f%% | | | | |\n",
           100 * best[RELAY].server_load, 100 * best[RELAY].bots_load,
           100 * best[DAEMON].server_load, 100 * best[DAEMON].bots_load);
    compare_latency(pair, best[RELAY].rate / 2);
    rig_stop(&pair[RELAY]);
    rig_stop(&pair[DAEMON]);
    return EXIT_SUCCESS;
}
