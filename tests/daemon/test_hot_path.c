#include <linux/tcp.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "host/host.h"
#include "support/raw_login.h"
#include "wire/decode.h"

#define PLAYERS 10

static uint64_t allocations;

// The linker sends the product's calls here: see mk/daemon.mk.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void *__real_calloc(size_t count, size_t size);
void *__real_reallocarray(void *block, size_t count, size_t size);

void *__wrap_calloc(size_t count, size_t size) {
    allocations++;
    return __real_calloc(count, size);
}

void *__wrap_reallocarray(void *block, size_t count, size_t size) {
    allocations++;
    return __real_reallocarray(block, count, size);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static struct {
    schedule schedule;
    metrics counts;
    host *host;
    host_peer control, players[PLAYERS];
    byte_array frame;
} bare;

static void deliver(host_peer *to, const void *message) {
    bare.frame.count = 0;
    frame_encode(&bare.frame, message);
    host_receive(to, (wire_bytes){bare.frame.items, bare.frame.count});
}

static void end_pass(void) {
    for (host_peer *pending; (pending = host_next_pending(bare.host));)
        host_sent(pending, 0, true);
}

// Valid until the next call.
static const NavgateReply *ask(const NavgateRequest *request) {
    static decode_arena arena;
    end_pass();
    bare.schedule.now++;
    deliver(&bare.control, request);
    wire_bytes written = {bare.control.out.items, bare.control.out.count}, frame = {0};
    frame_reader reader = {0};
    while (written.size)
        require(frame_next(&reader, &written, UINT16_MAX, &frame) == FRAME_READY);
    ProtobufCMessage *last;
    problem why;
    require(decode_message(&arena, &navgate__v1__control_message__descriptor, frame, &last, &why) ==
            DECODE_OK);
    const NavgateReply *reply = ((const Navgate__V1__ControlMessage *)last)->reply;
    assert_string_equal(reply->detail, "");
    return reply;
}

static void fill_bare_room(const catalog *maps) {
    const socket_address *address = &maps->config->listen[PORT_CLIENTS];
    host_open(bare.host, &bare.control, PORT_CONTROL, address);
    ask(NAVGATE_REQUEST("", authenticate, .secret = TEST_SECRET));
    ask(NAVGATE_REQUEST("r", create_room, .map = "arena"));
    ask(NAVGATE_REQUEST("r", watch_room));
    for (uint32_t id = 1; id <= PLAYERS; id++) {
        ask(NAVGATE_REQUEST("r", spawn_agent, .agent_id = id, .owner = id, .speed = 50000,
                            .position = NAVGATE_VEC3(5000, 0, 10000)));
        ProtobufCBinaryData ticket =
            ask(NAVGATE_REQUEST("r", admit_player, .player_id = id))->ticket->ticket;
        host_open(bare.host, &bare.players[id - 1], PORT_CLIENTS, address);
        deliver(&bare.players[id - 1],
                NAVGATE_MESSAGE(hello, .ticket = ticket,
                                .map_version = (char *)map_version(maps->maps[0])));
    }
}

// Everyone clicks, steers and misses the ground, there and back.
static void play_round(void) {
    static const struct {
        Navgate__V1__Strategy strategy;
        int32_t x, z;
    } moves[] = {
        {NAVGATE_STRATEGY(NAV_MOVE), 15000, 10000},
        {NAVGATE_STRATEGY(SLIDE), 15000, -9000},
        {NAVGATE_STRATEGY(NAV_MOVE), -90000, 0},
        {NAVGATE_STRATEGY(NAV_MOVE), 5000, 10000},
    };
    for (size_t i = 0; i < COUNT_OF(moves); i++) {
        for (uint32_t id = 1; id <= PLAYERS; id++) {
            deliver(&bare.players[id - 1],
                    NAVGATE_MESSAGE(move_begin, .agent_id = id, .sequence = 1,
                                    .strategy = moves[i].strategy,
                                    .target = NAVGATE_VEC3(moves[i].x, 0, moves[i].z)));
            bare.schedule.now += 200;
            schedule_run(&bare.schedule);
            end_pass();
        }
    }
}

static catalog *open_bare_host(void) {
    problem why;
    config *settings = config_read("config/navgate.json", &why);
    catalog *maps = settings ? catalog_load(settings, NULL, &why) : NULL;
    require(maps);
    control_secret secret = secret_of(TEST_SECRET, strlen(TEST_SECRET));
    memset(&bare, 0, sizeof bare);
    bare.schedule.now = 1;
    bare.host =
        host_new(&(host_setup){.schedule = &bare.schedule, .metrics = &bare.counts}, maps, &secret);
    fill_bare_room(maps);
    return maps;
}

static void close_bare_host(catalog *maps) {
    host_release(&bare.control);
    for (size_t i = 0; i < PLAYERS; i++)
        host_release(&bare.players[i]);
    host_free(bare.host);
    schedule_free(&bare.schedule);
    array_free(&bare.frame);
    catalog_free(maps);
}

TEST(judging_and_broadcasting_a_move_allocates_nothing) {
    catalog *maps = open_bare_host();
    for (int round = 0; round < 5; round++)
        play_round();
    uint64_t warm = allocations;
    assert_true(warm > 0);
    for (int round = 0; round < 95; round++)
        play_round();
    assert_int_equal(allocations, warm);
    assert_int_equal(metric_get(&bare.counts.moves[STRATEGY_NAV_MOVE]), 200 * PLAYERS);
    assert_int_equal(metric_get(&bare.counts.moves[STRATEGY_SLIDE]), 100 * PLAYERS);
    close_bare_host(maps);
}

TEST(a_buffer_that_grew_for_one_long_message_is_not_kept_for_short_ones) {
    catalog *maps = open_bare_host();
    for (uint32_t id = 101; id <= 400; id++)
        ask(NAVGATE_REQUEST("r", spawn_agent, .agent_id = id, .speed = 5000,
                            .position = NAVGATE_VEC3(5000, 0, 10000)));
    bare.schedule.now++;
    deliver(&bare.control, NAVGATE_REQUEST("r", get_room));
    assert_true(bare.control.out.capacity > 8192);
    // The listing has used up the room's share of that millisecond.
    bare.schedule.now++;
    schedule_run(&bare.schedule);
    ask(NAVGATE_REQUEST("r", get_agent, .agent_id = 1));
    ask(NAVGATE_REQUEST("r", get_agent, .agent_id = 1));
    assert_in_range(bare.control.out.capacity, 1, 1024);
    close_bare_host(maps);
}

static uint32_t segments_received(int fd) {
    struct tcp_info info;
    require(getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info}) == 0);
    return info.tcpi_data_segs_in;
}

TEST(what_one_pass_has_for_a_connection_leaves_in_one_write) {
    navgated *daemon = navgated_start("%s", "");
    peer *control = peer_control(daemon);
    const char *version = MUST(control, "r", create_room, .map = "flat")->room_map->map_version;
    for (uint32_t id = 1; id <= 100; id++)
        MUST(control, "r", spawn_agent, .agent_id = id, .speed = 1000,
             .position = NAVGATE_VEC3(1000, 0, 1000));
    int fd = raw_hello(daemon, MUST(control, "r", admit_player, .player_id = 1)->ticket->ticket,
                       version);
    require(RAW_SERVER_MESSAGE(fd)->body_case == NAVGATE_SERVER(WELCOME));
    for (int i = 0; i < 100; i++)
        require(RAW_SERVER_MESSAGE(fd)->body_case == NAVGATE_SERVER(AGENT));
    assert_int_equal(segments_received(fd), 1);
    close(fd);
    navgated_stop(daemon);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(judging_and_broadcasting_a_move_allocates_nothing),
        cmocka_unit_test(a_buffer_that_grew_for_one_long_message_is_not_kept_for_short_ones),
        cmocka_unit_test(what_one_pass_has_for_a_connection_leaves_in_one_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
