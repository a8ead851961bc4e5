// Drives one room to each of its limits in turn, and measures how long another room's moves wait.
// An argument picks the rows that have that text.
#include <stdio.h>
#include <string.h>

#include "base/descriptors.h"
#include "bench/isolation/busy_room.h"
#include "world/room.h"

#define RADIUS_MM 25000
#define SQUARE_MM 60000
#define RUN_MS 4000
#define WALK .strategy = NAVGATE_STRATEGY(NAV_MOVE)

static busy_room busy;
static char remark[200];
static double worst_wait_ms;

// What is done before this is still watched for waits, but is not part of a row's CPU time.
static neighbour_report start_counting(void) {
    busy_await_replies(&busy);
    neighbour_report report = neighbour_take_report(busy.quiet);
    worst_wait_ms = fmax(worst_wait_ms, report.worst_wait_ms);
    busy.refused = 0;
    busy.bytes_to_players = 0;
    return report;
}

// The first `owned` belong to the players of the same ids.
static void spawn(uint32_t count, uint32_t owned, uint32_t size) {
    for (uint32_t id = 1; id <= count; id++)
        ASK(&busy, spawn_agent, .agent_id = id, .owner = id <= owned ? id : 0, .speed = 5000,
            .position = busy_somewhere(&busy, size));
    busy_await_replies(&busy);
    require(!busy.refused);
}

static void join(uint32_t count) {
    while (busy.players.count < count)
        busy_join(&busy);
}

static void send_walking(uint32_t count, uint32_t size) {
    for (uint32_t id = 1; id <= count; id++)
        ASK(&busy, move_agent, .agent_id = id, WALK, .speed = 500,
            .target = busy_somewhere(&busy, size));
}

// A reply comes only when the room has done all that was due before its request.
static void await_room(void) {
    ASK(&busy, get_agent, .agent_id = 1);
    busy_await_replies(&busy);
}

static void chase(uint32_t player_count) {
    spawn(ROOM_AGENT_LIMIT, player_count, SQUARE_MM);
    join(player_count);
    for (uint32_t id = 2; id <= ROOM_AGENT_LIMIT; id++)
        ASK(&busy, move_agent, .agent_id = id, WALK, .target_agent = 1);
    start_counting();
    for (int second = 0; second < RUN_MS / 1000; second++) {
        ASK(&busy, move_agent, .agent_id = 1, WALK, .target = busy_somewhere(&busy, SQUARE_MM));
        busy_run_for(&busy, 1000);
    }
    ASK(&busy, despawn_agent, .agent_id = 1);
}

static void horde(void) {
    chase(0);
}

static void horde_and_player(void) {
    chase(1);
}

static void spawn_bodies(uint32_t count, uint32_t size) {
    Navgate__V1__Traits body = NAVGATE__V1__TRAITS__INIT;
    body.radius = 400;
    for (uint32_t id = 1; id <= count; id++)
        ASK(&busy, spawn_agent, .agent_id = id, .speed = 5000, .traits = &body,
            .position = busy_somewhere(&busy, size));
    busy_await_replies(&busy);
}

static void jam(void) {
    spawn_bodies(ROOM_AGENT_LIMIT, TOWN_MM);
    NavgateVec3 centre = *busy_somewhere(&busy, SQUARE_MM);
    for (uint32_t id = 1; id <= ROOM_AGENT_LIMIT; id++)
        ASK(&busy, move_agent, .agent_id = id, WALK, .target = &centre);
    busy_run_for(&busy, 1000);
    ASK(&busy, close_room);
}

static void heap_of_bodies(void) {
    spawn_bodies(2000, 1000);
    for (uint32_t id = 2; id <= 2000; id++)
        ASK(&busy, move_agent, .agent_id = id, WALK, .target_agent = 1);
    busy_run_for(&busy, RUN_MS);
    ASK(&busy, close_room);
}

