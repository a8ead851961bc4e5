// A match on the three lanes, in the real daemon and in real time, beside DetourCrowd moving the
// same agents. Minions go up and down the lanes through each other, and never stop to fight.
#include <stdio.h>

#include "base/random.h"
#include "bench/crowds/detour_crowd.h"
#include "bench/zones/scenes.h"
#include "support/match.h"

#define PLAYERS 10
#define AGENTS (PLAYERS + 200)
#define OBSTACLES 20
#define CARRIED_ZONES 70
#define ZONES 100
#define CLICK_MS 25 // Between any two players' clicks.
#define WALL_MS 1000
#define WARM_UP_MS 3000
#define PLAY_MS 30000
#define LANE_END_MM 20000
#define LANE_MM 120000

#define POINT(point) NAVGATE_VEC3((point).x, (point).y, (point).z)

static walker walkers[AGENTS];
static random_state dice = {1};

static vec3 in_lane(uint32_t lane, uint32_t along) {
    return (vec3){LANE_END_MM + (int32_t)along, 0,
                  3000 + 41000 * (int32_t)(lane % 3) + (int32_t)random_below(&dice, 12000)};
}

static void set_wall(uint32_t id) {
    vec3 centre = in_lane(id, random_below(&dice, LANE_MM));
    NavgateObstacle *wall =
        NAVGATE_OBSTACLE(id, .blocks_sight = true,
                         .shape = NAVGATE_SHAPE(POINT(centre), .width = 1000, .length = 4000));
    POST(change_obstacles, .set = &wall, .n_set = 1);
}

static void spawn_agents(void) {
    for (uint32_t id = 1; id <= AGENTS; id++) {
        walker *each = &walkers[id - 1];
        *each = (walker){in_lane(id, LANE_MM * (id * 11 % AGENTS) / AGENTS),
                         in_lane(id, id % 2 * LANE_MM), CROWD_RADIUS, CROWD_SPEED};
        vec3 back = in_lane(id, !(id % 2) * LANE_MM);
        SPAWN(id, id <= PLAYERS ? id : 0, POINT(each->start), each->speed,
              .traits = NAVGATE_TRAITS(.radius = each->radius, .teams = 1u << id % 2));
        if (id > PLAYERS)
            POST(move_agent, .agent_id = id, AS(NAV_MOVE),
                 .waypoints = (NavgateVec3 *[]){POINT(each->goal)}, .n_waypoints = 1,
                 .target = POINT(back), .loop = true);
    }
}

// Aggro on heroes and some minions; brush and slows in the lanes.
static void set_zones(void) {
    for (uint32_t id = 1; id <= CARRIED_ZONES; id++)
        DO(set_zone, .zone_id = id, .agent_id = id, .teams = 2u >> id % 2,
           .shape = NAVGATE_SHAPE(.radius = 8000));
    for (uint32_t id = CARRIED_ZONES + 1; id <= ZONES; id++) {
        vec3 centre = in_lane(id, random_below(&dice, LANE_MM));
        DO(set_zone, .zone_id = id, .conceals = id % 2, .speed_percent = id % 2 ? 0 : 60,
           .shape = NAVGATE_SHAPE(POINT(centre), .radius = 2500));
    }
}

static void play(peer **players, uint32_t duration) {
    uint64_t began = test_clock_ms();
    for (uint32_t click = 1; click <= duration / CLICK_MS; click++) {
        uint32_t id = 1 + click % PLAYERS;
        vec3 target = in_lane(id, random_below(&dice, LANE_MM));
        peer_post_move(players[id - 1],
                       NAVGATE_MOVE(.agent_id = id, AS(NAV_MOVE), .target = POINT(target)));
        if (click % (WALL_MS / CLICK_MS) == 0)
            set_wall(1 + random_below(&dice, OBSTACLES));
        uint64_t due = began + (uint64_t)click * CLICK_MS, now = test_clock_ms();
        peers_run_for(due > now ? (uint32_t)(due - now) : 0);
    }
}

void measure_match(void) {
    peer *players[PLAYERS];
    match.daemon = navgated_start("'maps': {'lanes': '%s'}",
                                  (char *)keep_until_exit(realpath("navdata/lanes.json", NULL)));
    match.battle = peer_control(match.daemon);
    match.room = "match";
    DO(create_room, .map = "lanes", .view_radius = 12000, .team_vision = true,
       .walls_block_sight = true);
    DO(watch_room);
    for (uint32_t id = 1; id <= PLAYERS; id++)
        players[id - 1] = peer_join(match.daemon, match.battle, match.room, id, id % 2);
    spawn_agents();
    set_zones();
    for (uint32_t id = 1; id <= OBSTACLES; id++)
        set_wall(id);
    play(players, WARM_UP_MS);
    double began = process_seconds(match.daemon->pid);
    play(players, PLAY_MS);
    double ours = (process_seconds(match.daemon->pid) - began) * 1000 / PLAY_MS;
    navgated_stop(match.daemon);
    crowd_scene scene = {SCENE_ON_A_MAP, .time_limit = PLAY_MS, .walkers = walkers,
                         .count = AGENTS};
    double detours = detour_patrol(&scene, "navdata/lanes.navmesh");
    printf("| A full match | %.2f%% of a core | %.2f%% for DetourCrowd alone | %.2f |\n",
           100 * ours, 100 * detours, ours / detours);
}
