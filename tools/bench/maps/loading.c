// How loading grows with the number of placed copies of a large Unity terrain.
#include <malloc.h>
#include <stdio.h>

#include "bench/maps/staging.h"

#define ROUNDS 3

typedef struct cost {
    double seconds, megabytes;
} cost;

static double heap_megabytes(void) {
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd) / 1e6;
}

static cost load(const char *path, bool without_tables) {
    nav_profile profile = nav_profile_open();
    problem why;
    double heap = heap_megabytes(), start = cpu_microseconds();
    const map_generation *map = map_load_with(
        "row", path, &profile, 1, (map_options){.without_tables = without_tables}, &why);
    cost taken = {(cpu_microseconds() - start) / 1e6, heap_megabytes() - heap};
    require(map);
    map_release(map);
    return taken;
}

int main(void) {
    static const uint32_t rows[] = {1, 2, 3, 4, 10, 20};
    puts("| Copies | Load, s | Per copy | Memory, MB | Per copy | With route tables, s | MB |\n"
         "|---|---|---|---|---|---|---|");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *path = row_of("unity/u5.6-large-terrain.asset", rows[i], "", "");
        double times[ROUNDS];
        cost bare = {0};
        for (int round = 0; round < ROUNDS; round++) {
            bare = load(path, true);
            times[round] = bare.seconds;
        }
        double seconds = quantile_of(times, ROUNDS, 0.5);
        cost whole = load(path, false);
        printf("| %u | %.3f | %.3f | %.1f | %.1f | %.2f | %.1f |\n", rows[i], seconds,
               seconds / rows[i], bare.megabytes, bare.megabytes / rows[i], whole.seconds,
               whole.megabytes);
    }
    return 0;
}
