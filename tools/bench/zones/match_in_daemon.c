// The match in the real daemon, in real time.
#include "bench/zones/match.h"
#include "support/match.h"

#define POINT(point) NAVGATE_VEC3((point).x, (point).y, (point).z)

static void set_wall(random_state *dice, uint32_t id) {
    nav_shape box = match_wall(dice, id);
    NavgateObstacle *wall = NAVGATE_OBSTACLE(
        id, .blocks_sight = true,
        .shape = NAVGATE_SHAPE(POINT(box.centre), .width = box.width, .length = box.length));
    POST(change_obstacles, .set = &wall, .n_set = 1);
}

static void spawn(random_state *dice, uint32_t id) {
    walker each = match_walker(dice, id);
    vec3 back = match_lane_end(dice, id);
    SPAWN(id, id <= PLAYERS ? id : 0, POINT(each.start), each.speed,
          .traits = NAVGATE_TRAITS(.radius = each.radius, .teams = 1u << id % 2));
    if (id > PLAYERS)
        POST(move_agent, .agent_id = id, AS(NAV_MOVE),
             .waypoints = (NavgateVec3 *[]){POINT(each.goal)}, .n_waypoints = 1,
             .target = POINT(back), .loop = true);
}

static void set_zone(zone_terms zone) {
    DO(set_zone, .zone_id = zone.zone_id, .agent_id = zone.agent_id, .teams = zone.teams,
       .conceals = zone.conceals, .speed_percent = zone.speed_percent,
       .shape = NAVGATE_SHAPE(POINT(zone.shape.centre), .radius = zone.shape.radius));
}

static void play(random_state *dice, peer **players, uint32_t duration) {
    uint64_t began = test_clock_ms();
    for (uint32_t click = 1; click <= duration / CLICK_MS; click++) {
        uint32_t id = 1 + click % PLAYERS;
        vec3 target = match_spot(dice, id);
        peer_post_move(players[id - 1],
                       NAVGATE_MOVE(.agent_id = id, AS(NAV_MOVE), .target = POINT(target)));
        if (click % (WALL_MS / CLICK_MS) == 0)
            set_wall(dice, 1 + random_below(dice, OBSTACLES));
        uint64_t due = began + (uint64_t)click * CLICK_MS, now = test_clock_ms();
        peers_run_for(due > now ? (uint32_t)(due - now) : 0);
    }
}

double match_in_daemon(void) {
    peer *players[PLAYERS];
    random_state dice = {1};
    match.daemon = navgated_start("'maps': {'lanes': '%s'}",
                                  (char *)keep_until_exit(realpath(MATCH_MAP, NULL)));
    match.battle = peer_control(match.daemon);
    match.room = "match";
    DO(create_room, .map = "lanes", .view_radius = VIEW_RADIUS_MM, .team_vision = true,
       .walls_block_sight = true);
    DO(watch_room);
    for (uint32_t id = 1; id <= PLAYERS; id++)
        players[id - 1] = peer_join(match.daemon, match.battle, match.room, id, id % 2);
    for (uint32_t id = 1; id <= AGENTS; id++)
        spawn(&dice, id);
    for (uint32_t id = 1; id <= ZONES; id++)
        set_zone(match_zone(&dice, id));
    for (uint32_t id = 1; id <= OBSTACLES; id++)
        set_wall(&dice, id);
    play(&dice, players, WARM_UP_MS);
    double began = process_cpu_seconds(match.daemon->pid);
    play(&dice, players, PLAY_MS);
    double share = (process_cpu_seconds(match.daemon->pid) - began) * 1000 / PLAY_MS;
    navgated_stop(match.daemon);
    return share;
}