static void crowded_square(void) {
    spawn(ROOM_PLAYER_LIMIT, ROOM_PLAYER_LIMIT, SQUARE_MM);
    join(ROOM_PLAYER_LIMIT);
    start_counting();
    for (int second = 0; second < 2; second++) {
        for (uint32_t id = 1; id <= ROOM_PLAYER_LIMIT; id++)
            busy_send_move(
                &busy, id,
                NAVGATE_MOVE(.agent_id = id, WALK, .target = busy_somewhere(&busy, SQUARE_MM)));
        busy_run_for(&busy, 1000);
    }
    await_room();
}

// Each look traces two million lines.
static void walled_square(void) {
    join(ROOM_PLAYER_LIMIT);
    spawn(ROOM_PLAYER_LIMIT, ROOM_PLAYER_LIMIT, SQUARE_MM);
    start_counting();
    send_walking(200, SQUARE_MM);
    busy_run_for(&busy, 1000);
    await_room();
}

static void change_map(void) {
    spawn(ROOM_AGENT_LIMIT, 0, TOWN_MM);
    send_walking(2000, TOWN_MM);
    start_counting();
    ASK(&busy, change_map, .map = "town2");
    busy_await_replies(&busy);
    require(!busy.refused);
}

static void sink_raft(void) {
    for (uint32_t id = 1; id <= 2000; id++)
        ASK(&busy, spawn_agent, .agent_id = id, .speed = 5000,
            .position = NAVGATE_VEC3(RAFT_MM + 4 * (int32_t)id, 0, 5000));
    start_counting();
    ASK(&busy, place_part, .part = "raft", .removed = true);
    busy_await_replies(&busy);
    require(!busy.refused);
}

static void close_doors(void) {
    start_counting();
    for (uint32_t i = 0; i < DOOR_COUNT; i++) {
        char name[16];
        snprintf(name, sizeof name, "door%u", i);
        ASK(&busy, set_door, .door = name, .closed = true);
    }
    busy_await_replies(&busy);
    busy_run_for(&busy, 300);
    require(!busy.refused);
}

static void doors_for_players(void) {
    spawn(200, 200, TOWN_MM);
    join(200);
    close_doors();
}

static void doors_among_walkers(void) {
    spawn(2000, 0, TOWN_MM);
    send_walking(2000, TOWN_MM);
    close_doors();
}

// With `corner_count` 0 they are boxes, and else stars.
static void raise_obstacles(uint32_t count, uint32_t corner_count) {
    Navgate__V1__Obstacle **set = NEW(Navgate__V1__Obstacle *, count);
    NavgateVec3 corners[NAV_SHAPE_POINT_LIMIT], *points[NAV_SHAPE_POINT_LIMIT];
    for (uint32_t i = 0; i < corner_count; i++) {
        double angle = 2 * M_PI * i / corner_count, reach = i % 2 ? 500 : 1000;
        corners[i] = *NAVGATE_VEC3((int32_t)(reach * cos(angle)), 0, (int32_t)(reach * sin(angle)));
        points[i] = &corners[i];
    }
    Navgate__V1__Shape shape = NAVGATE__V1__SHAPE__INIT;
    shape.points = points;
    shape.n_points = corner_count;
    shape.width = corner_count ? 0 : 4000;
    shape.length = corner_count ? 0 : 1000;
    Navgate__V1__Obstacle obstacle = NAVGATE__V1__OBSTACLE__INIT;
    obstacle.shape = &shape;
    obstacle.lifetime = 1000;
    for (; obstacle.obstacle_id < count; set[obstacle.obstacle_id - 1] = navgate_copy(&obstacle)) {
        obstacle.obstacle_id++;
        shape.center = busy_somewhere(&busy, TOWN_MM);
    }
    spawn(2000, 200, TOWN_MM);
    join(200);
    send_walking(2000, TOWN_MM);
    start_counting();
    ASK(&busy, change_obstacles, .set = set, .n_set = count);
    ASK(&busy, get_room);
    busy_await_replies(&busy);
    busy_run_for(&busy, RUN_MS);
    require(!busy.refused);
    for (uint32_t i = 0; i < count; i++)
        navgate_free(set[i]);
    free(set);
}

