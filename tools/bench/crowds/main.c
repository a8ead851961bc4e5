// Five crowds beside DetourCrowd, the cost of a larger field, and mixed crowds on any maps given.
// usage: crowds SEEDS [SCENE | MAP...]
#include <stdio.h>
#include <string.h>

#include "bench/crowds/detour_crowd.h"
#include "support/crowds/in_a_room.h"
#include "support/map_files.h"

#define FIELD_COUNT 1000
#define SCALING_ROUNDS 3

typedef struct totals {
    uint32_t runs, with_last_resort, never_arrived;
    uint64_t late_moves;
    double overlap, seconds, moves, cpu;
} totals;

static void add_run(totals *sum, room_result run) {
    sum->runs++;
    sum->with_last_resort += run.passes > 0;
    sum->never_arrived += run.seen.never_arrived;
    sum->late_moves += run.seen.late_moves;
    sum->overlap = run.passes ? sum->overlap : fmax(sum->overlap, run.seen.worst_overlap);
    sum->seconds += run.seen.seconds;
    sum->moves += run.seen.moves_per_agent_second;
    sum->cpu += run.seen.microseconds_per_agent_second;
}

static void print_soundness(const char *name, const totals *sum) {
    printf("| %s | %.0f%% | %u of %u | %u | %lu |", name, 100 * sum->overlap, sum->with_last_resort,
           sum->runs, sum->never_arrived, sum->late_moves);
}

static void compare_scene(crowd_scene_kind kind, uint32_t seeds, const char *only) {
    totals ours = {0}, detours = {0};
    crowd_scene scene = {0};
    for (uint32_t seed = 1; seed <= seeds; seed++) {
        scene = crowd_scene_make(kind, seed, FIELD_COUNT);
        if (strstr(scene.name, only)) {
            add_run(&ours, crowd_play_scene(&scene));
            add_run(&detours, (room_result){.seen = detour_play_scene(&scene)});
        }
        free(scene.walkers);
    }
    if (!ours.runs)
        return;
    print_soundness(scene.name, &ours);
    printf(" %.2f | %.1f / %.1f | %.1f / %.0f | %.0f%% |\n", ours.moves / ours.runs,
           ours.seconds / ours.runs, detours.seconds / detours.runs, ours.cpu / ours.runs,
           detours.cpu / detours.runs, 100 * detours.overlap);
    fflush(stdout);
}

static void compare_fields(void) {
    totals sizes[2] = {0};
    for (uint32_t i = 0; i < 2 * SCALING_ROUNDS; i++) {
        crowd_scene scene =
            crowd_scene_make(SCENE_FIELD, 1 + i / 2, i % 2 ? 10 * FIELD_COUNT : FIELD_COUNT);
        scene.is_unwatched = true;
        add_run(&sizes[i % 2], crowd_play_scene(&scene));
        free(scene.walkers);
    }
    printf("\nCPU for each agent in a field of 10,000, against 1,000: %.2fx\n",
           sizes[1].cpu / sizes[0].cpu);
}

static void play_maps(char **paths, int count, uint32_t seeds) {
    totals all = {0};
    for (int i = 0; i < count; i++) {
        problem why;
        nav_profile ground = nav_profile_open();
        const map_generation *map = map_load("map", paths[i], &ground, 1, &why);
        room_result run;
        for (uint32_t seed = 1; map && seed <= seeds; seed++) {
            if (!crowd_play_on_map(map, seed, &run))
                continue;
            add_run(&all, run);
            if (run.passes || run.seen.worst_overlap > 0.15 || run.seen.never_arrived ||
                run.seen.late_moves)
                printf(
                    "%s, seed %u: overlap %.0f%%, %lu passes, %u never arrived, %lu late moves\n",
                    paths[i], seed, 100 * run.seen.worst_overlap, run.passes,
                    run.seen.never_arrived, run.seen.late_moves);
        }
        map_release(map);
    }
    puts("| Maps | Worst overlap | Last resort | Never arrived | Moves once settled "
         "|\n|---|---|---|---|---|");
    print_soundness("All", &all);
    putchar('\n');
}

int main(int argc, char **argv) {
    uint32_t seeds = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 1;
    const char *only = argc > 2 ? argv[2] : "";
    if (strchr(only, '.')) {
        play_maps(argv + 2, argc - 2, seeds);
        return 0;
    }
    puts("| Scene | Worst overlap | Last resort | Never arrived | Moves once settled | Moves an "
         "agent-second | Seconds / Detour's | CPU, us an agent-second / Detour's | Detour's "
         "overlap |\n|---|---|---|---|---|---|---|---|---|");
    for (crowd_scene_kind kind = 0; kind < SCENE_COUNT; kind++)
        compare_scene(kind, seeds, only);
    if (strstr("scaling", only))
        compare_fields();
    return 0;
}
