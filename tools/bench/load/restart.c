// How long an upgrade keeps 10,000 players waiting, with a successor that was started first.
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "bench/load/rig.h"
#include "support/restarts/lasting_match.h"

enum {
    ROOMS = 1000,
    RATE = 2000,
    UPGRADES = 5,
    PLAY_MS = 3000
};

static void print_row(const char *what, double *times) {
    printf("| %s |", what);
    print_verdict(median(times, UPGRADES), " ms", 1000, 250);
}

static double exited_children_cpu_seconds(void) {
    struct rusage used;
    getrusage(RUSAGE_CHILDREN, &used);
    return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
           (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("Usage: restart MAP\n", stderr);
        return 2;
    }
    const bot_field *field = rig_field(argv[1]);
    lasting_match *match = lasting_open(&(lasting_plan){
        map_path(field->map), field->places, FIELD_PLACES, ROOMS, RIG_ROOM_SIZE, RATE, .seed = 1});
    double served[UPGRADES], half_back[UPGRADES], all_back[UPGRADES];
    double old_cpu[UPGRADES], new_cpu[UPGRADES], bots_cpu[UPGRADES];
    double *waits = NEW(double, match->bot_count);
    for (int i = 0; i < UPGRADES; i++) {
        lasting_start_successor(match);
        lasting_play(match, PLAY_MS);
        uint64_t signalled = test_clock_ms();
        old_cpu[i] = -exited_children_cpu_seconds() - process_cpu_seconds(match->daemon->pid);
        new_cpu[i] = -process_cpu_seconds(match->successor->pid);
        bots_cpu[i] = -process_cpu_seconds(getpid());
        lasting_replace_daemon(match, SIGTERM);
        lasting_await_everyone(match);
        old_cpu[i] += exited_children_cpu_seconds();
        new_cpu[i] += process_cpu_seconds(match->daemon->pid);
        bots_cpu[i] += process_cpu_seconds(getpid());
        for (uint32_t bot = 0; bot < match->bot_count; bot++)
            waits[bot] = (double)(match->bots[bot].welcomed_at - signalled);
        served[i] = (double)(match->control_back_at - signalled);
        half_back[i] = median(waits, match->bot_count);
        all_back[i] = waits[match->bot_count - 1];
    }
    puts("| From SIGTERM, in 1,000 rooms of 10 players, until | Median | Must | Aim | Meets |\n"
         "|---|---|---|---|---|");
    print_row("The successor answers the battle server", served);
    print_row("Half of the players have their Welcome", half_back);
    print_row("All of them have", all_back);
    printf("\nCPU meanwhile: the old daemon %.2f s, its successor %.2f s, the bots %.2f s.\n",
           median(old_cpu, UPGRADES), median(new_cpu, UPGRADES), median(bots_cpu, UPGRADES));
    free(waits);
    lasting_close(match);
    return EXIT_SUCCESS;
}
