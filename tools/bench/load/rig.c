#include "bench/load/rig.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>

#include "support/relay.h"

__attribute__((noreturn)) static void give_up(const problem *why) {
    fprintf(stderr, "%s\n", why->text);
    exit(EXIT_FAILURE);
}

const bot_field *rig_field(const char *path) {
    problem why;
    nav_profile ground = nav_profile_open();
    bot_field *field = field_load("map", path, &ground, &why);
    if (!field)
        give_up(&why);
    return keep_until_exit(field);
}

// Threads inherit it, so it is set before a server starts.
static void run_on(bool the_first_core) {
    static cpu_set_t allowed;
    if (!CPU_COUNT(&allowed))
        sched_getaffinity(0, sizeof allowed, &allowed);
    cpu_set_t first = {0}, rest;
    for (size_t core = 0; !CPU_COUNT(&first); core++)
        if (CPU_ISSET(core, &allowed))
            CPU_SET(core, &first);
    CPU_XOR(&rest, &allowed, &first);
    sched_setaffinity(0, sizeof first, the_first_core || !CPU_COUNT(&rest) ? &first : &rest);
}

rig rig_start(server_kind kind, const bot_field *field, const char *settings) {
    run_on(false);
    navgated *server =
        kind == RELAY ? relay_start()
                      : navgated_start("'maps': {'map': '%s'}%s", map_path(field->map), settings);
    run_on(true);
    return (rig){.kind = kind, .server = server};
}

swarm_plan rig_plan(const navgated *server, const bot_field *field, uint32_t rooms) {
    return (swarm_plan){.control.address = server->control,
                        .game.address = server->clients,
                        .secret = TEST_SECRET,
                        .field = field,
                        .rooms = rooms,
                        .players_per_room = RIG_ROOM_SIZE,
                        .speed = 5000,
                        .steering_share = 0.5};
}

swarm *rig_open(swarm_plan plan) {
    problem why;
    swarm *bots = swarm_open(&plan, &why);
    if (!bots)
        give_up(&why);
    return bots;
}

void rig_play(swarm *bots, swarm_pace pace, load_tally *tally) {
    problem why;
    if (!swarm_play(bots, pace, tally, &why))
        give_up(&why);
}

void rig_stop(rig *self) {
    swarm_close(self->bots);
    (self->kind == RELAY ? navgated_kill : navgated_stop)(self->server);
}

double rig_memory_bytes(pid_t process) {
    const char *key = "Anonymous:";
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/smaps_rollup", process);
    return 1024 * strtod(strstr(await_file_text(path, key), key) + strlen(key), NULL);
}

static int compare_numbers(const void *a, const void *b) {
    return ORDER(*(const double *)a, *(const double *)b);
}

double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_numbers);
    return values[count / 2];
}

void print_verdict(double figure, const char *unit, double must, double aim) {
    printf(" %.2f%s | %g%s | ", figure, unit, must, unit);
    if (aim)
        printf("%g%s ", aim, unit);
    printf("| %s |\n", figure > must ? "MISSED" : figure > aim ? "must" : "aim");
    fflush(stdout);
}
