// The network on a loop that the test turns by hand, with more to write than one turn does.
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "support/raw_socket.h"
#include "transport/network.h"

#define PLAYERS 400

static struct {
    uv_loop_t loop;
    schedule schedule;
    metrics counts;
    catalog *maps;
    host *host;
    network *network;
    socket_address bound[PEER_PORT_COUNT];
    int control, players[PLAYERS];
} rig;

static _Thread_local bool is_turning;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
int __real_clock_gettime(clockid_t clock, struct timespec *out);
int __wrap_clock_gettime(clockid_t clock, struct timespec *out);

// Within a turn, time passes only by being read. So a busy machine writes no more in one.
int __wrap_clock_gettime(clockid_t clock, struct timespec *out) {
    static long nanoseconds;
    if (!is_turning)
        return __real_clock_gettime(clock, out);
    nanoseconds += 40000;
    *out = (struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000};
    return 0;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void turn(void) {
    is_turning = true;
    uv_run(&rig.loop, UV_RUN_NOWAIT);
    network_flush(rig.network);
    is_turning = false;
}

static bool has_input(int fd) {
    int count = 0;
    require(ioctl(fd, FIONREAD, &count) == 0);
    return count > 0;
}

static void turn_until_input(int fd) {
    for (uint64_t end = test_clock_ms() + PATIENCE_MS; !has_input(fd); turn())
        require(test_clock_ms() < end);
}

static const NavgateReply *ask(const NavgateRequest *request) {
    raw_send_message(rig.control, request);
    turn_until_input(rig.control);
    const NavgateReply *reply = RAW_CONTROL_MESSAGE(rig.control)->reply;
    assert_string_equal(reply->detail, "");
    return reply;
}

static void open_network(void) {
    problem why;
    navgated *files = navgated_new();
    navgated_configure(files, "'limits': {'client_messages_per_second': 1}");
    config *settings = config_read(files->config_path, &why);
    rig.maps = settings ? catalog_load(settings, NULL, &why) : NULL;
    require(rig.maps && uv_loop_init(&rig.loop) == 0);
    control_secret secret = secret_of(TEST_SECRET, strlen(TEST_SECRET));
    rig.schedule.now = uv_now(&rig.loop);
    rig.host = host_new(&(host_setup){.schedule = &rig.schedule, .metrics = &rig.counts}, rig.maps,
                        &secret);
    network_setup setup = {&rig.loop, rig.host, &rig.schedule, .metrics = &rig.counts};
    for (port_kind port = 0; port <= PORT_CONTROL; port++)
        setup.sockets[port] = network_listen(settings, port, &rig.bound[port], &why);
    rig.network = network_new(&setup, settings, NULL);
}

static int fill_room(void **state) {
    (void)state;
    open_network();
    rig.control = raw_connect(address_format(&rig.bound[PORT_CONTROL]).text);
    ask(NAVGATE_REQUEST("", authenticate, .secret = TEST_SECRET));
    char *version = ask(NAVGATE_REQUEST("r", create_room, .map = "flat"))->room_map->map_version;
    for (uint32_t i = 0; i < PLAYERS; i++) {
        const NavgateReply *admitted = ask(NAVGATE_REQUEST("r", admit_player, .player_id = i + 1));
        rig.players[i] = raw_connect(address_format(&rig.bound[PORT_CLIENTS]).text);
        raw_send_message(rig.players[i], NAVGATE_MESSAGE(hello, .map_version = version,
                                                         .ticket = admitted->ticket->ticket));
        turn_until_input(rig.players[i]);
        require(RAW_SERVER_MESSAGE(rig.players[i])->body_case == NAVGATE_SERVER(WELCOME));
    }
    return 0;
}

// Returns once the first player has it.
static void begin_broadcast(uint32_t agent_id) {
    raw_send_message(rig.control, NAVGATE_REQUEST("r", spawn_agent, .agent_id = agent_id,
                                                  .speed = 1, .position = NAVGATE_VEC3(1, 0, 1)));
    turn_until_input(rig.players[0]);
}

static void end_broadcast(uint32_t agent_id) {
    while (host_pending_count(rig.host)) {
        assert_int_equal(uv_backend_timeout(&rig.loop), 0);
        turn();
    }
    for (uint32_t i = 0; i < PLAYERS; i++)
        assert_int_equal(RAW_SERVER_MESSAGE(rig.players[i])->agent->agent_id, agent_id);
    assert_int_equal(RAW_CONTROL_MESSAGE(rig.control)->reply->reason, NAVGATE_REASON(NONE));
}

static uint64_t turns_timed(void) {
    uint64_t count = 0;
    for (uint32_t i = 0; i < HISTOGRAM_BUCKETS; i++)
        count += metric_get(&rig.counts.pass_time.buckets[i]);
    return count;
}

TEST(a_broadcast_takes_several_turns_with_no_wait_between_and_is_timed_whole) {
    uint64_t timed = turns_timed();
    begin_broadcast(1);
    assert_false(has_input(rig.players[PLAYERS - 1]));
    assert_int_equal(turns_timed(), timed);
    end_broadcast(1);
    assert_int_equal(turns_timed(), timed + 1);
    turn();
    assert_int_equal(uv_backend_timeout(&rig.loop), -1);
}

TEST(a_flood_is_held_back_while_its_sender_waits_to_be_written_to) {
    static uint8_t pings[1 << 15];
    byte_array ping = {0};
    frame_encode(&ping, &NAVGATE_MESSAGE(ping)->base);
    for (size_t i = 0; i < sizeof pings; i++)
        pings[i] = ping.items[i % ping.count];
    array_free(&ping);
    uint64_t before = metric_get(&rig.counts.received_bytes[PORT_CLIENTS]);
    begin_broadcast(2);
    raw_send(rig.players[PLAYERS - 1], pings, sizeof pings);
    end_broadcast(2);
    assert_in_range(metric_get(&rig.counts.received_bytes[PORT_CLIENTS]) - before, 1, 4096);
}

int main(void) {
    log_set_level(LEVEL_ERROR);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_broadcast_takes_several_turns_with_no_wait_between_and_is_timed_whole),
        cmocka_unit_test(a_flood_is_held_back_while_its_sender_waits_to_be_written_to),
    };
    return cmocka_run_group_tests(tests, fill_room, NULL);
}
