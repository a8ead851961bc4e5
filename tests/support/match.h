// One daemon for a whole test program, with small maps made for the rules, and a room for each
// test. Maps and profiles are described in match.c. Main thread only.
#pragma once

#include "base/memory.h"
#include "support/peer.h"

extern struct test_match {
    navgated *daemon;
    peer *battle;     // Makes and watches the rooms.
    const char *room; // The latest.
} match;

// `settings` are more members for the config, each after a comma, or "".
void match_start(const char *settings);
// For cmocka_run_group_tests.
int match_set_up(void **state);
int match_tear_down(void **state);

// The map "maze" has so many lanes that only a worker routes to its end.
#define MAZE_LANES 2000
#define MAZE_END M(2 * MAZE_LANES - 1.5, 0, 1)

// A scratch OBJ of lanes 1 m wide at x = 0, 2, 4 and so on, from z = 0 to 4, joined at alternate
// ends. Returns `name`.
const char *match_write_maze(const char *name, int lanes);

// Closes the last room, and forgets its events.
const Navgate__V1__RoomMap *match_open(const char *map, uint32_t view_radius);
// On team `player_id`, with its snapshot taken.
peer *match_join(uint32_t player_id);

// A point in metres.
#define M(x, y, z) NAVGATE_VEC3((int32_t)((x)*1000), (int32_t)((y)*1000), (int32_t)((z)*1000))
#define AS(name) .strategy = NAVGATE_STRATEGY(name)

// Speeds at which a move outlasts any test, is the usual, and is over at once.
enum {
    CRAWL = 10,
    RUN_SPEED = 5000,
    SPRINT = 200000
};

#define DO(...) MUST(match.battle, match.room, __VA_ARGS__)
#define DONT(reason, ...) REFUSED(reason, match.battle, match.room, __VA_ARGS__)
#define POST(...) peer_post(match.battle, NAVGATE_REQUEST(match.room, __VA_ARGS__))
#define SPAWN(id, its_owner, at, its_speed, ...)                                                   \
    agent_in(DO(spawn_agent, .agent_id = (id), .owner = (its_owner), .position = (at),             \
                .speed = (its_speed), __VA_ARGS__))
#define ORDER_MOVE(id, ...) move_in(DO(move_agent, .agent_id = (id), __VA_ARGS__))
#define AGENT(id) DO(get_agent, .agent_id = (id))->agent
static inline const NavgateAgent *agent_in(const NavgateReply *reply) {
    return reply->agent;
}
static inline const NavgateMove *move_in(const NavgateReply *reply) {
    return reply->move;
}

#define assert_corrections(move, bits) assert_int_equal((move)->corrections, bits)
// Within 2 mm on each axis.
#define assert_at(actual, expected) check_point(*(actual), expected, __FILE__, __LINE__)
#define assert_starts_at(move, expected)                                                           \
    check_point(navgate_move_corner(move, 0), expected, __FILE__, __LINE__)
#define assert_ends_at(move, expected)                                                             \
    check_point(navgate_move_end(move), expected, __FILE__, __LINE__)
void check_point(NavgateVec3 actual, const NavgateVec3 *expected, const char *file, int line);

// A path's corners, as a move's.
NavgateMove *path_as_move(const Navgate__V1__Path *path);
// The sum of the segments' 3D lengths.
double corners_length(const NavgateMove *move);
bool messages_equal(const void *a, const void *b);
// The first Move of the agent that this peer has not taken, with a version above `version`.
const NavgateMove *move_after(peer *game, uint32_t agent_id, uint64_t version);