static void raise_boxes(void) {
    raise_obstacles(MAP_OBSTACLE_LIMIT, 0);
}

static void raise_stars(void) {
    raise_obstacles(1500, NAV_SHAPE_POINT_LIMIT);
}

static void resume_in_a_loop(void) {
    spawn(ROOM_AGENT_LIMIT, 0, TOWN_MM);
    NavgateReply *admitted =
        navgate_call(busy.control, NAVGATE_REQUEST("busy", admit_player, .player_id = 1), NULL);
    require(keep_until_exit(admitted));
    navgate_connection *last = NULL;
    start_counting();
    for (uint64_t end = test_clock_ms() + RUN_MS; test_clock_ms() < end;) {
        navgate_connection *next = navgate_connect_game(
            &(navgate_options){.address = busy.daemon->clients},
            last ? navgate_resume_ticket(last) : admitted->ticket->ticket, busy.map_version, NULL);
        require(next && navgate_wait_ready(next, NULL));
        navgate_close(last);
        last = next;
    }
    navgate_close(last);
}

static void place_platform(int32_t step) {
    ASK(&busy, place_part, .part = "platform",
        .position = NAVGATE_VEC3(PLATFORM_MM + 100 * step, 0, 0));
}

static void far_platform(void) {
    enum {
        FOLLOWERS = 2000,
        TICKS = 40
    };
    spawn(1 + FOLLOWERS, 0, TOWN_MM);
    start_counting();
    for (int32_t tick = 1; tick <= TICKS; tick++) {
        place_platform(tick);
        for (uint32_t id = 2; tick == 1 && id <= 1 + FOLLOWERS; id++)
            ASK(&busy, move_agent, .agent_id = id, WALK, .target_agent = 1);
        busy_run_for(&busy, 100);
    }
    busy_await_replies(&busy);
    uint32_t refused = busy.refused;
    start_counting();
    for (int32_t tick = 1; tick <= TICKS; tick++)
        place_platform(-tick);
    snprintf(remark, sizeof remark, "%u orders refused; a placement takes %.2f ms of the loop",
             refused, start_counting().loop_cpu_ms / TICKS);
}

static void requests_behind_a_placement(void) {
    spawn(1, 0, TOWN_MM);
    start_counting();
    place_platform(1);
    for (uint32_t i = 0; i < 20000; i++)
        ASK(&busy, set_speed, .agent_id = 1, .speed = i);
}

static void flood_of_queries(void) {
    start_counting();
    for (uint32_t i = 0; i < 5000; i++) {
        NavgateVec3 source = *busy_somewhere(&busy, TOWN_MM);
        ASK(&busy, find_path, .source = &source, .target = busy_somewhere(&busy, TOWN_MM));
        ASK(&busy, raycast, .source = &source, .target = busy_somewhere(&busy, TOWN_MM));
        ASK(&busy, random_point, .center = &source, .max_distance = TOWN_MM,
            .reachable_from = &source);
        ASK(&busy, sample_position, .position = NAVGATE_VEC3(source.x, 500000, -2000000),
            .max_distance = PLATFORM_MM);
    }
}

static void list_and_close(void) {
    static uint32_t ids[ROOM_AGENT_LIMIT];
    spawn(ROOM_AGENT_LIMIT, 0, SQUARE_MM);
    send_walking(ROOM_AGENT_LIMIT, SQUARE_MM);
    start_counting();
    for (uint32_t i = 0; i < ROOM_AGENT_LIMIT; i++)
        ids[i] = i + 1;
    for (int i = 0; i < 10; i++) {
        ASK(&busy, get_room);
        ASK(&busy, get_positions, .n_agent_ids = ROOM_AGENT_LIMIT, .agent_ids = ids);
    }
    ASK(&busy, close_room);
}

