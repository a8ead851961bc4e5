#include "support/match.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "wire/frame.h"

struct test_match match;

// A rectangle in metres, whose height runs from y0 at x0 to y1 at x1.
typedef struct slab {
    double x0, x1, z0, z1, y0, y1;
} slab;

static void write_slab(FILE *file, slab s) {
    fprintf(file, "v %g %g %g\nv %g %g %g\nv %g %g %g\nv %g %g %g\nf -4 -3 -2 -1\n", s.x0, s.y0,
            s.z0, s.x0, s.y0, s.z1, s.x1, s.y1, s.z1, s.x1, s.y1, s.z0);
}

static void write_ground(const char *name, const slab *slabs, size_t count) {
    FILE *file = fopen(scratch_path(name), "w");
    require(file);
    for (size_t i = 0; i < count; i++)
        write_slab(file, slabs[i]);
    require(fclose(file) == 0);
}

#define GROUND(name, ...)                                                                          \
    write_ground(name, (slab[]){__VA_ARGS__}, sizeof((slab[]){__VA_ARGS__}) / sizeof(slab))

const char *match_write_maze(const char *name, int lanes) {
    FILE *file = fopen(scratch_path(name), "w");
    require(file);
    for (int lane = 0; lane < lanes; lane++) {
        double x = 2 * lane, z = lane % 2 ? 0 : 3;
        write_slab(file, (slab){x, x + 1, 0, 4, 0, 0});
        write_slab(file, (slab){x + 1, x + 2, z, z + 1, 0, 0});
    }
    require(fclose(file) == 0);
    return name;
}

static void write_maps(void) {
    GROUND("flat.obj", {0, 100, 0, 100, 0, 0});
    GROUND("square.obj", {0, 10, 0, 10, 0, 0});
    GROUND("islands.obj", {0, 10, 0, 10, 0, 0}, {15, 25, 0, 10, 0, 0});
    // Two floors, joined only by a ramp that goes out beyond x = 20 and comes back.
    GROUND("floors.obj", {0, 20, 0, 10, 0, 0}, {0, 20, 0, 10, 3, 3}, {20, 26, 0, 4, 0, 1.5},
           {26, 30, 0, 10, 1.5, 1.5}, {20, 26, 6, 10, 3, 1.5});
    GROUND("hill.obj", {0, 10, 0, 10, 0, 0}, {10, 20, 0, 10, 0, 5});
    GROUND("ridge.obj", {0, 20, 0, 10, 0, 5}, {20, 40, 0, 10, 5, 0});
    GROUND("ell.obj", {0, 10, 0, 10, 0, 0}, {10, 20, 0, 2, 0, 0});
    GROUND("rooms.obj", {0, 10, 0, 10, 0, 0}, {10, 11, 4, 6, 0, 0}, {11, 21, 0, 10, 0, 0});
    scratch_file(
        "rooms.json",
        "{\"parts\": [{\"name\": \"all\", \"file\": \"rooms.obj\"}], \"doors\": [{\"name\":"
        " \"door\", \"box\": {\"min\": [10, -1, 4], \"max\": [11, 1, 6]}}]}");
    // Two squares that touch at x = 10 and are not joined, and a raft with a link to the first.
    scratch_file("parts.json",
                 "{\"parts\": [{\"name\": \"west\", \"file\": \"square.obj\"},"
                 " {\"name\": \"east\", \"file\": \"square.obj\", \"position\": [10, 0, 0]},"
                 " {\"name\": \"raft\", \"file\": \"square.obj\", \"position\": [0, 0, 20]}],"
                 " \"links\": [{\"name\": \"rope\", \"start\": [5, 0, 9], \"end\": [5, 0, 1],"
                 " \"end_part\": \"raft\"}]}");
    match_write_maze("maze.obj", MAZE_LANES);
}

static void configure(const char *settings) {
    char *arena = keep_until_exit(realpath("navdata/arena.json", NULL));
    require(arena);
    navgated_configure(
        match.daemon,
        "'maps': {'arena': '%s', 'flat': 'flat.obj', 'square': 'square.obj',"
        " 'islands': 'islands.obj', 'floors': 'floors.obj', 'hill': 'hill.obj',"
        " 'ridge': 'ridge.obj', 'ell': 'ell.obj', 'rooms': 'rooms.json', 'parts': 'parts.json',"
        " 'maze': 'maze.obj'},"
        " 'profiles': {'default': {}, 'approacher': {'unreachable': 'approach'},"
        " 'tall': {'base_offset': 1.5}, 'plain': {'areas': [0]}, 'wary': {'costs': {'2': 1000}},"
        " 'ghost': {'strategies': ['fly', 'stop']}}%s",
        arena, settings);
}

void match_start(const char *settings) {
    write_maps();
    match = (struct test_match){.daemon = navgated_new()};
    configure(settings);
    navgated_fake_clock(match.daemon);
    navgated_spawn(match.daemon, NULL);
    navgated_await_ready(match.daemon);
    match.battle = peer_control(match.daemon);
}

int match_set_up(void **state __attribute__((unused))) {
    match_start("");
    return 0;
}

int match_tear_down(void **state __attribute__((unused))) {
    peer_close(match.battle);
    navgated_stop_or_exit(match.daemon);
    return 0;
}

const Navgate__V1__RoomMap *match_open(const char *map, uint32_t view_radius) {
    static unsigned count;
    if (match.room)
        peer_await(POST(close_room));
    peer_forget(match.battle);
    match.room = keep_until_exit(memory_format("room-%u", ++count));
    const Navgate__V1__RoomMap *made =
        DO(create_room, .map = (char *)map, .view_radius = view_radius)->room_map;
    DO(watch_room);
    return made;
}

peer *match_join(uint32_t player_id) {
    peer *game = peer_join(match.daemon, match.battle, match.room, player_id, player_id);
    peer_forget(game);
    return game;
}

void check_point(NavgateVec3 actual, const NavgateVec3 *expected, const char *file, int line) {
    if (abs(actual.x - expected->x) > 2 || abs(actual.y - expected->y) > 2 ||
        abs(actual.z - expected->z) > 2)
        stop_test(file, line,
                  keep_until_exit(memory_format("%d,%d,%d == %d,%d,%d", actual.x, actual.y,
                                                actual.z, expected->x, expected->y, expected->z)));
}

NavgateMove *path_as_move(const Navgate__V1__Path *path) {
    return keep_until_exit(
        navgate_copy(&(NavgateMove){.base.descriptor = &navgate__v1__move__descriptor,
                                    .corners = path->corners,
                                    .n_corners = path->n_corners}));
}

double corners_length(const NavgateMove *move) {
    double length = 0;
    for (size_t i = 3; i < move->n_corners; i += 3)
        length += hypot(hypot(move->corners[i], move->corners[i + 1]), move->corners[i + 2]);
    return length;
}

bool messages_equal(const void *a, const void *b) {
    byte_array both = {0};
    size_t size = frame_encode(&both, a);
    bool equal = frame_encode(&both, b) == size && memcmp(both.items, both.items + size, size) == 0;
    array_free(&both);
    return equal;
}

const NavgateMove *move_after(peer *game, uint32_t agent_id, uint64_t version) {
    const NavgateMove *move;
    do
        move = EXPECT(game, MOVE, agent_id)->move;
    while (move->version <= version);
    return move;
}
