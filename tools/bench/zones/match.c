#include "bench/zones/match.h"

#include <stdio.h>

#include "bench/crowds/detour_crowd.h"

#define CARRIED_ZONES 70
#define LANE_END_MM 20000
#define LANE_MM 120000

static vec3 in_lane(random_state *dice, uint32_t lane, uint32_t along) {
    return (vec3){LANE_END_MM + (int32_t)along, 0,
                  3000 + 41000 * (int32_t)(lane % 3) + (int32_t)random_below(dice, 12000)};
}

walker match_walker(random_state *dice, uint32_t id) {
    vec3 start = in_lane(dice, id, LANE_MM * (id * 11 % AGENTS) / AGENTS);
    return (walker){start, in_lane(dice, id, id % 2 * LANE_MM), CROWD_RADIUS, CROWD_SPEED};
}

vec3 match_lane_end(random_state *dice, uint32_t id) {
    return in_lane(dice, id, !(id % 2) * LANE_MM);
}

vec3 match_spot(random_state *dice, uint32_t id) {
    return in_lane(dice, id, random_below(dice, LANE_MM));
}

nav_shape match_wall(random_state *dice, uint32_t id) {
    return (nav_shape){match_spot(dice, id), .width = 1000, .length = 4000};
}

zone_terms match_zone(random_state *dice, uint32_t id) {
    if (id <= CARRIED_ZONES)
        return (zone_terms){
            .zone_id = id, .shape.radius = 8000, .agent_id = id, .teams = 2u >> id % 2};
    return (zone_terms){.zone_id = id,
                        .shape = {match_spot(dice, id), .radius = 2500},
                        .speed_percent = id % 2 ? 0 : 60,
                        .conceals = id % 2};
}

static void print_row(const char *name, double ours, bool in_real_time) {
    walker walkers[AGENTS];
    random_state dice = {1};
    for (uint32_t id = 1; id <= AGENTS; id++)
        walkers[id - 1] = match_walker(&dice, id);
    crowd_scene scene = {SCENE_ON_A_MAP, .time_limit = PLAY_MS, .walkers = walkers,
                         .count = AGENTS};
    double detours = detour_patrol(&scene, "navdata/lanes.navmesh", in_real_time);
    printf("| %s | %.2f%% of a core | %.2f%% for DetourCrowd alone | %.2f |\n", name, 100 * ours,
           100 * detours, ours / detours);
}

void measure_match(void) {
    print_row("A full match, in the room alone", match_in_room(), false);
    print_row("The same in the daemon, in real time", match_in_daemon(), true);
}
