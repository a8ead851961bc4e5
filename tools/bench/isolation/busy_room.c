#include "bench/isolation/busy_room.h"

#include <stdio.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/map_files.h"
#include "support/raw_login.h"

#define SQUARE_MM 2000
#define SIDE (TOWN_MM / SQUARE_MM)
#define BLOCK 4
#define DOORS_IN_A_ROW 32
#define UNANSWERED_LIMIT 50000

static void write_streets(void) {
    FILE *out = fopen(scratch_path("streets.obj"), "w");
    require(out);
    for (int i = 0; i < (SIDE + 1) * (SIDE + 1); i++)
        fprintf(out, "v %d 0 %d\n", 2 * (i % (SIDE + 1)), 2 * (i / (SIDE + 1)));
    for (int z = 0; z < SIDE; z++)
        for (int x = 0, corner = z * (SIDE + 1) + 1; x < SIDE; x++, corner++)
            if (x % BLOCK != 2 || z % BLOCK != 2)
                fprintf(out, "f %d %d %d %d\n", corner, corner + SIDE + 1, corner + SIDE + 2,
                        corner + 1);
    require(fclose(out) == 0);
}

static const char *write_town(void) {
    write_streets();
    floor_file("deck.obj", 10, 10);
    char *doors = memory_format("%s", "");
    for (int i = 0; i < DOOR_COUNT; i++) {
        int x = 2 * (BLOCK * (i % DOORS_IN_A_ROW) + 3), z = 2 * (BLOCK * (i / DOORS_IN_A_ROW) + 2);
        char *more = memory_format(
            "%s%s{'name': 'door%d', 'box': {'min': [%d, -1, %d], 'max': [%d, 1, %d]}}", doors,
            i ? "," : "", i, x, z, x + 2, z + 2);
        free(doors);
        doors = more;
    }
    const char *path = quoted_file(
        "town.json",
        "{'parts': [{'file': 'streets.obj'}, {'name': 'raft', 'file': 'deck.obj', 'position': [%d, "
        "0, 0]}, {'name': 'platform', 'file': 'deck.obj', 'position': [%d, 0, 0]}], 'doors': [%s]}",
        RAFT_MM / 1000, PLATFORM_MM / 1000, doors);
    free(doors);
    return path;
}

static navgated *start_daemon(uint32_t profile_count) {
    static const char *town;
    if (!town)
        town = write_town();
    char *profiles = memory_format("'default': {}");
    for (uint32_t i = 1; i < profile_count; i++) {
        char *more = memory_format("%s, 'kind%u': {}", profiles, i);
        free(profiles);
        profiles = more;
    }
    navgated *daemon = navgated_start("'maps': {'flat': '%s', 'town': '%s', 'town2': '%s'}, "
                                      "'profiles': {%s}, 'journal': {'directory': '%s'}",
                                      floor_file("flat.obj", 100, 100), town, town, profiles,
                                      scratch_path("journals"));
    free(profiles);
    return daemon;
}

static void watch(const busy_room *self, int fd) {
    require(epoll_ctl(self->readable, EPOLL_CTL_ADD, fd,
                      &(struct epoll_event){EPOLLIN, {.fd = fd}}) == 0);
}

void busy_open(busy_room *self, vision_settings vision, uint32_t profile_count) {
    *self = (busy_room){.daemon = start_daemon(profile_count),
                        .readable = epoll_create1(EPOLL_CLOEXEC),
                        .dice = {1}};
    self->control = navgate_connect_control(
        &(navgate_options){.address = self->daemon->control, .timeout_ms = 10 * PATIENCE_MS},
        TEST_SECRET, NULL);
    NavgateReply *reply = navgate_call(
        self->control,
        NAVGATE_REQUEST("busy", create_room, .map = "town", .view_radius = vision.view_radius,
                        .team_vision = vision.team_vision,
                        .walls_block_sight = vision.walls_block_sight),
        NULL);
    require(keep_until_exit(reply));
    self->map_version = reply->room_map->map_version;
    watch(self, navgate_fd(self->control));
    self->quiet = neighbour_start(self->daemon);
}

void busy_close(busy_room *self) {
    neighbour_stop(self->quiet);
    navgated_kill(self->daemon);
    navgate_close(self->control);
    for (uint32_t i = 0; i < self->players.count; i++)
        close(self->players.items[i]);
    array_free(&self->players);
    close(self->readable);
}

static void serve_sockets(busy_room *self, int timeout_ms) {
    static uint8_t dropped[1 << 18];
    struct epoll_event ready[256];
    int count = epoll_wait(self->readable, ready, COUNT_OF(ready), timeout_ms);
    for (int i = 0; i < count; i++) {
        if (ready[i].data.fd == navgate_fd(self->control))
            continue;
        ssize_t size = recv(ready[i].data.fd, dropped, sizeof dropped, MSG_DONTWAIT | MSG_TRUNC);
        require(size > 0); // The daemon has dropped a player.
        self->bytes_to_players += (uint64_t)size;
    }
    require(navgate_process(self->control));
}

static void count_reply(void *context, const NavgateReply *reply, const navgate_error *error) {
    busy_room *self = context;
    (void)reply;
    self->unanswered--;
    self->refused += error != NULL;
}

void busy_ask(busy_room *self, const NavgateRequest *request) {
    while (self->unanswered >= UNANSWERED_LIMIT)
        serve_sockets(self, 1);
    require(navgate_request(self->control, request, count_reply, self, NULL));
    self->unanswered++;
}

void busy_await_replies(busy_room *self) {
    while (self->unanswered)
        serve_sockets(self, 1);
}

void busy_run_for(busy_room *self, uint32_t duration_ms) {
    for (uint64_t end = test_clock_ms() + duration_ms; test_clock_ms() < end;)
        serve_sockets(self, 1);
}

static void log_in(void *context, const NavgateReply *reply, const navgate_error *error) {
    busy_room *self = context;
    require(!error);
    int fd = raw_hello(self->daemon, reply->ticket->ticket, self->map_version);
    array_push(&self->players, fd);
    watch(self, fd);
}

void busy_join(busy_room *self) {
    uint32_t id = self->players.count + 1;
    require(navgate_request(self->control,
                            NAVGATE_REQUEST("busy", admit_player, .player_id = id, .team = id % 2),
                            log_in, self, NULL));
    navgate_flush(self->control);
    while (self->players.count < id)
        serve_sockets(self, 1);
}

void busy_send_move(busy_room *self, uint32_t player_id, NavgateMoveBegin *move) {
    NavgateClientMessage message = NAVGATE__V1__CLIENT_MESSAGE__INIT;
    move->sequence = ++self->sequence;
    require(raw_send_message(self->players.items[player_id - 1],
                             navgate_set_body(&message, "move_begin", move)));
}

NavgateVec3 *busy_somewhere(busy_room *self, uint32_t size) {
    static NavgateVec3 point = NAVGATE__V1__VEC3__INIT;
    point.x = (int32_t)random_below(&self->dice, size);
    do
        point.z = (int32_t)random_below(&self->dice, size);
    while (point.z / SQUARE_MM % BLOCK == 2);
    return &point;
}