static void one_owner(void) {
    join(2);
    for (uint32_t id = 1; id <= ROOM_AGENT_LIMIT; id++)
        ASK(&busy, spawn_agent, .agent_id = id, .owner = 1, .speed = 5000,
            .position = busy_somewhere(&busy, TOWN_MM));
    start_counting();
    for (uint32_t id = 1; id <= 2000; id++)
        busy_send_move(
            &busy, 1, NAVGATE_MOVE(.agent_id = id, WALK, .target = busy_somewhere(&busy, TOWN_MM)));
    busy_run_for(&busy, 1000);
    ASK(&busy, admit_player, .player_id = 1, .team = 7);
    await_room();
}

// At this speed the odometer allows a walk across the town, so each claim is searched for.
static void false_claims(void) {
    enum {
        CHEATS = 20
    };
    spawn(CHEATS, CHEATS, TOWN_MM);
    join(CHEATS);
    for (uint32_t id = 1; id <= CHEATS; id++)
        ASK(&busy, set_speed, .agent_id = id, .speed = 1000000);
    busy_run_for(&busy, 1000);
    start_counting();
    for (uint32_t i = 0; i < 50 * CHEATS; i++) {
        uint32_t id = 1 + i % CHEATS;
        NavgateReply *reply =
            navgate_call(busy.control, NAVGATE_REQUEST("busy", get_agent, .agent_id = id), NULL);
        require(reply);
        busy_send_move(&busy, id,
                       NAVGATE_MOVE(.agent_id = id, .strategy = NAVGATE_STRATEGY(STOP),
                                    .epoch = reply->agent->move->epoch,
                                    .source = busy_somewhere(&busy, TOWN_MM)));
        navgate_free(reply);
        busy_run_for(&busy, 1);
    }
    await_room();
}

static void set_zones(uint32_t size, uint32_t radius, bool are_carried) {
    ASK(&busy, watch_room);
    for (uint32_t id = 1; id <= ROOM_ZONE_LIMIT; id++)
        ASK(&busy, set_zone, .zone_id = id, .agent_id = are_carried ? id : 0,
            .speed_percent = 50 + id % 100, .conceals = id % 8 == 0,
            .shape =
                NAVGATE_SHAPE(are_carried ? NULL : busy_somewhere(&busy, size), .radius = radius));
    busy_await_replies(&busy);
}

static void walk_with_zones(void) {
    spawn(ROOM_AGENT_LIMIT, 0, TOWN_MM);
    set_zones(0, 8000, true);
    start_counting();
    send_walking(ROOM_ZONE_LIMIT, TOWN_MM);
    busy_run_for(&busy, RUN_MS);
    ASK(&busy, get_room);
    ASK(&busy, close_room);
}

// There are more stays than the room keeps.
static void heap_of_zones(void) {
    enum {
        WALKERS = 100
    };
    spawn(WALKERS, 0, 1000);
    set_zones(1000, 3000, false);
    send_walking(WALKERS, 8000);
    ASK(&busy, get_room);
    busy_run_for(&busy, 1000);
    for (uint32_t id = 1; id <= WALKERS; id++)
        ASK(&busy, despawn_agent, .agent_id = id);
}

static void search_everywhere(void) {
    spawn(ROOM_AGENT_LIMIT, 0, TOWN_MM);
    NavgateShape *town =
        NAVGATE_SHAPE(NAVGATE_VEC3(TOWN_MM / 2, 0, TOWN_MM / 2), .radius = TOWN_MM);
    start_counting();
    ASK(&busy, watch_room);
    for (uint32_t i = 0; i < 10; i++) {
        ASK(&busy, find_agents, .shape = town, .time = i % 2, .in_sight = i % 5 == 0);
        ASK(&busy, set_zone, .zone_id = 1, .shape = town, .speed_percent = 50);
        ASK(&busy, remove_zone, .zone_id = 1);
    }
}

static void fog_of_war(void) {
    Navgate__V1__Traits traits = NAVGATE__V1__TRAITS__INIT;
    join(200);
    for (uint32_t id = 1; id <= ROOM_AGENT_LIMIT; id++) {
        traits.teams = 1u << id % ROOM_TEAM_COUNT;
        ASK(&busy, spawn_agent, .agent_id = id, .speed = 5000, .traits = &traits,
            .position = busy_somewhere(&busy, TOWN_MM));
    }
    start_counting();
    send_walking(200, TOWN_MM);
    ASK(&busy, set_door, .door = "door0", .closed = true);
    busy_run_for(&busy, RUN_MS);
    await_room();
}

