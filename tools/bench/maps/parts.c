// What moving a part costs a worker, as the part and the map grow.
#include <stdio.h>

#include "bench/maps/staging.h"

#define MOVES 101

static double time_moves(const map_generation *map) {
    double times[MOVES];
    for (uint32_t step = 0; step < MOVES; step++) {
        problem why;
        map_placement placement = {platform_position(step), {.w = 1}, false};
        double start = cpu_microseconds();
        const map_generation *moved =
            map_with_placement(map, map_find_part(map, "platform"), placement, &why);
        times[step] = cpu_microseconds() - start;
        require(moved);
        point3 aboard = {placement.position.x + 2, 0, QUAY_Z - 2};
        require(step % 50 || walk_length(moved, AT(-30, 0, -100), aboard) > 0);
        map_release(moved);
    }
    return quantile_of(times, MOVES, 0.5);
}

static void run(uint32_t copies, uint32_t side) {
    double moves[2], whole = 0;
    uint32_t polygons = 0;
    for (int welded = 0; welded < 2; welded++) {
        nav_profile profile = nav_profile_open();
        problem why;
        const char *path = harbour(copies, side, welded);
        double start = cpu_microseconds();
        const map_generation *map = map_load_with("harbour", path, &profile, 1,
                                                  (map_options){.without_tables = true}, &why);
        whole = cpu_microseconds() - start;
        require(map);
        polygons = copies * map_plan_mesh(map_plan_of(map), 0)->polygons.count;
        moves[welded] = time_moves(map);
        map_release(map);
    }
    printf("| %u | %u | %.0f | %.0f | %.0f |\n", polygons, side * side, moves[0], moves[1], whole);
}

int main(void) {
    puts("| Map, polygons | Part, polygons | Linked, us | Welded, us | Loading it all, us |\n"
         "|---|---|---|---|---|");
    static const uint32_t cases[][2] = {{1, 1}, {10, 1}, {1, 10}, {10, 10}, {1, 32}, {10, 32}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        run(cases[i][0], cases[i][1]);
    return 0;
}