static const struct trial {
    const char *name;
    void (*drive)(void);
    vision_settings vision;
    uint32_t profile_count;
} trials[] = {
    {"20,000 followers, no view radius", horde, {0}, 1},
    {"20,000 followers, a 25 m view radius", horde, {.view_radius = RADIUS_MM}, 1},
    {"20,000 followers of one player, no view radius", horde_and_player, {0}, 1},
    {"20,000 followers of one player, that radius",
     horde_and_player,
     {.view_radius = RADIUS_MM},
     1},
    {"20,000 bodies sent to one point", jam, {0}, 1},
    {"2,000 bodies spawned in a heap, chasing one of them", heap_of_bodies, {0}, 1},
    {"2,000 players on a 60 m square, that radius", crowded_square, {.view_radius = RADIUS_MM}, 1},
    {"The same players with walls that block sight", walled_square, {RADIUS_MM, false, true}, 1},
    {"20,000 agents of 32 teams with team vision and walls, that radius",
     fog_of_war,
     {RADIUS_MM, true, true},
     1},
    {"`change_map` with 20,000 agents", change_map, {0}, 1},
    {"Removing a raft under 2,000 agents", sink_raft, {0}, 1},
    {"Closing 1,024 doors for 200 players", doors_for_players, {0}, 1},
    {"Closing 1,024 doors with 256 profiles", close_doors, {0}, 256},
    {"Closing 1,024 doors among 2,000 walkers", doors_among_walkers, {0}, 1},
    {"8,192 obstacles come and go among 2,000 walkers and 200 players",
     raise_boxes,
     {.view_radius = RADIUS_MM},
     1},
    {"The same with 1,500 obstacles of 32 points", raise_stars, {.view_radius = RADIUS_MM}, 1},
    {"One player resuming in a loop among 20,000 agents", resume_in_a_loop, {0}, 1},
    {"A far platform placed 10 times a second, and 2,000 followers", far_platform, {0}, 1},
    {"20,000 requests behind a placement", requests_behind_a_placement, {0}, 1},
    {"20,000 queries at once", flood_of_queries, {0}, 1},
    {"Listing 20,000 agents 20 times, and closing their room", list_and_close, {0}, 1},
    {"One player who owns 20,000 agents, that radius", one_owner, {.view_radius = RADIUS_MM}, 1},
    {"1,000 claims from across the map, at 1 km/s", false_claims, {0}, 1},
    {"4,096 walkers with slowing zones among 20,000 agents", walk_with_zones, {0}, 1},
    {"4,096 zones in a heap, over 100 walkers", heap_of_zones, {0}, 1},
    {"Searches and zones that hold 20,000 agents", search_everywhere, {0}, 1},
};

int main(int argc, char **argv) {
    descriptors_allow_all();
    puts("| One room does | Another's longest wait, ms of loop CPU | Loop CPU, ms | Over, ms | To "
         "players, MB | |\n|---|---|---|---|---|---|");
    for (const struct trial *trial = trials; trial < trials + COUNT_OF(trials); trial++) {
        if (argc > 1 && !strstr(trial->name, argv[1]))
            continue;
        worst_wait_ms = 0;
        remark[0] = '\0';
        busy_open(&busy, trial->vision, trial->profile_count);
        trial->drive();
        busy_await_replies(&busy);
        double megabytes = (double)busy.bytes_to_players / (1 << 20);
        busy_run_for(&busy, 20);
        neighbour_report report = start_counting();
        printf("| %s | %.1f | %.0f | %.0f | %.1f | %s |\n", trial->name, worst_wait_ms,
               report.loop_cpu_ms, report.elapsed_ms, megabytes, remark);
        fflush(stdout);
        busy_close(&busy);
    }
    return 0;
}
